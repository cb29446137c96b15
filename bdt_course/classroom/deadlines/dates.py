"""When work is due, for the class and for one student, and when it was handed in."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.settings import course_zone, store_zone, zone_is_set
from bdt_course.classroom.course.times import (
    BadTime,
    Written,
    find_zone,
    in_utc,
    read_span,
    read_time,
    refuse_clock_change,
    time_text,
    timestamp_text,
)
from bdt_course.classroom.gradebook.tables import ASSIGNMENT, DEADLINES, SUBMISSION
from bdt_course.errors import CourseError
from bdt_course.grading.submission import TIMESTAMP

# Longer than a term, and short enough to catch a wrong year.
_FURTHEST_HAND_IN = timedelta(days=180)


@dataclass(frozen=True)
class Deadlines:
    """In a course with no zone, a time that names one can't be compared with a time that names none.

    ``zone_doubts`` says for which kind of time that is so: True for one with a zone, and False for one without.
    """

    due: datetime | None
    granted: dict[str, Any]
    zone_doubts: bool | None
    in_nbgrader: dict[str, timedelta]

    def extension(self, student: str) -> timedelta | None:
        """An extension to a date stays at that date when the deadline moves, but never comes before the deadline."""
        row, in_nbgrader = self.granted.get(student), self.in_nbgrader.get(student)
        if row is None or in_nbgrader not in (None, row.copied):
            return in_nbgrader
        return max(row.until - self.due, timedelta()) if row.until and self.due else row.span

    def due_for(self, student: str) -> datetime | None:
        return self.due and self.due + (self.extension(student) or timedelta())

    def last(self) -> tuple[datetime, str] | None:
        """The latest deadline, and the student whose it is, unless it is the whole class's."""
        student = max(["", *self.granted, *self.in_nbgrader], key=lambda each: self.extension(each) or timedelta())
        return (due, student) if (due := self.due_for(student)) else None


def read_deadlines(course: Course, database: Connection, assignment: str) -> Deadlines:
    due = database.scalar(select(ASSIGNMENT.c.duedate).filter_by(name=assignment))
    granted = {row.student: row for row in database.execute(select(DEADLINES).filter_by(assignment=assignment))}
    typed = granted.pop("", None)
    extended = select(SUBMISSION).join(ASSIGNMENT).filter_by(name=assignment).where(SUBMISSION.c.extension.is_not(None))
    in_nbgrader = {row.student_id: row.extension for row in database.execute(extended)}
    zone_doubts = None if typed is None or zone_is_set(course) else typed.clock is not None
    return Deadlines(due, granted, zone_doubts, in_nbgrader)


def typed_time(course: Course, text: str, *, whole_day: bool = True) -> Written:
    try:
        written = read_time(text, course_zone(course), whole_day=whole_day)
        refuse_clock_change(written, course_zone(course))
    except BadTime as reason:
        raise CourseError(f"{text[:100]!r} {reason}.") from None
    return written


def set_due(course: Course, database: Connection, assignment: str, due: Written | None) -> None:
    moment = due.utc(course_zone(course)) if due else None
    if not database.execute(update(ASSIGNMENT).filter_by(name=assignment).values(duedate=moment)).rowcount:
        raise CourseError(f"{assignment} is not in the gradebook yet. Release it first.")
    _store(database, assignment, "", None)
    # A date in UTC needs no row: it neither follows the course's zone nor disagrees with the default one.
    if due and (due.zone is None or due.clock != moment):
        _store(database, assignment, "", {"until": moment, "clock": None if due.zone else due.clock})


