"""Cuts a document into statements: sentences, headings, list items and table rows."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vrnn_jax.explanation import Meta
from vrnn_jax.readers.documents import Document
from vrnn_jax.results.common import Original, Quote
from vrnn_jax.text.formatting import without_formatting
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.splitting import sentence_starts
from vrnn_jax.text.tokens import tokenize
from vrnn_jax.types import Span

# A longer run without a stop is cut, so that no work grows with the square of its length.
_PIECE = re.compile(r"(?:\S{1,200}\s*){1,120}")
_MOST_TOKENS = 400


class Statements(NamedTuple):
    """`spans` hold every character of the document that is not white space."""

    document: Document
    plain: str  # Its text, with white space for markup and list markers.
    spans: list[Span]

    @property
    def original(self) -> Original:
        return Original(self.document.text, self.document.name)

    def quote(self, start: int, stop: int) -> Quote:
        location = Meta({self.document.unit: self.document.unit_at(start)})
        return Quote(self.document.text[start:stop], (start, stop), location)

    def words(self, number: int) -> str:
        return self.plain[slice(*self.spans[number])]

    def prepared(self, start: int, stop: int) -> Prepared:
        """Its offsets count from `start`."""
        text = self.plain[start:stop]
        return Prepared(text, tokenize(text), None)

    def is_heading(self, number: int) -> bool:
        start, headings = self.spans[number][0], self.document.headings
        before = bisect_right(headings, (start, len(self.plain)))
        return before > 0 and start < headings[before - 1][1]


def statements(document: Document) -> Statements:
    text = document.text
    plain = without_formatting(re.sub(r"\r(?!\n)", "\n", text))
    edges = sorted({0, *document.breaks, len(text)})
    starts = [
        at + start for at, stop in pairwise(edges) for start in sentence_starts(plain[at:stop])
    ]
    cuts = sorted({0, *(_with_its_marker(text, plain, start) for start in starts), len(text)})
    spans = [span for start, stop in pairwise(cuts) for span in _pieces(text, start, stop)]
    return Statements(document, plain, spans)


def _with_its_marker(text: str, plain: str, start: int) -> int:
    """Takes in the markup before a sentence, but not what closes the sentence before it."""
    at = start
    while at and plain[at - 1].isspace() and text[at - 1] not in "\r\n":
        at -= 1
    while 0 < at < start and not text[at - 1].isspace():
        at += 1
    return at


def _pieces(text: str, start: int, stop: int) -> Iterator[Span]:
    for piece in _PIECE.finditer(text, start, stop):
        at, words = piece.start(), piece[0].rstrip()
        signs = (
            [x.start() for x in re.finditer(r"\w+|\S", words)] if len(words) > _MOST_TOKENS else [0]
        )
        for first, last in pairwise([*signs[::_MOST_TOKENS], len(words)]):
            yield at + first, at + first + len(words[first:last].rstrip())
