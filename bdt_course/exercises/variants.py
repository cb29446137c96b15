"""What is common to the kinds that ask each student a variant of their own.

The course's secret draws a pool, and the login picks from it. One more variant is public: it is the same in every
course and in no pool, and the web book and a notebook with no login show it.
"""

import hashlib
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.kind import Drawn, Exercise, PageForm, Question, Streams
from bdt_course.exercises.logins import ANSWER_WITHOUT_LOGIN, NO_LOGIN, normal_login
from bdt_course.exercises.plain import is_blank
from bdt_course.exercises.verdict import Verdict

POOL_SIZE = 300
_REDRAWS = 10

# An answer that suits more of the pool than this may well suit it by chance.
_FEW = 0.02
_YOUR_OWN = "Run the cell that shows yours again, and work from what it shows."
FITS_PUBLIC = f"This answer is right for the public version of the exercise, but your login has its own. {_YOUR_OWN}"
FITS_ANOTHER = f"This answer is right for another version of the exercise, but your login has its own. {_YOUR_OWN}"


class VariedQuestion(Question):
    """A ``place`` is one in the pool. None stands for the public variant, or for the only one if there is no pool."""

    @abstractmethod
    def verdict_on(self, answer: Any, place: int | None) -> Verdict:
        """It must also work on what ``for_students`` leaves."""

    def is_right(self, answer: Any, place: int | None) -> bool:
        verdict = self.verdict_on(answer, place)
        return verdict.state == "judged" and verdict.full

    def judge_variant(self, answer: Any, place: int | None) -> Verdict:
        given = self.public_given if place is None else self.givens[place]
        return replace(self.verdict_on(answer, place), given=given)

    def judge(self, answer: Any, login: Any = None) -> Verdict:
        if not self.givens:
            return self.verdict_on(answer, None)
        if not normal_login(login):
            blank = is_blank(answer) or answer == ""
            return Verdict(self.points, "not started", NO_LOGIN if blank else ANSWER_WITHOUT_LOGIN)
        place = self.place(login)
        verdict = self.judge_variant(answer, place)
        in_doubt = verdict.state == "well formed" or verdict.score < verdict.points
        if in_doubt and verdict.state != "not started" and (hint := self.fits_elsewhere(answer, place)):
            return replace(verdict, hints=[hint, *verdict.hints])
        return verdict

    def fits_elsewhere(self, answer: Any, own: int) -> str | None:
        """The hint for an answer that is right, but for another variant than the student's ``own``."""
        suited = self.suited(answer)
        if len(suited) > max(1, _FEW * len(self.givens)):
            return None
        if self.public_given and self.is_right(answer, None):
            return FITS_PUBLIC
        return FITS_ANOTHER if suited and not any(self.are_neighbours(place, own) for place in suited) else None

    def suited(self, answer: Any) -> list[int]:
        """The places where it is right. This is asked about each wrong answer, so a kind may have a quicker way."""
        return [place for place in range(len(self.givens)) if self.is_right(answer, place)]

    def are_neighbours(self, one: int, other: int) -> bool:
        """Whether an honest answer to one of these variants may well be right for the other."""
        return False


One = TypeVar("One")


class VariedExercise(Exercise[Drawn], Generic[Drawn, One]):
    """``One`` is a variant, in whatever form suits the kind."""

    @property
    def varies(self) -> bool:
        """False if the author has given one fixed version."""
        return True

    @abstractmethod
    def draw_variant(self, rng: np.random.Generator) -> One: ...

    @abstractmethod
    def released(self, earlier: Drawn) -> list[One]:
        """The pool of an earlier release, under today's solutions. Raises ``TypeError`` if they no longer fit it."""

    @abstractmethod
    def posed(self, pool: list[One]) -> Drawn:
        """The question on this pool, which is empty unless the exercise ``varies``."""

    def public_stream(self, purpose: str) -> np.random.Generator:
        name = self.name_in_the_book or self.name
        return np.random.default_rng(list(hashlib.sha256(f"{name}/{purpose}".encode()).digest()))

    @cached_property
    def public(self) -> One:
        return self.draw_variant(self.public_stream("public"))

    def is_given_away(self, variant: One) -> bool:
        """Whether what is public would answer it."""
        return variant == self.public

    def draw_pool(self, rng: np.random.Generator, size: int = POOL_SIZE) -> list[One]:
        # Redraws come last, so that one of them moves no other student's variant.
        pool = [self.draw_variant(rng) for _ in range(size if self.varies else 0)]
        return [self._made_private(variant, rng) for variant in pool]

    def _made_private(self, variant: One, rng: np.random.Generator) -> One:
        # An instructor's own exercise may have so few variants that none is private.
        for _ in range(_REDRAWS):
            if not self.is_given_away(variant):
                break
            variant = self.draw_variant(rng)
        return variant

    def draw(self, rng: np.random.Generator) -> Drawn:
        return self.posed(self.draw_pool(rng))

    def sketch(self, rng: np.random.Generator) -> Drawn:
        return self.posed(self.draw_pool(rng, size=1))

    def page_forms(self, rng: np.random.Generator) -> list[PageForm]:
        return [PageForm(self.posed([self.public] if self.varies else []))]

    def freeze(self, streams: Streams, earlier: Question | None) -> Drawn:
        question = self.sketch(streams("scored"))
        if not isinstance(earlier, type(question)) or not (earlier.givens or question.givens):
            return self.draw(streams("scored"))
        try:
            if not (earlier.givens and question.givens):
                raise TypeError("only one of the two gives each student a version of their own")
            return self.posed(self.released(earlier))
        except TypeError as error:
            advice = "To pose it afresh, give it a new name"
            raise CourseError(f"{self.name} no longer fits what was released ({error}). {advice}.") from None
