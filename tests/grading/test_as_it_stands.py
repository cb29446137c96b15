"""Chapter 1 with every answer right, and what students do to it. What passes in Jupyter needs no repair."""

import copy
import html
import shutil

import pytest
from IPython.lib.pretty import pretty
from nbformat.v4 import new_output

from bdt_course.classroom.creation import create_course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import read_key
from bdt_course.exercises.kinds.by_hand import solve
from bdt_course.exercises.own import Numbers, Steps
from bdt_course.materials import key_path, notebook_path
from tests.chapter_tools import chapter
from tests.course_tools import (
    ALL_RIGHT,
    AUTOMATIC,
    CHAPTER,
    POINTS,
    TOTAL,
    as_own_work,
    bdt,
    cell_scores,
    hand_in,
    marks,
    place_of,
    released,
    with_cell,
)

ONE_WRONG = f"{AUTOMATIC - POINTS['posterior_table']:g}"
TABLE, RISK = "posterior_table-answer", "strategy_risk-answer"
HEAD = "def posterior_table(likelihood, prior):\n    "
RIGHT = HEAD + "joint = likelihood * prior\n    return joint / joint.sum(1, keepdims=True)"
WRONG = HEAD + "return likelihood"
COLAB = "from google.colab import drive\ndrive.mount('/content/drive')"
CHECK = 'check("posterior_table", posterior_table)'


def solved(folder, login):
    return filled_in(released(folder, CHAPTER), simulated_answers(read_key(key_path(folder, CHAPTER)), login, 1))


def without(book, *unwanted):
    book = copy.deepcopy(book)
    book.cells = [c for c in book.cells if c.metadata.get("nbgrader", {}).get("grade_id") not in unwanted]
    return book


def needing(statement):
    return RIGHT.replace("joint = ", f"{statement}\n    joint = ", 1)


def having_seen(book, folder, login):
    questions, book = read_key(key_path(folder, CHAPTER)).questions, copy.deepcopy(book)
    for name, shown in (("screening", Numbers), ("split_proof", Steps), ("useless_test", Numbers)):
        text = pretty(shown(questions[name].given(login) if login else questions[name].public_given))
        book.cells[place_of(book, f"{name}-answer") - 1].outputs = [new_output("execute_result", {"text/plain": text})]
    return book


def part_right(right, login):
    """With no outputs, as Run All leaves the cells below an error."""
    answer = right.cells[place_of(right, "screening-answer")].source
    return filled_in(right, {"login": f"login = {login!r}", "screening-answer": f"{answer}\nscreening['risk'] = 1e6"})


def on_public_numbers(right, folder):
    """The by-hand answer is that of the first practice set, which the practice cell has too."""
    given = read_key(key_path(folder, CHAPTER)).questions["screening"].public_given
    answer = solve(chapter(CHAPTER).exercises["screening"].right[0], given)
    practised = with_cell(right, "split_proof", f'bdt.practice("screening", {answer})')
    return practised, filled_in(practised, {"screening-answer": f"screening = {answer}"})


def as_in_jupyter(right):
    text = {cell.metadata.nbgrader.grade_id: cell.source for cell in right.cells if "nbgrader" in cell.metadata}
    answers = [name for name in text if name.endswith("-answer")]
    no_import = copy.deepcopy(right)
    no_import.cells = [
        cell for cell in right.cells if "from itertools import product" not in cell.source or cell.metadata
    ]
    return {
        "one cell": with_cell(without(right, *answers), "posterior_table", "\n".join(map(text.get, answers))),
        "two in one": filled_in(right, {TABLE: f"{RIGHT}\n{text[RISK]}", RISK: ""}),
        "login in set-up": without(filled_in(right, {"setup": f"{text['setup']}\n{text['login']}"}), "login"),
        "rng in set-up": filled_in(
            right,
            {"setup": text["setup"] + "\nimport math\nrng = np.random.default_rng(0)", TABLE: needing("rng, math")},
        ),
        "helper in a check": filled_in(
            right, {"posterior_table": f"@np.vectorize\ndef same(v): return v\n{CHECK}", TABLE: needing("same(1)")}
        ),
        "indented": with_cell(
            filled_in(right, {TABLE: "    " + RIGHT.replace("\n", "\n    ")}), TABLE, "def helper():\n    return 1"
        ),
        "second try": with_cell(filled_in(right, {TABLE: WRONG}), RISK, f"{RIGHT}\n{CHECK}"),
        "own product": with_cell(
            filled_in(no_import, {"best_strategy-answer": "assert product() == 1\n" + text["best_strategy-answer"]}),
            TABLE,
            "def product(): return 1",
        ),
        "renamed": filled_in(
            right,
            {TABLE: RIGHT.replace("posterior_table", "mine"), "posterior_table": 'check("posterior_table", mine)'},
        ),
        "store": filled_in(right, {TABLE: f"one = 1\n%store one\ndel one\n%store -r one\n{needing('one')}"}),
        "clear": filled_in(right, {TABLE: f"%clear\n{RIGHT}"}),
        "spoilt after its check": with_cell(right, RISK, WRONG),
        "no checks": without(right, *(name.removesuffix("-answer") for name in answers)),
        "reads the card": filled_in(right, {"posterior_table": f"card = {CHECK}\nassert card.verdict.score == 1"}),
    }


