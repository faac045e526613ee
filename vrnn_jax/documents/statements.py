"""Cuts a document into statements, and gives each its context.

A statement is a sentence, a row of a table or a line of code. Its context is what a reader needs
to understand it: the headings and lead-ins above it, its speaker, its cells' headers and its notes.

Sentences come from `vrnn_jax.text.splitting`, the one splitter. There sentencex reads the
punctuation, and a line break ends a sentence only where wrapping can't explain it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from vrnn_jax.documents.amounts import Scale, table_scales
from vrnn_jax.documents.model import (
    Block,
    Document,
    Role,
    SheetCell,
    TableCell,
    on_one_line,
    trimmed,
)
from vrnn_jax.explanation import Meta
from vrnn_jax.results.common import BETWEEN_HEADERS, Original, Quote, RowCell, TableRow
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.scripts import UNSPACED_LETTERS
from vrnn_jax.text.spans import Span
from vrnn_jax.text.splitting import sentence_starts
from vrnn_jax.text.tokens import tokenize

# A run of over 120 words or 400 tokens without a stop is cut, so that no work grows with the
# square of its length.
_PIECE = re.compile(r"(?:\S{1,200}\s*){1,120}")
_MOST_TOKENS = 400
_TOKEN = re.compile(rf"[^\W{UNSPACED_LETTERS}]+|\S")
_NUMBER_ALONE = re.compile(r"\s*\d+(?:\.\d+)+\.\s*")  # "4.2." is no sentence.
_KEY_AT_THE_END = re.compile(r'"(?:[^"\\]|\\.)*"\s*:\s*"?\Z')  # Of a JSON value.
_LONGEST_ROW = 50  # Words. In a longer row, each cell stands alone.
_LONGEST_LABEL = 300  # Characters. A label is repeated for every statement under it.


class Label(NamedTuple):
    """Something that a statement stands under: a heading, lead-in, item, key or speaker."""

    text: str
    role: Role | None = None  # Of the block that it is. A key, a speaker or a header has none.


class Statements:
    """A document cut into statements.

    `spans` has one span for each, and together they hold every character that is not white space.
    `plain` is the document's live text. A method that takes a `number` is about that statement,
    and one that takes a `span` is about a statement or a part of one.
    """

    def __init__(self, document: Document, spans: list[Span]):
        self.document = document
        self.spans = spans
        self.plain = document.live
        self._block_starts = [block.span[0] for block in document.blocks]
        self._labels: dict[int, Label] = {}

    @cached_property
    def original(self) -> Original:
        return Original(self.document.text, self.document.name, tuple(_table_rows(self.document)))

    def words(self, number: int) -> str:
        """The statement's live text, with its blanks, so that offsets in it still hold."""
        return self.plain[slice(*self.spans[number])]

    def live(self, span: Span) -> str:
        """What the span says, on one line. It is empty if the span is all markup."""
        return on_one_line(self.plain[slice(*span)])

    def block_at(self, offset: int) -> Block:
        if not self.document.blocks:
            return Block((0, 0))
        return self.document.blocks[max(bisect_right(self._block_starts, offset) - 1, 0)]

    def block_of(self, span: Span) -> Block:
        """The block that holds the span's first live word."""
        return self.block_at(min(trimmed(self.plain, *span)[0], max(span[1] - 1, span[0])))

    def block_number(self, number: int) -> int:
        """The number of the block that holds the statement."""
        return bisect_right(self._block_starts, self.block_of(self.spans[number]).span[0]) - 1

    def is_heading(self, number: int) -> bool:
        return self.block_of(self.spans[number]).role is Role.HEADING

    def cells(self, span: Span) -> Sequence[TableCell]:
        """The cells that the span touches, cut to it. A whole row has its empty cells too."""
        block = self.block_of(span)
        if span[0] <= block.span[0] and trimmed(self.document.text, *block.span)[1] <= span[1]:
            return block.cells
        first = bisect_right(block.cells, span[0], key=lambda cell: cell.span[1])
        stop = bisect_left(block.cells, span[1], key=lambda cell: cell.span[0])
        return [cell._replace(span=_within(cell.span, span)) for cell in block.cells[first:stop]]

    def _label(self, number: int) -> Label:
        """The block of this number as a label. A lead-in or an item gives its last sentence."""
        if number not in self._labels:
            block = self.document.blocks[number]
            words = self.live(block.span)
            if block.role in (Role.PARAGRAPH, Role.ITEM):
                words = words[max(sentence_starts(words), default=0) :]
            self._labels[number] = Label(_shortened(words), block.role)
        return self._labels[number]

    def outline(self, span: Span) -> list[Label]:
        """The labels that the span's block stands under, outermost first."""
        block = self.block_of(span)
        above: list[Label] = []
        number = block.parent
        while number is not None:
            above.append(self._label(number))
            number = self.document.blocks[number].parent
        return [*above[::-1], *(Label(_shortened(label)) for label in block.labels)]

    def labels(self, span: Span) -> list[Label]:
        """The span's outline, and for a later part of a row, the row's first cell."""
        cells = self.block_of(span).cells
        labels = self.outline(span)
        if cells and cells[0].span[1] <= span[0] and (first_cell := self._opening(cells[0].span)):
            labels.append(Label(_shortened(first_cell)))
        return labels

    def _opening(self, span: Span) -> str:
        """As much of what a cell or a note says as may serve as context."""
        start, stop = span
        return self.live((start, min(stop, start + 2 * _LONGEST_LABEL)))

    def notes(self, span: Span) -> list[str]:
        """The texts of the notes whose marks are in the span."""
        marks = self.document.note_marks
        first, stop = (bisect_left(marks, at, key=lambda mark: mark.at) for at in span)
        return [self._opening(mark.note) for mark in marks[first:stop]]

    def links(self, span: Span) -> list[str]:
        """The targets of the links in the span."""
        links = self.document.links
        first, stop = (bisect_left(links, at, key=lambda link: link.span[0]) for at in span)
        return [link.target for link in links[first:stop]]

    def code(self, span: Span) -> list[Span]:
        """The parts of the span that are code or equations."""
        code = self.document.code
        first = bisect_right(code, span[0], key=lambda piece: piece[1])
        stop = bisect_left(code, span[1], key=lambda piece: piece[0])
        return [_within(piece, span) for piece in code[first:stop]]

    @cached_property
    def table_scales(self) -> dict[int | None, Scale]:
        """The scale of each table that declares one for all its columns."""
        return table_scales(self.document)

    def context(self, span: Span) -> tuple[str, ...]:
        """The span's labels, the headers of its cells, and its notes."""
        filled = [cell for cell in self.cells(span) if self.live(cell.span)]
        headers = dict.fromkeys(header for cell in filled for header in cell.headers)
        return (*(label.text for label in self.labels(span)), *headers, *self.notes(span))

    def _filled_cells(self, span: Span) -> list[TableCell]:
        """A link's target fills a cell, though it is not live."""
        return [cell for cell in self.cells(span) if self.document.text[slice(*cell.span)].strip()]

    def _row_name(self, span: Span) -> str | None:
        """The first filled cell of the span's row, if it is in a row of several."""
        cells = self.block_of(span).cells
        names = (self._opening(cell.span) for cell in cells) if len(cells) > 1 else ()
        return next(map(_shortened, filter(None, names)), None)

    def place_of(self, offset: int) -> Hashable:
        """A key that is equal for words that are nested equally deep, in the same columns."""
        span = offset, offset + 1
        depth = sum(label.role in (Role.ITEM, Role.CODE) for label in self.outline(span))
        return depth, tuple(cell.columns for cell in self.cells(span))

    @cached_property
    def all_labels(self) -> set[str]:
        """Every label in the outline of any statement, in lower case."""
        blocks = self.document.blocks
        parents = {block.parent for block in blocks if block.parent is not None}
        labels = {self._label(number).text for number in parents}
        labels |= {_shortened(label) for block in blocks for label in block.labels}
        return {label.casefold() for label in labels}

    def quote(self, start: int, stop: int) -> Quote:
        """A stretch of the text as results show it, with its location and its context."""
        span = start, stop
        location: dict[str, int | str] = {self.document.unit: self.document.unit_at(start)}
        if cell := self.sheet_cell(start):
            location["sheet"] = cell.sheet
            if cell.name:
                location["cell"] = cell.name
        text = self.document.text[start:stop]
        return Quote(
            text,
            span,
            Meta(location),
            context=self.context(span),
            row=self._row_name(span),
            columns=tuple(filter(None, map(_column_name, self._filled_cells(span)))),
        )

    def sheet_cell(self, offset: int) -> SheetCell | None:
        """The workbook's cell that holds the offset, or else the next one, or else the last."""
        cells = self.document.sheet_cells
        number = bisect_right(cells, offset, key=lambda cell: cell.span[1])
        return cells[min(number, len(cells) - 1)] if cells else None

    def exact(self, span: Span) -> str:
        """The number in full, if the span is a workbook's cell that shows it rounded."""
        cell = self.sheet_cell(span[0])
        return cell.exact if cell and cell.span == span else ""

    def prepared(self, start: int, stop: int) -> Prepared:
        """The tokens of a stretch of the live text, with offsets that count from `start`."""
        text = self.plain[start:stop]
        tokenized = tokenize(text)
        code = self.code((start, stop))
        literal = frozenset(
            token
            for token, (at, _) in enumerate(tokenized.offsets)
            for code_start, code_stop in code
            if code_start <= start + at < code_stop
        )
        return Prepared(text, tokenized, None, literal)


