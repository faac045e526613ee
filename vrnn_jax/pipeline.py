"""From texts to explanations."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from vrnn_jax.aligner import Aligner, Alignment
from vrnn_jax.corpus.rows import Row
from vrnn_jax.decode.links import Decoding
from vrnn_jax.decode.passages import Passage, join
from vrnn_jax.errors import ConfigError, InputError
from vrnn_jax.explanation import Chunk, Explanation, Link, Meta, RowError, Sides, Text
from vrnn_jax.render.summary import coverage, differences, summarise
from vrnn_jax.syntax import shipped_parser
from vrnn_jax.text.inputs import Prepared, mostly_latin, prepare
from vrnn_jax.text.words import is_punctuation
from vrnn_jax.types import Sentence, spans_from_starts

_FIRST_BLOCK, _BLOCK = 32, 2048  # Results start soon, and then batches are full.
_BLOCK_TOKENS = 40_000
_LONGEST_CHUNK = 16


class Analysed(NamedTuple):
    """A result, and the tokens behind it."""

    explanation: Explanation
    a: Sentence = Sentence(())
    b: Sentence = Sentence(())


def analyse(
    name: str, aligner: Aligner, rows: Iterable[Row], threshold: float | None
) -> Iterator[Analysed]:
    """Checks the arguments now, and then streams the rows in blocks."""
    if threshold is not None and not 0 < threshold < 1:
        raise ConfigError(f"--threshold={threshold} must be above 0 and below 1")
    decoding = aligner.decoding if threshold is None else aligner.decoding._replace(link=threshold)
    return (
        result
        for block in _blocks(rows)
        for result in _explain_block(name, aligner, block, decoding)
    )


_Checked = tuple[Row, tuple[Prepared, Prepared] | str]


def _checked(row: Row) -> _Checked:
    try:
        texts = row.problem or (prepare(row.a, "a"), prepare(row.b, "b"))
    except InputError as error:
        return row, str(error)
    if not isinstance(texts, str) and not all(mostly_latin(side.text) for side in texts):
        message = "a text is mostly not in Latin script. The models are English, so its result means little."
        warnings.warn(message, stacklevel=1)
    return row, texts


def _blocks(rows: Iterable[Row]) -> Iterator[list[_Checked]]:
    checked, size = map(_checked, rows), _FIRST_BLOCK
    while True:
        block, tokens = [], 0
        for row, texts in islice(checked, size):
            block.append((row, texts))
            tokens += (
                0 if isinstance(texts, str) else sum(len(side.tokenized.tokens) for side in texts)
            )
            if tokens > _BLOCK_TOKENS:
                break
        if not block:
            return
        yield block
        size = _BLOCK


def _explain_block(
    name: str, aligner: Aligner, block: list[_Checked], decoding: Decoding
) -> Iterator[Analysed]:
    passages = _chunked(
        [side for _, texts in block if not isinstance(texts, str) for side in texts], aligner
    )
    pairs = list(zip(passages[::2], passages[1::2], strict=True))
    problems = [_unreadable(pair, aligner) for pair in pairs]
    readable = [pair for pair, problem in zip(pairs, problems, strict=True) if not problem]
    alignments, checked = aligner.align(readable, decoding), zip(pairs, problems, strict=True)
    for row, texts in block:
        pair, problem = ((), texts) if isinstance(texts, str) else next(checked)
        known: dict[str, Any] = {"model": name, "id": row.id, "meta": Meta(row.meta)}
        if problem or isinstance(texts, str):
            yield Analysed(Explanation(**known, error=RowError(row.line, problem)))
        else:
            sentences = Sides(*map(join, pair))
            described = _describe(texts, sentences, next(alignments), decoding)
            yield Analysed(Explanation(**known, **described), *sentences)


def _unreadable(pair: tuple[Passage, Passage], aligner: Aligner) -> str:
    """Only a user's own chunk can be too long for the encoder."""
    if any(
        stop - start > _LONGEST_CHUNK for side in pair for s in side for start, stop in s.chunks
    ):
        try:
            aligner.segments(*pair)
        except InputError as error:
            return str(error)
    return ""


def _chunked(texts: list[Prepared], aligner: Aligner) -> list[Passage]:
    wanted = [
        text.tokenized.tokens[start:stop]
        for text in texts if text.chunks is None or aligner.needs_trees
        for start, stop in text.tokenized.sentences
    ]  # fmt: skip
    parsed = dict(
        zip(wanted, shipped_parser(aligner.encoder).parse(wanted, aligner.needs_trees), strict=True)
    )

    def sentence(text: Prepared, start: int, stop: int) -> Sentence:
        tokens = text.tokenized.tokens[start:stop]
        found = parsed.get(tokens, Sentence(tokens))
        if text.chunks is None:
            starts = (i for span in found.chunks for i in range(*span, _LONGEST_CHUNK))
        else:
            starts = (i - start for i, _ in text.chunks)
        return Sentence(tokens, spans_from_starts(starts, len(tokens)), found.heads)

    return [tuple(sentence(text, *span) for span in text.tokenized.sentences) for text in texts]


def _text(prepared: Prepared, sentence: Sentence) -> Text:
    offsets = prepared.tokenized.offsets
    spans = ((offsets[start][0], offsets[stop - 1][1]) for start, stop in sentence.chunks)
    return Text(
        prepared.text,
        tuple(Chunk(prepared.text[start:stop], (start, stop)) for start, stop in spans),
    )


def _describe(
    texts: tuple[Prepared, Prepared],
    sentences: Sides[Sentence],
    found: Alignment,
    decoding: Decoding,
) -> dict[str, Any]:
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
