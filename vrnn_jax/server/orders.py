"""Makes tasks of requests. A text is never taken for a path or a URL."""

import io
from itertools import islice
from pathlib import PurePath

from vrnn_jax.documents.model import Document
from vrnn_jax.documents.opening import document_from_bytes
from vrnn_jax.documents.rows.headers import TableOptions
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.documents.rows.tables import Table, read_table
from vrnn_jax.jobs.mark.responses import (
    Responses,
    WholeTest,
    read_test,
    refuse_a_question,
    whole_test,
)
from vrnn_jax.results.errors import InputError
from vrnn_jax.server.bodies import MOST_ROWS, Order, SchemeAndResponses, Upload
from vrnn_jax.server.tasks import Task, Texts, texts_of
from vrnn_jax.server.wording import blaming, taking_notes


def task_of_pair(
    job: str, a: Texts, b: Texts, question: str | None = None, language: str | None = None
) -> Task:
    cells = ("\n\n".join(texts_of(a)), *texts_of(b))
    row = Row("1", 1, a, b, cells=cells, question=question, language=language)
    return Task(job, ("a", "b"), [row])


def task_of_order(order: Order) -> Task:
    """Reads the order's files. What the readers warn of becomes the task's notes."""
    with taking_notes() as notes:
        with blaming("a"):
            a = _read_side_a(order)
            test = whole_test(a) if order.job == "mark" and order.table else None
        if test:
            with blaming("question"):
                refuse_a_question(order.question)
        if order.table:
            with blaming("table"):
                task = _task_of_table(order, order.table, a, test)
        else:
            with blaming("b"):
                task = task_of_pair(order.job, a or "", read_text(order.b), order.question)
    task.notes = notes
    return task


def task_of_test(given: SchemeAndResponses) -> Task:
    """A whole test, even if its scheme has only one question."""
    order = Order(job="mark", a=[], columns=given.columns, header=given.header, sheet=given.sheet)
    with taking_notes() as notes:
        with blaming("a"):
            test = read_test(read_text(given.a))
        with blaming("table"):
            task = _task_of_table(order, given.table, None, test)
    task.notes = notes
    return task


def table_of(file: Upload, options: TableOptions) -> Table:
    return read_table(io.BufferedReader(io.BytesIO(file.data)), file.name, options)


def refuse_if_unreadable(file: Upload) -> None:
    document = document_from_bytes(file.data, PurePath(file.name))
    if not document.text.strip():
        raise InputError(f"{file.name} has no text: check that it is the right file")


def read_text(given: str | Upload) -> str | Document:
    if isinstance(given, str):
        return given
    return document_from_bytes(given.data, PurePath(given.name))


def _read_side_a(order: Order) -> Texts:
    texts = [read_text(given) for given in order.a]
    if not texts:
        return None
    if len(texts) == 1:
        return texts[0]
    if order.job in ("explain", "diff"):
        raise InputError("give one text here, not several")
    return texts


def _task_of_table(order: Order, file: Upload, reference: Texts, test: WholeTest | None) -> Task:
    if test:
        table = table_of(file, test.table_options(order.columns, order.header, order.sheet))
        some = table._replace(rows=islice(table.rows, MOST_ROWS + 1))
        table = Responses(test, some, order.columns).answers()
    else:
        options = TableOptions(order.columns, order.header, reference, order.sheet, order.job)
        table = table_of(file, options)
    rows = [
        row._replace(question=order.question or row.question)
        for row in islice(table.rows, MOST_ROWS + 1)
    ]
    if len(rows) > MOST_ROWS:
        what = "answers" if test else "rows"
        raise InputError(
            f"the app takes up to {MOST_ROWS:,} {what}; the command line takes any number"
        )
    return Task(order.job, table.names, rows, is_table=True)
