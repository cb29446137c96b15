"""All that a course holds of one student. A team's work is each member's, so it is found too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.journal import SET_ASIDE
from bdt_course.classroom.gradebook.tables import ASSIGNMENT, STUDENT
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms import LMSS
from bdt_course.classroom.release.loading import load_assignment
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.lines import Line
from bdt_course.classroom.roster.accounts import HandIn, read_hand_ins
from bdt_course.classroom.roster.people import People, find_student
from bdt_course.classroom.roster.teams import read_teams, stand_ins
from bdt_course.classroom.roster.transfers import attempts_folder
from bdt_course.errors import CourseError

# An earlier attempt, and work that was moved out of the way, have their marks under such an id.
_DERIVED_ID = re.compile(r"(.*)(?:~attempt-\d+|-removed-[0-9a-f]{6})")


@dataclass
class Holdings:
    """By assignment, ``works`` has the ids whose files and marks go, and ``teammates`` the marks that rest on those."""

    student: str
    shown: str
    works: dict[str, set[str]] = field(default_factory=dict)
    teammates: dict[str, list[Line]] = field(default_factory=dict)
    hand_ins: list[HandIn] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)


def find_holdings(course: Course, gradebook: Gradebook, who: str) -> Holdings:
    with gradebook.connect() as database:
        collected = {each.assignment for each in read_hand_ins(database)}
        names = sorted({*database.scalars(select(ASSIGNMENT.c.name)), *collected})
        student = find_student(database, who, {each for name in names for each in stand_ins(course, database, name)})
        found = Holdings(student, People(database).shown(student))
    for name in names:
        _add_work(found, course, gradebook, name)
    paths = {path for path in (*_folders(course, found), *_copies(course, names)) if path.exists()}
    found.paths = sorted(path for path in paths if paths.isdisjoint(path.parents))
    return found


def _add_work(found: Holdings, course: Course, gradebook: Gradebook, name: str) -> None:
    with gradebook.connect() as database:
        hand_ins = read_hand_ins(database, name)
        teams = read_teams(course, database, name, hand_ins)
        known = {*database.scalars(select(STUDENT.c.id)), *course.students_who_submitted(name)}
    own = {found.student, *(each.student for each in hand_ins if each.rival == found.student)}
    shared = [team for team in teams if team.handed_in and own & {*team.members, *team.handed_in}]
    ids = own.union(*(team.handed_in for team in shared))
    found.hand_ins += (accounts := [each for each in hand_ins if each.student in ids])
    stems = {each[:100] for each in (*ids, *(account.handle for account in accounts))}
    found.works[name] = ids | {each for each in known if (stem := _DERIVED_ID.fullmatch(each)) and stem[1] in stems}
    if others := {each for team in shared for each in team.members} - own:
        lines = class_table(course, gradebook, load_assignment(course, gradebook, name))
        found.teammates[name] = [line for line in lines if line.student in others]
        for line in found.teammates[name]:
            if line.status != "graded":
                way_on = f"Run: bdt mark {name}" if line.status == "needs_marking" else " ".join(line.notes)
                raise CourseError(
                    f"Nothing was erased. {line.student} shares the work on {name}, and needs a final mark before "
                    f"it goes. {way_on}"
                )


def _folders(course: Course, found: Holdings) -> Iterator[Path]:
    for name, ids in found.works.items():
        yield from (course.feedback(line.student, name) for line in found.teammates.get(name, ()))
        for locate in (Course.submitted, Course.autograded, Course.feedback, attempts_folder):
            for folder, owner in ((locate(course, each, name), each) for each in ids):
                # The folder above bears the id too, unless the course has another layout.
                above = folder.parent
                is_owners = above.is_dir() and above.resolve().name == owner
                yield above if is_owners and (owner == found.student or [*above.iterdir()] == [folder]) else folder


def _copies(course: Course, names: list[str]) -> Iterator[Path]:
    """The files that have the whole class in them."""
    yield from (course.private / "similar", course.private / "backups", course.root / SET_ASIDE)
    for name in names:
        yield course.root / f"{name}-report.html"
        for lms in LMSS:
            yield from (course.root / "export" / f"{name}-{lms}{ending}" for ending in (".csv", "-feedback.zip"))
