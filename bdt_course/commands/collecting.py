"""Commands that bring the class and its work in from the LMS: roster, collect and link."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bdt_course.commands.arguments import ASSIGNMENT, PATH, STUDENT
from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, say

if TYPE_CHECKING:
    from bdt_course.classroom.roster.transfers import Joined


@click.command()
@click.argument("file", metavar="FILE", type=PATH, help="An LMS's gradebook export, or a plain table.")
def roster(file: Path) -> None:
    """Read the class list, before or after collecting."""
    from bdt_course.classroom.results.rescheduling import follow_roster
    from bdt_course.classroom.roster.class_list import read_roster

    with opened() as (course, gradebook):
        enrolled = read_roster(course, gradebook, file)
        follow_roster(course, gradebook, enrolled.joined)
    kind = "a plain table" if enrolled.source.name == "folder" else f"a list from {enrolled.source.title}"
    say(f"Read {counted(enrolled.listed, 'student')} from {file.name}, {kind}: {enrolled.new} new.")
    for remark in enrolled.remarks:
        say(remark)
    _print_joined(enrolled.joined)


@click.command()
@ASSIGNMENT
@click.argument("download", metavar="ZIP_OR_DIR", type=PATH, help="A bulk download, or notebooks named by login.")
@click.option("--force", is_flag=True, help="Count this download even if it seems older.")
def collect(assignment: str, download: Path, force: bool) -> None:
    """Put a bulk download into submitted/. Run it again on a later one."""
    from bdt_course.classroom.collect import whole_download
    from bdt_course.classroom.course.settings import course_zone
    from bdt_course.classroom.roster.people import People
    from bdt_course.classroom.roster.transfers import attempts_folder

    with opened(assignment) as (course, gradebook):
        collected = whole_download.collect(course, gradebook, assignment, download, force=force)
        with gradebook.connect() as database:
            people = People(database)
    source = collected.source
    older = []
    for hand_in, outcome in sorted(collected.outcomes, key=lambda pair: pair[0].student):
        known = hand_in.student in people.by_id or hand_in.label in ("", hand_in.student)
        who = people.shown(hand_in.student) if known else f"{hand_in.student} ({hand_in.label})"
        said = f"Handed in: {who}: {outcome}{', marked late' * hand_in.late}"
        if outcome == "new":
            say(said)
        elif outcome == "replaced":
            folder = attempts_folder(course, hand_in.student, assignment).relative_to(course.root)
            say(f"{said}. The earlier attempt is kept in {folder}/.")
        elif outcome == "older":
            older.append(f"Handed in: {who}: older than the attempt that is there, which still counts")
    tally = ", ".join(f"{n} {word}" for word, n in sorted(Counter(word for _, word in collected.outcomes).items()))
    say(
        f"Collected {counted(len(collected.outcomes), 'submission')} from {source.title} ({tally}). "
        f"{len(collected.missing)} missing, {counted(len(collected.left_out), 'file')} not collected."
    )
    if collected.earlier:
        say(f"Kept {counted(collected.earlier, 'earlier attempt')} in {course.root / 'attempts'}")
    if any(hand_in.clock for hand_in, _ in collected.outcomes):
        say(f"Its times were read in the course's zone, {course_zone(course)}. To change that: bdt timezone ZONE")
    elif source.where_times_are and not all(hand_in.stamp for hand_in, _ in collected.outcomes):
        say(f"The download does not say when work was handed in. {source.where_times_are}")
    if not people.by_id:
        say("To see who has not handed in, read the class list: bdt roster FILE")
    # What needs action comes last, where it is seen.
    for sentence in older:
        say(sentence)
    for student in collected.missing:
        say(f"Missing: {people.shown(student)}")
    for name, reason in collected.left_out:
        say(f"Not collected: {name} {reason}.")
    for sentence in collected.remarks + collected.unjoined:
        say(sentence)
    say(f"Next: bdt grade {assignment}")


@click.command()
@click.argument("account", metavar="ACCOUNT", help="As collect prints it, such as brightspace-101.")
@STUDENT
def link(account: str, student: str) -> None:
    """Say which student is behind an account that the roster can't tell."""
    from bdt_course.classroom.results.rescheduling import follow_roster
    from bdt_course.classroom.roster import matching
    from bdt_course.classroom.roster.transfers import join_work

    with opened() as (course, gradebook):
        with gradebook.begin() as database:
            student = matching.link(database, account, student)
        joined = join_work(course, gradebook)
        follow_roster(course, gradebook, joined)
    say(f"{account} is {student}.")
    _print_joined(joined)


def _print_joined(joined: "Joined") -> None:
    if joined.moved:
        say(f"Moved {counted(len(joined.moved), 'submission')} to the right student's id, with any marks.")
    for sentence in dict.fromkeys(joined.unjoined.values()):
        say(sentence)
