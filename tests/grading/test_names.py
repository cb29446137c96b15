"""Cells are left out of a run by the names that they use, so none may be missed, and few should be spurious."""

import pytest

from bdt_course.grading.assignment import ReleasedNotebook
from bdt_course.grading.names import names_in
from bdt_course.grading.notebook_file import Cell, Notebook
from bdt_course.grading.program import as_it_stands
from bdt_course.grading.pruning import without_idle_text
from bdt_course.grading.reading import read_against


@pytest.mark.parametrize(
    "source",
    [
        "x += 1",
        "del x",
        "try: pass\nexcept Exception:\n    match 1:\n        case 1: x += 1",
        "def f():\n    global x\n    x += 1",
        "def f(y):\n    y += x",
        "def f():\n    x[0] += 1",
        "def f():\n    class C:\n        x += 1",
        "check('x')",
        "bdt.check(name='x', login='ann')",
    ],
)
def test_a_global_that_is_read(source):
    names = names_in(source)
    assert "x" in names.used and not names.opaque


@pytest.mark.parametrize(
    "source", ["def f(x):\n    x += 1\n    del x", "def f(x, y):\n    for _i in y:\n        y += x", "check('x', y)"]
)
def test_no_global_of_that_name_is_read(source):
    assert "x" not in names_in(source).used


def test_a_check_of_a_computed_name_may_read_anything():
    assert names_in("for name in names:\n    check(name)").opaque


@pytest.mark.parametrize(
    ("source", "scratch"),
    [
        ("x = 1\ny = x", True),
        ("y, x = 1, 2\nx += y", True),
        ("x = x + 1", False),
        ("y = x\nx = 1\nx", False),
        ("x += 1\nx = 1\nx", False),
        ("x[0] = 1\nx = 1\nx", False),
        ("if y:\n    x = 1\nx", False),
        ("x = 1\ndef f(): return x\nx", False),
        ("x = 1\nf = lambda: x\nx", False),
        ("x = 1\ndef f():\n    global x\n    x += 1\nx", False),
    ],
)
def test_a_scratch_variable_can_have_no_value_from_another_cell(source, scratch):
    assert ("x" in names_in(source).scratch) == scratch


@pytest.mark.parametrize(
    ("answer", "text_runs"),
    [("x = 2\ny = x", False), ("def f(x):\n    x += 1", False), ("y = x", True), ("x = 2\ndef f(): return x", True)],
)
def test_the_text_runs_only_for_an_answer_that_can_read_it(answer, text_runs):
    text = ["w = 1", "x = [w]", "x.append(2)"]
    cells = [{"cell_type": "code", "source": source, "metadata": {}} for source in [*text, "unrelated = 3"]]
    released = ReleasedNotebook.of("chapter", {"cells": cells, "metadata": {}}, {})
    handed_in = Notebook([Cell("code", source) for source in [answer, *(cell["source"] for cell in cells)]])
    steps = without_idle_text(as_it_stands(read_against(handed_in, released), is_chapter=True).steps)
    assert [step.source for step in steps] == [answer, *text * text_runs]
