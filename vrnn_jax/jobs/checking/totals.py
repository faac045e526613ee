"""Adds up a run of checks."""

from collections.abc import Sequence
from typing import NamedTuple

from vrnn_jax.results.claims import Check

_Z = 1.96  # For intervals of 95%.
_WORST = 5


class Share(NamedTuple):
    name: str
    answers: int
    value: float
    low: float
    high: float


class Totals(NamedTuple):
    answers: int  # Without those that failed.
    shares: list[Share]
    worst: list[tuple[int, Check]]  # With their numbers, from 1.


def _share(name: str, count: int, total: int) -> Share:
    """With Wilson's interval."""
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * (count * (total - count) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return Share(name, count, count / total, max(middle - half, 0), min(middle + half, 1))


def total_up(results: Sequence[Check]) -> Totals:
    """The first three shares add up to 1. An answer may abstain or be miscited besides."""
    checked = [(n, x) for n, x in enumerate(results, 1) if not x.error]
    counts = {
        "supported": sum(x.verdict == "supported" for _, x in checked),
        "faulty": sum(x.verdict in ("contradicted", "unsupported") for _, x in checked),
        "unsure": sum(x.verdict == "unsure" for _, x in checked),
        "abstained": sum(x.abstained for _, x in checked),
        "miscited": sum(x.miscited for _, x in checked),
    }
    worst = sorted(((n, x) for n, x in checked if x.faulty), key=lambda x: x[1].support or 0)
    shares = [_share(name, count, len(checked)) for name, count in counts.items() if checked]
    return Totals(len(checked), shares, worst[:_WORST])
