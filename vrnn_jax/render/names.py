"""What people are shown in place of the task's codes."""

from collections import Counter

from vrnn_jax.explanation import Difference, Explanation
from vrnn_jax.results.changes import CHANGE_KINDS, OF_MEANING, Change, Diff
from vrnn_jax.results.claims import CHECK_VERDICTS, Check, Evidence, Problem
from vrnn_jax.results.common import Quote

_LONGEST_LABEL = 70

TYPE_NAMES = {
    "EQUI": "same meaning", "OPPO": "opposite", "SPE1": "A more specific",
    "SPE2": "B more specific", "SIMI": "similar", "REL": "related",
}  # fmt: skip
TAG_NAMES = {"FACT": "stated as more or less certain", "POL": "with another attitude"}
VERDICT_NAMES = {"same": "Same meaning", "different": "Different meaning", "unsure": "Unsure"}
KIND_NAMES = {
    "opposite": "opposite", "changed": "changed", "more_general": "more general",
    "more_specific": "more specific", "omitted": "only in A", "added": "only in B",
}  # fmt: skip


def percent(chance: float) -> str:
    """Only what is certain is shown as 0% or 100%."""
    if 0 < chance < 0.005 or 0.995 <= chance < 1:
        return "under 1%" if chance < 0.5 else "over 99%"
    return f"{chance:.0%}"


def kind_name(difference: Difference) -> str:
    return "perhaps " * difference.doubtful + KIND_NAMES[difference.kind]


def chances(result: Explanation) -> str:
    """The probabilities behind a verdict."""
    assert result.same_meaning is not None and result.entailment
    same, forward, backward = map(percent, (result.same_meaning, *result.entailment))
    return f"same: {same}; B follows from A: {forward}; A follows from B: {backward}"


def problem_name(problem: Problem) -> str:
    return "perhaps " * problem.doubtful + problem.kind.replace("_", " ")


def context_of(quote: Quote) -> str:
    """As in "Parking > Visitors". A long label keeps its start."""
    cut = (
        x if len(x) <= _LONGEST_LABEL else x[: _LONGEST_LABEL - 3] + "..." for x in quote.context
    )
    return " > ".join(cut)


def place_of(quote: Quote) -> str:
    return f"{quote.where} ({context_of(quote)})" if quote.context else quote.where


def places_of(change: Change, arrow: str = " -> ") -> str:
    """A context that both sides share is given once."""
    if change.a and change.b and change.a.context == change.b.context:
        return change.a.where + arrow + place_of(change.b)
    return arrow.join(place_of(side) for side in (change.a, change.b) if side)


def source_of(result: Check, evidence: Evidence) -> str:
    if len(result.sources) == 1:
        return place_of(evidence)
    return f"{result.sources[evidence.source].name or f'source {evidence.source + 1}'}, {place_of(evidence)}"


def verdict_name(result: Explanation) -> str:
    if result.verdict == "same" and result.warnings:
        return "No difference found, but see the warning"
    return VERDICT_NAMES[str(result.verdict)]


def check_headline(result: Check) -> str:
    counts = Counter[str](claim.verdict for claim in result.claims)
    listed = ", ".join(
        f"{counts[name]} {name}" for name in (*CHECK_VERDICTS, "skipped") if counts[name]
    )
    return f"{str(result.verdict).capitalize()}. Claims: {listed}."


def change_name(change: Change) -> str:
    return "perhaps " * change.doubtful + change.kind


def diff_headline(result: Diff) -> str:
    counts = Counter(change.kind for change in result.changes)
    if result.warnings and not any(counts[kind] for kind in OF_MEANING):
        return "No change of meaning was found in what could be read: see the warning."
    if not counts:
        return "The texts are the same, but for white space."
    grave, harmless = (
        ", ".join(
            f"{counts[x]} {x}" for x in CHANGE_KINDS if counts[x] and (x in OF_MEANING) == matters
        )
        for matters in (True, False)
    )
    if not grave:
        return f"No change of meaning was found: {harmless}."
    total = sum(counts[kind] for kind in OF_MEANING)
    return f"{total} change{'s' * (total > 1)} of meaning: {grave}." + f" Also {harmless}." * bool(
        harmless
    )
