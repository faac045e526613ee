"""The stage that trains one set of adapters, chooses a checkpoint, and calibrates it for its jobs."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import jax

from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.models.engine import Engine
from vrnn_jax.models.judge import network
from vrnn_jax.models.judge.backbone import open_backbone
from vrnn_jax.models.judge.cross_encoder import CrossEncoder
from vrnn_jax.models.storage import saved
from vrnn_jax.models.storage.npz import read_arrays, write_arrays
from vrnn_jax.nn.deberta_weights import deberta_from_hub, deberta_layer
from vrnn_jax.nn.layers import Params
from vrnn_jax.results.errors import ModelError
from vrnn_jax.text.pretrained import JUDGE
from vrnn_jax.training.adam import Plan
from vrnn_jax.training.evaluation.figures import Figures
from vrnn_jax.training.judge.calibration import ScoredPairs
from vrnn_jax.training.judge.fit import fit_adapters
from vrnn_jax.training.judge.pairs import TrainingPair
from vrnn_jax.training.recipe.context import Built, Context
from vrnn_jax.training.recipe.mixture import PairMaker
from vrnn_jax.training.recipe.stages import JudgeStage
from vrnn_jax.training.recipe.thresholds import calibration_for

PairSets = Mapping[str, Sequence[TrainingPair]]

log = logging.getLogger(__name__)


def _start(stage: JudgeStage, engine: Engine, context: Context) -> CrossEncoder:
    if engine.without_judge:
        raise ModelError(engine.without_judge)
    if stage.start:
        if stage.start not in engine.judges:
            raise ModelError(f"the model {engine.name} has no adapters for {stage.start}")
        return engine.judges[stage.start]
    source = deberta_from_hub(stage.pretrained) if stage.pretrained else JUDGE
    backbone = open_backbone(source, context.folders.judge_dir)
    if stage.adapted_layers > backbone.sizes.layers:
        raise ModelError(f"the pretrained judge has only {backbone.sizes.layers} layers")
    spec = network.JudgeSpec(stage.adapted_layers, stage.rank)
    layer = deberta_layer(backbone.files, "float32", 0)
    return CrossEncoder(backbone, network.init(jax.random.key(context.seed), spec, layer))


def _taught(
    stage: JudgeStage, student: CrossEncoder, pairs: list[TrainingPair], context: Context
) -> list[TrainingPair]:
    """The pairs, of which a share have the teacher's outputs."""
    if not stage.teacher:
        return pairs
    teacher = context.open(stage.teacher).judges.get(stage.jobs[0])
    if not teacher or teacher.files.tokenizer.get_vocab() != student.files.tokenizer.get_vocab():
        raise ModelError(f"the teacher {stage.teacher} has no judge with the student's vocabulary")
    distinct = list({id(pair): pair for pair in pairs}.values())  # A repeat is the same object.
    asked = Random(context.seed).sample(distinct, round(stage.taught * len(distinct)))
    log.info("asking the teacher about %d pairs", len(asked))
    answers = teacher.outputs([pair.encoded for pair in asked])
    outputs = dict(zip(map(id, asked), answers, strict=True))
    return [pair._replace(taught=outputs.get(id(pair))) for pair in pairs]


def _trained(
    stage: JudgeStage, start: CrossEncoder, train: PairSets, context: Context
) -> dict[int, Params]:
    """The weights at the last checkpoint and at its rivals."""
    assert start.params
    last = stage.epochs * stage.checkpoints
    paths: dict[int, Path] = {
        number: context.work / f"weights{number}.npz"
        for number in (*stage.compare, last)
        if number <= last
    }

    def keep(number: int, params: Params) -> str:
        if number in paths:
            write_arrays(paths[number], params)
        return ""

    if not paths[last].is_file():
        pairs = _taught(stage, start, [pair for x in train.values() for pair in x], context)
        plan = Plan(
            stage.epochs,
            stage.learning_rate,
            context.seed,
            checkpoint=context.work / "checkpoint.npz",
            batches_per_step=stage.batches_per_step,
            stages=stage.checkpoints,
        )
        fit_adapters(start.backbone, start.params, pairs, plan, keep)
    return {number: read_arrays(path) for number, path in paths.items()}


def _counts(by_set: PairSets) -> Figures:
    return {name: len(pairs) for name, pairs in by_set.items()}


def build_judge(stage: JudgeStage, context: Context) -> Built:
    assert context.init
    whole = context.open(context.init)
    engine = whole.in_other_languages if stage.multilingual else whole
    start = _start(stage, engine, context)
    encoders = encoders_of(engine, start)
    maker = PairMaker(start.files, encoders, context.folders, context.seed, context.pairs)
    train, dev = maker.by_set(stage.train, "train"), maker.by_set(stage.dev, "dev")

    judges, scored, aucs = {}, {}, {}
    for number, params in _trained(stage, start, train, context).items():
        mixed = jax.tree.map(lambda old, new: new + stage.kept * (old - new), start.params, params)
        judges[number] = CrossEncoder(start.backbone, mixed)
        scored[number] = {name: ScoredPairs.by(judges[number], x) for name, x in dev.items()}
        aucs[number] = {name: x.logits.auc for name, x in scored[number].items()}
        log.info("AUC at checkpoint %d: %s", number, aucs[number])
    totals = {number: sum(auc or 0 for auc in aucs[number].values()) for number in aucs}
    chosen = max(totals, key=lambda number: (totals[number], number))  # On a tie, the later one.

    calibrated = {
        job: judges[chosen].calibrated(
            calibration_for(job, judges[chosen], stage, scored[chosen], encoders, context)
        )
        for job in stage.jobs
    }
    engine = replace(engine, judges={**engine.judges, **calibrated})
    whole = whole.taking_other_languages(engine) if stage.multilingual else engine
    model = whole.added_to(saved.read(context.init))
    regressions = {
        job: weights
        for job, weights in model.settings.get("regressions", {}).items()
        if stage.multilingual or job not in stage.jobs
    }
    figures = {
        "checkpoint": chosen,
        "auc": aucs,
        "calibration": {job: judge.calibration._asdict() for job, judge in calibrated.items()},
    }
    model = model._replace(settings=model.settings | {"regressions": regressions})
    return Built(model, figures, _counts(train))
