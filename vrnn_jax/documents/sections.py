"""Finds a document's sections: its headings, its titles and its numbered clauses."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from vrnn_jax.documents.markers import BULLET
from vrnn_jax.documents.model import Block, Document, Role, on_one_line, trimmed
from vrnn_jax.text.splitting import sentence_starts

_LONGEST_NAME = 8  # Words of a clause that has no title.
_APART = {Role.NOTE: "Notes", Role.MARGIN: "Headers and footers"}
_HEADINGS, _TITLES, _CLAUSES = 0, 20, 40  # Where the ranks of each start.


class Section(NamedTuple):
    name: str  # With its number.
    title: str
    parent: int | None = None


class Sections(NamedTuple):
    """The first is what stands before any heading, and has no name."""

    listed: list[Section]
    of_block: list[int]  # The innermost.

    def path(self, number: int | None) -> list[int]:
        """Innermost first."""
        return [] if number is None else [number, *self.path(self.listed[number].parent)]


def written_number(document: Document, block: Block) -> str:
    """As "4.2" or "(b)". A bullet is none."""
    if block.marker in ("", BULLET):
        return ""
    before = document.text[block.span[0] : trimmed(document.live, *block.span)[0]]
    return " ".join(re.sub(r"[#*_>`\[\]]", "", before).split())


def numbered_lists(document: Document) -> list[list[int]]:
    """The blocks that are numbered alike under one parent."""
    found, restarts = defaultdict[object, list[int]](list), defaultdict[object, int](int)
    firsts: dict[object, str] = {}
    for n, block in enumerate(document.blocks):
        if written := written_number(document, block):
            key = block.parent, block.marker, block.role
            restarts[key] += firsts.setdefault(key, written) == written
            found[key, restarts[key]].append(n)
    return list(found.values())


def _clauses(document: Document) -> set[int]:
    """Items are clauses if they are all the structure there is, or have text between them."""
    found = set[int]()
    for numbers in numbered_lists(document):
        first = document.blocks[numbers[0]]
        above = None if first.parent is None else document.blocks[first.parent]
        is_inner = above is not None and (
            above.role is Role.ITEM or document.live[slice(*above.span)].rstrip().endswith(":")
        )
        has_bodies = any(later > n + 1 for n, later in pairwise(numbers))
        if re.search(r"(?<![(\d])1", first.marker) and not is_inner and (has_bodies or not above):
            found.update(numbers)
    return found


def _title(document: Document, block: Block) -> str:
    words = on_one_line(document.live[slice(*block.span)])
    if block.role is Role.HEADING:
        return words
    first = words[: [*sentence_starts(words)[1:], len(words)][0]].rstrip(" .:").split()
    return " ".join(first[:_LONGEST_NAME]) + " ..." * (len(first) > _LONGEST_NAME)


def find_sections(document: Document) -> Sections:
    clauses, parents = _clauses(document), {block.parent for block in document.blocks}

    def rank(n: int, block: Block) -> int | None:
        words = document.live[slice(*block.span)].rstrip()
        if block.role is Role.HEADING:
            return _HEADINGS + block.level
        is_title = n in parents and words[-1:] not in ".:;,\u2013\u2014"
        if n in clauses or (is_title and block.marker.startswith("1")):
            return _CLAUSES + block.marker.count(".1")
        return _TITLES if is_title and block.role is Role.PARAGRAPH else None

    listed, of_block, open_ones = [Section("", "")], list[int](), list[tuple[int, int]]()
    apart: dict[Role, int] = {}
    for n, block in enumerate(document.blocks):
        if block.role in _APART:
            if block.role not in apart:
                apart[block.role] = len(listed)
                listed.append(Section(_APART[block.role], _APART[block.role]))
            of_block.append(apart[block.role])
            continue
        if (own := rank(n, block)) is not None:
            open_ones = [x for x in open_ones if x[0] < own]
            title = _title(document, block)
            name = f"{written_number(document, block)} {title}".strip()
            listed.append(Section(name, title, open_ones[-1][1] if open_ones else None))
            open_ones.append((own, len(listed) - 1))
        of_block.append(open_ones[-1][1] if open_ones else 0)
    return Sections(listed, of_block)
