"""Usage: vrnn-jax check SOURCE [SOURCE ...] TEXT [FLAGS]
       vrnn-jax check [SOURCE ...] --input=ANSWERS.csv|.tsv|.xlsx|.jsonl|- [FLAGS]

Says whether the sources support each claim of the last file, and shows the phrases at fault beside
what the source says. Files are plain text, Markdown, HTML, PDF, docx, odt, pptx, eml, xlsx, CSV, TSV
or JSON, and a SOURCE may be a folder of them. With --input, each row has its own sources, unless
they are named here. The exit status is 3 if some rows failed, and otherwise 4 if the gate fails.
"""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from vrnn_jax.cli.gate import add_gate_flags, gate_of
from vrnn_jax.cli.job import JobRun, run_job
from vrnn_jax.cli.job_flags import job_flags, refuse_mistakes, table_options
from vrnn_jax.cli.second_opinion import add_second_opinion_flags
from vrnn_jax.documents.folders import expanded, output_among, version_of
from vrnn_jax.documents.limits import MOST_SOURCES
from vrnn_jax.documents.opening import read_document
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.documents.rows.tables import Table, open_table
from vrnn_jax.jobs.check.inputs import read_row
from vrnn_jax.jobs.check.pipeline import check_rows
from vrnn_jax.jobs.check.source_lists import read_sources
from vrnn_jax.results.claims import Check
from vrnn_jax.results.errors import ConfigError


def main(argv: Sequence[str]) -> int:
    flags = job_flags(__doc__, "junit")
    add_gate_flags(flags)
    add_second_opinion_flags(flags)
    flags.add("question", str, None, "The question that the text answers, in place of a column's.")
    paths = flags.parse(argv, range(MOST_SOURCES + 2))
    if len(paths) < 2 and not flags.input:
        raise ConfigError("give a source and a text, or --input")
    if paths and flags.input and flags.reference:
        raise ConfigError("give sources or --reference, not both")
    refuse_mistakes(flags)
    flags.protect(flags.input, flags.vectors, flags.baseline, *paths)
    gate = gate_of(flags)
    sources = [Path(path) for path in (paths if flags.input else paths[:-1])]
    written = [flags.output, *output_among(sources, flags.output)]
    # These may lie in a folder of sources, and must not support themselves.
    not_sources = {os.path.realpath(path) for path in (flags.input or paths[-1], *written) if path}
    versions = [version_of(path) for path in expanded(sources, not_sources)] if sources else []
    run = partial(check_rows, question=flags.question, without=not_sources)
    job = JobRun("checking", Check, run, settings=(flags.question, versions), gate=gate)
    if not flags.input:
        cells = "; ".join(paths[:-1]), paths[-1]
        row = Row("1", 1, sources, read_document(Path(paths[-1])), cells=cells)
        read_row(row, without=not_sources)  # Before the model is loaded.
        return run_job(flags, job, Table(("source", "text"), [row]), None)
    with ExitStack() as stack:
        options = table_options(flags, "check")._replace(reference=sources or flags.reference)
        table = open_table(flags.input, options, stack)
        if sources:
            read_sources(sources, not_sources)  # Before the model is loaded.
        return run_job(flags, job, table, flags.input)
