"""The one way through `mark`, whatever the judge."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.jobs.languages import Readers
from vrnn_jax.jobs.mark.answer_parts import pieces_of, together
from vrnn_jax.jobs.mark.decide import PointDecision, decide
from vrnn_jax.jobs.mark.findings import apply_rules, locate, point_queries, score, weigh
from vrnn_jax.jobs.mark.memory import JudgedAttempts
from vrnn_jax.jobs.mark.result import mark_result
from vrnn_jax.jobs.mark.second_opinion import reconsider
from vrnn_jax.jobs.mark.submissions import Attempt, Submission, read_submission
from vrnn_jax.jobs.mark.wordings import for_the_judge, gather, rulings_on
from vrnn_jax.models.judge.interface import Judge
from vrnn_jax.results.marks import Mark
from vrnn_jax.text.search import has_words

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine


def mark_attempts(
    engine: "Engine", judge: Judge, judged: JudgedAttempts, attempts: Sequence[Attempt]
) -> list[list[PointDecision]]:
    """Marks a batch of answers. Returns a decision on each key point of each."""
    encoders = encoders_of(engine, judge)
    pieces = [pieces_of(attempt) for attempt in attempts]
    ruled = [(piece.attempt, rulings_on(piece.attempt)) for some in pieces for piece in some]
    new = judged.unjudged(each for known in ruled for each in for_the_judge(*known))
    points = [point for attempt in new for point in point_queries(attempt, encoders)]
    flags = [apply_rules(point) for point in points]
    scores = score(judge, points)
    findings = [weigh(*known, judge.calibration) for known in zip(flags, scores, strict=True)]
    findings_of = judged.add(new, locate(engine, points, findings))
    decisions = [list(map(decide, gather(*known, findings_of))) for known in ruled]
    if engine.cannot_read:
        decisions = [
            [
                x._replace(needs_review=has_words(attempt.submission.answer.plain))
                for x in of_attempt
            ]
            for (attempt, _), of_attempt in zip(ruled, decisions, strict=True)
        ]
    if second_judge := engine.second_judges.get("mark"):
        decisions = reconsider(second_judge, encoders, [attempt for attempt, _ in ruled], decisions)
    remaining = iter(decisions)
    return [together(some, remaining) for some in pieces]


def mark_rows(engine: "Engine", rows: Iterable[Row], question: str | None = None) -> Iterator[Mark]:
    """Streams a result for each row."""
    engine.judge_for("mark")  # A model without one is refused at once.
    readers = Readers(engine)
    judged = JudgedAttempts()

    def read(row: Row) -> tuple[Submission, list[Attempt]]:
        submission = read_submission(row if question is None else row._replace(question=question))
        return submission, submission.attempts()

    def mark(attempts: Sequence[Attempt]) -> list[list[PointDecision]]:
        return mark_attempts(readers.current, readers.current.judge_for("mark"), judged, attempts)

    def finish(blank: Mark, given: Submission, decisions: list[list[PointDecision]]) -> Mark:
        blank = replace(blank, warnings=readers.warnings(given.languages))
        return mark_result(blank, given, decisions, engine.second_judges.get("mark"))

    blank = Mark(model=engine.name)
    return answered_in_batches(blank, rows, read, mark, finish, "marking", "answers")
