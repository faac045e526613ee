"""Reads the training rows of the public sets as the judge's examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from vrnn_jax.text.search import sort_key
from vrnn_jax.text.spans import Span
from vrnn_jax.training.data.claims import ClaimExample, Relation
from vrnn_jax.training.data.edits.variants import changed_words
from vrnn_jax.training.data.outside import (
    OutsideRow,
    is_sound,
    read_outside,
    split_by_source,
)

_FAULTS: dict[str, Relation] = {"neutral": "neutral", "contradiction": "contradiction"}
_NEAR_COPY = 75  # Percent of its characters, for a sound text to show where a faulty one errs.


def _texts(row: OutsideRow) -> set[tuple[str, ...]]:
    return {sort_key(row["a"]), sort_key(row["b"])}


def training_rows(name: str, data_dir: str | None) -> list[OutsideRow]:
    """A set's rows that share no source with those that calibrate or test the judge."""
    rows, _ = split_by_source(name, data_dir)
    if name == "paws":
        others = read_outside(name, "dev", data_dir) + read_outside(name, "test", data_dir)
        taken = {text for row in others for text in _texts(row)}
        return [row for row in rows if taken.isdisjoint(_texts(row))]
    return rows


def _relation(row: OutsideRow) -> Relation:
    """The kind of the marked faults, if they are all of one kind; else what the label says."""
    conflicts = {"Conflict" in kind for kind in row.get("span_types", ())}
    if len(conflicts) == 1:
        return "contradiction" if conflicts.pop() else "neutral"
    return "entailment" if is_sound(row) else _FAULTS.get(row["label"], "unsupported")


def _spans(row: OutsideRow, sound: Sequence[str]) -> list[Span]:
    """The marked faults, or else where the text departs from a sound one that is nearly the same."""
    if is_sound(row) or row.get("spans"):
        return [(start, stop) for start, stop in row.get("spans", ())]
    nearest = process.extractOne(row["b"], sound, scorer=fuzz.ratio, score_cutoff=_NEAR_COPY)
    return changed_words(nearest[0], row["b"])[1] if nearest else []


def source_of(row: OutsideRow) -> str | tuple[str, ...]:
    """One text, or the passages that a chatbot was given."""
    return row["a"] if isinstance(row["a"], str) else tuple(row["a"])


def question_of(row: OutsideRow) -> str:
    question = row.get("question", "")
    return "" if question == "n/a" else question


def as_example(row: OutsideRow, sound: Sequence[str] = ()) -> ClaimExample:
    """The row as an example. `sound` has the texts that the same source is known to support."""
    return ClaimExample(
        source_of(row),
        row["b"],
        _relation(row),
        tuple(_spans(row, sound)),
        faulty_share=1 - row.get("score", 1),
        question=question_of(row),
    )


def with_each_fault(row: OutsideRow) -> Iterator[ClaimExample]:
    """A sound row's text, with each of its listed faults put in."""
    for old, new in row.get("faults", ()):
        start = row["b"].index(old)
        text = row["b"].replace(old, new, 1)
        changed = [(start + i, start + j) for i, j in changed_words(old, new)[1]]
        spans = tuple(changed) or ((max(start - 1, 0), start + len(new) + 1),)
        yield ClaimExample(source_of(row), text, "unsupported", spans, question=question_of(row))


def _corrected(row: OutsideRow) -> str:
    return row.get("corrected") or row.get("reference", "")


def as_examples(rows: Sequence[OutsideRow]) -> Iterator[ClaimExample]:
    """An example for each row, for each of its listed faults, and for its correction."""
    sound_by_source = defaultdict[object, list[str]](list)
    for row in rows:
        if sound := row["b"] if is_sound(row) else _corrected(row):
            sound_by_source[source_of(row)].append(sound)
    for row in rows:
        yield as_example(row, sound_by_source[source_of(row)])
        yield from with_each_fault(row)
        if _corrected(row) and not is_sound(row):
            yield ClaimExample(row["a"], _corrected(row), "entailment")
