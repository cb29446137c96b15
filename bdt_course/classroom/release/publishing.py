"""Releasing a chapter: freeze its cases, prove that they grade rightly, then write the bundle."""

import copy
import dataclasses
import hashlib
import json
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.preprocessors import ComputeChecksums, LockCells

from bdt_course.classroom.course.files import write_file, write_folder
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.library import library_folder, package_files
from bdt_course.classroom.gradebook.cells import save_cells
from bdt_course.classroom.gradebook.released import stored_notebooks
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.assembly import read_chapter, student_notebook
from bdt_course.classroom.release.bundle import bundle_files, carried_files, zipped
from bdt_course.classroom.release.editions import chapter_edition, edition_path
from bdt_course.classroom.release.leaks import chapter_secrets, refuse_leaks
from bdt_course.classroom.release.loading import chapter_assignment
from bdt_course.classroom.release.master import master_notebook, master_path, refuse_hand_edits
from bdt_course.classroom.release.proving import as_submission, reference_submission, shortfall
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.key import Key, read_key
from bdt_course.grading.assignment import Assignment, ReleasedNotebook, gist
from bdt_course.grading.pipeline import grade_submission
from bdt_course.grading.sandbox.probe import require_fork, why_no_sandbox
from bdt_course.grading.sandbox.process import close_template
from bdt_course.materials import PACKAGE, frozen_path, key_path, list_path, notebook_path, require_chapter


def release_chapter(course: Course, gradebook: Gradebook, name: str) -> Path:
    """Returns the zip. All that can be refused is refused before anything is written."""
    require_chapter(course.root, name)
    require_fork()
    refuse_hand_edits(course, name)
    edition = chapter_edition(course, name)
    notebook, chapter = read_chapter(course.root, name)
    key, key_text = _freeze(course, chapter)
    notebook = student_notebook(notebook, key)
    notebook.metadata["bdt_course"] = {"release": hashlib.sha256(f"{course.secret}/release".encode()).hexdigest()[:12]}
    for step in (LockCells, ComputeChecksums):
        step(config=course.config).preprocess(notebook, {})
    _refuse_new_cells(gradebook, name, notebook)
    support = course.support_files(name)
    places = {str(course.source(name) / file): data for file, data in support.items()}
    secrets = chapter_secrets(course, chapter, key)
    # Work that has been handed in was done with the library of the earlier release.
    earlier = package_files(library_folder(course.root, name)) if course.students_who_submitted(name) else {}
    library = earlier or package_files(PACKAGE)
    carried = carried_files(notebook, key, library)
    text = list_path(course.root, name) if list_path(course.root, name).is_file() else notebook_path(course.root, name)
    refuse_leaks(course, name, secrets, {str(text): notebook}, places | carried)
    _prove(course, chapter_assignment(course, notebook, key_text, name, library))
    master = master_notebook(notebook, chapter, key)
    files = support | bundle_files(notebook, name, carried)

    with gradebook.begin():
        write_file(frozen_path(course.root, name), json.dumps(_with_earlier_text(course, name, notebook)).encode())
        write_file(key_path(course.root, name), key_text.encode())
        write_folder(library_folder(course.root, name), library)
        save_cells(gradebook, name, notebook, name)
        write_file(master_path(course, name), master)
        write_folder(course.release(name), files)
        archive = course.release(name).with_name(f"{name}.zip")
        write_file(archive, zipped(files, name))
        write_file(edition_path(course, name), edition.encode())
    return archive


def _freeze(course: Course, chapter: Chapter) -> tuple[Key, str]:
    path = key_path(course.root, chapter.id)
    earlier = read_key(path) if path.is_file() else None
    try:
        key = chapter.freeze(course.secret, earlier)
        return key, key.dumps()
    except CourseError:
        raise
    except Exception as error:
        composed = list_path(course.root, chapter.id).is_file()
        file = f"The solutions of an exercise in {chapter.id}" if composed else f"solutions/ch{chapter.id}.py"
        raise CourseError(f"{file} failed: {type(error).__name__}: {error}") from None


def _with_earlier_text(course: Course, name: str, notebook: NotebookNode) -> NotebookNode:
    """Students may hold any edition. A cell keeps its earlier texts, so that they are not taken for a student's."""
    path, notebook = frozen_path(course.root, name), copy.deepcopy(notebook)
    before = ReleasedNotebook.of(name, json.loads(path.read_bytes()), {}).slots if path.is_file() else []
    editions = {slot.cell.get("id"): slot.editions for slot in before}
    for cell in notebook.cells:
        if earlier := [text for text in editions.get(cell.get("id", ""), []) if text != gist(cell.source)]:
            cell.metadata["bdt_course"] = {"earlier": earlier}
    return notebook


def _refuse_new_cells(gradebook: Gradebook, name: str, notebook: NotebookNode) -> None:
    cells = {
        cell.metadata.nbgrader.grade_id for cell in notebook.cells if "grade_id" in cell.metadata.get("nbgrader", {})
    }
    for stored in stored_notebooks(gradebook, name):
        if stored.has_submissions and (changed := cells ^ stored.cell_names):
            raise CourseError(
                f"{name} has graded submissions, so {min(changed)} cannot be added or removed. "
                "To drop an exercise now, give it 0 points."
            )


def _prove(course: Course, assignment: Assignment) -> None:
    """Grade the reference answers and the blank notebook just as a student's would be."""
    name, sandboxed = assignment.name, why_no_sandbox() is None
    assignment = dataclasses.replace(assignment, sandboxed=sandboxed, environment=course.environment())
    try:
        if reason := shortfall(grade_submission(assignment, reference_submission(course, assignment))):
            raise CourseError(f"{name} was not released. The reference {reason}")
        blank = grade_submission(assignment, as_submission(name, assignment.notebooks[0].as_json()))
    finally:
        close_template()
    if blank.problem:
        raise CourseError(f"{name} was not released. The blank notebook cannot be graded: {blank.problem}")
    for mark in blank.marks:
        if mark.verdict and mark.score:
            earned = f"earns {mark.score:g} of {mark.points:g} on {mark.name}"
            raise CourseError(f"{name} was not released. The blank notebook {earned}.")
