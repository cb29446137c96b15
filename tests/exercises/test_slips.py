"""What ``check`` and ``where_i_stand`` say after a slip, in IPython's own shell."""

import json
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from bdt_course.exercises import session
from bdt_course.exercises.leftovers import watch_cells
from bdt_course.exercises.outline import outline_of
from bdt_course.exercises.saved_notebook import find_saved
from tests.chapter_tools import chapter, notebook
from tests.course_tools import CHAPTER

START = f"bdt.start({CHAPTER!r})"
RIGHT = "def posterior_table(p, q): return p * q / (p @ q)[:, None]"
CHECK = 'check("posterior_table")'
BY_HAND = 'screening = {"posterior": 0.5, "partial_risks": [1, 2], "risk": 0.3}'


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs cells, each a text or an (id, text), and returns the last one's value."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    # A shell makes its own module __main__.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    session._sessions.clear()
    watch_cells.cache_clear()
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))

    def run(*cells):
        for cell_id, text in [cell if isinstance(cell, tuple) else (None, cell) for cell in cells]:
            result = shell.run_cell(text, cell_id=cell_id)
        result.raise_error()
        return result.result

    run("import bdt_course as bdt; from bdt_course import check, my_numbers")
    yield run
    InteractiveShell.clear_instance()
    watch_cells.cache_clear()


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([RIGHT], "Run the set-up cell"),
        ([START], "Nothing is named posterior_table"),
        ([START, ("a", RIGHT), ("a", RIGHT.replace("_table", ""))], "no longer does"),
        ([START, RIGHT, RIGHT.replace("):", ")")], "stopped with SyntaxError"),
        ([START, RIGHT, f"import not_installed\n{RIGHT}"], "stopped with ModuleNotFoundError"),
    ],
)
def test_a_missing_or_left_over_answer_gets_a_card_and_no_marks(run, cells, words):
    card = run(*cells, CHECK)
    assert words in str(card) and repr(card) == "0.0"
    assert run(START, RIGHT, CHECK).verdict.state == "judged"


@pytest.mark.parametrize(
    "cells",
    [
        [f"{RIGHT}\n1 / 0"],
        [("a", RIGHT), ("b", RIGHT.replace("_table", ""))],
        [("a", RIGHT), ("b", RIGHT), ("a", "pass")],
        [("a", RIGHT), ("a", f"if True:\n    {RIGHT}")],
        [RIGHT, "def posterior_table(", f"{RIGHT}\nassert {CHECK}.verdict.score\n"],
    ],
)
def test_an_answer_that_is_as_its_cell_shows_is_judged(run, cells):
    for check in (CHECK, 'check("posterior_table", posterior_table)'):
        verdict = run(START, *cells, check).verdict
        assert verdict.score == verdict.points > 0


def test_a_changed_login_is_named_until_the_answer_is_reworked(run):
    numbers, check = 'my_numbers("screening", login)', 'check("screening")'
    assert "<code>ann</code>" in run(START, "login = 'Ann'", numbers)._repr_html_()
    card = run(BY_HAND, check, START, "login = 'bob'", numbers, BY_HAND, check)
    assert "under the login ann" in str(card) and "for the login bob" in str(card)
    assert "ann" not in run(BY_HAND.replace("0.5", "0.6"), check).warning


def test_an_answer_to_the_public_version_is_pointed_out_once_there_is_a_login(run):
    numbers, check = 'my_numbers("screening", login)', 'check("screening")'
    assert not run(START, "login = ''", numbers, "screening = {'risk': ...}", check, "login = 'ann'", check).warning
    assert "public version" in run(BY_HAND, check).warning
    assert not run(numbers, BY_HAND.replace("0.5", "0.6"), check).warning


def test_what_an_answer_prints_goes_into_its_card_as_text(run, capsys):
    card = run(START, "def posterior_table(p, q): print('<b>' * 9)", f"card = {CHECK}", "[card]")[0]
    html = card._repr_html_()
    assert (
        html.index("Printing is not returning") < html.index("&lt;b&gt;") and "<b>" * 9 not in capsys.readouterr().out
    )


