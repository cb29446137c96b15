"""Probabilities that are themselves unknown: predicting counts, and judging estimates."""

from math import lgamma

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.inputs import FloatArray, as_count, as_finite, as_masses, as_scalar

__all__ = ["beta_predictive", "binomial_counts", "estimate_risks", "james_stein"]


def binomial_counts(rate: ArrayLike, trials: int) -> FloatArray:
    """The probabilities of 0, 1, ..., ``trials`` failures, when each trial fails with the known probability ``rate``.

    For a vector of rates, the result has a row for each.

    >>> binomial_counts(0.2, 2)
    array([0.64, 0.32, 0.04])
    """
    rate, trials = as_masses(rate, "rate", (0, 1))[..., None], as_count(trials, "trials")
    if (rate > 1).any():
        raise ValueError(f"rate is a probability, but it reaches {rate.max():g}")
    failures = np.arange(trials + 1)
    return np.exp(_log_ways(trials) + _log_power(rate, failures) + _log_power(1 - rate, trials - failures))


def beta_predictive(u: float, v: float, trials: int) -> FloatArray:
    """The probabilities of 0, 1, ..., ``trials`` failures, when the trials share an unknown rate that is Beta(u, v).

    To predict from a record, first add its failures to ``u`` and its successes to ``v``.

    >>> 15 * beta_predictive(1, 4, 2)
    array([10.,  4.,  1.])
    """
    u, v, trials = as_scalar(u, "u"), as_scalar(v, "v"), as_count(trials, "trials")
    if u <= 0 or v <= 0:
        raise ValueError(f"u and v must be positive, but they are {u:g} and {v:g}")
    one_sequence = [_log_beta(u + k, v + trials - k) - _log_beta(u, v) for k in range(trials + 1)]
    return np.exp(_log_ways(trials) + one_sequence)


def estimate_risks(estimates: ArrayLike, rate: ArrayLike) -> FloatArray:
    """The expected squared error of a strategy for estimating a rate, at each true ``rate``.

    ``estimates[c]`` is the estimate after c failures in ``len(estimates) - 1`` trials.

    >>> estimate_risks([0, 0.5, 1], [0, 0.5])
    array([0.   , 0.125])
    """
    estimates, rate = as_finite(estimates, "estimates", 1), as_masses(rate, "rate", (0, 1))
    if not len(estimates):
        raise ValueError("estimates needs an entry for each number of failures, from 0")
    squared_errors = (estimates - rate[..., None]) ** 2
    return np.sum(binomial_counts(rate, len(estimates) - 1) * squared_errors, axis=-1)


def james_stein(x: ArrayLike) -> FloatArray:
    """James and Stein's estimate of n normal means, from one observation of each with variance 1.

    The last axis holds the n observations, with n at least 2. If all are 0, so is the estimate.

    >>> james_stein([1, 1, -1, 1])
    array([ 0.5,  0.5, -0.5,  0.5])
    """
    x = as_finite(x, "x", (1, 2))
    n = x.shape[-1]
    if n < 2:
        raise ValueError(f"x needs at least 2 observations along its last axis, but its shape is {x.shape}")
    squares = np.sum(x**2, axis=-1, keepdims=True)
    return (1 - (n - 2) / np.where(squares > 0, squares, np.inf)) * x


# In logarithms, because in a long record the number of ways overflows and the probability of each underflows.
def _log_ways(trials: int) -> FloatArray:
    return np.array([lgamma(trials + 1) - lgamma(k + 1) - lgamma(trials - k + 1) for k in range(trials + 1)])


def _log_beta(u: float, v: float) -> float:
    return lgamma(u) + lgamma(v) - lgamma(u + v)


def _log_power(base: FloatArray, exponent: ArrayLike) -> FloatArray:
    """log(base ** exponent), where 0 ** 0 is 1."""
    with np.errstate(divide="ignore"):
        return np.multiply(exponent, np.log(np.where(np.equal(exponent, 0), 1, base)))
