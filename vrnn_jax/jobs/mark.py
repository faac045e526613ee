"""The mark job: which key points of a reference does an answer give?"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vrnn_jax.decode.opinions import Marking, log_odds
from vrnn_jax.documents.warnings import announced, warnings_of
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.credit import SIGNS, Attempt, Findings, examine
from vrnn_jax.jobs.scripts import Script, read_script
from vrnn_jax.jobs.summary import quoted
from vrnn_jax.readers.rows import Row
from vrnn_jax.results.marks import Mark, Point
from vrnn_jax.text.alike import reads_alike
from vrnn_jax.text.search import words_of
from vrnn_jax.types import Span

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

# Enough for a point, in an answer that is likely right as a whole.
_BENEFIT_OF_DOUBT = log_odds(0.35)
_OF_THE_POINT_ITSELF = {"entailed": 0.5, "covered": 1.0}
_PLAINLY_CONTRADICTED = log_odds(0.98) / 3
_RULED_OUT, _CERTAIN = log_odds(0.08), 20.0
# People's "incorrect" takes in answers that are partly right, so a chance is worth more than itself.
_GENEROSITY = 1.5
_TRICKS = {
    "echo": "It only repeats the question.",
    "heap": "It lists keywords without connecting them.",
}


class Assessment(NamedTuple):
    """For each key point."""

    given: np.ndarray  # Log-odds.
    contradicted: np.ndarray  # Log-odds, less those from which it is called so.
    phrases: Sequence[Span | None]
    trick: str | None = None

    def margin(self, weights: np.ndarray) -> float:
        """From 0 on, the answer is correct."""
        weakest = self.given[weights > 0].min() - _BENEFIT_OF_DOUBT
        return float(min(np.average(self.given, weights=weights), weakest))


def assess(found: Findings, marking: Marking) -> Assessment:
    sign = dict(zip(SIGNS, found.signs.T, strict=True))
    given = found.signs @ [marking.weights[name] for name in SIGNS] + found.gists @ marking.gist
    # Labels are of whole answers, so the fit says too little of which point earned the credit.
    own = sum(weight * sign[name] for name, weight in _OF_THE_POINT_ITSELF.items())
    given += own - np.mean(own)
    contradicted = found.signs @ [marking.contradiction[name] for name in SIGNS]
    if found.trick:
        given, contradicted = np.minimum(given, _RULED_OUT), np.minimum(contradicted, -1)
        return Assessment(given, contradicted, found.phrases, found.trick)
    given = np.where(sign["contradicted"] > _PLAINLY_CONTRADICTED, np.minimum(given, -1), given)
    given = np.where(found.reversed, np.minimum(given, _RULED_OUT), given)
    return Assessment(
        given, np.where(found.reversed, np.maximum(contradicted, 0), contradicted), found.phrases
    )


def point_weights(attempt: Attempt) -> np.ndarray:
    return np.array([point.weight for point in attempt.reference.points])


def _unpunctuated(text: str) -> str:
    """Pupils leave out commas and stops, and lose no marks for that."""
    return re.sub(r"[.,;!]+(?=\s|$)", " ", text)


def evident(attempt: Attempt) -> Assessment | None:
    """Of a blank answer, or of the reference itself."""
    answer, count = attempt.script.answer.plain, len(attempt.reference.points)
    never = np.full(count, -_CERTAIN)
    if not words_of(answer):
        return Assessment(never, never, [None] * count)
    if not reads_alike(*(_unpunctuated(x) for x in (answer, attempt.reference.text.plain))):
        return None
    same_places = answer == attempt.reference.text.plain
    return Assessment(
        -never, never, [x.span if same_places else None for x in attempt.reference.points]
    )


def mark_rows(engine: "Engine", rows: Iterable[Row], question: str | None = None) -> Iterator[Mark]:
    marking = engine.require_marking()

    def plan(row: Row) -> tuple[Script, list[Attempt]]:
        script = read_script(row if question is None else row._replace(question=question))
        return script, [Attempt(script, reference) for reference in script.references]

    def answer(attempts: Sequence[Attempt]) -> list[Assessment]:
        known = list(map(evident, attempts))
        found = examine(engine, [x for x, own in zip(attempts, known, strict=True) if not own])
        return [own or assess(next(found), marking) for own in known]

    def finish(blank: Mark, script: Script, assessments: list[Assessment]) -> Mark:
        marks = (
            _concluded(
                replace(blank, reference=n), Attempt(script, script.references[n]), x, marking
            )
            for n, x in enumerate(assessments)
        )
        return max(marks, key=lambda x: (x.verdict == "correct", x.mark))

    return answered_in_batches(
        Mark(model=engine.name), rows, plan, answer, finish, "marking", "answers"
    )


def _points(attempt: Attempt, found: Assessment) -> Iterator[Point]:
    answer, likely_right = (
        attempt.script.answer,
        np.average(found.given, weights=point_weights(attempt)) >= 0,
    )
    for point, given, contradicted, phrase in zip(
        attempt.reference.points, *found[:3], strict=True
    ):
        credit = 1 - (1 + np.exp(given)) ** -_GENEROSITY
        if given >= (_BENEFIT_OF_DOUBT if likely_right else 0):
            verdict = "given"
        elif contradicted >= 0:
            verdict, credit = "contradicted", credit / 2
        else:
            verdict, phrase = "missed", None
        if verdict != "missed" and not phrase:
            phrase = answer.spans[0][0], answer.spans[-1][1]
        yield Point(
            **vars(attempt.reference.text.quote(*point.span)),
            verdict=verdict,
            b=phrase and answer.quote(*phrase),
            weight=point.weight,
            credit=round(float(credit), 3),
        )


def _feedback(points: Sequence[Point]) -> str:
    given = sum(x.verdict == "given" for x in points)
    if given == len(points):
        return "It gives every key point." if given > 1 else "It gives the key point."
    sentences = [f"It gives {given} of {len(points)} key points."] * bool(given)
    for verdict, verb in (("contradicted", "contradicts"), ("missed", "misses")):
        if listed := " and ".join(quoted(x.text) for x in points if x.verdict == verdict):
            sentences.append(f"It {verb} {listed}.")
    return " ".join(sentences)


def _concluded(blank: Mark, attempt: Attempt, found: Assessment, marking: Marking) -> Mark:
    script, weights, points = attempt.script, point_weights(attempt), tuple(_points(attempt, found))
    verdicts = {x.verdict for x in points if x.weight}
    if "contradicted" in verdicts:
        verdict = "contradictory"
    else:
        verdict = (
            "correct"
            if verdicts == {"given"}
            else "partial"
            if "given" in verdicts
            else "incorrect"
        )
    is_blank = not script.answer.document.text.strip()
    return replace(
        blank,
        mark=round(float(np.average([x.credit for x in points], weights=weights)), 3),
        verdict=verdict,
        needs_review=found.trick == "heap" or abs(found.margin(weights)) < marking.doubt,
        feedback="The answer is blank."
        if is_blank
        else _TRICKS.get(found.trick or "") or _feedback(points),
        points=points,
        references=tuple(x.text.original for x in script.references),
        question=script.question or None,
        b=script.answer.original,
        warnings=announced(_warnings(script)),
    )


def _warnings(script: Script) -> Iterator[str]:
    for reference in script.references:
        yield from warnings_of(reference.text.document, "the reference")
    yield from warnings_of(script.answer.document, "the answer")
