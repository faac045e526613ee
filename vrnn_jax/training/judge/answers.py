"""Chooses `check`'s thresholds for whole answers, since those are what users gate on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from vrnn_jax.jobs.check.inputs import read_claims
from vrnn_jax.jobs.check.source_lists import read_sources
from vrnn_jax.jobs.evidence.queries import Query, claim_queries
from vrnn_jax.jobs.evidence.retrieval import Encoders
from vrnn_jax.jobs.languages import answered_by_language
from vrnn_jax.models.judge.interface import Calibration, Judge
from vrnn_jax.text.language import Languages, reading_in
from vrnn_jax.training.data.claims import ClaimExample
from vrnn_jax.training.judge.calibration import THRESHOLDS

_FAULTY_SUPPORTED = 0.07  # The share of faulty answers that may be called supported,
_SOUND_FLAGGED = 0.15  # and that of sound ones that may be flagged.
_LEAST_SUPPORTED = 0.5  # A logit. Some doubt always lies between supported and faulty.
_ALLOWANCES = np.arange(0, 1.51, 0.05)


class ScoredAnswers(NamedTuple):
    weakest: np.ndarray  # The calibrated logit of each answer's weakest claim.
    claims: np.ndarray  # How many each has.
    is_sound: np.ndarray


class _Asked(NamedTuple):
    query: Query
    languages: Languages


def scored_answers(
    judge: Judge, encoders: Encoders, examples: Iterable[ClaimExample], calibration: Calibration
) -> ScoredAnswers:
    """A claim that several answers share is judged once."""
    distinct: dict[tuple[str, str, str], _Asked] = {}
    keys_by_answer, is_sound = [], []
    for example in examples:
        given = read_claims(read_sources(example.source), example.text, example.question)
        with reading_in(given.languages):
            queries = {
                (x.pair.premise, x.pair.context, x.excerpt.text): _Asked(x, given.languages)
                for parts in claim_queries(given.sources, given.claims, encoders)
                for x in parts
            }
        distinct |= queries
        keys_by_answer.append(list(queries))
        is_sound.append(example.is_sound)
    scores = answered_by_language(
        list(distinct.values()),
        lambda asked: list(judge.score([x.query.pair for x in asked])),
    )
    logits = {key: x.logit + calibration.shift for key, x in zip(distinct, scores, strict=True)}
    return ScoredAnswers(
        np.array([min(logits[key] for key in keys) for keys in keys_by_answer]),
        np.array([len(keys) for keys in keys_by_answer]),
        np.array(is_sound),
    )


def for_answers(sets: Sequence[ScoredAnswers], of_claims: Calibration) -> Calibration:
    """`of_claims`, with the most lenient `supported` and the least allowance that will do."""

    def faulty_supported(least: float) -> float:
        return float(np.mean([(x.weakest[~x.is_sound] >= least).mean() for x in sets]))

    def sound_flagged(allowance: float) -> float:
        allowing = of_claims._replace(length_allowance=allowance)
        faulty_among = np.vectorize(lambda claims: allowing.among(claims).faulty)
        flagged = [(expit(x.weakest) < faulty_among(x.claims))[x.is_sound] for x in sets]
        return float(np.mean([each.mean() for each in flagged]))

    candidates = THRESHOLDS[THRESHOLDS >= _LEAST_SUPPORTED]
    least = next(
        (x for x in candidates if faulty_supported(x) <= _FAULTY_SUPPORTED), candidates[-1]
    )
    allowance = next(
        (x for x in _ALLOWANCES if sound_flagged(x) <= _SOUND_FLAGGED), _ALLOWANCES[-1]
    )
    return of_claims._replace(
        supported=max(round(float(expit(least)), 3), of_claims.supported),
        length_allowance=round(float(allowance), 2),
    )
