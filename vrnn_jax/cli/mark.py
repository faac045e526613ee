"""Usage: vrnn-jax mark --input=ANSWERS.csv|.tsv|.xlsx|.jsonl|- [--scheme=FILE] [FLAGS]
       vrnn-jax mark --reference="TEXT" "ANSWER" [FLAGS]

Says which key points of the reference each answer gives, misses or contradicts. The reference may
be a mark scheme, with marks as in [2], "accept:" and "reject:" lines, and "Any 2 of:". Without
--reference or --scheme, the table has a reference column, and may have question and reference2.
A scheme with several questions marks a whole test, from a table with a pupil a row.
The exit status is 3 if some rows failed.
"""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from vrnn_jax.cli.flags import Flags
from vrnn_jax.cli.job import JobRun, run_job
from vrnn_jax.cli.job_flags import TABLE_FLAGS, job_flags, refuse_mistakes, table_options
from vrnn_jax.cli.second_opinion import add_second_opinion_flags
from vrnn_jax.documents.opening import read_document
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.documents.rows.tables import Table, open_table
from vrnn_jax.jobs.mark.classes import mark_class
from vrnn_jax.jobs.mark.marked_files import (
    CORRECTION_COLUMNS,
    has_corrections,
    with_own_corrections,
)
from vrnn_jax.jobs.mark.responses import Responses, refuse_a_question, whole_test
from vrnn_jax.jobs.mark.submissions import read_references
from vrnn_jax.results.errors import ConfigError
from vrnn_jax.results.gradebook import Gradebook
from vrnn_jax.results.marks import Mark
from vrnn_jax.system.files import atomic_path, protect_inputs

log = logging.getLogger(__name__)


def main(argv: Sequence[str]) -> int:
    flags = job_flags(__doc__, references=True)
    flags.add("question", str, None, "The question, for every row. Repeating it earns nothing.")
    flags.add("scheme", str, None, "A file with the mark scheme, in place of --reference.")
    flags.add("feedback", str, None, "A .docx file to write too, with a page for each pupil.")
    add_second_opinion_flags(flags)
    answers = flags.parse(argv, (0, 1))
    if bool(answers) == bool(flags.input):
        raise ConfigError("give an answer, or --input: one of the two")
    if answers and not (flags.reference or flags.scheme):
        raise ConfigError("an answer needs --reference or --scheme")
    if flags.reference and flags.scheme:
        raise ConfigError("give --reference or --scheme, not both")
    refuse_mistakes(flags, TABLE_FLAGS)
    flags.protect(flags.input, flags.vectors, flags.scheme)
    reference = read_document(Path(flags.scheme)) if flags.scheme else flags.reference
    with ExitStack() as stack:
        table = _table(flags, reference, answers, stack)
        job = JobRun(
            "marking",
            Mark,
            lambda engine, rows: with_own_corrections(mark_class(engine, rows, flags.question)),
            settings=(flags.question, str(reference)),
            from_meta=CORRECTION_COLUMNS if has_corrections(table.names) else (),
        )
        if flags.feedback:
            job = job._replace(result=stack.enter_context(_writing_feedback(flags)))
        return run_job(flags, job, table, flags.input)


def _table(flags: Flags, reference: object, answers: list[str], closing: ExitStack) -> Table:
    """A row for each answer. Bad input is refused here, before the model is loaded."""
    options = table_options(flags)._replace(reference=reference)
    if flags.input and (test := whole_test(reference)):
        refuse_a_question(flags.question)
        of_the_test = test.table_options(options.columns, options.header, options.sheet)
        table = open_table(flags.input, of_the_test, closing)
        return Responses(test, table, options.columns).answers()
    if reference:
        read_references(reference, flags.language)
    if flags.input:
        return open_table(flags.input, options, closing)
    return Table(("answer",), [Row("1", 1, reference, answers[0], cells=answers)])


@contextmanager
def _writing_feedback(flags: Flags) -> Iterator[Callable[[Mark], Mark]]:
    """Yields a function that passes each mark on. At the end, it writes the pupils' pages."""
    if Path(flags.feedback).suffix.lower() != ".docx":
        raise ConfigError(f"--feedback={flags.feedback} must end in .docx")
    if flags.output and os.path.realpath(flags.output) == os.path.realpath(flags.feedback):
        raise ConfigError("--feedback and --output name the same file")
    protect_inputs(flags.feedback, [flags.input, flags.scheme, *flags.flag_files], "feedback")
    marks: list[Mark] = []

    def noted(mark: Mark) -> Mark:
        marks.append(mark)
        return mark

    with atomic_path(flags.feedback) as partial:
        yield noted
        partial.write_bytes(Gradebook(tuple(marks)).to_docx())
    if doubts := sum(mark.needs_review for mark in marks):
        log.warning("marks in doubt: %d. The pupils' pages say that these may change", doubts)
