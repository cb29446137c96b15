"""Grading a class: what is new or changed is graded, and every page is brought up to date."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.grade.exchange import copy_secrets
from bdt_course.classroom.grade.on_time_attempts import bring_back, pass_marks_on
from bdt_course.classroom.gradebook.reading import Record, graded_by_another, read_records
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.editions import edited_since_release
from bdt_course.classroom.release.loading import Loaded, load_assignment
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.counted import Counted
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.classroom.results.lines import Line
from bdt_course.errors import CourseError
from bdt_course.grading.sandbox.probe import require_fork, why_no_sandbox


@dataclass
class Summary:
    """``changed`` has the marks before and after, for each student whose mark a regrade has moved or held.

    ``students`` are those who were graded in this run, and ``upgraded`` those who were only because of an upgrade.
    """

    lines: list[Line] = field(default_factory=list)
    students: set[str] = field(default_factory=set)
    released_again: bool = False
    upgraded: list[str] = field(default_factory=list)
    changed: dict[str, tuple[float, float | None]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def grade_class(
    course: Course,
    gradebook: Gradebook,
    name: str,
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    sandboxed: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    if not scheduler:
        require_fork()
    if sandboxed and not scheduler and (reason := why_no_sandbox()):
        raise CourseError(
            f"There is no sandbox on this machine: {reason}. Or pass --no-sandbox, which runs students' code with "
            "your own rights."
        )
    summary = Summary(released_again=edited_since_release(course, name))
    if summary.released_again:
        # Only now, because it imports nbgrader.
        from bdt_course.classroom.release.publishing import release_chapter
        from bdt_course.classroom.results.solutions import after_release

        with gradebook.begin():
            release_chapter(course, gradebook, name)
            summary.remarks = after_release(course, gradebook, name)
    loaded = load_assignment(course, gradebook, name)
    with gradebook.begin() as database:
        records, earlier = read_records(database, name), graded_by_another(database, name, loaded.grader)
        counted = Counted(course, database, name)
        bring_back(course, database, name, counted, records)
        pass_marks_on(database, name, counted, records)
    everyone = counted.to_grade
    students = [each for each in everyone if force or _is_due(course, loaded, counted, records.get(each))]
    if students and not force:
        # One version grades a whole class, so that the same work never has two marks.
        summary.upgraded = sorted(earlier.intersection(everyone) - set(students))
        students += summary.upgraded
    graded = (each for each in records.values() if each.fingerprint and not each.problem)
    before = {each.student: (each.stored_total, sum(each.penalties.values())) for each in graded}
    del records
    feedback = Feedback(course, loaded)
    if students:
        # The grader itself is loaded only when there is work for it.
        from bdt_course.classroom.grade.running import grade_students

        progress(0, len(students))
        for record in grade_students(course, gradebook, loaded, students, feedback, jobs, scheduler, sandboxed):
            summary.students.add(record.student)
            progress(len(summary.students), len(students))
    summary.lines = class_table(course, gradebook, loaded)
    # People's marks and comments may have changed since the other pages were written, and lateness is known only now.
    for line in summary.lines:
        if line.record:
            feedback.write(line.record)
        attempts = counted.attempts(line.submission)
        if summary.students.intersection(attempts) and (
            move := _move(line, [*filter(None, map(before.get, attempts))])
        ):
            summary.changed[line.student] = move
    feedback.remove_strays(summary.lines)
    copy_secrets(course, name, counted.teams)
    return summary


def _move(line: Line, before: list[tuple[float, float]]) -> tuple[float, float | None] | None:
    """``before`` has the total and the penalty of each attempt, of which the better counted."""
    if not before or line.record is None or line.record.problem:
        return None
    old = round(max(total - penalty for total, penalty in before), 6)
    old = line.record.adjustment.applied_to(old) if line.record.adjustment else old
    same = line.record.total in [total for total, _ in before] if line.score is None else line.score == old
    return None if same else (old, line.score)


def _is_due(course: Course, loaded: Loaded, counted: Counted, record: Record | None) -> bool:
    # What is held is tried again, since its cause may have been put right on this side.
    if record is None or record.holds:
        return True
    folder = course.autograded(record.student, loaded.name)
    outputs = [folder / f"{book.name}.ipynb" for book in loaded.assignment.notebooks]
    return record.fingerprint != loaded.fingerprint(counted.digests.of(record.student)) or not (
        record.problem or all(map(Path.is_file, outputs))
    )
