"""Where teams, attempts, adjustments and the roster meet."""

import re
from pathlib import Path

import nbformat
import pytest

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.marking.desk import Desk
from tests.classroom.test_attempts import LATE, MOODLE, ON_TIME, listed
from tests.classroom.test_teams import CLASS, A, B, canvas_groups, moodle_download, moodle_teams
from tests.course_tools import bdt, marks
from tests.lms_tools import (
    class_list,
    collect,
    give_mark,
    read_list,
    scores,
    table,
    tiny_homework,
    upload,
    work,
    worksheet,
)


@pytest.fixture
def due(tiny):
    bdt(tiny, "due", "hw", "2030-01-31 23:59")
    bdt(tiny, "late-policy", "10%")
    return tiny


def one_attachment(late=""):
    """As Canvas gives a group whose members are graded one by one."""
    return {f"sim{user}{late}_{user}_9001_hw.ipynb": work(50, why="Simulated.") for user in (101, 102)}


def test_a_teams_marks_survive_ids_that_sort_the_other_way(tiny):
    collect(tiny, one_attachment())
    scores(tiny)
    give_mark(tiny, "canvas-101", 7)
    read_list(tiny, table([["Student", "ID", "SIS Login ID"], ["Sim 101", 101, "z"], ["Sim 102", 102, "a"]]))
    assert scores(tiny, grade=False) == {"a": 57, "z": 57}


def test_a_late_team_with_a_copy_each_is_given_its_time_once(due):
    collect(due, one_attachment("_LATE"))
    scores(due)
    give_mark(due, "canvas-101", 10)
    bdt(due, "handed-in", "hw", "--all-late", "2030-02-01 10:00")
    assert scores(due, grade=False) == {"canvas-101": 54, "canvas-102": 54}


def test_marks_follow_when_another_copy_turns_out_to_be_the_first(tiny):
    collect(tiny, {f"Sim {n}_{n}_assignsubmission_file/hw.ipynb": work(50, why="Simulated.") for n in (1, 2)})
    bdt(tiny, "group", "hw", "moodle-1", "moodle-2")
    scores(tiny)
    give_mark(tiny, "moodle-1", 7, "On the first copy.")
    time = "Last modified (submission)"
    rows = [(n, {"Full name": f"Sim {n}", "Username": f"s{n}", time: f"{9 - n} January 2030, 9:00 AM"}) for n in (1, 2)]
    read_list(tiny, worksheet(*rows))
    assert scores(tiny) == {"s1": 57, "s2": 57}
    assert "On the first copy." in (tiny / "feedback/s2/hw/hw.html").read_text()


def test_what_was_granted_to_a_blind_member_follows_them(due):
    bdt(due, "due", "hw", "2030-01-31 08:00")
    read_list(due, moodle_teams(blind=True))
    collect(due, moodle_download())
    scores(due)
    bdt(due, "adjust", "hw", "member-2", "-5", "--reason", "Simulated.")
    bdt(due, "extend", "hw", "member-1", "1day")
    bdt(due, "group", "hw", "--undo", "member-3")
    read_list(due, moodle_teams())
    assert list(scores(due, grade=False).values())[:3] == [50, 22, "missing"]


def canvas_team(course):
    read_list(course, class_list("canvas", CLASS))
    read_list(course, canvas_groups(["Red", "Red", "", ""]))
    collect(course, {f"red_{CLASS[0].account}_9001_hw.ipynb": work(50)})


def test_a_team_survives_a_notebook_sent_by_mail(tiny):
    canvas_team(tiny)
    collect(tiny, {f"{A}.ipynb": work(60)})
    assert list(scores(tiny).values()) == [60, 60, "missing", "missing"]


def test_canvas_shows_no_adjustment_to_one_who_has_left_the_team(tiny):
    canvas_team(tiny)
    scores(tiny)
    bdt(tiny, "group", "hw", "--undo", B)
    bdt(tiny, "adjust", "hw", A, "5", "--reason", "A private matter.")
    _, files, said = upload(tiny, "canvas")
    assert [b"A private matter." in page for page in files.values()] == [False] and "has an adjustment" in said


def test_late_work_by_mail_competes_with_the_lmss_attempt_on_time(due):
    bdt(due, "late-policy", "zero")
    read_list(due, class_list("canvas", CLASS))
    collect(due, {f"sim_{CLASS[0].account}_9001_hw.ipynb": work(50)})
    collect(due, {f"{A}.ipynb": work(60)})
    bdt(due, "handed-in", "hw", A, "2030-02-02 10:00")
    assert scores(due)[A] == 50


