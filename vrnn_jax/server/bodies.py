"""What requests hold, and the tasks that they become. A text is never taken for a path or a URL."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import PurePath
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel, Field

from vrnn_jax.documents.opening import document_from_bytes
from vrnn_jax.errors import InputError
from vrnn_jax.readers.headers import Options
from vrnn_jax.readers.rows import Row
from vrnn_jax.readers.tables import read_table
from vrnn_jax.server.tasks import Task, texts_of

MOST_ROWS, _MOST_TEXTS, _MOST_NOTES = 20_000, 100, 10

JobName = Literal["explain", "check", "diff", "mark"]

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class NoteTaker(logging.Handler):
    """What the readers log may quote the user's table, so it goes to that user alone."""

    def emit(self, record: logging.LogRecord) -> None:
        if (notes := _notes.get()) is not None and len(notes) < _MOST_NOTES:
            notes.append(record.getMessage())


class FieldError(InputError):
    def __init__(self, field: str, message: str):
        super().__init__(message)
        self.field = field


class TwoTexts(BaseModel):
    a: str = Field(description="The source, or the old version.")
    b: str = Field(description="What is checked against it.")


class SourcesAndText(BaseModel):
    a: str | list[str] = Field(description="One source, or a list of them.")
    b: str = Field(description="The text to check.")
    question: str | None = Field(None, description="The question that the text answers.")


class ReferencesAndAnswer(BaseModel):
    a: str | list[str] = Field(description="One right answer, or a list of them.")
    b: str | None = Field(description="The answer to mark.")
    question: str | None = None


class Upload(BaseModel):
    name: str = Field(max_length=300, description="Only its extension is used, and it is shown.")
    data: Base64Bytes


class Order(BaseModel):
    """Texts or files for a and b; or a table, with a as the reference if it has none."""

    job: JobName
    a: list[str | Upload] = Field([], max_length=_MOST_TEXTS)
    b: str | Upload = ""
    question: str | None = None
    table: Upload | None = None
    columns: list[str] | None = None
    header: Literal["auto", "yes", "no"] = "auto"
    sheet: str | None = None


class Correction(BaseModel):
    a: list[str] = Field(min_length=1, max_length=_MOST_TEXTS)
    b: str
    question: str | None = None
    label: str


class Corrections(BaseModel):
    job: JobName
    rows: list[Correction] = Field(max_length=MOST_ROWS)


def one_pair(job: str, a: Any, b: Any, question: str | None = None) -> Task:
    cells = "\n\n".join(texts_of(a)), *texts_of(b)
    return Task(job, ("a", "b"), [Row("1", 1, a, b, cells=cells, question=question)])


@contextmanager
def _beside(field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FieldError(field, str(error)) from None


def _read(given: str | Upload) -> Any:
    return (
        given if isinstance(given, str) else document_from_bytes(given.data, PurePath(given.name))
    )


def ordered(order: Order) -> Task:
    notes: list[str] = []
    taking = _notes.set(notes)
    try:
        task = _task_of(order)
    finally:
        _notes.reset(taking)
    task.notes = notes
    return task


def _task_of(order: Order) -> Task:
    with _beside("a"):
        sides = [_read(x) for x in order.a]
        if len(sides) > 1 and order.job in ("explain", "diff"):
            raise InputError("give one text here, not several")
    a = sides[0] if len(sides) == 1 else sides or None
    if order.table:
        with _beside("table"):
            return _from_table(order, order.table, a)
    with _beside("b"):
        return one_pair(order.job, a or "", _read(order.b), order.question)


def _from_table(order: Order, file: Upload, reference: Any) -> Task:
    options = Options(order.columns, order.header, reference, order.sheet, order.job)
    table = read_table(io.BufferedReader(io.BytesIO(file.data)), file.name, options)
    rows = [row._replace(question=order.question) for row in islice(table.rows, MOST_ROWS + 1)]
    if len(rows) > MOST_ROWS:
        raise InputError(
            f"the app takes up to {MOST_ROWS:,} rows; the command line takes any number"
        )
    return Task(order.job, table.names, rows, is_table=True)
