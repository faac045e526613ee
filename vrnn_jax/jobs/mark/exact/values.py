"""Finds the values in a text, and tells those that it states from those in its working."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

from vrnn_jax.jobs.mark.exact.units import CURRENCY_SIGNS, PERCENT, Unit, conversions, unit_at
from vrnn_jax.text.language import cached_by_language
from vrnn_jax.text.numerals import numeral_at
from vrnn_jax.text.raised import on_the_line
from vrnn_jax.text.spans import Span

Form = Literal["decimal", "fraction", "power", "words"]

_MINUS = "-\u2212\u2013"
_VULGAR = "[\u00bc-\u00be\u2150-\u215e]"
_GROUPED = (
    r"[1-9]\d{0,2}(?:(?:,\d{3}){1,9}|(?:[ \u00a0\u2009\u202f]\d{3}){1,9})(?!\d)(?:\.\d{1,30})?"
)
_PLAIN = r"\d{1,30}(?:\.\d{1,30})?|\.\d{1,30}"
_WITH_COMMA = r"(?<!\d,)(?:0,\d{1,9}|\d{1,9},\d{1,2})(?!\d|,\d)"
_EXPONENT = rf"(?:(?:\^|\*\*) ?\(?[{_MINUS}+]?\d{{1,2}}\)?|\u207b?[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]{{1,2}})"
_SCALES = {
    "hundred": 10**2,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_OTHER_WORDS = {"none": 0, "nil": 0, "nought": 0, "dozen": 12}
_WORD = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)?")
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})\b|({'|'.join(_MONEY_SCALES)})\b", re.IGNORECASE)
_OUT_OF = re.compile(r" (?:in|out of|over) ")
_LOOK_BACK = 40  # Characters.
_OPERATOR_BEFORE = re.compile(
    rf"(?:[\w)%] ?[+*\u00d7\u00f7/^\u00b1]|\u221a"
    rf"|[\w)] [{_MINUS}] |\d ?\w{{0,3}} ?x|\b(?:times|plus|divided by))\s*\(?$"
)
_OPERATOR_AFTER = re.compile(
    rf"\)?(?: ?[+*\u00d7\u00f7/] ?[\w(\u03c0]| [{_MINUS}] \d| ?x ?[\d(]| (?:times|plus|divided by) | ?=.*\d)"
)
_NAME = re.compile(r"(?:^|[^\w])(\w+) ?= ?$")
_DENIAL = re.compile(
    r"(?i)(?:\bnot|n['\u2019]t|\b(?:isnt|wasnt)|\b(?:more|less|fewer|greater|rather) than|\binstead of"
    r"|[<\u2264\u2265\u2260]=?|(?<![-=])>=?)\s*$"
)
_YEARS = range(1000, 2100)


def _pattern(with_decimal_comma: bool) -> re.Pattern[str]:
    decimal = f"{_GROUPED}|{_WITH_COMMA}|{_PLAIN}" if with_decimal_comma else f"{_GROUPED}|{_PLAIN}"
    return re.compile(
        rf"(?:(?P<minus>(?<![\w)%])[{_MINUS}]|\u2212 ?|(?<!\d )\b(?i:minus|negative) )|(?<![\w^]))"
        rf"(?:(?P<currency>[{CURRENCY_SIGNS}]) ?(?P<debt>-)?)?(?<![\d.]\.)(?<!\d:)(?:"
        r"\d\d?[/.-]\d\d?[/.-](?P<year>\d{4})"
        rf"|(?P<whole>\d{{1,9}})? ?(?P<vulgar>{_VULGAR})"
        r"|(?:(?P<mixed>\d{1,9}) (?:and )?(?=\d{1,2}/))?(?P<top>\d{1,9}(?:\.\d{1,9})?)"
        r" ?[/\u2044] ?(?P<bottom>[1-9]\d{0,9}(?:\.\d{1,9})?)"
        rf"|(?P<mantissa>{decimal})"
        rf"(?: ?[x\u00d7*X] ?10(?P<tens>{_EXPONENT})|[eE](?P<e>[-+]?\d{{1,2}})|(?P<power>{_EXPONENT}))?"
        r")(?![\d]|[:.]\d)"
    )


_NUMBER = {True: _pattern(True), False: _pattern(False)}


class Value(NamedTuple):
    span: Span  # With its unit.
    number: float
    written: str  # The number alone.
    form: Form
    unit: Unit | None = None
    name: str = ""  # The "x" of "x = 4".
    noun: str = ""  # The word after it, if that is no unit.
    is_working: bool = False  # Something is done with it, or it is worked out further.
    is_result: bool = False  # It follows an equals sign.
    is_denied: bool = False  # It follows "not", or "more than".

    @property
    def is_year(self) -> bool:
        return not self.unit and self.written.isdigit() and self.number in _YEARS

    @property
    def is_percentage(self) -> bool:
        return self.unit is not None and self.unit.readings == (PERCENT,)

    def in_unit(self, unit: Unit | None, is_difference: bool = False) -> list[float]:
        """What it may come to in that unit, or as a bare number. A percentage is a number too."""
        if self.unit and unit:
            return conversions(self.number, self.unit, unit, is_difference)
        if self.is_percentage:
            return [self.number / 100]
        if unit:
            return [self.number * 100] if unit.readings == (PERCENT,) else []
        return [self.number]


@cached_by_language(4096)
def values_in(text: str, with_decimal_comma: bool = True) -> tuple[Value, ...]:
    found = [*_in_digits(text, with_decimal_comma), *_in_words(text)]
    values: list[Value] = []
    for value in sorted(found):
        if values and value.span[0] < values[-1].span[1]:
            continue
        if values and (whole := _joined(text, values[-1], value)):
            values[-1] = whole
        else:
            values.append(value)
    return tuple(_in_its_place(text, value) for value in values)


def _decimal(written: str) -> Fraction:
    if re.fullmatch(_GROUPED, written):
        return Fraction(re.sub(r"[^\d.]", "", written))
    return Fraction(written.replace(",", "."))


def _exponent(written: str) -> int:
    return int(re.sub(f"[{_MINUS}]", "-", on_the_line(written)).strip("^*() "))


def _number(found: re.Match[str]) -> tuple[float, Form]:
    if found["year"]:
        return int(found["year"]), "decimal"
    if found["vulgar"]:
        return int(found["whole"] or 0) + unicodedata.numeric(found["vulgar"]), "fraction"
    if found["top"]:
        return float(
            int(found["mixed"] or 0) + Fraction(found["top"]) / Fraction(found["bottom"])
        ), "fraction"
    mantissa = _decimal(found["mantissa"])
    if tens := found["tens"] or found["e"]:
        return float(mantissa * Fraction(10) ** _exponent(tens)), "power"
    if found["power"] and 0 < mantissa < 1000:
        return float(mantissa ** _exponent(found["power"])), "power"
    return float(mantissa), "decimal"


def _in_digits(text: str, with_decimal_comma: bool) -> Iterator[Value]:
    for found in _NUMBER[with_decimal_comma].finditer(text):
        number, form = _number(found)
        number = -number if found["minus"] or found["debt"] else number
        stop = found.end()
        if (scale := _SCALE.match(text, stop)) and (scale[1] or found["currency"]):
            number *= (_SCALES | _MONEY_SCALES)[(scale[1] or scale[2]).lower()]
            stop = scale.end()
        start = found.end() - len(found[0].lstrip())
        written = found["year"] or text[start:stop].lstrip(CURRENCY_SIGNS)
        value = Value((start, stop), number, written, form)
        if sign := found["currency"]:
            yield value._replace(unit=Unit((sign,), sign))
            continue
        value = _with_unit(text, value)
        is_a_decade = (
            written.endswith("0") and number in _YEARS and text[stop : value.span[1]] == "s"
        )
        # Letters that are no unit make it a term, an ordinal or a name, as in "2x" and "19th".
        is_glued = not value.unit and re.match(r"(?!x ?\d|AD|BC)[^\W\d]", text[stop : stop + 3])
        if not (is_a_decade or is_glued):
            yield value


def _in_words(text: str) -> Iterator[Value]:
    found = list(_WORD.finditer(text))
    words = [word[0] for word in found]
    for index, word in enumerate(found):
        stop = index + 1  # A number's words have only spaces between them.
        while (
            stop < min(len(found), index + 10)
            and text[found[stop - 1].end() : found[stop].start()] == " "
        ):
            stop += 1
        numeral = numeral_at(words[index:stop], 0)
        if numeral and not numeral.suffix:
            number, end = float(numeral.values[0]), found[index + numeral.stop - 1].end()
        elif word[0].lower() in _OTHER_WORDS:
            number, end = _OTHER_WORDS[word[0].lower()], word.end()
        elif word[0].lower() in ("a", "an") and re.match(
            r" \w+ and a (?:half|quarter)\b", text[word.end() : word.end() + _LOOK_BACK]
        ):
            number, end = 1, word.end()
        else:
            continue
        if index and words[index - 1].lower() in ("minus", "negative"):
            word, number = found[index - 1], -number
        yield _with_unit(
            text, Value((word.start(), end), number, text[word.start() : end], "words")
        )


def _with_unit(text: str, value: Value) -> Value:
    start, stop = value.span
    at = stop + len(text[stop : stop + 3]) - len(text[stop : stop + 3].lstrip(" \u00a0\u202f"))
    if unit := unit_at(text, at):
        return value._replace(span=(start, unit.stop), unit=unit)
    noun = _WORD.match(text, at)
    return value._replace(noun=noun[0].lower()) if noun else value


def _joined(text: str, first: Value, second: Value) -> Value | None:
    """The one value that two make, as "1 in 4", "1 h 30 min" and "an hour and a half" do."""
    between, span = text[first.span[1] : second.span[0]], (first.span[0], second.span[1])
    if (
        between == " and "
        and first.unit
        and not second.unit
        and second.number < 1
        and second.form == "words"
    ):
        return first._replace(span=span, number=first.number + second.number)
    if _OUT_OF.fullmatch(between) and not (first.unit or second.unit or second.is_year):
        if 0 <= first.number < second.number:
            return Value(span, first.number / second.number, text[slice(*span)], "fraction")
    elif between in ("", " ", " and ") and first.unit and second.unit and not first.unit.is_money:
        sizes = conversions(1, second.unit, first.unit)
        if len(sizes) == 1 and 0 < sizes[0] * max(second.number, 1) < 1:
            number = first.number + second.number * sizes[0]
            return first._replace(span=span, number=number, written=text[slice(*span)])
    return None


def _in_its_place(text: str, value: Value) -> Value:
    start, stop = value.span
    before = text[max(start - _LOOK_BACK, 0) : start].rpartition("\n")[2]
    named = _NAME.search(before)
    name = named[1] if named and not named[1].isdigit() else ""
    # "2x = 8" is a step on the way to x.
    is_a_step = bool(re.fullmatch(r"\d+[a-z]", name)) and not unit_at(name, len(name) - 1)
    is_working = _OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(
        text, stop, stop + _LOOK_BACK
    )
    return value._replace(
        name=name,
        is_working=bool(is_working) or is_a_step,
        is_result=before.rstrip().endswith(("=", "\u2248")),
        is_denied=bool(_DENIAL.search(before)),
    )
