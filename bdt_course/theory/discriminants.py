"""Models whose log joint is linear in the observation, or in its quadratic lift.

``prior[k]`` is the probability of state k, and ``points[case, feature]`` are observations.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.generative import as_means, as_points, cholesky_factor, cholesky_factors, log_prior
from bdt_course.theory.inputs import FloatArray, IntArray, as_finite

__all__ = ["Discriminants", "bit_discriminants", "linear_discriminants", "quadratic_discriminants", "quadratic_lift"]


class Discriminants(NamedTuple):
    """One score for each state, ``weights[k] @ x + offsets[k]``. A state of prior 0 has offset -inf."""

    weights: FloatArray
    offsets: FloatArray

    def scores(self, points: ArrayLike) -> FloatArray:
        """Indexed ``[case, k]``, for ``points[case, feature]``."""
        return as_points(points, self.weights.shape[1]) @ self.weights.T + self.offsets

    def classify(self, points: ArrayLike) -> IntArray:
        """The state of highest score for each row of ``points``; at a tie, the first."""
        return self.scores(points).argmax(axis=1)


def linear_discriminants(means: ArrayLike, covariance: ArrayLike, prior: ArrayLike) -> Discriminants:
    """For normal states with ``means[k, feature]`` and one covariance matrix.

    Each score is log p(x, k), less a term that is the same for all k. So the difference of two scores is
    their log posterior odds, and the highest score marks the most probable state.

    >>> weights, offsets = linear_discriminants([[2, 0], [0, 0]], [[2, 1], [1, 1]], [0.5, 0.5])
    >>> weights[0] - weights[1], round(float(offsets[0] - offsets[1]), 9)
    (array([ 2., -2.]), -2.0)
    """
    means = as_means(means)
    whiten = np.linalg.inv(cholesky_factor(covariance, "covariance", means.shape[1]))
    # Measured from the means' own centre, so that the scores stay small when the data are far from 0.
    centre = means.mean(axis=0)
    weights = (means - centre) @ whiten.T @ whiten
    return Discriminants(weights, log_prior(prior, len(means)) - (weights * (means + centre)).sum(axis=1) / 2)


def bit_discriminants(rates: ArrayLike, prior: ArrayLike) -> Discriminants:
    """For bits that are independent given the state: ``rates[k, i]`` is the probability that bit i is 1.

    Each score is log p(x, k).

    >>> model = bit_discriminants([[0.8, 0.5], [0.2, 0.1]], [0.5, 0.5])
    >>> np.exp(model.scores([[1, 0]]))
    array([[0.2 , 0.09]])
    """
    rates = as_finite(rates, "rates", 2)
    if not ((rates > 0) & (rates < 1)).all():
        raise ValueError("rates must lie strictly between 0 and 1: a bit that is certain has no finite weight")
    log_off = np.log1p(-rates)
    return Discriminants(np.log(rates) - log_off, log_off.sum(axis=1) + log_prior(prior, len(rates)))


def quadratic_lift(points: ArrayLike) -> FloatArray:
    """Each row's n features, followed by their products x_i x_j for i <= j: n (n + 3) / 2 columns.

    The products run (0, 0), (0, 1), ..., (0, n - 1), (1, 1), and so on.

    >>> quadratic_lift([[2, 3]])
    array([[2., 3., 4., 6., 9.]])
    """
    points = as_points(points)
    first, second = np.triu_indices(points.shape[1])
    return np.hstack([points, points[:, first] * points[:, second]])


def quadratic_discriminants(means: ArrayLike, covariances: ArrayLike, prior: ArrayLike) -> Discriminants:
    """For normal states with ``means[k, feature]`` and ``covariances[k, feature, feature]``.

    The score of ``quadratic_lift(x)`` is log p(x, k). Its terms cancel when the data lie very many standard
    deviations from 0: centre them first, or use ``NormalModel.log_joint``.

    >>> model = quadratic_discriminants([[0], [0]], [[[4]], [[1]]], [0.5, 0.5])
    >>> model.classify(quadratic_lift([[-2], [0], [2]]))
    array([0, 1, 0])
    """
    means = as_means(means)
    states, features = means.shape
    factors = cholesky_factors(covariances, states, features)
    first, second = np.triu_indices(features)
    # A product of two different features occurs twice in a quadratic form, and once in the lift.
    occurrences = np.where(first == second, 1, 2)
    weights, offsets = [], log_prior(prior, states) - features * np.log(2 * np.pi) / 2
    for k, (mean, factor) in enumerate(zip(means, factors, strict=True)):
        whiten = np.linalg.inv(factor)
        precision = whiten.T @ whiten
        weights.append(np.concatenate([precision @ mean, -occurrences * precision[first, second] / 2]))
        offsets[k] -= mean @ precision @ mean / 2 + np.log(factor.diagonal()).sum()
    return Discriminants(np.array(weights), offsets)
