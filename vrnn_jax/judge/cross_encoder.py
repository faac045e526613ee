"""Runs the trained judge, with its adapters merged into the pretrained weights."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from vrnn_jax import runtime
from vrnn_jax.arrays.batching import group_by_shape
from vrnn_jax.arrays.judgements import (
    FEATURES,
    LENGTHS,
    Encoded,
    JudgeBatch,
    judge_batch,
    length_for,
)
from vrnn_jax.judge.encoding import encode
from vrnn_jax.judge.interface import Calibration, Pair, Scores
from vrnn_jax.models import judging
from vrnn_jax.nn import deberta
from vrnn_jax.nn.deberta import DebertaSizes
from vrnn_jax.nn.layers import Params
from vrnn_jax.runtime import dispatch, programs
from vrnn_jax.store.judge_weights import EMBEDDINGS, deberta_layer, deberta_weights, label_order
from vrnn_jax.store.npz import halved
from vrnn_jax.store.saved import Saved
from vrnn_jax.text.pretrained import Checkpoint

_SLOTS, _MOST_ROWS = 448, 3  # Of a batch. Fewer make one pair quicker, and more make many quicker.


def _rows(length: int) -> int:
    return max(1, min(_MOST_ROWS, _SLOTS // length))


def _layer(sizes: DebertaSizes, weights: Params, batch: Any) -> Any:
    return judging.layer(sizes, weights, *batch)


def _with_features(table: Any, batch: Any) -> Any:
    return judging.with_features(table, *batch)


def _heads(weights: Any, batch: Any) -> Any:
    return judging.heads(*weights, *batch)


def pretrained_weights(files: Checkpoint) -> Params:
    """On the host. Each layer has the projections of all the distances in the window."""
    sizes, weights = DebertaSizes.of(files.source.config), deberta_weights(files)
    project = programs.jit(
        runtime.exact(partial(deberta.project_distances, sizes)), "distances", sizes
    )
    table = weights.pop("distance_norm"), weights.pop("distances")
    used = deberta.distance_rows(sizes, LENGTHS[-1])

    def read(number: int) -> Params:
        layer = deberta_layer(files, runtime.judge_precision(), number)
        distances = project(layer["query_key_value"], *table, used)
        return layer | {"distances": {name: np.asarray(x) for name, x in distances.items()}}

    return weights | {"layers": dispatch.in_threads(read, range(sizes.layers))}


class CrossEncoder:
    """A pair's own length picks its shape, so its result does not depend on its batch."""

    def __init__(self, files: Checkpoint, params: Params, calibration: Calibration):
        self.files, self.params, self.calibration = files, params, calibration
        sizes, mesh = DebertaSizes.of(files.source.config), runtime.mesh()
        self._mesh, self._lock, self._merged = mesh, threading.Lock(), dict[str, Any]()
        self._embed = programs.for_batches(partial(deberta.embed, sizes), mesh, "embed", sizes)
        self._layer = programs.for_batches(partial(_layer, sizes), mesh, "judge layer", sizes)
        self._with_features = programs.for_batches(_with_features, mesh, "word features")
        self._heads = programs.for_batches(_heads, mesh, "judge heads")

    def added_to(self, saved: Saved) -> Saved:
        settings = {
            "pretrained": self.files.source.to_json(),
            "calibration": self.calibration._asdict(),
        }
        return saved._replace(
            settings=saved.settings | {"judge": settings},
            arrays=saved.arrays | {"judge": halved(self.params)},
        )

    def _weights(self) -> Params:
        """They are read only when a pair needs them."""
        with self._lock:
            if not self._merged:
                frozen, adapters = (
                    pretrained_weights(self.files),
                    judging.layer_adapters(self.params),
                )
                layers, lower = frozen["layers"], len(frozen["layers"]) - len(adapters)
                for n, own in enumerate([{}] * lower + adapters):  # One copy at a time.
                    layers[n] = runtime.put(judging.merged(layers[n], own), self._mesh)
                top = judging.merged(frozen["top"], self.params["top"])
                rest = {
                    "norm": frozen["norm"],
                    "features": self.params["features"],
                    "heads": (top, self.params["blame"]),
                }
                self._merged = runtime.put(rest, self._mesh)
                self._merged |= {"lower": layers[:lower], "upper": layers[lower:]}
            return self._merged

    def warm_up(self) -> None:
        def blank(length: int) -> Encoded:
            ids = np.full(length, self.files.unknown, np.int32)
            return Encoded(ids, np.zeros((length, FEATURES), bool), np.full(length, -1))

        list(self.logits(list(map(blank, LENGTHS))))

    def piece_starts(self, text: str) -> list[int]:
        encoded = self.files.tokenizer.encode(text, add_special_tokens=False)
        return [start for start, _ in encoded.offsets]

    def score(self, pairs: Sequence[Pair]) -> Iterator[Scores]:
        encoded = [encode(self.files, pair) for pair in pairs]
        for pair, own, (labels, blame) in zip(pairs, encoded, self.logits(encoded), strict=True):
            entailment, _, contradiction = (np.exp(labels) / np.exp(labels).sum()).tolist()
            by_token, judged = np.zeros(len(pair.statement.tokenized.tokens)), own.tokens >= 0
            np.maximum.at(by_token, own.tokens[judged], 1 / (1 + np.exp(-blame[judged])))
            yield Scores(entailment, contradiction, by_token)

    def logits(self, pairs: Sequence[Encoded]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Of entailment, neutral and contradiction; and of each piece's blame."""
        weights, order = self._weights() if pairs else {}, label_order(self.files)

        def build(length: int, numbers: list[int]) -> JudgeBatch:
            own = [pairs[i] for i in numbers]
            return judge_batch(own, _rows(length), length, partial(self.files.rows, EMBEDDINGS))

        def run(_: int, batch: JudgeBatch) -> Any:
            x = self._embed(weights["norm"], batch.vectors)
            for layer in weights["lower"]:
                x = self._layer(layer, (x, batch.real))
            x = self._with_features(weights["features"], (x, batch.features))
            for layer in weights["upper"]:
                x = self._layer(layer, (x, batch.real))
            return self._heads(weights["heads"], (x, batch.real))

        def split(numbers: list[int], outputs: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for number, labels, blame in zip(numbers, *outputs, strict=False):
                yield labels[order], blame[: len(pairs[number].ids)]

        batches = group_by_shape(list(map(length_for, pairs)), _rows)
        return dispatch.run_batches(batches, build, run, split, self._mesh)
