"""The public functions."""

import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from vrnn_jax.explanation import Explanation
from vrnn_jax.files import PathLike
from vrnn_jax.store import saved
from vrnn_jax.text.inputs import TextInput, prepare

if TYPE_CHECKING:
    from vrnn_jax.config import Config
    from vrnn_jax.experiment.run import Run
    from vrnn_jax.model import Model

_loading = threading.Lock()


def load(
    model: PathLike = "best",
    *,
    encoder_dir: PathLike | None = None,
    vectors: PathLike | None = None,
) -> "Model":
    """Opens "best", "fast" or a saved model's folder. Asking again gives the same object.

    `encoder_dir` holds MiniLM's files. `vectors` says where the word vectors file that a model
    was trained with has moved to.
    """
    folder = saved.find(model).resolve()
    stamps = tuple(path.stat().st_mtime_ns for path in sorted(folder.glob("*")))
    with _loading:
        return _load(
            model if isinstance(model, str) else Path(model),
            (folder, stamps),
            *(None if p is None else str(p) for p in (encoder_dir, vectors)),
        )


@lru_cache(8)
def _load(
    model: str | Path, _version: object, encoder_dir: str | None, vectors: str | None
) -> "Model":
    from vrnn_jax.loading import open_model

    network = open_model(model, encoder_dir, vectors)
    from vrnn_jax.model import Model

    return Model(str(model), network, encoder_dir)


def explain(
    a: TextInput, b: TextInput, *, model: PathLike = "best", threshold: float | None = None
) -> Explanation:
    """Explains text `b` against its source or reference `a`. See `Model.explain`."""
    prepare(a, "a"), prepare(b, "b")  # Bad texts are refused before the model is loaded.
    return load(model).explain(a, b, threshold=threshold)


def run_experiment(config: "Config") -> "Run":
    """Does what `vrnn-jax train` does."""
    from vrnn_jax.experiment import run

    return run.run_experiment(config)


def to_html(results: Explanation | Iterable[Explanation]) -> str:
    """The self-contained page that `--format=html` writes."""
    from vrnn_jax.render.page import page_parts

    return "".join(page_parts([results] if isinstance(results, Explanation) else results))
