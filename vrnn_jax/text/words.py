"""What the networks know about a word before they see its context."""

import math
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from vrnn_jax.text.encoder_files import EncoderFiles
from vrnn_jax.text.numerals import without_thousands

# The trained networks' shapes and inputs depend on these.
SPELLING_SIZE = 128  # Buckets for hashed trigrams.
AFFIX_BUCKETS = 2048
N_SHAPES = 16  # See `_shape`.
N_TRAITS = 5
MAX_PIECES = 8  # Of one word, so that an address can't fill the transformer's row.
_FIRST_WORD = 1995  # From this id on, the vocabulary is in order of frequency.

# Salience rises in a line with rarity, from its least to 1.
_LEAST_SALIENCE = 0.1
_RARITY_AT_ZERO = -0.9
_RARITY_RANGE = 1.3
_TELLING_BYTES = 6  # A word of this size is seldom a mere function word.

_CACHED_WORDS = 20_000
_TREEBANK_FORMS = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"',
    "\u201c": '"', "\u201d": '"',
}  # fmt: skip
_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")


class Word(NamedTuple):
    """The features of one token."""

    pieces: tuple[int, ...]  # What the transformer reads: of a very long word, both ends.
    vector: np.ndarray  # The mean embedding of all its pieces.
    spelling: np.ndarray  # Hashed character trigrams, of unit length.
    identity: int  # Equal for words that differ only in case or attached punctuation.
    affixes: tuple[int, ...]
    shape: int
    traits: tuple[float, ...]  # Has a digit; is punctuation; is capitalised; pieces; rarity.


@lru_cache(_CACHED_WORDS)
def is_punctuation(token: str) -> bool:
    """Whether it says nothing by itself. The signs that stand for words, as & does, say something."""
    return all(
        character == "`" or (unicodedata.category(character)[0] in "PC" and character not in "%&#@")
        for character in _TREEBANK_FORMS.get(token, token)
    )


def plain_form(token: str) -> str:
    """The token without the spelling conventions of treebanks and typesetters."""
    plain = unicodedata.normalize("NFKC", _TREEBANK_FORMS.get(token, token))
    return without_thousands(plain.translate(_APOSTROPHES))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _spelling(word: str) -> np.ndarray:
    counts = np.zeros(SPELLING_SIZE, np.float32)
    padded = f"^^{word}$"
    for start in range(len(padded) - 2):
        counts[_hash(padded[start : start + 3]) % SPELLING_SIZE] += 1
    return counts / np.linalg.norm(counts)


def _letter_case(word: str) -> int:
    """2 in capitals, 1 with a capital first, and otherwise 0."""
    if len(word) > 1 and word.isupper():
        return 2
    return 1 if word[:1].isupper() else 0


def _shape(word: str) -> int:
    """Two bits for its letter case, one for a digit, and one for any other sign."""
    shape = _letter_case(word)
    if any(map(str.isdigit, word)):
        shape += 4
    if not word.isalnum():
        shape += 8
    return shape


def _describe(encoder: EncoderFiles, token: str) -> Word:
    plain = plain_form(token)
    lower = plain.lower()
    core = lower.rstrip(".,;:!?") or lower
    pieces = encoder.pieces(plain)
    half = MAX_PIECES // 2
    has_digit = any(map(str.isdigit, plain))
    is_capitalised = _letter_case(plain) > 0
    # The logarithm of its rarest piece's rank, scaled to run from -2 to about 1.4.
    rarity = math.log(max(max(pieces) - _FIRST_WORD, 1)) / 3 - 2
    return Word(
        pieces=tuple(pieces if len(pieces) <= MAX_PIECES else pieces[:half] + pieces[-half:]),
        vector=encoder.embeddings[pieces].mean(0),
        spelling=_spelling(core),
        identity=_hash(core) >> 1,  # So that it fits an int32.
        affixes=tuple(_hash(end) % AFFIX_BUCKETS for end in (lower[-2:] + "$", lower[-3:] + "$$")),
        shape=_shape(plain),
        traits=(has_digit, is_punctuation(token), is_capitalised, math.log(len(pieces)), rarity),
    )


@cache
def lexicon(encoder: EncoderFiles) -> Callable[[str], Word]:
    """A look-up from token to Word that remembers a bounded number of them."""
    return lru_cache(_CACHED_WORDS)(lambda token: _describe(encoder, token))


def salience_by_length(words: Sequence[str]) -> np.ndarray:
    """As `word_salience`, for any language: in all of them, the commonest words are short."""
    sizes = [
        _TELLING_BYTES if word[0].isdigit() else len(word.encode(errors="replace"))
        for word in words
    ]
    return np.clip((np.array(sizes) / _TELLING_BYTES) ** 2, _LEAST_SALIENCE, 1)


def word_salience(encoder: EncoderFiles, words: Sequence[str]) -> np.ndarray:
    """From 0.1 for the commonest words to 1 for rare words and figures."""
    traits = np.array([lexicon(encoder)(word).traits for word in words])
    has_digit, rarity = traits[:, 0], traits[:, -1]
    by_rarity = (rarity - _RARITY_AT_ZERO) / _RARITY_RANGE
    return np.maximum(has_digit, np.clip(by_rarity, _LEAST_SALIENCE, 1))
