"""Small building blocks over parameter pytrees."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

Params = dict[str, Any]
MASKED = -1e4


def glorot(key: Array, n_in: int, n_out: int) -> Array:
    limit = (6 / (n_in + n_out)) ** 0.5
    return jax.random.uniform(key, (n_in, n_out), minval=-limit, maxval=limit)


def dense_init(key: Array, n_in: int, n_out: int, scale: float = 1.0) -> Params:
    return {"w": scale * glorot(key, n_in, n_out), "b": jnp.zeros(n_out)}


def matmul(x: Array, w: Array) -> Array:
    """x @ w as one two-dimensional product, which XLA runs fastest."""
    return (x.reshape(-1, x.shape[-1]) @ w).reshape(*x.shape[:-1], w.shape[-1])


def rows(table: Array, numbers: Array) -> Array:
    return jnp.asarray(table).at[numbers].get(mode="promise_in_bounds")


def dense(p: Params, x: Array) -> Array:
    return matmul(x, p["w"]) + p["b"]


def standardize(x: Array, epsilon: float = 1e-5) -> Array:
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean(-1, keepdims=True) + epsilon)


def layer_norm(p: Params, x: Array, epsilon: float) -> Array:
    return standardize(x, epsilon) * p["w"] + p["b"]


def exact_gelu(x: Array) -> Array:
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


def inverse_length(x: Array) -> Array:
    return jax.lax.rsqrt((x**2).sum(-1, keepdims=True) + 1e-8)


def unit(x: Array) -> Array:
    return x * inverse_length(x)


def dropout(key: Array | None, x: Array, rate: float, shared: tuple[int, ...] = ()) -> Array:
    """No key, no dropout. The axes in `shared` use one mask, which saves random numbers."""
    if key is None or rate == 0:
        return x
    shape = tuple(1 if axis in shared else size for axis, size in enumerate(x.shape))
    return x * (jax.random.bernoulli(key, 1 - rate, shape) / (1 - rate))


def split_key(key: Array | None, count: int) -> list[Array | None]:
    return [None] * count if key is None else list(jax.random.split(key, count))
