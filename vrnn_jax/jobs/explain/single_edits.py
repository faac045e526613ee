"""Judges each edit by itself, in a window of a few words, and in both directions.

In a long sentence the judge overlooks one changed word. So this comes before `diff` calls two
sentences the same, or `explain` two long ones.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import expit

from vrnn_jax.jobs.explain.settings import SETTINGS
from vrnn_jax.models.judge.interface import Calibration, EntailmentPair, Judge
from vrnn_jax.text.function_words import content_words
from vrnn_jax.text.inputs import from_live_text
from vrnn_jax.text.readings import Reading
from vrnn_jax.text.search import has_words, stem, stems_of
from vrnn_jax.text.word_diff import DifferingRun, differing_runs

_SIGNS_FOR_WORDS = frozenset("&%§/-+=<>")  # They may stand in a word's place.
_BREAKS = frozenset(",;:.()")  # A window neither starts nor ends with one.


class LocalEdit(NamedTuple):
    """An edit, with the few words around it."""

    tokens: tuple[list[int], list[int]]  # Those that differ, on each side.
    windows: tuple[str, str]
    is_one_sided: bool  # A content word has come or gone, with nothing in its place.

    @property
    def needs_judging(self) -> bool:
        sizes = [len(window.split()) for window in self.windows]
        return min(sizes) > 0 and max(sizes) <= SETTINGS.longest_window

    @property
    def pairs(self) -> list[EntailmentPair]:
        """What the judge reads: whether each window follows from the other."""
        old, new = self.windows
        return [EntailmentPair(old, from_live_text(new)), EntailmentPair(new, from_live_text(old))]


class JudgedEdit(NamedTuple):
    """An edit, with the chance that it changes the meaning."""

    tokens: tuple[list[int], list[int]]
    meaning_changed: float
    is_harmless: bool


class _EditedSide(NamedTuple):
    """What one of the two texts has of an edit."""

    tokens: list[int]
    changed_words: list[str]
    window_words: list[str]
    window_text: str


def judge_edits(
    judge: Judge | None, texts: Sequence[tuple[Reading, Reading]]
) -> list[list[JudgedEdit]]:
    """The edits of each pair of texts. Of those that are not judged, the one-sided are changes."""
    edits_by_pair = [local_edits(a, b) for a, b in texts]
    logits: dict[tuple[str, str], float] = {}
    if judge:
        distinct = {
            edit.windows: edit
            for edits in edits_by_pair
            for edit in edits
            if edit.needs_judging and _least_harmless(edit, judge.calibration) < 1
        }
        logits = dict(zip(distinct, logits_of(judge, list(distinct.values())), strict=True))

    def judged(edit: LocalEdit) -> JudgedEdit | None:
        if judge and edit.windows in logits:
            harmless = float(expit(logits[edit.windows] + judge.calibration.shift))
            is_harmless = harmless >= _least_harmless(edit, judge.calibration)
            return JudgedEdit(edit.tokens, 1 - harmless, is_harmless)
        if edit.is_one_sided:
            return JudgedEdit(edit.tokens, SETTINGS.one_sided_change, is_harmless=False)
        return None

    return [[verdict for edit in edits if (verdict := judged(edit))] for edits in edits_by_pair]


def _least_harmless(edit: LocalEdit, calibration: Calibration) -> float:
    return calibration.one_sided if edit.is_one_sided else calibration.supported


def logits_of(judge: Judge, edits: Sequence[LocalEdit]) -> list[float]:
    """For each edit, the log-odds that it is harmless.

    Both directions have an equal say. But where a word is only dropped, the rest follows as a
    matter of course, so the more doubtful direction decides.
    """
    scores = judge.score([pair for edit in edits for pair in edit.pairs])
    logits = []
    for edit in edits:
        both = next(scores).logit, next(scores).logit
        logits.append(min(both) if edit.is_one_sided else sum(both) / 2)
    return logits


def local_edits(a: Reading, b: Reading) -> list[LocalEdit]:
    """The edits that turn the words of `a` into those of `b`. Letter case does not count."""
    old_words = [a.words[i].casefold() for i in a.content]
    new_words = [b.words[i].casefold() for i in b.content]
    groups = _grouped_runs(old_words, new_words)
    old_sides = _edited_sides(a, old_words, [[run.old for run in group] for group in groups])
    new_sides = _edited_sides(b, new_words, [[run.new for run in group] for group in groups])
    return [
        LocalEdit(
            (old.tokens, new.tokens), (old.window_text, new.window_text), _is_one_sided(old, new)
        )
        for old, new in zip(old_sides, new_sides, strict=True)
    ]


def _content_stems(words: Sequence[str], run: range) -> set[str]:
    return set(map(stem, content_words([words[i] for i in run])))


def _grouped_runs(old: Sequence[str], new: Sequence[str]) -> list[list[DifferingRun]]:
    """The runs of words that differ, in groups that are each judged as one edit.

    Runs that are near each other are one group. So are words that move, as in a passive, with
    all the runs between their two places.
    """
    runs = differing_runs(old, new)
    differing = sum(len(run.old) + len(run.new) for run in runs)
    if differing > SETTINGS.rewritten_share * (len(old) + len(new)):
        return [runs]
    gone = [_content_stems(old, run.old) for run in runs]
    come = [_content_stems(new, run.new) for run in runs]
    groups: list[list[DifferingRun]] = []
    reach = -1  # The last run that a move ties to the current group.
    for n, run in enumerate(runs):
        is_near = n > 0 and run.old.start - runs[n - 1].old.stop <= SETTINGS.near_tokens
        if n > reach and not is_near:
            groups.append([])
        groups[-1].append(run)
        for later in range(n, len(runs)):
            if gone[n] & come[later] or come[n] & gone[later]:
                reach = max(reach, later)
    return groups


def _edited_sides(
    reading: Reading, words: list[str], groups: Sequence[Sequence[range]]
) -> list[_EditedSide]:
    """One text's side of each edit. `groups` index `words`, which are the reading's content."""
    content = reading.content
    sides = []
    for number, group in enumerate(groups):
        changed = [i for run in group for i in run]
        window = _window(words, groups, number)
        sides.append(
            _EditedSide(
                tokens=[content[i] for i in changed],
                changed_words=[words[i] for i in changed],
                window_words=words[window],
                window_text=reading.part(content[window]).as_text()[0],
            )
        )
    return sides


def _window(words: Sequence[str], groups: Sequence[Sequence[range]], number: int) -> slice:
    """An edit with its context, which stops at the next edit so that both sides have the same."""
    edit_start, edit_stop = groups[number][0].start, groups[number][-1].stop
    earliest = groups[number - 1][-1].stop if number > 0 else 0
    latest = groups[number + 1][0].start if number + 1 < len(groups) else len(words)
    start = max(earliest, edit_start - SETTINGS.context_tokens)
    stop = min(latest, edit_stop + SETTINGS.context_tokens)
    while start < edit_start and words[start] in _BREAKS:
        start += 1
    while stop > edit_stop and words[stop - 1] in _BREAKS:
        stop -= 1
    return slice(start, stop)


def _is_one_sided(old: _EditedSide, new: _EditedSide) -> bool:
    if _letters(old.changed_words) == _letters(new.changed_words):
        return False  # As "web site" and "website".
    return _is_lost(old, new) or _is_lost(new, old)


def _letters(words: Sequence[str]) -> str:
    return "".join(filter(str.isalnum, "".join(words)))


def _is_lost(side: _EditedSide, other: _EditedSide) -> bool:
    """Whether `side` has a content word that `other` lacks, and has no word in the place of."""

    def content(words: Sequence[str]) -> Counter[str]:
        return Counter(stems_of(" ".join(content_words(words))))

    def any_words(words: Sequence[str]) -> Counter[str]:
        return Counter(word for word in words if has_words(word) or set(word) <= _SIGNS_FOR_WORDS)

    lost = content(side.window_words) - content(other.window_words)
    in_its_place = any_words(other.changed_words) - any_words(side.changed_words)
    return bool(lost) and not in_its_place
