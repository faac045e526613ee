"""Public sets from outside the task, as JSON Lines under `outside/` in the data folder."""

import json
import logging
import zlib
from pathlib import Path
from typing import Required, TypedDict

from vrnn_jax.ists.sources import named_folder
from vrnn_jax.results.errors import InputError
from vrnn_jax.system.cache import cache_dir
from vrnn_jax.system.decoding import read_lines

WORD_LINK_SETS = ("multimwa_mtref", "edinburgh", "msr_rte")
# These have no training file, so the judge trains on a part of their development file.
_WITHOUT_TRAINING_FILE = ("ragtruth_summary", "frank_cnndm", "summedits")
# One source in this many is held out of the judge's training, to calibrate and measure it.
_HELD_OUT_EVERY = {
    **dict.fromkeys(_WITHOUT_TRAINING_FILE, 3),
    "infotabs": 10,
    "scientsbank": 6,
    "mlqe_critical": 10,
    "demetr": 10,
}
JUDGED_SETS = (*_WITHOUT_TRAINING_FILE, "ragtruth_data2txt", "infotabs")  # They have a test file.
NEVER_TRAINED_ON = ("healthver", "q2", "expertqa")
_ONLY_FOR_DEVELOPMENT = ("xparade",)
_SOUND_LABELS = ("supported", "paraphrase", "entailment", "no-critical-error")

log = logging.getLogger(__name__)


class OutsideRow(TypedDict, total=False):
    """Two texts, and whatever their set says of them."""

    id: Required[str]
    a: Required[str]
    b: Required[str]
    label: str
    score: float
    question: str
    question_id: str
    links: dict[str, list[list[int]]]  # "sure" and "possible" pairs of word numbers.
    spans: list[list[int]]  # Characters of b that a does not support.
    span_types: list[str]
    corrected: str  # b, with its fault put right.
    reference: str  # A sound translation of a.
    lang: str  # As "de", or "en-de" where the sides differ.
    sentences: list[str]  # Of a.
    faults: list[list[str]]  # Old and new words. Any one of them in b makes it faulty.
    evidence: str  # A quote from a that bears on b.


def shuffled_place(name: object) -> int:
    """A number that looks random, and is the same for this name on every run."""
    return zlib.crc32(str(name).encode(errors="replace"))


def _path(name: str, split: str, data_dir: str | None) -> Path:
    return (named_folder(data_dir) or cache_dir("data")) / "outside" / name / f"{split}.jsonl"


def read_outside(
    name: str, split: str, data_dir: str | None = None, most: int | None = None
) -> list[OutsideRow]:
    """The rows in one fixed, shuffled order, so that the first `most` are a fair sample."""
    path = _path(name, split, data_dir)
    if not path.is_file():
        log.warning("skipping %s: %s is missing", name, path)
        return []
    rows: list[OutsideRow] = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            rows.append({"id": str(number)} | json.loads(line))
        except (ValueError, TypeError):
            raise InputError(f"{path}, line {number}: not a JSON object") from None
    return sorted(rows, key=lambda row: shuffled_place(row["id"]))[:most]


def is_sound(row: OutsideRow) -> bool:
    """Whether the row's label says that a supports b."""
    return row["label"] in _SOUND_LABELS


def split_by_source(name: str, data_dir: str | None) -> tuple[list[OutsideRow], list[OutsideRow]]:
    """A set's rows that the judge may train on, and those held out. No source is in both."""
    if name in _ONLY_FOR_DEVELOPMENT:
        return [], read_outside(name, "dev", data_dir)
    rows = read_outside(name, "dev" if name in _WITHOUT_TRAINING_FILE else "train", data_dir)
    if name in NEVER_TRAINED_ON:
        return [], rows
    if name not in _HELD_OUT_EVERY:
        has_dev = _path(name, "dev", data_dir).is_file()
        return rows, read_outside(name, "dev", data_dir) if has_dev else []
    training, held_out = [], []
    for row in rows:
        if shuffled_place(row.get("question_id", row["a"])) % _HELD_OUT_EVERY[name] == 0:
            held_out.append(row)
        else:
            training.append(row)
    return training, held_out


def held_out_rows(name: str, data_dir: str | None) -> list[OutsideRow]:
    return split_by_source(name, data_dir)[1]
