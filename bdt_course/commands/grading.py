"""Commands that grade: grade, accept and demo."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bdt_course.commands.arguments import ASSIGNMENT, NEW_FOLDER, POSITIVE
from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, progress_bar, say
from bdt_course.errors import CourseError
from bdt_course.grading.result import score_text

if TYPE_CHECKING:
    from bdt_course.classroom.grade.whole_class import Summary


@click.command()
@ASSIGNMENT
@click.option("--force", is_flag=True, help="Also regrade what has not changed.")
@click.option("--jobs", metavar="N", type=POSITIVE, help="Submissions at a time. Default: one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--no-sandbox", is_flag=True, help="Run students' code with your own rights.")
def grade(assignment: str, force: bool, jobs: int | None, scheduler: str | None, no_sandbox: bool) -> None:
    """Grade what is new or changed, and write marks, autograded notebooks and feedback pages."""
    from bdt_course.classroom.grade.whole_class import grade_class

    with opened(assignment, in_steps=True) as (course, gradebook), progress_bar("Grading") as progress:
        summary = grade_class(
            course,
            gradebook,
            assignment,
            force=force,
            jobs=jobs,
            scheduler=scheduler,
            sandboxed=not no_sandbox,
            progress=progress,
        )
    if all(line.status == "missing" for line in summary.lines):
        say(f"There are no submissions in {course.submitted('STUDENT', assignment)}.")
        return
    _print_summary(summary)
    say(f"Feedback pages: {course.feedback('STUDENT', assignment)}")
    say(f"For the marks, run: bdt export {assignment}")
    if waiting := len({line.submission for line in summary.lines if line.status == "needs_marking"}):
        say(f"To mark the answers that wait in {counted(waiting, 'submission')}, run: bdt mark {assignment}")
    _print_attention(summary)


@click.command()
@ASSIGNMENT
@click.argument(
    "students", metavar="STUDENT...", nargs=-1, required=True, help="Their ids, logins or e-mail addresses."
)
def accept(assignment: str, students: tuple[str, ...]) -> None:
    """Let marks that the grader has held stand as they are."""
    from bdt_course.classroom.gradebook.holds import accept_mark
    from bdt_course.classroom.release.loading import load_assignment
    from bdt_course.classroom.results.class_table import class_table
    from bdt_course.classroom.results.feedback import Feedback
    from bdt_course.classroom.roster.people import find_students

    with opened(assignment) as (course, gradebook):
        loaded, submitted = load_assignment(course, gradebook, assignment), course.students_who_submitted(assignment)
        lines = class_table(course, gradebook, loaded)
        by_id = {line.work: line for line in lines} | {line.student: line for line in lines}
        with gradebook.begin() as database:
            named = {student: by_id.get(student) for student in find_students(database, students, [*submitted, *by_id])}
            for student, line in named.items():
                record = line.record if line else None
                if line is None or record is None or record.problem or not (record.holds or record.accepted):
                    reason = (record.problem or "The grader has no doubt about it.") if record else ""
                    raise CourseError(f"{student} has no held mark for {assignment}. {reason}".strip())
                accept_mark(database, assignment, line.work, record)
        works = {line.submission for line in named.values() if line}
        lines = [line for line in class_table(course, gradebook, loaded) if line.submission in works]
        for line in lines:
            if line.record:
                Feedback(course, loaded).write(line.record)
    for line in lines:
        if line.record:
            say(f"{line.student}: {score_text(line.record.total)} points stand. The status is {line.status}.")


@click.command()
@NEW_FOLDER
@click.option(
    "--students", metavar="N", type=POSITIVE, default=12, show_default=True, help="The size of the simulated class."
)
@click.option("--chapter", metavar="ID", default="01_bayes_risk", show_default=True, help="The chapter that it works.")
def demo(folder: Path, students: int, chapter: str) -> None:
    """Make a course with a simulated class, and grade it."""
    from bdt_course.classroom.course.files import write_file
    from bdt_course.classroom.creation import new_course
    from bdt_course.classroom.grade.whole_class import grade_class
    from bdt_course.classroom.release.loading import load_assignment
    from bdt_course.classroom.release.publishing import release_chapter
    from bdt_course.classroom.results.plain_csv import plain_csv
    from bdt_course.classroom.simulation import simulate_class
    from bdt_course.grading.sandbox.probe import require_fork, why_no_sandbox
    from bdt_course.materials import materials_root, require_chapter

    require_fork()
    require_chapter(materials_root(), chapter)
    with new_course(folder) as (course, gradebook), progress_bar("Grading") as progress:
        release_chapter(course, gradebook, chapter)
        simulate_class(course, chapter, students)
        summary = grade_class(course, gradebook, chapter, sandboxed=why_no_sandbox() is None, progress=progress)
        marks = course.root / f"{chapter}-marks.csv"
        write_file(marks, plain_csv(course, load_assignment(course, gradebook, chapter), summary.lines).encode())
    for line in summary.lines[:30]:
        score = "" if line.score is None else score_text(line.score)
        say(f"{line.student}  {score:>5} / {score_text(line.max_score)}  {line.status}")
    _print_summary(summary)
    say("The simulated answers are taken from the solutions, so bdt report lists them as resembling the reference.")
    say(f"Marks:             {marks}")
    say(f"A feedback page:   {course.feedback(summary.lines[-1].student, chapter) / f'{chapter}.html'}")
    say(f"What students get: {course.release(chapter) / chapter}.ipynb")
    _print_attention(summary)


def _print_summary(summary: "Summary") -> None:

    if summary.released_again:
        points = score_text(summary.lines[0].max_score)
        say(f"The chapter or its solutions had been edited, so it was released again first. It is out of {points}.")
    for remark in summary.remarks:
        say(remark)
    if summary.upgraded:
        again = counted(len(summary.upgraded), "submission")
        say(f"So that all are marked alike, {again} that another version of bdt had graded went through this one too.")
    for line in summary.lines:
        if line.work in summary.students and line.status != "needs_attention":
            for note in line.notes:
                say(f"{line.student}: {note}")
    for student, (old, new) in summary.changed.items():
        now = "one that is held" if new is None else score_text(new)
        say(f"{student}: the mark changed from {score_text(old)} to {now}.")
    statuses = ", ".join(
        f"{count} {status}" for status, count in sorted(Counter(line.status for line in summary.lines).items())
    )
    say(f"Graded {counted(len(summary.students), 'submission')}. The class: {statuses}.")


def _print_attention(summary: "Summary") -> None:
    """Printed last, and on every run until it is dealt with."""
    for line in summary.lines:
        if line.status == "needs_attention":
            say(f"{line.student} needs attention: {' '.join(line.notes)}")