def set_extension(course: Course, database: Connection, assignment: str, student: str, text: str) -> datetime:
    """``text`` is a time, a length of time or ``none``. Returns the student's deadline."""
    zone, due = course_zone(course), read_deadlines(course, database, assignment).due
    if due is None:
        raise CourseError(f"{assignment} has no due date to extend. Set one with: bdt due {assignment} TIME")
    ours = SUBMISSION.c.assignment_id.in_(select(ASSIGNMENT.c.id).filter_by(name=assignment))
    database.execute(update(SUBMISSION).where(ours).filter_by(student_id=student).values(extension=None))
    if text.strip().lower() == "none":
        _store(database, assignment, student, None)
        return due
    if (span := read_span(text)) is not None:
        _store(database, assignment, student, {"span": span})
        return due + span
    if text.strip().isdigit() and len(text.strip()) < 8:
        raise CourseError(f"{text!r} needs a unit, as in {text.strip()}days or {text.strip()}hours.")
    written = typed_time(course, text)
    if (until := written.utc(zone)) < due:
        raise CourseError(f"{time_text(until, zone)} is before the due date, {time_text(due, zone)}.")
    _store(database, assignment, student, {"until": until, "clock": None if written.zone else written.clock})
    return until


def set_zone(course: Course, database: Connection, name: str) -> None:
    """Deadlines that were typed with no zone keep their time on the clock."""
    zone = find_zone(name)
    if zone is None or (zone.key != "UTC" and "/" not in zone.key):
        raise CourseError(f"{name!r} is not the name of a time zone, such as America/New_York or Europe/Prague.")
    for row in database.execute(select(DEADLINES).where(DEADLINES.c.clock.is_not(None))).all():
        until = in_utc(row.clock, zone)
        _store(database, row.assignment, row.student, {"until": until, "clock": row.clock, "copied": row.copied})
        if not row.student:
            # A date that has since been changed in formgrader is left alone.
            database.execute(update(ASSIGNMENT).filter_by(name=row.assignment, duedate=row.until).values(duedate=until))
    store_zone(course, zone)


def set_handed_in(
    course: Course, deadlines: Deadlines, assignment: str, student: str, text: str, *, marked_late: bool
) -> datetime:
    zone, written = course_zone(course), typed_time(course, text, whole_day=False)
    moment = written.utc(zone)
    if not (folder := course.submitted(student, assignment)).is_dir():
        raise CourseError(f"{student} has handed in nothing for {assignment}.")
    if due := deadlines.due:
        extended = deadlines.due_for(student) or due
        if not due - _FURTHEST_HAND_IN <= moment <= extended + _FURTHEST_HAND_IN:
            raise CourseError(
                f"{time_text(moment, zone)} is more than {_FURTHEST_HAND_IN.days} days from the due date, "
                f"{time_text(due, zone)}. Check the year of each. If both are right, write the time in "
                f"{folder / TIMESTAMP}"
            )
        # The LMS need not know of an extension, so its word is held against the class's due date.
        if marked_late and moment <= due:
            raise CourseError(
                f"The LMS marks this work as late, but {time_text(moment, zone)} is not after the due date, "
                f"{time_text(due, zone)}. Give the time that the LMS shows. To excuse the lateness, run: "
                f"bdt extend {assignment} {student} UNTIL\n"
                f"If the LMS's own due date is too early, correct it there and collect a new download, or write the "
                f"time in {folder / TIMESTAMP}"
            )
    # Until the course has a zone, the time stays as it was typed, so that it follows the zone as the due date does.
    stamp = timestamp_text(moment) if written.zone or zone_is_set(course) else str(written.clock)
    write_file(folder / TIMESTAMP, stamp.encode())
    return moment


def read_timestamp(data: bytes | None, zone: tzinfo) -> datetime | None:
    """The time in a ``timestamp.txt``. Raises ``BadTime``, with a whole message, if there is something else in it."""
    text = (data or b"").decode("utf-8-sig", errors="replace").strip()
    try:
        return read_time(text, zone).utc(zone) if text else None
    except BadTime as reason:
        raise BadTime(f"{TIMESTAMP} holds {text[:40]!r}, which {reason}. Correct it or remove it.") from None


def _store(database: Connection, assignment: str, student: str, values: dict[str, Any] | None) -> None:
    database.execute(delete(DEADLINES).filter_by(assignment=assignment, student=student))
    if values is not None:
        database.execute(insert(DEADLINES).values(assignment=assignment, student=student, **values))
