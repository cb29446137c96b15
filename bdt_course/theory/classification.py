"""Classification under the 0-1 loss: the most probable state, and the error that no strategy can avoid.

``joint[x, k]`` is p(x, k), for an observation x and a state k.
"""

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import TIE_TOLERANCE, risk
from bdt_course.theory.inputs import FloatArray, IntArray, as_count, as_joint, as_masses

__all__ = ["bayes_error", "error_probability", "map_decisions", "zero_one_loss"]


def zero_one_loss(states: int) -> FloatArray:
    """The table ``loss[k, d]`` that charges 1 for naming the wrong one of ``states`` states.

    >>> zero_one_loss(2)
    array([[0., 1.],
           [1., 0.]])
    """
    return 1 - np.eye(as_count(states, "states", least=1))


def map_decisions(weights: ArrayLike) -> IntArray:
    """The maximum a posteriori state for each row of ``weights[x, k]``; at a tie, the first.

    Each row is a multiple of p(k | x), so a joint serves as well as a posterior. A likelihood does not.

    >>> map_decisions([[0.2, 0.5, 0.3], [0.4, 0.2, 0.4]])
    array([1, 0])
    """
    weights = as_masses(weights, "weights", (1, 2))
    if weights.shape[-1] == 0:
        raise ValueError("weights needs at least one state")
    return np.argmax(weights >= weights.max(axis=-1, keepdims=True) * (1 - TIE_TOLERANCE), axis=-1)


def error_probability(joint: ArrayLike, strategy: ArrayLike) -> float:
    """How often ``strategy[x]``, or the randomized ``strategy[x, d]``, names the wrong state.

    >>> error_probability([[0.125, 0.5], [0.25, 0.125]], [0, 0])
    0.625
    """
    joint = as_joint(joint)
    return risk(joint, zero_one_loss(joint.shape[1]), strategy)


def bayes_error(joint: ArrayLike) -> float:
    """The least probability of error that any strategy has, given ``joint[x, k]``.

    >>> bayes_error([[0.125, 0.5], [0.25, 0.125]])
    0.25
    """
    # Adding up the losers keeps a tiny error, which 1 minus the winners would round to 0.
    return float(np.sort(as_joint(joint), axis=1)[:, :-1].sum())
