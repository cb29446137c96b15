"""Finding a hyperplane with the points of sign +1 strictly on one side, and those of sign -1 on the other.

``points[case, feature]`` are the observations, and ``signs[case]`` their labels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.inputs import FloatArray, IntArray, as_count, as_finite, check_one_length

__all__ = ["Hyperplane", "PerceptronRun", "perceptron", "perceptron_bound", "separating_hyperplane"]


class Hyperplane(NamedTuple):
    """The points x with ``weights @ x + offset == 0``."""

    weights: FloatArray
    offset: float


class PerceptronRun(NamedTuple):
    """The last weights and offset, the row behind each correction in turn, and whether all rows ended up right."""

    weights: FloatArray
    offset: float
    corrected: IntArray
    converged: bool


def perceptron(points: ArrayLike, signs: ArrayLike, max_passes: int = 1000) -> PerceptronRun:
    """Rosenblatt's perceptron, on ``points[case, feature]`` with ``signs[case]`` of +1 or -1.

    It starts from zero and passes through the rows in order. A point on the boundary counts as a mistake.
    Running out of passes does not show that the points cannot be separated: ``separating_hyperplane`` does.

    >>> perceptron([[2], [0]], [1, -1])
    PerceptronRun(weights=array([2.]), offset=-1.0, corrected=array([0, 1, 1]), converged=True)
    """
    signed = _signed(*_as_labelled(points, signs))
    vector = np.zeros(signed.shape[1])
    corrected: list[int] = []
    for _ in range(as_count(max_passes, "max_passes", least=1)):
        before = len(corrected)
        for row, point in enumerate(signed):
            if vector @ point <= 0:
                vector += point
                corrected.append(row)
        if len(corrected) == before:
            break
    converged = all(vector @ point > 0 for point in signed)
    return PerceptronRun(vector[:-1], float(vector[-1]), np.array(corrected, dtype=np.intp), converged)


def perceptron_bound(points: ArrayLike, signs: ArrayLike) -> float:
    """An upper bound on the perceptron's corrections, in any order: (radius / best margin) squared.

    Both are measured with a 1 appended to each point. The result is inf if the points cannot be separated,
    or if the margin is so thin (below about 1e-7 of the radius) that it is lost in rounding.

    >>> round(perceptron_bound([[2], [0]], [1, -1]), 6)
    10.0
    """
    from scipy.optimize import nnls

    signed = _signed(*_as_labelled(points, signs))
    signed /= np.linalg.norm(signed, axis=1).max()
    # The best direction points at the nearest point of the signed points' convex hull. Least squares with
    # non-negative coefficients finds a multiple of it (Lawson and Hanson's least distance programming).
    system = np.vstack([signed.T, np.ones(len(signed))])
    direction = signed.T @ nnls(system, np.eye(len(system))[-1])[0]
    least = (signed @ direction).min()
    return float(direction @ direction / least**2) if least > 0 else np.inf


def separating_hyperplane(points: ArrayLike, signs: ArrayLike) -> Hyperplane | None:
    """A hyperplane with ``signs * (points @ weights + offset) > 0``, by linear programming, or None if there is none.

    A gap below about 1e-8 of the features' ranges may be taken for no gap.

    >>> square = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> separating_hyperplane(square, [-1, -1, -1, 1]) is None, separating_hyperplane(square, [-1, 1, 1, -1]) is None
    (False, True)
    """
    from scipy.optimize import linprog

    points, signs = _as_labelled(points, signs)
    # The solver's tolerances are absolute, so each feature is first brought to a range of 1.
    centre, ranges = points.mean(axis=0), np.ptp(points, axis=0)
    ranges[ranges == 0] = 1
    signed = _signed((points - centre) / ranges, signs)
    # Maximize the least of signed @ vector, with the vector in a box. This always has a solution.
    count, width = signed.shape
    objective = np.append(np.zeros(width), -1)
    constraints = np.column_stack([-signed, np.ones(count)])
    result = linprog(objective, constraints, np.zeros(count), bounds=[(-1, 1)] * width + [(0, None)])
    if result.x is None:
        raise RuntimeError(f"the linear program was not solved: {result.message}")
    vector = result.x[:-1]
    if (signed @ vector).min() <= 1e-12:
        return None
    weights = vector[:-1] / ranges
    return Hyperplane(weights, float(vector[-1] - weights @ centre))


def _as_labelled(points: ArrayLike, signs: ArrayLike) -> tuple[FloatArray, FloatArray]:
    points, signs = as_finite(points, "points", 2), as_finite(signs, "signs", 1)
    check_one_length(points=points, signs=signs)
    if not (np.abs(signs) == 1).all():
        raise ValueError("signs must hold only +1 and -1. For states 0 and 1, pass 1 - 2 * states")
    return points, signs


def _signed(points: FloatArray, signs: FloatArray) -> FloatArray:
    """Append a 1 and multiply by the sign: a point is then right when its product with (weights, offset) is > 0."""
    return signs[:, None] * np.column_stack([points, np.ones(len(points))])
