"""Deciding without a prior: minimax strategies, Neyman-Pearson tests and the ROC of a finite model.

Here ``likelihood[x, k]`` is the whole table of p(x | k), so each of its columns sums to 1. In a test there are two
states: state 0 is the one to detect, and an alarm in state 1 is a false alarm. ``loss[k, d]`` is the cost of decision
d in state k.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import TIE_TOLERANCE, optimal_decisions, risk
from bdt_course.theory.inputs import (
    FloatArray,
    IntArray,
    as_distributions,
    as_likelihood,
    as_loss,
    as_scalar,
)

__all__ = ["minimax_solution", "model_roc", "neyman_pearson_test", "risk_against_prior", "state_risks"]

# The solver cannot tell apart the decisions at an observation that is this rare in every state.
NEGLIGIBLE = 1e-9


class MinimaxSolution(NamedTuple):
    """A minimax ``strategy[x, d]``, a least favourable ``prior[k]``, and the strategy's largest state risk."""

    strategy: FloatArray
    prior: FloatArray
    risk: float


def state_risks(likelihood: ArrayLike, loss: ArrayLike, strategy: ArrayLike) -> FloatArray:
    """The expected loss in each state, indexed ``[k]``, of ``strategy[x]`` or a randomized ``strategy[x, d]``.

    >>> state_risks([[0.25, 0.875], [0.75, 0.125]], [[10, 2, 0], [0, 5, 10]], [0, 2])
    array([2.5 , 1.25])
    """
    likelihood = as_likelihood(likelihood)
    loss = as_loss(loss, states=likelihood.shape[1])
    return np.array([risk(likelihood[:, [k]], loss[[k]], strategy) for k in range(len(loss))])


def risk_against_prior(likelihood: ArrayLike, loss: ArrayLike, priors: ArrayLike) -> FloatArray:
    """The Bayes risk under each row of ``priors[i, k]``, indexed ``[i]``.

    >>> risk_against_prior([[0.25, 0.875], [0.75, 0.125]], [[0, 1], [1, 0]], [[1, 0], [0.5, 0.5]])
    array([0.    , 0.1875])
    """
    likelihood = as_likelihood(likelihood)
    loss = as_loss(loss, states=likelihood.shape[1])
    priors = as_distributions(priors, "priors", 2)
    if priors.shape[1] != len(loss):
        raise ValueError(f"priors has {priors.shape[1]} columns, but there are {len(loss)} states")
    return np.array([((likelihood * prior) @ loss).min(axis=1).sum() for prior in priors])


def minimax_solution(likelihood: ArrayLike, loss: ArrayLike) -> MinimaxSolution:
    """A randomized strategy whose largest state risk is least, found by linear programming.

    Neither the strategy nor the prior need be unique. Where the prior is 0, another minimax strategy may do better
    in that state. The solver's error is about 1e-7 of the size of the losses, so smaller risks are not resolved.

    >>> strategy, prior, value = minimax_solution([[1, 1]], [[0, 3], [1, 0]])
    >>> strategy, prior, round(value, 6)
    (array([[0.75, 0.25]]), array([0.25, 0.75]), 0.75)
    """
    likelihood = as_likelihood(likelihood)
    loss = as_loss(loss, states=likelihood.shape[1])
    # The solver's tolerances are absolute, so choose units in which the answer lies between 0 and 1:
    # it is no less than if we knew the state, and no more than if we always took one decision.
    low, high = loss.min(axis=1).max(), loss.max(axis=0).min()
    strategy, prior = _solve_program(likelihood, (loss - low) / (high - low or np.ptp(loss) or 1))
    rare = likelihood.max(axis=1) < NEGLIGIBLE
    strategy[rare] = np.eye(loss.shape[1])[optimal_decisions(likelihood[rare] * prior, loss).argmax(axis=1)]
    return MinimaxSolution(strategy, prior, float(state_risks(likelihood, loss, strategy).max()))


