"""Sentence pairs as the matching head reads them, in a short ladder of shapes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from vrnn_jax.arrays.batching import length_mask, scatter, word_columns
from vrnn_jax.arrays.forest import cut_tree, depths
from vrnn_jax.text.encoder_files import EncoderFiles
from vrnn_jax.text.words import Word, lexicon
from vrnn_jax.types import ROOT, Sentence

PADDING = -1


class Shape(NamedTuple):
    pieces: int  # Of both sides, with their start and end marks.
    words: int  # Of each side.
    chunks: int


SHAPES = (
    Shape(24, 12, 6),
    Shape(34, 18, 9),
    Shape(64, 36, 18),
    Shape(128, 72, 36),
    Shape(320, 72, 72),
)


class Pieces(NamedTuple):
    """[pair, piece]: side a, then side b."""

    ids: Any
    positions: Any
    sides: Any
    words: Any  # side * Shape.words + word, or PADDING for a mark.


class GridBatch(NamedTuple):
    """[pair, side, word, ...]"""

    vectors: Any
    spellings: Any
    identities: Any
    traits: Any
    chunks: Any  # The word's chunk, or PADDING.
    pieces: Pieces | None = None  # For the transformer.
    levels: Any = None  # For trees: the level at which the fold visits the word,
    parent_levels: Any = None  # and its parent's, or PADDING.


class GridBatcher:
    def __init__(
        self,
        encoder: EncoderFiles,
        table: Callable[[Sequence[str]], np.ndarray],
        pieces: bool,
        trees: bool,
    ):
        self._encoder, self._lookup, self._table = encoder, lexicon(encoder), table
        self._with_pieces, self._with_trees = pieces, trees

    def count_pieces(self, tokens: Sequence[str]) -> int:
        return sum(len(self._lookup(token).pieces) for token in tokens) if self._with_pieces else 0

    def shape(self, a: Sentence, b: Sentence) -> Shape | None:
        """The smallest that holds the pair."""
        pieces = self.count_pieces(a.tokens + b.tokens) + 4
        words, chunks = max(len(a.tokens), len(b.tokens)), max(len(a.chunks), len(b.chunks))
        fitting = (
            s for s in SHAPES if pieces <= s.pieces and words <= s.words and chunks <= s.chunks
        )
        return next(fitting, None)

    def batch(
        self, pairs: Sequence[tuple[Sentence, Sentence]], rows: int, shape: Shape
    ) -> GridBatch:
        sentences = [sentence for pair in pairs for sentence in pair]
        words = [[self._lookup(token) for token in sentence.tokens] for sentence in sentences]
        mask = length_mask(list(map(len, words)), 2 * rows, shape.words).reshape(rows, 2, -1)
        columns: Any = word_columns(words)
        chunks = [
            c
            for s in sentences
            for c, (start, stop) in enumerate(s.chunks)
            for _ in range(start, stop)
        ]
        batch = GridBatch(
            scatter(self._table([t for s in sentences for t in s.tokens]), mask, np.float32),
            scatter(columns.spelling, mask, np.float32),
            scatter(columns.identity, mask, np.int32, PADDING),
            scatter(columns.traits, mask, np.float32),
            scatter(chunks, mask, np.int32, PADDING),
            self._pieces(words, rows, shape) if self._with_pieces else None,
        )
        if not self._with_trees:
            return batch
        levels = np.array([level for s in sentences for level in _tree_levels(s)])
        return batch._replace(
            levels=scatter(levels[:, 0], mask, np.int32, PADDING),
            parent_levels=scatter(levels[:, 1], mask, np.int32, PADDING),
        )

    def _pieces(self, sentences: list[list[Word]], rows: int, shape: Shape) -> Pieces:
        filled = np.zeros((4, rows, shape.pieces), np.int32)
        filled[2:] = PADDING
        for row in range(len(sentences) // 2):
            columns = []
            for side, words in enumerate(sentences[2 * row : 2 * row + 2]):
                owned = [
                    (piece, side * shape.words + i)
                    for i, w in enumerate(words)
                    for piece in w.pieces
                ]
                marked = [(self._encoder.start, PADDING), *owned, (self._encoder.end, PADDING)]
                columns += [(piece, at, side, word) for at, (piece, word) in enumerate(marked)]
            filled[:, row, : len(columns)] = np.array(columns).T
        return Pieces(*filled)


def _tree_levels(sentence: Sentence) -> list[tuple[int, int]]:
    """One word a level, deepest first."""
    parents = cut_tree(sentence.heads or (), range(len(sentence.tokens)))
    levels = np.argsort(np.argsort(-np.array(depths(parents)), kind="stable")).tolist()
    return [(levels[i], PADDING if p == ROOT else levels[p]) for i, p in enumerate(parents)]
