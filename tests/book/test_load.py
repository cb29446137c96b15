"""The estimate of how long a chapter takes."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bdt_course.exercises.authoring import Chapter
from bdt_course.text.passages import EXPLORER_PROMPT, SKIP_MARK
from book.load import Load, chapter_load


def exercise(name, mark=""):
    statement = new_markdown_cell(f"### Exercise 9.9 · Title\n\n{mark}\n\nThese words are not counted.")
    return [statement, new_code_cell("check()", metadata={"nbgrader": {"grade": True, "grade_id": name}})]


def test_a_skipped_section_takes_its_subsections_and_exercises_out_of_the_core():
    cells = [
        new_markdown_cell(f'## Core\n\n<div class="alert">\n\n{EXPLORER_PROMPT}\n\n</div>'),
        *exercise("kept"),
        *exercise("marked", SKIP_MARK),
        new_markdown_cell(f"Core again.\n\n## Extra\n\n{SKIP_MARK}\n\n### Within\n\n{EXPLORER_PROMPT}"),
        *exercise("within"),
        new_markdown_cell(f"## Core\n\n### Aside\n\n{SKIP_MARK}"),
        *exercise("aside"),
        new_markdown_cell("### Core"),
        *exercise("last"),
    ]
    minutes = {"kept": 1, "marked": 2, "within": 4, "aside": 8, "last": 16}
    core, full = chapter_load(new_notebook(cells=cells), Chapter("09_toy", minutes=minutes))
    assert (core, full) == (Load(11, 1, 17), Load(32, 2, 31))


def test_the_formula_and_its_rounding():
    assert Load(words=6000, explorers=3, exercise_minutes=79).minutes == 194
    assert [Load(exercise_minutes=minutes).hours for minutes in (164, 165, 194, 195)] == [2.5, 3, 3, 3.5]
