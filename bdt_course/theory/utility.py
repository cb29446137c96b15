"""Where losses come from: what a gamble is worth, and what a wrong loss table can cost."""

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.inputs import FloatArray, as_distributions, as_finite, as_scalar

__all__ = ["certainty_equivalent", "power_utility", "worst_excess"]


def power_utility(wealth: ArrayLike, aversion: float) -> FloatArray:
    """The utility (w^(1 - aversion) - 1) / (1 - aversion) of a positive wealth w. At an aversion of 1 it is log w.

    >>> power_utility([1, 4, 9], 0.5)
    array([0., 2., 4.])
    """
    logs, power = np.log(_as_wealth(wealth)), 1 - as_scalar(aversion, "aversion")
    return np.expm1(power * logs) / power if power else logs


def certainty_equivalent(wealth: ArrayLike, chances: ArrayLike, aversion: float) -> float:
    """The sure wealth that is as good, by ``power_utility``, as having ``wealth[i]`` with probability ``chances[i]``.

    >>> round(certainty_equivalent([16, 100], [0.1, 0.9], 0.5), 2)
    88.36
    """
    wealth, chances = _as_wealth(wealth), as_distributions(chances, "chances", 1)
    if wealth.shape != chances.shape:
        raise ValueError(f"wealth and chances must have one shape, but have {wealth.shape} and {chances.shape}")
    wealth, chances = wealth[chances > 0], chances[chances > 0] / chances.sum()
    power = 1 - as_scalar(aversion, "aversion")
    # The unit of money does not matter. In this one no power exceeds 1, so none can overflow.
    unit = wealth.max() if power > 0 else wealth.min()
    expected = chances @ power_utility(wealth / unit, aversion)
    if power * expected < -0.5:
        # The line below would add this to 1, and round away a very unlikely outcome that decides the result.
        return float(unit * (chances @ (wealth / unit) ** power) ** (1 / power))
    return float(unit * np.exp(np.log1p(power * expected) / power if power else expected))


def worst_excess(belief: ArrayLike, tables: ArrayLike) -> FloatArray:
    """The most by which each decision's partial risk exceeds the least, under any of the losses ``tables[j, k, d]``.

    ``belief[k]`` is the probability of state k. No weighted average of the tables gives a greater excess.

    >>> worst_excess([0.5, 0.5], [[[0, 2], [4, 0]], [[0, 10], [4, 0]]])
    array([1., 3.])
    """
    belief, tables = as_distributions(belief, "belief", 1), as_finite(tables, "tables", 3)
    if tables.size == 0 or tables.shape[1] != len(belief):
        raise ValueError(f"tables must hold losses with {len(belief)} rows each, but its shape is {tables.shape}")
    risks = belief @ tables
    return (risks - risks.min(axis=1, keepdims=True)).max(axis=0)


def _as_wealth(wealth: ArrayLike) -> FloatArray:
    wealth = as_finite(wealth, "wealth")
    if (wealth <= 0).any():
        raise ValueError(f"wealth must be positive, but one value is {wealth.min():g}")
    return wealth
