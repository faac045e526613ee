"""DeBERTa-v3's forward pass (He et al. 2021), with its classifier.

Positions enter only as the distances between pieces. The keys and queries of those distances are
the same for every text, so `project_distances` works them out once for each layer.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from vrnn_jax.nn.disentangled import attend
from vrnn_jax.nn.layers import Params, exact_gelu, layer_norm, rows
from vrnn_jax.nn.pieces import Packing
from vrnn_jax.nn.quick_gradients import frozen_product, low_rank_product, moved
from vrnn_jax.nn.types import Tensor


class DebertaSizes(NamedTuple):
    layers: int
    heads: int
    width: int
    buckets: int  # Of distances in each direction.
    longest: int  # The greatest distance.
    epsilon: float  # Of the layer norms.

    @classmethod
    def of(cls, config: Iterable[tuple[str, Any]]) -> "DebertaSizes":
        """From the entries of a published config.json."""
        entries = dict(config)
        return cls(
            layers=entries["num_hidden_layers"],
            heads=entries["num_attention_heads"],
            width=entries["hidden_size"],
            buckets=entries["position_buckets"],
            longest=entries["max_position_embeddings"],
            epsilon=entries["layer_norm_eps"],
        )


def dense(layer: Params, x: Array) -> Array:
    """A frozen dense layer, plus its low-rank adapter if one stands beside it, as in training.

    "w" is [out, in], as published. Its type is that of the products, and the sums are float32.
    """
    y = frozen_product(x, layer["w"]) + layer["b"]
    if "down" in layer:
        y += low_rank_product(x, layer["down"], layer["up"])
    return y


def distance_rows(sizes: DebertaSizes, length: int) -> np.ndarray:
    """The embedding's row for each distance from `length` down to 1 - `length`.

    Near distances have a row each, and far ones share rows on a logarithmic scale.
    """
    distance = np.arange(length, -length, -1)
    near = sizes.buckets // 2
    ratio = np.log(np.maximum(np.abs(distance), near) / near) / np.log((sizes.longest - 1) / near)
    far = np.sign(distance) * (near + np.ceil(ratio * (near - 1)))
    bucket = np.where(np.abs(distance) <= near, distance, far).astype(np.int32)
    return np.clip(bucket + sizes.buckets, 0, 2 * sizes.buckets - 1)


def project_distances(
    sizes: DebertaSizes, query_key_value: Params, norm: Params, table: Array, used: Array
) -> Params:
    """One layer's "keys" and "queries" of the `used` rows of the table of distances.

    Each is [head, size, distance], in the order of distances that `attend` needs.
    """
    projected = rows(dense(query_key_value, embed(sizes, norm, table)), used)
    q, k, _ = projected.reshape(len(used), 3, sizes.heads, -1).transpose(1, 2, 3, 0)
    return {"keys": k, "queries": jnp.roll(q[..., ::-1], 1, -1)}


def embed(sizes: DebertaSizes, norm: Params, vectors: Tensor) -> Array:
    """The first layer's input, from rows of an embedding table."""
    return layer_norm(norm, vectors, sizes.epsilon)


def layer(
    sizes: DebertaSizes,
    weights: Params,
    distances: Params,
    x: Array,
    packing: Packing,
    real: Tensor,
) -> Array:
    """One layer, from [slot, width] states to the next. `real` is [row, piece], false for padding."""
    slots, places = packing
    projected = dense(weights["query_key_value"], x)
    in_rows = moved(projected, slots.ravel(), places)
    q, k, v = in_rows.reshape(*slots.shape, 3, sizes.heads, -1).transpose(2, 3, 0, 1, 4)
    precision = weights["query_key_value"]["w"].dtype
    by_head = attend(precision, (q, k, v), (distances["keys"], distances["queries"]), real)
    attended = moved(by_head.transpose(1, 2, 0, 3).reshape(-1, sizes.width), places, slots.ravel())
    x += dense(weights["attention_out"], attended)
    x = layer_norm(weights["attention_norm"], x, sizes.epsilon)
    change = dense(weights["contract"], jax.checkpoint(exact_gelu)(dense(weights["expand"], x)))
    return layer_norm(weights["output_norm"], x + change, sizes.epsilon)


def classify(weights: Params, first: Array) -> Array:
    """The labels' logits, from the last layer's state of each sequence's first piece."""
    return dense(weights["classifier"], exact_gelu(dense(weights["pooler"], first)))
