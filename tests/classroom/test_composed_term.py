"""The homework of docs/composing.md, with its own exercises, from the release to the export."""

import re
import shutil

import nbformat
import pytest

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.marking.desk import Desk
from bdt_course.classroom.marking.view import View
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulate_class, simulated_answers
from bdt_course.exercises.key import read_key
from bdt_course.materials import key_path, list_path, notebook_path, solutions_path
from tests.chapter_tools import ROOT
from tests.course_tools import CHAPTER, bdt, cell_scores, hand_in, marks, nbgrader, released
from tests.lms_tools import class_list, read_list, read_table, saved, simulated_class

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


def test_grading_reads_no_chapter_but_those_of_its_exercises(graded):
    for other in ("02_randomized_strategies", "10_squared_loss"):
        notebook_path(graded, other).write_text("<<<<<<< yours")
        solutions_path(graded, other).write_bytes(b"\xff")
    shutil.rmtree(graded / "autograded/simulated-3")
    assert "Graded 1 submission." in bdt(graded, "grade", "hw1", "--jobs", "1").out
    assert scores(graded) == [ALL_RIGHT, "0", "6.5"] and not bdt(graded, "export").err


@pytest.mark.parametrize("broken", ["assignments/hw1.txt", "notebooks/08_reject_option.ipynb"])
def test_a_half_finished_edit_does_not_hold_up_the_marks(graded, broken):
    before = bdt(graded, "export", "hw1").out, bdt(graded, "export").out
    (graded / broken).write_text("1.3 three points")
    after = bdt(graded, "export", "hw1"), bdt(graded, "export")
    assert tuple(each.out for each in after) == before
    assert all("hw1 follow its last release" in each.err and broken in each.err for each in after)
    assert broken in bdt(graded, "grade", "hw1", ok=False).err


def test_a_download_is_collected_marked_and_exported(graded):
    answers = simulated_answers(read_key(key_path(graded, "hw1")), "sim_0003", skill=1)
    notebook = nbformat.writes(filled_in(released(graded, "hw1"), answers))
    read_list(graded, class_list("canvas", simulated_class(3)))
    bdt(graded, "collect", "hw1", saved(graded.parent / "download.zip", {"student3_5021_1_hw1.ipynb": notebook}))
    bdt(graded, "grade", "hw1", "--jobs", "1")
    with open_gradebook(Course(graded)) as gradebook:
        view = View(Desk(Course(graded), gradebook, "hw1"))
        for _ in range(3):
            view.form.points.value = "1.5"
            view.save.click()
    bdt(graded, "export", "hw1", "--format", "canvas")
    assert [row["hw1"] for row in read_table(graded / "export/hw1-canvas.csv")] == ["9.5", "9"]


def test_solutions_wait_for_an_exam_that_they_would_answer(released_course, tmp_path):
    folder = shutil.copytree(released_course, tmp_path / "course")
    bdt(folder, "due", CHAPTER, "2020-01-01 12:00")
    assert "leaves out 1.4, 1.9 until" in bdt(folder, "exam", "midterm", "1.3", "1.4", "1.9").out
    said, page = bdt(folder, "solutions", CHAPTER).out, folder / f"export/{CHAPTER}-solutions.html"
    assert re.findall(r"Left out: Exercise (\S+) .* exam midterm --sat", said) in (["1.4", "1.9"], ["1.9", "1.4"])
    assert page.read_text().count("not out yet") == 2
    assert "There are: midterm" in bdt(folder, "exam", "mid", "--sat", ok=False).err
    bdt(folder, "exam", "midterm", "--sat")
    assert "Left out" not in bdt(folder, "solutions", CHAPTER).out and "not out yet" not in page.read_text()
    said = bdt(folder, "exam", "final", "1.3", "1.9").out
    assert re.findall(r"Students have the solution of Exercise (\S+),", said) == ["1.9"]
