"""nbgrader's master notebook in ``source/``, which is generated from a chapter's notebook and solutions."""

import hashlib
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import filled_in, reference_answers
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.key import Key
from bdt_course.materials import made_from


def master_path(course: Course, chapter: str) -> Path:
    return course.source(chapter) / f"{chapter}.ipynb"


def master_notebook(notebook: NotebookNode, chapter: Chapter, key: Key) -> bytes:
    stubs = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in notebook.cells}
    answers = {
        name: text if name in key.written else f"{stubs[name]}\n\n### BEGIN SOLUTION\n{text}\n### END SOLUTION"
        for name, text in reference_answers(chapter, key).items()
        if name in stubs
    }
    master = filled_in(notebook, answers)
    master.metadata["bdt_course"] = {"generated": _digest(master)}
    return nbformat.writes(master).encode() + b"\n"


def refuse_hand_edits(course: Course, chapter: str) -> None:
    path = master_path(course, chapter)
    if not path.exists():
        return
    try:
        master = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        untouched = master.metadata.get("bdt_course", {}).get("generated") == _digest(master)
    except ValueError:
        untouched = False
    if not untouched:
        raise CourseError(
            f"{path} has been edited, and a release would overwrite it. Make the change in "
            f"{made_from(course.root, chapter)} instead, then delete the edited file."
        )


def _digest(notebook: NotebookNode) -> str:
    cells = [(cell.source, float(cell.metadata.get("nbgrader", {}).get("points", 0))) for cell in notebook.cells]
    return hashlib.sha256(repr(cells).encode()).hexdigest()