def split_in_brackets(right):
    """Below a cell that is no Python either, and with a piece that is."""
    pieces = ["oops (", f"{RIGHT.replace('posterior_table', 'mine')}\nposterior_table = [", "    None,", "mine,"]
    book = filled_in(right, {TABLE: "][1]"})
    for piece in pieces:
        book = with_cell(book, TABLE, piece)
    return book


def repaired(right):
    markdown = copy.deepcopy(filled_in(right, {TABLE: f"```python\n{RIGHT}\n```"}))
    markdown.cells[place_of(right, TABLE)].cell_type = "markdown"
    stub = HEAD + '"""Return posterior[x, k]."""\n    ...'
    return {
        "unused import": filled_in(right, {TABLE: f"import not_installed as ni\nfrom not_here.a import b\n{RIGHT}"}),
        "no set-up": without(filled_in(right, {TABLE: needing("check")}), "setup"),
        "markdown": markdown,
        "split in brackets": split_in_brackets(right),
        "stub below": with_cell(filled_in(right, {TABLE: stub}), TABLE, RIGHT),
        "answer below its check": with_cell(filled_in(right, {TABLE: stub}), RISK, RIGHT),
    }


def wrong(right):
    setup = right.cells[place_of(right, "setup")].source
    abandoned = with_cell(filled_in(right, {TABLE: WRONG}), TABLE, RIGHT)
    abandoned.cells[place_of(abandoned, TABLE) - 1].cell_type = "markdown"
    misspelt = filled_in(right, {TABLE: f"import nunpy\n{needing('nunpy.ones(1)')}"})
    misspelt.cells[place_of(right, TABLE)].outputs = [
        new_output("error", ename="ModuleNotFoundError", evalue="", traceback=[])
    ]
    misspelt.cells[place_of(right, "posterior_table")].outputs = misspelt.cells[place_of(right, TABLE)].outputs
    return {
        "last check is wrong": with_cell(right, RISK, f"{WRONG}\n{CHECK}"),
        "abandoned right try": abandoned,
        "wrong, and an unrelated import": with_cell(filled_in(right, {TABLE: WRONG}), TABLE, "import not_installed"),
        "knew of the error": misspelt,
        "wrong, from Colab": filled_in(right, {"setup": f"{COLAB}\n{setup}", TABLE: WRONG}),
        "misspelt, and a magic": with_cell(
            filled_in(right, {TABLE: needing("misspelt")}), TABLE, f"%matplotlib inline\n{COLAB}"
        ),
    }


def held(right):
    return {
        "package": filled_in(right, {TABLE: f"import not_installed\n{needing('not_installed.use()')}"}),
        "package in a call": filled_in(right, {TABLE: needing("import not_installed; not_installed.use()")}),
        "package in a helper": with_cell(
            filled_in(right, {TABLE: needing("one")}), TABLE, "from not_installed import pi\none = pi / pi"
        ),
        "version in a call": filled_in(right, {TABLE: needing("np.asfarray([1])")}),
        "version in an import": filled_in(right, {TABLE: f"from numpy import asfarray\n{RIGHT}"}),
        "typed input": filled_in(right, {TABLE: f"input()\n{RIGHT}"}),
        "memory limit": filled_in(right, {TABLE: f"{RIGHT}\nroom = np.ones(1 << 28)"}),
        "file in a helper": with_cell(
            filled_in(right, {TABLE: RIGHT + " * one"}), TABLE, "one = 0\none = int(open('one.txt').read())"
        ),
        "refused": filled_in(right, {TABLE: f"import socket\nsocket.socket()\n{RIGHT}"}),
    }


@pytest.fixture(scope="module")
def graded(released_course, tmp_path_factory):
    folder = shutil.copytree(released_course, tmp_path_factory.mktemp("stands") / "course")
    other = create_course(folder.with_name("other"), [CHAPTER]).root
    bdt(other, "release", CHAPTER)
    right = solved(folder, "ann")
    kinds = {kind.__name__: kind(right) for kind in (as_in_jupyter, repaired, wrong, held)}
    old_bundle = having_seen(solved(other, "ann"), other, "ann")
    old_bundle.metadata.pop("bdt_course")
    seen = having_seen(right, folder, "ann")
    practised, public = on_public_numbers(right, folder)
    kinds["practice"] = {
        "practised last": with_cell(practised, "split_proof", 'bdt.practice("screening", {"risk": 5})'),
        "practised only": filled_in(practised, {"screening-answer": "screening = ..."}),
        "public numbers": having_seen(public, folder, ""),
    }
    kinds["numbers"] = {
        "e-mail": filled_in(seen, {"login": "login = 'ann@example.edu'"}),
        "ann": filled_in(having_seen(right, folder, ""), {"login": "login = ''"}),
        "cy": part_right(solved(folder, "cy"), ""),
        "dee": part_right(solved(folder, "dee"), "ddee"),
        "another login": filled_in(seen, {"login": "login = 'bob'"}),
        "another release": solved(other, "ann"),
        "another release, unmarked": old_bundle,
    }
    key = read_key(key_path(folder, CHAPTER))
    for kind, books in kinds.items():
        for student, book in books.items():
            hand_in(folder, student, CHAPTER, book if kind == "numbers" else as_own_work(book, key, student))
    bdt(folder, "grade", CHAPTER, "--jobs", 1)
    table = marks(folder, CHAPTER)
    return folder, {kind: {student: table[student] for student in books} for kind, books in kinds.items()}


