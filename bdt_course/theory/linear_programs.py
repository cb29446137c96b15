"""Small linear programs, by the simplex method. It needs only numpy, so it also runs in the web book's pages."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.inputs import FloatArray, IntArray, as_finite

__all__ = ["linear_program"]

MAX_UNKNOWNS = 100
_ROUNDING = 1e-9


class Optimum(NamedTuple):
    """The best unknowns ``x``, the least value ``fun``, and how fast that changes with each entry of ``b_ub``."""

    x: FloatArray
    fun: float
    marginals: FloatArray


def linear_program(
    c: ArrayLike,
    A_ub: ArrayLike | None = None,
    b_ub: ArrayLike | None = None,
    A_eq: ArrayLike | None = None,
    b_eq: ArrayLike | None = None,
    bounds: ArrayLike | tuple[float | None, float | None] | None = (0, None),
) -> Optimum:
    """Minimize ``c @ x``, subject to ``A_ub @ x <= b_ub`` and ``A_eq @ x == b_eq``. It is an error if no x is best.

    ``bounds`` is a pair (low, high) for each unknown, or one for all, where None sets no bound. These are the
    arguments of ``scipy.optimize.linprog``. Use that beyond 100 unknowns, or if the numbers differ greatly in size.

    >>> linear_program([-1, -2], A_ub=[[1, 1]], b_ub=[4], bounds=(0, 3))
    Optimum(x=array([1., 3.]), fun=-7.0, marginals=array([-1.]))
    """
    c = as_finite(c, "c", 1)
    if not 0 < len(c) <= MAX_UNKNOWNS:
        raise ValueError(f"c must have 1 to {MAX_UNKNOWNS} entries, but has {len(c)}")
    asked = _constraints(A_ub, b_ub, "ub", len(c))
    at_most = np.vstack([asked, _bound_constraints(bounds, len(c))])
    rows = np.vstack([at_most, _constraints(A_eq, b_eq, "eq", len(c))])
    # Each unknown is the difference of two that are not negative, and each inequality gains one for its slack.
    matrix = np.hstack([rows[:, :-1], -rows[:, :-1], np.eye(len(rows), len(at_most))])
    parts, marginals = _two_phases(np.concatenate([c, -c, np.zeros(len(at_most))]), matrix, rows[:, -1])
    x = parts[: len(c)] - parts[len(c) : 2 * len(c)]
    return Optimum(x, float(c @ x), marginals[: len(asked)])


def _two_phases(costs: FloatArray, matrix: FloatArray, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Minimize ``costs @ z`` with ``matrix @ z == targets`` and z ≥ 0. Returns z, and the dual's unknowns."""
    rows, columns = matrix.shape
    # A stand-in makes up each equation's shortfall. The first phase brings them all to zero.
    matrix = np.hstack([matrix, np.diag(np.where(targets < 0, -1.0, 1.0))])
    stand_in, basis = np.arange(columns + rows) >= columns, np.arange(columns, columns + rows)
    z, _ = _descend(stand_in.astype(float), matrix, targets, basis, first_held=columns + rows)
    if z[stand_in].sum() > _ROUNDING * max(1, np.abs(targets).sum()):
        raise ValueError("no unknowns meet all the constraints")
    return _descend(np.append(costs, np.zeros(rows)), matrix, targets, basis, first_held=columns)


def _descend(
    costs: FloatArray, matrix: FloatArray, targets: FloatArray, basis: IntArray, first_held: int
) -> tuple[FloatArray, FloatArray]:
    """Go from corner to corner, changing ``basis``. The unknowns from ``first_held`` on stay at zero."""
    while True:
        inverse = np.linalg.inv(matrix[:, basis])
        values, prices = inverse @ targets, costs[basis] @ inverse
        cheaper = np.setdiff1d(np.flatnonzero((costs - prices @ matrix)[:first_held] < -_ROUNDING), basis)
        if not len(cheaper):
            return np.bincount(basis, np.where(values > _ROUNDING, values, 0), len(costs)).astype(float), prices
        # Bland's rule: always taking the lowest-numbered unknown, in and out, cannot lead round in a circle.
        falls = inverse @ matrix[:, cheaper[0]]
        blocking = np.flatnonzero(np.where(basis < first_held, falls, np.abs(falls)) > _ROUNDING)
        if not len(blocking):
            raise ValueError("c @ x has no least value: the constraints let it fall for ever")
        room = values[blocking] / np.abs(falls[blocking])
        tightest = blocking[room <= room.min() + _ROUNDING]
        basis[tightest[basis[tightest].argmin()]] = cheaper[0]


def _constraints(matrix: ArrayLike | None, sides: ArrayLike | None, kind: str, unknowns: int) -> FloatArray:
    """A row each: the coefficients, and then the right side."""
    if matrix is None and sides is None:
        return np.empty((0, unknowns + 1))
    if matrix is None or sides is None:
        raise ValueError(f"A_{kind} and b_{kind} must be given together")
    matrix, sides = as_finite(matrix, f"A_{kind}", 2), as_finite(sides, f"b_{kind}").ravel()
    if matrix.shape != (len(sides), unknowns):
        raise ValueError(f"A_{kind} has shape {matrix.shape}, but b_{kind} and c call for {(len(sides), unknowns)}")
    return np.column_stack([matrix, sides])


def _bound_constraints(bounds: object, unknowns: int) -> FloatArray:
    advice = f"bounds must be one pair (low, high), or {unknowns} of them"
    try:
        pairs = np.array((0, None) if bounds is None else bounds, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(advice) from None
    if pairs.shape not in ((2,), (1, 2), (unknowns, 2)):
        raise ValueError(advice)
    low, high = np.broadcast_to(pairs, (unknowns, 2)).T
    rows = np.vstack([np.column_stack([-np.eye(unknowns), -low]), np.column_stack([np.eye(unknowns), high])])
    return rows[np.isfinite(rows[:, -1])]
