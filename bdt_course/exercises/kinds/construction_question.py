"""A construction as it is stored and judged. ``construction.py`` has the author's side."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import numpy as np

from bdt_course.exercises.conditions import Condition
from bdt_course.exercises.form import slip
from bdt_course.exercises.plain import as_floats, is_blank
from bdt_course.exercises.storing import record
from bdt_course.exercises.variants import VariedQuestion
from bdt_course.exercises.verdict import FORM_ONLY, Part, Verdict

MAX_AXIS = 100
MAX_MAGNITUDE = 1e9

Named = dict[str, Any]
_parameters = cache(lambda function: inspect.signature(function).parameters)


def call_by_name(function: Callable[..., Any], values: Named) -> Any:
    """Pass a function the values that it names, with lists as arrays."""
    wanted = _parameters(function)
    takes_all = any(each.kind is each.VAR_KEYWORD for each in wanted.values())
    chosen = {name: value for name, value in values.items() if takes_all or name in wanted}
    with np.errstate(all="ignore"):
        return function(**{name: np.array(v) if isinstance(v, list) else v for name, v in chosen.items()})


@record("Requirement")
@dataclass(frozen=True)
class Requirement:
    """A property of a right example, what to say when it fails, and an answer on which it is the first to fail."""

    holds: Callable[..., Any]
    hint: str
    mistake: Named | Callable[..., Named] | None


@record("ConstructionQuestion")
@dataclass(frozen=True)
class ConstructionQuestion(VariedQuestion):
    """An axis in ``shapes`` is a length, or a name that stands for the same free length wherever it occurs.

    The requirements are code from the solutions, so they are not stored, and a bundle has only the conditions.
    """

    name: str
    points: float
    shapes: dict[str, tuple[int | str, ...]]
    requirements: list[Requirement] = field(default_factory=list)
    conditions: dict[str, list[Condition]] = field(default_factory=dict)
    pool: list[Named] = field(default_factory=list)
    public: Named = field(default_factory=dict)

    @property
    def givens(self) -> list[Named]:
        return self.pool

    @property
    def public_given(self) -> Named:
        return self.public

    def stored(self) -> Self:
        return replace(self, requirements=[])

    def for_students(self) -> Self:
        return self.stored()

    def suited(self, answer: Any) -> list[int]:
        if not self.requirements or self._shape_fault(answer):
            return []
        verdicts = (self._verdict(answer, given) for given in self.pool)
        return [place for place, verdict in enumerate(verdicts) if verdict.state == "judged" and verdict.full]

    def are_neighbours(self, one: int, other: int) -> bool:
        """An answer that misses just one of its targets is often right for numbers that differ only in that."""
        first, second = (np.concatenate([*map(np.ravel, self.pool[place].values())]) for place in (one, other))
        return first.shape == second.shape and np.count_nonzero(first != second) == 1

    def verdict_on(self, answer: Any, place: int | None) -> Verdict:
        if is_blank(answer):
            return Verdict(self.points, "not started", "Replace each `...` with your example.")
        if fault := self._shape_fault(answer):
            return Verdict(self.points, "refused", fault)
        return self._verdict(answer, self.public if place is None else self.pool[place])

    def _verdict(self, answer: Named, given: Named) -> Verdict:
        arrays = {name: np.array(answer[name], dtype=float) for name in self.shapes}
        faults = (each.fault(name, arrays, given) for name, listed in self.conditions.items() for each in listed)
        if fault := next(filter(None, faults), None):
            return Verdict(self.points, "refused", fault)
        if not self.requirements:
            return Verdict(self.points, "well formed", FORM_ONLY)
        unmet = next((need for need in self.requirements if not call_by_name(need.holds, given | arrays)), None)
        part = Part("the example has every property asked for", self.points, passed=unmet is None)
        return Verdict(self.points, "judged", parts=[part], hints=[unmet.hint] if unmet else [])

    def _shape_fault(self, answer: Any) -> str | None:
        if not isinstance(answer, dict) or not self.shapes.keys() <= answer.keys():
            keys = ", ".join(f"`{name}`" for name in self.shapes)
            return f"`{self.name}` must be a dictionary with the keys {keys}."
        lengths: dict[int | str, int] = {}
        for name, shape in self.shapes.items():
            fixed = [lengths.get(axis, axis) for axis in shape]
            known = tuple(length for length in fixed if isinstance(length, int))
            array = as_floats(answer[name])
            if array is None or not _has_lengths(array.shape, shape, lengths):
                if typed := slip(name, answer[name], known if len(known) == len(shape) else None):
                    return typed
                if array is None:
                    return f"`{name}` must hold only numbers, in rows of equal length."
                needed = f"have shape {tuple(fixed)}".replace("'", "") if shape else "be one number"
                return f"`{name}` must {needed}, not {array.shape}."
            if not (abs(array) <= MAX_MAGNITUDE).all():
                return f"`{name}` must hold finite numbers, none above {MAX_MAGNITUDE:,.0f} in size."
            if not all(1 <= length <= MAX_AXIS for length in array.shape):
                return f"`{name}` must have from 1 to {MAX_AXIS} entries along each axis."
        return None


def _has_lengths(actual: tuple[int, ...], shape: tuple[int | str, ...], lengths: dict[int | str, int]) -> bool:
    """A free axis gets its length, in ``lengths``, where it first occurs."""
    return len(actual) == len(shape) and all(
        length == (axis if isinstance(axis, int) else lengths.setdefault(axis, length))
        for axis, length in zip(shape, actual, strict=True)
    )
