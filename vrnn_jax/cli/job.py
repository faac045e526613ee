"""Runs one of the four jobs, from a table of rows to an output and an exit status."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import tee
from typing import TYPE_CHECKING, Any, NamedTuple

from vrnn_jax.cli import status
from vrnn_jax.cli.flags import Flags
from vrnn_jax.cli.gate import write_gated
from vrnn_jax.cli.job_flags import output_format
from vrnn_jax.cli.second_opinion import second_opinion_of
from vrnn_jax.documents.rows.row import Row, in_language
from vrnn_jax.documents.rows.tables import Table
from vrnn_jax.jobs.model import engine_of, load
from vrnn_jax.models.storage.saved import weights_digest
from vrnn_jax.render import writers
from vrnn_jax.render.gate.keeper import GateKeeper
from vrnn_jax.results.changes import OF_MEANING, Diff, RedlineOptions
from vrnn_jax.results.claims import Check
from vrnn_jax.results.errors import InputError
from vrnn_jax.system.cache import code_fingerprint
from vrnn_jax.system.files import output_stream
from vrnn_jax.system.journal import Journal, expire_journals
from vrnn_jax.system.progress import Progress

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine

log = logging.getLogger(__name__)


class JobRun(NamedTuple):
    """What one command runs. `run` gives an answer for each row, and `result` takes out of an
    answer what is written; only for explain do the two differ."""

    verb: str  # For the progress bar.
    result_type: type
    run: Callable[["Engine", Iterable[Row]], Iterator[Any]]
    settings: tuple[object, ...] = ()  # What its answers depend on, besides the rows and the model.
    result: Callable[[Any], Any] = lambda answer: answer
    as_wa: Callable[[Any], str] | None = None  # An answer in the .wa format.
    keeps: Callable[[Any], bool] | None = None  # Whether a result is written. By default, all are.
    fail_on: frozenset[str] = frozenset()
    redline: RedlineOptions = RedlineOptions()
    from_meta: tuple[str, ...] = ()  # Keys of each result's `meta` that a spreadsheet adds.
    gate: GateKeeper | None = None  # For check, in place of `fail_on`.


@dataclass
class _Tally:
    rows: int = 0
    failed: int = 0
    kept: int = 0
    without_second_opinion: int = 0  # Rows for which it was asked, and failed.
    why_without: str = ""
    fail_on_applies: bool = False

    @property
    def exit_status(self) -> int:
        if self.failed or self.without_second_opinion:
            return status.SOME_ROWS_FAILED
        return status.FAIL_ON_APPLIES if self.fail_on_applies else status.OK


def load_engine(flags: Flags) -> "Engine":
    """The model that the flags name, on the device that they ask for."""
    second_opinion = second_opinion_of(flags)
    from vrnn_jax.nn import runtime

    runtime.require_device(flags.device)
    model = load(
        flags.model,
        encoder_dir=flags.encoder_dir,
        vectors=flags.vectors,
        judge_dir=flags.judge_dir,
        second_opinion=second_opinion,
    )
    return engine_of(model)


def _journal(flags: Flags, job: JobRun, engine: "Engine") -> Journal:
    from vrnn_jax.nn import runtime

    model = (
        flags.model,
        weights_digest(flags.model),
        engine.without_judge,
        flags.language,
        second_opinion_of(flags),
    )
    identity = (job.verb, job.settings, model, runtime.judge_precision(), code_fingerprint())
    return Journal(flags.output, identity)


def _warn_beside_a_redline(result: Diff) -> None:
    """A redline may have no comments, and its comments never quote what is not read."""
    unread = (x.reason for x in result.changes if x.is_unread and x.kind in OF_MEANING)
    for message in (*result.warnings, *unread):
        log.warning("%s", message)


def run_job(flags: Flags, job: JobRun, table: Table, source: str | None) -> int:
    """Writes the results, and returns the exit status.

    `source` names the file of rows. Without one there is a single pair, whose failure is fatal.
    """
    second_opinion = second_opinion_of(flags)
    flags.join_cluster()
    expire_journals()
    from vrnn_jax.nn import runtime

    kind = output_format(flags)
    output = os.devnull if flags.coordinator and not runtime.is_writer() else flags.output
    tally = _Tally()
    journal = report = None
    with ExitStack() as stack:
        out = stack.enter_context(output_stream(output))
        engine = load_engine(flags)
        if source:
            log.info("%s with %s, on %s", job.verb, flags.model, runtime.describe_devices())
        if second_opinion:
            log.info("what is in doubt goes to %s at %s", second_opinion.model, second_opinion.url)
        rows_to_write, rows_to_run = tee(in_language(table.rows, flags.language))
        if source and output not in (None, "-") and not flags.coordinator:
            journal = _journal(flags, job, engine)
            answers = journal.resumed(rows_to_run, lambda rest: job.run(engine, rest))
        else:
            answers = job.run(engine, rows_to_run)
        progress = stack.enter_context(Progress(job.verb, unit="pairs"))
        # A bar would break up the results on a terminal. Check's text waits for its totals.
        is_shown_at_once = out.isatty() and not (job.result_type is Check and kind == "text")

        def kept() -> Iterator[tuple[Row, Any]]:
            for row, answer in zip(rows_to_write, answers, strict=True):
                result = job.result(answer)
                progress.update(0 if is_shown_at_once else 1)
                tally.rows += 1
                if error := result.error:
                    if not source:
                        raise InputError(error.message)
                    tally.failed += 1
                    log.warning("%s, line %d: %s", source, error.line, error.message)
                if kind == "docx":
                    _warn_beside_a_redline(result)
                if second_opinion and result.second_opinion and result.second_opinion.error:
                    tally.without_second_opinion += 1
                    tally.why_without = result.second_opinion.error
                if job.fail_on and job.fail_on & result.outcomes:
                    tally.fail_on_applies = True
                if error or job.keeps is None or job.keeps(result):
                    tally.kept += 1
                    yield row, job.as_wa(answer) if job.as_wa and kind == "wa" else result

        # A single pair is run first, so that nothing is written if it fails.
        results = kept() if source else list(kept())
        if job.gate:
            report = write_gated(job.gate, kind, table.names, results, out)
            tally.fail_on_applies = report.has_too_many_failures
        else:
            writers.write(
                kind, job.result_type, table.names, results, out, job.from_meta, job.redline
            )
    if journal:
        journal.discard()
    if job.keeps:
        log.info("kept %d of %d pairs", tally.kept, tally.rows)
    if tally.failed:
        log.warning("%d of %d rows failed", tally.failed, tally.rows)
    if tally.without_second_opinion:
        log.warning(
            "the second opinion failed for %d of %d rows, so our own verdicts stand there: %s",
            tally.without_second_opinion,
            tally.rows,
            tally.why_without,
        )
    if report is not None:
        log.info("%s", report)
    return tally.exit_status
