"""Turns marked answers into training pairs, by the way that `mark` itself takes."""

from collections.abc import Iterable, Iterator, Mapping
from random import Random
from typing import NamedTuple

import numpy as np

from vrnn_jax.documents.rows.labelled import LabelledRow
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.evidence.retrieval import Encoders
from vrnn_jax.jobs.mark.findings import evident, point_queries
from vrnn_jax.jobs.mark.points import KeyPoint
from vrnn_jax.jobs.mark.submissions import Attempt, read_submission
from vrnn_jax.models.judge.encoding import encode
from vrnn_jax.text.language import reading_in
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.text.search import word_overlap
from vrnn_jax.training.data.claims import Relation
from vrnn_jax.training.data.key_points import MarkedAnswer
from vrnn_jax.training.judge.pairs import TrainingPair

_AS_A_WHOLE = 0.5  # The share of references of several points that are learned from as one.


class LabelledPoints(NamedTuple):
    attempt: Attempt
    relations: Mapping[int, Relation]  # By the numbers of the points whose label is known.


def from_marked_answer(answer: MarkedAnswer) -> LabelledPoints:
    row = Row("", 0, answer.reference, answer.text, question=answer.question)
    [attempt] = read_submission(row).attempts()
    return LabelledPoints(attempt, dict(enumerate(answer.relations)))


def _coverage(attempt: Attempt) -> list[float]:
    """For each key point, the share of its words that the answer has."""
    answer = attempt.submission.answer.plain
    reference, points, _ = attempt.reference
    return [word_overlap(answer, reference.plain[slice(*point.span)]) for point in points]


def from_labelled_row(labelled: LabelledRow, rng: Random) -> LabelledPoints:
    """Guesses at the points that an answer gives, from its mark as a whole.

    A wrong answer surely fails the whole reference, and very likely the point whose words it has
    least. A right one is asked about in the same two ways, so that the form tells nothing.
    """
    attempt = max(read_submission(labelled.row).attempts(), key=lambda one: np.mean(_coverage(one)))
    points = attempt.reference.points
    value = labelled.value or 0
    fault: Relation = "contradiction" if labelled.label == "contradictory" else "neutral"
    by_coverage = np.argsort(_coverage(attempt), kind="stable").tolist()
    if 0 < value < 1:
        missed = by_coverage[: len(points) - round(value * len(points))]
        return LabelledPoints(
            attempt, {n: fault if n in missed else "entailment" for n in by_coverage}
        )
    relation: Relation = "entailment" if value else fault
    if rng.random() < _AS_A_WHOLE:
        whole = KeyPoint((points[0].span[0], points[-1].span[1]))
        reference = attempt.reference._replace(points=[whole])
        return LabelledPoints(attempt._replace(reference=reference), {0: relation})
    point = rng.choice(by_coverage) if value else by_coverage[0]
    return LabelledPoints(attempt, {point: relation})


def point_pairs(
    files: Checkpoint, encoders: Encoders, labelled: Iterable[LabelledPoints]
) -> Iterator[TrainingPair]:
    """A pair for each labelled point. Evident answers have none, since the judge is never asked about them."""
    for attempt, relations in labelled:
        with reading_in(attempt.languages):
            points = [] if evident(attempt) else point_queries(attempt, encoders)
            pairs = [
                TrainingPair.without_spans(encode(files, part.pair), relations[number])
                for number, parts in enumerate(points)
                if number in relations and (len(parts) == 1 or relations[number] == "entailment")
                for part in parts
            ]
        yield from pairs
