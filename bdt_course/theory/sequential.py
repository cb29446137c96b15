"""Repeating a test until it is time to decide: optimal stopping, and Wald's sequential test.

The results of the repeats are independent given the state, and each has the distribution ``likelihood[:, k]``.
Wald's ``lower`` and ``upper`` are the logarithms of the thresholds θ₋ and θ₊ on the likelihood ratio.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.inputs import (
    FloatArray,
    IntArray,
    as_count,
    as_distributions,
    as_likelihood,
    as_loss,
    as_masses,
    as_numbers,
    as_scalar,
)

__all__ = ["WaldOutcome", "WaldPerformance", "stopping_risks", "wald_performance", "wald_test", "wald_thresholds"]

# A sum of log ratios this close to a threshold has reached it: three steps of log 2 must count as log 8.
SLACK = 1e-9

# The most situations that an exact computation will visit before it gives up.
MAX_SITUATIONS = 5_000_000


class WaldOutcome(NamedTuple):
    """The state that Wald's test chose (None if the results ran out first), and how many results it used."""

    decision: int | None
    tests: int


class WaldPerformance(NamedTuple):
    """For each true state: the probability of choosing the other one, and the expected number of tests."""

    errors: FloatArray
    expected_tests: FloatArray


def stopping_risks(likelihood: ArrayLike, belief: ArrayLike, loss: ArrayLike, price: float, horizon: int) -> FloatArray:
    """The total risk of each choice, when up to ``horizon`` more tests may be bought at ``price`` each.

    Entry d is the risk of stopping with decision d. The last entry is the risk, prices included, of testing once
    more and acting optimally afterwards, and is infinite if ``horizon`` is 0. So ``min`` gives the least total
    risk and ``argmin`` the best choice. ``belief[k]`` is the present distribution of the state. A table with a
    belief in each row gives a row of risks for each. The result is exact, by backward induction.

    >>> swab, loss = [[0.3, 0.7], [0.7, 0.3]], [[10, 2, 0], [0, 5, 10]]
    >>> stopping_risks(swab, [0.2, 0.8], loss, price=0.1, horizon=2).round(3)
    array([2.   , 4.4  , 8.   , 1.714])
    """
    likelihood, belief = as_likelihood(likelihood), as_distributions(belief, "belief")
    results, states = likelihood.shape
    if belief.shape[-1] != states:
        raise ValueError(f"belief has {belief.shape[-1]} entries, but there are {states} states")
    loss, price, horizon = as_loss(loss, states), float(as_masses(price, "price", 0)), as_count(horizon, "horizon")
    if math.comb(horizon + results, results) > MAX_SITUATIONS:
        raise ValueError(f"horizon {horizon} is too long for an exact answer with {results} possible results")

    # The order of the results does not matter, so a situation is a count of each. These are the last ones.
    counts, successors = _count_tree(results, horizon)
    beliefs = _updated(belief, likelihood, counts.pop())
    go_on = np.full(beliefs.shape[:-1], np.inf)
    while counts:
        least = np.minimum((beliefs @ loss).min(axis=-1), go_on)
        beliefs = _updated(belief, likelihood, counts.pop())
        go_on = price + np.sum((beliefs @ likelihood.T) * least[..., successors.pop()], axis=-1)
    return np.concatenate([belief @ loss, go_on], axis=-1)


def wald_thresholds(miss: float, false_alarm: float) -> tuple[float, float]:
    """Wald's thresholds (lower, upper) on the log likelihood ratio, for these target error probabilities.

    ``miss`` is the probability of choosing state 1 in state 0, and ``false_alarm`` that of choosing state 0 in
    state 1. Overshoot moves the true errors off the targets, but their sum is at most ``miss + false_alarm``.

    >>> np.exp(wald_thresholds(miss=0.1, false_alarm=0.2)).round(3)
    array([0.125, 4.5  ])
    """
    miss, false_alarm = as_scalar(miss, "miss"), as_scalar(false_alarm, "false_alarm")
    if min(miss, false_alarm) <= 0 or miss + false_alarm >= 1:
        raise ValueError(f"miss and false_alarm must be positive, with a sum below 1, but are {miss}, {false_alarm}")
    return math.log(miss) - math.log1p(-false_alarm), math.log1p(-miss) - math.log(false_alarm)


