"""Reads a point that is a value, with any tolerance, and says which values are equal to it."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from vrnn_jax.jobs.mark.exact.units import PERCENT, Unit, is_same_unit, unit_at
from vrnn_jax.jobs.mark.exact.values import Value, values_in
from vrnn_jax.text.function_words import content_words
from vrnn_jax.text.language import cached_by_language
from vrnn_jax.text.search import stems_of, words_of

_ASIDE = re.compile(r"(?<=\s)\(([^()]*)\)|^\(([^()\d]*)\)(?=\s*\d)")
_SUBJECT = re.compile(
    r"(?P<name>[^\W\d][\w ]{0,40}?) ?[=:](?:.*=)? ?|[^=a-z]*= ?"
    r"|(?P<subject>[^\d=]{1,60}) (?:is|are|was|were|equals) |[Ii]n (?=\d{4}$)"
)
_TOLERANCE = re.compile(
    r"(?i),? ?(?:\u00b1|\+ ?/ ?[-\u2212]|\+-|plus or minus|(?:to )?within|tolerance(?: of|:)?) ?(?:\u00b1 ?)?"
)
_ANY_IN_RANGE = (
    r"(?:(?:any|an?) )?(?:(?:answers?|values?|numbers?|anything) )?"
    r"(?:in (?:the )?range:?(?: of)?|range:?|between|from)"
)
_RANGE_LEAD = re.compile(rf"(?i)(?:accept )?(?:{_ANY_IN_RANGE} ?)?")
_RANGE_JOINT = re.compile(r" ?[-\u2013\u2014] ?| to | and ")
_ALTERNATIVES = re.compile(r",? (?:or|OR) | / ")
_ASKED_UNIT = re.compile(r"(?i)\b(?:in|into|to|how many|what|as an?|nearest) ")
_CLOSE = 1e-9  # Of floating point.


class Target(NamedTuple):
    """The values that earn a point."""

    value: Value
    low: float
    high: float
    unit: Unit | None
    needs_unit: bool
    name: str = ""  # As "x" in "x = 4".
    subject: tuple[str, ...] = ()  # The stems of what the value is said to be of.

    def holds(self, number: float) -> bool:
        slack = _CLOSE * max(abs(self.low), abs(self.high)) or _CLOSE * _CLOSE**0.5
        return self.low - slack <= number <= self.high + slack

    def numbers_of(self, value: Value) -> list[float]:
        """What a value may come to in the target's terms. Nothing, if it is of another kind."""
        numbers = value.in_unit(self.unit)
        if self.unit and not value.unit and not self.needs_unit:
            numbers.append(value.number)
        elif self.unit and value.unit and not numbers:
            # "12 c" and "5 NM" are the unit, typed in the wrong case.
            numbers += (
                [value.number] if value.unit.written.lower() == self.unit.written.lower() else []
            )
        return numbers

    def accepts(self, value: Value) -> bool:
        return any(map(self.holds, self.numbers_of(value)))


def asked_unit(question: str) -> Unit | None:
    """The unit that a question names for its answer, as in "How many grams?"."""
    units = [unit_at(question, lead.end()) for lead in _ASKED_UNIT.finditer(question)]
    named = [unit for unit in units if unit and unit.written.lower() not in ("a", "in")]
    return named[-1] if named else None


def whole_value(text: str) -> Value | None:
    """The value, if the text is nothing else."""
    text = text.strip()
    values = values_in(text)
    return values[0] if len(values) == 1 and values[0].span == (0, len(text)) else None


def whole_unit(text: str) -> Unit | None:
    text = re.sub(r"(?i)^(?:the |units? ?(?:[:=]|is |of |are ) ?)+", "", text.strip())
    unit = unit_at(text, 0)
    return unit if unit and unit.stop == len(text) else None


