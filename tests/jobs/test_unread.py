"""`check` clears no text that it has not read, and takes no support from what a source hides."""

import json
import shutil
from dataclasses import replace

import docx
import numpy as np
import openpyxl
import pytest
from conftest import CASES_FOLDER
from stub_judge import StubJudge
from writers import saved

import vrnn_jax
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.check import pipeline
from vrnn_jax.jobs.check.talk import Act
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.models.judge.interface import Calibration, Scores

FEE, PARKING = "The fee is $40 a month.", "Parking is free."
GREETING, REFUSAL = "Hello there!", "The sources don't say."
ERROR = "Sorry, something went wrong."
SCANNED = CASES_FOLDER / "readers" / "partly_scanned.pdf"
WITH_A_PICTURE = f"{FEE}\n\n![](prices.png)"


def test_a_partly_scanned_text_is_unsure_in_every_output(cli, tiny_flags, tmp_path):
    source = shutil.copy(SCANNED, tmp_path / "source.pdf")
    check = ("check", *tiny_flags, source, SCANNED)
    assert cli(*check, "--fail_on=contradicted,unsupported").status == 0
    run = cli(*check, "--fail_on=unsure", "--format=json")
    result = json.loads(run.out)
    assert (run.status, result["verdict"]) == (4, "unsure")
    assert {claim["verdict"] for claim in result["claims"]} == {"supported"}
    assert result["support"] < min(claim["support"] for claim in result["claims"])
    assert "3 pages without text" in result["reason"]
    for kind in ("text", "html", "csv"):
        shown = " ".join(cli(*check, f"--format={kind}").out.split())
        assert result["reason"] in shown and "Supported." not in shown
    cli(*check, f"--output={tmp_path}/out.xlsx")
    _, finding = openpyxl.load_workbook(tmp_path / "out.xlsx")["findings"].values
    assert "unsure" in finding and result["reason"] in finding


def test_an_unread_part_spoils_only_a_clear_verdict_on_the_text(tiny, tmp_path):
    assert tiny.check(FEE, WITH_A_PICTURE).verdict == "unsure"
    assert tiny.check(FEE, WITH_A_PICTURE.replace("40", "90")).verdict == "contradicted"
    assert tiny.check(WITH_A_PICTURE, FEE).verdict == "supported"
    (tmp_path / "text.md").write_text(f"<!-- prettier-ignore -->\n{FEE}")
    assert tiny.check(FEE, tmp_path / "text.md").verdict == "supported"


class LenientJudge(StubJudge):
    """Passes talk, as a trained judge does, and any statement beside a premise about a fee."""

    calibration = Calibration()

    def score(self, pairs):
        for pair in pairs:
            passes = pair.statement.text in (GREETING, REFUSAL, ERROR) or "fee" in pair.premise
            blame = np.zeros(len(pair.statement.tokenized.tokens))
            yield Scores(0.98 if passes else 0.02, 0.01, blame, 4.0 if passes else -4.0)


@pytest.fixture
def checked(fast, monkeypatch):
    """Checks texts with that judge. Only the greeting and the refusal are known for what they are."""

    def speech_acts(_, queries):
        known = {GREETING: Act.TALK, REFUSAL: Act.REFUSAL}
        return np.eye(len(Act))[[known.get(x and x.excerpt.text, Act.CLAIM) for x in queries]]

    monkeypatch.setattr(pipeline, "speech_acts", speech_acts)
    engine = replace(engine_of(fast), judges={"check": LenientJudge()})
    return lambda text: next(pipeline.check_rows(engine, [Row("1", 1, FEE, text)]))


def test_a_text_that_claims_nothing_is_unsure_unless_it_refuses(checked):
    talk, refusal, both = map(checked, (GREETING, REFUSAL, f"{GREETING} {FEE}"))
    assert (talk.verdict, talk.abstained) == ("unsure", False)
    assert "Nothing was checked" in talk.reason and "unsure" in talk.outcomes
    assert (refusal.verdict, refusal.abstained, refusal.reason) == ("supported", True, None)
    assert (both.verdict, both.reason) == ("supported", None)
    assert "Unsure: 1" in vrnn_jax.to_html([talk, refusal, both])


@pytest.mark.parametrize(("needed", "verdict"), [(0.95, "supported"), (0.99, "unsure")])
def test_a_refusal_passes_only_with_more_support_than_false_ones_get(
    checked, monkeypatch, needed, verdict
):
    calibration = Calibration(supported=0.8, honest_refusal=needed)
    monkeypatch.setattr(LenientJudge, "calibration", calibration)
    assert checked(REFUSAL).verdict == verdict
    assert checked(f"{GREETING} {FEE}").verdict == "supported"


@pytest.mark.parametrize("words", [1, 1000])  # Sources over the limit are listed only if quoted.
def test_hidden_text_supports_nothing_and_is_reported(tiny, tmp_path, words, monkeypatch):
    monkeypatch.setattr("vrnn_jax.jobs.evidence.sources.MOST_DOCUMENT_WORDS", words)
    file = docx.Document()
    file.add_paragraph("Dogs are welcome. ").add_run(PARKING).font.hidden = True
    (tmp_path / "rules.docx").write_bytes(saved(file))
    for text, verdict in ((PARKING, "unsupported"), (FEE, "supported")):
        result = tiny.check([FEE, tmp_path / "rules.docx"], text)
        assert result.verdict == verdict
        assert result.warnings == (f"Not read in {tmp_path / 'rules.docx'}: hidden text.",)


def test_what_passes_whatever_the_sources_say_was_not_checked(checked):
    error, reworded = checked(ERROR), checked("Members pay monthly.")
    assert (error.verdict, error.claims[0].verdict) == ("unsure", "skipped")
    assert "Nothing was checked" in error.reason
    assert (reworded.verdict, reworded.claims[0].verdict) == ("supported", "supported")


def test_an_error_message_is_not_supported(best):
    assert best.check(FEE, "Sorry, something went wrong. Please try again.").verdict != "supported"
