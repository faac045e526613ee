"""What people are shown in place of the task's codes."""

from collections import Counter

from vrnn_jax.explanation import Difference, Explanation
from vrnn_jax.results.changes import CHANGE_KINDS, OF_MEANING, Change, Diff
from vrnn_jax.results.claims import CHECK_VERDICTS, Check, Evidence, Problem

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


def source_of(result: Check, evidence: Evidence) -> str:
    if len(result.sources) == 1:
        return evidence.where
    return f"{result.sources[evidence.source].name or f'source {evidence.source + 1}'}, {evidence.where}"


def check_headline(result: Check) -> str:
    counts = Counter(claim.verdict for claim in result.claims)
    listed = ", ".join(
        f"{counts[name]} {name}" for name in (*CHECK_VERDICTS, "skipped") if counts[name]
    )
    return f"{str(result.verdict).capitalize()}. Claims: {listed}."


def change_name(change: Change) -> str:
    return "perhaps " * change.doubtful + change.kind


def diff_headline(result: Diff) -> str:
    counts = Counter(change.kind for change in result.changes)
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
