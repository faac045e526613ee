"""The diff job: a redline that knows which edits change the meaning."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.documents.model import Role
from vrnn_jax.documents.opening import as_document
from vrnn_jax.documents.statements import Statements, statements
from vrnn_jax.documents.warnings import announced, warnings_of
from vrnn_jax.errors import InputError
from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.explain import explain_prepared
from vrnn_jax.jobs.versions.edits import find_edits
from vrnn_jax.jobs.versions.revisions import Revision, revisions
from vrnn_jax.readers.rows import Row
from vrnn_jax.results.changes import Change, Diff
from vrnn_jax.results.common import Quote
from vrnn_jax.text.words import is_punctuation

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

_UNRELATED = 1.0  # Below this similarity, a sentence in another's place is not its revision.
_NEWS_WEIGHT = 0.3  # Saying something new counts for more than only leaving something out.
_WITHOUT_PAGES = ("html", "markdown", "text")
_CERTAIN = 0.99
_ADDED, _REMOVED = _CERTAIN, _CERTAIN * (1 - _NEWS_WEIGHT)


class _Case(NamedTuple):
    a: Statements
    b: Statements
    revision: Revision


def diff_rows(engine: "Engine", rows: Iterable[Row]) -> Iterator[Diff]:
    engine.require_reviewer("diff")

    def plan(row: Row) -> tuple[tuple[Statements, Statements], list[_Case]]:
        a, b = statements(as_document(row.a, "a")), statements(as_document(row.b, "b"))
        if not (a.spans or b.spans):
            raise InputError("both texts are empty")
        return (a, b), [_Case(a, b, revision) for revision in revisions(a, b)]

    def finish(
        blank: Diff, sides: tuple[Statements, Statements], answers: list[list[Change]]
    ) -> Diff:
        changes = tuple(change for own in answers for change in own)
        worst = max((change.meaning_changed for change in changes), default=0.0)
        return replace(
            blank,
            meaning_changed=worst,
            changes=changes,
            a=sides[0].original,
            b=sides[1].original,
            warnings=announced(_warnings(*sides)),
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


def _warnings(old: Statements, new: Statements) -> Iterator[str]:
    for side, unnamed, rest in (
        (old, "the old version", "added"),
        (new, "the new version", "removed"),
    ):
        yield from warnings_of(side.document, unnamed)
        if not side.spans:
            yield f"{side.document.name or unnamed.capitalize()} is empty, so everything counts as {rest}."


def _judge(engine: "Engine", cases: Sequence[_Case]) -> list[list[Change]]:
    asked = [[(x.prepared(), y.prepared()) for x, y in case.revision.questions] for case in cases]
    asked = [own if all(x.tokenized.tokens for pair in own for x in pair) else [] for own in asked]
    answers = explain_prepared(engine, [pair for own in asked for pair in own])
    return [
        list(_changes(case, list(islice(answers, len(own)))))
        for case, own in zip(cases, asked, strict=True)
    ]


def _meaning_changed(found: Explanation) -> float:
    assert found.same_meaning is not None and found.entailment
    return 1 - (1 - _NEWS_WEIGHT) * found.same_meaning - _NEWS_WEIGHT * found.entailment.a_to_b


def _changes(case: _Case, found: Sequence[Explanation]) -> Iterator[Change]:
    """`found` answers the revision's questions."""
    a, b, kind, questions, guessed, _ = case.revision
    is_unrelated = guessed and found and all(map(_unrelated, found))
    is_unread = bool(questions) and not found and not case.a.cells(questions[0][0].span)
    if a and b and (kind or found) and not (is_unrelated or is_unread):
        verdicts = {x.verdict for x in found}
        score = _CERTAIN if kind == "changed" else max(map(_meaning_changed, found), default=0.0)
        doubtful = not kind and "unsure" in verdicts and "different" not in verdicts
        kind = kind or ("reworded" if verdicts == {"same"} else "changed")
        edits = find_edits(case.a, case.b, case.revision, found, kind == "changed")
        yield Change(kind, round(score, 4), a, b, edits, doubtful)
        return
    if a:
        says = _says(case.a, a, case.b)
        yield Change("removed" if says else "formatting", _REMOVED * says, a, None)
    if b:
        says = _says(case.b, b, case.a)
        yield Change("added" if says else "formatting", _ADDED * says, None, b)


def _unrelated(found: Explanation) -> bool:
    return found.verdict == "different" and (found.similarity or 0) < _UNRELATED


def _says(side: Statements, quote: Quote, other: Statements) -> bool:
    """A rule or a table's frame says nothing. Nor does a running head, to a format without pages."""
    if side.block_of(quote.span).role is Role.MARGIN and other.document.format in _WITHOUT_PAGES:
        return False
    if side.code(quote.span) or side.links(quote.span):
        return True
    return not is_punctuation(re.sub(r"[\s|=~+]", "", side.plain[slice(*quote.span)]))
