"""Keeps the findings on judged attempts, so that an answer that comes again costs nothing."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from vrnn_jax.jobs.mark.findings import PointFinding, evident
from vrnn_jax.jobs.mark.settings import SETTINGS
from vrnn_jax.jobs.mark.submissions import Attempt


class JudgedAttempts:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Sequence[PointFinding]] = {}

    def unjudged(self, attempts: Iterable[Attempt]) -> list[Attempt]:
        """Those that still need a judge, each once."""
        distinct = {_key(attempt): attempt for attempt in attempts if evident(attempt) is None}
        return [attempt for key, attempt in distinct.items() if key not in self._kept]

    def add(
        self, attempts: Sequence[Attempt], findings: Sequence[PointFinding]
    ) -> Callable[[Attempt], Sequence[PointFinding]]:
        """Takes the findings of all the attempts' points, in order. Returns a function that looks
        up those of any attempt, even if there was no room to keep them."""
        new, start = {}, 0
        for attempt in attempts:
            stop = start + len(attempt.reference.points)
            new[_key(attempt)] = findings[start:stop]
            start = stop
        if len(self._kept) < SETTINGS.most_attempts_kept:
            self._kept.update(new)

        def findings_of(attempt: Attempt) -> Sequence[PointFinding]:
            key = _key(attempt)
            return evident(attempt) or new.get(key) or self._kept[key]

        return findings_of


def _key(attempt: Attempt) -> Hashable:
    submission, reference = attempt
    points = tuple((reference.text.live(point.span), point.weight) for point in reference.points)
    return submission.question, submission.answer.plain, points, submission.languages
