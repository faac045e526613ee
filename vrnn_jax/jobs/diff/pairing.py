"""Finds what became of each statement of the old version, with moves, splits and merges.

It takes the longest common subsequence of the statements, without their formatting, and then the
moves. Next the sections are paired. The other statements are paired by rare words and by MiniLM's
cosine, more readily within paired sections, and each pair then grows over splits and merges.
"""

from collections import defaultdict, deque
from collections.abc import Container, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from vrnn_jax.jobs.diff.likeness import RunLikeness, SentenceVectors
from vrnn_jax.jobs.diff.section_pairing import pair_sections
from vrnn_jax.jobs.diff.settings import SETTINGS
from vrnn_jax.jobs.diff.version import Version, grouped
from vrnn_jax.text.language import current_languages
from vrnn_jax.text.word_diff import DifferingRun, common_pairs, runs_between


class Pairing(NamedTuple):
    """Runs of statements that answer each other. One of them may be empty."""

    a: range
    b: range
    moved: bool = False
    guessed: bool = False  # They share only their place.


class PairedVersions(NamedTuple):
    """What became of the statements and the sections of the old version."""

    # Every statement once, in the order of the new version, with what was removed where it stood.
    pairings: list[Pairing]
    successors: dict[int, int]  # The new section for each old one that has one.


def pair_versions(a: Version, b: Version, vectors: SentenceVectors | None = None) -> PairedVersions:
    """Pairs the statements and the sections of the old version `a` with those of `b`."""
    unchanged, gaps = _unchanged_and_gaps(a, b)
    free = _FreeStatements(a, b, gaps)
    pairings = unchanged + free.take_moved()
    likeness = RunLikeness(a, b, free.in_a, free.in_b, vectors)
    identical = [(pairing.a[0], pairing.b[0]) for pairing in pairings]
    successors = pair_sections(a, b, identical, list(free.in_a), list(free.in_b), likeness)
    for pairing in free.take_alike(likeness, successors):
        pairings.append(free.take_neighbours(pairing, likeness))
    pairings += free.take_guessed()
    pairings += list(_removed(a, b, free.in_a, pairings, successors))
    pairings += [Pairing(range(0), _alone(j)) for j in free.in_b]
    pairings.sort(key=lambda pairing: (pairing.b.start, bool(pairing.b), pairing.a.start))
    return PairedVersions(pairings, successors)


def _alone(number: int) -> range:
    return range(number, number + 1)


def _unchanged_and_gaps(a: Version, b: Version) -> tuple[list[Pairing], list[DifferingRun]]:
    """What both versions have in the same order, and the gaps between that."""
    common = common_pairs(a.keys, b.keys)
    unchanged = [Pairing(_alone(i), _alone(j)) for i, j in common]
    gaps = []
    for gap in runs_between(common, len(a.keys), len(b.keys)):
        if _is_only_rewrapped(a, b, gap):
            unchanged.append(Pairing(gap.old, gap.new))
        else:
            gaps.append(gap)
    return unchanged, gaps


def _is_only_rewrapped(a: Version, b: Version, gap: DifferingRun) -> bool:
    """Two ways of wrapping one text may be cut into statements in two ways."""
    old = [sign for i in gap.old for sign in a.keys[i] if sign != "."]
    new = [sign for j in gap.new for sign in b.keys[j] if sign != "."]
    return bool(old) and old == new and not (a.has_rows(gap.old) and b.has_rows(gap.new))


def _is_small(gap: DifferingRun) -> bool:
    return len(gap.old) * len(gap.new) <= SETTINGS.small_gap


