"""Aligns statements with passages of their evidence, to find the phrases that answer each other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vrnn_jax.jobs.evidence.queries import Query
from vrnn_jax.results.errors import InputError
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.language import is_english
from vrnn_jax.text.sentence import Sentence
from vrnn_jax.text.spans import Span

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Compared, Engine


def align(engine: "Engine", pairs: Sequence[tuple[Prepared, Prepared]]) -> list["Compared"]:
    """The chunks and links of each (passage, statement)."""
    alignments = []
    for alignment in engine.compare(pairs, review=False) if pairs else ():
        assert not isinstance(alignment, InputError)  # Only a user's own chunks can be refused.
        alignments.append(alignment)
    return alignments


def chunks_span(text: Prepared, sentence: Sentence, chunks: Sequence[int]) -> Span:
    """The characters from the first of `chunks` to the last."""
    first, stop = sentence.chunks[min(chunks)][0], sentence.chunks[max(chunks)][1]
    return text.tokenized.offsets[first][0], text.tokenized.offsets[stop - 1][1]


def matching_phrases(engine: "Engine", queries: Sequence[Query]) -> list[Span]:
    """For each query, the part of its best passage that is linked to it; or all, if none is.

    The aligner links only English.
    """
    excerpts = [query.retriever.excerpt(query.best[0]) for query in queries]
    if not is_english():
        return [excerpt.span for excerpt in excerpts]
    pairs = [
        (excerpt.prepared(), query.pair.statement)
        for excerpt, query in zip(excerpts, queries, strict=True)
    ]
    phrases = []
    for excerpt, (passage, _), alignment in zip(excerpts, pairs, align(engine, pairs), strict=True):
        if linked := [chunk for link in alignment.groups for chunk in link.a]:
            phrases.append(excerpt.in_document(*chunks_span(passage, alignment.a, linked)))
        else:
            phrases.append(excerpt.span)
    return phrases
