"""Opening the gradebook, to change it or only to read it. One that can't be used is left as it is."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Engine, create_engine, make_url
from sqlalchemy.exc import DatabaseError

from bdt_course.classroom.course.files import replacing
from bdt_course.classroom.course.folder import FORMAT, Course
from bdt_course.classroom.course.journal import Journal
from bdt_course.classroom.gradebook.rows import add_ids
from bdt_course.classroom.gradebook.schema import Schema
from bdt_course.classroom.gradebook.tables import COURSE, STOCK_TABLES, TABLES
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.errors import CourseError

_LOG = logging.getLogger(__name__)

# Formgrader, a marker or another command may be writing.
_WAIT_SECONDS = 120


@contextmanager
def open_gradebook(course: Course, *, read_only: bool = False, may_be_new: bool = False) -> Iterator[Gradebook]:
    """What a killed command left half done is undone first. With ``read_only``, nothing else is written."""
    engine = _engine(course)
    try:
        found = _usable_format(course, engine, may_be_new)
        if read_only and not found:
            engine = create_engine("sqlite://")
        gradebook = Gradebook(engine, course.root, course.layout.course_id.strip() or "default_course")
        if found == FORMAT and Journal.left_in(course.root):
            gradebook.recover()
            course.read_config()
        if read_only:
            with gradebook.looking() as database:
                if found < FORMAT:
                    from bdt_course.classroom.gradebook.migrations import migrate

                    migrate(course, database, found)
                yield gradebook
        else:
            _upgrade(course, engine, found)
            with engine.begin() as database:
                add_ids(database, COURSE, {gradebook.course_id})
            yield gradebook
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise CourseError(_explained(course, getattr(error, "orig", error))) from None
    finally:
        engine.dispose()


def has_no_gradebook(course: Course) -> bool:
    file = _file(course)
    return file is not None and not (file.exists() and file.stat().st_size)


def _file(course: Course) -> Path | None:
    return Path(course.database.database or "") if course.database.get_backend_name() == "sqlite" else None


def _engine(course: Course) -> Engine:
    return create_engine(course.database, connect_args={"timeout": _WAIT_SECONDS} if _file(course) else {})


def _usable_format(course: Course, engine: Engine, may_be_new: bool) -> int:
    name, found = _file(course) or "The gradebook", 0
    if not has_no_gradebook(course):
        with engine.connect() as database:
            found = _checked_format(name, Schema(database))
    if not found and not may_be_new and _file(course) and course.has_been_used():
        # Where nbgrader and format 1 made it, if the folder's name has a ? in it.
        stray = Path(make_url(course.layout.db_url or f"sqlite:///{name}").database or "")
        if stray != name and stray.is_file():
            raise CourseError(f"{name} is missing. The folder's name was misread, and it was made as {stray}. Move it.")
        raise CourseError(
            f"{name} is missing or empty. It holds the marks and the roster, so restore it from a backup. "
            "To go on with an empty one, and grade and mark again, run: bdt init ."
        )
    return found


def _checked_format(name: Path | str, schema: Schema) -> int:
    found = schema.format()
    if found > FORMAT:
        raise CourseError(f"{name} has format {found}, from a newer bdt-course. Upgrade bdt-course.")
    if found and schema.lacks(STOCK_TABLES):
        raise CourseError(f"{name} is from an older nbgrader. This backs it up and upgrades it: nbgrader db upgrade")
    if found == FORMAT and (missing := schema.lacks(TABLES)):
        raise CourseError(f"{name} is damaged: it lacks {missing[0]}. Restore it from a backup.")
    return found


def _upgrade(course: Course, engine: Engine, found: int) -> None:
    # The folder goes first, so that an earlier bdt-course never writes to a later gradebook.
    course.store_format()
    if found == FORMAT:
        return
    # This brings in nbgrader and alembic, which a gradebook of today's format does without.
    from bdt_course.classroom.gradebook.migrations import keep_libraries, migrate

    if found and (file := _file(course)):
        # Named for its contents, so that a gradebook that is upgraded later never takes its place.
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()[:8]
        backup = course.private / "backups" / f"gradebook-format-{found}-{digest}.db"
        with replacing(backup) as new, closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(new)) as copy:
            source.backup(copy)
        _LOG.warning("Upgrading the gradebook to format %d. The earlier one is kept in %s", FORMAT, backup)
    keep_libraries(course)
    with engine.begin() as database:
        migrate(course, database, found)


def _explained(course: Course, error: BaseException) -> str:
    name, code = _file(course) or "The gradebook", getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{name} is damaged ({error}). Keep a copy of it, and restore it from a backup."
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return f"{name} cannot be written ({error}). Free some space on the disk, and run the command again."
    return f"{name} cannot be used: {error}"
