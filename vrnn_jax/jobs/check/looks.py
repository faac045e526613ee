"""Asks the judge about claims: first beside little evidence, which is quick and mostly enough."""

from collections.abc import Sequence

from vrnn_jax.jobs.check.settings import SETTINGS
from vrnn_jax.jobs.evidence.queries import Query
from vrnn_jax.models.judge.interface import Calibration, Judge, Scores


def look_twice(judge: Judge, queries: Sequence[Query], calibration: Calibration) -> list[Scores]:
    """The scores of each query. One in doubt is read again with wider evidence, if there is any."""
    scores = list(judge.score([query.pair for query in queries]))
    if not calibration.wide_share:
        return scores
    doubted = {
        number: pair
        for number, query in enumerate(queries)
        if calibration.support(scores[number]) < SETTINGS.second_look_below
        and (pair := query.wide_pair).premise != query.pair.premise
    }
    for number, wide in zip(doubted, judge.score(list(doubted.values())), strict=True):
        scores[number] = scores[number].mixed_with(wide, calibration.wide_share)
    return scores
