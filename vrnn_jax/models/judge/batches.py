"""Pairs as the trained judge reads them: pieces, the features of their words, and batches.

The judge always takes a tight shape, because its padding costs more than its compiling. So its
batches depend only on the sequences of one call.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from vrnn_jax.nn import runtime
from vrnn_jax.nn.batching import length_mask
from vrnn_jax.nn.forest import padded
from vrnn_jax.nn.pieces import BatchShape, Packing, least_length, packing_of, plan_batches
from vrnn_jax.nn.types import Tensor

# The lengths of the rows of a full batch, of a batch with one sequence, and of one with two.
# A claim with its evidence is mostly 180 to 250 pieces long, so the steps are finer there.
LENGTHS = (32, 64, 96, 128, 160, 192, 208, 224, 240, 256, 320, 384, 512)
WINDOW = LENGTHS[-1]  # The most pieces that the judge reads at once.
LONE_LENGTHS = (32, 64, 128, 256, 320, 384, 512)  # From 320, a full batch has one row too.
TWIN_LENGTHS = (24, 32, 48, 64, 96)
_USUAL_SLOTS = 384  # Of a full batch of short sequences. Products of fewer rows are slower.
_MOST_SLOTS = 512  # Of a batch of longer ones, whose slots are a multiple of their length.
NO_TOKEN = -1


class WordFeature(IntEnum):
    """What the judge is told about each piece's word.

    Saved weights are in this order, once for the premise and once for the statement.
    """

    PRESENT = 0  # It is a word of this side.
    SAME_WORD = 1  # The other text has it, in any letter case.
    SAME_STEM = 2
    SAME_AS_LEFT_PAIR = 3  # The other text has it after the same word.
    SAME_AS_RIGHT_PAIR = 4  # The other text has it before the same word.
    OTHER_CASE = 5  # The other text has it only in another letter case.
    CONFLICT = 6  # It certainly differs from the other text: see `Reading`.
    SUSPECT = 7  # It may well differ, though it looks alike.
    IN_SOURCES = 8  # Its stem is in the premise, or elsewhere in the sources.
    CONTEXT = 9  # It is taken for granted: it stands before the statement, or in the question.


FEATURES = 2 * len(WordFeature)


class EncodedPair(NamedTuple):
    """A premise and a statement as one sequence of pieces."""

    ids: np.ndarray  # [piece]
    features: np.ndarray  # [piece, FEATURES]
    tokens: np.ndarray  # [piece] The statement's token that it belongs to, or NO_TOKEN.


class JudgeBatch(NamedTuple):
    """Sequences packed end to end: see `nn.pieces`."""

    vectors: Tensor  # [slot, width]
    features: Tensor  # [slot, FEATURES]
    packing: Packing
    real: Tensor  # [row, piece] False for padding.


def without_features(ids: Sequence[int]) -> EncodedPair:
    features = np.zeros((len(ids), FEATURES), bool)
    return EncodedPair(np.array(ids, np.int32), features, np.full(len(ids), NO_TOKEN))


def length_for(pair: EncodedPair) -> int:
    return least_length(len(pair.ids), LENGTHS)


def shortest_for(length: int) -> int:
    """The fewest pieces that a pair of this length has. For the first length, it is a guess."""
    shorter = [other for other in LENGTHS if other < length]
    return shorter[-1] + 1 if shorter else length // 2


def room(length: int) -> tuple[int, int]:
    """The rows and slots of a full batch. Attention is paid for every row, so none is spare."""
    slots = _USUAL_SLOTS if 3 * length <= _USUAL_SLOTS else length * max(1, _MOST_SLOTS // length)
    slots *= runtime.batch_scale()
    return slots // shortest_for(length), slots


def judge_batches(sizes: Sequence[int], threads: int) -> list[tuple[BatchShape, list[int]]]:
    """The shape and the sequence numbers of each batch.

    Two short sequences, such as one pair's two directions, share a batch. They then share one
    reading of the weights, and its products use all the cores.
    """
    if len(sizes) == 2 and max(sizes) <= TWIN_LENGTHS[-1]:
        length = least_length(max(sizes), TWIN_LENGTHS)
        return [(BatchShape(length, rows=2, slots=2 * length), [0, 1])]
    return plan_batches(sizes, threads, LENGTHS, LONE_LENGTHS, room)


def judge_batch(
    pairs: Sequence[EncodedPair],
    length: int,
    rows: int,
    slots: int,
    embeddings: Callable[[list[int]], np.ndarray],
) -> JudgeBatch:
    """The pairs in one batch. `embeddings` gives the vectors of some pieces' ids."""
    real = length_mask([len(pair.ids) for pair in pairs], rows, length)
    ids = padded(np.concatenate([pair.ids for pair in pairs]), slots)
    distinct, place_in_distinct = np.unique(ids, return_inverse=True)
    vectors = embeddings(distinct.tolist()).astype(np.float32)[place_in_distinct]
    features = np.concatenate([pair.features for pair in pairs]).astype(np.float32)
    return JudgeBatch(vectors, padded(features, slots, FEATURES), packing_of(real, slots), real)
