"""Finds the sentences that share the most telling words with another."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from vrnn_jax.text.readings import plain_word

_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:[\u00ad\u2060]+[^\W\d_]+)*")
_ENDING = re.compile(r"(?<=\w{3})(?:ings?|ies|ied|ed|es|ly|[esy])$")
_SIGN = re.compile(r'-?\d\w*(?:[.,]\d+)*|\w+|[^\s"]')
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_STEM_LENGTH = 7
_MOST_POSTINGS = 200  # A commoner word finds nothing by itself, and would make a search slow.


def words_of(text: str) -> list[str]:
    return _TERM.findall(text)


def has_words(text: str) -> bool:
    return bool(_TERM.search(text))


@lru_cache(100_000)
def stem(word: str) -> str:
    plain = plain_word(word).casefold().lstrip("^")
    return _ENDING.sub("", plain)[:_STEM_LENGTH] if plain.isalpha() else plain


def stems_of(text: str) -> list[str]:
    return list(map(stem, words_of(text)))


def sort_key(text: str) -> tuple[str, ...]:
    """Texts that read alike mostly share this. It finds partners, and settles nothing."""
    plain = plain_word(" ".join(text.split())).casefold().removesuffix(".")
    return tuple(_SIGN.findall(_HYPHEN.sub("", plain)))


class SentenceIndex:
    def __init__(self, sentences: Sequence[Sequence[str]]):
        self._size, self._postings = len(sentences), defaultdict(list)
        for number, terms in enumerate(sentences):
            for term in dict.fromkeys(terms):
                self._postings[term].append(number)

    def __contains__(self, term: object) -> bool:
        return term in self._postings

    def weight(self, term: str) -> float:
        return math.log(1 + (self._size + 1) / (len(self._postings.get(term, ())) + 1))

    def nearest(self, terms: Iterable[str], count: int) -> list[int]:
        known = sorted(
            (x for x in dict.fromkeys(terms) if x in self), key=lambda x: len(self._postings[x])
        )
        scores = Counter[int]()
        for rank, term in enumerate(known):
            if rank < 2 or len(self._postings[term]) <= _MOST_POSTINGS:
                scores.update(
                    dict.fromkeys(self._postings[term][: 10 * _MOST_POSTINGS], self.weight(term))
                )
        return [number for number, _ in scores.most_common(count)]


def word_overlap(a: str, b: str) -> float:
    """The share of b's words that a has."""
    known, own = set(stems_of(a)), stems_of(b)
    return sum(word in known for word in own) / max(len(own), 1)
