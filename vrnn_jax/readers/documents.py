"""Opens a user's document as text, with places that a person can find."""

import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from vrnn_jax.errors import InputError
from vrnn_jax.readers import extraction
from vrnn_jax.readers.extraction import Block
from vrnn_jax.readers.limits import (
    MOST_DOCUMENT_BYTES,
    MOST_DOCUMENT_CHARACTERS,
    MOST_DOCUMENT_WORDS,
)
from vrnn_jax.system.decoding import text_lines
from vrnn_jax.system.files import open_binary
from vrnn_jax.text.inputs import is_missing
from vrnn_jax.types import Span

_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm", ".xhtml")
_OTHER_TYPES = {
    b"\xd0\xcf\x11\xe0": "an encrypted or old Office file; save it as docx without a password",
    b"{\\rtf": "an RTF file; save it as docx or plain text",
    b"\x89PNG": "a picture; make text of it with OCR first",
    b"\xff\xd8\xff": "a picture; make text of it with OCR first",
}

DocumentInput = str | os.PathLike[str]


class Document(NamedTuple):
    text: str
    name: str | None = None
    unit: str = "line"  # Or paragraph, or page.
    unit_starts: tuple[int, ...] = (0,)
    breaks: tuple[int, ...] = ()  # Where its structure starts a sentence, whatever the punctuation.
    headings: tuple[Span, ...] = ()

    def unit_at(self, offset: int) -> int:
        return bisect_right(self.unit_starts, offset)


def as_document(value: Any, side: str) -> Document:
    """A str is text, and a path is a file."""
    if isinstance(value, Document):
        return value
    if isinstance(value, os.PathLike):
        return read_document(Path(value))
    if is_missing(value):
        raise InputError(f"text {side} is missing")
    if not isinstance(value, str):
        raise InputError(
            f"text {side} must be a string or a pathlib.Path, not {type(value).__name__}"
        )
    try:
        return _plain(value, None)
    except InputError as error:
        raise InputError(f"text {side} {error}") from None


def as_list(value: Any) -> list[Any]:
    """Of a side that may be one text or several."""
    several = isinstance(value, list | tuple) and not isinstance(value, Document)
    return list(value) if several else [value]


def as_sources(value: Any) -> list[Document]:
    """One source or a list of them, which together are one side."""
    documents = [as_document(x, "a") for x in as_list(value)]
    try:
        list(_counted(Block(document.text) for document in documents))
    except InputError as error:
        raise InputError(f"the list of sources {error}") from None
    return documents


def read_document(path: Path) -> Document:
    with open_binary(path) as stream:
        data = stream.read(MOST_DOCUMENT_BYTES + 1)
    return document_from_bytes(data, path)


def document_from_bytes(data: bytes, path: PurePath) -> Document:
    """The path is only its name."""
    try:
        return _open(data, path)
    except InputError as error:
        raise InputError(f"{path} {error}") from None


def _open(data: bytes, path: PurePath) -> Document:
    name, suffix = str(path), path.suffix.lower()
    if len(data) > MOST_DOCUMENT_BYTES:
        raise InputError(f"is over the limit of {MOST_DOCUMENT_BYTES // 10**6} MB")
    for start, kind in _OTHER_TYPES.items():
        if data.startswith(start):
            raise InputError(f"is {kind}")
    if data.startswith(b"%PDF") or suffix == ".pdf":
        return _from_blocks(extraction.pdf_pages(data), name, "page", "\n")
    if data.startswith(b"PK\x03\x04") or suffix == ".docx":
        return _from_blocks(extraction.docx_blocks(data), name, "paragraph", "\n\n")
    if len(data) > 4 * MOST_DOCUMENT_CHARACTERS:
        raise _too_long(MOST_DOCUMENT_CHARACTERS, "characters")
    text = "".join(text_lines(io.BufferedReader(io.BytesIO(data))))
    if "\0" in text:
        raise InputError("is not plain text, Markdown, HTML, docx or PDF")
    if suffix in _HTML or re.match(r"\s*<(!doctype html|html)", text, re.IGNORECASE):
        return _from_blocks(extraction.html_blocks(text), name, "paragraph", "\n\n")
    document = _plain(text, name)
    return _with_markdown(document) if suffix in _MARKDOWN else document


def _too_long(limit: int, unit: str) -> InputError:
    return InputError(f"has more than {limit:,} {unit}, which is the limit: compare it in parts")


def _counted(texts: Iterable[Block]) -> Iterator[Block]:
    """Stops at the limit, before the rest is even extracted."""
    words = characters = 0
    for block in texts:
        characters += len(block.text)
        if characters > MOST_DOCUMENT_CHARACTERS:
            raise _too_long(MOST_DOCUMENT_CHARACTERS, "characters")
        words += sum(1 for _ in islice(re.finditer(r"\w\S*", block.text), MOST_DOCUMENT_WORDS + 1))
        if words > MOST_DOCUMENT_WORDS:
            raise _too_long(MOST_DOCUMENT_WORDS, "words")
        yield block


def _plain(text: str, name: str | None) -> Document:
    list(_counted([Block(text)]))
    ends = (found.end() for found in re.finditer(r"\r*\n|\r", text))
    return Document(text, name, "line", (0, *ends))


def _from_blocks(found: Iterable[Block], name: str, unit: str, joint: str) -> Document:
    blocks = list(_counted(found))
    starts = tuple(accumulate((len(x.text) + len(joint) for x in blocks[:-1]), initial=0))
    headings = tuple(
        (at, at + len(x.text)) for at, x in zip(starts, blocks, strict=False) if x.heading
    )
    return Document(joint.join(x.text for x in blocks), name, unit, starts, (), headings)


def _with_markdown(document: Document) -> Document:
    """Spans index the file itself, so the parser says only where its blocks are."""
    offsets = (*document.unit_starts, len(document.text))
    blocks = [
        (offsets[first], offsets[min(last, len(offsets) - 1)], heading)
        for first, last, heading in extraction.markdown_lines(document.text)
    ]
    breaks = sorted({edge for start, stop, _ in blocks for edge in (start, stop)})
    headings = tuple((start, stop) for start, stop, heading in blocks if heading)
    return document._replace(breaks=tuple(breaks), headings=headings)
