"""Treebank tokens and sentences, with offsets into the user's untouched text."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from vrnn_jax.text.treebank import treebank_tokens
from vrnn_jax.types import Span, spans_from_starts

# One character for one, so that offsets hold. Controls and zero-width spaces separate words.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys([*map(chr, range(32)), *map(chr, range(127, 160)), "\u200b", "\ufeff"], " ")
)
_EMOJI = r"[\U0001f000-\U0001faff\u2600-\u27bf][\ufe0f\U0001f3fb-\U0001f3ff]*"
_KEPT_WHOLE = re.compile(
    r"""((?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?')\]]"""
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    rf"|[\U0001f1e6-\U0001f1ff]{{2}}|{_EMOJI}(?:\u200d{_EMOJI})*"
    r"""|''|``|["\u2264\u2265\u2260\u20b9\u2014\u2026\u20ac\u00a3\u00a5\u3001\u3002\uff01\uff0c\uff1f]|^'(?=\w{3}))"""
)
_ABBREVIATION = re.compile(
    r"(?:[^\W\d_]\.){2,}|(?:mrs?|ms|dr|prof|st|mt|jr|sr|gen|gov|sen|rep|rev|lt|col|sgt|capt|vs|cf"
    r"|approx|fig|dept|ph\.d)\.",
    re.IGNORECASE,
)
# These are abbreviations unless a capital follows, which starts a new sentence.
_MAY_END_SENTENCE = re.compile(
    r"(?:[ap]\.m|etc|inc|ltd|corp|co|no|al|jan|feb|aug|sept?|oct|nov|dec)\.", re.IGNORECASE
)
_INITIAL = re.compile(r"[A-Z]\.")
_STOPS = frozenset(".!?\u3002\uff01\uff1f")
_CLOSERS = frozenset("\"')]")
_PARAGRAPH = re.compile(r"\n\s*\n|\n\s*(?:[-*\u2022]|\d+[.)])\s")
_FIELD = re.compile(r"\s*[^\s:]+(?: [^\s:]+){0,3}: +\S")
_NARROWEST_WRAP, _WIDEST_WRAP = 28, 80


class TokenizedText(NamedTuple):
    tokens: tuple[str, ...]
    offsets: tuple[Span, ...]  # Code points of each token.
    sentences: tuple[Span, ...]  # Tokens of each sentence.


def tokenize(text: str) -> TokenizedText:
    plain = text.translate(_PLAIN)
    runs = list(re.finditer(r"\S+", plain))
    offsets: list[Span] = []
    starts, stopped, items = [], False, _deliberate_breaks(text)
    for i, run in enumerate(runs):
        following = runs[i + 1][0] if i + 1 < len(runs) else ""
        if stopped or (i and _starts_item(text, runs[i - 1].end(), run, items)):
            starts.append(len(offsets))
        spans, stopped = _split_run(run[0], following[:1].isupper(), not following)
        if stopped and following[:1].islower() and (run[0][-1] in _CLOSERS or ".." in run[0]):
            stopped = False
        if stopped and _INITIAL.fullmatch(run[0]) and i and runs[i - 1][0].istitle():
            spans, stopped = (spans, True) if not following else (((0, 2),), False)
        offsets += [(run.start() + start, run.start() + stop) for start, stop in spans]
    tokens = tuple(text[start:stop] for start, stop in offsets)
    return TokenizedText(tokens, tuple(offsets), spans_from_starts(starts, len(tokens)))


def _starts_item(text: str, gap: int, run: re.Match[str], breaks: set[int]) -> bool:
    if "\n" not in text[gap : run.start()]:
        return False
    return (
        bool(_PARAGRAPH.search(text, gap, run.end() + 1))
        or text.rfind("\n", gap, run.start()) in breaks
    )


def _deliberate_breaks(text: str) -> set[int]:
    """Line breaks that wrapping can't explain: the next word had room, or both lines are fields."""
    lines, found, end = text.split("\n"), set(), -1
    width = max(len(line.rstrip()) for line in lines)
    for line, following in pairwise(lines):
        end += len(line) + 1
        needed = len(line.rstrip()) + 1 + len("".join(following.split()[:1]))
        fields = _FIELD.match(line) and _FIELD.match(following)
        if fields or width < _NARROWEST_WRAP or needed < 0.75 * min(width, _WIDEST_WRAP):
            found.add(end)
    return found


def split_on_spaces(text: str) -> TokenizedText:
    """One sentence that is tokenised already."""
    offsets = tuple(found.span() for found in re.finditer(r"[^ \t\r\n]+", text))
    tokens = tuple(text[start:stop] for start, stop in offsets)
    return TokenizedText(tokens, offsets, spans_from_starts((), len(tokens)))


def _split_run(run: str, capital_follows: bool, last: bool) -> tuple[tuple[Span, ...], bool]:
    """The tokens in a run of non-space characters, and whether it ends a sentence."""
    if run[-1] == ".":
        word = run.lstrip("\"'([")
        ambiguous = _MAY_END_SENTENCE.fullmatch(word)
        if ambiguous and (capital_follows or last):
            if word.count(".") > 1:
                return _abbreviation_spans(run), True
        elif ambiguous or _ABBREVIATION.fullmatch(word):
            return _abbreviation_spans(run), False
    return _treebank_spans(run)


def _abbreviation_spans(run: str) -> tuple[Span, ...]:
    *before, (start, stop) = _treebank_spans(run[:-1])[0]
    return (*before, (start, stop + 1))


@lru_cache(50_000)
def _treebank_spans(run: str) -> tuple[tuple[Span, ...], bool]:
    # Run by run, the tokenizer splits off every sentence's stop, and its work can be cached.
    tokens: list[str] = []
    for i, part in enumerate(_KEPT_WHOLE.split(run)):
        found = [part] if i % 2 else treebank_tokens(part)
        tokens += found if "".join(found) == part else [part]
    spans, position = [], 0
    for token in tokens:
        spans.append((position, position + len(token)))
        position += len(token)
    final = next((token for token in reversed(tokens) if token not in _CLOSERS), "")
    return tuple(spans), final in _STOPS or final == "..."
