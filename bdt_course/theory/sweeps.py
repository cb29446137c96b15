"""Trying every threshold on a set of scored cases, exactly and with one sort.

A threshold takes the cases with ``score >= threshold``, so it can never part two equal scores. The thresholds tried
are infinity, which takes none, and then each distinct score from the highest to the lowest, which takes all.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bdt_course.theory.bayes import TIE_TOLERANCE, regret
from bdt_course.theory.inputs import BoolArray, FloatArray, IntArray, as_loss, as_numbers
from bdt_course.theory.large_tables import cheapest_threshold, counts_at_thresholds

__all__ = ["best_threshold", "error_reject_curve", "threshold_sweep"]


class ThresholdSweep(NamedTuple):
    """At each threshold, how many positive cases are not flagged, and how many of the others are."""

    thresholds: FloatArray
    misses: IntArray
    false_alarms: IntArray


class BestThreshold(NamedTuple):
    threshold: float
    average_loss: float


class ErrorRejectCurve(NamedTuple):
    """At each threshold, the fractions of *all* cases that are rejected, and that are answered wrongly."""

    thresholds: FloatArray
    reject_rate: FloatArray
    error_rate: FloatArray

    @property
    def error_among_answered(self) -> FloatArray:
        """The fraction of the answers given that are wrong. It is NaN where none is given."""
        with np.errstate(invalid="ignore"):
            return self.error_rate / (1 - self.reject_rate)


def threshold_sweep(scores: ArrayLike, states: ArrayLike, *, positive: int = 1) -> ThresholdSweep:
    """The errors of "decide ``positive`` where ``score >= threshold``", at every threshold.

    ``scores[case]`` is finite, and ``states[case]`` is 0 or 1. A high score speaks for the state ``positive``.
    That is 1 by default, as in scikit-learn: pass ``positive=0`` for a score such as p(k = 0 | x).

    >>> thresholds, misses, false_alarms = threshold_sweep([0.9, 0.4, 0.4, 0.1], [1, 1, 0, 0])
    >>> thresholds, misses, false_alarms
    (array([inf, 0.9, 0.4, 0.1]), array([2, 1, 0, 0]), array([0, 0, 1, 2]))
    """
    scores = _as_scores(scores, "scores")
    is_positive = _as_marks(states, "states", len(scores), _as_state(positive))
    thresholds, hits, false_alarms = counts_at_thresholds(scores, is_positive)
    return ThresholdSweep(thresholds, is_positive.sum() - hits, false_alarms)


def best_threshold(scores: ArrayLike, states: ArrayLike, loss: ArrayLike, *, positive: int = 1) -> BestThreshold:
    """The threshold of ``threshold_sweep`` with the least average of the 2 x 2 ``loss[k, d]``; at a tie, the highest.

    ``scores``, ``states`` and ``positive`` are as there. The average is over the cases that chose the threshold, so it
    flatters it. Judge it on other cases.

    >>> best_threshold([0.9, 0.4, 0.4, 0.1], [1, 1, 0, 0], [[0, 1], [5, 0]])
    BestThreshold(threshold=0.4, average_loss=0.25)
    """
    scores, positive, loss = _as_scores(scores, "scores"), _as_state(positive), as_loss(loss)
    is_positive = _as_marks(states, "states", len(scores), positive)
    if loss.shape != (2, 2):
        raise ValueError(f"loss must have shape (2, 2), but its shape is {loss.shape}")
    (all_clear, false_alarm), (miss, hit) = regret(loss) if positive else regret(loss)[::-1, ::-1]
    positives, negatives = is_positive.sum(), (~is_positive).sum()

    def total_regret(hits: IntArray, alarms: IntArray) -> FloatArray:
        return hit * hits + miss * (positives - hits) + false_alarm * alarms + all_clear * (negatives - alarms)

    threshold, least = cheapest_threshold(scores, is_positive, total_regret, TIE_TOLERANCE)
    unavoidable = loss[positive].min() * positives + loss[1 - positive].min() * negatives
    return BestThreshold(threshold, float((unavoidable + least) / len(scores)))


def error_reject_curve(confidence: ArrayLike, correct: ArrayLike) -> ErrorRejectCurve:
    """The rates of "answer where ``confidence >= threshold``, and reject elsewhere", at every threshold.

    ``confidence[case]`` is finite, such as the top posterior. ``correct[case]`` says if the answer would be right.

    >>> thresholds, reject_rate, error_rate = error_reject_curve([0.9, 0.6, 0.6, 0.5], [True, True, False, False])
    >>> thresholds, reject_rate, error_rate
    (array([inf, 0.9, 0.6, 0.5]), array([1.  , 0.75, 0.25, 0.  ]), array([0.  , 0.  , 0.25, 0.5 ]))
    """
    confidence = _as_scores(confidence, "confidence")
    count = len(confidence)
    thresholds, right, wrong = counts_at_thresholds(confidence, _as_marks(correct, "correct", count, 1))
    return ErrorRejectCurve(thresholds, (count - right - wrong) / count, wrong / count)


def _as_scores(values: ArrayLike, name: str) -> NDArray[Any]:
    array = as_numbers(values, name, 1)
    if not len(array):
        raise ValueError(f"{name} is empty")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return array


def _as_state(positive: int) -> int:
    if np.ndim(positive) or positive not in (0, 1):
        raise ValueError(f"positive must be 0 or 1, not {positive!r}")
    return int(positive)


def _as_marks(values: ArrayLike, name: str, count: int, marked: int) -> BoolArray:
    """Where a vector of ``count`` zeros and ones equals ``marked``."""
    array = as_numbers(values, name, 1)
    if len(array) != count:
        raise ValueError(f"{name} has {len(array)} entries, but there are {count} cases")
    ones = array == 1
    if np.count_nonzero(ones) != np.count_nonzero(array):
        raise ValueError(f"{name} must hold only 0 and 1, or False and True")
    return ones if marked else ~ones
