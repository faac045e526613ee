"""Pairs the statements of two versions, with moves, splits and merges. No network is needed."""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from vrnn_jax.documents.statements import Statements
from vrnn_jax.text.search import SentenceIndex, sort_key, stems_of

_IN_PLACE, _ELSEWHERE = 0.25, 0.55  # The least likeness of a pair, in one gap or in two.
_CANDIDATES, _LONGEST_RUN, _LEAST_GAIN = 6, 4, 0.02
_MOST_TO_TRY = 64  # In a gap with fewer pairs than this, every pair is a candidate.


class Pairing(NamedTuple):
    """Runs of statements that answer each other. One of them may be empty."""

    a: range
    b: range
    moved: bool = False
    guessed: bool = False  # They share only their place.


def _numbered(*sides: Sequence[Hashable]) -> list[list[int]]:
    numbers: dict[Hashable, int] = {}
    return [[numbers.setdefault(key, len(numbers)) for key in side] for side in sides]


def _has_rows(side: Statements, run: range) -> bool:
    return any(side.cells(side.spans[i]) for i in run)


def pair_statements(a: Statements, b: Statements) -> list[Pairing]:
    """Every statement once, in the order of the new version, with what was removed where it stood."""
    keys = [[sort_key(side.words(i)) for i in range(len(side.spans))] for side in (a, b)]
    found, gaps, at = [], [], (0, 0)
    for i, j, size in LCSseq.editops(*_numbered(*keys)).as_matching_blocks():
        gap = Pairing(range(at[0], i), range(at[1], j))
        # Two ways of wrapping one text may be cut into statements in two ways.
        old, new = (
            [x for n in run for x in own[n] if x != "."]
            for own, run in zip(keys, gap[:2], strict=True)
        )
        if old and old == new and not (_has_rows(a, gap.a) and _has_rows(b, gap.b)):
            found.append(gap)
        else:
            gaps.append(gap)
        found += [Pairing(range(i + n, i + n + 1), range(j + n, j + n + 1)) for n in range(size)]
        at = i + size, j + size
    found += _Gaps(a, b, keys, gaps).pairings()
    return sorted(found, key=lambda x: (x.b.start, bool(x.b), x.a.start))


class _Gaps:
    """The statements between those that both versions have in the same order."""

    def __init__(
        self, a: Statements, b: Statements, keys: list[list[tuple[str, ...]]], gaps: list[Pairing]
    ):
        self._sides, self._keys, self._gaps = (a, b), keys, gaps
        self._terms = [[stems_of(side.words(i)) for i in range(len(side.spans))] for side in (a, b)]
        self._weight = SentenceIndex(self._terms[0] + self._terms[1]).weight
        # For each statement that is still free, the number of its gap.
        self._free = [
            {i: n for n, gap in enumerate(gaps) for i in (gap.a, gap.b)[side]} for side in (0, 1)
        ]

    def pairings(self) -> Iterator[Pairing]:
        yield from list(self._moved())
        yield from map(self._grown, list(self._alike()))
        for gap in self._gaps:
            yield from self._rest(gap)

    def _take(self, i: int, j: int, moved: bool = False, guessed: bool = False) -> Pairing:
        del self._free[0][i], self._free[1][j]
        return Pairing(range(i, i + 1), range(j, j + 1), moved, guessed)

    def _moved(self) -> Iterator[Pairing]:
        places = defaultdict[tuple[str, ...], deque[int]](deque)
        for i in self._free[0]:
            places[self._keys[0][i]].append(i)
        for j in list(self._free[1]):
            if waiting := places[self._keys[1][j]]:
                yield self._take(waiting.popleft(), j, moved=True)

    def _likeness(self, a: range, b: range) -> float:
        """The cosine of their sets of words, with rare words weighing more."""
        first, second = (
            {x for i in run for x in terms[i]}
            for run, terms in zip((a, b), self._terms, strict=True)
        )
        shared, *sizes = (
            math.fsum(map(self._weight, own)) for own in (first & second, first, second)
        )
        return shared / (math.sqrt(math.prod(sizes)) or 1)

    def _alike(self) -> Iterator[Pairing]:
        free = list(self._free[0])
        index = SentenceIndex([self._terms[0][i] for i in free])
        cells = {
            (free[n], j)
            for j in self._free[1]
            for n in index.nearest(self._terms[1][j], _CANDIDATES)
        }
        for gap in self._gaps:
            if len(gap.a) * len(gap.b) <= _MOST_TO_TRY:
                cells |= {
                    (i, j)
                    for i in gap.a
                    for j in gap.b
                    if i in self._free[0] and j in self._free[1]
                }
        margins = {}
        for i, j in cells:
            least = _IN_PLACE if self._free[0][i] == self._free[1][j] else _ELSEWHERE
            likeness = self._likeness(range(i, i + 1), range(j, j + 1))
            if likeness >= least:
                margins[i, j] = likeness - least / 3
        for i, j in sorted(
            margins, key=lambda cell: (-margins[cell], abs(cell[0] - cell[1]), cell)
        ):
            if i in self._free[0] and j in self._free[1]:
                yield self._take(i, j)

    def _grown(self, pairing: Pairing) -> Pairing:
        """Takes in free neighbours while that makes the two sides more alike."""
        runs = [pairing.a, pairing.b]
        if all(map(_has_rows, self._sides, runs)):
            return pairing
        while True:
            options = [
                (
                    side,
                    new,
                    [
                        *runs[:side],
                        range(min(run.start, new), max(run.stop, new + 1)),
                        *runs[side + 1 :],
                    ],
                )
                for side, run in enumerate(runs)
                for new in (run.start - 1, run.stop)
                if new in self._free[side]
                and len(run) < _LONGEST_RUN
                and not _has_rows(self._sides[side], range(new, new + 1))
            ]
            best = max(options, key=lambda option: self._likeness(*option[2]), default=None)
            if best is None or self._likeness(*best[2]) < self._likeness(*runs) + _LEAST_GAIN:
                return Pairing(runs[0], runs[1])
            side, new, runs = best
            del self._free[side][new]

    def _rest(self, gap: Pairing) -> Iterator[Pairing]:
        """A rewording may share no word with its original, and still stand in its place."""
        old, new = (
            [i for i in run if i in free]
            for run, free in zip((gap.a, gap.b), self._free, strict=True)
        )
        if len(old) == len(new) <= _LONGEST_RUN:
            yield from (self._take(i, j, guessed=True) for i, j in zip(old, new, strict=True))
            return
        nothing = range(gap.b.start, gap.b.start)
        yield from (Pairing(range(i, i + 1), nothing) for i in old)
        yield from (Pairing(range(0), range(j, j + 1)) for j in new)
