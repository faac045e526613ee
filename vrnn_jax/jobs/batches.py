"""Streams rows through a model, so that the questions of neighbouring rows share its batches.

A job *plans* each row: it reads it, and lists the questions that the model has to answer for it.
Rows are gathered into a block, the block's questions go to the model together, and each row gets
its own answers back. Rows keep their order, and a row that can't be read keeps its place.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Generic, TypeVar

from vrnn_jax.documents.rows.row import Row
from vrnn_jax.explanation import Meta
from vrnn_jax.jobs.languages import HasLanguages, answered_by_language
from vrnn_jax.results.common import Result
from vrnn_jax.results.errors import InputError
from vrnn_jax.system.progress import Progress
from vrnn_jax.text.language import reading_in

R = TypeVar("R", bound=Result)
Plan = TypeVar("Plan")
Question = TypeVar("Question")
Answer = TypeVar("Answer")
SpokenPlan = TypeVar("SpokenPlan", bound=HasLanguages)
SpokenQuestion = TypeVar("SpokenQuestion", bound=HasLanguages)

# A block of documents ends at this many rows or questions, so that results keep coming.
_DOCUMENT_BLOCK = 48
# The most questions in one call of the model. One long document still shows its progress.
_LARGEST_BATCH = 96


@dataclass(frozen=True)
class BlockLimits(Generic[Question]):
    """A block ends when it has enough rows, or when its questions add up to `size`."""

    first_rows: int  # Of the first block.
    rows: int  # Of each later one.
    size: int
    size_of: Callable[[Question], int]


@dataclass(frozen=True)
class PlannedRow(Generic[Plan, Question]):
    """A row that could be read, what the job keeps of it, and its questions for the model."""

    row: Row
    plan: Plan
    questions: Sequence[Question]


@dataclass(frozen=True)
class AnsweredRow(Generic[Plan, Answer]):
    """A planned row with an answer to each of its questions."""

    row: Row
    plan: Plan
    answers: list[Answer]


@dataclass(frozen=True)
class FailedRow:
    """A row that could not be read, and why."""

    row: Row
    error: InputError


def _planned(
    row: Row, plan: Callable[[Row], tuple[Plan, Sequence[Question]]]
) -> PlannedRow[Plan, Question] | FailedRow:
    if row.problem:
        return FailedRow(row, InputError(row.problem))
    try:
        return PlannedRow(row, *plan(row))
    except InputError as error:
        return FailedRow(row, error)


def in_blocks(
    rows: Iterable[Row],
    plan: Callable[[Row], tuple[Plan, Sequence[Question]]],
    limits: BlockLimits[Question],
) -> Iterator[list[PlannedRow[Plan, Question] | FailedRow]]:
    """The planned rows, a block at a time. No row is read before its block is asked for."""
    remaining = iter(rows)
    most_rows = limits.first_rows
    while True:
        block = []
        size = 0
        for row in islice(remaining, most_rows):
            entry = _planned(row, plan)
            block.append(entry)
            if isinstance(entry, PlannedRow):
                size += sum(map(limits.size_of, entry.questions))
            if size >= limits.size:
                break
        if not block:
            return
        yield block
        most_rows = limits.rows


def questions_of(block: Iterable[PlannedRow[Plan, Question] | FailedRow]) -> list[Question]:
    """The questions of all the rows of a block, in order."""
    planned = (entry for entry in block if isinstance(entry, PlannedRow))
    return [question for entry in planned for question in entry.questions]


def answered_rows(
    rows: Iterable[Row],
    plan: Callable[[Row], tuple[Plan, Sequence[Question]]],
    answer: Callable[[Sequence[Question]], Iterable[Answer]],
    limits: BlockLimits[Question],
) -> Iterator[AnsweredRow[Plan, Answer] | FailedRow]:
    """Each row with its answers. `answer` is called once a block, and gives one answer a question.

    If it is lazy, a row comes out while the model still works on the rest of its block.
    """
    for block in in_blocks(rows, plan, limits):
        answers = iter(answer(questions_of(block)))
        for entry in block:
            if isinstance(entry, FailedRow):
                yield entry
            else:
                yield AnsweredRow(entry.row, entry.plan, [next(answers) for _ in entry.questions])


def _even_batches(questions: Sequence[Question]) -> list[Sequence[Question]]:
    """The fewest batches that hold the questions, all of about one size."""
    if not questions:
        return []
    count = math.ceil(len(questions) / _LARGEST_BATCH)
    edges = [number * len(questions) // count for number in range(count + 1)]
    return [questions[start:stop] for start, stop in pairwise(edges)]


def answered_in_batches(
    blank: R,
    rows: Iterable[Row],
    plan: Callable[[Row], tuple[SpokenPlan, Sequence[SpokenQuestion]]],
    answer: Callable[[Sequence[SpokenQuestion]], Sequence[Answer]],
    finish: Callable[[R, SpokenPlan, list[Answer]], R],
    label: str,
    unit: str,
) -> Iterator[R]:
    """A result for each row of documents, in order, with progress shown as `label` and `unit`.

    `finish` fills in a copy of `blank` that has the row's id and meta. If `plan` raises
    InputError, the copy gets that error instead. `answer` and `finish` run in the languages of
    what they are given.
    """

    def answer_with_progress(questions: Sequence[SpokenQuestion]) -> list[Answer]:
        answers: list[Answer] = []
        with Progress(label, len(questions), unit) as progress:
            for batch in _even_batches(questions):
                answers += answered_by_language(batch, answer)
                progress.update(len(batch))
        return answers

    limits: BlockLimits[SpokenQuestion] = BlockLimits(
        first_rows=_DOCUMENT_BLOCK, rows=_DOCUMENT_BLOCK, size=_DOCUMENT_BLOCK, size_of=lambda _: 1
    )
    for entry in answered_rows(rows, plan, answer_with_progress, limits):
        result = replace(blank, id=entry.row.id, meta=Meta(entry.row.meta))
        if isinstance(entry, FailedRow):
            yield replace(result, error=entry.row.failure(entry.error))
            continue
        languages = entry.plan.languages
        with reading_in(languages):
            result = finish(replace(result, language=languages.main), entry.plan, entry.answers)
        yield result
