"""Runs the syntax model: tokens in, chunks and dependency trees out."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vrnn_jax import dispatch, runtime
from vrnn_jax.arrays.batching import group_by_shape
from vrnn_jax.arrays.syntax import LENGTHS, SyntaxBatch, padded_length, syntax_batch
from vrnn_jax.decode.trees import best_tree
from vrnn_jax.errors import InputError
from vrnn_jax.files import cache_dir, fingerprint, sha256, write_json
from vrnn_jax.models import syntax
from vrnn_jax.nn.layers import Params
from vrnn_jax.store import saved
from vrnn_jax.text.encoder_files import EncoderFiles
from vrnn_jax.text.words import lexicon
from vrnn_jax.types import Pair, Sentence, spans_from_starts

MAX_TOKENS = LENGTHS[-1]
_TOKENS_PER_BATCH = 768
_SHIPPED = saved.SHIPPED / "syntax"


def _chunks_and_arcs(params: Params, batch: SyntaxBatch) -> tuple[Any, Any]:
    scores = syntax.apply(params, batch)
    return scores.blended_chunk_starts, scores.arcs


def _chunks_only(params: Params, batch: SyntaxBatch) -> tuple[Any, Any]:
    return syntax.apply(params, batch).blended_chunk_starts, None


def _rows(length: int) -> int:
    return max(1, _TOKENS_PER_BATCH // length)


class Parser:
    """A sentence's result doesn't depend on its neighbours: each length has one batch shape."""

    def __init__(self, params: Params, encoder: EncoderFiles):
        runtime.use_compile_cache()
        self._mesh = runtime.mesh()
        self._params, self._lookup = runtime.put(params, self._mesh), lexicon(encoder)
        self._with_trees = dispatch.compile_for_batches(_chunks_and_arcs, self._mesh, "trees")
        self._without_trees = dispatch.compile_for_batches(_chunks_only, self._mesh, "chunks")

    def parse(self, sentences: Sequence[Sequence[str]], trees: bool = True) -> list[Sentence]:
        if (longest := max(map(len, sentences), default=0)) > MAX_TOKENS:
            raise InputError(f"a sentence has {longest} tokens, and the limit is {MAX_TOKENS}")
        distinct = [tokens for tokens in dict.fromkeys(map(tuple, sentences)) if tokens]
        run = self._with_trees if trees else self._without_trees

        def build(length: int, members: list[int]) -> SyntaxBatch:
            words = [[self._lookup(token) for token in distinct[i]] for i in members]
            return syntax_batch(words, _rows(length), length)

        def split(members: list[int], outputs: Any) -> Iterator[Sentence]:
            starts, arcs = outputs
            for row, tokens in enumerate(distinct[i] for i in members):
                size = len(tokens)
                chunks = spans_from_starts(np.flatnonzero(starts[row] > 0).tolist(), size)
                yield Sentence(
                    tokens, chunks, best_tree(arcs[row, :size, :size]) if trees else None
                )

        batches = group_by_shape([padded_length(len(s)) for s in distinct], _rows)
        found = dispatch.run_batches(
            batches, build, lambda _, batch: run(self._params, batch), split, self._mesh
        )
        parsed = {sentence.tokens: sentence for sentence in (Sentence((), (), ()), *found)}
        return [parsed[tuple(tokens)] for tokens in sentences]


class ShippedParser(Parser):
    """The packaged model. It keeps the parses of a corpus in the user's cache."""

    def __init__(self, encoder: EncoderFiles):
        super().__init__(saved.read(_SHIPPED).arrays, encoder)

    @cached_property
    def _version(self) -> str:
        return sha256(_SHIPPED / "weights.npz")

    def parse_corpus(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        tokens = [sentence.tokens for sentence in sentences]
        path = cache_dir("parses") / f"{fingerprint(self._version, tokens)}.json"
        # Processes of one job must run the same programs, whatever their caches hold.
        if runtime.process_count() == 1:
            with suppress(OSError, ValueError, TypeError):
                return _read_parses(path, sentences)
        parsed = self.parse(tokens)
        write_json(path, [(sentence.chunks, sentence.heads) for sentence in parsed])
        return parsed


def _read_parses(path: Path, sentences: Sequence[Sentence]) -> list[Sentence]:
    return [
        replace(sentence, chunks=tuple(map(tuple, chunks)), heads=tuple(heads))
        for sentence, (chunks, heads) in zip(sentences, json.loads(path.read_bytes()), strict=True)
    ]


@cache
def shipped_parser(encoder: EncoderFiles) -> ShippedParser:
    return ShippedParser(encoder)


def with_syntax(pairs: Sequence[Pair], encoder: EncoderFiles, chunks: bool) -> list[Pair]:
    """Gives the parser's tree to each sentence that has none, and with `chunks` its chunks too."""
    own = [side for pair in pairs for side in (pair.a, pair.b)]
    merged = [
        Sentence(old.tokens, new.chunks if chunks else old.chunks, old.heads or new.heads)
        for old, new in zip(
            own, shipped_parser(encoder).parse_corpus(own) if own else [], strict=True
        )
    ]
    return [
        replace(pair, a=a, b=b) for pair, a, b in zip(pairs, merged[::2], merged[1::2], strict=True)
    ]
