"""Where two sequences of words differ. The items may be anything hashable, such as whole lines.

There are two ways to line the sequences up, and both give the same record. `differing_runs` keeps
the longest unbroken stretches, which is how a reader sees an edit to a sentence. `common_pairs`
and `runs_between` keep as many items as possible, and stay quick on whole documents.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from vrnn_jax.text.scripts import MARKS, UNSPACED, UNSPACED_LETTERS

_WORD = rf"[^\W{UNSPACED_LETTERS}]+(?:[{MARKS}]+[^\W{UNSPACED_LETTERS}]*)*"
# What a redline marks as a whole: a word, a figure such as 1,000.50, or one other sign.
WORD_OR_SIGN = re.compile(rf"{_WORD}(?:[.,'\u2019]{_WORD})*|{UNSPACED}|\S")


class DifferingRun(NamedTuple):
    """The positions of old items, and of the new items that stand in their place."""

    old: range
    new: range


def runs_between(
    pairs: Iterable[tuple[int, int]], old_length: int, new_length: int
) -> Iterator[DifferingRun]:
    """What lies before, between and after the paired positions. One side of a run may be empty."""
    old_start = new_start = 0
    for i, j in (*pairs, (old_length, new_length)):
        if i > old_start or j > new_start:
            yield DifferingRun(range(old_start, i), range(new_start, j))
        old_start, new_start = i + 1, j + 1


def differing_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[DifferingRun]:
    """The edits that turn `old` into `new`, in order, around the longest stretches they share."""
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    pairs = ((i + n, j + n) for i, j, size in blocks for n in range(size))
    return list(runs_between(pairs, len(old), len(new)))


def common_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The old and the new position of each item of a longest common subsequence."""
    # rapidfuzz compares hashes, which unequal items may share. Their numbers they can't.
    numbers: dict[Hashable, int] = {}
    old_numbers = [numbers.setdefault(item, len(numbers)) for item in old]
    new_numbers = [numbers.setdefault(item, len(numbers)) for item in new]
    blocks = LCSseq.editops(old_numbers, new_numbers).as_matching_blocks()
    return [(i + n, j + n) for i, j, size in blocks for n in range(size)]
