"""Chooses each job's thresholds on development data. Every set counts alike, however large."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from vrnn_jax.models.judge.cross_encoder import CrossEncoder, scores_of
from vrnn_jax.models.judge.interface import Calibration, Scores
from vrnn_jax.training.evaluation.labels import auc
from vrnn_jax.training.judge.pairs import TrainingPair

THRESHOLDS = np.arange(-7, 7, 0.05)  # The logits that are tried.
_SMOOTHING = np.ones(21)  # Over neighbouring thresholds, since few examples give a jagged curve.
# Of the claims on which the source is silent, the share that may be called contradicted.
_SILENCE_CONTRADICTED = 0.08
# The share of faulty claims that may be supported. In a text of one claim, no other raises a doubt.
_FAULTY_CLAIMS_SUPPORTED = 0.08
# The share of key points that go to the teacher for review. An answer has two or three.
_POINTS_IN_DOUBT = 0.15
# The share of changes that may pass as harmless. The verdict on the sentence catches some of those.
_CHANGES_FOLDED = 0.03


class Logits(NamedTuple):
    """What a judge made of the examples of one set."""

    sound: np.ndarray
    faulty: np.ndarray

    @classmethod
    def of(cls, logits: Sequence[float], are_sound: Sequence[bool]) -> "Logits":
        values, is_sound = np.array(logits), np.array(are_sound)
        return cls(values[is_sound], values[~is_sound])

    @property
    def auc(self) -> float | None:
        truth = [True] * len(self.sound) + [False] * len(self.faulty)
        return auc(truth, [*self.sound, *self.faulty])

    def passing(self, least: ArrayLike) -> np.ndarray:
        """[sound or faulty, ...] The shares that reach each of `least`."""
        return np.array([np.less_equal.outer(least, logits).mean(-1) for logits in self])


class ScoredPairs(NamedTuple):
    pairs: Sequence[TrainingPair]
    scores: list[Scores]

    @classmethod
    def by(cls, judge: CrossEncoder, pairs: Sequence[TrainingPair]) -> "ScoredPairs":
        sequences = [pair.encoded for pair in pairs]
        answered = zip(sequences, judge.outputs(sequences), strict=True)
        return cls(pairs, [scores_of(x, outputs, x.tokens.max() + 1) for x, outputs in answered])

    @property
    def logits(self) -> Logits:
        are_sound = [pair.relation == "entailment" for pair in self.pairs]
        return Logits.of([scores.logit for scores in self.scores], are_sound)


def best_shift(sets: Iterable[Logits]) -> float:
    """The shift that gives the best balanced accuracy."""
    mixed = [logits for logits in sets if len(logits.sound) and len(logits.faulty)]
    if not mixed:
        return 0.0
    sound, faulty = np.mean([logits.passing(THRESHOLDS) for logits in mixed], 0)
    best = THRESHOLDS[np.convolve(sound - faulty, _SMOOTHING, "same").argmax()]
    return round(-float(best), 2)


def least_supported(sets: Iterable[Logits], shift: float) -> float:
    """The support that a faulty claim seldom reaches."""
    with_faults = [logits for logits in sets if len(logits.faulty)]
    if not with_faults:
        return 0.5
    passing = [np.less_equal.outer(THRESHOLDS, x.faulty + shift).mean(-1) for x in with_faults]
    seldom = THRESHOLDS[np.mean(passing, 0) <= _FAULTY_CLAIMS_SUPPORTED]
    return round(max(float(expit(min(seldom, default=THRESHOLDS[-1]))), 0.5), 3)


def least_honest(refusals: Iterable[Logits], shift: float) -> float:
    """The support that a false refusal seldom reaches, or 0 if none is known."""
    sets = list(refusals)
    return least_supported(sets, shift) if sets else 0.0


def least_contradiction(sets: Iterable[ScoredPairs]) -> float:
    """The probability of a contradiction that silence seldom reaches."""
    silent = [
        scores.contradiction
        for scored in sets
        for pair, scores in zip(*scored, strict=True)
        if pair.relation == "neutral"
    ]
    seldom = float(np.quantile(silent, 1 - _SILENCE_CONTRADICTED)) if silent else 0.0
    return round(max(seldom, 0.5), 3)


def for_points(sets: Sequence[ScoredPairs]) -> Calibration:
    shift = best_shift(scored.logits for scored in sets)
    margins = [np.abs(np.concatenate(scored.logits) + shift) for scored in sets]
    in_doubt = np.mean([np.greater.outer(THRESHOLDS, each).mean(-1) for each in margins], 0)
    sure = THRESHOLDS[in_doubt <= _POINTS_IN_DOUBT].max()
    return Calibration(
        shift, round(float(expit(sure)), 3), least_contradiction=least_contradiction(sets)
    )


def for_edits(sets: Sequence[Logits], one_sided_changes: Sequence[float] = ()) -> Calibration:
    """None of the `one_sided_changes`, where a word comes or goes, may pass as harmless."""
    shift = best_shift(sets)
    changes = np.concatenate([logits.faulty for logits in sets])
    least_harmless = max(float(np.quantile(changes, 1 - _CHANGES_FOLDED)), -shift)
    calibration = Calibration(shift, round(float(expit(least_harmless + shift)), 3))
    if not one_sided_changes:
        return calibration
    above_all = math.ceil(1000 * float(expit(max(one_sided_changes) + shift))) / 1000
    return calibration._replace(one_sided=max(above_all, calibration.supported))
