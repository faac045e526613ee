"""Which language a text, or a pair of texts, is said to be in."""

import pytest

from vrnn_jax.results.errors import ConfigError
from vrnn_jax.text.language import checked_language
from vrnn_jax.text.language_detection import detected, languages_of

ENGLISH = "The tenant must pay the rent on the first day of each month. "
GERMAN = "Der Mieter muss die Miete am ersten Tag jedes Monats bezahlen. "
SPANISH = "El inquilino debe pagar el alquiler el primer día de cada mes."


@pytest.mark.parametrize(
    "text",
    [ENGLISH, "", "ok", "12 + 7 = 19", "bulb lights, circuit closed", "Fees rose sharply",
     "Jean-Luc Godard, François Truffaut, Agnès Varda", "recieve teh parcel tomorrow",
     "A lone \ud800 surrogate, null \0 byte included", "A = π r²", "fotosinthesis",
     "kubectl get pods --all-namespaces", ENGLISH * 200 + GERMAN * 10],
    ids=lambda text: ascii(text[:20]),
)  # fmt: skip
def test_english_and_what_may_be_english(text):
    assert languages_of(text, text) == ("en", "en")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", GERMAN),
        ("de", "Der Käufer zahlt."),
        ("de", f"{GERMAN}山田エリザベス"),
        ("de", ENGLISH * 10 + GERMAN * 10),
        ("fr", "Le prix est de 20 €."),
        ("es", SPANISH),
        ("pt", "O prazo é de 30 dias."),
        ("ru", "Арендатор должен платить за квартиру в первый день каждого месяца."),
        ("ja", "借主は毎月一日に家賃を支払わなければならない。"),
        ("zh", "价格是20元。"),
        ("mt", "Ix-xerrej iħallas l-ispejjeż tat-trasport."),
    ],
    ids=lambda value: value if len(value) == 2 else "",
)
def test_another_language_is_named(language, text):
    assert languages_of(text, text) == (language, language)


@pytest.mark.parametrize("short", ["Ja", "No.", "Dr. Müller", "1.250"])
def test_a_short_text_takes_the_language_of_its_neighbours(short):
    assert detected(short) is None
    assert languages_of(GERMAN, short) == ("de", "de")
    assert languages_of(ENGLISH, short) == ("en", "en")
    assert languages_of("30", short, neighbours=SPANISH) == ("es", "es")


def test_each_side_has_its_own_language():
    languages = languages_of(ENGLISH, SPANISH)
    assert languages == ("en", "es") and languages.main == "es"
    assert languages_of(SPANISH, ENGLISH).main == "es"


def test_a_given_language_holds_for_all_but_an_english_side_of_a_translation():
    assert languages_of(GERMAN, GERMAN, given="en") == ("en", "en")
    assert languages_of("Ja", "Nein", given="de") == ("de", "de")
    assert languages_of(ENGLISH, SPANISH, given="gl") == ("en", "gl")


def test_a_code_may_have_a_region():
    assert [checked_language(x) for x in ("de-CH", "PT_br", "mt", None)] == ["de", "pt", "mt", None]


@pytest.mark.parametrize("given", ["German", "xx", "", 7])
def test_what_is_no_code_is_refused(given):
    with pytest.raises(ConfigError, match="ISO 639-1"):
        checked_language(given)
