"""The explain job: which phrases of two short texts match, and what differs."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from vrnn_jax.decode.links import Decoding
from vrnn_jax.errors import ConfigError, InputError
from vrnn_jax.explanation import Chunk, Explanation, Link, Meta, RowError, Sides, Text
from vrnn_jax.jobs.blocks import Checked, in_blocks, readable
from vrnn_jax.jobs.differences import coverage, differences, summarise
from vrnn_jax.readers.rows import Row
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.words import is_punctuation
from vrnn_jax.types import Sentence

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Compared, Engine


class Analysed(NamedTuple):
    """A result, and the tokens behind it."""

    explanation: Explanation
    a: Sentence = Sentence(())
    b: Sentence = Sentence(())


def analyse(engine: "Engine", rows: Iterable[Row], threshold: float | None) -> Iterator[Analysed]:
    """Checks the arguments now, and then streams the rows in blocks."""
    decoding = engine.aligner.decoding
    if threshold is not None:
        if not 0 < threshold < 1:
            raise ConfigError(f"threshold={threshold} must be above 0 and below 1")
        decoding = decoding._replace(link=threshold)
    return (x for block in in_blocks(rows) for x in _explain_block(engine, block, decoding))


def _explain_block(
    engine: "Engine", block: list[Checked], decoding: Decoding
) -> Iterator[Analysed]:
    results = engine.compare(readable(block), decoding)
    for row, texts in block:
        known: dict[str, Any] = {"model": engine.name, "id": row.id, "meta": Meta(row.meta)}
        found = texts if isinstance(texts, InputError) else next(results)
        if isinstance(texts, InputError) or isinstance(found, InputError):
            yield Analysed(Explanation(**known, error=RowError(row.line, str(found))))
        else:
            described = _describe(texts, found, decoding)
            yield Analysed(Explanation(**known, **described), found.a, found.b)


def _text(prepared: Prepared, sentence: Sentence) -> Text:
    offsets = prepared.tokenized.offsets
    spans = ((offsets[start][0], offsets[stop - 1][1]) for start, stop in sentence.chunks)
    return Text(
        prepared.text,
        tuple(Chunk(prepared.text[start:stop], (start, stop)) for start, stop in spans),
    )


def _describe(
    texts: tuple[Prepared, Prepared],
    found: "Compared",
    decoding: Decoding,
) -> dict[str, Any]:
    sentences = found.a, found.b
    a, b = map(_text, texts, sentences)
    links = tuple(
        Link(g.a, g.b, g.type, g.tags, g.score, round(g.confidence(decoding), 3))
        for g in found.groups
    )
    covered, left = [], []
    for sentence, matched in zip(
        sentences, ([(x.a, x) for x in links], [(x.b, x) for x in links]), strict=True
    ):
        words = [
            sum(not is_punctuation(token) for token in sentence.tokens[i:j])
            for i, j in sentence.chunks
        ]
        covered.append(coverage(words, matched))
        left.append(
            tuple(sorted(set(range(len(words))).difference(*(chunks for chunks, _ in matched))))
        )
    unaligned = Sides(*left)
    return {
        "similarity": round(found.grid.similarity or 0.0, 2), "coverage": Sides(*covered), "a": a, "b": b,
        "links": links, "unaligned": unaligned, "differences": differences(a, b, links, unaligned),
        "summary": summarise(a, b, links, unaligned),
        "probabilities": tuple(map(tuple, found.grid.links.astype(float).round(4).tolist())),
    }  # fmt: skip
