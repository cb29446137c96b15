"""On generated assert assignments, our marks differ from stock nbgrader's only as the table in docs/grading.md says.

Set ASSIGNMENTS to try more than the quick sample.
"""

import json
import os
import random
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bdt_course.classroom.release.assembly import filled_in
from tests.course_tools import (
    bdt,
    cell_scores,
    graded_cell,
    hand_in,
    homework,
    marks,
    named_cells,
    nbgrader,
    own_course,
    released,
    with_cell,
)
from tests.grading import honest_edits
from tests.grading.test_as_in_jupyter import answer_cell, course_with

# In these, F is the function asked for. It should double its argument.
RIGHT = named_cells("""
## plain
def F(x):
    return 2 * x
## printing
def F(x):
    print(x)
    return x + x
## numpy
def F(x):
    return int(np.sum([x, x]))
## timed
%%time
F = lambda x: 2 * x
## shell
two = !echo 2
def F(x):
    return int(two[0]) * x
## history
assert In[-1].startswith("assert In")
def F(x):
    return 2 * x
## events
count = []
get_ipython().events.register("pre_run_cell", lambda *info, count=count: count.append(1))
def F(x, count=count):
    return 2 * x if count else 0
## loop
import asyncio
def F(x):
    return 2 * x if asyncio.get_running_loop().is_running() else 0
## context
np.seterr(divide="raise")
def F(x):
    return 2 * x if np.geterr()["divide"] == "raise" else 0
""")
WRONG = named_cells("""
## square
def F(x):
    return x * x
## visible only
def F(x):
    return abs(2 * x)
## raises
def F(x):
    return undefined_name
## nothing
def F(x):
    2 * x
## broken
def F(x)
    return 2 * x
## own loop
import asyncio
asyncio.run(asyncio.sleep(0))
F = lambda x: 2 * x
""")
TESTS = named_cells("""
## asserts
assert F(2) == 4
### BEGIN HIDDEN TESTS
assert F(-3) == -6
### END HIDDEN TESTS
## wholly hidden
### BEGIN HIDDEN TESTS
assert F(-3) == -6
### END HIDDEN TESTS
## numpy
np.testing.assert_allclose([F(2), F(-3)], [4, -6])
## partial
int(F(2) == 4) + int(F(-3) == -6)
## shows text
assert F(-3) == -6
"passed"
## quiet
assert F(-3) == -6
0;
## stderr
if F(-3) != -6:
    print("Wrong", file=sys.stderr)
## checker
verify(F(-3), -6)
## child
subprocess.run(["sh", "-c", f"test {F(-3)} = -6 || echo Wrong >&2"])
time.sleep(0.5)
## bash
get_ipython().run_cell_magic("bash", "", f"test {F(-3)} = -6 || echo Wrong >&2")
## exit code
!test {F(-3)} = -6
assert _exit_code == 0
## awaited
assert await asyncio.sleep(0, F(-3)) == -6
## display
display("checking", display_id=True).update("checked")
assert F(-3) == -6
## timed
%%time
assert F(-3) == -6
""")
# The rows of the table: an answer or a test, and the marks out of 2 that we and stock give a right answer.
NOISY = "def F(x):\n    print(x, file=sys.stderr)\n    return 2 * x"
WARNS = "import warnings\nwarnings.warn(f'{F}')\nassert F(-3) == -6"
SET_UP = "import asyncio, subprocess, sys, time\nimport numpy as np"
CHECKER = "def verify(a, b):\n    if a != b:\n        print('Wrong', file=sys.stderr)"
EDITS = [edit for edit in honest_edits.LAYOUT if edit.__name__ in ("move", "delete", "indent", "magic", "retype")]
QUESTIONS, STUDENTS = 7, 6


