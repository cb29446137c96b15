"""What a solutions module is written with: a ``Chapter``, to which it adds its exercises."""

import hashlib
import inspect
import linecache
import sys
import textwrap
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from types import ModuleType
from typing import Any

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.key import Key
from bdt_course.exercises.kind import KINDS, Exercise
from bdt_course.exercises.kinds.written import WrittenQuestion


@dataclass(frozen=True)
class Posed:
    title: str
    statement: str
    cells: list[str]


@dataclass
class Chapter:
    """A solutions module makes one of these, named ``chapter``, and adds its exercises to it."""

    id: str
    exercises: dict[str, Exercise[Any]] = field(default_factory=dict)
    written_questions: dict[str, WrittenQuestion] = field(default_factory=dict)
    source: str = ""
    minutes: dict[str, int] = field(default_factory=dict)
    ideas: dict[str, str] = field(default_factory=dict)
    pointers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    posed: dict[str, Posed] = field(default_factory=dict)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        """Each kind is a method, such as ``chapter.proof(...)``, that makes an exercise and adds it."""
        if method not in KINDS:
            raise AttributeError(
                f"A chapter has no {method}. The kinds of exercise are {', '.join(KINDS)} and written."
            )
        return lambda *arguments, **named: self._add(KINDS[method](*arguments, **named))

    def written(self, name: str, model_answer: str, rubric: Sequence[tuple[float, str]]) -> None:
        """Write a proof or an explanation. It is worth the sum of its rubric's points."""
        self.written_questions[name] = WrittenQuestion.of(name, model_answer, rubric)

    def worked(self, name: str, minutes: int, idea: str) -> None:
        """How long an exercise takes, and the Markdown that opens its worked solution. It follows the exercise."""
        if name not in self.exercises and name not in self.written_questions:
            raise CourseError(
                f"There is no exercise named {name} above this call of chapter.worked. "
                "If you have renamed or removed the exercise, do the same to its worked solution."
            )
        if not isinstance(minutes, int) or minutes < 1:
            raise CourseError(f"The minutes of {name} must be a whole number above 0, not {minutes!r}.")
        self.minutes[name], self.ideas[name] = minutes, inspect.cleandoc(idea).strip()

    def leans_on(self, name: str, *pointers: str) -> None:
        """The text that an exercise needs when it is set without its chapter, beyond what it mentions by number.

        ``name`` may also be a statement, such as "Theorem 3.3", or "Chapter 3" for all of its exercises.
        """
        self.pointers[name] = (*self.pointers.get(name, ()), *pointers)

    def pose(self, name: str, title: str, statement: str, *cells: str) -> None:
        """What students see of an exercise that has no notebook. The last of the code ``cells`` is the answer's."""
        code = [textwrap.dedent(cell).strip() for cell in cells]
        self.posed[name] = Posed(" ".join(title.split()), inspect.cleandoc(statement).strip(), code)

    def points(self, name: str) -> float:
        exercise: Any = self.exercises.get(name) or self.written_questions[name]
        return float(exercise.points)

    def public_given(self, name: str) -> dict[str, Any]:
        """The public variant of an exercise, if it has variants. It comes from no course's secret."""
        exercise = self.exercises.get(name)
        return exercise.sketch(self.rng("", name, "outline")).public_given if exercise else {}

    def _add(self, exercise: Exercise[Any]) -> Exercise[Any]:
        if exercise.name in self.exercises:
            raise CourseError(f"{self.id} has two exercises named {exercise.name}.")
        self.exercises[exercise.name] = exercise
        return exercise

    def rng(self, secret: str, name: str, purpose: str) -> np.random.Generator:
        """A stream of its own for each draw, so that editing one exercise moves no other."""
        digest = hashlib.sha256(f"{secret}/{self.id}/{name}/{purpose}".encode()).digest()
        return np.random.default_rng(int.from_bytes(digest, "big"))

    def outline(self) -> Key:
        """The questions' kinds and points, with the fewest cases that can be drawn."""
        questions = {name: each.sketch(self.rng("", name, "outline")) for name, each in self.exercises.items()}
        return Key(self.id, questions, written=dict(self.written_questions), solutions=self.source)

    def freeze(self, secret: str, earlier: Key | None = None) -> Key:
        """Draw every case. Questions with variants keep those of an ``earlier`` release: students saw those."""
        questions, visible, quotable = {}, {}, {}
        for name, exercise in self.exercises.items():
            streams, before = partial(self.rng, secret, name), earlier.questions.get(name) if earlier else None
            questions[name] = exercise.freeze(streams, before)
            if questions[name].hidden_cases:
                visible[name] = exercise.draw_like(questions[name], streams("visible"))
                quotable[name] = exercise.draw(streams("quotable"))
        return Key(self.id, questions, visible, quotable, dict(self.written_questions), self.source)


@cache
def load_chapter(source: str, filename: str = "solutions") -> Chapter:
    """Run the text of a solutions module, and return its ``chapter``."""
    module = ModuleType(f"bdt_solutions_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
    label = f"<{module.__name__}>"
    linecache.cache[label] = (len(source), None, source.splitlines(keepends=True), label)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, label, "exec"), module.__dict__)
        chapter: Chapter = module.chapter
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == label]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        kind = "" if isinstance(error, CourseError) else f"{type(error).__name__}: "
        raise CourseError(f"{filename}, line {line}: {kind}{error}") from None
    chapter.source = source
    return chapter


def with_code(key: Key) -> Key:
    """A stored key, with the code that its questions need restored from the solutions that it froze."""
    exercises = load_chapter(key.solutions).exercises
    return replace(key, questions={name: exercises[name].restored(each) for name, each in key.questions.items()})
