"""Fits the judge's adapters to training pairs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from jax import Array

from vrnn_jax import runtime
from vrnn_jax.arrays.batching import group_by_shape, scatter
from vrnn_jax.arrays.judgements import JudgeBatch, judge_batch, length_for
from vrnn_jax.experiment.judge.pairs import TrainingPair
from vrnn_jax.judge.cross_encoder import pretrained_weights
from vrnn_jax.models import judging
from vrnn_jax.nn.deberta import DebertaSizes
from vrnn_jax.nn.layers import Params
from vrnn_jax.store.judge_weights import EMBEDDINGS, label_order
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.train import adam
from vrnn_jax.train.judge_loss import Targets, judge_loss

_SLOTS = 1024  # Of a batch on each device. On a CPU, more are slower.
_ALLOWED = {
    "entailment": (True, False, False),
    "neutral": (False, True, False),
    "contradiction": (False, False, True),
    "unsupported": (False, True, True),
}


def _rows(length: int) -> int:
    return _SLOTS // length * runtime.mesh().shape[runtime.DATA]


def _batch(
    files: Checkpoint, pairs: Sequence[TrainingPair], length: int
) -> tuple[JudgeBatch, Targets]:
    rows = _rows(length)
    batch = judge_batch([x.encoded for x in pairs], rows, length, partial(files.rows, EMBEDDINGS))
    is_row, faulty = batch.real.any(1), [x.relation != "entailment" for x in pairs]
    labels = np.zeros((rows, 3), bool)
    labels[: len(pairs), label_order(files)] = [_ALLOWED[x.relation] for x in pairs]
    known = [x.blamed.any() or x.relation == "entailment" for x in pairs]
    return batch, Targets(
        labels,
        scatter(faulty, is_row, np.float32),
        scatter(np.concatenate([x.encoded.tokens >= 0 for x in pairs]), batch.real, bool),
        scatter(np.concatenate([x.blamed for x in pairs]), batch.real, np.float32),
        scatter(known, is_row, np.float32),
    )


def fit_adapters(
    files: Checkpoint,
    params: Params,
    pairs: Sequence[TrainingPair],
    plan: adam.Plan,
    report: Callable[[Params], str] | None = None,
) -> Params:
    sizes, lengths = DebertaSizes.of(files.source.config), [length_for(x.encoded) for x in pairs]

    def loss(params: Params, frozen: Params, batch: Any, _: Array) -> Array:
        return judge_loss(*judging.apply(sizes, params, frozen, batch[0]), batch[1])

    def epoch(rng: np.random.Generator) -> list[Callable[[], Any]]:
        batches = group_by_shape(lengths, _rows, rng)
        return [partial(_batch, files, [pairs[i] for i in own], n) for n, own in batches]

    return adam.fit(loss, params, pretrained_weights(files), epoch, plan, report)
