"""The findings of `check` and `diff`, one a row."""

from collections.abc import Iterator
from typing import Any

from vrnn_jax.render.names import change_name, edits_of, places_of, problem_name, source_of
from vrnn_jax.results.changes import Diff
from vrnn_jax.results.claims import Check

FINDING_COLUMNS: dict[type, tuple[str, ...]] = {
    Check: (
        "id", "verdict", "support", "where", "claim", "problem", "the text says",
        "the source says", "evidence", "evidence from", "workings",
    ),
    Diff: ("id", "kind", "meaning changed", "section", "where", "old", "new", "what changed"),
}  # fmt: skip


def finding_rows(result: Check | Diff) -> Iterator[list[Any]]:
    if isinstance(result, Diff):
        for x in result.changes:
            texts = (side and side.text for side in (x.a, x.b))
            place = x.section, places_of(x)
            yield [result.id, change_name(x), x.meaning_changed, *place, *texts, edits_of(x)]
        return
    for claim in result.faulty:
        about = result.id, claim.verdict, claim.support, claim.where, claim.text
        grounds = (
            "\n".join(x.text for x in claim.evidence),
            "\n".join(source_of(result, x) for x in claim.evidence),
            "\n".join(claim.workings),
        )
        faults: list[tuple[Any, ...]] = [
            (problem_name(x), x.b.text, x.a and x.a.text) for x in claim.problems
        ]
        yield from ([*about, *fault, *grounds] for fault in faults or [(None, None, None)])
