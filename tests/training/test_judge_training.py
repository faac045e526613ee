"""The trained judge: its data, its network and its calibration."""

from functools import partial
from random import Random

import jax
import numpy as np
import pytest
from conftest import ROOT
from scipy.special import expit

import vrnn_jax
from vrnn_jax.documents.rows.labelled import LabelledRow
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.models.judge import network
from vrnn_jax.models.judge.batches import WordFeature, judge_batch, length_for, without_features
from vrnn_jax.models.judge.encoding import encode
from vrnn_jax.models.judge.interface import Calibration, EntailmentPair
from vrnn_jax.nn.deberta_weights import EMBEDDINGS, label_order
from vrnn_jax.text.inputs import from_live_text
from vrnn_jax.training.data.claims import ClaimExample
from vrnn_jax.training.data.outside import (
    NEVER_TRAINED_ON,
    held_out_rows,
    read_outside,
)
from vrnn_jax.training.data.public import as_examples, source_of, training_rows
from vrnn_jax.training.judge.answers import ScoredAnswers, for_answers
from vrnn_jax.training.judge.calibration import Logits, best_shift
from vrnn_jax.training.judge.fit import shuffled_steps
from vrnn_jax.training.judge.pairs import TrainingPair, labelled_claims
from vrnn_jax.training.judge.points import from_labelled_row
from vrnn_jax.training.recipe.order import read_recipe
from vrnn_jax.training.reviewer.examples import outside_rows

STAGES = read_recipe(ROOT / "configs/best.toml").stages.values()
JUDGES = [stage for stage in STAGES if stage.kind == "judge"]
DEV_SETS = {name for stage in JUDGES for name in stage.dev.claims if "/" not in name}
SENTENCE = "Last year Voss paid Brandt 40 pounds, and he was glad of the payment."


def test_each_listed_fault_makes_a_text_that_marks_its_own_words():
    faults = [["30 days", "60 days"], ["is not due", "is due"]]
    row = {"a": ["A", "B"], "b": "Tax is not due for 30 days.", "label": "supported"}
    sound, longer, due = as_examples([row | {"faults": faults}])
    assert sound.is_sound and sound.source == longer.source == ("A", "B")
    assert [longer.text[slice(*span)] for span in longer.spans] == ["60"]
    assert [due.text[slice(*span)].strip() for span in due.spans] == ["is due"]


def test_only_claims_with_a_known_label_are_learned_from():
    source, text = "Voss sold sheep. Brandt sold wool.", "Voss had sheep. Brandt sold gold."

    def labels(*example):
        claims = labelled_claims([ClaimExample(source, *example)])
        return [x.relation for x in claims]

    assert labels(text, "unsupported", ((28, 32),)) == ["entailment", "unsupported"]
    assert labels(text, "unsupported") == []  # Either sentence may be the faulty one.
    assert labels("Brandt sold gold.", "unsupported") == ["unsupported"]


@pytest.mark.parametrize("name", sorted(DEV_SETS - {"own_edits"}))
def test_held_out_sources_are_not_trained_on(data_dir, name):
    held_out = set(map(source_of, held_out_rows(name, data_dir)))
    assert held_out and held_out.isdisjoint(map(source_of, training_rows(name, data_dir)))
    assert name not in NEVER_TRAINED_ON or all(name not in x.train.claims for x in JUDGES)


def test_merged_adapters_answer_as_they_did_in_training():
    judge = engine_of(vrnn_jax.load("best")).judges["check"]
    files = judge.files
    pair = encode(files, EntailmentPair(SENTENCE, from_live_text("Voss was paid some money.")))
    length = length_for(pair)
    batch = judge_batch([pair], length, 1, length, partial(files.rows, EMBEDDINGS))
    apply = jax.jit(partial(network.apply, judge.backbone.sizes))
    labels, blame = apply(judge.params, judge.backbone.frozen_weights(), batch)
    [(merged_labels, merged_blame, _)] = judge.outputs([pair])
    judged = np.flatnonzero(pair.tokens >= 0)
    # In bfloat16, merging rounds the weights once more.
    assert merged_labels == pytest.approx(np.array(labels)[0, label_order(files)], abs=0.3)
    assert merged_blame[judged] == pytest.approx(np.array(blame)[0, judged], abs=0.3)


