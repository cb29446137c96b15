"""The Bayesian task on finite sets: posteriors, risks and the strategy of least risk.

``joint[x, k]`` is p(x, k), for an observation x and a state k. ``loss[k, d]`` is W(k, d), the cost of decision d in
state k. Observations, states and decisions are numbered from 0.
"""

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.inputs import (
    BoolArray,
    FloatArray,
    IntArray,
    as_distributions,
    as_indices,
    as_joint,
    as_loss,
    as_masses,
    as_numbers,
    as_prior,
    check_one_length,
)
from bdt_course.theory.large_tables import argmin_of_rows, in_blocks, product, row_sums

__all__ = [
    "average_loss",
    "bayes_risk",
    "bayes_strategy",
    "decide",
    "optimal_decisions",
    "partial_risks",
    "posterior",
    "risk",
]

# Risks that agree to this relative precision are tied: which of them is smaller is an accident of rounding.
TIE_TOLERANCE = 1e-12


def posterior(likelihood: ArrayLike, prior: ArrayLike) -> FloatArray:
    """Bayes' theorem: p(k | x), from ``likelihood[x, k]`` = p(x | k) and ``prior[k]`` = p(k).

    The likelihoods may be densities, and a single row may be given as a vector. An observation that
    cannot occur has no posterior, and is an error.

    >>> posterior([[0.9, 0.1]], [0.1, 0.9])
    array([[0.5, 0.5]])
    """
    likelihood = as_masses(likelihood, "likelihood", (1, 2))
    prior = as_prior(prior, states=likelihood.shape[-1])
    joint = _clear_of_underflow(likelihood, prior) * prior
    joint /= row_sums(joint)
    return joint


def partial_risks(posterior: ArrayLike, loss: ArrayLike) -> FloatArray:
    """Expected loss of each decision, given each observation.

    ``posterior[x, k]`` is p(k | x) and ``loss[k, d]`` is W(k, d). The result is indexed ``[x, d]``.

    >>> partial_risks([[0.5, 0.5]], [[10, 2, 0], [0, 5, 10]])
    array([[5. , 3.5, 5. ]])
    """
    posterior = as_distributions(posterior, "posterior")
    return product(posterior, as_loss(loss, states=posterior.shape[-1]))


def optimal_decisions(weights: ArrayLike, loss: ArrayLike) -> BoolArray:
    """Which decisions have the least partial risk, indexed ``[x, d]``. A row with several marks is a tie.

    Each row of ``weights[x, k]`` is a multiple of p(k | x), so a joint serves as well as a posterior.

    >>> optimal_decisions([[5, 8], [1, 9]], [[10, 2, 0], [0, 5, 10]])
    array([[ True,  True, False],
           [ True, False, False]])
    """
    weights = as_masses(weights, "weights", (1, 2))
    risks = product(weights, regret(as_loss(loss, states=weights.shape[-1])))
    return risks <= risks.min(axis=-1, keepdims=True) * (1 + TIE_TOLERANCE)


def decide(posterior: ArrayLike, loss: ArrayLike) -> IntArray:
    """The decision of least partial risk for each row of ``posterior[x, k]``; at a tie, the first.

    ``loss[k, d]`` is the cost of decision d in state k. The result holds a column's number for each row.

    >>> decide([[0.1, 0.9], [0.5, 0.5], [0.9, 0.1]], [[10, 2, 0], [0, 5, 10]])
    array([0, 1, 2])
    """
    posterior, loss = as_numbers(posterior, "posterior", (1, 2)), _tie_breaking(as_loss(loss))
    return in_blocks(lambda rows: argmin_of_rows(partial_risks(rows, loss)), posterior, width=max(loss.shape))


def bayes_strategy(joint: ArrayLike, loss: ArrayLike) -> IntArray:
    """A strategy of least risk, as ``strategy[x]``. An observation that never occurs gets decision 0.

    >>> bayes_strategy([[0.1, 0.6], [0.25, 0.05]], [[10, 2, 0], [0, 5, 10]])
    array([0, 2])
    """
    joint = as_joint(joint)
    return argmin_of_rows(product(joint, _tie_breaking(as_loss(loss, states=joint.shape[1]))))


def risk(joint: ArrayLike, loss: ArrayLike, strategy: ArrayLike) -> float:
    """The expected loss of a strategy: ``strategy[x]`` is a decision, or ``strategy[x, d]`` is q(d | x).

    >>> joint, loss = [[0.125, 0.5], [0.25, 0.125]], [[10, 2, 0], [0, 5, 10]]
    >>> risk(joint, loss, [0, 2]), risk(joint, loss, [[1, 0, 0], [0, 0.5, 0.5]])
    (2.5, 2.4375)
    """
    joint = as_joint(joint)
    loss = as_loss(loss, states=joint.shape[1])
    strategy = as_numbers(strategy, "strategy", (1, 2))
    needed = (len(joint), loss.shape[1])[: strategy.ndim]
    if strategy.shape != needed:
        raise ValueError(f"strategy has shape {strategy.shape}, but joint and loss call for {needed}")
    if strategy.ndim == 2:
        return float(np.vdot(joint.T @ as_distributions(strategy, "strategy"), loss))
    return float(np.vdot(joint, loss.T[as_indices(strategy, "strategy", loss.shape[1])]))


def bayes_risk(joint: ArrayLike, loss: ArrayLike) -> float:
    """The least risk that any strategy has.

    >>> bayes_risk([[0.125, 0.5], [0.25, 0.125]], [[10, 2, 0], [0, 5, 10]])
    2.375
    """
    return risk(joint, loss, bayes_strategy(joint, loss))


def average_loss(states: ArrayLike, decisions: ArrayLike, loss: ArrayLike) -> float:
    """The mean of W(k, d) over cases whose true ``states[case]`` and ``decisions[case]`` are known.

    >>> average_loss([0, 0, 1, 1], [2, 1, 0, 1], [[10, 2, 0], [0, 5, 10]])
    1.75
    """
    loss = as_loss(loss)
    states, decisions = as_indices(states, "states", loss.shape[0]), as_indices(decisions, "decisions", loss.shape[1])
    check_one_length(states=states, decisions=decisions)
    return float(loss[states, decisions].mean())


def regret(loss: FloatArray) -> FloatArray:
    """Each loss less the least in its state. It leads to the same decisions, and in its sums nothing can cancel."""
    return loss - loss.min(axis=1, keepdims=True)


def _clear_of_underflow(likelihood: FloatArray, prior: FloatArray) -> FloatArray:
    """Only the ratios within a row matter, so tiny rows can be scaled up before they are multiplied."""
    if np.min(likelihood @ prior, initial=1) >= 1e-290:
        return likelihood
    possible = np.where(prior > 0, likelihood, 0)
    largest = possible.max(axis=-1, keepdims=True)
    if not largest.all():
        raise ValueError(f"likelihood and prior give observation {largest.argmin()} probability 0")
    return possible / largest


def _tie_breaking(loss: FloatArray) -> FloatArray:
    """The regret, with each decision a shade dearer than the one before, so that the first wins a tie."""
    return regret(loss) * (1 + TIE_TOLERANCE * np.arange(loss.shape[1]) / loss.shape[1])
