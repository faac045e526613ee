"""What the judge is given to read."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vrnn_jax
from vrnn_jax.jobs.check.inputs import read_claims
from vrnn_jax.jobs.check.source_lists import read_sources
from vrnn_jax.jobs.evidence.queries import encoders_of, queries_for
from vrnn_jax.jobs.evidence.windows import windows
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.models.embeddings import SentenceEncoder
from vrnn_jax.models.judge.batches import LENGTHS
from vrnn_jax.models.judge.encoding import encode

FILLER = [f"Invoice {n} was filed by the clerk of office {n + 7}." for n in range(150)]


def among_filler(*sentences):
    return " ".join([*FILLER[:75], *sentences, *FILLER[75:]])


@pytest.fixture(scope="module")
def engine():
    return engine_of(vrnn_jax.load("best"))


@pytest.fixture(scope="module")
def queries(engine):
    def of(source, text):
        sources, _, claims, *_ = read_claims(read_sources(source), text)
        return queries_for(sources, claims, encoders_of(engine, engine.judges["check"]))

    return of


def word_starts(text):
    return [x.start() for x in re.finditer(r"\S+", text)]


@given(st.lists(st.sampled_from(["a", "bb,", "c;", "dddd"]), min_size=1), st.integers(3, 9))
def test_windows_lose_no_word(words, most):
    text = " ".join(words)
    parts = [text[i:j].split() for i, j in windows(text, (0, len(text)), word_starts, most)]
    assert [word for part in parts for word in part] == words
    assert all(0 < len(part) <= most for part in parts)


def test_windows_end_at_clauses():
    text = "one two three; four five, six seven eight"
    assert next(windows(text, (0, len(text)), word_starts, 6)) == (0, len("one two three;"))


def test_evidence_is_found_by_meaning_alone(queries):
    evidence = "A cycle path and a footway will cross the river."
    [[query]] = queries(among_filler(evidence), "Bicycles and pedestrians get their own bridge.")
    assert evidence in query.pair.premise


def test_fast_finds_evidence_by_meaning_without_a_transformer(monkeypatch):
    monkeypatch.delattr(SentenceEncoder, "__call__")
    fast = engine_of(vrnn_jax.load("fast"))
    evidence = "Physicians treated sick kids."
    given = read_claims(read_sources(among_filler(evidence)), "Doctors cured ill children.")
    [[query]] = queries_for(given.sources, given.claims, encoders_of(fast, fast.judges["check"]))
    assert evidence in query.pair.premise


def test_a_pronoun_brings_the_sentence_before_it(queries):
    source = among_filler("Ida Voss founded the mill.", "She retired in 1990.")
    _, [query] = queries(source, "Voss was a founder. She stopped working in 1990.")
    assert query.pair.context == "Voss was a founder."
    assert "Ida Voss founded the mill.\n\nShe retired in 1990." in query.pair.premise


def test_every_word_of_a_very_long_claim_is_judged(engine, queries):
    claim = ", and ".join(x.lower().rstrip(".") for x in FILLER[:60]) + "."
    parts = [part for own in queries(among_filler(), claim) for part in own]
    assert " ".join(x.excerpt.text for x in parts) == claim
    for part in parts:
        encoded = encode(engine.judges["check"].files, part.pair)
        assert len(encoded.ids) <= LENGTHS[-1]
        assert encoded.tokens.max() == len(part.pair.statement.tokenized.tokens) - 1


def test_a_fault_at_the_end_of_a_very_long_claim_is_found():
    clauses = ", and ".join(x.lower().rstrip(".") for x in FILLER[:30])
    result = vrnn_jax.check(
        among_filler("The mill opened in 1990."), f"{clauses}, and the mill opened in 1964."
    )
    assert result.verdict != "supported"
    assert any("1964" in x.b.text for x in result.claims[-1].problems)
