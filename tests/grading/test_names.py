"""Cells are left out of a run by the names that they use, so none may be missed, and few should be spurious."""

import pytest

from bdt_course.grading.names import names_in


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
