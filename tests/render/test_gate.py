"""The gate: which rows fail, what a baseline excuses, and what a build's log and JUnit file say."""

import json
import re
import shlex
from xml.etree import ElementTree

import pytest
from conftest import ROOT
from junitparser import Error, Failure, JUnitXml
from servers import in_process

import vrnn_jax
from vrnn_jax.explanation import RowError
from vrnn_jax.results.claims import Check, Claim
from vrnn_jax.results.common import Original
from vrnn_jax.results.errors import ConfigError, InputError

SOURCE = "Work begins in March. The fee is $40 a month. A key costs $5."
SOUND, FEE, KEY = "Work begins in March.", "The fee is $90 a month.", "A key costs $7."
MANUAL = (ROOT / "docs/check.md").read_text("utf-8")


def checked(row, *claims, context=(), source=SOURCE, **fields):
    """A result whose claims are given as "verdict: text"."""
    made = [
        Claim(text, (0, len(text)), {"line": 1}, verdict, 0.1, context=context)
        for verdict, text in (claim.split(": ", 1) for claim in claims)
    ]
    return Check(
        model="m",
        id=str(row),
        verdict=made[0].verdict,
        claims=tuple(made),
        sources=(Original(source),),
        b=Original(" ".join(claim.text for claim in made)),
        **fields,
    )


def run_with(failing, of):
    verdicts = ["contradicted"] * failing + ["supported"] * (of - failing)
    return [checked(n, f"{verdict}: A.") for n, verdict in enumerate(verdicts, 1)]


def new_in(report):
    return [(row.id, finding.claim) for row in report.failing for finding in row.new]


@pytest.mark.parametrize(
    ("limit", "allowed"),
    [(0, 0), (3, 3), ("3", 3), ("29%", 29), (0.29, 29), ("2.5 %", 2), ("0%", 0)],
)
def test_exactly_so_many_rows_may_fail(limit, allowed):
    assert vrnn_jax.gate(run_with(allowed, 100), max_failures=limit).passed
    assert not vrnn_jax.gate(run_with(allowed + 1, 100), max_failures=limit)


@pytest.mark.parametrize("limit", [-1, "many", "101%", 2.5, "5%%", "", float("nan"), True])
def test_a_limit_that_is_no_count_or_share_is_refused(limit):
    with pytest.raises(ConfigError, match="count of rows"):
        vrnn_jax.gate(run_with(0, 1), max_failures=limit)


def test_rows_are_counted_and_not_claims():
    row = checked(1, "contradicted: A.", "unsupported: B.", "unsure: C.")
    assert new_in(vrnn_jax.gate(row)) == [("1", "A."), ("1", "B.")]
    assert vrnn_jax.gate(row, max_failures=1).passed
    assert new_in(vrnn_jax.gate(row, fail_on="unsure")) == [("1", "C.")]


def test_what_was_not_checked_does_not_pass():
    unread = Check(model="m", error=RowError(2, "the source is empty"))
    report = vrnn_jax.gate([unread], max_failures="100%")
    assert not report.passed and "line 2: the source is empty" in str(report)
    with pytest.raises(InputError, match="no row was checked"):
        vrnn_jax.gate([])
    silent = checked(1, "skipped: Oops.", reason="Nothing was checked.")
    assert not vrnn_jax.gate(silent, fail_on=["unsure"]).passed
    assert vrnn_jax.gate(silent, fail_on=["unsure"], baseline=[silent]).passed


@pytest.mark.parametrize(
    ("now", "is_new"),
    [
        (checked("x", "unsupported: It is  free."), False),
        (checked("x", "unsure: It is free."), False),
        (checked("x", "contradicted: It is free."), True),
        (checked("y", "unsupported: It is free."), True),
        (checked("x", "unsupported: It is not free."), True),
        (checked("x", "unsupported: It is free.", context=("Parking",)), True),
        (checked("x", "unsupported: It is free.", "unsupported: It is free."), True),
    ],
)
def test_a_baseline_excuses_only_the_same_finding(now, is_new):
    before = [checked("x", "unsupported: It is free."), checked("y", "supported: Hello.")]
    report = vrnn_jax.gate(now, fail_on="contradicted,unsupported,unsure", baseline=before)
    assert len(new_in(report)) == is_new


def test_only_a_row_that_was_checked_again_can_be_mended():
    before = [checked(row, f"unsupported: {row}.") for row in "wxyz"]
    unread = Check(model="m", id="y", error=RowError(2, "empty"))
    now = [checked("w", "contradicted: w."), checked("x", "supported: x."), unread]
    report = vrnn_jax.gate(now, baseline=before)
    assert [finding.row for finding in report.mended] == ["x"]
    assert "1 new, 0 known, 1 mended" in str(report)


def test_rows_without_ids_are_found_after_a_new_row_has_shifted_them():
    before = [checked(1, "unsupported: Yes.", question="Open?"), checked(2, "supported: No.")]
    now = [
        checked(1, "unsupported: Yes.", question="Free?"),
        checked(2, "unsupported: Yes.", question="Open?", source="Other passages."),
    ]
    assert new_in(vrnn_jax.gate(now, baseline=before)) == [("1", "Yes.")]


