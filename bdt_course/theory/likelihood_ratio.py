"""Two states: the likelihood ratio p(x | 0) / p(x | 1), and the interval of ratios that each decision owns.

``prior[k]`` is p(k), and ``loss[k, d]`` is the cost of decision d in state k.
"""

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import TIE_TOLERANCE
from bdt_course.theory.inputs import FloatArray, IntArray, as_logs, as_loss, as_masses, as_numbers, as_prior

__all__ = [
    "decide_from_log_ratio",
    "likelihood_ratio",
    "log_likelihood_ratio",
    "ratio_intervals",
    "ratio_thresholds",
]


def likelihood_ratio(likelihood: ArrayLike) -> FloatArray:
    """p(x | 0) / p(x | 1) for each row of ``likelihood[x, k]``, or for one row given as a vector.

    The ratio is infinite where only state 0 can produce x. A row of two zeros has no ratio, and is an
    error. If the zeros come from underflow, use ``log_likelihood_ratio``.

    >>> likelihood_ratio([[0.5, 0.125], [0.5, 0], [0, 0.875]])
    array([ 4., inf,  0.])
    """
    # The absolute value turns -0.0 into 0.0, which would otherwise give a ratio of minus infinity.
    top, bottom = _two_columns(np.abs(as_masses(likelihood, "likelihood", (1, 2))), "likelihood", impossible=0)
    with np.errstate(divide="ignore", over="ignore"):
        return top / bottom


def log_likelihood_ratio(log_likelihood: ArrayLike) -> FloatArray:
    """The logarithm of the ratio, from ``log_likelihood[x, k]`` = log p(x | k). A zero is given as ``-inf``.

    >>> log_likelihood_ratio([[-800, -760.5], [-3, -np.inf]])
    array([-39.5,   inf])
    """
    logs = as_logs(log_likelihood, "log_likelihood", (1, 2))
    top, bottom = _two_columns(logs, "log_likelihood", impossible=-np.inf)
    return top - bottom


def ratio_intervals(prior: ArrayLike, loss: ArrayLike) -> FloatArray:
    """The least and the greatest ratio at which each decision is best, as rows of a ``[d, 2]`` array.

    Ties count, so neighbours share an end, and an interval may be a single point (even 0 or infinity).
    A decision that is never best gets two NaNs. ``prior`` has two entries and ``loss[k, d]`` two rows.

    >>> ratio_intervals([0.5, 0.5], [[10, 6, 0], [0, 6, 10]])
    array([[ 0.,  1.],
           [nan, nan],
           [ 1., inf]])
    """
    prior, loss = as_prior(prior, states=2), as_loss(loss, states=2)
    # Decision d is no worse than its rival e where slope[d, e] * ratio + offset[d, e] <= 0.
    slope, offset = prior[:, None, None] * (loss[:, :, None] - loss[:, None, :])
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossing = -offset / slope + 0.0
    # A parallel line that lies lower wins at every finite ratio. At infinity only slopes count, so it ties.
    crossing[(slope == 0) & (offset > 0)] = np.inf
    low = np.max(crossing, axis=1, where=(slope <= 0) & (offset > 0), initial=0)
    high = np.min(crossing, axis=1, where=slope > 0, initial=np.inf)
    high = np.where(np.isclose(low, high, rtol=TIE_TOLERANCE, atol=0), low, high)
    return np.where((low <= high)[:, None], np.column_stack([low, high]), np.nan)


def ratio_thresholds(prior: ArrayLike, loss: ArrayLike) -> tuple[FloatArray, IntArray]:
    """The ratios at which the best decision changes, in rising order, and the decisions between them.

    There is one more decision than there are thresholds. A decision that is best only at a single ratio
    is left out, and of identical decisions the first is listed.

    >>> ratio_thresholds([0.2, 0.8], [[10, 2, 0], [0, 5, 10]])
    (array([ 2.5, 10. ]), array([0, 1, 2]))
    """
    low, high = ratio_intervals(prior, loss).T
    (useful,) = np.nonzero(low < high)
    starts, first = np.unique(low[useful], return_index=True)
    return starts[1:], useful[first]


def decide_from_log_ratio(log_ratio: ArrayLike, prior: ArrayLike, loss: ArrayLike) -> IntArray:
    """The best decision for each natural log of a ratio, however large or infinite; at a tie, the first.

    >>> decide_from_log_ratio([-5000, np.log(4), np.inf], [0.2, 0.8], [[10, 2, 0], [0, 5, 10]])
    array([0, 1, 2])
    """
    logs = as_numbers(log_ratio, "log_ratio").astype(float, copy=False)[..., None]
    if np.isnan(logs).any():
        raise ValueError("log_ratio contains NaN")
    with np.errstate(divide="ignore"):
        low, high = np.log(ratio_intervals(prior, loss)).T
    return np.argmax((low - TIE_TOLERANCE <= logs) & (logs <= high + TIE_TOLERANCE), axis=-1)


def _two_columns(table: FloatArray, name: str, impossible: float) -> tuple[FloatArray, FloatArray]:
    if table.shape[-1] != 2:
        raise ValueError(f"{name} must have a column for each of two states, but its shape is {table.shape}")
    never = (table == impossible).all(axis=-1)
    if never.any():
        raise ValueError(f"{name} makes observation {never.argmax()} impossible in both states, so it has no ratio")
    return table[..., 0], table[..., 1]
