"""How two texts are read beside each other, before any network sees them.

Spellings of one thing are made alike, so that no network can be upset by them. Quantities and
symbols that differ are noted, so that no network can overlook them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from vrnn_jax.text.letter_case import CaseChange, case_change
from vrnn_jax.text.quantities import Quantity, find_quantities, same_unit, same_value
from vrnn_jax.text.raised import on_the_line
from vrnn_jax.text.typos import corrections, look_alikes
from vrnn_jax.text.words import is_punctuation, plain_form

_DASHES = re.compile("--+|[\u2010-\u2015\u2212]")
_INVISIBLE = re.compile("[\u00ad\ufe0e\ufe0f\u2060]")
_MAY_BE_A_SYMBOL = re.compile(r"[$+<=>|~]|[^\x00-\x7f]")
_HUGS_LEFT = re.compile(r"[.,;:!?%)\]}]+|n't|'(?:s|re|ve|ll|d|m)?", re.IGNORECASE)
_HUGS_RIGHT = frozenset("([{$\u00a3\u20ac\u00a5")
# A hyphen at the end of a printed line, which may or may not belong to the word.
_LINE_HYPHEN = re.compile("[\u00ad\u2010]")
_AFTER_A_WHOLE = re.compile("(?<=\\d)(?=[\u00bc-\u00be\u2150-\u215e])")
_ADDRESS = re.compile(r"https?://|www\.")
_SIGNS = frozenset("+-\u00b1")
_MOST_UNMATCHED = 12  # Beyond this the texts are too far apart to say which answers which.

Places = tuple[int, ...]


class Reading(NamedTuple):
    """A word for each token, or "" where it adds nothing."""

    words: tuple[str, ...]
    stops: frozenset[int] = frozenset()  # Tokens that end a sentence.
    conflicts: frozenset[int] = frozenset()  # Tokens that certainly differ from the other text.
    suspects: frozenset[int] = frozenset()  # Tokens that may well differ, though they look alike.
    literal: frozenset[int] = frozenset()  # Tokens of code, which count letter for letter.
    labels: tuple[Hashable, ...] = ()  # What each token stands under, if the text has a structure.
    recased: frozenset[int] = frozenset()  # Tokens whose letter case differs, and may matter.
    respelled: bool = False  # A typo or a value was spelled as in the other text.

    def part(self, tokens: Sequence[int]) -> "Reading":
        stops, conflicts, suspects, recased = (
            frozenset(new for new, old in enumerate(tokens) if old in marked)
            for marked in (self.stops, self.conflicts, self.suspects, self.recased)
        )
        words = tuple(self.words[i] for i in tokens)
        return Reading(words, stops, conflicts, suspects, recased=recased)

    @property
    def content(self) -> list[int]:
        """The tokens that two texts must share to be evidently the same."""
        return [
            i for i, word in enumerate(self.words) if word and not (word == "." and i in self.stops)
        ]

    def as_text(self) -> tuple[str, list[tuple[int, int]]]:
        """The words as people would type them, and the characters of each."""
        text, spans, hugged = "", [], True
        for i, word in enumerate(self.words):
            if word:
                text += "" if hugged or _HUGS_LEFT.fullmatch(word) else " "
                hugged = word in _HUGS_RIGHT
            spans.append((len(text), len(text) + len(word)))
            text += word
            if (i in self.stops or i == len(self.words) - 1) and text[-1:] not in ".!?":
                text += "."
        return text, spans


def plain_word(token: str) -> str:
    if token.isascii() and token.isalnum():
        return token
    # Compatibility forms alone would make 10² into 102, and 2½ into 21/2.
    plain = plain_form(_AFTER_A_WHOLE.sub(" ", on_the_line(_INVISIBLE.sub("", token))))
    word = _DASHES.sub("-", plain).replace("\u2044", "/")
    return "" if word == '"' else word.encode(errors="replace").decode()


def evidently_same(a: Reading, b: Reading) -> bool:
    first, second = ([side.words[i].casefold() for i in side.content] for side in (a, b))
    doubts = (x for side in (a, b) for x in (side.conflicts, side.suspects, side.recased))
    return first == second and not any(doubts)


def read_pair(a: Reading, b: Reading) -> tuple[Reading, Reading]:
    """`a` and `b` hold the texts' own tokens. Swapping them swaps the result."""
    if b.words < a.words:
        b, a = read_pair(b, a)
        return a, b
    typed = _plain_words(a.words, b.words), _plain_words(b.words, a.words)
    first, second = _without_typos(a, *typed), _without_typos(b, *typed[::-1])
    conflicts = [
        *_reconcile_quantities(first, second),
        _lone_symbols(first, second),
        _other_addresses(first, second),
    ]
    suspects = look_alikes(first, second)
    if (first[-1] == "?") != (second[-1] == "?") and first[:-1] == second[:-1] != []:
        suspects.append((len(first) - 2, len(second) - 2))  # A statement has become a question.
    added = _added_figures(first, second), _added_figures(second, first)
    a, b = (
        given._replace(
            words=tuple(words),
            conflicts=frozenset(i for places in conflicts for i in places[side]),
            suspects=frozenset(places[side] for places in suspects) | added[side],
            respelled=(first, second) != typed,
        )
        for side, (words, given) in enumerate(((first, a), (second, b)))
    )
    return _word_for_word(a, b)


