"""Compute by hand, on numbers that the student's login picks from a frozen pool."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.answers import ATTEMPTS, Answers, Function, filled
from bdt_course.exercises.excerpt import solved_for_login
from bdt_course.exercises.expected import expect
from bdt_course.exercises.form import Form
from bdt_course.exercises.kind import PageForm, kind
from bdt_course.exercises.kinds.by_hand_question import TOLERANCE, HandQuestion, Variant
from bdt_course.exercises.paper import PaperForm, numbers_markdown
from bdt_course.exercises.plain import to_plain
from bdt_course.exercises.variants import VariedExercise
from bdt_course.exercises.weights import shared_out
from bdt_course.exercises.writing import assignment, dictionary_block, rounded, tex

PRACTICE_SETS = 4


@kind("by_hand")
@dataclass
class HandExercise(Answers, VariedExercise[HandQuestion, Variant]):
    """``parts`` gives the points for each key of the student's dictionary, and ``forms`` what the statement allows.

    Answers and mistakes take the student's numbers by name, and return such a dictionary.
    """

    public_working = True

    parts: dict[str, float] = field(default_factory=dict)
    forms: dict[str, Form] = field(default_factory=dict)
    generate: Callable[[np.random.Generator], dict[str, Any]] | None = field(default=None, init=False)
    work: Callable[..., str] | None = field(default=None, init=False)
    self_checks: dict[str, str] = field(default_factory=dict, init=False)

    @property
    def points(self) -> float:
        return round(sum(self.parts.values()), 6)

    def reweigh(self, points: float) -> None:
        self.parts = dict(zip(self.parts, shared_out(points, self.parts.values()), strict=True))

    def numbers(self, generate: Function) -> Function:
        """A generator that takes a numpy ``Generator`` and returns one student's numbers, by name."""
        self.generate = generate
        return generate

    def working(self, work: Function) -> Function:
        """A function from a student's numbers, by name, to Markdown that shows the arithmetic on them."""
        self.work = work
        return work

    def self_check(self, **by_part: str) -> None:
        """What a student should verify of a wrong part that no known mistake explains. It must hold on any numbers."""
        if unknown := by_part.keys() - self.parts.keys():
            raise CourseError(f"{self.name} has a self-check for {min(unknown)}, which is not one of its parts.")
        self.self_checks |= by_part

    def released(self, earlier: HandQuestion) -> list[Variant]:
        return [self.variant(given) for given in earlier.givens]

    def right_answers(self, question: HandQuestion, login: str) -> list[str]:
        return [assignment(self.name, solve(function, question.given(login))) for function in self.right]

    def reference_answer(self, question: HandQuestion) -> str:
        return solved_for_login(self.right[0], self.name)

    def wrong_answers(self, question: HandQuestion, login: str) -> list[tuple[str, str]]:
        given = question.given(login)
        return [(assignment(self.name, solve(m.function, given)), m.hint) for m in self.mistakes.values()]

    def explain(self, given: dict[str, Any]) -> list[str]:
        answer = solve(self.right[0], given)
        return [self._working(given), dictionary_block(self.name, {part: rounded(answer[part]) for part in self.parts})]

    def paper_form(self, given: dict[str, Any]) -> PaperForm:
        answer = solve(self.right[0], given)
        rows = (f"| `{part}` | ${tex(answer[part])}$ | {points:g} |" for part, points in self.parts.items())
        table = "\n".join(["| part | answer | points |", "|:--|:--|--:|", *rows])
        rule = f"A part earns its points if each of its numbers is within {TOLERANCE:.0%} of the answer."
        blanks = {f"`{part}`": np.shape(answer[part]) for part in self.parts}
        return PaperForm(numbers_markdown(given), [table, rule, self._working(given)], blanks)

    def _working(self, given: dict[str, Any]) -> str:
        return inspect.cleandoc(self.work(**to_plain(given))) if self.work else ""

    @cached_property
    def practice_sets(self) -> list[tuple[Variant, dict[str, Any]]]:
        """Each with its answer. The first is the public variant."""
        rng = self.public_stream("practice")
        sets = [self.public, *(self.draw_variant(rng) for _ in range(PRACTICE_SETS - 1))]
        return [(variant, solve(self.right[0], variant.given)) for variant in sets]

    def page_forms(self, rng: np.random.Generator) -> list[PageForm]:
        """Only the practice sets are sure to be in no course's pool."""
        questions = [replace(self.posed([each]), practice=None, more_practice=[]) for each, _ in self.practice_sets]
        return [PageForm(question, fields=question.shapes) for question in questions]

    def is_given_away(self, variant: Variant) -> bool:
        """One part may agree by chance. To forbid that would narrow the pool to a few values of it."""
        return any(
            sum(self.parts[part] for part in variant.passed(answer)) > self.points / 2
            for _, answer in self.practice_sets
        )

    def posed(self, pool: list[Variant]) -> HandQuestion:
        if unknown := self.forms.keys() - self.parts.keys():
            raise CourseError(f"{self.name} has a form for {min(unknown)}, which is not one of its parts.")
        # A pool that is kept from an earlier release may hold a practice set's numbers.
        free = [variant for variant, answer in self.practice_sets if not any(each.accepts(answer) for each in pool)]
        answer = solve(self.right[0], pool[0].given)
        shapes = {part: np.shape(answer[part]) for part in self.parts}
        public = free[0] if free else None
        question = HandQuestion(self.name, self.points, dict(self.parts), shapes, pool, self.hints, public, free[1:])
        return replace(question, forms=self.forms, self_checks=self.self_checks)

    def variant(self, given: dict[str, Any]) -> Variant:
        right = solve(self.right[0], given)
        expected = {part: expect(right[part], TOLERANCE) for part in self.parts}
        mistaken = {}
        for number, mistake in self.mistakes.items():
            wrong = solve(mistake.function, given)
            failing = [part for part in self.parts if expected[part].fault(wrong[part])]
            mistaken[number] = {part: expect(wrong[part], TOLERANCE) for part in failing}
        return Variant(given, expected, mistaken)

    def draw_variant(self, rng: np.random.Generator) -> Variant:
        if self.generate is None or not self.right:
            raise CourseError(f"{self.name} needs its numbers and an answer.")
        for _ in range(ATTEMPTS):
            variant = self.variant(to_plain(self.generate(rng)))
            if not (problem := self._weakness(variant)):
                return variant
        raise CourseError(f"{self.name}: on the numbers drawn, {problem}.")

    def _weakness(self, variant: Variant) -> str | None:
        for part, value in solve(self.right[0], variant.given).items():
            if part in self.forms and (fault := self.forms[part].fault(np.ravel(value), variant.given, TOLERANCE)):
                raise CourseError(f"{self.name}: by its form, {part} {fault}, but the right answer is {value}.")
            if any(not variant.expected[part].fault(filled(value, number)) for number in (0, 1, 0.5)):
                return f"the part {part!r} can be guessed; pair a decision with its risk, as one part"
        # This decides which numbers a secret draws, so it must not follow changes in how hints are chosen.
        for number, mistake in self.mistakes.items():
            answer, spoilt = solve(mistake.function, variant.given), variant.mistaken[number].keys()
            rivals = ((other, rules) for other, rules in variant.mistaken.items() if spoilt and rules.keys() == spoilt)
            alike = (other for other, rules in rivals if not any(rules[part].fault(answer[part]) for part in spoilt))
            if next(alike, None) != number:
                return f"the mistake {mistake.function.__name__} passes, or looks like another one"
        return None


def solve(function: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    with np.errstate(all="ignore"):
        answer: dict[str, Any] = to_plain(function(**copy.deepcopy(given)))
    return answer
