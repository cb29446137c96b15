"""Normal classes on the line: where the Bayes decision changes, and exact risks.

State k has the density N(``means[k]``, ``sds[k]`` ** 2). A strategy is a pair: rising ``boundaries``, and
``decisions`` for the intervals that they make, from left to right. ``prior[k]`` is p(k), and ``loss[k, d]`` is the
cost of decision d in state k.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import TIE_TOLERANCE, decide
from bdt_course.theory.classification import zero_one_loss
from bdt_course.theory.inputs import FloatArray, IntArray, as_finite, as_indices, as_loss, as_numbers, as_prior

__all__ = [
    "gaussian_bayes_error",
    "gaussian_bayes_risk",
    "gaussian_boundaries",
    "gaussian_interval_masses",
    "gaussian_regions",
    "gaussian_risk",
    "normal_cdf",
]

# A discriminant this small, against the terms that it is the difference of, is zero but for rounding.
TANGENT_TOLERANCE = 1e-14


def normal_cdf(z: ArrayLike) -> FloatArray:
    """Φ(z), the probability that a standard normal variable is below ``z``, which is a number or an array.

    >>> normal_cdf([0, 1.96]).round(3)
    array([0.5  , 0.975])
    """
    return np.vectorize(math.erfc, otypes=[float])(as_numbers(z, "z") / -math.sqrt(2)) / 2


def normal_density(x: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> FloatArray:
    z = np.subtract(x, mean) / np.asarray(sd)
    return np.exp(-(z**2) / 2) / np.multiply(sd, math.sqrt(2 * math.pi))


def gaussian_boundaries(means: ArrayLike, sds: ArrayLike, prior: ArrayLike, loss: ArrayLike) -> FloatArray:
    """The sorted points at which the Bayes decision changes, for two normal classes and any ``loss[k, d]``.

    There may be none. A point where two decisions tie, with the same one best on both sides, is no boundary.

    >>> gaussian_boundaries([0, 0], [1, 2], [0.5, 0.5], [[0, 1], [1, 0]]).round(4)
    array([-1.3596,  1.3596])
    """
    return gaussian_regions(means, sds, prior, loss)[0]


def gaussian_regions(
    means: ArrayLike, sds: ArrayLike, prior: ArrayLike, loss: ArrayLike
) -> tuple[FloatArray, IntArray]:
    """The Bayes strategy for two normal classes: its boundaries, and the decision on each interval.

    >>> gaussian_regions([0, 2], [1, 1], [0.5, 0.5], [[0, 1], [1, 0]])
    (array([1.]), array([0, 1]))
    """
    means, sds = _as_normals(means, sds)
    if len(means) != 2:
        raise ValueError(f"means must have 2 entries, one for each class, but has {len(means)}")
    prior, loss = as_prior(prior, states=2), as_loss(loss, states=2)
    if prior.min() == 0 or (means[0] == means[1] and sds[0] == sds[1]):
        return np.empty(0), decide([prior], loss)

    # With the narrower class first, its log odds are concave in x: they pass each level on one interval at most.
    order = np.argsort(sds, kind="stable")
    means, sds, prior, loss = means[order], sds[order], prior[order], loss[order]
    log_odds, ladder = _ladder(loss)
    levels = np.array(log_odds) - (math.log(prior[0]) - math.log(prior[1]))
    spans = [span for level in levels if (span := _above(float(level), means.tolist(), sds.tolist()))]

    # The intervals are nested, so from left to right we climb the ladder of decisions and come down again.
    edges = np.array([-np.inf, *(low for low, _ in spans), *(high for _, high in reversed(spans)), np.inf])
    decisions = np.array(ladder[: len(spans) + 1] + ladder[: len(spans)][::-1], dtype=np.intp)
    occupied = edges[:-1] < edges[1:]
    starts, decisions = edges[:-1][occupied], decisions[occupied]
    changes = np.diff(decisions, prepend=-1) != 0
    return starts[changes][1:], decisions[changes]


def gaussian_interval_masses(means: ArrayLike, sds: ArrayLike, boundaries: ArrayLike) -> FloatArray:
    """The probability of each interval in each state: the table ``likelihood[interval, k]``.

    There may be any number of states. Small entries keep their relative precision.

    >>> print(f"{gaussian_interval_masses([0], [1], [9])[1, 0]:.4g}")
    1.129e-19
    """
    means, sds = _as_normals(means, sds)
    boundaries = as_finite(boundaries, "boundaries", 1)
    if (np.diff(boundaries) < 0).any():
        raise ValueError("boundaries must be in rising order")
    edges = np.concatenate([[-np.inf], boundaries, [np.inf]])[:, None]
    with np.errstate(over="ignore", invalid="ignore"):
        low, high = (edges[:-1] - means) / sds, (edges[1:] - means) / sds
        # Right of the mean both cumulative probabilities are near 1 and would cancel, so use the mirror image.
        masses = normal_cdf(np.where(low > 0, -low, high)) - normal_cdf(np.where(low > 0, -high, low))
        # They also cancel across a sliver. There two terms of a Taylor series are exact to rounding.
        width, middle = np.diff(edges, axis=0) / sds, (low + high) / 2
        sliver = width * normal_density(middle) * (1 + ((width * middle) ** 2 - width**2) / 24)
        return np.where(width * (1 + abs(middle)) < 1e-3, sliver, masses)


def gaussian_risk(
    means: ArrayLike, sds: ArrayLike, prior: ArrayLike, loss: ArrayLike, boundaries: ArrayLike, decisions: ArrayLike
) -> float:
    """The risk of taking ``decisions[i]`` on the ith interval, for any number of normal classes.

    >>> round(gaussian_risk([0, 0], [1, 2], [0.5, 0.5], [[0, 1], [1, 0]], [1.3596], [0, 1]), 4)
    0.4193
    """
    likelihood = gaussian_interval_masses(means, sds, boundaries)
    intervals, states = likelihood.shape
    prior, loss = as_prior(prior, states), as_loss(loss, states)
    decisions = as_indices(decisions, "decisions", loss.shape[1])
    if len(decisions) != intervals:
        raise ValueError(f"decisions has {len(decisions)} entries, but the boundaries make {intervals} intervals")
    return float(np.vdot(likelihood * prior, loss.T[decisions]))


def gaussian_bayes_risk(means: ArrayLike, sds: ArrayLike, prior: ArrayLike, loss: ArrayLike) -> float:
    """The least risk of any strategy, for two normal classes.

    >>> round(gaussian_bayes_risk([2, 0], [1, 1], [0.2, 0.8], [[10, 2, 0], [0, 5, 10]]), 4)
    1.0469
    """
    return gaussian_risk(means, sds, prior, loss, *gaussian_regions(means, sds, prior, loss))


def gaussian_bayes_error(means: ArrayLike, sds: ArrayLike, prior: ArrayLike) -> float:
    """The least probability of error of any strategy, for two normal classes.

    >>> round(gaussian_bayes_error([0, 0], [1, 2], [0.5, 0.5]), 4)
    0.3387
    """
    return gaussian_bayes_risk(means, sds, prior, zero_one_loss(2))


def _as_normals(means: ArrayLike, sds: ArrayLike) -> tuple[FloatArray, FloatArray]:
    means, sds = as_finite(means, "means", 1), as_finite(sds, "sds", 1)
    if len(sds) != len(means):
        raise ValueError(f"sds has {len(sds)} entries, but means has {len(means)}")
    if (sds <= 0).any():
        raise ValueError(f"sds must be positive, but one is {sds.min():g}")
    return means, sds


def _ladder(loss: FloatArray) -> tuple[list[float], list[int]]:
    """The log odds of state 0 at which the best decision changes, and the decisions, both as the odds rise."""
    ladder = [int(np.lexsort(loss)[0])]
    log_odds: list[float] = []
    while (rivals := np.flatnonzero(loss[0] < loss[0, ladder[-1]])).size:
        saving, cost = loss[0, ladder[-1]] - loss[0, rivals], loss[1, rivals] - loss[1, ladder[-1]]
        crossings = np.log(cost) - np.log(saving)
        # Of several lines through one point, only the one that falls fastest is lowest beyond it.
        first = np.flatnonzero(crossings <= crossings.min() + TIE_TOLERANCE)
        winner = first[saving[first].argmax()]
        ladder.append(int(rivals[winner]))
        log_odds.append(float(crossings[winner]))
    return log_odds, ladder


def _above(level: float, means: list[float], sds: list[float]) -> tuple[float, float] | None:
    """The interval on which log p(x | 0) - log p(x | 1) exceeds ``level``, if any. Class 0 is the narrower."""
    (mean, other_mean), (narrow, wide) = means, sds
    gap = (other_mean - mean) / wide
    if narrow == wide:
        cut = mean + narrow * (gap / 2 - level / gap)
        return (-math.inf, cut) if gap > 0 else (cut, math.inf)

    # In z = (x - mean) / narrow, the condition is a z^2 + 2 b z + c < 0.
    # The difference of the deviations is exact when they are close, which 1 - ratio^2 would not be.
    ratio, shortfall = narrow / wide, (wide - narrow) / wide
    log_ratio = math.log1p(-shortfall) if ratio > 0.5 else math.log(narrow) - math.log(wide)
    height = 2 * (level + log_ratio)
    a, b, c = shortfall * (1 + ratio), ratio * gap, height - gap * gap
    discriminant = gap * gap - a * height
    if not math.isfinite(discriminant):
        raise ValueError("means are too many sds apart to compute with")
    if discriminant <= TANGENT_TOLERANCE * (gap * gap + 2 * a * (abs(level) + abs(log_ratio))):
        return None
    # This form of the roots subtracts no nearly equal numbers, however small a is.
    pivot = -(b + math.copysign(math.sqrt(discriminant), b))
    low, high = sorted((pivot / a, c / pivot))
    return mean + narrow * low, mean + narrow * high