def test_the_shift_lies_between_sound_and_faulty_claims():
    spread = np.random.default_rng(0).normal(size=(2, 4000))
    assert best_shift([Logits(spread[0] + 2.5, spread[1] + 1.5)]) == pytest.approx(-2, abs=0.25)


def test_thresholds_bound_both_errors_of_whole_answers():
    rng = np.random.default_rng(0)
    of_claims = rng.normal(2.5, 2, size=(4000, 6))
    is_sound = np.arange(4000) < 2000
    of_claims[~is_sound, 0] -= 3
    answers = ScoredAnswers(of_claims.min(1), np.full(4000, 6), is_sound)
    calibration = for_answers([answers], Calibration())
    support = expit(answers.weakest)
    assert (support[is_sound] < 0.5).mean() > 0.4  # As they would be by a claim's own threshold.
    assert 0.12 < (support[is_sound] < calibration.among(6).faulty).mean() <= 0.15
    assert (support[~is_sound] >= calibration.supported).mean() <= 0.07
    assert calibration.among(1).faulty == 0.5


def test_a_fault_is_trained_on_beside_its_sound_twin():
    pairs = [
        TrainingPair(without_features([family] * 20), relation, np.zeros(20, bool), family)
        for relation in ("entailment", "neutral")
        for family in range(1, 41)
    ]
    steps = shuffled_steps(pairs, np.random.default_rng(0))
    batches = [batch for step in steps for batch in step.batches]
    assert sum(map(len, batches)) == len(pairs)
    assert all(len({pair.family for pair in batch}) == len(batch) / 2 for batch in batches)


def test_a_question_leads_the_premise_and_supports_no_word():
    files = engine_of(vrnn_jax.load("best")).judges["check"].files
    pair = EntailmentPair(
        "Sheep.", from_live_text("Voss sold sheep."), question="What has Voss sold?"
    )
    ids, features, tokens = encode(files, pair)
    assert files.tokenizer.decode(ids.tolist()) == "What has Voss sold? Sheep. Voss sold sheep."
    voss, sheep = (features[tokens == n][0, len(WordFeature) :] for n in (0, 2))
    assert voss[WordFeature.CONTEXT] and not voss[WordFeature.SAME_WORD]
    assert sheep[WordFeature.SAME_WORD] and not sheep[WordFeature.CONTEXT]


@pytest.mark.parametrize(
    ("value", "learned"),
    [
        (0, [{"heat rises": "neutral"}, {"ice melts. Then heat rises": "neutral"}]),
        (0.5, [{"ice melts": "entailment", "heat rises": "neutral"}]),
    ],
)
def test_an_answer_that_falls_short_is_blamed_where_it_says_least(value, learned):
    judgement = LabelledRow(Row("", 0, "ice melts. Then heat rises", "The ice melts."), value)
    found = []
    for attempt, relations in (from_labelled_row(judgement, Random(seed)) for seed in range(4)):
        points = attempt.reference.required
        found.append({points.words(n).removeprefix("Then "): x for n, x in relations.items()})
    assert all(x in learned for x in found) and all(x in found for x in learned)


def test_the_reviewers_rows_share_no_sentence_with_held_out_ones(data_dir):
    def sentences(rows):
        return {"".join(filter(str.isalnum, row[x].lower())) for row in rows for x in "ab"}

    rows = outside_rows(data_dir)
    fit, dev = (sentences(row for own in rows.values() for row in own[n]) for n in (0, 1))
    tests = sentences(x for name in ("paws", "multimwa_mtref") for x in read_outside(name, "test"))
    assert fit and dev and fit.isdisjoint(dev) and tests.isdisjoint(fit | dev)
