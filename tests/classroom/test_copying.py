"""Work that resembles other work. The students are simulated."""

import inspect
import random
import re
import shutil
import tarfile
from html import unescape
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from nbformat.v4 import new_notebook

from bdt_course.classroom.copying import finding
from bdt_course.classroom.copying.earlier import earlier_records
from bdt_course.classroom.copying.evidence import MOST_SHOWN, groups_with_evidence
from bdt_course.classroom.copying.finding import Findings
from bdt_course.classroom.copying.tables import Hasher
from bdt_course.classroom.copying.traces import Aspect, Text
from bdt_course.classroom.copying.weighing import Scales
from bdt_course.classroom.copying.works import Work
from bdt_course.classroom.release.assembly import answer_id, filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import read_key
from bdt_course.exercises.storing import loads
from bdt_course.materials import key_path
from bdt_course.theory import bayes
from tests.browser_tools import browser_page
from tests.course_tools import CHAPTER, bdt, graded_cell, hand_in, marks, own_course, released

PROSE = """The filter assumes that senders stand still, but a spammer who sees lottery blocked will write invoice
tomorrow. Out of 140 letters 35 are junk and 7 honest ones mention a lottery, so banning that word loses 7. Once the
junk moves we lose 42, whereas an idle filter never loses more than 35. </pre><script>alert(1)</script> Cleverness has
backfired, and the postmaster would have been wiser to stay in bed."""
REWORDED = PROSE.replace("assumes", "supposes").replace("tomorrow", "next day").replace("whereas", "while")
OTHER_PROSE = """Probabilities were taken to be fixed. With two wordings and a fifth of all mail unwanted, blocking the
first gives risk 0.1 today and 0.3 later, which exceeds the 0.2 of doing nothing. Each bracket now depends on all the
others."""

LOOP = """def f(table, prices):
    totals = []
    for i in range(len(table)):
        row = table[i]
        gain = row[0] * prices[1] - np.abs(row[1])
        if gain > 0:
            totals.append(np.sum(row, axis=0) + gain)
    return np.array(totals)
"""
DISGUISED = """def f(t, p):
    # Só mine
    n: int = t.shape[0]
    return [(p[1] * t[k, 0] - abs(t[k][1])) + t[k].sum(0) for k in range(0, n) if 0 < p[1] * t[k, 0] - abs(t[k, 1])]
"""


def steps(source):
    return {trace[0] for trace in Text.of(source, True).traces()[Aspect.STEPS]}


def test_steps_outlast_names_order_variables_and_comprehensions_but_not_another_sum():
    assert steps(DISGUISED) <= steps(LOOP)
    assert len(steps(DISGUISED.replace("p[1] *", "p[1] /")) - steps(LOOP)) >= 12


@pytest.mark.parametrize(
    "body",
    [
        "return np.dot(np.power(np.mod(t, 12), 2), p)",
        "return np.average((t % 12) ** 2, weights=p)",
        "return sum(w * (x % 12) ** 2 for x, w in zip(t, p))",
        "total = 0\n    for k, x in enumerate(t):\n        total += pow(x % 12, 2) * p[k]\n    return total",
        "a = np.zeros(len(t))\n    for k in range(len(t)):\n        a[k] = t[k] % 12\n    return (p * a**2).sum()",
    ],
    ids=range(5),
)
def test_a_loop_and_numpy_take_the_same_steps(body):
    rewritten = steps(f"def f(t, p):\n    {body}")
    assert steps("def f(t, p):\n    return p @ (t % 12) ** 2") <= rewritten
    assert not steps("def f(t, p):\n    return t @ (p % 12) ** 2") <= rewritten


def test_a_formula_is_the_same_in_any_spelling_and_any_letters():
    def formulas(source):
        return {trace[0] for trace in Text.of(source, False).traces()[Aspect.FORMULAS]}

    tex = formulas(r"So $\rho\,\left(h + \lvert y_q - c\rvert\right)^{q} \leq R(c) \to \varepsilon$.")
    assert tex == formulas("Hence rho (g + |z_n - m|)^n <= L(m) -> epsilon") == formulas("ρ(h+|y_q−c|)^q ≤ R(c) → ε")
    assert len(tex ^ formulas("Hence rho (g - |z_n + m|)^n <= L(m) -> epsilon")) > len(tex)


@pytest.mark.parametrize(
    "source",
    ["def f(:", "x = " + "1 + " * 3000 + "1", "x = 0x" + "f" * 9000, "é = 'ü'\r\n%time é + 1\r", "\0", "'\ud800' + 1"],
    ids=range(6),
)
def test_any_code_has_traces_within_it(source):
    text = Text.of(source, True)
    assert all(0 <= start <= end <= len(text.source) for each in text.traces().values() for _, start, end in each)