def _plain_words(own: Sequence[str], other: Sequence[str]) -> list[str]:
    words = [plain_word(token) for token in own]
    if not "".join(own).isascii():
        theirs = {plain_word(token) for token in other}
        for i in (i for i, token in enumerate(own) if _LINE_HYPHEN.search(token)):
            spellings = (plain_word(_LINE_HYPHEN.sub(joint, own[i])) for joint in ("-", ""))
            words[i] = next((x for x in (words[i], *spellings) if x in theirs), words[i])
    quotes = [i for i, word in enumerate(words) if not word]
    if len(quotes) == 1 and words[quotes[0] - 1][-1:].isdigit():
        words[quotes[0]] = "\u2033"  # It closes no quotation, so it is inches or seconds.
    return words


def _without_typos(reading: Reading, own: list[str], other: list[str]) -> list[str]:
    fixes = corrections(own, other)
    return [x if i in reading.literal else fixes.get(x, x) for i, x in enumerate(own)]


def _word_for_word(a: Reading, b: Reading) -> tuple[Reading, Reading]:
    """Texts of the same words may still differ in letter case, or in what the words stand under."""
    places = a.content, b.content
    first, second = ([side.words[i] for i in own] for side, own in zip((a, b), places, strict=True))
    if [x.casefold() for x in first] != [x.casefold() for x in second]:
        return a, b
    suspects, recased = list[int](), list[int]()
    for n, (i, j) in enumerate(zip(*places, strict=True)):
        if a.labels and b.labels and a.labels[i] != b.labels[j]:
            suspects.append(n)
        elif first[n] != second[n]:
            is_code = i in a.literal or j in b.literal
            change = CaseChange.SYMBOL if is_code else case_change(first, second, n)
            suspects += [n] * (change is CaseChange.SYMBOL)
            recased += [n] * (change is CaseChange.UNSETTLED)
    a, b = (
        side._replace(
            suspects=side.suspects | {own[n] for n in suspects},
            recased=frozenset(own[n] for n in recased),
        )
        for side, own in zip((a, b), places, strict=True)
    )
    return a, b


def _other_addresses(a: list[str], b: list[str]) -> tuple[Places, Places]:
    """A web address has no other wording."""
    first, second = (
        tuple(i for i, word in enumerate(own) if _ADDRESS.match(word) and word not in other)
        for own, other in ((a, b), (b, a))
    )
    return (first, second) if first and second else ((), ())


def _added_figures(own: list[str], other: list[str]) -> frozenset[int]:
    """Figures that only one text has, where the other has no word that could stand for them."""
    figures = [i for i, word in enumerate(own) if word[:1].isdigit() and word not in other]
    known = {word.casefold() for word in own} if figures else set()
    stands_for = (x for x in other if x.casefold() not in known and not is_punctuation(x))
    return frozenset(figures if figures and not any(stands_for) else ())


