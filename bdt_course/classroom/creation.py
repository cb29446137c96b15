"""Making a new course folder."""

import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from bdt_course.classroom.course.files import write_file, write_folder
from bdt_course.classroom.course.folder import CONFIG_FILE, FORMAT, UNFINISHED, Course
from bdt_course.classroom.gradebook.opening import has_no_gradebook, open_gradebook
from bdt_course.classroom.gradebook.released import add_assignment
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.assembly import read_chapter, student_notebook
from bdt_course.classroom.release.master import master_notebook, master_path
from bdt_course.errors import CourseError
from bdt_course.materials import assignment_ids, chapter_ids, materials_root, notebook_path, solutions_path

# The chapters as the package had them, from which a new term tells the instructor's edits.
ORIGINALS = ".bdt/originals"


def create_course(folder: Path, chapters: list[str] | None = None) -> Course:
    """A course with these chapters, or all of them, as assignments."""
    with new_course(folder, chapters) as (course, _):
        return course


@contextmanager
def new_course(folder: Path, chapters: list[str] | None = None) -> Iterator[tuple[Course, Gradebook]]:
    files = package_chapters(chapters)
    with new_folder(folder, files):
        for name, data in files.items():
            write_file(folder / name, data)
        course = Course(folder, being_made=True)
        with open_gradebook(course, may_be_new=True) as gradebook:
            with gradebook.begin():
                for chapter_id in chapter_ids(course.root):
                    add_chapter(course, gradebook, chapter_id)
            yield course, gradebook


@contextmanager
def new_folder(folder: Path, originals: Mapping[str, bytes]) -> Iterator[None]:
    """With settings and a secret. Until the block ends it is marked as unfinished, and may be made again."""
    if folder.exists() and not (folder.is_dir() and ((folder / UNFINISHED).exists() or not any(folder.iterdir()))):
        raise CourseError(f"{folder} already exists and is not empty. Name a new folder.")
    (folder / UNFINISHED).mkdir(parents=True, exist_ok=True)
    write_file(folder / CONFIG_FILE, (Path(__file__).with_name("templates") / "nbgrader_config.txt").read_bytes())
    (folder / "submitted").mkdir(exist_ok=True)
    (folder / ".bdt").mkdir(mode=0o700, exist_ok=True)
    write_folder(folder / ORIGINALS, originals)
    if not (stored := folder / ".bdt/course.json").exists():
        write_file(stored, json.dumps({"format": FORMAT, "secret": secrets.token_hex(32)}).encode())
    yield
    (folder / UNFINISHED).rmdir()


def add_chapter(course: Course, gradebook: Gradebook, chapter_id: str) -> None:
    add_assignment(gradebook, chapter_id)
    notebook, chapter = read_chapter(course.root, chapter_id)
    outline = chapter.outline()
    write_file(master_path(course, chapter_id), master_notebook(student_notebook(notebook, outline), chapter, outline))


def package_chapters(chapters: list[str] | None = None) -> dict[str, bytes]:
    return chapter_files(materials_root(), chapters)


def chapter_files(root: Path, chapters: list[str] | None = None) -> dict[str, bytes]:
    """The notebooks and solutions of these chapters, or of all, by their paths in a course."""
    paths = [locate(root, each) for each in chapters or chapter_ids(root) for locate in (notebook_path, solutions_path)]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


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
