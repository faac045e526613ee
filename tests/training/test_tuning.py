"""Evaluating and tuning on a labelled table."""

import csv
import json

import pytest
from conftest import FIXTURES

import vrnn_jax
from vrnn_jax.documents.rows.headers import TableOptions
from vrnn_jax.documents.rows.labelled import read_labelled_rows
from vrnn_jax.render.labelled import format_tuning
from vrnn_jax.training.tuning import hold_out

THINGS = "cup hat box pen car bag map key jar fan rug bed toy pot net bus van lid mug cap".split()


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([header.split(","), *rows])
    return str(path)


def house_style(tmp_path, job, things=THINGS):
    """A house in which red is the same as blue, and unlike crimson. No model knows that."""
    labels = {
        "explain": ("Same", "different"),
        "check": ("TRUE", "false"),
        "diff": ("reworded", "changed"),
        "mark": ("1", "0"),
    }
    rows = [
        (f"The {thing} in the {place} is red.", f"The {thing} in the {place} is {colour}.", label)
        for thing in things
        for place in ("shop", "hall")
        for colour, label in zip(("blue", "crimson"), labels[job], strict=True)
    ]
    return write(tmp_path / "labelled.csv", "first text,second text,Label", rows)


@pytest.mark.parametrize(
    ("job", "column", "cells", "expected"),
    [
        (
            "explain",
            "label",
            ["Paraphrase", "not_paraphrase", "1.0", "NO", "", "unsure"],
            [1, 0, 1, 0],
        ),
        ("check", "verdict", ["faithful", "Hallucinated", "contradicted"], [1, 0, 0]),
        ("diff", "label", ["meaning-changed", "fluency", "same"], [1, 0, 0]),
        ("mark", "label", ["\u2713", "partially correct", "Wrong", "0.5"], [1, 0.5, 0, 0.5]),
        ("mark", "Grade", ["4", "2,0", "3/4", "50%", "0"], [1, 0.5, 0.75, 0.5, 0]),
    ],
)
def test_spellings(tmp_path, job, column, cells, expected):
    path = write(
        tmp_path / "t.csv", f"a,b,{column}", [("It is red", "It is blue", x) for x in cells]
    )
    assert [x.value for x in read_labelled_rows(path, TableOptions(), job)] == expected


@pytest.mark.parametrize(
    ("last", "expected"),
    [(("Total", "", 6), [1, 0.5]), (("", "", 6), [1, 0.5]), (("Red", "Red", 6), [4 / 6, 2 / 6, 1])],
)
def test_a_total_does_not_stretch_the_scale(tmp_path, last, expected):
    path = write(tmp_path / "t.csv", "a,b,score", [("Red", "Pink", 4), ("Red", "Blue", 2), last])
    assert [x.value for x in read_labelled_rows(path, TableOptions(), "mark")] == expected


@pytest.mark.parametrize(
    ("header", "cell", "words"),
    [
        ("a,b,label", "maybe", "line 2 has the label 'maybe'"),
        ("a,b,score", "high", "not a number"),
        ("a,b,note", "1", "named label or score"),
    ],
)
def test_bad_labels_are_named(cli, tmp_path, header, cell, words):
    result = cli(
        "evaluate",
        "--job=check",
        f"--input={write(tmp_path / 't.csv', header, [('x y', 'y z', cell)])}",
    )
    assert result.status == 1 and words in result.err


@pytest.mark.parametrize("job", ["explain", "check", "mark"])
def test_a_bad_row_is_refused_before_the_model_loads(cli, tmp_path, job):
    table = write(tmp_path / "t.csv", "a,b,label", [("x y", "y z", "yes"), ("", "y z", "no")])
    result = cli("evaluate", f"--job={job}", f"--input={table}", "--model=missing")
    assert result.status == 1 and "line 3: " in result.err and "empty" in result.err


def test_held_out_rows_share_no_source(tmp_path):
    fit, test, grouped = hold_out(
        read_labelled_rows(house_style(tmp_path, "check"), TableOptions(), "check"), 0
    )
    assert grouped and len(test) == 20 and {x.row.a for x in fit}.isdisjoint(x.row.a for x in test)


def test_evaluate_gives_intervals_overlap_and_mistakes(cli, tmp_path):
    rows = [(f"The {x} is red.", f"The {x} is red", "same") for x in THINGS]
    rows += [(f"The {x} costs $5.", f"The {x} costs $6.", "different") for x in THINGS]
    rows += [("It is 5 kg.", "It is 7 kg.", "same")]
    flags = (
        "evaluate",
        "--job=explain",
        "--model=fast",
        f"--input={write(tmp_path / 't.csv', 'a,b,label', rows)}",
    )
    figures = json.loads(cli(*flags, "--format=json").out)
    accuracy = figures["measures"]["Balanced accuracy"]
    assert accuracy["value"] == pytest.approx((20 / 21 + 1) / 2)
    assert accuracy["interval"][0] < accuracy["value"] <= accuracy["interval"][1]
    assert figures["measures"]["AUC of same_meaning"]["word_overlap"]["value"] > 0.9
    assert [x["line"] for x in figures["mistakes"]] == [42]
    assert "line 42: labelled same, called different" in cli(*flags).out


