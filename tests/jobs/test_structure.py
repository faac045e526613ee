"""The jobs on documents with structure: contexts, warnings, and what no rule may clear."""

import json

import openpyxl
import pytest
from writers import lines_at, opened, pdf, text_at

import vrnn_jax
from vrnn_jax.documents.statements import statements
from vrnn_jax.jobs.evidence.sources import Sources

GERMAN = "Der Mieter muss die Wohnung am Ende des Monats sauber zurückgeben."
COVER = "# Covered\n- Fire damage\n{}\n# Not covered\n{}- War\n"
TABLE = "| Part | {} |\n|-|-|-|\n| Roof | {} |"


def kinds(model, old, new):
    return [change.kind for change in model.diff(old, new).changes]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TABLE.format("Buyer | Seller", "X | "), TABLE.format("Buyer | Seller", " | X")),
        (TABLE.format("Buyer | Seller", "X | "), TABLE.format("Seller | Buyer", "X | ")),
        (
            "Part  Buyer  Seller\nRoof  X\nDoor         X",
            "Part  Buyer  Seller\nRoof         X\nDoor         X",
        ),
        (COVER.format("- Flood\n", ""), COVER.format("", "- Flood\n")),
        ("- Cars\n  - Vans\n- Bikes", "- Cars\n- Vans\n- Bikes"),
        ("See [the terms](https://a.example/1).", "See [the terms](https://a.example/2)."),
        ("Run `rm -r cache` first.", "Run `rm -R cache` first."),
        ('{"min": 1, "max": 5}', '{"max": 1, "min": 5}'),
        ("Pay.[^1] Go.\n\n[^1]: If asked.", "Pay. Go.[^1]\n\n[^1]: If asked."),
        ("Ann: I left. I paid.\nBo: Yes.\nAnn: No.", "Ann: I left.\nBo: Yes. I paid.\nAnn: No."),
    ],
)
def test_the_same_words_in_another_place_are_a_change(fast, old, new):
    assert "changed" in kinds(fast, old, new)


def test_reordered_columns_and_a_renamed_heading_raise_no_alarm_below_them(fast):
    old, new = TABLE.format("Buyer | Seller", "X | "), TABLE.format("Seller | Buyer", " | X")
    assert [x.kind for x in fast.diff(old, new).changes if "Roof" in x.a.text] == ["formatting"]
    body = "\nRent is due. Tax is due.\n"
    assert len(kinds(fast, "# Costs in May" + body, "# Costs in June" + body)) == 1


def test_a_moved_item_shows_both_contexts(fast):
    result = fast.diff(COVER.format("- Flood\n", ""), COVER.format("", "- Theft\n- Flood\n"))
    [change] = [x for x in result.changes if x.kind == "changed"]
    assert json.loads(json.dumps(result.to_dict()))["changes"][0]["b"]["context"] is not None
    assert (change.a.context, change.b.context) == (("Covered",), ("Not covered",))
    assert "under Covered -> Not covered" in str(result)
    assert "under Covered → Not covered" in vrnn_jax.to_html(result)


def test_a_changed_running_head_is_reported_once(fast):
    def book(head):
        bodies = (lines_at(60, 80, [f"The {x} is due."]) for x in ("rent", "tax", "fee"))
        return opened("f.pdf", pdf(*(text_at(60, 30, head) + body for body in bodies)))

    assert kinds(fast, book("Version 4 of the lease"), book("Version 7 of the lease")) == [
        "changed"
    ]


@pytest.mark.parametrize(
    ("source", "claim", "is_copy"),
    [
        ("# Pets\nDogs are welcome.", "dogs are welcome", True),
        ("It is untrue that:\n- Dogs are welcome.", "Dogs are welcome.", False),
        ("# Flats\nDogs are welcome.\n# Shops\nCats are.", "# Shops\nDogs are welcome.", False),
        ("Ann: Hello. I paid.\nBo: Hi.\nAnn: Bye.", "Bo: Hello. I paid.\nAnn: Hi.", False),
        ("It takes 20 Mb.", "It takes 20 MB.", False),
    ],
)
def test_a_copy_has_the_same_context(source, claim, is_copy):
    source, text = (statements(opened("f.txt", x)) for x in (source, claim))
    span = next(x for x in text.spans if not text.live(x).startswith(("Shops", "Bo")))
    assert (Sources([source]).copied(text, span) is not None) == is_copy


