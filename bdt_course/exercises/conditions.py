"""What the statement of a construction lays down for each part. It is plain data, so a bundle can check it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.plain import show
from bdt_course.exercises.storing import record
from bdt_course.theory.inputs import FloatArray

# An equality has room for figures that were rounded to six places, and a bound only for floating point.
_EQUAL, _WITHIN = 1.001e-6, 1e-9


def _rises_to_the_middle(row: FloatArray) -> FloatArray:
    steps = np.diff(row)
    return np.where(np.arange(len(steps)) < len(steps) / 2, steps, -steps)


# What can be measured of a part, and the sentence that refuses it.
MEASURES: dict[str, tuple[Callable[[FloatArray], Any], str]] = {
    "entries": (lambda a: a, "Each entry of {part} must be {bounds}, not {found}."),
    "number": (lambda a: a, "{part} must be {bounds}, not {found}."),
    "last index": (lambda a: len(a) - 1, "{part} must have entries numbered from 0 to {bounds}, not to {found}."),
    "largest": (np.max, "The largest entry of {part} must be {bounds}, not {found}."),
    "sum": (np.sum, "The entries of {part} together must sum to {bounds}, not {found}."),
    "row sums": (lambda a: a.sum(axis=1), "Each row of {part} must sum to {bounds}, not {found}."),
    "column sums": (lambda a: a.sum(axis=0), "Each column of {part} must sum to {bounds}, not {found}."),
    "last row sum": (lambda a: a[-1].sum(), "The last row of {part} must sum to {bounds}, not {found}."),
    "first column": (lambda a: a[:, 0], "Column 0 of {part} must be {bounds}."),
    "state 0": (lambda a: a[..., 0].sum(), "The entries of {part} with k = 0 must sum to {bounds}, not {found}."),
    "diagonal": (np.diag, "Each entry on the diagonal of {part} must be {bounds}, not {found}."),
    "off diagonal": (
        lambda a: a[~np.eye(len(a), dtype=bool)],
        "Each entry off the diagonal of {part} must be {bounds}, not {found}.",
    ),
    "steps": (np.diff, "{part} must rise by {bounds} at each step, not by {found}."),
    "hump": (_rises_to_the_middle, "{part} must rise to its middle entry and then fall, by {bounds} at each step."),
    "asymmetry": (lambda a: a - a.T, "{part} must be symmetric."),
    "fractions": (lambda a: a - a.round(), "Each entry of {part} must be a whole number."),
}


@record("Condition")
@dataclass(frozen=True)
class Condition:
    """One of the ``MEASURES`` lies between bounds, or ``equals`` a number.

    ``equals`` may name one of the student's numbers, or another part, which must then measure the same.
    """

    measure: str
    low: float | None = None
    high: float | None = None
    equals: float | str | None = None

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise CourseError(f"A condition cannot measure {self.measure!r}. It can measure: {', '.join(MEASURES)}.")

    def fault(self, part: str, parts: dict[str, FloatArray], given: dict[str, Any]) -> str | None:
        measure, sentence = MEASURES[self.measure]
        values = np.asarray(measure(parts[part]))
        if isinstance(self.equals, str) and self.equals in parts:
            target = measure(parts[self.equals])
            failing, bounds = abs(values - target) > _EQUAL, f"{show(target)}, as in `{self.equals}`"
        elif self.equals is not None:
            target = given[self.equals] if isinstance(self.equals, str) else self.equals
            failing, bounds = abs(values - target) > _EQUAL, show(target)
        else:
            low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
            failing, bounds = (values < low - _WITHIN) | (values > high + _WITHIN), self._range()
        if not failing.any():
            return None
        return sentence.format(part=f"`{part}`", bounds=bounds, found=f"{values[failing][0]:.10g}")

    def rule(self, part: str, given: dict[str, Any]) -> str:
        """For a person to check."""
        target = given.get(self.equals) if isinstance(self.equals, str) else self.equals
        equal = f"the same as in `{self.equals}`" if target is None else show(target)
        sentence = re.sub(r", not (by |to )?\{found\}", "", MEASURES[self.measure][1])
        return sentence.format(part=f"`{part}`", bounds=self._range() if self.equals is None else equal)

    def _range(self) -> str:
        if self.low is None:
            return f"at most {self.high}"
        return f"at least {self.low}" if self.high is None else f"from {self.low} to {self.high}"


NO_NEGATIVES = Condition("entries", low=0)
SUMS_TO_ONE = Condition("sum", equals=1)
ROWS_SUM_TO_ONE = Condition("row sums", equals=1)
COLUMNS_SUM_TO_ONE = Condition("column sums", equals=1)
ZERO_DIAGONAL = Condition("diagonal", equals=0)
SYMMETRIC = Condition("asymmetry", equals=0)
WHOLE = Condition("fractions", equals=0)
