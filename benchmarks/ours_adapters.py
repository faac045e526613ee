"""Our side of `train_judge`: the loss and gradient of the shipped adapters, on real claims."""

import pickle
from pathlib import Path
from typing import Any

import jax
import numpy as np
from work import seconds, serve

from vrnn_jax import runtime
from vrnn_jax.arrays.batching import scatter
from vrnn_jax.arrays.judgements import JudgeBatch
from vrnn_jax.compare.queries import encoders_of
from vrnn_jax.corpus.claims.public import as_example, held_out_rows
from vrnn_jax.engine.loading import open_engine
from vrnn_jax.experiment.judge.fit import shuffled_batches, training_batch
from vrnn_jax.experiment.judge.pairs import TrainingPair, labelled_claims, training_pairs
from vrnn_jax.models import judging
from vrnn_jax.train.judge_loss import Targets, judge_loss

_TEXTS, _BATCHES = 40, 4
_FULL = 800  # Pieces. In a real epoch, all but a few batches are full.


def _in_rows(pairs: list[TrainingPair], batch: JudgeBatch, targets: Targets) -> dict[str, Any]:
    """The batch as the peer takes it, without our padding."""
    ids, features, _ = map(np.concatenate, zip(*(x.encoded for x in pairs), strict=True))
    arrays = targets._asdict() | {
        "ids": scatter(ids, batch.real, np.int64),
        "features": scatter(features, batch.real, np.float32),
        "real": batch.real,
    }
    longest = batch.real.sum(1).max()
    return {k: (v[:, :longest] if v.ndim > 1 else v)[: len(pairs)] for k, v in arrays.items()}


def judge_gradients(handover: str) -> dict[str, Any]:
    """Also writes the weights, the batches and our answers for the peer."""
    engine = open_engine("best", None)
    judge = engine.judges["check"]
    rows = held_out_rows("ragtruth_summary", None)[:_TEXTS]
    claims = list(labelled_claims(map(as_example, rows)))
    pairs = list(training_pairs(judge.files, encoders_of(engine, judge), claims))
    groups = [
        (own, length)
        for own, length in shuffled_batches(pairs, np.random.default_rng(0))
        if sum(len(x.encoded.ids) for x in own) >= _FULL
    ][:_BATCHES]
    batches = [training_batch(judge.files, *group) for group in groups]
    params, frozen = jax.device_put((judge.params, judge.backbone.frozen_weights()))

    def loss(params: Any, frozen: Any, batch: JudgeBatch, targets: Targets) -> Any:
        return judge_loss(*judging.apply(judge.backbone.sizes, params, frozen, batch), targets)

    step = jax.jit(runtime.exact(jax.value_and_grad(loss)))  # Compiled as training does.
    answers: list[Any] = []

    def run() -> None:
        answers[:] = [jax.block_until_ready(step(params, frozen, *x)) for x in batches]

    compiling = seconds(run) - seconds(run)
    shared = {
        "params": params,
        "losses": [value for value, _ in answers],
        "gradient": answers[-1][1],
        "batches": [_in_rows(own, *x) for (own, _), x in zip(groups, batches, strict=True)],
    }
    Path(handover).write_bytes(pickle.dumps(jax.device_get(shared)))
    count = sum(len(own) for own, _ in groups)
    return {"turn": lambda: seconds(run) / count, "compile_seconds": compiling}


if __name__ == "__main__":
    serve({"judge_gradients": judge_gradients})
