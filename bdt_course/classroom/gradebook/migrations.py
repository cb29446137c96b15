"""Making a gradebook, and bringing one of an earlier format up to date. docs/formats.md lists what each holds."""

import json
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import nbgrader.api
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, insert, inspect, select, update

from bdt_course.classroom.course.files import write_folder
from bdt_course.classroom.course.folder import FORMAT, Course
from bdt_course.classroom.course.library import library_folder, package_files
from bdt_course.classroom.gradebook.markings import Marking
from bdt_course.classroom.gradebook.reading import read_records
from bdt_course.classroom.gradebook.schema import Schema
from bdt_course.classroom.gradebook.tables import ASSIGNMENT, DEADLINES, STATE, TABLES
from bdt_course.exercises.key import read_key
from bdt_course.materials import chapter_ids, key_path


def migrate(course: Course, database: Connection, found: int) -> None:
    """All of it is one transaction. Tables and columns are only ever added, and then each format's step fills them."""
    if database.dialect.name == "sqlite":
        # Python's driver would commit each new table by itself.
        database.exec_driver_sql("BEGIN IMMEDIATE")
    context = MigrationContext.configure(database)
    if not found:
        nbgrader.api.Base.metadata.create_all(database)
        # nbgrader would run ``alembic`` from PATH for this, which an unactivated environment lacks.
        scripts = ScriptDirectory(Path(nbgrader.__file__).parent / "alembic")
        context.stamp(scripts, "head")
    TABLES.create_all(database)
    for column in Schema(database).lacks(TABLES):
        Operations(context).add_column(column.table.name, column._copy())
    for number in range(found or FORMAT, FORMAT):
        _STEPS[number](course, database)
    if not database.execute(update(STATE).values(format=FORMAT)).rowcount:
        database.execute(insert(STATE).values(format=FORMAT, last_change=""))


def keep_libraries(course: Course) -> None:
    """Format 1 had a release's library only in ``release/``, which nbgrader and the instructor may clear."""
    for chapter in chapter_ids(course.root):
        library = package_files(course.release(chapter) / "bdt_course")
        if library and not (folder := library_folder(course.root, chapter)).exists():
            write_folder(folder, library)


def _from_format_1(course: Course, database: Connection) -> None:
    """Format 1 copied each extension to nbgrader's column without saying so."""
    due = {row.name: row.duedate for row in database.execute(select(ASSIGNMENT))}
    for row in database.execute(select(DEADLINES).where(DEADLINES.c.student != "")).all():
        copied = row.until - due[row.assignment] if row.until and due.get(row.assignment) else row.span
        ours = update(DEADLINES).filter_by(assignment=row.assignment, student=row.student)
        database.execute(ours.values(copied=copied and max(copied, timedelta())))
    _weigh_ticks(course, database)


def _weigh_ticks(course: Course, database: Connection) -> None:
    """Format 1 kept only the texts of ticked items. Their weights are in the key, until the next release."""
    if not inspect(database).has_table("bdt_ticks"):
        return
    ticks = {row.grade: row for row in database.exec_driver_sql("SELECT grade, score, ticked FROM bdt_ticks")}
    for name in database.scalars(select(ASSIGNMENT.c.name)).all():
        path = key_path(course.root, name)
        written = read_key(path).written if ticks and path.is_file() else {}
        for record in read_records(database, name).values():
            for place, grade in record.grades.items():
                row = ticks.get(grade.id)
                if row and row.score is not None and row.score == grade.manual_score and not record.is_outdated(place):
                    rubric = written[place[1]].rubric if place[1] in written else []
                    marking = Marking.ticked(row.score, grade.points, rubric, json.loads(row.ticked))
                    marking.store(database, grade.id, row.score)


_STEPS: dict[int, Callable[[Course, Connection], None]] = {1: _from_format_1}
