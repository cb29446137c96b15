"""A whole term, with a tiny chapter, as a list of steps: every command that writes, and a marker's save."""

import shlex
from datetime import datetime

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bdt_course import materials
from bdt_course.classroom import creation
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.marking.desk import Desk
from bdt_course.classroom.release import bundle, publishing
from bdt_course.classroom.results import publication
from bdt_course.errors import CourseError
from tests.course_tools import Ran, bdt, graded_cell
from tests.lms_tools import class_list, saved, simulated_class, tiny_homework

SOLUTIONS = """
from bdt_course.exercises.authoring import Chapter

chapter = Chapter("tiny")
exercise = chapter.function("double")


@exercise.answer
def double(x):
    return 2 * x


@exercise.mistake("That is a square.")
def square(x):
    return x * x


@exercise.family("Numbers", 4, cases=2)
def numbers(rng):
    return (float(rng.uniform(3, 9)),)


chapter.written("why", model_answer="The secret reason.", rubric=[(1, "States it."), (2, "Proves it.")])
"""
STUDENTS = simulated_class(4)


def notebook(double="...", why="Your answer."):
    cells = [
        graded_cell("setup", 'import bdt_course as bdt\nfrom bdt_course import check\n\nbdt.start("tiny")'),
        new_markdown_cell("### Exercise 1.1 · Twice"),
        new_code_cell(f"def double(x):\n    return {double}"),
        new_code_cell('check("double", double)'),
        new_markdown_cell("### Exercise 1.2 · Why"),
        graded_cell("why", why, markdown=True, solution=True, points=3),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def use_tiny_materials(monkeypatch, folder):
    """Also fixes the secret and the time, so that two courses are alike."""
    for path, text in ((materials.notebook_path, notebook()), (materials.solutions_path, SOLUTIONS)):
        path(folder, "tiny").parent.mkdir(parents=True)
        path(folder, "tiny").write_text(text, encoding="utf-8")
    for module in (materials, creation):
        monkeypatch.setattr(module, "materials_root", lambda: folder)
    # A hundred files of the package would each be one more write of the same kind.
    for module in (bundle, publishing):
        monkeypatch.setattr(module, "package_files", lambda *_: {"data/readings.csv": b"1, 2"})
    monkeypatch.setattr(publication, "now", lambda: datetime(2030, 3, 1))
    monkeypatch.setattr(creation, "secrets", type("Fixed", (), {"token_hex": lambda size: "ab" * size}))


def _downloads(place):
    def upload(each, double, attempt=1):
        name = f"simulated_{each.account}_{each.account}{attempt}_tiny.ipynb"
        return {name: notebook(double, f"The simulated reason of {each.login}.")}

    (place / "course/source/tiny/.ipynb_checkpoints").mkdir()
    (place / "course/source/tiny/.ipynb_checkpoints/tiny-checkpoint.ipynb").write_text("The secret reason.")
    saved(place / "first.zip", upload(STUDENTS[0], "x + x") | upload(STUDENTS[1], "x * x"))
    saved(place / "second.zip", upload(STUDENTS[1], "__import__('absent_package')", attempt=2))
    saved(place / "mailed.zip", {"stranger/tiny.ipynb": notebook("x * 2")})
    (place / "course/source/hw").mkdir()
    nbformat.write(tiny_homework(why="The secret reason."), place / "course/source/hw/hw.ipynb")
    saved(place / "class.csv", class_list("canvas", STUDENTS))


def _mark(place):
    course = Course(place / "course")
    with open_gradebook(course) as gradebook:
        desk, student = Desk(course, gradebook, "tiny"), f"canvas-{STUDENTS[0].account}"
        desk.save(desk.sheet(desk.questions[0], student), 1, "A simulated comment.", ["States it."])
        desk.update_feedback(student)


def _reweigh(place):
    (place / "course/solutions/chtiny.py").write_text(SOLUTIONS.replace("(1, ", "(1.5, "))


# What the instructor does without bdt.
BY_HAND = {"download": _downloads, "reweigh": _reweigh}
TERM = {
    "init": "init course",
    "download": None,
    "timezone": "timezone America/New_York",
    "release": "release tiny --due '2030-01-31 23:59'",
    "compose": "compose short 1.2",
    "release-own": "release hw",
    "collect": "collect tiny ../first.zip",
    "collect-mail": "collect tiny ../mailed.zip",
    "grade": "grade tiny --jobs 1",
    "mark": _mark,
    "roster": "roster ../class.csv",
    "link": "link stranger sim_0003",
    "collect-again": "collect tiny ../second.zip",
    "grade-again": "grade tiny --jobs 1",
    "accept": "accept tiny sim_0002",
    "handed-in": "handed-in tiny sim_0001 2030-02-02 10:00",
    "late-policy": "late-policy 10%/day",
    "extend": "extend tiny sim_0001 1day",
    "due": "due tiny 2030-01-30 23:59",
    "adjust": "adjust tiny sim_0001 -0.5 --reason 'A simulated reason.'",
    "group": "group tiny sim_0003 sim_0004",
    "reweigh": None,
    "rescore": "grade tiny --jobs 1",
    "solutions": "solutions tiny --anyway",
    "export": "export tiny -o ../marks.csv",
    "export-canvas": "export tiny --format canvas --column hw0",
    "report": "report tiny",
    "exam": "exam final 1.2 --versions 2",
    "new-term": "new-term ../next",
    "forget": "forget sim_0002 --yes",
    "demo": "demo demo --students 2 --chapter tiny",
}


def take(step, place, ok=True):
    """Take one step of the term, whose course is in ``place``."""
    if step in BY_HAND:
        BY_HAND[step](place)
    elif callable(TERM[step]):
        try:
            TERM[step](place)
        except (CourseError, OSError) as error:
            if ok:
                raise
            return Ran(1, "", str(error))
    else:
        return bdt(place if step in ("init", "demo") else place / "course", *shlex.split(TERM[step]), ok=ok)
    return Ran(0, "", "")
