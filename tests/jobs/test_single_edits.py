"""When a word that merely comes or goes is harmless."""

import numpy as np
import pytest
from scipy.special import expit
from stub_judge import StubJudge

from vrnn_jax.documents.short_texts import prepare
from vrnn_jax.jobs.explain.single_edits import judge_edits
from vrnn_jax.models.judge.interface import Calibration, Scores
from vrnn_jax.text.alike import readings
from vrnn_jax.training.judge.calibration import Logits, for_edits

SHORT, LONG = (
    "The tenant pays the costs of repairs.",
    "The tenant pays the actual costs of repairs.",
)


class Entailing(StubJudge):
    """Sure that the shorter text follows, and gives `logit` for the longer one."""

    def __init__(self, logit, one_sided):
        self._logit = logit
        self.calibration = Calibration(one_sided=one_sided)

    def score(self, pairs):
        for pair in pairs:
            logit = self._logit if "actual" in pair.statement.text else 9.0
            yield Scores(expit(logit), 0.0, np.zeros(0), logit)


@pytest.mark.parametrize("texts", [(SHORT, LONG), (LONG, SHORT)])
@pytest.mark.parametrize(
    ("logit", "needed", "is_harmless"), [(3.0, 0.9, True), (1.0, 0.9, False), (9.0, 1.0, False)]
)
def test_the_more_doubtful_direction_must_clear_a_higher_bar(texts, logit, needed, is_harmless):
    pair = readings(prepare(texts[0], "a"), prepare(texts[1], "b"))
    [[edit]] = judge_edits(Entailing(logit, needed), [pair])
    assert edit.is_harmless == is_harmless


def test_the_bar_is_above_every_known_change():
    sets = [Logits(np.array([2.0, 3.0, 4.0]), np.array([-4.0, -3.0, -2.0]))]
    calibration = for_edits(sets, [-3.0, 2.5])
    assert calibration.supported < calibration.one_sided < 1
    assert expit(2.5 + calibration.shift) <= calibration.one_sided
    assert for_edits(sets).one_sided == 1
