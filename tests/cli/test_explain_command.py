import csv
import json
import subprocess
import sys

import openpyxl
import pytest
from conftest import HANG_SECONDS, command, python

from vrnn_jax.ists.wa import read_wa

HOSTILE = '=1+1 <script>alert(1)</script> \x1b[31m \x9b // <==> </sentence>\nnext "line"'
ROWS = [
    ["id", "source", "summary", "note"],
    ["007", "The shop is open.", "The shop is closed.", "@SUM(A1)"],
    ["8", "The shop is open.", "", "-3"],
    ["9", "The shop is open.", "The shop is open.", ""],
    ["10", HOSTILE, "A café", "None"],
]


@pytest.fixture
def table(tmp_path):
    with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(ROWS)
    return tmp_path / "in.csv"


@pytest.fixture
def explain(cli, table):
    return lambda *flags: cli("explain", "--model=fast", f"--input={table}", *flags)


def test_a_bad_row_keeps_its_place_and_sets_the_status(explain):
    result = explain("--format=json")
    rows = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == 3 and "line 3: text b is empty" in result.err
    assert rows[1] == {"id": "8", "error": {"line": 3, "message": "text b is empty"}}
    assert rows[3]["a"]["text"] == HOSTILE and rows[0]["meta"] == {"note": "@SUM(A1)"}
    assert not {"\x1b", "\x9b"} & set(result.out)


def test_only(explain):
    assert [
        json.loads(line)["id"]
        for line in explain("--format=json", "--only=opposite").out.splitlines()
    ] == ["007", "8"]


@pytest.mark.parametrize(("suffix", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_spreadsheets_repeat_the_rows_and_hold_no_formula(explain, tmp_path, suffix, delimiter):
    path = tmp_path / f"out.{suffix}"
    explain(f"--output={path}")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.reader(stream, delimiter=delimiter))
    assert [[cell.removeprefix("'") for cell in row[:4]] for row in rows] == ROWS
    assert (
        rows[0][4] == "vrnn_similarity"
        and rows[3][4] == "5.0"
        and "empty" in rows[2][rows[0].index("vrnn_error")]
    )
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)


def test_workbooks_hold_no_formula(explain, tmp_path):
    explain(f"--output={tmp_path / 'out.xlsx'}")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["A2"].value, sheet["E4"].value, sheet["B5"].data_type) == ("007", 5, "s")
    assert sheet["B5"].value.startswith("=1+1")


def test_wa_output_reads_back(explain, tmp_path):
    explain(f"--output={tmp_path / 'out.wa'}")
    pairs = read_wa(tmp_path / "out.wa")
    assert [pair.id for pair in pairs] == ["007", "8", "9", "10"] and "OPPO" in {
        x.type for x in pairs[0].links
    }


def test_colour_only_on_a_terminal_and_never_from_the_text(explain, monkeypatch):
    plain = explain().out
    assert not {"\x1b", "\x9b"} & set(plain) and "B says the opposite" in plain
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "")
    assert "\x1b[1;31m" in explain().out and "\x1b[31m" not in explain().out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in explain().out


def test_output_never_replaces_the_input_and_appears_only_complete(
    explain, table, tmp_path, monkeypatch
):
    before = table.read_bytes()
    (tmp_path / "link.csv").symlink_to(table)
    assert (
        "is the input file" in explain(f"--output={tmp_path / 'link.csv'}").err
        and table.read_bytes() == before
    )
    assert "can't write" in explain(f"--output={tmp_path / 'absent/out.csv'}").err

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("vrnn_jax.explanation.Explanation.to_row", interrupt)
    assert explain(f"--output={tmp_path / 'out.csv'}").status == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "link.csv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["one"], "got 1 arguments"),
        (["a", "b", "--input=x"], "one of the three"),
        (["a", "b", "--reference=r"], "needs --input"),
        (["a", "b", "--only=wrong"], "choose from opposite"),
        (["a", "b", "--format=json", "--output=x.csv"], "contradicts"),
        (["a", "b", "--model=absent"], "no model at absent"),
        (["a", "w " * 301], "limit is 300"),
        (["--sent1=x"], "go together"),
    ],
)
def test_mistakes(cli, arguments, message):
    result = cli("explain", *arguments)
    assert result.status in (1, 2) and message in result.err and not result.out


def test_standard_input_and_a_closed_pipe(tmp_path):
    explain = ("-m", "vrnn_jax", "explain", "--model=fast", "--input=-", "--format=json")
    result = python(*explain, "--reference=A dog runs", input="Собака бежит\nA dog runs\n")
    assert (
        json.loads(result.stdout.splitlines()[1])["similarity"] == 5
        and "so nothing is cleared" in result.stderr
    )
    (tmp_path / "many.tsv").write_text("A dog runs\tA cat runs\n" * 3000)
    with (tmp_path / "many.tsv").open() as source:
        process = subprocess.Popen(
            command(*explain), stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    assert json.loads(process.stdout.readline())["id"] == "1"
    process.stdout.close()
    assert b"rror" not in process.stderr.read() and process.wait(HANG_SECONDS) == 141
