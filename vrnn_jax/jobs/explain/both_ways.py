"""The verdict on two texts in another language: they are the same if each supports the other.

The reviewer knows only English, so here the judge decides alone, as it does in `check`.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from vrnn_jax.documents.model import Block, Document
from vrnn_jax.documents.statements import Statements
from vrnn_jax.jobs.evidence.queries import Query, queries_for
from vrnn_jax.jobs.evidence.retrieval import Encoders
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.jobs.evidence.statement import Statement
from vrnn_jax.models.judge.interface import Calibration, Judge, Scores
from vrnn_jax.models.reviewer.opinions import (
    Opinion,
    ReviewSettings,
    evident_opinion,
    respect_conflicts,
)
from vrnn_jax.text.alike import Likeness, likeness, readings
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.search import has_words


def thresholds_of(calibration: Calibration) -> ReviewSettings:
    """The judge's thresholds, in the place of the reviewer's."""
    return ReviewSettings(same=calibration.supported, different=calibration.faulty, insists=False)


def _as_statements(text: Prepared) -> Statements:
    """Its sentences, with its tokens in their places and nothing between them."""
    tokens, offsets, sentences = text.tokenized
    characters = [" "] * len(text.text)
    for token, (start, stop) in zip(tokens, offsets, strict=True):
        characters[start:stop] = token
    live = "".join(characters)
    spans = [(offsets[start][0], offsets[stop - 1][1]) for start, stop in sentences]
    return Statements(Document(live, live, (Block((0, len(live))),)), spans)


def _one_way_queries(source: Prepared, text: Prepared, encoders: Encoders) -> list[Query]:
    """What the judge is asked about whether `source` supports `text`. Nothing, if it has no words."""
    sources, said = Sources([_as_statements(source)]), _as_statements(text)
    numbers = (n for n in range(len(said.spans)) if sources.places and has_words(said.words(n)))
    statements = [Statement(said, number, ()) for number in numbers]
    return [query for parts in queries_for(sources, statements, encoders) for query in parts]


def _blame(text: Prepared, queries: Sequence[Query], scores: Sequence[Scores]) -> np.ndarray:
    """For each of the text's tokens."""
    starts = [start for start, _ in text.tokenized.offsets]
    blame = np.zeros(len(starts))
    for query, of_query in zip(queries, scores, strict=True):
        for span, chance in zip(
            query.pair.statement.tokenized.offsets, of_query.blame, strict=True
        ):
            start, stop = query.excerpt.in_document(*span)
            blame[bisect_left(starts, start) : bisect_left(starts, stop)] = chance
    return blame


def opinions(
    judge: Judge, encoders: Encoders, pairs: Sequence[tuple[Prepared, Prepared]]
) -> Iterator[Opinion]:
    likenesses = [likeness(a, b) for a, b in pairs]
    asked = {
        number: (_one_way_queries(b, a, encoders), _one_way_queries(a, b, encoders))
        for number, (a, b) in enumerate(pairs)
        if likenesses[number] is Likeness.UNSETTLED
    }
    calibration = judge.calibration
    scores = judge.score([x.pair for sides in asked.values() for side in sides for x in side])
    for number, texts in enumerate(pairs):
        read = readings(*texts)
        if number not in asked:
            yield evident_opinion(*read, likenesses[number] is Likeness.IDENTICAL)
            continue
        blame, follows = [], []
        for text, queries in zip(texts, asked[number], strict=True):
            of_side = list(islice(scores, len(queries)))
            blame.append(_blame(text, queries, of_side))
            supports = map(calibration.support, of_side)
            follows.append(min(supports, default=calibration.middle_of_doubt))
        no_links = np.zeros((len(blame[0]), len(blame[1])), np.float32)
        opinion = Opinion(no_links, (blame[0], blame[1]), (follows[0], follows[1]), min(follows))
        yield respect_conflicts(opinion, *read)
