"""Usage: vrnn-jax explain "TEXT A" "TEXT B" [FLAGS]
       vrnn-jax explain --input=PAIRS.csv|.tsv|.xlsx|.jsonl|- [--reference="TEXT A"] [FLAGS]
       vrnn-jax explain --sent1=FILE --sent2=FILE [FLAGS]

Says whether two texts mean the same, which phrases match, and what differs. A is the source or
reference, and B is checked against it. The exit status is 3 if some rows failed.
"""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import tee
from typing import Any

from vrnn_jax.cli.flags import Flags
from vrnn_jax.errors import ConfigError
from vrnn_jax.explanation import DIFFERENCE_KINDS
from vrnn_jax.jobs.explain import analyse
from vrnn_jax.jobs.model import engine_of, load
from vrnn_jax.readers.rows import Row
from vrnn_jax.readers.tables import Options, Table, open_sentence_files, open_table
from vrnn_jax.render import writers
from vrnn_jax.system.files import output_stream
from vrnn_jax.system.progress import Progress
from vrnn_jax.text.inputs import prepare

_SOME_ROWS_FAILED = 3

log = logging.getLogger(__name__)


def _flags() -> Flags:
    flags = Flags(__doc__)
    flags.add("input", str, None, "A table of pairs; - for standard input.")
    flags.add("reference", str, None, "Text A for every row of --input.")
    flags.add("columns", str, None, "The text columns, by name or by position from 1, as in A,B.")
    flags.add("header", str, "auto", "Whether --input has a header row.", ("auto", "yes", "no"))
    flags.add("sheet", str, None, "The sheet of an xlsx --input.")
    flags.add("sent1", str, None, "Tokenised sentences of side A, with or without chunk brackets.")
    flags.add("sent2", str, None, "The same for side B.")
    flags.add("model", str, "best", "best, fast, or a saved model's folder.")
    flags.add("vectors", str, None, "Where the model's word vectors file is now, if it had one.")
    flags.add(
        "threshold", float, None, "Least probability of a link; higher gives fewer, surer links."
    )
    flags.add(
        "only", str, None, f"Keep the pairs with such a difference: {','.join(DIFFERENCE_KINDS)}."
    )
    flags.add("output", str, None, "Default: standard output.")
    flags.add(
        "format", str, None, "Default: from --output's extension, else text.", writers.FORMATS
    )
    flags.add_folders(data=False, judge=True)
    flags.add_cluster()
    return flags


def _check(flags: Flags, texts: list[str]) -> set[str]:
    """Refuses what contradicts itself, and gives the kinds of `--only`."""
    kinds = set() if flags.only is None else {kind.strip() for kind in flags.only.split(",")}
    table_flags = [
        name for name in ("reference", "columns", "header", "sheet") if flags.given(name)
    ]
    mistakes = {
        "give two texts, or --input, or --sent1 and --sent2: one of the three": sum(
            map(bool, (texts, flags.input, flags.sent1 or flags.sent2))
        )
        != 1,
        "--sent1 and --sent2 go together": bool(flags.sent1) != bool(flags.sent2),
        f"--{''.join(table_flags[:1])} needs --input": table_flags and not flags.input,
        f"unknown --only={flags.only}; choose from {', '.join(DIFFERENCE_KINDS)}": kinds
        - set(DIFFERENCE_KINDS),
        "--format=xlsx needs --output=FILE": flags.format == "xlsx" and flags.output in (None, "-"),
        f"--format={flags.format} contradicts --output={flags.output}": flags.format
        and writers.format_of(flags.output) not in (None, "text", flags.format),
        f"--threshold={flags.threshold} must be above 0 and below 1": flags.threshold is not None
        and not 0 < flags.threshold < 1,
        "with --coordinator, every process must read --input from a file": flags.coordinator
        and flags.input == "-",
    }
    for message, made in mistakes.items():
        if made:
            raise ConfigError(message)
    for text, side in zip(
        texts if flags.reference is None else [flags.reference], "ab", strict=False
    ):
        prepare(text, side)
    return kinds


def _open(flags: Flags, texts: list[str], closing: ExitStack) -> Table:
    if texts:
        return Table(("sentence1", "sentence2"), [Row("1", 1, texts[0], texts[1], cells=texts)])
    if flags.sent1:
        return open_sentence_files(flags.sent1, flags.sent2)
    columns = None if flags.columns is None else [name.strip() for name in flags.columns.split(",")]
    return open_table(
        flags.input, Options(columns, flags.header, flags.reference, flags.sheet), closing
    )


def main(argv: Sequence[str]) -> int:
    flags = _flags()
    texts = flags.parse(argv, (0, 2))
    kinds, tally = _check(flags, texts), Counter[str]()
    flags.protect(flags.input, flags.sent1, flags.sent2, flags.vectors)
    with ExitStack() as stack:
        table = _open(flags, texts, stack)
        flags.join_cluster()
        output = os.devnull if flags.coordinator and not _is_writer() else flags.output
        out = stack.enter_context(output_stream(output))
        from vrnn_jax import runtime

        runtime.require_device(flags.device)
        model = load(
            flags.model,
            encoder_dir=flags.encoder_dir,
            vectors=flags.vectors,
            judge_dir=flags.judge_dir,
        )
        if not texts:
            log.info("explaining with %s, on %s", flags.model, runtime.describe_devices())
        progress = stack.enter_context(Progress("explaining", unit="pairs"))
        rows, same_rows = tee(table.rows)
        results = analyse(engine_of(model), same_rows, flags.threshold)

        def kept() -> Iterator[tuple[Row, Any]]:
            for row, result in zip(rows, results, strict=True):
                progress.update(0 if out.isatty() else 1)  # A bar would break up the results.
                error, found = (
                    result.explanation.error,
                    {d.kind for d in result.explanation.differences},
                )
                tally.update(["rows", *["failed"] * bool(error)])
                if error:
                    log.warning(
                        "%s, line %d: %s", flags.input or flags.sent1, error.line, error.message
                    )
                if error or not kinds or kinds & found:
                    tally["kept"] += 1
                    yield row, result

        writers.write(
            flags.format or writers.format_of(flags.output) or "text", table.names, kept(), out
        )
    if kinds:
        log.info("kept %d of %d pairs", tally["kept"], tally["rows"])
    if tally["failed"]:
        log.warning("%d of %d rows failed", tally["failed"], tally["rows"])
    return _SOME_ROWS_FAILED if tally["failed"] else 0


def _is_writer() -> bool:
    from vrnn_jax import runtime

    return runtime.is_writer()
