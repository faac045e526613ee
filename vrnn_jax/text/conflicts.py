"""What it is for two texts to have different figures. No other module decides that.

`compare_quantities` is the definition. It pairs each quantity with an equal one in the other text;
of those left over, two that stand in each other's place and certainly differ are a conflict.
`readings` puts the result into `Reading.conflicts`, from which the networks and the jobs take it.

`have_other_digits` is a blunter test, for two chunks that the aligner might link. There it does not
matter whether the numbers count the same thing: "4 dead" is no equivalent of "12 soldiers", though
the two are no conflict.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from vrnn_jax.text.language import current_languages
from vrnn_jax.text.numerals import numbers_within
from vrnn_jax.text.quantities import NEGATIONS, Quantity, find_quantities, same_unit, same_value
from vrnn_jax.text.words import plain_form

_MOST_UNMATCHED = 12  # Beyond this the texts are too far apart to say which answers which.
_HEDGES = NEGATIONS | set(
    "least most than over above under below up about < > \u2264 \u2265".split()
)
_MAY_BE_NO_NUMBER = ("one", "first", "second")  # As in "one may" and "a second later".


class Counterparts(NamedTuple):
    """Tokens of each of two texts, that stand in each other's place."""

    a: Sequence[int]
    b: Sequence[int]


class QuantityComparison(NamedTuple):
    a: list[str]  # Each text's words, with equal quantities spelled alike.
    b: list[str]
    conflicts: list[Counterparts]


def compare_quantities(a: Sequence[str], b: Sequence[str]) -> QuantityComparison:
    """Spells alike the equal quantities among two texts' plain words, and finds those that differ."""
    a, b = list(a), list(b)
    conflicts = []
    equal, only_in_a, only_in_b = _pair_equals(find_quantities(a), find_quantities(b))
    for in_a, in_b in equal:
        if in_a.comparator and in_b.comparator:
            comparators = Counterparts(_comparator_tokens(in_a), _comparator_tokens(in_b))
            if in_a.comparator == in_b.comparator:
                _spell_alike(a, b, comparators)
            else:
                conflicts.append(comparators)
        if not _may_be_labels(a[in_a.start], b[in_b.start], in_a, in_b):
            _spell_alike(a, b, _value_tokens(in_a, in_b))
    for in_a, in_b in _pair_by_place(only_in_a, only_in_b):
        if a[in_a.start].lower() in _MAY_BE_NO_NUMBER or b[in_b.start].lower() in _MAY_BE_NO_NUMBER:
            continue
        if same_value(in_a, in_b) is False and not _may_be_one_figure(in_a, in_b):
            conflicts.append(_value_tokens(in_a, in_b))
    return QuantityComparison(a, b, conflicts)


def _may_be_one_figure(a: Quantity, b: Quantity) -> bool:
    """A figure such as 1.250 that a translation has copied may be meant in either notation."""
    if not (current_languages().differ and a.form == b.form == "number"):
        return False
    low, high = sorted((abs(a.values[0]), abs(b.values[0])))
    return bool(low.as_tuple().exponent == -3 and high == 1000 * low)


def is_hedged(words: Iterable[str]) -> bool:
    """Whether one text may follow from another despite a conflict, as "over 50" from "over 60"."""
    return not _HEDGES.isdisjoint(map(str.lower, words))


def digits_of(tokens: Iterable[str]) -> set[float]:
    """The numbers that some tokens hold in digits, for `have_other_digits`."""
    return {number for token in tokens for number in _numbers_in_token(token)}


def have_other_digits(a: set[float], b: set[float]) -> bool:
    """Whether each of two phrases has a number that the other lacks."""
    return bool(a - b and b - a)


@lru_cache(20_000)
def _numbers_in_token(token: str) -> tuple[float, ...]:
    return numbers_within(plain_form(token))


def _pair_equals(
    a: list[Quantity], b: list[Quantity]
) -> tuple[list[tuple[Quantity, Quantity]], list[Quantity], list[Quantity]]:
    """The pairs of equal value, and what is left of each side. Those in one unit go first."""
    pairs = []
    a, b = list(a), list(b)
    for may_convert in (False, True):
        if may_convert and max(len(a), len(b)) > _MOST_UNMATCHED:
            break
        for in_a in list(a):
            equals = [
                in_b
                for in_b in b
                if (may_convert or same_unit(in_a, in_b)) and same_value(in_a, in_b)
            ]
            if equals:
                partner = min(equals, key=lambda in_b: in_b.comparator != in_a.comparator)
                pairs.append((in_a, partner))
                a.remove(in_a)
                b.remove(partner)
    return pairs, a, b


def _pair_by_place(a: list[Quantity], b: list[Quantity]) -> list[tuple[Quantity, Quantity]]:
    """Of quantities without an equal, those that stand in each other's place.

    If the texts have as many, they answer each other in order. Otherwise only a unit can tell.
    """
    if max(len(a), len(b)) > _MOST_UNMATCHED:
        return []
    a, b = _without_moved(a, b), _without_moved(b, a)
    if len(a) == len(b):
        return list(zip(a, b, strict=True))
    in_one_unit = [
        (in_a, in_b)
        for in_a in _without_denominators(a)
        for in_b in _without_denominators(b)
        if in_a.unit and same_unit(in_a, in_b)
    ]
    return in_one_unit if len(in_one_unit) == 1 else []


def _without_moved(quantities: list[Quantity], others: list[Quantity]) -> list[Quantity]:
    """Drops those whose number the other text has too, only with another word after it."""

    def has_moved(quantity: Quantity) -> bool:
        return any(
            quantity.values == other.values and same_value(quantity, other) is None
            for other in others
        )

    return [quantity for quantity in quantities if not has_moved(quantity)]


def _without_denominators(quantities: list[Quantity]) -> list[Quantity]:
    """Drops the four of "one in four" or "one out of four", which may be the other text's quarter."""

    def is_denominator(quantity: Quantity) -> bool:
        return any(
            earlier.unit in ("in", "of", "out") and 0 < quantity.start - earlier.stop <= 2
            for earlier in quantities
        )

    return [quantity for quantity in quantities if not is_denominator(quantity)]


def _spell_alike(a: list[str], b: list[str], places: Counterparts) -> None:
    """Gives both texts, in place, the shorter of their two spellings. Spare tokens become ""."""
    spellings = [a[i] for i in places.a], [b[j] for j in places.b]
    shorter = min(spellings, key=lambda spelling: (len(spelling), spelling))
    for words, tokens in ((a, places.a), (b, places.b)):
        for n, token in enumerate(tokens):
            words[token] = shorter[n] if n < len(shorter) else ""


def _comparator_tokens(quantity: Quantity) -> range:
    return range(quantity.start - quantity.comparator_tokens, quantity.start)


def _value_tokens(a: Quantity, b: Quantity) -> Counterparts:
    """With their units. A following word that both share is left out: it may be no unit at all."""
    if a.unit == b.unit and a.unit_tokens == b.unit_tokens:
        return Counterparts(range(a.start, a.stop), range(b.start, b.stop))
    return Counterparts(
        range(a.start, a.stop + a.unit_tokens), range(b.start, b.stop + b.unit_tokens)
    )


def _may_be_labels(word_a: str, word_b: str, a: Quantity, b: Quantity) -> bool:
    """Whether zeros may tell two equal values apart: version 3.10 and 3.1, agent 007 and 7."""
    are_bare = all(re.fullmatch(r"[\d.]+", word) for word in (word_a, word_b))
    is_padded = are_bare and word_a != word_b and word_a.strip("0.") == word_b.strip("0.")
    return is_padded and a.values == b.values and a.unit != "%"
