"""A saved model is a folder with `model.json` and `weights.npz`."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from vrnn_jax.models.storage.migrations import FORMAT_VERSION, migrate
from vrnn_jax.models.storage.npz import halved, read_arrays, write_arrays
from vrnn_jax.results.errors import ModelError
from vrnn_jax.system.files import PathLike, atomic_path, fingerprint, sha256, write_json
from vrnn_jax.text.pretrained import MINILM, Pretrained

SHIPPED = Path(__file__).parents[2] / "weights"
SHIPPED_ALIGNERS = ("best", "fast")
_VERDICT_PARTS = ("reviewer", "judges", "regressions", "talk", "multilingual")


class Saved(NamedTuple):
    kind: str  # "paper", "match" or "syntax"
    settings: dict[str, Any]
    arrays: dict[str, Any]
    encoder: Pretrained = MINILM


def _digest(settings: dict[str, Any]) -> str:
    return fingerprint(json.dumps(settings, sort_keys=True))


def save(folder: PathLike, model: Saved) -> None:
    with atomic_path(folder, folder=True) as partial:
        write_arrays(partial / "weights.npz", model.arrays)
        description = {
            "format_version": FORMAT_VERSION,
            "kind": model.kind,
            "encoder": model.encoder.to_json(),
            "weights_sha256": sha256(partial / "weights.npz"),
            "settings_digest": _digest(model.settings),
            "settings": model.settings,
        }
        write_json(partial / "model.json", description)


def find(name: PathLike) -> Path:
    """The folder of a shipped model, of a saved one, or of the one inside a run."""
    if name in SHIPPED_ALIGNERS:
        return SHIPPED / name
    for folder in (Path(name).expanduser(), Path(name).expanduser() / "model"):
        if (folder / "model.json").is_file():
            return folder
    raise ModelError(f"no model at {name}: use best, fast, or a folder that holds model.json")


def read(name: PathLike) -> Saved:
    folder = find(name)
    try:
        description = json.loads((folder / "model.json").read_bytes())
        if description["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"the model {folder} has format version {description['format_version']}, newer "
                f"than this release reads ({FORMAT_VERSION}): upgrade vrnn-jax"
            )
        weights = folder / "weights.npz"
        if not weights.is_file() or sha256(weights) != description["weights_sha256"]:
            raise ModelError(f"the model {folder} is damaged: weights.npz is missing or changed")
        if _digest(description["settings"]) != description["settings_digest"]:
            raise ModelError(f"the model {folder} is damaged: the settings in model.json changed")
        description, arrays = migrate(description, read_arrays(weights), _usual_talk)
        encoder = Pretrained.from_json(description["encoder"])
        return Saved(description["kind"], description["settings"], arrays, encoder)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from None


def _usual_talk() -> dict[str, Any]:
    return read_arrays(SHIPPED / "fast" / "weights.npz")["talk"]


def with_reviewer_of(name: PathLike, tuned: Saved) -> Saved:
    """A tuned aligner keeps its origin's verdicts, but its links owe nothing to that reviewer."""
    origin = read(name)
    if not (reviewer := origin.settings.get("reviewer")):
        return tuned
    reviewer["judging"]["blend"] = 0.0
    settings = {part: origin.settings[part] for part in _VERDICT_PARTS if part in origin.settings}
    arrays = {part: halved(origin.arrays[part]) for part in _VERDICT_PARTS if part in origin.arrays}
    return tuned._replace(settings=tuned.settings | settings, arrays=tuned.arrays | arrays)


def weights_digest(name: PathLike) -> str:
    return sha256(find(name) / "weights.npz")


def trained_on(name: PathLike) -> list[str]:
    return read(name).settings.get("trained_on", [])


def has_seen_2015_tests(name: PathLike) -> bool:
    """The 2016 training files and STS 2013 and 2014 hold the 2015 test pairs."""
    return any(
        source in ("images2016", "headlines2016") or source.startswith("sts")
        for source in trained_on(name)
    )


def damaged(name: PathLike, error: Exception) -> ModelError:
    return ModelError(
        f"the model {name} is damaged: its model.json can't be used "
        f"({type(error).__name__}: {error})"
    )
