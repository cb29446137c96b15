"""Releasing an instructor's own assignment: nbgrader's steps, taken in memory so that the result can be refused."""

import copy
from contextlib import chdir
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets.utils.importstring import import_item

from bdt_course.classroom.course.files import write_file, write_folder
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.cells import save_cells
from bdt_course.classroom.gradebook.released import stored_notebooks
from bdt_course.classroom.gradebook.stock_view import stock_view
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.bundle import zipped
from bdt_course.classroom.release.leaks import Secret, delimiters, refuse_leaks, solved_cells
from bdt_course.classroom.release.loading import refuse_other_cells, student_owned
from bdt_course.errors import CourseError
from bdt_course.materials import require_chapter
from bdt_course.text.book import read_notebook


def release_own(course: Course, gradebook: Gradebook, name: str) -> Path:
    """Returns the zip. Notebooks and gradebook are as ``nbgrader generate_assignment`` leaves them."""
    source = course.source(name)
    paths = sorted(path for path in source.iterdir() if path.suffix == ".ipynb" and not path.name.startswith("."))
    if not paths:
        raise CourseError(f"{source} has no notebook.")
    released, with_tests = {}, {}
    secrets: list[Secret] = []
    for path in paths:
        master = read_notebook(path)
        if "generated" in master.metadata.get("bdt_course", {}):
            # This is the master of a chapter that has lost one of its two files.
            require_chapter(course.root, name)
        _refuse_unopened_regions(course, path, master)
        released[path], with_tests[path.stem] = _generated(course, name, path, copy.deepcopy(master))
        secrets += solved_cells(master, released[path])
    files = course.support_files(name)
    for file in student_owned(course, name):
        # The one in source/ must pass the tests, so it is the solution. Students get a stub, if release/ has one.
        stub, solution = course.release(name) / file, files.pop(file, None)
        if stub.is_file() and stub.read_bytes() != solution:
            files[file] = stub.read_bytes()
    places = {str(source / file): data for file, data in files.items()}
    refuse_leaks(course, name, secrets, {str(path): book for path, book in released.items()}, places)
    files |= {path.name: nbformat.writes(book).encode() + b"\n" for path, book in released.items()}

    with gradebook.begin():
        _drop_old_notebooks(course, gradebook, name, set(with_tests))
        for title, notebook in with_tests.items():
            save_cells(gradebook, name, notebook, title)
        write_folder(course.release(name), files)
        archive = course.release(name).with_name(f"{name}.zip")
        write_file(archive, zipped(files, name))
    return archive


def _generated(course: Course, name: str, path: Path, notebook: NotebookNode) -> tuple[NotebookNode, NotebookNode]:
    """The notebook as students get it, and as the gradebook stores it, with its hidden tests."""
    converter, with_tests = GenerateAssignment(CourseDirectory(config=course.config), config=course.config), notebook
    place = {"student": ".", "assignment": name, "notebook": path.stem}
    resources = {"metadata": {"name": path.stem, "path": str(path.parent)}, "nbgrader": place}
    try:
        with chdir(course.root):
            for listed in converter.preprocessors:
                step = import_item(listed) if isinstance(listed, str) else listed
                if step is SaveCells:
                    with_tests = copy.deepcopy(notebook)
                else:
                    notebook, resources = step(parent=converter)(notebook, resources)
    except Exception as error:
        raise CourseError(f"{name} was not released. nbgrader cannot generate {path}: {error}") from None
    return notebook, with_tests


def _refuse_unopened_regions(course: Course, path: Path, master: NotebookNode) -> None:
    """Where the first line of a region is misspelt, nbgrader drops its last line and leaves the rest to be seen."""
    for begin, end in delimiters(course):
        for number, cell in enumerate(master.cells, 1):
            replaced_whole = cell.metadata.get("nbgrader", {}).get("solution") and begin not in cell.source
            if "nbgrader" in cell.metadata and not replaced_whole and cell.source.count(end) > cell.source.count(begin):
                raise CourseError(f"Cell {number} of {path} has {end} without {begin}, so students would see it all.")


def _drop_old_notebooks(course: Course, gradebook: Gradebook, name: str, titles: set[str]) -> None:
    stored = {notebook.name: notebook for notebook in stored_notebooks(gradebook, name)}
    if any(notebook.has_submissions for notebook in stored.values()) and (changed := titles ^ stored.keys()):
        raise CourseError(f"{name} has graded submissions, so {min(changed)}.ipynb cannot be added or removed.")
    for title, notebook in stored.items():
        if title in titles:
            refuse_other_cells(course.source(name) / f"{title}.ipynb", notebook, name)
        else:
            with stock_view(gradebook) as stock:
                stock.remove_notebook(title, name)