def among(texts, reference="", given=()):
    """Findings on one written answer."""
    works = [Work("class", (name,), answers={"why": [Text.of(text, False)]}) for name, text in texts.items()]
    works += [Work("reference", answers={"why": [Text.of(reference, False)]}), Work("library")]
    cells = SimpleNamespace(points={"why": 1}, titles={"why": "Why"}, given=lambda: [Text.of(t, False) for t in given])
    return Findings(SimpleNamespace(cells=cells, remarks=[], terms={}, works=lambda: works))


def babble(count):
    rng, words = random.Random(0), [a + b for a in PROSE.split()[:40] for b in "abcdefgh"]
    return {f"honest{n}": " ".join(rng.choices(words, k=60)) for n in range(count)}


@pytest.mark.parametrize("reference", [PROSE, OTHER_PROSE], ids=["the reference", "a leaked answer"])
def test_half_a_class_with_one_text_is_seen_and_is_one_group(reference):
    copies = {f"copy{n}": f"{REWORDED} So says number {n}." for n in range(MOST_SHOWN + 20)}
    findings = among(babble(len(copies)) | copies, reference)
    similar = findings.similar_to()
    assert similar.keys() == copies.keys()
    assert all((each == ["reference"]) == (reference == PROSE) and len(each) <= 10 for each in similar.values())
    (group,) = groups_with_evidence(findings)
    assert sum(bool(each.answers) for each in group.comparisons) == MOST_SHOWN


def test_short_answers_and_quotations_from_the_assignment_say_nothing():
    texts = babble(30) | {"a": PROSE, "b": PROSE, "c": "No, by Theorem 3.", "d": "No, by Theorem 3."}
    assert among(texts).similar_to() == {"a": ["b"], "b": ["a"]}
    assert among(texts, given=[PROSE]).similar_to() == {}


def test_a_cell_that_few_answer_is_no_evidence_between_those_who_left_it_blank():
    works = [Work("class", (str(n),), answers={"rare": [Text(PROSE, False)]} if n < 2 else {}) for n in range(400)]
    (layer,) = Scales([*works, Work("reference"), Work("library")], Hasher([]), ["rare"]).layers["rare"]
    evidence = layer.evidence(np.array([0, 5]))
    assert evidence[1, 0] > 0 and not evidence[2:].any() and not evidence[:, 1].any()


def test_the_same_wrong_results_count_by_how_rare_they_are():
    def evidence(alike):
        works = [
            Work(
                "class", (str(n),), answers={"f": [Text.of(f"x = {n}", True)]}, wrong={"f": f"gave {n * (n >= alike)}"}
            )
            for n in range(40)
        ]
        scales = Scales([*works, Work("reference"), Work("library")], Hasher([]), ["f"])
        return next(scales.evidence(1))[1][0, 1]

    assert evidence(alike=2) > evidence(alike=20) + 1
    assert evidence(alike=2) > evidence(alike=0) + 1


@pytest.fixture(scope="module")
def graded(released_course, tmp_path_factory):
    course = Path(shutil.copytree(released_course, tmp_path_factory.mktemp("copying") / "autumn"))
    key, blank = read_key(key_path(course, CHAPTER)), released(course, CHAPTER)
    (written,), screening = key.written, answer_id("screening")
    right = {name: simulated_answers(key, name, skill=1.0)[screening].partition("\n")[2] for name in ("ann", "hal")}
    answers = {
        "ann": {written: PROSE, screening: right["ann"]},
        "bob": {written: REWORDED},
        "cat": {written: key.written[written].model_answer.replace("The ", "Our ")},
        "dan": {written: OTHER_PROSE},
        "eve": {answer_id("best_strategy"): inspect.getsource(bayes.bayes_strategy)},
        "gus": {screening: right["hal"]},
        "hal": {screening: right["hal"]},
    }
    for student, cells in answers.items():
        hand_in(course, student, CHAPTER, filled_in(blank, {"login": f"login = {student!r}", **cells}))
    hand_in(course, "ivy", CHAPTER, (course / f"submitted/dan/{CHAPTER}/{CHAPTER}.ipynb").read_bytes())
    bdt(course, "group", CHAPTER, "dan", "ivy")
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    return course


def similar(course, assignment=CHAPTER):
    return {student: row["similar_to"] for student, row in marks(course, assignment).items() if row["similar_to"]}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_source_is_named_and_a_team_is_not(graded, monkeypatch):
    expected = {"ann": "bob", "bob": "ann", "cat": "reference", "eve": "library", "gus": "hal", "hal": "gus"}
    assert similar(graded) == expected
    assert not any(b"resembl" in page for page in contents(graded / "feedback").values())
    monkeypatch.setattr(finding, "Findings", None)
    assert similar(graded) == expected


