"""How the other modules stay quick on millions of rows. Nothing here is part of the theory."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdt_course.theory.inputs import BoolArray, FloatArray, IntArray

# A block of this many numbers stays in the processor's cache while it is checked and then used.
BLOCK_SIZE = 1 << 16


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices that cut a table into cache-sized runs of rows."""
    step = max(1, BLOCK_SIZE // max(1, width))
    return (slice(start, start + step) for start in range(0, rows, step))


def in_blocks(function: Callable[[NDArray[Any]], NDArray[Any]], table: NDArray[Any], width: int) -> NDArray[Any]:
    """``function(table)``, for a function that treats each row alone and needs ``width`` numbers for it."""
    if table.ndim < 2 or len(table) * width <= BLOCK_SIZE:
        return function(table)
    return np.concatenate([function(table[rows]) for rows in row_blocks(len(table), width)])


def product(left: FloatArray, right: FloatArray) -> FloatArray:
    """``left @ right``, stored column by column, so that short rows are quick to compare."""
    return (right.T @ left.T).T


def row_sums(table: FloatArray) -> FloatArray:
    """``table.sum(axis=-1, keepdims=True)``, which is several times slower over short rows."""
    return (table @ np.ones(table.shape[-1]))[..., None]


def argmin_of_rows(table: FloatArray) -> IntArray:
    """``table.argmin(axis=-1)``: rank the columns from last to first, and take the top rank among the least."""
    count = table.shape[-1]
    ranks = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))
    return (count - ((table == table.min(axis=-1, keepdims=True)) * ranks).max(axis=-1)).astype(np.intp)


def _counts_in_blocks(scores: NDArray[Any], marks: BoolArray) -> Iterator[tuple[FloatArray, IntArray, IntArray]]:
    """Infinity and each distinct score, falling, with how many marked and unmarked cases score at least that."""
    yield np.array([np.inf]), np.zeros(1, np.intp), np.zeros(1, np.intp)
    # Counts are read only at the end of a run of equal scores, so the sort need not be stable.
    order = np.argsort(scores)[::-1]
    marked_before = 0
    for rows in row_blocks(len(order), width=8):
        cases = order[rows]
        falling = scores[cases].astype(float, copy=False)
        following = scores[order[rows.stop]] if rows.stop < len(order) else -np.inf
        ends = np.flatnonzero(falling != np.append(falling[1:], following))
        marked = marked_before + np.cumsum(marks[cases])
        marked_before = marked[-1]
        marked = marked[ends]
        yield falling[ends], marked, rows.start + 1 + ends - marked


def counts_at_thresholds(scores: NDArray[Any], marks: BoolArray) -> list[NDArray[Any]]:
    """The blocks of ``_counts_in_blocks``, joined."""
    columns = list(zip(*_counts_in_blocks(scores, marks), strict=True))
    # Each column's blocks are let go as soon as they are joined.
    return [np.concatenate(columns.pop(0)) for _ in range(3)]


def cheapest_threshold(
    scores: NDArray[Any], marks: BoolArray, cost: Callable[[IntArray, IntArray], FloatArray], tolerance: float
) -> tuple[float, float]:
    """Of ``counts_at_thresholds``, the first threshold at which ``cost(marked, unmarked)`` is least, and that cost."""
    best, least = np.inf, np.inf
    for thresholds, marked, unmarked in _counts_in_blocks(scores, marks):
        costs = cost(marked, unmarked)
        tied = costs.min(initial=np.inf) * (1 + tolerance)
        if tied < least:
            first = np.argmax(costs <= tied)
            best, least = thresholds[first], costs[first]
    return float(best), float(least)
