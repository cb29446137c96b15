"""One offline page on how the class did. Its plots are SVG and HTML, so their text stays legible on a phone."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bdt_course.classroom.copying.evidence import groups_with_evidence
from bdt_course.classroom.copying.finding import Findings
from bdt_course.classroom.gradebook.markings import Marking, Rubric
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.release.loading import graded_cells
from bdt_course.classroom.results.lines import Line, submissions_in
from bdt_course.classroom.results.templating import TEMPLATES
from bdt_course.figures.style import DECISION_COLOURS, FAINT, MUTED, REJECT_COLOUR, STATE_COLOURS
from bdt_course.grading.assignment import Assignment, Role
from bdt_course.grading.result import Mark

OUTCOMES = {
    "full marks": STATE_COLOURS[1],
    "some marks": DECISION_COLOURS[0],
    "no marks": STATE_COLOURS[0],
    "not started": REJECT_COLOUR,
    "to be marked": FAINT,
}
_BINS, _MOST_MISTAKES = 10, 15
# Fewer than this may well all be wrong.
_MANY = 5


@dataclass
class Exercise:
    """``scores`` are the known ones. ``mistakes`` counts the submissions that were given each hint.

    ``items`` has, for each item of the rubric, whether each submission that was judged on it met it.
    """

    title: str
    points: float
    automatic: bool
    statement: str
    rubric: Rubric
    scores: list[float] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    items: dict[str, list[bool]] = field(default_factory=dict)
    steps: dict[str, str] = field(default_factory=dict)

    @property
    def tried(self) -> int:
        return self.outcomes["full marks"] + self.outcomes["some marks"] + self.outcomes["no marks"]

    @property
    def suspect(self) -> bool:
        return self.automatic and self.tried >= _MANY and not self.outcomes["full marks"]

    def step(self, hint: str) -> str:
        """The step of a proof that a hint names by its letter."""
        letter = re.match(r"Step ([A-Z])\b", hint)
        listed = letter and re.search(rf"^- (\*\*{letter[1]}\.\*\* .*(?:\n +\S.*)*)", self.statement, re.MULTILINE)
        return listed[1] if listed else self.steps.get(hint, "")

    def _without_letter(self, hint: str, given: dict[str, Any]) -> str:
        """Where students have letters of their own, the same flaw must still be counted as one."""
        named = re.match(r"Step ([A-Z])(: | )(.*)", hint, re.DOTALL)
        if not named or named[1] not in given:
            return hint
        if named[2] == " ":
            return f"A step {named[3]}"
        self.steps.setdefault(hint := f"A false step: {named[3]}", given[named[1]])
        return hint

    def add(self, score: float | None, mark: Mark | None, marking: Marking | None) -> None:
        verdict = mark.verdict if mark else None
        if verdict:
            self.mistakes.update({self._without_letter(hint, verdict.given): 1 for hint in verdict.hints})
        if score is None:
            self.outcomes["to be marked"] += 1
            return
        self.scores.append(score)
        for item in marking.items_under(self.rubric) if marking else ():
            self.items.setdefault(item.text, []).append(item.met)
        blank = mark is not None and bool(mark.answers) and all(answer.blank for answer in mark.answers)
        if score > 0:
            self.outcomes["full marks" if score >= self.points else "some marks"] += 1
        else:
            self.outcomes["not started" if blank or (verdict and verdict.state == "not started") else "no marks"] += 1


@dataclass(frozen=True)
class Bar:
    """The students from ``low`` per cent up to, but not including, the next bar's."""

    low: int
    final: int
    provisional: int

    @property
    def count(self) -> int:
        return self.final + self.provisional


def report_page(assignment: Assignment, lines: Sequence[Line], findings: Findings) -> str:
    scored = [line for line in lines if line.score is not None]
    scores = [line.score for line in scored if line.score is not None]
    exercises = tally_exercises(assignment, [record for _, record in submissions_in(scored).values()])
    points = {(book.name, slot.name): slot.points for book, slot, _ in graded_cells(assignment)}
    mistakes = [(count, each, hint) for each in exercises for hint, count in each.mistakes.items()]
    return TEMPLATES.get_template("report.html").render(
        name=assignment.name,
        lines=lines,
        statuses=Counter(line.status for line in lines),
        scores=scores,
        median=statistics.median(scores) if scores else None,
        bars=histogram(scored),
        exercises=exercises,
        mistakes=sorted(mistakes, key=lambda mistake: -mistake[0])[:_MOST_MISTAKES],
        struggling=sorted((line for line in scored if _below_half(line, points)), key=lambda line: line.score or 0),
        unit="submission" if any(line.team for line in scored) else "student",
        findings=findings,
        resembling=groups_with_evidence(findings),
        by_student={line.student: line for line in lines},
        outcomes=OUTCOMES,
        muted=MUTED,
    )


def tally_exercises(assignment: Assignment, records: Sequence[Record]) -> list[Exercise]:
    """An exercise that is worth nothing has been dropped, and is left out."""
    exercises = {
        (book.name, slot.name): Exercise(
            title, slot.points, slot.role is Role.TEST, book.statement(slot), assignment.rubrics.get(slot.name, ())
        )
        for book, slot, title in graded_cells(assignment)
        if slot.points
    }
    for record in records:
        marks = {(mark.notebook, mark.name): mark for mark in record.marks()}
        for place, exercise in exercises.items():
            # nbgrader makes no grades for a notebook that was not handed in.
            if place in record.grades:
                exercise.add(_settled_score(record, place), marks.get(place), Marking.behind(record.grades[place]))
    return list(exercises.values())


def histogram(scored: Sequence[Line]) -> list[Bar]:
    """Penalties and extra credit can take a mark outside the scale. It then counts in the nearest bar."""
    counts: Counter[tuple[int, bool]] = Counter()
    for line in scored:
        share = (line.score or 0) / line.max_score if line.max_score else 0
        counts[min(max(math.floor(round(share * _BINS, 6)), 0), _BINS - 1), line.status == "graded"] += 1
    return [Bar(100 * place // _BINS, counts[place, True], counts[place, False]) for place in range(_BINS)]


def _settled_score(record: Record, place: tuple[str, str]) -> float | None:
    return None if record.is_outdated(place) else record.score(*place)


def _below_half(line: Line, points: dict[tuple[str, str], float]) -> bool:
    """Even with full marks for all that is still to be marked."""
    best, record = line.score or 0.0, line.record
    if record is not None:
        waiting = [place for place in record.grades if _settled_score(record, place) is None]
        best += sum(points.get(place, 0) - (record.score(*place) or 0) for place in waiting)
    return best < line.max_score / 2
