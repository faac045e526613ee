"""Evident typos: a non-word that is one slip away from a common word of the other text."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from rapidfuzz.distance import OSA

_SHORTEST, _SHORTEST_WITH_A_CAPITAL = 4, 8  # A short capitalised non-word is likely a name.
_LEAST_COUNT = 100  # Rare words have real neighbours that no dictionary lists.


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker  # Slow to load, and needed only for a near match.

    return SpellChecker()


def _is_slip(typed: str, meant: str) -> bool:
    # A first or last letter often carries meaning, as in "atypical" or a plural.
    if typed[0] != meant[0] or typed.rstrip("sd") == meant.rstrip("sd"):
        return False
    if OSA.distance(typed, meant, score_cutoff=1) != 1:
        return False
    return typed not in _dictionary() and _dictionary()[meant] >= _LEAST_COUNT


def corrections(own: Iterable[str], other: Iterable[str]) -> dict[str, str]:
    """For each of `own` words that is a typo, the word of `other` that was meant."""
    typed, offered = ({x for x in words if x.isalpha() and x.isascii()} for words in (own, other))
    candidates = sorted({x.lower() for x in offered} - {x.lower() for x in typed})
    lacking, found = {x.lower() for x in typed} - {x.lower() for x in offered}, {}
    for word in typed:
        shortest = _SHORTEST if word.islower() else _SHORTEST_WITH_A_CAPITAL
        if len(word) >= shortest and word.lower() in lacking and word[1:].islower():
            meant = [x for x in candidates if _is_slip(word.lower(), x)]
            if len(meant) == 1:
                found[word] = meant[0] if word.islower() else meant[0].capitalize()
    return found
