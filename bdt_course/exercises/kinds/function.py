"""Write a function. It is called on families of cases, and each family earns its points or none."""

import builtins
import copy
import inspect
from collections import namedtuple
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest
from typing import Any, Self

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.answers import ATTEMPTS, Answers, Function
from bdt_course.exercises.calling import UNFINISHED, USED_THE_LIBRARY, Outcome, call_on_family, finished
from bdt_course.exercises.cases import Case, Family, constant_passes, diagnose
from bdt_course.exercises.diagnosis.hint import hint_from
from bdt_course.exercises.diagnosis.trial import Trial
from bdt_course.exercises.excerpt import excerpt
from bdt_course.exercises.expected import Expected, expect
from bdt_course.exercises.kind import Attempt, Examination, Exercise, LocalAttempt, Question, kind
from bdt_course.exercises.library_watch import WHOLE_LIBRARY
from bdt_course.exercises.plain import NotPlain, show
from bdt_course.exercises.recipes import FamilyRecipe, near_misses_refused
from bdt_course.exercises.storing import record
from bdt_course.exercises.verdict import Illustration, Part, Verdict
from bdt_course.exercises.weights import shared_out
from bdt_course.exercises.writing import code_block

# A family's own count of cases is enough for its known mistakes. More are drawn for those that nobody has listed.
REPEATS = 3


