"""The public functions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.model import load
from vrnn_jax.system.files import PathLike
from vrnn_jax.text.inputs import TextInput, prepare

if TYPE_CHECKING:
    from vrnn_jax.config import Config
    from vrnn_jax.experiment.run import Run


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
