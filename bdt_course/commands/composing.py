"""The command that makes an assignment from a list of exercises."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, say, warn
from bdt_course.errors import CourseError
from bdt_course.exercises.card import points_text
from bdt_course.materials import composed_ids, list_path

if TYPE_CHECKING:
    from bdt_course.classroom.compose.starting import Row


@click.command()
@click.argument("name", metavar="ID", help="A name for the assignment, such as hw1.")
@click.argument("exercises", metavar="[EXERCISE]...", nargs=-1, help="Numbers, such as 1.3 1.6 2.2.")
@click.option("--title", default="", help="The heading that students see.")
@click.option(
    "--weeks", metavar="N", type=int, help="Write the ready lists for 3, 5 or 12 weeks, as ID1, ID2 and so on."
)
def compose(name: str, exercises: tuple[str, ...], title: str, weeks: int | None) -> None:
    """Make an assignment of any exercises, as a list that you can edit. With no exercises, check and show that list."""
    from bdt_course.classroom.compose.lists import read_list
    from bdt_course.classroom.compose.starting import ready_lists, rows_of, typed_list, write_lists
    from bdt_course.text.book import Book

    if weeks is not None and (exercises or title):
        raise CourseError("--weeks brings its own exercises and titles. Leave yours out, and edit its lists.")
    only_shown = weeks is None and not exercises and not title
    with opened(read_only=only_shown, in_steps=True) as (course, gradebook):
        if only_shown and name in composed_ids(course.root):
            lists = [read_list(course.root, name)]
        else:
            lists = [typed_list(name, exercises, title)] if weeks is None else ready_lists(name, weeks)
        book = Book(course.root)
        tables = [(listed, rows_of(book, listed)) for listed in lists]
        if not only_shown:
            write_lists(course, gradebook, tables)
    for listed, rows in tables:
        if weeks is None:
            _print_rows(rows)
        say(f"{list_path(Path(), listed.name)}: {_total(rows)}")
    if any(row.guessed for _, rows in tables for row in rows):
        warn("Where a chapter's solutions do not say what an exercise leans on, its whole section is quoted.")
    say(f"Edit {'the list' if weeks is None else 'the lists'} as you like. Then: bdt release {lists[0].name}")


def _print_rows(rows: list["Row"]) -> None:
    say("exercise  points  minutes")
    for row in rows:
        say(f"{row.number:<8}  {row.points:>6g}  {row.minutes or '?':>7}  {row.title}{' (written)' * row.written}")


def _total(rows: list["Row"]) -> str:
    points, written = sum(row.points for row in rows), sum(row.points for row in rows if row.written)
    minutes = sum(row.minutes or 0 for row in rows)
    time = f", {'about' if all(row.minutes for row in rows) else 'over'} {minutes} minutes" * bool(minutes)
    return f"{counted(len(rows), 'exercise')}, {points_text(points)} ({written:g} to mark by hand){time}."
