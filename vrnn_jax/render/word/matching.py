"""Pairs the paragraphs, tables or rows of two versions, without crossing."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

_LEAST_LIKENESS, _CANDIDATES = 0.4, 4

Words = Sequence[int]


def _in_a_gap(old: Sequence[Words], new: Sequence[Words]) -> list[tuple[int, int]]:
    scores: dict[tuple[int, int], float] = {}
    for i, words in enumerate(old):
        near = process.extract(
            words, new, scorer=Indel.normalized_similarity, limit=_CANDIDATES,
            score_cutoff=_LEAST_LIKENESS,
        )  # fmt: skip
        scores |= {(i, j): score for _, score, j in near}
        if i < len(new) and (own := Indel.normalized_similarity(words, new[i])) >= _LEAST_LIKENESS:
            scores[i, i] = own  # Among many like paragraphs, the nearest may be the others.
    pairs = [(-1, -1), (len(old), len(new))]
    for i, j in sorted(scores, key=lambda x: (-scores[x], abs(x[0] - x[1]))):
        at = bisect_left(pairs, (i, j))
        if pairs[at - 1][0] < i < pairs[at][0] and pairs[at - 1][1] < j < pairs[at][1]:
            pairs.insert(at, (i, j))
    return pairs[1:-1] or [(0, 0)] * (len(old) == len(new) == 1)


def matched(old: Sequence[Words], new: Sequence[Words]) -> Iterator[tuple[int, int]]:
    """In order: those that are the same, and between them those that are most alike."""
    keys, at = ([hash(tuple(x)) for x in own] for own in (old, new)), (0, 0)
    for i, j, size in LCSseq.editops(*keys).as_matching_blocks():
        yield from ((at[0] + x, at[1] + y) for x, y in _in_a_gap(old[at[0] : i], new[at[1] : j]))
        yield from ((i + n, j + n) for n in range(size))
        at = i + size, j + size
