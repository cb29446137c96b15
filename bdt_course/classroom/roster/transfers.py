"""Moving collected work, with its marks, to the student whom the roster shows it to belong to."""

import dataclasses
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, String, Table, Update, bindparam, delete, select, update

from bdt_course.classroom.course import files
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.rows import add_ids
from bdt_course.classroom.gradebook.tables import (
    ADJUSTMENTS,
    ASSIGNMENT,
    DEADLINES,
    GROUPS,
    KEPT_MARKS,
    RECORDS,
    STUDENT,
    SUBMISSION,
    new_uuid,
)
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.roster.accounts import HandIn, read_hand_ins, save_hand_ins, write_timestamps
from bdt_course.classroom.roster.matching import Joiner
from bdt_course.classroom.roster.people import People
from bdt_course.classroom.roster.teams import member_id


@dataclass
class Joined:
    """``unjoined`` has a sentence for each account whose work is not with anyone on the roster."""

    moved: list[HandIn] = field(default_factory=list)
    unjoined: dict[tuple[str, str], str] = field(default_factory=dict)


def attempts_folder(course: Course, student: str, assignment: str) -> Path:
    return course.root / "attempts" / student / assignment


def next_attempt(course: Course, student: str, assignment: str) -> Path:
    folder = attempts_folder(course, student, assignment)
    return next(path for number in count(1) if not (path := folder / str(number)).exists())


def join_work(course: Course, gradebook: Gradebook) -> Joined:
    with gradebook.begin() as database:
        joined = _join(course, database)
        write_timestamps(course, database)
    return joined


def _join(course: Course, database: Connection) -> Joined:
    people, hand_ins = People(database), read_hand_ins(database)
    before = [dataclasses.replace(each) for each in hand_ins]
    joiner, mover = Joiner(people, hand_ins), _Mover(course, database, hand_ins)
    wanted = [(each, joiner.person(each)) for each in hand_ins]
    # Misplaced work first goes back under its handle, so that two students' can change places.
    for each, person in wanted:
        if each.student not in (person, each.handle):
            mover.move(each, each.handle)
    for each, person in wanted:
        each.rival = person if person and each.student != person and not mover.move(each, person) else ""
    _move_rows(database, mover.moves)
    members = {ids[0]: member_id(people, ids) for each in hand_ins for ids in each.teammates}
    renamed = members | {move["old_"]: move["new_"] for move in mover.moves}
    _retire_stand_ins(database, {old: new for old, new in renamed.items() if old != new and old not in people.by_id})
    save_hand_ins(database, [now for now, then in zip(hand_ins, before, strict=True) if now != then])

    joined = Joined([now for now, then in zip(hand_ins, before, strict=True) if now.student != then.student])
    for each, person in wanted if people.by_id else []:
        key, who = (each.assignment, each.handle), f"{each.handle} ({each.label})" if each.label else each.handle
        if each.rival:
            joined.unjoined[key] = each.rivalry()
        elif person is None and not each.is_team:
            namesakes = joiner.namesakes(each)
            why = f"may be {' or '.join(namesakes[:5])}" if namesakes else "is not on the roster"
            joined.unjoined[key] = f"{who} {why}. Say who it is with: bdt link {each.handle} STUDENT"
        for ids in each.teammates:
            if (stranger := member_id(people, ids)) not in people.by_id and SOURCES[each.source].lasting_handles:
                advice = f"Say who it is with: bdt link {stranger} STUDENT"
                joined.unjoined[each.assignment, stranger] = f"{stranger}, of a team, is not on the roster. {advice}"
    return joined


