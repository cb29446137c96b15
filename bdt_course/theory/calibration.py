"""Forecasts that may not be the true posterior: how to test them, score them and repair them.

``forecast[n, k]`` is the probability reported for state k in case n, and ``states[n]`` is the truth.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import posterior
from bdt_course.theory.inputs import (
    FloatArray,
    IntArray,
    as_count,
    as_distributions,
    as_indices,
    as_masses,
    as_numbers,
    as_prior,
    as_scalar,
    check_one_length,
)

__all__ = [
    "brier_score",
    "calibration_error",
    "estimate_shifted_prior",
    "fit_temperature",
    "log_score",
    "reliability",
    "shift_prior",
    "with_temperature",
]

MAX_ROUNDS = 100_000


class Reliability(NamedTuple):
    """For each bin that is not empty: its mean report, how often the event happened, and its number of cases."""

    reported: FloatArray
    observed: FloatArray
    cases: IntArray


def reliability(reports: ArrayLike, outcomes: ArrayLike, bins: int = 10) -> Reliability:
    """The points of a reliability diagram, from an event's probabilities ``reports[n]`` and ``outcomes[n]``, 0 or 1.

    The bins have equal widths. Each includes its left end, and the last also includes 1.

    >>> reliability([0.25, 0.25, 0.5, 1], [0, 1, 1, 1], bins=2)
    Reliability(reported=array([0.25, 0.75]), observed=array([0.5, 1. ]), cases=array([2, 2]))
    """
    reports, outcomes = as_masses(reports, "reports", 1), as_indices(outcomes, "outcomes", 2)
    check_one_length(reports=reports, outcomes=outcomes)
    if reports.max() > 1:
        raise ValueError(f"reports must be probabilities, but one is {reports.max():.17g}")
    bins = as_count(bins, "bins", least=1)
    place = np.searchsorted(np.arange(1, bins) / bins, reports, side="right")
    cases = np.bincount(place)
    used = cases > 0
    reported, observed = (np.bincount(place, values)[used] / cases[used] for values in (reports, outcomes))
    return Reliability(reported, observed, cases[used])


def calibration_error(reports: ArrayLike, outcomes: ArrayLike, bins: int = 10) -> float:
    """The mean distance of a reliability diagram from its diagonal, each bin weighted by its cases.

    >>> calibration_error([0.25, 0.25, 0.5, 1], [0, 1, 1, 1], bins=2)
    0.25
    """
    reported, observed, cases = reliability(reports, outcomes, bins)
    return float(np.average(abs(reported - observed), weights=cases))


def brier_score(forecast: ArrayLike, states: ArrayLike) -> float:
    """Half the mean squared distance from the forecast to certainty of the true state. Lower is better.

    The half makes it the usual mean of (report - outcome)^2 when there are two states.

    >>> brier_score([[0.75, 0.25]], [0])
    0.0625
    """
    forecast = as_distributions(forecast, "forecast", 2)
    miss = forecast.copy()
    miss[_truth(forecast, "forecast", states)] -= 1
    return float(np.vdot(miss, miss) / (2 * len(miss)))


def log_score(forecast: ArrayLike, states: ArrayLike) -> float:
    """The mean of -log(probability given to the true state). It is infinite if one of those is 0.

    >>> round(log_score([[0.5, 0.5]], [0]), 4)
    0.6931
    """
    forecast = as_distributions(forecast, "forecast", 2)
    with np.errstate(divide="ignore"):
        return float(0 - np.log(forecast[_truth(forecast, "forecast", states)]).mean())


def with_temperature(logits: ArrayLike, temperature: float) -> FloatArray:
    """The forecast proportional to ``exp(logits[n, k] / temperature)``.

    Logits are log probabilities, up to a constant in each row. One of ``-inf`` rules its state out.

    >>> with_temperature(np.log([0.9, 0.1]), 2)
    array([0.75, 0.25])
    """
    temperature = as_scalar(temperature, "temperature")
    if temperature <= 0:
        raise ValueError(f"temperature must be positive, not {temperature:g}")
    return _softened(_as_logits(logits, (1, 2)), temperature)


def fit_temperature(logits: ArrayLike, states: ArrayLike) -> float:
    """The temperature that gives ``logits[n, k]`` the least log score. Use cases that the model was not fitted to.

    It is an error if there is none, as when every case is classified rightly and colder is always better.

    >>> round(fit_temperature(np.log([[0.9, 0.1]] * 4), [0, 0, 0, 1]), 6)
    2.0
    """
    from scipy.optimize import brentq

    logits = _as_logits(logits, 2)
    true = logits[_truth(logits, "logits", states)]
    if np.isinf(true).any():
        raise ValueError("logits rule out a state that occurred, so the log score is infinite at every temperature")
    finite = np.where(np.isinf(logits), 0, logits)
    if not finite.any():
        return 1.0
    if not true.any():
        raise ValueError("logits favour the true state in every case, so no temperature is low enough to be best")

    def slope(log_temperature: float) -> float:
        """The derivative of the score in 1 / temperature. The score is convex in that, so one zero settles it."""
        return float(np.vdot(_softened(logits, np.exp(log_temperature)), finite) - true.sum())

    # Beyond these ends, the forecast no longer changes in floating point.
    cold, hot = np.log(-finite[finite < 0].max()) - 7, np.log(-finite.min()) + 40
    if slope(hot) >= 1e-12 * true.sum():
        raise ValueError("logits do no better than equal probabilities, so no temperature is high enough to be best")
    return float(np.exp(brentq(slope, cold, hot, xtol=1e-12)))


def shift_prior(forecast: ArrayLike, old_prior: ArrayLike, new_prior: ArrayLike) -> FloatArray:
    """The posterior under ``new_prior``, from ``forecast[n, k]``, the posterior under ``old_prior``.

    This is right if the likelihoods p(x | k) have stayed as they were.

    >>> shift_prior([0.8, 0.2], [0.5, 0.5], [0.2, 0.8])
    array([0.5, 0.5])
    """
    forecast = as_distributions(forecast, "forecast")
    old = as_prior(old_prior, forecast.shape[-1], "old_prior")
    new = as_prior(new_prior, forecast.shape[-1], "new_prior")
    if (new[old == 0] > 0).any():
        raise ValueError("old_prior rules out a state that new_prior allows, so its likelihood is unknown")
    if not (forecast @ (new > 0)).all():
        raise ValueError("new_prior rules out every state that a row of forecast allows")
    return posterior(_relative_likelihood(forecast, old), new)


def estimate_shifted_prior(forecast: ArrayLike, old_prior: ArrayLike) -> FloatArray:
    """The prior under which unlabelled cases are most likely, from their posteriors under ``old_prior``.

    This is the EM algorithm of Saerens, Latinne and Decaestecker (2002). It needs a calibrated forecast that tells
    the states apart. If every row equals ``old_prior``, all priors are equally likely, and it returns ``old_prior``.

    >>> estimate_shifted_prior([[0.8, 0.2]] * 7 + [[0.2, 0.8]] * 13, [0.5, 0.5]).round(4)
    array([0.25, 0.75])
    """
    forecast = as_distributions(forecast, "forecast", 2)
    prior = as_prior(old_prior, forecast.shape[-1], "old_prior")
    likelihood = _relative_likelihood(forecast, prior)
    if len(forecast) == 0 or not (likelihood @ prior).all():
        raise ValueError("forecast needs at least one row, and each must allow a state that old_prior allows")
    for _ in range(MAX_ROUNDS):
        # Multiplying by this gradient replaces the prior by the mean of the posteriors that it leads to.
        gradient = 1 / (likelihood @ prior) @ likelihood / len(likelihood)
        prior = prior * gradient
        # The mean log likelihood is concave, so it is within gradient.max() - 1 of its maximum.
        if gradient.max() <= 1 + 1e-9:
            return prior
    raise ValueError("forecast says too little about the states for the estimate of the prior to settle")


def _truth(table: FloatArray, name: str, states: ArrayLike) -> tuple[IntArray, IntArray]:
    """The index of each row's entry for its true state."""
    states = as_indices(states, "states", table.shape[1])
    check_one_length(**{name: table}, states=states)
    return np.arange(len(table)), states


def _as_logits(logits: ArrayLike, ndim: int | tuple[int, ...]) -> FloatArray:
    """Shifted so that the largest of each row is 0, where ``exp`` can neither overflow nor lose the whole row."""
    logits = as_numbers(logits, "logits", ndim).astype(float, copy=False)
    top = logits.max(axis=-1, keepdims=True, initial=-np.inf)
    if not np.isfinite(top).all():
        raise ValueError("logits must hold no NaN and no +inf, and a finite value in every row")
    return logits - top


def _softened(logits: FloatArray, temperature: float) -> FloatArray:
    with np.errstate(over="ignore"):
        weights = np.exp(logits / temperature)
    return weights / weights.sum(axis=-1, keepdims=True)


def _relative_likelihood(forecast: FloatArray, prior: FloatArray) -> FloatArray:
    """p(k | x) / p(k), which is p(x | k) up to a factor in each row."""
    return np.divide(forecast, prior, out=np.zeros_like(forecast), where=prior > 0)
