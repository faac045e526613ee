"""Which source a citation means, and what is said when it is wrong or can't be told."""

import pytest
from literal_judge import checked

from vrnn_jax.documents.excerpts import excerpt
from vrnn_jax.documents.opening import as_document
from vrnn_jax.documents.passages import numbered_passages, passage_labels
from vrnn_jax.documents.statements import statements
from vrnn_jax.jobs.check.inputs import read_claims
from vrnn_jax.jobs.check.source_lists import read_sources

PASSAGES = "The museum opens at ten.", "Adult tickets cost 15 euros.", "Parking costs 4 euros."
CLAIM = "Parking costs 4 euros [{}]."


def pasted(label="[{}] ", numbers=(1, 2, 3), between="\n\n"):
    return between.join(label.format(n) + x for n, x in zip(numbers, PASSAGES, strict=True))


def kinds(result):
    return [problem.kind for claim in result.claims for problem in claim.problems]


@pytest.mark.parametrize(
    "source",
    [
        pasted(),
        pasted(between="\n"),
        pasted(between="\r\n"),
        pasted(between="\r"),
        pasted(between=" "),
        pasted("Source\u00a0{}: "),
        "Context: " + pasted(),
        "Answer from these sources:\n\n" + pasted(),
        *map(pasted, ("Passage {}: ", "passage {}:", "Source {}:\n", "**Source {}** (a.pdf): ")),
        *map(pasted, ("### Document {}\n", "[doc{}] ", "Document [{}] ", '<source id="{}">\n')),
        pasted().split("\n\n"),
    ],
)
def test_numbered_passages_are_numbered_sources(fast, source):
    right, wrong = (checked(fast, source, CLAIM.format(n)) for n in (3, 2))
    assert right.verdict == "supported" and right.source_numbers == (1, 2, 3)
    assert (wrong.verdict, kinds(wrong)) == ("unsupported", ["miscited"])
    instead = wrong.claims[0].problems[0].a
    assert instead.source == 2 and "Parking" in instead.text
    assert wrong.sources[2].text[slice(*instead.span)] == instead.text


def test_passages_keep_their_own_numbers_and_their_lines(fast, tmp_path):
    (path := tmp_path / "found.txt").write_text(pasted(numbers=(7, 0, 12)))
    assert checked(fast, path, CLAIM.format(12)).verdict == "supported"
    assert checked(fast, path, "Parking costs 4 euros [found.txt][12].").verdict == "supported"
    assert "found.txt (source 12), line 5 does" in " ".join(
        str(checked(fast, path, CLAIM.format(0))).split()
    )
    missing = checked(fast, path, CLAIM.format(3))
    assert missing.claims[0].problems[0].reason == "there is no such source"


def test_a_passage_reads_as_it_did_in_the_whole_text():
    text = (
        "Passage 1:\n# Fees\n| Item | Fee |\n|-|-|\n| Keys | 5 |\n\n"
        "Passage 2:\nYou must not:\n- run `rm`\n- see [it](http://a.org) <s>now</s>"
    )

    def read(document):
        cut = statements(document)
        return [(excerpt(cut, x).text, cut.links(x), cut.quote(*x).where) for x in cut.spans]

    whole = as_document(text, "a")
    first, second = numbered_passages(whole, passage_labels(whole))
    assert read(first) + read(second) == read(whole)
    assert statements(second).labels(second.blocks[-1].span)[-1].text == "You must not"


def test_a_text_that_cites_nothing_reads_its_source_whole():
    sources = read_sources(pasted())
    assert read_claims(sources, "Parking is cheap.").sources is sources


@pytest.mark.parametrize(
    ("source", "number"),
    [
        (pasted(""), 2),
        (pasted("{}. "), 2),
        (pasted(numbers=(1, 2, 1)), 1),
        (f"{pasted('')} [1]\n\nReferences\n\n[1] Lee, Museums.\n[2] Ito, Cars.", 1),
        (["It rains.", pasted()], 1),
        ("We found " + pasted("Passage {}: "), 2),
    ],
)
def test_a_citation_that_cannot_be_resolved_is_neither_passed_nor_blamed(fast, source, number):
    result = checked(fast, source, CLAIM.format(number))
    assert result.verdict == "supported" and not result.claims[0].citations
    assert [marker.text for marker in result.unchecked_citations] == [f"[{number}]"]
    assert "were not checked" in result.warnings[0]


def test_a_list_of_one_passage_has_no_second(fast):
    assert kinds(checked(fast, [PASSAGES[2]], CLAIM.format(2))) == ["miscited"]


def test_a_miscited_claim_names_its_best_evidence_and_not_its_first(fast):
    sources = ["Sundays are busy.", "It rains.", "Parking in the yard costs 4 euros on weekdays."]
    [claim] = checked(fast, sources, "Parking in the yard costs 4 euros on Sundays [2].").claims
    assert [evidence.source for evidence in claim.evidence] == [0, 2]
    assert claim.problems[0].a.source == 2


@pytest.mark.parametrize("number", [3, 9])
def test_a_claim_that_no_source_supports_is_not_also_miscited(fast, number):
    result = checked(fast, list(PASSAGES), f"Parking costs 9 euros [{number}].")
    assert result.verdict == "contradicted" and not result.miscited
    assert [citation.supports for citation in result.claims[0].citations] == [False]
