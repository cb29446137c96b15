"""Commands that come before students have worked: init, new-term and release."""

from pathlib import Path

import click

from bdt_course.commands.arguments import ASSIGNMENT, NEW_FOLDER
from bdt_course.commands.context import opened
from bdt_course.commands.deadlines import print_changes, print_due
from bdt_course.commands.printing import counted, say


@click.command()
@NEW_FOLDER
def init(folder: Path) -> None:
    """Make a course folder with every chapter as an assignment."""
    from bdt_course.classroom.creation import create_course, replace_lost_gradebook
    from bdt_course.materials import chapter_ids

    if replace_lost_gradebook(folder):
        say("Made an empty gradebook, and changed nothing else. Release, read the roster, collect and grade again.")
        return
    chapters = chapter_ids(create_course(folder).root)
    say(f"Made a course in {folder} with {counted(len(chapters), 'chapter')}. It holds the answers: keep it private.")
    say(f"Next, in that folder: bdt release {chapters[0]}")


@click.command()
@NEW_FOLDER
def new_term(folder: Path) -> None:
    """Make next term's course: your edits and assignments on today's chapters, a new secret, and no student."""
    from bdt_course.classroom.new_term.carrying import start_new_term

    with opened(read_only=True) as (course, gradebook):
        term = start_new_term(course, gradebook, folder)
    say(f"Made next term's course in {folder}, with a new secret. Nothing in it is released yet.")
    for label, names in (
        ("With your edits", term.chapters.edited),
        ("New in the package", term.chapters.new),
        ("Left out, as you had deleted it", term.chapters.deleted),
        ("Carried over", term.own),
        ("Its exercises have new numbers", term.chapters.lists),
        ("Left behind", term.left),
    ):
        for name in names:
            say(f"{label}: {name}")
    for sentence in term.to_settle:
        say(sentence)
    if any(sentence.startswith("Conflict") for sentence in term.to_settle):
        say('Each conflict starts at "<<<<<<< yours". Keep what you want, and delete the three lines that mark it.')
    say("Next, in that folder: bdt roster FILE")


@click.command()
@ASSIGNMENT
@click.option("--due", metavar="TIME", help='The due date, such as "2030-01-31 23:59".')
def release(assignment: str, due: str | None) -> None:
    """Write the file that students get, unless it holds an answer. A chapter must first be proved to grade rightly."""
    from bdt_course.classroom.deadlines.dates import typed_time
    from bdt_course.classroom.release.loading import student_owned
    from bdt_course.classroom.release.own import release_own
    from bdt_course.classroom.release.publishing import release_chapter
    from bdt_course.classroom.results.rescheduling import move_due
    from bdt_course.classroom.results.solutions import after_release

    with opened(assignment) as (course, gradebook):
        deadline = None if due is None else typed_time(course, due)
        if course.is_chapter(assignment):
            archive = release_chapter(course, gradebook, assignment)
            say("The reference answers earn full marks, and the blank notebook none.")
        else:
            archive = release_own(course, gradebook, assignment)
            for file in student_owned(course, assignment):
                stub = course.release(assignment) / file
                say(f"Students write {file}, so yours is left out. To give them a start, save one as {stub} first.")
        for remark in after_release(course, gradebook, assignment):
            say(remark)
        if deadline:
            changes = move_due(course, gradebook, assignment, deadline)
            print_due(course, gradebook, assignment)
            print_changes(changes)
        one_file = course.is_chapter(assignment) and not course.support_files(assignment)
    if one_file:
        say(f"Give students this file: {course.release(assignment) / assignment}.ipynb")
        say(f"For those who install their own Jupyter, this has it with a guide: {archive}")
    else:
        say(f"Give students this file, which has the notebook and your files from source/: {archive}")
