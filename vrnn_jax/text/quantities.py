"""Finds numbers, ranges, dates and times among words, and compares them as values."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from dateutil.parser import parserinfo
from text_to_num import alpha2digit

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
_NEGATIONS = frozenset(("not", "no", "n't", "never"))
# With one of these about, a different value may still follow: "over 60" gives "over 50".
HEDGES = _NEGATIONS | {
    "least",
    "most",
    "than",
    "over",
    "above",
    "under",
    "below",
    "up",
    "about",
    *"<>\u2264\u2265",
}
_FIGURE = r"-?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})"
_NUMERAL = re.compile(rf"\+?({_FIGURE})(?:([-:/])({_FIGURE}))?-?([^\W\d_][\w/]*|\u00b0[CF]?|%)?")
_DIGIT = re.compile(r"\d")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_DAY = re.compile(r"([0-3]?\d)(?:st|nd|rd|th)?")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
_LONGEST_IN_WORDS = 8
_POWER = re.compile(r"(\d{1,3})\^(-?\d{1,2})")
_FRACTION = re.compile(r"(\d{1,3})/([1-9]\d{0,2})")
_MIXED = re.compile(rf"(\d{{1,6}}) {_FRACTION.pattern}")  # From 2½, which is one token.
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10}
# What stands before a temperature, or after it, where grammar says which kind it is.
_LEVEL = re.compile(
    r"(?:\b(?:at|to|from|above|below|reach\w*|(?:it|temperature) (?:is|was|'s|of))|^)$"
)
_DIFFERENCE = re.compile(r"\b(?:by|(?:rise|increase|fall|drop|decrease|change|difference) of)$")
_COMPARED = re.compile(r"(?:\w+er than|warmer|hotter|cooler|colder|higher|lower)\b")
_ROUNDING = 0.02  # A conversion between units this close may be a rounded one.
_CALENDAR = parserinfo()


class Quantity(NamedTuple):
    start: int  # Tokens, without the comparator and without a unit that stands as a word.
    stop: int
    form: str  # number, ordinal, date or time; or the - : / between two figures.
    values: tuple[Any, ...]
    unit: str = ""  # Or whatever word follows.
    unit_tokens: int = 0
    comparator: str = ""
    comparator_tokens: int = 0
    is_money: bool = False  # Certainly so: £5 is, and "5 pounds" may be a weight.
    is_difference: bool | None = None  # Of a temperature, as against a level. None if unknown.


@lru_cache(20_000)
def _in_digits(words: str) -> str | None:
    digits = alpha2digit(words.lower(), "en", 0) if words.isascii() else ""
    return digits if re.fullmatch(r"\d+(\.\d+|st|nd|rd|th)?", digits) else None


def _at(words: Sequence[str], i: int) -> str:
    return words[i] if 0 <= i < len(words) else ""


def _numeral(words: Sequence[str], start: int) -> tuple[re.Match[str] | None, int]:
    """A number in digits or in words, and where it stops."""
    word = _at(words, start)
    if (power := _POWER.fullmatch(word)) and int(power[1]):
        return _as_numeral(Decimal(power[1]) ** int(power[2])), start + 1
    if mixed := _MIXED.fullmatch(word):
        return _as_numeral(int(mixed[1]) + Decimal(mixed[2]) / Decimal(mixed[3])), start + 1
    if not word[:1].isalpha():
        return _NUMERAL.fullmatch(word), start + 1
    if word.lower() == "a" and (_in_digits(_at(words, start + 1)) or "").endswith("00"):
        return _numeral(words, start + 1)
    if _in_digits(word):
        for stop in range(min(start + _LONGEST_IN_WORDS, len(words)), start, -1):
            if _in_digits(words[stop - 1]) and (digits := _in_digits(" ".join(words[start:stop]))):
                return _NUMERAL.fullmatch(digits), stop
    return None, start + 1


def _as_numeral(value: Decimal) -> re.Match[str] | None:
    return _NUMERAL.fullmatch(f"{round(value, 20).normalize() if value % 1 else value:f}")


def _names_a_part(word: str) -> bool:
    return word.lower().rpartition("-")[2].removesuffix("s") in _PARTS


def _fraction(words: Sequence[str], start: int, in_figures: bool) -> tuple[Decimal, int] | None:
    """As "a half" or "three-quarters", and where it stops. "A third" may be an ordinal."""
    word = _at(words, start).lower()
    if in_figures and (found := _FRACTION.fullmatch(word)) and int(found[1]) < int(found[2]):
        return Decimal(found[1]) / Decimal(found[2]), start + 1
    if word == "half":
        return Decimal("0.5"), start + 1 + (_at(words, start + 1) in ("a", "an"))
    count, hyphen, part = word.partition("-")
    part = part if hyphen else _at(words, start + 1).lower()
    parts = _PARTS.get(part) or _PARTS.get(part.removesuffix("s"))
    digits = "1" if count == "a" and parts in (2, 4) else count.isalpha() and _in_digits(count)
    if parts and digits and digits.isdigit() and int(digits) < parts:
        return Decimal(digits) / parts, start + (1 if hyphen else 2)
    return None


def _mixed_numeral(words: Sequence[str], start: int) -> tuple[re.Match[str] | None, int]:
    """A numeral, a fraction, or both: "two and a half", "2 1/2"."""
    if fraction := _fraction(words, start, in_figures=False):
        return _as_numeral(fraction[0]), fraction[1]
    whole, stop = _numeral(words, start)
    if whole and whole[0].isdigit() and len(whole[0]) < _LONGEST_IN_WORDS:
        joined = _at(words, stop) == "and"
        rest = _fraction(words, stop + joined, in_figures=True)
        if rest and joined != bool(_FRACTION.fullmatch(_at(words, stop + joined))):
            return _as_numeral(int(whole[0]) + rest[0]), rest[1]
    return whole, stop


def _date(words: Sequence[str], start: int) -> Quantity | None:
    if iso := _ISO_DATE.fullmatch(words[start]):
        return Quantity(start, start + 1, "date", tuple(map(int, iso.groups())))
    second = start + 1 + (_at(words, start + 1) == "of")
    for month_at, day_at in ((second, start), (start, start + 1)):
        name, day = _at(words, month_at).rstrip("."), _DAY.fullmatch(_at(words, day_at))
        if day and name[:1].isupper() and (month := _CALENDAR.month(name)):
            stop = max(month_at, day_at) + 1
            year_at = stop + (_at(words, stop) == ",")
            if re.fullmatch(r"\d{4}", year := _at(words, year_at)):
                return Quantity(start, year_at + 1, "date", (int(year), month, int(day[1])))
            return Quantity(start, stop, "date", (None, month, int(day[1])))
    return None


def _amount(words: Sequence[str], start: int) -> Quantity | None:
    negative = words[start].lower() == "minus" or (
        words[start] == "-" and bool(currency_of(_at(words, start + 1)))
    )
    currency = currency_of(_at(words, start + negative))
    found, stop = _mixed_numeral(words, start + negative + bool(currency))
    if not found:
        return None
    first, separator, second, unit = found.groups("")
    values = [Decimal(x) for x in (first, second) if x]
    if unit in _ORDINAL_ENDINGS:
        return Quantity(start, stop, "ordinal", tuple(values))
    scale = _in_digits(_at(words, stop)) if _at(words, stop).isalpha() else None
    if scale and re.fullmatch("100+", scale) and not unit:
        values, stop = [x * int(scale) for x in values], stop + 1
    elif currency and unit.lower() in _MONEY_SCALES:
        values, unit = [x * _MONEY_SCALES[unit.lower()] for x in values], ""
    values[0] *= -1 if negative else 1
    quantity = Quantity(start, stop, separator or "number", tuple(values), currency or unit)
    if quantity.unit:
        return _as_time(quantity._replace(is_money=bool(currency)))
    return _as_time(_with_unit(quantity, words))


def _with_unit(quantity: Quantity, words: Sequence[str]) -> Quantity:
    word, then = _at(words, quantity.stop), _at(words, quantity.stop + 1)
    if (word, then) == ("per", "cent"):
        return quantity._replace(unit="percent", unit_tokens=2)
    if word.lower() in ("degree", "degrees") and is_temperature(then):
        return quantity._replace(unit=then.lower(), unit_tokens=2)
    if word[:1].isalpha() or word[:1] in ("%", "\u00b0") or currency_of(word):
        money = currency_of(word)
        return quantity._replace(unit=money or word, unit_tokens=1, is_money=bool(money))
    return quantity


def _as_time(quantity: Quantity) -> Quantity:
    half = _CALENDAR.ampm(name) if len(name := quantity.unit.replace(".", "")) == 2 else None
    if half is None or quantity.form not in ("number", ":"):
        return quantity
    hour, minute = (*quantity.values, 0)[:2]
    stop = quantity.stop + quantity.unit_tokens
    return Quantity(quantity.start, stop, "time", (hour % 12 + 12 * half, minute))


def _as_range(low: Quantity, words: Sequence[str]) -> Quantity:
    """ "4 to 6" and "between 4 and 6" are "4-6", but "from 4 to 6" may be a change."""
    before, joint = _at(words, low.start - 1).lower(), _at(words, low.stop)
    between = (before, joint) == ("between", "and")
    if low.form == "number" and (
        between or (joint in ("to", "-") and before not in ("from", "by"))
    ):
        high = _amount(words, low.stop + 1) if low.stop + 1 < len(words) else None
        if high and high.form == "number" and (low.unit_tokens or low.unit in ("", high.unit)):
            return high._replace(
                start=low.start - between, form="-", values=low.values + high.values
            )
    return low


def _with_comparator(quantity: Quantity, words: Sequence[str], floor: int) -> Quantity:
    for start in range(max(quantity.start - 3, floor), quantity.start):
        sign = _COMPARATORS.get(tuple(word.lower() for word in words[start : quantity.start]))
        if sign and _NEGATIONS.isdisjoint(words[max(start - 3, 0) : start]):
            return quantity._replace(comparator=sign, comparator_tokens=quantity.start - start)
    return quantity


def _with_its_kind(quantity: Quantity, words: Sequence[str]) -> Quantity:
    if not is_temperature(quantity.unit):
        return quantity
    start, stop = quantity.start - quantity.comparator_tokens, quantity.stop + quantity.unit_tokens
    before = " ".join(words[max(start - 3, 0) : start]).lower()
    if _DIFFERENCE.search(before) or _COMPARED.match(" ".join(words[stop : stop + 2])):
        return quantity._replace(is_difference=True)
    is_level = _LEVEL.search(before) and (before or stop + 1 >= len(words))
    return quantity._replace(is_difference=False if is_level else None)


def find_quantities(words: Sequence[str]) -> list[Quantity]:
    if not any(_DIGIT.search(word) or _in_digits(word) or _names_a_part(word) for word in words):
        return []
    found, at, floor = list[Quantity](), 0, 0
    while at < len(words):
        if quantity := _date(words, at) or _amount(words, at):
            bounded = _with_comparator(_as_range(quantity, words), words, floor)
            found.append(_with_its_kind(bounded, words))
            at = floor = found[-1].stop
        else:
            at += 1
    return found


def same_unit(x: Quantity, y: Quantity) -> bool:
    return plain_unit(x.unit) == plain_unit(y.unit)


def _as_number(x: Quantity) -> Quantity:
    """3/4 beside 0.75 is a fraction. Beside 6/8 it may be a date or a score."""
    if x.form == "/" and x.values[1]:
        return x._replace(form="number", values=(round(x.values[0] / x.values[1], 20),))
    return x


def same_value(x: Quantity, y: Quantity) -> bool | None:
    """None where the two can't be compared, as for a date and a sum, or metres and apples."""
    if {x.form, y.form} == {"/", "number"}:
        x, y = _as_number(x), _as_number(y)
        if x.form == y.form and same_unit(x, y) and x.values != y.values:
            return False if _gap(float(x.values[0]), y.values[0]) > _ROUNDING else None
    if x.form != y.form:
        return None
    if x.form == "date":
        shared = [(p, q) for p, q in zip(x.values, y.values, strict=True) if p and q]
        return x.values == y.values or (None if all(p == q for p, q in shared) else False)
    if same_unit(x, y):
        return x.values == y.values
    if {plain_unit(x.unit), plain_unit(y.unit)} <= currencies():
        return False
    if not (x.unit and y.unit):
        return None
    x, y = sorted((x, y), key=lambda quantity: (quantity.is_money, quantity.unit))
    if y.is_money:
        return False if converted(Decimal(1), x.unit, "kg") else None
    kinds = {x.is_difference, y.is_difference} - {None} or {False, True}
    verdicts = {_same_amount(x, y, bool(kind)) for kind in kinds}
    return verdicts.pop() if len(verdicts) == 1 else None


def is_rounding(short: Quantity, full: Quantity) -> bool:
    """As 1.2 million is of 1,203,455."""
    if not (short.form == full.form == "number" and same_unit(short, full)):
        return False
    last_digit = Decimal(10) ** short.values[0].normalize().as_tuple().exponent
    return 0 < abs(short.values[0] - full.values[0]) <= last_digit / 2


def _gap(p: float, q: Decimal) -> float:
    if not q:  # 32°F is 0°C but for rounding.
        return float(abs(p) > 1e-12)
    return abs(p - float(q)) / max(abs(p), abs(float(q)))


def _same_amount(x: Quantity, y: Quantity, difference: bool) -> bool | None:
    values = (converted(value, x.unit, y.unit, difference) for value in x.values)
    gaps = [_gap(p, q) for p, q in zip(values, y.values, strict=True) if p is not None]
    if not gaps or 1e-9 < max(gaps) < _ROUNDING:
        return None
    return max(gaps) <= 1e-9
