"""One pair of texts for a job, from a file or from Python objects."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from vrnn_jax.documents.rows.columns import QUESTION, key
from vrnn_jax.explanation import RowError
from vrnn_jax.results.errors import InputError, at_fault
from vrnn_jax.text.inputs import is_missing
from vrnn_jax.text.language import checked_language

_LONGEST_QUOTE = 300  # Characters of each text that an error repeats.
_LONGEST_QUESTION = 60_000  # Characters. Anything longer is a document in the wrong column.
_LISTED = re.compile(r"""\s*\[\s*["']""")
# DeepEval joins passages with a bare bar. Those of a title or a table have space or dashes by them.
_JOINT = re.compile(r"(?<! )\||\|(?! )")
_JOINT_AMONG_TABLES = re.compile(r"(?<![ :-])\|(?![ :-])")
_TABLE_RULE = re.compile(r"\| ?:?---")
_NAMED_PASSAGE = re.compile(r"\Adeepeval_source=.*?,deepeval_context=")


class PlaceInTest(NamedTuple):
    """Which question of a whole test an answer is to."""

    position: int  # From 1, in the scheme's order.
    number: str  # As the scheme has it.
    warnings: tuple[str, ...] = ()  # About the scheme's file.


class Row(NamedTuple):
    """Two texts and what came with them, as the user gave them: the job checks their types."""

    id: str
    line: int
    a: Any
    b: Any
    meta: Mapping[str, Any] = {}  # The other columns, by name.
    cells: Sequence[Any] = ()  # The whole row, for outputs that repeat it.
    problem: str | None = None  # Why the row could not be read.
    question: Any = None  # In place of a column's.
    in_test: PlaceInTest | None = None
    language: str | None = None  # In place of the one that would be detected.

    def cells_named(self, name: re.Pattern[str]) -> list[str]:
        """The cells that are not blank, of the other columns whose `key` matches `name`."""
        named = (cell for column, cell in self.meta.items() if name.fullmatch(key(column)))
        return [str(cell) for cell in named if not is_missing(cell) and str(cell).strip()]

    def failure(self, error: InputError) -> RowError:
        """The result for a row that failed. It quotes the row, so that a reader can see why."""
        given = self.cells if self.problem and self.cells else (self.a, self.b)
        return RowError(self.line, str(error), tuple(map(_quoted, given)), error.part)


def in_language(rows: Iterable[Row], given: object) -> Iterator[Row]:
    """The rows with the language that a user has named, if any. A bad one is refused at once."""
    language = checked_language(given)
    return (row._replace(language=language) for row in rows) if language else iter(rows)


def _quoted(cell: object) -> str:
    text = "" if is_missing(cell) else str(cell)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


@at_fault("question")
def question_of(row: Row) -> str:
    """The question that text B answers, or ""."""
    if not (row.question is None or isinstance(row.question, str)):
        raise InputError(f"the question must be a string, not {type(row.question).__name__}")
    question = row.question or next(iter(row.cells_named(QUESTION)), "")
    if len(question) > _LONGEST_QUESTION:
        raise InputError(f"the question is over the limit of {_LONGEST_QUESTION:,} characters")
    return question


def split_passages(cell: object) -> object:
    """The passages in a cell of DeepEval's: a list, or a text that joins them with bars."""
    if isinstance(cell, str) and not _LISTED.match(cell):
        cell = (_JOINT_AMONG_TABLES if _TABLE_RULE.search(cell) else _JOINT).split(cell)
    if not (isinstance(cell, list) and all(isinstance(passage, str) for passage in cell)):
        return cell
    passages = [_NAMED_PASSAGE.sub("", passage) for passage in cell]
    return passages if len(passages) > 1 else passages[0]


def sources_of(row: Row) -> Any:
    """Text A, or a list of texts. A table's cell may list them in JSON, or as pandas writes them."""
    if hasattr(row.a, "tolist") and not isinstance(row.a, str):
        return row.a.tolist()
    if not (row.cells and isinstance(row.a, str) and _LISTED.match(row.a)):
        return row.a
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            listed = parse(row.a.strip())
            if isinstance(listed, list) and all(isinstance(source, str) for source in listed):
                return listed
    return row.a
