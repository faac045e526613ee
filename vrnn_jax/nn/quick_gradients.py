"""Steps of DeBERTa's layers whose gradients are written out, because autodiff's are slow on a CPU.

`d_y` is the gradient of the loss with respect to a step's result.
"""

import jax
import jax.numpy as jnp
from jax import Array
from jax.lax import optimization_barrier

from vrnn_jax.nn.layers import rows
from vrnn_jax.nn.types import Tensor


@jax.custom_vjp
def frozen_product(x: Array, w: Array) -> Array:
    """`x @ w.T`, multiplied in the type of `w`, which gets no gradient."""
    return jnp.einsum("si,oi->so", x.astype(w.dtype), w, preferred_element_type=x.dtype)


def _frozen_forward(x: Array, w: Array) -> tuple[Array, Array]:
    return frozen_product(x, w), w


def _frozen_backward(w: Array, d_y: Array) -> tuple[Array, None]:
    # JAX's own rule would multiply in the type of the sums, at half the speed of bfloat16.
    return jnp.matmul(d_y.astype(w.dtype), w, preferred_element_type=d_y.dtype), None


frozen_product.defvjp(_frozen_forward, _frozen_backward)


@jax.custom_vjp
def low_rank_product(x: Array, down: Array, up: Array) -> Array:
    """What a low-rank adapter adds to a dense layer's result."""
    return x @ down @ up


def _low_rank_forward(x: Array, down: Array, up: Array) -> tuple[Array, tuple[Array, ...]]:
    narrow = x @ down
    return narrow @ up, (x, down, up, narrow)


def _low_rank_backward(saved: tuple[Array, ...], d_y: Array) -> tuple[Array, Array, Array]:
    x, down, up, narrow = saved
    d_narrow = d_y @ up.T
    # Only the narrow matrices are transposed. XLA's product of a transposed wide one is slow.
    narrow_T, d_narrow_T = optimization_barrier((narrow.T, d_narrow.T))
    d_x = d_narrow @ down.T
    d_down = optimization_barrier(d_narrow_T @ x).T
    d_up = narrow_T @ d_y
    return d_x, d_down, d_up


low_rank_product.defvjp(_low_rank_forward, _low_rank_backward)


@jax.custom_vjp
def moved(x: Array, origins: Tensor, destinations: Tensor) -> Array:
    """`x[origins]`, where `destinations` says the reverse: to which place each row of `x` goes.

    All but padding is moved one to one, so the gradient is a gather and not a slow scatter.
    """
    return rows(x, origins)


def _moved_forward(
    x: Array, origins: Tensor, destinations: Tensor
) -> tuple[Array, tuple[Tensor, Tensor]]:
    return rows(x, origins), (origins, destinations)


def _moved_backward(saved: tuple[Tensor, Tensor], d_y: Array) -> tuple[Array, None, None]:
    origins, destinations = saved
    is_moved = rows(origins, destinations) == jnp.arange(len(destinations))
    return jnp.where(is_moved[:, None], rows(d_y, destinations), 0), None, None


moved.defvjp(_moved_forward, _moved_backward)
