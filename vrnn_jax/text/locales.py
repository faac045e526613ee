"""What Babel knows of the languages being read: months, scales, and the order of a date's parts."""

import re
from functools import cache

from dateutil.parser import parserinfo

from vrnn_jax.text.language import ENGLISH, current_languages

_ENGLISH = parserinfo()


@cache
def _months(language: str) -> dict[str, int]:
    from babel.dates import get_month_names
    from babel.localedata import exists

    if not exists(language):
        return {}
    return {
        name.casefold().rstrip("."): number
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
        # A shorter one may be an everyday word, as "mar" is.
        if width == "wide" or len(name.rstrip(".")) > 3 or name[0].isupper()
    }


def month_named(word: str) -> int | None:
    """The number of the month, unless the two languages disagree on it."""
    numbers = set()
    for language in current_languages():
        if language == ENGLISH:
            numbers.add(_ENGLISH.month(word) if word[:1].isupper() else None)
        else:
            numbers.add(_months(language).get(word.casefold()))
    numbers.discard(None)
    return numbers.pop() if len(numbers) == 1 else None


@cache
def _scales(language: str) -> dict[str, int]:
    from babel import Locale
    from babel.localedata import exists

    if language == ENGLISH or not exists(language):
        return {}
    scales = {}
    for by_plural in Locale(language).compact_decimal_formats.values():
        for size, pattern in (x for by_size in by_plural.values() for x in by_size.items()):
            # The pattern of a million is "0 Mio'.'". A single Latin letter may be a unit.
            named = re.fullmatch(r"0\s?([^\W\d]+)(?:'\.')?", pattern.pattern)
            if named and len(named[1].encode()) > 1:
                scales[named[1]] = int(size)
    return scales


def scale_named(word: str) -> int | None:
    """The value of a word such as "Mio", unless English is read too and has it for another."""
    sizes = {_scales(language).get(word) for language in current_languages()} - {None}
    is_disputed = ENGLISH in current_languages() and word.lower().startswith(
        ("billion", "trillion")
    )
    return sizes.pop() if len(sizes) == 1 and not is_disputed else None


@cache
def puts_the_day_first(language: str) -> bool:
    """Whether its 3/4/2025 is in April. In English that can't be told."""
    from babel.dates import get_date_format
    from babel.localedata import exists

    is_known = language != ENGLISH and exists(language)
    return is_known and get_date_format("short", language).pattern.startswith("d")
