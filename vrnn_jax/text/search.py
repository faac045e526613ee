"""The words and stems by which texts are searched and matched."""

import re
from functools import cache, lru_cache

import snowballstemmer

from vrnn_jax.text.language import ENGLISH, current_languages, name_of
from vrnn_jax.text.readings import plain_word
from vrnn_jax.text.scripts import LETTERS, UNSPACED

_TERM = re.compile(rf"{LETTERS}(?:[\u00ad\u2060]+{LETTERS})*|\d+(?:[.,]\d+)*|{UNSPACED}")
_SIGN = re.compile(r'-?\d\w*(?:[.,]\d+)*|\w+|[^\s"]')
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")


def words_of(text: str) -> list[str]:
    return _TERM.findall(text)


def has_words(text: str) -> bool:
    return bool(_TERM.search(text))


@cache
def _snowball_name(language: str) -> str | None:
    name = "english" if language == ENGLISH else name_of(language).split()[0].lower()
    return name if name in snowballstemmer.algorithms() else None


@lru_cache(100_000)
def _stem(word: str, language: str) -> str:
    plain = plain_word(word).casefold().lstrip("^")
    if not (plain.isalpha() and (name := _snowball_name(language))):
        return plain
    return snowballstemmer.stemmer(name).stemWord(plain)  # Threads can't share a stemmer.


def stem(word: str) -> str:
    """Two languages share one stemmer, so that a name in both keeps one stem."""
    return _stem(word, current_languages().main)


def stems_of(text: str) -> list[str]:
    language = current_languages().main
    return [_stem(word, language) for word in words_of(text)]


def sort_key(text: str) -> tuple[str, ...]:
    """Texts that read alike mostly share this. It finds partners, and settles nothing."""
    plain = plain_word(" ".join(text.split())).casefold().removesuffix(".")
    return tuple(_SIGN.findall(_HYPHEN.sub("", plain)))


def word_overlap(a: str, b: str) -> float:
    """The share of b's words that a has."""
    known, stems = set(stems_of(a)), stems_of(b)
    return sum(word in known for word in stems) / max(len(stems), 1)
