"""Loading a released assignment from the course folder: one of the chapters, or an instructor's own."""

import dataclasses
import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bdt_course.classroom.course.files import read_json
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.library import library_folder, package_files
from bdt_course.classroom.gradebook.released import StoredNotebook, released_names, stored_notebooks
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.editions import readable_edition
from bdt_course.errors import CourseError
from bdt_course.exercises.storing import usable_key
from bdt_course.grading.assignment import Assignment, ReleasedNotebook, Role, Slot, gist
from bdt_course.grading.submission import Submission
from bdt_course.materials import (
    LIBRARY,
    PACKAGE,
    frozen_ids,
    frozen_path,
    key_path,
)


@dataclass(frozen=True)
class Loaded:
    """``version`` changes with anything on the instructor's side that could change a mark.

    ``remark`` says so if what it was released from cannot be read now.
    """

    assignment: Assignment
    version: str
    remark: str = ""

    @property
    def name(self) -> str:
        return self.assignment.name

    @cached_property
    def points(self) -> float:
        slots = [slot for book in self.assignment.notebooks for slot in book.slots]
        return round(sum(slot.points for slot in slots if slot.graded), 6)

    @cached_property
    def tests(self) -> set[str]:
        return {slot.name for book in self.assignment.notebooks for slot in book.slots if slot.role is Role.TEST}

    @cached_property
    def grader(self) -> str:
        """A digest of the code that marks are given by. An upgrade changes this, and leaves ``version`` alone."""
        installed = package_files(PACKAGE, ("grading", "exercises", *(() if self.assignment.library else LIBRARY)))
        return Submission("", installed | self.assignment.library).digest()

    def fingerprint(self, digest: str) -> str:
        """Of the submission with this digest, under this version of the assignment."""
        return hashlib.sha256(f"{self.version}/{digest}".encode()).hexdigest()


def load_assignment(course: Course, gradebook: Gradebook, name: str) -> Loaded:
    course.require(name)
    if (path := key_path(course.root, name)).is_file():
        if not stored_notebooks(gradebook, name):
            raise CourseError(
                f"The gradebook lacks the release of {name}. Restore a later one, or run: bdt release {name}"
            )
        key_text = usable_key(path.read_text(encoding="utf-8"), path)
        frozen = read_json(frozen_path(course.root, name))
        library = package_files(library_folder(course.root, name))
        assignment = chapter_assignment(course, frozen, key_text, name, library)
        edition, remark = readable_edition(course, name) if course.is_chapter(name) else ("", "")
    elif course.is_chapter(name):
        raise CourseError(f"{name} has not been released. Run: bdt release {name}")
    else:
        assignment, edition, remark = _assignment(course, name, _own_notebooks(course, gradebook, name)), "", ""
    cells = [
        (slot.cell["metadata"].get("nbgrader"), slot.source, slot.full_source)
        for book in assignment.notebooks
        for slot in book.slots
    ]
    files = Submission("", assignment.files).digest()
    *limits, passed = dataclasses.astuple(course.limits)
    everything = repr((edition, cells, files, assignment.key_text, assignment.student_owned, (*limits, *passed)))
    return Loaded(assignment, hashlib.sha256(everything.encode()).hexdigest(), remark)


def released_assignments(course: Course, gradebook: Gradebook) -> list[str]:
    """With any that the gradebook has lost, so that loading it says so."""
    return sorted({*released_names(gradebook), *frozen_ids(course.root)})


def graded_cells(assignment: Assignment) -> list[tuple[ReleasedNotebook, Slot, str]]:
    """Each with a title that tells it from those of the assignment's other notebooks."""
    books = assignment.notebooks
    cells = [(book, slot) for book in books for slot in book.slots if slot.graded]
    return [(book, slot, f"{book.name}: " * (len(books) > 1) + book.title(slot)) for book, slot in cells]


def chapter_assignment(
    course: Course, notebook: dict[str, Any], key_text: str, name: str, library: dict[str, bytes]
) -> Assignment:
    assignment = _assignment(course, name, [ReleasedNotebook.of(name, notebook, {})])
    return dataclasses.replace(assignment, key_text=key_text, library=library)


def student_owned(course: Course, name: str) -> tuple[str, ...]:
    """The files that students write and hand in beside the notebook."""
    owned = course.config.Autograde.get("exclude_overwriting", {})
    return tuple(owned.get(name, ())) if isinstance(owned, dict) else ()


def _assignment(course: Course, name: str, notebooks: list[ReleasedNotebook]) -> Assignment:
    places = [course.root, course.source(name), course.submitted("any", name).parent.parent]
    files, owned = course.support_files(name), student_owned(course, name)
    # In source/, a file that students are to write may be the solution. One who hands in none gets the released one.
    for file in owned if not course.is_chapter(name) else ():
        files.pop(file, None)
        if (path := course.release(name) / file).is_file():
            files[file] = path.read_bytes()
    return Assignment(
        name,
        notebooks,
        files,
        limits=course.limits,
        student_owned=owned,
        private=tuple(map(str, places)),
    )


def _own_notebooks(course: Course, gradebook: Gradebook, name: str) -> list[ReleasedNotebook]:
    """As in nbgrader, the tests are those that ``generate_assignment`` last stored."""
    generate = f"Run: bdt release {name}"
    if not (stored := stored_notebooks(gradebook, name)):
        raise CourseError(f"{name} has not been generated. {generate}")
    notebooks = []
    for book in stored:
        path = course.release(name) / f"{book.name}.ipynb"
        refuse_other_cells(course.source(name) / path.name, book, name)
        if not path.is_file():
            raise CourseError(f"{path} is missing. {generate}")
        released = ReleasedNotebook.of(book.name, read_json(path), book.locked_code)
        language = released.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise CourseError(f"{path.name} is in {language}, and bdt grades only Python. Use: nbgrader autograde")
        if changed := _changed_test(course.source(name) / path.name, released):
            raise CourseError(f"The test {changed} in source/ has changed since {name} was generated. {generate}")
        notebooks.append(released)
    return notebooks


def refuse_other_cells(source: Path, stored: StoredNotebook, name: str) -> None:
    """nbgrader cannot generate such a notebook again, and deletes the release in trying."""
    if not source.is_file() or not stored.has_submissions:
        return
    named = {slot.name for slot in ReleasedNotebook.of("", read_json(source), {}).slots if slot.name}
    if changed := named ^ stored.cell_names:
        raise CourseError(
            f"The cell {min(changed)} has been added to or removed from {source}, which nbgrader does not allow once "
            "work has been graded. To keep the marks, undo that, put any new assertions into a test that is already "
            f"there, and run: bdt release {name}. To drop this assignment's marks, comments "
            f"and due date and grade afresh, run: nbgrader db assignment remove {name} --force && "
            f"bdt release {name}"
        )


def _changed_test(source: Path, released: ReleasedNotebook) -> str | None:
    tests = {slot.name: (gist(slot.full_source), slot.points) for slot in released.slots if slot.role is Role.TEST}
    for slot in ReleasedNotebook.of("", read_json(source), {}).slots if source.is_file() else []:
        # nbgrader writes such tests itself, so they never match their source.
        if (
            slot.role is Role.TEST
            and "AUTOTEST" not in slot.source
            and tests.get(slot.name) != (slot.gist, slot.points)
        ):
            return slot.name
    return None
