"""Which of a student's attempts counts."""

import pytest

from tests.course_tools import bdt, marks
from tests.lms_tools import (
    Simulated,
    class_list,
    collect,
    give_mark,
    read_list,
    saved,
    scores,
    simulated_class,
    table,
    work,
    worksheet,
)

ON_TIME, LATE = (f"hw_a_attempt_2030-{time}-00_hw.ipynb" for time in ("01-31-20-00", "02-01-00-05"))
MOODLE, TIME = "Sim A_1_assignsubmission_file/hw.ipynb", "Last modified (submission)"


@pytest.fixture
def due(tiny):
    bdt(tiny, "timezone", "America/New_York")
    bdt(tiny, "due", "hw", "2030-01-31 23:59")
    bdt(tiny, "late-policy", "zero")
    return tiny


def listed(course, time="31 January 2030, 8:00 PM", **cells):
    read_list(course, worksheet((1, {"Full name": "Sim A", "Username": "a", TIME: time, **cells})))


@pytest.mark.parametrize("downloads", [[(ON_TIME, LATE)], [(ON_TIME,), (LATE,)], [(LATE,), (ON_TIME,)]])
def test_the_better_after_the_penalty_counts(due, downloads):
    for names in downloads:
        collect(due, {name: work(40 if name == ON_TIME else 60) for name in names})
    assert scores(due) == {"a": 40}
    page = (due / "feedback/a/hw/hw.html").read_text()
    assert "40 of 100" in page and "A later attempt was late" in page
    for command, score in [
        (("late-policy", "10%"), 54),
        (("late-policy", "50%"), 40),
        (("extend", "hw", "a", "1h"), 60),
        (("extend", "hw", "a", "none"), 40),
        (("due", "hw", "2030-01-30"), 30),
    ]:
        bdt(due, *command)
        assert f"{score} of 100" in (due / "feedback/a/hw/hw.html").read_text(), command
        assert scores(due, grade=False) == {"a": score}, command


def test_of_two_attempts_on_time_the_later_counts_until_the_deadline_moves(due):
    bdt(due, "due", "hw", "2030-02-02")
    collect(due, {ON_TIME: work(60), LATE: work(40)})
    assert scores(due) == {"a": 40}
    bdt(due, "due", "hw", "2030-01-31")
    assert "Run: bdt grade hw" in marks(due, "hw")["a"]["note"]
    assert scores(due) == {"a": 60}


def test_each_attempt_keeps_its_own_manual_mark(due):
    bdt(due, "late-policy", "10%")
    collect(due, {ON_TIME: work(40, why="A first simulated reason.")})
    scores(due)
    give_mark(due, "a", 8, "On the first.")
    collect(due, {LATE: work(45, why="A second simulated reason.")})
    assert scores(due) == {"a": "needs_marking"}
    give_mark(due, "a", 0, "On the second.")
    assert scores(due, grade=False) == {"a": 48} and "On the first." in (due / "feedback/a/hw/hw.html").read_text()
    give_mark(due, "a", 10)
    assert scores(due, grade=False) == {"a": 49.5}


def test_an_answer_that_is_in_both_attempts_is_marked_once(due):
    collect(due, {ON_TIME: work(40, why="Simulated."), LATE: work(45, why="Simulated.")})
    assert scores(due) == {"a": "needs_marking"}
    give_mark(due, "a", 7, "On both.")
    assert scores(due, grade=False) == {"a": 47} and "On both." in (due / "feedback/a/hw/hw.html").read_text()


def test_late_work_that_cannot_win_needs_no_marker(due):
    collect(due, {ON_TIME: work(40), LATE: work(45, why="Simulated.")})
    assert scores(due) == {"a": 40}


def test_an_unreadable_attempt_on_time_is_held(due):
    bdt(due, "late-policy", "50%")
    collect(due, {ON_TIME: b"{", LATE: work(40)})
    assert scores(due) == {"a": "needs_attention"}
    bdt(due, "accept", "hw", "a")
    assert scores(due) == {"a": 20}


@pytest.mark.parametrize("names", [(ON_TIME, LATE), ("a_101_9001_hw.ipynb", "a_LATE_101_9002_hw.ipynb")])
def test_the_same_work_again_is_not_late(due, names):
    for name in (*names, names[1], names[1]):
        collect(due, {name: work(40)})
    assert list(scores(due).values()) == [40]


def test_moodle_attempts_keep_their_own_times(due):
    for time, earned in (("31 January 2030, 8:00 PM", 40), ("1 February 2030, 12:05 AM", 60)):
        listed(due, time)
        collect(due, {MOODLE: work(earned)})
    assert scores(due) == {"a": 40}


def test_a_later_time_in_moodle_for_the_same_work_is_held(due):
    listed(due)
    collect(due, {MOODLE: work(40)})
    listed(due, "1 February 2030, 12:05 AM")
    assert scores(due) == {"a": "needs_attention"}
    bdt(due, "handed-in", "hw", "a", "2030-01-31 20:00")
    assert scores(due) == {"a": 40}


