"""The judge of a language that no other can read. It clears nothing, and faults nothing."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from vrnn_jax.models.judge.interface import Calibration, EntailmentPair, JudgedJob, Scores

_IN_DOUBT = Calibration(supported=0.75, faulty=0.25)
# A key point counts from `faulty` on, so here its credit falls just short of that.
_NO_MARK = Calibration(shift=-0.01, supported=0.75, faulty=0.5)


class UnsureJudge:
    reads_context = True

    def __init__(self, job: JudgedJob):
        self.calibration = _NO_MARK if job == "mark" else _IN_DOUBT

    @staticmethod
    def piece_starts(text: str) -> list[int]:
        return [word.start() for word in re.finditer(r"\S{1,10}", text)]

    def score(self, pairs: Sequence[EntailmentPair]) -> Iterator[Scores]:
        for pair in pairs:
            yield Scores(0.5, 0.0, np.zeros(len(pair.statement.tokenized.tokens)), logit=0.0)
