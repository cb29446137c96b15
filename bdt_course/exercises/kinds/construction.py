"""Construct an example or a counterexample, which is judged by its properties, on the student's own numbers."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.answers import ATTEMPTS, Function
from bdt_course.exercises.conditions import Condition
from bdt_course.exercises.excerpt import solved_for_login
from bdt_course.exercises.kind import PageForm, kind
from bdt_course.exercises.kinds.construction_question import ConstructionQuestion, Named, Requirement, call_by_name
from bdt_course.exercises.paper import PaperForm, equation, numbers_markdown
from bdt_course.exercises.plain import to_plain
from bdt_course.exercises.variants import POOL_SIZE, VariedExercise
from bdt_course.exercises.writing import assignment, dictionary_block, escaped, exact, tex


@kind("construction")
@dataclass
class ConstructionExercise(VariedExercise[ConstructionQuestion, Named]):
    """An example is a dictionary of arrays with these shapes. ``answers`` are right ones, if all get the same task."""

    name: str
    points: float
    shapes: dict[str, tuple[int | str, ...]]
    answers: Sequence[Named | Callable[..., Named]] = ()
    conditions: dict[str, list[Condition]] = field(default_factory=dict)
    requirements: list[Requirement] = field(default_factory=list, init=False)
    generate: Callable[[np.random.Generator], Named] | None = field(default=None, init=False)
    work: Callable[..., str] | None = field(default=None, init=False)

    def numbers(self, generate: Function) -> Function:
        """From a ``Generator`` to one student's numbers by name. They are drawn again if the reference fails."""
        self.generate = generate
        return generate

    def answer(self, build: Function) -> Function:
        """From a student's numbers to a right example. The first is the reference, and takes them all."""
        self.answers = [*self.answers, build]
        return build

    def requires(
        self, hint: str, mistake: Named | Callable[..., Named] | None = None
    ) -> Callable[[Function], Function]:
        """A predicate on the parts and numbers that it names. It may assume the conditions and the ones before it.

        ``mistake`` has the parts in which a wrong answer differs from the reference, or is a function to those.
        """

        def register(holds: Function) -> Function:
            self.requirements.append(Requirement(holds, hint, mistake))
            return holds

        return register

    def working(self, work: Function) -> Function:
        """From a student's numbers and the reference's parts to Markdown that shows the arithmetic on them."""
        self.work = work
        return work

    @property
    def varies(self) -> bool:
        return self.generate is not None

    def example(self, given: Named, variation: Named | Callable[..., Named] | None = None) -> Named:
        """The reference on these numbers, with the parts that another answer or a mistake puts in its place."""
        parts: Named = {}
        for source in (self.answers[0], variation or {}):
            parts |= call_by_name(source, given | parts) if callable(source) else source
        return dict(to_plain(parts))

    def _passes(self, answer: Named, given: Named) -> bool:
        question = ConstructionQuestion(self.name, 1, self.shapes, self.requirements, self.conditions, public=given)
        return question.is_right(answer, None)

    def draw_variant(self, rng: np.random.Generator) -> Named:
        assert self.generate
        for _ in range(ATTEMPTS):
            given: Named = to_plain(self.generate(rng))
            if self._passes(self.example(given), given):
                return given
        raise CourseError(f"{self.name}: the first answer meets the requirements on none of the numbers drawn.")

    def draw_pool(self, rng: np.random.Generator, size: int = POOL_SIZE) -> list[Named]:
        if not self.requirements or not self.answers:
            raise CourseError(f"{self.name} needs at least one requirement and one answer.")
        return super().draw_pool(rng, size)

    @cached_property
    def _public_example(self) -> Named:
        return self.example(self.public)

    def is_given_away(self, variant: Named) -> bool:
        return self._passes(self._public_example, variant)

    def released(self, earlier: ConstructionQuestion) -> list[Named]:
        if any(g.keys() != self.public.keys() or not self._passes(self.example(g), g) for g in earlier.pool):
            raise TypeError("the first answer does not meet the requirements on the numbers that students have")
        return earlier.pool

    def posed(self, pool: list[Named]) -> ConstructionQuestion:
        public = self.public if pool else {}
        return ConstructionQuestion(
            self.name, self.points, self.shapes, self.requirements, self.conditions, pool, public
        )

    def page_forms(self, rng: np.random.Generator) -> list[PageForm]:
        """A mistake is a near miss, so it stays behind."""
        checks = [replace(need, mistake=None) for need in self.requirements]
        return [PageForm(replace(self.posed([self.public] if self.varies else []), requirements=checks))]

    def restored(self, question: ConstructionQuestion) -> ConstructionQuestion:
        return replace(question, requirements=self.requirements)

    def _written(self, question: ConstructionQuestion, login: str, variation: Any) -> str:
        return assignment(self.name, self.example(question.given(login) if question.pool else {}, variation))

    def right_answers(self, question: ConstructionQuestion, login: str) -> list[str]:
        return [self._written(question, login, answer) for answer in self.answers]

    def reference_answer(self, question: ConstructionQuestion) -> str:
        first = self.answers[0]
        return solved_for_login(first, self.name) if callable(first) else assignment(self.name, first)

    def wrong_answers(self, question: ConstructionQuestion, login: str) -> list[tuple[str, str]]:
        return [(self._written(question, login, need.mistake), need.hint) for need in self.requirements if need.mistake]

    def explain(self, given: Named) -> list[str]:
        example = self.example(given)
        parts = {part: exact(example[part]) for part in self.shapes}
        return [self._working(given | example), dictionary_block(self.name, parts)]

    def paper_form(self, given: Named) -> PaperForm:
        example = self.example(given)
        parts = r", \qquad ".join(equation(part, tex(example[part], exact)) for part in self.shapes)
        rules = [each.rule(part, given) for part, listed in self.conditions.items() for each in listed]
        key = [
            "There are many right examples. One earns all the points if it has every property asked for above.",
            "\n- ".join(["**Check its form first.**\n", *rules]) if rules else "",
            "**Then check each property.** This is what a student is told when one fails.",
            "\n".join(f"- {escaped(need.hint)}" for need in self.requirements),
            f"**One right example** is $${parts}$$",
            self._working(given | example),
        ]
        # The size of the reference would give away a length that is the student's to choose.
        fixed = {f"`{part}`": tuple(n for n in shape if isinstance(n, int)) for part, shape in self.shapes.items()}
        has_boxes = [*fixed.values()] == [*self.shapes.values()] and max(map(len, fixed.values())) <= 2
        return PaperForm(numbers_markdown(given), key, fixed if has_boxes else {}, marked_against_statement=True)

    def _working(self, values: Named) -> str:
        return inspect.cleandoc(call_by_name(self.work, values)) if self.work else ""
