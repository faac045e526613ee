"""Pairs as the trained judge reads them: pieces, the features of their words, and batches."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from vrnn_jax.arrays.batching import length_mask, scatter

LENGTHS = (64, 96, 128, 160, 192, 224, 256, 320, 384, 512)


class WordFeature(IntEnum):
    """Saved weights are in this order, once for the premise and once for the statement."""

    PRESENT = 0
    SAME_WORD = 1  # The other text has it, in any letter case.
    SAME_STEM = 2
    SAME_AS_LEFT_PAIR = 3  # The other text has it after the same word.
    SAME_AS_RIGHT_PAIR = 4
    OTHER_CASE = 5
    CONFLICT = 6  # See `Reading`.
    SUSPECT = 7
    IN_SOURCES = 8  # If not in the premise, then elsewhere.
    CONTEXT = 9  # It stands before the statement, and is not judged.


FEATURES = 2 * len(WordFeature)


class Encoded(NamedTuple):
    ids: np.ndarray  # [piece]
    features: np.ndarray  # [piece, FEATURES]
    tokens: np.ndarray  # [piece] The statement's token that it belongs to, or -1.


class JudgeBatch(NamedTuple):
    """Slots are rows end to end, padding included."""

    vectors: Any  # [slot, width]
    features: Any  # [slot, FEATURES]
    real: Any  # [row, piece]


def judge_batch(
    pairs: Sequence[Encoded], rows: int, length: int, embeddings: Callable[[list[int]], np.ndarray]
) -> JudgeBatch:
    real = length_mask([len(x.ids) for x in pairs], rows, length)
    ids = scatter(np.concatenate([x.ids for x in pairs]), real, np.int32)
    distinct, which = np.unique(ids.ravel(), return_inverse=True)
    features = np.zeros((rows * length, FEATURES), np.float32)
    features[real.ravel()] = np.concatenate([x.features for x in pairs])
    return JudgeBatch(embeddings(distinct.tolist()).astype(np.float32)[which], features, real)


def length_for(pair: Encoded) -> int:
    return next(length for length in LENGTHS if len(pair.ids) <= length)
