"""Builds the judge's pairs for statements. Training and prediction both take this way."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.compare.interface import Statement
from vrnn_jax.compare.retrieval import Encoders, Passage, Retriever, starts_with_pronoun
from vrnn_jax.compare.sources import Sources
from vrnn_jax.compare.windows import PieceStarts, windows
from vrnn_jax.documents.excerpts import Excerpt
from vrnn_jax.judge.interface import Judge, Pair
from vrnn_jax.text.words import word_salience

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

_STATEMENT_PIECES, _CONTEXT_PIECES, _QUESTION_PIECES = 112, 40, 36


class Query(NamedTuple):
    """A statement, or a part of a very long one, with its evidence."""

    statement: Statement
    excerpt: Excerpt
    pair: Pair
    retriever: Retriever
    best: list[Passage]


def encoders_of(engine: "Engine", judge: Judge) -> Encoders:
    return Encoders(
        judge.piece_starts,
        lambda texts: engine.sentence_encoder(texts),  # It is loaded only for a long source.
        partial(word_salience, engine.aligner.encoder),
    )


def _parts(statement: Statement, piece_starts: PieceStarts) -> list[tuple[Excerpt, str]]:
    """Each with its context: how the statement starts, or else the sentence before a pronoun."""

    def opening(text: str) -> str:
        return text[: next(windows(text, (0, len(text)), piece_starts, _CONTEXT_PIECES), (0, 0))[1]]

    own = statement.text.words(statement.number)
    first, *rest = windows(statement.text.plain, statement.span, piece_starts, _STATEMENT_PIECES)
    before = opening(statement.before.strip()) if starts_with_pronoun(own) else ""
    return [(statement.excerpt(first), before)] + [
        (statement.excerpt(x), opening(own)) for x in rest
    ]


def _ending(question: str, piece_starts: PieceStarts) -> str:
    """A long question sets the scene first, and asks last."""
    starts = piece_starts(question)
    if len(starts) <= _QUESTION_PIECES:
        return question
    return " ".join(question[starts[-_QUESTION_PIECES - 1] :].split()[1:])


def queries_for(
    sources: Sources, statements: Sequence[Statement], encoders: Encoders, question: str = ""
) -> list[list[Query]]:
    if not statements:
        return []
    retriever, asked = Retriever(sources, encoders), _ending(question, encoders.piece_starts)
    parts = [_parts(x, encoders.piece_starts) for x in statements]
    found = iter(retriever.retrieve([(x.text, context) for own in parts for x, context in own]))
    return [
        [
            Query(
                statement,
                x,
                Pair(premise, x.prepared(), context, retriever.index, asked),
                retriever,
                best,
            )
            for (x, context), (premise, best) in zip(own, islice(found, len(own)), strict=True)
        ]
        for statement, own in zip(statements, parts, strict=True)
    ]
