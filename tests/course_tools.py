"""Course folders and submissions for tests to work on."""

import copy
import csv
import io
import json
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.release.assembly import answer_id
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.cli import main
from tests.chapter_tools import chapter

CHAPTER = "01_bayes_risk"
POINTS = {name: exercise.points for name, exercise in chapter(CHAPTER).exercises.items()}
# What right answers earn before a person has marked the written one, and the most that the chapter can earn.
AUTOMATIC = sum(POINTS.values())
TOTAL = AUTOMATIC + sum(question.points for question in chapter(CHAPTER).written_questions.values())
ALL_RIGHT = f"{AUTOMATIC:g}"


@dataclass
class Ran:
    code: int
    out: str
    err: str


def bdt(folder, *arguments, ok=True):
    """Run a command as the user types it, but in this process, which has already paid for importing nbgrader."""
    out, err, before, code = io.StringIO(), io.StringIO(), sys.argv, 0
    sys.argv = ["bdt", *map(str, arguments)]
    try:
        with chdir(folder), redirect_stdout(out), redirect_stderr(err):
            main()
    except SystemExit as stop:
        code = stop.code
    finally:
        sys.argv = before
    assert ok is None or (code == 0) == ok, out.getvalue() + err.getvalue()
    return Ran(code, out.getvalue(), err.getvalue())


def nbgrader(folder, *arguments):
    with tempfile.TemporaryDirectory() as sockets:
        # Another test can take a TCP port between its choice and the kernel's start.
        private = ["--KernelManager.transport=ipc", f"--KernelManager.ip={sockets}/kernel"]
        command = [sys.executable, "-m", "nbgrader", *arguments, *(private if arguments[0] == "autograde" else [])]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]
    return run.stdout


def marks(folder, assignment):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(bdt(folder, "export", assignment).out))}


def stock_gradebook(folder):
    return Gradebook(f"sqlite:///{folder}/gradebook.db", Course(folder).layout.course_id or "default_course")


def cell_scores(folder, assignment):
    """Automatic scores by (student, notebook, cell), read with nbgrader's own API."""
    with stock_gradebook(folder) as gradebook:
        return {
            (submission.student_id, notebook.name, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions(assignment)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def released(folder, assignment, name=None):
    return nbformat.read(folder / "release" / assignment / f"{name or assignment}.ipynb", as_version=4)


def as_own_work(notebook, key, student, author="ann"):
    """A copy, with the student's login in place of a perfect simulated author's, and the answers that go with it."""
    notebook = copy.deepcopy(notebook)
    old, new = (simulated_answers(key, login, skill=1) for login in (author, student))
    for name in ["login", *(answer_id(name) for name, question in key.questions.items() if question.givens)]:
        for cell in notebook.cells:
            cell.source = cell.source.replace(old[name], new[name])
    return notebook


def hand_in(folder, student, assignment, notebook, name=None):
    path = folder / "submitted" / student / assignment / (name or f"{assignment}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode())
    return path


def place_of(notebook, grade_id):
    return [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells].index(grade_id)


def with_cell(notebook, before, source):
    """A copy with a code cell of the student's own above the cell ``before``."""
    notebook = copy.deepcopy(notebook)
    notebook.cells.insert(place_of(notebook, before), new_code_cell(source))
    return notebook


def named_cells(text):
    """Pieces of code by name, from a text in which each follows a line ``## name``."""
    return dict(piece.strip().split("\n", 1) for piece in text.split("\n## ")[1:])


def graded_cell(grade_id, source, markdown=False, **flags):
    role = {"grade": "points" in flags, "locked": "solution" not in flags, "solution": False, "task": False}
    metadata = {"nbgrader": {**role, "grade_id": grade_id, "schema_version": 3, **flags}}
    return (new_markdown_cell if markdown else new_code_cell)(source, metadata=metadata)


def _solution(header, body):
    return f"{header}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def _hidden(lines):
    return f"\n### BEGIN HIDDEN TESTS\n{lines}\n### END HIDDEN TESTS"


RIGHT = {
    "double": "def double(x):\n    return x + x",
    "spread": "def spread(v):\n    return np.max(v) - np.min(v)",
    "parity": "def parity(n):\n    return n % 2",
    "why": "Since $a<b$, it holds.",
}
WRONG = {
    "double": "def double(x):\n    return 1",
    "spread": "def spread(v):\n    return -1",
    "parity": "def parity(n):\n    return 7",
}


def homework():
    """An instructor's own assignment: tests worth 1, 2 and 4 (partial credit), and a written answer worth 3."""
    cells = [
        new_markdown_cell("# Homework"),
        graded_cell("setup", "import numpy as np"),
        new_markdown_cell("Write `double`."),
        graded_cell("double", _solution("def double(x):", "return 2 * x"), solution=True),
        graded_cell("test_double", "assert double(2) == 4" + _hidden("assert double(-4321) == -8642"), points=1),
        graded_cell("spread", _solution("def spread(v):", "return np.ptp(v)"), solution=True),
        graded_cell("test_spread", "np.testing.assert_equal(spread([1, 4]), 3)", points=2),
        graded_cell("parity", _solution("def parity(n):", "return n & 1"), solution=True),
        graded_cell("test_parity", "n = 2 * (parity(3) == 1)" + _hidden("n += 2 * (parity(8) == 0)") + "\nn", points=4),
        new_markdown_cell("Explain why it holds."),
        graded_cell("why", "A model answer.", markdown=True, solution=True, points=3),
        new_markdown_cell("That is the end."),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def own_course(folder, source=None, config="c.Execute.timeout = 1"):
    """A plain nbgrader course, which ``bdt init`` has never touched, with the assignment ``hw``."""
    (folder / "source/hw").mkdir(parents=True, exist_ok=True)
    (folder / "nbgrader_config.py").write_text(f"c = get_config()\n{config}\n")
    nbformat.write(source or homework(), folder / "source/hw/hw.ipynb")
    generate(folder, "hw")
    return folder


def generate(folder, assignment):
    course = Course(folder)
    layout = CourseDirectory(config=course.config, assignment_id=assignment)
    with open_gradebook(course), chdir(folder):
        GenerateAssignment(layout, config=course.config, force=True).start()
