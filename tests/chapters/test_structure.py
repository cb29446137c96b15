"""What the syllabus promises of every chapter."""

import ast
import inspect
import re

import pytest

from bdt_course.classroom.release.assembly import student_notebook
from bdt_course.exercises.kinds.by_hand import HandExercise
from bdt_course.exercises.kinds.function import FunctionExercise
from bdt_course.figures.explorer import Explorer
from bdt_course.text.passages import SKIP_MARK
from book.load import chapter_load
from tests.chapter_tools import CHAPTERS, ROOT, chapter, notebook, run_text

pytestmark = pytest.mark.parametrize("chapter_id", CHAPTERS)


def test_the_notebook_agrees_with_its_solutions_and_has_no_outputs(chapter_id):
    assert student_notebook(notebook(chapter_id), chapter(chapter_id).outline()) == notebook(chapter_id)


def test_the_mix_of_exercises(chapter_id):
    exercises, written = (
        chapter(chapter_id).exercises.values(),
        chapter(chapter_id).written_questions.values(),
    )
    assert len(exercises) >= 5 and len({type(exercise) for exercise in exercises}) > 1
    assert written and all(question.model_answer and len(question.rubric) > 1 for question in written)
    warm_ups = [exercise for exercise in exercises if isinstance(exercise, FunctionExercise) and exercise.warm_up]
    assert len(warm_ups) <= 3 and all(exercise.points == 1 for exercise in warm_ups)
    text = "".join(cell.source for cell in notebook(chapter_id).cells)
    assert text.count("This is a warm-up: write it without any function of `bdt`.") == len(warm_ups)


def test_exercises_are_numbered_in_order(chapter_id):
    text = "\n".join(cell.source for cell in notebook(chapter_id).cells)
    count = len(chapter(chapter_id).exercises) + len(chapter(chapter_id).written_questions)
    expected = [f"{int(chapter_id[:2])}.{number + 1}" for number in range(count)]
    heading = r"^### Exercise (\S+) · .* \([\d.]+ points?, about \d+ minutes\)$"
    assert re.findall(heading, text, re.MULTILINE) == expected


def test_stubs_have_the_signatures_that_are_called(chapter_id):
    names, _ = run_text(chapter_id)
    for name, exercise in chapter(chapter_id).exercises.items():
        if isinstance(exercise, FunctionExercise):
            assert inspect.signature(names[name]) == inspect.signature(exercise.right[0])


def test_the_text_does_not_depend_on_the_answers(chapter_id):
    for cell in notebook(chapter_id).cells:
        if cell.cell_type == "code" and "nbgrader" not in cell.metadata:
            used = {node.id for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Name)}
            assert not used & chapter(chapter_id).exercises.keys(), cell.source


def test_every_graded_exercise_has_minutes_and_a_worked_solution(chapter_id):
    solutions = chapter(chapter_id)
    names = {*solutions.exercises, *solutions.written_questions}
    assert set(solutions.minutes) == names
    assert [name for name in names if len(solutions.ideas[name].split()) < 10] == []
    assert [e.name for e in solutions.exercises.values() if isinstance(e, HandExercise) and not e.work] == []


def test_the_estimate_sees_every_skip_mark_and_every_explorer(chapter_id):
    text = "\n\n".join(cell.source for cell in notebook(chapter_id).cells if cell.cell_type == "markdown")
    marks = re.findall(rf"^##+ .*\n\n?{re.escape(SKIP_MARK)} (?:section|exercise)\.\*$", text, re.MULTILINE)
    assert len(marks) == text.count("*A first reading")
    _, full = chapter_load(notebook(chapter_id), chapter(chapter_id))
    assert full.explorers == sum(isinstance(shown, Explorer) for shown in run_text(chapter_id)[1])


def test_the_core_takes_about_three_hours(chapter_id):
    core, _ = chapter_load(notebook(chapter_id), chapter(chapter_id))
    assert 2.5 <= core.hours <= 3.5, str(core)


def test_the_syllabus_has_the_points_and_the_hours(chapter_id):
    """The last four columns of a chapter's row: its points, those that are written, its core and its full hours."""
    solutions = chapter(chapter_id)
    written = sum(question.points for question in solutions.written_questions.values())
    points = written + sum(exercise.points for exercise in solutions.exercises.values())
    core, full = chapter_load(notebook(chapter_id), solutions)
    lines = (ROOT / "docs/syllabus.md").read_text(encoding="utf-8").splitlines()
    rows = [line.replace("|", " ").split()[-4:] for line in lines if line.startswith(f"| `{chapter_id}` |")]
    assert rows == [[f"{figure:g}" for figure in (points, written, core.hours, full.hours)]]
