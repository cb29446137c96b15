"""The convex cones into which a Bayes strategy cuts the space of probabilities.

A point of that space has one coordinate for each state: the likelihood p(x | k) of some observation x.
``prior[k]`` is p(k), and ``loss[k, d]`` is the cost of decision d in state k.
"""

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import TIE_TOLERANCE, optimal_decisions
from bdt_course.theory.inputs import (
    BoolArray,
    FloatArray,
    IntArray,
    as_indices,
    as_loss,
    as_masses,
    as_numbers,
    as_prior,
)

__all__ = ["cone_inequalities", "simplex_regions", "which_cone"]


def cone_inequalities(prior: ArrayLike, loss: ArrayLike, decision: int) -> tuple[FloatArray, BoolArray]:
    """The cone of one decision, as ``matrix[e, k]`` and ``strict[e]``, with a row for each decision e.

    A point is in the cone if ``matrix[e] @ point <= 0`` for every e, with ``<`` where ``strict[e]``.
    The strict rows give ties to the lowest-numbered decision. The decision's own row is zero.

    >>> cone_inequalities([0.5, 0.5], [[10, 2, 0], [0, 5, 10]], 1)
    (array([[-4. ,  2.5],
           [ 0. ,  0. ],
           [ 1. , -2.5]]), array([ True, False, False]))
    """
    loss = as_loss(loss)
    prior = as_prior(prior, states=len(loss))
    (own,) = as_indices(as_numbers(decision, "decision", 0)[None], "decision", loss.shape[1])
    return prior * (loss[:, own] - loss.T), np.arange(loss.shape[1]) < own


def which_cone(points: ArrayLike, prior: ArrayLike, loss: ArrayLike, order: ArrayLike | None = None) -> IntArray:
    """The decision whose cone holds each row of ``points[x, k]``, or one point given as a vector.

    ``order`` lists all the decisions, and a tie goes to the one listed first. By default it is 0, 1, 2, ...

    >>> points, loss = [[1, 9], [5, 8], [9, 1]], [[10, 2, 0], [0, 5, 10]]
    >>> which_cone(points, [0.5, 0.5], loss), which_cone(points, [0.5, 0.5], loss, order=[2, 1, 0])
    (array([0, 0, 2]), array([0, 1, 2]))
    """
    points = as_masses(points, "points", (1, 2))
    prior, loss = as_prior(prior, states=points.shape[-1]), as_loss(loss, states=points.shape[-1])
    decisions = np.arange(loss.shape[1])
    order = decisions if order is None else as_indices(order, "order", len(decisions))
    if not np.array_equal(np.sort(order), decisions):
        raise ValueError(f"order must list each of the {len(decisions)} decisions once")
    # Only a point's direction matters, so bring it to a size at which nothing overflows or underflows.
    points = np.where(prior > 0, points, 0)
    _, exponent = np.frexp(points.max(axis=-1, keepdims=True))
    best = optimal_decisions(np.ldexp(points, -exponent) * prior, loss)
    return order[np.argmax(best[..., order], axis=-1)]


def simplex_regions(loss: ArrayLike) -> list[FloatArray]:
    """For three states, the polygon of posteriors at which each decision is best, as ``corners[i, k]``.

    The corners go round the polygon in order. Ties count, so neighbours share an edge. A region that is
    only a segment has two corners, a point has one, and a decision that is never best has none.

    >>> simplex_regions([[0, 1], [1, 0], [1, 0]])[0]
    array([[1. , 0. , 0. ],
           [0.5, 0.5, 0. ],
           [0.5, 0. , 0.5]])
    """
    loss = as_loss(loss, states=3)
    regions = []
    for own in loss.T:
        corners = np.eye(3)
        for rival in loss.T:
            corners = _clip(corners, own - rival)
        regions.append(corners)
    return regions


def _clip(corners: FloatArray, normal: FloatArray) -> FloatArray:
    """The part of a convex polygon where ``normal @ point <= 0``."""
    heights = corners @ normal
    heights[np.abs(heights) <= TIE_TOLERANCE * (corners @ np.abs(normal))] = 0
    if (heights <= 0).all():
        return corners
    kept = []
    for i, (corner, height) in enumerate(zip(corners, heights, strict=True)):
        j = (i + 1) % len(corners)
        if height <= 0:
            kept.append(corner)
        # A segment has one edge, which must not be walked a second time on the way back.
        if np.sign(height) * np.sign(heights[j]) < 0 and (len(corners) > 2 or i == 0):
            kept.append((abs(heights[j]) * corner + abs(height) * corners[j]) / abs(height - heights[j]))
    return np.reshape(kept, (-1, 3))