def wald_test(log_ratios: ArrayLike, lower: float, upper: float) -> WaldOutcome:
    """Add up ``log_ratios[i]`` = log p(x_i | 0) / p(x_i | 1) until the sum reaches a threshold.

    At ``upper`` or above the test chooses state 0, and at ``lower`` or below state 1. A result that rules a state
    out has an infinite log ratio.

    >>> wald_test([1, -1, 1, 1, -1], lower=-2, upper=2)
    WaldOutcome(decision=0, tests=4)
    """
    log_ratios = as_numbers(log_ratios, "log_ratios", 1).astype(float)
    if np.isnan(log_ratios).any():
        raise ValueError("log_ratios contains NaN")
    lower, upper = _as_thresholds(lower, upper)
    with np.errstate(invalid="ignore"):  # Opposite infinities meet only after the test has stopped.
        sums = np.cumsum(log_ratios)
    stops = np.flatnonzero((sums <= lower) | (sums >= upper))
    if not stops.size:
        return WaldOutcome(None, len(sums))
    return WaldOutcome(0 if sums[stops[0]] >= upper else 1, int(stops[0]) + 1)


def wald_performance(likelihood: ArrayLike, lower: float, upper: float) -> WaldPerformance:
    """The error probabilities and expected lengths of ``wald_test``, for ``likelihood[x, k]`` with two states.

    Overshoot is included: every path is followed, until the probability of those still running is negligible.

    >>> errors, tests = wald_performance([[1 / 3, 2 / 3], [2 / 3, 1 / 3]], -np.log(4), np.log(4))
    >>> errors.round(6), tests.round(6)
    (array([0.2, 0.2]), array([3.6, 3.6]))
    """
    likelihood, (lower, upper) = as_likelihood(likelihood, states=2), _as_thresholds(lower, upper)
    if np.array_equal(*likelihood.T):
        raise ValueError("likelihood has two equal columns, so the test would never stop")
    likelihood = likelihood[likelihood.any(axis=1)]
    with np.errstate(divide="ignore"):
        steps = np.log(likelihood[:, 0]) - np.log(likelihood[:, 1])
    sums, running = np.zeros(1), np.ones((1, 2))
    errors, tests, visited = np.zeros(2), np.zeros(2), 0
    while running.sum() > 1e-14:
        # A round costs about as much as a hundred situations, however few it has.
        if (visited := visited + 100 + len(sums) * len(steps)) > MAX_SITUATIONS:
            raise ValueError("likelihood, lower and upper give too many paths for an exact answer: simulate instead")
        tests += running.sum(axis=0)
        sums, running = (sums[:, None] + steps).ravel(), (running[:, None] * likelihood).reshape(-1, 2)
        errors += running[sums <= lower, 0].sum(), running[sums >= upper, 1].sum()
        inside = (lower < sums) & (sums < upper)
        sums, running = _merged(sums[inside], running[inside])
    return WaldPerformance(errors, tests)


def _as_thresholds(lower: float, upper: float) -> tuple[float, float]:
    lower, upper = as_scalar(lower, "lower"), as_scalar(upper, "upper")
    if not lower < 0 < upper:
        raise ValueError(f"lower must be negative and upper positive, but they are {lower:g} and {upper:g}")
    return lower * (1 - SLACK), upper * (1 - SLACK)


def _count_tree(results: int, depth: int) -> tuple[list[IntArray], list[IntArray]]:
    """``counts[n][i, x]`` after n tests, and ``successors[n][i, x]``: the row of ``counts[n + 1]`` that x leads to."""
    counts, successors = [np.zeros((1, results), dtype=np.intp)], []
    for _ in range(depth):
        longer = counts[-1][:, None] + np.eye(results, dtype=np.intp)
        distinct, rows = np.unique(longer.reshape(-1, results), axis=0, return_inverse=True)
        counts.append(distinct)
        successors.append(rows.reshape(-1, results))
    return counts, successors


def _updated(belief: FloatArray, likelihood: FloatArray, counts: IntArray) -> FloatArray:
    """The posterior ``[..., i, k]`` after ``counts[i, x]``, found in logs. Impossible counts get a row of zeros."""
    with np.errstate(divide="ignore"):
        logs = np.log(belief)[..., None, :] + counts @ np.log(np.where(likelihood > 0, likelihood, 1))
    logs[..., counts @ (likelihood == 0) > 0] = -np.inf
    largest = logs.max(axis=-1, keepdims=True)
    weights = np.exp(logs - np.where(np.isfinite(largest), largest, 0))
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1)


def _merged(sums: FloatArray, masses: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Paths whose sums differ only by rounding have the same future, so their probabilities are pooled."""
    order = np.argsort(sums)
    starts = np.flatnonzero(np.diff(sums[order], prepend=-np.inf) > 1e-11)
    return sums[order][starts], np.add.reduceat(masses[order], starts)
