"""The command that prints a supervised paper."""

from enum import StrEnum
from typing import Annotated

import typer

from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, say
from bdt_course.errors import CourseError


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def exam(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as midterm. Each name has its own numbers.")],
    exercises: Annotated[
        list[str] | None, typer.Argument(metavar="EXERCISE...", help="Such as 1.3 8.1. None may ask for code.")
    ] = None,
    versions: Annotated[int, typer.Option(min=1, metavar="N", help="How many different papers.")] = 1,
    paper: Annotated[Paper, typer.Option(case_sensitive=False, help="The size of the sheets.")] = Paper.A4,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="At the top of each page, in place of NAME.")
    ] = None,
    sat: Annotated[bool, typer.Option("--sat", help="It is over, so its solutions may be given out.")] = False,
) -> None:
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
        size = "us-letter" if paper is Paper.LETTER else "a4"
        printed = print_exam(course, name, exercises or [], versions, title or name, size)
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
