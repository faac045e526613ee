"""Usage: vrnn-jax mark --input=ANSWERS.csv|.tsv|.xlsx|.jsonl|- [--reference="TEXT" ...] [FLAGS]
       vrnn-jax mark --reference="TEXT" "ANSWER" [FLAGS]

Says which key points of the reference each answer gives, misses or contradicts. Without
--reference, the table has a reference column, and may have question and reference2. A reference
that is a list is taken for your own points, each with its weight if it ends as in [2]. The exit
status is 3 if some rows failed.
"""

from collections.abc import Sequence
from contextlib import ExitStack

from vrnn_jax.cli.job import TABLE_FLAGS, JobRun, input_table, job_flags, refuse_mistakes, run_job
from vrnn_jax.jobs.mark import mark_rows
from vrnn_jax.jobs.marking.submissions import read_references
from vrnn_jax.readers.rows import Row
from vrnn_jax.readers.tables import Table
from vrnn_jax.results.marks import Mark


def main(argv: Sequence[str]) -> int:
    flags = job_flags(__doc__, references=True)
    flags.add("question", str, None, "The question, for every row. Repeating it earns nothing.")
    answers = flags.parse(argv, (0, 1))
    mistakes = {
        "give an answer, or --input: one of the two": bool(answers) == bool(flags.input),
        "an answer needs --reference": answers and not flags.reference,
    }
    refuse_mistakes(flags, mistakes, TABLE_FLAGS)
    if flags.reference:
        read_references(flags.reference)
    flags.protect(flags.input, flags.vectors)
    job = JobRun(
        "marking",
        Mark,
        lambda engine, rows: mark_rows(engine, rows, flags.question),
        settings=(flags.question,),
    )
    with ExitStack() as stack:
        if flags.input:
            return run_job(flags, job, input_table(flags, stack), flags.input)
        row = Row("1", 1, flags.reference, answers[0], cells=answers)
        return run_job(flags, job, Table(("answer",), [row]), None)
