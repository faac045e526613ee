"""The trained judge: its data, its network, its calibration and its recipe."""

import json
from functools import partial
from random import Random

import jax
import numpy as np
import pytest

import vrnn_jax
from vrnn_jax.arrays.judgements import judge_batch, length_for
from vrnn_jax.corpus.claims import planting
from vrnn_jax.corpus.claims.examples import Example
from vrnn_jax.corpus.claims.mixture import Quota
from vrnn_jax.corpus.claims.public import (
    JUDGED_SETS,
    NEVER_TRAINED_ON,
    held_out_rows,
    training_rows,
)
from vrnn_jax.corpus.claims.splices import splices
from vrnn_jax.corpus.claims.substitutions import Substitutions
from vrnn_jax.experiment.judge import run
from vrnn_jax.experiment.judge.calibration import Outcomes, calibrate, figures
from vrnn_jax.experiment.judge.pairs import labelled_claims
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.judge.cross_encoder import pretrained_weights
from vrnn_jax.judge.encoding import encode
from vrnn_jax.judge.interface import Pair
from vrnn_jax.models import judging
from vrnn_jax.nn.deberta import DebertaSizes
from vrnn_jax.store import saved
from vrnn_jax.store.judge_weights import EMBEDDINGS, label_order
from vrnn_jax.text.inputs import from_live_text

SENTENCE = "Last year Voss paid Brandt 40 pounds, and he was glad of the payment."
SETTING = planting.Setting(
    [SENTENCE, "Later that day Kowal sold 75 sheep."],
    ["They walked through the village of Ely with their two dogs."],
    Substitutions({"glad": ["sorry"]}, {}),
    Random(0),
)


@pytest.mark.parametrize(
    ("edit", "blamed"),
    [
        (planting.other_figure, ["75"]),
        (planting.other_name, ["Kowal"]),
        (planting.exchanged_roles, ["Brandt", "Voss"]),
        (planting.negation, [" not"]),
        (planting.other_pronoun, ["she"]),
        (planting.other_meaning, ["sorry"]),
        (planting.borrowed_word, ["village"]),
        (planting.addition, [" with their two dogs"]),
    ],
)
def test_a_planted_fault_marks_its_own_words(edit, blamed):
    sentence = SENTENCE.replace("payment", "message")
    edits = list(edit(sentence, SETTING))
    assert blamed in [[text[i:j] for i, j in spans] for text, spans in edits]
    assert sentence not in [text for text, _ in edits]


def test_a_splice_is_faulty_only_if_its_subject_is_borrowed():
    source = "The tenant signed a lease. The roof was repaired by the council in May."
    found = {x.text: (x.is_sound, x.spans) for x in splices([source], Random(0))}
    assert found["The council repaired the roof in May."] == (True, ())
    assert found["The tenant repaired the roof in May."] == (False, ((0, len("The tenant")),))


def test_only_claims_with_a_known_label_are_learned_from():
    source, text = "Voss sold sheep. Brandt sold wool.", "Voss had sheep. Brandt sold gold."

    def labels(*example):
        claims = labelled_claims([Example(source, *example)])
        return [x.relation for x in claims]

    assert labels(text, "unsupported", ((28, 32),)) == ["entailment", "unsupported"]
    assert labels(text, "unsupported") == []  # Either sentence may be the faulty one.
    assert labels("Voss sold sheep. Brandt sold gold.", "unsupported") == ["unsupported"]


@pytest.mark.parametrize("name", JUDGED_SETS + NEVER_TRAINED_ON)
def test_held_out_sources_are_not_trained_on(data_dir, name):
    held_out = {row["a"] for row in held_out_rows(name, data_dir)}
    trained = (row for own in (name, "faithjudge_silver") for row in training_rows(own, data_dir))
    assert held_out and held_out.isdisjoint(row["a"] for row in trained)


def test_merged_adapters_answer_as_they_did_in_training():
    judge = engine_of(vrnn_jax.load("best")).judge
    files = judge.files
    pair = encode(files, Pair(SENTENCE, from_live_text("Voss was paid some money.")))
    batch = judge_batch([pair], 1, length_for(pair), partial(files.rows, EMBEDDINGS))
    apply = jax.jit(partial(judging.apply, DebertaSizes.of(files.source.config)))
    labels, blame = apply(judge.params, pretrained_weights(files), batch)
    [(merged_labels, merged_blame)] = judge.logits([pair])
    judged = np.flatnonzero(pair.tokens >= 0)
    # In bfloat16, merging rounds the weights once more.
    assert merged_labels == pytest.approx(np.array(labels)[0, label_order(files)], abs=0.3)
    assert merged_blame[judged] == pytest.approx(np.array(blame)[0, judged], abs=0.3)


def test_calibration_finds_the_middle_and_bounds_false_all_clears():
    spread = np.random.default_rng(0).normal(size=(2, 4000))
    sets = {"own": Outcomes(spread[0] + 2.5, spread[1] + 1.5)}
    calibration = calibrate(sets.values())
    assert calibration.shift == pytest.approx(-2, abs=0.25)
    assert 0.10 < figures(sets, calibration)["own"]["faulty_supported"] <= 0.125


@pytest.fixture
def rows(monkeypatch):
    texts = {"Voss had sheep.": "supported", "Voss had goats.": "unsupported"}
    rows = [{"a": "Voss sold his sheep.", "b": b, "label": label} for b, label in texts.items()]
    part = "tiny", list(map(run.as_example, rows)), Quota(1, 1)
    monkeypatch.setattr(run, "mixture", lambda *_: [part])
    monkeypatch.setattr(run, "held_out_rows", lambda *_: rows)
    return rows


def test_the_recipe_gives_a_model_that_checks_and_can_go_on(cli, tmp_path, rows):
    out, further = tmp_path / "run", tmp_path / "further"
    result = cli("train-judge", "--init=best", f"--out={out}", "--adapted_layers=1", "--epochs=4")
    assert result.status == 0 and json.loads(result.out)["pairs"] == {"tiny": 2}
    sound, faulty = (vrnn_jax.load(out).check(row["a"], row["b"]).support for row in rows)
    assert sound > faulty

    flags = "--keep_adapters", "--epochs=4", "--learning_rate=1e-7"
    assert cli("train-judge", f"--init={out}", f"--out={further}", *flags).status == 0
    first, second = (
        saved.read(x).arrays["judge"]["layers"]["expand"]["up"] for x in (out, further)
    )
    assert len(first) == 1 and np.abs(first).max() > 1e-4
    assert second == pytest.approx(first, abs=1e-5)


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--init=fast", "no pretrained judge"),
        ("--adapted_layers=13", "only 12 layers"),
        ("--share=0", "positive"),
    ],
)
def test_a_recipe_that_cannot_work_is_refused(cli, tmp_path, flag, words):
    result = cli("train-judge", "--init=best", f"--out={tmp_path / 'run'}", flag)
    assert result.status and words in result.err and not (tmp_path / "run").exists()