class _FreeStatements:
    """The statements of the gaps that have no partner yet. Each `take_` method pairs some off."""

    def __init__(self, a: Version, b: Version, gaps: list[DifferingRun]):
        self._a = a
        self._b = b
        self._small_gaps = [gap for gap in gaps if _is_small(gap)]
        # The gap of each free statement.
        self.in_a = {i: gap for gap in gaps for i in gap.old}
        self.in_b = {j: gap for gap in gaps for j in gap.new}

    def _take(self, i: int, j: int, moved: bool = False, guessed: bool = False) -> Pairing:
        del self.in_a[i], self.in_b[j]
        return Pairing(_alone(i), _alone(j), moved, guessed)

    def _in_gap(self, gap: DifferingRun) -> tuple[list[int], list[int]]:
        return [i for i in gap.old if i in self.in_a], [j for j in gap.new if j in self.in_b]

    def take_moved(self) -> list[Pairing]:
        """Pairs the statements that are the same, but in another place."""
        waiting = defaultdict[tuple[str, ...], deque[int]](deque)
        for i in self.in_a:
            waiting[self._a.keys[i]].append(i)
        moves = []
        for j in list(self.in_b):
            if originals := waiting[self._b.keys[j]]:
                moves.append(self._take(originals.popleft(), j, moved=True))
        return moves

    def take_alike(self, likeness: RunLikeness, successors: dict[int, int]) -> list[Pairing]:
        """Pairs statements that are alike enough for their places: the best, then the nearest."""
        ranked = []
        for i, j in self._candidates(likeness, successors):
            gap = self.in_a[i]
            in_one_gap = gap is self.in_b[j]
            if in_one_gap and _is_small(gap):
                least = SETTINGS.least_in_place
            elif successors.get(self._a.sections[i]) == self._b.sections[j]:
                least = SETTINGS.least_in_section
            else:
                least = SETTINGS.least_elsewhere
            score = likeness([i], [j])
            if score >= least:
                margin = round(score - SETTINGS.place_weight * least, 4)
                distance = abs((i - gap.old.start) - (j - gap.new.start))
                ranked.append((-margin, not in_one_gap, distance, i, j))
        pairings = []
        for *_, i, j in sorted(ranked):
            if i in self.in_a and j in self.in_b:
                pairings.append(self._take(i, j))
        return pairings

    def _candidates(
        self, likeness: RunLikeness, successors: dict[int, int]
    ) -> set[tuple[int, int]]:
        """The pairs worth scoring: all in small sections and gaps, and the nearest anywhere."""
        candidates: set[tuple[int, int]] = set()
        by_section_b = grouped(self.in_b, self._b.sections)
        for section, old in grouped(self.in_a, self._a.sections).items():
            new = by_section_b.get(successors[section], []) if section in successors else []
            if len(old) * len(new) <= SETTINGS.small_section:
                candidates.update(product(old, new))
        for gap in self._small_gaps:
            candidates.update(product(*self._in_gap(gap)))
        # Copies of one sentence are looked up once, and answer each other in their order.
        copies_a = {copies[0]: copies for copies in grouped(self.in_a, self._a.keys).values()}
        copies_b = {copies[0]: copies for copies in grouped(self.in_b, self._b.keys).values()}
        for i, j in likeness.nearest(list(copies_a), list(copies_b), SETTINGS.statement_candidates):
            candidates.update(zip(copies_a[i], copies_b[j], strict=False))
        return candidates

    def take_neighbours(self, pairing: Pairing, likeness: RunLikeness) -> Pairing:
        """Grows a pair over free neighbours, while that makes its two sides' words more alike."""
        if self._a.has_rows(pairing.a) and self._b.has_rows(pairing.b):
            return pairing

        def score(option: Pairing) -> float:
            measure = likeness if current_languages().differ else likeness.of_words
            return measure(option.a, option.b)

        while True:
            options = [
                *(
                    Pairing(run, pairing.b)
                    for run in _wider(pairing.a, pairing.b, self._a, self.in_a)
                ),
                *(
                    Pairing(pairing.a, run)
                    for run in _wider(pairing.b, pairing.a, self._b, self.in_b)
                ),
            ]
            best = max(options, key=score, default=None)
            if best is None or score(best) < score(pairing) + SETTINGS.least_gain:
                return pairing
            pairing = best
            for i in pairing.a:
                self.in_a.pop(i, None)
            for j in pairing.b:
                self.in_b.pop(j, None)

    def take_guessed(self) -> list[Pairing]:
        """Pairs by place alone, since a rewording may share no word with its original."""
        guesses = []
        for gap in self._small_gaps:
            old, new = self._in_gap(gap)
            if len(old) == len(new) <= SETTINGS.most_guessed:
                guesses += [self._take(i, j, guessed=True) for i, j in zip(old, new, strict=True)]
        return guesses


def _wider(run: range, partner: range, version: Version, free: Container[int]) -> Iterator[range]:
    """The run with the free statement before it, and with the one after it. Rows join no run."""
    longest = SETTINGS.longest_split if len(partner) == 1 else SETTINGS.longest_run
    if len(run) >= longest:
        return
    for neighbour in (run.start - 1, run.stop):
        if neighbour in free and not version.has_rows(_alone(neighbour)):
            yield range(min(run.start, neighbour), max(run.stop, neighbour + 1))


def _removed(
    a: Version,
    b: Version,
    removed: Container[int],
    paired: Sequence[Pairing],
    successors: dict[int, int],
) -> Iterator[Pairing]:
    """Gives each removed statement a place in the new version.

    It follows the successor of the statement before it, if that keeps it in its section.
    """
    place_after = {
        pairing.a.stop: pairing.b.stop
        for pairing in paired
        if not pairing.moved
        and successors.get(a.sections[pairing.a[-1]]) == b.sections[pairing.b[-1]]
    }
    section_ends = {section: j + 1 for j, section in enumerate(b.sections)}
    place = 0
    for i in a.numbers:
        place = place_after.get(i, place)
        if i not in removed:
            continue
        section = successors.get(a.sections[i])
        sections_around = b.sections[max(place - 1, 0) : place + 1]
        if section is None and place > 0:
            at = section_ends[b.sections[place - 1]]  # It must not cut another section in two.
        elif section in section_ends and section not in sections_around:
            at = section_ends[section]
        else:
            at = place
        yield Pairing(_alone(i), range(at, at))
