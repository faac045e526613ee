"""What the reviewer learns from: edits, paraphrases, entailment, word links and the task's links."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vrnn_jax.arrays.reviews import Exhibit
from vrnn_jax.corpus import datasets
from vrnn_jax.corpus.edits.variants import Variant, mixed_variants, read_variants
from vrnn_jax.corpus.outside import WORD_LINK_SETS, read_outside
from vrnn_jax.corpus.splits import sentence_key, split_dev
from vrnn_jax.decode.grid import gold_grid
from vrnn_jax.documents.short_texts import prepare
from vrnn_jax.engine.core import readings
from vrnn_jax.text.inputs import Prepared, TextInput
from vrnn_jax.text.readings import evidently_same
from vrnn_jax.text.words import is_punctuation
from vrnn_jax.train.review_loss import Lesson, no_labels
from vrnn_jax.types import Pair, Sentence

# Rows to train on and to set aside. The judge's states of all of them are held in memory.
_ROWS = {
    "multimwa_mtref": (2398, 400), "edinburgh": (614, 100), "msr_rte": (700, 100),
    "paws": (3600, 500), "cad_snli": (2000, 300), "nli_protocols": (1200, 0),
}  # fmt: skip
_WITH_DEV_FILE = ("multimwa_mtref", "paws", "cad_snli")
_TEST_SETS = (*WORD_LINK_SETS, "paws", "breaking_nli", "negation_nli")
_MIXES = 2


def blank_lesson(source: str, a: Prepared, b: Prepared) -> Lesson:
    first, second = (
        Exhibit(reading, text.chunks or ((0, len(reading.words)),))
        for reading, text in zip(readings(a, b), (a, b), strict=True)
    )
    return Lesson(
        source, first, second, no_labels(len(first.reading.words), len(second.reading.words))
    )


def _prepared(a: TextInput, b: TextInput) -> tuple[Prepared, Prepared]:
    return prepare(a, "a"), prepare(b, "b")


def _blame(lesson: Lesson, side: int, blamed: Sequence[float], weight: Any = 1.0) -> None:
    lesson.labels.blame[0, side, : len(blamed)] = blamed
    lesson.labels.blame[1, side, : len(blamed)] = weight


def from_variant(variant: Variant) -> Lesson:
    texts = _prepared(variant.a, variant.b)
    lesson = blank_lesson("edits", *texts)
    lesson.labels.same[:] = variant.same, 1
    for side, spans in enumerate((variant.blamed_a, variant.blamed_b)):
        offsets = texts[side].tokenized.offsets
        _blame(
            lesson, side, [any(i < stop and start < j for i, j in spans) for start, stop in offsets]
        )
    return lesson


def set_links(lesson: Lesson, links: dict[str, list[list[int]]]) -> None:
    lesson.labels.links[0], lesson.labels.links[1] = 0, 1
    for i, j in links["possible"]:
        lesson.labels.links[1, i, j] = 0.5
    for i, j in links["sure"]:
        lesson.labels.links[:, i, j] = 1


def _from_row(name: str, row: dict[str, Any]) -> Lesson:
    if name in WORD_LINK_SETS:
        lesson = blank_lesson(name, *_prepared(row["a"].split(), row["b"].split()))
        set_links(lesson, row["links"])
        return lesson
    lesson = blank_lesson(name, *_prepared(row["a"], row["b"]))
    if name == "paws":
        lesson.labels.same[:] = row["label"] == "paraphrase", 0.7
    else:
        lesson.labels.follows[:, 1] = row["label"] == "entailment", 1
    if row["label"] == "paraphrase":
        for side, exhibit in enumerate((lesson.a, lesson.b)):
            _blame(lesson, side, [0] * len(exhibit.reading.words), 0.3)
    return lesson


def _from_links(pair: Pair) -> Lesson:
    """A word is to blame if its chunk has no equivalent, and the chunk's partner lacks it."""
    chunked = ([side.tokens[i:j] for i, j in side.chunks] for side in (pair.a, pair.b))
    lesson = blank_lesson("ists", *_prepared(*chunked))
    sides = (lesson.a.reading.words, lesson.b.reading.words)
    blamed = [np.zeros(len(words)) for words in sides]
    for link in pair.links:
        for side, (own, other) in enumerate(((link.a, link.b), (link.b, link.a))):
            partner = {sides[1 - side][j].lower() for j in other}
            for i in own if link.type != "EQUI" else ():
                word = sides[side][i].lower()
                blamed[side][i] = word not in partner and not is_punctuation(word)
    for side, words in enumerate(blamed):
        _blame(lesson, side, words.tolist(), 0.3)
    lesson.labels.same[:] = not any(own.any() for own in blamed), 0.3
    return lesson._replace(grid=gold_grid(pair))


def _outside_rows(name: str, data_dir: str | None, times: int) -> tuple[list[Any], list[Any]]:
    fit, dev = _ROWS[name]
    rows = read_outside(name, "train", data_dir)
    if name in _WITH_DEV_FILE:
        return rows[: times * fit], read_outside(name, "dev", data_dir, dev)
    return (rows[:fit] + rows[fit + dev :])[: times * fit], rows[fit : fit + dev]


def _key(a: Sequence[str], b: Sequence[str]) -> frozenset[str]:
    return frozenset(sentence_key(Sentence(tuple(words))) for words in (a, b))


def gather_lessons(data_dir: str | None, times: int = 1) -> tuple[list[Lesson], list[Lesson]]:
    """(to fit, for development). `times` multiplies the rows taken from the large sets."""
    splits = [split_dev(pairs) for pairs in datasets.load_named("all2016", data_dir).train.values()]
    outside = {name: _outside_rows(name, data_dir, times) for name in _ROWS}
    tests = [row for name in _TEST_SETS for row in read_outside(name, "test", data_dir)]
    barred = {_key([x["a"]], [x["b"]]) for x in tests} | {
        _key([x.a], [x.b]) for x in read_variants("test")
    }

    def lessons(part: int) -> Iterator[Lesson]:
        name = ("train", "dev")[part]
        yield from map(from_variant, read_variants(name) + mixed_variants(name, _MIXES * times))
        yield from (_from_links(pair) for split in splits for pair in split[part] if pair.links)
        for source, rows in outside.items():
            kept = (row for row in rows[part] if _key([row["a"]], [row["b"]]) not in barred)
            yield from (_from_row(source, row) for row in kept)

    fit, dev = (
        [x for x in lessons(part) if not evidently_same(x.a.reading, x.b.reading)]
        for part in (0, 1)
    )
    return fit, dev
