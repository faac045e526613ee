"""Splits CSV and TSV into records. A broken quote costs one row, never the rows after it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

_DELIMITERS = ",\t;|"
_SAMPLE_LINES, _MOST_LINES_IN_A_CELL = 200, 400
_LINE_ENDS = "\r\n"

IsHeader = Callable[[list[str]], bool]


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None


def read_delimited(lines: Iterable[str], suffix: str, is_header: IsHeader) -> Iterator[Record]:
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    declared = (
        re.fullmatch(r'"?sep=(.)"?', sample[0].strip(_LINE_ENDS), re.IGNORECASE) if sample else None
    )
    if declared:
        sample[0] = "\n"
    preferred = "\t" if suffix in (".tsv", ".tab") else ","
    options = declared[1] if declared else preferred + _DELIMITERS
    fits = {delimiter: _fit(sample, delimiter, is_header) for delimiter in options}
    delimiter = max(fits, key=lambda d: (fits[d][0], d == "\t" and fits[d][1] > 0.5, fits[d][1]))
    if not fits[delimiter][0] and fits[delimiter][1] <= 0.5:
        return _records(chain(sample, lines), "\t", 1)  # One column: commas are part of its text.
    return _records(chain(sample, lines), delimiter, fits[delimiter][2])


def _fit(sample: list[str], delimiter: str, is_header: IsHeader) -> tuple[bool, float, int]:
    """Whether it gives a header, the share of rows that have its usual width, and that width."""
    guess = Counter(line.count(delimiter) + 1 for line in sample if delimiter in line).most_common(
        1
    )
    if not guess:
        return False, 0.0, 1
    rows = [
        r.cells for r in _records(sample, delimiter, None) if any(cell.strip() for cell in r.cells)
    ]
    header = next((cells for cells in rows[:20] if len(cells) > 1 and is_header(cells)), None)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1).most_common(1) or [(1, 0)]
    # In prose a space follows a comma, and in a table it seldom does.
    bare = sum(
        len(re.findall(re.escape(delimiter) + r"(?! |\d{3}\b)", line)) > 0 for line in sample
    )
    share = widths[0][1] / max(len(rows), 1) + 0.01 * bare / len(sample)
    return header is not None, share, len(header) if header else widths[0][0]


def _parse(text: str, delimiter: str) -> list[str] | None:
    try:
        rows = list(csv.reader([text], delimiter=delimiter, strict=True, skipinitialspace=False))
    except csv.Error:
        return None
    return rows[0] if rows else []


def _records(lines: Iterable[str], delimiter: str, width: int | None) -> Iterator[Record]:
    numbered = enumerate(lines, 1)
    ahead: deque[tuple[int, str]] = deque()
    spaced_quote = re.compile(
        f'{re.escape(delimiter)} +"(?=(?:[^"]|"")*"(?:{re.escape(delimiter)}|\\s*$))'
    )
    while item := (ahead.popleft() if ahead else next(numbered, None)):
        number, line = item
        literal = line.rstrip(_LINE_ENDS).split(delimiter)
        if '"' not in line:
            yield Record(number, literal)
            continue
        cells = _parse(line, delimiter)
        if cells is not None and width not in (None, len(cells)) and delimiter != "\t":
            cells = _parse(spaced_quote.sub(delimiter + '"', line), delimiter) or cells
        if cells is not None:
            swallowed_a_tab = delimiter == "\t" and len(cells) != width and len(literal) == width
            yield Record(number, literal if swallowed_a_tab else cells)
            continue
        ahead.extend(islice(numbered, _MOST_LINES_IN_A_CELL - len(ahead)))
        if joined := _across_lines(line, (text for _, text in ahead), delimiter, width):
            for _ in range(joined[1]):
                ahead.popleft()
            yield Record(number, joined[0])
        else:
            fine = delimiter == "\t" or width in (None, len(literal))
            yield Record(number, literal, None if fine else "a quote is opened and never closed")


def _across_lines(
    first: str, following: Iterable[str], delimiter: str, width: int | None
) -> tuple[list[str], int] | None:
    """A record with a quoted line break, and how many more lines it takes."""
    lines = [first]
    for line in following:
        lines.append(line)
        if '"' in line and (cells := _parse("".join(lines), delimiter)) is not None:
            # In a TSV, two lines that are whole rows by themselves are rows with stray quotes.
            whole = sum(text.count("\t") + 1 >= (width or 0) for text in lines)
            if delimiter == "\t" and width and width > 1 and (len(cells) != width or whole > 1):
                return None
            return cells, len(lines) - 1
    return None
