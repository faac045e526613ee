"""Words that are spelled nearly alike: evident typos, and look-alikes that are no typos."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from vrnn_jax.text.language import is_english

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_SHORTEST_TYPO = 4  # Letters. A shorter non-word is likely an abbreviation.
_SHORTEST_CAPITALISED_TYPO = 8  # A shorter one is likely a name.
# How often the dictionary must have counted the word that was meant. A rare word has real
# neighbours that no dictionary lists, as "aphasia" has "aphagia".
_LEAST_COUNT = 5000
_LEAST_COUNT_WITH_SAME_LETTERS = 100  # Swapped or doubled letters make no such neighbour.
_DOUBLED = re.compile(r"(.)\1")

_SHORTEST_LOOK_ALIKE = 6  # Letters. Many shorter words are one letter apart by chance.
_SHORTEST_LOOK_ALIKE_NAME = 4
_LEAST_SIMILARITY = 0.74  # One letter in four may differ.
_INFLECTION = re.compile(r"(?:ed|s|ing|ly)$")
_DIALECT = re.compile(r"(?<=[iy])[sz]|(?<=en)[cs]|(?<=o)u(?=r)|(?<=l)l|[ao](?=e)")


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker  # Slow to load, and needed only for a near match.

    return SpellChecker()


def is_word(word: str) -> bool:
    """Whether the English dictionary has it."""
    return word.lower() in _dictionary()


def _is_slip(typed: str, meant: str) -> bool:
    # A first or last letter often carries meaning, as in "atypical" or a plural.
    if typed[0] != meant[0] or typed.rstrip("sd") == meant.rstrip("sd"):
        return False
    if OSA.distance(typed, meant, score_cutoff=1) != 1:
        return False
    same_letters = sorted(_DOUBLED.sub(r"\1", typed)) == sorted(_DOUBLED.sub(r"\1", meant))
    least_count = _LEAST_COUNT_WITH_SAME_LETTERS if same_letters else _LEAST_COUNT
    return not is_word(typed) and _dictionary()[meant] >= least_count


def corrections(words: Iterable[str], other: Iterable[str]) -> dict[str, str]:
    """For each of `words` that is a typo, the word of `other` that was meant."""
    if not is_english():
        return {}
    typed = {word for word in words if word.isalpha() and word.isascii()}
    offered = {word.lower() for word in other if word.isalpha() and word.isascii()}
    candidates = offered - {word.lower() for word in typed}
    corrected = {}
    for word in typed:
        shortest = _SHORTEST_TYPO if word.islower() else _SHORTEST_CAPITALISED_TYPO
        if len(word) >= shortest and word.lower() not in offered and word[1:].islower():
            meant = [candidate for candidate in candidates if _is_slip(word.lower(), candidate)]
            if len(meant) == 1:
                corrected[word] = meant[0] if word.islower() else meant[0].capitalize()
    return corrected


def look_alikes(a: Sequence[str], b: Sequence[str]) -> list[tuple[int, int]]:
    """Places where a word gave way to one of much the same spelling, as "transferor" to "transferee".

    The networks take these for slips of the pen, though they are often other names or terms.
    """
    if not is_english():
        return []
    lone_in_b = _lone_words(b, a)
    return [
        (i, j)
        for i in _lone_words(a, b)
        for j in lone_in_b
        if _look_alike(a[i], b[j]) and _neighbours(a, i) & _neighbours(b, j)
    ]


def _lone_words(words: Sequence[str], other: Sequence[str]) -> list[int]:
    """The places of the words that the other text lacks."""
    known = {word.lower() for word in other}
    return [i for i, word in enumerate(words) if word.isalpha() and word.lower() not in known]


def _neighbours(words: Sequence[str], i: int) -> set[tuple[str, str]]:
    before = words[i - 1] if i > 0 else ""
    after = words[i + 1] if i + 1 < len(words) else ""
    return {("before", before.lower()), ("after", after.lower())}


def _look_alike(a: str, b: str) -> bool:
    """Forms of one word do not count, nor do its British and American spellings."""
    are_names = a[0].isupper() and b[0].isupper()
    shortest = _SHORTEST_LOOK_ALIKE_NAME if are_names else _SHORTEST_LOOK_ALIKE
    a, b = a.lower(), b.lower()
    if min(len(a), len(b)) < shortest or OSA.normalized_similarity(a, b) < _LEAST_SIMILARITY:
        return False
    stem_a, stem_b = (_DIALECT.sub("", _INFLECTION.sub("", word)) for word in (a, b))
    return not (stem_a.startswith(stem_b) or stem_b.startswith(stem_a))
