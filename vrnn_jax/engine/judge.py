"""Runs the entailment cross-encoder: does the second text follow from the first?"""

import threading
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from vrnn_jax import runtime
from vrnn_jax.arrays.batching import length_mask, scatter
from vrnn_jax.arrays.forest import padded
from vrnn_jax.arrays.pieces import fill_batches
from vrnn_jax.nn import deberta
from vrnn_jax.nn.deberta import DebertaSizes
from vrnn_jax.runtime import dispatch, programs
from vrnn_jax.store.judge_weights import EMBEDDINGS, deberta_layer, deberta_weights, label_order
from vrnn_jax.text.pretrained import Checkpoint, Pretrained, folder_for

KEPT_LAYERS = 4  # Evenly spaced, and ending with the last.
LENGTHS = (32, 64, 128, 256, 512)
_SLOTS = 192  # Fewer make one pair quicker, and more make many quicker.


class Hearing(NamedTuple):
    logits: np.ndarray  # Entailment, neutral, contradiction.
    states: np.ndarray  # [piece, kept layer, width], in half precision.


def _room(length: int) -> tuple[int, int]:
    """The rows and slots of a batch. Attention is paid for every row, so only as many as can fill."""
    slots = max(_SLOTS, min(3 * length, LENGTHS[-1]))
    shortest = length // 2 + (length > LENGTHS[0])
    return slots // shortest, slots


def _layer(sizes: DebertaSizes, weights: Any, batch: Any) -> Any:
    return deberta.layer(sizes, *weights, *batch)


def _classify(top: Any, batch: Any) -> Any:
    x, slots = batch
    return deberta.classify(top, x[slots[:, 0]])


class Judge:
    """A sequence's own length picks its shape, so its result does not depend on its batch."""

    def __init__(self, source: Pretrained, folder: str | None, precision: str):
        runtime.use_compile_cache()
        self.precision = precision
        self.files = Checkpoint(source, folder)
        self.sizes = sizes = DebertaSizes.of(source.config)
        self._order = label_order(self.files)
        self._mesh, self._lock = runtime.mesh(), threading.Lock()
        self._weights: dict[str, Any] = {}
        self._distances: dict[int, list[Any]] = {}
        self._embed = programs.for_batches(
            partial(deberta.embed, sizes), self._mesh, "embed", sizes
        )
        self._layer = programs.for_batches(partial(_layer, sizes), self._mesh, "judge", sizes)
        self._classify = programs.for_batches(_classify, self._mesh, "classify")
        self._project = programs.jit(
            runtime.exact(partial(deberta.project_distances, sizes)), "distances", sizes
        )

    def _prepare(self, length: int) -> None:
        """Weights are read only when a pair needs them."""
        with self._lock:
            if not self._weights:
                read = partial(deberta_layer, self.files, self.precision)
                layers = dispatch.in_threads(
                    lambda number: runtime.put(read(number), self._mesh), range(self.sizes.layers)
                )
                weights = runtime.put(deberta_weights(self.files), self._mesh)
                self._weights = weights | {"layers": layers}
            if length not in self._distances:
                table = self._weights["distance_norm"], self._weights["distances"]
                used = deberta.distance_rows(self.sizes, length)
                self._distances[length] = [
                    self._project(layer["query_key_value"], *table, used)
                    for layer in self._weights["layers"]
                ]

    def sequence(self, premise: Sequence[int], hypothesis: Sequence[int]) -> np.ndarray:
        start, end = self.files.start, self.files.end
        return np.array([start, *premise, end, *hypothesis, end], np.int32)

    def hear(self, sequences: Sequence[np.ndarray]) -> Iterator[Hearing]:
        def build(length: int, numbers: list[int]) -> Any:
            self._prepare(length)
            rows, slots = _room(length)
            real = length_mask([len(sequences[i]) for i in numbers], rows, length)
            places = np.flatnonzero(real).astype(np.int32)
            ids = padded(np.concatenate([sequences[i] for i in numbers]), slots)
            numbered = scatter(np.arange(len(places)), real, np.int32)
            distinct, which = np.unique(ids, return_inverse=True)
            vectors = self.files.rows(EMBEDDINGS, distinct.tolist()).astype(np.float32)
            return vectors[which], numbered, padded(places, slots), real

        def run(length: int, batch: Any) -> Any:
            vectors, *packing = batch
            x, states = self._embed(self._weights["norm"], vectors), []
            for weights in zip(self._weights["layers"], self._distances[length], strict=True):
                x = self._layer(weights, (x, *packing))
                states.append(x)
            step = self.sizes.layers // KEPT_LAYERS
            return self._classify(self._weights["top"], (x, packing[0])), states[step - 1 :: step]

        def split(numbers: list[int], outputs: Any) -> Iterator[Hearing]:
            logits, states = outputs
            ends = np.cumsum([len(sequences[i]) for i in numbers])
            each = np.split(np.stack(states, 1).astype(np.float16), ends)[:-1]
            return map(Hearing, logits[:, self._order], each)

        batches = fill_batches(list(map(len, sequences)), LENGTHS, _room)
        return dispatch.run_batches(batches, build, run, split, self._mesh)


def open_judge(source: Pretrained, folder: str | None = None) -> Judge:
    return _open(source, folder_for(source, folder), runtime.judge_precision())


_open = cache(Judge)
