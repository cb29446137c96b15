"""The few facts about a distribution of scipy.stats that an estimate needs, whichever of its two kinds it is."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bdt_course.theory.bayes import TIE_TOLERANCE
from bdt_course.theory.inputs import FloatArray


def is_distribution(target: Any) -> bool:
    return hasattr(target, "cdf") and hasattr(target, "support")


class TargetDistribution:
    """One view of scipy's frozen distributions and of its newer kind, which name their methods differently."""

    def __init__(self, target: Any) -> None:
        self.target = target
        self.quantile = target.ppf if hasattr(target, "ppf") else target.icdf
        try:
            support, quartiles = target.support(), [self.quantile(level) for level in (0.25, 0.5, 0.75)]
        except TypeError:
            raise ValueError("target needs its parameters, as in gamma(2)") from None
        if np.shape(quartiles) != (3,) or not np.isfinite(quartiles).all():
            raise ValueError("target must be a single distribution, with valid parameters")
        self.low, self.high = map(float, support)
        self.median = float(quartiles[1])
        # The newer kind has both methods: its pmf is zero if it is continuous.
        self.is_discrete = hasattr(target, "pmf") and target.pmf(self.median) > 0
        self.spread = float(quartiles[2] - quartiles[0]) or 1.0

    def cdf(self, points: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return self.target.cdf(points)

    def log_density(self, points: ArrayLike) -> FloatArray:
        """Or the log of the probability, for a discrete target. Formulas that overflow far out count as zero."""
        with np.errstate(all="ignore"):
            logs = self.target.logpmf(points) if self.is_discrete else self.target.logpdf(points)
        return np.where(np.isfinite(logs), logs, -np.inf)

    def lowest_quantile(self, level: float) -> float:
        """Where the distribution function is flat at ``level``, scipy may return any point of the flat stretch."""
        point, before = self.quantile(level), self.quantile(level - TIE_TOLERANCE * min(level, 1 - level))
        is_flat = self.is_discrete or self.log_density((before + point) / 2) == -np.inf
        return float(before if is_flat else point)
