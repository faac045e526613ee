"""When a change of letter case is certainly harmless, and when it makes another symbol."""

import re
from collections.abc import Sequence
from enum import Enum, auto

_LONGEST_SYMBOL = 2  # Letters, as in CO and Co.
_LONGEST_SMALL_WORD = 4  # One that a title leaves in lower case.
_OPENS = frozenset(".!?:([|-")


class CaseChange(Enum):
    HARMLESS = auto()
    UNSETTLED = auto()  # As "the Services" and "the services": a model decides.
    SYMBOL = auto()  # As CO and Co, or Gb and GB.


def _is_mixed(word: str) -> bool:
    """As pH, GBps and userId."""
    return bool(re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}", word))


def _is_uniform(words: Sequence[str]) -> bool:
    """All in lower case, in capitals or as a title, so that its case tells nothing."""
    worded = [word for word in words if word.upper() != word.lower()]
    in_a_title = (x[0].isupper() or len(x) <= _LONGEST_SMALL_WORD for x in worded)
    is_title = all(in_a_title) and sum(x[0].isupper() for x in worded) > len(worded) / 2
    return "".join(worded).islower() or is_title


def case_change(a: Sequence[str], b: Sequence[str], at: int) -> CaseChange:
    """`a` and `b` are the same words but for their case, which differs in word `at`."""
    pair = a[at], b[at]
    letters = re.sub(r"[\W\d_]", "", a[at])
    after_figure = a[at][0].isdigit() or (at > 0 and a[at - 1][-1].isdigit())
    untyped = any("".join(side).islower() for side in (a, b))
    if any(map(_is_mixed, pair)) and not untyped:
        return CaseChange.SYMBOL
    is_short = len(letters) <= _LONGEST_SYMBOL
    if after_figure and (is_short or any(map(_is_mixed, pair))):
        return CaseChange.UNSETTLED  # Units that are known to differ are conflicts already.
    if a[at].startswith("-"):
        return CaseChange.SYMBOL  # A command's option.
    is_shouted = any(
        side[at].isupper() and side[i].isupper() and a[i] != b[i]
        for side in (a, b)
        for i in (at - 1, at + 1)
        if 0 <= i < len(a)
    )
    if untyped or is_shouted:
        return CaseChange.HARMLESS
    only_initial = a[at][1:] == b[at][1:]
    if is_short and not only_initial:
        return CaseChange.SYMBOL
    opens = at == 0 or a[at - 1] in _OPENS
    if (only_initial and opens) or _is_uniform(a) or _is_uniform(b):
        return CaseChange.HARMLESS
    return CaseChange.UNSETTLED
