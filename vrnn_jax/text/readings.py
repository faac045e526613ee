"""How two texts are read beside each other, before any network sees them.

Typos and equal quantities are spelled alike on both sides, so that no network can be upset by them.
Quantities and symbols that differ are marked as conflicts, so that no network can overlook them.
The networks were trained on these readings: a change here is a change of model.
"""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from vrnn_jax.text.conflicts import Counterparts, compare_quantities
from vrnn_jax.text.language import is_english
from vrnn_jax.text.letter_case import CaseChange, case_change
from vrnn_jax.text.raised import on_the_line
from vrnn_jax.text.scripts import FULL_STOPS, UNSPACED_LETTERS
from vrnn_jax.text.spans import Span
from vrnn_jax.text.symbols import symbol_conflicts
from vrnn_jax.text.typos import corrections, look_alikes
from vrnn_jax.text.words import is_punctuation, plain_form

_DASHES = re.compile("--+|[\u2010-\u2015\u2212]")
_INVISIBLE = re.compile("[\u00ad\ufe0e\ufe0f\u2060]")
_HUGS_LEFT = re.compile(r"[.,;:!?%)\]}\u0964]+|n't|'(?:s|re|ve|ll|d|m)?", re.IGNORECASE)
_HUGS_RIGHT = frozenset("([{$\u00a3\u20ac\u00a5\u00a1\u00bf")
_UNSPACED = re.compile(rf"[{UNSPACED_LETTERS}\u0e31-\u0e3a\u0e47-\u0e4e\u3001-\u300f]")
_QUOTATION_MARKS = frozenset('"\u201e\u00ab\u00bb\u300c\u300d\u300e\u300f')
_STOPS = (".", "\u3002", "\u0964")
# A hyphen at the end of a printed line, which may or may not belong to the word.
_LINE_HYPHEN = re.compile("[\u00ad\u2010]")
_BEFORE_A_FRACTION = re.compile("(?<=\\d)(?=[\u00bc-\u00be\u2150-\u215e])")  # Inside 2½.


class Reading(NamedTuple):
    """One text as it is read beside another: a word for each token, or "" where it adds nothing."""

    words: tuple[str, ...]
    stops: frozenset[int] = frozenset()  # Tokens that end a sentence.
    conflicts: frozenset[int] = frozenset()  # Tokens that certainly differ from the other text.
    suspects: frozenset[int] = frozenset()  # Tokens that may well differ, though they look alike.
    literal: frozenset[int] = frozenset()  # Tokens of code, which count letter for letter.
    labels: tuple[Hashable, ...] = ()  # What each token stands under, if the text has a structure.
    recased: frozenset[int] = frozenset()  # Tokens whose letter case differs, and may matter.
    respelled: bool = False  # A typo or a value was spelled as in the other text.

    def part(self, tokens: Sequence[int]) -> "Reading":
        """The reading of these tokens alone, numbered from 0."""

        def renumbered(marked: frozenset[int]) -> frozenset[int]:
            return frozenset(new for new, old in enumerate(tokens) if old in marked)

        return Reading(
            words=tuple(self.words[i] for i in tokens),
            stops=renumbered(self.stops),
            conflicts=renumbered(self.conflicts),
            suspects=renumbered(self.suspects),
            recased=renumbered(self.recased),
        )

    @property
    def content(self) -> list[int]:
        """The tokens that two texts must share to be evidently the same."""
        return [
            i
            for i, word in enumerate(self.words)
            if word and not (word in _STOPS and i in self.stops)
        ]

    def as_text(self) -> tuple[str, list[Span]]:
        """The words as people would type them, and the characters of each."""
        text = ""
        spans = []
        needs_space = False
        for i, word in enumerate(self.words):
            if word:
                is_spaced = needs_space and not _UNSPACED.search(text[-1] + word[0])
                if is_spaced and not _HUGS_LEFT.fullmatch(word):
                    text += " "
                needs_space = word not in _HUGS_RIGHT or _ends_an_amount(word, text)
            spans.append((len(text), len(text) + len(word)))
            text += word
            ends_a_sentence = i in self.stops or i == len(self.words) - 1
            if ends_a_sentence and text and text[-1] not in f".!?{FULL_STOPS}":
                text += "."
        return text, spans


def _ends_an_amount(sign: str, before: str) -> bool:
    """Most other languages put the sign of a currency after the amount."""
    return not is_english() and sign not in "([{" and before.rstrip()[-1:].isdigit()


def plain_word(token: str) -> str:
    """The token as a keyboard would type it. A quotation mark gives ""."""
    if token.isascii() and token.isalnum():
        return token
    # Compatibility forms alone would make 10² into 102, and 2½ into 21/2.
    plain = plain_form(_BEFORE_A_FRACTION.sub(" ", on_the_line(_INVISIBLE.sub("", token))))
    word = _DASHES.sub("-", plain).replace("\u2044", "/")
    return "" if word in _QUOTATION_MARKS else word.encode(errors="replace").decode()


