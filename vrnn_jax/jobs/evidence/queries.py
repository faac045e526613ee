"""Builds the judge's pairs for statements. Training and prediction both take this way."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.documents.excerpts import Excerpt
from vrnn_jax.jobs.evidence.retrieval import Encoders, Retriever, Sought, SourcePassage
from vrnn_jax.jobs.evidence.settings import SETTINGS
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.jobs.evidence.statement import Statement
from vrnn_jax.jobs.evidence.windows import PieceStarts, windows
from vrnn_jax.jobs.evidence.workings import Working, workings_for
from vrnn_jax.models.judge.interface import EntailmentPair, Judge
from vrnn_jax.text.language import current_languages, is_english
from vrnn_jax.text.pronouns import has_pronoun
from vrnn_jax.text.words import salience_by_length, word_salience

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine


class Query(NamedTuple):
    """A statement, or a part of a very long one, with its evidence."""

    statement: Statement
    excerpt: Excerpt
    pair: EntailmentPair
    retriever: Retriever
    best: list[SourcePassage]
    widened: Callable[[], str]  # The premise with more of the sources, where they have more.
    workings: tuple[Working, ...] = ()  # With which both premises end.

    @property
    def wide_pair(self) -> EntailmentPair:
        return self.pair._replace(premise=self.widened() + _in_words(self.workings))


def encoders_of(engine: "Engine", judge: Judge) -> Encoders:
    english_salience = partial(word_salience, engine.aligner.encoder)
    return Encoders(
        judge.piece_starts,
        engine.search_vectors,
        lambda words: english_salience(words) if is_english() else salience_by_length(words),
    )


def queries_for(
    sources: Sources, statements: Sequence[Statement], encoders: Encoders, shared_question: str = ""
) -> list[list[Query]]:
    """For each statement, a query for each of its parts.

    `shared_question` is one that the sources and the statements both answer, as in marking.
    """
    if not statements:
        return []
    piece_starts = encoders.piece_starts
    reader = piece_starts, current_languages()
    if reader not in sources.retrievers:
        sources.retrievers[reader] = Retriever(sources, encoders)
    retriever = sources.retrievers[reader]
    shared_question = _ending(shared_question, piece_starts)

    parts = [
        (number, part, Sought(part.text, context, statement.question))
        for number, statement in enumerate(statements)
        for part, context in _parts(statement, piece_starts)
    ]
    retrieved = retriever.retrieve([sought for _, _, sought in parts])
    queries: list[list[Query]] = [[] for _ in statements]
    for (number, part, sought), (premise, best, wide) in zip(parts, retrieved, strict=True):
        pair = EntailmentPair(
            premise,
            part.prepared(),
            context=f"{_ending(sought.question, piece_starts)} {sought.context}".strip(),
            source_stems=retriever.index,
            question=shared_question,
            key_passages=[retriever.excerpt(passage).text for passage in best],
            whole_text=statements[number].text.plain,
        )
        queries[number].append(Query(statements[number], part, pair, retriever, best, wide))
    return queries


def claim_queries(
    sources: Sources, claims: Sequence[Statement], encoders: Encoders
) -> list[list[Query]]:
    """As `queries_for`, with the claims' figures worked out at the end of each premise."""
    return [list(map(_with_workings, parts)) for parts in queries_for(sources, claims, encoders)]


def _parts(statement: Statement, piece_starts: PieceStarts) -> list[tuple[Excerpt, str]]:
    """Its parts, each with a context: how the statement starts, or the sentence before a pronoun."""

    def opening(text: str) -> str:
        spans = windows(text, (0, len(text)), piece_starts, SETTINGS.context_pieces)
        _, stop = next(spans, (0, 0))
        return text[:stop]

    words = statement.text.words(statement.number)
    first, *rest = windows(
        statement.text.plain, statement.span, piece_starts, SETTINGS.statement_pieces
    )
    # In another language there is no list of pronouns, and a verb's ending may do their work.
    may_look_back = has_pronoun(words) or not is_english()
    before = opening(statement.before.strip()) if may_look_back else ""
    later = [(statement.excerpt(span), opening(words)) for span in rest]
    return [(statement.excerpt(first), before), *later]


def _ending(question: str, piece_starts: PieceStarts) -> str:
    """As many of the question's last words as the judge has room for."""
    starts = piece_starts(question)
    if len(starts) <= SETTINGS.question_pieces:
        return question
    return " ".join(question[starts[-SETTINGS.question_pieces - 1] :].split()[1:])


def _in_words(workings: Sequence[Working]) -> str:
    return "".join(f"\n\n{working.in_words}" for working in workings)


def _with_workings(query: Query) -> Query:
    passages = [query.retriever.excerpt(passage).text for passage in sorted(query.best)]
    question, premise = query.statement.question, query.pair.premise
    workings = workings_for(query.excerpt.text, [*passages, question], f"{premise}\n{question}")
    return query._replace(
        pair=query.pair._replace(premise=premise + _in_words(workings)),
        workings=workings,
    )
