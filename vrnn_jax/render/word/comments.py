"""Puts a comment on the paragraph of each change of meaning."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from docx.oxml.ns import qn
from rapidfuzz.distance import Levenshtein

from vrnn_jax.documents.formats.xml import Element, name_of
from vrnn_jax.render.names import change_name, context_of, edits_of
from vrnn_jax.render.plain import for_xml
from vrnn_jax.render.word import inline
from vrnn_jax.render.word.files import WordFile
from vrnn_jax.render.word.markup import AUTHOR, element
from vrnn_jax.results.changes import Change

_WORD = re.compile(r"\w+")


def _paragraphs(story: Element) -> Iterator[Element]:
    """Those of a text box can't take a comment."""
    boxed = {x for box in story.iter(qn("w:txbxContent")) for x in box.iter(qn("w:p"))}
    return (x for x in story.iter(qn("w:p")) if x not in boxed)


def _words(file: WordFile) -> Iterator[tuple[str, Element]]:
    """In the order that they are read. A note's are laid at the paragraph that refers to it."""
    notes = []
    for paragraph in _paragraphs(file.body):
        text, tokens = inline.tokens_of(paragraph)
        boxed = (
            x.text or "" for box in paragraph.iter(qn("w:txbxContent")) for x in box.iter("{*}t")
        )
        yield from ((word, paragraph) for word in _WORD.findall(" ".join([text, *boxed])))
        marks = (x.node for x in tokens if name_of(x.node) in inline.NOTE_REFERENCES)
        notes += [(note, paragraph) for x in marks if (note := file.note(x)) is not None]
    for note, paragraph in notes:
        text = " ".join(inline.tokens_of(x)[0] for x in _paragraphs(note))
        yield from ((word, paragraph) for word in _WORD.findall(text))


class Locator:
    """Finds the paragraph of the file that holds a place in the document's text."""

    def __init__(self, text: str, file: WordFile):
        read, written = list(_WORD.finditer(text)), list(_words(file))
        keys = [hash(x[0]) for x in read], [hash(word) for word, _ in written]
        blocks = Levenshtein.editops(*keys, score_hint=len(read) // 20).as_matching_blocks()
        same = [(x.a + n, x.b + n) for x in blocks for n in range(x.size)]
        self._ends = [read[i].end() for i, _ in same]
        self._paragraphs = [written[j][1] for _, j in same]

    def paragraph_at(self, offset: int) -> Element | None:
        at = min(bisect_left(self._ends, offset + 1), len(self._ends) - 1)
        return self._paragraphs[at] if self._paragraphs else None


def described(change: Change) -> str:
    contexts = dict.fromkeys(context_of(side) for side in (change.a, change.b) if side)
    under = " \u2192 ".join(x or "nothing" for x in contexts)
    lone = None if change.a and change.b else change.a or change.b
    what = f'"{" ".join(lone.text.split())}"' if lone else edits_of(change)
    return f"{change_name(change).capitalize()}. {what}" + f" Under: {under}." * any(contexts)


def add_comment(file: WordFile, paragraph: Element | None, text: str) -> None:
    """Without a paragraph, on the first. It outlives accepting and rejecting."""
    if paragraph is None:
        paragraph = next(_paragraphs(file.body))
    number = file.document.comments.add_comment(for_xml(text), AUTHOR).comment_id
    paragraph.insert(int(paragraph.pPr is not None), element("commentRangeStart", id=number))
    paragraph.extend([element("commentRangeEnd", id=number), element("r")])
    paragraph[-1].append(element("commentReference", id=number))
