"""A by-hand exercise as it is stored and judged. ``by_hand.py`` has the author's side."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bdt_course.exercises.expected import Expected
from bdt_course.exercises.form import Form, shape_fault
from bdt_course.exercises.plain import as_floats, is_blank, show
from bdt_course.exercises.storing import record
from bdt_course.exercises.variants import VariedQuestion
from bdt_course.exercises.verdict import FORM_ONLY, Illustration, Part, Verdict

FITS_PRACTICE = (
    "This answer is right for a set of practice numbers, which are public and earn no marks. "
    "Run the cell that shows your own numbers again, and work from those."
)

# Twice the most that rounding to three significant figures can do.
TOLERANCE = 0.01
ROUNDED_TOO_FAR = "this is the right value, but rounded too far. Give at least three significant figures"


def _shares_a_wrong_number(typed: Any, mistaken: Any, right: Any) -> bool:
    """Rounded to three figures, or given to more."""
    if as_floats(mistaken) is None or np.shape(mistaken) != np.shape(right):
        return True
    typed, mistaken, right = (np.ravel(each).astype(float) for each in (typed, mistaken, right))
    rounded = [float(f"{number:.3g}") for number in mistaken]
    same = (typed == rounded) | np.isclose(typed, mistaken, rtol=1e-3, atol=1e-9, equal_nan=True)
    return bool((same & ~np.isclose(mistaken, right)).any())


@record("Variant")
@dataclass(frozen=True)
class Variant:
    """One student's numbers. In a bundle there are no answers: ``expected`` and ``mistaken`` are empty."""

    given: dict[str, Any]
    expected: dict[str, Expected]
    mistaken: dict[str, dict[str, Expected]]

    def passed(self, answer: dict[str, Any]) -> list[str]:
        return [part for part, rule in self.expected.items() if not rule.fault(answer.get(part))]

    def is_rounded_too_far(self, part: str, answer: dict[str, Any]) -> bool:
        """Whether each wrong number of a part is the right one to two figures."""
        typed, right = as_floats(answer.get(part)), as_floats(self.expected[part].sample())
        if typed is None or right is None or typed.shape != right.shape:
            return False
        rounded = [float(f"{number:.2g}") for number in right.flat]
        return bool(((typed.ravel() == rounded) | np.isclose(typed, right, TOLERANCE, 0).ravel()).all())

    def is_known_mistake(self, answer: dict[str, Any]) -> bool:
        """Whether one mistake accounts for every part."""
        return any(replace(self, expected=self.expected | wrong).accepts(answer) for wrong in self.mistaken.values())

    def explained_by(self, mistake: str, answer: dict[str, Any]) -> set[str]:
        """The parts that have this mistake's values, if one of its wrong numbers is there to the last figure.

        The tolerance is too wide for that: of all wrong numbers, too many fall within it of some mistake's.
        """
        rules = {part: rule for part, rule in self.mistaken[mistake].items() if not rule.fault(answer.get(part))}
        exact = (_shares_a_wrong_number(answer.get(p), rules[p].sample(), self.expected[p].sample()) for p in rules)
        return set(rules) if any(exact) else set()

    def accepts(self, answer: Any) -> bool:
        if not self.expected or not isinstance(answer, dict):
            return False
        return not any(rule.fault(answer.get(part)) for part, rule in self.expected.items())