def test_the_report_marks_the_evidence_and_writes_nothing(graded, tmp_path, chromium):
    before = contents(graded)
    assert "The work of 6 students resembles" in bdt(graded, "report", CHAPTER, "-o", tmp_path / "page.html").out
    assert contents(graded) == before
    with browser_page(chromium, (tmp_path / "page.html").as_uri(), width=340) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        pair = page.locator(".alike", has_text="ann and bob")
        assert pair.locator("pre").all_text_contents() == [PROSE, REWORDED]
        marked = " ".join(pair.locator("pre").last.locator("mark").all_text_contents())
        assert "wiser to stay in bed" in marked
        assert "supposes" not in marked
        assert "gus is wrong on its own version" in page.locator(".alike", has_text="gus and hal").inner_text()
        assert page.locator("script, [src], [href]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        # Of the five students with a written answer, two are a team.
        assert page.get_by_role("img").last.get_attribute("aria-label").endswith("3 not started, 4 to be marked")


def test_an_earlier_term_is_only_read_and_ones_own_work_there_is_ones_own(graded, course):
    blank, before = released(course, CHAPTER), contents(graded)
    hand_in(course, "dan", CHAPTER, filled_in(blank, {"what_is_left_out": OTHER_PROSE}))
    hand_in(course, "joe", CHAPTER, filled_in(blank, {"what_is_left_out": PROSE}))
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    assert similar(course) == {}
    assert "The work of 1 student " in bdt(course, "report", CHAPTER, "--earlier", graded).out
    assert "gone is not a course folder" in bdt(course, "report", CHAPTER, "--earlier", "gone", ok=False).err
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(f"\nc.BdtCourse.earlier_terms = [{str(graded)!r}, 'gone']\n")
    assert similar(course) == {"joe": "autumn/ann; autumn/bob"}
    assert "gone could not be compared" in bdt(course, "report", CHAPTER).out
    assert contents(graded) == before


def test_a_composed_assignment_and_an_answer_to_the_public_variant(graded, course):
    bdt(course, "compose", "hw1", "1.3", "1.9")
    bdt(course, "release", "hw1")
    # Worked by hand from the public numbers: 0.1, 0.8, 0.7, and losses of 40 and 2.
    public = 'screening = {"posterior": 8 / 35, "partial_risks": [9.143, 1.543], "risk": 1.34}'
    answers = {
        "kim": {"screening-answer": public},
        "lee": {"screening-answer": public.replace("9.143", "7.25")},
        "max": {"what_is_left_out": REWORDED.replace("Out of", "Among")},
    }
    for student, cells in answers.items():
        hand_in(course, student, "hw1", filled_in(released(course, "hw1"), {"login": f"login = {student!r}", **cells}))
    bdt(course, "grade", "hw1", "--jobs", 1)
    assert similar(course, "hw1") == {"kim": "reference"}
    bdt(course, "report", "hw1", "--earlier", graded)
    page = (course / "hw1-report.html").read_text()
    assert "kim is wrong on its own version, and right on the public one" in page
    assert "max and bob (earlier term: autumn)" in page


def test_the_same_wrong_numbers_on_different_variants(course):
    bdt(course, "compose", "hw1", "1.3", "1.7")
    bdt(course, "release", "hw1")
    wrong = {
        "screening": {"posterior": 0.1636, "partial_risks": [7.31, 1.27], "risk": 2.48},
        "useless_test": {"joint": [[0.413, 0.0871], [0.131, 0.369]], "loss": [[3.17, 1.93], [2.34, 7.38]]},
    }
    for student, digit in {"kim": "3", "lee": "3", "max": "2"}.items():
        cells = {f"{name}-answer": f"{name} = {value}".replace("3", digit) for name, value in wrong.items()}
        hand_in(course, student, "hw1", filled_in(released(course, "hw1"), {"login": f"login = {student!r}", **cells}))
    bdt(course, "grade", "hw1", "--jobs", 1)
    assert similar(course, "hw1") == {"kim": "lee", "lee": "kim"}


def test_a_term_of_format_1_is_read_as_it_is(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        wanted = [each for each in archive if each.name.endswith(("gradebook.db", "nbgrader_config.py"))]
        archive.extractall(tmp_path, wanted, filter="data")
    before, folder = contents(tmp_path), next(tmp_path.rglob("gradebook.db")).parent
    composed = SimpleNamespace(name="hw1", key_text="a key")
    rows = earlier_records(folder, SimpleNamespace(assignment=composed, titles={"bakery_loss-answer": ""}))
    assert rows
    assert all("bakery_loss" in [mark.name for mark in loads(stored)] for _, _, stored in rows)
    assert contents(tmp_path) == before


def test_an_instructors_own_assignment(tmp_path):
    cells = [graded_cell("why", OTHER_PROSE, markdown=True, solution=True, points=3)]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    course = own_course(tmp_path, new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    for student, text in {"=ann": PROSE, "bob": REWORDED, "cat": OTHER_PROSE, "dan": "It holds."}.items():
        hand_in(course, student, "hw", filled_in(released(course, "hw"), {"why": text}))
    bdt(course, "grade", "hw", "--jobs", 1)
    assert similar(course, "hw") == {"'=ann": "bob", "bob": "'=ann", "cat": "reference"}
    bdt(course, "report", "hw")
    headings = re.findall("<h3>(.*)</h3>", unescape((course / "hw-report.html").read_text()))
    assert sorted(headings) == ["=ann and bob", "cat and the reference answers"]
