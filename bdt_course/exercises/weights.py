"""Sharing out an exercise's new points among its parts."""

from collections.abc import Iterable
from itertools import accumulate, pairwise


def shared_out(points: float, weights: Iterable[float]) -> list[float]:
    """In hundredths, which add up to ``points`` exactly. Parts that were all worth nothing get equal shares."""
    weights = list(weights)
    weights = weights if any(weights) else [1] * len(weights)
    marks = [round(100 * points * so_far / sum(weights)) for so_far in accumulate(weights)]
    return [(high - low) / 100 for low, high in pairwise([0, *marks])]
