"""A short text as the networks take it: the tokens of its live text."""

import re
from bisect import bisect_left

from vrnn_jax.documents.formats.plain import read_plain
from vrnn_jax.documents.languages import with_english_figures
from vrnn_jax.documents.model import Document
from vrnn_jax.documents.statements import statements
from vrnn_jax.text.inputs import Prepared, checked_text, from_live_text
from vrnn_jax.text.language import ENGLISH, reading_in
from vrnn_jax.text.tokens import tokenize

# One line that starts with a word, and has no sign that could be markup.
_PLAIN = re.compile(r"(?!\w+[.)] )[^\W\d_]{2}[^\n\r*_`~\[<]*|(?:A|I) [^\n\r*_`~\[<]*")


def prepare(value: object, side: str, language: str = ENGLISH) -> Prepared:
    """The tokens of a string, a list of tokens or chunks, or a document. Errors name the `side`."""
    if language != ENGLISH and isinstance(value, str | Document):
        return checked_text(str(value), side, lambda _: _in_language(value, language))
    if isinstance(value, Document):
        return checked_text(value.text, side, lambda _: from_document(value))
    return checked_text(value, side, _from_string)


def _in_language(text: str | Document, language: str) -> Prepared:
    document = read_plain(text) if isinstance(text, str) else text
    with reading_in(language):
        return from_document(with_english_figures(document, language))


def _from_string(text: str) -> Prepared:
    return from_live_text(text) if _PLAIN.fullmatch(text) else from_document(read_plain(text))


def from_document(document: Document) -> Prepared:
    """The tokens of the live text, and of link targets, which nothing else would compare here."""
    live = list(document.live)
    for (start, stop), _ in document.links:
        live[start:stop] = document.text[start:stop]
    tokenized = tokenize("".join(live))
    if not (tokenized.tokens or re.search(r"\w", document.text)):
        return from_live_text(document.text)  # A rule or a row of stars is all that it says.
    starts = [start for start, _ in tokenized.offsets]
    literal = frozenset(
        token
        for start, stop in document.code
        for token in range(bisect_left(starts, start), bisect_left(starts, stop))
    )
    has_structure = len(document.blocks) > 1
    labels = tuple(map(statements(document).place_of, starts)) if has_structure else ()
    return Prepared(document.text, tokenized, None, literal, labels)
