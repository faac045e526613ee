"""What people are shown in place of the task's codes."""

from collections import Counter
from dataclasses import replace
from typing import Any

from vrnn_jax.explanation import DOUBTFUL, Difference, Explanation, Link
from vrnn_jax.results.changes import CHANGE_KINDS, OF_MEANING, Change, Diff
from vrnn_jax.results.claims import CHECK_VERDICTS, Check, Citation, Evidence, Problem
from vrnn_jax.results.common import Quote
from vrnn_jax.results.marks import Mark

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


def merged_differences(result: Explanation) -> list[Difference]:
    """Neighbouring phrases that only one text has are one difference. The worst still come first."""
    runs = {
        "omitted": result.a.runs(result.unaligned.a),
        "added": result.b.runs(result.unaligned.b),
    }
    merged: dict[object, Difference] = {}
    for number, x in enumerate(result.differences):
        run = next((own for own in runs.get(x.kind, ()) if (x.a or x.b or "") in own), None)
        whole = replace(x, a=x.a and run, b=x.b and run) if run else x
        merged.setdefault((x.kind, run or number), whole)
    return list(merged.values())


def is_in_doubt(result: Explanation, link: Link) -> bool:
    """A verdict is surer of a difference than the aligner is of its exact phrases and type."""
    if result.verdict is None:
        return link.confidence < DOUBTFUL
    return result.verdict == "unsure" and link.kind is not None


def correction_note(result: Any) -> str:
    """Of a result that a reader has corrected in the app."""
    if not (how := result.meta.get("vrnn_corrected")):
        return ""
    names = ("score", "verdict", "meaning_changed")
    had = ((x, result.meta.get(f"vrnn_model_{x}")) for x in names)
    said = ", ".join(
        f"{x.replace('_', ' ')} {str(own).removesuffix('.0')}" for x, own in had if own is not None
    )
    return f"Corrected{'' if ' ' in how else ' to'} {how}. The model had {said}."


def chances(result: Explanation) -> str:
    """The probabilities behind a verdict."""
    assert result.same_meaning is not None and result.entailment
    same, forward, backward = map(percent, (result.same_meaning, *result.entailment))
    return f"same: {same}; B follows from A: {forward}; A follows from B: {backward}"


def problem_name(problem: Problem) -> str:
    return "perhaps " * problem.doubtful + problem.kind.replace("_", " ")


def what_the_source_has(result: Check, problem: Problem) -> str:
    if problem.kind != "miscited":
        return f'the source has "{problem.a.text}"' if problem.a else "not in the source"
    elsewhere = f", but {source_of(result, problem.a)} does" if problem.a else ""
    return f"what it cites does not support the claim{elsewhere}"


def citation_name(result: Check, citation: Citation) -> str:
    if citation.source is None:
        return f"{citation.text} names no source"
    says = "supports it" if citation.supports else "does not support it"
    return f"{citation.text} {source_name(result, citation.source)} {says}"


def worst_claim(result: Check) -> str:
    return next((x.text for x in result.faulty), result.b.text)


def source_name(result: Check, number: int) -> str:
    """Two files of one name are told apart by their numbers."""
    name = result.sources[number].name
    if name and sum(x.name == name for x in result.sources) > 1:
        return f"{name} (source {number + 1})"
    return name or (f"source {number + 1}" if result.sources[1:] else "the source")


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
    if len(result.sources) == 1 and not result.sources[0].name:
        return place_of(evidence)
    return f"{source_name(result, evidence.source)}, {place_of(evidence)}"


def verdict_name(result: Explanation) -> str:
    if result.verdict == "same" and result.warnings:
        return "No difference found, but see the warning"
    return VERDICT_NAMES[str(result.verdict)]


def check_headline(result: Check) -> str:
    counts = Counter[str](claim.verdict for claim in result.claims)
    listed = ", ".join(
        f"{counts[name]} {name}" for name in (*CHECK_VERDICTS, "skipped") if counts[name]
    )
    abstains = " It says that the sources don't answer." * result.abstained
    return f"{str(result.verdict).capitalize()}.{abstains} Claims: {listed}."


def mark_headline(result: Mark) -> str:
    verdict = str(result.verdict).capitalize()
    return verdict if result.score is None else f"{result.score:g} of {result.out_of:g}. {verdict}"


def change_name(change: Change) -> str:
    return "perhaps " * change.doubtful + change.kind


def edits_of(change: Change) -> str:
    """Its reason, and its edits: of a change of meaning, only those that matter."""
    edits = (
        " \u2192 ".join(f'"{side.text}"' for side in (x.a, x.b) if side)
        + f" ({x.kind.replace('_', ' ')})"
        for x in change.edits
        if x.kind != "reworded" or change.kind not in OF_MEANING
    )
    return " ".join(f"{change.reason} {'; '.join(edits)}".split())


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
