"""How far out a distribution matters to E|y − t|^q, and whether that expectation is finite."""

from typing import NamedTuple

import numpy as np

from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.target_distribution import TargetDistribution

# A tail is inspected at these multiples of the distribution's spread: four to each doubling.
_DISTANCES = 2 ** np.arange(0, 160, 0.25)
# A share of the loss whose logarithm is this far below the largest share's is lost in rounding.
_NEGLIGIBLE = 45
# Near these log densities a float begins to run out of range, and has lost its digits.
_FAINT, _UNDERFLOW = -600, -700


class Tail(NamedTuple):
    """``distances`` from the median run as far as the loss matters.

    The loss from beyond the last of them is that of ``mass_beyond`` placed at ``end``.
    """

    distances: FloatArray
    end: float
    mass_beyond: float


def tails(distribution: TargetDistribution, q: float) -> tuple[Tail, Tail]:
    """The left and the right one. It is an error if either makes the expected loss infinite."""
    return _tail(distribution, -1, q), _tail(distribution, 1, q)


def _tail(distribution: TargetDistribution, side: int, q: float) -> Tail:
    room = side * ((distribution.high if side > 0 else distribution.low) - distribution.median)
    distances = distribution.spread * _DISTANCES
    distances = np.unique(np.ceil(distances) if distribution.is_discrete else distances)
    if np.isfinite(room):
        distances, exponent = np.append(distances[distances < room], room), np.inf
    else:
        logs = _log_densities(distribution, side, distances, q)
        distances = distances[: len(logs)]
        shares, exponent = _log_shares(distances, logs, q), _exponent(distances, logs)
        distances = distances[: np.flatnonzero(shares >= shares.max() - _NEGLIGIBLE)[-1] + 2]
    if exponent <= q * (1 + 1e-6):
        raise ValueError(
            f"target has an infinite expected loss at q = {q:g}, whatever the estimate: "
            f"its tail allows only q below {exponent:.4g}"
        )
    end = distribution.median + side * distances[-1]
    return Tail(distances, end, float(np.exp(distribution.log_density(end))) * distances[-1] / (exponent - q))


def _log_shares(distances: FloatArray, log_densities: FloatArray, q: float) -> FloatArray:
    """Of the expected loss: density, times loss, times a step that grows with the distance."""
    return log_densities + (q + 1) * np.log(distances)


def _log_densities(distribution: TargetDistribution, side: int, distances: FloatArray, q: float) -> FloatArray:
    """Until the tail has died out, since scipy's formulas can be slow or wrong far beyond that."""
    logs = np.empty(0)
    for stage in np.array_split(distances, 40):
        logs = np.append(logs, distribution.log_density(distribution.median + side * stage))
        shares = _log_shares(distances[: len(logs)], logs, q)
        if shares[-4:].max() < shares.max() - _NEGLIGIBLE and stage[-1] > 200 * distribution.spread:
            break
    return logs


def _exponent(distances: FloatArray, logs: FloatArray) -> float:
    """The a in P(|t| > r) ~ r^(−a), which is infinite for a tail that falls faster than any power.

    A power law is a straight line on logarithmic axes, so compare its slope over the last two doublings.
    """
    usable = np.flatnonzero(logs > _UNDERFLOW)
    if len(usable) < 9:
        return np.inf
    places = usable[[-9, -5, -1]]
    earlier, latest = -np.diff(logs[places]) / np.diff(np.log(distances[places])) - 1
    ends_abruptly = places[-1] < len(logs) - 1 and logs[places[-1]] > _FAINT
    return np.inf if ends_abruptly or latest > 1.2 * abs(earlier) else float(latest)
