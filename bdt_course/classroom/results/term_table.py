"""The term's marks as one table. A total is given only when nothing that it rests on is still unknown."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.deadlines.dates import read_deadlines
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.release.loading import Loaded, load_assignment, released_assignments
from bdt_course.classroom.results import publication
from bdt_course.classroom.results.class_table import Enrolment, class_table
from bdt_course.classroom.results.plain_csv import csv_text
from bdt_course.classroom.roster.accounts import current, read_hand_ins
from bdt_course.errors import CourseError
from bdt_course.grading.result import score_text

_MISSING, _OPEN, _UNMATCHED = "missing", "open", "unmatched"
_NOTES = {
    _MISSING: "Counted as 0: {}.",
    _OPEN: "Not yet due, or not collected: {}.",
    _UNMATCHED: "Work that is nobody's on the roster may be this student's: {}. Use bdt roster or bdt link.",
    "needs_marking": "Still to be marked: {}.",
    "needs_attention": "Held or not graded: {}.",
}


@dataclass
class _Column:
    """A cell is a final mark, or a word for why there is none. ``absent`` is that of anyone who has no cell."""

    name: str
    points: float
    due: datetime
    absent: str
    cells: dict[str, float | str] = field(default_factory=dict)


def term_csv(course: Course, gradebook: Gradebook, tell: Callable[[str], None]) -> str:
    names = released_assignments(course, gradebook)
    if not names:
        raise CourseError("Nothing has been released, so there are no marks.")
    students: dict[str, tuple[str, str]] = {}
    columns = []
    with gradebook.connect() as database:
        enrolment = Enrolment(database)
    for loaded in (load_assignment(course, gradebook, name) for name in names):
        columns.append(_column(course, gradebook, loaded, enrolment, students))
        if loaded.remark:
            tell(loaded.remark)
    columns.sort(key=lambda column: column.due)
    headings = [f"{column.name} (out of {score_text(column.points)})" for column in columns]
    rows = [["student", "name", "email", *headings, "total", "max_total", "so_far", "note"]]
    most = score_text(sum(column.points for column in columns))
    for student, (name, email) in sorted(students.items()):
        cells = {column.name: column.cells.get(student, column.absent) for column in columns}
        words = {each: cell for each, cell in cells.items() if isinstance(cell, str)}
        so_far = score_text(sum(cell for cell in cells.values() if not isinstance(cell, str)))
        total = so_far if set(words.values()) <= {_MISSING} else ""
        listed = {word: [each for each in words if words[each] == word] for word in _NOTES}
        note = " ".join(_NOTES[word].format(", ".join(which)) for word, which in listed.items() if which)
        marks = [cell if isinstance(cell, str) else score_text(cell) for cell in cells.values()]
        rows.append([student, name, email, *marks, total, most, so_far, note])
    return csv_text(rows)


def _column(
    course: Course, gradebook: Gradebook, loaded: Loaded, enrolment: Enrolment, students: dict[str, tuple[str, str]]
) -> _Column:
    """Also adds the assignment's students, with their names and addresses. Only the cells outlast this call."""
    lines, now = class_table(course, gradebook, loaded, enrolment=enrolment), publication.now()
    with gradebook.connect() as database:
        deadlines, roster = read_deadlines(course, database, loaded.name), enrolment.people.by_id
        strangers = {line.student for line in lines if line.submission and line.student not in roster}
        if strangers and not roster:
            # With no roster an id is a student, unless the LMS gives them another in each assignment.
            hand_ins = current(read_hand_ins(database, loaded.name)).values()
            strangers = {each.student for each in hand_ins if not SOURCES[each.source].lasting_handles}
    collected = any(line.submission for line in lines)

    def absent(student: str) -> str:
        if not collected or now <= (deadlines.due_for(student) or datetime.min):
            return _OPEN
        return _UNMATCHED if strangers else _MISSING

    column = _Column(loaded.name, loaded.points, deadlines.due or datetime.max, absent(""))
    for line in lines:
        if line.name or line.student not in students:
            students[line.student] = line.name, line.email
        if line.status == "graded" and line.score is not None:
            column.cells[line.student] = line.score
        else:
            column.cells[line.student] = absent(line.student) if line.status == "missing" else line.status
    return column
