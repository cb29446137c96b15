"""Commands that give out results: solutions and export."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bdt_course.commands.arguments import ASSIGNMENT, OUTPUT
from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, say, warn
from bdt_course.errors import CourseError

if TYPE_CHECKING:
    from bdt_course.classroom.results.lms_export import Exported

_NAMED = 10


@click.command()
@ASSIGNMENT
@click.option("--anyway", is_flag=True, help="Even if late work would still earn marks.")
@click.option("--undo", is_flag=True, help="Take them back, if no student has seen them.")
def solutions(assignment: str, anyway: bool, undo: bool) -> None:
    """Write the worked solutions as one page to post, and put the right answers on the feedback pages."""
    from bdt_course.classroom.results.solutions import give_solutions, take_back_solutions

    with opened(assignment) as (course, gradebook):
        if undo:
            take_back_solutions(course, gradebook, assignment)
            say("The solutions are off the feedback pages. Before you upload any zip of feedback, export it again.")
            return
        given = give_solutions(course, gradebook, assignment, despite_late_work=anyway)
    say(f"Post this page: {given.page}")
    say("Feedback pages show the right answers from now on. For your LMS, export and upload them again.")
    if waiting := sum(line.status == "needs_attention" for line in given.lines):
        held = f"{counted(waiting, 'student')} whose work is held or ungraded"
        say(f"Not so for {held}. To see who and why, run: bdt grade {assignment}")
    for title, why in given.withheld.items():
        say(f"Left out: {title}, which is {why}")


@click.command()
@click.argument("assignment", metavar="[ID]", required=False, help="The assignment. With none, the whole term's marks.")
@click.option(
    "--format",
    "kind",
    metavar="LMS",
    default="csv",
    show_default=True,
    help="Whose import it is for, such as canvas or moodle.",
)
@OUTPUT
@click.option("--column", metavar="TITLE", help="The assignment's name in the LMS. Remembered.")
@click.option("--unscaled", is_flag=True, help="Do not scale to the LMS's maximum.")
def export(assignment: str | None, kind: str, output: Path | None, column: str | None, unscaled: bool) -> None:
    """Write an assignment's or the term's marks as CSV, or the marks and feedback that an LMS imports."""
    from bdt_course.classroom.lms import LMSS
    from bdt_course.classroom.release.loading import load_assignment
    from bdt_course.classroom.results.lms_export import export_for
    from bdt_course.classroom.results.plain_csv import export_plain
    from bdt_course.classroom.results.term_table import term_csv

    if (kind := kind.lower()) not in ("csv", *LMSS):
        raise CourseError(f"There is no format {kind!r}. There are: {', '.join(['csv', *sorted(LMSS)])}.")
    if assignment is None:
        if kind != "csv" or column or unscaled:
            raise CourseError("An LMS takes one assignment at a time. Name one, as in: bdt export ID --format LMS")
        with opened(read_only=True) as (course, gradebook):
            _write_table(term_csv(course, gradebook, warn), output)
        return
    with opened(assignment, in_steps=True) as (course, gradebook):
        loaded = load_assignment(course, gradebook, assignment)
        if kind != "csv":
            exported = export_for(course, gradebook, loaded, LMSS[kind], output, column=column, scale=not unscaled)
            _print_exported(exported, assignment, LMSS[kind].how_to_upload)
        else:
            _write_table(export_plain(course, gradebook, loaded), output)
    if loaded.remark:
        warn(loaded.remark)


def _write_table(text: str, output: Path | None) -> None:
    from bdt_course.classroom.course.files import write_output

    if output is None:
        sys.stdout.write(text)
    else:
        write_output(output, text.encode())
        say(f"Wrote {output}")


def _print_exported(exported: "Exported", assignment: str, how_to_upload: str) -> None:
    """What needs action comes last, where it is seen."""
    _print_without_mark(exported, "missing")
    say(f"Wrote {counted(exported.given, 'mark')} to {exported.table}, and left {len(exported.blank)} out.")
    if exported.archive:
        say(f"Wrote their feedback to {exported.archive}")
    if exported.given:
        say(how_to_upload)
    if noted := sum(bool(line.notes) for line in exported.lines if line.student not in exported.blank):
        say(f"For the notes on {counted(noted, 'student')} with a mark, run: bdt report {assignment}")
    _print_unmarked(exported, assignment)
    for remark in exported.remarks:
        say(remark)
    _print_without_mark(exported, "graded", "needs_attention")


def _print_unmarked(exported: "Exported", assignment: str) -> None:
    """A line for each of a large class would push the rest off the screen."""
    waiting = [line.student for line in exported.lines if line.status == "needs_marking"]
    if len(waiting := [each for each in waiting if each in exported.blank]) <= _NAMED:
        _print_without_mark(exported, "needs_marking")
        return
    keep = sum(each in exported.kept for each in waiting)
    kept = f" The LMS keeps the marks that it has for {keep} of them, which may be for earlier work." * bool(keep)
    say(f"Left out: {len(waiting)} students whose work is still to be marked.{kept} Run: bdt mark {assignment}")


def _print_without_mark(exported: "Exported", *statuses: str) -> None:
    for line in exported.lines:
        if line.status in statuses and (reason := exported.blank.get(line.student)):
            who = f"{line.student} ({line.name})" if line.name else line.student
            if shown := exported.kept.get(line.student):
                stale = "" if line.status == "missing" else ", which may be for earlier work"
                say(f"Left out: {who} keeps the mark in the LMS ({shown} in the class list{stale}): {reason}")
            else:
                say(f"Left out: {who}: {reason}")
