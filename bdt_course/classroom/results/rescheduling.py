"""Changing a deadline, a time, a team or the late policy, and bringing penalties and feedback pages into line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from bdt_course.classroom.course.files import remove
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.times import Written
from bdt_course.classroom.deadlines.dates import set_due
from bdt_course.classroom.gradebook.released import released_names
from bdt_course.classroom.gradebook.tables import ASSIGNMENT, NOTEBOOK, RELEASED_NOTEBOOK, SUBMISSION
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.loading import load_assignment
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.classroom.roster.accounts import write_timestamps
from bdt_course.classroom.roster.people import People
from bdt_course.classroom.roster.teams import read_teams
from bdt_course.classroom.roster.transfers import Joined
from bdt_course.errors import CourseError


class Change(NamedTuple):
    """A late penalty that has moved. ``after`` is None if unknown. If ``spared``, an earlier attempt counts."""

    assignment: str
    student: str
    before: float
    after: float | None
    spared: bool


@contextmanager
def rescheduling(
    course: Course, gradebook: Gradebook, changes: list[Change], assignment: str | None = None
) -> Iterator[Connection]:
    """A transaction in which to make the change. Afterwards ``changes`` has the penalties that moved."""
    with gradebook.begin() as database:
        yield database
        write_timestamps(course, database)
        graded = set(database.scalars(select(ASSIGNMENT.c.name).join(SUBMISSION)))
    for name in sorted(graded if assignment is None else graded & {assignment}):
        changes += _settle(course, gradebook, name)


@contextmanager
def regrouping(course: Course, gradebook: Gradebook, assignment: str) -> Iterator[Connection]:
    """A transaction in which to change teams. Whoever is left with no work keeps no feedback on their team's."""
    with rescheduling(course, gradebook, [], assignment) as database:
        before = {student for team in read_teams(course, database, assignment) for student in team.members}
        yield database
        for student in before - set(course.students_who_submitted(assignment)):
            remove(course.feedback(student, assignment))


def move_due(course: Course, gradebook: Gradebook, assignment: str, due: Written | None) -> list[Change]:
    changes: list[Change] = []
    with rescheduling(course, gradebook, changes, assignment) as database:
        set_due(course, database, assignment, due)
    return changes


def follow_roster(course: Course, gradebook: Gradebook, joined: Joined) -> None:
    """Pages bear their student's id, and a team's members may have had theirs under stand-in ids."""
    with gradebook.connect() as database:
        roster, moved = People(database).by_id, {each.assignment for each in joined.moved}
    for name in released_names(gradebook):
        students = course.students_with_feedback(name)
        if students and (name in moved or any(each not in roster for each in students)):
            _settle(course, gradebook, name)


def _settle(course: Course, gradebook: Gradebook, name: str) -> Sequence[Change]:
    try:
        loaded = load_assignment(course, gradebook, name)
    except CourseError:
        # Nor can its marks be read until it is mended, and reading them settles the penalties.
        return []
    before = _penalties(gradebook, name)
    lines = class_table(course, gradebook, loaded)
    Feedback(course, loaded).refresh_class(lines)
    after, changes = _penalties(gradebook, name), []
    for line in lines:
        if before.get(work := line.submission) != after.get(work):
            known = line.score is not None
            changes.append(
                Change(name, line.student, before[work], after[work] if known else None, known and line.work != work)
            )
    return changes


def _penalties(gradebook: Gradebook, name: str) -> dict[str, float]:
    total = func.coalesce(func.sum(NOTEBOOK.c.late_submission_penalty), 0.0)
    # nbgrader's index starts with the released notebook. Any other way, each student costs a search of the whole term.
    books = select(RELEASED_NOTEBOOK.c.id).join(ASSIGNMENT).where(ASSIGNMENT.c.name == name)
    query = select(SUBMISSION.c.student_id, total).join(NOTEBOOK).where(NOTEBOOK.c.notebook_id.in_(books))
    with gradebook.connect() as database:
        return {row[0]: row[1] for row in database.execute(query.group_by(SUBMISSION.c.student_id))}
