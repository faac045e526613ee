"""Our outputs are never sources, never replace one, and give no paths away."""

import base64
import io
import json
import os
import re
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import docx
import pytest
from conftest import FIXTURES, ROOT
from servers import wait_until
from writers import WRITERS, Content, opened, pdf, saved, text_at

import vrnn_jax
from vrnn_jax.documents.reports import is_report
from vrnn_jax.render.writers import FORMATS

TRUE, FALSE = "The fee is $40 a month.", "Parking is free."
PRICES = "item,price\nkeys,$5\n"


def is_ours(data):
    return is_report(io.BytesIO(data if isinstance(data, bytes) else data.encode()))


@pytest.fixture
def handbook(tmp_path, monkeypatch):
    """A folder of sources in the current folder, beside a false answer."""
    monkeypatch.chdir(tmp_path)
    Path("handbook/more").mkdir(parents=True)
    Path("handbook/fees.md").write_text(TRUE)
    Path("handbook/more/prices.csv").write_text(PRICES)
    Path("answer.txt").write_text(FALSE)
    return Path("handbook")


@pytest.mark.parametrize("job", ["explain", "check", "diff", "mark"])
def test_every_output_is_known_for_ours(cli, tiny_flags, handbook, job):
    Path("rows.csv").write_text(f"a,b\n{TRUE},\n{TRUE},{FALSE}\n")
    one = {"explain": [TRUE, FALSE], "mark": [f"--reference={TRUE}", FALSE]}
    inputs = one.get(job, ["handbook/fees.md", "answer.txt"]), ["--input=rows.csv", "--columns=a,b"]
    runs = [[*given, f"--format={kind}"] for given in inputs for kind in FORMATS]
    if job == "diff":
        runs += [[old, "answer.txt", "--format=docx"] for old in ("handbook/fees.md", "answer.txt")]
    for run in runs:
        assert cli(job, *tiny_flags, *run, "--output=out").status in (0, 3)
        assert is_ours(Path("out").read_bytes()), run


def test_the_outputs_of_earlier_releases_are_known():
    paths = [*FIXTURES.glob("release3/outputs/*"), *FIXTURES.glob("*/*.jsonl")]
    assert len(paths) > 10 and not [path for path in paths if not is_ours(path.read_bytes())]
    text = (FIXTURES / "release3/outputs/check-one.txt").read_text(encoding="utf-8")
    assert is_ours(text.replace("\n", "\r\n").encode("utf-16"))


@pytest.mark.parametrize("job", ["explain", "check", "diff", "mark"])
def test_a_page_that_was_printed_is_known(tiny, job):
    [title] = re.findall("<h1>(.*?)</h1>", vrnn_jax.to_html(getattr(tiny, job)(TRUE, FALSE)))
    assert opened("f.pdf", pdf(text_at(60, 80, title, 18) + text_at(60, 120, FALSE))).is_report
    assert not opened("f.pdf", pdf(text_at(60, 120, FALSE))).is_report


def test_a_users_files_are_not_taken_for_ours():
    content = Content("Fees", "Supported. Claims: 3 a year.", [TRUE], [["a", "b"], ["1", "2"]])
    assert not [suffix for suffix, write in WRITERS.items() if is_ours(write(content))]
    # The manual quotes our output and names our columns.
    assert not [path for path in ROOT.glob("docs/*.md") if is_ours(path.read_bytes())]
    assert not is_ours("A: Is it free?\nB: No.\n") and not is_ours(b"PK\3\4broken")


def test_a_report_supports_nothing_and_may_be_written_again(cli, tiny, tiny_flags, handbook):
    check = ("check", *tiny_flags, handbook, "answer.txt", "--fail_on=unsupported")
    for name in ("report.html", "report.txt", "report.html"):
        assert cli(*check, f"--output={handbook / name}").status == 4
    for sources in (handbook, sorted(handbook.glob("*.*"))):
        result = tiny.check(sources, FALSE)
        assert result.verdict == "unsupported"
        assert result.warnings == tuple(
            f"Left out: {handbook / name} is an output of vrnn-jax."
            for name in ("report.html", "report.txt")
        )
    assert tiny.check([handbook / "report.txt", TRUE], f"{TRUE[:-1]} [2].").verdict == "supported"


