"""Amounts, ranges, dates and times: numerals with the words that give them their meaning.

`find_quantities` finds them among a text's words, and `same_value` compares two of them.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from dateutil.parser import parserinfo

from vrnn_jax.text.language import ENGLISH, current_languages, is_english
from vrnn_jax.text.locales import month_named, puts_the_day_first, scale_named
from vrnn_jax.text.numerals import in_digits, may_be_a_numeral, numeral_at, rounded, word_at
from vrnn_jax.text.units import converted, currencies, currency_of, is_temperature, plain_unit

_COMPARATORS = {
    tuple(phrase.split()): sign
    for sign, phrases in {
        ">=": "at least|no less than|not less than|no fewer than|a minimum of|\u2265|> =",
        "<=": "at most|no more than|not more than|up to|a maximum of|\u2264|< =",
        ">": "more than|greater than|over|above|>",
        "<": "less than|fewer than|under|below|<",
    }.items()
    for phrase in phrases.split("|")
}
_LONGEST_COMPARATOR = max(map(len, _COMPARATORS))
NEGATIONS = frozenset(("not", "no", "n't", "never"))
_LOOK_BACK = 3  # Words in which to look for a negation, or for "a rise of".

_CALENDAR = parserinfo()
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_DAY_FIRST = re.compile(r"([0-3]?\d)([./-])([01]?\d)\2(\d{4})")
_DAY = re.compile(r"([0-3]?\d)(?:st|nd|rd|th|er|o)?")
_JOINTS_OF_A_DATE = ("of", ".", "de")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}

_LONGEST_LEAD = 3  # Tokens of a quantity before its numeral, as in "minus $ a hundred".
_LONGEST_BRACKET = 5  # Tokens, as in "($5 million)".
_LONGEST_LABEL = 3  # Digits, of an item's number or an area code.
_BEFORE_A_VALUE = frozenset(": = is are was were be been of to from at totalled totaled".split())
_AFTER_A_VALUE = frozenset(["", *". , ; in for per compared against versus".split()])
_NO_AMOUNT = re.compile(r"\d|0\d+|(?:1[89]|20)\d\d")
_NEGATIVE_AMOUNTS = ("loss", "losses", "deficit")

# Where grammar says whether a temperature is a level or a difference.
_BEFORE_A_LEVEL = re.compile(
    r"(?:\b(?:at|to|from|above|below|reach\w*|(?:it|temperature) (?:is|was|'s|of))|^)$"
)
_BEFORE_A_DIFFERENCE = re.compile(
    r"\b(?:by|(?:rise|increase|fall|drop|decrease|change|difference) of)$"
)
_AFTER_A_DIFFERENCE = re.compile(r"(?:\w+er than|warmer|hotter|cooler|colder|higher|lower)\b")

_ROUNDING_GAP = 0.02  # A conversion between units this close may be a rounded one.
_FLOAT_GAP = 1e-9  # A gap this small comes from floating point, and not from the texts.
_FLOAT_ZERO = 1e-12  # Likewise around zero: 32°F does not convert to exactly 0°C.


class Quantity(NamedTuple):
    """An amount, an ordinal, a date, a time or a range, and the words that it takes up."""

    start: int  # Tokens, without the comparator and without a unit that stands as a word.
    stop: int
    form: str  # "number", "ordinal", "date" or "time"; or the -, : or / between two numbers.
    values: tuple[Any, ...]  # Decimals; but of a date, its year (or None), month and day.
    unit: str = ""  # Or whatever word follows.
    unit_tokens: int = 0
    comparator: str = ""  # ">=" for "at least".
    comparator_tokens: int = 0
    is_money: bool = False  # Certainly so: £5 is, and "5 pounds" may be a weight.
    is_difference: bool | None = None  # Of a temperature, as against a level. None if unknown.


def find_quantities(words: Sequence[str]) -> list[Quantity]:
    """The quantities among plain words, from left to right and without overlaps."""
    numerals = [at for at, word in enumerate(words) if may_be_a_numeral(word)]
    starts = {at for last in numerals for at in range(max(last - _LONGEST_LEAD, 0), last + 1)}
    quantities: list[Quantity] = []
    for at in sorted(starts):
        first_free = quantities[-1].stop if quantities else 0
        if at < first_free:
            continue
        if quantity := _date_at(words, at) or _negative_at(words, at) or _amount_at(words, at):
            quantity = _with_comparator(_as_range(quantity, words), words, first_free)
            quantities.append(_as_level_or_difference(quantity, words))
    return quantities


def _date_at(words: Sequence[str], start: int) -> Quantity | None:
    """As "2024-03-05", "5th of March", "March 5, 2024" or "5. März"."""
    if date := _date_in_digits(words[start]):
        return Quantity(start, start + 1, "date", date)
    joints = ("of",) if is_english() else _JOINTS_OF_A_DATE
    after_day = start + 2 if word_at(words, start + 1) in joints else start + 1
    orders = [(after_day, start)]
    if ENGLISH in current_languages():
        orders.append((start, start + 1))
    for month_at, day_at in orders:
        day = _DAY.fullmatch(word_at(words, day_at))
        if day and (month := month_named(word_at(words, month_at).rstrip("."))):
            stop = max(month_at, day_at) + 1
            is_joined = word_at(words, stop) in ((",",) if is_english() else (",", "de", "del"))
            year_at = stop + 1 if is_joined else stop
            if re.fullmatch(r"\d{4}", year := word_at(words, year_at)):
                return Quantity(start, year_at + 1, "date", (int(year), month, int(day[1])))
            return Quantity(start, stop, "date", (None, month, int(day[1])))
    return None


def _date_in_digits(word: str) -> tuple[int, ...] | None:
    """Its year, month and day, if the order of those is certain."""
    if iso := _ISO_DATE.fullmatch(word):
        return tuple(map(int, iso.groups()))
    if is_english() or not (date := _DAY_FIRST.fullmatch(word)):
        return None
    day, sign, month, year = date.groups()
    # English has no dates with stops, so those are the other language's.
    readers = [x for x in current_languages() if x != ENGLISH or sign != "."]
    is_certain = int(month) <= 12 and all(map(puts_the_day_first, readers))
    return (int(year), int(month), int(day)) if is_certain else None


def _amount_at(words: Sequence[str], start: int) -> Quantity | None:
    """A numeral with its sign, currency, scale and unit, as in "minus $3 million"."""
    is_negative = words[start].lower() == "minus" or (
        words[start] == "-" and currency_of(word_at(words, start + 1)) is not None
    )
    after_sign = start + 1 if is_negative else start
    currency = currency_of(word_at(words, after_sign))
    numeral = numeral_at(words, after_sign + 1 if currency else after_sign)
    if numeral is None:
        return None
    if numeral.suffix in _ORDINAL_ENDINGS:
        return Quantity(start, numeral.stop, "ordinal", numeral.values)

    values, stop = list(numeral.values), numeral.stop
    if not numeral.suffix and (scale := _scale_of(word_at(words, stop))):
        values = [value * scale for value in values]
        stop += 1
    elif currency and (scale := _MONEY_SCALES.get(numeral.suffix.lower())):
        values = [value * scale for value in values]
    values[0] *= -1 if is_negative else 1
    form = numeral.separator or "number"
    unit = currency or numeral.suffix
    quantity = Quantity(start, stop, form, tuple(values), unit, is_money=currency is not None)
    return _as_time(quantity if unit else _with_unit(quantity, words))


def _negative_at(words: Sequence[str], start: int) -> Quantity | None:
    """An amount whose brackets are its minus, as in "$(500) million" and "was ($0.12)"."""
    opening = start + 1 if currency_of(words[start]) else start
    if word_at(words, opening) != "(" or ")" not in words[opening : opening + _LONGEST_BRACKET]:
        return None
    closing = words.index(")", opening)
    inside = words[opening + 1 : closing]
    bare = [*words[start:opening], *inside, *words[closing + 1 : closing + 3]]
    amount = _amount_at(bare, 0) if inside and inside[0][:1] not in "+-" else None
    if not amount or amount.form != "number" or not any(word[:1].isdigit() for word in inside):
        return None
    n_enclosed = closing - start - 1
    has_sign_inside = amount.stop + 1 == n_enclosed and inside[-1] == "%"
    if amount.stop < n_enclosed and not has_sign_inside:
        return None
    takes_more = amount.stop > n_enclosed or (amount.unit == "%" and not has_sign_inside)
    if not (opening > start or takes_more or _stands_for_a_value(words, opening, closing)):
        return None
    # "A loss of $(5)" says twice that it is negative, and is "a loss of $5".
    is_said = word_at(words, start - 2).lower() in _NEGATIVE_AMOUNTS and words[start - 1] != ":"
    values = amount.values if is_said else (-amount.values[0],)
    stop = start + max(amount.stop, n_enclosed) + 2
    unit_tokens = 0 if has_sign_inside else amount.unit_tokens
    return amount._replace(start=start, stop=stop, values=values, unit_tokens=unit_tokens)


def _stands_for_a_value(words: Sequence[str], opening: int, closing: int) -> bool:
    """Whether the sentence needs the bracket, which an aside such as "the fee ($5) is" is not.

    A whole number may still be a year, an item's or equation's number, or an area code.
    """
    before, after = word_at(words, opening - 1).lower(), word_at(words, closing + 1).lower()
    is_the_whole_text = opening == 0 and list(words[closing + 1 :]) in ([], ["."])
    if not (before in _BEFORE_A_VALUE or is_the_whole_text):
        return False
    inside = "".join(words[opening + 1 : closing])
    if inside[0].isdigit() and re.search(r"[^\W\d]\d", inside):  # A formula or a code.
        return False
    if not inside.isdigit():
        is_a_clause = inside.replace(".", "").isdigit() and after not in _AFTER_A_VALUE
        return not is_a_clause
    is_too_long_for_a_label = len(inside) > _LONGEST_LABEL and not after[:1].isdigit()
    return (after in _AFTER_A_VALUE or is_too_long_for_a_label) and not _NO_AMOUNT.fullmatch(inside)


def _scale_of(word: str) -> int | None:
    """The value of "hundred", "thousand", "million" and so on."""
    digits = in_digits(word) if word.isalpha() else None
    return int(digits) if digits and re.fullmatch("100+", digits) else scale_named(word)


def _with_unit(quantity: Quantity, words: Sequence[str]) -> Quantity:
    word, next_word = word_at(words, quantity.stop), word_at(words, quantity.stop + 1)
    if (word, next_word) == ("per", "cent"):
        return quantity._replace(unit="percent", unit_tokens=2)
    if word.lower() in ("degree", "degrees") and is_temperature(next_word):
        return quantity._replace(unit=next_word.lower(), unit_tokens=2)
    if currency := currency_of(word):
        return quantity._replace(unit=currency, unit_tokens=1, is_money=True)
    if word[:1].isalpha() or word[:1] in ("%", "\u00b0"):
        return quantity._replace(unit=word, unit_tokens=1)
    return quantity


def _as_time(quantity: Quantity) -> Quantity:
    """Turns "3 p.m." into a time on the 24-hour clock, and leaves other amounts alone."""
    name = quantity.unit.replace(".", "")
    half_of_day = _CALENDAR.ampm(name) if len(name) == 2 else None
    if half_of_day is None or quantity.form not in ("number", ":"):
        return quantity
    hour, minute = (*quantity.values, 0)[:2]
    stop = quantity.stop + quantity.unit_tokens
    return Quantity(quantity.start, stop, "time", (hour % 12 + 12 * half_of_day, minute))


def _as_range(low: Quantity, words: Sequence[str]) -> Quantity:
    """Reads "4 to 6" and "between 4 and 6" as "4-6". "From 4 to 6" may be a change, so it stays."""
    before, joint = word_at(words, low.start - 1).lower(), word_at(words, low.stop)
    is_between = (before, joint) == ("between", "and")
    is_joined = is_between or (joint in ("to", "-") and before not in ("from", "by"))
    if low.form != "number" or not is_joined or low.stop + 1 >= len(words):
        return low
    high = _amount_at(words, low.stop + 1)
    if high and high.form == "number" and (low.unit_tokens or low.unit in ("", high.unit)):
        start = low.start - 1 if is_between else low.start
        return high._replace(start=start, form="-", values=low.values + high.values)
    return low


def _with_comparator(quantity: Quantity, words: Sequence[str], first_free: int) -> Quantity:
    """Takes in the longest phrase such as "at least" that stands before it and is not negated."""
    for start in range(max(quantity.start - _LONGEST_COMPARATOR, first_free), quantity.start):
        sign = _COMPARATORS.get(tuple(word.lower() for word in words[start : quantity.start]))
        if sign and NEGATIONS.isdisjoint(words[max(start - _LOOK_BACK, 0) : start]):
            return quantity._replace(comparator=sign, comparator_tokens=quantity.start - start)
    return quantity


def _as_level_or_difference(quantity: Quantity, words: Sequence[str]) -> Quantity:
    if not is_temperature(quantity.unit):
        return quantity
    start = quantity.start - quantity.comparator_tokens
    stop = quantity.stop + quantity.unit_tokens
    before = " ".join(words[max(start - _LOOK_BACK, 0) : start]).lower()
    after = " ".join(words[stop : stop + 2])
    if _BEFORE_A_DIFFERENCE.search(before) or _AFTER_A_DIFFERENCE.match(after):
        return quantity._replace(is_difference=True)
    ends_the_text = stop + 1 >= len(words)
    if _BEFORE_A_LEVEL.search(before) and (before or ends_the_text):
        return quantity._replace(is_difference=False)
    return quantity


def same_unit(a: Quantity, b: Quantity) -> bool:
    return plain_unit(a.unit) == plain_unit(b.unit)


def same_value(a: Quantity, b: Quantity) -> bool | None:
    """Whether two quantities are equal, after a conversion of units if need be.

    None where that can't be told: for a date and a sum, for metres and apples, or where one may be
    a rounded conversion of the other.
    """
    if {a.form, b.form} == {"/", "number"}:
        a, b = _as_fraction(a), _as_fraction(b)
        if a.form == b.form and same_unit(a, b) and a.values != b.values:
            return False if _gap(float(a.values[0]), b.values[0]) > _ROUNDING_GAP else None
    if a.form != b.form:
        return None
    if a.form == "date":
        return _same_date(a, b)
    if same_unit(a, b):
        return a.values == b.values
    return _same_in_other_units(a, b)


def is_rounding(short: Quantity, full: Quantity) -> bool:
    """Whether `short` is `full` with fewer digits, as 1.2 million is of 1,203,455."""
    if not (short.form == full.form == "number" and same_unit(short, full)):
        return False
    last_digit = Decimal(10) ** short.values[0].normalize().as_tuple().exponent
    return 0 < abs(short.values[0] - full.values[0]) <= last_digit / 2


def _as_fraction(quantity: Quantity) -> Quantity:
    """3/4 beside 0.75 is a fraction. Beside 6/8 it may be a date or a score."""
    if quantity.form == "/" and quantity.values[1]:
        value = rounded(quantity.values[0] / quantity.values[1])
        return quantity._replace(form="number", values=(value,))
    return quantity


def _same_date(a: Quantity, b: Quantity) -> bool | None:
    """None if they agree but only one has a year."""
    if a.values == b.values:
        return True
    parts = zip(a.values, b.values, strict=True)
    return False if any(in_a and in_b and in_a != in_b for in_a, in_b in parts) else None


def _same_in_other_units(a: Quantity, b: Quantity) -> bool | None:
    if {plain_unit(a.unit), plain_unit(b.unit)} <= currencies():
        return False
    if not (a.unit and b.unit):
        return None
    # In a fixed order, so that the answer does not depend on which text is first.
    a, b = sorted((a, b), key=lambda quantity: (quantity.is_money, quantity.unit))
    if b.is_money:
        is_a_weight = converted(Decimal(1), a.unit, "kg")
        return False if is_a_weight else None
    # A temperature that may be a level or a difference is settled only if both give one answer.
    senses = {a.is_difference, b.is_difference} - {None} or {False, True}
    answers = {_same_when_converted(a, b, bool(is_difference)) for is_difference in senses}
    return answers.pop() if len(answers) == 1 else None


def _same_when_converted(a: Quantity, b: Quantity, is_difference: bool) -> bool | None:
    gaps = []
    for value, target in zip(a.values, b.values, strict=True):
        if (in_unit_of_b := converted(value, a.unit, b.unit, is_difference)) is not None:
            gaps.append(_gap(in_unit_of_b, target))
    if not gaps or _FLOAT_GAP < max(gaps) < _ROUNDING_GAP:
        return None
    return max(gaps) <= _FLOAT_GAP


def _gap(value: float, target: Decimal) -> float:
    """Their difference, as a share of the larger."""
    if not target:
        return 1.0 if abs(value) > _FLOAT_ZERO else 0.0
    return abs(value - float(target)) / max(abs(value), abs(float(target)))
