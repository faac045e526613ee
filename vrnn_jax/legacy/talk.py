"""Which lines a model skips that has not learned to tell talk from claims."""

import re

from vrnn_jax.documents.statements import Statements
from vrnn_jax.text.search import words_of

# A line that speaks of the text itself, and not of its subject.
OF_THE_TEXT = r"\b(?:here is|here's|here are|following|summary)\b"
_LEAD_IN = re.compile(rf"(?:\W*(?:\w+\W+){{1,3}}|.*{OF_THE_TEXT}.*):\W*", re.I | re.S)
_LONGEST_LEAD_IN, _LONGEST_TITLE = 20, 8


def is_no_claim(text: Statements, number: int) -> bool:
    (start, stop), words = text.spans[number], words_of(text.words(number))
    raw = text.document.text[start:stop]
    if text.is_heading(number) or re.match(r"#{1,6} ", raw):
        return True
    if len(words) <= _LONGEST_LEAD_IN and _LEAD_IN.fullmatch(text.words(number).strip()):
        return True
    is_first_line = number == 0 and text.document.text[stop : stop + 1] in ("\n", "\r")
    in_title_case = all(x[0].isupper() or (x.isalpha() and len(x) < 4) for x in words)
    return (
        is_first_line
        and len(words) <= _LONGEST_TITLE
        and in_title_case
        and raw[-1] not in ".!?"
        and ":" not in raw
    )
