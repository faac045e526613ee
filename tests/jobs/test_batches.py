"""The one row streamer: rows keep their order and their own answers, and are read lazily."""

from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.batches import BlockLimits, answered_in_batches, answered_rows, in_blocks
from vrnn_jax.results.changes import Diff
from vrnn_jax.results.errors import InputError
from vrnn_jax.text.language import Languages


class Worded(NamedTuple):
    text: str
    languages: Languages = Languages()


def rows_of(texts):
    return (Row(str(number), number, text, "") for number, text in enumerate(texts, 1))


def ask_each_word(row):
    if row.a == "bad":
        raise InputError("unreadable")
    return None, row.a.split()


def test_each_row_gets_its_own_answers_and_a_bad_row_keeps_its_place():
    long_text = " ".join(f"w{number}" for number in range(200))
    batch_sizes = []

    def plan(row):
        _, words = ask_each_word(row)
        return Worded(row.a), list(map(Worded, words))

    def answer(words):
        batch_sizes.append(len(words))
        return [word.text.upper() for word in words]

    def finish(blank, _, answers):
        return replace(blank, warnings=tuple(answers))

    rows = rows_of(["a b", "bad", "", long_text, "c"])
    results = list(answered_in_batches(Diff(model="m"), rows, plan, answer, finish, "", ""))
    assert [result.id for result in results] == list("12345")
    assert [" ".join(result.warnings) for result in results] == [
        "A B",
        "",
        "",
        long_text.upper(),
        "C",
    ]
    assert results[1].error.message == "unreadable"
    assert batch_sizes == [67, 67, 68, 1]


def test_a_block_ends_at_its_rows_or_at_its_size():
    limits = BlockLimits(first_rows=2, rows=3, size=10, size_of=len)
    rows = rows_of(["a"] * 5 + ["a" * 10] + ["a"])
    assert [len(block) for block in in_blocks(rows, ask_each_word, limits)] == [2, 3, 1, 1]


def test_a_row_comes_out_before_the_rest_of_its_block_is_answered():
    answered = []

    def answer(words):
        for word in words:
            answered.append(word)
            yield word

    endless = rows_of(map(str, count()))
    limits = BlockLimits(first_rows=5, rows=5, size=100, size_of=len)
    entries = islice(answered_rows(endless, ask_each_word, answer, limits), 2)
    assert [entry.answers for entry in entries] == [["0"], ["1"]]
    assert answered == ["0", "1"]
    assert next(endless).a == "5"
