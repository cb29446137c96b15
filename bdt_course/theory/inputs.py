"""Turning what callers pass into checked arrays. Every error names the argument at fault."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]

# Wide enough for probabilities that were computed in float32.
SUM_TOLERANCE = 1e-5


def as_numbers(values: ArrayLike, name: str, ndim: int | tuple[int, ...] | None = None) -> NDArray[Any]:
    """A real array with ``ndim`` axes. Its type is kept, so that a large input is not copied."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a rectangular array of numbers") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    allowed = (ndim,) if isinstance(ndim, int) else ndim
    if allowed is not None and array.ndim not in allowed:
        wanted = " or ".join(map(str, allowed))
        raise ValueError(f"{name} must have {wanted} axes, but its shape is {array.shape}")
    return array


def as_finite(values: ArrayLike, name: str, ndim: int | tuple[int, ...] | None = None) -> FloatArray:
    array = as_numbers(values, name, ndim).astype(float, copy=False)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return array


def as_scalar(value: ArrayLike, name: str) -> float:
    return float(as_finite(value, name, 0))


def as_count(value: ArrayLike, name: str, least: int = 0) -> int:
    number = as_scalar(value, name)
    if number < least or not number.is_integer():
        raise ValueError(f"{name} must be a whole number, {least} or more, not {number:g}")
    return int(number)


def as_logs(values: ArrayLike, name: str, ndim: int | tuple[int, ...]) -> FloatArray:
    """Logarithms of finite numbers, so minus infinity is allowed."""
    array = as_numbers(values, name, ndim).astype(float, copy=False)
    if not (array < np.inf).all():
        raise ValueError(f"{name} contains NaN or plus infinity")
    return array


def as_masses(values: ArrayLike, name: str, ndim: int | tuple[int, ...] | None = None) -> FloatArray:
    """Finite numbers, none negative."""
    array = as_finite(values, name, ndim)
    if array.size and array.min() < 0:
        raise ValueError(f"{name} contains a negative value, {array.min():g}")
    return array


def as_distributions(values: ArrayLike, name: str, ndim: int | tuple[int, ...] = (1, 2)) -> FloatArray:
    """Probabilities that sum to 1 along the last axis."""
    array = as_numbers(values, name, ndim).astype(float, copy=False)
    # A product with ones is several times faster than a sum over a short axis.
    sums = array.dot(np.ones(array.shape[-1]))
    # NaN fails every comparison, so sound input needs no search of its own for it.
    if sums.size and not (1 - SUM_TOLERANCE <= sums.min() <= sums.max() <= 1 + SUM_TOLERANCE and array.min() >= 0):
        as_masses(array, name)
        subject = name if array.ndim == 1 else f"each row of {name}"
        raise ValueError(f"{subject} must sum to 1, but a sum is {sums.item(abs(sums - 1).argmax()):g}")
    return array


def as_prior(prior: ArrayLike, states: int, name: str = "prior") -> FloatArray:
    array = as_distributions(prior, name, 1)
    if len(array) != states:
        raise ValueError(f"{name} has {len(array)} entries, but there are {states} states")
    return array


def as_likelihood(likelihood: ArrayLike, states: int | None = None) -> FloatArray:
    """A whole table of p(x | k), with its columns scaled to sum to exactly 1."""
    array = as_masses(likelihood, "likelihood", 2)
    if array.size == 0 or states not in (None, array.shape[1]):
        raise ValueError(f"likelihood needs rows and {states or 'some'} columns, but its shape is {array.shape}")
    totals = array.sum(axis=0)
    worst = totals[np.abs(totals - 1).argmax()]
    if abs(worst - 1) > SUM_TOLERANCE:
        raise ValueError(f"each column of likelihood must sum to 1, but a sum is {worst:g} (columns are states)")
    return array / totals


def as_joint(joint: ArrayLike) -> FloatArray:
    array = as_masses(joint, "joint", 2)
    if abs(array.sum() - 1) > SUM_TOLERANCE:
        raise ValueError(f"joint must sum to 1, but its sum is {array.sum():g}")
    return array


def as_loss(loss: ArrayLike, states: int | None = None) -> FloatArray:
    array = as_finite(loss, "loss", 2)
    if array.size == 0:
        raise ValueError(f"loss needs at least one state and one decision, but its shape is {array.shape}")
    if states is not None and len(array) != states:
        raise ValueError(f"loss has {len(array)} rows, but there are {states} states (rows are states)")
    return array


def as_indices(values: ArrayLike, name: str, count: int) -> IntArray:
    """A vector of whole numbers from 0 to ``count - 1``."""
    array = as_numbers(values, name, 1)
    if array.dtype.kind == "f" and not (array == np.floor(array)).all():
        raise ValueError(f"{name} must hold whole numbers")
    if array.size and not (array.min() >= 0 and array.max() < count):
        raise ValueError(f"{name} must lie in 0..{count - 1}, but it spans {array.min():g}..{array.max():g}")
    return array.astype(np.intp, copy=False)


def check_one_length(**arrays: Sized) -> None:
    """Each holds an entry for every case, and there is at least one case."""
    lengths = [len(array) for array in arrays.values()]
    if len(set(lengths)) > 1 or 0 in lengths:
        names, found = " and ".join(arrays), " and ".join(map(str, lengths))
        raise ValueError(f"{names} must have one length, above 0, but have {found}")
