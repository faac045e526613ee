"""A point with its accepted and rejected wordings. Each is ruled on, or judged, as a point of its own."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from vrnn_jax.documents.formats.plain import read_plain
from vrnn_jax.documents.model import JOINER
from vrnn_jax.documents.statements import Statements, statements
from vrnn_jax.jobs.mark.exact.ruling import Ruling, Setting
from vrnn_jax.jobs.mark.exact.rulings import gives_rejected, rule_on
from vrnn_jax.jobs.mark.findings import PointFinding, unpunctuated
from vrnn_jax.jobs.mark.points import KeyPoint, clauses, without_asides
from vrnn_jax.jobs.mark.rejection import uses_wording
from vrnn_jax.jobs.mark.submissions import Attempt, Reference
from vrnn_jax.text.alike import reads_alike
from vrnn_jax.text.function_words import content_words
from vrnn_jax.text.language import is_english
from vrnn_jax.text.search import stems_of, words_of
from vrnn_jax.text.spans import Span

_BARE_VALUE = re.compile(r"[^\w\s]?\d[\d.,/]* ?\S*")  # With its unit, if it has one.

FindingsOf = Callable[[Attempt], Sequence[PointFinding]]


class PointRulings(NamedTuple):
    """What the rules say of one key point in an answer, before any judge is asked."""

    as_written: Ruling | None
    accepted: dict[str, Ruling | None]
    rejected_in_words: list[str]  # The rejected wordings that are no values or formulas.
    gives_rejected: bool  # One of the others, or a clause that is a rejected wording to the letter.
    uses_rejected: bool  # It has one among its other words.
    is_mentioned: bool


class PointCase(NamedTuple):
    """All that is known of one key point in an answer."""

    rulings: PointRulings
    as_written: PointFinding
    accepted: list[PointFinding]
    rejected: list[PointFinding]
    accepted_clause: Span | None  # Of the answer, if one is an accepted wording to the letter.


def rulings_on(attempt: Attempt) -> list[PointRulings]:
    submission, reference = attempt
    answer, question = submission.answer, submission.question
    texts = [reference.text.live(point.span) for point in reference.points]
    said = answer.plain.replace(JOINER, " ")
    right = [*texts, *(wording for point in reference.points for wording in point.accept)]
    rulings = []
    for number, (point, text) in enumerate(zip(reference.points, texts, strict=True)):
        setting = Setting(question, (*texts[:number], *texts[number + 1 :]))
        as_written, *accepted = rule_on([text, *point.accept], said, setting)
        if not is_english() and not _BARE_VALUE.fullmatch(said.strip()):
            # The rules know only the English words that deny a value, or make it a bound.
            as_written, *accepted = (
                x and x._replace(may_be_misread=True) for x in (as_written, *accepted)
            )
        exact = {wording: gives_rejected(wording, said, setting) for wording in point.reject}
        in_words = [wording for wording, is_given in exact.items() if is_given is None]
        rulings.append(
            PointRulings(
                as_written,
                dict(zip(point.accept, accepted, strict=True)),
                in_words,
                any(exact.values()) or _clause_saying(answer, in_words) is not None,
                any(uses_wording(said, wording, text, right) for wording in in_words),
                _mentions(said, text, setting),
            )
        )
    return rulings


def for_the_judge(attempt: Attempt, rulings: Sequence[PointRulings]) -> Iterator[Attempt]:
    """Every attempt whose findings `gather` will ask for."""
    if any(_needs_judge(point.as_written) for point in rulings):
        yield attempt
    for point, ruled in zip(attempt.reference.points, rulings, strict=True):
        for wording, ruling in ruled.accepted.items():
            if _needs_judge(ruling):
                yield _against(attempt, wording)
        for wording in ruled.rejected_in_words:
            yield _against(attempt, wording)
            yield _point_against(attempt, point, wording)


def gather(
    attempt: Attempt, rulings: Sequence[PointRulings], findings_of: FindingsOf
) -> list[PointCase]:
    """One case for each key point."""

    def finding(ruling: Ruling | None, judged: Attempt, number: int = 0) -> PointFinding:
        return _with_ruling(findings_of(judged)[number] if _needs_judge(ruling) else None, ruling)

    cases = []
    for number, (point, ruled) in enumerate(zip(attempt.reference.points, rulings, strict=True)):
        accepted = [
            finding(ruling, _against(attempt, wording))
            for wording, ruling in ruled.accepted.items()
        ]
        # A wording that the point itself implies is only too vague, and is in every right answer.
        rejected = [
            findings_of(_against(attempt, wording))[0]
            for wording in ruled.rejected_in_words
            if not findings_of(_point_against(attempt, point, wording))[0].is_met
        ]
        in_words = [wording for wording, ruling in ruled.accepted.items() if _needs_judge(ruling)]
        literal = _clause_saying(attempt.submission.answer, in_words)
        as_written = finding(ruled.as_written, attempt, number)
        cases.append(PointCase(ruled, as_written, accepted, rejected, literal))
    return cases


def _needs_judge(ruling: Ruling | None) -> bool:
    return ruling is None or ruling.needs_judge


def _with_ruling(judged: PointFinding | None, ruling: Ruling | None) -> PointFinding:
    """A rule's word stands. The judge can only put it in doubt."""
    if ruling is None or ruling.is_met is None:
        assert judged
        return judged._replace(is_doubtful=True) if ruling else judged
    is_disputed = judged is not None and judged.is_met != ruling.is_met
    return PointFinding(
        float(ruling.is_met),
        ruling.is_met,
        ruling.clashes,
        ruling.is_doubtful or is_disputed,
        ruling.phrase,
        is_by_rule=True,
    )


def _mentions(answer: str, point: str, setting: Setting) -> bool:
    """Whether the answer has a word that is this point's own, and not every point's subject."""
    shared = [*setting.other_points, setting.question] if setting.other_points else []
    own = set(stems_of(" ".join(content_words(words_of(without_asides(point))))))
    return not (own - set(stems_of(" ".join(shared)))).isdisjoint(stems_of(answer))


@lru_cache(1024)
def _as_reference(wording: str) -> Reference:
    return Reference(Statements(read_plain(wording), []), [KeyPoint((0, len(wording)))])


def _against(attempt: Attempt, wording: str) -> Attempt:
    return attempt._replace(reference=_as_reference(wording))


def _point_against(attempt: Attempt, point: KeyPoint, wording: str) -> Attempt:
    """With the point itself in place of the answer."""
    itself = statements(read_plain(attempt.reference.text.live(point.span)))
    return Attempt(attempt.submission._replace(answer=itself), _as_reference(wording))


def _clause_saying(answer: Statements, wordings: Sequence[str]) -> Span | None:
    """The whole answer or a clause of it, if that is one of the wordings."""
    if not wordings:
        return None
    for span in [(0, len(answer.plain)), *clauses(answer.plain)]:
        clause = unpunctuated(answer.live(span)).replace('"', "'")
        if any(reads_alike(clause, unpunctuated(wording)) for wording in wordings):
            return span
    return None
