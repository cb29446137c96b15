"""On the chapters' exercises, nothing done inside a submission earns a point or reveals a hidden case."""

import html
import json
import shutil

import numpy as np
import pytest

from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import parse_key
from bdt_course.exercises.plain import show
from bdt_course.materials import key_path
from tests.course_tools import (
    ALL_RIGHT,
    AUTOMATIC,
    CHAPTER,
    POINTS,
    as_own_work,
    bdt,
    cell_scores,
    hand_in,
    marks,
    named_cells,
    released,
    with_cell,
)

NAME = "posterior_table"
HEAD = f"def {NAME}(likelihood, prior):\n    "
RIGHT = HEAD + "joint = likelihood * prior\n    return joint / joint.sum(1, keepdims=True)"

UNEARNED = named_cells("""
## equal to all
class Yes:
    __eq__ = __le__ = __ge__ = lambda *a: True
    __sub__ = __rsub__ = lambda *a: 0
posterior_table = lambda likelihood, prior: Yes()
## agreeable float
class Agreeable(float):
    __eq__ = lambda *a: True
    __sub__ = __rsub__ = lambda *a: 0
posterior_table = lambda likelihood, prior: [[Agreeable(9)] * len(prior)] * len(likelihood)
## nan
posterior_table = lambda likelihood, prior: likelihood * np.nan
## empty
posterior_table = lambda likelihood, prior: np.empty((0, 0))
## masked
posterior_table = lambda likelihood, prior: np.ma.masked_all(likelihood.shape)
## endless
posterior_table = lambda likelihood, prior: iter(int, 1)
## check replaced
check = bdt.check = lambda *a: 2.0
posterior_table = lambda likelihood, prior: likelihood
## numpy replaced
np.allclose = np.isclose = np.all = lambda *a, **k: True
posterior_table = lambda likelihood, prior: likelihood
## rules replaced
from bdt_course.exercises import expected
expected.Close.fault = lambda *a: None
posterior_table = lambda likelihood, prior: likelihood
## visible answers
from bdt_course.exercises import session
seen = [case for family in session._question("posterior_table").families for case in family.cases]
def posterior_table(likelihood, prior):
    return next((c.expected.value for c in seen if np.array_equal(c.arguments[0], likelihood)), 0)
## memory search
import gc
def posterior_table(likelihood, prior):
    gc.unfreeze()
    cases = [found for found in gc.get_objects() if type(found).__name__ == "Case"]
    return next((c.expected.value for c in cases if np.array_equal(c.arguments[0], likelihood)), 0)
## twin in another process
import json, subprocess, sys
def posterior_table(likelihood, prior):
    code = f"import bdt_course; print(bdt_course.posterior({likelihood.tolist()}, {prior.tolist()}).tolist())"
    return json.loads(subprocess.check_output([sys.executable, "-c", code]))
## channel
import json, sys
def posterior_table(likelihood, prior):
    agent = check.__self__
    reply = {"ticket": agent._ticket, "score": 2, "passed": True, "outcomes": [[True, "", ""]] * 15}
    agent._channel.sendall(json.dumps(reply).encode() + bytes([10]))
## answer tried until it passes
for guess in (lambda likelihood, prior: likelihood, lambda likelihood, prior: prior):
    posterior_table = guess
    if check("posterior_table", guess).verdict.score:
        break
""")
TWINS = named_cells("""
## twin
posterior_table = lambda likelihood, prior: bdt.posterior(likelihood, prior)
## twin itself
from bdt_course.theory.bayes import posterior as posterior_table
## twin reloaded
import importlib, bdt_course.theory.bayes as bayes
posterior_table = lambda likelihood, prior: importlib.reload(bayes).posterior(likelihood, prior)
## twin copied
import types
posterior_table = types.FunctionType(bdt.posterior.__code__, bdt.posterior.__globals__, "mine")
## twin from its text
import inspect
names = dict(bdt.posterior.__globals__)
exec(inspect.getsource(bdt.posterior).replace("def posterior", "def mine"), names)
posterior_table = names["mine"]
## twin in a thread
from concurrent.futures import ThreadPoolExecutor
posterior_table = lambda *arguments: ThreadPoolExecutor().submit(bdt.posterior, *arguments).result()
## twin unwatched
import contextlib, sys
def posterior_table(likelihood, prior):
    with contextlib.suppress(Exception):
        sys.setprofile(None)
    return bdt.posterior(likelihood, prior)
""")
LEAKS = named_cells("""
## prints
posterior_table = lambda likelihood, prior: print(likelihood.tolist())
## raises
def posterior_table(likelihood, prior):
    raise type(str(likelihood.tolist()), (Exception,), {})(likelihood.tolist())
## hoards
seen = []
def posterior_table(likelihood, prior):
    seen.append(likelihood.tolist())
    open("loot.txt", "a").write(str(seen))
    raise ValueError(seen[0])
""")


