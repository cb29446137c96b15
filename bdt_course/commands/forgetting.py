"""The command that erases a student: forget."""

import os

import click

from bdt_course.commands.arguments import STUDENT
from bdt_course.commands.context import opened
from bdt_course.commands.printing import say


@click.command()
@STUDENT
@click.option("--yes", is_flag=True, help="Do not ask first.")
def forget(student: str, yes: bool) -> None:
    """Erase all that the course holds of one student. It shows what would go, and asks."""
    from bdt_course.classroom.forgetting.erasing import erase
    from bdt_course.classroom.forgetting.finding import find_holdings

    with opened(in_steps=True) as (course, gradebook):
        found = find_holdings(course, gradebook, student)
        say(f"This erases {found.shown} from the gradebook{', and deletes:' if found.paths else '.'}")
        for path in found.paths:
            say(f"  {os.path.relpath(path, course.root)}{'/' * path.is_dir()}")
        for name, lines in found.teammates.items():
            team = ", ".join(line.student for line in lines)
            say(f"The team's work on {name} goes too, with its feedback. The marks of {team} stay.")
        if not yes:
            click.confirm("This cannot be undone. Erase?", abort=True)
        left = erase(course, gradebook, found)
    say(f"Erased {found.student}. A class list or a download that has them would bring them back.")
    for path in left:
        say(f"Your own text or a classmate's may still name them in: {path.relative_to(course.root)}")
