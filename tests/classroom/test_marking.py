"""Marking by hand, through the view's own controls but with no browser."""

import ast
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.marking import queue
from bdt_course.classroom.marking.desk import Changed, Desk
from bdt_course.classroom.marking.view import View
from bdt_course.classroom.release.assembly import answer_id, filled_in
from bdt_course.exercises.key import read_key
from bdt_course.exercises.plain import show
from bdt_course.materials import key_path
from tests.course_tools import (
    CHAPTER,
    RIGHT,
    bdt,
    graded_cell,
    hand_in,
    homework,
    marks,
    nbgrader,
    own_course,
    released,
    stock_gradebook,
    with_cell,
)

WRITERS = ["student_a", "student_b", "student_c"]


def answer(folder, student, **cells):
    hand_in(folder, student, "hw", filled_in(released(folder, "hw"), RIGHT | cells))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Everyone has 7 automatic points. Three have written an answer worth up to 3, and one has left it blank."""
    folder = own_course(tmp_path_factory.mktemp("marking"))
    for student in WRITERS:
        answer(folder, student, why=f"Reason {student[-1].upper()}: $a<b$.")
    answer(folder, "silent", why="")
    bdt(folder, "grade", "hw", "--jobs", 1)
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return Path(shutil.copytree(graded, tmp_path / "course"))


@pytest.fixture
def desk_in():
    with ExitStack() as stack:
        yield lambda folder: Desk(Course(folder), stack.enter_context(open_gradebook(Course(folder))), "hw")


@pytest.fixture
def marker(folder, desk_in):
    """Starts one more person's view, at a chosen student's answer or wherever it opens."""

    def start(student=None):
        view = View(desk_in(folder))
        if student:
            view.find.value = student
        return view

    return start


def give(view, points, comment=None):
    view.form.points.value = str(points)
    if comment is not None:
        view.form.comment.value = comment
    view.save.click()


def standing(folder, student):
    row = marks(folder, "hw")[student]
    return row["status"], float(row["score"])


def test_each_mark_and_comment_reaches_the_student_whose_answer_was_shown(folder, marker):
    view = marker()
    assert "A model answer." in view.model.value
    assert "Explain why it holds." in view.answer.value
    for _ in WRITERS:
        assert r"\(a&lt;b\)" in view.answer.value
        assert "student_" not in view.answer.value + view.progress.value + view.message.value
        letter = view.answer.value.partition("Reason ")[2][0]
        give(view, "ABC".index(letter) + 0.5, f"Remark {letter}")
    assert "Every graded answer has a mark" in view.answer.value
    for place, student in enumerate(WRITERS):
        assert standing(folder, student) == ("graded", 7.5 + place)
        page = (folder / f"feedback/{student}/hw/hw.html").read_text()
        assert [f"Remark {letter}" in page for letter in "ABC"] == [student == other for other in WRITERS]
    assert standing(folder, "silent") == ("graded", 7)
    with stock_gradebook(folder) as gradebook:
        assert gradebook.find_grade("why", "hw", "hw", "student_b").score == 1.5
        assert gradebook.find_comment("why", "hw", "hw", "student_b").comment == "Remark B"
        assert not gradebook.find_submission("hw", "student_b").needs_manual_grade


def test_the_late_penalty_on_the_feedback_page_follows_the_new_mark(folder, marker):
    (folder / "submitted/student_a/hw/timestamp.txt").write_text("2030-01-02 12:00:00 UTC")
    bdt(folder, "due", "hw", "2030-01-01 12:00 +0000")
    bdt(folder, "late-policy", "50%")
    bdt(folder, "grade", "hw", "--jobs", 1)
    give(marker("student_a"), 3)
    page = (folder / "feedback/student_a/hw/hw.html").read_text()
    assert "<strong>5 of 10 points" in page
    assert "The penalty is 5." in page
    assert standing(folder, "student_a") == ("graded", 5)


def test_points_that_are_impossible_are_refused_and_the_comment_is_kept(folder, marker):
    view = marker("student_a")
    for points in ("3.01", "-1", "nan", "inf", "two", ""):
        give(view, points, "Keep this.")
        assert "Not saved" in view.message.value
        assert (view.sheet.student, view.form.comment.value) == ("student_a", "Keep this.")
    assert standing(folder, "student_a") == ("needs_marking", 7)
    give(view, "2,5")
    assert standing(folder, "student_a") == ("graded", 9.5)


def test_a_double_click_does_not_mark_the_next_answer(folder, marker):
    view = marker()
    view.form.full.click()
    view.save.click()
    view.save.click()
    assert sorted(standing(folder, student)[1] for student in WRITERS) == [7, 7, 10]


def test_markers_who_start_together_get_different_answers(folder, desk_in, marker):
    desks = [desk_in(folder) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        claimed = list(pool.map(lambda desk: desk.queue.claim_next(desk.questions[0]), desks))
    assert sorted(filter(None, claimed)) == WRITERS
    late = marker()
    assert "Other markers have the remaining answers open" in late.answer.value
    desks[claimed.index("student_b")].queue.leave()
    late.skip.click()
    assert late.sheet.student == "student_b"


def test_an_abandoned_answer_goes_to_another_marker(marker, monkeypatch):
    monkeypatch.setattr(queue, "CLAIM_SECONDS", -1)
    assert marker().sheet.student == marker().sheet.student


def test_a_second_marker_sees_the_first_mark_before_replacing_it(folder, marker):
    first, second = marker("student_a"), marker("student_a")
    assert "Another marker has this answer open" in second.message.value
    give(first, 1, "First view.")
    give(second, 3, "Second view.")
    assert "someone else" in second.message.value
    assert "Saved mark: 1 of 3" in second.answer.value
    assert "First view." in second.answer.value
    assert standing(folder, "student_a") == ("graded", 8)
    second.save.click()
    second.skip.click()
    second.back.click()
    second.save.click()
    assert standing(folder, "student_a") == ("graded", 8)
    second.form.overwrite.value = True
    second.save.click()
    assert standing(folder, "student_a") == ("graded", 10)


def test_a_student_who_was_asked_for_stays_on_the_screen_by_name(folder, marker):
    with stock_gradebook(folder) as gradebook:
        gradebook.update_or_create_student("student_b", first_name="Simulated", last_name="B", email="b@example.org")
    for who in ("student_b", "simulated b", "B@example.org"):
        view = marker(who)
        assert "Simulated B" in view.progress.value
    assert all(text in view.everything.value for text in ("Reason B", "test_parity: 4 of 4", "A model answer."))
    view.questions.index = 1
    give(view, 0.5)
    assert "6.5 of 10" in view.progress.value
    assert standing(folder, "student_b") == ("needs_marking", 6.5)
    view.find.value = "nobody"
    assert "There is no student" in view.message.value
    view.skip.click()
    assert "Simulated" not in view.progress.value + view.everything.value


def test_of_saves_at_the_same_moment_only_one_succeeds(folder, desk_in):
    desks = [desk_in(folder) for _ in range(4)]
    sheets = [desk.sheet(desk.questions[0], "student_a") for desk in desks]
    with ThreadPoolExecutor(4) as pool:
        saves = [pool.submit(desks[points].save, sheets[points], points) for points in range(4)]
    (winner,) = [points for points, save in enumerate(saves) if not isinstance(save.exception(), Changed)]
    assert standing(folder, "student_a") == ("graded", 7 + winner)


def test_a_regrade_stops_a_save_only_if_it_replaced_the_answer(folder, marker):
    replaced, same = marker("student_a"), marker("student_b")
    answer(folder, "student_a", why="A new argument.")
    bdt(folder, "grade", "hw", "--force", "--jobs", 1)
    give(replaced, 3, "Keep this.")
    give(same, 2)
    assert "a regrade has replaced this answer" in replaced.message.value
    assert "A new argument." in replaced.answer.value
    assert (replaced.form.points.value, replaced.form.comment.value) == ("", "Keep this.")
    assert standing(folder, "student_a") == ("needs_marking", 7)
    assert standing(folder, "student_b") == ("graded", 9)


def test_marks_on_changed_work_come_back_and_the_same_mark_settles_them(folder, marker):
    view = marker()
    for _ in WRITERS:
        give(view, 2)
    view.find.value = "student_c"
    view.questions.index = 1
    give(view, 0.5)
    view.skip.click()
    answer(folder, "student_a", why="A new argument.")
    answer(folder, "student_b", why="")
    answer(folder, "student_c", why="Reason C: $a<b$.", double="def double(x):\n    return 2 * x")
    bdt(folder, "grade", "hw", "--jobs", 1)
    assert {standing(folder, student)[0] for student in WRITERS} == {"needs_marking"}
    view = marker()
    for _ in WRITERS:
        assert "This work has changed" in view.answer.value
        assert view.form.points.value == ""
        give(view, view.sheet.score)
    assert view.sheet is None
    bdt(folder, "grade", "hw", "--force", "--jobs", 1)
    assert [standing(folder, student) for student in WRITERS] == [("graded", 9), ("graded", 9), ("graded", 8.5)]


def test_a_mark_is_not_saved_out_of_a_maximum_that_has_since_changed(folder, marker):
    view = marker("student_a")
    with stock_gradebook(folder) as gradebook:
        gradebook.update_or_create_grade_cell("why", "hw", "hw", max_score=1)
    give(view, 3)
    assert "points have changed" in view.message.value
    assert view.desk.sheet(view.sheet.question, "student_a").score is None


def test_back_returns_to_a_saved_mark_and_to_an_unsaved_draft(folder, marker):
    view = marker("student_a")
    give(view, 1, "Saved.")
    view.skip.click()
    view.form.comment.value = "Not yet saved."
    view.skip.click()
    assert "not saved" in view.message.value
    assert view.form.comment.value == ""
    view.back.click()
    assert view.form.comment.value == "Not yet saved."
    view.back.click()
    assert (view.sheet.student, view.form.points.value, view.form.comment.value) == ("student_a", "1", "Saved.")
    give(view, 2)
    assert standing(folder, "student_a") == ("graded", 9)


def test_one_markers_comments_are_offered_to_another(marker):
    give(marker("student_a"), 1, "Define $a$.\n\nToo brief.")
    give(marker("student_b"), 1, "Too brief.")
    view = marker("student_c")
    view.form.reuse.index = 1
    view.form.reuse.index = 2
    assert view.form.comment.value == "Too brief.\n\nDefine $a$."


def test_an_answer_that_cannot_be_read_does_not_block_the_rest(folder, marker):
    first = marker()
    first.desk.queue.leave()
    shutil.rmtree(folder / "autograded" / first.sheet.student)
    view = marker()
    assert "cannot be read" in view.message.value
    view.skip.click()
    assert view.sheet.student != first.sheet.student


def test_a_feedback_page_that_cannot_be_written_does_not_lose_the_mark(folder, marker):
    shutil.rmtree(folder / "feedback/student_a")
    (folder / "feedback/student_a").touch()
    view = marker("student_a")
    give(view, 3)
    assert "feedback page was not updated" in view.message.value
    (folder / "feedback/student_a").unlink()
    assert standing(folder, "student_a") == ("graded", 10)


def test_code_and_tasks_graded_by_stock_nbgrader_can_be_marked(tmp_path, desk_in):
    source = homework()
    source.cells += [
        graded_cell("show", "### BEGIN SOLUTION\nprint('model')\n### END SOLUTION", solution=True, points=2),
        graded_cell("essay", "Discuss it anywhere.", markdown=True, task=True, grade=False, points=5),
    ]
    folder = own_course(tmp_path, source, config="")
    notebook = filled_in(released(folder, "hw"), RIGHT | {"show": "print('<b>', 6 * 7)"})
    notebook.cells.append(new_markdown_cell("My discussion."))
    hand_in(folder, "student_a", "hw", notebook)
    nbgrader(folder, "autograde", "hw")
    view = View(desk_in(folder))
    for shown, points in (("it holds", 3), ("&lt;b&gt; 42", 2), ("My discussion.", 4)):
        assert shown in view.answer.value
        assert "SOLUTION" not in view.model.value
        give(view, points, "Seen.")
    assert standing(folder, "student_a") == ("graded", 16)


def test_a_code_answer_comes_with_the_students_cells_around_it_and_those_it_uses(tmp_path, desk_in):
    source = homework()
    source.cells.append(graded_cell("show", "### BEGIN SOLUTION\npass\n### END SOLUTION", solution=True, points=2))
    folder = own_course(tmp_path, source)
    notebook = filled_in(released(folder, "hw"), RIGHT | {"show": "print(above)"})
    notebook = with_cell(with_cell(notebook, "double", "far = 41"), "double", "unrelated = 0")
    notebook = with_cell(notebook, "show", "above = far + 1")
    notebook.cells += [new_code_cell(""), new_code_cell("below = 1")]
    hand_in(folder, "student_a", "hw", notebook)
    bdt(folder, "grade", "hw", "--jobs", 1)
    desk = desk_in(folder)
    pieces = desk.sheet(desk.questions[1], "student_a").work.pieces
    assert [piece.answer.source for piece in pieces] == ["far = 41", "above = far + 1", "print(above)", "below = 1"]


def test_changed_work_in_one_notebook_leaves_the_comment_on_the_same_cell_id_in_another(tmp_path, desk_in):
    (tmp_path / "source/hw").mkdir(parents=True)
    nbformat.write(homework(), tmp_path / "source/hw/other.ipynb")
    folder = own_course(tmp_path)
    answer(folder, "student_a")
    hand_in(folder, "student_a", "hw", filled_in(released(folder, "hw", "other"), RIGHT), "other.ipynb")
    bdt(folder, "grade", "hw", "--jobs", 1)
    view = View(desk_in(folder))
    for _ in range(2):
        give(view, 2, f"On {view.sheet.question.book.name}.")
    answer(folder, "student_a", why="A new argument.")
    bdt(folder, "grade", "hw", "--jobs", 1)
    assert "On other." in (folder / "feedback/student_a/hw/other.html").read_text()
    assert "On hw." not in (folder / "feedback/student_a/hw/hw.html").read_text()


def test_a_by_hand_dispute_shows_the_numbers_and_right_values_and_the_page_leads_with_the_new_mark(course):
    question = next(each for each in read_key(key_path(course, CHAPTER)).questions.values() if each.givens)
    answers = {
        "login": "login = 'sim'",
        answer_id(question.name): f"{question.name} = {dict.fromkeys(question.parts, 7)}",
    }
    hand_in(course, "sim", CHAPTER, filled_in(released(course, CHAPTER), answers))
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    with open_gradebook(Course(course)) as gradebook:
        view = View(Desk(Course(course), gradebook, CHAPTER))
        view.find.value = "sim"
        view.questions.index = [each.slot.name for each in view.desk.questions].index(question.name)
        variant = question.pool[question.place("sim")]
        model = BeautifulSoup(view.model.value, "html.parser").select(".written pre")[-1].text
        right = ast.literal_eval(model.partition("=")[2].strip())
        assert question.judge(right, "sim").score == question.points
        give(view, 1)
    page = (course / f"feedback/sim/{CHAPTER}/{CHAPTER}.html").read_text()
    for text in (view.answer.value, page):
        shown = " ".join(BeautifulSoup(text, "html.parser").text.split())
        assert all(f"{name} = {' '.join(show(value).split())}" in shown for name, value in variant.given.items())
    assert page.index("The marker gave 1 of") < page.index("What the automatic check said")


def test_a_team_is_marked_once_and_a_member_leads_to_its_work(folder, marker):
    shutil.copy(folder / "submitted/student_a/hw/hw.ipynb", folder / "submitted/student_b/hw")
    bdt(folder, "group", "hw", "student_a", "student_b")
    bdt(folder, "grade", "hw", "--jobs", 1)
    view = marker("student_b")
    assert len(view.desk.queue.waiting()[view.sheet.question]) == 2
    give(view, 3)
    bdt(folder, "adjust", "hw", "student_b", "-2", "--reason", "Absent.")
    assert [standing(folder, student) for student in WRITERS[:2]] == [("graded", 10), ("graded", 8)]


def test_mark_says_what_must_come_first(course):
    assert "Run: bdt grade 01_bayes_risk" in bdt(course, "mark", "01_bayes_risk", ok=False).err
    assert "no assignment 'nope'" in bdt(course, "mark", "nope", ok=False).err
