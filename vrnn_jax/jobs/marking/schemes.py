"""Reads a mark scheme as teachers write one: as a list, in lines, or in a table."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from vrnn_jax.documents.markers import BULLETS
from vrnn_jax.documents.model import Block, Cell, Document, Role, on_one_line, trimmed
from vrnn_jax.errors import InputError
from vrnn_jax.jobs.marking import guidance
from vrnn_jax.jobs.marking.guidance import Directive, Limit
from vrnn_jax.jobs.marking.points import WEIGHT, KeyPoint, key_points, without_weights
from vrnn_jax.text.search import has_words
from vrnn_jax.types import Span

_COLUMNS = {
    "reject": r"\b(?:reject\w*|do not|not accept\w*|unacceptable)\b",
    "guidance": r"\b(?:guidance|notes?|comments?|information)\b",
    "accept": r"^(?:also )?(?:accept|allow|alternatives?)\b",
    "point": r"\b(?:points?|answers?|content|criteri\w+|scheme|responses?|reference)\b",
    "marks": r"\b(?:marks?|weight|score|pts)\b",
    "question": r"^q(?:uestion)?\b",
}
_FIGURE = re.compile(
    r"[(\[]?(\d{1,3}(?:[.,]\d+)?)(?: ?(?:marks?|points?|pts?))?[)\]]?", re.IGNORECASE
)
_LINE = re.compile(r"[^\r\n]+")
_TOTAL = re.compile(r"[(\[]?total\b[\W\d]*(?:marks?\W*)?", re.IGNORECASE)


class ReadScheme(NamedTuple):
    document: Document  # Only the words of its points are live.
    points: list[KeyPoint]
    limits: tuple[float, ...]


class _Parts(NamedTuple):
    live: str
    points: list[KeyPoint]
    directives: list[Directive]
    limits: list[tuple[Limit, Span]]  # Each with the part of the text that it rules.


def _blanked(live: str, spans: Sequence[Span]) -> str:
    characters = list(live)
    for start, stop in spans:
        characters[start:stop] = re.sub(r"\S", " ", live[start:stop])
    return "".join(characters)


def _lines(document: Document) -> Iterator[tuple[int, Block, Span]]:
    """An item's lines are one, unless a later one is guidance, a limit or a lead-in."""
    live = document.live
    for n, block in enumerate(document.blocks):
        lines = [trimmed(live, *x.span()) for x in _LINE.finditer(live, *block.span)]
        starts = [
            x[0]
            for x in lines[1:]
            if block.role is not Role.ITEM
            or guidance.starts_with_verb(live, x)
            or guidance.limit_at(live, x)
            or live[slice(*x)].endswith(":")
        ]
        for later, edges in enumerate(pairwise([block.span[0], *starts, block.span[1]])):
            own = block._replace(role=Role.PARAGRAPH) if later else block
            yield n, own, trimmed(live, *edges)


def _from_lines(document: Document) -> _Parts:
    live, blocks, lines = document.live, document.blocks, list(_lines(document))
    items = [block for block in blocks if block.role is Role.ITEM]
    has_weights = bool(WEIGHT.search(live))
    directives, limits, asides, breaks = list[Directive](), list[Limit](), list[Span](), list[int]()
    scopes: dict[Limit, int] = {}
    for number, (n, block, span) in enumerate(lines):
        words = live[slice(*span)]
        if limit := guidance.limit_at(live, span):
            limits.append(limit)
            asides.append(
                limit.span if has_words(WEIGHT.sub("", live[limit.span[1] : span[1]])) else span
            )
            inside = [x.span[1] for x in blocks if x.parent == n and block.role is Role.ITEM]
            scopes |= {limit: max(inside)} if inside else {}
            continue
        is_a_title = (
            block.role is Role.HEADING or words.endswith(":") or (not number and "?" in words)
        )
        if items and block.role is not Role.ITEM and (is_a_title or _TOTAL.fullmatch(words)):
            asides.append(span)
            breaks.append(span[0])
            continue
        is_nested = block.parent is not None and blocks[block.parent].role is Role.ITEM
        is_a_point = block.role is Role.ITEM
        is_aside = is_nested or (
            not WEIGHT.search(live, *span) and (has_weights or (bool(items) and not is_a_point))
        )

        def is_guidance(verb: re.Match[str], span: Span = span, is_aside: bool = is_aside) -> bool:
            before = live[span[0] : verb.start()]
            follows_a_weight = not has_words(WEIGHT.split(before)[-1]) and bool(
                WEIGHT.search(before)
            )
            follows_guidance = is_aside and guidance.starts_with_verb(live, span)
            is_apart = not before or before.rstrip()[-1] in ".;,"
            return follows_a_weight or (span != lines[0][2] and follows_guidance and is_apart)

        directives += guidance.directives(live, span, is_guidance)
    rest = replace(document, live=_blanked(live, [*asides, *(x.span for x in directives)]))
    points = key_points(rest, is_a_list=bool(limits or directives))
    if limits and len(points) == 1:
        points = _in_a_line(rest.live, points[0])
    ends = sorted([*breaks, *(x.span[0] for x in limits), len(live)])
    ruled = [(x, (x.span[1], scopes.get(x, ends[bisect_right(ends, x.span[0])]))) for x in limits]
    return _Parts(without_weights(rest), points, directives, ruled)


def _in_a_line(live: str, point: KeyPoint) -> list[KeyPoint]:
    """As in "Any 2 of: heat, light, sound"."""
    pattern = re.compile("[^;]+" if ";" in live[slice(*point.span)] else "[^,]+")
    return [KeyPoint(trimmed(live, *x.span())) for x in pattern.finditer(live, *point.span)]