def outcomes(rows):
    return {student: (row["score"], "Repaired" in row["note"]) for student, row in rows.items()}


@pytest.mark.parametrize(
    ("kind", "outcome"),
    [("as_in_jupyter", (ALL_RIGHT, False)), ("repaired", (ALL_RIGHT, True)), ("wrong", (ONE_WRONG, False))],
)
def test_marks(graded, kind, outcome):
    rows = graded[1][kind]
    assert outcomes(rows) == dict.fromkeys(rows, outcome)


def test_feedback_shows_the_code_that_was_judged(graded):
    for student in ("one cell", "second try", "renamed"):
        page = html.unescape((graded[0] / "feedback" / student / CHAPTER / f"{CHAPTER}.html").read_text())
        assert "keepdims" in page and "You left this blank" not in page, student


def test_marks_lost_to_the_grader_are_held(graded):
    causes = {"package": "not_installed", "refused": "sandbox", "typed": "calls input()"}
    for student, row in graded[1]["held"].items():
        assert (row["status"], row["score"]) == ("needs_attention", ""), student
        assert causes.get(word := student.split()[0], word) in row["note"]
        assert f"{ONE_WRONG} points stand, run: bdt accept" in row["note"]
        assert "no mark yet" in (graded[0] / "feedback" / student / CHAPTER / f"{CHAPTER}.html").read_text()


def test_numbers_that_were_not_the_logins(graded):
    rows = graded[1]["numbers"]
    assert [rows[student]["score"] for student in ("e-mail", "ann")] == [ALL_RIGHT, ALL_RIGHT]
    assert [rows[student]["score"] for student in ("cy", "dee")] == [f"{AUTOMATIC - 1:g}"] * 2
    assert (
        rows["another login"]["status"] == "needs_attention"
        and f"{ALL_RIGHT} points stand" in rows["another login"]["note"]
    )
    for student in ("another release", "another release, unmarked"):
        assert rows[student]["status"] == "needs_attention" and "another release" in rows[student]["note"]


def test_practice_neither_earns_nor_costs_marks(graded):
    rows = graded[1]["practice"]
    scores = cell_scores(graded[0], CHAPTER)
    earned = {student: scores[student, CHAPTER, "screening"] for student in rows}
    assert earned == {"practised last": 3, "practised only": 0, "public numbers": 0}
    assert rows["public numbers"]["status"] == "needs_attention" and "public version" in rows["public numbers"]["note"]


def test_a_held_mark_is_accepted_until_the_work_changes(course):
    books = held(solved(course, "ann"))
    hand_in(course, "ann", CHAPTER, books["package"])
    bdt(course, "grade", CHAPTER)
    assert f"{ONE_WRONG} points stand" in bdt(course, "accept", CHAPTER, "ann").out
    assert f"{ONE_WRONG} of {TOTAL:g}" in (course / f"feedback/ann/{CHAPTER}/{CHAPTER}.html").read_text()
    assert f"{ONE_WRONG} points stand" in bdt(course, "accept", CHAPTER, "ann").out
    bdt(course, "grade", CHAPTER, "--force")
    assert marks(course, CHAPTER)["ann"]["score"] == ONE_WRONG
    hand_in(course, "ann", CHAPTER, books["package in a call"])
    bdt(course, "grade", CHAPTER)
    assert marks(course, CHAPTER)["ann"]["status"] == "needs_attention"


def test_supplying_the_module_settles_a_hold(course):
    hand_in(course, "ann", CHAPTER, held(solved(course, "ann"))["package"])
    hand_in(course, "ann", CHAPTER, b"def use(): pass", "not_installed.py")
    bdt(course, "grade", CHAPTER)
    assert marks(course, CHAPTER)["ann"]["score"] == ALL_RIGHT
    assert "no held mark" in bdt(course, "accept", CHAPTER, "ann", ok=False).err


def test_a_blank_stays_blank_when_its_question_is_edited(course):
    hand_in(course, "ann", CHAPTER, released(course, CHAPTER))
    path = notebook_path(course, CHAPTER)
    for old, new in (("A mail serv", "An e-mail serv"), ("answers back", "replies")):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        bdt(course, "grade", CHAPTER)
        assert (marks(course, CHAPTER)["ann"]["status"], marks(course, CHAPTER)["ann"]["note"]) == ("graded", "")
