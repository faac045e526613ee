"""A short text as the networks take it: the tokens of its live text."""

import re
from bisect import bisect_right
from typing import Any

from vrnn_jax.documents.formats.plain import read_plain
from vrnn_jax.documents.model import Document
from vrnn_jax.documents.statements import statements
from vrnn_jax.text.inputs import Prepared, checked_text, from_live_text
from vrnn_jax.text.tokens import tokenize

# One line that starts with a word, and has no sign that could be markup.
_PLAIN = re.compile(r"(?!\w+[.)] )[^\W\d_]{2}[^\n\r*_`~\[<]*|(?:A|I) [^\n\r*_`~\[<]*")


def prepare(value: Any, side: str) -> Prepared:
    """Of a string, a list of tokens or chunks, or a document."""
    if isinstance(value, Document):
        return checked_text(value.text, side, lambda _: from_document(value))
    return checked_text(value, side, _from_string)


def _from_string(text: str) -> Prepared:
    return from_live_text(text) if _PLAIN.fullmatch(text) else from_document(read_plain(text))


def from_document(document: Document) -> Prepared:
    """Link targets are tokens too, since here nothing else would compare them."""
    live = list(document.live)
    for (start, stop), _ in document.links:
        live[start:stop] = document.text[start:stop]
    tokenized = tokenize("".join(live))
    if not (tokenized.tokens or re.search(r"\w", document.text)):
        return from_live_text(document.text)  # A rule or a row of stars is all that it says.
    cut, starts = statements(document), [start for start, _ in tokenized.offsets]
    literal = frozenset(
        n
        for i, j in document.code
        for n in range(bisect_right(starts, i - 1), bisect_right(starts, j - 1))
    )
    labels = tuple(map(cut.place_of, starts)) if len(document.blocks) > 1 else ()
    return Prepared(document.text, tokenized, None, literal, labels)
