"""The networks of the paper's section 3: an encoder for each side, and softmax heads."""

from functools import cache
from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jax import Array

from vrnn_jax.arrays.comparisons import Comparisons, Side
from vrnn_jax.models.zoo import Model, recurrent_encoder
from vrnn_jax.nn.layers import Params, glorot, rows
from vrnn_jax.types import ALL_TYPES, N_SCORES


class PaperSpec(NamedTuple):
    arch: str = "h1_lin"
    cell: str = "vanilla"
    emb: int = 50
    hidden: int = 50
    tied: bool = False
    sentence_level: bool = False  # Whole sentences have a score and no type.


def _head_init(key: Array, hidden: int, classes: int) -> Params:
    a, b, out = jax.random.split(key, 3)
    return {
        "S11": glorot(a, hidden, classes),
        "S12": glorot(b, hidden, classes),
        "S2": glorot(out, classes, classes),
    }


def _head(p: Params, h_a: Array, h_b: Array) -> Array:
    s1 = jnp.tanh(h_a @ p["S11"] + h_b @ p["S12"])
    return jax.nn.log_softmax(s1 @ p["S2"])  # log s2


@cache
def paper_model(spec: PaperSpec) -> Model:
    """`apply(params, table, comparisons)` gives log-probabilities for "score" and "type"."""
    encoder = recurrent_encoder(spec.arch, spec.cell, spec.emb, spec.hidden)
    sides = ("a",) if spec.tied else ("a", "b")
    classes = {"score": N_SCORES} | ({} if spec.sentence_level else {"type": len(ALL_TYPES)})

    def init(key: Array) -> Params:
        keys = dict(zip(("a", "b", "score", "type"), jax.random.split(key, 4), strict=True))
        heads = {name: _head_init(keys[name], spec.hidden, n) for name, n in classes.items()}
        return {side: encoder.init(keys[side]) for side in sides} | heads

    def encode(params: Params, table: Array, side: Side) -> Array:
        states = encoder.apply(params, table[side.vocabulary], side.forest).reshape(-1, spec.hidden)
        return rows(states, side.forest.roots[side.items])

    def apply(params: Params, table: Array, batch: Comparisons) -> dict[str, Array]:
        chex.assert_shape(table, (None, spec.emb))
        chex.assert_equal_shape([batch.a.items, batch.b.items])
        h_a, h_b = encode(params["a"], table, batch.a), encode(params[sides[-1]], table, batch.b)
        return {name: _head(params[name], h_a, h_b) for name in classes}

    return Model(init, apply)
