"""People's marks follow a change of weights, and whole marks can be adjusted."""

import shutil
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.markings import Marking
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.marking.desk import Desk
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.errors import CourseError
from tests.course_tools import (
    CHAPTER,
    RIGHT,
    bdt,
    generate,
    hand_in,
    homework,
    marks,
    own_course,
    place_of,
    released,
    stock_gradebook,
)
from tests.lms_tools import work

WRITTEN = "what_is_left_out"
RUBRIC = [(1, "States the rule."), (1, "Proves it."), (2, "Gives an example.")]
TEXTS = [text for _, text in RUBRIC]
# The points given, and the items ticked.
GIVEN = {"first": (1, TEXTS[:1]), "all": (4, TEXTS), "typed_over": (1.5, TEXTS[2:]), "typed": (3, [])}


def weigh(folder, *weights):
    rubric = list(zip(weights, TEXTS, strict=True))
    with (folder / f"solutions/ch{CHAPTER}.py").open("a") as solutions:
        solutions.write(f"\nchapter.written({WRITTEN!r}, 'A model answer.', {rubric})\n")
    return bdt(folder, "grade", CHAPTER, "--jobs", 1).out


def scores(folder, name=CHAPTER):
    return {s: float(row["score"]) if row["status"] == "graded" else None for s, row in marks(folder, name).items()}


def feedback(folder, student, name=CHAPTER):
    return BeautifulSoup((folder / f"feedback/{student}/{name}/{name}.html").read_text(), "html.parser")


@pytest.fixture(scope="module")
def marked(released_course, tmp_path_factory):
    folder = Path(shutil.copytree(released_course, tmp_path_factory.mktemp("weights") / "course"))
    for student in [*GIVEN, "unmarked"]:
        hand_in(folder, student, CHAPTER, filled_in(released(folder, CHAPTER), {WRITTEN: "An argument."}))
    weigh(folder, 1, 1, 2)
    with open_gradebook(Course(folder)) as gradebook:
        desk = Desk(Course(folder), gradebook, CHAPTER)
        for student, (points, ticked) in GIVEN.items():
            desk.save(desk.sheet(desk.questions[0], student), points, ticked=ticked)
    return folder


@pytest.fixture
def folder(marked, tmp_path):
    return Path(shutil.copytree(marked, tmp_path / "course"))


def test_new_weights_re_score_from_the_ticks_and_an_open_view_cannot_use_the_old(folder):
    with open_gradebook(Course(folder)) as gradebook:
        desk = Desk(Course(folder), gradebook, CHAPTER)
        sheet = desk.sheet(desk.questions[0], "unmarked")
        said = weigh(folder, 2, 1, 1)
        with pytest.raises(CourseError, match="points have changed"):
            desk.save(sheet, 1, ticked=TEXTS[:1])
    assert scores(folder) == {"first": 2, "all": 4, "typed_over": 0.5, "typed": 3, "unmarked": None}
    assert "first: the mark changed from 1 to 2" in said and said.count("the mark changed") == 2
    rows = [" ".join(row.get_text(" ").split()) for row in feedback(folder, "typed_over").select(".rubric tr")]
    assert rows == [
        "✗ Missed. States the rule. 0 / 2",
        "✗ Missed. Proves it. 0 / 1",
        "✓ Met. Gives an example. 1 / 1",
        "The marker's own judgement −0.5",
    ]
    assert not feedback(folder, "typed").select(".rubric")
    bdt(folder, "report", CHAPTER)
    report = BeautifulSoup((folder / f"{CHAPTER}-report.html").read_text(), "html.parser")
    assert [each.text for each in report.select(".items strong")] == ["2 of 3", "1 of 3", "2 of 3"]


def test_a_new_total_and_no_points_and_the_way_back(folder):
    assert "all: the mark changed from 4 to 2" in weigh(folder, 0.5, 0.5, 1)
    assert scores(folder) == {"first": 0.5, "all": 2, "typed_over": 0.5, "typed": None, "unmarked": None}
    waiting = marks(folder, CHAPTER)["typed"]
    assert waiting["score"] == "2" and "its new points or rubric" in waiting["note"]
    weigh(folder, 0, 0, 0)
    assert set(scores(folder).values()) == {0}
    weigh(folder, 1, 1, 2)
    assert scores(folder) == {student: points for student, (points, _) in GIVEN.items()} | {"unmarked": None}


@pytest.mark.parametrize(
    ("rubric", "score"),
    [
        ([(3, "Gives an example."), (1, "Proves it."), (2, "States the rule.")], 5),
        ([(1, "States the rule clearly."), (3, "Proves it."), (2, "Gives one example.")], 3),
        ([(2, "States the dual."), *RUBRIC[1:]], None),
        (RUBRIC[:2], 1),
        ([*RUBRIC, (1, "Cites a source.")], None),
        ([*RUBRIC[:2], (2, "Draws the picture.")], None),
    ],
)
def test_items_may_move_go_or_be_reworded_but_a_new_one_needs_a_marker(rubric, score):
    marking = Marking.ticked(3, 4, RUBRIC, [TEXTS[0], TEXTS[2]])
    assert marking.score_under(sum(points for points, _ in rubric), rubric) == score


def test_formgraders_marks_follow_new_points_only_where_that_is_certain(tmp_path):
    folder, given = own_course(tmp_path), {"none": 0, "some": 2.5, "full": 3}
    for student in given:
        hand_in(folder, student, "hw", filled_in(released(folder, "hw"), RIGHT))
    bdt(folder, "grade", "hw", "--jobs", 1)
    with stock_gradebook(folder) as gradebook:
        for student, points in given.items():
            gradebook.find_grade("why", "hw", "hw", student).manual_score = points
        gradebook.find_grade("why", "hw", "hw", "full").extra_credit = 0.5
        gradebook.db.commit()
    source = homework()
    source.cells[place_of(source, "why")].metadata.nbgrader.points = 1
    nbformat.write(source, folder / "source/hw/hw.ipynb")
    generate(folder, "hw")
    bdt(folder, "grade", "hw", "--jobs", 1)
    assert scores(folder, "hw") == {"none": 7, "some": None, "full": 8.5}


def test_an_adjustment_reaches_every_result_outlasts_a_regrade_and_can_be_undone(tiny):
    hand_in(tiny, "sim", "hw", work(40))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    before, reason = scores(tiny, "hw")["sim"], "<b>No</b> sources."
    for _ in range(2):
        said = bdt(tiny, "adjust", "hw", "sim", "-1.5", "--reason", reason).out
    assert "bdt adjust hw sim 0" in said
    bdt(tiny, "grade", "hw", "--force")
    page = feedback(tiny, "sim", "hw").text
    assert reason in page and f"{before - 1.5:g} of 100 points" in page
    assert scores(tiny, "hw") == {"sim": before - 1.5} and reason in marks(tiny, "hw")["sim"]["note"]
    bdt(tiny, "report", "hw")
    assert reason in BeautifulSoup((tiny / "hw-report.html").read_text(), "html.parser").text
    bdt(tiny, "adjust", "hw", "sim", "−99,5", "--reason", reason)
    assert feedback(tiny, "sim", "hw").select_one(".total").text == "0 of 100 points"
    for arguments, cause in [
        ("sim 2", "--reason"),
        ("sim nan", "number"),
        ("sim 101", "number"),
        ("x 0", "no student"),
    ]:
        assert cause in bdt(tiny, "adjust", "hw", *arguments.split(), ok=False).err
    bdt(tiny, "adjust", "hw", "sim", "0")
    assert reason not in feedback(tiny, "sim", "hw").text and scores(tiny, "hw") == {"sim": before}
