"""Reading from the gradebook how each student stands now: automatic marks, with people's marks over them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, bindparam, select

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
    grades: dict[tuple[str, str], Any] = field(default_factory=dict)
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
    submissions, ours, grades, comments = (
        database.execute(query, {"name": assignment, "who": student}) for query in queries
    )
    records: dict[str, Record] = defaultdict(lambda: Record(""))
    for row in submissions:
        records[row.student_id] = Record(row.student_id, row.timestamp, row.extension, id=row.id)
        records[row.student_id].adjustment = Adjustment(row.points, row.reason) if row.points else None
    for row in ours:
        record = records[row.student]
        record.fingerprint, record.problem, record.login = row.fingerprint, row.problem, row.login
        record.notes, record.review, record.stored_marks = json.loads(row.notes), json.loads(row.review), row.marks
    for row in grades:
        records[row.student_id].grades[row.notebook, row.cell] = row
        records[row.student_id].penalties[row.notebook] = row.late_submission_penalty or 0.0
    for row in comments:
        records[row.student_id].comments[row.notebook, row.cell] = row.manual_comment
    # A record whose submission was removed with nbgrader's own tools has no marks left to speak of.
    return {name: record for name, record in records.items() if record.student}


def graded_by_another(database: Connection, assignment: str, grader: str) -> set[str]:
    """The students whose automatic marks another version of bdt-course gave."""
    query = select(RECORDS.c.student).filter_by(assignment=assignment).where(RECORDS.c.grader != grader)
    return set(database.scalars(query))


def _queries(one_student: bool) -> list[Any]:
    submitted = SUBMISSION.join(ASSIGNMENT, SUBMISSION.c.assignment_id == ASSIGNMENT.c.id)
    where = [ASSIGNMENT.c.name == bindparam("name"), *[SUBMISSION.c.student_id == bindparam("who")] * one_student]
    labels = (SUBMISSION.c.student_id, RELEASED_NOTEBOOK.c.name.label("notebook"), CELL.c.name.label("cell"))
    books = select(RELEASED_NOTEBOOK.c.id).join(ASSIGNMENT).where(where[0]).correlate(None)
    cells = select(CELL.c.id).where(CELL.c.notebook_id.in_(books)).correlate(None)
    notebooks = select(NOTEBOOK.c.id).select_from(NOTEBOOK.join(submitted, NOTEBOOK.c.assignment_id == SUBMISSION.c.id))
    notebooks = notebooks.where(*where, NOTEBOOK.c.notebook_id.in_(books)).correlate(None)
    by_cell = [
        rows.add_columns(*labels, NOTEBOOK.c.late_submission_penalty)
        .join(CELL, table.c.cell_id == CELL.c.id)
        .join(NOTEBOOK, table.c.notebook_id == NOTEBOOK.c.id)
        .join(RELEASED_NOTEBOOK, NOTEBOOK.c.notebook_id == RELEASED_NOTEBOOK.c.id)
        .join(SUBMISSION, NOTEBOOK.c.assignment_id == SUBMISSION.c.id)
        .join(ASSIGNMENT, SUBMISSION.c.assignment_id == ASSIGNMENT.c.id)
        # These follow from the joins. But nbgrader's index starts with the cell, and the whole term would be searched.
        .where(*where, RELEASED_NOTEBOOK.c.assignment_id == ASSIGNMENT.c.id)
        .where(table.c.cell_id.in_(cells), *[table.c.notebook_id.in_(notebooks)] * one_student)
        .order_by(RELEASED_NOTEBOOK.c.name, CELL.c.name)
        for table, rows in ((GRADE, GRADES), (COMMENT, select(COMMENT).where(COMMENT.c.manual_comment != "")))
    ]
    theirs = (ADJUSTMENTS.c.assignment == ASSIGNMENT.c.name) & (ADJUSTMENTS.c.student == SUBMISSION.c.student_id)
    adjusted = select(SUBMISSION, ADJUSTMENTS.c.points, ADJUSTMENTS.c.reason).select_from(
        submitted.outerjoin(ADJUSTMENTS, theirs)
    )
    ours = [RECORDS.c.assignment == bindparam("name"), *[RECORDS.c.student == bindparam("who")] * one_student]
    return [adjusted.where(*where), select(RECORDS).where(*ours), *by_cell]


_EVERYONE, _ONE_STUDENT = _queries(False), _queries(True)
