"""Usage: vrnn-jax check SOURCE [SOURCE ...] TEXT [FLAGS]
       vrnn-jax check --input=PAIRS.csv|.tsv|.xlsx|.jsonl|- [FLAGS]

Says whether the sources support each claim of the last file, and shows the phrases at fault beside
what the source says. Files are plain text, Markdown, HTML, PDF, docx, odt, pptx, eml, xlsx, CSV, TSV
or JSON. The exit status is 3 if some rows failed, and otherwise 4 if --fail_on applies.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from vrnn_jax.cli.job import JobRun, chosen, input_table, job_flags, refuse_mistakes, run_job
from vrnn_jax.documents.opening import as_sources, read_document
from vrnn_jax.jobs.check import check_rows
from vrnn_jax.readers.rows import Row
from vrnn_jax.readers.tables import Table
from vrnn_jax.results.claims import CHECK_VERDICTS, Check

_MOST_FILES = 1000


def main(argv: Sequence[str]) -> int:
    flags = job_flags(__doc__)
    flags.add(
        "fail_on",
        str,
        None,
        f"Exit with 4 if a claim has such a verdict: {','.join(CHECK_VERDICTS[:-1])}.",
    )
    paths = flags.parse(argv, (0, *range(2, _MOST_FILES + 1)))
    job = JobRun("checking", Check, check_rows, fail_on=chosen(flags, "fail_on", CHECK_VERDICTS))
    refuse_mistakes(
        flags,
        {"give a source and a text, or --input: one of the two": bool(paths) == bool(flags.input)},
    )
    flags.protect(flags.input, flags.vectors, *paths)
    with ExitStack() as stack:
        if flags.input:
            return run_job(flags, job, input_table(flags, stack), flags.input)
        *sources, text = (read_document(Path(path)) for path in paths)
        row = Row("1", 1, as_sources(sources), text, cells=("; ".join(paths[:-1]), paths[-1]))
        return run_job(flags, job, Table(("source", "text"), [row]), None)
