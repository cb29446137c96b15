"""The result of judging one answer."""

from dataclasses import dataclass, field
from typing import Any, Literal

from bdt_course.exercises.storing import record


@record("Illustration")
@dataclass(frozen=True)
class Illustration:
    """A case on which an answer fails. ``code`` loads it and tries the answer on it, if the student has it."""

    inputs: dict[str, str]
    expected: str
    actual: str
    code: str = ""


@record("Part")
@dataclass(frozen=True)
class Part:
    """A family of cases, or one part of a question. It earns all of its points or none."""

    title: str
    points: float
    passed: bool
    remark: str = ""
    illustration: Illustration | None = None


@record("Verdict")
@dataclass(frozen=True)
class Verdict:
    """``given`` has the numbers that a by-hand answer was judged on.

    A hint says what is wrong with this answer. ``self_checks`` only say what to verify, and hold for any answer.
    """

    points: float
    state: Literal["judged", "not started", "not checked", "well formed", "refused"]
    message: str = ""
    parts: list[Part] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    traceback: str = ""
    given: dict[str, Any] = field(default_factory=dict)
    self_checks: list[str] = field(default_factory=list)

    @property
    def full(self) -> bool:
        return self.score == self.points and all(part.passed for part in self.parts)

    @property
    def score(self) -> float:
        # Where only the form can be checked, good form must pass nbgrader's Validate.
        if self.state == "well formed" or (self.parts and all(part.passed for part in self.parts)):
            return self.points
        return round(sum(part.points for part in self.parts if part.passed), 6)


FORM_ONLY = (
    "Your answer has the right form. Whether it is right is decided when it is graded, "
    "because here it could be found by trial and error. Go through the question's conditions yourself."
)
