"""The one sentence splitter.

sentencex reads the punctuation, and this file adds the layout: a line break ends a sentence only
where wrapping can't explain it.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import segment

from vrnn_jax.text.language import current_languages, is_english
from vrnn_jax.text.scripts import FULL_STOPS

_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
_ITEM = re.compile(r"\s*(?:[-*\u2022\u2043]|\d{1,2}[.)])\s")
_FIELD = re.compile(r"\s*[^\s:]+(?: [^\s:]+){0,3}: +\S")
_FINISHED = re.compile(r"""[.!?]["'\u201d\u2019)]*\s*\Z""")
# In characters, of a paragraph's longest line.
_NARROWEST_WRAP = 28  # Shorter lines are more likely a list or an address.
_USUAL_WRAP = 80
_WIDEST_WRAP = 160  # A longer line was not wrapped at all.
_FULL_LINE = 0.75  # Of that width. In a proportional font, full lines differ in length.
_LOOK_BACK = 8  # Characters in which to look for the end of the sentence before.
# sentencex never splits between quotes or brackets, so one stray mark could hide a whole page.
_ENCLOSING = "\"'()[]`\\\u201c\u201d\u2018\u2019"
_UNENCLOSED = re.compile(
    r"""["()\[\]`\\\u201c\u201d]|(?<!\w)['\u2018]|['\u2019](?!\w)|[\s\ud800-\udfff]"""
)
# Everyday words that are on sentencex's list of abbreviations.
_NO_ABBREVIATION = re.compile(
    r"\b(?:me|[Nn]o|[Mm]ay|miss|art|ok|OK|[Ff]ed|ill|con)\.\s+(?=[A-Z][a-z' ])"
)
# After an ordinal, an initial or a short form in another language, as in "19. Mai" and "godz. 5".
_GOES_ON = re.compile(r"(?<![\w.,])(?:\d\d?|[^\W\d])\.\s+|\.\s+(?=\d)")
_FULL_STOP = re.compile(rf"[{FULL_STOPS}]+[\u300d\u300f\u201d\uff09]*\s*(?=\S)")
_LABEL = re.compile(r"(?<!\S)(?:[\u2022\u2043] ?)?(\d{1,2}|[a-z])(?:\.\)|[.)])(?=\s+\S)")


def sentence_starts(text: str) -> list[int]:
    """The first character of each sentence, heading, list item or line of a table."""
    blocks = layout_blocks(text)
    return [at + start for at, stop in blocks for start in _starts_in_block(text[at:stop])]


def layout_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of lines that only wrapping has broken."""
    for paragraph in _PARAGRAPH.finditer(text):
        lines = paragraph[0].split("\n")
        width = max(len(line.rstrip()) for line in lines)
        start = paragraph.start()
        end = start - 1
        is_prose = bool(_FINISHED.search(lines[-1]))
        for line, following in pairwise(lines):
            end += len(line) + 1
            if _is_deliberate(line.rstrip(), following.lstrip(), width, is_prose):
                yield start, end
                start = end + 1
        yield start, paragraph.end()


def _is_deliberate(line: str, following: str, width: int, is_prose: bool) -> bool:
    """Whether a line break is one that wrapping can't explain."""
    if _FIELD.match(line) and _FIELD.match(following):
        return True
    is_cut_short = line[:1].isupper() and " " in line and line[-1].isalpha()
    if following[:1].islower() and (is_prose or (is_cut_short and width < _NARROWEST_WRAP)):
        return False
    had_room = len(line) + 1 + len(following.split()[0]) < _FULL_LINE * min(width, _USUAL_WRAP)
    return had_room or bool(_ITEM.match(following)) or not _NARROWEST_WRAP <= width <= _WIDEST_WRAP


def _starts_in_block(block: str) -> list[int]:
    first = len(block) - len(block.lstrip())
    labels = _list_labels(block, first)
    starts = {first, *_starts_by_punctuation(block, first)}
    if is_english():
        starts.update(word.end() for word in _NO_ABBREVIATION.finditer(block))
    else:
        starts -= {stop.end() for stop in _GOES_ON.finditer(block)}
        starts = {start for start in starts if start == first or not block[start].islower()}
        starts.update(stop.end() for stop in _FULL_STOP.finditer(block))
    starts.update(label.start() for label in labels)
    # A label belongs to its item, though it ends in a stop.
    starts -= {len(block) - len(block[label.end() :].lstrip()) for label in labels}
    return sorted(starts)


def _starts_by_punctuation(block: str, first: int) -> Iterator[int]:
    """Where sentencex starts a sentence, moved back over any opening quotes and brackets."""
    plain = _UNENCLOSED.sub(" ", block)
    at = 0
    for sentence in segment(current_languages().main, plain):
        if not (words := sentence.strip()):
            continue
        at = plain.index(words, at)
        start = at
        while start > first and not block[start - 1].isspace():
            start -= 1
        before = block[max(start - _LOOK_BACK, 0) : start].rstrip()
        # As in "'Stop!' she said."
        goes_on = before[-1:] in _ENCLOSING and before[-2:-1] != " " and words[0].islower()
        is_inside_a_word = bool(block[start:at].strip(_ENCLOSING))
        if before and not goes_on and not is_inside_a_word:
            yield start
        at += len(words)


def _list_labels(block: str, first: int) -> list[re.Match[str]]:
    """The "1.", "2.", ... of a block that starts with one, as a list that was pasted on a line."""
    if not _LABEL.match(block, first):
        return []
    labels = []
    expected = None
    for label in _LABEL.finditer(block):
        name = label[1]
        if expected in (None, name):
            labels.append(label)
            expected = str(int(name) + 1) if name.isdigit() else chr(ord(name) + 1)
    return labels
