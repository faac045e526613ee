"""Names what a revision is, from the rules' findings and the model's answers."""

import re
from dataclasses import replace
from typing import NamedTuple

from vrnn_jax.documents.model import Role
from vrnn_jax.documents.statements import Statements
from vrnn_jax.explanation import DOUBTFUL, Explanation
from vrnn_jax.jobs.diff.edits import find_edits
from vrnn_jax.jobs.diff.revisions import Revision
from vrnn_jax.jobs.diff.settings import SETTINGS
from vrnn_jax.jobs.diff.weighing import PlacedEdit, weighed
from vrnn_jax.results.changes import Change
from vrnn_jax.results.common import Quote
from vrnn_jax.text.language import Languages
from vrnn_jax.text.words import is_punctuation

_WITHOUT_PAGES = ("html", "markdown", "text")
_FRAME = re.compile(r"[\s|=~+]")  # What tables and rules are drawn with, besides punctuation.


class RevisionCase(NamedTuple):
    """A revision, the two versions that it is from, and in time the model's answers."""

    a: Statements
    b: Statements
    revision: Revision
    languages: Languages = Languages()
    explanations: tuple[Explanation, ...] = ()  # One for each of its questions, or none.
    judged_edits: tuple[PlacedEdit, ...] = ()


def changes_of(case: RevisionCase) -> list[Change]:
    """One change for a pair. Two statements that prove to be no pair are removed and added."""
    if _is_a_pair(case):
        return [weighed(_paired_change(case), case.a, case.b, case.judged_edits)]
    revision = case.revision
    changes = []
    if revision.a:
        removed = Change("removed", SETTINGS.removed, revision.a, None)
        changes.append(_lone_change(removed, revision, _says_something(case.a, revision.a, case.b)))
    if revision.b:
        added = Change("added", SETTINGS.added, None, revision.b)
        changes.append(_lone_change(added, revision, _says_something(case.b, revision.b, case.a)))
    return changes


def _is_a_pair(case: RevisionCase) -> bool:
    revision = case.revision
    if not (revision.a and revision.b):
        return False
    if case.explanations:
        return not (revision.guessed and all(map(_is_unrelated, case.explanations)))
    if revision.questions:
        # A side had nothing to read. Only a row is still the same row then.
        old_excerpt, _ = revision.questions[0]
        if not case.a.cells(old_excerpt.span):
            return False
    return revision.kind is not None


def _is_unrelated(explanation: Explanation) -> bool:
    similarity = explanation.similarity  # Only English has one.
    is_far = similarity is not None and similarity < SETTINGS.least_guess_similarity
    return explanation.verdict == "different" and is_far


def _paired_change(case: RevisionCase) -> Change:
    """It is a rewording only if the whole is the same, and each of its edits is harmless."""
    revision = case.revision
    verdicts = {explanation.verdict for explanation in case.explanations}
    harms = [edit.meaning_changed for edit in case.judged_edits if not edit.is_harmless]
    is_same = verdicts == {"same"} and not harms
    is_different = "different" in verdicts or max(harms, default=0) >= DOUBTFUL
    return Change(
        revision.kind or ("reworded" if is_same else "changed"),
        _meaning_changed(case),
        revision.a,
        revision.b,
        find_edits(case.a, case.b, revision, case.explanations),
        doubtful=not (revision.kind or is_same or is_different),
        section=revision.place.section,
        reason=revision.reason,
        place=revision.place.name,
    )


def _meaning_changed(case: RevisionCase) -> float:
    """The score of a pair: that of its worst question, or of its worst edit."""
    if case.revision.kind == "changed":
        return SETTINGS.certain
    scores = [_score_of(explanation) for explanation in case.explanations]
    # One edit can raise the score to just under that of a sentence with nothing new in it.
    scores += [SETTINGS.removed * edit.meaning_changed for edit in case.judged_edits]
    return round(max(scores, default=0.0), 4)


def _score_of(explanation: Explanation) -> float:
    assert explanation.same_meaning is not None and explanation.entailment
    weight = SETTINGS.news_weight
    return 1 - (1 - weight) * explanation.same_meaning - weight * explanation.entailment.a_to_b


def _lone_change(change: Change, revision: Revision, says_something: bool) -> Change:
    """An addition or a removal in its section. It is only formatting if it says nothing."""
    place = revision.place
    change = replace(change, section=place.section, whole_section=place.is_whole, place=place.name)
    if says_something:
        return change
    return replace(change, kind="formatting", meaning_changed=0.0)


def _says_something(side: Statements, quote: Quote, other: Statements) -> bool:
    """A rule or a table's frame says nothing. Nor does a running head, to a format without pages."""
    if side.block_of(quote.span).role is Role.MARGIN and other.document.format in _WITHOUT_PAGES:
        return False
    if side.code(quote.span) or side.links(quote.span):
        return True
    return not is_punctuation(_FRAME.sub("", side.plain[slice(*quote.span)]))
