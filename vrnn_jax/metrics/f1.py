"""The four F1 measures of interpretable STS, from per-pair statistics that add up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from vrnn_jax.types import Link, Pair

MEASURES = ("ali", "type", "score", "type_score")
RULES = ("strict", "lenient")
PUNCTUATION = frozenset(".,:'`?;\"-")

_Label = tuple[frozenset[str], float]
_TokenPairs = dict[tuple[int, int], _Label]
_NEAR_EQUI = frozenset({"SIMI", "SPE1", "SPE2"})
_LOOSE = _NEAR_EQUI | {"REL"}


def statistics(gold: Sequence[Pair], system: Sequence[Pair], rule: str = "strict") -> np.ndarray:
    """[pair, side, 5]: for precision and for recall, the total weight and the four credits.

    Rows follow the gold ids, then any that only the system has.
    """
    sentences = {pair.id: pair for pair in gold}
    gold_links, system_links = _links_by_id(gold), _links_by_id(system)
    rows = []
    for pair_id in dict.fromkeys([*gold_links, *system_links]):
        wanted = _token_pairs(gold_links[pair_id], sentences.get(pair_id))
        found = _token_pairs(system_links[pair_id], sentences.get(pair_id))
        rows.append((_weigh(found, wanted, rule), _weigh(wanted, found, rule)))
    return np.array(rows).reshape(-1, 2, 5)


def f1_from_totals(totals: np.ndarray) -> np.ndarray:
    """[..., side, 5] summed statistics to [..., measure]."""
    ratios = totals[..., 1:] / np.maximum(totals[..., :1], 1e-12)
    precision, recall = ratios[..., 0, :], ratios[..., 1, :]
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


def f1_scores(
    gold: Sequence[Pair], system: Sequence[Pair], rule: str = "strict"
) -> dict[str, float]:
    values = f1_from_totals(statistics(gold, system, rule).sum(0))
    return dict(zip(MEASURES, values.tolist(), strict=True))


def _links_by_id(pairs: Iterable[Pair]) -> dict[str, list[Link]]:
    links: dict[str, list[Link]] = defaultdict(list)
    for pair in pairs:
        links[pair.id].extend(pair.links)
    return links


def _token_pairs(links: Iterable[Link], gold: Pair | None) -> _TokenPairs:
    skip_a, skip_b = (
        {i for i, token in enumerate(tokens) if token in PUNCTUATION}
        for tokens in ((gold.a.tokens, gold.b.tokens) if gold else ((), ()))
    )
    pairs = {}
    for link in links:
        label = (frozenset((link.type, *link.tags)), link.score or 0.0)
        pairs.update({(i, j): label for i in link.a if i not in skip_a
                      for j in link.b if j not in skip_b})  # fmt: skip
    return pairs


def _weigh(own: _TokenPairs, other: _TokenPairs, rule: str) -> list[float]:
    fan_a, fan_b = Counter(i for i, _ in own), Counter(j for _, j in own)
    sums = [0.0] * 5
    for (i, j), label in own.items():
        weight = 1 / max(fan_a[i], fan_b[j])
        sums[0] += weight
        if (i, j) in other:
            for measure, credit in enumerate(_credits(label, other[i, j], rule), 1):
                sums[measure] += weight * credit
    return sums


@cache
def _credits(first: _Label, second: _Label, rule: str) -> tuple[float, ...]:
    shared, union = len(first[0] & second[0]), len(first[0] | second[0])
    closeness = 1 - abs(first[1] - second[1]) / 5
    overlap = shared / union
    forgiven = rule == "lenient" and _forgivable(first, second)
    joint_overlap = (shared + 1) / (union - 1) if forgiven else overlap
    return 1.0, overlap, closeness, joint_overlap * closeness


def _forgivable(first: _Label, second: _Label) -> bool:
    for (one, _), (other, score) in ((first, second), (second, first)):
        if "EQUI" in one and other & _NEAR_EQUI and score >= 4:
            return True
    loose = first[0] & _LOOSE, second[0] & _LOOSE
    return all(loose) and loose[0] != loose[1] and max(first[1], second[1]) < 3
