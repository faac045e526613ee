"""Every word and sign that differs between two statements, and what kind of edit it is."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from vrnn_jax.documents.statements import Statements
from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.versions.revisions import Revision
from vrnn_jax.results.changes import Edit, EditKind
from vrnn_jax.text.words import is_punctuation
from vrnn_jax.types import Span

_SIGN = re.compile(r"\w+(?:[.,'\u2019]\w+)*|\S")
_ONE_SIDED: tuple[EditKind, ...] = ("omitted", "added")


def _blamed(
    revision: Revision, found: Sequence[Explanation]
) -> Iterator[tuple[int, Span, EditKind]]:
    """The side, span and kind of each chunk that is in a difference."""
    for excerpts, answer in zip(revision.questions, found, strict=False):
        for side, (name, lone) in enumerate(zip("ab", _ONE_SIDED, strict=True)):
            kinds = {i: link.kind for link in answer.links for i in getattr(link, name)}
            for i, chunk in enumerate(getattr(answer, name).chunks):
                if (kind := kinds.get(i, lone)) and not is_punctuation(chunk.text):
                    yield side, excerpts[side].in_document(*chunk.span), kind


def _signs(own: Statements, span: Span, cells: Sequence[Span]) -> list[tuple[Span, Hashable]]:
    """A word that is struck out, or in another column, is another word."""
    ordered = sorted((cell, n) for n, cell in enumerate(cells))

    def column(at: int) -> int | None:
        before = bisect_right(ordered, at, key=lambda x: x[0][0])
        return ordered[before - 1][1] if before and at < ordered[before - 1][0][1] else None

    def key(sign: re.Match[str]) -> Hashable:
        is_live = not own.plain[sign.start()].isspace()
        return (
            sign[0],
            is_live or not sign[0][0].isalpha(),
            column(sign.start()) if is_live else None,
        )

    return [(sign.span(), key(sign)) for sign in _SIGN.finditer(own.document.text, *span)]


def find_edits(
    a: Statements, b: Statements, revision: Revision, found: Sequence[Explanation], matters: bool
) -> tuple[Edit, ...]:
    """Edits come from the words alone, so that no model can hide one."""
    assert revision.a and revision.b
    signs = list(map(_signs, (a, b), (revision.a.span, revision.b.span), revision.columns))
    before, after = ([key for _, key in own] for own in signs)
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    blamed, edits = list(_blamed(revision, found)), []

    def span(side: int, start: int, stop: int) -> Span:
        own = signs[side]
        at = own[start][0][0] if start < len(own) else own[-1][0][1]
        return at, own[stop - 1][0][1] if stop > start else at

    for operation, *bounds in matcher.get_opcodes():
        if operation != "equal":
            old, new = spans = span(0, *bounds[:2]), span(1, *bounds[2:])
            kinds = (
                k for side, (i, j), k in blamed if max(i, spans[side][0]) < min(j, spans[side][1])
            )
            first = a.quote(*old) if old[1] > old[0] else None
            second = b.quote(*new) if new[1] > new[0] else None
            kind: EditKind = min(kinds, key=lambda k: k in _ONE_SIDED, default="reworded")
            if first and second and kind in _ONE_SIDED:
                kind = "changed"
            edits.append(Edit(kind, first, second, (old[0], new[0])))
    if matters and all(edit.kind == "reworded" for edit in edits):
        return tuple(replace(edit, kind="changed") for edit in edits)
    return tuple(edits)
