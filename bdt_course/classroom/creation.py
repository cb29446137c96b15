"""Making a new course folder."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import CONFIG_FILE, FORMAT, UNFINISHED, Course
from bdt_course.classroom.gradebook.opening import has_no_gradebook, open_gradebook
from bdt_course.classroom.gradebook.released import add_assignment
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.assembly import read_chapter, student_notebook
from bdt_course.classroom.release.master import master_notebook, master_path
from bdt_course.errors import CourseError
from bdt_course.materials import assignment_ids, chapter_ids, materials_root, notebook_path, solutions_path


def create_course(folder: Path, chapters: list[str] | None = None) -> Course:
    """A course with these chapters, or all of them, as assignments."""
    with new_course(folder, chapters) as (course, _):
        return course


@contextmanager
def new_course(folder: Path, chapters: list[str] | None = None) -> Iterator[tuple[Course, Gradebook]]:
    """Until the block ends the folder is marked as unfinished, and may be made again."""
    if folder.exists() and not (folder.is_dir() and ((folder / UNFINISHED).exists() or not any(folder.iterdir()))):
        raise CourseError(f"{folder} already exists and is not empty. Name a new folder.")
    (folder / UNFINISHED).mkdir(parents=True, exist_ok=True)
    chapters = chapters or chapter_ids(materials_root())
    for chapter_id in chapters:
        for locate in (notebook_path, solutions_path):
            write_file(locate(folder, chapter_id), locate(materials_root(), chapter_id).read_bytes())
    write_file(folder / CONFIG_FILE, (Path(__file__).with_name("templates") / "nbgrader_config.txt").read_bytes())
    (folder / "submitted").mkdir(exist_ok=True)
    (folder / ".bdt").mkdir(mode=0o700, exist_ok=True)
    if not (stored := folder / ".bdt/course.json").exists():
        write_file(stored, json.dumps({"format": FORMAT, "secret": secrets.token_hex(32)}).encode())
    course = Course(folder, being_made=True)
    with open_gradebook(course, may_be_new=True) as gradebook:
        with gradebook.begin():
            for chapter_id in chapters:
                notebook, chapter = read_chapter(course.root, chapter_id)
                outline = chapter.outline()
                master = master_notebook(student_notebook(notebook, outline), chapter, outline)
                write_file(master_path(course, chapter_id), master)
                add_assignment(gradebook, chapter_id)
        yield course, gradebook
    (folder / UNFINISHED).rmdir()


def replace_lost_gradebook(folder: Path) -> bool:
    """Give a course that has lost its gradebook an empty one. False for any other folder."""
    if not (folder / CONFIG_FILE).is_file() or (folder / UNFINISHED).exists():
        return False
    if not has_no_gradebook(course := Course(folder)):
        return False
    with course.locked(), open_gradebook(course, may_be_new=True) as gradebook, gradebook.begin():
        for chapter_id in assignment_ids(course.root):
            add_assignment(gradebook, chapter_id)
    return True
