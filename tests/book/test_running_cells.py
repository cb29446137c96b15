"""A cell is run after what it depends on, and gives what running every cell in order would."""

import sys

import pytest

from bdt_course.errors import CourseError
from book.bdt_page import stored_data
from book.bdt_page.running import Cells
from book.scripts import fetch_packages


def last_of(*sources, answers=()):
    cells = {str(place): source for place, source in enumerate(sources)}
    return Cells(cells, answers).run(str(len(sources) - 1), {})


@pytest.mark.parametrize(
    "cells",
    [
        ["x = 1", "y = x + 1", "x = 10", "x, y"],
        ["def f():\n    return later", "later = 3", "f()"],
        ["rows = []", "for n in range(3):\n    rows.append(n)", "rows"],
        ["import numpy as np\ntable = np.ones((2, 2))", "np.fill_diagonal(table, 0)", "table[0, 1] = 5", "table"],
        ["import numpy as np\nrng = np.random.default_rng(0)", "print(rng.random())", "rng.random()"],
        ["total = 1", "total += 2", "total"],
    ],
)
def test_a_cell_gives_what_running_all_gives(cells):
    exec("\n".join(cells[:-1]), names := {})
    assert last_of(*cells).output == f"{eval(cells[-1], names)!r}\n"


def test_what_it_does_not_depend_on_is_not_run(tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    run = last_of("x = [1]", f"y = x\n{touch}", "if True print(", f"def f(x):\n    {touch}\nf(x)", "x", answers={"3"})
    assert (run.output, run.error) == ("[1]\n", "") and not (tmp_path / "ran").exists()


def test_an_earlier_failure_is_named_and_no_older_value_stands_in():
    run = last_of("x = 1", "x = 1 / 0", "y = x", "print('begun')\ny")
    assert run.output == "begun\n"
    assert all(words in run.error for words in ("needs y, from an earlier cell", "x = 1 / 0", "ZeroDivisionError"))


def test_a_models_stored_result_serves_only_while_all_that_made_it_is_unchanged(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.setattr(stored_data, "_texts", lambda: {"fit:2": '{"posterior": 0.25}'})
    cells = Cells({"data": "data = 1", "fit": "from sklearn import fit\nposterior = fit(data)", "use": "posterior"}, ())
    assert cells.run("use", {"data": "other = 2\ndata = 1"}).output == "0.25\n"
    assert cells.run("use", {"data": "data = 2"}).needs == "scikit-learn"


def test_endless_printing_is_cut():
    assert len(last_of("for n in range(100_000):\n    print(n)").output) < 21_000


def test_without_npm_the_build_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CourseError, match=r"needs npm.*Install Node\.js"):
        fetch_packages()
