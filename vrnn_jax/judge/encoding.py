"""Turns a pair into the pieces that the trained judge reads, each with its word's features."""

from collections.abc import Container
from itertools import pairwise

import numpy as np

from vrnn_jax.arrays.judgements import FEATURES, LENGTHS, Encoded, WordFeature
from vrnn_jax.judge.interface import Pair
from vrnn_jax.text.alike import readings
from vrnn_jax.text.inputs import from_live_text
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.text.readings import Reading
from vrnn_jax.text.search import stems_of

_MARKS = 3  # One piece starts the sequence, and one ends each side.


def _word_features(own: Reading, other: Reading, source_stems: Container[str]) -> np.ndarray:
    """[token, WordFeature]"""
    spelled = [word for word in other.words if word]
    theirs = [word.casefold() for word in spelled]
    exact, words, pairs = set(spelled), set(theirs), set(pairwise(theirs))
    stems = set(stems_of(" ".join(spelled)))
    places = [i for i, word in enumerate(own.words) if word]
    folded = ["", *(own.words[i].casefold() for i in places), ""]
    features = np.zeros((len(own.words), len(WordFeature)), bool)
    for i, left, word, right in zip(places, folded, folded[1:], folded[2:], strict=False):
        parts = stems_of(word)
        found = {
            WordFeature.PRESENT: True,
            WordFeature.SAME_WORD: word in words,
            WordFeature.SAME_STEM: word in words or (bool(parts) and stems.issuperset(parts)),
            WordFeature.SAME_AS_LEFT_PAIR: (left, word) in pairs,
            WordFeature.SAME_AS_RIGHT_PAIR: (word, right) in pairs,
            WordFeature.OTHER_CASE: word in words and own.words[i] not in exact,
            WordFeature.CONFLICT: i in own.conflicts,
            WordFeature.SUSPECT: i in own.suspects,
            WordFeature.IN_SOURCES: all(x in source_stems or x in stems for x in parts),
        }
        features[i, list(found)] = list(found.values())
    return features


def _pieces(files: Checkpoint, reading: Reading) -> tuple[list[int], np.ndarray]:
    """Their ids, and the token that each ends in."""
    text, spans = reading.as_text()
    encoded = files.tokenizer.encode(text, add_special_tokens=False)
    spoken = np.array([i for i, word in enumerate(reading.words) if word] or [0])
    starts = [spans[i][0] for i in spoken]
    at = np.searchsorted(starts, [stop for _, stop in encoded.offsets]) - 1
    return encoded.ids, spoken[np.maximum(at, 0)]


def encode(files: Checkpoint, pair: Pair) -> Encoded:
    """Equal values are spelled alike on both sides. What overflows is the premise's end, since
    losing that can raise an alarm and can't hide a fault."""
    premise, statement = readings(from_live_text(pair.premise), pair.statement)
    own, tokens = _pieces(files, statement)
    context = files.tokenizer.encode(pair.context, add_special_tokens=False).ids
    room = LENGTHS[-1] - _MARKS - len(context) - len(own)
    theirs, their_tokens = (x[:room] for x in _pieces(files, premise))
    ids = np.array([files.start, *theirs, files.end, *context, *own, files.end], np.int32)

    features, half = np.zeros((len(ids), FEATURES), bool), len(WordFeature)
    judged = slice(len(ids) - 1 - len(own), len(ids) - 1)
    features[1 : 1 + len(theirs), :half] = _word_features(premise, statement, ())[their_tokens]
    features[judged, half:] = _word_features(statement, premise, pair.source_stems)[tokens]
    features[judged.start - len(context) : judged.start, half + WordFeature.CONTEXT] = True
    owners = np.full(len(ids), -1)
    owners[judged] = tokens
    return Encoded(ids, features, owners)
