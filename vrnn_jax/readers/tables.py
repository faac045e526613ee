"""Streams pairs of texts from CSV, TSV, xlsx and JSON Lines, as people save them."""

import json
import logging
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from vrnn_jax.errors import InputError
from vrnn_jax.readers.chunks import read_sentences
from vrnn_jax.readers.columns import id_column, key, matches_by_name
from vrnn_jax.readers.delimited import Record, read_delimited
from vrnn_jax.readers.rows import Layout, Row, layout
from vrnn_jax.readers.workbook import read_workbook
from vrnn_jax.system.decoding import text_lines
from vrnn_jax.system.files import open_binary
from vrnn_jax.types import Sentence

_SAMPLE, _MOST_TITLE_ROWS = 200, 20
_OTHER_FORMATS = (b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF")  # Old Office, gzip and PDF.

log = logging.getLogger(__name__)


class Table(NamedTuple):
    names: Sequence[str]
    rows: Iterable[Row]


class Options(NamedTuple):
    columns: Sequence[str] | None = None
    header: str = "auto"
    reference: str | None = None
    sheet: str | None = None

    @property
    def n_texts(self) -> int:
        return 2 if self.reference is None else 1

    def is_header(self, cells: list[str]) -> bool:
        named = {key(name) for name in self.columns or () if not name.isdecimal()}
        if named:
            return named <= set(map(key, cells))
        return matches_by_name(cells, self.n_texts) is not None or id_column(cells) is not None


def open_table(path: str, options: Options, closing: ExitStack) -> Table:
    name = "standard input" if path == "-" else path
    stream: Any = sys.stdin.buffer if path == "-" else closing.enter_context(open_binary(path))
    try:
        return _read(stream, Path(path).suffix.lower(), options)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _read(stream: Any, suffix: str, options: Options) -> Table:
    head = stream.peek(4096)[:4096]
    if head.startswith(b"PK\x03\x04"):
        return _from_records(read_workbook(stream, options.sheet, options.is_header), options)
    lines = text_lines(stream)
    first = list(islice(lines, _SAMPLE))
    start, lines = "".join(first).lstrip(), chain(first, lines)
    if head.startswith(_OTHER_FORMATS) or start.count("\0") > 2 + len(start) // 100:
        raise InputError("it is not CSV, TSV, xlsx or JSON Lines; save it as one of those")
    if suffix in (".jsonl", ".ndjson", ".json") or (
        suffix not in (".csv", ".tsv") and start.startswith(('{"', '{ "', '["'))
    ):
        return _from_json(lines, options)
    return _from_records(read_delimited(lines, suffix, options.is_header), options)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_header(sample: list[Record], options: Options) -> tuple[int, bool]:
    """The first record of the table proper, and whether it is a header."""
    for i, record in enumerate(sample[:_MOST_TITLE_ROWS] if options.header != "no" else ()):
        if options.is_header(record.cells):
            return i, True
        if _filled(record.cells) > 2 or (
            i and _filled(record.cells) > 1 and _filled(sample[i - 1].cells) > 1
        ):
            break
    first, width = 0, median(len(record.cells) for record in sample)
    while (
        options.header != "no"
        and width > 1
        and first + 1 < len(sample)
        and _filled(sample[first].cells) == 1
    ):
        set_apart = len(sample[first].cells) == 1 or sample[first + 1].line > sample[first].line + 1
        if not (set_apart or options.header == "yes"):
            break
        first += 1
    if options.header != "auto":
        return first, options.header == "yes"
    top, *rest = ([len(cell.split()) for cell in record.cells] for record in sample[first:])
    # Taking data for a header would lose a row, so only single words across columns pass.
    labels = (
        len(top) > 1
        and max(top) == 1
        and not any(
            c.strip().endswith((".", "!", "?")) or c.strip().isdecimal()
            for c in sample[first].cells
        )
    )
    is_header = labels and bool(rest) and median(map(max, rest)) > 2
    if is_header:
        log.warning("took line %d for a header; if it is data, add --header=no", sample[first].line)
    return first, is_header


def _from_records(records: Iterable[Record], options: Options) -> Table:
    filled = (record for record in records if _filled(record.cells))
    sample = list(islice(filled, _SAMPLE))
    if not sample:
        raise InputError("it is empty")
    first, has_header = _find_header(sample, options)
    if first:
        log.info("skipped what stands above the table, which starts at line %d", sample[first].line)
    data = sample[first + has_header :]
    if not data:
        raise InputError("it has a header and no rows")
    if has_header:
        names = [cell.strip() for cell in sample[first].cells]
        while not names[-1] and not any(
            _filled(record.cells[len(names) - 1 : len(names)]) for record in data
        ):
            names.pop()
    else:
        used = (max(i for i, cell in enumerate(r.cells, 1) if cell.strip()) for r in data)
        width = max(int(median(used) + 0.5), min(options.n_texts, len(data[0].cells)))
        width = max(
            width,
            *(
                int(name)
                for name in options.columns or ()
                if name.isdecimal() and int(name) <= len(data[0].cells)
            ),
            0,
        )
        names = [f"column_{i + 1}" for i in range(width)]
    found = layout(names, [record.cells for record in data], options.n_texts, options.columns)
    return Table(
        found.names, (_row(found, r, n, options) for n, r in enumerate(chain(data, filled), 1))
    )


def _row(found: Layout, record: Record, number: int, options: Options) -> Row:
    width, problem = len(found.names), record.problem
    cells = record.cells[:width] + [""] * (width - len(record.cells))
    if _filled(record.cells[width:]):
        problem = (
            problem
            or f"the row has {len(record.cells)} cells, not {width}: quote a text that holds the delimiter"
        )
        cells[-1] = ",".join(record.cells[width - 1 :])
    return found.row(cells, number, record.line, options.reference)._replace(problem=problem)


def _json_object(line: str) -> dict[str, Any] | str:
    """The line's values by key, or what is wrong with it."""
    try:
        value = json.loads(line, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        return f"not valid JSON ({getattr(error, 'msg', 'too deep')}); JSON Lines has one object a line"
    if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        return {f"column_{i}": item for i, item in enumerate(value, 1)}
    return (
        value if isinstance(value, dict) else "not a JSON object; JSON Lines has one object a line"
    )


def _from_json(lines: Iterable[str], options: Options) -> Table:
    parsed = ((number, _json_object(line)) for number, line in enumerate(lines, 1) if line.strip())
    sample = list(islice(parsed, _SAMPLE))
    objects = [value for _, value in sample if isinstance(value, dict)]
    if not objects:
        raise InputError(f"line {sample[0][0]}: {sample[0][1]}" if sample else "it is empty")
    names = list(dict.fromkeys(name for value in objects for name in value))
    found = layout(
        names,
        [[value.get(name, "") for name in names] for value in objects],
        options.n_texts,
        options.columns,
    )
    taken = {names[i] for i in (*found.texts, found.id) if i is not None}

    def row(number: int, line: int, value: dict[str, Any] | str) -> Row:
        if isinstance(value, str):
            return Row(str(number), line, None, None, cells=[""] * len(names), problem=value)
        meta = {name: item for name, item in value.items() if name not in taken}
        return found.row(
            [value.get(name) for name in names], number, line, options.reference
        )._replace(meta=meta)

    return Table(found.names, (row(n, *item) for n, item in enumerate(chain(sample, parsed), 1)))


def open_sentence_files(first: str, second: str) -> Table:
    """The task's own files: tokenised, one sentence a line, with or without chunk brackets."""
    a, b = read_sentences(first), read_sentences(second)
    if len(a) != len(b) or not a:
        raise InputError(
            f"{first} has {len(a)} lines and {second} has {len(b)}; they need the same number, 1 or more"
        )

    def as_input(sentence: Sentence) -> Sequence[Any]:
        return [sentence.tokens[start:stop] for start, stop in sentence.chunks] or sentence.tokens

    rows = (
        Row(
            str(n),
            n,
            as_input(x),
            as_input(y),
            cells=(str(n), " ".join(x.tokens), " ".join(y.tokens)),
        )
        for n, (x, y) in enumerate(zip(a, b, strict=True), 1)
    )
    return Table(("id", "sentence1", "sentence2"), rows)
