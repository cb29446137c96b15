"""What counts as a right answer to one case. Each rule is plain data, so a release can freeze it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bdt_course.exercises.plain import as_floats, show, to_plain
from bdt_course.exercises.storing import record
from bdt_course.theory.inputs import FloatArray


class Expected(ABC):
    @abstractmethod
    def fault(self, actual: Any) -> str | None:
        """Why the plain value ``actual`` is wrong, or None if it is right."""

    @abstractmethod
    def describe(self) -> str:
        """The right answer, or one of them, for a student to read."""

    @abstractmethod
    def sample(self) -> Any:
        """The right answer, or one of them."""

    def right_entries(self, actual: FloatArray) -> Any:
        """A mask of the entries that are right, in an array of the right shape. None if they stand or fall together."""
        return None


class _Numeric(Expected):
    complaint = "the values differ"

    def holds(self, actual: FloatArray) -> bool:
        return bool(self.right_entries(actual).all())

    def shape(self) -> tuple[int, ...]:
        return np.shape(self.sample())

    def fault(self, actual: Any) -> str | None:
        shape = self.shape()
        array = as_floats(actual)
        if array is None:
            if len(shape) == 1 and isinstance(actual, list) and all(as_floats(item) is not None for item in actual):
                return f"expected one array of shape {shape}, not {len(actual)} separate results"
            return "expected a number" if shape == () else f"expected numbers in an array of shape {shape}"
        # A number in a list of one is that number, and all empty lists are alike.
        if array.shape != shape and not ((shape == () and array.size == 1) or (0 in shape and not array.size)):
            return f"the shape is {array.shape}, not {shape}"
        with np.errstate(all="ignore"):
            if self.holds(array.reshape(shape)):
                return None
        stray = np.isnan(array).any() and not np.isnan(self.sample()).any()
        return "the result has NaN where a number is due" if stray else self.objection(array)

    def objection(self, actual: FloatArray) -> str:
        return self.complaint


@record("Close")
@dataclass(frozen=True)
class Close(_Numeric):
    """These numbers, up to rounding. Infinities and NaN must be in the same places."""

    value: Any
    rtol: float = 1e-6
    atol: float = 1e-9

    def sample(self) -> Any:
        return self.value

    def right_entries(self, actual: FloatArray) -> Any:
        value = np.asarray(self.value, dtype=float)
        if np.isfinite(value).all():
            return abs(actual - value) <= self.atol + self.rtol * abs(value)
        return np.isclose(actual, value, self.rtol, self.atol, equal_nan=True)

    def describe(self) -> str:
        return show(self.value)


@record("AnyOptimal")
@dataclass(frozen=True)
class AnyOptimal(_Numeric):
    """For each row of the mask ``allowed[..., d]``, the number of any decision that it marks."""

    allowed: Any
    complaint = "a decision is not optimal"

    def sample(self) -> Any:
        return np.argmax(self.allowed, axis=-1)

    def right_entries(self, actual: FloatArray) -> Any:
        chosen = actual[..., None] == np.arange(np.shape(self.allowed)[-1])
        return (chosen & self.allowed).any(axis=-1)

    def describe(self) -> str:
        tied = (np.sum(self.allowed, axis=-1) > 1).any()
        return show(self.sample()) + (" (or another choice at a tie)" if tied else "")


@record("Between")
@dataclass(frozen=True)
class Between(_Numeric):
    """Any values from ``low`` to ``high``, ends included. A negative ``slack`` leaves the ends out."""

    low: Any
    high: Any
    slack: float = 1e-9
    complaint = "a value is not among the right ones"

    def sample(self) -> Any:
        return np.add(self.low, self.high) / 2

    def right_entries(self, actual: FloatArray) -> Any:
        return (actual + self.slack >= self.low) & (actual - self.slack <= self.high)

    def describe(self) -> str:
        low, high = show(self.low), show(self.high)
        return low if low == high else f"anything between {low} and {high}"


@record("Proportional")
@dataclass(frozen=True)
class Proportional(_Numeric):
    """Any positive multiple of these numbers."""

    value: Any
    complaint = "it is not a positive multiple of the right answer"

    def sample(self) -> Any:
        return self.value

    def holds(self, actual: FloatArray) -> bool:
        return Close(self.value / np.abs(self.value).max(), atol=1e-7).holds(actual / np.abs(actual).max())

    def describe(self) -> str:
        return f"{show(self.value)} (or a positive multiple)"


@record("Feasible")
@dataclass(frozen=True)
class Feasible(_Numeric):
    """Any finite array, shaped like ``example``, with ``matrix @ array.ravel() <= bound`` (``<`` if strict).

    This covers answers that are far from unique: a separating line, an optimal randomized strategy.
    ``breaches`` may say, for each row of the matrix, what it means to break it. The first that is broken is reported.
    """

    example: Any
    matrix: Any
    bound: Any
    strict: bool = False
    breaches: Sequence[str] = ()
    complaint = "it does not meet the conditions"

    def sample(self) -> Any:
        return self.example

    def holds(self, actual: FloatArray) -> bool:
        return bool(np.isfinite(actual).all() and self._met(actual).all())

    def objection(self, actual: FloatArray) -> str:
        explained = self.breaches and np.isfinite(actual).all()
        return self.breaches[int(np.argmin(self._met(actual)))] if explained else self.complaint

    def _met(self, actual: FloatArray) -> Any:
        excess = self.matrix @ actual.ravel() - self.bound
        return excess < 0 if self.strict else excess <= 1e-6

    def describe(self) -> str:
        return f"{show(self.example)} (or any other answer that meets the conditions)"


@record("Exactly")
@dataclass(frozen=True)
class Exactly(Expected):
    """None, or a piece of text in any letter case."""

    value: Any

    def sample(self) -> Any:
        return self.value

    def fault(self, actual: Any) -> str | None:
        if isinstance(actual, str) and isinstance(self.value, str):
            same = actual.strip().casefold() == self.value.casefold()
        else:
            same = actual == self.value
        return None if same else "the values differ"

    def describe(self) -> str:
        return show(self.value)


@record("Each")
@dataclass(frozen=True)
class Each(Expected):
    """Several results, each with a rule of its own."""

    parts: list[Expected]

    def sample(self) -> Any:
        return [part.sample() for part in self.parts]

    def fault(self, actual: Any) -> str | None:
        if not isinstance(actual, list) or len(actual) != len(self.parts):
            return f"return {len(self.parts)} results, as a tuple"
        for place, (part, item) in enumerate(zip(self.parts, actual, strict=True), start=1):
            if fault := part.fault(item):
                return f"in result {place} of {len(self.parts)}, {fault}"
        return None

    def describe(self) -> str:
        return "(" + ", ".join(part.describe() for part in self.parts) + ")"


@record("OneOf")
@dataclass(frozen=True)
class OneOf(Expected):
    """Whatever one of several rules accepts."""

    options: list[Expected]

    def sample(self) -> Any:
        return self.options[0].sample()

    def fault(self, actual: Any) -> str | None:
        faults = [option.fault(actual) for option in self.options]
        if not all(faults):
            return None
        return "it is none of the right answers" if _Numeric.complaint in faults else faults[0]

    def describe(self) -> str:
        return " or ".join(option.describe() for option in self.options)


def expect(value: Any, rtol: float = 1e-6, atol: float = 1e-9) -> Expected:
    """The rule that accepts ``value`` and nothing else, up to rounding."""
    value = to_plain(value)
    if (array := as_floats(value)) is not None:
        return Close(array if array.ndim else float(array), rtol, atol)
    if isinstance(value, list):
        return Each([expect(item, rtol, atol) for item in value])
    return Exactly(value)