@pytest.mark.parametrize(
    ("job", "row", "measure"),
    [
        (
            "explain",
            {"a": "A dog runs", "b": "A dog runs", "links": {"sure": [[0, 0], [1, 1], [2, 2]]}},
            "Word-link F1",
        ),
        (
            "check",
            {"a": "It costs $5.", "b": "It costs $5.", "label": "supported", "spans": []},
            "Span F1",
        ),
    ],
)
def test_links_and_spans(cli, tmp_path, job, row, measure):
    (tmp_path / "t.jsonl").write_text(json.dumps(row))
    result = cli(
        "evaluate", f"--job={job}", "--model=fast", f"--input={tmp_path}/t.jsonl", "--format=json"
    )
    assert json.loads(result.out)["measures"][measure]["value"] == (job == "explain")


@pytest.mark.parametrize(
    ("init", "job"),
    [("best", "explain"), ("fast", "diff"), ("best", "check"), ("best", "mark")],
)
def test_tuning_learns_and_the_model_opens(cli, tmp_path, init, job):
    table, out = house_style(tmp_path, job, THINGS[:6]), tmp_path / "tuned"
    flags = (
        "train",
        f"--init={init}",
        f"--job={job}",
        f"--train_file={table}",
        "--columns=1,2",
        f"--out={out}",
        *(["--epochs=2"] if init == "best" else []),
    )
    result = cli(*flags)
    assert result.status == 0 and "Before" in result.out and "Tuning " in result.out
    pair = "The kite in the yard is red.", "The kite in the yard is blue."
    figure = {
        "explain": "same_meaning",
        "check": "support",
        "diff": "meaning_changed",
        "mark": "mark",
    }[job]
    before, after = (getattr(getattr(vrnn_jax.load(x), job)(*pair), figure) for x in (init, out))
    assert after < before if job == "diff" else after > before
    assert "exists already" in cli(*flags).err
    (out / "notes.txt").write_text("mine")
    assert "notes.txt" in cli(*flags, "--overwrite").err


@pytest.mark.parametrize("job", ["check", "mark"])
def test_a_model_without_a_trained_judge_is_not_tuned(cli, tmp_path, job):
    table, out = house_style(tmp_path, job), tmp_path / "tuned"
    old = FIXTURES / "release2" / job
    result = cli("train", f"--init={old}", f"--job={job}", f"--train_file={table}", f"--out={out}")
    assert result.status == 2 and not out.exists()
    assert f"has no judge to tune for {job}: use --init=best" in result.err


@pytest.mark.parametrize(
    ("value", "interval", "words"),
    [
        (-0.01, [-0.1, 0.1], "did not help"),
        (0.02, [-0.1, 0.1], "did not clearly help"),
        (0.1, [0.01, 0.2], "Tuning helped"),
    ],
)
def test_it_says_plainly_whether_tuning_helped(value, interval, words):
    rows, gain = (
        {"fit": 30, "held_out": 10, "grouped": True},
        {"measure": "AUC", "value": value, "interval": interval},
    )
    assert words in format_tuning({"init": "best", "rows": rows, "measures": {}, "gain": gain})


@pytest.mark.parametrize(
    ("ranking", "verdicts", "words"),
    [(0, 0.5, "Tuning helped"), (0.2, -0.3, "did not help"), (0, 0.01, "did not clearly help")],
)
def test_the_conclusion_counts_the_verdicts_too(ranking, verdicts, words):
    gains = {
        key: {"measure": key, "value": value, "interval": [value - 0.1, value + 0.1]}
        for key, value in (("gain", ranking), ("verdict_gain", verdicts))
    }
    rows = {"fit": 30, "held_out": 10, "grouped": True}
    assert words in format_tuning({"init": "best", "rows": rows, "measures": {}} | gains)


@pytest.mark.parametrize(
    "arguments",
    [
        "train --job=mark",
        "train --job=mark --init=fast --train_file=x --out=y --arch=h1_lin",
        "train --job=check --init=fast --train_file=x --out=y --epochs=0",
        "train --columns=a,b",
        "evaluate --input=x",
        "evaluate --job=diff",
    ],
)
def test_wrong_flags(cli, arguments):
    assert cli(*arguments.split()).status == 2
