"""Markup and list markers, which say nothing. They become white space, so that offsets hold."""

import re

_EMPHASIS = re.compile(
    r"(?<![\w*`])(\*{1,3}|_{1,2}|`)(?=[^\s*_`])([^\n]{1,400}?)(?<=[^\s*_`])\1(?![\w*`])"
)
_BULLET = r"[-*+\u2022\u2023\u25e6\u25aa\u00b7\u2013]|#{1,6}"
_NUMBER = r"\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)|(?:\d{1,2}|[a-z])\."
_IN_A_LIST = re.compile(rf"^[ \t]*(?:{_BULLET}|{_NUMBER})(?=[ \t]+\S)", re.MULTILINE)
# On a line by itself, "7. That is all" may be an answer, and "- 5" a number.
_ALONE = re.compile(rf"\A\s*(?:{_BULLET}|1[.)])(?=[ \t]+[^\s\d])")


def without_formatting(text: str) -> str:
    """A marker becomes line breaks, so that its item still starts a sentence."""
    markers = _IN_A_LIST if "\n" in text.strip() else _ALONE
    text = markers.sub(lambda found: "\n" * len(found[0]), text)
    return _EMPHASIS.sub(lambda found: found[2].center(len(found[0])), text)
