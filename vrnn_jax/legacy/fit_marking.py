"""Fits how `mark` weighs a key point's features. People label whole answers, so an answer's log-odds
are the mean of its points'."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from vrnn_jax.corpus.edits.variants import read_variants
from vrnn_jax.corpus.outside import read_outside
from vrnn_jax.decode.opinions import Marking
from vrnn_jax.engine.core import Engine
from vrnn_jax.errors import InputError, UnavailableError
from vrnn_jax.jobs.marking.credit import evident
from vrnn_jax.jobs.marking.submissions import Attempt, read_submission
from vrnn_jax.legacy.credit import FEATURES, PointFeatures, point_features
from vrnn_jax.legacy.marking import assess
from vrnn_jax.metrics.labels import auc
from vrnn_jax.readers.labelled_tables import Judgement
from vrnn_jax.readers.rows import Row
from vrnn_jax.system.progress import Progress

_PULL, _PULL_TO_PRIOR = 1.0, 8.0
_STATE_PULL, _STATE_PULL_TO_PRIOR = (
    1000.0,
    200.0,
)  # The judge's states have many numbers to overfit with.
_SET_ASIDE, _FOLDS, _AT_ONCE = 0.2, 4, 128
_FROM_CONTRADICTION = (
    1 / 3
)  # The chance from which a point is called contradicted; few answers are.


class MarkedAnswer(NamedTuple):
    measured: PointFeatures
    weights: np.ndarray  # Of the points. They sum to 1.
    value: float
    contradictory: bool = False

    @property
    def inputs(self) -> np.ndarray:
        return self.weights @ np.c_[self.measured.features, self.measured.states]


def _examined(engine: Engine, attempts: Sequence[Attempt]) -> Iterator[PointFeatures]:
    with Progress("reading answers", len(attempts), "answers") as progress:
        for start in range(0, len(attempts), _AT_ONCE):
            for measured in point_features(engine, attempts[start : start + _AT_ONCE]):
                progress.update()
                yield measured


def _examples(
    engine: Engine, judgements: Sequence[Judgement], marking: Marking | None = None
) -> dict[int, MarkedAnswer]:
    """By the judgement's number. With several references, the one that `marking` likes best counts."""
    own = [
        (n, x)
        for n, given in enumerate(judgements)
        for x in read_submission(given.row).attempts()
        if not evident(x)
    ]
    found: dict[int, MarkedAnswer] = {}

    def liking(x: MarkedAnswer) -> float:
        return assess(x.measured, marking).margin(x.weights) if marking else 0

    for (n, attempt), measured in zip(own, _examined(engine, [x for _, x in own]), strict=True):
        weights, given = np.array(attempt.reference.weights), judgements[n]
        new = MarkedAnswer(
            measured, weights / weights.sum(), given.value or 0, given.label == "contradictory"
        )
        found[n] = max(found.get(n, new), new, key=liking)
    return found


def _close_wordings(engine: Engine) -> list[MarkedAnswer]:
    """Few pupils copy the reference with one word wrong, so alone they teach that a copy is right.

    These are the development edits, since the reviewer has seen the others.
    """
    edits = [x for x in read_variants("dev") if x.same or (x.blamed_a and x.blamed_b)]
    judgements = [Judgement(Row("", 0, x.a, x.b), x.same) for x in edits]
    return list(_examples(engine, judgements).values())


def _regress(
    x: np.ndarray, y: np.ndarray, prior: np.ndarray, pull: np.ndarray, ways: Sequence[int]
) -> np.ndarray:
    """Logistic regression near a prior. The first weights may only have the signs of `ways`."""
    centre = np.r_[0, x[:, 1:].mean(0)]  # The first column is the bias. Centred, it converges.
    x, scale = x - centre, (pull + ((x - centre) ** 2).sum(0) / 8) ** -0.5
    prior = np.r_[prior[0] + prior @ centre, prior[1:]]

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        logits, drift = x @ (scaled * scale), scaled * scale - prior
        value = (np.logaddexp(0, logits) - y * logits).sum() + (pull * drift) @ drift / 2
        return value, scale * (x.T @ (expit(logits) - y) + pull * drift)

    bounds = [
        (0 if way > 0 else None, 0 if way < 0 else None)
        for way in (*ways, *[0] * (len(prior) - len(ways)))
    ]
    fitted = (
        scale * minimize(loss, prior / scale, jac=True, bounds=bounds, options={"maxiter": 150}).x
    )
    return np.r_[fitted[0] - fitted @ centre, fitted[1:]]


