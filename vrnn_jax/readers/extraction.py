"""The text and structure of Markdown, HTML, docx and PDF, each through its own library."""

import io
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from vrnn_jax.errors import InputError
from vrnn_jax.readers.limits import MOST_DOCX_XML_BYTES, MOST_PAGES, check_archive

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_HTML_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote br caption dd details div dl dt fieldset figcaption figure "
    "footer form header hr li main nav ol option p pre section summary table tr ul".split()
)
_UNSEEN = frozenset(("head", "script", "style", "template", "noscript", "del"))
_CELL_JOINT = " | "
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that a reader of the document does not see, or that is there twice.
_WORD_UNSEEN = (f"{_WORD}del", f"{_WORD}moveFrom", "{*}Fallback")

_pdfium = threading.Lock()  # It may be used by one thread at a time.

log = logging.getLogger(__name__)


class Block(NamedTuple):
    text: str
    heading: bool = False


def markdown_lines(text: str) -> Iterator[tuple[int, int, bool]]:
    """The half-open range of lines of each block, and whether it is a heading."""
    from markdown_it import MarkdownIt

    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(text):
        if token.map and token.type in ("fence", "code_block"):
            yield from ((line, line + 1, False) for line in range(*token.map))
        elif token.map and token.type in ("paragraph_open", "heading_open", "tr_open", "hr"):
            yield token.map[0], token.map[1], token.type == "heading_open"


def html_blocks(text: str) -> Iterator[Block]:
    from selectolax.lexbor import LexborHTMLParser

    parts: list[str] = []
    waiting: list[Any] = [LexborHTMLParser(text).root]  # Nodes, and the names of tags to close.
    in_cells = 0
    while waiting:
        node = waiting.pop()
        is_end = isinstance(node, str)
        tag = node if is_end else node.tag
        if tag in ("td", "th"):
            in_cells += -1 if is_end else 1
            parts += [_CELL_JOINT] * (not is_end and bool("".join(parts[-50:]).strip()))
        elif tag in _HTML_BLOCKS and in_cells and tag not in ("tr", "table"):
            parts.append(" ")
        elif tag in _HTML_BLOCKS or tag == "html":
            if words := "".join(parts).split():
                yield Block(" ".join(words), is_end and tag in _HEADINGS)
            parts = []
        if tag == "-text":
            parts.append(node.text_content or "")
        elif not is_end and tag not in _UNSEEN and "hidden" not in node.attributes:
            waiting += [tag, *reversed(list(node.iter(include_text=True)))]


def docx_blocks(data: bytes) -> Iterator[Block]:
    """Paragraphs and table rows with tracked changes accepted; then notes, headers and footers."""
    import docx
    from docx.oxml import parse_xml

    try:
        check_archive(io.BytesIO(data), MOST_DOCX_XML_BYTES)
        document = docx.Document(io.BytesIO(data))
        related = (x for x in document.part.rels.values() if not x.is_external)
        margins = [x for x in related if x.reltype.endswith(("notes", "/header", "/footer"))]
        parts = [parse_xml(x.target_part.blob) for x in sorted(margins, key=lambda x: x.target_ref)]
    except InputError:
        raise
    except Exception as error:  # Zip, XML and python-docx each have errors of their own.
        raise InputError(f"is not a readable Word document ({type(error).__name__})") from None
    named = {
        x.style_id
        for x in document.styles
        if re.match("heading|title", x.name or "", re.IGNORECASE)
    }
    for part in (document.element.body, *parts):
        for unseen in list(part.iter(*_WORD_UNSEEN)):
            unseen.clear()
        yield from (block for block in _word_blocks(part, named) if block.text.strip())


def _word_blocks(element: Any, heading_styles: set[str]) -> Iterator[Block]:
    for child in element:
        if child.tag == f"{_WORD}p":
            style = child.find(f"{_WORD}pPr/{_WORD}pStyle")
            is_heading = style is not None and style.get(f"{_WORD}val") in heading_styles
            yield Block(_word_text(child), is_heading)
        elif child.tag == f"{_WORD}tr":
            cells = (
                " ".join(block.text for block in _word_blocks(cell, set())).split()
                for cell in child.xpath("*[local-name()='tc' or local-name()='sdt']")
            )
            yield Block(_CELL_JOINT.join(" ".join(words) for words in cells if words))
        else:
            yield from _word_blocks(child, heading_styles)


def _word_text(paragraph: Any) -> str:
    return "".join(
        part.text or ""
        if part.tag == f"{_WORD}t"
        else _WORD_CHARACTERS.get(part.tag.removeprefix(_WORD), "")
        for run in paragraph.iter(f"{_WORD}r")
        for part in run
    ).strip()


def pdf_pages(data: bytes) -> Iterator[Block]:
    import pypdfium2

    blank = []
    with _pdfium:
        try:
            with closing(pypdfium2.PdfDocument(data)) as pdf:
                if (pages := len(pdf)) > MOST_PAGES:
                    raise InputError(f"has {pages:,} pages, and the limit is {MOST_PAGES:,}")
                for number in range(pages):
                    with closing(pdf[number]) as page:
                        text = page.get_textpage().get_text_range()
                    blank += [number + 1] * (not text.strip())
                    # PDFium gives these for a hyphen that splits a word across lines.
                    yield Block(re.sub("[\x02\ufffe]", "", text).replace("\r\n", "\n").strip())
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise InputError("is encrypted: save a copy without a password") from None
            raise InputError(f"is not a readable PDF ({error})") from None
    if len(blank) == pages:
        raise InputError("has no text, so it is probably a scan: make text of it with OCR first")
    if blank:
        log.warning(
            "a PDF has no text on page %s; a scanned page is not read",
            ", ".join(map(str, blank[:20])),
        )
