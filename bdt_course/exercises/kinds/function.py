"""Write a function. It is called on families of cases, and each family earns its points or none."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.answers import ATTEMPTS, Answers, Function
from bdt_course.exercises.calling import Outcome, call_on_family
from bdt_course.exercises.cases import Case, Family, constant_passes, diagnose
from bdt_course.exercises.excerpt import excerpt
from bdt_course.exercises.expected import Expected, expect
from bdt_course.exercises.kind import Exercise, kind
from bdt_course.exercises.kinds.function_question import FunctionQuestion
from bdt_course.exercises.library_watch import WHOLE_LIBRARY
from bdt_course.exercises.recipes import FamilyRecipe, near_misses_refused
from bdt_course.exercises.weights import shared_out
from bdt_course.exercises.writing import code_block

# A family's own count of cases is enough for its known mistakes. More are drawn for those that nobody has listed.
REPEATS = 3


@kind("function")
@dataclass
class FunctionExercise(Answers, Exercise[FunctionQuestion]):
    """An answer to a warm-up may call nothing in the library. ``twins`` forbids only the functions that it names."""

    twins: Sequence[str] = ()
    warm_up: bool = False
    recipes: list[FamilyRecipe] = field(default_factory=list, init=False)
    rule: Callable[..., Expected] | None = field(default=None, init=False)
    self_checks: list[str] = field(default_factory=list, init=False)

    @property
    def points(self) -> float:
        return round(sum(recipe.points for recipe in self.recipes), 6)

    def reweigh(self, points: float) -> None:
        shares = shared_out(points, (recipe.points for recipe in self.recipes))
        self.recipes = [replace(recipe, points=share) for recipe, share in zip(self.recipes, shares, strict=True)]

    def family(self, title: str, points: float, cases: int = 5) -> Callable[[Function], Function]:
        """A generator that takes a numpy ``Generator`` and returns one case's arguments, as a tuple."""

        def register(generate: Function) -> Function:
            self.recipes.append(FamilyRecipe(title, points, cases, generate))
            return generate

        return register

    def accept(self, rule: Function) -> Function:
        """Where right answers differ: a function from a case's arguments to its ``Expected``."""
        self.rule = rule
        return rule

    def self_check(self, text: str) -> None:
        """What a student should verify when no known mistake fits. It must hold for every right answer."""
        self.self_checks.append(text)

    def draw(self, rng: np.random.Generator, repeats: int = REPEATS, like: Sequence[Family] = ()) -> FunctionQuestion:
        """Cases that expose every known mistake, tell the mistakes apart, and defeat any constant answer."""
        titles = [recipe.title for recipe in self.recipes]
        if not self.right or not titles or any(m.family not in (None, *titles) for m in self.mistakes.values()):
            raise CourseError(f"{self.name} needs an answer, a family, and each family that a mistake names.")
        recipes = [replace(recipe, cases=repeats * recipe.cases) for recipe in self.recipes]
        parameters = list(inspect.signature(self.right[0]).parameters)
        forbidden = [WHOLE_LIBRARY] if self.warm_up else [*self.twins]
        for _ in range(ATTEMPTS // 10):
            drawn = [self._draw_family(recipe, model, rng) for recipe, model in zip_longest(recipes, like)]
            families, mistaken = zip(*drawn, strict=True)
            question = FunctionQuestion(self.name, self.points, parameters, forbidden, [*families], self.hints)
            confused = [
                m for m in self.mistakes if diagnose(question.families, [each[m] for each in mistaken], self.hints) != m
            ]
            if not confused:
                return replace(question, self_checks=self.self_checks)
        name = self.mistakes[confused[0]].function.__name__
        raise CourseError(f"{self.name}: the cases cannot tell the mistake {name} from another one.")

    def draw_like(self, scored: FunctionQuestion, rng: np.random.Generator) -> FunctionQuestion:
        return self.draw(rng, like=scored.families)

    def sketch(self, rng: np.random.Generator) -> FunctionQuestion:
        return self.draw(rng, repeats=1)

    def right_answers(self, question: FunctionQuestion, login: str) -> list[str]:
        return [excerpt(function, self.name) for function in self.right]

    def reference_answer(self, question: FunctionQuestion) -> str:
        return excerpt(self.right[0], self.name)

    def wrong_answers(self, question: FunctionQuestion, login: str) -> list[tuple[str, str]]:
        return [(excerpt(mistake.function, self.name), mistake.hint) for mistake in self.mistakes.values()]

    def explain(self, given: dict[str, Any]) -> list[str]:
        return [code_block(excerpt(self.right[0], self.name))]

    def _draw_family(
        self, recipe: FamilyRecipe, model: Family | None, rng: np.random.Generator
    ) -> tuple[Family, dict[str, list[Outcome]]]:
        to_expose = [n for n, m in self.mistakes.items() if (m.family or self.recipes[0].title) == recipe.title]
        refused = partial(self._near_misses_refused, recipe)
        for attempt in range(ATTEMPTS):
            # The mistakes come first, should the two aims ever conflict.
            alike = model and attempt < ATTEMPTS // 5
            arguments = recipe.draw_as_strict(model.arguments, refused, rng) if model and alike else recipe.draw(rng)
            right = call_on_family(self.right[0], arguments, (), None)
            cases = [self._case(recipe, *pair) for pair in zip(arguments, right, strict=True)]
            mistaken = {n: call_on_family(m.function, arguments, (), None) for n, m in self.mistakes.items()}
            for number, outcomes in mistaken.items():
                like = self.mistakes[number].like
                for case, outcome in zip(cases, outcomes, strict=True):
                    if outcome.error:
                        case.mistaken[number] = None
                    elif case.fails(outcome):
                        case.mistaken[number] = like(*case.arguments) if like else expect(outcome.value)
            if missed := [n for n in to_expose if not any(case.mistaken.get(n) for case in cases)]:
                problem = f"never gets a wrong value from the mistake {self.mistakes[missed[0]].function.__name__}"
            elif constant_passes(cases, [outcome.value for outcome in right]):
                problem = "is passed by a constant answer"
            else:
                return Family(recipe.title, recipe.points, cases), mistaken
        raise CourseError(f"{self.name}: the family {recipe.title!r} {problem}.")

    def _near_misses_refused(self, recipe: FamilyRecipe, arguments: tuple[Any, ...]) -> set[int]:
        [right] = call_on_family(self.right[0], [arguments], (), None)
        return near_misses_refused(self._case(recipe, arguments, right).expected, right.value)

    def _case(self, recipe: FamilyRecipe, arguments: tuple[Any, ...], right: Outcome) -> Case:
        if not isinstance(arguments, tuple):
            raise CourseError(f"{self.name}: the family {recipe.title!r} must return a tuple of arguments.")
        case = Case(arguments, self.rule(*arguments) if self.rule else expect(right.value), {})
        if case.fails(right):
            reason = f"{right.error}: {right.message}" if right.error else case.expected.fault(right.value)
            raise CourseError(f"{self.name}: the reference fails the family {recipe.title!r} ({reason}).")
        return case
