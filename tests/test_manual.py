"""The manual's examples run, and the package installs."""

import re
import shlex
import shutil
import zipfile

import pytest
from conftest import ROOT, python

# Probabilities and shares, such as 0.74 and 89%. All else must be printed exactly as it is shown.
MEASURED = re.compile(r"\b\d\.\d\d\b|\b\d+%")
MOST_DRIFT = 2  # Hundredths. Some processors run the judge in bfloat16, and others in float32.


def in_hundredths(figure):
    return int(re.sub(r"\D", "", figure))


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("job", ["explain", "check", "diff", "mark", "languages"])
def test_a_jobs_example_prints_what_its_page_shows(job, cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    for block in blocks(f"docs/{job}.md", "console"):
        line, _, shown = block.partition("\n")
        printed = cli(*shlex.split(line)[2:]).out
        assert MEASURED.sub("#", printed) == MEASURED.sub("#", shown)
        for ours, theirs in zip(MEASURED.findall(printed), MEASURED.findall(shown), strict=True):
            assert in_hundredths(ours) == pytest.approx(in_hundredths(theirs), abs=MOST_DRIFT)


@pytest.mark.parametrize("name", ["README.md", "docs/reference.md", "docs/research.md"])
def test_python_examples(name, tmp_path, monkeypatch, capsys, own_zoo):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(name, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("check_summary.py", "where the source has 'approved'"),
        ("mark_answers.py", "s2: contradictory"),
    ],
)
def test_example_scripts(name, expected, capsys):
    exec((ROOT / "examples" / name).read_text(), {})
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize("name", ["docs/accuracy.md", "LICENSE-weights"])
def test_the_terms_of_the_judges_data_are_stated(name):
    text = " ".join((ROOT / name).read_text("utf-8").split())
    assert all(words in text for words in ("ANLI", "CC BY-NC 4.0", "MS MARCO", "Yelp"))


def test_a_wheel_trains_and_explains_outside_the_checkout(tmp_path):
    ignored = shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    built = python("-m", "build", "--wheel", "--outdir", tmp_path, source)
    assert built.returncode == 0, built.stderr
    [wheel] = tmp_path.glob("*.whl")
    wanted = {
        p.relative_to(source).as_posix() for p in (source / "vrnn_jax").rglob("*") if p.is_file()
    }
    names = zipfile.ZipFile(wheel).namelist()
    assert wanted <= set(names) and any(name.endswith("/LICENSE-weights") for name in names)
    [metadata] = (name for name in names if name.endswith("/METADATA"))
    assert b"\nLicense: MIT AND CC-BY-SA-4.0\n" in zipfile.ZipFile(wheel).read(metadata)
    assert (
        python("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", wheel).returncode
        == 0
    )
    where = {"env": {"PYTHONPATH": str(tmp_path / "site"), "XLA_FLAGS": ""}, "cwd": tmp_path}
    assert (
        str(tmp_path) in python("-c", "import vrnn_jax; print(vrnn_jax.__file__)", **where).stdout
    )
    script = tmp_path / "site/bin/vrnn-jax"
    assert "F1 Score" in python(script, "train", "--dataset=sample", **where).stdout
    assert (
        "OPPO"
        in python(script, "explain", "The shop is open", "The shop is closed", **where).stdout
    )
