"""DeBERTa-v3's forward pass (He et al. 2021), with its classifier.

Positions enter only as distances, so their projections are worked out once, and a short row reads
only a few.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from vrnn_jax.nn.disentangled import attend
from vrnn_jax.nn.layers import Params, exact_gelu, layer_norm, rows
from vrnn_jax.nn.quick_gradients import frozen_product, low_rank_product, moved


class DebertaSizes(NamedTuple):
    layers: int
    heads: int
    width: int
    buckets: int
    longest: int
    epsilon: float

    @classmethod
    def of(cls, config: Iterable[tuple[str, Any]]) -> "DebertaSizes":
        names = (
            "num_hidden_layers", "num_attention_heads", "hidden_size", "position_buckets",
            "max_position_embeddings", "layer_norm_eps",
        )  # fmt: skip
        return cls(*map(dict(config).__getitem__, names))


def dense(p: Params, x: Array) -> Array:
    """The weights are [out, in], as published. Their type is that of the products, not of the sums.

    They are never trained. In training, a low-rank adapter stands beside them.
    """
    y = frozen_product(x, p["w"]) + p["b"]
    return y + low_rank_product(x, p["down"], p["up"]) if "down" in p else y


def distance_rows(sizes: DebertaSizes, length: int) -> np.ndarray:
    """The embedding's row for each distance from `length` down to 1 - `length`.

    Near distances have a row each, and far ones share rows on a logarithmic scale.
    """
    distance, near = np.arange(length, -length, -1), sizes.buckets // 2
    ratio = np.log(np.maximum(np.abs(distance), near) / near) / np.log((sizes.longest - 1) / near)
    far = np.sign(distance) * (near + np.ceil(ratio * (near - 1)))
    bucket = np.where(np.abs(distance) <= near, distance, far).astype(np.int32)
    return np.clip(bucket + sizes.buckets, 0, 2 * sizes.buckets - 1)


def project_distances(
    sizes: DebertaSizes, query_key_value: Params, norm: Params, table: Array, used: Array
) -> Params:
    """[head, size, distance] keys and queries of one layer, in the order that `attend` needs."""
    projected = rows(dense(query_key_value, embed(sizes, norm, table)), used)
    q, k, _ = projected.reshape(len(used), 3, sizes.heads, -1).transpose(1, 2, 3, 0)
    return {"keys": k, "queries": jnp.roll(q[..., ::-1], 1, -1)}


def embed(sizes: DebertaSizes, norm: Params, vectors: Array) -> Array:
    return layer_norm(norm, vectors, sizes.epsilon)


def layer(
    sizes: DebertaSizes,
    weights: Params,
    distances: Params,
    x: Array,  # [slot, width]: the pieces of a batch, end to end.
    slots: Array,  # [row, piece]
    places: Array,  # [slot] row * length + piece.
    real: Array,  # [row, piece]
) -> Array:
    projected = moved(dense(weights["query_key_value"], x), slots.ravel(), places)
    q, k, v = projected.reshape(*slots.shape, 3, sizes.heads, -1).transpose(2, 3, 0, 1, 4)
    by_head = attend(
        weights["query_key_value"]["w"].dtype,
        (q, k, v),
        (distances["keys"], distances["queries"]),
        real,
    )
    attended = moved(by_head.transpose(1, 2, 0, 3).reshape(-1, sizes.width), places, slots.ravel())
    x += dense(weights["attention_out"], attended)
    x = layer_norm(weights["attention_norm"], x, sizes.epsilon)
    change = dense(weights["contract"], jax.checkpoint(exact_gelu)(dense(weights["expand"], x)))
    return layer_norm(weights["output_norm"], x + change, sizes.epsilon)


def classify(weights: Params, first: Array) -> Array:
    """Logits, from the last layer's state of the first piece."""
    return dense(weights["classifier"], exact_gelu(dense(weights["pooler"], first)))
