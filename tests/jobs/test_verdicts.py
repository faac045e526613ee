"""The judge, and what `explain` concludes from it."""

import csv
import json

import numpy as np
import pytest
from conftest import CASES_FOLDER, FIXTURES, python
from known_failures import as_parameters

import vrnn_jax
from vrnn_jax.jobs.explain.differences import wording
from vrnn_jax.models.judge.backbone import Backbone
from vrnn_jax.models.judge.batches import without_features
from vrnn_jax.models.judge.cross_encoder import CrossEncoder
from vrnn_jax.text.pretrained import JUDGE
from vrnn_jax.training.data.edits.variants import read_variants
from vrnn_jax.training.reviewer import run as review_run
from vrnn_jax.training.reviewer.examples import review_examples

with (CASES_FOLDER / "verdicts.tsv").open(encoding="utf-8") as table:
    CASES = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_the_judge_equals_the_recorded_reference():
    reference = np.load(FIXTURES / "judge_reference.npz")
    judge = CrossEncoder(Backbone(JUDGE, None, "float32"))
    ids = [judge.files.tokenizer.encode(*pair).ids for pair in reference["texts"].tolist()]
    outputs = judge.outputs(list(map(without_features, ids)), with_states=True)
    for n, (logits, _, states) in enumerate(outputs):
        assert ids[n] == reference[f"ids{n}"].tolist()
        np.testing.assert_allclose(logits, reference[f"logits{n}"], atol=2e-4)
        np.testing.assert_allclose(states[-2:, -1], reference[f"states{n}"], atol=5e-3)


def pair_of(case):
    return tuple(case[side].replace("\\n", "\n") for side in "ab")


@pytest.fixture(scope="module")
def results(best):
    pairs = list(map(pair_of, CASES))
    return dict(zip(pairs, best.explain_many(pairs), strict=True))


@pytest.mark.parametrize("case", as_parameters(CASES, lambda case: case["kind"]))
def test_the_verdict_and_the_word_that_decides_it(results, case):
    result = results[pair_of(case)]
    assert result.verdict == case["expect"]
    if case["word"]:
        assert any(case["word"] in (difference.b or "") for difference in result.differences)


def test_verdict_and_links_agree_and_nothing_is_hidden(model):
    variants = read_variants("dev")[::6]
    for result in model.explain_many((x.a, x.b) for x in variants):
        if result.verdict != "unsure" or model.name == "best":
            assert bool(result.differences) == (result.verdict != "same")
        assert result.same_meaning <= min(result.entailment)
        restated = [x.kind for x in result.links if x.kind]
        assert sorted(restated) == sorted(x.kind for x in result.differences if x.a and x.b)
        doubts = [x.doubtful for x in result.differences]
        assert doubts == sorted(doubts) and ("may " in result.summary or not any(doubts[:1]))
        assert all(
            x.a < len(result.a.tokens) and x.b < len(result.b.tokens) for x in result.word_links
        )
        for own, other in ("ab", "ba"):
            listed = " ".join(getattr(x, own) or "" for x in result.differences + result.rewordings)
            texts = (getattr(result, side).text for side in (own, other))
            mine, theirs = ({x for x in wording(text) if x.isalnum()} for text in texts)
            assert mine - theirs <= set(wording(listed)), result


def test_word_links_cross_phrases(model):
    result = model.explain("The cat chased a small mouse", "A small mouse was chased by the cat")
    links = {(result.a.token(x.a), result.b.token(x.b)) for x in result.word_links}
    assert {("cat", "cat"), ("mouse", "mouse"), ("chased", "chased")} <= links
    assert ("cat", "mouse") not in links


def test_phrases_keep_to_their_lines_and_words(fast):
    result = fast.explain("Milk\nBrown eggs\nBread", "It isn’t milk, and it's not $40")
    assert [chunk.text for chunk in result.a.chunks] == ["Milk", "Brown eggs", "Bread"]
    phrases = [chunk.text for chunk in result.b.chunks]
    assert all(any(word in phrase for phrase in phrases) for word in ("isn’t", "it's", "$40"))


def test_every_format_has_the_verdict(cli):
    explain = ("explain", "--model=fast", "The fee is $40.", "The fee is £40.")
    found = json.loads(cli(*explain, "--format=json").out)
    assert (found["verdict"], found["a"]["tokens"][1]) == ("different", [4, 7])
    assert (
        found["entailment"].keys() == {"a_to_b", "b_to_a"}
        and found["differences"][0]["confidence"] > 0.9
    )
    assert ",different," in cli(*explain, "--format=csv").out
    assert "Different meaning (" in cli(*explain).out
    assert 'class="verdict different"' in cli(*explain, "--format=html").out


def test_a_model_of_release_1_gives_null_for_what_it_lacks():
    old = vrnn_jax.load(FIXTURES / "v1/tuned")
    result = old.explain("The fee is $40.", "The fee is £40.").to_dict()
    assert [result[key] for key in ("verdict", "same_meaning", "entailment", "word_links")] == [
        None
    ] * 4
    assert result["differences"][0]["b"] == "£40"
    with pytest.raises(vrnn_jax.VrnnError, match="gives no verdicts"):
        old.diff("A dog.", "A cat.")


def test_without_the_judge_explain_warns_and_the_other_jobs_stop(tmp_path):
    (tmp_path / "text").write_text("It is open.")
    flag = f"--judge_dir={tmp_path}"
    result = python("-m", "vrnn_jax", "explain", "It is open", "It is shut", "--format=json", flag)
    assert json.loads(result.stdout)["verdict"] is None and "VRNN_JUDGE_DIR" in result.stderr
    result = python("-m", "vrnn_jax", "check", tmp_path / "text", tmp_path / "text", flag)
    assert result.returncode == 1 and "model.safetensors is missing" in result.stderr


def test_a_reviewer_is_trained_saved_and_loaded(cli, data_dir, tmp_path, monkeypatch):
    fit, dev = review_examples(None)
    assert {x.source for x in fit} >= {"edits", "ists"}
    short = [
        [x for x in part if x.source == "edits" and x.labels.blame.shape[2] <= 16]
        for part in (fit, dev)
    ]
    monkeypatch.setattr(review_run, "review_examples", lambda *_: (short[0][::3], short[1][::3]))
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        '[stages.mine]\nkind = "reviewer"\njudge = false\nteacher = "fast"\nepochs = 2'
    )
    result = cli("train", f"--recipe={recipe}", "--init=fast", f"--out={tmp_path / 'run'}")
    assert json.loads(result.out)["mine"]["auc"]["edits"] > 0.55
    mine = vrnn_jax.load(tmp_path / "run")
    assert mine.explain("It is open", "It is shut").verdict
    texts = "It is open.", "It is shut."  # The judge of `check` owes nothing to the reviewer.
    assert mine.check(*texts).support == vrnn_jax.load("fast").check(*texts).support
