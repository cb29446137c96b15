"""What every kind of exercise provides. Nothing outside ``kinds/`` asks which kind it has before it.

A kind is an ``Exercise``, which an author makes and which may hold code, and the ``Question`` that is drawn from it,
which is plain data. Here are the defaults for one whose answer is a value, and which is the same for every student.
"""

import copy
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.calling import CUT_SHORT, Outcome, call_on_family, finished
from bdt_course.exercises.cases import Family
from bdt_course.exercises.logins import normal_login
from bdt_course.exercises.paper import PaperForm
from bdt_course.exercises.plain import NotPlain, to_plain
from bdt_course.exercises.stopping import FAMILY_SECONDS
from bdt_course.exercises.verdict import Verdict

# From the purpose of a draw to a random stream of its own, which follows from the course's secret.
Streams = Callable[[str], np.random.Generator]


class Attempt(Protocol):
    """A student's answer, in this process or in the sandbox."""

    @property
    def login(self) -> Any: ...

    @property
    def callable(self) -> bool: ...

    def value(self) -> Any:
        """The answer as plain data. Raises ``NotPlain``."""

    def outcomes(self, family: Family, twins: Sequence[str]) -> list[Outcome]:
        """What the answer gives when it is called on each case."""


@dataclass(frozen=True)
class LocalAttempt:
    answer: Any
    login: Any = None

    @property
    def callable(self) -> bool:
        return callable(self.answer)

    def value(self) -> Any:
        return to_plain(self.answer)

    def outcomes(self, family: Family, twins: Sequence[str]) -> list[Outcome]:
        return call_on_family(self.answer, family.arguments, twins, FAMILY_SECONDS)


@dataclass(frozen=True)
class AwaitedAttempt(LocalAttempt):
    """For a student who waits at the screen. Once a family has run out of time, the others get only a moment."""

    timed_out: list[Family] = field(default_factory=list)

    def outcomes(self, family: Family, twins: Sequence[str]) -> list[Outcome]:
        seconds = FAMILY_SECONDS / 50 if self.timed_out else FAMILY_SECONDS
        outcomes = call_on_family(self.answer, family.arguments, twins, seconds)
        if finished(outcomes):
            return outcomes
        self.timed_out.append(family)
        return outcomes if len(self.timed_out) == 1 else [Outcome(error=CUT_SHORT)] * len(outcomes)


@dataclass(frozen=True)
class Examination:
    """A verdict, with the answer's plain value or the errors that it raised, and the parts that lack an example."""

    verdict: Verdict
    value: Any = None
    errors: dict[str, str] = field(default_factory=dict)
    to_illustrate: tuple[int, ...] = ()


class Question(ABC):
    """A kind's question is a frozen dataclass marked ``@record``, so that a release can store it."""

    name: str
    points: float

    # Whether students get another draw than the one that is scored. Feedback then quotes a third.
    hidden_cases: ClassVar[bool] = False

    @abstractmethod
    def judge(self, answer: Any, login: Any = None) -> Verdict:
        """The verdict on a plain value. It must also work on what ``for_students`` leaves."""

    @abstractmethod
    def for_students(self) -> Self:
        """What a bundle may hold of it."""

    def examine(self, attempt: Attempt, reveal: bool) -> Examination:
        """Unless ``reveal`` is set, the verdict repeats nothing of hidden cases."""
        try:
            value = attempt.value()
        except NotPlain as reason:
            return Examination(self.unreadable(str(reason)))
        return Examination(self.judge(value, attempt.login), value)

    def illustrated(self, verdict: Verdict, place: int, attempt: Attempt, unscored: Sequence[Self]) -> Verdict:
        """Add to a failed part an example from draws that may be shown."""
        return verdict

    def case(self, number: int) -> Any:
        """One of the cases that an answer is tried on, for a student to debug with."""
        raise CourseError(f"{self.name} is not a function to write, so it has no cases.")

    def unreadable(self, reason: str) -> Verdict:
        return Verdict(self.points, "refused", f"`{self.name}` cannot be read: {reason}.")

    def undefined(self) -> Verdict:
        return self.unreadable("it was never defined")

    def stored(self) -> Self:
        """Without any code that it holds. Its exercise's ``restored`` puts that back."""
        return self

    @property
    def givens(self) -> list[dict[str, Any]]:
        """What each variant gives its students, by name. Empty if all students are asked the same."""
        return []

    @property
    def public_given(self) -> dict[str, Any]:
        """What the variant that is no student's gives, if there is one."""
        return {}

    def same_variant(self, shown: dict[str, Any], given: dict[str, Any]) -> bool:
        """Whether a notebook's saved output shows this variant."""
        return bool(shown == to_plain(given))

    def place(self, login: Any) -> int:
        """The variant that goes with a login."""
        digest = hashlib.sha256(f"{self.name}/{normal_login(login)}".encode(errors="replace")).digest()
        return int.from_bytes(digest[:8], "big") % len(self.givens)

    def given(self, login: Any) -> dict[str, Any]:
        return dict(to_plain(self.givens[self.place(login)]))

    def practise(self, answer: Any) -> list[Verdict]:
        """The verdict on each variant that is for practice. These are public, and no student is scored on them."""
        return []

    def judge_variant(self, answer: Any, place: int | None) -> Verdict:
        """The verdict on this variant. None stands for the public one."""
        return self.judge(answer)