def _reconcile_quantities(a: list[str], b: list[str]) -> Iterator[tuple[Places, Places]]:
    """Respells equal quantities alike, in place, and gives the tokens of those that conflict."""
    firsts, seconds = find_quantities(a), find_quantities(b)
    equal: list[tuple[Quantity, Quantity]] = []
    for convert in (False, True):
        if convert and max(len(firsts), len(seconds)) > _MOST_UNMATCHED:
            break
        for x in list(firsts):
            fitting = [y for y in seconds if (convert or same_unit(x, y)) and same_value(x, y)]
            if fitting:
                y = min(fitting, key=lambda y: y.comparator != x.comparator)
                equal.append((x, y))
                firsts.remove(x)
                seconds.remove(y)
    for x, y in equal:
        if x.comparator and y.comparator:
            signs = [range(q.start - q.comparator_tokens, q.start) for q in (x, y)]
            if x.comparator == y.comparator:
                _respell(a, b, *signs)
            else:
                yield tuple(signs[0]), tuple(signs[1])
        if not _may_be_labels(a[x.start], b[y.start], x, y):
            _respell(a, b, *_tokens(x, y))
    for x, y in _counterparts(firsts, seconds):
        if same_value(x, y) is False and not _may_be_no_number(a[x.start], b[y.start]):
            own, other = _tokens(x, y)
            yield tuple(own), tuple(other)


def _counterparts(a: list[Quantity], b: list[Quantity]) -> list[tuple[Quantity, Quantity]]:
    """Of quantities without an equal, those that stand in each other's place."""

    def moved(x: Quantity, others: list[Quantity]) -> bool:
        return any(x.values == y.values and same_value(x, y) is None for y in others)

    def is_denominator(x: Quantity, others: list[Quantity]) -> bool:
        """The four of "one in four", which may be the other text's quarter."""
        return any(y.unit in ("in", "of", "out") and 0 < x.start - y.stop <= 2 for y in others)

    if max(len(a), len(b)) > _MOST_UNMATCHED:
        return []
    a, b = [x for x in a if not moved(x, b)], [y for y in b if not moved(y, a)]
    if len(a) == len(b):
        return list(zip(a, b, strict=True))
    a, b = ([x for x in own if not is_denominator(x, own)] for own in (a, b))
    alike = [(x, y) for x in a for y in b if x.unit and same_unit(x, y)]
    return alike if len(alike) == 1 else []


def _tokens(x: Quantity, y: Quantity) -> tuple[range, range]:
    """A following word that both share is left out, since it may be no unit at all."""
    shared = x.unit == y.unit and x.unit_tokens == y.unit_tokens
    first, second = (range(q.start, q.stop + (0 if shared else q.unit_tokens)) for q in (x, y))
    return first, second


def _may_be_labels(first: str, second: str, x: Quantity, y: Quantity) -> bool:
    """Version 3.10 is not version 3.1, and agent 007 is not agent 7."""
    bare = all(re.fullmatch(r"[\d.]+", word) for word in (first, second))
    is_padded = bare and first != second and first.strip("0.") == second.strip("0.")
    return is_padded and x.values == y.values and x.unit != "%"


def _may_be_no_number(*words: str) -> bool:
    return any(word.lower() in ("one", "first", "second") for word in words)


def _respell(a: list[str], b: list[str], in_a: range, in_b: range) -> None:
    first, second = a[in_a.start : in_a.stop], b[in_b.start : in_b.stop]
    if first != second:
        chosen = min(first, second, key=lambda words: (len(words), words))
        for side, span in ((a, in_a), (b, in_b)):
            side[span.start : span.stop] = chosen + [""] * (len(span) - len(chosen))


def _lone_signs(own: list[str], other: list[str]) -> Places:
    """Those before a figure, where the other text has that figure and not that sign."""
    signed = set(pairwise(other))
    return tuple(
        i
        for i, (sign, figure) in enumerate(pairwise(own))
        if sign in _SIGNS and figure in other and (sign, figure) not in signed
    )


def _lone_symbols(a: list[str], b: list[str]) -> tuple[Places, Places]:
    """An emoji has no other wording. A sign has, so it counts only where another took its place."""
    if not _MAY_BE_A_SYMBOL.search("".join(a + b)):
        return (), ()

    def lone(own: list[str], other: list[str], categories: tuple[str, ...]) -> Places:
        def symbols(word: str) -> list[str]:
            return [c for c in word if unicodedata.category(c) in categories and c not in "°©®"]

        surplus = Counter(symbols("".join(own))) - Counter(symbols("".join(other)))
        return (
            tuple(i for i, word in enumerate(own) if surplus.keys() & symbols(word))
            if surplus
            else ()
        )

    signs = lone(a, b, ("Sm", "Sc")), lone(b, a, ("Sm", "Sc"))
    if not all(signs):
        signs = _lone_signs(a, b), _lone_signs(b, a)
    first, second = signs if all(signs) else ((), ())
    return first + lone(a, b, ("So",)), second + lone(b, a, ("So",))
