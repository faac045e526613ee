"""Fits how `check` weighs a claim's signs. Most sets label only whole texts, and a text is
supported when all its claims are."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from vrnn_jax.corpus.edits.variants import read_variants
from vrnn_jax.corpus.outside import CHECK_SETS, read_outside
from vrnn_jax.decode.opinions import Checking
from vrnn_jax.engine.core import Engine
from vrnn_jax.jobs.check import open_dossier
from vrnn_jax.jobs.support import SIGNS, inquire
from vrnn_jax.metrics.labels import auc, balanced_accuracy
from vrnn_jax.readers.rows import Row
from vrnn_jax.system.progress import Progress

_PULL = 1.0
_ROWS_AT_ONCE = 16
_LEAST_RECALL = 0.8  # Of faulty texts, when unsure claims count too.
_THRESHOLDS = np.arange(0.3, 0.96, 0.05).round(2).tolist()


class Trial(NamedTuple):
    signs: np.ndarray  # [claim, sign], less the claims that are copied word for word.
    supported: bool
    faulty: np.ndarray | None  # Which claims, where the set has spans.


def _short_claims(data_dir: str | None, count: int) -> list[dict[str, Any]]:
    """News summaries are mostly right, and alone would teach that a few words are never wrong."""
    edits = [x for x in read_variants("dev") if x.same or (x.blamed_a and x.blamed_b)]
    rows = [
        {"a": x.a, "b": x.b, "label": "supported" * x.same}
        for x in edits[:: max(1, len(edits) // count)]
    ]
    entailment = read_outside("cad_snli", "dev", data_dir, count // 2)
    return rows + [x | {"label": "supported" * (x["label"] == "entailment")} for x in entailment]


def trials(engine: Engine, name: str, rows: Sequence[dict[str, Any]]) -> list[Trial]:
    found = []
    with Progress(name, len(rows), "texts") as progress:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = rows[start : start + _ROWS_AT_ONCE]
            dossiers = [open_dossier(engine, Row("", 0, row["a"], row["b"])) for row in block]
            inquiries = iter(
                inquire(engine, [x for dossier in dossiers for x in dossier.questions()])
            )
            for row, dossier in zip(block, dossiers, strict=True):
                own = zip(dossier.claims, islice(inquiries, len(dossier.claims)), strict=True)
                asked = [(dossier.text.spans[i], x.signs) for i, x in own if x.signs]
                signs = np.reshape(
                    [[x[name] for name in SIGNS] for _, x in asked], (-1, len(SIGNS))
                )
                faulty = [
                    any(i < b and a < j for i, j in row.get("spans", ())) for (a, b), _ in asked
                ]
                found.append(
                    Trial(
                        signs,
                        row["label"] == "supported",
                        np.array(faulty) if any(faulty) else None,
                    )
                )
            progress.update(len(block))
    return found


def fit_weights(sets: dict[str, list[Trial]]) -> np.ndarray:
    groups = [
        group
        for own in sets.values()
        for trial in own
        for group in (
            [(trial.signs, trial.supported)]
            if trial.faulty is None
            else [(x[None], not wrong) for x, wrong in zip(trial.signs, trial.faulty, strict=True)]
        )
        if len(trial.signs)
    ]
    signs, truth = np.concatenate([x for x, _ in groups]), np.array([y for _, y in groups])
    owner = np.repeat(np.arange(len(groups)), [len(x) for x, _ in groups])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = signs @ weights
        log_all = np.minimum(np.bincount(owner, log_expit(logits)), -1e-9)
        value = -np.where(truth, log_all, np.log(-np.expm1(log_all))).sum()
        slope = np.where(truth, -1, 1 / np.expm1(-log_all))[owner] * expit(-logits)
        return value + _PULL * weights[1:] @ weights[1:], signs.T @ slope + 2 * _PULL * np.r_[
            0, weights[1:]
        ]

    # A sign may only count the way that it points, so that no quirk of a set can excuse a fault.
    bounds = [
        (None, None) if x in ("bias", "length") else (0, None) if x == "entailed" else (None, 0)
        for x in SIGNS
    ]
    return minimize(loss, np.eye(len(SIGNS))[0], jac=True, bounds=bounds).x


def fit_checker(engine: Engine, data_dir: str | None, most: int) -> tuple[Checking, dict[str, Any]]:
    rows = {name: read_outside(name, "dev", data_dir, most) for name in CHECK_SETS}
    rows["short claims"] = _short_claims(data_dir, most)
    sets = {name: trials(engine, name, own) for name, own in rows.items() if own}
    weights = fit_weights(sets)
    truth = {name: np.array([x.supported for x in own]) for name, own in sets.items()}
    supports = {name: [expit(x.signs @ weights) for x in own] for name, own in sets.items()}
    weakest = {name: np.array([x.min(initial=1) for x in own]) for name, own in supports.items()}

    def accuracy(threshold: float) -> float:
        return float(
            np.mean(
                [
                    balanced_accuracy(truth[x].tolist(), (weakest[x] >= threshold).tolist())
                    for x in sets
                ]
            )
        )

    def recall(threshold: float) -> float:
        return float(np.mean([(weakest[x][~truth[x]] < threshold).mean() for x in sets]))

    faulty = max((t for t in _THRESHOLDS if t <= 0.6), key=accuracy)
    supported = next(
        (t for t in _THRESHOLDS if t > faulty and recall(t) >= _LEAST_RECALL), _THRESHOLDS[-1]
    )
    checking = Checking(dict(zip(SIGNS, weights.round(4).tolist(), strict=True)), faulty, supported)
    return checking, {
        "auc": {
            name: auc(truth[name].tolist(), [x.prod() for x in supports[name]]) for name in sets
        },
        "balanced_accuracy": {str(t): accuracy(t) for t in (faulty, supported)},
        "recall": {str(t): recall(t) for t in (faulty, supported)},
    }
