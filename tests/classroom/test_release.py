"""Releasing, and an instructor making the course their own."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulate_class
from bdt_course.exercises.key import parse_key
from bdt_course.materials import key_path, notebook_path, solutions_path
from tests.course_tools import AUTOMATIC, CHAPTER, POINTS, TOTAL, bdt, hand_in, marks, place_of, released

NEW_EXERCISE = """
exercise = chapter.function("evidence_of")

@exercise.answer
def by_sum(joint):
    return joint.sum(axis=1)

@exercise.family("any table", points=1.5)
def any_joint(rng):
    return (random_joint(rng, 3, 2),)
"""
BAKERY = 'exercise = chapter.function("bakery_loss")'


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def key_of(course):
    return parse_key(key_path(course, CHAPTER).read_text())


def snapshot(course):
    return {path: path.read_bytes() for part in ("release", "source", ".bdt") for path in (course / part).rglob("*.*")}


def add_exercise(course):
    book = nbformat.read(notebook_path(course, CHAPTER), as_version=4)
    stub, check = "def evidence_of(joint):\n    ...", 'check("evidence_of", evidence_of)'
    book.cells += [new_markdown_cell("### Exercise 1.10 · Evidence"), new_code_cell(stub), new_code_cell(check)]
    nbformat.write(book, notebook_path(course, CHAPTER))
    with solutions_path(course, CHAPTER).open("a") as solutions:
        solutions.write(NEW_EXERCISE)


def test_releasing_again_changes_nothing(course):
    before = snapshot(course)
    bdt(course, "release", CHAPTER)
    assert snapshot(course) == before


def test_text_points_and_exercises_can_be_changed(course):
    add_exercise(course)
    book = nbformat.read(notebook_path(course, CHAPTER), as_version=4)
    place = place_of(book, "split_proof")
    del book.cells[place - 3 : place + 1]
    book.cells[0].source += "\n\nOffice hours are on Friday."
    nbformat.write(book, notebook_path(course, CHAPTER))
    solutions = solutions_path(course, CHAPTER)
    solutions.write_text(re.sub(r"(?s)# Exercise 1\.4\n.*?(?=# Exercise)", "", solutions.read_text()))
    edit(solutions_path(course, CHAPTER), '"square tables", points=0.5', '"square tables", points=4.5')
    bdt(course, "release", CHAPTER)
    text = "\n".join(cell.source for cell in released(course, CHAPTER).cells)
    assert "Friday" in text and "whole table (5 points, " in text and "Evidence (1.5 points)" in text
    assert "split_proof" not in text
    simulate_class(Course(course), CHAPTER, 1)
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    row = marks(course, CHAPTER)["simulated-1"]
    change = 4 + 1.5 - POINTS["split_proof"]
    assert (float(row["score"]), float(row["max_score"])) == (AUTOMATIC + change, TOTAL + change)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import numpy as np", "import numpy as", "line 5: SyntaxError"),
        ("np.argmin(shares, axis=1)", "np.argmax(shares, axis=1)", "best_strategy: the reference fails"),
        ("return joint / evidence", "return bdt.posterior(likelihood, prior)", "earns 0 of 1"),
        ('"bakery_loss"', '"bakery"', "checks bakery_loss, which the solutions lack"),
        ('function("bakery_loss")', 'function("bakery")', "renamed or removed the exercise, do the same to its worked"),
        ("rng.integers(2, 5)", "1 / 0", "ZeroDivisionError"),
        ('needs="A"', 'needs="D"', "split_proof: the steps rest on each other in a circle: B needs D needs B"),
        ('needs="A"', 'needs="Z"', "rests on 'Z', which is not a step"),
        ('"split_proof", points=2', '"split_proof", points=2, wrong={"C": ""}', "step C is in both"),
        ('"split_proof", points=2', '"split_proof", points=2, needs={"z1": ""}', "one capital letter"),
        ("chapter.proof(", "chapter.prove(", "A chapter has no prove. The kinds of exercise are by_hand,"),
        (BAKERY, f"{BAKERY}\nexercise.answer(lambda *given: by_table(*given))", "bakery_loss: an answer's text"),
        (BAKERY, f"{BAKERY}\nexercise.answer(np.vectorize(lambda *given: by_table(*given), 'O'))", "with `def`"),
    ],
)
def test_a_release_that_fails_leaves_the_last_one_whole(course, old, new, message):
    before = snapshot(course)
    edit(solutions_path(course, CHAPTER), old, new)
    error = bdt(course, "release", CHAPTER, ok=False).err
    assert message in error and error.count("\n") == 1
    assert snapshot(course) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"start(\"01_bayes_risk", r"start(\"02_randomized", 'Make it bdt.start("01_bayes_risk")'),
        ("bdt.start(", "print(", 'must call bdt.start("01_bayes_risk")'),
        (r"my_numbers(\"screening", r"my_numbers(\"screen", "the variant of screen, which has none"),
        ("### Exercise 1.2 ", "### Exercise 1.1 ", "has Exercise 1.1 more than once"),
    ],
)
def test_a_notebook_that_would_fail_or_confuse_students_is_refused(course, old, new, message):
    edit(notebook_path(course, CHAPTER), old, new)
    assert message in bdt(course, "release", CHAPTER, ok=False).err


def test_half_a_chapter_is_told_the_name_of_its_other_half(course):
    notebook_path(course, CHAPTER).rename(course / "notebooks/hw1.ipynb")
    assert f"needs notebooks/{CHAPTER}.ipynb" in bdt(course, "release", CHAPTER, ok=False).err
    solutions_path(course, CHAPTER).rename(course / "solutions/hw1.py")
    assert "needs solutions/chhw1.py, which is missing. Rename hw1.py" in bdt(course, "release", "hw1", ok=False).err


def test_solutions_in_another_encoding_are_named(course):
    solutions_path(course, CHAPTER).write_bytes("# Café".encode("cp1252"))
    for command in (["release", CHAPTER], ["grade", CHAPTER], ["exam", "quiz", "1.3"], ["compose", "hw", "1.3"]):
        assert f"ch{CHAPTER}.py is not in UTF-8" in bdt(course, *command, ok=False).err


def test_a_hand_edit_in_source_is_not_overwritten(course):
    master = course / "source" / CHAPTER / f"{CHAPTER}.ipynb"
    edit(master, "What should she do?", "What now?")
    assert "has been edited" in bdt(course, "release", CHAPTER, ok=False).err
    assert "What now?" in master.read_text()


def test_after_grading_a_fix_regrades_and_lists_who_changed(course):
    simulate_class(Course(course), CHAPTER, 2)
    lenient = "def best_strategy(joint, loss):\n    return (joint @ loss).argmin(1)[: 29]"
    hand_in(course, "short", CHAPTER, filled_in(released(course, CHAPTER), {"best_strategy-answer": lenient}))
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    numbers = [variant.given for variant in key_of(course).questions["screening"].pool]
    edit(solutions_path(course, CHAPTER), "random_task(rng, 24, 3, 3)", "random_task(rng, 20, 3, 3)")
    edit(solutions_path(course, CHAPTER), "rng.integers(2, 16) / 100", "rng.integers(20, 40) / 100")
    assert marks(course, CHAPTER)["short"]["status"] == "needs_attention"
    printed = bdt(course, "grade", CHAPTER, "--jobs", 1).out
    assert "short: the mark changed from 0.5 to 1" in printed and printed.count("the mark changed") == 1
    assert [variant.given for variant in key_of(course).questions["screening"].pool] == numbers

    edit(solutions_path(course, CHAPTER), '"split_proof", points=2', '"split_proof", points=0')
    assert (
        f"simulated-1: the mark changed from {AUTOMATIC:g} to {AUTOMATIC - 2:g}"
        in bdt(course, "grade", CHAPTER, "--jobs", 1).out
    )
    add_exercise(course)
    assert "cannot be added or removed" in bdt(course, "release", CHAPTER, ok=False).err


def test_newer_formats_are_refused(course):
    edit(key_path(course, CHAPTER), '{"format":1,', '{"format":2,')
    assert "from a newer bdt-course" in bdt(course, "grade", CHAPTER, ok=False).err
    edit(course / ".bdt/course.json", '"format": 2', '"format": 3')
    assert "course has format 3" in bdt(course, "export", CHAPTER, ok=False).err
