"""The four jobs in other languages than English: with a judge for them, and without one."""

import csv
import json
from dataclasses import replace

import pytest
from conftest import CASES_FOLDER

import vrnn_jax
from vrnn_jax.documents.rows.labelled import LabelledRow
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.model import Model, engine_of
from vrnn_jax.models.storage import saved
from vrnn_jax.results.changes import OF_MEANING
from vrnn_jax.training import tuning

JOBS = ("explain", "check", "diff", "mark")
with (CASES_FOLDER / "languages.tsv").open(encoding="utf-8") as table:
    CASES = list(csv.DictReader(table, delimiter="\t"))

BUYER = "Der Käufer trägt die Kosten für den Transport der Ware."
SELLER = BUYER.replace("Käufer", "Verkäufer")
REWORDED = "Die Kosten für den Transport der Ware übernimmt der Käufer."
MALTESE = "Ix-xerrej iħallas l-ispejjeż tat-trasport.", "Ix-xerrej iħallas l-ispejjeż kollha."
LEASE = """# Lease

The tenant pays a rent of €1,250.50 on the first day of each month. Pets are not allowed in the flat.
The landlord repairs the heating within three days. The lease ends on 3 April 2027."""
TRANSLATION = """# Mietvertrag

Der Mieter zahlt am Ersten jedes Monats eine Miete von 1.250,50 €. Haustiere sind in der Wohnung erlaubt.
Der Vermieter repariert die Heizung innerhalb von drei Tagen. Der Mietvertrag endet am 3. April 2027."""


def is_cleared(result):
    if isinstance(result, vrnn_jax.Diff):
        return result.outcomes.isdisjoint(OF_MEANING)
    if isinstance(result, vrnn_jax.Mark):
        return result.verdict == "correct" and not result.needs_review
    return result.verdict in ("same", "supported")


def is_left_to_a_reader(result):
    if isinstance(result, vrnn_jax.Diff):
        return [(x.kind, x.doubtful) for x in result.changes] == [("changed", True)]
    if isinstance(result, vrnn_jax.Mark):
        return result.needs_review and result.score == 0
    return result.verdict == "unsure"


@pytest.fixture(scope="module")
def results(best):
    pairs = [(case["a"], case["b"]) for case in CASES]
    return {job: list(getattr(best, f"{job}_many")(pairs)) for job in JOBS}


@pytest.mark.parametrize("job", JOBS)
def test_small_cases(results, job):
    cleared = {"same": [], "different": []}
    for case, result in zip(CASES, results[job], strict=True):
        assert result.language == result.to_dict()["language"] == case["language"], case
        cleared[case["expect"]].append(is_cleared(result) and case["b"])
    assert not any(cleared["different"])
    assert sum(map(bool, cleared["same"])) >= 0.9 * len(cleared["same"])


def test_a_finding_shows_the_blamed_words_as_they_were_written(best):
    source = f"{BUYER} Die Gebühr beträgt 1.250,50 € im Jahr."
    result = best.check(source, f"{SELLER} Die Gebühr beträgt 1.520,50 € im Jahr.")
    first, second = (claim.problems[0] for claim in result.claims)
    assert (first.a.text, first.b.text) == ("Käufer", "Verkäufer")
    assert (second.a.text, second.b.text) == ("1.250,50 €", "1.520,50 €")
    assert not result.warnings


def test_a_translation_against_its_original(best):
    changes = best.diff(LEASE, TRANSLATION).changes
    [fault] = [change for change in changes if change.kind in OF_MEANING and not change.doubtful]
    assert fault.a.text.startswith("Pets") and fault.b.text.startswith("Haustiere")
    assert len(changes) == 5


def test_evidence_is_found_by_its_meaning_across_languages(best):
    filler = " ".join(f"Room {n} has a view of the garden and a desk." for n in range(30))
    result = best.check(f"{filler}\n\n{LEASE}\n\n{filler}", "No se permiten mascotas en el piso.")
    assert result.verdict == "supported" and result.language == "es"
    assert result.claims[0].evidence[0].text == "Pets are not allowed in the flat."


def test_greetings_are_skipped_and_a_short_answer_is_read_with_its_question(best):
    question = "Muss der Käufer den Transport bezahlen?"
    yes = best.check(BUYER, "Ja. Ich hoffe, ich konnte Ihnen helfen!", question)
    assert [claim.verdict for claim in yes.claims] == ["supported", "skipped"]
    no = best.check(BUYER, "Nein.", question)
    assert no.language == "de" and not is_cleared(no)