def _role(cell: Cell) -> str:
    header = " ".join(cell.headers)
    return next((x for x, words in _COLUMNS.items() if re.search(words, header, re.IGNORECASE)), "")


def _is_a_scheme(document: Document, rows: Sequence[Block]) -> bool:
    """It has a scheme's headers, or a mark beside each text. Any other table is an answer itself."""
    if any(_role(cell) in ("point", "marks") for row in rows for cell in row.cells):
        return True
    seconds = (document.live[slice(*row.cells[1].span)] if row.cells[1:] else "" for row in rows)
    is_bare = not any(cell.headers for row in rows for cell in row.cells)
    return bool(rows) and is_bare and all(_FIGURE.fullmatch(x.strip()) for x in seconds)


def _points_of_a_cell(document: Document, span: Span) -> list[Span]:
    bullets = re.compile(f"[{BULLETS.replace('*', '')}]").finditer(document.text, *span)
    edges = [span[0], *(at for x in bullets for at in x.span()), span[1]]
    pieces = (trimmed(document.live, *x) for x in zip(edges[::2], edges[1::2], strict=True))
    return [x for x in pieces if has_words(document.live[slice(*x)])]


def _from_table(document: Document, rows: Sequence[Block]) -> _Parts:
    live, points, directives = document.live, list[KeyPoint](), list[Directive]()
    limits, questions = list[tuple[Limit, Span]](), set[str]()
    stop = rows[-1].span[1]
    for block in (x for x in document.blocks if x.span[1] <= rows[0].span[0] and not x.cells):
        limits += [(x, (x.span[1], stop)) for x in [guidance.limit_at(live, block.span)] if x]
    has_roles = any(_role(cell) for row in rows for cell in row.cells)
    for row in rows:
        cells = [(x, _role(x), on_one_line(live[slice(*x.span)])) for x in row.cells]
        cells = [x for x in cells if x[2]]
        is_header = has_roles and not any(x.headers for x in row.cells) and len(cells) > 1
        questions |= {text for _, role, text in cells if role == "question"}
        worded = [
            x for x, role, text in cells if role in ("", "point") and not _FIGURE.fullmatch(text)
        ]
        named = [x for x, role, _ in cells if role == "point" and x in worded]
        own = (named or worded or [x for x, role, _ in cells if role == "point"])[:1]
        if is_header or not own or _TOTAL.fullmatch(on_one_line(live[slice(*own[0].span)])):
            continue
        start, end = own[0].span
        figures = [
            float(found[1].replace(",", "."))
            for x, role, text in cells
            if (role == "marks" or x.span[0] > end) and (found := _FIGURE.fullmatch(text))
        ]
        limit = guidance.limit_at(live, (start, end))
        inline = list(guidance.directives(live, (start, end), lambda _: False))
        live = _blanked(live, [x.span for x in inline] + ([limit.span] if limit else []))
        spans = _points_of_a_cell(replace(document, live=live), (start, end))
        if limit:
            limits.append((limit, (start, end if spans else stop)))
        elif figures and len(spans) > figures[0]:
            limits += [(Limit((start, start), figures[0], True), (start, end))] * (len(spans) > 1)
        weight = figures[0] if figures and len(spans) == 1 else 1.0
        points += [KeyPoint(span, weight) for span in spans]
        for cell, role, _ in cells:
            if role in ("accept", "reject"):
                inline.append(guidance.listed_wordings(live, cell.span, role == "accept"))
            elif cell is not own[0]:
                inline += guidance.directives(live, cell.span, lambda _: True)
        directives += [x._replace(span=(max(x.span[0], end), x.span[1])) for x in inline]
    if len(questions) > 1:
        raise InputError("the reference's table has several questions: give one scheme at a time")
    return _Parts(live, points, directives, limits)


def _grouped(points: list[KeyPoint], limits: Sequence[tuple[Limit, Span]]) -> tuple[float, ...]:
    """Puts the points in their groups. A limit with nothing under it rules what stands above it."""
    most = list[float]()
    for limit, (start, stop) in limits:
        members = [n for n, x in enumerate(points) if start <= x.span[0] < stop]
        members = members or [
            n for n, x in enumerate(points) if x.span[0] < start and x.group is None
        ]
        weights = sorted((points[n].weight for n in members), reverse=True)
        marks = limit.most if limit.is_in_marks else sum(weights[: int(limit.most)])
        for n in members:
            points[n] = points[n]._replace(group=len(most))
        most += [min(marks, sum(weights))] * bool(members)
    return tuple(most)


def read_scheme(document: Document) -> ReadScheme:
    """A plain reference is a scheme too, whose points are its clauses."""
    rows = [x for x in document.blocks if x.cells and x.cells[0].columns]
    parts = _from_table(document, rows) if _is_a_scheme(document, rows) else None
    live, points, directives, ruled = parts if parts and parts.points else _from_lines(document)
    texts = [on_one_line(live[slice(*x.span)]) for x in points]
    points = [
        x._replace(accept=tuple(text.split(" OR ")) * (" OR " in text))
        for x, text in zip(points, texts, strict=True)
    ]
    for span, kind, wordings in directives:
        n = max(bisect_right(points, span[0], key=lambda x: x.span[0]) - 1, 0)
        point, own = points[n], [guidance.in_full(x, texts[n]) for x in wordings]
        if kind == "accept":
            points[n] = point._replace(accept=tuple(dict.fromkeys([*point.accept, *own])))
        elif kind == "reject":
            points[n] = point._replace(reject=tuple(dict.fromkeys([*point.reject, *own])))
    limits = _grouped(points, ruled)
    # "Accept:" and "Reject:" look like the speakers of a transcript.
    blocks = tuple(x._replace(labels=()) if directives else x for x in document.blocks)
    return ReadScheme(replace(document, live=live, blocks=blocks), points, limits)
