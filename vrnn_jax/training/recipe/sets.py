"""Finds the examples of a set that a recipe names, for training or for development.

A name that ends in .txt is a pattern of files beside the recipe. `own_edits` are the package's.
Any other is an outside set. No source or question is in both parts.
"""

from collections.abc import Callable, Iterable
from glob import glob
from pathlib import Path
from random import Random
from typing import Literal, TypeVar

from vrnn_jax.documents.rows.labelled import LabelledRow
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.results.errors import InputError
from vrnn_jax.text.search import words_of
from vrnn_jax.training.data import key_points
from vrnn_jax.training.data.claims import ClaimExample, from_revisions, from_variants
from vrnn_jax.training.data.edits.phrases import long_sentences, planted_phrases
from vrnn_jax.training.data.edits.revised import Revised, written_revisions
from vrnn_jax.training.data.edits.variants import mixed_variants, read_variants
from vrnn_jax.training.data.outside import OutsideRow, held_out_rows, is_sound, shuffled_place
from vrnn_jax.training.data.public import as_examples, training_rows
from vrnn_jax.training.data.written import WrittenLine, read_claim_file, read_edit_file
from vrnn_jax.training.recipe.order import Folders

Part = Literal["train", "dev"]
OWN_EDITS = "own_edits"

_VERSIONS = "versions.txt"  # Such files have the format of edits, and also give claims.
_DEV_EVERY = 10  # One written source or sentence in this many.
_LONGEST_REFERENCE = 100  # Words. A longer one has too many points to guess at.
# Of the editors' reasons in IteraTeR, those that say whether the meaning is kept.
_KEEPS_MEANING = {"fluency": True, "paraphrase": True, "meaning-changed": False}

T = TypeVar("T")


def is_pattern(name: str) -> bool:
    return name.endswith(".txt")


def files_of(pattern: str, folders: Folders) -> list[Path]:
    if not (names := sorted(glob(pattern, root_dir=folders.recipe))):
        raise InputError(f"the recipe names {pattern}, but {folders.recipe} has no such file")
    return [folders.recipe / name for name in names]


def outside_rows(name: str, part: Part, folders: Folders) -> list[OutsideRow]:
    read = training_rows if part == "train" else held_out_rows
    if not (rows := read(name, folders.data_dir)):
        raise InputError(f"the recipe needs {part} rows of outside/{name} in the data folder")
    return rows


def _in_groups(items: Iterable[T], group_of: Callable[[T], object]) -> list[T]:
    """In one shuffled order, so that the first are a fair sample, but each group together."""
    return sorted(items, key=lambda item: shuffled_place(group_of(item)))


def _of_part(items: Iterable[T], group_of: Callable[[T], object], part: Part) -> list[T]:
    return [
        item
        for item in _in_groups(items, group_of)
        if (shuffled_place(group_of(item)) % _DEV_EVERY == 0) == (part == "dev")
    ]


def written_lines(pattern: str, part: Part, folders: Folders) -> list[WrittenLine]:
    lines = (line for path in files_of(pattern, folders) for line in read_claim_file(path))
    return _of_part(lines, lambda line: line.example.source, part)


def claim_examples(name: str, part: Part, folders: Folders) -> list[ClaimExample]:
    if name.endswith(_VERSIONS):
        revised = revisions(name, part, folders, Random(0))
        return _in_groups(from_revisions(revised), lambda example: example.text)
    if is_pattern(name):
        return [line.example for line in written_lines(name, part, folders)]
    if name == OWN_EDITS:
        variants = [
            variant
            for file in ("train.txt", "clauses.txt")
            for variant in read_variants(part, file) + mixed_variants(part, 1, file)
        ]
        return sorted(from_variants(variants), key=lambda example: shuffled_place(example.text))
    examples = as_examples(outside_rows(name, part, folders))
    # A sound text comes first, since its claims show where its faulty twin can't be at fault.
    sound_first = sorted(dict.fromkeys(examples), key=lambda example: not example.is_sound)
    return _in_groups(sound_first, lambda example: example.source)


def marked_answers(
    pattern: str, part: Part, folders: Folders, rng: Random
) -> list[key_points.MarkedAnswer]:
    answers = [
        answer for path in files_of(pattern, folders) for answer in key_points.read_answers(path)
    ]
    answers = _of_part(answers, lambda answer: answer.question, part)
    if part == "train":
        answers += [*key_points.worthless(answers, rng), *key_points.lengthened(answers, rng)]
    return rng.sample(answers, len(answers))


def graded_answers(name: str, part: Part, folders: Folders) -> list[LabelledRow]:
    """Answers with no marks or full marks. Others don't say which points were given."""
    graded = []
    for row in outside_rows(name, part, folders):
        value = row["score"] if "score" in row else float(row["label"] == "correct")
        if value in (0, 1) and len(words_of(row["a"])) <= _LONGEST_REFERENCE:
            texts = Row(row["id"], 0, row["a"], row["b"], question=row.get("question", ""))
            graded.append(LabelledRow(texts, value, row["label"]))
    return graded


def revisions(name: str, part: Part, folders: Folders, rng: Random) -> list[Revised]:
    if name == OWN_EDITS:
        texts = written_revisions(part)
    elif name.endswith("phrases.txt"):
        sentences = long_sentences(folders.data_dir)
        paths = files_of(name, folders)
        texts = [text for path in paths for text in planted_phrases(path, sentences, rng)]
    elif is_pattern(name):
        written = (text for path in files_of(name, folders) for text in read_edit_file(path))
        texts = _of_part(written, lambda text: text.old, part)
    elif name in ("paws", "pawsx"):
        texts = [Revised(r["a"], r["b"], is_sound(r)) for r in outside_rows(name, part, folders)]
    else:
        texts = [
            Revised(row["a"], row["b"], _KEEPS_MEANING[row["label"]])
            for row in outside_rows(name, part, folders)
            if row["label"] in _KEEPS_MEANING
        ]
    return rng.sample(texts, len(texts))
