"""Reading from the gradebook how each student stands now: automatic marks, with people's marks over them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, String, bindparam, select

from bdt_course.classroom.gradebook.markings import GRADES, Marking, Rubric
from bdt_course.classroom.gradebook.tables import (
    ADJUSTMENTS,
    ASSIGNMENT,
    CELL,
    COMMENT,
    GRADE,
    NOTEBOOK,
    RECORDS,
    RELEASED_NOTEBOOK,
    SUBMISSION,
)
from bdt_course.exercises.storing import loads
from bdt_course.grading.result import Adjustment, Mark, Standing

# Beside the marks' labels, a record's review has the doubts about it, those that a person has accepted, and a digest
# of the work that was last graded.
HOLDS, ACCEPTED, WORK = "holds", "accepted", "work"

_STATE = attrgetter(
    "auto_score", "manual_score", "extra_credit", "needs_manual_grade", "points", "marking", "marking_score"
)


class Grade(NamedTuple):
    """A row of ``GRADES``. The fields of SQLAlchemy's own rows are slow to read, and a class has tens of thousands."""

    id: str
    notebook_id: str
    cell_id: str
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool
    points: float
    marking: str | None
    marking_score: float | None


@dataclass
class Record:
    """A submission in the gradebook. ``fingerprint`` is None if ``bdt grade`` has never seen it.

    ``grades`` and ``comments`` are by (notebook, cell). ``penalties`` are nbgrader's late penalties, by notebook.
    ``class_table`` brings those up to date, and then ``lateness`` says how late the work is, if it is. It also
    adds the ``doubts`` that only the roster, the LMS or the rest of the class can raise, and in ``answers_shown``
    the cells whose right answers the student may see.
    """

    student: str
    handed_in: datetime | None = None
    extension: timedelta | None = None
    fingerprint: str | None = None
    problem: str = ""
    login: str = ""
    notes: list[str] = field(default_factory=list)
    review: dict[str, Any] = field(default_factory=dict)
    stored_marks: str = "[]"
    grades: dict[tuple[str, str], Grade] = field(default_factory=dict)
    comments: dict[tuple[str, str], str] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)
    id: str = ""
    lateness: str = ""
    adjustment: Adjustment | None = None
    doubts: list[str] = field(default_factory=list)
    answers_shown: list[str] = field(default_factory=list)

    @property
    def work_digest(self) -> str:
        """Of the submission as it was last graded. Format 1 kept none."""
        return str(self.review.get(WORK, ""))

    def grade_state(self, place: tuple[str, str]) -> tuple[Any, ...]:
        """All that a cell's standing follows from."""
        return _STATE(self.grades[place])

    def score(self, notebook: str, cell: str) -> float | None:
        """Only extra credit takes it past the cell's points. A cell that is worth nothing needs no marker."""
        grade = self.grades[notebook, cell]
        base = grade.auto_score if grade.manual_score is None else grade.manual_score
        if base is None and grade.points:
            return None
        return float(min(base or 0, grade.points) + (grade.extra_credit or 0))

    @cached_property
    def total(self) -> float:
        """The points so far, before any late penalty."""
        return round(sum(self.score(*cell) or 0 for cell in self.grades), 6)

    @property
    def after_penalty(self) -> float:
        return round(self.total - sum(self.penalties.values()), 6)

    @property
    def stored_total(self) -> float:
        """As it was last written, even if a release has since lowered some cell's points."""
        grades = self.grades.values()
        scores = [each.auto_score if each.manual_score is None else each.manual_score for each in grades]
        return round(sum(filter(None, [*scores, *(each.extra_credit for each in grades)])), 6)

    @cached_property
    def unmarked(self) -> list[str]:
        return [cell for notebook, cell in self.grades if self.score(notebook, cell) is None]

    @cached_property
    def outdated(self) -> list[str]:
        """Cells whose work or points changed after a person marked or commented on them."""
        return [place[1] for place in self.grades if self.is_outdated(place)]

    def is_outdated(self, place: tuple[str, str]) -> bool:
        return is_outdated(self.review.get("/".join(place), {}), self.grades[place])

    def why_outdated(self, place: tuple[str, str]) -> str:
        if Marking.behind(self.grades[place]):
            return f"The mark on {place[1]} cannot be worked out under its new points or rubric. It needs a marker."
        return f"The work at {place[1]}, or its worth, has changed since it was marked."

    @property
    def holds(self) -> list[str]:
        """Why the marks may not go out yet."""
        return [each for each in [*self.review.get(HOLDS, []), *self.doubts] if each not in self.accepted]

    @property
    def accepted(self) -> list[str]:
        fingerprint, doubts = self.review.get(ACCEPTED, (None, []))
        return list(doubts) if fingerprint == self.fingerprint else []

    def marks(self) -> list[Mark]:
        return list(loads(self.stored_marks))

    def standings(self, rubrics: Mapping[str, Rubric] | None = None) -> list[Standing]:
        standings, said = [], dict(self.comments)
        for mark in self.marks():
            cell = (mark.notebook, mark.name)
            places = [cell, *((mark.notebook, answer.name) for answer in mark.answers)]
            comments = [said.pop(place) for place in places if place in said]
            grade, marking = self.grades[cell], Marking.behind(self.grades[cell])
            by_hand = self.score(*cell) is not None and (grade.manual_score is not None or bool(grade.extra_credit))
            items = marking.items_under((rubrics or {}).get(mark.name, ())) if marking and mark.points else []
            if self.is_outdated(cell):
                standings.append(Standing(mark, None))
            else:
                standings.append(Standing(mark, self.score(*cell), comments, by_hand, items))
        return standings


