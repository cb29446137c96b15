"""Commands for after grading: mark, adjust and report."""

from pathlib import Path
from typing import Annotated

import typer

from bdt_course.commands.context import AssignmentId, opened
from bdt_course.commands.printing import counted, say


def mark(
    assignment: AssignmentId,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address to open.")] = False,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free from 8888.")] = None,
) -> None:
    """Mark written answers in JupyterLab, one question at a time."""
    from bdt_course.classroom.marking.desk import Desk
    from bdt_course.classroom.marking.lab import serve_marking

    # What would stop the view is refused here, in the terminal. The lock is let go before marking starts.
    with opened(assignment) as (course, gradebook):
        waiting = sum(map(len, Desk(course, gradebook, assignment).queue.waiting().values()))
    say(f"{counted(waiting, 'answer')} to mark. Opening JupyterLab. Press Ctrl+C here when you have finished.")
    serve_marking(Path.cwd(), assignment, browser=not no_browser, port=port)


def adjust(
    assignment: AssignmentId,
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="An id, a name or an e-mail address.")],
    points: Annotated[str, typer.Argument(metavar="POINTS", help="To add, such as 2 or -1.5. To undo, give 0.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The student sees this.")] = "",
) -> None:
    """Add points to a student's whole mark, or take some off. It replaces their earlier adjustment."""
    from bdt_course.classroom.marking.adjusting import adjust_mark

    with opened(assignment) as (course, gradebook):
        said = adjust_mark(course, gradebook, assignment, student, points, reason)
    for line in said:
        say(line)


def report(
    assignment: AssignmentId,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="PATH", help="Write to this file.")] = None,
    earlier: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="An earlier term's course, to compare with. Repeatable.")
    ] = None,
) -> None:
    """Write one page on how the class did, and on work that resembles other work."""
    from bdt_course.classroom.copying.finding import Findings
    from bdt_course.classroom.copying.gathering import Gathered
    from bdt_course.classroom.course.files import write_output
    from bdt_course.classroom.release.loading import load_assignment
    from bdt_course.classroom.results.class_table import class_table
    from bdt_course.classroom.results.lines import submissions_in
    from bdt_course.classroom.results.report import report_page

    with opened(assignment, read_only=True) as (course, gradebook):
        loaded = load_assignment(course, gradebook, assignment)
        lines = class_table(course, gradebook, loaded)
    findings = Findings(Gathered(course, loaded, submissions_in(lines), earlier or ()))
    path = output or course.root / f"{assignment}-report.html"
    write_output(path, report_page(loaded.assignment, lines, findings).encode(errors="replace"))
    for remark in findings.remarks:
        say(remark)
    if listed := len(findings.similar_to()):
        say(f"The work of {counted(listed, 'student')} resembles other work. The page shows it side by side.")
    say(f"Wrote {path}")
