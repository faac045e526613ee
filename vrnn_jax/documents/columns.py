"""Finds the columns of a table that has only white space between them."""

from bisect import bisect_right
from collections.abc import Sequence

Extent = tuple[float, float]  # The left and right edge of some text.


def _merged(extents: Sequence[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for left, right in sorted(extents):
        if merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def column_numbers(rows: Sequence[Sequence[Extent]]) -> list[list[int]] | None:
    """The column of each piece of each row, or None if the pieces do not line up."""
    lefts = [left for left, _ in _merged([extent for row in rows[1:] for extent in row])]
    # Centred headers may stand clear of their columns.
    heads_each = len(rows) > 2 and len(lefts) == len(rows[0]) and lefts[0] < rows[0][0][0]
    heads_each = heads_each and all(
        x[0] < left for x, left in zip(rows[0], lefts[1:], strict=False)
    )
    if not heads_each:
        lefts = [left for left, _ in _merged([extent for row in rows for extent in row])]
    numbers = [[bisect_right(lefts, left) - 1 for left, _ in row] for row in rows]
    filled = [len(set(row)) for row in numbers]
    lined_up = sum(count > 1 for count in filled) >= 2 and len(lefts) <= 2 * max(filled)
    return numbers if lined_up else None
