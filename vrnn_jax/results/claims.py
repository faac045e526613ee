"""The result of checking a text against its sources."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from vrnn_jax.explanation import DOUBTFUL
from vrnn_jax.results.common import Original, Quote, Result

CheckVerdict = Literal["contradicted", "unsupported", "unsure", "supported"]
CHECK_VERDICTS: tuple[CheckVerdict, ...] = get_args(CheckVerdict)  # Worst first.
ProblemKind = Literal["opposite", "changed", "more_specific", "added"]


@dataclass(frozen=True)
class Evidence(Quote):
    source: int  # From 0.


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


@dataclass(frozen=True, kw_only=True)
class Check(Result):
    columns = (
        "vrnn_verdict",
        "vrnn_support",
        "vrnn_claims",
        "vrnn_problems",
        "vrnn_error",
        "vrnn_warnings",
    )

    verdict: CheckVerdict | None = None
    support: float | None = None
    claims: tuple[Claim, ...] = ()
    sources: tuple[Original, ...] = ()
    b: Original = Original()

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
