"""Whether a chapter or a list is still what was released."""

import hashlib
from pathlib import Path

from bdt_course.classroom.course.files import read_json
from bdt_course.classroom.course.folder import Course
from bdt_course.errors import CourseError
from bdt_course.grading.assignment import gist
from bdt_course.materials import key_path, list_path, notebook_path, python_text, solutions_path


def edition_path(course: Course, chapter: str) -> Path:
    return key_path(course.root, chapter).with_name("edition")


def edited_since_release(course: Course, name: str) -> bool:
    if not course.is_chapter(name) or not key_path(course.root, name).is_file():
        return False
    stamp = edition_path(course, name)
    return not stamp.is_file() or stamp.read_text(encoding="utf-8") != chapter_edition(course, name)


def chapter_edition(course: Course, chapter: str) -> str:
    """A digest of what a release is made from. Running the notebook, which only adds outputs, does not change it.

    That of a list goes on with a line for each chapter that its exercises are from.
    """
    if list_path(course.root, chapter).is_file():
        # This loads nbformat, which commands on a plain chapter do without.
        from bdt_course.classroom.compose.choices import sources_of

        released = edition_path(course, chapter)
        homes = released.read_text(encoding="utf-8").splitlines()[1:] if released.is_file() else []
        sources, homes = sources_of(course.root, chapter, homes)
        return "\n".join([hashlib.sha256(repr(sources).encode()).hexdigest(), *homes])
    cells = read_json(notebook_path(course.root, chapter))["cells"]
    solutions = python_text(solutions_path(course.root, chapter))
    return hashlib.sha256(repr(([gist("".join(cell["source"])) for cell in cells], solutions)).encode()).hexdigest()


def readable_edition(course: Course, name: str) -> tuple[str, str]:
    """A release is closed, so a half-finished edit need not hold up its marks.

    Returns the edition, and a remark if it is the released one because today's cannot be read.
    """
    try:
        return chapter_edition(course, name), ""
    except (CourseError, OSError) as error:
        if not (released := edition_path(course, name)).is_file():
            raise
        remark = f"The marks of {name} follow its last release, and no edit since. {error}"
        return released.read_text(encoding="utf-8"), remark
