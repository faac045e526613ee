"""How alike two runs of statements are, by their rare words and by their meaning."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from vrnn_jax.jobs.diff.settings import SETTINGS
from vrnn_jax.jobs.diff.version import Version
from vrnn_jax.text.index import WordIndex
from vrnn_jax.text.language import current_languages

SentenceVectors = Callable[[Sequence[str]], np.ndarray]


class RunLikeness:
    """Scores runs of the old version `a` against runs of the new version `b`, from 0 to 1.

    Only the statements that are still free are embedded. Without `vectors`, words alone count.
    """

    def __init__(
        self,
        a: Version,
        b: Version,
        free_a: Iterable[int],
        free_b: Iterable[int],
        vectors: SentenceVectors | None,
    ):
        self._a = a
        self._b = b
        self._weight = WordIndex(a.terms + b.terms).weight
        self._vectors_a: dict[int, np.ndarray] = {}
        self._vectors_b: dict[int, np.ndarray] = {}
        texts_a = {i: a.live_text(i) for i in free_a}
        texts_b = {j: b.live_text(j) for j in free_b}
        distinct = list(dict.fromkeys([*texts_a.values(), *texts_b.values()]))
        has_a_choice = texts_a and texts_b and len(distinct) > 2
        if vectors and has_a_choice:
            by_text = dict(zip(distinct, vectors(distinct), strict=True))
            self._vectors_a = {i: by_text[text] for i, text in texts_a.items()}
            self._vectors_b = {j: by_text[text] for j, text in texts_b.items()}

    def __call__(self, a: Sequence[int], b: Sequence[int]) -> float:
        """The mean of their likeness in words and in meaning. A translation has only the latter."""
        in_words = self.of_words(a, b)
        if not self._vectors_a:
            return in_words
        old = np.sum([self._vectors_a[i] for i in a], 0)
        new = np.sum([self._vectors_b[j] for j in b], 0)
        cosine = float(old @ new / np.linalg.norm(old) / np.linalg.norm(new))
        in_meaning = max(cosine - SETTINGS.unrelated_cosine, 0) / (1 - SETTINGS.unrelated_cosine)
        return in_meaning if current_languages().differ else (in_words + in_meaning) / 2

    def of_words(self, a: Sequence[int], b: Sequence[int]) -> float:
        """The cosine of their sets of words, with rare words weighing more."""
        old = {term for i in a for term in self._a.terms[i]}
        new = {term for j in b for term in self._b.terms[j]}
        norm = math.sqrt(self._total_weight(old) * self._total_weight(new))
        return self._total_weight(old & new) / (norm or 1)

    def _total_weight(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self._weight, terms))

    def nearest(self, a: Sequence[int], b: Sequence[int], count: int) -> set[tuple[int, int]]:
        """Pairs each of `b` with the `count` of `a` nearest in words, and the one in meaning."""
        index = WordIndex([self._a.terms[i] for i in a])
        pairs = {(a[n], j) for j in b for n in index.nearest(self._b.terms[j], count)}
        if self._vectors_a and a:
            old = np.array([self._vectors_a[i] for i in a])
            for start in range(0, len(b), SETTINGS.cosine_rows):
                batch = b[start : start + SETTINGS.cosine_rows]
                cosines = np.array([self._vectors_b[j] for j in batch]) @ old.T
                pairs |= {(a[n], j) for n, j in zip(cosines.argmax(1), batch, strict=True)}
        return pairs
