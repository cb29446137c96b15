"""The page on how the class did."""

import re
from html import unescape

import pytest

from bdt_course.classroom.release.assembly import answer_id, filled_in
from bdt_course.classroom.results.lines import Line
from bdt_course.classroom.results.report import histogram
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.authoring import load_chapter
from bdt_course.exercises.key import parse_key
from bdt_course.materials import key_path
from tests.browser_tools import browser_page
from tests.course_tools import CHAPTER, bdt, hand_in, released, stock_gradebook
from tests.lms_tools import read_list, work

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_report_counts_rightly_and_fits_a_phone(course, chromium):
    key = parse_key(key_path(course, CHAPTER).read_text(encoding="utf-8"))
    question, blank = key.questions["posterior_table"], released(course, CHAPTER)
    exercise = load_chapter(key.solutions).exercises[question.name]
    mistaken = {answer_id(question.name): exercise.wrong_answers(question, "")[0][0]}
    proof, false_step = key.questions["split_proof"], "At every $x$, the decision"
    hand_in(course, "right", CHAPTER, filled_in(blank, simulated_answers(key, "right", skill=1.0)))
    for student in ("wrong_a", "wrong_b"):
        (letter,) = [letter for letter, text in proof.given(student).items() if text.startswith(false_step)]
        own = {"login": f"login = '{student}'", answer_id("split_proof"): f"split_proof = '{letter}'"}
        hand_in(course, student, CHAPTER, filled_in(blank, mistaken | own))
    hand_in(course, MARKUP, CHAPTER, b"{", name=f"{MARKUP}{'long' * 30}.ipynb")
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    with stock_gradebook(course) as gradebook:
        gradebook.add_student("absent", first_name=MARKUP, email="absent@example.org")
    bdt(course, "report", CHAPTER)

    path = course / f"{CHAPTER}-report.html"
    with browser_page(chromium, path.as_uri(), width=340) as page:
        plots = [plot.get_attribute("aria-label") for plot in page.get_by_role("img").all()]
        assert len(plots) == 1 + len(key.questions) + len(key.written)
        assert "From 0 to 10 per cent: 2. From 80 to 90 per cent: 1." in plots[0]
        assert re.search(r"Exercise 1.1 .*: 1 full marks, 2 (no|some) marks$", plots[1])
        assert plots[-1].endswith(": 2 not started, 1 to be marked")
        assert page.locator("ol li").first.inner_text().startswith("2 students Exercise 1.1")
        assert page.locator(".step").inner_text().startswith("At every")
        groups = {
            group.locator("summary").inner_text(): group.locator("strong").all_inner_texts()
            for group in page.locator("main > details").all()
        }
        assert groups == {
            "Not graded (1)": [MARKUP],
            "Nothing handed in (1)": ["absent"],
            "Under half marks, whatever is still to be marked (2)": ["wrong_a", "wrong_b"],
        }
        assert f"absent ({MARKUP}), absent@example.org" in page.locator("main").inner_text()
        assert page.locator("script, [src], [href]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_work_that_is_not_graded_is_listed_and_never_counted_as_zero(course):
    hand_in(course, "student_a", CHAPTER, released(course, CHAPTER))
    bdt(course, "report", CHAPTER, "-o", "page.html")
    page = unescape((course / "page.html").read_text())
    assert "There are no marks yet" in page
    assert "student_a</strong>: It has not been graded" in page
    assert "page.html/below.html" in bdt(course, "report", CHAPTER, "-o", "page.html/below.html", ok=False).err


@pytest.mark.parametrize(
    ("score", "most", "low"), [(0, 3, 0), (-1, 3, 0), (0.3, 3, 10), (2.1, 3, 70), (3, 3, 90), (4, 3, 90), (0, 0, 0)]
)
def test_a_mark_falls_in_one_bar(score, most, low):
    assert [bar.low for bar in histogram([Line("a", "graded", score, most)]) if bar.count] == [low]


def test_a_team_counts_once_by_exercise_and_each_member_in_the_spread(tiny):
    read_list(tiny, "login\na\nb\nc\n")
    bdt(tiny, "group", "hw", "a", "b", "c")
    hand_in(tiny, "a", "hw", work(90))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    bdt(tiny, "report", "hw")
    page = (tiny / "hw-report.html").read_text()
    assert "test_answer: 1 full marks" in page and "From 90 to 100 per cent: 3." in page


def test_an_exercise_that_many_tried_and_nobody_passed_is_flagged(tiny):
    for earned, warnings in [((0, 1, 2, 3), 0), ((4,), 1), ((90,), 0)]:
        for each in earned:
            hand_in(tiny, f"sim_{each}", "hw", work(each))
        bdt(tiny, "grade", "hw", "--jobs", 1)
        bdt(tiny, "report", "hw")
        assert (tiny / "hw-report.html").read_text().count("key may be faulty") == warnings
