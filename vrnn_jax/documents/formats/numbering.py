"""Counts the items of automatic lists."""

import re
from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from roman_numerals import MAX, RomanNumeral

from vrnn_jax.documents.markers import BULLET

LEVELS = 10
_MOST_LETTERS = 26 * 30


class ListLevel(NamedTuple):
    pattern: str = BULLET  # As in "%1.%2", where %2 is the count of the second level.
    kind: str = "1"  # Or a, A, i or I.
    start: int = 1


def counter(value: int, kind: str) -> str:
    if kind in ("a", "A") and 0 < value < _MOST_LETTERS:
        return chr(ord(kind) + (value - 1) % 26) * ((value - 1) // 26 + 1)
    if kind in ("i", "I") and 0 < value <= MAX:
        numeral = RomanNumeral(value)
        return numeral.to_lowercase() if kind == "i" else numeral.to_uppercase()
    return str(value)


class Counters:
    def __init__(self) -> None:
        self._counts = defaultdict[Hashable, dict[int, int]](dict)

    def restart(self, series: Hashable, level: int) -> None:
        self._counts[series].pop(level, None)

    def next_number(self, series: Hashable, levels: dict[int, ListLevel], level: int) -> str:
        own, counts = levels.get(level, ListLevel()), self._counts[series]
        counts[level] = counts.get(level, own.start - 1) + 1
        for deeper in [x for x in counts if x > level]:
            del counts[deeper]

        def count(found: re.Match[str]) -> str:
            other = levels.get(n := int(found[1]) - 1, ListLevel())
            return counter(counts.setdefault(n, other.start), other.kind)

        return re.sub(r"%(10|[1-9])", count, own.pattern).strip()
