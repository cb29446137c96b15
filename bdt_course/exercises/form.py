"""What can be said of typed numbers without knowing the right ones."""

import re
from dataclasses import dataclass
from itertools import pairwise
from math import inf, prod
from typing import Any

import numpy as np

from bdt_course.exercises.plain import as_floats, is_blank
from bdt_course.exercises.storing import record
from bdt_course.theory.inputs import FloatArray

_TYPED = re.compile(r"\s*([-+]?\d*[.,]?\d+)\s*(%?)\s*")


def slip(name: str, value: Any, shape: tuple[int, ...] | None = None) -> str | None:
    """What to do about a ``...`` that was left, text in place of a number or, given the shape, a decimal comma."""
    entries = _entries(value)
    if is_blank(value):
        return f"`{name}` is not filled in."
    if None in entries:
        return f"`{name}` still has a `...` to replace."
    if text := next((entry for entry in entries if isinstance(entry, str)), None):
        if typed := _TYPED.fullmatch(text):
            number = float(typed[1].replace(",", ".")) / (100 if typed[2] else 1)
            return f'`{name}` has the text `"{text}"`. Write it as a number, with no quotes: `{number:.12g}`.'
        return f"`{name}` has text. Write a number or an expression with no quotes, such as `0.75` or `3 / 4`."
    if shape is not None and prod(shape) < len(entries) <= 2 * prod(shape):
        pairs = pairwise(entries)
        if pair := next(((a, b) for a, b in pairs if type(a) is type(b) is int and b > 0), None):
            whole, decimals = pair
            return (
                f"`{name}` has {len(entries)} numbers, not {prod(shape)}. Python reads `{whole},{decimals}` as two. "
                f"If you meant one, write `{whole}.{decimals}`."
            )
    return None


def _entries(value: Any) -> list[Any]:
    return [entry for item in value for entry in _entries(item)] if isinstance(value, list) else [value]


@record("Form")
@dataclass(frozen=True)
class Form:
    """What the statement says of a part. A bound may name one of the student's numbers."""

    low: float | str = -inf
    high: float | str = inf
    rising: bool = False
    falling: bool = False
    sums_to_one: bool = False
    whole: bool = False

    def fault(self, numbers: FloatArray, given: dict[str, Any], tolerance: float) -> str | None:
        """It completes a sentence that begins with the part's name."""
        low, high = (given[bound] if isinstance(bound, str) else bound for bound in (self.low, self.high))
        if (numbers < low).any() or (numbers > high).any():
            if high == inf:
                return "cannot be negative" if low == 0 else f"cannot be below {low:g}"
            percent = self.high == 1 and ((numbers > 1) & (numbers <= 100)).any()
            advice = ". If that is a percentage, write 75% as `0.75`" if percent else ""
            return f"must lie between {low:g} and {high:g}{advice}"
        if self.rising and (np.diff(numbers) < 0).any():
            return "must have the smaller number first"
        if self.falling and (np.diff(numbers) > 0).any():
            return "must have the larger number first"
        if self.sums_to_one and abs(numbers.sum() - 1) > tolerance:
            return f"must sum to 1, not {numbers.sum():.4g}"
        if self.whole and not np.allclose(numbers, numbers.round()):
            return "must be a whole number"
        return None


NOT_NEGATIVE = Form(low=0)
PROBABILITY = Form(low=0, high=1)
DISTRIBUTION = Form(low=0, high=1, sums_to_one=True)


def shape_fault(name: str, value: Any, shape: tuple[int, ...]) -> str | None:
    """Why a value is not finite numbers in this shape."""
    array = as_floats(value)
    if array is not None and (array.shape == shape or (shape == () and array.size == 1)):
        return None if np.isfinite(array).all() else f"`{name}` must be finite, with no `inf` or `nan`."
    forms = {0: "one number", 1: f"a list of {shape and shape[0]} numbers"}
    return slip(name, value, shape) or f"`{name}` must be {forms.get(len(shape), f'a table of shape {shape}')}."
