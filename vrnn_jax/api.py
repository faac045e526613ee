"""The public functions.

Each job reads its input before it loads the model, so that bad input is refused at once.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from vrnn_jax.documents.opening import DocumentInput, as_document
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.documents.short_texts import prepare
from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.check.inputs import read_row
from vrnn_jax.jobs.mark.submissions import read_references
from vrnn_jax.jobs.model import load
from vrnn_jax.render.gate.baseline import BaselineInput
from vrnn_jax.render.gate.keeper import USUAL_FAIL_ON, GateKeeper
from vrnn_jax.render.gate.report import GateReport
from vrnn_jax.results.changes import Diff
from vrnn_jax.results.claims import Check
from vrnn_jax.results.common import Result
from vrnn_jax.results.marks import Mark
from vrnn_jax.system.files import PathLike
from vrnn_jax.text.inputs import TextInput
from vrnn_jax.text.language import checked_language

if TYPE_CHECKING:
    from vrnn_jax.training.config import Config
    from vrnn_jax.training.run import Run


def explain(
    a: TextInput,
    b: TextInput,
    *,
    model: PathLike = "best",
    threshold: float | None = None,
    language: str | None = None,
) -> Explanation:
    """Explains text `b` against its source or reference `a`. See `Model.explain`."""
    prepare(a, "a")
    prepare(b, "b")
    return load(model).explain(a, b, threshold=threshold, language=language)


def check(
    source: DocumentInput | Sequence[DocumentInput],
    text: DocumentInput,
    question: str | None = None,
    *,
    model: PathLike = "best",
    language: str | None = None,
) -> Check:
    """Checks `text` against one source or a list of them. See `Model.check`."""
    document: Any = as_document(text, "b")
    read_row(Row("1", 1, source, document, question=question))
    return load(model).check(source, document, question, language=language)


def gate(
    results: Check | Iterable[Check],
    *,
    fail_on: str | Iterable[str] = USUAL_FAIL_ON,
    max_failures: float | str = 0,
    baseline: BaselineInput | None = None,
) -> GateReport:
    """Whether a run of checks passes. `max_failures` is a count of rows, or a share as in "5%".

    `baseline` is the path of an earlier run's JSON output, or its results.
    """
    keeper = GateKeeper(fail_on, 0 if max_failures is None else max_failures, baseline)
    for result in results if isinstance(results, Iterable) else [results]:
        keeper.add(result)
    return keeper.report()


def diff(
    old: DocumentInput, new: DocumentInput, *, model: PathLike = "best", language: str | None = None
) -> Diff:
    """Compares two versions of a document by meaning. See `Model.diff`."""
    documents: Any = as_document(old, "a"), as_document(new, "b")
    return load(model).diff(*documents, language=language)


def mark(
    reference: DocumentInput | Sequence[DocumentInput],
    answer: DocumentInput | None,
    *,
    question: str | None = None,
    model: PathLike = "best",
    language: str | None = None,
) -> Mark:
    """Marks `answer` against one reference or a list of them. See `Model.mark`."""
    read_references(reference, checked_language(language))
    return load(model).mark(reference, answer, question=question, language=language)


def run_experiment(config: "Config") -> "Run":
    """Does what `vrnn-jax train` does."""
    from vrnn_jax.training import run

    return run.run_experiment(config)


def to_html(results: Explanation | Result | Iterable[Explanation | Result]) -> str:
    """The self-contained page that `--format=html` writes."""
    from vrnn_jax.render.page import page_parts

    return "".join(page_parts(results if isinstance(results, Iterable) else [results]))
