"""Treebank tokens and sentences, with offsets into the user's untouched text."""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from vrnn_jax.text.language import is_english
from vrnn_jax.text.scripts import FULL_STOPS, UNSPACED, UNSPACED_LETTERS
from vrnn_jax.text.spans import Span, spans_from_starts
from vrnn_jax.text.splitting import sentence_starts
from vrnn_jax.text.treebank import treebank_tokens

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
    rf"|[{FULL_STOPS}\u00a1\u00bf\u300c-\u300f\uff08\uff09\uff1a\uff1b]"
    r"""|''|``|["\u2264\u2265\u2260\u20b9\u2014\u2026\u20ac\u00a3\u00a5\u3001\uff0c]|^'(?=\w{3}))"""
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
_LETTER_OR_REST = re.compile(f"{UNSPACED}|[^{UNSPACED_LETTERS}]+")
_INITIAL = re.compile(r"[A-Z]\.")


class TokenizedText(NamedTuple):
    """A text's tokens, where each stands in it, and how they make up sentences."""

    tokens: tuple[str, ...]
    offsets: tuple[Span, ...]  # Code points of each token.
    sentences: tuple[Span, ...]  # Tokens of each sentence.


def tokenize(text: str) -> TokenizedText:
    """Splits a text into tokens and sentences. Each token is a slice of the text."""
    runs = list(re.finditer(r"\S+", text.translate(_PLAIN)))
    offsets: list[Span] = []
    for i, run in enumerate(runs):
        following = runs[i + 1][0] if i + 1 < len(runs) else ""
        follows_a_name = i > 0 and runs[i - 1][0].istitle()
        if following and follows_a_name and _INITIAL.fullmatch(run[0]):
            spans: tuple[Span, ...] = ((0, len(run[0])),)  # The "F." of "John F. Kennedy".
        else:
            spans = _split_run(run[0], may_end_sentence=following[:1].isupper() or not following)
        offsets += [(run.start() + start, run.start() + stop) for start, stop in spans]
    if not is_english():
        offsets = [x.span() for span in offsets for x in _LETTER_OR_REST.finditer(text, *span)]
    tokens = tuple(text[start:stop] for start, stop in offsets)
    starts = (bisect_left(offsets, (at, 0)) for at in sentence_starts(text))
    return TokenizedText(tokens, tuple(offsets), spans_from_starts(starts, len(tokens)))


def split_on_spaces(text: str) -> TokenizedText:
    """The tokens of one sentence that is tokenised already."""
    offsets = tuple(token.span() for token in re.finditer(r"[^ \t\r\n]+", text))
    tokens = tuple(text[start:stop] for start, stop in offsets)
    return TokenizedText(tokens, offsets, spans_from_starts((), len(tokens)))


def _split_run(run: str, may_end_sentence: bool) -> tuple[Span, ...]:
    """The tokens in a run of non-space characters. An abbreviation keeps its stop."""
    word = run.lstrip("\"'([")
    if _MAY_END_SENTENCE.fullmatch(word):
        keeps_stop = not may_end_sentence or word.count(".") > 1
    else:
        keeps_stop = bool(_ABBREVIATION.fullmatch(word))
    if not keeps_stop:
        return _treebank_spans(run)
    *before, (start, stop) = _treebank_spans(run[:-1])
    return (*before, (start, stop + 1))


@lru_cache(50_000)
def _treebank_spans(run: str) -> tuple[Span, ...]:
    # Run by run, the tokenizer splits off every sentence's stop, and its work can be cached.
    tokens: list[str] = []
    for i, part in enumerate(_KEPT_WHOLE.split(run)):
        is_kept_whole = i % 2 == 1  # `split` puts what matched at the odd places.
        pieces = [part] if is_kept_whole else treebank_tokens(part)
        # Where the tokenizer rewrites a character, offsets would be lost.
        tokens += pieces if "".join(pieces) == part else [part]
    spans = []
    position = 0
    for token in tokens:
        spans.append((position, position + len(token)))
        position += len(token)
    return tuple(spans)
