"""The trained judge: a frozen entailment model with low-rank adapters (Hu et al. 2022) in its upper
layers, and a head that blames each piece of the statement.

The first adapted layer is also told which words the two texts share. The adapters act on content
only, so the projections of distances stay as they were published.
"""

from operator import itemgetter
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from vrnn_jax.models.judge.batches import FEATURES, JudgeBatch
from vrnn_jax.nn import deberta
from vrnn_jax.nn.deberta import DebertaSizes
from vrnn_jax.nn.layers import Params, dense, dense_init, exact_gelu
from vrnn_jax.nn.pieces import Packing
from vrnn_jax.nn.types import Tensor

_MATRICES = ("query_key_value", "attention_out", "expand", "contract")
_BLAME_WIDTH = 64
_BLAME_PRIOR = -3.0  # The logit of a word's blame before training. Few words are to blame.
_FIRST_BLAME_SCALE = 0.1  # So that an untrained head stays near that prior.
_FEATURE_SCALE = 4.0  # Adam moves each weight alike, and these few must keep up with the adapters.


class JudgeSpec(NamedTuple):
    """The size of a judge's adapters."""

    adapted_layers: int = 6  # Counted from the top.
    rank: int = 16


def init(key: Array, spec: JudgeSpec, layer: Params) -> Params:
    """Untrained weights, which change no label. `layer` is a frozen layer, for its shapes."""
    width = layer["attention_out"]["w"].shape[0]
    *matrix_keys, pooler_key, hidden_key, blame_key = jax.random.split(key, len(_MATRICES) + 3)

    def adapter(key: Array, shape: tuple[int, ...], *stack: int) -> Params:
        n_out, n_in = shape
        down = jax.random.normal(key, (*stack, n_in, spec.rank)) / n_in**0.5
        return {"down": down, "up": jnp.zeros((*stack, spec.rank, n_out))}

    return {
        "layers": {
            name: adapter(matrix_key, layer[name]["w"].shape, spec.adapted_layers)
            for name, matrix_key in zip(_MATRICES, matrix_keys, strict=True)
        },
        "top": {"pooler": adapter(pooler_key, (width, width))},
        "features": jnp.zeros((FEATURES, width)),
        "blame": {
            "hidden": dense_init(hidden_key, width, _BLAME_WIDTH),
            "out": dense_init(blame_key, _BLAME_WIDTH, 1, _FIRST_BLAME_SCALE),
        },
    }


def layer_adapters(params: Params) -> list[Params]:
    """The adapters of each adapted layer, lowest first. `params` has them stacked."""
    count = len(params["layers"]["expand"]["up"])
    return [jax.tree.map(itemgetter(n), params["layers"]) for n in range(count)]


def beside(weights: Params, adapters: Params) -> Params:
    """The weights with each adapter beside its matrix, as training needs them."""
    return weights | {name: weights[name] | adapter for name, adapter in adapters.items()}


def merged(weights: Params, adapters: Params) -> Params:
    """The weights with their adapters added in, so that prediction pays nothing for them."""
    result = dict(weights)
    for name, adapter in adapters.items():
        w = weights[name]["w"]
        adapted = w.astype(np.float32) + adapter["up"].T @ adapter["down"].T
        result[name] = weights[name] | {"w": adapted.astype(w.dtype)}
    return result


def layer(sizes: DebertaSizes, weights: Params, x: Array, packing: Packing, real: Tensor) -> Array:
    """One layer. `weights` has "distances" for the whole window, and short rows read a few."""
    length = real.shape[1]
    middle = weights["distances"]["keys"].shape[-1] // 2
    near = {
        name: by_distance[..., middle - length : middle + length]
        for name, by_distance in weights["distances"].items()
    }
    return deberta.layer(sizes, weights, near, x, packing, real)


def with_features(table: Array, x: Array, features: Tensor) -> Array:
    """The states `x`, plus the row of `table` for each feature that a piece has."""
    return x + _FEATURE_SCALE * features @ table


def heads(top: Params, blame: Params | None, x: Array, packing: Packing) -> tuple[Array, Array]:
    """The logits of the labels, [row, label] in the pretrained model's order, and of [slot] blame."""
    labels = deberta.classify(top, x[packing.slots[:, 0]])
    if blame is None:
        return labels, jnp.zeros(len(x))
    hidden = exact_gelu(dense(blame["hidden"], x))
    return labels, dense(blame["out"], hidden)[:, 0] + _BLAME_PRIOR


def apply(
    sizes: DebertaSizes, params: Params, frozen: Params, batch: JudgeBatch
) -> tuple[Array, Array]:
    """The whole judge as one function: the logits of [row, label] and of [row, piece] blame.

    Prediction and training take the same steps layer by layer, which is quicker to compile.
    """
    adapters = layer_adapters(params)
    n_lower = sizes.layers - len(adapters)
    x = deberta.embed(sizes, frozen["norm"], batch.vectors)
    for weights in frozen["layers"][:n_lower]:
        x = layer(sizes, weights, x, batch.packing, batch.real)
    x = with_features(params["features"], x, batch.features)
    for weights, of_layer in zip(frozen["layers"][n_lower:], adapters, strict=True):
        x = layer(sizes, beside(weights, of_layer), x, batch.packing, batch.real)
    labels, blame = heads(beside(frozen["top"], params["top"]), params["blame"], x, batch.packing)
    return labels, blame[batch.packing.slots]
