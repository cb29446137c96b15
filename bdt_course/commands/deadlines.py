"""Commands about time: due, extend, late-policy, timezone and handed-in. With no value, most show the present one."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bdt_course.commands.arguments import ASSIGNMENT, PATH, STUDENT
from bdt_course.commands.context import opened
from bdt_course.commands.printing import say
from bdt_course.errors import CourseError
from bdt_course.grading.result import score_text

if TYPE_CHECKING:
    from bdt_course.classroom.course.folder import Course
    from bdt_course.classroom.gradebook.transactions import Gradebook
    from bdt_course.classroom.results.rescheduling import Change


@click.command()
@ASSIGNMENT
@click.argument("words", metavar="[TIME]", nargs=-1, help="Such as 2030-01-31 23:59, or none.")
def due(assignment: str, words: tuple[str, ...]) -> None:
    """Set or show an assignment's due date."""
    from bdt_course.classroom.deadlines.dates import typed_time
    from bdt_course.classroom.results.rescheduling import move_due

    with opened(assignment, read_only=not words) as (course, gradebook):
        changes = []
        if words:
            time = " ".join(words)
            deadline = None if time.strip().lower() == "none" else typed_time(course, time)
            changes = move_due(course, gradebook, assignment, deadline)
        print_due(course, gradebook, assignment)
    print_changes(changes)


@click.command()
@ASSIGNMENT
@STUDENT
@click.argument("until", metavar="UNTIL", nargs=-1, required=True, help="A time, a length such as 3 days, or none.")
def extend(assignment: str, student: str, until: tuple[str, ...]) -> None:
    """Give one student more time, before or after they hand in."""
    from bdt_course.classroom.course.settings import course_zone
    from bdt_course.classroom.course.times import time_text
    from bdt_course.classroom.deadlines.dates import set_extension
    from bdt_course.classroom.results.rescheduling import rescheduling
    from bdt_course.classroom.roster.people import find_student
    from bdt_course.classroom.roster.teams import stand_ins

    changes: list[Change] = []
    with opened(assignment) as (course, gradebook), rescheduling(course, gradebook, changes, assignment) as database:
        student = find_student(database, student, stand_ins(course, database, assignment))
        deadline = set_extension(course, database, assignment, student, " ".join(until))
    say(f"For {student}, {assignment} is due {time_text(deadline, course_zone(course))}.")
    _print_if_solved(course, assignment, deadline)
    print_changes(changes)


@click.command()
@click.argument("rule", metavar="[RULE]", required=False, help="none, zero, 10%/day, 2points/hour, 50%")
@click.option("--grace", metavar="LENGTH", help="Lateness not counted, such as 15min.")
def late_policy(rule: str | None, grace: str | None) -> None:
    """Set or show what late work loses, for the whole course."""
    from bdt_course.classroom.deadlines.policy import LatePolicy, set_late_policy
    from bdt_course.classroom.results.rescheduling import rescheduling

    if grace and rule is None:
        raise CourseError(f"Give the rule as well, as in: bdt late-policy 10%/day --grace {grace}")
    changes: list[Change] = []
    with opened(read_only=rule is None) as (course, gradebook):
        if rule is not None:
            with rescheduling(course, gradebook, changes):
                set_late_policy(course, rule, grace)
        say(f"The late policy: {LatePolicy(course)}.")
    print_changes(changes)


@click.command()
@click.argument("zone", metavar="[ZONE]", required=False, help="Such as America/New_York.")
def timezone(zone: str | None) -> None:
    """Set or show the zone of times that name none, as those from an LMS."""
    from bdt_course.classroom.course.settings import course_zone
    from bdt_course.classroom.deadlines.dates import set_zone
    from bdt_course.classroom.results.rescheduling import rescheduling

    changes: list[Change] = []
    with opened(read_only=zone is None) as (course, gradebook):
        if zone is not None:
            with rescheduling(course, gradebook, changes) as database:
                set_zone(course, database, zone)
    say(f"The course's time zone is {course_zone(course)}. Times that name no zone are read in it.")
    print_changes(changes)


@click.command()
@ASSIGNMENT
@click.argument("words", metavar="[STUDENT] [TIME]", nargs=-1, help="Such as student_a 2030-02-01 09:30.")
@click.option("--all-late", is_flag=True, help="Give TIME to all work that the LMS marks late without a time.")
@click.option("--from", "file", metavar="FILE", type=PATH, help="A table with the columns student and time.")
def handed_in(assignment: str, words: tuple[str, ...], all_late: bool, file: Path | None) -> None:
    """Say when students handed in, where the download does not."""
    from bdt_course.classroom.course.settings import course_zone
    from bdt_course.classroom.course.times import time_text
    from bdt_course.classroom.deadlines.time_tables import read_times
    from bdt_course.classroom.results.handing_in import give_times
    from bdt_course.classroom.results.rescheduling import rescheduling

    if len(words) < (1 if all_late else 2) and (words or all_late or not file):
        raise CourseError("Give a student and a time, or --all-late and a time, or --from FILE.")
    rows = read_times(file) if file else []
    rows += [("", words[0], " ".join(words[1:]))] if words and not all_late else []
    changes: list[Change] = []
    with opened(assignment) as (course, gradebook), rescheduling(course, gradebook, changes, assignment) as database:
        given = give_times(course, database, assignment, rows, " ".join(words) if all_late else None)
    for student, moment in given.items():
        say(f"{student} handed in {assignment} on {time_text(moment, course_zone(course))}.")
    if not given:
        say("No work is marked late without a time.")
    print_changes(changes)


def print_due(course: "Course", gradebook: "Gradebook", assignment: str) -> None:
    from bdt_course.classroom.course.settings import course_zone, zone_is_set
    from bdt_course.classroom.course.times import time_text
    from bdt_course.classroom.deadlines.dates import read_deadlines
    from bdt_course.classroom.deadlines.policy import LatePolicy
    from bdt_course.classroom.results import publication

    with gradebook.connect() as database:
        deadlines, zone = read_deadlines(course, database, assignment), course_zone(course)
    _print_if_solved(course, assignment, (deadlines.last() or (None,))[0])
    if deadlines.due is None:
        say(f"{assignment} has no due date.")
        return
    say(f"{assignment} is due {time_text(deadlines.due, zone)}, and {LatePolicy(course)}.")
    if deadlines.due < publication.now() and not course.students_who_submitted(assignment):
        say(f"That has passed, and no work has been collected. If it is a slip, run: bdt due {assignment} TIME")
    for student in sorted({*deadlines.granted, *deadlines.in_nbgrader}):
        if extension := deadlines.extension(student):
            say(f"For {student}, it is due {time_text(deadlines.due + extension, zone)}.")
    if not zone_is_set(course):
        say("The course's time zone is UTC until you set another, as in: bdt timezone America/New_York")


def _print_if_solved(course: "Course", assignment: str, deadline: datetime | None) -> None:
    from bdt_course.classroom.results import publication

    if publication.read_publication(course, assignment) and (deadline is None or deadline > publication.now()):
        say(
            f"The solutions of {assignment} are out, so new work will be held. "
            "Feedback pages leave the answers out while it is open."
        )


def print_changes(changes: "list[Change]") -> None:

    for name, student, before, after, spared in changes:
        now = "is now unknown" if after is None else f"is now {score_text(after)}"
        instead = " The attempt that was on time counts." * spared
        say(f"{student}: the late penalty on {name} was {score_text(before)}, and {now}.{instead}")