def test_a_fault_that_moves_to_another_row_of_one_source_is_new():
    now = [checked(1, "supported: A."), checked(2, "contradicted: A.")]
    assert new_in(vrnn_jax.gate(now, baseline=run_with(1, 2))) == [("2", "A.")]


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: "\r\n".join(map(json.dumps, rows)).encode("utf-16"),
        lambda rows: json.dumps(rows, indent=2).encode("utf-8-sig"),
        lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows).encode(),
    ],
)
def test_a_baseline_opens_as_tools_save_it(save, tmp_path):
    (path := tmp_path / "last.json").write_bytes(save([x.to_dict() for x in run_with(2, 3)]))
    assert vrnn_jax.gate(run_with(2, 3), baseline=path).passed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no results"),
        ("<testsuites/>", "line 1: this is not the JSON output of check"),
        ('{"id": "1", "changes": []}', "item 1 is not a result of check"),
        (json.dumps(run_with(1, 1)[0].to_dict()) + '\n{"id": "2", "cla', "line 2"),
    ],
    ids=range(4),
)
def test_a_bad_baseline_is_refused_before_any_work(cli, tmp_path, content, message):
    (path := tmp_path / "last.json").write_text(content)
    refused = cli("check", "--input=missing.csv", f"--baseline={path}")
    assert refused.status == 1 and message in refused.err and "--baseline=" in refused.err


def test_users_text_stays_text_in_the_log_and_in_junit():
    claim = '</failure> & ]]> "\x1b[2J\x00\ud800 é\n::error::x'
    report = vrnn_jax.gate([checked("<a>\x01", f"unsupported: {claim}")] * 2)
    cases = ElementTree.fromstring(report.to_junit().encode()).findall("*/testcase")
    assert [case.get("name") for case in cases] == ["<a>\\x01", "<a>\\x01 (2)"]
    assert '</failure> & ]]> "\\x1b[2J' in cases[0].find("failure").text
    assert "\x1b" not in str(report) and "\n::error" not in str(report)


def write_answers(path, **answers):
    rows = ({"id": row, "source": SOURCE, "answer": text} for row, text in answers.items())
    path.write_text("\n".join(map(json.dumps, rows)))


def test_the_manuals_step_passes_known_faults_and_fails_a_new_one(
    cli, tiny_flags, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    step = shlex.split(re.search(r"- vrnn-jax (check .*)", MANUAL)[1])
    write_answers(tmp_path / "answers.jsonl", fee=FEE, start=SOUND, key=KEY)
    first = cli("check", "--input=answers.jsonl", "--output=baseline.json", *tiny_flags)
    assert first.status == 0 and f"# fee, contradicted: {FEE}" in first.err
    assert cli(*step, *tiny_flags).status == 0

    write_answers(tmp_path / "answers.jsonl", fee=FEE, start=KEY, key=SOUND)
    failed = cli(*step, *tiny_flags)
    assert failed.status == 4
    assert failed.err.endswith(
        "Checked 3 rows: 1 supported, 2 contradicted.\n"
        "Findings: 1 new, 1 known, 1 mended.\n"
        f"Mended:\n  # key, contradicted: {KEY}\n"
        f"New:\n  # start, contradicted: {KEY}\n"
        "FAILED: 1 of 3 rows failed on contradicted or unsupported, and 0 may.\n"
    )
    [suite] = JUnitXml.fromfile("junit.xml")
    assert (suite.tests, suite.failures, suite.errors) == (3, 1, 0)
    assert [(case.name, case.is_passed) for case in suite] == [
        ("fee", True),
        ("start", False),
        ("key", True),
    ]
    [failure] = list(suite)[1].result
    assert isinstance(failure, Failure) and KEY in failure.text and "costs $5." in failure.text

    run = ("check", "--input=answers.jsonl", "--baseline=baseline.json", *tiny_flags)
    allowed = cli(*run, "--max_failures=1")
    assert allowed.status == 0 and "1 new, 1 known, 1 mended" in allowed.out
    assert "is the input file" in cli(*run, "--output=baseline.json").err

    write_answers(tmp_path / "answers.jsonl", fee=SOUND, start="")
    unread = cli(*run, "--format=junit", "--max_failures=100%")
    [suite] = JUnitXml.fromstring(unread.out.encode())
    assert unread.status == 3 and isinstance(list(suite)[1].result[0], Error)


def test_the_manuals_test_can_pass_and_fail(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(vrnn_jax, "load", lambda: tiny, raising=False)
    answers = {"What is the fee?": FEE}
    names = {"QUESTIONS": answers, "my_chatbot": lambda question: ([SOURCE], answers[question])}
    [example] = re.findall(r"```python\n(import vrnn_jax\n\n\ndef test_.*?)```", MANUAL, re.DOTALL)
    exec(example, names)
    earlier = tiny.check([SOURCE], FEE, "What is the fee?")
    (tmp_path / "baseline.json").write_text(json.dumps(earlier.to_dict()))
    names["test_answers_are_grounded"]()
    answers["What does a key cost?"] = KEY
    with pytest.raises(AssertionError, match="# 2, contradicted: A key costs"):
        names["test_answers_are_grounded"]()


def test_the_gate_over_http(tiny):
    rows = [{"id": "fee", "a": SOURCE, "b": FEE}, {"a": [SOURCE], "b": SOUND}]
    with in_process(tiny) as client:

        def post(**fields):
            return client.post("/v1/gate", json={"rows": rows, **fields})

        first = post().json()
        assert not first["passed"] and FEE in first["report"] and "<failure" in first["junit"]
        assert post(baseline=first["results"]).json()["passed"]
        assert post(max_failures="50%").json()["passed"]
        with pytest.warns(UserWarning, match="German"):
            [in_german] = post(rows=[rows[0] | {"language": "de"}]).json()["results"]
        assert in_german["language"] == "de"
        refused = post(max_failures="some")
        assert refused.status_code == 400
        assert refused.json()["error"]["message"].startswith("max_failures=some must be")
        assert post(baseline="last.json").status_code == 422  # A request never names a file.
