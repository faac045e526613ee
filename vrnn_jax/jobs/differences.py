"""Restates links for people: differences, coverage, and a sentence or two of plain English."""

from collections.abc import Sequence

from vrnn_jax.explanation import Difference, Link, Sides, Text
from vrnn_jax.text.words import is_punctuation

_CLAUSES = {
    "opposite": "says the opposite ({b} for {a})",
    "changed": "changes {a} to {b}",
    "more_general": "is more general ({b} for {a})",
    "more_specific": "is more specific ({b} for {a})",
    "omitted": "leaves out {a}",
    "added": "adds {b}",
}
_MOST_CLAUSES, _MOST_CHARACTERS = 3, 60


def wordy(text: Text, chunks: Sequence[int]) -> tuple[int, ...]:
    """Those of `chunks` that are more than punctuation."""
    return tuple(i for i in chunks if not all(map(is_punctuation, text.chunks[i].text.split())))


def differences(
    a: Text, b: Text, links: Sequence[Link], unaligned: Sides[tuple[int, ...]]
) -> tuple[Difference, ...]:
    return (
        *(Difference(link.kind, a.phrase(link.a), b.phrase(link.b)) for link in links if link.kind),
        *(Difference("omitted", a.chunks[i].text, None) for i in wordy(a, unaligned.a)),
        *(Difference("added", None, b.chunks[i].text) for i in wordy(b, unaligned.b)),
    )


def coverage(words: Sequence[int], matched: Sequence[tuple[tuple[int, ...], Link]]) -> float:
    """`words` counts each chunk's words, and `matched` has each link with its chunks on this side."""
    earned = sum(
        words[i] * link.score / 5 for chunks, link in matched if link.type != "OPPO" for i in chunks
    )
    return round(earned / max(sum(words), 1), 3)


def _quoted(phrase: str | None) -> str:
    flat = " ".join((phrase or "").split())
    return f'"{flat if len(flat) <= _MOST_CHARACTERS else flat[: _MOST_CHARACTERS - 3] + "..."}"'


def summarise(a: Text, b: Text, links: Sequence[Link], unaligned: Sides[tuple[int, ...]]) -> str:
    found = [
        *differences(a, b, links, Sides((), ())),
        *(Difference("omitted", run, None) for run in a.runs(wordy(a, unaligned.a))),
        *(Difference("added", None, run) for run in b.runs(wordy(b, unaligned.b))),
    ]
    if not found:
        return "No difference in meaning was found."
    if not links:
        return "Nothing in B matches A."
    found.sort(key=lambda difference: list(_CLAUSES).index(difference.kind))
    clauses = [
        _CLAUSES[d.kind].format(a=_quoted(d.a), b=_quoted(d.b)) for d in found[:_MOST_CLAUSES]
    ]
    listed = clauses[0] if len(clauses) == 1 else f"{', '.join(clauses[:-1])} and {clauses[-1]}"
    more = len(found) - len(clauses)
    if more:
        return f"B {listed}. There {'is 1 more difference' if more == 1 else f'are {more} more differences'}."
    return f"B {listed}." + (
        " The rest matches." if any(link.kind is None for link in links) else ""
    )