class _Mover:
    """Moves folders at once, and lists in ``moves`` the same steps for the gradebook's rows."""

    def __init__(self, course: Course, database: Connection, hand_ins: list[HandIn]) -> None:
        self._course = course
        self._owners = {(each.assignment, each.student): each for each in hand_ins}
        graded = select(ASSIGNMENT.c.name, SUBMISSION.c.student_id).join(SUBMISSION)
        self._graded = {(row.name, row.student_id) for row in database.execute(graded)}
        self.moves: list[dict[str, str]] = []

    def move(self, hand_in: HandIn, new: str) -> bool:
        """False if other work is in the way."""
        course, name, old = self._course, hand_in.assignment, hand_in.student
        source, target = course.submitted(old, name), course.submitted(new, name)
        in_the_way = _taken(source, target)
        if self._owners.get((name, old)) is not hand_in or (in_the_way and not source.is_dir()):
            # Its files have been replaced or removed, so only the way back to its account is left to move.
            hand_in.student, hand_in.turn = new, 0
            return True
        if in_the_way:
            return False
        # Marks for work whose folder the instructor has removed are set aside, not lost.
        if (name, new) in self._graded:
            self._move(name, new, f"{new[:100]}-removed-{new_uuid()[:6]}")
        self._move(name, old, new)
        self._owners[name, new] = self._owners.pop((name, old))
        hand_in.student = new
        return True

    def _move(self, name: str, old: str, new: str) -> None:
        for locate in (Course.submitted, Course.autograded, Course.feedback, attempts_folder):
            source, target = locate(self._course, old, name), locate(self._course, new, name)
            if source.is_dir() and not _taken(source, target):
                files.move(source, target)
                if not any(source.parent.iterdir()):
                    files.remove(source.parent)
        if (name, old) in self._graded:
            self._graded ^= {(name, old), (name, new)}
        self.moves.append(_move(name, old, new))


def _move_rows(database: Connection, moves: list[dict[str, str]]) -> None:
    if not moves:
        return
    name, old, new = (bindparam(each, type_=String) for each in ("name_", "old_", "new_"))
    add_ids(database, STUDENT, {move["new_"] for move in moves})
    assignment = select(ASSIGNMENT.c.id).where(ASSIGNMENT.c.name == name).scalar_subquery()
    ours = (SUBMISSION.c.assignment_id == assignment, SUBMISSION.c.student_id == old)
    database.execute(update(SUBMISSION).where(*ours).values(student_id=new), moves)
    # One move at a time, since a place may be left by one and taken by the next.
    for move in moves:
        database.execute(delete(RECORDS).where(RECORDS.c.assignment == name, RECORDS.c.student == new), move)
        for table in (RECORDS, ADJUSTMENTS):
            database.execute(_handing_over(table), move)


def _retire_stand_ins(database: Connection, stand_ins: dict[str, str]) -> None:
    """What was granted to a person moves for every assignment, since in a team they may have no work of their own."""
    for table in (DEADLINES, GROUPS, ADJUSTMENTS, KEPT_MARKS):
        for row in database.execute(select(table)).all():
            if row.student in stand_ins:
                database.execute(_handing_over(table), _move(row.assignment, row.student, stand_ins[row.student]))
                database.execute(delete(table).filter_by(assignment=row.assignment, student=row.student))
    unused = set(stand_ins) - set(database.scalars(select(SUBMISSION.c.student_id))) - set(stand_ins.values())
    if unused:
        database.execute(delete(STUDENT).where(STUDENT.c.id == bindparam("old_")), [{"old_": each} for each in unused])


def _move(assignment: str, old: str, new: str) -> dict[str, str]:
    return {"name_": assignment, "old_": old, "new_": new}


@cache
def _handing_over(table: Table) -> Update:
    """Gives a row to another student, unless they have one of their own."""
    name, old, new = (bindparam(each, type_=String) for each in ("name_", "old_", "new_"))
    other = table.alias()
    theirs = select(other).where(other.c.assignment == name, other.c.student == new).exists()
    return update(table).where(table.c.assignment == name, table.c.student == old, ~theirs).values(student=new)


def _taken(source: Path, target: Path) -> bool:
    """Where case is ignored, two spellings are one folder."""
    return target.exists() and not (source.exists() and source.samefile(target))