def _column_name(cell: TableCell) -> str:
    if cell.headers or not cell.columns:
        return BETWEEN_HEADERS.join(cell.headers)
    return str(cell.columns.start + 1)


def _table_rows(document: Document) -> Iterator[TableRow]:
    """The rows of its tables. Records have no columns, and are not among them."""
    rows = [block for block in document.blocks if block.role is Role.ROW]
    headed = {row.table for row in rows if any(cell.headers for cell in row.cells)}
    for row in rows:
        cells = tuple(RowCell(cell.span, cell.columns) for cell in row.cells if cell.columns)
        if row.table is not None and len(cells) == len(row.cells):
            is_header = row.table in headed and len(cells) > 1
            is_header = is_header and not any(cell.headers for cell in row.cells)
            yield TableRow(row.span, row.table, cells, is_header)


def _within(span: Span, bounds: Span) -> Span:
    return max(span[0], bounds[0]), min(span[1], bounds[1])


def _shortened(label: str) -> str:
    """The label without its closing colon or dash. Of a long one, only the end is kept."""
    words = label.rstrip(" :\u2014\u2013") or label
    if len(words) <= _LONGEST_LABEL:
        return words
    return "... " + words[-_LONGEST_LABEL:].partition(" ")[2]


def statements(document: Document) -> Statements:
    text = document.text
    starts = (start for block in document.blocks for start in _starts(document, block))
    cuts = sorted({0, *starts, len(text)})
    spans = [span for start, stop in pairwise(cuts) for span in _pieces(text, start, stop)]
    return Statements(document, spans)


