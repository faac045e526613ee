"""The judge's written-out gradients, against autodiff of the plain formulas, on a tiny network."""

import os
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from conftest import ROOT, python

from vrnn_jax.models.judge import network
from vrnn_jax.models.judge.batches import FEATURES, EncodedPair, judge_batch
from vrnn_jax.nn import deberta, disentangled, runtime
from vrnn_jax.training.judge.gradient import loss_and_gradient
from vrnn_jax.training.judge.loss import JudgeTargets, judge_loss

SIZES = deberta.DebertaSizes(layers=3, heads=2, width=8, buckets=4, longest=16, epsilon=1e-7)
LENGTH, ROWS, SLOTS = 6, 4, 14


def random_judge(normal):
    def dense(n_out, n_in):
        return {"w": normal(n_out, n_in), "b": normal(n_out)}

    def layer():
        return {
            "query_key_value": dense(24, 8), "attention_out": dense(8, 8),
            "expand": dense(12, 8), "contract": dense(8, 12),
            "attention_norm": norm, "output_norm": norm,
            "distances": {name: normal(2, 4, 16) for name in ("keys", "queries")},
        }  # fmt: skip

    norm = {"w": 1 + normal(8), "b": normal(8)}
    top = {"pooler": dense(8, 8), "classifier": dense(3, 8)}
    frozen = {"norm": norm, "top": top, "layers": [layer() for _ in range(SIZES.layers)]}
    init = partial(network.init, spec=network.JudgeSpec(2, 2), layer=layer())
    return jax.tree.map(lambda x: normal(*x.shape), jax.eval_shape(init, jax.random.key(0))), frozen


def random_batch(normal, lengths):
    pairs = [EncodedPair(np.arange(n), normal(n, FEATURES) > 0.3, np.arange(n)) for n in lengths]
    batch = judge_batch(pairs, LENGTH, ROWS, SLOTS, lambda ids: normal(len(ids), SIZES.width))
    is_row, blamed = batch.real.any(1), np.float32(normal(ROWS, LENGTH) > 0)
    labels = np.outer(is_row, [False, True, True])
    taught = np.float32(np.outer(is_row, [0.1, 0.3, 0.6]))
    known = np.float32(is_row)
    return batch, JudgeTargets(labels, known, batch.real, blamed, known, taught)


def random_task():
    rng = np.random.default_rng(0)

    def normal(*shape):
        return rng.normal(0, 0.5, shape).astype(np.float32)

    return *random_judge(normal), [random_batch(normal, x) for x in ((6, 3, 4), (2, 5))]


def plain_attention(_, content, distances, real):
    (q, k, v), (keys, queries), places = content, distances, np.arange(real.shape[1])
    distance = len(places) + places - places[:, None]
    scores = (
        jnp.einsum("hrin,hrjn->hrij", q, k)
        + jnp.einsum("hrin,hnij->hrij", q, keys[..., distance])
        + jnp.einsum("hrjn,hnji->hrij", k, queries[..., distance])
    )
    return jax.nn.softmax(jnp.where(real[:, None], scores / (3 * q.shape[-1]) ** 0.5, -1e4)) @ v


@pytest.fixture(scope="module")
def by_autodiff():
    params, frozen, batches = random_task()

    def loss(params):
        return sum(judge_loss(*network.apply(SIZES, params, frozen, x), y) for x, y in batches)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deberta, "attend", plain_attention)
        patch.setattr(deberta, "frozen_product", lambda x, w: x @ w.T)
        patch.setattr(deberta, "low_rank_product", lambda x, down, up: x @ down @ up)
        patch.setattr(deberta, "moved", lambda x, origins, _: x[origins])
        return flat(jax.jit(runtime.exact(jax.value_and_grad(loss)))(params))


def flat(tree):
    return np.concatenate([np.ravel(x) for x in jax.tree.leaves(tree)])


def written_out():
    params, frozen, batches = random_task()
    mesh = runtime.mesh()
    batches = runtime.put(batches, mesh, runtime.DATA)
    return flat(loss_and_gradient(SIZES, *runtime.put((params, frozen), mesh), batches))


def test_loss_and_gradient(by_autodiff):
    assert np.median(np.abs(by_autodiff)) > 1e-3
    np.testing.assert_allclose(written_out(), by_autodiff, rtol=1e-3, atol=1e-5)


def test_over_two_devices(by_autodiff, tmp_path):
    script = f"import numpy, {__name__} as t; numpy.save('gradient', t.written_out())"
    folders = os.pathsep.join(map(str, (ROOT, ROOT / "tests", ROOT / "tests/training")))
    two = {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2", "PYTHONPATH": folders}
    done = python("-c", script, env=two, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(np.load(tmp_path / "gradient.npy"), by_autodiff, 1e-3, 1e-5)


def test_an_accelerator_takes_all_heads_at_once(monkeypatch):
    rng = np.random.default_rng(0)
    content = tuple(np.float32(rng.normal(size=(3, 2, 2, 5, 4))))
    distances = tuple(np.float32(rng.normal(size=(2, 2, 4, 10))))
    real = np.arange(5) < np.array([[5], [3]])

    def gradient(attend):
        def loss(content):
            return (attend(jnp.float32, content, distances, real) ** 2).sum()

        return jax.jit(runtime.exact(jax.grad(loss)))

    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    ours = gradient(disentangled.attend)
    np.testing.assert_allclose(ours(content), gradient(plain_attention)(content), 1e-3, 1e-5)
    lowered = jax.export.export(ours, platforms=("cuda", "tpu"))(content).mlir_module()
    assert "while" not in lowered
