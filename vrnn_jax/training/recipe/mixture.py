"""Turns a recipe's sets into training pairs, and keeps those on disk: finding evidence is slow."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np

from vrnn_jax.jobs.evidence.retrieval import Encoders
from vrnn_jax.models.judge.batches import EncodedPair
from vrnn_jax.models.storage.npz import read_arrays, write_arrays
from vrnn_jax.results.errors import InputError
from vrnn_jax.system.files import fingerprint
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.training.judge.edits import window_pairs
from vrnn_jax.training.judge.pairs import (
    LabelledClaim,
    TrainingPair,
    labelled_claims,
    training_pairs,
)
from vrnn_jax.training.judge.points import from_labelled_row, from_marked_answer, point_pairs
from vrnn_jax.training.recipe import sets
from vrnn_jax.training.recipe.order import Folders
from vrnn_jax.training.recipe.stages import Mixture, Quota

Labelled = TypeVar("Labelled", LabelledClaim, TrainingPair)

log = logging.getLogger(__name__)


def within(quota: Quota, items: Iterable[Labelled]) -> Iterator[Labelled]:
    """The first items of each kind. It reads no further than it must."""
    most = {True: quota.sound, False: quota.faulty}
    room = {is_sound: inf if count is None else count for is_sound, count in most.items()}
    for item in items:
        is_sound = item.relation == "entailment"
        if room[is_sound]:
            room[is_sound] -= 1
            yield item
        if not any(room.values()):
            return


def _write_pairs(path: Path, pairs: Sequence[TrainingPair]) -> None:
    """Each field has the pieces of all the pairs end to end."""
    encoded = {
        field: np.concatenate([getattr(pair.encoded, field) for pair in pairs])
        for field in EncodedPair._fields
    }
    write_arrays(
        path,
        {
            "encoded": encoded,
            "blamed": np.concatenate([pair.blamed for pair in pairs]),
            "ends": np.cumsum([len(pair.blamed) for pair in pairs]),
            "relations": [pair.relation for pair in pairs],
            "families": [pair.family for pair in pairs],
        },
    )


def _read_pairs(path: Path) -> list[TrainingPair]:
    arrays = read_arrays(path)
    relations, families = arrays["relations"].tolist(), arrays["families"].tolist()
    pairs, start = [], 0
    for relation, family, end in zip(relations, families, arrays["ends"], strict=True):
        encoded = EncodedPair(**{name: x[start:end] for name, x in arrays["encoded"].items()})
        pairs.append(TrainingPair(encoded, relation, arrays["blamed"][start:end], family))
        start = end
    return pairs


@dataclass
class PairMaker:
    files: Checkpoint
    encoders: Encoders
    folders: Folders
    seed: int
    kept_in: Path

    def by_set(self, mixture: Mixture, part: sets.Part) -> dict[str, list[TrainingPair]]:
        """The pairs of each set, under names such as "claims/wice"."""
        makers = {"claims": self._claims, "points": self._points, "edits": self._edits}
        by_set = {}
        for kind, quotas in mixture:
            for name, quota in quotas.items():
                rng = Random(f"{self.seed} {name}")
                pairs = makers[kind](name, part, quota, rng)
                by_set[f"{kind}/{name}"] = pairs * quota.times
                sound = sum(pair.relation == "entailment" for pair in pairs)
                log.info("%s, %s: %d sound, %d faulty", name, part, sound, len(pairs) - sound)
        return by_set

    @cached_property
    def _vocabulary(self) -> str:
        return fingerprint(sorted(self.files.tokenizer.get_vocab(False).items()))

    def _kept(
        self, name: str, inputs: object, make: Callable[[], Iterable[TrainingPair]]
    ) -> list[TrainingPair]:
        path = self.kept_in / f"{fingerprint(name, inputs, self.seed, self._vocabulary)}.npz"
        if not path.is_file():
            if not (pairs := list(make())):
                raise InputError(f"the recipe's set {name} gives nothing to learn or to measure")
            _write_pairs(path, pairs)
        return _read_pairs(path)

    def _claims(self, name: str, part: sets.Part, quota: Quota, rng: Random) -> list[TrainingPair]:
        examples = sets.claim_examples(name, part, self.folders)[quota.skip :]

        def make() -> Iterator[TrainingPair]:
            claims = list(within(quota, labelled_claims(examples)))
            return training_pairs(self.files, self.encoders, claims, quota.wide)

        return self._kept(name, ("claims", examples, quota), make)

    def _points(self, name: str, part: sets.Part, quota: Quota, rng: Random) -> list[TrainingPair]:
        if sets.is_pattern(name):
            marked = sets.marked_answers(name, part, self.folders, rng)
            inputs, labelled = repr(marked), map(from_marked_answer, marked)
        else:
            graded = sets.graded_answers(name, part, self.folders)
            inputs, labelled = repr(graded), map(partial(from_labelled_row, rng=rng), graded)
        pairs = point_pairs(self.files, self.encoders, labelled)
        return self._kept(name, ("points", inputs, quota), lambda: within(quota, pairs))

    def _edits(self, name: str, part: sets.Part, quota: Quota, rng: Random) -> list[TrainingPair]:
        texts = sets.revisions(name, part, self.folders, rng)
        pairs = window_pairs(self.files, texts, rng)
        return self._kept(name, ("edits", texts, quota), lambda: within(quota, pairs))
