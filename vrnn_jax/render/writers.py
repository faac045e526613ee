"""Writes a stream of results in one of `explain`'s formats."""

import io
import json
import os
import re
import shutil
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING

from vrnn_jax.corpus.wa import format_pair
from vrnn_jax.readers.rows import Row

if TYPE_CHECKING:
    from vrnn_jax.jobs.explain import Analysed

FORMATS = ("text", "json", "csv", "tsv", "html", "wa", "xlsx")
_BY_SUFFIX = {".jsonl": "json", ".ndjson": "json", ".htm": "html", ".txt": "text"} | {
    f".{name}": name for name in FORMATS
}
# JSON escapes the first 32 controls itself; a terminal also acts on these.
_LEFT_BARE_BY_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff]")


def format_of(path: str | None) -> str | None:
    return _BY_SUFFIX.get(Path(path or "").suffix.lower())


def write(
    kind: str, names: Sequence[str], results: Iterable[tuple[Row, "Analysed"]], out: IO[str]
) -> None:
    if kind != "text" and isinstance(out, io.TextIOWrapper):
        out.reconfigure(encoding="utf-8", errors="replace", newline="")
    explanations = (result.explanation for _, result in results)
    if kind == "text":
        _write_text(results, out)
    elif kind == "json":
        for explanation in explanations:
            line = json.dumps(explanation.to_dict(), ensure_ascii=False)
            out.write(_LEFT_BARE_BY_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")
    elif kind == "wa":
        out.writelines(format_pair(result.as_pair()) for _, result in results)
    elif kind == "html":
        from vrnn_jax.render.page import page_parts

        out.writelines(page_parts(explanations))
    else:
        from vrnn_jax.render import spreadsheet

        rows = spreadsheet.table_rows(names, ((row, result.explanation) for row, result in results))
        if kind == "xlsx":
            spreadsheet.write_workbook(rows, Path(out.name))
        else:
            spreadsheet.write_delimited(rows, out, "\t" if kind == "tsv" else ",", _is_file(out))


def _is_file(out: IO[str]) -> bool:
    with suppress(OSError, ValueError):
        return stat.S_ISREG(os.fstat(out.fileno()).st_mode)
    return False


def _write_text(results: Iterable[tuple[Row, "Analysed"]], out: IO[str]) -> None:
    from vrnn_jax.render.terminal import format_explanation

    colour = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    width = max(40, shutil.get_terminal_size().columns) if out.isatty() else 100
    rest = iter(results)
    first = list(islice(rest, 2))
    for number, (row, result) in enumerate(chain(first, rest)):
        with_id = len(first) > 1 or row.id != "1"
        out.write(
            "\n" * bool(number)
            + format_explanation(result.explanation, colour, width, with_id)
            + "\n"
        )
