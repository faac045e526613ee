"""Fits the judge's adapters to training pairs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from jax import Array
from scipy.special import expit, softmax

from vrnn_jax.models.judge.backbone import Backbone
from vrnn_jax.models.judge.batches import JudgeBatch, judge_batch, length_for, shortest_for
from vrnn_jax.nn import runtime
from vrnn_jax.nn.batching import by_shape, scatter
from vrnn_jax.nn.deberta_weights import EMBEDDINGS, label_order
from vrnn_jax.nn.forest import round_up
from vrnn_jax.nn.layers import Params
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.training import adam
from vrnn_jax.training.judge.gradient import loss_and_gradient
from vrnn_jax.training.judge.loss import JudgeTargets
from vrnn_jax.training.judge.pairs import TrainingPair
from vrnn_jax.training.pytree import PyTree

# Word pieces in a batch on each device. Larger batches are quicker, but a small table needs many steps.
_SMALL_SLOTS, _LARGE_SLOTS = 512, 1024
_MANY_PAIRS = 4000
_SLOTS_OF_A_ROW = 64  # At the least, so that a batch of short pairs is not too many of them.
_SPARE_SLOTS = 32  # Room for pairs that are longer than is usual for their batch.
_BATCHES_AT_ONCE = 2  # In a step. It is not the number of cores, so that those change no result.
# Which of the judge's labels (entailment, neutral, contradiction) may be right.
_ALLOWED = {
    "entailment": (True, False, False),
    "neutral": (False, True, False),
    "contradiction": (False, False, True),
    "unsupported": (False, True, True),
}


class JudgeStep(NamedTuple):
    """The batches whose gradients are added up in one call, all with rows of one length."""

    batches: list[list[TrainingPair]]
    length: int
    most_slots: int

    def arrays(self, files: Checkpoint) -> list[tuple[JudgeBatch, JudgeTargets]]:
        return [
            training_batch(files, pairs, self.length, self.most_slots) for pairs in self.batches
        ]


def _room(length: int, most_slots: int) -> tuple[int, int]:
    """The rows and slots of a batch, which pairs of the usual size nearly fill."""
    usual = (shortest_for(length) + length) // 2
    devices = runtime.mesh().shape[runtime.DATA]
    rows = most_slots // max(usual, _SLOTS_OF_A_ROW)
    slots = min(rows * length, max(length, round_up(rows * usual + _SPARE_SLOTS, 32)))
    return rows * devices, slots * devices


def _filled(
    pairs: Iterable[TrainingPair], length: int, most_slots: int
) -> Iterator[list[TrainingPair]]:
    """The pairs in order, in batches that are as full as their rows and slots allow."""
    rows, slots = _room(length, most_slots)
    batch: list[TrainingPair] = []
    for pair in pairs:
        if len(batch) == rows or sum(len(each.encoded.ids) for each in (*batch, pair)) > slots:
            yield batch
            batch = []
        batch.append(pair)
    yield batch


def _order(pairs: Sequence[TrainingPair], rng: np.random.Generator) -> list[int]:
    """The pairs' numbers in a random order, in which each fault has a sound twin beside it.

    What the two share then cancels out of their gradient, and the fault is what remains.
    """
    waiting = defaultdict[tuple[int, bool], list[list[int]]](list)
    groups = []
    for number in rng.permutation(len(pairs)).tolist():
        family, is_sound = pairs[number].family, pairs[number].relation == "entailment"
        if family and waiting[family, not is_sound]:
            waiting[family, not is_sound].pop().append(number)
        else:
            groups.append([number])
            waiting[family, is_sound].append(groups[-1])
    return [number for i in rng.permutation(len(groups)) for number in groups[i]]


def shuffled_steps(pairs: Sequence[TrainingPair], rng: np.random.Generator) -> list[JudgeStep]:
    """One epoch: all the pairs, in steps whose batches have one length, in a random order."""
    steps: list[JudgeStep] = []
    most_slots = _LARGE_SLOTS if len(pairs) >= _MANY_PAIRS else _SMALL_SLOTS
    lengths = [length_for(pair.encoded) for pair in pairs]
    for length, numbers in by_shape(lengths, _order(pairs, rng)).items():
        batches = list(_filled((pairs[i] for i in numbers), length, most_slots))
        starts = range(0, len(batches), _BATCHES_AT_ONCE)
        steps += [JudgeStep(batches[i : i + _BATCHES_AT_ONCE], length, most_slots) for i in starts]
    return [steps[i] for i in rng.permutation(len(steps))]


def _is_marked(pair: TrainingPair) -> bool:
    return bool(pair.blamed.any()) or pair.relation == "entailment"


def _blame(pair: TrainingPair) -> np.ndarray:
    """[piece] The label, the teacher's opinion, or the mean of the two where there are both."""
    if pair.taught is None:
        return pair.blamed
    opinion = expit(pair.taught.blame)
    return (pair.blamed + opinion) / 2 if _is_marked(pair) else opinion


def training_batch(
    files: Checkpoint, pairs: Sequence[TrainingPair], length: int, most_slots: int = _SMALL_SLOTS
) -> tuple[JudgeBatch, JudgeTargets]:
    rows, slots = _room(length, most_slots)
    embeddings = partial(files.rows, EMBEDDINGS)
    batch = judge_batch([pair.encoded for pair in pairs], length, rows, slots, embeddings)
    is_row = np.any(batch.real, axis=1)
    faulty = [pair.relation != "entailment" for pair in pairs]
    labels = np.zeros((rows, 3), bool)
    labels[: len(pairs), label_order(files)] = [_ALLOWED[pair.relation] for pair in pairs]
    taught = np.zeros((rows, 3), np.float32)
    taught[: len(pairs), label_order(files)] = [
        softmax(pair.taught.labels) if pair.taught else (0, 0, 0) for pair in pairs
    ]
    blame_known = [_is_marked(pair) or pair.taught is not None for pair in pairs]
    return batch, JudgeTargets(
        labels,
        scatter(faulty, is_row, np.float32),
        scatter(np.concatenate([pair.encoded.tokens >= 0 for pair in pairs]), batch.real, bool),
        scatter(np.concatenate([_blame(pair) for pair in pairs]), batch.real, np.float32),
        scatter(blame_known, is_row, np.float32),
        taught,
    )


def fit_adapters(
    backbone: Backbone,
    params: Params,
    pairs: Sequence[TrainingPair],
    plan: adam.Plan,
    report: adam.Report | None = None,
) -> Params:
    """The adapters and heads after training on `pairs`, starting from `params`."""

    def gradient_of(
        params: Params, frozen: Params, batches: PyTree, _: np.ndarray
    ) -> tuple[Array, Params]:
        return loss_and_gradient(backbone.sizes, params, frozen, batches)

    def epoch(rng: np.random.Generator) -> list[adam.BatchMaker]:
        return [partial(step.arrays, backbone.files) for step in shuffled_steps(pairs, rng)]

    return adam.descend(gradient_of, params, backbone.frozen_weights(), epoch, plan, report)
