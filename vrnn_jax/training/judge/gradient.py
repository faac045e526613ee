"""The gradient of the judge's loss: `jax.grad` through `network.apply`, one layer at a time.

One compiled layer then serves them all, and the frozen lower layers keep no activations.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial

import jax
import jax.numpy as jnp
from jax import Array

from vrnn_jax.models.judge import network
from vrnn_jax.models.judge.batches import JudgeBatch
from vrnn_jax.nn import deberta, runtime
from vrnn_jax.nn.deberta import DebertaSizes
from vrnn_jax.nn.layers import Params
from vrnn_jax.nn.runtime import dispatch, programs
from vrnn_jax.training.judge.loss import JudgeTargets, judge_loss
from vrnn_jax.training.pytree import PyTree

# Takes the loss's slope at a function's output to the slopes at its inputs.
PullBack = Callable[[Array], tuple[PyTree, ...]]


@cache
def _compiled(function: Callable[..., PyTree], *fixed: Hashable) -> Callable[..., PyTree]:
    return programs.jit(runtime.exact(partial(function, *fixed)))


def _adapted_layer(
    sizes: DebertaSizes, adapters: Params, x: Array, *frozen: PyTree
) -> tuple[Array, PullBack]:
    weights, packing, real = frozen

    def layer(adapters: Params, x: Array) -> Array:
        return network.layer(sizes, network.beside(weights, adapters), x, packing, real)

    return jax.vjp(layer, adapters, x)


def _pulled_back(pull_back: PullBack, slope: Array) -> tuple[PyTree, ...]:
    return pull_back(slope)


def _with_features(table: Array, x: Array, features: Array) -> tuple[Array, PullBack]:
    return jax.vjp(lambda table: network.with_features(table, x, features), table)


def _loss_of_heads(
    heads: Params, x: Array, top: Params, packing: PyTree, targets: JudgeTargets
) -> Array:
    labels, blame = network.heads(network.beside(top, heads["top"]), heads["blame"], x, packing)
    return judge_loss(labels, blame[packing.slots], targets)


_heads_gradient = jax.value_and_grad(_loss_of_heads, (0, 1))


def _of_one_batch(
    sizes: DebertaSizes,
    params: Params,
    frozen: Params,
    example: tuple[JudgeBatch, JudgeTargets],
) -> tuple[Array, Params]:
    """One batch's loss and gradient. In `params` and the gradient, the layers are a list."""
    batch, targets = example
    lower = sizes.layers - len(params["layers"])
    layout = batch.packing, batch.real
    x = _compiled(deberta.embed, sizes)(frozen["norm"], batch.vectors)
    for weights in frozen["layers"][:lower]:
        x = _compiled(network.layer, sizes)(weights, x, *layout)
    x, to_features = _compiled(_with_features)(params["features"], x, batch.features)
    pull_backs = []
    for weights, adapters in zip(frozen["layers"][lower:], params["layers"], strict=True):
        x, pull_back = _compiled(_adapted_layer, sizes)(adapters, x, weights, *layout)
        pull_backs.append(pull_back)

    heads = {name: params[name] for name in ("top", "blame")}
    loss, (gradient, slope) = _compiled(_heads_gradient)(
        heads, x, frozen["top"], batch.packing, targets
    )
    of_layers: list[Params] = []
    while pull_backs:
        of_layer, slope = _compiled(_pulled_back)(pull_backs.pop(), slope)
        of_layers.insert(0, of_layer)
    [of_features] = _compiled(_pulled_back)(to_features, slope)
    return jax.block_until_ready((loss, gradient | {"layers": of_layers, "features": of_features}))


def _total(parts: Sequence[tuple[Array, Params]]) -> tuple[Array, Params]:
    loss, gradient = jax.tree.map(lambda *by_batch: sum(by_batch), *parts)
    stacked = jax.tree.map(lambda *by_layer: jnp.stack(by_layer), *gradient["layers"])
    return loss, gradient | {"layers": stacked}


def loss_and_gradient(
    sizes: DebertaSizes,
    params: Params,
    frozen: Params,
    batches: Sequence[tuple[JudgeBatch, JudgeTargets]],
) -> tuple[Array, Params]:
    """The loss and its gradient, summed over the batches, which on a CPU run side by side."""
    by_layer = params | {"layers": _compiled(network.layer_adapters)(params)}
    each = dispatch.in_threads if dispatch.threads() > 1 else map
    return _compiled(_total)(list(each(partial(_of_one_batch, sizes, by_layer, frozen), batches)))
