"""The command that says who worked together: group."""

from pathlib import Path

import click

from bdt_course.commands.arguments import ASSIGNMENT, PATH
from bdt_course.commands.context import opened
from bdt_course.commands.printing import counted, say
from bdt_course.errors import CourseError


@click.command()
@ASSIGNMENT
@click.argument("students", metavar="[STUDENT]...", nargs=-1, help="The team's members. With none, list the teams.")
@click.option("--from", "file", metavar="FILE", type=PATH, help="A class list with a group column.")
@click.option("--use", metavar="STUDENT", help="Whose work counts, where several members handed in.")
@click.option("--undo", is_flag=True, help="These students work alone after all.")
def group(assignment: str, students: tuple[str, ...], file: Path | None, use: str | None, undo: bool) -> None:
    """Let students share one submission and its mark."""
    from bdt_course.classroom.grade.exchange import copy_secrets
    from bdt_course.classroom.results.rescheduling import regrouping
    from bdt_course.classroom.roster import teams
    from bdt_course.classroom.roster.class_list import read_roster
    from bdt_course.classroom.roster.people import find_students

    if undo and (use or not students):
        raise CourseError(f"Say who leaves their team, as in: bdt group {assignment} --undo STUDENT")
    named, remarks, changing = [], [], bool(students or file or use)
    with opened(assignment, read_only=not changing) as (course, gradebook):
        if changing:
            with regrouping(course, gradebook, assignment) as database:
                remarks = read_roster(course, gradebook, file, assignment).remarks if file else []
                known = teams.stand_ins(course, database, assignment)
                named = find_students(database, students, known)
                if undo:
                    teams.leave_teams(database, assignment, named)
                elif len(set(named)) == 1:
                    raise CourseError(f"A team needs two students. To take {named[0]} out of theirs, add --undo.")
                else:
                    teams.form_teams(database, assignment, [set(named)])
                for student in find_students(database, [use] if use else [], known):
                    teams.use_work(course, database, assignment, student)
                    named.append(student)
        with gradebook.connect() as database:
            found = teams.read_teams(course, database, assignment)
        if changing:
            copy_secrets(course, assignment, found)
    for remark in remarks:
        say(remark)
    for student in named if undo else ():
        say(f"{student} works alone.")
    for team in found:
        if not named or not {*team.members, *team.handed_in}.isdisjoint(named):
            work = f"The work under {team.choices[0]} counts." if team.choices else "Nothing has been handed in."
            say(f"{', '.join(team.members)}: {team.dilemma(assignment) if team.choices[1:] else work}")
    say(f"{assignment} has {counted(len(found), 'team')}.")