def evidently_same(a: Reading, b: Reading) -> bool:
    """Whether they have the same words, and nothing about them is in doubt."""
    in_doubt = any(side.conflicts or side.suspects or side.recased for side in (a, b))
    return not in_doubt and _same_words(a, b)


def read_pair(a: Reading, b: Reading) -> tuple[Reading, Reading]:
    """Reads each text beside the other. `a` and `b` come with the texts' tokens as their words.

    Swapping them swaps the result.
    """
    if b.words < a.words:
        b, a = read_pair(b, a)
        return a, b
    typed_a, typed_b = _plain_words(a.words, b.words), _plain_words(b.words, a.words)
    quantities = compare_quantities(
        _without_typos(typed_a, typed_b, a.literal), _without_typos(typed_b, typed_a, b.literal)
    )
    words_a, words_b = quantities.a, quantities.b
    respelled = words_a != typed_a or words_b != typed_b
    conflicts = quantities.conflicts + symbol_conflicts(words_a, words_b)
    suspects = _suspects(words_a, words_b)
    a = a._replace(
        words=tuple(words_a),
        conflicts=frozenset(i for places in conflicts for i in places.a),
        suspects=frozenset(i for places in suspects for i in places.a),
        respelled=respelled,
    )
    b = b._replace(
        words=tuple(words_b),
        conflicts=frozenset(j for places in conflicts for j in places.b),
        suspects=frozenset(j for places in suspects for j in places.b),
        respelled=respelled,
    )
    return _word_for_word(a, b) if _same_words(a, b) else (a, b)


def _content_words(reading: Reading) -> list[str]:
    return [reading.words[i] for i in reading.content]


def _same_words(a: Reading, b: Reading) -> bool:
    """But for letter case."""
    return list(map(str.casefold, _content_words(a))) == list(map(str.casefold, _content_words(b)))


def _plain_words(tokens: Sequence[str], other_tokens: Sequence[str]) -> list[str]:
    """A word that a line's end has broken keeps or loses its hyphen, as the other text has it."""
    words = [plain_word(token) for token in tokens]
    broken = [i for i, token in enumerate(tokens) if _LINE_HYPHEN.search(token)]
    other_words = set(map(plain_word, other_tokens)) if broken else set()
    for i in broken:
        joined = (plain_word(_LINE_HYPHEN.sub(joint, tokens[i])) for joint in ("-", ""))
        words[i] = next((word for word in (words[i], *joined) if word in other_words), words[i])
    quotes = [i for i, word in enumerate(words) if not word]
    if len(quotes) == 1 and words[quotes[0] - 1][-1:].isdigit():
        words[quotes[0]] = "\u2033"  # It closes no quotation, so it is inches or seconds.
    return words


def _without_typos(words: list[str], other: list[str], literal: frozenset[int]) -> list[str]:
    meant = corrections(words, other)
    return [word if i in literal else meant.get(word, word) for i, word in enumerate(words)]


def _suspects(a: list[str], b: list[str]) -> list[Counterparts]:
    """Small differences that the networks tend to overlook, and that may well matter."""
    suspects = [Counterparts([i], [j]) for i, j in look_alikes(a, b)]
    only_one_asks = (a[-1] == "?") != (b[-1] == "?")
    if only_one_asks and len(a) > 1 and a[:-1] == b[:-1]:
        suspects.append(Counterparts([len(a) - 2], [len(b) - 2]))
    suspects.append(Counterparts(_added_figures(a, b), _added_figures(b, a)))
    return suspects


def _added_figures(words: list[str], other: list[str]) -> list[int]:
    """Figures that only this text has, where the other has no word that could stand for them."""
    figures = [i for i, word in enumerate(words) if word[:1].isdigit() and word not in other]
    if not figures:
        return []
    known = {word.casefold() for word in words}
    if any(word.casefold() not in known and not is_punctuation(word) for word in other):
        return []
    return figures


def _word_for_word(a: Reading, b: Reading) -> tuple[Reading, Reading]:
    """Marks where texts of the same words differ in letter case, or in what a word stands under."""
    words_a, words_b = _content_words(a), _content_words(b)
    suspects, recased = [], []
    for n, (i, j) in enumerate(zip(a.content, b.content, strict=True)):
        if a.labels and b.labels and a.labels[i] != b.labels[j]:
            suspects.append((i, j))
        elif words_a[n] != words_b[n]:
            is_code = i in a.literal or j in b.literal
            change = CaseChange.SYMBOL if is_code else case_change(words_a, words_b, n)
            if change is CaseChange.SYMBOL:
                suspects.append((i, j))
            elif change is CaseChange.UNSETTLED:
                recased.append((i, j))
    a = a._replace(
        suspects=a.suspects | {i for i, _ in suspects}, recased=frozenset(i for i, _ in recased)
    )
    b = b._replace(
        suspects=b.suspects | {j for _, j in suspects}, recased=frozenset(j for _, j in recased)
    )
    return a, b