def _named(weights: np.ndarray) -> dict[str, float]:
    return dict(zip(FEATURES, weights.round(4).tolist(), strict=False))


def _fit_given(
    examples: Sequence[MarkedAnswer], prior: Marking | None = None
) -> tuple[dict[str, float], list[float]]:
    x, y = (
        np.array([one.inputs for one in examples]),
        np.array([one.value for one in examples], float),
    )
    pulls = (_PULL_TO_PRIOR, _STATE_PULL_TO_PRIOR) if prior else (_PULL, _STATE_PULL)
    pull = np.r_[_PULL, np.repeat(pulls, (len(FEATURES) - 1, x.shape[1] - len(FEATURES)))]
    start = (
        np.r_[[prior.weights[name] for name in FEATURES], prior.gist]
        if prior
        else np.zeros(len(pull))
    )
    fitted = _regress(x, y, start, pull, list(FEATURES.values()))
    return _named(fitted), fitted[len(FEATURES) :].round(5).tolist()


def _fit_contradiction(examples: Sequence[MarkedAnswer]) -> dict[str, float]:
    """Among answers that are not correct, each by its likeliest point."""
    wrong, columns = (
        [x for x in examples if x.value < 1],
        [list(FEATURES).index(x) for x in ("contradicted", "opposed")],
    )
    x = np.array(
        [one.measured.features[one.measured.features[:, columns].sum(1).argmax()] for one in wrong]
    )
    x[:, list(FEATURES).index("worst_contradiction")] = 0  # It would blame the other points too.
    truth, size = np.array([one.contradictory for one in wrong], float), len(FEATURES)
    ways = [int(name in ("contradicted", "opposed", "conflict")) for name in FEATURES]
    fitted = _regress(x, truth, np.zeros(size), np.full(size, _PULL), ways)
    fitted[0] -= np.log(_FROM_CONTRADICTION / (1 - _FROM_CONTRADICTION))
    return _named(fitted)


def fit_marker(
    engine: Engine, data_dir: str | None, most: int | None
) -> tuple[Marking, dict[str, Any]]:
    """The figures, and the band of doubt, come from cross-validation over the set's domains."""
    if not (rows := read_outside("scientsbank", "train", data_dir, most)):
        raise UnavailableError(
            "mark is fitted on outside/scientsbank in the data folder, which is missing"
        )
    judgements = [
        Judgement(
            Row(x["id"], 0, x["a"], x["b"], question=x["question"]),
            x["label"] == "correct",
            x["label"],
        )
        for x in rows
    ]
    found = _examples(engine, judgements)
    examples, edits = list(found.values()), _close_wordings(engine)
    domains = [rows[n]["question_id"].split("_")[0] for n in found]
    folds = np.unique(domains, return_inverse=True)[1] % _FOLDS
    contradiction, margins, means = (
        _fit_contradiction(examples),
        np.zeros(len(found)),
        np.zeros(len(found)),
    )
    for fold in set(folds):
        others = [x for x, own in zip(examples, folds, strict=True) if own != fold]
        marking = Marking(*_fit_given(others + edits), contradiction, 0)
        for n in np.flatnonzero(folds == fold):
            assessed, weights = assess(examples[n].measured, marking), examples[n].weights
            margins[n], means[n] = assessed.margin(weights), weights @ expit(assessed.given)
    truth, doubt = np.array([x.value == 1 for x in examples]), np.quantile(abs(margins), _SET_ASIDE)
    right = truth == (margins >= 0)
    return Marking(*_fit_given(examples + edits), contradiction, round(float(doubt), 3)), {
        "auc": auc(truth.tolist(), means.tolist()),
        "accuracy": float(right.mean()),
        "accuracy_without_review": float(right[abs(margins) >= doubt].mean()),
    }


def tune_marker(engine: Engine, judgements: Sequence[Judgement]) -> Marking:
    marking = engine.require_marking()
    if not (examples := list(_examples(engine, judgements, marking).values())):
        raise InputError(
            "every answer is blank or a copy of the reference, so there is nothing to learn"
        )
    weights, gist = _fit_given(examples, marking)
    return marking._replace(weights=weights, gist=gist)
