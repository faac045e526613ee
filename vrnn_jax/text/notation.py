"""Rewrites another language's figures in English notation, in which all the rules read them.

1.250,50 becomes 1,250.50. Each figure keeps its length, so no offset moves.
"""

import re
from functools import cache, partial

from vrnn_jax.text.language import ENGLISH

_FIGURE = re.compile(
    r"(?<![\w.,])(?:"
    r"(?P<grouped>[1-9]\d{0,2}(?P<group>[.'\u2019 \u00a0\u2009\u202f])\d{3}(?:(?P=group)\d{3})*)"
    r"|\d+)(?:(?P<point>,|(?<!\.\d{3})\.)(?P<fraction>\d+))?(?![.,]?\d)"
)
_NETWORK_ADDRESS = re.compile(r"[12]\d\d(?:\.[12]\d\d){3}")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
# Stands for a comma that may part thousands or decimals. No rule takes such a word for a number.
_UNDECIDED = "\u00b7"
_LATIN_AMERICA = "419"


@cache
def _decimal_signs(language: str) -> set[str]:
    """Spanish has two, one for each side of the Atlantic."""
    from babel.localedata import exists
    from babel.numbers import get_decimal_symbol

    locales = (language, f"{language}_{_LATIN_AMERICA}")
    return {get_decimal_symbol(locale) for locale in locales if exists(locale)}


def _rewritten(figure: re.Match[str], has_both_signs: bool) -> str:
    written = figure[0]
    if _NETWORK_ADDRESS.fullmatch(written):
        return written
    if has_both_signs and _MAY_BE_THOUSANDS.fullmatch(written):
        return written.replace(",", _UNDECIDED)
    whole = figure["grouped"] or re.split("[.,]", written)[0]
    if figure["group"]:
        whole = whole.replace(figure["group"], ",")
    return f"{whole}.{figure['fraction']}" if figure["point"] else whole


def in_english_notation(text: str, language: str) -> str:
    if language == ENGLISH or "," not in (signs := _decimal_signs(language)):
        return text
    return _FIGURE.sub(partial(_rewritten, has_both_signs=len(signs) > 1), text)
