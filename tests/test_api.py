import dataclasses
import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pandas as pd
import pytest
from conftest import python, within_rounding
from hypothesis import given
from hypothesis import strategies as st

import vrnn_jax
from vrnn_jax.ists.pairs import MIRRORED_TYPE
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.models.storage.saved import SHIPPED
from vrnn_jax.training.data.stress.checks import read_cases

PAIRS = [(case.a, case.b) for case in read_cases("dev")]


def assert_consistent(result):
    for side in "ab":
        text = getattr(result, side)
        placed = [i for link in result.links for i in getattr(link, side)] + list(
            getattr(result.unaligned, side)
        )
        assert sorted(placed) == list(range(len(text.chunks)))
        assert all(text.text[slice(*chunk.span)] == chunk.text for chunk in text.chunks)
    assert all(
        (link.type == "EQUI") == (link.score == 5) and 0 <= link.confidence <= 1
        for link in result.links
    )
    assert 0 <= result.similarity <= 5 and all(0 <= share <= 1 for share in result.coverage)


def test_import_is_light_and_silent():
    result = python("-c", "import sys, vrnn_jax; assert not {'jax', 'numpy'} & set(sys.modules)")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_the_shape_of_a_result(model):
    result = model.explain("A man sings", "A person sings loudly")
    found = result.to_dict()
    assert json.loads(json.dumps(found)) == found
    assert found["a"]["chunks"] == [
        {"text": "A man", "span": [0, 5]},
        {"text": "sings", "span": [6, 11]},
    ]
    assert {(x["kind"], x["a"], x["b"]) for x in found["differences"]} == {
        ("more_general", "A man", "A person"),
        ("added", None, "loudly"),
    }
    assert result.coverage == (pytest.approx(2.6 / 3, abs=1e-3), 0.65)
    assert result.probabilities[1][1] > 0.9
    assert pickle.loads(pickle.dumps(result)) == result and hash(result)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.similarity = 5


def test_answers_are_consistent_and_mirror_exactly(model):
    for there, back in zip(
        model.explain_many(PAIRS), model.explain_many(p[::-1] for p in PAIRS), strict=True
    ):
        assert_consistent(there)
        mirrored = {
            dataclasses.replace(x, a=x.b, b=x.a, type=MIRRORED_TYPE[x.type]) for x in back.links
        }
        assert mirrored == set(there.links) and there.similarity == back.similarity


def test_the_same_call_gives_the_same_answer_and_another_batch_nearly(model, monkeypatch):
    # As after `warm_up`, every shape is in use. But only those that these pairs need are compiled.
    engine = engine_of(model)
    for network in (engine.parser, engine.aligner, engine.reviewer):
        monkeypatch.setattr(network.ladder, "patience", 0)
    monkeypatch.setattr("vrnn_jax.models.aligner.contexts._sequences_to_wait_for", 0)

    def alone(pair):
        return model.explain(*pair).to_dict()

    def together():
        return [dataclasses.replace(x, id="1").to_dict() for x in model.explain_many(PAIRS)]

    in_one_call = together()
    one_by_one = [alone(pair) for pair in PAIRS[::4]]
    assert together() == in_one_call
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(alone, PAIRS[::4])) == one_by_one
    assert one_by_one == within_rounding(in_one_call[::4])


@given(st.text(min_size=1, max_size=30).map("x ".__add__), st.text(max_size=30).map("y ".__add__))
@pytest.mark.filterwarnings("ignore:a text is mostly not")
def test_any_text_gets_a_consistent_answer(fast, a, b):
    assert_consistent(fast.explain(a, b))
    same = fast.explain(a, a)
    assert (same.similarity, same.differences, same.coverage) == (5, (), (1, 1))


def test_a_change_at_the_end_of_a_long_text_is_found(model):
    sentences = [a for a, _ in PAIRS[:42]]
    a, b = (
        " ".join([*part, f"The fee is {fee} euros."])
        for part, fee in ((sentences, 20), (sentences[::-1], 90))
    )
    assert 240 < len(a.split()) <= 300
    result = model.explain(a, b)
    assert_consistent(result)
    assert [(d.kind, d.a, d.b) for d in result.differences] == [("changed", "20 euros", "90 euros")]


def test_one_sentence_longer_than_the_encoders_window(model):
    words = [f"zq{n}x{n}kj" for n in range(295)]
    result = model.explain(
        " ".join([*words, "then the shop opened"]), " ".join([*words, "then the shop closed"])
    )
    assert_consistent(result)
    assert result.a.chunks[-1].text.endswith("opened") and any(
        "closed" in (d.b or "") for d in result.differences
    )


