"""Flattens chains and trees into padded arrays of [level, lane] slots.

A node's children are always in earlier levels. Levels have one width and are packed, so a deep
tree does not multiply the padding of the shallow ones. Slots are numbered level * width + lane.
"""

import heapq
from collections import Counter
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
    # Most of a tree's nodes are leaves, whose state depends on their word alone. They need no slot.
    leaf_words: Any = None  # [leaf]
    leaf_parents: Any = None  # [leaf] slots.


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
    nodes: list[tuple[int, int, int]] = []
    for item in items:
        own = item.parents or (*range(1, len(item.words)), ROOT)
        numbered = [ROOT if parent == ROOT else parent + len(nodes) for parent in own]
        nodes += zip(item.words, numbered, depths(own), strict=True)
    words, parents, depth = np.array(nodes, np.int32).T
    is_root = parents == ROOT
    inner = is_root | np.isin(np.arange(len(nodes)), parents)
    width = _cheapest_width(np.bincount(depth[inner]))
    slots = _schedule(np.flatnonzero(inner).tolist(), parents.tolist(), depth.tolist(), width)
    spare = round_up(int(slots.max()) + 1, width)
    packed_words, packed_parents = np.zeros(spare, np.int32), np.full(spare, spare, np.int32)
    packed_words[slots[inner]] = words[inner]
    packed_parents[slots[inner]] = np.where(is_root, spare, slots[parents])[inner]
    return Forest(
        packed_words.reshape(-1, width),
        slots[is_root],
        packed_parents.reshape(-1, width),
        leaf_words=words[~inner],
        leaf_parents=slots[parents[~inner]],
    )


def _cheapest_width(counts: np.ndarray) -> int:
    """`counts` has the number of nodes at each depth."""
    overhead = 48  # A level costs about as much as this many more lanes.
    at_or_below = counts[::-1].cumsum()[::-1]

    def levels(width: int) -> int:
        return int((-(-at_or_below // width) + np.arange(len(counts))).max())

    return min(range(8, 1025, 8), key=lambda width: levels(width) * (width + overhead))


def _schedule(nodes: list[int], parents: list[int], depth: list[int], width: int) -> np.ndarray:
    """Each node's slot. Every level takes the deepest nodes whose children are done (Hu's rule)."""
    waiting = Counter(parents[node] for node in nodes)
    ready = sorted((-depth[node], node) for node in nodes if not waiting[node])
    slots, first = np.zeros(len(parents), np.int32), 0
    while ready:
        level = [heapq.heappop(ready)[1] for _ in range(min(width, len(ready)))]
        slots[level], first = first + np.arange(len(level)), first + width
        for parent in (parents[node] for node in level if parents[node] != ROOT):
            waiting[parent] -= 1
            if not waiting[parent]:
                heapq.heappush(ready, (-depth[parent], parent))
    return slots


def pad(forest: Forest, levels: int, width: int, items: int, leaves: int = 0) -> Forest:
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
    spare, more = levels * width, (0, max(0, leaves - len(forest.leaf_words)))
    return Forest(
        words,
        roots,
        np.pad(move(forest.parents), margins, constant_values=spare),
        leaf_words=np.pad(forest.leaf_words, more),
        leaf_parents=np.pad(move(forest.leaf_parents), more, constant_values=spare),
    )


def pad_alike(forests: Sequence[Forest]) -> list[Forest]:
    levels, width = np.max([forest.words.shape for forest in forests], 0).tolist()
    items = max(len(forest.roots) for forest in forests)
    leaves = max(0 if f.leaf_words is None else len(f.leaf_words) for f in forests)
    return [pad(forest, levels, width, items, leaves) for forest in forests]
