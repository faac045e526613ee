"""Picks the passages of the sources that bear on a statement, by their words and their meaning."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vrnn_jax.compare.sources import Sources
from vrnn_jax.compare.windows import PieceStarts, windows
from vrnn_jax.documents.excerpts import Excerpt, excerpt
from vrnn_jax.text.search import SentenceIndex, stem, stems_of, words_of
from vrnn_jax.types import Span

PREMISE_PIECES = 176
_BY_WORDS, _BY_MEANING = 40, 20  # Candidates.
_MOST_SHOWN, _LEAST_GAIN = 5, 0.07  # Of the statement's weight, for a passage to be shown.
_GAP = "..."  # Between passages that are not neighbours, so that no pronoun reaches across.
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PRONOUN = re.compile(
    r"\W*(?:\w+\W+){0,2}?(?:he|she|it|they|his|her|its|their|this|these)\b", re.IGNORECASE
)


class Gains(NamedTuple):
    """What a passage is worth. A unit is the whole weight of the statement's words, where no
    passage that is already chosen has them."""

    shared_words: float = 0.2  # Whether or not those have them too.
    word_pairs: float = 0.4
    cosine: float = 0.5
    neighbour: float = 0.04  # Of one that is chosen.


class Encoders(NamedTuple):
    piece_starts: PieceStarts
    sentence_vectors: Callable[[Sequence[str]], np.ndarray]
    salience: Callable[[Sequence[str]], np.ndarray]  # How much each word says, from 0 to 1.


class Passage(NamedTuple):
    """A statement of the sources, or a part of a very long one."""

    sentence: int
    span: Span


class Retrieved(NamedTuple):
    premise: str  # All that fits the window, in the sources' order.
    best: list[Passage]  # Those that cover the statement, best first.


def starts_with_pronoun(text: str) -> bool:
    return bool(_PRONOUN.match(text))


def _terms(text: str) -> list[str]:
    """A record's key, such as OutdoorSeating, is found by its words as well."""
    spaced = _CAMEL_CASE.sub(" ", text)
    return stems_of(text if spaced == text else f"{text} {spaced}")


class Retriever:
    def __init__(self, sources: Sources, encoders: Encoders, gains: Gains | None = None):
        self.sources, self._encoders, self._gains = sources, encoders, gains or Gains()
        self.passages = [
            Passage(sentence, part)
            for sentence in range(len(sources.places))
            for source, span, _ in [sources.placed(sentence)]
            for part in windows(source.plain, span, encoders.piece_starts, PREMISE_PIECES)
        ]
        self._texts = [self.excerpt(x).text for x in self.passages]
        self._terms = list(map(_terms, self._texts))
        self.index = SentenceIndex(self._terms)

    def excerpt(self, passage: Passage, after: Passage | None = None) -> Excerpt:
        """With its context, unless it is read `after` a passage that has the same."""
        source, _, labels = self.sources.placed(passage.sentence)
        is_said = after is not None and self.sources.placed(after.sentence)[2] == labels
        return excerpt(source, passage.span, () if is_said else labels, with_notes=True)

    @cached_property
    def _sizes(self) -> np.ndarray:
        own = map(self.excerpt, self.passages, [None, *self.passages])
        return np.array([len(self._encoders.piece_starts(x.text)) + 1 for x in own])

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self._encoders.sentence_vectors(self._texts)

    def retrieve(self, queries: Sequence[tuple[str, str]]) -> list[Retrieved]:
        """For each statement, with the context that says whom its pronoun means."""
        if not queries or self._sizes.sum() <= PREMISE_PIECES:  # All of it is read.
            return [self._retrieve(*x, np.zeros(len(self.passages))) for x in queries]
        vectors = self._encoders.sentence_vectors([statement for statement, _ in queries])
        return [
            self._retrieve(*query, self._vectors @ vector)
            for query, vector in zip(queries, vectors, strict=True)
        ]

    def _retrieve(self, statement: str, context: str, cosines: np.ndarray) -> Retrieved:
        names = [x for x in words_of(context) if x[0].isupper()]
        words = words_of(statement) or [statement]
        stems = [stem(x) for x in words + names]
        weights = self._encoders.salience(words + names)
        weights = weights * np.sqrt([self.index.weight(x) for x in stems])
        weights[len(words) :] /= 1 + len(names)
        weights /= weights.sum()

        found = {
            *self.index.nearest(stems, _BY_WORDS),
            *np.argsort(-cosines)[:_BY_MEANING].tolist(),
        }
        candidates = np.array(sorted(found | {i - 1 for i in found if i}))
        terms, pairs = [self._terms[i] for i in candidates], set(pairwise(stems))
        matches = np.array([[x in own for x in stems] for own in map(set, terms)])
        in_order = np.array([len(pairs.intersection(pairwise(x))) for x in terms]) / len(stems)
        worth = (
            self._gains.shared_words * matches @ weights
            + self._gains.word_pairs * in_order
            + self._gains.cosine * cosines[candidates]
        )
        room = max(PREMISE_PIECES, 2 * len(self._encoders.piece_starts(statement)))
        chosen, best = self._fill(candidates, matches * weights, worth, room)
        return Retrieved(self._premise(chosen), [self.passages[i] for i in best[:_MOST_SHOWN]])

    def _fill(
        self, candidates: np.ndarray, matched: np.ndarray, worth: np.ndarray, room: int
    ) -> tuple[list[int], list[int]]:
        """Greedily, each for what the ones before it leave uncovered: (all, those that add much)."""
        chosen, best, covered = list[int](), list[int](), np.zeros(matched.shape[1])
        is_open = np.ones(len(candidates), bool)
        while is_open.any():
            new = np.maximum(matched - covered, 0).sum(1)
            beside = np.isin(candidates, [i + step for i in chosen for step in (-1, 1)])
            n = int(np.where(is_open, new + worth + self._gains.neighbour * beside, -9).argmax())
            taken = [int(candidates[n])]
            if not chosen or new[n] >= _LEAST_GAIN:
                taken += self._antecedent(taken[0], chosen, room)
                best += taken
            chosen += taken
            covered = np.maximum(covered, matched[np.isin(candidates, taken)].max(0))
            room -= self._sizes[taken].sum()
            is_open &= ~np.isin(candidates, taken) & (self._sizes[candidates] <= room)
        return chosen, best

    def _antecedent(self, number: int, chosen: list[int], room: int) -> list[int]:
        """A pronoun needs the sentence before it."""
        is_wanted = (
            self._follows(number - 1, number)
            and number - 1 not in chosen
            and starts_with_pronoun(self.sources.text(self.passages[number].sentence))
        )
        return [number - 1] * bool(is_wanted and self._sizes[number - 1 : number + 1].sum() <= room)

    def _follows(self, first: int, second: int) -> bool:
        source_of = (self.sources.places[self.passages[i].sentence][0] for i in (first, second))
        return 0 <= first == second - 1 and len(set(source_of)) == 1

    def _premise(self, chosen: list[int]) -> str:
        ordered = sorted(chosen)
        lines = [self._texts[ordered[0]]]
        for before, own in pairwise(ordered):
            lines += [] if self._follows(before, own) else [_GAP]
            lines.append(self.excerpt(self.passages[own], self.passages[before]).text)
        return "\n\n".join(lines)
