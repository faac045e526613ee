"""Recurrent cells in child-sum form. On a chain, a node's only child is the token before it.

A node hears the sum of its children's messages, and sends one message to its parent.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.nn import sigmoid

from vrnn_jax.nn.layers import Params, glorot


class Cell(NamedTuple):
    """`init(key, n_in, n_hidden)` must give a matrix "U", which the fold applies to the inputs.

    `step(params, Ux, parent_Ux, inbox)` gives `(h, message)`. A message holds `message_parts`
    vectors of the hidden size, and "U" has `input_parts` times as many columns as that size.
    """

    init: Callable[[Array, int, int], Params]
    step: Callable[[Params, Array, Array, Array], tuple[Array, Array]]
    input_parts: int = 1
    message_parts: int = 1
    reads_parent: bool = False


def _vanilla_init(key: Array, n_in: int, n_hidden: int) -> Params:
    u, w = jax.random.split(key)
    return {"U": glorot(u, n_in, n_hidden), "W": 0.5 * glorot(w, n_hidden, n_hidden)}


def _vanilla_step(p: Params, Ux: Array, _: Array, children: Array) -> tuple[Array, Array]:
    h = jnp.tanh(Ux + children)  # h_i = tanh(U x_i + sum_j W h_j)
    return h, h @ p["W"]


def _gru_init(key: Array, n_in: int, n_hidden: int) -> Params:
    u, *w = jax.random.split(key, 4)
    square = {n: glorot(k, n_hidden, n_hidden) for n, k in zip(("Wz", "Wn", "Wr"), w, strict=True)}
    return {"U": glorot(u, n_in, 3 * n_hidden), "b": jnp.zeros((3, n_hidden)), **square}


def _gru_step(p: Params, Ux: Array, parent_Ux: Array, inbox: Array) -> tuple[Array, Array]:
    children, reset_children = jnp.split(inbox, 2, -1)
    x_z, x_n, _ = jnp.split(Ux, 3, -1)
    z = sigmoid(x_z + children @ p["Wz"] + p["b"][0])
    h = z * children + (1 - z) * jnp.tanh(x_n + reset_children @ p["Wn"] + p["b"][1])
    r = sigmoid(jnp.split(parent_Ux, 3, -1)[2] + h @ p["Wr"] + p["b"][2])  # One gate a child.
    return h, jnp.concatenate([h, r * h], -1)


def _lstm_init(key: Array, n_in: int, n_hidden: int) -> Params:
    u, w, f = jax.random.split(key, 3)
    return {
        "U": glorot(u, n_in, 4 * n_hidden),
        "W": glorot(w, n_hidden, 3 * n_hidden),
        "Wf": glorot(f, n_hidden, n_hidden),
        "b": jnp.zeros(3 * n_hidden),
        "bf": jnp.zeros(n_hidden),
    }


def _lstm_step(p: Params, Ux: Array, parent_Ux: Array, inbox: Array) -> tuple[Array, Array]:
    children, kept_memory = jnp.split(inbox, 2, -1)
    split = p["b"].shape[-1]
    i, o, u = jnp.split(Ux[..., :split] + children @ p["W"] + p["b"], 3, -1)
    c = sigmoid(i) * jnp.tanh(u) + kept_memory
    h = sigmoid(o) * jnp.tanh(c)
    f = sigmoid(parent_Ux[..., split:] + h @ p["Wf"] + p["bf"] + 1)  # One gate a child.
    return h, jnp.concatenate([h, f * c], -1)


CELLS = {
    "vanilla": Cell(_vanilla_init, _vanilla_step),
    "gru": Cell(_gru_init, _gru_step, input_parts=3, message_parts=2, reads_parent=True),
    "lstm": Cell(_lstm_init, _lstm_step, input_parts=4, message_parts=2, reads_parent=True),
}
