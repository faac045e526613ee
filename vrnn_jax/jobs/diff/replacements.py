"""Gives one verdict to a replacement that is made in several places."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vrnn_jax.results.changes import Change, Edit
from vrnn_jax.text.function_words import content_words
from vrnn_jax.text.language import is_english
from vrnn_jax.text.search import words_of

Replacement = tuple[tuple[str, ...], tuple[str, ...]]  # The old words, and the new.

_MEANINGFUL_SIGN = re.compile(r"[^\w\s,.;:'\u2019]")  # Such as $, % or a minus.


def replacement_in(edit: Edit) -> Replacement:
    """An edit's words, without the capitals, punctuation and possessives of its place."""
    old, new = (side.text if side else "" for side in (edit.a, edit.b))
    old_words, new_words = (
        tuple(word for word in words_of(text.casefold()) if word != "s") for text in (old, new)
    )
    has_signs = _MEANINGFUL_SIGN.search(old + new)
    return ((old,), (new,)) if has_signs or old_words == new_words else (old_words, new_words)


def sole_replacement(change: Change) -> Replacement | None:
    """The one replacement that makes the change, if there is no other edit of its weight."""
    replacements = {
        replacement_in(edit)
        for edit in change.edits
        if edit.kind != "reworded" or change.kind == "reworded"
    }
    return replacements.pop() if len(replacements) == 1 and not change.reason else None


def with_one_verdict_each(changes: Sequence[Change]) -> list[Change]:
    """Where a replacement changes the meaning by itself in one place, it does so in all.

    The gravest verdict holds, so that this can fold nothing away. Words such as "the" or "of" are
    left alone, since only their sentence gives them a meaning.
    """
    if not is_english():  # There, such words can't be told from others.
        return list(changes)
    gravest: dict[Replacement, Change] = {}
    for change in sorted(changes, key=lambda change: (not change.doubtful, change.meaning_changed)):
        replacement = sole_replacement(change) if change.kind == "changed" else None
        if replacement and content_words([*replacement[0], *replacement[1]]):
            gravest[replacement] = change
    return [_as_grave(change, gravest) for change in changes]


def _as_grave(change: Change, gravest: dict[Replacement, Change]) -> Change:
    if change.kind not in ("changed", "reworded"):
        return change
    edits = []
    for edit in change.edits:
        model = gravest.get(replacement_in(edit))
        if model is None:
            edits.append(edit)
            continue
        harmful = next(other for other in model.edits if other.kind != "reworded")
        if edit.kind == "reworded":
            edits.append(replace(edit, kind=harmful.kind, meaning_changed=harmful.meaning_changed))
        else:
            edits.append(edit)
        change = replace(
            change,
            kind="changed",
            doubtful=model.doubtful and (change.doubtful or change.kind == "reworded"),
            meaning_changed=max(change.meaning_changed, model.meaning_changed),
        )
    return replace(change, edits=tuple(edits))
