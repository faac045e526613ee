"""Markup and list markers, which say nothing. They become white space, so that offsets hold."""

import re
from collections import defaultdict

_EMPHASIS = re.compile(
    r"(?<![\w*`])(\*{1,3}|_{1,2}|`)(?=[^\s*_`])((?:[^\n]|\n(?!\s*\n)){1,400}?)(?<=[^\s*_`])\1(?![\w*`])"
)
_BULLET = r"[-*+\u2022\u2023\u25e6\u25aa\u00b7\u2013]|#{1,6}"
_NUMBER = r"\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)|(?:\d{1,3}|[a-z])\.|\d{1,2}(?:\.\d{1,2})+\.?(?=[ \t]+[A-Z][a-z ])"
_MARKER = re.compile(rf"[ \t]*(?:({_BULLET})[ \t]+)?(?:({_NUMBER})[ \t]+)?(?=\S)")
# On a line by itself, "7. That is all" may be an answer, and "- 5" a number.
_ALONE = re.compile(rf"\A\s*(?:{_BULLET}|1[.)])(?=[ \t]+[^\s\d])")
_HEADING_LABEL = re.compile(
    r"^[ \t#*]*(([A-Z][A-Za-z]+|\u00a7) ?(\d{1,3})[.:])(?=[ \t]+\S)", re.MULTILINE
)
_SHORTEST_SERIES = 3


def without_formatting(text: str) -> str:
    """A marker becomes line breaks, so that its item still starts a sentence."""
    if "\n" in text.strip():
        text = _without_markers(_without_series(text))
    else:
        text = _ALONE.sub(lambda found: "\n" * len(found[0]), text)
    return _EMPHASIS.sub(lambda found: found[2].center(len(found[0])), text)


def _without_markers(text: str) -> str:
    """A number that wrapping has put at the start of a line is no marker."""
    lines, may_start_item = text.split("\n"), True
    for number, line in enumerate(lines):
        marker = _MARKER.match(line)
        is_item = bool(marker and (marker[1] or (marker[2] and may_start_item)))
        if marker and is_item:
            lines[number] = "\n" * marker.end() + line[marker.end() :]
        may_start_item = (
            is_item or len(line.split()) < 5 or line.rstrip().endswith((*".!?:;", "; and", "; or"))
        )
    return "\n".join(lines)


def _without_series(text: str) -> str:
    """Labels such as "Section 1.", "Section 2.", ..., if they count up from 1 without a gap."""
    numbers = defaultdict(list)
    for label in _HEADING_LABEL.finditer(text):
        numbers[label[2]].append(int(label[3]))
    series = {
        name for name, own in numbers.items()
        if len(own) >= _SHORTEST_SERIES and own == list(range(1, len(own) + 1))
    }  # fmt: skip
    return _HEADING_LABEL.sub(
        lambda found: (
            found[0].replace(found[1], "\n" * len(found[1])) if found[2] in series else found[0]
        ),
        text,
    )