@record("HandQuestion")
@dataclass(frozen=True)
class HandQuestion(VariedQuestion):
    """Nobody is scored on ``practice``, the public variant, or on ``more_practice``. A bundle has their answers."""

    name: str
    points: float
    parts: dict[str, float]
    shapes: dict[str, tuple[int, ...]]
    pool: list[Variant]
    hints: dict[str, str]
    practice: Variant | None = None
    more_practice: list[Variant] = field(default_factory=list)
    forms: dict[str, Form] = field(default_factory=dict)
    self_checks: dict[str, str] = field(default_factory=dict)

    @cached_property
    def givens(self) -> list[dict[str, Any]]:
        return [variant.given for variant in self.pool]

    @property
    def public_given(self) -> dict[str, Any]:
        return self.practice.given if self.practice else {}

    def for_students(self) -> Self:
        return replace(self, pool=[Variant(given, {}, {}) for given in self.givens])

    def _variant(self, place: int | None) -> Variant:
        variant = self.practice if place is None else self.pool[place]
        assert variant is not None
        return variant

    def is_right(self, answer: Any, place: int | None) -> bool:
        return self._variant(place).accepts(answer)

    @property
    def _practice_sets(self) -> list[Variant]:
        return [self.practice, *self.more_practice] if self.practice else []

    def practise(self, answer: Any) -> list[Verdict]:
        return [replace(self._verdict(answer, variant), given=variant.given) for variant in self._practice_sets]

    def fits_elsewhere(self, answer: Any, own: int) -> str | None:
        if not isinstance(answer, dict) or self.pool[own].is_known_mistake(answer):
            return None
        if any(variant.accepts(answer) for variant in self._practice_sets):
            return FITS_PRACTICE
        return super().fits_elsewhere(answer, own)

    def verdict_on(self, answer: Any, place: int | None) -> Verdict:
        return self._verdict(answer, self._variant(place))

    def _verdict(self, answer: Any, variant: Variant) -> Verdict:
        if is_blank(answer):
            return Verdict(self.points, "not started", "Replace each `...` with your result.")
        if not isinstance(answer, dict):
            keys = ", ".join(f"`{part}`" for part in self.parts)
            return Verdict(self.points, "refused", f"`{self.name}` must be a dictionary with the keys {keys}.")
        if not variant.expected:
            if faults := [fault for part in self.parts if (fault := self._form_fault(variant, part, answer))]:
                if len(faults) == len(self.parts):
                    return Verdict(self.points, "refused", " ".join(faults))
                rest = "The rest has the right form, and at grading each part is marked on its own."
                return Verdict(self.points, "not checked", " ".join([*faults, rest]))
            return Verdict(self.points, "well formed", FORM_ONLY)
        parts = [self._part(variant, part, answer) for part in self.parts]
        hints, unexplained = self.explained(variant, answer)
        unexplained -= {part.title for part in parts if part.remark == ROUNDED_TOO_FAR}
        checks = [f"`{part}`: {text}" for part, text in self.self_checks.items() if part in unexplained]
        return Verdict(self.points, "judged", parts=parts, hints=hints, self_checks=checks)

    def explained(self, variant: Variant, answer: dict[str, Any]) -> tuple[list[str], set[str]]:
        """The hints of the known mistakes that fit, and the wrong parts that they leave unexplained."""
        unexplained = {part for part in self.parts if variant.expected[part].fault(answer.get(part))}
        # A mistake that would have spoiled a part which is right is not the one that was made.
        fitting = [mistake for mistake, values in variant.mistaken.items() if values.keys() <= unexplained]
        explained = {mistake: variant.explained_by(mistake, answer) for mistake in fitting}
        hints = []
        # Those that explain most come first, and among them those that predict no other wrong value.
        for mistake in sorted(explained, key=lambda m: (-len(explained[m]), len(variant.mistaken[m]))):
            parts, predicted = explained[mistake], len(variant.mistaken[mistake])
            # If some of its values are not there, those that are must be half of them, and no other mistake's.
            alone = not any(parts <= others for other, others in explained.items() if other != mistake)
            if parts & unexplained and (len(parts) == predicted or (alone and 2 * len(parts) >= predicted)):
                hints.append(self.hints[mistake])
                unexplained -= parts
        return hints, unexplained

    def _part(self, variant: Variant, part: str, answer: dict[str, Any]) -> Part:
        if not variant.expected[part].fault(answer.get(part)):
            return Part(part, self.parts[part], passed=True)
        if fault := self._form_fault(variant, part, answer):
            return Part(part, self.parts[part], False, fault)
        if variant.is_rounded_too_far(part, answer):
            return Part(part, self.parts[part], False, ROUNDED_TOO_FAR)
        # The student's own right value is withheld: the same numbers may serve for a second attempt.
        example = None
        if self.practice and not any(variant is each for each in self._practice_sets):
            given = {name: show(number) for name, number in self.practice.given.items()}
            example = Illustration(given, self.practice.expected[part].describe(), "")
        return Part(part, self.parts[part], False, "this value is wrong", example)

    def _form_fault(self, variant: Variant, part: str, answer: dict[str, Any]) -> str | None:
        if part not in answer:
            return f"The dictionary lacks the key `{part}`."
        if fault := shape_fault(part, answer[part], self.shapes[part]):
            return fault
        fault = self.forms.get(part, Form()).fault(np.ravel(answer[part]).astype(float), variant.given, TOLERANCE)
        return fault and f"`{part}` {fault}."
