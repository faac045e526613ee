"""Compares amounts in different units."""

import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

_LAST_CURRENCY = 0x20CF  # The end of Unicode's block of currency symbols.
_LONGEST_SYMBOL = 3
# pint reads Mb as a megabarn and Gb as a gilbert, and takes the p of Gbps for a point.
_OF_DATA = {
    f"{prefix}{symbol}{written}": f"{prefix}{name}{rate}"
    for prefix in "kMGT"
    for symbol, name in (("b", "bit"), ("B", "byte"))
    for written, rate in (("", ""), ("ps", "/s"), ("/s", "/s"))
}
_DEGREES = {"\u00b0C": "degC", "\u00b0F": "degF", "celsius": "degC", "fahrenheit": "degF"}


def currency_of(symbol: str) -> str | None:
    """Unicode knows the symbols' names, as in POUND SIGN."""
    if len(symbol) == 1 and unicodedata.category(symbol) == "Sc":
        return unicodedata.name(symbol).removesuffix(" SIGN").split()[-1].lower()
    return None


@cache
def currencies() -> frozenset[str]:
    return frozenset(filter(None, map(currency_of, map(chr, range(_LAST_CURRENCY)))))


def plain_unit(unit: str) -> str:
    """The case of a symbol matters, as in mW and MW, or Gbps and GBps. That of a word does not."""
    if unit == "%":
        return "percent"
    is_word = len(unit) > _LONGEST_SYMBOL and (unit[1:].islower() or unit.isupper())
    return unit.lower().removesuffix("s") if is_word else unit


def is_temperature(unit: str) -> bool:
    return unit in _DEGREES or unit.lower() in _DEGREES


@cache
def _registry() -> Any:
    import pint  # Slow to load, and needed only when two units differ.

    return pint.UnitRegistry()


def _known_as(unit: str, difference: bool) -> str:
    if degrees := _DEGREES.get(unit) or _DEGREES.get(unit.lower()):
        return "delta_" * difference + degrees
    return _OF_DATA.get(unit, unit)


@lru_cache(20_000)
def converted(value: Decimal, unit: str, into: str, difference: bool = False) -> float | None:
    """A temperature may be a `difference`: a rise of 10°C is one of 18°F."""
    try:
        amount = _registry().Quantity(float(value), _known_as(unit, difference))
        return amount.to(_known_as(into, difference)).magnitude
    except Exception:  # Most words are not units, and pint's parser has many ways to say so.
        return None