def test_the_better_attempt_waits_for_the_courses_zone(due):
    bdt(due, "late-policy", "zero")
    for stamp, earned in ((b"2030-01-29 02:00:00 UTC", 40), (b"2030-02-01 02:00:00 UTC", 60)):
        collect(due, {"a/timestamp.txt": stamp, "a/hw.ipynb": work(earned)})
    assert scores(due) == {"a": "needs_attention"} and "bdt timezone" in marks(due, "hw")["a"]["note"]
    bdt(due, "timezone", "America/New_York")
    assert scores(due) == {"a": 60}


@pytest.mark.parametrize(("policy", "score"), [("zero", 40), ("10%", "needs_attention")])
def test_unreadable_late_work_holds_a_mark_only_if_it_could_be_the_better(due, policy, score):
    bdt(due, "late-policy", policy)
    collect(due, {ON_TIME: work(40), LATE: b"{"})
    assert scores(due) == {"a": score}


def test_a_marker_marks_an_answer_that_is_in_both_attempts_once(due):
    collect(due, {ON_TIME: work(45, why="Simulated."), LATE: work(46, why="Simulated.")})
    scores(due)
    with open_gradebook(Course(due)) as gradebook:
        desk = Desk(Course(due), gradebook, "hw")
        why = desk.questions[0]
        desk.save(desk.sheet(why, "a"), 10)
        assert not desk.queue.waiting()
        desk.save(desk.sheet(why, "a~attempt-1"), 2, "On second thoughts.")
    assert scores(due, grade=False) == {"a": 47}


def test_an_earlier_attempt_is_no_student(due):
    collect(due, {ON_TIME: work(40), LATE: work(60)})
    scores(due)
    for command in (("group", "hw", "a", "a~attempt-1"), ("extend", "hw", "a~attempt-1", "1day")):
        assert "no student" in bdt(due, *command, ok=False).err


def test_a_regrade_lists_each_member_and_not_an_attempt_that_does_not_count(due):
    bdt(due, "late-policy", "zero")
    read_list(due, "login\na\nb\n")
    bdt(due, "group", "hw", "a", "b")
    for earned in (30, 40):
        collect(due, {ON_TIME.replace("20-00", f"20-{earned}"): work(earned)})
        said = bdt(due, "grade", "hw", "--jobs", 1).out
    assert "b: the mark changed from 30 to 40" in said
    collect(due, {LATE: work(60)})
    said = bdt(due, "grade", "hw", "--jobs", 1).out
    assert "the mark changed" not in said and "Graded 2 submissions" in said


def test_a_new_policy_says_when_the_attempt_on_time_takes_over(due):
    collect(due, {ON_TIME: work(40), LATE: work(60)})
    scores(due)
    assert "was 6, and is now 60. The attempt that was on time counts." in bdt(due, "late-policy", "zero").out


def test_release_names_a_file_that_exists(tmp_path):
    (tmp_path / "source/hw").mkdir(parents=True)
    nbformat.write(tiny_homework(), tmp_path / "source/hw/problem1.ipynb")
    named = re.findall(r": (/.+)", bdt(tmp_path, "release", "hw").out)
    assert named and all(Path(each).is_file() for each in named)


def test_no_page_gives_a_mark_while_a_teams_work_is_undecided(tiny):
    read_list(tiny, "login\na\nb\nc\n")
    bdt(tiny, "group", "hw", "a", "b", "c")
    for student in "ab":
        collect(tiny, {f"{student}.ipynb": work(10, student)})
        scores(tiny)
    pages = [tiny / f"feedback/{student}/hw/hw.html" for student in "abc"]
    assert not any("10 of 100" in page.read_text() for page in pages)
    bdt(tiny, "group", "hw", "--use", "a")
    assert all("10 of 100" in page.read_text() for page in pages)


def test_an_accepted_doubt_outlasts_new_weights_but_not_new_work(tiny):
    collect(tiny, {MOODLE: work(40)})
    listed(tiny, Status="Draft (not submitted)")
    scores(tiny)
    bdt(tiny, "accept", "hw", "a")
    homework = tiny_homework()
    homework.cells[2].metadata.nbgrader.points = 20
    nbformat.write(homework, tiny / "source/hw/hw.ipynb")
    bdt(tiny, "release", "hw")
    assert scores(tiny) == {"a": 40}
    collect(tiny, {MOODLE: work(50)})
    assert scores(tiny) == scores(tiny) == {"a": "needs_attention"}