@record("FunctionQuestion")
@dataclass(frozen=True)
class FunctionQuestion(Question):
    """``twins`` names the library functions that an answer may not call."""

    name: str
    points: float
    parameters: list[str]
    twins: list[str]
    families: list[Family]
    hints: dict[str, str]
    self_checks: list[str] = field(default_factory=list)

    hidden_cases = True

    def for_students(self) -> Self:
        return self

    def judge(self, answer: Any, login: Any = None) -> Verdict:
        return self.examine(LocalAttempt(answer), reveal=True).verdict

    def examine(self, attempt: Attempt, reveal: bool) -> Examination:
        if not attempt.callable:
            return Examination(self.undefined())
        outcomes = [attempt.outcomes(family, self.twins) for family in self.families]
        verdict = self._verdict(outcomes, reveal)
        if reveal and not verdict.hints and not all(part.passed for part in verdict.parts):
            answer = attempt.answer if isinstance(attempt, LocalAttempt) else None
            verdict = replace(verdict, hints=self._compared(self.families, outcomes, answer))
        errors = {outcome.error: outcome.message for family in outcomes for outcome in family if outcome.error}
        failed = [place for place, part in enumerate(verdict.parts) if not part.passed and finished(outcomes[place])]
        return Examination(verdict, errors=errors, to_illustrate=tuple(failed))

    def case(self, number: int) -> Any:
        cases = self._cases
        if not isinstance(number, int) or not 1 <= number <= len(cases):
            raise CourseError(f"The cases of {self.name} are numbered from 1 to {len(cases)}, so {number!r} is none.")
        arguments = copy.deepcopy(cases[number - 1].arguments)
        # A reference may have parameters with defaults, which the cases leave out.
        return namedtuple("Case", self.parameters[: len(arguments)], rename=True)(*arguments)

    @property
    def _cases(self) -> list[Case]:
        return [case for family in self.families for case in family.cases]

    def undefined(self) -> Verdict:
        return Verdict(self.points, "refused", f"There is no function named `{self.name}` to call.")

    def illustrated(self, verdict: Verdict, place: int, attempt: Attempt, unscored: Sequence[Self]) -> Verdict:
        parts, hints = list(verdict.parts), verdict.hints
        for other in unscored:
            outcomes = attempt.outcomes(other.families[place], self.twins)
            if not (shown := self._part(other.families[place], outcomes, reveal=True)).passed:
                parts[place] = replace(parts[place], remark=shown.remark, illustration=shown.illustration)
                hints = hints or self._compared([other.families[place]], [outcomes])
            if parts[place].illustration or not finished(outcomes):
                break
        return replace(verdict, parts=parts, hints=hints)

    def _verdict(self, outcomes: list[list[Outcome]], reveal: bool) -> Verdict:
        everything = [outcome for family in outcomes for outcome in family]
        if used := next((outcome for outcome in everything if outcome.error == USED_THE_LIBRARY), None):
            return Verdict(self.points, "refused", self._forbidden(used.message, reveal))
        if all(o.value is None and o.error in ("", "NotImplementedError") for o in everything):
            message = f"`{self.name}` does not `return` anything yet. (Printing is not returning.)"
            return Verdict(self.points, "not started", message)
        parts = [self._part(*pair, reveal) for pair in zip(self.families, outcomes, strict=True)]
        verdict = Verdict(self.points, "judged", parts=parts)
        if verdict.full:
            return verdict
        if mistake := diagnose(self.families, outcomes, self.hints):
            return replace(verdict, hints=[self.hints[mistake]])
        # An answer that never returns has no result to check yet.
        return verdict if all(o.error for o in everything) else replace(verdict, self_checks=self.self_checks)

    def _compared(self, families: list[Family], outcomes: list[list[Outcome]], answer: Any = None) -> list[str]:
        """A hint from comparing results. It may quote them, so it is never drawn from hidden cases."""

        def trial(case: Case, outcome: Outcome) -> Trial:
            inputs = dict(zip(self.parameters, case.arguments, strict=False))
            return Trial(inputs, case.expected, outcome.value, outcome.error and f"{outcome.error}: {outcome.message}")

        pairs = [pair for pair in zip(families, outcomes, strict=True) if finished(pair[1])]
        trials = {family.title: list(map(trial, family.cases, each)) for family, each in pairs}
        hint = hint_from(trials, len(pairs) == len(self.families), answer)
        return [hint] if hint else []

    def _forbidden(self, called: str, reveal: bool) -> str:
        if not called:
            deed = "starts a process or a profiler, which could hide a call of the library"
        elif WHOLE_LIBRARY not in self.twins:
            deed = "calls " + " or ".join(f"`bdt.{twin}`" for twin in self.twins)
        else:
            # The name comes from the answer's own process, so it could spell out a hidden case.
            deed = f"calls the library's `{called}`" if reveal else "calls the library"
            deed += ", itself or through another function"
        return f"Your answer {deed}. In a warm-up that earns nothing. Write it yourself."

    def _part(self, family: Family, outcomes: list[Outcome], reveal: bool) -> Part:
        failures = [(case, o) for case, o in zip(family.cases, outcomes, strict=True) if case.fails(o)]
        if not failures:
            return Part(family.title, family.points, passed=True)
        case, outcome = min(failures, key=lambda failure: failure[0].size())
        if outcome.error in UNFINISHED:
            return Part(family.title, family.points, False, UNFINISHED[outcome.error])
        if not reveal:
            # A class of the student's own could spell out a hidden case in its name.
            known = hasattr(builtins, outcome.error) or outcome.error == NotPlain.__name__
            remark = f"it raised {outcome.error if known else 'an error'}" if outcome.error else "a result is wrong"
            return Part(family.title, family.points, False, remark)
        inputs = dict(zip(self.parameters, map(show, case.arguments), strict=False))
        actual = f"{outcome.error}: {outcome.message}" if outcome.error else show(outcome.value)
        remark = "it raised an error" if outcome.error else case.expected.fault(outcome.value) or ""
        example = Illustration(inputs, case.expected.describe(), actual, self._code_for(case))
        return Part(family.title, family.points, False, remark, example)

    def _code_for(self, case: Case) -> str:
        """Nothing for a case from another draw, such as feedback quotes. The chapter's variables are left alone."""
        for number, own in enumerate(self._cases, start=1):
            if own is case:
                names = ", ".join(f"failing.{name}" for name in self.parameters[: len(case.arguments)])
                return f'failing = bdt.visible_case("{self.name}", {number})\n{self.name}({names})'
        return ""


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