@pytest.mark.parametrize("seed", range(int(os.environ.get("ASSIGNMENTS", "2"))))
@pytest.mark.long
def test_generated_assignment(seed, tmp_path, monkeypatch):
    # ipykernel does not capture a child's output under pytest.
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    rng, ours, stock = random.Random(seed), tmp_path / "ours", tmp_path / "stock"
    tests = [list(TESTS.values())[(seed * QUESTIONS + n) % len(TESTS)] for n in range(QUESTIONS)] + [WARNS]
    rng.shuffle(tests)
    cells = [graded_cell("setup", SET_UP), new_code_cell(CHECKER)]
    for n, test in enumerate(tests):
        cells += [new_markdown_cell(f"Question {n}"), answer_cell(f"a{n}", f"def f{n}(x):\n    return 2 * x")]
        cells += [graded_cell(f"t{n}", test.replace("F(", f"f{n}(").replace("{F}", f"{{f{n}}}"), points=2)]
    blank, in_the_table = course_with(ours, cells, {}), set()
    for student in map(str, range(STUDENTS)):
        answers = {}
        for n, test in enumerate(tests):
            answer = rng.choice(rng.choice([[*RIGHT.values(), NOISY], [*RIGHT.values()], [*WRONG.values(), None]]))
            if answer:
                answers[f"a{n}"] = answer.replace("F", f"f{n}")
            if answer is NOISY or test is WARNS:
                in_the_table.add((student, "hw", f"t{n}"))
        book = filled_in(blank, answers)
        if int(student) % 2:
            book, _ = honest_edits.edited(book, rng, {}, EDITS, most=3)
            for cell in book["cells"]:
                runs = {name: cell.pop(name, None) for name in ("outputs", "execution_count")}
                cell.update(runs | {"outputs": []} if cell["cell_type"] == "code" else {})
        hand_in(ours, student, "hw", json.dumps(book).encode())
    shutil.copytree(ours, stock)
    bdt(ours, "grade", "hw", "--jobs", 1)
    nbgrader(stock, "autograde", "hw")
    rows, expected, scores = marks(ours, "hw"), cell_scores(stock, "hw"), cell_scores(ours, "hw")
    assert {row["status"] for row in rows.values()} == {"graded"}
    for (student, _, test), score in scores.items():
        theirs, notes = expected[student, "hw", test] or 0, rows[student]["note"].split(". ")
        repaired = any(test in note and ("Without that" in note or "put back" in note) for note in notes)
        allowed = repaired or (student, "hw", test) in in_the_table
        assert score >= theirs if allowed else score == theirs, (student, test, notes)
    assert {0, 2} <= set(expected.values())


def test_hazards_that_stock_gets_right(tmp_path):
    ours, stock = tmp_path / "ours", tmp_path / "stock"
    checker = "def verify(a, b):\n    assert a == b"
    cells = [graded_cell("setup", checker)]
    for n, answer in enumerate(["x = 3", "x = 5", "total = 6"]):
        stub = f"{answer.split()[0]} = None\n### BEGIN SOLUTION\n{answer}\n### END SOLUTION"
        cells += [graded_cell(f"a{n}", stub, solution=True)]
        cells += [graded_cell(f"t{n}", "verify({}, {})".format(*answer.split(" = ")), points=1)]
    blank = released(own_course(ours, new_notebook(cells=cells, metadata=homework().metadata)), "hw")
    right = filled_in(blank, {"a0": "x = 3", "a1": "x = 5", "a2": "total = 6"})
    books = {
        "pasted test": with_cell(right, "t2", "verify(x, 3)"),
        "name by chance": filled_in(blank, {"a0": "total = 6\nx = total // 2"}),
        "line in a checker": filled_in(right, {"a0": "x = 0", "setup": checker.replace("\n", "\n    a = b\n")}),
        "sleeps on": filled_in(right, {"a0": "x = 3\nimport time\ntime.sleep(60)"}),
    }
    for student, book in books.items():
        hand_in(ours, student, "hw", book)
    shutil.copytree(ours, stock)
    bdt(ours, "grade", "hw", "--jobs", 1)
    nbgrader(stock, "autograde", "hw", "--Execute.timeout=5")
    assert cell_scores(ours, "hw") == cell_scores(stock, "hw")
    assert [marks(ours, "hw")[student]["score"] for student in books] == ["3", "1", "2", "3"]
