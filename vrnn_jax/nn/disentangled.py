"""DeBERTa's attention, with three terms: content to content, content to position, and position to
content. Axes: h head, r row, i and j pieces, n a head's width, d distance.

On a CPU, moving the scores through memory takes longer than working them out, so the heads take
turns, and one head's scores stay in the cache. The gradient is written out, because autodiff's
transpose of `_skew` is three times as slow, and its products would ignore the weights' type.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from vrnn_jax.nn.layers import MASKED

_TERMS = 3


def _product(dtype: Any, axes: str, a: Array, b: Array) -> Array:
    return jnp.einsum(axes, a.astype(dtype), b.astype(dtype), preferred_element_type=jnp.float32)


def _skew(x: Array) -> Array:
    """[r, i, 2n] to [r, i, j] = x[r, i, n + j - i], by reshaping."""
    rows, n, _ = x.shape
    return x.reshape(rows, -1)[:, n:].reshape(rows, n, 2 * n - 1)[..., :n]


def _unskew(x: Array) -> Array:
    """The transpose of `_skew`. Each of its rows is a window on `x`, with zeros outside row i."""
    rows, n, _ = x.shape
    starts = np.arange(rows)[:, None] * n * n + np.arange(n) * (n + 1)
    flat = lax.optimization_barrier(jnp.pad(x.ravel(), n))
    axes = lax.GatherDimensionNumbers((2,), collapsed_slice_dims=(), start_index_map=(0,))
    windows = lax.gather(flat, starts[..., None], axes, (2 * n,), mode="promise_in_bounds")
    j = jnp.arange(2 * n) + jnp.arange(n)[:, None] - n
    return jnp.where((j >= 0) & (j < n), windows, 0)


def _head(dtype: Any, real: Array, inputs: tuple[Array, ...]) -> tuple[Array, tuple[Array, Array]]:
    """Also gives the weights of the softmax, and their totals."""
    q, k, v, distance_keys, distance_queries = inputs
    product = partial(_product, dtype)
    to_content = product("rin,rjn->rij", q, k)
    to_position = _skew(product("rin,nd->rid", q, distance_keys))
    from_position = _skew(product("rjn,nd->rjd", k, distance_queries)).swapaxes(1, 2)
    scores = (to_content + to_position + from_position) / (_TERMS * q.shape[-1]) ** 0.5
    # Without the barrier, XLA sums the terms once for the maximum and again for the weights.
    scores = lax.optimization_barrier(jnp.where(real[:, None], scores, MASKED))
    weights = jnp.exp(scores - scores.max(-1, keepdims=True))
    totals = weights.sum(-1, keepdims=True)
    return product("rij,rjn->rin", weights, v) / totals, (weights, totals)


def _head_backward(dtype: Any, saved: Any) -> tuple[Array, Array, Array]:
    (q, k, v, distance_keys, distance_queries), attended, (weights, totals), slope = saved
    product, slope = partial(_product, dtype), slope / totals
    d_weights = product("rin,rjn->rij", slope, v) - (slope * attended).sum(-1, keepdims=True)
    d_scores = weights * d_weights / (_TERMS * q.shape[-1]) ** 0.5
    d_scores = lax.optimization_barrier(d_scores)
    by_key = lax.optimization_barrier(d_scores.swapaxes(1, 2))
    d_q = product("rij,rjn->rin", d_scores, k)
    d_k = product("rji,rin->rjn", by_key, q)
    return (
        d_q + product("rid,nd->rin", _unskew(d_scores), distance_keys),
        d_k + product("rjd,nd->rjn", _unskew(by_key), distance_queries),
        product("rji,rin->rjn", lax.optimization_barrier(weights.swapaxes(1, 2)), slope),
    )


def _for_each_head(function: Callable[[Any], Any], inputs: Any) -> Any:
    if jax.default_backend() == "cpu":
        return lax.map(function, inputs)
    return jax.vmap(function)(inputs)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def attend(
    dtype: Any, content: tuple[Array, ...], distances: tuple[Array, ...], real: Array
) -> Array:
    """`content` has queries, keys and values as [h, r, i, n]. `distances` has keys and queries as
    [h, n, d], and gets no gradient. `dtype` is that of the products, not of the sums."""
    return _for_each_head(lambda own: _head(dtype, real, own)[0], (*content, *distances))


def _forward(dtype: Any, content: Any, distances: Any, real: Array) -> tuple[Array, Any]:
    inputs = (*content, *distances)
    attended, softmax = _for_each_head(partial(_head, dtype, real), inputs)
    return attended, (inputs, attended, softmax)


def _backward(dtype: Any, saved: Any, slope: Array) -> tuple[Any, None, None]:
    return _for_each_head(partial(_head_backward, dtype), (*saved, slope)), None, None


attend.defvjp(_forward, _backward)
