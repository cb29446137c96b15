"""Generative models: fit p(x, k), then get posteriors, samples and novelties from it. All work is in logs.

``prior[k]`` is the probability of state k.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.inputs import (
    FloatArray,
    IntArray,
    as_count,
    as_finite,
    as_indices,
    as_logs,
    as_numbers,
    as_prior,
    as_scalar,
    check_one_length,
)

__all__ = ["NormalModel", "evidence_from_logs", "fit_normal_model", "novelty_threshold", "posterior_from_logs"]


def posterior_from_logs(log_likelihood: ArrayLike, prior: ArrayLike) -> FloatArray:
    """Bayes' theorem for ``log_likelihood[x, k]`` = log p(x | k), however small the likelihoods are.

    An entry may be -inf, and a single row may be given as a vector. An observation that cannot occur has
    no posterior, and is an error.

    >>> posterior_from_logs([[-1000, -1001]], [0.5, 0.5]).round(3)
    array([[0.731, 0.269]])
    """
    scaled, _ = _scaled_joint(log_likelihood, prior)
    totals = scaled.sum(axis=-1, keepdims=True)
    if not totals.all():
        raise ValueError(f"log_likelihood and prior give observation {totals.argmin()} probability 0")
    return scaled / totals


def evidence_from_logs(log_likelihood: ArrayLike, prior: ArrayLike) -> FloatArray:
    """The log evidence, log p(x), for each row of ``log_likelihood[x, k]``. It is -inf if x cannot occur.

    >>> evidence_from_logs([[-1000, -1001]], [0.5, 0.5]).round(2)
    array([-1000.38])
    """
    scaled, log_scale = _scaled_joint(log_likelihood, prior)
    with np.errstate(divide="ignore"):
        return np.log(scaled.sum(axis=-1)) + log_scale


class NormalModel:
    """State k has probability ``prior[k]``, and a normal density with ``means[k]`` and ``covariances[k]``.

    Methods take ``points[case, feature]``.

    >>> model = NormalModel([0.5, 0.5], [[2], [0]], [[[1]], [[1]]])
    >>> model.posterior([[1], [2]]).round(3)
    array([[0.5  , 0.5  ],
           [0.881, 0.119]])
    """

    def __init__(self, prior: ArrayLike, means: ArrayLike, covariances: ArrayLike) -> None:
        self.means = as_means(means).copy()
        self.prior = as_prior(prior, len(self.means)).copy()
        self.covariances = as_finite(covariances, "covariances", 3).copy()
        self._factors = cholesky_factors(self.covariances, *self.means.shape)
        self._whiteners = np.linalg.inv(self._factors)
        # The factors would not follow a change to these.
        for table in (self.prior, self.means, self.covariances):
            table.setflags(write=False)

    def __repr__(self) -> str:
        return "NormalModel({} states, {} features)".format(*self.means.shape)

    def log_likelihood(self, points: ArrayLike) -> FloatArray:
        """log p(x | k), indexed ``[case, k]``."""
        points = as_points(points, self.means.shape[1])
        distances = np.empty((len(points), len(self.means)))
        for k, (mean, whiten) in enumerate(zip(self.means, self._whiteners, strict=True)):
            standard = (points - mean) @ whiten.T
            distances[:, k] = np.einsum("ij,ij->i", standard, standard)
        log_volumes = np.log(np.sqrt(2 * np.pi) * self._factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return -distances / 2 - log_volumes

    def log_joint(self, points: ArrayLike) -> FloatArray:
        """log p(x, k), indexed ``[case, k]``."""
        return self.log_likelihood(points) + log_prior(self.prior, len(self.prior))

    def log_evidence(self, points: ArrayLike) -> FloatArray:
        """log p(x), indexed ``[case]``. Low values mark cases unlike those that the model describes."""
        return evidence_from_logs(self.log_likelihood(points), self.prior)

    def posterior(self, points: ArrayLike) -> FloatArray:
        """p(k | x), indexed ``[case, k]``."""
        return posterior_from_logs(self.log_likelihood(points), self.prior)

    def sample(self, count: int, rng: np.random.Generator | int) -> tuple[FloatArray, IntArray]:
        """Draw ``points[case, feature]`` and ``states[case]`` from the joint, given a generator or a seed."""
        count, rng = as_count(count, "count"), np.random.default_rng(rng)
        states = rng.choice(len(self.prior), size=count, p=self.prior / self.prior.sum())
        points = rng.standard_normal((count, self.means.shape[1]))
        for k, (mean, factor) in enumerate(zip(self.means, self._factors, strict=True)):
            points[states == k] = mean + points[states == k] @ factor.T
        return points, states


def fit_normal_model(
    points: ArrayLike,
    states: ArrayLike,
    covariance: Literal["separate", "shared", "diagonal"] = "separate",
    ridge: float = 0.0,
) -> NormalModel:
    """The normal model of greatest likelihood for ``points[case, feature]`` and ``states[case]``.

    States are numbered from 0, and each must occur. They have ``"separate"`` covariance matrices, one
    ``"shared"`` matrix, or separate ``"diagonal"`` ones (naive Bayes). Then ``ridge`` is added to every variance.

    >>> model = fit_normal_model([[3], [5], [7], [0], [0], [2], [4], [4]], [0, 0, 0, 1, 1, 1, 1, 1], "shared")
    >>> model.prior, model.means.ravel(), model.covariances.ravel()
    (array([0.375, 0.625]), array([5., 2.]), array([3., 3.]))
    """
    points, states = as_points(points), as_numbers(states, "states", 1)
    check_one_length(points=points, states=states)
    if covariance not in ("separate", "shared", "diagonal"):
        raise ValueError(f"covariance must be 'separate', 'shared' or 'diagonal', not {covariance!r}")
    if (ridge := as_scalar(ridge, "ridge")) < 0:
        raise ValueError(f"ridge must not be negative, but it is {ridge:g}")
    states = as_indices(states, "states", len(points))
    counts = np.bincount(states)
    if not counts.all():
        raise ValueError(f"states must be numbered from 0 without a gap, but {counts.argmin()} never occurs")
    prior, identity = counts / len(points), np.eye(points.shape[1])
    means, scatters = zip(*(_mean_and_scatter(points[states == k]) for k in range(len(counts))), strict=True)
    covariances = np.array(scatters)
    if covariance == "shared":
        covariances[:] = np.tensordot(prior, covariances, axes=1)
    elif covariance == "diagonal":
        covariances *= identity
    try:
        return NormalModel(prior, means, covariances + ridge * identity)
    except ValueError:
        advice = "there are too few cases, or a feature is constant or follows from others. Raise ridge"
        raise ValueError(f"points give a singular covariance: {advice}") from None


def novelty_threshold(scores: ArrayLike, rate: float) -> float:
    """Flag a case whose score is strictly below this, and ordinary ones are flagged with probability <= ``rate``.

    ``scores`` (such as log p(x)) are those of m ordinary cases that were not used in fitting. The result is the
    jth smallest, with j = floor(rate (m + 1)), or -inf if j is 0. The probability is over these cases and the new one.

    >>> novelty_threshold([-3, -9, -1, -7, -2, -5, -4, -8, -6], 0.2)
    -8.0
    """
    scores = as_logs(scores, "scores", 1)
    if not 0 <= (rate := as_scalar(rate, "rate")) < 1:
        raise ValueError(f"rate must be at least 0 and below 1, but it is {rate:g}")
    # In floating point 0.29 * 100 falls just short of 29.
    rank = min(int(rate * (len(scores) + 1) * (1 + 1e-12)), len(scores))
    return float(np.partition(scores, rank - 1)[rank - 1]) if rank else -np.inf


def as_points(points: ArrayLike, features: int | None = None) -> FloatArray:
    array = as_finite(points, "points", 2)
    if array.shape[1] == 0 or features not in (None, array.shape[1]):
        raise ValueError(f"points has {array.shape[1]} columns, but needs {features or 'at least 1'} (one a feature)")
    return array


def as_means(means: ArrayLike) -> FloatArray:
    array = as_finite(means, "means", 2)
    if array.size == 0:
        raise ValueError(f"means needs at least one state and one feature, but its shape is {array.shape}")
    return array


def log_prior(prior: ArrayLike, states: int) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.log(as_prior(prior, states))


def cholesky_factor(covariance: ArrayLike, name: str, features: int) -> FloatArray:
    """The lower triangular L with ``L @ L.T == covariance``. The checks do not depend on the features' units."""
    matrix = as_finite(covariance, name, 2)
    if matrix.shape != (features, features):
        raise ValueError(f"{name} has shape {matrix.shape}, but there are {features} features")
    spreads = np.sqrt(np.abs(matrix.diagonal()))
    if (np.abs(matrix - matrix.T) > 1e-5 * np.outer(spreads, spreads)).any():
        raise ValueError(f"{name} must be symmetric")
    try:
        factor = np.linalg.cholesky(matrix).astype(float, copy=False)
        # Rounding lets some singular matrices through, with a pivot that is only noise.
        if (factor.diagonal() > 1e-6 * spreads).all():
            return factor
    except np.linalg.LinAlgError:
        pass
    raise ValueError(f"{name} must be positive definite")


def cholesky_factors(covariances: ArrayLike, states: int, features: int) -> FloatArray:
    matrices = as_finite(covariances, "covariances", 3)
    if len(matrices) != states:
        raise ValueError(f"covariances has {len(matrices)} matrices, but there are {states} states")
    return np.array([cholesky_factor(matrix, f"covariances[{k}]", features) for k, matrix in enumerate(matrices)])


def _mean_and_scatter(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    # Measured from one of the points, so that a constant feature has a variance of exactly 0.
    shifted = points - points[0]
    shift = shifted.mean(axis=0)
    shifted -= shift
    return points[0] + shift, shifted.T @ shifted / len(points)


def _scaled_joint(log_likelihood: ArrayLike, prior: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Each row of the joint, divided by the likelihood of its likeliest possible state; and that divisor's log."""
    logs = as_logs(log_likelihood, "log_likelihood", (1, 2))
    prior = as_prior(prior, logs.shape[-1])
    logs = np.where(prior > 0, logs, -np.inf)
    largest = logs.max(axis=-1)
    largest = np.where(largest > -np.inf, largest, 0)
    return np.exp(logs - largest[..., None]) * prior, largest