@dataclass(frozen=True)
class PageForm:
    """An exercise as the web book sets it: judged in full under any login, and with nothing of a student's variant.

    The answer is code, unless it is a dictionary of numbers with the shapes in ``fields``, or an order of ``steps``.
    """

    question: Question
    fields: dict[str, tuple[int, ...]] = field(default_factory=dict)
    steps: dict[str, str] = field(default_factory=dict)


Drawn = TypeVar("Drawn", bound=Question)


class Exercise(ABC, Generic[Drawn]):
    """Sample answers are the text of an answer cell."""

    name: str

    # Where an assignment has had to rename the exercise.
    name_in_the_book = ""

    # Whether the solution of the public variant can be published without giving away any student's.
    public_working: ClassVar[bool] = False

    # Whether one who has read the solution of any variant knows the answer to all.
    variants_share_a_solution: ClassVar[bool] = False

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Drawn:
        """Raises ``CourseError`` if the author's description cannot make a sound question."""

    @abstractmethod
    def right_answers(self, question: Drawn, login: str) -> list[str]:
        """The reference first."""

    @abstractmethod
    def wrong_answers(self, question: Drawn, login: str) -> list[tuple[str, str]]:
        """Each known mistake, with the hint that it should get."""

    @abstractmethod
    def explain(self, given: dict[str, Any]) -> list[str]:
        """The worked solution after its idea, as blocks of Markdown. ``given`` is the reader's variant."""

    def set_as(self, name: str, points: float | None) -> Self:
        """A copy under this name, and with these points unless they are None."""
        twin = copy.copy(self)
        twin.name, twin.name_in_the_book = name, self.name
        if points is not None:
            twin.reweigh(points)
        return twin

    def reweigh(self, points: float) -> None:
        """For a kind with the field ``points``. One with parts replaces them, since its original shares them."""
        vars(self)["points"] = points

    def sketch(self, rng: np.random.Generator) -> Drawn:
        """The smallest draw."""
        return self.draw(rng)

    def draw_like(self, scored: Drawn, rng: np.random.Generator) -> Drawn:
        """Other cases, for students to see, on which an answer should fare as on those that are scored."""
        return self.draw(rng)

    def freeze(self, streams: Streams, earlier: Question | None) -> Drawn:
        """The draw that is scored. ``earlier`` had this name in the last release, which students may have seen."""
        return self.draw(streams("scored"))

    def page_forms(self, rng: np.random.Generator) -> list[PageForm]:
        """What the web book sets. If there are several, a reader can ask for the next."""
        return [PageForm(self.draw(rng))]

    def restored(self, question: Drawn) -> Drawn:
        return question

    def reference_answer(self, question: Drawn) -> str:
        """The reference, in a form that is right under any login."""
        return self.right_answers(question, "")[0]

    def paper_form(self, given: dict[str, Any]) -> PaperForm | None:
        """None if it cannot be done without a computer."""
        return None

    def in_words_of(self, idea: str, given: dict[str, Any]) -> str:
        """The idea of the worked solution, as the reader with this variant should see it."""
        return idea


KINDS: dict[str, type[Exercise[Any]]] = {}
_Kind = TypeVar("_Kind", bound=type[Exercise[Any]])


def kind(method: str) -> Callable[[_Kind], _Kind]:
    """Let an author make this exercise with ``chapter.<method>(name, ...)``."""

    def register(cls: _Kind) -> _Kind:
        KINDS[method] = cls
        return cls

    return register