def test_check_reads_a_value_under_its_headers():
    source = "# Parking\n## Staff\nThey may stay all day.\n## Visitors\nThey may stay two hours."
    [claim] = vrnn_jax.check(source, "Visitors may stay two hours.").claims
    assert claim.verdict == "supported" and claim.evidence[-1].context == ("Parking", "Visitors")
    table = "plan,price,users\nBasic,10,5\nTeam,40,25"
    right, wrong = (vrnn_jax.check(table, f"The Team plan has {n} users.") for n in (25, 40))
    assert right.support > 0.5 > wrong.support


@pytest.mark.parametrize(
    ("a", "b", "alike"),
    [
        ("The laser emits 3 mW.", "The laser emits 3 MW.", False),
        ("The room cooled by 5°C.", "The room cooled by 41°F.", False),
        ("The room cooled by 5°C.", "The room cooled by 9°F.", True),
        ("The bag was £3.", "The bag was 3 lb.", False),
        ("She has dysphasia.", "She has dysphagia.", False),
        ("The licensor signs first.", "The licensee signs first.", False),
        ("The pipe is 3 m long.", "The pipe is 300 cm long.", True),
        ("Add 1/4 litre.", "Add 0.25 litre.", True),
        ("It has one and a half million users.", "It has 1.5 million users.", True),
    ],
)
def test_all_four_jobs_agree_on_what_reads_alike(a, b, alike):
    found = (
        vrnn_jax.explain(a, b).verdict == "same",
        vrnn_jax.check(a, b).verdict == "supported",
        "changed" not in vrnn_jax.diff(a, b).outcomes,
        vrnn_jax.mark(a, b).verdict == "correct",
    )
    assert found == (alike,) * 4


@pytest.mark.parametrize("job", ["explain", "check", "diff", "mark"])
def test_another_language_is_a_warning_in_every_job(tiny, job):
    with pytest.warns(UserWarning, match="English"):
        result = getattr(tiny, job)(GERMAN, GERMAN)
    assert "German" in result.warnings[0] and len(result.warnings) == 1 + (job == "explain")
    for shown in (str(result), vrnn_jax.to_html(result), result.to_row()["vrnn_warnings"]):
        assert "German" in shown and "Same meaning (" not in shown and "are the same" not in shown


@pytest.mark.parametrize("kind", ["txt", "json", "csv", "html", "xlsx", "docx"])
def test_every_format_says_what_was_not_read(cli, tiny_flags, tmp_path, kind):
    page, out = tmp_path / "lease.html", tmp_path / f"out.{kind}"
    page.write_text("<p>Rent is due.<img src=plan.png>")
    plain = tmp_path / "lease.txt"
    plain.write_text("Rent is due.")
    run = cli("diff", page, plain, *tiny_flags, f"--output={out}")
    assert run.status == 0
    if kind == "xlsx":
        shown = str(list(openpyxl.load_workbook(out).active.values))
    elif kind == "docx":  # A redline is sent on, so it names no file.
        shown = run.err
    else:
        shown = out.read_text()
    shown = " ".join(shown.split())
    assert "lease.html: 1 picture" in shown and "are the same" not in shown


def test_wa_has_the_warning_as_a_comment(cli):
    assert "German" in cli("explain", GERMAN, GERMAN, "--model=fast", "--format=wa").out


def test_an_empty_version_is_compared_with_a_warning(fast):
    result = fast.diff("", "Rent is due.")
    assert result.outcomes == {"added"} and "old version is empty" in result.warnings[0]
