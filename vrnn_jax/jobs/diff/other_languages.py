"""Answers `diff`'s questions where the texts are not English, without the English networks."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from vrnn_jax.explanation import DOUBTFUL, Entailment, Explanation
from vrnn_jax.jobs.diff.settings import SETTINGS
from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.jobs.explain.both_ways import opinions, thresholds_of
from vrnn_jax.jobs.explain.single_edits import JudgedEdit
from vrnn_jax.jobs.explain.verdicts import verdict_of
from vrnn_jax.models.reviewer.opinions import Opinion
from vrnn_jax.text.inputs import Prepared

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine


def judged_pairs(
    engine: "Engine", pairs: Sequence[tuple[Prepared, Prepared]]
) -> Iterator[tuple[Explanation, list[JudgedEdit]]]:
    """Each pair's verdict, without phrases; and the blamed words, if it is not the same."""
    judge = engine.judge_for("explain")
    thresholds = thresholds_of(judge.calibration)
    for opinion in opinions(judge, encoders_of(engine, judge), pairs):
        verdict = verdict_of(opinion.same, thresholds)
        explanation = Explanation(
            model=engine.name,
            verdict=verdict,
            same_meaning=opinion.same,
            entailment=Entailment(*opinion.follows[::-1]),
        )
        # A change is doubtful where the verdict is, whatever the thresholds of this judge.
        harm = min(1 - opinion.same, DOUBTFUL - 0.01) if verdict == "unsure" else 1 - opinion.same
        yield explanation, [] if verdict == "same" else [JudgedEdit(_blamed(opinion), harm, False)]


def _blamed(opinion: Opinion) -> tuple[list[int], list[int]]:
    least = SETTINGS.least_share_of_blame * max(side.max() for side in opinion.blame)
    old, new = (np.flatnonzero(side >= least).tolist() for side in opinion.blame)
    return old, new
