"""Estimates of a real target t under the Minkowski loss |y − t|^q and under quantile loss.

A target is a vector of samples, with optional ``weights`` that need not sum to 1, or a distribution of scipy.stats,
continuous or discrete, such as ``expon()``, ``poisson(3)`` or a ``Mixture``.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import TIE_TOLERANCE
from bdt_course.theory.inputs import FloatArray, as_finite, as_masses, as_scalar
from bdt_course.theory.minkowski_search import best_point, best_sample
from bdt_course.theory.quadrature import Quadrature, atoms
from bdt_course.theory.tails import tails
from bdt_course.theory.target_distribution import TargetDistribution, is_distribution

__all__ = ["expected_minkowski_loss", "minkowski_estimate", "quantile_estimate"]

# Takes an estimate y, and gives the possible errors t − y and their masses.
ErrorsAround = Callable[[float], tuple[FloatArray, FloatArray]]


def minkowski_estimate(target: Any, q: float, weights: ArrayLike | None = None) -> float:
    """The y that minimizes E|y − t|^q, for any q > 0. Where several do, the lowest.

    ``target`` is a vector of samples of t, each counting by its entry in ``weights``, or a distribution of t.

    For q < 1 there can be many local minima, and this is the global one; samples whose risks agree to 13 digits are
    tied. For a density it is found to about six digits of the spread. An infinite expected loss is an error.

    >>> [round(minkowski_estimate([0, 9, 25], q, weights=[8, 5, 7]), 6) for q in (2, 1, 0.5)]
    [11.0, 9.0, 0.0]
    >>> from scipy.stats import expon
    >>> round(minkowski_estimate(expon(), 0.01), 4)
    0.3758
    """
    q = _as_exponent(q)
    if not is_distribution(target):
        return _best_for_samples(*_as_samples(target, weights), q)
    distribution = _as_distribution(target, weights)
    if q == 1:
        tails(distribution, q)  # refuses a target with no mean
        return distribution.lowest_quantile(0.5)
    if distribution.is_discrete:
        return _best_for_samples(*_as_samples(*atoms(distribution, q)), q)
    rule = Quadrature(distribution, q)
    return best_point(rule, q) if q < 1 else _balance_point(rule.around, rule.edges, q)


def expected_minkowski_loss(
    target: Any, estimate: ArrayLike, q: float, weights: ArrayLike | None = None
) -> float | FloatArray:
    """E|y − t|^q at y = ``estimate``, which is a number or an array of any shape. An infinite loss is an error.

    >>> expected_minkowski_loss([0, 9, 25], [0, 9, 25], 0.5, weights=[8, 5, 7])
    array([2.5, 2.6, 3. ])
    """
    q, estimate = _as_exponent(q), as_finite(estimate, "estimate")
    errors_around = _errors_around(target, weights, q)
    risks = np.empty(estimate.shape)
    for place, y in np.ndenumerate(estimate):
        errors, masses = errors_around(float(y))
        risks[place] = np.exp(_log_terms(errors, masses / masses.sum(), q)).sum()
    return risks if risks.ndim else float(risks)


def quantile_estimate(target: Any, level: float, weights: ArrayLike | None = None) -> float:
    """The lowest y with P(t ≤ y) ≥ ``level``, for 0 < level < 1. Samples are never interpolated.

    If each unit too low costs a and each unit too high costs b, the best estimate is at level a / (a + b).

    >>> quantile_estimate([0, 9, 25], 0.75, weights=[8, 5, 7])
    25.0
    """
    level = as_scalar(level, "level")
    if not 0 < level < 1:
        raise ValueError(f"level must lie strictly between 0 and 1, but is {level:g}")
    if is_distribution(target):
        return _as_distribution(target, weights).lowest_quantile(level)
    return _sample_quantile(*_as_samples(target, weights), level)


def _best_for_samples(values: FloatArray, masses: FloatArray, q: float) -> float:
    """The mean for q = 2, the median for q = 1, and below 1 one of the samples."""
    if values.min() == values.max():
        return float(values[0])
    if q == 2:
        return float(values @ (masses / masses.sum()))
    if q == 1:
        return _sample_quantile(values, masses, 0.5)
    if q > 1:
        return _balance_point(lambda y: (values - y, masses), values, q)
    distinct, places = np.unique(values, return_inverse=True)
    return best_sample(distinct, np.bincount(places, masses).astype(float), q)


def _errors_around(target: Any, weights: ArrayLike | None, q: float) -> ErrorsAround:
    if is_distribution(target):
        distribution = _as_distribution(target, weights)
        if not distribution.is_discrete:
            return Quadrature(distribution, q).around
        target, weights = atoms(distribution, q)
    values, masses = _as_samples(target, weights)
    return lambda y: (values - y, masses)


def _sample_quantile(values: FloatArray, masses: FloatArray, level: float) -> float:
    order = np.argsort(values)
    below = np.cumsum(masses[order])
    return float(values[order[np.searchsorted(below, level * below[-1] * (1 - TIE_TOLERANCE))]])


def _balance_point(around: ErrorsAround, points: FloatArray, q: float) -> float:
    """For q > 1 the risk is strictly convex, so its minimum is the one place where its slope is zero."""
    from scipy.optimize import brentq

    def pull(y: float) -> float:
        errors, masses = around(y)
        terms = _log_terms(errors, masses, q - 1)
        return float(np.sign(errors) @ np.exp(terms - terms.max()))

    # Not a fraction of the range, which a heavy tail makes enormous.
    precision = max(1e-15 * np.abs(points[points != 0]).min(), 1e-300)
    return float(brentq(pull, points.min(), points.max(), xtol=precision, maxiter=5000))


def _log_terms(errors: FloatArray, masses: FloatArray, power: float) -> FloatArray:
    """The logarithms of mass × |error|^power, since the power alone may overflow."""
    with np.errstate(divide="ignore"):
        return np.log(masses) + power * np.log(np.abs(errors))


def _as_exponent(q: float) -> float:
    q = as_scalar(q, "q")
    if q <= 0:
        raise ValueError(f"q must be positive, but is {q:g}")
    return q


def _as_distribution(target: Any, weights: ArrayLike | None) -> TargetDistribution:
    if weights is not None:
        raise ValueError("weights go with samples, but target is a distribution")
    return TargetDistribution(target)


def _as_samples(target: ArrayLike, weights: ArrayLike | None) -> tuple[FloatArray, FloatArray]:
    """The values that can occur, and their masses, of which the largest is 1."""
    values = as_finite(target, "target", 1)
    if len(values) == 0:
        raise ValueError("target has no samples")
    if weights is None:
        return values, np.ones(len(values))
    masses = as_masses(weights, "weights", 1)
    if len(masses) != len(values):
        raise ValueError(f"weights has {len(masses)} entries, but target has {len(values)}")
    if not masses.any():
        raise ValueError("weights are all zero")
    return values[masses > 0], masses[masses > 0] / masses.max()