@cached_by_language(4096)
def targets_of(wording: str, question: str) -> tuple[Target, ...]:
    """There are none unless the wording is a value, or several of which any will do."""
    asides = [aside[1] or aside[2] or "" for aside in _ASIDE.finditer(wording)]
    text = _ASIDE.sub("", wording).strip()
    alternatives = [text] if whole_value(text) or "minus" in text else _ALTERNATIVES.split(text)
    are_all_needed = "=" in text or re.search(r"(?i)\b(?:solve|roots|solutions)\b", question)
    if len(alternatives) > 1 and are_all_needed and " OR " not in text:
        return ()
    found = [_target(each.strip(), asides, question) for each in alternatives]
    targets = tuple(target for target in found if target)
    if len(targets) < len(found):
        return ()
    widened = (within(aside, targets[0]) for aside in asides)
    return (*targets, *(target for target in widened if target))


def _target(text: str, asides: Sequence[str], question: str) -> Target | None:
    tolerance = _TOLERANCE.search(text, 1)
    said, margin = (
        (text[: tolerance.start()], text[tolerance.start() :]) if tolerance else (text, "")
    )
    lead = _SUBJECT.match(said)
    said = said[lead.end() :] if lead else said
    values = values_in(said)
    if len(values) == 2 and re.match(rf"(?i)(?=any|answer|value|in |range){_ANY_IN_RANGE}", said):
        low = values[0]._replace(unit=values[1].unit)
        return within(said, Target(low, low.number, low.number, low.unit, bool(low.unit)))
    if len(values) != 1 or values[0].span[0] > 0:
        return None
    value, after = values[0], said[values[0].span[1] :]
    # What is counted may follow, if the question has named it.
    if after.strip() and not (words_of(after) and set(_stems(after)) <= set(stems_of(question))):
        return None
    if not value.unit and margin and (last := values_in(margin)) and not last[-1].is_percentage:
        value = value._replace(unit=last[-1].unit)  # "12.5 \u00b1 0.1 cm".

    asked = asked_unit(question)
    optional = next(filter(None, map(whole_unit, asides)), None)
    unit = value.unit or optional or (None if value.is_year else asked)
    if unit is asked and unit and unit.readings == (PERCENT,) and value.form == "fraction":
        unit = None
    needs_unit = value.unit is not None and not (asked and is_same_unit(asked, value.unit))
    name, subject = (lead["name"] or "", lead["subject"] or "") if lead else ("", "")
    target = Target(
        value, value.number, value.number, unit, needs_unit, name.strip(), _stems(subject)
    )
    return within(margin, target) if margin else target


def _stems(text: str) -> tuple[str, ...]:
    return tuple(stems_of(" ".join(content_words(words_of(text)))))


def within(wording: str, target: Target) -> Target | None:
    """The target, widened by a wording such as "\u00b1 0.1", "within 5%" or "12.4 to 12.6"."""
    wording = wording.strip()
    if tolerance := _TOLERANCE.match(wording):
        margin = whole_value(wording[tolerance.end() :])
        if margin is None:
            return None
        if margin.is_percentage and not target.value.is_percentage:
            gap = abs(target.value.number) * margin.number / 100
        else:
            gap = (
                next(iter(margin.in_unit(target.unit, True)), margin.number)
                if margin.unit
                else margin.number
            )
        return target._replace(low=target.low - gap, high=target.high + gap)
    lead = _RANGE_LEAD.match(wording)
    text = re.sub(r" inclusive$", "", wording[lead.end() if lead else 0 :])
    values = values_in(text)
    if len(values) != 2 or (values[0].span[0], values[1].span[1]) != (0, len(text)):
        return None
    first, last = values
    if not _RANGE_JOINT.fullmatch(text[first.span[1] : last.span[0]]):
        return None
    ends = []
    for end in (first._replace(unit=first.unit or last.unit), last):
        ends += end.in_unit(target.unit)[:1] if end.unit and target.unit else [end.number]
    if len(ends) < 2 or not math.isfinite(sum(ends)):
        return None
    widened = target._replace(low=min(ends), high=max(ends))
    return widened if widened.holds(target.value.number) else None
