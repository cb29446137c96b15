"""One result of an answer, beside its inputs and its rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from bdt_course.exercises.expected import Close, Each, Expected, OneOf
from bdt_course.exercises.plain import as_floats

# Fewer failures than this may fit a pattern by chance.
EVIDENCE = 3


@dataclass
class Trial:
    inputs: dict[str, Any]
    rule: Expected
    value: Any
    error: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.rule, OneOf) and len(self.rule.options) == 1:
            self.rule = self.rule.options[0]

    @cached_property
    def failed(self) -> bool:
        return bool(self.error or self.rule.fault(self.value))

    @cached_property
    def mine(self) -> Any:
        """The result as an array, or None if it is none."""
        return as_floats(self.value)

    @cached_property
    def right(self) -> Any:
        """A right result as an array, or None if it is none."""
        return as_floats(self.rule.sample())

    @cached_property
    def arrays(self) -> dict[str, Any]:
        return {name: array for name, given in self.inputs.items() if (array := as_floats(given)) is not None}

    @property
    def has_one_right_result(self) -> bool:
        rules = self.rule.parts if isinstance(self.rule, Each) else [self.rule]
        return all(isinstance(rule, Close) for rule in rules)

    @property
    def comparable(self) -> bool:
        return self.mine is not None and self.right is not None and self.mine.shape == self.right.shape

    def halves(self) -> list["Trial"]:
        """A trial for each of two places on the last axis, of a result that must be close to given numbers."""
        rules = [replace(cast(Close, self.rule), value=self.right[..., place]) for place in (0, 1)]
        return [replace(self, rule=rule, value=self.mine[..., place].tolist()) for place, rule in enumerate(rules)]

    def results(self) -> list["Trial"]:
        """A trial for each of several results. Empty unless that many were asked for and given."""
        rule = self.rule
        if not (isinstance(rule, Each) and isinstance(self.value, list) and len(self.value) == len(rule.parts)):
            return []
        return [replace(self, rule=part, value=item) for part, item in zip(rule.parts, self.value, strict=True)]


def always(trials: list[Trial], claim: Callable[[Trial], Any]) -> bool:
    """A claim that makes no sense for some shape is false."""
    try:
        return all(claim(trial) for trial in trials)
    except (ValueError, IndexError):
        return False


def varied(trials: list[Trial]) -> bool:
    """Whether the wrong numbers take enough values to show a law. A 0 in place of a 1 fits half a dozen of them."""
    wrong = [t.mine[np.isfinite(t.mine) & ~np.isclose(t.mine, t.right, 1e-9, 0)] for t in trials if t.failed]
    return len(np.unique(np.concatenate(wrong).round(9))) >= EVIDENCE


def mended_by(trials: list[Trial], repair: Callable[[Any], Any]) -> bool:
    """Whether this change to the result would make it right in every trial, by the exercise's own rule."""

    def mends(trial: Trial) -> bool:
        mended = repair(trial.mine)
        # The root of a negative number is NaN, which is no evidence even where NaN is right.
        return not trial.rule.fault(mended) and np.isnan(mended).sum() <= np.isnan(trial.mine).sum()

    return always(trials, mends)
