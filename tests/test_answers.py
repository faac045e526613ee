"""Checking what chatbots write: citations, folders of sources, and the totals of a run."""

import json

import openpyxl
import pytest

import vrnn_jax
from vrnn_jax.documents import folders

FEE, PIER = "The fee is $40 a month.", "The old pier stays closed."


@pytest.mark.parametrize("marker", ["[{}]", "[^{}]", "[doc{}]", "(Source {})"])
def test_a_citation_must_name_a_source_that_supports_it(model, marker):
    right, wrong, missing = (
        model.check([FEE, PIER], f"{FEE[:-1]} {marker.format(n)}.").claims[0] for n in (1, 2, 3)
    )
    assert right.verdict == "supported" and [(x.source, x.supports) for x in right.citations] == [
        (0, True)
    ]
    for claim in (wrong, missing):
        assert (claim.verdict, claim.problems[0].kind) == ("unsupported", "miscited")
    assert missing.citations[0].source is None


def test_a_folder_is_read_once_and_an_unreadable_file_is_a_warning(fast, tmp_path, monkeypatch):
    (tmp_path / "fees.md").write_text(FEE)
    (tmp_path / "broken.docx").write_bytes(b"PK\3\4")
    result = fast.check(tmp_path, FEE)
    assert result.verdict == "supported" and "broken.docx" in result.warnings[0]
    with monkeypatch.context() as patch:
        patch.delattr(folders, "as_document")
        assert fast.check(tmp_path, FEE) == result
    (tmp_path / "fees.md").write_text(FEE.replace("40", "900"))
    assert fast.check(tmp_path, FEE).verdict != "supported"


def test_too_many_sources_are_refused(fast):
    with pytest.raises(vrnn_jax.VrnnError, match="more than 5,000"):
        fast.check([FEE] * 5001, FEE)


@pytest.mark.parametrize(
    "names",
    [
        ("user_input", "retrieved_contexts", "response"),
        ("input", "retrieval_context", "actual_output"),
    ],
)
def test_a_run_starts_with_its_totals(cli, tmp_path, names):
    answers = [f"{FEE[:-1]} [1].", f"{FEE[:-1]} [2].", "The fee is $90 a month.", PIER]
    rows = (dict(zip(names, ("What is the fee?", [FEE, PIER], x), strict=True)) for x in answers)
    (tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, rows)))
    check = ("check", "--model=fast", f"--input={tmp_path}/run.jsonl")
    lines = [" ".join(x.split()) for x in cli(*check).out.splitlines()]
    assert lines[:3] == [
        "4 answers, with 95% intervals",
        "supported 2 50% (15% to 85%)",
        "faulty 2 50% (15% to 85%)",
    ]
    assert lines[5].startswith("miscited 1 25%") and "Question: What is the fee?" in lines
    page = cli(*check, "--format=html").out
    assert page.index('class="shares"') < page.index("<article")
    cli(*check, f"--output={tmp_path}/run.xlsx")
    findings = list(openpyxl.load_workbook(tmp_path / "run.xlsx")["findings"].values)
    assert (findings[1][0], *findings[1][5:7]) == ("2", "miscited", "[2]")
