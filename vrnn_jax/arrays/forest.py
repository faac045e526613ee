"""Flattens chains and trees into padded arrays of [level, lane] slots.

A node's children are always in earlier levels. Levels have one width and are packed, so a deep
tree does not multiply the padding of the shallow ones. Slots are numbered level * width + lane.
"""

import heapq
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vrnn_jax.types import ROOT


class Forest(NamedTuple):
    """Trees have `parents`. Chains have `continues` instead, and the fold takes its fast path."""

    words: Any  # [level, lane] row of each node in the table of word vectors.
    roots: Any  # [item] slot of each tree's root.
    parents: Any = None  # [level, lane] slot of the parent; roots and padding use the spare slot.
    continues: Any = None  # [level, lane] whether the node follows the one above it in its lane.


class Item(NamedTuple):
    """A chunk or sentence: its words, and each one's parent among them (None for a chain)."""

    words: tuple[int, ...]
    parents: tuple[int, ...] | None = None


def cut_tree(heads: Sequence[int], tokens: Sequence[int]) -> tuple[int, ...]:
    """Parents within `tokens` when the sentence's tree is cut down to them.

    A token hangs from its nearest ancestor that is kept. Of the tokens that have none, the one
    highest in the sentence's tree (the last of equals) is the root, and the rest hang from it.
    """
    position = {token: i for i, token in enumerate(tokens)}
    parents, orphans = [], []
    for i, token in enumerate(tokens):
        ancestor, depth = heads[token], 0
        while ancestor != ROOT and ancestor not in position:
            ancestor, depth = heads[ancestor], depth + 1
        parents.append(position.get(ancestor, ROOT))
        if ancestor == ROOT:
            orphans.append((-depth, i))
    root = max(orphans)[1]
    return tuple(root if p == ROOT and i != root else p for i, p in enumerate(parents))


def depths(parents: Sequence[int]) -> list[int]:
    found = []
    for node in parents:
        depth = 0
        while node != ROOT:
            node, depth = parents[node], depth + 1
        found.append(depth)
    return found


def round_up(size: int, step: int) -> int:
    return -(-size // step) * step


def pack(items: Sequence[Item]) -> Forest:
    """Chains if no item has parents, else trees."""
    if all(item.parents is None for item in items):
        return _pack_chains(items)
    return _pack_trees(items)


def _pack_chains(items: Sequence[Item]) -> Forest:
    lengths = [len(item.words) for item in items]
    width = round_up(-(-sum(lengths) // max(lengths)), 8)
    lanes, places = [(0, lane) for lane in range(width)], {}
    for i in sorted(range(len(items)), key=lambda i: -lengths[i]):
        places[i] = level, lane = lanes[0]
        heapq.heapreplace(lanes, (level + lengths[i], lane))
    shape = (max(lanes)[0], width)
    words, continues = np.zeros(shape, np.int32), np.zeros(shape, bool)
    roots = np.zeros(len(items), np.int32)
    for i, (level, lane) in places.items():
        words[level : level + lengths[i], lane] = items[i].words
        continues[level + 1 : level + lengths[i], lane] = True
        roots[i] = (level + lengths[i] - 1) * width + lane
    return Forest(words, roots, continues=continues)


def _pack_trees(items: Sequence[Item]) -> Forest:
    words, parents, depth = [], [], []
    for item in items:
        own = item.parents or (*range(1, len(item.words)), ROOT)
        parents += [ROOT if parent == ROOT else parent + len(words) for parent in own]
        depth += depths(own)
        words += item.words
    counts = np.bincount(depth)
    width = _cheapest_width(counts)
    # Deepest nodes first; each depth starts a new level and fills as many as it needs.
    levels = -(-counts // width)
    first_slot = (np.cumsum(levels[::-1])[::-1] - levels) * width
    order = np.argsort(depth, kind="stable")
    slots = np.empty(len(words), np.int32)
    slots[order] = np.arange(len(words)) + np.repeat(first_slot - np.cumsum(counts) + counts, counts)
    spare, is_root = int(levels.sum()) * width, np.equal(parents, ROOT)
    packed_words, packed_parents = np.zeros(spare, np.int32), np.full(spare, spare, np.int32)
    packed_words[slots] = words
    packed_parents[slots] = np.where(is_root, spare, slots[parents])
    shape = (-1, width)
    return Forest(packed_words.reshape(shape), slots[is_root], packed_parents.reshape(shape))


def _cheapest_width(counts: np.ndarray) -> int:
    overhead = 48  # A level costs about as much as this many more lanes.
    return min(range(8, 1025, 8), key=lambda w: int((-(-counts // w)).sum()) * (w + overhead))


def pad(forest: Forest, levels: int, width: int, items: int) -> Forest:
    """The same forest in larger arrays."""
    old_levels, old_width = forest.words.shape
    margins = ((0, levels - old_levels), (0, width - old_width))

    def move(slots: np.ndarray) -> np.ndarray:
        moved = slots // old_width * width + slots % old_width
        return np.where(slots == old_levels * old_width, levels * width, moved).astype(np.int32)

    words = np.pad(forest.words, margins)
    roots = np.pad(move(forest.roots), (0, items - len(forest.roots)))
    if forest.parents is None:
        return Forest(words, roots, continues=np.pad(forest.continues, margins))
    return Forest(words, roots, np.pad(move(forest.parents), margins, constant_values=levels * width))


def pad_alike(forests: Sequence[Forest]) -> list[Forest]:
    levels, width = np.max([forest.words.shape for forest in forests], 0).tolist()
    items = max(len(forest.roots) for forest in forests)
    return [pad(forest, levels, width, items) for forest in forests]