def is_outdated(review: dict[str, Any], grade: Any) -> bool:
    """Whether work or points changed after a person marked it. A new mark, or formgrader's Resolve, settles that."""
    return "outdated" in review and bool(grade.needs_manual_grade) and review["outdated"] == grade.manual_score


def read_records(database: Connection, assignment: str, student: str | None = None) -> dict[str, Record]:
    """Every submission to an assignment, or one student's."""
    queries = _EVERYONE if student is None else _ONE_STUDENT
    submissions, ours, cells, notebooks, grades, comments = (
        database.execute(query, {"name": assignment, "who": student}).all() for query in queries
    )
    records, owners = {}, {}
    for who, row_id, handed_in, extension, points, reason in submissions:
        adjustment = Adjustment(points, reason) if points else None
        records[who] = Record(who, handed_in, extension, id=row_id, adjustment=adjustment)
    for who, fingerprint, problem, login, notes, review, marks in ours:
        # A record whose submission was removed with nbgrader's own tools has no marks left to speak of.
        if record := records.get(who):
            record.fingerprint, record.problem, record.login = fingerprint, problem, login
            record.notes, record.review, record.stored_marks = json.loads(notes), json.loads(review), marks
    for who, row_id, name, penalty in notebooks:
        if record := records.get(who):
            owners[row_id], record.penalties[name] = record, penalty or 0.0
    places = {cell: (notebook, name) for cell, notebook, name in cells}
    for grade in sorted(map(Grade._make, grades), key=lambda grade: places[grade.cell_id]):
        if record := owners.get(grade.notebook_id):
            record.grades[places[grade.cell_id]] = grade
    for notebook, cell, text in comments:
        if record := owners.get(notebook):
            record.comments[places[cell]] = text
    return records


def graded_by_another(database: Connection, assignment: str, grader: str) -> set[str]:
    """The students whose automatic marks another version of bdt-course gave."""
    query = select(RECORDS.c.student).filter_by(assignment=assignment).where(RECORDS.c.grader != grader)
    return set(database.scalars(query))


def _queries(one_student: bool) -> list[Any]:
    """Each follows one of nbgrader's indexes, so that the rest of the term is not searched."""
    name, who = bindparam("name", type_=String), bindparam("who", type_=String)
    where = [ASSIGNMENT.c.name == name, *[SUBMISSION.c.student_id == who] * one_student]
    theirs = (ADJUSTMENTS.c.assignment == name) & (ADJUSTMENTS.c.student == SUBMISSION.c.student_id)
    submissions = select(
        *SUBMISSION.c["student_id", "id", "timestamp", "extension"], *ADJUSTMENTS.c["points", "reason"]
    )
    submissions = submissions.join_from(SUBMISSION, ASSIGNMENT).outerjoin(ADJUSTMENTS, theirs).where(*where)
    ours = select(*RECORDS.c["student", "fingerprint", "problem", "login", "notes", "review", "marks"])
    ours = ours.where(RECORDS.c.assignment == name, *[RECORDS.c.student == who] * one_student)
    books = select(RELEASED_NOTEBOOK.c.id).join(ASSIGNMENT).where(where[0]).correlate(None)
    cells = select(CELL.c.id, RELEASED_NOTEBOOK.c.name, CELL.c.name).join_from(CELL, RELEASED_NOTEBOOK)
    cells = cells.where(CELL.c.notebook_id.in_(books))
    notebooks = (
        select(SUBMISSION.c.student_id, NOTEBOOK.c.id, RELEASED_NOTEBOOK.c.name, NOTEBOOK.c.late_submission_penalty)
        .select_from(ASSIGNMENT.join(SUBMISSION).join(NOTEBOOK))
        .join(RELEASED_NOTEBOOK, NOTEBOOK.c.notebook_id == RELEASED_NOTEBOOK.c.id)
        .where(*where, NOTEBOOK.c.notebook_id.in_(books))
    )
    grades = GRADES.with_only_columns(*GRADES.selected_columns[Grade._fields])
    comments = select(*COMMENT.c["notebook_id", "cell_id", "manual_comment"]).where(COMMENT.c.manual_comment != "")
    by_cell = [
        rows.where(table.c.cell_id.in_(cells.with_only_columns(CELL.c.id))).where(
            *[table.c.notebook_id.in_(notebooks.with_only_columns(NOTEBOOK.c.id))] * one_student
        )
        for table, rows in ((GRADE, grades), (COMMENT, comments))
    ]
    return [submissions, ours, cells, notebooks, *by_cell]


_EVERYONE, _ONE_STUDENT = _queries(False), _queries(True)
