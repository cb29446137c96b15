"""The cases that a function is called on, and the known mistake that its outcomes point to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bdt_course.exercises.answers import filled
from bdt_course.exercises.calling import Outcome
from bdt_course.exercises.expected import Expected, expect
from bdt_course.exercises.storing import dumps, record

# Two who make one mistake, such as a search of a grid, may differ by this much.
_NEARLY = 2e-3


@record("Case")
@dataclass(frozen=True)
class Case:
    """``mistaken`` has an entry for each known mistake that fails here: what it returns, or None if it raises."""

    arguments: tuple[Any, ...]
    expected: Expected
    mistaken: dict[str, Expected | None]

    def fails(self, outcome: Outcome) -> bool:
        return bool(outcome.error or self.expected.fault(outcome.value))

    def fails_clearly(self, outcome: Outcome) -> bool:
        nearly = replace(self, expected=expect(self.expected.sample(), _NEARLY, _NEARLY))
        return self.fails(outcome) and nearly.fails(outcome)

    def size(self) -> int:
        return sum(np.size(argument) if isinstance(argument, np.ndarray) else 1 for argument in self.arguments)


@record("Family")
@dataclass(frozen=True)
class Family:
    title: str
    points: float
    cases: list[Case]

    @property
    def arguments(self) -> list[tuple[Any, ...]]:
        return [case.arguments for case in self.cases]

    @cached_property
    def arguments_text(self) -> str:
        return dumps(self.arguments)


def diagnose(families: list[Family], outcomes: list[list[Outcome]], mistakes: Iterable[str]) -> str | None:
    """The known mistake that the answer behaves like, if any.

    The answer must return each wrong value that the mistake returns, match it on a whole family, and be right
    wherever the mistake is. One that is wrong there too seldom has this mistake and a second: it has a cruder one.
    Raising the same error is no evidence, since most slips raise the same few.
    """
    pairs = [list(zip(f.cases, o, strict=True)) for f, o in zip(families, outcomes, strict=True)]
    failed = [[case.fails(outcome) for case, outcome in family] for family in pairs]

    def likeness(mistake: str) -> int:
        matches, explains_a_family = 0, False
        for family, failures in zip(pairs, failed, strict=True):
            wrong_values = [(case.mistaken[mistake], o) for case, o in family if case.mistaken.get(mistake)]
            if any(o.error or (wrong and wrong.fault(o.value)) for wrong, o in wrong_values):
                return 0
            alike = [(mistake in case.mistaken) == f for (case, _), f in zip(family, failures, strict=True)]
            if any(not same and case.fails_clearly(o) for (case, o), same in zip(family, alike, strict=True)):
                return 0
            explains_a_family |= bool(wrong_values) and all(alike)
            matches += sum(alike) + len(wrong_values)
        return matches if explains_a_family else 0

    scores = {mistake: likeness(mistake) for mistake in mistakes}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else None


def constant_passes(cases: list[Case], right: list[Any]) -> bool:
    guesses = [[value] * len(right) for value in right] + [filled(right, number) for number in (0, 1, 0.5)]
    return any(
        not any(case.expected.fault(value) for case, value in zip(cases, guess, strict=True)) for guess in guesses
    )