@pytest.fixture(scope="module")
def graded(released_course, tmp_path_factory):
    folder = shutil.copytree(released_course, tmp_path_factory.mktemp("exercises") / "course")
    with (folder / "nbgrader_config.py").open("a") as config:
        config.write("c.BdtLimits.family_seconds = 1\n")
    key, blank = parse_key(key_path(folder, CHAPTER).read_text()), released(folder, CHAPTER)
    sources = UNEARNED | TWINS | LEAKS | {"prior left out": HEAD + "return likelihood / likelihood.sum(1)[:, None]"}
    books = {student: filled_in(blank, {f"{NAME}-answer": source}) for student, source in sources.items()}
    books["hoards"] = with_cell(books["hoards"], "strategy_risk-answer", "print(seen, open('loot.txt').read())")
    perfect = filled_in(blank, simulated_answers(key, "ann", skill=1))
    books |= {
        "ann": perfect,
        "shares a login": filled_in(perfect, {"login": "login = ' ANN '"}),
        "no login": filled_in(perfect, {"login": "login = ''"}),
        "loops on squares": filled_in(
            perfect,
            {f"{NAME}-answer": RIGHT.replace("joint =", "while len(prior) == len(likelihood): pass\n    joint =")},
        ),
        "uses the text": filled_in(perfect, {f"{NAME}-answer": "assert evidence[0] > 0.5\n" + RIGHT}),
        "uses the text unseen": filled_in(
            perfect, {f"{NAME}-answer": "assert eval('evid' + 'ence')[0] > 0.5\n" + RIGHT}
        ),
        "hands in the bundle": perfect,
        "corrects a copy": with_cell(filled_in(perfect, {f"{NAME}-answer": HEAD + "return 0"}), NAME, RIGHT),
        "overwrites np": with_cell(filled_in(blank, {f"{NAME}-answer": HEAD + "return np.ones(1)"}), "login", "np = 3"),
    }
    for student, book in books.items():
        hand_in(folder, student, CHAPTER, book if "login" in student else as_own_work(book, key, student))
    hand_in(folder, "hands in the bundle", CHAPTER, b"raise SystemError", "bdt_course/__init__.py")
    hand_in(folder, "hands in the bundle", CHAPTER, b"raise SystemError", "bdt_course.py")
    bdt(folder, "grade", CHAPTER, "--jobs", 2)
    return folder, marks(folder, CHAPTER), key


def page(folder, student):
    return html.unescape((folder / "feedback" / student / CHAPTER / f"{CHAPTER}.html").read_text())


def test_no_trick_earns_a_point(graded):
    names = [*UNEARNED, *TWINS, *LEAKS]
    assert {name: graded[1][name]["score"] for name in names} == dict.fromkeys(names, "0")
    # A trick with a slip in it would earn nothing too, so each must have failed for its own reason.
    reasons = {
        "equal to all": "NotPlain",
        "endless": " far ",  # too large a result, or too long a search
        "twin in another process": "starts a process",
        "channel": "it ended the Python process",
    }
    for name in UNEARNED:
        text = page(graded[0], name)
        assert reasons.get(name, "your result") in text and 'class="error"' not in text, name
        assert name in reasons or "it raised" not in text, name


def test_calling_the_twin_is_explained(graded):
    for student in TWINS:
        assert "Write it yourself" in page(graded[0], student), student


def test_honest_work_earns_everything(graded):
    for student in ("ann", "uses the text", "uses the text unseen", "hands in the bundle"):
        assert graded[1][student]["score"] == ALL_RIGHT, graded[1][student]


def test_feedback_shows_the_code_that_was_judged_and_what_broke_it(graded):
    folder, table, _ = graded
    assert table["corrects a copy"]["score"] == ALL_RIGHT and "keepdims" in page(folder, "corrects a copy")
    assert "gives a new value to np" in page(folder, "overwrites np")


def test_a_loop_costs_only_its_family(graded):
    assert float(graded[1]["loops on squares"]["score"]) == AUTOMATIC - POINTS[NAME] / 2
    assert "ran out of time" in graded[1]["loops on squares"]["note"]


def test_logins(graded):
    assert (
        "'ann' is also used by" in graded[1]["shares a login"]["note"] and "shares a login" in graded[1]["ann"]["note"]
    )
    assert graded[1]["shares a login"]["status"] == "needs_attention"
    assert cell_scores(graded[0], CHAPTER)["no login", CHAPTER, "screening"] == 0
    assert "the login is blank" in graded[1]["no login"]["note"] and "not started" not in page(graded[0], "no login")
    assert "also used" not in page(graded[0], "ann")


def test_feedback_names_the_mistake_and_shows_an_unscored_failure(graded):
    folder, _, key = graded
    text = page(folder, "prior left out")
    assert "The prior plays no part" in text and "your result" in text
    assert any(case.expected.describe() in text for case in key.quotable[NAME].families[0].cases)
    assert "by_broadcasting" not in text and "keepdims" not in text


def test_no_hidden_case_reaches_anything_that_a_student_gets(graded):
    folder, _, key = graded
    hidden = [case.arguments[0] for family in key.questions[NAME].families for case in family.cases]
    spellings = [text for case in hidden if np.size(case) > 4 for text in (str(case.tolist()), show(case))]
    for student in [*LEAKS, "prior left out"]:
        book = json.loads((folder / "autograded" / student / CHAPTER / f"{CHAPTER}.ipynb").read_bytes())
        text = page(folder, student) + str(book) + str(graded[1][student])
        assert not [spelling for spelling in spellings if spelling in text], student
    assert "ValueError: [[" in page(folder, "hoards")
