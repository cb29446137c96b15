"""The value of information: by how much an observation lowers the least risk."""

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import bayes_strategy, decide, regret
from bdt_course.theory.inputs import as_distributions, as_joint, as_loss

__all__ = ["risk_without_observing", "value_of_information", "value_of_perfect_information"]


def risk_without_observing(prior: ArrayLike, loss: ArrayLike) -> float:
    """The least risk of deciding at once, on ``prior[k]`` alone, with the loss ``loss[k, d]``.

    >>> risk_without_observing([0.2, 0.8], [[10, 2, 0], [0, 5, 10]])
    2.0
    """
    prior = as_distributions(prior, "prior", 1)
    return float(np.min(prior @ as_loss(loss, states=len(prior))))


def value_of_information(joint: ArrayLike, loss: ArrayLike) -> float:
    """The least risk without the observation of ``joint[x, k]``, minus the least risk with it.

    This is the expected value of sample information: the most that the observation is worth paying for, in
    the units of ``loss[k, d]``. It is exactly 0 when the Bayes strategy ignores the observation.

    >>> value_of_information([[0.125, 0.5], [0.25, 0.125]], [[10, 2, 0], [0, 5, 10]])
    1.375
    """
    joint = as_joint(joint)
    loss = as_loss(loss, states=joint.shape[1])
    blind, informed = decide(joint.sum(axis=0), loss), bayes_strategy(joint, loss)
    # Summing what each change of decision saves keeps a small value that a difference of large risks would lose.
    savings = np.sum(joint * (loss[:, blind] - loss.T[informed]), axis=1)
    return float(np.maximum(savings, 0).sum())


def value_of_perfect_information(prior: ArrayLike, loss: ArrayLike) -> float:
    """The value of being told the state. No observation is worth more.

    It is the expected regret of the best decision under ``prior[k]``, for the loss ``loss[k, d]``.

    >>> value_of_perfect_information([0.5, 0.5], [[10, 3], [0, 3]])
    1.5
    """
    prior = as_distributions(prior, "prior", 1)
    return risk_without_observing(prior, regret(as_loss(loss, states=len(prior))))