def test_standard_output_into_the_folder_is_no_source(cli, tiny_flags, handbook):
    Path("answer.txt").write_text(f"{TRUE[:-1]} [1].")
    with (handbook / "a.json").open("w") as out, redirect_stdout(out):
        cli("check", *tiny_flags, handbook, "answer.txt", "--format=json")
    result = json.loads((handbook / "a.json").read_text())
    assert (result["verdict"], len(result["sources"])) == ("supported", 2)


def test_an_uploaded_report_is_no_source(server):
    _, client = server
    report = (FIXTURES / "release3/outputs/check-one.txt").read_bytes()
    upload = {"name": "r.txt", "data": base64.b64encode(report).decode()}
    task = client.post("/v1/tasks", json={"job": "check", "a": [TRUE, upload], "b": FALSE}).json()
    wait_until(lambda: client.get(f"/v1/tasks/{task['id']}").json()["state"] == "done")
    result = client.get(f"/v1/tasks/{task['id']}/files/json").json()
    assert "Left out: r.txt is an output of vrnn-jax." in result["warnings"]
    assert result["sources"][1]["text"] == ""


@pytest.mark.parametrize(
    "output",
    ["handbook/more/prices.csv", "handbook/more/../more/prices.csv", "soft.csv", "hard.csv",
     "linked/prices.csv", "outside.csv"],
)  # fmt: skip
def test_no_source_in_a_folder_is_replaced(cli, handbook, output):
    prices = (handbook / "more/prices.csv").resolve()
    os.symlink(prices, "soft.csv")
    os.link(prices, "hard.csv")
    os.symlink(prices.parent, "linked")
    Path("outside.csv").write_text(PRICES)
    os.symlink(Path("outside.csv").resolve(), handbook / "inside.csv")
    for text in ("answer.txt", "--input=answer.txt"):
        result = cli("check", handbook, text, f"--output={output}")
        assert result.status == 1 and "is the input file" in result.err
        assert Path(output).read_text() == PRICES


@pytest.mark.parametrize(
    "command",
    [
        "explain --sent1=answer.txt --sent2={}",
        "check {} answer.txt",
        "check answer.txt {}",
        "check {} --input=answer.txt",
        "diff {} answer.txt",
        "diff answer.txt {}",
        "mark --scheme={} water",
        *(f"{job} --input={{}}" for job in ("explain", "check", "diff", "mark", "parse")),
    ],
)
def test_no_command_replaces_a_file_that_it_reads(cli, handbook, command):
    prices = handbook / "more/prices.csv"
    result = cli(*command.format(prices).split(), f"--output={prices.resolve()}")
    assert result.status == 1 and "is the input file" in result.err
    assert prices.read_text() == PRICES


@pytest.mark.filterwarnings("ignore:The text seems to be in")
def test_a_redline_names_no_file(tiny, tmp_path):
    folder = tmp_path / "secret client"
    folder.mkdir()
    (folder / "lowball.md").write_text("Die Miete ist jeden Monat im Voraus zu bezahlen.")
    (folder / "lowball.md.md").write_text("")
    redline = tiny.diff(folder / "lowball.md", folder / "lowball.md.md").to_docx()
    with zipfile.ZipFile(io.BytesIO(redline)) as archive:
        parts = b"".join(map(archive.read, archive.namelist()))
    assert b"secret" not in parts and b"lowball" not in parts
    assert b"seems to be in German" in parts and b"the new version is empty" in parts


def test_a_redline_that_was_settled_and_saved_is_the_users_again(tiny):
    file = docx.Document(io.BytesIO(tiny.diff(TRUE, TRUE).to_docx()))
    file.core_properties.last_modified_by = "The legal team"
    assert not opened("f.docx", saved(file)).is_report
