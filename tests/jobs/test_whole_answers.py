"""What the judge reads for a claim, and how its scores become the verdicts of a whole answer."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from stub_judge import StubJudge

from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.check.pipeline import check_rows
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.models.judge.interface import Calibration, Scores
from vrnn_jax.text.search import stem

SOURCE = "The pool opens at dawn. The gym has new mats. The cafe sells soup."
DOUBTED = "The pool is heated."
SOUND = ["The pool opens early.", "The gym has mats.", "The cafe has soup."]


class ToldJudge(StubJudge):
    """`says(pair)` gives the support, and the probability of a contradiction."""

    def __init__(self, says, calibration):
        self._says = says
        self.calibration = calibration
        self.pairs = []

    def score(self, pairs):
        for pair in pairs:
            self.pairs.append(pair)
            support, contradiction = self._says(pair)
            blame = np.full(len(pair.statement.tokenized.tokens), 1 - support)
            yield Scores(support, contradiction, blame, logit(support))


@pytest.fixture(scope="module")
def check(fast):
    def checked(source, text, says, **calibration):
        judge = ToldJudge(says, Calibration(supported=0.8, **calibration))
        engine = replace(engine_of(fast), judges={"check": judge}, talk=None)
        [result] = check_rows(engine, [Row("1", 1, source, text)])
        return result, judge.pairs

    return checked


def doubting(support, contradiction=0.0):
    def says(pair):
        if "pool" not in pair.premise:  # It is asked whether it would pass anything.
            return 0.01, 0.0
        return (support, contradiction) if "heated" in pair.statement.text else (0.99, 0.0)

    return says


@pytest.mark.parametrize(
    ("support", "alone", "among_others"),
    [(0.05, "unsupported", "unsupported"), (0.4, "unsupported", "unsure"),
     (0.7, "unsure", "unsure"), (0.9, "supported", "supported")],
)  # fmt: skip
def test_a_long_text_is_flagged_later_but_cleared_no_sooner(check, support, alone, among_others):
    for text, verdict in ((DOUBTED, alone), (" ".join([*SOUND, DOUBTED]), among_others)):
        result, _ = check(SOURCE, text, doubting(support), length_allowance=1.0)
        assert (result.verdict, result.support) == (verdict, support)


def test_a_text_that_is_flagged_anyway_shows_its_slighter_faults(check):
    def says(pair):
        return (0.01, 0.0) if "sauna" in pair.statement.text else doubting(0.4)(pair)

    text = " ".join([*SOUND, DOUBTED, "The pool has a sauna."])
    result, _ = check(SOURCE, text, says, length_allowance=1.0)
    assert [claim.verdict for claim in result.claims[3:]] == ["unsupported"] * 2


@pytest.mark.parametrize(("chance", "verdict"), [(0.6, "unsupported"), (0.9, "contradicted")])
def test_only_a_sure_clash_is_a_contradiction(check, chance, verdict):
    result, _ = check(SOURCE, DOUBTED, doubting(0.02, chance), least_contradiction=0.8)
    assert result.verdict == verdict


@pytest.mark.parametrize(
    ("source", "beside"),
    [("# Myths\n\nThe pool is heated.\n\n# Facts\n\nThe gym has mats.", "Myths"),
     ("The pool is heated. That is what the leaflet wrongly says.", "wrongly")],
)  # fmt: skip
def test_a_copy_is_judged_with_what_stands_around_it(check, source, beside):
    result, [pair] = check(source, DOUBTED, doubting(0.02))
    assert result.verdict == "unsupported" and beside in pair.premise


def test_a_text_that_repeats_its_source_whole_needs_no_judge(check):
    result, pairs = check(SOURCE, SOURCE, doubting(0.02))
    assert (result.verdict, pairs) == ("supported", [])


def test_a_later_correction_is_among_the_evidence(check):
    between = " ".join(f"Locker {number} by the gym takes small coins." for number in range(60))
    source = f"{DOUBTED} {between} Correction: the pool is no longer heated."
    _, [pair] = check(source, DOUBTED, doubting(0.02))
    assert "no longer heated" in pair.premise


def test_a_claim_that_draws_on_many_passages_gets_them_all(check):
    facts = ["We had the crab cakes and a tuna salad.", "My wife chose a burger.",
             "There is chowder too.", "The oysters came late.", "We ended with flan.",
             "They also make soup.", "Others had pie."]  # fmt: skip
    chat = (
        "It was a warm day, and we had walked a long way from the station to get there at all, "
        "so we were glad of our table by the window, which had a fine view of the pier and of "
        "all the little fishing boats that came in with the tide while we sat and talked. "
    )
    source = chat + "".join(f"{fact} {chat * 3}" for fact in facts)
    claim = "The menu has crab cakes, tuna salad, a burger, chowder, oysters, soup, pie and flan."
    _, [pair, *_] = check(source, claim, doubting(0.9))
    assert [fact for fact in facts if fact not in pair.premise] == []


def test_a_pronoun_anywhere_brings_the_sentence_before(check):
    _, pairs = check(SOURCE, "The gym has mats. Most members say that they are new.", doubting(0.9))
    assert pairs[1].context.strip() == "The gym has mats."


def test_stems_join_forms_and_not_parties():
    assert stem("opening") == stem("opens") and stem("employer") != stem("employee")


def test_a_tables_scale_is_no_number_to_divide_by(check):
    table = "Results (in millions of dollars)\n\n| Item | 2024 |\n|---|---|\n| Revenue | 3,400 |"
    result, [pair, *_] = check(table, "Revenue was $3,400 in 2024.", lambda _: (0.99, 0.0))
    assert result.verdict == "unsure" and "divided" not in pair.premise
