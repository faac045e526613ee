"""The result of checking a text against its sources."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from vrnn_jax.explanation import DOUBTFUL
from vrnn_jax.results.common import Original, Quote, Result

CheckVerdict = Literal["contradicted", "unsupported", "unsure", "supported"]
CHECK_VERDICTS: tuple[CheckVerdict, ...] = get_args(CheckVerdict)  # Worst first.
ProblemKind = Literal["opposite", "changed", "more_specific", "added", "miscited"]


@dataclass(frozen=True)
class Evidence(Quote):
    source: int  # From 0.


@dataclass(frozen=True)
class Citation(Quote):
    """A marker such as [1]."""

    source: int | None  # From 0. None if there is no such source.
    supports: bool


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    confidence: float
    b: Quote
    a: Evidence | None  # What the source says there.

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL


@dataclass(frozen=True)
class Claim(Quote):
    verdict: CheckVerdict | Literal["skipped"]
    support: float | None  # None if it is skipped.
    evidence: tuple[Evidence, ...] = ()
    problems: tuple[Problem, ...] = ()
    entailment: float | None = None  # By the judge alone, if it was asked.
    citations: tuple[Citation, ...] = ()
    workings: tuple[str, ...] = ()  # How its figures can be had from those of the evidence.

    @property
    def quoted_sources(self) -> set[int]:
        quotes = (*self.evidence, *self.citations, *(x.a for x in self.problems))
        return {x.source for x in quotes if x and x.source is not None}

    def renumbered(self, included: Sequence[int]) -> "Claim":
        """For a result that has only the `included` sources."""

        def moved(quote: Any) -> Any:
            is_placed = quote and quote.source is not None
            return replace(quote, source=included.index(quote.source)) if is_placed else quote

        return replace(
            self,
            evidence=tuple(map(moved, self.evidence)),
            citations=tuple(map(moved, self.citations)),
            problems=tuple(replace(x, a=moved(x.a)) for x in self.problems),
        )


@dataclass(frozen=True, kw_only=True)
class Check(Result):
    columns = (
        "vrnn_verdict",
        "vrnn_support",
        "vrnn_claims",
        "vrnn_problems",
        "vrnn_error",
        "vrnn_warnings",
        "vrnn_abstained",
        "vrnn_miscited",
    )

    verdict: CheckVerdict | None = None
    support: float | None = None
    claims: tuple[Claim, ...] = ()
    sources: tuple[Original, ...] = ()
    b: Original = Original()
    question: str | None = None
    abstained: bool = False  # It says, truly, that the sources don't answer.

    @property
    def miscited(self) -> bool:
        return any(x.kind == "miscited" for claim in self.claims for x in claim.problems)

    @property
    def outcomes(self) -> set[str]:
        """What `--fail_on` looks for."""
        return {claim.verdict for claim in self.claims}

    @property
    def faulty(self) -> list[Claim]:
        """The claims that are not supported, worst first."""
        found = (x for x in self.claims if x.verdict in CHECK_VERDICTS[:-1])
        return sorted(found, key=lambda x: (CHECK_VERDICTS.index(x.verdict), x.support))

    def _cells(self) -> tuple[Any, ...]:
        problems = "; ".join(
            f"{claim.verdict}: {x.b.text}" + (f" (source: {x.a.text})" if x.a else "")
            for claim in self.faulty
            for x in claim.problems
        )
        return self.verdict, self.support, len(self.claims), problems

    def _later_cells(self) -> tuple[Any, ...]:
        return self.abstained, self.miscited
