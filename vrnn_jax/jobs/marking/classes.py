"""Adds up a class's marks: which key points were missed or contradicted, and in what words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from vrnn_jax.results.marks import POINT_VERDICTS, Mark
from vrnn_jax.text.search import stems_of


class Wording(NamedTuple):
    text: str
    answers: list[int]  # Numbers from 1, in the order of the input.


class PointTally(NamedTuple):
    text: str
    counts: Counter[str]  # By verdict.
    wordings: dict[str, list[Wording]]  # By verdict, the commonest first.


class QuestionTally(NamedTuple):
    title: str
    answers: int
    mean: float
    to_review: int
    points: list[PointTally]  # The least often given first.


def tally_class(results: Iterable[Mark]) -> list[QuestionTally]:
    by_question = defaultdict[object, list[tuple[int, Mark]]](list)
    for number, result in enumerate(results, 1):
        if not result.error:
            by_question[result.question, result.references].append((number, result))
    return list(map(_tally_question, by_question.values()))


def _tally_question(numbered: list[tuple[int, Mark]]) -> QuestionTally:
    said = defaultdict[str, list[tuple[str, str, int]]](list)
    for number, result in numbered:
        for point in result.points:
            phrase = point.b.text if point.b else result.b.text.strip()
            said[point.text].append((point.verdict, phrase, number))
    points = [_tally_point(text, own) for text, own in said.items()]
    marks = [result for _, result in numbered]
    return QuestionTally(
        marks[0].question or marks[0].references[0].text,
        len(marks),
        fmean(result.mark or 0 for result in marks),
        sum(result.needs_review for result in marks),
        sorted(
            points, key=lambda x: (x.counts["given"] - x.counts.total(), -x.counts["contradicted"])
        ),
    )


def _tally_point(text: str, said: list[tuple[str, str, int]]) -> PointTally:
    """Phrases that differ only in case, punctuation or endings are one wording."""
    groups: dict[str, dict[tuple[str, ...], Wording]] = {x: {} for x in POINT_VERDICTS[::-1]}
    for verdict, phrase, number in said:
        alike = groups[verdict].setdefault(tuple(stems_of(phrase)), Wording(phrase, []))
        alike.answers.append(number)
    wordings = {
        verdict: sorted(own.values(), key=lambda x: -len(x.answers))
        for verdict, own in groups.items()
        if own
    }
    return PointTally(text, Counter(verdict for verdict, _, _ in said), wordings)
