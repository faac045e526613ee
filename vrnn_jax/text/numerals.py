"""What a number is, in digits or in words. All code that compares figures gets them from here.

A numeral is the bare number: "1200", "10^3", "twenty-one", "two and a half". `quantities` adds what
stands around it, such as a unit, and `figures` adds its place in the user's text.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from text_to_num import alpha2digit

from vrnn_jax.text.language import (
    ENGLISH,
    cached_by_language,
    current_languages,
    is_english,
)

_WITH_NUMBER_WORDS = frozenset((ENGLISH, "de", "es", "fr", "it", "nl", "pt"))
# The bound keeps a hash or a long serial number from being taken for one amount.
_UNSIGNED = re.compile(r"\d{1,30}(?:\.\d{1,30})?")
_SIGNED = rf"-?(?:{_UNSIGNED.pattern}|\.\d{{1,30}})"
_NUMERAL = re.compile(
    rf"\+?(?P<first>{_SIGNED})(?:(?P<separator>[-:/])(?P<second>{_SIGNED}))?"
    r"-?(?P<suffix>[^\W\d_][\w/]*|\u00b0[CF]?|%)?"
)
_DIGIT = re.compile(r"\d")
_POWER = re.compile(r"(\d{1,3})\^(-?\d{1,2})")
_FRACTION = re.compile(r"(\d{1,3})/([1-9]\d{0,2})")
_WHOLE_AND_FRACTION = re.compile(rf"(\d{{1,6}}) {_FRACTION.pattern}")  # From 2½, one token.
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_MOST_WORDS = 8  # Of a number in words. Every shorter run is tried too, so this bounds the work.
_DECIMAL_PLACES = 20  # Of a fraction, so that a third is equal however it was worked out.
_MOST_WHOLE_DIGITS = 7  # Before a fraction: with its decimal places, they fit a Decimal's 28.

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_THOUSANDS_BEFORE_A_UNIT = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


class Numeral(NamedTuple):
    """A number among words, or two that one token joins, as in "4-6" and "9:30"."""

    digits: str  # All of it as one token in digits: "21st" for "twenty-first".
    values: tuple[Decimal, ...]
    separator: str  # The -, : or / between two values.
    suffix: str  # What is glued to its end, such as "kg", "%" or "th".
    stop: int  # The word after its last.


def without_thousands(token: str, before_a_unit: bool = False) -> str:
    """Turns "1,200" into "1200", and with `before_a_unit` "1,200kg" into "1200kg" too.

    The networks were trained on words that keep the comma before a unit.
    """
    return (_THOUSANDS_BEFORE_A_UNIT if before_a_unit else _THOUSANDS).sub("", token)


def numbers_within(word: str) -> tuple[float, ...]:
    """Every number in digits that a word holds, without its sign: 3 and 1 for "3-1", 4 for "A4"."""
    return tuple(map(float, _UNSIGNED.findall(word)))


@cached_by_language(20_000)
def may_be_a_numeral(word: str) -> bool:
    """A quick test: a text in which no word passes it has no numeral."""
    names_a_part = word.lower().rpartition("-")[2].removesuffix("s") in _PARTS
    return bool(_DIGIT.search(word) or in_digits(word) or names_a_part)


@cached_by_language(20_000)
def in_digits(phrase: str) -> str | None:
    """Turns "twenty one" into "21", and "third" into "3rd".

    None unless it is all one number, on which both languages agree: they may not on a billion.
    """
    readings = set()
    for language in _WITH_NUMBER_WORDS.intersection(current_languages()):
        if phrase.isascii() or (language != ENGLISH and not _DIGIT.search(phrase)):
            digits = alpha2digit(phrase.lower(), language, 0)
            if re.fullmatch(r"\d+(\.\d+|st|nd|rd|th)?", digits):
                readings.add(digits)
    return readings.pop() if len(readings) == 1 else None


def rounded(value: Decimal) -> Decimal:
    """The value with no more decimal places than a numeral keeps."""
    if int(value.as_tuple().exponent) >= -_DECIMAL_PLACES:
        return value  # To pad a large value with zeros would overflow.
    return round(value, _DECIMAL_PLACES)


def word_at(words: Sequence[str], i: int) -> str:
    """Word `i`, or "" beyond either end."""
    return words[i] if 0 <= i < len(words) else ""


def numeral_at(words: Sequence[str], start: int) -> Numeral | None:
    """The number that starts at that word: plain, a fraction, or both, as in "two and a half"."""
    if fraction := _fraction_in_words(words, start):
        return fraction
    whole = _plain_numeral(words, start)
    if not (whole and whole.digits.isdigit() and len(whole.digits) <= _MOST_WHOLE_DIGITS):
        return whole
    if word_at(words, whole.stop) == "and":
        fraction = _fraction_in_words(words, whole.stop + 1)
    else:
        fraction = _fraction_in_digits(words, whole.stop)
    if fraction:
        return _from_value(whole.values[0] + fraction.values[0], fraction.stop)
    return whole


def _from_digits(digits: str, stop: int) -> Numeral | None:
    match = _NUMERAL.fullmatch(digits)
    if not match:
        return None
    values = tuple(Decimal(part) for part in match.group("first", "second") if part)
    return Numeral(digits, values, match["separator"] or "", match["suffix"] or "", stop)


def _from_value(value: Decimal, stop: int) -> Numeral | None:
    if value != value.to_integral_value():
        value = rounded(value).normalize()
    return _from_digits(f"{value:f}", stop)


def _plain_numeral(words: Sequence[str], start: int) -> Numeral | None:
    word = word_at(words, start)
    if (power := _POWER.fullmatch(word)) and int(power[1]):
        return _from_value(Decimal(power[1]) ** int(power[2]), start + 1)
    if mixed := _WHOLE_AND_FRACTION.fullmatch(word):
        return _from_value(int(mixed[1]) + Decimal(mixed[2]) / Decimal(mixed[3]), start + 1)
    if not word[:1].isalpha():
        return _from_digits(word, start + 1)
    if word.lower() == "a" and (in_digits(word_at(words, start + 1)) or "").endswith("00"):
        return _plain_numeral(words, start + 1)  # "A hundred".
    if in_digits(word):
        for stop in range(min(start + _MOST_WORDS, len(words)), start, -1):
            if in_digits(words[stop - 1]) and (digits := in_digits(" ".join(words[start:stop]))):
                is_an_article = digits == "1" and not is_english() and word.lower() != "one"
                return None if is_an_article else _from_digits(digits, stop)
    return None


def _fraction_in_digits(words: Sequence[str], start: int) -> Numeral | None:
    """A fraction below one, as the "1/2" of "2 1/2"."""
    match = _FRACTION.fullmatch(word_at(words, start))
    if match and int(match[1]) < int(match[2]):
        return _from_value(Decimal(match[1]) / Decimal(match[2]), start + 1)
    return None


def _fraction_in_words(words: Sequence[str], start: int) -> Numeral | None:
    """As "a half" or "three-quarters". "A third" is left out, since it may be an ordinal."""
    word, following = word_at(words, start).lower(), word_at(words, start + 1)
    if word == "half":
        return _from_value(Decimal("0.5"), start + 2 if following in ("a", "an") else start + 1)
    count, hyphen, part = word.partition("-")
    if not hyphen:
        part = following.lower()
    denominator = _PARTS.get(part) or _PARTS.get(part.removesuffix("s"))
    if not (denominator and count.isalpha()):
        return None
    numerator = "1" if count == "a" and denominator in (2, 4) else in_digits(count)
    if numerator and numerator.isdigit() and int(numerator) < denominator:
        return _from_value(Decimal(numerator) / denominator, start + 1 if hyphen else start + 2)
    return None
