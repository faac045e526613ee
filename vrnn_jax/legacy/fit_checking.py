"""Fits how `check` weighs a claim's features. Most sets label only whole texts, and a text is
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
from vrnn_jax.errors import InputError
from vrnn_jax.jobs.checking.inputs import read_claims, read_sources
from vrnn_jax.legacy.checking import questions_for
from vrnn_jax.legacy.support import FEATURES, claim_features
from vrnn_jax.metrics.labels import auc, balanced_accuracy
from vrnn_jax.readers.labelled_tables import Judgement
from vrnn_jax.system.progress import Progress

_PULL, _PULL_TO_PRIOR = 1.0, 2.0
_ROWS_AT_ONCE = 16
_LEAST_RECALL = 0.85  # Of faulty texts, when unsure claims count too.
_LOGITS = np.arange(-3, 5, 0.1).tolist()


class LabelledText(NamedTuple):
    features: np.ndarray  # [claim, feature], less the claims that are copied word for word.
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


def labelled_texts(engine: Engine, name: str, rows: Sequence[dict[str, Any]]) -> list[LabelledText]:
    found = []
    with Progress(name, len(rows), "texts") as progress:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = rows[start : start + _ROWS_AT_ONCE]
            inputs = [read_claims(read_sources(row["a"]), row["b"]) for row in block]
            questions = [q for x in inputs for q in questions_for(engine, x.sources, x.claims)]
            measured = iter(claim_features(engine, questions))
            for row, given in zip(block, inputs, strict=True):
                own = zip(given.claims, islice(measured, len(given.claims)), strict=True)
                asked = [(claim.span, x.features) for claim, x in own if x.features]
                features = np.reshape(
                    [[x[name] for name in FEATURES] for _, x in asked], (-1, len(FEATURES))
                )
                faulty = [
                    any(i < b and a < j for i, j in row.get("spans", ())) for (a, b), _ in asked
                ]
                found.append(
                    LabelledText(
                        features,
                        row["label"] == "supported",
                        np.array(faulty) if any(faulty) else None,
                    )
                )
            progress.update(len(block))
    return found


def _groups(text: LabelledText) -> list[tuple[np.ndarray, bool]]:
    """Claims that are known to be all supported, or to hold a fault."""
    if text.faulty is None:
        return [(text.features, text.supported)] if len(text.features) else []
    return [(x[None], not wrong) for x, wrong in zip(text.features, text.faulty, strict=True)]


def fit_weights(sets: dict[str, list[LabelledText]], prior: np.ndarray | None = None) -> np.ndarray:
    """Each set has a bias of its own while fitting, or the features would learn to tell the sets
    apart by their rates of faults."""
    groups = [
        (n, *group) for n, own in enumerate(sets.values()) for x in own for group in _groups(x)
    ]
    owner = np.repeat(np.arange(len(groups)), [len(x) for _, x, _ in groups])
    truth, of_set = np.array([y for *_, y in groups]), np.array([n for n, *_ in groups])
    features = np.c_[
        np.eye(len(sets))[of_set[owner]], np.concatenate([x for _, x, _ in groups])[:, 1:]
    ]
    is_bias = np.arange(features.shape[1]) < len(sets)
    pull = _PULL * ~is_bias if prior is None else _PULL_TO_PRIOR
    centre = np.zeros(len(is_bias)) if prior is None else prior

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = features @ weights
        log_all = np.minimum(np.bincount(owner, log_expit(logits)), -1e-9)
        value = -np.where(truth, log_all, np.log(-np.expm1(log_all))).sum()
        slope = np.where(truth, -1, 1 / np.expm1(-log_all))[owner] * expit(-logits)
        drift = weights - centre
        return value + (pull * drift) @ drift, features.T @ slope + 2 * pull * drift

    # A feature may only count the way that it points, so that no quirk of a set can excuse a fault.
    ways = {"bias": (None, None), "entailed": (0, None), "edited": (0, None)}
    bounds = [ways.get(name, (None, 0)) for name in (*["bias"] * len(sets), *FEATURES[1:])]
    fitted = minimize(loss, 1.0 * is_bias, jac=True, bounds=bounds).x
    return np.r_[fitted[: len(sets)].mean(), fitted[len(sets) :]]


def fit_checker(engine: Engine, data_dir: str | None, most: int) -> tuple[Checking, dict[str, Any]]:
    rows = {name: read_outside(name, "dev", data_dir, most) for name in CHECK_SETS}
    rows["short claims"] = _short_claims(data_dir, most)
    sets = {name: labelled_texts(engine, name, own) for name, own in rows.items() if own}
    weights = fit_weights(sets)
    truth = {name: np.array([x.supported for x in own]) for name, own in sets.items()}
    weakest = {
        name: np.array([(x.features @ weights).min(initial=20) for x in own])
        for name, own in sets.items()
    }

    def accuracy(least: float) -> float:
        each = [balanced_accuracy(truth[x].tolist(), (weakest[x] >= least).tolist()) for x in sets]
        return float(np.mean(each))

    def recall(least: float) -> float:
        return float(np.mean([(weakest[x][~truth[x]] < least).mean() for x in sets]))

    # A support of one half is put where sound and faulty texts are best told apart.
    middle = max(_LOGITS, key=lambda at: sum(accuracy(at + step) for step in (-0.25, 0, 0.25)))
    strict = next((at for at in _LOGITS if at > middle and recall(at) >= _LEAST_RECALL), middle + 1)
    weights[0] -= middle
    named = dict(zip(FEATURES, weights.round(4).tolist(), strict=True))
    return Checking(named, 0.5, round(float(expit(strict - middle)), 3)), {
        "auc": {name: auc(truth[name].tolist(), weakest[name].tolist()) for name in sets},
        "balanced_accuracy": {"default": accuracy(middle), "strict": accuracy(strict)},
        "recall": {"default": recall(middle), "strict": recall(strict)},
    }


def tune_checker(engine: Engine, judgements: Sequence[Judgement]) -> Checking:
    """The weights are held near the engine's own. A score above the middle counts as supported."""
    checking = engine.require_checking()
    rows = [
        {
            "a": x.row.a,
            "b": x.row.b,
            "label": "supported" * ((x.value or 0) > 0.5),
            "spans": x.spans or (),
        }
        for x in judgements
    ]
    found = labelled_texts(engine, "tuning", rows)
    if not any(len(x.features) for x in found):
        raise InputError("every text is copied word for word, so there is nothing to learn")
    weights = fit_weights({"own": found}, np.array([checking.weights[name] for name in FEATURES]))
    return checking._replace(weights=dict(zip(FEATURES, weights.round(4).tolist(), strict=True)))
