"""The four jobs by name."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.check import check_rows
from vrnn_jax.jobs.diff import diff_rows
from vrnn_jax.jobs.explain import analyse
from vrnn_jax.jobs.mark import mark_rows
from vrnn_jax.readers.rows import Row
from vrnn_jax.results.changes import Diff
from vrnn_jax.results.claims import Check
from vrnn_jax.results.marks import Mark

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine


class JobKind(NamedTuple):
    result_type: type
    run: Callable[["Engine", Iterable[Row]], Iterator[Any]]
    figure: str  # The attribute that says it in one number, from 0 to 1.


def _explain_rows(engine: "Engine", rows: Iterable[Row]) -> Iterator[Explanation]:
    return (x.explanation for x in analyse(engine, rows))


JOBS = {
    "explain": JobKind(Explanation, _explain_rows, "same_meaning"),
    "check": JobKind(Check, check_rows, "support"),
    "diff": JobKind(Diff, diff_rows, "meaning_changed"),
    "mark": JobKind(Mark, mark_rows, "mark"),
}
