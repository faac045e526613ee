"""The result of marking an answer against a reference."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from vrnn_jax.results.common import Original, Quote, Result
from vrnn_jax.results.schemes import Scheme, SchemePoint

MarkVerdict = Literal["correct", "partial", "contradictory", "incorrect"]
PointVerdict = Literal["given", "missed", "contradicted"]
MARK_VERDICTS: tuple[MarkVerdict, ...] = get_args(MarkVerdict)
POINT_VERDICTS: tuple[PointVerdict, ...] = get_args(PointVerdict)


@dataclass(frozen=True)
class Point(Quote):
    """A key point of the reference."""

    verdict: PointVerdict
    b: Quote | None  # The answer's phrase that gives or contradicts it.
    weight: float
    credit: float  # From 0 to 1. The mark is the weighted mean of these.
    needs_review: bool = False
    nearest: Quote | None = None  # The answer's clause that bears on it most.
    accept: tuple[str, ...] = ()
    reject: tuple[str, ...] = ()
    group: int | None = None  # Its place in the result's limits.


@dataclass(frozen=True, kw_only=True)
class Mark(Result):
    columns = (
        "vrnn_mark", "vrnn_verdict", "vrnn_needs_review", "vrnn_feedback",
        *(f"vrnn_{verdict}" for verdict in POINT_VERDICTS), "vrnn_error", "vrnn_warnings",
        "vrnn_score", "vrnn_out_of",
    )  # fmt: skip

    score: float | None = None  # In the scheme's own marks. Results of release 2 have none.
    out_of: float | None = None
    mark: float | None = None
    verdict: MarkVerdict | None = None
    needs_review: bool = False
    feedback: str = ""
    points: tuple[Point, ...] = ()
    reference: int = 0  # The one that the answer comes nearest to, which the points are from.
    references: tuple[Original, ...] = ()
    question: str | None = None
    b: Original = Original()
    limits: tuple[float, ...] = ()  # The most marks of each group of points.

    @property
    def scheme(self) -> Scheme:
        points = (SchemePoint(x.text, x.weight, x.accept, x.reject, x.group) for x in self.points)
        return Scheme(tuple(points), self.limits)

    def corrected_scheme(self, given: Mapping[int, bool], scheme: Scheme | None = None) -> Scheme:
        """`given` says, by their numbers from 0, whether this answer earns some points. Its words
        become accepted or rejected wordings in `scheme`, or else in its own scheme."""
        scheme = scheme or self.scheme
        for number, is_right in given.items():
            if nearest := self.points[number].nearest:
                scheme = scheme.with_wording(number, nearest.text, is_right)
        return scheme

    def _later_cells(self) -> tuple[Any, ...]:
        return self.score, self.out_of

    def _cells(self) -> tuple[Any, ...]:
        listed = (
            "; ".join(point.text for point in self.points if point.verdict == verdict)
            for verdict in POINT_VERDICTS
        )
        return self.mark, self.verdict, self.needs_review, self.feedback, *listed
