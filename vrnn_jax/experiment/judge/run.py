"""Trains the judge, calibrates it, and adds it to a model."""

import logging
from typing import Any, NamedTuple

import jax

from vrnn_jax.compare.queries import encoders_of
from vrnn_jax.compare.retrieval import Encoders
from vrnn_jax.corpus.claims.mixture import mixture
from vrnn_jax.corpus.claims.public import JUDGED_SETS, NEVER_TRAINED_ON, as_example, held_out_rows
from vrnn_jax.engine.loading import open_engine
from vrnn_jax.errors import ModelError
from vrnn_jax.experiment.judge.calibration import Trial, calibrate, figures, outcomes, trials
from vrnn_jax.experiment.judge.fit import fit_adapters
from vrnn_jax.experiment.judge.pairs import TrainingPair, cached_pairs, labelled_claims, within
from vrnn_jax.judge.cross_encoder import CrossEncoder
from vrnn_jax.judge.interface import Calibration
from vrnn_jax.models import judging
from vrnn_jax.nn.layers import Params
from vrnn_jax.store import saved
from vrnn_jax.store.judge_weights import deberta_layer
from vrnn_jax.system.cache import cache_dir, code_fingerprint
from vrnn_jax.system.files import fingerprint
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.train.adam import Plan

_BATCHES_PER_STEP, _STAGES = 2, 6
_WATCHED = ("infotabs", "healthver")  # Sets with one short claim a text.

log = logging.getLogger(__name__)


class Recipe(NamedTuple):
    init: str
    keep_adapters: bool
    share: float
    splices: int
    held_out_texts: int
    adapted_layers: int
    rank: int
    epochs: int
    learning_rate: float
    seed: int
    data_dir: str | None = None
    encoder_dir: str | None = None
    judge_dir: str | None = None


def _pairs(recipe: Recipe, files: Checkpoint, encoders: Encoders) -> dict[str, list[TrainingPair]]:
    found = {}
    for name, examples, quota in mixture(
        recipe.data_dir, recipe.seed, recipe.share, recipe.splices
    ):
        claims = list(within(quota, labelled_claims(examples)))
        found[name] = cached_pairs(files, encoders, claims)
        sound = sum(x.relation == "entailment" for x in found[name])
        log.info("%s: %d sound and %d faulty claims", name, sound, len(found[name]) - sound)
    return found


def train_judge(recipe: Recipe) -> tuple[saved.Saved, dict[str, Any]]:
    engine = open_engine(recipe.init, recipe.encoder_dir, judge_dir=recipe.judge_dir)
    if not (frozen := engine.require_reviewer("check").judge):
        raise ModelError(f"the model {engine.name} has no pretrained judge to adapt: use best")
    spec, files = judging.JudgeSpec(recipe.adapted_layers, recipe.rank), frozen.files
    if spec.adapted_layers > frozen.sizes.layers:
        raise ModelError(f"the judge of {engine.name} has only {frozen.sizes.layers} layers")
    start = judging.init(jax.random.key(recipe.seed), spec, deberta_layer(files, "float32", 0))
    if recipe.keep_adapters:
        if not isinstance(engine.judge, CrossEncoder):
            raise ModelError(f"the model {engine.name} has no adapters to keep")
        start = engine.judge.params
    encoders = encoders_of(engine, CrossEncoder(files, start, Calibration()))

    def held_out(name: str, most: int) -> list[Trial]:
        rows = held_out_rows(name, recipe.data_dir)[:most]
        return trials(encoders, map(as_example, rows))

    def report(params: Params) -> str:
        judge = CrossEncoder(files, params, Calibration())
        return ", ".join(f"{name} AUC {outcomes(judge, x).auc:.3f}" for name, x in watched.items())

    parts = _pairs(recipe, files, encoders)
    watched = {name: held_out(name, (recipe.held_out_texts + 1) // 2) for name in _WATCHED}
    identity = fingerprint(recipe, {name: len(own) for name, own in parts.items()})
    checkpoint = cache_dir("checkpoints") / f"{identity}-{code_fingerprint()}.npz"
    plan = Plan(recipe.epochs, recipe.learning_rate, recipe.seed, checkpoint=checkpoint)
    plan = plan._replace(batches_per_step=_BATCHES_PER_STEP, stages=_STAGES)
    pairs = [pair for own in parts.values() for pair in own]
    judge = CrossEncoder(files, fit_adapters(files, start, pairs, plan, report), Calibration())

    names = (*JUDGED_SETS, *NEVER_TRAINED_ON)
    sets = {name: outcomes(judge, held_out(name, recipe.held_out_texts)) for name in names}
    judge.calibration = calibrate(sets[name] for name in JUDGED_SETS)
    checkpoint.unlink(missing_ok=True)
    engine.judge = judge
    return engine.added_to(saved.read(recipe.init)), {
        "pairs": {name: len(own) for name, own in parts.items()},
        "calibration": judge.calibration._asdict(),
        "held_out": figures(sets, judge.calibration),
    }
