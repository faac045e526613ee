"""The result of marking an answer against a reference."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from vrnn_jax.results.common import Original, Quote, Result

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


@dataclass(frozen=True, kw_only=True)
class Mark(Result):
    columns = (
        "vrnn_mark", "vrnn_verdict", "vrnn_needs_review", "vrnn_feedback",
        *(f"vrnn_{verdict}" for verdict in POINT_VERDICTS), "vrnn_error", "vrnn_warnings",
    )  # fmt: skip

    mark: float | None = None
    verdict: MarkVerdict | None = None
    needs_review: bool = False
    feedback: str = ""
    points: tuple[Point, ...] = ()
    reference: int = 0  # The one that the answer comes nearest to, which the points are from.
    references: tuple[Original, ...] = ()
    question: str | None = None
    b: Original = Original()

    def _cells(self) -> tuple[Any, ...]:
        listed = (
            "; ".join(point.text for point in self.points if point.verdict == verdict)
            for verdict in POINT_VERDICTS
        )
        return self.mark, self.verdict, self.needs_review, self.feedback, *listed