@pytest.mark.parametrize(("settle", "score"), [("force", 1), ("accept", 2), ("newest", 2)])
def test_work_that_comes_back_is_held(tiny, settle, score):
    for earned in (1, 2, 1):
        collect(tiny, {"a.ipynb": work(earned)})
    assert scores(tiny) == {"a": "needs_attention"}
    if settle == "accept":
        bdt(tiny, "accept", "hw", "a")
    else:
        collect(tiny, {"a.ipynb": work(score)}, *["--force"] * (settle == "force"))
    assert scores(tiny) == {"a": score}


def test_moodles_worksheets_show_that_a_student_went_back(due):
    for hour, earned in enumerate((1, 2, 1), 1):
        listed(due, f"31 January 2030, {hour}:00 PM")
        collect(due, {MOODLE: work(earned)})
    assert scores(due) == {"a": 1}


@pytest.mark.parametrize("status", ["Draft (not submitted)", "Entwurf (nicht abgegeben) - Bewertet"])
def test_a_moodle_draft_is_held(tiny, status):
    collect(tiny, {MOODLE: work(40)})
    listed(tiny, Status=status)
    assert scores(tiny) == {"a": "needs_attention"} and "draft" in marks(tiny, "hw")["a"]["note"]
    listed(tiny)
    assert scores(tiny) == {"a": 40}


def test_a_draft_does_not_compete_with_the_late_work_that_follows_it(due):
    listed(due, Status="Draft (not submitted)")
    collect(due, {MOODLE: work(40)})
    listed(due, "1 February 2030, 12:05 AM")
    collect(due, {MOODLE: work(60)})
    assert scores(due) == {"a": 0}


def test_a_zoned_time_waits_for_the_courses_zone(tiny):
    bdt(tiny, "due", "hw", "2030-01-31 23:59")
    bdt(tiny, "late-policy", "zero")
    stamps = {"a": b"2030-02-01 02:00:00 UTC", "b": b"2030-01-29 02:00:00 UTC"}
    collect(tiny, {f"{s}/timestamp.txt": t for s, t in stamps.items()} | {f"{s}/hw.ipynb": work(40) for s in stamps})
    assert scores(tiny) == {"a": "needs_attention", "b": 40} and "bdt timezone" in marks(tiny, "hw")["a"]["note"]
    bdt(tiny, "timezone", "America/New_York")
    assert scores(tiny, grade=False) == {"a": 40, "b": 40}


def test_canvas_late_work_is_settled_in_one_step(due, tmp_path):
    bdt(due, "late-policy", "10%/day")
    collect(due, {f"sim{n}{'_LATE' * (n > 100)}_{n}_9{n}_hw.ipynb": work(50) for n in range(100, 104)})
    assert list(scores(due).values()) == [50, *["needs_attention"] * 3]
    rows = [["Student", "Time"], ["canvas-101", "2030-02-03 10:00"], ["canvas-102", "soon"]]
    assert "line 3" in bdt(due, "handed-in", "hw", "--from", saved(tmp_path / "t.csv", table(rows)), ok=False).err
    assert scores(due, grade=False)["canvas-101"] == "needs_attention"
    bdt(due, "handed-in", "hw", "--from", saved(tmp_path / "t.csv", table(rows[:2])), "--all-late", "2030-02-01 10:00")
    assert list(scores(due, grade=False).values()) == [50, 35, 45, 45]


def test_work_sent_by_mail_is_on_time_only_in_place_of_an_attempt_on_time(due, tmp_path):
    bdt(due, "due", "hw", "2020-01-31 23:59")
    bdt(due, "late-policy", "10%/day")
    read_list(due, class_list("canvas", simulated_class(5)))
    late = {1: "", 2: "_LATE", 3: "_LATE", 5: ""}
    collect(due, {f"sim{mark}_{Simulated(n).account}_9{n}_hw.ipynb": work(20) for n, mark in late.items()})
    bdt(due, "handed-in", "hw", "sim_0003", "2020-02-02 10:00")
    (mailed := tmp_path / "hw.ipynb").write_bytes(work(50))
    assert "as hw-LOGIN.ipynb" in bdt(due, "collect", "hw", mailed, ok=False).err
    bdt(due, "collect", "hw", mailed.rename(tmp_path / "hw-sim_0001.ipynb"))
    for earned in (40, 50):
        collect(due, {"sim_0004.ipynb": work(earned)})
    collect(due, {f"sim_000{n}.ipynb": work(50) for n in (2, 3)})
    assert list(scores(due).values()) == [50, *["needs_attention"] * 3, 20]
    assert "was late. Run: bdt handed-in hw sim_0003 TIME" in marks(due, "hw")["sim_0003"]["note"]
    for student, time in [("sim_0002", "02-01"), ("sim_0003", "02-02"), ("sim_0004", "01-31")]:
        bdt(due, "handed-in", "hw", student, f"2020-{time} 10:00")
    assert list(scores(due).values()) == [50, 45, 40, 50, 20]


def test_a_class_with_no_lms_is_on_time_whenever_it_is_collected(due):
    bdt(due, "due", "hw", "2020-01-31 23:59")
    collect(due, {"a.ipynb": work(50), "b.ipynb": work(60)})
    assert scores(due) == {"a": 50, "b": 60}
