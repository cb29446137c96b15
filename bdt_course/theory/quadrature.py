"""A distribution as weighted points, so that an expected loss becomes a sum."""

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from bdt_course.theory.inputs import BoolArray, FloatArray
from bdt_course.theory.tails import tails
from bdt_course.theory.target_distribution import TargetDistribution

_NODES, _WEIGHTS = leggauss(12)

# Gives the two highest Legendre coefficients of a function from its values at the nodes. Smooth functions have none.
_ROUGHNESS = 10 * _WEIGHTS[:, None] * legvander(_NODES, 11)[:, -2:]

MAX_CELLS = 50_000


def atoms(distribution: TargetDistribution, q: float) -> tuple[FloatArray, FloatArray]:
    """The values and masses of a discrete target."""
    listed = getattr(distribution.target, "dist", distribution.target)
    if hasattr(listed, "xk"):
        return listed.xk + (distribution.low - listed.xk[0]), listed.pk
    left, right = tails(distribution, q)
    values = distribution.median + np.union1d(-_steps(left.distances[-1]), _steps(right.distances[-1]))
    masses = np.exp(distribution.log_density(values)) * (np.gradient(values) if len(values) > 1 else 1)
    if abs(masses.sum() - 1) > 1e-6:
        raise ValueError("target has too many values to sum over; pass samples of it instead")
    return np.append(values, [left.end, right.end]), np.append(masses, [left.mass_beyond, right.mass_beyond])


def _steps(reach: float) -> FloatArray:
    """The whole numbers from 0 to ``reach``. Beyond a million, one stands for its neighbours."""
    sparse = np.round(2 ** np.arange(20, np.log2(max(reach, 1)), 2.0**-11))
    return np.concatenate([np.arange(min(reach, 2**20)), sparse, [reach]])


class Quadrature:
    """Gauss's rule on cells so small that the density is smooth in each.

    ``edges`` are the ends of the cells, and ``below`` is the probability below each edge.
    """

    def __init__(self, distribution: TargetDistribution, q: float) -> None:
        self.distribution = distribution
        left, right = tails(distribution, q)
        far = distribution.median + np.append(-left.distances, right.distances)
        self.edges, below = self._halved_until_smooth(self._first_edges(far))
        self.below = np.fmax.accumulate(np.nan_to_num(below))

        # A cell that stays rough holds a jump or a pole. It is tiny, and becomes a point at its outer end.
        self._rough = self._is_rough(self.edges, below)
        cells = np.flatnonzero(self._rough)
        outer_ends = self.edges[cells + (self.edges[cells] > distribution.median)]
        self._points = np.append(outer_ends, [left.end, right.end])
        self._masses = np.append(np.diff(self.below)[cells], [left.mass_beyond, right.mass_beyond])

    def around(self, y: float) -> tuple[FloatArray, FloatArray]:
        """Errors t − y, and their masses. The cells shrink towards y, where the loss has its cusp."""
        steps = self.distribution.spread * 2.0 ** np.arange(-44, 3)
        cuts = y + np.concatenate([-steps, [0], steps])
        fine = np.union1d(self.edges, cuts[(cuts > self.edges[0]) & (cuts < self.edges[-1])])
        smooth = ~self._rough[np.searchsorted(self.edges, fine[:-1], "right") - 1]
        starts = fine[:-1][smooth, None]
        points, halves = _nodes(starts[:, 0], fine[1:][smooth])
        masses = np.exp(self.distribution.log_density(points)) * halves * _WEIGHTS
        # Not points − y, which would round the smallest errors to zero.
        errors = (starts - y) + halves * (1 + _NODES)
        return np.append(errors, self._points - y), np.append(masses, self._masses)

    def _first_edges(self, far: FloatArray) -> FloatArray:
        edges = np.append(far, self.distribution.quantile(np.arange(1, 128) / 128))
        edges = np.unique(np.clip(edges[np.isfinite(edges)], self.distribution.low, self.distribution.high))
        # Two edges that differ only by rounding would make a dip out of noise.
        return edges[np.append(True, np.diff(edges) > 1e-14 * np.abs(edges[1:]))]

    def _halved_until_smooth(self, edges: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The new edges, and the probability below each."""
        below = self.distribution.cdf(edges)
        for _ in range(80):
            wide_enough = np.diff(edges) > 2.0**-40 * np.abs(edges[1:])
            cells = np.flatnonzero(self._is_rough(edges, below) & wide_enough)
            if not len(cells):
                break
            if len(edges) > MAX_CELLS:
                raise ValueError("target has a density too irregular to integrate; pass samples of it instead")
            middles = (edges[cells] + edges[cells + 1]) / 2
            edges = np.insert(edges, cells + 1, middles)
            below = np.insert(below, cells + 1, self.distribution.cdf(middles))
        return edges, below

    def _is_rough(self, edges: FloatArray, below: FloatArray) -> BoolArray:
        points, halves = _nodes(edges[:-1], edges[1:])
        heights = np.exp(self.distribution.log_density(points)) * halves
        masses = heights @ _WEIGHTS
        rounding = masses * np.minimum(1e-14 * np.abs(edges[1:]) / np.diff(edges), 1e-3)
        wiggles = np.abs(heights @ _ROUGHNESS).sum(axis=1) > 1e-12 + rounding
        # A spike that falls between the nodes still shows in the distribution function.
        missed = np.abs(masses - np.diff(below)) > 1e-8 + rounding
        return wiggles | missed


def _nodes(starts: FloatArray, ends: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Gauss's nodes, one row a cell, and half of each cell's width."""
    halves = (ends - starts)[:, None] / 2
    return starts[:, None] + halves * (1 + _NODES), halves
