"""A document's language, and the document as it is read in that."""

import re
from dataclasses import replace

from vrnn_jax.documents.model import Document
from vrnn_jax.documents.statements import Statements, statements
from vrnn_jax.text.language import ENGLISH, reading_in
from vrnn_jax.text.language_detection import detected
from vrnn_jax.text.notation import in_english_notation

_LINE_WITH_A_FIGURE = re.compile(r"^[^\d\n]*\d.*", re.MULTILINE)


def prose_of(document: Document) -> str:
    """What it says outside its code."""
    pieces = []
    at = 0
    for start, stop in document.code:
        pieces.append(document.live[at:start])
        at = stop
    return " ".join([*pieces, document.live[at:]])


def with_english_figures(document: Document, language: str) -> Document:
    """Only its live text changes, so users are still quoted as they wrote."""
    if language == ENGLISH:
        return document

    def rewritten(line: re.Match[str]) -> str:
        # The file's own text shows whether a space in a figure is one, or stands for markup.
        written = document.text[slice(*line.span())]
        new = in_english_notation(written, language)
        if new == written or detected(line[0]) == ENGLISH:
            return line[0]
        known = zip(line[0], written, new, strict=True)
        return "".join(anew if live == was else live for live, was, anew in known)

    live = list(_LINE_WITH_A_FIGURE.sub(rewritten, document.live))
    for start, stop in document.code:
        live[start:stop] = document.live[start:stop]
    return replace(document, live="".join(live))


def statements_in(document: Document, language: str) -> Statements:
    with reading_in(language):
        return statements(with_english_figures(document, language))
