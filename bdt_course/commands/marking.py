"""Commands for after grading: mark, adjust and report."""

from pathlib import Path

import click

from bdt_course.commands.arguments import ASSIGNMENT, OUTPUT, PATH, STUDENT
from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, say


@click.command()
@ASSIGNMENT
@click.option("--no-browser", is_flag=True, help="Only print the address to open.")
@click.option("--port", metavar="N", type=click.IntRange(1, 65535), help="Default: the first free from 8888.")
def mark(assignment: str, no_browser: bool, port: int | None) -> None:
    """Mark written answers in JupyterLab, one question at a time."""
    from bdt_course.classroom.marking.desk import Desk
    from bdt_course.classroom.marking.lab import serve_marking

    # What would stop the view is refused here, in the terminal. The lock is let go before marking starts.
    with opened(assignment) as (course, gradebook):
        waiting = sum(map(len, Desk(course, gradebook, assignment).queue.waiting().values()))
    say(f"{counted(waiting, 'answer')} to mark. Opening JupyterLab. Press Ctrl+C here when you have finished.")
    serve_marking(Path.cwd(), assignment, browser=not no_browser, port=port)


# Otherwise the -2 of "bdt adjust ID STUDENT -2" would be read as an option.
@click.command(context_settings={"ignore_unknown_options": True})
@ASSIGNMENT
@STUDENT
@click.argument("points", metavar="POINTS", help="To add, such as 2 or -1.5. To undo, give 0.")
@click.option("--reason", default="", help="The student sees this.")
def adjust(assignment: str, student: str, points: str, reason: str) -> None:
    """Add points to a student's whole mark, or take some off. It replaces their earlier adjustment."""
    from bdt_course.classroom.marking.adjusting import adjust_mark

    with opened(assignment) as (course, gradebook):
        said = adjust_mark(course, gradebook, assignment, student, points, reason)
    for line in said:
        say(line)


@click.command()
@ASSIGNMENT
@OUTPUT
@click.option(
    "--earlier", metavar="DIR", type=PATH, multiple=True, help="An earlier term's course, to compare with. Repeatable."
)
def report(assignment: str, output: Path | None, earlier: tuple[Path, ...]) -> None:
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
    findings = Findings(Gathered(course, loaded, submissions_in(lines), earlier))
    path = output or course.root / f"{assignment}-report.html"
    write_output(path, report_page(loaded.assignment, lines, findings).encode(errors="replace"))
    for remark in findings.remarks:
        say(remark)
    if listed := len(findings.similar_to()):
        say(f"The work of {counted(listed, 'student')} resembles other work. The page shows it side by side.")
    say(f"Wrote {path}")
