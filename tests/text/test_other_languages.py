"""Sentences, stems, figures and dates in other languages than English."""

from itertools import pairwise

import pytest

from vrnn_jax.documents.formats.plain import read_plain
from vrnn_jax.documents.languages import with_english_figures
from vrnn_jax.documents.short_texts import prepare
from vrnn_jax.text.alike import readings, reads_alike
from vrnn_jax.text.figures import figures_in
from vrnn_jax.text.language import Languages, reading_in
from vrnn_jax.text.notation import in_english_notation
from vrnn_jax.text.search import stems_of, words_of
from vrnn_jax.text.splitting import sentence_starts


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Sie endet am 3. April bzw. am 1. Werktag, z. B. nach Abs. 2 BGB.", "Das gilt."]),
        ("fr", ["M. Dupont paie 5 €.", "Et vous ?", "Oui."]),
        ("es", ["El Sr. García paga.", "¿Y tú?", "Sí."]),
        ("pl", ["Dnia 3 kwietnia 2025 r. o godz. 5 jest koncert.", "Wstęp wolny."]),
        ("hi", ["दुकान बंद है।", "यह सच है।"]),
        ("zh", ["买方承担费用。", "卖方不承担！", "好吗？"]),
    ],
)
def test_sentences(language, sentences):
    text = ("" if language == "zh" else " ").join(sentences)
    with reading_in(language):
        starts = sentence_starts(text)
    assert [text[i:j].strip() for i, j in pairwise([*starts, len(text)])] == sentences


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", "Häuser Haus"),
        ("es", "pagamos pagaron"),
        ("fr", "payées payer"),
        ("ru", "книга книги"),
    ],
)
def test_forms_of_a_word_share_a_stem(language, forms):
    assert len(set(stems_of(forms))) == 2
    with reading_in(language):
        assert len(set(stems_of(forms))) == 1


def test_words_of_other_scripts():
    assert words_of("दुकान बंद, 共1,200元") == ["दुकान", "बंद", "共", "1,200", "元"]


@pytest.mark.parametrize(
    ("language", "written", "read"),
    [
        ("de", "1.250,50 € und 1.250 kg und 1,250 kg", "1,250.50 € und 1,250 kg und 1.250 kg"),
        ("de", "CHF 1’250.50", "CHF 1,250.50"),
        ("fr", "1 250 000,5 et 1\u202f250", "1,250,000.5 et 1,250"),
        ("es", "1.250 o 0,125 o 1,25", "1,250 o 0.125 o 1.25"),
    ],
)
def test_figures_are_put_in_english_notation(language, written, read):
    assert in_english_notation(written, language) == read


@pytest.mark.parametrize(
    "text", ["3.1", "03.04.2025", "1,2,3", "192.168.178.100", "1,250.50", "1,250,000", "v1.250"]
)
def test_what_is_no_german_figure_stays(text):
    assert in_english_notation(text, "de") == text


def test_code_and_english_lines_keep_their_figures():
    text = "Es sind **1,5** kg: `f(1,5)`\n\nThe fee for all of the guests is 1,250 euros."
    document = with_english_figures(read_plain(text), "de")
    assert document.text == text
    assert all(figure in document.live for figure in ("1.5", "f(1,5)", "1,250"))


def compared(languages, a, b):
    languages = Languages(*(languages.split("-") * 2)[:2])
    texts = prepare(a, "a", languages.a), prepare(b, "b", languages.b)
    with reading_in(languages):
        if reads_alike(*texts):
            return "alike"
        return "conflict" if readings(*texts)[1].conflicts else "unsettled"


@pytest.mark.parametrize(
    ("languages", "a", "b", "outcome"),
    [
        ("de", "1.250,50 €", "1250,50 €", "alike"),
        ("de", "1.250 kg", "1,250 kg", "conflict"),
        ("de", "1,5 kg", "1.500 g", "alike"),
        ("de", "einundzwanzig Tage", "21 Tage", "alike"),
        ("de", "1,5 Millionen Gäste", "1.500.000 Gäste", "alike"),
        ("de", "am 3. April 2025", "am 03.04.2025", "alike"),
        ("de", "am 3. April 2025", "am 04.03.2025", "conflict"),
        ("fr", "le 1er juin", "le 1er juillet", "conflict"),
        ("fr", "un tour", "une tour", "unsettled"),
        ("es", "el 3 de abril de 2025", "el 3/4/2025", "alike"),
        ("en-de", "€1,250.50", "1.250,50 €", "alike"),
        ("en-fr", "April 3, 2025", "3 avril 2025", "alike"),
        # Each of these could be either.
        ("es", "1,250 pesos", "1250 pesos", "unsettled"),
        ("es", "1,250 pesos", "1,25 pesos", "unsettled"),
        ("en-de", "1.250 kg", "1.250 kg", "unsettled"),
        ("en-fr", "3/4/2025", "3 avril 2025", "unsettled"),
        # The English dictionary would take the first for a typo of the second.
        ("de", "der warnt hier", "der want hier", "unsettled"),
    ],
)
def test_what_rules_settle(languages, a, b, outcome):
    assert compared(languages, a, b) == outcome


def test_a_short_form_of_a_scale():
    with reading_in("de"):
        assert [figure.value for figure in figures_in("2 Mio. Euro")] == [2_000_000]
    assert [figure.value for figure in figures_in("2 Mio. Euro")] == [2]
