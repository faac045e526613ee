"""Has the judge read a pair in both directions, and gives its states to the words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vrnn_jax.arrays.reviews import Judged
from vrnn_jax.decode.opinions import Heard
from vrnn_jax.engine.judge import KEPT_LAYERS, Hearing, Judge
from vrnn_jax.text.readings import Reading

_MOST_PIECES = 250  # Of a side, so that two fit in the judge's window.


class _Spelled(NamedTuple):
    ids: list[int]
    pooling: np.ndarray  # [word, piece] each word is the mean of the pieces that overlap it.


def _spell(judge: Judge, reading: Reading, most: int = _MOST_PIECES) -> _Spelled:
    text, spans = reading.as_text()
    encoded = judge.files.tokenizer.encode(text, add_special_tokens=False)
    words, pieces = (np.reshape(x, (-1, 2)) for x in (spans, encoded.offsets))
    overlap = np.minimum.outer(words[:, 1], pieces[:, 1]) > np.maximum.outer(
        words[:, 0], pieces[:, 0]
    )
    kept = np.arange(len(pieces))
    if len(kept) > most:  # The later pieces of the longest words go first.
        place_in_word = (overlap.cumsum(1) * overlap).max(0)
        kept = np.sort(np.argsort(place_in_word, kind="stable")[:most])
    pooling = overlap[:, kept].astype(np.float32)
    return _Spelled(
        [encoded.ids[i] for i in kept], pooling / np.maximum(pooling.sum(1, keepdims=True), 1)
    )


def _side(own: _Spelled, as_premise: Hearing, as_hypothesis: Hearing) -> Judged:
    """The lower layers say which word it is, so both directions count. The upper ones say whether
    it follows from the other text."""
    count, lower = len(own.ids), KEPT_LAYERS // 2
    states = as_hypothesis.states[-1 - count : -1].astype(np.float32)
    states[:, :lower] = (states[:, :lower] + as_premise.states[1 : 1 + count, :lower]) / 2
    words = np.tensordot(own.pooling, states, 1).astype(np.float16)
    return Judged(words, as_hypothesis.states[0, lower:].copy(), as_hypothesis.logits)


def judge_pairs(
    judge: Judge, pairs: Sequence[tuple[Reading, Reading]]
) -> Iterator[tuple[Judged, Judged]]:
    spelled = [(_spell(judge, a), _spell(judge, b)) for a, b in pairs]
    hearings = judge.hear(
        [judge.sequence(x.ids, y.ids) for a, b in spelled for x, y in ((a, b), (b, a))]
    )
    for a, b in spelled:
        forward, backward = next(hearings), next(hearings)
        yield _side(a, forward, backward), _side(b, backward, forward)


def hear_one_way(judge: Judge, pairs: Sequence[tuple[Reading, Reading]]) -> Iterator[Heard]:
    """The judge's own probabilities that b follows from a, and that it contradicts a."""
    sequences = []
    for a, b in pairs:
        hypothesis = _spell(judge, b).ids
        sequences.append(
            judge.sequence(_spell(judge, a, 2 * _MOST_PIECES - len(hypothesis)).ids, hypothesis)
        )
    for logits, states in judge.hear(sequences):
        entailed, _, contradicted = (np.exp(logits) / np.exp(logits).sum()).tolist()
        yield Heard(entailed, contradicted, states[0, -1].astype(np.float32))
