"""The command that prints a supervised paper."""

import click

from bdt_course.commands.arguments import POSITIVE
from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, say
from bdt_course.errors import CourseError

_SIZES = {"a4": "a4", "letter": "us-letter"}


@click.command()
@click.argument("name", metavar="NAME", help="Such as midterm. Each name has its own numbers.")
@click.argument("exercises", metavar="[EXERCISE]...", nargs=-1, help="Such as 1.3 8.1. None may ask for code.")
@click.option("--versions", metavar="N", type=POSITIVE, default=1, show_default=True, help="How many different papers.")
@click.option(
    "--paper",
    type=click.Choice(_SIZES, case_sensitive=False),
    default="a4",
    show_default=True,
    help="The size of the sheets.",
)
@click.option("--title", help="At the top of each page, in place of NAME.")
@click.option("--sat", is_flag=True, help="It is over, so its solutions may be given out.")
def exam(name: str, exercises: tuple[str, ...], versions: int, paper: str, title: str | None, sat: bool) -> None:
    """Write papers to print, each with its own numbers and steps, and a key for each."""
    from bdt_course.classroom.exam.printing import print_exam
    from bdt_course.classroom.exam.records import note_as_sat
    from bdt_course.classroom.results.solutions import solved_in

    if sat:
        if exercises:
            raise CourseError(f"--sat prints nothing, and takes only the name, as in: bdt exam {name} --sat")
        with opened() as (course, _):
            note_as_sat(course, name)
        say(f"{name} holds back no solution now. To give out any that was left out, run bdt solutions again.")
        return
    with opened() as (course, gradebook):
        printed = print_exam(course, name, list(exercises), versions, title or name, _SIZES[paper])
        alike = [each for each in printed.questions if each.has_one_answer]
        solved = {each.exercise.number: solved_in(course, gradebook, each.wording) for each in alike}
    points = sum(question.points for question in printed.questions)
    what = f"{counted(versions, 'version')} of {counted(len(printed.questions), 'question')}, worth {points:g} in all"
    say(f"Wrote {what}." if printed.is_new else f"These {what}, were already there. Nothing was changed.")
    for question in printed.questions:
        number, different = question.exercise.number, len(question.variants)
        if question.repeats_homework:
            say(f"Exercise {number} has too few variants to keep clear of all those in homework.")
        if 1 < different < versions:
            say(f"Exercise {number} has {different} variants to spare, so version {different + 1} starts them again.")
    for number, where in solved.items():
        if where:
            say(f"Students have the solution of Exercise {number}, from {where[0]}, and it answers every version.")
    if printed.is_new and (secret := [number for number, where in solved.items() if not where]):
        say(f"bdt solutions leaves out {', '.join(secret)} until you run: bdt exam {name} --sat")
    say("Print double-sided: each version starts on a new sheet. Keep the keys private.")
    for file in printed.files:
        say(str(file))
