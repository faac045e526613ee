"""What rules can settle about a pair of statements, and what is left for a model to judge."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vrnn_jax.documents.excerpts import Excerpt, excerpt
from vrnn_jax.documents.statements import Statements
from vrnn_jax.jobs.diff import rules
from vrnn_jax.jobs.diff.likeness import SentenceVectors
from vrnn_jax.jobs.diff.pairing import Pairing, pair_versions
from vrnn_jax.jobs.diff.placing import Place, Places
from vrnn_jax.jobs.diff.references import follow_references
from vrnn_jax.jobs.diff.respelling import respelled
from vrnn_jax.jobs.diff.steps import AreCommands, reordered_steps
from vrnn_jax.jobs.diff.terms import DefinedTerms
from vrnn_jax.jobs.diff.version import Version, VersionPart
from vrnn_jax.jobs.diff.word_breaks import rebroken_words
from vrnn_jax.results.changes import ChangeKind
from vrnn_jax.results.common import Quote
from vrnn_jax.text.alike import Likeness, likeness
from vrnn_jax.text.language import is_english
from vrnn_jax.text.spans import Span

ELSEWHERE = "It now stands under something else."
_REORDERED = "The steps are in another order."
_RECASED = '"{term}" is a defined term only with its capitals.'
_REBROKEN = '"{}" and "{}" are different words.'
_BREAK_AT_A_HYPHEN = re.compile(r"(?<=-)[\r\n]+(?=[^\W\d])")


class Revision(NamedTuple):
    """A statement, or a run of them, in each version. One of the two may be missing."""

    a: Quote | None = None
    b: Quote | None = None
    kind: ChangeKind | None = None  # Where a rule settles it.
    questions: Sequence[tuple[Excerpt, Excerpt]] = ()  # For the model: all of it, or its cells.
    guessed: bool = False
    columns: tuple[Sequence[Span], Sequence[Span]] = ((), ())  # The cells that answer each other.
    place: Place = Place()
    reason: str = ""


def revisions(
    old: Statements, new: Statements, vectors: SentenceVectors | None, are_commands: AreCommands
) -> Iterator[Revision]:
    """All that differs between two versions by more than white space, in the new one's order."""
    a, b = Version(old), Version(new)
    paired = pair_versions(a, b, vectors)
    followed = follow_references(a, b, paired.pairings)
    terms = DefinedTerms((a.document, b.document))
    alike = respelled(Version(followed.a), Version(followed.b), paired.pairings, terms)
    resolved_a, resolved_b = Version(alike.a), Version(alike.b)
    reasons = {
        **_other_words(resolved_a, resolved_b, paired.pairings, terms),
        **followed.reasons,
        **dict.fromkeys(reordered_steps(a, b, paired.pairings, are_commands), _REORDERED),
    }
    places = Places(a, b, paired)
    for pairing in paired.pairings:
        revision: Revision | None = Revision()
        if pairing.a and pairing.b:
            revision = _compared(resolved_a, resolved_b, pairing, reasons.get(pairing, ""))
        if revision and revision.kind == "formatting" and pairing in alike.reworded:
            revision = revision._replace(kind="reworded")
        if revision is not None:
            yield revision._replace(
                a=a.quote(pairing.a), b=b.quote(pairing.b), place=places.of(pairing)
            )


def _other_words(
    a: Version, b: Version, pairings: Sequence[Pairing], terms: DefinedTerms
) -> dict[Pairing, str]:
    """A reason for each pair in which capitals, spaces or hyphens make the same letters other words."""
    reasons = {}
    for pairing in pairings:
        if not (pairing.a and pairing.b):
            continue
        old, new = a.part(pairing.a).live, b.part(pairing.b).live
        if term := terms.recased(old, new):
            reasons[pairing] = _RECASED.format(term=term)
        elif old != new and is_english() and (words := rebroken_words(old, new)):
            reasons[pairing] = _REBROKEN.format(*words)
    return reasons


def _compared(a: Version, b: Version, pairing: Pairing, reason: str) -> Revision | None:
    """The revision of a pair, as yet without quotes and place. None if nothing differs.

    With a `reason`, an earlier rule has found it to be a change.
    """
    old, new = a.part(pairing.a), b.part(pairing.b)
    is_single = len(pairing.a) == len(pairing.b) == 1
    cells = rules.cell_pairs(old, new) if is_single else []
    shared_cells = [
        (VersionPart(a, old_cell.span), VersionPart(b, new_cell.span))
        for old_cell, new_cell in cells
        if old_cell and new_cell
    ]
    pieces = shared_cells if cells else [(old, new)]
    unlike = [piece for piece in pieces if not _read_the_same(*piece)]
    is_one_statement = is_single and not pairing.guessed
    if not reason and is_one_statement and rules.stands_elsewhere(old, new, pairing.moved):
        reason = ELSEWHERE
    reason = reason or rules.reason_to_change(old, new, cells)

    kind: ChangeKind | None
    if reason or rules.is_changed(old, new, cells):
        kind = "changed"
    elif unlike:
        kind = None
    elif pairing.moved:
        kind = "moved"
    elif _unwrapped(old.written) != _unwrapped(new.written):
        kind = "formatting"
    else:
        return None
    question = _in_context if is_single else _as_they_are
    return Revision(
        kind=kind,
        questions=[question(*piece) for piece in unlike],
        guessed=pairing.guessed,
        columns=([cell.span for cell, _ in shared_cells], [cell.span for _, cell in shared_cells]),
        reason=reason,
    )


def _unwrapped(text: str) -> list[str]:
    """The words of a text, however its lines were wrapped."""
    return _BREAK_AT_A_HYPHEN.sub("", text).split()


def _read_the_same(old: VersionPart, new: VersionPart) -> bool:
    if _unwrapped(old.plain) == _unwrapped(new.plain):
        return True
    old_text = old.statements.prepared(*old.span)
    new_text = new.statements.prepared(*new.span)
    return likeness(old_text, new_text) is Likeness.IDENTICAL


def _as_they_are(old: VersionPart, new: VersionPart) -> tuple[Excerpt, Excerpt]:
    """The question for runs of several statements."""
    return (
        Excerpt(old.plain, old.span, ((0, old.span),)),
        Excerpt(new.plain, new.span, ((0, new.span),)),
    )


def _in_context(old: VersionPart, new: VersionPart) -> tuple[Excerpt, Excerpt]:
    """The question for single statements.

    A cell, or an item that only completes its lead-in, is read with the label that it stands
    under, if both versions have that.
    """
    shared_labels = []
    if new.cells or not new.live[:1].isupper():
        old_labels = old.statements.labels(old.span)
        nearest = new.statements.labels(new.span)[-1:]
        shared_labels = [label for label in nearest if label in old_labels]
    return (
        excerpt(old.statements, old.span, shared_labels),
        excerpt(new.statements, new.span, shared_labels),
    )