def test_compilations_are_bounded_whatever_lengths_arrive(fast):
    lengths = range(1, 300, 7)
    aligner = engine_of(fast).aligner
    seen, batch = set(), aligner.batcher.batch

    def record(pairs, rows, shape, states):
        seen.add((rows, shape))
        return batch(pairs, rows, shape, states)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(aligner.batcher, "batch", record)
        results = list(
            fast.explain_many(("the dog ran " * (n // 3) + "off", "a cat") for n in lengths)
        )
    assert not any(result.error for result in results) and len(seen) > 1
    assert {(shape[1:], rows) for rows, shape in seen} <= {*aligner.ladder.rungs}


def test_limits_and_scripts(fast):
    for text, message in (
        ("word " * 301, "301 words, and the limit is 300"),
        (" ", "empty"),
        (None, "missing"),
        (b"x", "bytes"),
    ):
        with pytest.raises(vrnn_jax.VrnnError, match=message):
            vrnn_jax.explain("fine", text, model="not even loaded")
    with pytest.warns(UserWarning, match="English"):
        fast.explain("Собака бежит", "A dog runs")


def test_own_tokens_and_chunks(fast):
    result = fast.explain([["A", "man", "sings"], ["well"]], ["A", "man", "can't", "sing"])
    assert [chunk.text for chunk in result.a.chunks] == [
        "A man sings",
        "well",
    ] and result.b.text == "A man can't sing"
    bad, good = fast.explain_many([([["w"] * 90], "a"), ("a dog", "a cat")])
    assert "too long" in bad.error.message and good.links


def test_a_higher_threshold_gives_fewer_links(fast):
    low, high = (
        sum(len(r.links) for r in fast.explain_many(PAIRS, threshold=t)) for t in (0.05, 0.97)
    )
    assert low > high > 0


def test_dataframes_mappings_and_missing_values(fast):
    frame = pd.DataFrame(
        {"ID": ["007", "8"], "x": ["A dog", "A cat"], "y": ["A puppy", None], "n": [1, 2]}
    )
    good, bad = fast.explain_many(frame, columns=["x", "y"])
    assert (good.id, dict(good.meta)) == ("007", {"n": 1})
    assert bad.to_dict() == {"id": "8", "error": {"line": 2, "message": "text b is missing"}}
    assert list(fast.explain_many(frame.to_dict("records"), columns=["x", "y"])) == [good, bad]
    assert list(pd.DataFrame([good.to_row(), bad.to_row()])["vrnn_error"].isna()) == [True, False]
    assert next(fast.explain_many(["A puppy"], reference="A dog")).links == good.links


def test_an_endless_input_streams(fast):
    assert [r.id for r in islice(fast.explain_many((f"{n} dogs", "dogs") for n in count()), 3)] == [
        "1",
        "2",
        "3",
    ]


def test_a_loaded_model_is_reused_and_matches_the_command(cli, fast):
    assert vrnn_jax.load("fast") is fast
    assert (
        json.loads(cli("explain", *PAIRS[0], "--model=fast", "--format=json").out)
        == fast.explain(*PAIRS[0]).to_dict()
    )


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights.npz", lambda data: data[:-50], "damaged"),
        ("model.json", lambda data: data[:40], "damaged"),
        ("model.json", lambda data: data.replace(b'"decoding"', b'"other"'), "damaged"),
        ("model.json", lambda data: data.replace(b'"hidden": 96', b'"hidden": 9'), "damaged"),
        (
            "model.json",
            lambda data: data.replace(b'"format_version": 2', b'"format_version": 99'),
            "newer",
        ),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(tmp_path, name, change, message):
    folder = shutil.copytree(SHIPPED / "fast", tmp_path / "mine")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(vrnn_jax.VrnnError, match=f"mine.*{message}"):
        vrnn_jax.load(folder)


def test_shipped_weights_are_within_their_budgets():
    sizes = {
        folder.name: sum(f.stat().st_size for f in folder.iterdir()) for folder in SHIPPED.iterdir()
    }
    assert sizes["syntax"] <= 8e6 and sum(sizes.values()) <= 40e6


def test_similarities_take_the_way_of_explain(model):
    pairs = [*PAIRS[:3], (" ".join(a for a, _ in PAIRS[:9]), " ".join(b for _, b in PAIRS[:9]))]
    wanted = [result.similarity for result in model.explain_many(pairs)]
    rows = [{"sentence1": a, "sentence2": b} for a, b in pairs]
    for given_pairs in (pairs, rows, pd.DataFrame(rows)):
        assert model.similarities(given_pairs) == pytest.approx(wanted, abs=0.005)
