"""The diff job: a redline that knows which edits change the meaning."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.errors import InputError
from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.blocks import warn_unless_english
from vrnn_jax.jobs.explain import explain_prepared
from vrnn_jax.jobs.pairing import Pairing, pair_statements
from vrnn_jax.jobs.statements import Statements, statements
from vrnn_jax.readers.documents import as_document
from vrnn_jax.readers.rows import Row
from vrnn_jax.results.changes import Change, Diff, Edit
from vrnn_jax.results.common import Quote
from vrnn_jax.text.words import is_punctuation
from vrnn_jax.types import Span

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

_SIGN = re.compile(r"\w+(?:[.,'\u2019]\w+)*|\S")
_UNRELATED = 1.0  # Below this similarity, a sentence in another's place is not its revision.
_NEWS_WEIGHT = 0.3  # Saying something new counts for more than only leaving something out.
_ADDED, _REMOVED = 0.99, 0.99 * (1 - _NEWS_WEIGHT)


class _Revision(NamedTuple):
    a: Statements
    b: Statements
    pairing: Pairing

    def quote(self, side: int) -> Quote | None:
        own, run = (self.a, self.b)[side], (self.pairing.a, self.pairing.b)[side]
        return own.quote(own.spans[run[0]][0], own.spans[run[-1]][1]) if run else None


def diff_rows(engine: "Engine", rows: Iterable[Row]) -> Iterator[Diff]:
    engine.require_reviewer("diff")

    def plan(row: Row) -> tuple[tuple[Statements, Statements], list[_Revision]]:
        a, b = statements(as_document(row.a, "a")), statements(as_document(row.b, "b"))
        if not (a.spans or b.spans):
            raise InputError("both texts are empty")
        warn_unless_english(a.plain, b.plain)
        return (a, b), [_Revision(a, b, pairing) for pairing in pair_statements(a, b)]

    def finish(
        blank: Diff, sides: tuple[Statements, Statements], answers: list[list[Change]]
    ) -> Diff:
        changes = tuple(change for own in answers for change in own)
        worst = max((change.meaning_changed for change in changes), default=0.0)
        return replace(
            blank, meaning_changed=worst, changes=changes, a=sides[0].original, b=sides[1].original
        )

    return answered_in_batches(
        Diff(model=engine.name),
        rows,
        plan,
        lambda own: _judge(engine, own),
        finish,
        "comparing",
        "changes",
    )


def _judge(engine: "Engine", revisions: Sequence[_Revision]) -> list[list[Change]]:
    asked = {}
    for number, revision in enumerate(revisions):
        a, b = revision.quote(0), revision.quote(1)
        if a and b and not revision.pairing.kind:
            texts = revision.a.prepared(*a.span), revision.b.prepared(*b.span)
            if all(text.tokenized.tokens for text in texts):
                asked[number] = texts
    answers = dict(zip(asked, explain_prepared(engine, list(asked.values())), strict=True))
    return [list(_changes(revision, answers.get(n))) for n, revision in enumerate(revisions)]


def _changes(revision: _Revision, found: Explanation | None) -> Iterator[Change]:
    a, b, kind = revision.quote(0), revision.quote(1), revision.pairing.kind
    if a and b and kind:
        yield Change(kind, 0.0, a, b, _edits(revision, a, b, None))
    elif a and b and found and not (revision.pairing.guessed and _unrelated(found)):
        assert found.same_meaning is not None and found.entailment
        score = 1 - (1 - _NEWS_WEIGHT) * found.same_meaning - _NEWS_WEIGHT * found.entailment.a_to_b
        kind = "reworded" if found.verdict == "same" else "changed"
        yield Change(
            kind, round(score, 4), a, b, _edits(revision, a, b, found), found.verdict == "unsure"
        )
    else:
        if a:
            yield (
                Change("removed", _REMOVED, a, None)
                if _says(revision.a, a)
                else Change("formatting", 0.0, a, None)
            )
        if b:
            yield (
                Change("added", _ADDED, None, b)
                if _says(revision.b, b)
                else Change("formatting", 0.0, None, b)
            )


def _unrelated(found: Explanation) -> bool:
    return found.verdict == "different" and (found.similarity or 0) < _UNRELATED


def _says(side: Statements, quote: Quote) -> bool:
    """A rule or a table's frame says nothing."""
    return not is_punctuation(re.sub(r"[\s|=~+]", "", side.plain[slice(*quote.span)]))


def _blamed(found: Explanation, starts: tuple[int, int]) -> Iterator[tuple[int, Span, str]]:
    """The side, span and kind of each chunk that is in a difference."""
    for side, (name, lone) in enumerate((("a", "omitted"), ("b", "added"))):
        kinds = {i: link.kind for link in found.links for i in getattr(link, name)}
        for i, chunk in enumerate(getattr(found, name).chunks):
            if (kind := kinds.get(i, lone)) and not is_punctuation(chunk.text):
                yield side, (starts[side] + chunk.span[0], starts[side] + chunk.span[1]), kind


def _edits(revision: _Revision, a: Quote, b: Quote, found: Explanation | None) -> tuple[Edit, ...]:
    """Every word and sign that differs, with the kind of the difference that holds it."""
    signs = [
        list(_SIGN.finditer(own.document.text, *x.span))
        for own, x in ((revision.a, a), (revision.b, b))
    ]
    matcher = SequenceMatcher(
        None, [x[0] for x in signs[0]], [x[0] for x in signs[1]], autojunk=False
    )
    blamed, edits = list(_blamed(found, (a.span[0], b.span[0]))) if found else [], []

    def span(side: int, start: int, stop: int) -> Span:
        own = signs[side]
        at = own[start].start() if start < len(own) else own[-1].end()
        return at, own[stop - 1].end() if stop > start else at

    for operation, *bounds in matcher.get_opcodes():
        if operation != "equal":
            old, new = spans = span(0, *bounds[:2]), span(1, *bounds[2:])
            kinds = (
                k for side, (i, j), k in blamed if max(i, spans[side][0]) < min(j, spans[side][1])
            )
            first = revision.a.quote(*old) if old[1] > old[0] else None
            second = revision.b.quote(*new) if new[1] > new[0] else None
            kind = min(kinds, key=lambda k: k in ("omitted", "added"), default="reworded")
            if first and second and kind in ("omitted", "added"):
                kind = "changed"
            edits.append(Edit(kind, first, second, (old[0], new[0])))
    if found and found.verdict != "same" and all(edit.kind == "reworded" for edit in edits):
        return tuple(replace(edit, kind="changed") for edit in edits)
    return tuple(edits)
