"""One fold for every cell and structure: a `lax.scan` over the levels of a forest."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from vrnn_jax.arrays.forest import Forest
from vrnn_jax.nn.cells import Cell
from vrnn_jax.nn.layers import Params, matmul


def fold(cell: Cell, params: Params, Ux: Array, forest: Forest) -> Array:
    """[level, lane, ·] projected inputs to the [level, lane, hidden] state of every node."""
    if forest.parents is None:
        return fold_chains(cell, params, Ux, forest.continues)
    return fold_trees(cell, params, Ux, _parent_inputs(cell, Ux, forest.parents), forest.parents)


def fold_chains(
    cell: Cell, params: Params, Ux: Array, continues: Array, reverse: bool = False
) -> Array:
    """The fast path: a node's inbox is the message from the level before, in its own lane."""

    def level(message: Array, inputs: tuple[Array, ...]) -> tuple[Array, Array]:
        own, parent, keep = inputs
        h, message = cell.step(params, own, parent, jnp.where(keep[:, None], message, 0))
        return message, h

    parent_Ux = jnp.roll(Ux, 1 if reverse else -1, 0)
    silence = jnp.zeros((Ux.shape[1], _message_size(cell, Ux)))
    return lax.scan(level, silence, (Ux, parent_Ux, continues), reverse=reverse)[1]


def both_ways(cell: Cell, params: Params, x: Array, mask: Array) -> Array:
    """[word, sentence, ·] inputs, padded at the end, to forward and backward states."""
    forward, backward = params["forward"], params["backward"]
    follows = jnp.roll(mask, -1, 0)
    states = (
        fold_chains(cell, forward, matmul(x, forward["U"]), mask),
        fold_chains(cell, backward, matmul(x, backward["U"]), follows, reverse=True),
    )
    return jnp.concatenate(states, -1)


def _message_size(cell: Cell, Ux: Array) -> int:
    return Ux.shape[-1] // cell.input_parts * cell.message_parts


def _parent_inputs(cell: Cell, Ux: Array, parents: Array) -> Array:
    if not cell.reads_parent:
        return Ux[..., :0]
    return Ux.reshape(-1, Ux.shape[-1]).at[parents].get(mode="fill", fill_value=0)


def _inboxes(cell: Cell, Ux: Array) -> Array:
    """One for each slot, and a spare one that roots and padding send to."""
    return jnp.zeros((Ux.shape[0] * Ux.shape[1] + 1, _message_size(cell, Ux)), Ux.dtype)


def _climb(
    cell: Cell, params: Params, Ux: Array, parent_Ux: Array, parents: Array
) -> tuple[Array, Any]:
    """Leaves to roots. Gives the states, and what the gradient needs."""
    levels, width = parents.shape

    def level(inboxes: Array, inputs: tuple[Array, ...]) -> tuple[Array, Array]:
        first_slot, own, parent, targets = inputs
        h, message = cell.step(params, own, parent, lax.dynamic_slice_in_dim(inboxes, first_slot, width))
        return inboxes.at[targets].add(message, mode="promise_in_bounds"), h

    inputs = (jnp.arange(levels) * width, Ux, parent_Ux, parents)
    inboxes, h = lax.scan(level, _inboxes(cell, Ux), inputs)
    return h, (params, inputs, inboxes[:-1].reshape(levels, width, -1))


def _descend(cell: Cell, saved: Any, d_h: Array) -> tuple[Any, ...]:
    """Roots to leaves. Left to autodiff, every level would copy the gradient of all inboxes."""
    params, inputs, inboxes = saved

    def level(carry: Any, scanned: Any) -> tuple[Any, Any]:
        d_params, d_inboxes = carry
        (first_slot, own, parent, targets), inbox, d_state = scanned
        pull_back = jax.vjp(cell.step, params, own, parent, inbox)[1]
        d_message = d_inboxes.at[targets].get(mode="promise_in_bounds")
        d_level, d_own, d_parent, d_inbox = pull_back((d_state, d_message))
        d_inboxes = lax.dynamic_update_slice_in_dim(d_inboxes, d_inbox, first_slot, 0)
        return (jax.tree.map(jnp.add, d_params, d_level), d_inboxes), (d_own, d_parent)

    start = (jax.tree.map(jnp.zeros_like, params), _inboxes(cell, inputs[1]))
    (d_params, _), (d_Ux, d_parent_Ux) = lax.scan(level, start, (inputs, inboxes, d_h), reverse=True)
    return d_params, d_Ux, d_parent_Ux, None


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def fold_trees(cell: Cell, params: Params, Ux: Array, parent_Ux: Array, parents: Array) -> Array:
    return _climb(cell, params, Ux, parent_Ux, parents)[0]


fold_trees.defvjp(_climb, _descend)
