"""Words that are spelled nearly alike: evident typos, and look-alikes that are no typos."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from rapidfuzz.distance import OSA

_SHORTEST, _SHORTEST_WITH_A_CAPITAL = 4, 8  # A short capitalised non-word is likely a name.
# A rare word has real neighbours that no dictionary lists, as "aphasia" has "aphagia". Only letters
# that are swapped or doubled make no such neighbour.
_COMMON, _KNOWN = 5000, 100
_DOUBLED = re.compile(r"(.)\1")
_SHORTEST_LOOK_ALIKE, _LEAST_LIKENESS = 6, 0.74
_INFLECTION = re.compile(r"(?:ed|s|ing|ly)$")
_DIALECT = re.compile(r"(?<=[iy])[sz]|(?<=en)[cs]|(?<=o)u(?=r)|(?<=l)l|[ao](?=e)")


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker  # Slow to load, and needed only for a near match.

    return SpellChecker()


def is_word(word: str) -> bool:
    return word.lower() in _dictionary()


def _is_slip(typed: str, meant: str) -> bool:
    # A first or last letter often carries meaning, as in "atypical" or a plural.
    if typed[0] != meant[0] or typed.rstrip("sd") == meant.rstrip("sd"):
        return False
    if OSA.distance(typed, meant, score_cutoff=1) != 1:
        return False
    same_letters = sorted(_DOUBLED.sub(r"\1", typed)) == sorted(_DOUBLED.sub(r"\1", meant))
    return not is_word(typed) and _dictionary()[meant] >= (_KNOWN if same_letters else _COMMON)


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


def look_alikes(a: Sequence[str], b: Sequence[str]) -> list[tuple[int, int]]:
    """Places where a word gave way to one of much the same spelling, as "transferor" to "transferee".

    The networks take these for slips of the pen, though they are often other names or terms.
    """

    def lone(own: Sequence[str], other: Sequence[str]) -> list[tuple[int, str]]:
        known = {word.lower() for word in other}
        return [(i, x) for i, x in enumerate(own) if x.isalpha() and x.lower() not in known]

    def around(words: Sequence[str], i: int) -> set[tuple[int, str]]:
        return {(step, "".join(words[max(i + step, 0) : i + step + 1]).lower()) for step in (-1, 1)}

    seconds = lone(b, a)
    return [
        (i, j)
        for i, x in lone(a, b)
        for j, y in seconds
        if _look_alike(x, y) and around(a, i) & around(b, j)
    ]


def _look_alike(first: str, second: str) -> bool:
    shortest = _SHORTEST if first[0].isupper() and second[0].isupper() else _SHORTEST_LOOK_ALIKE
    x, y = first.lower(), second.lower()
    if min(len(x), len(y)) < shortest or OSA.normalized_similarity(x, y) < _LEAST_LIKENESS:
        return False
    x, y = (_DIALECT.sub("", _INFLECTION.sub("", word)) for word in (x, y))
    return not (x.startswith(y) or y.startswith(x))
