"""A mark scheme as it was understood. Its text can be given to `mark` again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby


@dataclass(frozen=True)
class SchemePoint:
    text: str
    weight: float = 1.0
    accept: tuple[str, ...] = ()
    reject: tuple[str, ...] = ()
    group: int | None = None  # Its place in the scheme's limits.


@dataclass(frozen=True)
class Scheme:
    points: tuple[SchemePoint, ...] = ()
    limits: tuple[float, ...] = ()  # The most marks of each group.

    def with_wording(self, number: int, wording: str, is_right: bool) -> "Scheme":
        """A later decision on a wording takes the place of an earlier one."""
        point, wording = self.points[number], " ".join(wording.replace('"', "'").split())
        accept, reject = ([x for x in own if x != wording] for own in (point.accept, point.reject))
        (accept if is_right else reject).append(wording)
        point = replace(point, accept=tuple(accept), reject=tuple(reject))
        return replace(self, points=(*self.points[:number], point, *self.points[number + 1 :]))

    def heading(self, group: int) -> str:
        limit = self.limits[group]
        weight, *others = {x.weight for x in self.points if x.group == group}
        if others or not weight or limit % weight:
            return f"Up to {limit:g} marks:"
        return f"Any {limit / weight:g} of:"

    def _lines(self) -> Iterator[str]:
        for n, (group, points) in enumerate(groupby(self.points, lambda x: x.group)):
            if group is not None or n:
                yield "Also:" if group is None else self.heading(group)
            for point in points:
                yield f"- {' '.join(point.text.split())} [{point.weight:g}]"
                yield from (f'  - accept: "{x}"' for x in point.accept)
                yield from (f'  - reject: "{x}"' for x in point.reject)

    def __str__(self) -> str:
        return "\n".join(self._lines())
