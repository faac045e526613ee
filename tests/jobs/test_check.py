import json
import pickle

import pytest
from conftest import CASES_FOLDER
from known_failures import as_parameters

import vrnn_jax

HARBOUR = json.loads((CASES_FOLDER / "claims.json").read_text("utf-8"))
SOURCE = "The fee is $40 a month. Work begins in March. The old pier stays closed."


@pytest.fixture(scope="module")
def harbour():
    text = "Here is a summary:\n\n" + " ".join(claim["text"] for claim in HARBOUR["claims"])
    return vrnn_jax.check(HARBOUR["source"], text)


@pytest.mark.parametrize("wanted", as_parameters(HARBOUR["claims"], lambda claim: claim["expect"]))
def test_the_faults_of_release_1(harbour, wanted):
    claim = harbour.claims[HARBOUR["claims"].index(wanted) + 1]
    assert claim.text == wanted["text"] and claim.evidence
    if wanted["expect"] == "supported":
        assert (claim.verdict, claim.problems) == ("supported", ())
    else:
        assert claim.verdict in ("contradicted", "unsupported")
        assert any(wanted["word"] in problem.b.text for problem in claim.problems)


def test_the_shape_of_a_result(harbour):
    assert (harbour.verdict, harbour.claims[0].verdict) == ("contradicted", "skipped")
    assert pickle.loads(pickle.dumps(harbour)) == harbour and hash(harbour)
    found = json.loads(json.dumps(harbour.to_dict()))
    claim = next(x for x in found["claims"] if "in May" in x["text"])
    problem = claim["problems"][0]
    assert (problem["b"]["text"], problem["a"]["text"], problem["a"]["source"]) == (
        "May",
        "March",
        0,
    )
    assert HARBOUR["source"][slice(*problem["a"]["span"])] == "March"
    assert found["b"]["text"][slice(*problem["b"]["span"])] == "May" and claim["location"] == {
        "line": 3
    }
    assert '"May": the source has "March"' in str(harbour)


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Norvale bought Brightwell. Halden sued Pryce.", "Norvale sued Pryce."),
        ("The lessor pays for repairs. Rent is due monthly.", "The lessee pays for repairs."),
        (SOURCE, "The fee is £40 a month."),
        (SOURCE, "Dolphins visited the harbour."),
    ],
)
def test_no_false_all_clear(source, claim):
    assert vrnn_jax.check(source, claim).verdict in ("contradicted", "unsupported")


def copied_from_two_sources(model, folder):
    (folder / "notes.md").write_text("# Notes\n\nThe ferry runs at night.\n")
    text = "The ferry runs at night. Work begins in March."
    return model.check([SOURCE, folder / "notes.md"], text)


@pytest.mark.parametrize(
    "case",
    as_parameters(
        [{"model": "best"}, {"model": "fast", "known_failure": "it is unsure of the second copy"}],
        lambda case: case["model"],
    ),
)
def test_copies_from_several_sources_are_supported(case, tmp_path):
    assert copied_from_two_sources(vrnn_jax.load(case["model"]), tmp_path).verdict == "supported"


def test_evidence_names_its_source_and_its_line(model, tmp_path):
    result = copied_from_two_sources(model, tmp_path)
    assert [(x.source, x.where) for c in result.claims for x in c.evidence] == [
        (1, "line 3"),
        (0, "line 1"),
    ]


def test_a_heading_alone_is_checked(fast):
    assert fast.check(SOURCE, "# Dolphins Sink The Pier").verdict != "supported"


def test_the_command_and_its_statuses(cli, tiny_flags, tmp_path):
    for name, text in (
        ("source", SOURCE),
        ("good", "Work begins in March."),
        ("bad", "The fee is $90 a month."),
    ):
        (tmp_path / name).write_text(text)
    check = ("check", *tiny_flags, "--fail_on=contradicted,unsupported")
    assert cli(*check, tmp_path / "source", tmp_path / "good").status == 0
    result = cli(*check, tmp_path / "source", tmp_path / "bad")
    assert result.status == 4 and "$90" in result.out and "$40" in result.out
    (tmp_path / "in.csv").write_text(
        f"source,summary\n{SOURCE},The fee is $90 a month.\n{SOURCE},\n"
    )
    result = cli(*check, f"--input={tmp_path / 'in.csv'}", "--format=csv")
    assert result.status == 3 and "vrnn_support" in result.out and "is empty" in result.out
    assert (
        "is the input file"
        in cli(*check, tmp_path / "source", tmp_path / "bad", f"--output={tmp_path / 'bad'}").err
    )
    assert cli("check", "a", "b", "--fail_on=wrong").status == cli("check", "a").status == 2


def test_explain_points_to_the_jobs_for_documents(cli, tmp_path):
    assert "use check" in cli("explain", "a", "word " * 301).err
    (tmp_path / "f").write_text("text")
    assert "is a file" in cli("explain", "--model=fast", tmp_path / "f", "b").err


@pytest.mark.parametrize(
    ("stated", "claimed"),
    [("10⁵ cells", "105 cells"), ("2³ units", "23 units"), ("5 Mb/s", "5 MB/s"), ("€40", "£40")],
)
def test_a_copy_with_another_value_is_contradicted(stated, claimed):
    result = vrnn_jax.check(f"{SOURCE} The limit is {stated}.", f"The limit is {claimed}.")
    assert result.verdict == "contradicted" and result.support < 0.01
    assert claimed.split()[0] in result.claims[0].problems[0].b.text


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("The town has 1,203,455 people.", "The town has 1.2 million people."),
        ("Room 3 is closed. We have also closed room 4.", "Room 4 is closed."),
    ],
)
def test_a_rounded_value_or_one_from_other_evidence_is_left_to_the_judge(source, claim):
    assert vrnn_jax.check(source, claim).verdict in ("supported", "unsure")
