"""The work that earlier terms handed in. Their folders are only read."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from bdt_course.classroom.course.folder import CONFIG_FILE, Course
from bdt_course.classroom.course.names import is_attempt_id
from bdt_course.errors import CourseError

if TYPE_CHECKING:
    from bdt_course.classroom.copying.works import Cells


def earlier_terms(course: Course, named: Sequence[Path] = ()) -> dict[str, Path]:
    """By a name that tells them apart: those that the course remembers, and those ``named``."""
    remembered = course.config.BdtCourse.get("earlier_terms", [])
    if not isinstance(remembered, list | tuple):
        raise CourseError(f"BdtCourse.earlier_terms in {CONFIG_FILE} must be a list of folders.")
    paths = [*(course.root / Path(each).expanduser() for each in remembered), *named]
    folders = [each for each in dict.fromkeys(path.resolve() for path in paths) if each != course.root.resolve()]
    names = [folder.name for folder in folders]
    return {folder.name if names.count(folder.name) == 1 else str(folder): folder for folder in folders}


def last_change(folder: Path) -> tuple[int, int] | None:
    """Of a term's gradebook. None if it cannot be reached."""
    try:
        found = Path(Course(folder).database.database or "").stat()
    except (CourseError, OSError):
        return None
    return found.st_size, found.st_ctime_ns


def earlier_records(folder: Path, cells: "Cells") -> list[tuple[str, str, str]]:
    """Each student's id, login and stored marks, which every format has in the same columns.

    An exercise of a chapter is looked for in every assignment.
    """
    url = Course(folder).database
    if url.get_backend_name() != "sqlite":
        raise CourseError("its gradebook is not a file")
    wanted = [f'"name":"{cell}"' for cell in cells.titles] if cells.assignment.key_text else []
    where = " OR ".join(["assignment = ?", *["instr(marks, ?)"] * len(wanted)])
    query = f"SELECT student, login, marks FROM bdt_submission WHERE {where} ORDER BY student, assignment"
    try:
        with closing(sqlite3.connect(f"{Path(url.database or '').as_uri()}?mode=ro", uri=True)) as database:
            rows = database.execute(query, [cells.assignment.name, *wanted]).fetchall()
    except sqlite3.Error as error:
        raise CourseError(f"its gradebook cannot be read ({error})") from None
    return [row for row in rows if not is_attempt_id(row[0])]
