"""Finds numbers, ranges, dates and times among words, and compares them as values."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, NamedTuple

from dateutil.parser import parserinfo
from text_to_num import alpha2digit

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
_LAST_CURRENCY = 0x20CF  # The end of Unicode's block of currency symbols.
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


@lru_cache(20_000)
def _in_digits(words: str) -> str | None:
    digits = alpha2digit(words.lower(), "en", 0) if words.isascii() else ""
    return digits if re.fullmatch(r"\d+(\.\d+|st|nd|rd|th)?", digits) else None


def _currency(symbol: str) -> str | None:
    """Unicode knows the symbols' names, as in POUND SIGN."""
    if len(symbol) == 1 and unicodedata.category(symbol) == "Sc":
        return unicodedata.name(symbol).removesuffix(" SIGN").split()[-1].lower()
    return None


@cache
def _currencies() -> frozenset[str]:
    return frozenset(filter(None, map(_currency, map(chr, range(_LAST_CURRENCY)))))


def _at(words: Sequence[str], i: int) -> str:
    return words[i] if 0 <= i < len(words) else ""


def _numeral(words: Sequence[str], start: int) -> tuple[re.Match[str] | None, int]:
    """A number in digits or in words, and where it stops."""
    word = _at(words, start)
    if not word[:1].isalpha():
        return _NUMERAL.fullmatch(word), start + 1
    if word.lower() == "a" and (_in_digits(_at(words, start + 1)) or "").endswith("00"):
        return _numeral(words, start + 1)
    if _in_digits(word):
        for stop in range(min(start + _LONGEST_IN_WORDS, len(words)), start, -1):
            if _in_digits(words[stop - 1]) and (digits := _in_digits(" ".join(words[start:stop]))):
                return _NUMERAL.fullmatch(digits), stop
    return None, start + 1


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
        words[start] == "-" and bool(_currency(_at(words, start + 1)))
    )
    currency = _currency(_at(words, start + negative))
    found, stop = _numeral(words, start + negative + bool(currency))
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
    return _as_time(quantity if quantity.unit else _with_unit(quantity, words))


def _with_unit(quantity: Quantity, words: Sequence[str]) -> Quantity:
    word, then = _at(words, quantity.stop), _at(words, quantity.stop + 1)
    if (word, then) == ("per", "cent"):
        return quantity._replace(unit="percent", unit_tokens=2)
    if word[:1].isalpha() or word[:1] in ("%", "\u00b0") or _currency(word):
        return quantity._replace(unit=_currency(word) or word, unit_tokens=1)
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


def find_quantities(words: Sequence[str]) -> list[Quantity]:
    if not any(_DIGIT.search(word) or _in_digits(word) for word in words):
        return []
    found, at, floor = list[Quantity](), 0, 0
    while at < len(words):
        if quantity := _date(words, at) or _amount(words, at):
            found.append(_with_comparator(_as_range(quantity, words), words, floor))
            at = floor = found[-1].stop
        else:
            at += 1
    return found


@cache
def _units() -> Any:
    import pint  # Slow to load, and needed only when two units differ.

    return pint.UnitRegistry()


@lru_cache(20_000)
def _converted(value: Decimal, unit: str, into: str) -> float | None:
    try:
        return _units().Quantity(float(value), unit).to(into).magnitude
    except Exception:  # Most words are not units, and pint's parser has many ways to say so.
        return None


def _plain_unit(unit: str) -> str:
    """The case of a short one matters, as in mW and MW."""
    if unit == "%":
        return "percent"
    return unit.lower().removesuffix("s") if len(unit) > 3 else unit


def same_unit(x: Quantity, y: Quantity) -> bool:
    return _plain_unit(x.unit) == _plain_unit(y.unit)


def same_value(x: Quantity, y: Quantity) -> bool | None:
    """None where the two can't be compared, as for a date and a sum, or metres and apples."""
    if x.form != y.form:
        return None
    if x.form == "date":
        shared = [(p, q) for p, q in zip(x.values, y.values, strict=True) if p and q]
        return x.values == y.values or (None if all(p == q for p, q in shared) else False)
    if same_unit(x, y):
        return x.values == y.values
    if {_plain_unit(x.unit), _plain_unit(y.unit)} <= _currencies():
        return False
    if not (x.unit and y.unit):
        return None
    x, y = sorted((x, y), key=lambda quantity: quantity.unit)
    converted = [_converted(value, x.unit, y.unit) for value in x.values]
    gaps = [
        abs(p - float(q)) / max(abs(p), abs(float(q)), 1e-30)
        for p, q in zip(converted, y.values, strict=True)
        if p is not None
    ]
    if not gaps or 1e-9 < max(gaps) < _ROUNDING:
        return None
    return max(gaps) <= 1e-9