def test_the_standing_follows_the_last_check_and_never_an_outdated_one(run):
    def first_row(*cells):
        return run(*cells, "bdt.where_i_stand()").rows[0].words

    assert first_row(START) == "not checked: run its cells"
    assert first_row(RIGHT) == "passed"
    assert first_row("def posterior_table(p, q): return p") == "not checked: it has changed, so run its check again"
    assert first_row(CHECK) == "not passed"
    right = chapter(CHAPTER).exercises["screening"].right_answers(session._question("screening"), "me")[0]
    standing = run("login = 'me'", right, "screening['risk'] *= 2", "bdt.where_i_stand()")
    assert standing.rows[2].state == "part passed" and standing.total.startswith(f"{standing.rows[2].score:g} of")
    assert standing.rows[-1].state == "cannot be seen" and "only in a saved notebook" in repr(standing)


HELPER, WITH_HELPER = "def one(): return 1", f"{RIGHT} * one()"


@pytest.mark.parametrize(
    ("saved", "stale"),
    [
        ([HELPER, WITH_HELPER, "p = 2", "bdt.where_i_stand()", RIGHT], None),
        ([HELPER, RIGHT, WITH_HELPER], None),
        ([WITH_HELPER], "one"),
        ([HELPER.replace("1", "2"), WITH_HELPER], "one"),
        ([HELPER, WITH_HELPER, RIGHT], "posterior_table"),
        ([HELPER], "posterior_table"),
    ],
)
def test_the_standing_promises_no_points_for_code_that_the_saved_file_lacks(run, tmp_path, saved, stale):
    cells = [{"cell_type": "code", "source": text, "metadata": {}} for text in [START, *saved]]
    cells.append({"cell_type": "markdown", "source": WITH_HELPER, "metadata": {}})
    (tmp_path / "mine.ipynb").write_text(json.dumps({"cells": cells}))
    standing = run(START, HELPER, "p = 1", WITH_HELPER, CHECK, "bdt.where_i_stand()")
    row = standing.rows[0]
    assert (row.score, "Restart Kernel" in repr(standing)) == ((None, True) if stale else (1, False))
    assert f"set {stale} as" in row.words if stale else row.words == "passed"


def test_an_overwritten_np_is_named_only_when_it_is_the_cause(run):
    answer = "def posterior_table(p, q): return np.sum({})"
    assert "np is no longer numpy" in str(run(START, "np = 0.3", answer.format("p"), CHECK))
    assert "no longer numpy" not in str(run("import numpy as np", answer.format("list(p).sum()"), CHECK))


def test_a_value_that_is_only_rounded_too_far_is_told_so(run):
    # The first practice set: 0.08 / 0.35 = 0.2286, risks of 9.143 and 1.543, and 0.02 * 40 + 0.27 * 2.
    practise = 'bdt.practice("screening", {{"posterior": 0.229, "partial_risks": [9.14, {}], "risk": 1.34}})'.format
    rounded, wrong = (run(START, practise(value)).verdict for value in (1.5, 1.6))
    assert "rounded too far" in rounded.parts[1].remark and not rounded.self_checks
    assert wrong.parts[1].remark == "this value is wrong" and rounded.score == wrong.score == 2


def test_a_written_answer_is_read_only_from_a_file_that_can_be_told_from_the_others(tmp_path, monkeypatch):
    book = notebook(CHAPTER)
    entry = outline_of(book.cells)["what_is_left_out"]
    for name in ("first", "second"):
        (tmp_path / f"{name}.ipynb").write_text(json.dumps(book).replace("YOUR ANSWER HERE", name))
    (tmp_path / "damaged.ipynb").write_text("{")
    for started_for, answer in [("renamed.ipynb", None), ("work/second.ipynb", "second")]:
        monkeypatch.setenv("JPY_SESSION_NAME", started_for)
        assert find_saved(tmp_path, CHAPTER).answer("what_is_left_out", entry) == answer