def neyman_pearson_test(likelihood: ArrayLike, size: float) -> FloatArray:
    """The most powerful test whose probability of a false alarm is exactly ``size``, as ``alarm[x]``.

    ``alarm[x]`` is the probability of raising the alarm at x. Observations with equal likelihood ratios get equal
    probabilities, and one that occurs in neither state gets 0.

    >>> neyman_pearson_test([[0.25, 0.875], [0.75, 0.125]], 0.0625)
    array([0. , 0.5])
    """
    likelihood = as_likelihood(likelihood, states=2)
    size = as_scalar(size, "size")
    if not 0 <= size <= 1:
        raise ValueError(f"size must lie between 0 and 1, but it is {size:g}")
    possible = likelihood.any(axis=1)
    if size == 1:
        # Rounding in the running sum below could leave out a far tail.
        return possible.astype(float)
    ranks = _ratio_ranks(likelihood[possible])
    costs = np.bincount(ranks, likelihood[possible, 1])
    left = size - np.append(0, np.cumsum(costs)[:-1])
    chances = np.divide(np.clip(left, 0, costs), costs, out=np.ones(len(costs)), where=costs > 0)
    alarm = np.zeros(len(likelihood))
    alarm[possible] = chances[ranks]
    return alarm


def model_roc(likelihood: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """The sizes and the powers at the corners of the ROC curve, from (0, 0) to (1, 1).

    Straight lines between the corners give the greatest power at every size. If some observation occurs only in
    state 0, the curve starts vertically, and the second corner has size 0 too.

    >>> model_roc([[0.25, 0.875], [0.75, 0.125]])
    (array([0.   , 0.125, 1.   ]), array([0.  , 0.75, 1.  ]))
    """
    likelihood = as_likelihood(likelihood, states=2)
    likelihood = likelihood[likelihood.any(axis=1)]
    ranks = _ratio_ranks(likelihood)
    powers, sizes = (np.append(0, np.cumsum(np.bincount(ranks, column))) for column in likelihood.T)
    return sizes / sizes[-1], powers / powers[-1]


def _ratio_ranks(likelihood: FloatArray) -> IntArray:
    """0 for the observations with the largest p(x | 0) / p(x | 1), 1 for the next, and so on. No row may be all 0."""
    # In logs no ratio overflows. Two infinite ratios differ by NaN, which counts as no drop.
    with np.errstate(divide="ignore", invalid="ignore"):
        log_ratios = np.log(likelihood[:, 0]) - np.log(likelihood[:, 1])
        order = np.argsort(-log_ratios)
        drops = np.diff(log_ratios[order]) < -TIE_TOLERANCE
    ranks = np.empty(len(order), dtype=np.intp)
    ranks[order] = np.append(0, np.cumsum(drops))
    return ranks


def _solve_program(likelihood: FloatArray, loss: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Minimize v, with every state risk at most v. The unknowns are the q(d | x), row by row, and then v."""
    # Imported here because they are slow to load, and nothing else in this module needs them.
    from scipy import sparse
    from scipy.optimize import linprog

    observations, (states, decisions) = len(likelihood), loss.shape
    costs = np.einsum("xk,kd->kxd", likelihood, loss).reshape(states, -1)
    unknowns = np.arange(observations * decisions)
    # Typed loosely, because scipy's annotations leave out the sparse matrices that linprog accepts.
    row_sums: Any = sparse.coo_array(
        (np.ones(len(unknowns)), (unknowns // decisions, unknowns)), shape=(observations, len(unknowns) + 1)
    )
    result = linprog(
        np.append(np.zeros(len(unknowns)), 1),
        A_ub=np.column_stack([costs, -np.ones(states)]),
        b_ub=np.zeros(states),
        A_eq=row_sums,
        b_eq=np.ones(observations),
        bounds=[(0, None)] * len(unknowns) + [(None, None)],
        options={"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9},
    )
    if not result.success or result.x is None:
        raise ValueError(f"loss may span too many orders of magnitude for the solver: {result.message}")
    strategy = np.maximum(result.x[:-1], 0).reshape(observations, decisions) + 0.0
    # The dual program maximizes the Bayes risk, so its unknowns for the states' constraints are the hardest prior.
    prior = np.maximum(-result.ineqlin.marginals, 0) + 0.0
    return strategy / strategy.sum(axis=1, keepdims=True), prior / prior.sum()
