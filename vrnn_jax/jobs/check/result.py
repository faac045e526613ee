"""Puts the checked claims of one text together as a `Check`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.documents.warnings import distinct, warnings_of
from vrnn_jax.jobs.check.cases import Case
from vrnn_jax.jobs.check.decide import (
    ClaimVerdict,
    allowing_for_length,
    reason_to_doubt,
    support_of_text,
    verdict_of_text,
)
from vrnn_jax.jobs.check.inputs import CheckInput
from vrnn_jax.jobs.evidence.second_opinion import SecondVerdict, account_of
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.models.judge.interface import Judge
from vrnn_jax.results.claims import Check, Claim, Problem
from vrnn_jax.results.common import DecidedBy, Quote

if TYPE_CHECKING:
    from vrnn_jax.models.judge.second_opinion.judge import ChatJudge

_NO_QUESTION = "The model {} does not read the question, so a short answer may be misjudged."

_UNRESOLVED = (
    "Citations that were not checked, since it can't be told which source they mean: {}. "
    'Give the passages as a list, or start each with its number, as in "[1]".'
)
_MOST_MARKERS_NAMED = 10


class CheckedClaim(NamedTuple):
    case: Case
    verdict: ClaimVerdict
    problems: tuple[Problem, ...]  # Worst first.
    decided_by: DecidedBy
    second_verdicts: Sequence[SecondVerdict]


def check_result(
    judge: Judge,
    second_judge: "ChatJudge | None",
    blank: Check,
    given: CheckInput,
    checked: Sequence[CheckedClaim],
) -> Check:
    cases = [claim.case for claim in checked]
    verdicts = allowing_for_length(cases, [x.verdict for x in checked], judge.calibration)
    by_number = {
        claim.number: x._replace(verdict=verdict)
        for claim, x, verdict in zip(given.claims, checked, verdicts, strict=True)
    }
    claims = [
        _claim(given.text.quote(*span), by_number.get(number))
        for number, span in enumerate(given.text.spans)
    ]
    included = _included_sources(given.sources, claims)
    if len(included) < len(given.sources.documents):
        claims = [claim.renumbered(included) for claim in claims]
    warnings = distinct([*blank.warnings, *_warnings(given, included)])
    if given.question and not judge.reads_context:
        warnings += (_NO_QUESTION.format(blank.model),)
    consultation, about_it = account_of(second_judge, [x.second_verdicts for x in checked])
    reason = reason_to_doubt(given.text.document, cases)
    return replace(
        blank,
        verdict=verdict_of_text((claim.verdict for claim in claims), reason is not None),
        support=support_of_text(cases, reason is not None, judge.calibration),
        reason=reason,
        claims=tuple(claims),
        sources=tuple(given.sources.documents[number].original for number in included),
        source_numbers=tuple(_cited_as(given.sources, number) for number in included),
        unchecked_citations=tuple(given.text.quote(*span) for span in given.unresolved),
        b=given.text.original,
        question=given.question or None,
        abstained=any(case.is_refusal for case in cases),
        second_opinion=consultation,
        warnings=warnings + about_it,
    )


def _claim(quote: Quote, checked: CheckedClaim | None) -> Claim:
    """A statement without words was not `checked`."""
    if checked is None or checked.verdict == "skipped":
        decided_by = checked.decided_by if checked else "rule"
        return Claim(**vars(quote), verdict="skipped", support=None, decided_by=decided_by)
    case = checked.case
    entailments = [finding.scores.entailment for finding in case.findings if finding.scores]
    queries = [finding.part.query for finding in case.findings if finding.part.query]
    return Claim(
        **vars(quote),
        verdict=checked.verdict,
        support=round(case.support, 4),
        evidence=case.evidence,
        problems=checked.problems,
        entailment=round(min(entailments), 4) if entailments else None,
        citations=case.citations,
        decided_by=checked.decided_by,
        workings=tuple(working.shown for query in queries for working in query.workings),
    )


def _included_sources(sources: Sources, claims: Sequence[Claim]) -> list[int]:
    """All of them; or only the quoted ones, if they are too long to repeat in every result."""
    if not sources.are_long:
        return list(range(len(sources.documents)))
    return sorted({source for claim in claims for source in claim.quoted_sources})


def _cited_as(sources: Sources, index: int) -> int:
    own = sources.documents[index].document.passage_number
    return index + 1 if own is None else own


def _warnings(given: CheckInput, included: Sequence[int]) -> Iterator[str]:
    yield from given.sources.unread
    if given.unresolved:
        markers = dict.fromkeys(given.text.document.text[slice(*x)] for x in given.unresolved)
        more = " and more" if len(markers) > _MOST_MARKERS_NAMED else ""
        yield _UNRESOLVED.format(" ".join(list(markers)[:_MOST_MARKERS_NAMED]) + more)
    are_several = len(given.sources.documents) > 1
    for number in included:
        name = f"source {_cited_as(given.sources, number)}" if are_several else "the source"
        yield from warnings_of(given.sources.documents[number].document, name)
    if unlisted := sorted(given.sources.with_hidden_text.difference(included)):
        first = given.sources.documents[unlisted[0]].document.name or f"source {unlisted[0] + 1}"
        others = f" and {len(unlisted) - 1} more" if len(unlisted) > 1 else ""
        yield f"Not read in {first}{others}: hidden text."
    yield from warnings_of(given.text.document, "the text")
