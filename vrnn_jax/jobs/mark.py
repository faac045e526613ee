"""The mark job: which key points of a reference does an answer give?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

from vrnn_jax.documents.warnings import announced, warnings_of
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.explaining.summary import quoted
from vrnn_jax.jobs.marking.credit import Marked, evident, mark_by_judge
from vrnn_jax.jobs.marking.submissions import Attempt, Submission, read_submission
from vrnn_jax.legacy.marking import mark_by_regression
from vrnn_jax.readers.rows import Row
from vrnn_jax.results.marks import Mark, MarkVerdict, Point

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine


def _marker(engine: "Engine") -> Callable[[Sequence[Attempt]], Iterator[Marked]]:
    if judge := engine.judges.get("mark"):
        return partial(mark_by_judge, engine, judge)
    return partial(mark_by_regression, engine, engine.require_marking())


def mark_rows(engine: "Engine", rows: Iterable[Row], question: str | None = None) -> Iterator[Mark]:
    marker = _marker(engine)

    def plan(row: Row) -> tuple[Submission, list[Attempt]]:
        submission = read_submission(row if question is None else row._replace(question=question))
        return submission, submission.attempts()

    def answer(attempts: Sequence[Attempt]) -> list[Marked]:
        known = list(map(evident, attempts))
        found = marker([x for x, own in zip(attempts, known, strict=True) if not own])
        return [own or next(found) for own in known]

    def finish(blank: Mark, submission: Submission, marked: list[Marked]) -> Mark:
        marks = (
            _result(replace(blank, reference=n), attempt, marked[n])
            for n, attempt in enumerate(submission.attempts())
        )
        return max(marks, key=lambda x: (x.verdict == "correct", x.mark))

    return answered_in_batches(
        Mark(model=engine.name), rows, plan, answer, finish, "marking", "answers"
    )


def _points(attempt: Attempt, marked: Marked) -> Iterator[Point]:
    answer, reference = attempt.submission.answer, attempt.reference
    for point, (verdict, credit, phrase) in zip(reference.points, marked.credits, strict=True):
        if verdict != "missed" and not phrase:
            phrase = answer.spans[0][0], answer.spans[-1][1]
        yield Point(
            **vars(reference.text.quote(*point.span)),
            verdict=verdict,
            b=phrase and answer.quote(*phrase),
            weight=point.weight,
            credit=round(credit, 3),
        )


def _feedback(points: Sequence[Point]) -> str:
    given = sum(x.verdict == "given" for x in points)
    if given == len(points):
        return "It gives every key point." if given > 1 else "It gives the key point."
    sentences = [f"It gives {given} of {len(points)} key points."] * bool(given)
    for verdict, verb in (("contradicted", "contradicts"), ("missed", "misses")):
        if listed := " and ".join(quoted(x.text) for x in points if x.verdict == verdict):
            sentences.append(f"It {verb} {listed}.")
    return " ".join(sentences)


def _verdict(points: Sequence[Point]) -> MarkVerdict:
    verdicts = {x.verdict for x in points if x.weight}
    if "contradicted" in verdicts:
        return "contradictory"
    if "given" not in verdicts:
        return "incorrect"
    return "partial" if "missed" in verdicts else "correct"


def _result(blank: Mark, attempt: Attempt, marked: Marked) -> Mark:
    submission, points = attempt.submission, tuple(_points(attempt, marked))
    return replace(
        blank,
        mark=round(fmean([x.credit for x in points], attempt.reference.weights), 3),
        verdict=_verdict(points),
        needs_review=marked.needs_review,
        feedback=marked.feedback or _feedback(points),
        points=points,
        references=tuple(x.text.original for x in submission.references),
        question=submission.question or None,
        b=submission.answer.original,
        warnings=announced(_warnings(submission)),
    )


def _warnings(submission: Submission) -> Iterator[str]:
    for reference in submission.references:
        yield from warnings_of(reference.text.document, "the reference")
    yield from warnings_of(submission.answer.document, "the answer")
