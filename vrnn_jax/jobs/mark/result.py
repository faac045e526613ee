"""Puts the decisions on one answer's key points together as a `Mark`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from vrnn_jax.documents.statements import Statements
from vrnn_jax.documents.warnings import distinct, warnings_of
from vrnn_jax.jobs.evidence.second_opinion import account_of
from vrnn_jax.jobs.mark.decide import PointDecision
from vrnn_jax.jobs.mark.points import KeyPoint, clauses
from vrnn_jax.jobs.mark.scores import scored
from vrnn_jax.jobs.mark.submissions import Reference, Submission
from vrnn_jax.results.marks import Mark, Point
from vrnn_jax.text.function_words import content_words
from vrnn_jax.text.search import has_words, word_overlap, words_of
from vrnn_jax.text.spans import Span

if TYPE_CHECKING:
    from vrnn_jax.models.judge.second_opinion.judge import ChatJudge


def mark_result(
    blank: Mark,
    submission: Submission,
    decisions: Sequence[list[PointDecision]],
    second_judge: "ChatJudge | None" = None,
) -> Mark:
    """`decisions` has a list for each reference. The one that the answer does best on counts."""
    answer = submission.answer
    consultation, about_it = account_of(second_judge, [x.second for xs in decisions for x in xs])
    blank = replace(
        blank,
        references=tuple(reference.text.original for reference in submission.references),
        question=submission.question or None,
        b=answer.original,
        warnings=distinct([*blank.warnings, *_warnings(submission)]) + about_it,
        second_opinion=consultation,
    )
    marks = []
    for number, reference in enumerate(submission.references):
        points = [
            _point(answer, reference, point, decision)
            for point, decision in zip(reference.points, decisions[number], strict=True)
        ]
        marks.append(scored(replace(blank, reference=number, limits=reference.limits), points))
    best = max(marks, key=_rank)
    if not answer.document.text.strip():
        return replace(best, feedback="The answer is blank.")
    return best


def _rank(mark: Mark) -> tuple[bool, bool, float]:
    """Sure full marks by one reference leave no doubt, whatever the others give."""
    is_correct = mark.verdict == "correct"
    return is_correct, is_correct and not mark.needs_review, mark.mark or 0


def _point(
    answer: Statements, reference: Reference, point: KeyPoint, decision: PointDecision
) -> Point:
    phrase, nearest = decision.phrase, None
    if has_words(answer.plain):
        wordings = reference.text.live(point.span), *point.accept
        nearest = answer.quote(*_nearest_clause(answer, wordings, phrase))
    if decision.verdict != "missed" and not phrase:
        phrase = answer.spans[0][0], answer.spans[-1][1]
    return Point(
        **vars(reference.text.quote(*point.span)),
        verdict=decision.verdict,
        b=answer.quote(*phrase) if phrase else None,
        weight=point.weight,
        credit=round(decision.credit, 3),
        needs_review=decision.needs_review,
        nearest=nearest,
        accept=point.accept,
        reject=point.reject,
        group=point.group,
        part=point.part,
        decided_by=decision.decided_by,
    )


def _nearest_clause(answer: Statements, wordings: Sequence[str], phrase: Span | None) -> Span:
    """The clauses that hold the phrase; else the one with most of the point's words; else all."""
    spans = clauses(answer.plain)
    if phrase:
        holding = [(start, stop) for start, stop in spans if start < phrase[1] and phrase[0] < stop]
        if holding:
            return holding[0][0], holding[-1][1]
    point = " ".join(content_words(words_of(" ".join(wordings))))
    shares = [word_overlap(answer.live(span), point) for span in spans]
    if any(shares):
        return spans[shares.index(max(shares))]
    return spans[0][0], spans[-1][1]


def _warnings(submission: Submission) -> Iterator[str]:
    yield from submission.warnings
    for reference in submission.references:
        yield from warnings_of(reference.text.document, "the reference")
    yield from warnings_of(submission.answer.document, "the answer")
