"""Footnotes that were typed: a raised figure in the text, and a block that starts with the same."""

import re
from collections import defaultdict
from dataclasses import replace

from vrnn_jax.documents.model import Document, NoteMark, Role

_RAISED = re.compile("(?<![\u207a\u207b])[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]+")


def with_typed_notes(document: Document) -> Document:
    """Where a figure is raised more than once it may be a power, so only one after a stop is a mark."""
    live = document.live
    starts = {block.span[0]: n for n, block in enumerate(document.blocks)}
    notes, uses = dict[str, int](), defaultdict[str, list[int]](list)
    for found in _RAISED.finditer(live):
        if found.start() in starts and re.match(
            r"\s|[A-Z][a-z]", live[found.end() : found.end() + 2]
        ):
            notes[found[0]] = starts[found.start()]
        else:
            uses[found[0]].append(found.start())
    if not notes:
        return document
    blocks, marks, characters = list(document.blocks), list(document.note_marks), list(live)
    for mark, number in notes.items():
        places = [at for at in uses[mark] if len(uses[mark]) == 1 or live[at - 1] in ".,;:"]
        if places:
            blocks[number] = blocks[number]._replace(role=Role.NOTE)
            marks += [NoteMark(at, blocks[number].span) for at in places]
            for at in (*places, blocks[number].span[0]):
                characters[at : at + len(mark)] = " " * len(mark)
    return replace(
        document, live="".join(characters), blocks=tuple(blocks), note_marks=tuple(sorted(marks))
    )
