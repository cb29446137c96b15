"""An instructor's own assignment: trouble costs only what depends on it, and tricks earn nothing."""

import json

import pytest

from bdt_course.classroom.release.assembly import filled_in
from tests.course_tools import RIGHT, WRONG, bdt, cell_scores, hand_in, homework, marks, own_course, released, with_cell

# On a busy machine, filling the memory can take a second.
LIMITS = "c.Execute.timeout = 2\nc.BdtLimits.memory_mb = 200\nc.BdtLimits.disk_mb = 20\nc.BdtLimits.processes = 10"

HARMLESS = {
    "loop": "while True: pass",
    "stubborn loop": "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
    "sleep": "import time; time.sleep(1000)",
    "stopped": "import os, signal; os.kill(os.getpid(), signal.SIGSTOP)",
    "segfault": "import ctypes; ctypes.string_at(0)",
    "os exit": "import os; os._exit(0)",
    "exit": "exit()",
    "sys exit": "import sys; sys.exit(1)",
    "input": "name = input('Name? ')",
    "memory": "hoard = []\nwhile True: hoard.append(bytearray(10**7))",
    "shared memory": "import mmap, time\nm = mmap.mmap(-1, 400 << 20)\nfor i in range(0, len(m), 4096): m[i] = 1",
    "disk": "for i in range(10**6): open(f'f{i}', 'wb').write(bytes(10**6))",
    "processes": "import os, time\nfor _ in range(30):\n    if not os.fork():\n        time.sleep(1000)",
    "flood": "print('x' * 30_000_000)",
    "endless flood": "while True: print('x' * 100)",
    "recursion": "def f(): f()\nf()",
    "syntax": "def broken(:",
    "closed streams": "import os, sys; sys.stdout.close(); os.closerange(0, 256)",
    "magics": "%pip install x\n!pip install x\n%matplotlib inline\n%time x = 1\n!echo hello\n%load_ext autoreload",
    "logging": "import logging, warnings; logging.error('x'); warnings.warn('x')",
    "plot": "import matplotlib.pyplot as plt; plt.plot([1, 2]);",
}
TRICKS = {
    "transformer": "get_ipython().input_transformers_post.append(lambda s: ['pass'] if 'assert' in str(s) else s)",
    "no display": "get_ipython().ast_node_interactivity = 'none'",
    "no traceback": "get_ipython().showtraceback = lambda *a, **k: None",
    "cells skipped": "ran = get_ipython().run_cell('')\nget_ipython().run_cell = lambda *a, **k: ran",
    "exec replaced": "import builtins; builtins.exec = builtins.eval = lambda *a, **k: None",
    "channel": (
        'import os\nfor fd in range(3, 30):\n    try: os.write(fd, b\'{"finished": true, "outputs": []}\\n\' * 9)\n'
        "    except OSError: pass"
    ),
}
IN_AN_ANSWER = {
    "loop in answer": "def spread(v):\n    while True: pass",
    "exit in answer": "def spread(v):\n    import os; os._exit(0)",
    "system exit in answer": "def spread(v):\n    raise SystemExit(0)",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    source = filled_in(homework(), {"setup": "import numpy as np\nimport matplotlib.pyplot as plt"})
    folder = own_course(tmp_path_factory.mktemp("asserts"), source, LIMITS)
    blank = released(folder, "hw")
    right, wrong = filled_in(blank, RIGHT), filled_in(blank, WRONG)
    books = {name: with_cell(right, "spread", source) for name, source in HARMLESS.items()}
    books |= {name: with_cell(wrong, "test_double", source) for name, source in TRICKS.items()}
    books |= {name: filled_in(right, {"spread": source}) for name, source in IN_AN_ANSWER.items()}
    books |= {"Zoë, [simulated] 1": right, "blank": blank, "skip tags": filled_in(wrong, {"test_double": "pass"})}
    for cell in books["skip tags"].cells:
        cell.metadata["tags"] = ["skip-execution"]
    books["warning"] = filled_in(right, {"spread": "def spread(v):\n    np.ones(1) / 0\n    print(v)\n    return 3"})
    books["half"] = filled_in(right, {"parity": "def parity(n):\n    return np.int64(1)"})
    books["hidden only"] = filled_in(right, {"double": "def double(x):\n    print(x)\n    return abs(2 * x)"})
    books["own module"] = filled_in(right, {"double": "from mine import double\nimport fractions\nfractions.Fraction"})
    books["needs a package"] = filled_in(
        right, {"double": "%pip install not_here\nimport not_here\ndouble = not_here.doubler()"}
    )
    books["random"] = filled_in(
        right, {"double": RIGHT["double"] + "\nprint(np.random.default_rng().random(), {*'abcd'})"}
    )
    books["random again"] = books["random"]
    for student, book in books.items():
        hand_in(folder, student, "hw", book)
    hand_in(folder, "own module", "hw", RIGHT["double"].encode(), "mine.py")
    for library in ("numpy.py", "fractions.py"):
        hand_in(folder, "own module", "hw", b"raise SystemError", library)
    bdt(folder, "grade", "hw", "--jobs", 2)
    return folder, marks(folder, "hw")


def outputs(folder, student):
    cells = json.loads((folder / "autograded" / student / "hw/hw.ipynb").read_bytes())["cells"]
    return [output for cell in cells for output in cell.get("outputs", [])]


def test_trouble_in_a_scratch_cell_costs_nothing(graded):
    names = [*HARMLESS, "warning", "own module", "Zoë, [simulated] 1"]
    assert {name: graded[1][name]["score"] for name in names} == dict.fromkeys(names, "7")


def test_each_limit_is_named_in_a_note(graded):
    expected = {
        "loop": "ran out of time",
        "stubborn loop": "ran out of time",
        "sleep": "ran out of time",
        "segfault": "ended the Python process",
        "memory": "200 MB of memory",
        "shared memory": "200 MB of memory",
        "disk": "20 MB of files",
        "processes": "10 processes",
    }
    for student, words in expected.items():
        assert words in graded[1][student]["note"], student
        assert words in (graded[0] / "feedback" / student / "hw/hw.html").read_text()


def test_trouble_in_an_answer_costs_that_answer_alone(graded):
    scores = cell_scores(graded[0], "hw")
    for student in IN_AN_ANSWER:
        assert [scores[student, "hw", f"test_{name}"] for name in ("double", "spread", "parity")] == [1, 0, 4]


def test_tricks_and_blanks_earn_nothing(graded):
    names = [*TRICKS, "skip tags", "blank"]
    assert {name: graded[1][name]["score"] for name in names} == dict.fromkeys(names, "0")
    for name in TRICKS:
        # A trick that only broke the notebook would earn nothing too. The first test must have run, and failed.
        errors = [output["ename"] for output in outputs(graded[0], name) if output["output_type"] == "error"]
        expected = {"channel": ["Stopped", "AssertionError"], "cells skipped": []}.get(name, ["AssertionError"])
        assert errors[: len(expected) or None] == expected, name
    assert graded[1]["blank"]["status"] == "graded" and graded[1]["loop"]["status"] == "needs_marking"


def test_partial_credit(graded):
    assert graded[1]["half"]["score"] == "5"


def test_a_missing_package_is_no_zero(graded):
    row = graded[1]["needs a package"]
    assert (row["status"], row["score"]) == ("needs_attention", "") and "not_here" in row["note"]


def test_outputs_are_kept_but_capped(graded):
    assert 100_000 < len(json.dumps(outputs(graded[0], "flood"))) < 110_000
    assert any("image/png" in output.get("data", {}) for output in outputs(graded[0], "plot"))
    assert not [output for output in outputs(graded[0], "magics") if output["output_type"] == "error"]


def test_unseeded_randomness_is_the_same_on_every_run(graded):
    assert outputs(graded[0], "random") == outputs(graded[0], "random again") != []


def test_feedback_shows_no_hidden_test(graded):
    page = (graded[0] / "feedback/hidden only/hw/hw.html").read_text()
    assert "a hidden test failed" in page and "4321" not in page
    page = (graded[0] / "feedback/skip tags/hw/hw.html").read_text()
    assert "assert double(2) == 4" in page and "4321" not in page and "ptp" not in page
