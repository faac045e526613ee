"""The part of a model that reads other languages than English, and its saved form."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vrnn_jax.models.judge.cross_encoder import CrossEncoder
from vrnn_jax.models.judge.interface import JudgedJob
from vrnn_jax.models.judge.storage import read_judges, with_judges
from vrnn_jax.models.storage.saved import Saved
from vrnn_jax.text.pretrained import MULTILINGUAL_MINILM, Pretrained

_KEY = "multilingual"  # In the settings and in the arrays.


class Multilingual(NamedTuple):
    judges: Mapping[JudgedJob, CrossEncoder] = {}
    talk: np.ndarray | None = None
    encoder: Pretrained = MULTILINGUAL_MINILM  # For search by meaning, and for `talk`.


def read_multilingual(model: Saved) -> Multilingual | None:
    """Nothing is fetched until a text needs it."""
    if _KEY not in model.settings:
        return None
    part = Saved(model.kind, model.settings[_KEY], model.arrays[_KEY])
    encoder = Pretrained.from_json(part.settings["encoder"])
    return Multilingual(read_judges(part, None), part.arrays.get("talk"), encoder)


def with_multilingual(model: Saved, multilingual: Multilingual) -> Saved:
    talk = {} if multilingual.talk is None else {"talk": multilingual.talk}
    empty = Saved(model.kind, {"encoder": multilingual.encoder.to_json()}, talk)
    part = with_judges(empty, multilingual.judges)
    return model._replace(
        settings=model.settings | {_KEY: part.settings}, arrays=model.arrays | {_KEY: part.arrays}
    )
