"""Erasing what was found, and then searching the course for what bdt did not put there."""

import json
import mmap
import os
import re
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection, delete, select, update

from bdt_course.classroom.course.files import remove
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.forgetting.finding import Holdings
from bdt_course.classroom.gradebook import tables
from bdt_course.classroom.gradebook.reading import ACCEPTED
from bdt_course.classroom.gradebook.rows import add_ids, replace_rows
from bdt_course.classroom.gradebook.tables import GRADE, HAND_INS, NOTEBOOK, RECORDS, SHEETS, STUDENT, SUBMISSION
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms import LMSS
from bdt_course.classroom.lms.sheets import Sheet
from bdt_course.classroom.new_term.students import Students
from bdt_course.classroom.roster.accounts import read_hand_ins, save_hand_ins
from bdt_course.classroom.roster.people import People, Person
from bdt_course.classroom.roster.team_lists import member_ids
from bdt_course.classroom.roster.teams import member_id


def erase(course: Course, gradebook: Gradebook, found: Holdings) -> list[Path]:
    """Returns the files that still name the student, which are the instructor's or a classmate's."""
    with gradebook.begin() as database:
        named = Students(course, database, only=found.student)
        for path in found.paths:
            remove(path)
        _drop_from_lists(database, found)
        _drop_work(database, found)
        _keep_marks(database, found)
        _drop_settled_doubts(database, found.student)
    _compact(gradebook)
    # The name goes last, so that a command that was interrupted can be run again.
    with gradebook.begin() as database:
        for table in (tables.PEOPLE, STUDENT):
            database.execute(delete(table).filter_by(id=found.student))
    _compact(gradebook)
    return [path for path in sorted(course.root.rglob("*")) if _names(named, path)]


def _drop_from_lists(database: Connection, found: Holdings) -> None:
    """The LMSs' class lists, the times that they gave, and their lists of who is in a team."""
    people = People(database)
    person = people.by_id.get(found.student, Person(found.student))
    handles = {person.id, *(each.handle for each in found.hand_ins if person.id in (each.student, each.rival))}
    handles |= set(person.keys.get("linked", ()))
    for row in database.execute(select(SHEETS)).all():
        lms, sheet, lines = LMSS[row.source], Sheet(**json.loads(row.sheet)), set()
        for member in lms.members(sheet) or ():
            handle = member.keys.get(lms.name, "")
            has_an_id = any(value in person.keys.get(kind, ()) for kind, value in member.keys.items())
            if has_an_id or not handles.isdisjoint(member_ids(lms, handle)):
                lines.add(member.line)
                database.execute(delete(tables.LISTED_TIMES).filter_by(handle=handle))
        rest = replace(sheet, rows=[each for each in sheet.rows if each[0] not in lines])
        replace_rows(database, SHEETS, [row._asdict() | {"sheet": json.dumps(vars(rest))}])
    database.execute(delete(tables.LISTED_TIMES).where(tables.LISTED_TIMES.c.handle.in_(handles)))

    def others(authors: list[list[str]]) -> list[list[str]]:
        return [ids for ids in authors if member_id(people, ids) != person.id]

    for each in read_hand_ins(database):
        earlier = [replace(e, people=others(e.people)) for e in each.earlier if others(e.people) or not e.people]
        if (rest_of_it := replace(each, people=others(each.people), earlier=earlier)) != each:
            save_hand_ins(database, [rest_of_it])


def _drop_work(database: Connection, found: Holdings) -> None:
    for name, ids in found.works.items():
        submissions = select(SUBMISSION.c.id).join(tables.ASSIGNMENT)
        submissions = submissions.where(tables.ASSIGNMENT.c.name == name, SUBMISSION.c.student_id.in_(ids))
        notebooks = select(NOTEBOOK.c.id).where(NOTEBOOK.c.assignment_id.in_(submissions))
        grades = select(GRADE.c.id).where(GRADE.c.notebook_id.in_(notebooks))
        database.execute(delete(tables.MARKINGS).where(tables.MARKINGS.c.grade.in_(grades)))
        for table in (GRADE, tables.COMMENT):
            database.execute(delete(table).where(table.c.notebook_id.in_(notebooks)))
        for table, rows in ((NOTEBOOK, notebooks), (SUBMISSION, submissions)):
            database.execute(delete(table).where(table.c.id.in_(database.scalars(rows).all())))
        database.execute(delete(RECORDS).filter_by(assignment=name).where(RECORDS.c.student.in_(ids)))
        database.execute(delete(tables.CLAIMS).where(tables.CLAIMS.c.student.in_(ids)))
    for each in found.hand_ins:
        database.execute(delete(HAND_INS).filter_by(assignment=each.assignment, handle=each.handle))
    # Those of attempts and of teams' accounts would be taken for students who had handed in nothing.
    in_use = {each.student for each in read_hand_ins(database)} | set(database.scalars(select(SUBMISSION.c.student_id)))
    teammates = {line.student for lines in found.teammates.values() for line in lines}
    unused = set[str]().union(*found.works.values()) - in_use - teammates - {found.student}
    database.execute(delete(STUDENT).where(STUDENT.c.id.in_(unused)))
    for table in (RECORDS, tables.DEADLINES, tables.ADJUSTMENTS, tables.GROUPS, tables.KEPT_MARKS):
        database.execute(delete(table).where(table.c.student.in_({found.student, *unused})))


def _keep_marks(database: Connection, found: Holdings) -> None:
    for name, lines in found.teammates.items():
        add_ids(database, STUDENT, {line.student for line in lines})
        marks = [{"student": line.student, "score": line.unadjusted, "out_of": line.max_score} for line in lines]
        replace_rows(database, tables.KEPT_MARKS, [{"assignment": name, **each} for each in marks])


def _drop_settled_doubts(database: Connection, student: str) -> None:
    """A classmate's mark may have been held, and accepted, because the two had typed the same login."""
    named = re.compile(rf"(?:also used by (?:\S+, )*|belongs to ){re.escape(student)}[,. ]")
    for row in database.execute(select(RECORDS).where(RECORDS.c.review.contains(f'"{ACCEPTED}"'))).all():
        review = json.loads(row.review)
        if accepted := review.get(ACCEPTED):
            accepted[1] = [each for each in accepted[1] if not named.search(each)]
            theirs = update(RECORDS).filter_by(assignment=row.assignment, student=row.student)
            database.execute(theirs.values(review=json.dumps(review)))


def _compact(gradebook: Gradebook) -> None:
    """SQLite leaves deleted rows in the file until their room is needed."""
    with gradebook.connect() as database:
        if database.dialect.name == "sqlite":
            database.exec_driver_sql("VACUUM")


def _names(student: Students, path: Path) -> bool:
    if student.named_in(os.fsencode(path.name)):
        return True
    if not path.is_file() or not os.access(path, os.R_OK) or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return bool(student.named_in(data))
