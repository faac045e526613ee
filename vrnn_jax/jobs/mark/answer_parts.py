"""Marks the parts of a question apart, each piece of the answer against its own points."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from vrnn_jax.documents.formats.plain import read_plain
from vrnn_jax.documents.languages import statements_in
from vrnn_jax.documents.statements import Statements
from vrnn_jax.jobs.mark.decide import PointDecision
from vrnn_jax.jobs.mark.parts import labelled_pieces
from vrnn_jax.jobs.mark.submissions import Attempt, Reference


class Piece(NamedTuple):
    """An attempt at some of the points, with a piece of the answer."""

    attempt: Attempt
    numbers: list[int]  # Of those points.
    start: int = 0  # Of the piece in the answer.


def pieces_of(attempt: Attempt) -> list[Piece]:
    """One for each part, if the answer has the parts' labels. Otherwise the attempt is whole."""
    answer, points = attempt.submission.answer, attempt.reference.points
    parts = list(dict.fromkeys(point.part for point in points))
    text = answer.document.text
    spans = labelled_pieces(text, list(filter(None, parts)))
    if not spans:
        return [Piece(attempt, list(range(len(points))))]
    pieces = []
    for part in parts:
        start, stop = spans.get(part, (0, 0)) if part else (0, len(text))
        numbers = [number for number, point in enumerate(points) if point.part == part]
        piece = statements_in(read_plain(text[start:stop]), attempt.languages.b)
        submission = attempt.submission._replace(answer=piece)
        pieces.append(Piece(Attempt(submission, _only(attempt.reference, numbers)), numbers, start))
    return pieces


def _only(reference: Reference, numbers: Sequence[int]) -> Reference:
    points = [reference.points[number] for number in numbers]
    live = list(re.sub(r"\S", " ", reference.text.plain))
    for start, stop in (point.span for point in points):
        live[start:stop] = reference.text.plain[start:stop]
    return Reference(Statements(replace(reference.text.document, live="".join(live)), []), points)


def together(
    pieces: Sequence[Piece], decisions: Iterator[list[PointDecision]]
) -> list[PointDecision]:
    """The decisions on an attempt's points, in order. Takes those of each piece from `decisions`."""
    by_number = {}
    for piece in pieces:
        for number, decision in zip(piece.numbers, next(decisions), strict=True):
            if phrase := decision.phrase:
                decision = decision._replace(
                    phrase=(phrase[0] + piece.start, phrase[1] + piece.start)
                )
            by_number[number] = decision
    decided = [by_number[number] for number in sorted(by_number)]
    return _doubting_the_order(pieces[0].attempt, decided) if len(pieces) == 1 else decided


def _doubting_the_order(attempt: Attempt, decisions: list[PointDecision]) -> list[PointDecision]:
    """Without labels, only their order says which words are for which part."""
    given = [
        (number, point.part, decision.phrase)
        for number, (point, decision) in enumerate(
            zip(attempt.reference.points, decisions, strict=True)
        )
        if point.part and decision.verdict == "given" and decision.phrase
    ]
    swapped = {
        number
        for (first, part, phrase), (second, later_part, later_phrase) in combinations(given, 2)
        if part != later_part and later_phrase[1] <= phrase[0]
        for number in (first, second)
    }
    return [
        decision._replace(needs_review=True) if number in swapped else decision
        for number, decision in enumerate(decisions)
    ]
