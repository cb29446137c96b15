"""The homework of docs/composing.md, with its own exercises, from the release to the export."""

import re
import shutil

import nbformat
import pytest

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulate_class, simulated_answers
from bdt_course.exercises.key import read_key
from bdt_course.materials import key_path, list_path, notebook_path, solutions_path
from tests.chapter_tools import ROOT
from tests.course_tools import CHAPTER, bdt, cell_scores, hand_in, marks, nbgrader, released

PAGE = (ROOT / "docs/composing.md").read_text()
# 2.5 for Exercise 8.5, 3 for Exercise 1.3 and 2 for the coin.
ALL_RIGHT = "7.5"


@pytest.fixture(scope="module")
def handed_in(released_course, tmp_path_factory):
    folder = shutil.copytree(released_course, tmp_path_factory.mktemp("composed") / "course")
    for part in ("notebooks", "solutions"):
        shutil.copytree(ROOT / part, folder / part, dirs_exist_ok=True)
    bdt(folder, "compose", "hw1", "1.3")
    for name, code in re.findall(r"(?s)as `(assignments/\w+\.py)`:\n\n```python\n(.*?)```", PAGE):
        (folder / name).write_text(code)
    list_path(folder, "hw1").write_text(re.search(r"(?s)```text\n(.*?)```", PAGE)[1])
    bdt(folder, "release", "hw1")
    simulate_class(Course(folder), "hw1", 2)
    answers = simulated_answers(read_key(key_path(folder, "hw1")), "simulated-3", skill=1)
    answers["screening-answer"] += '\nscreening["risk"] = 99'
    hand_in(folder, "simulated-3", "hw1", filled_in(released(folder, "hw1"), answers))
    return folder


@pytest.fixture(scope="module")
def graded_once(handed_in, tmp_path_factory):
    folder = shutil.copytree(handed_in, tmp_path_factory.mktemp("graded") / "course")
    bdt(folder, "grade", "hw1", "--jobs", "1")
    return folder


@pytest.fixture
def graded(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "course")


def scores(folder):
    return [row["score"] for row in marks(folder, "hw1").values()]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_students_see_the_list_in_order_with_what_it_leans_on(handed_in):
    text = "\n".join(cell.source for cell in released(handed_in, "hw1").cells)
    assert re.findall(r"(?m)^## Exercise (\S+) · .*\((\S+) points", text) == [
        ("8.5", "2.5"),
        ("1.3", "3"),
        ("A", "2"),
        ("B", "2"),
    ]
    assert "You may work in pairs." in text
    assert text.index("**Theorem 1.3") < text.index("## Exercise B")
    assert "min(heads" not in text


def test_stock_nbgrader_gives_the_same_marks(handed_in, graded, tmp_path):
    stock = shutil.copytree(handed_in, tmp_path / "stock")
    nbgrader(stock, "autograde", "hw1", "--student", "simulated-3")
    ours = {cell: score for cell, score in cell_scores(graded, "hw1").items() if cell[0] == "simulated-3"}
    assert cell_scores(stock, "hw1") == ours
    assert scores(graded) == [ALL_RIGHT, "0", "6.5"]
    bdt(graded, "report", "hw1")
    assert "Exercise A · A bent coin" in (graded / "hw1-report.html").read_text()


def test_new_weights_and_a_new_order_after_the_deadline(graded):
    list_path(graded, "hw1").write_text("why.py 4 points\ncoin.py 0 points\n1.3 6 points\n8.5\n")
    bdt(graded, "grade", "hw1", "--jobs", "1")
    assert scores(graded) == ["11", "0", "9"]
    assert {row["status"] for row in marks(graded, "hw1").values()} <= {"needs_marking", "graded"}
    list_path(graded, "hw1").write_text("1.3\n")
    assert "cannot be added or removed" in bdt(graded, "grade", "hw1", ok=False).err


def test_a_fix_to_a_chapters_solutions_is_graded_and_its_other_text_may_change(graded):
    before = marks(graded, "hw1")
    text = nbformat.read(notebook_path(graded, CHAPTER), as_version=4)
    text.cells[0].source += "\n\nOne more sentence."
    nbformat.write(text, notebook_path(graded, CHAPTER))
    edit(solutions_path(graded, "10_squared_loss"), "chapter = ", "chapter  = ")
    assert marks(graded, "hw1") == before
    edit(solutions_path(graded, CHAPTER), '"partial_risks": 1, "risk": 1}', '"partial_risks": 1, "risk": 2}')
    bdt(graded, "grade", "hw1", "--jobs", "1")
    assert scores(graded) == ["8.5", "0", "6.5"]


def test_its_solutions_are_posted_in_the_order_of_the_list(graded):
    bdt(graded, "due", "hw1", "2020-01-01 12:00")
    page = re.search(r"\S+\.html", bdt(graded, "solutions", "hw1").out)[0]
    assert re.findall(r"Call the likelier side|Look at one observation", (graded / page).read_text()) == [
        "Call the likelier side",
        "Look at one observation",
    ]


def test_the_release_is_closed(graded):
    for part in ("assignments", "notebooks", "solutions"):
        shutil.rmtree(graded / part)
    bdt(graded, "grade", "hw1", "--force", "--jobs", "1")
    assert scores(graded) == [ALL_RIGHT, "0", "6.5"]