def test_one_foreign_sentence_in_an_english_text_is_not_left_to_the_english_judge(best):
    old, new = (f"{LEASE * 3}\n\n{clause}" for clause in (BUYER, SELLER))
    diff = best.diff(old, new)
    assert diff.language == "de" and diff.only("amount").outcomes == {"changed"}
    check = best.check(old, f"{LEASE}\n{LEASE}\n\n{SELLER}")
    assert check.language == "de" and check.claims[-1].verdict != "supported"


def test_rows_of_several_languages_keep_their_order(tiny):
    pairs = [("The fee is due in May.", "The fee is due in May."), (BUYER, SELLER)] * 2
    for job in JOBS:
        with pytest.warns(UserWarning, match="German"):
            results = list(getattr(tiny, f"{job}_many")(pairs))
        assert [(x.language, is_cleared(x)) for x in results] == [("en", True), ("de", False)] * 2


@pytest.mark.parametrize("job", JOBS)
def test_a_model_that_knows_only_english_clears_nothing(fast, job):
    with pytest.warns(UserWarning, match="knows only English"):
        result = getattr(fast, job)(BUYER, REWORDED)
    assert is_left_to_a_reader(result) and "German" in result.warnings[0]


@pytest.mark.parametrize("job", JOBS)
def test_nothing_is_cleared_in_a_language_that_the_judge_does_not_know(best, job):
    with pytest.warns(UserWarning, match="Maltese"):
        result = getattr(best, job)(*MALTESE)
    assert is_left_to_a_reader(result) and result.language == "mt"


@pytest.mark.parametrize("job", JOBS)
def test_nothing_is_cleared_if_the_files_are_missing(best, job, tmp_path, monkeypatch):
    monkeypatch.setenv("VRNN_MULTILINGUAL_ENCODER_DIR", str(tmp_path))
    with pytest.warns(UserWarning, match="VRNN_MULTILINGUAL_ENCODER_DIR"):
        assert is_left_to_a_reader(getattr(best, job)(BUYER, REWORDED))


def test_english_needs_nothing_multilingual(best):
    english_only = Model(replace(engine_of(best), multilingual=None), None)
    texts = "The buyer pays for the transport.", "The seller pays for the transport."
    assert best.check(*texts) == english_only.check(*texts)
    assert best.check(*texts).language == "en"


def test_a_schemes_marks_may_have_a_decimal_comma(cli):
    scheme = "Das Wasser verdunstet in der Sonne [0,5]\nDer Dampf steigt nach oben [0,5]\nTotal: 1"
    done = cli("mark", "--model=fast", "--format=json", f"--reference={scheme}", "Es regnet.")
    assert [point["weight"] for point in json.loads(done.out)["points"]] == [0.5, 0.5]


def test_the_language_can_be_given(cli, fast):
    flags = "--model=fast", "--format=json", "--reference=Berlin"
    assert json.loads(cli("mark", *flags, "Berlin").out)["language"] == "en"
    given = cli("mark", *flags, "--language=de", "Berlin")
    assert json.loads(given.out)["language"] == "de" and "German" in given.err
    refused = cli("mark", *flags, "--language=German", "Berlin")
    assert refused.status == 2 and "--language=German" in refused.err
    assert fast.diff(BUYER, SELLER, language="en").language == "en"


def test_rows_in_another_language_tune_the_multilingual_judge(best, monkeypatch, tmp_path):
    def shifted(engine, judge, pairs, plan):
        assert [pair.relation for pair in pairs] == ["unsupported", "entailment"]
        return judge.calibrated(judge.calibration._replace(shift=9.0))

    monkeypatch.setattr(tuning.judge_tuning, "tune_judge", shifted)
    rows = [LabelledRow(Row("", 0, BUYER, text), n) for n, text in enumerate((SELLER, REWORDED))]
    tuned = tuning.tuned(engine_of(best), "check", rows, False, tuning.usual_plan("check"))
    saved.save(tmp_path / "model", tuned.added_to(saved.read("best")))
    opened = engine_of(vrnn_jax.load(tmp_path / "model"))
    assert opened.multilingual.judges["check"].calibration.shift == 9
    assert opened.judges["check"].calibration == engine_of(best).judges["check"].calibration
