"""One fold for every cell and structure: a `lax.scan` over the levels of a forest."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from vrnn_jax.arrays.forest import Forest
from vrnn_jax.nn.cells import Cell
from vrnn_jax.nn.layers import Params, matmul, rows

_UNROLLED_LEVELS = 12  # Short, wide chains are unrolled, which spares XLA a loop's copies.


def fold(cell: Cell, params: Params, Ux: Array, forest: Forest, word_Ux: Array) -> Array:
    """[level, lane, ·] projected inputs to the [level, lane, hidden] state of every node.

    `word_Ux` is the projected input of each word in the table, were it a leaf.
    """
    if forest.parents is None:
        return fold_chains(cell, params, Ux, forest.continues)
    # One inbox for each slot, and a spare one that roots and padding send to.
    inboxes = jnp.zeros((forest.parents.size + 1, _message_size(cell, Ux)), Ux.dtype)
    if forest.leaf_words is not None:
        if cell.reads_parent:
            parent_Ux = _parent_inputs(cell, Ux, forest.leaf_parents)
            messages = as_leaves(cell, params, rows(word_Ux, forest.leaf_words), parent_Ux)[1]
        else:
            messages = rows(as_leaves(cell, params, word_Ux, word_Ux)[1], forest.leaf_words)
        inboxes = inboxes.at[forest.leaf_parents].add(messages, mode="promise_in_bounds")
    parent_Ux = _parent_inputs(cell, Ux, forest.parents)
    return _fold_trees(cell, params, Ux, parent_Ux, inboxes, forest.parents)


def as_leaves(cell: Cell, params: Params, Ux: Array, parent_Ux: Array) -> tuple[Array, Array]:
    """The states and messages of nodes that have no children."""
    return cell.step(params, Ux, parent_Ux, jnp.zeros((1, _message_size(cell, Ux)), Ux.dtype))


def _unroll(Ux: Array) -> bool:
    return len(Ux) <= _UNROLLED_LEVELS and Ux.shape[1] > 64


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
    return lax.scan(
        level, silence, (Ux, parent_Ux, continues), reverse=reverse, unroll=_unroll(Ux)
    )[1]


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


def _climb(
    cell: Cell, params: Params, Ux: Array, parent_Ux: Array, inboxes: Array, parents: Array
) -> tuple[Array, Any]:
    """Leaves to roots. Gives the states, and what the gradient needs."""
    levels, width = parents.shape

    def level(inboxes: Array, inputs: tuple[Array, ...]) -> tuple[Array, Array]:
        first_slot, own, parent, targets = inputs
        h, message = cell.step(
            params, own, parent, lax.dynamic_slice_in_dim(inboxes, first_slot, width)
        )
        return inboxes.at[targets].add(message, mode="promise_in_bounds"), h

    inputs = (jnp.arange(levels) * width, Ux, parent_Ux, parents)
    inboxes, h = lax.scan(level, inboxes, inputs)
    return h, (params, inputs, inboxes)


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

    start = jax.tree.map(jnp.zeros_like, (params, inboxes))
    scanned = (inputs, inboxes[:-1].reshape(*d_h.shape[:2], -1), d_h)
    (d_params, d_inboxes), d_inputs = lax.scan(level, start, scanned, reverse=True)
    return d_params, *d_inputs, d_inboxes, None


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _fold_trees(cell: Cell, *arguments: Any) -> Array:
    return _climb(cell, *arguments)[0]


_fold_trees.defvjp(_climb, _descend)