def _starts(document: Document, block: Block) -> Iterator[int]:
    """Where the statements of a block start."""
    yield block.span[0]
    if block.role is Role.ROW and len(document.live[slice(*block.span)].split()) > _LONGEST_ROW:
        filled = [cell.span for cell in block.cells if document.live[slice(*cell.span)].strip()]
        for before, (start, _) in pairwise(filled):
            # A record's key stays with its value.
            key = _KEY_AT_THE_END.search(document.text[before[1] + 1 : start])
            yield before[1] + 1 + key.start() if key else start
        for span in filled:
            yield from _later_sentences(document, span)
    elif block.role not in (Role.ROW, Role.CODE):
        yield from _later_sentences(document, block.span)


def _later_sentences(document: Document, span: Span) -> Iterator[int]:
    """Where the span's sentences start, but for the first."""
    live = document.live[slice(*span)]
    if document.unit == "line":  # Its blocks were cut where a line break is deliberate.
        live = re.sub(r"[\r\n]", " ", live)
    for start in sentence_starts(live)[1:]:
        if not _NUMBER_ALONE.fullmatch(live, 0, start):
            yield _with_its_markup(document, span[0] + start)


def _with_its_markup(document: Document, start: int) -> int:
    """A sentence's start, moved back over its opening markup but not the last one's closing."""
    while start and document.live[start - 1].isspace() and not document.text[start - 1].isspace():
        start -= 1
    return start


def _pieces(text: str, start: int, stop: int) -> Iterator[Span]:
    """A sentence without the white space around it, in several pieces if it is very long."""
    for piece in _PIECE.finditer(text, start, stop):
        at = piece.start()
        words = piece[0].rstrip()
        cuts = [0]
        if len(words) > _MOST_TOKENS:  # With fewer characters it can't have too many tokens.
            cuts = [token.start() for token in _TOKEN.finditer(words)][::_MOST_TOKENS]
        for first, last in pairwise([*cuts, len(words)]):
            yield at + first, at + first + len(words[first:last].rstrip())
