"""All of one student's work with its marks, for a dispute."""

from dataclasses import dataclass

from bdt_course.classroom.course.names import squashed
from bdt_course.classroom.marking.desk import Desk, Sheet
from bdt_course.classroom.results.lines import Line
from bdt_course.classroom.roster.people import find_student
from bdt_course.errors import CourseError


@dataclass(frozen=True)
class WholeWork:
    """``submission`` is the id under which the work was graded. ``sheets`` are in the notebooks' order."""

    line: Line
    submission: str
    sheets: list[Sheet]


def whole_work(desk: Desk, who: str) -> WholeWork:
    """``who`` is an id, a name or an e-mail address."""
    line = _line_of(desk, who)
    submission = line.work
    questions = [each for each in desk.questions if submission in desk.queue.students(each)]
    if not questions:
        raise CourseError(f"{line.student} has no graded work to show. {' '.join(line.notes)}")
    questions.sort(key=lambda each: (each.book.name, each.slot.index))
    return WholeWork(line, submission, [desk.sheet(question, submission) for question in questions])


def _line_of(desk: Desk, who: str) -> Line:
    lines = {line.student: line for line in desk.class_table()}
    # Students who were entered with nbgrader's own tools have a name and an address, but are on no roster.
    fits = [
        s
        for s, line in lines.items()
        if who.lower() == line.email.lower() or squashed(who) == squashed(line.name) != ""
    ]
    if len(fits) == 1 and who not in lines:
        return lines[fits[0]]
    with desk.gradebook.connect() as database:
        student = find_student(database, who, {*lines, *(line.work for line in lines.values() if line.work)})
    # The id may be that of a team's account, or of an earlier attempt.
    if line := lines.get(student) or next(
        (each for each in lines.values() if student in (each.work, each.submission)), None
    ):
        return line
    raise CourseError(f"The work under {student} counts for nobody. Name a student.")
