"""What grading a submission produces."""

from dataclasses import dataclass, field

from bdt_course.exercises.storing import record
from bdt_course.exercises.verdict import Verdict


@record("Answer")
@dataclass(frozen=True)
class Answer:
    """What a student put in one answer cell. ``error`` is what running it raised."""

    name: str
    source: str
    is_code: bool
    blank: bool
    error: str = ""
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)


@record("Mark")
@dataclass(frozen=True)
class Mark:
    """One graded cell. ``score`` is None where a person must mark. ``digest`` changes when the work under it does."""

    notebook: str
    name: str
    title: str
    points: float
    score: float | None
    answers: list[Answer]
    digest: str
    verdict: Verdict | None = None


@dataclass
class Result:
    """Either ``problem`` says why there are no marks, or there is a mark for each graded cell.

    Unless it is ``final``, the next run tries again. ``holds`` say why a person should look before the marks go out,
    and ``failures`` where each test went wrong, by "notebook/cell". Both may quote hidden tests: no student sees them.
    """

    student: str
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    login: str = ""
    problem: str = ""
    final: bool = True
    autograded: dict[str, bytes] = field(default_factory=dict)
    holds: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Item:
    """A line of a rubric, as a marker judged it."""

    points: float
    text: str
    met: bool


@dataclass(frozen=True)
class Standing:
    """A mark as it stands now, with what a person has added. ``score`` is None while it awaits one."""

    mark: Mark
    score: float | None
    comments: list[str] = field(default_factory=list)
    by_hand: bool = False
    items: list[Item] = field(default_factory=list)

    @property
    def beyond_items(self) -> float:
        """What the marker gave or took, apart from the rubric."""
        return round((self.score or 0) - sum(item.points for item in self.items if item.met), 5)


@dataclass(frozen=True)
class Adjustment:
    """Points that a person has added to a whole mark, or taken from it."""

    points: float
    reason: str

    @property
    def text(self) -> str:
        return f"Adjusted by {'+' * (self.points > 0)}{score_text(self.points)}: {self.reason}"

    def applied_to(self, mark: float) -> float:
        """It takes no mark below 0."""
        return round(max(mark + self.points, min(mark, 0)), 6)


def score_text(score: float) -> str:
    """Every decimal that a mark is kept to, and no exponent."""
    return f"{round(score, 6) + 0:.6f}".rstrip("0").rstrip(".")
