"""Steps of the judge's layers whose gradients are written out, because autodiff's are slow on a CPU."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from vrnn_jax.nn.layers import rows


@jax.custom_vjp
def frozen_product(x: Array, w: Array) -> Array:
    """`x @ w.T` in the type of `w`, which gets no gradient."""
    return jnp.einsum("si,oi->so", x.astype(w.dtype), w, preferred_element_type=x.dtype)


def _frozen_backward(w: Array, slope: Array) -> tuple[Array, None]:
    """JAX's own rule would multiply in the type of the sums, at half the speed of bfloat16."""
    return jnp.matmul(slope.astype(w.dtype), w, preferred_element_type=slope.dtype), None


frozen_product.defvjp(lambda x, w: (frozen_product(x, w), w), _frozen_backward)


@jax.custom_vjp
def low_rank_product(x: Array, down: Array, up: Array) -> Array:
    return x @ down @ up


def _low_rank_forward(x: Array, down: Array, up: Array) -> tuple[Array, Any]:
    narrow = x @ down
    return narrow @ up, (x, down, up, narrow)


def _low_rank_backward(saved: Any, slope: Array) -> tuple[Array, Array, Array]:
    """Only the narrow matrices are transposed. XLA's product of a transposed wide one is slow."""
    x, down, up, narrow = saved
    d_narrow = slope @ up.T
    turned, d_turned = jax.lax.optimization_barrier((narrow.T, d_narrow.T))
    return d_narrow @ down.T, jax.lax.optimization_barrier(d_turned @ x).T, turned @ slope


low_rank_product.defvjp(_low_rank_forward, _low_rank_backward)


@jax.custom_vjp
def moved(x: Array, origins: Array, destinations: Array) -> Array:
    """`x[origins]`, where all but padding is moved one to one. So its gradient is no scatter."""
    return rows(x, origins)


def _moved_back(saved: Any, slope: Array) -> tuple[Array, None, None]:
    origins, destinations = saved
    is_moved = rows(origins, destinations) == jnp.arange(len(destinations))
    return jnp.where(is_moved[:, None], rows(slope, destinations), 0), None, None


moved.defvjp(lambda x, *places: (rows(x, places[0]), places), _moved_back)
