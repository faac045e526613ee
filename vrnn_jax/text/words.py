"""What the networks know about a word before they see its context."""

import math
import re
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from vrnn_jax.text.encoder_files import EncoderFiles

SPELLING_SIZE = 128
AFFIX_BUCKETS = 2048
N_SHAPES = 16
N_TRAITS = 5
MAX_PIECES = 8
_FIRST_WORD = 1995  # From this id on, the vocabulary is in order of frequency.
_CACHED_WORDS = 20_000
_TREEBANK_FORMS = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"',
    "\u201c": '"', "\u201d": '"',
}  # fmt: skip
_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


class Word(NamedTuple):
    pieces: tuple[int, ...]  # What the transformer reads: of a very long word, both ends.
    vector: np.ndarray  # The mean embedding of all its pieces.
    spelling: np.ndarray  # Hashed character trigrams, of unit length.
    identity: int  # Equal for words that differ only in case or attached punctuation.
    affixes: tuple[int, ...]
    shape: int
    traits: tuple[float, ...]  # Has a digit; is punctuation; is capitalised; pieces; rarity.


@lru_cache(_CACHED_WORDS)
def is_punctuation(token: str) -> bool:
    return not token or all(
        unicodedata.category(c)[0] in "PC" and c not in "%&#@" or c == "`"
        for c in _TREEBANK_FORMS.get(token, token)
    )


def plain_form(token: str) -> str:
    """The token without the spelling conventions of treebanks and typesetters."""
    plain = unicodedata.normalize("NFKC", _TREEBANK_FORMS.get(token, token))
    return _THOUSANDS.sub("", plain.translate(_APOSTROPHES))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _describe(encoder: EncoderFiles, token: str) -> Word:
    plain = plain_form(token)
    lower = plain.lower()
    core = lower.rstrip(".,;:!?") or lower
    pieces = encoder.pieces(plain)
    spelling, padded = np.zeros(SPELLING_SIZE, np.float32), f"^^{core}$"
    for start in range(len(padded) - 2):
        spelling[_hash(padded[start : start + 3]) % SPELLING_SIZE] += 1
    has_digit, half = any(c.isdigit() for c in plain), MAX_PIECES // 2
    case = 2 * (len(plain) > 1 and plain.isupper()) or int(plain[:1].isupper())
    rarity = math.log(max(max(pieces) - _FIRST_WORD, 1)) / 3 - 2
    return Word(
        pieces=tuple(pieces if len(pieces) <= MAX_PIECES else pieces[:half] + pieces[-half:]),
        vector=encoder.embeddings[pieces].mean(0),
        spelling=spelling / np.linalg.norm(spelling),
        identity=_hash(core) >> 1,
        affixes=tuple(_hash(a) % AFFIX_BUCKETS for a in (lower[-2:] + "$", lower[-3:] + "$$")),
        shape=case + 4 * has_digit + 8 * (not plain.isalnum()),
        traits=(has_digit, is_punctuation(token), case > 0, math.log(len(pieces)), rarity),
    )


@cache
def lexicon(encoder: EncoderFiles) -> Callable[[str], Word]:
    """A look-up from token to Word that remembers a bounded number of them."""
    return lru_cache(_CACHED_WORDS)(lambda token: _describe(encoder, token))


def word_salience(encoder: EncoderFiles, words: Sequence[str]) -> np.ndarray:
    """From 0.1 for the commonest words to 1 for rare words and figures."""
    traits = np.array([lexicon(encoder)(word).traits for word in words])
    return np.maximum(traits[:, 0], np.clip((traits[:, -1] + 0.9) / 1.3, 0.1, 1))
