"""Turns a saved model into one that runs."""

from dataclasses import replace

from vrnn_jax.models.aligner.runner import Aligner
from vrnn_jax.models.engine import Engine
from vrnn_jax.models.judge.storage import read_judges, read_regressions
from vrnn_jax.models.multilingual import read_multilingual
from vrnn_jax.models.paper.runner import Labeller
from vrnn_jax.models.reviewer.runner import Reviewer
from vrnn_jax.models.storage import saved
from vrnn_jax.models.zoo import registered
from vrnn_jax.results.errors import ModelError, UnavailableError, VrnnError
from vrnn_jax.system.files import PathLike
from vrnn_jax.text.encoder_files import open_encoder
from vrnn_jax.text.vectors import saved_vectors


def open_engine(
    name: PathLike,
    encoder_dir: str | None = None,
    vectors: str | None = None,
    judge_dir: str | None = None,
    with_reviewer: bool = True,
) -> Engine:
    model = saved.read(name)
    if model.kind not in ("match", "paper"):
        raise ModelError(f"{name} is a {model.kind} model, which does not compare texts")
    try:
        _check_zoo(name, model.settings["architecture"])
        table = saved_vectors(
            model.settings["vectors"],
            model.arrays.get("vectors", {}),
            vectors,
            lambda: open_encoder(encoder_dir, model.encoder),
        )
        if model.kind == "paper":
            return Engine(str(name), Labeller.from_saved(model, table), encoder_dir)
        aligner = Aligner.from_saved(model, table, open_encoder(encoder_dir, model.encoder))
        engine = Engine(str(name), aligner, encoder_dir)
        return _with_judges(engine, model, judge_dir) if with_reviewer else engine
    except VrnnError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise saved.damaged(name, error) from None


def _with_judges(engine: Engine, model: saved.Saved, judge_dir: str | None) -> Engine:
    reviewer = None
    try:
        judges = read_judges(model, judge_dir)
        if "reviewer" in model.settings:
            encoder, judge = engine.aligner.encoder, judges.get("explain")
            reviewer = Reviewer.from_saved(model, encoder, judge, judge_dir)
            if reviewer.judge:
                _ = reviewer.judge.files  # Fetched now, since phrase links can do without it.
    except UnavailableError as error:
        return replace(engine, without_judge=error.message)
    talk = model.arrays.get("talk", {}).get("weights")
    return replace(
        engine,
        reviewer=reviewer,
        judges=judges,
        regressions=read_regressions(model),
        talk=talk,
        multilingual=read_multilingual(model),
    )


def _check_zoo(name: PathLike, architecture: dict[str, str | None]) -> None:
    for setting in ("arch", "cell"):
        if architecture[setting] not in (None, *registered(setting)):
            raise ModelError(
                f"the model {name} has {setting}={architecture[setting]}, which is not in the zoo: "
                "register it before you load the model"
            )
