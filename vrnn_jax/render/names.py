"""What people are shown in place of the task's codes."""

from vrnn_jax.explanation import Difference, Explanation

TYPE_NAMES = {
    "EQUI": "same meaning", "OPPO": "opposite", "SPE1": "A more specific",
    "SPE2": "B more specific", "SIMI": "similar", "REL": "related",
}  # fmt: skip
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
