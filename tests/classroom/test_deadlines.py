"""Reading times, and the penalty that follows from them."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bdt_course.classroom.course.times import BadTime
from bdt_course.classroom.deadlines.dates import read_timestamp
from tests.course_tools import CHAPTER, bdt, generate, hand_in, marks, nbgrader, stock_gradebook
from tests.lms_tools import class_list, give_mark, saved, simulated_class, work

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "text",
    [
        *("2030-01-31 23:59", "2030-01-31 23:59 -0500", "2030-01-31 23:59:00.000000 EST", "2030-01-31T23:59-05:00"),
        *("2030-01-31 23:59 UTC-5", "2030-01-31 23:59 −05", "2030-02-01T04:59:00Z", "2030-02-01 04:59:00.0 UTC"),
        *("2030-02-01 10:29 +0530", "2030-02-01 05:59 europe/prague", "2030-02-01 06:59 CEST", "20300131T235900"),
        *("31/01/2030 23:59", "1/31/2030 11:59 pm", "01.02.2030 04:59 GMT", "2030/01/31 11:59PM EST"),
        *("Thursday, 31 January 2030, 11:59 PM", "Donnerstag, 31. Januar 2030, 23:59", "Jan 31, 2030 11:59 p.m."),
        *("jueves, 31 de enero de 2030, 23:59", "\ufeff2030-01-31\xa023:59\r\n", "Thu Jan 31 2030 23:59:00 GMT-0500"),
        *("quinta, 31 jan 2030, 23:59", "quinta-feira, 31 de janeiro de 2030 às 23:59", "31 januari 2030 om 23:59"),
        *("31 Jan 2030 11.59pm", "31.1.2030 23.59 Uhr", "1. 2. 2030 5:59 CET", "2030.01.31 23.59"),
    ],
)
def test_spellings_of_one_moment(text):
    assert read_timestamp(text.encode(), NEW_YORK) == datetime(2030, 2, 1, 4, 59)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2030 10:00", "day or the month first"),
        ("1 / 2 / 2030 10:00", "day or the month first"),
        ("1,2,2030 10:00", "day or the month first"),
        ("Jan 31 23:59", "four-digit year"),
        ("30-01-31 23:59", "four-digit year"),
        ("2030-01-31", "no time of day"),
        ("2030-01-31 23:59 IST", "does not name one time zone"),
        ("2030-01-31 23:59 +2500", "more than 14 hours"),
        ("2030-02-30 10:00", "not a time"),
        ("2030-13-01 10:00", "not a time"),
        ("47514.99", "not a time|four-digit year"),
        ("soon", "not a time"),
    ],
)
def test_a_doubtful_time_is_refused(text, cause):
    with pytest.raises(BadTime, match=cause):
        read_timestamp(text.encode(), NEW_YORK)


@pytest.fixture
def late(tiny):
    """Work worth 40, and 10 for a person to give, handed in 25 hours late."""
    bdt(tiny, "due", "hw", "2030-01-31 23:59 -0500")
    hand_in(tiny, "sim_a", "hw", work(40, why="A simulated reason."))
    hand_in(tiny, "sim_a", "hw", b"2030-02-02 05:59:00 UTC", "timestamp.txt")
    return tiny


def standing(course):
    """The score, which the page and nbgrader's gradebook must already agree with."""
    page = (course / "feedback/sim_a/hw/hw.html").read_text()
    with stock_gradebook(course) as gradebook:
        submission = gradebook.find_submission("hw", "sim_a")
        stored = submission.score - (submission.late_submission_penalty or 0)
    score = marks(course, "hw")["sim_a"]["score"]
    assert f"{score} of 100 points" in page and stored == pytest.approx(float(score))
    return float(score)


def test_the_penalty_follows_marks_deadlines_and_the_policy(late):
    bdt(late, "timezone", "UTC")
    bdt(late, "late-policy", "10% per day")
    bdt(late, "grade", "hw", "--jobs", 1)
    assert standing(late) == 32
    assert "Handed in 1 day 1 hour late" in (late / "feedback/sim_a/hw/hw.html").read_text()
    give_mark(late, "sim_a", 10)
    bdt(late, "export", "hw")
    assert standing(late) == 40
    for command, score in [
        (("due", "hw", "2030-02-01 23:59 -0500"), 45),
        (("extend", "hw", "sim_a", "1h"), 50),
        (("extend", "hw", "sim_a", "2030-02-02 05:58:59"), 45),
        (("due", "hw", "2030-01-01"), 45),
        (("late-policy", "3 points", "--grace", "15min"), 50),
        (("extend", "hw", "sim_a", "none"), 47),
        (("late-policy", "2points/hour"), 0),
        (("late-policy", "none"), 50),
        (("late-policy", "zero"), 0),
        (("handed-in", "hw", "sim_a", "2030-01-01 23:59:59"), 50),
        (("handed-in", "hw", "sim_a", "2030-01-02 00:00"), 0),
        (("due", "hw", "none"), 50),
    ]:
        bdt(late, *command)
        assert standing(late) == score, command


def test_stock_nbgrader_takes_off_the_same(late):
    bdt(late, "late-policy", "10%/day")
    nbgrader(late, "autograde", "hw")
    with stock_gradebook(late) as gradebook:
        assert gradebook.find_submission("hw", "sim_a").late_submission_penalty == 8
    assert marks(late, "hw")["sim_a"]["score"] == "32"


@pytest.mark.parametrize(
    ("setting", "score"),
    [("c.LateSubmissionPlugin.penalty_method = 'zero'", 0), ("c.AssignLatePenalties.plugin_class = 'hourly.Own'", 15)],
)
def test_a_policy_in_nbgraders_configuration_is_honoured(late, setting, score):
    plugin = "class Own(BasePlugin):\n  def late_submission_penalty(self, who, score, seconds): return seconds / 3600"
    (late / "hourly.py").write_text(f"from nbgrader.plugins import BasePlugin\n{plugin}")
    with (late / "nbgrader_config.py").open("a") as config:
        config.write(setting)
    bdt(late, "grade", "hw", "--jobs", 1)
    assert standing(late) == score
    with stock_gradebook(late) as gradebook:
        gradebook.grant_extension("hw", "sim_a", days=2)
    assert marks(late, "hw")["sim_a"]["score"] == "40"


def test_an_extension_before_handing_in_blocks_no_release(course, tiny, tmp_path):
    listed = saved(tmp_path / "class.csv", "login\nsim_a\n")
    bdt(course, "timezone", "america/new york")
    said = bdt(course, "release", CHAPTER, "--due", "2030-01-31 23:59").out
    assert "due Thu 2030-01-31 23:59:00 (America/New_York, UTC-0500)" in said
    bdt(tiny, "due", "hw", "2030-02-01 04:59")
    for folder, name in ((course, CHAPTER), (tiny, "hw")):
        bdt(folder, "roster", listed)
        bdt(folder, "extend", name, "sim_a", "3 days")
        with stock_gradebook(folder) as gradebook:
            assignment = gradebook.find_assignment(name)
            assert (assignment.duedate, assignment.submissions) == (datetime(2030, 2, 1, 4, 59), [])
    generate(tiny, "hw")
    hand_in(tiny, "sim_a", "hw", work(1))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    with stock_gradebook(tiny) as gradebook:
        assert gradebook.find_submission("hw", "sim_a").duedate == datetime(2030, 2, 1, 4, 59) + timedelta(days=3)


@pytest.mark.parametrize(("due", "meanwhile"), [("2030-01-31 23:59", "20"), ("2030-01-31 23:59 -0500", "")])
def test_setting_the_zone_last_comes_to_the_same(tiny, tmp_path, due, meanwhile):
    bdt(tiny, "due", "hw", due)
    bdt(tiny, "late-policy", "50%")
    files = {"hw_sim_a_attempt_2030-02-01-01-00-00_hw.ipynb": work(40)}
    bdt(tiny, "collect", "hw", saved(tmp_path / "download.zip", files))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    assert marks(tiny, "hw")["sim_a"]["score"] == meanwhile
    bdt(tiny, "timezone", "America/New_York")
    assert standing(tiny) == 20 and "1 hour 1 minute late" in marks(tiny, "hw")["sim_a"]["note"]


def test_canvas_late_is_never_silently_on_time(tiny, tmp_path):
    bdt(tiny, "collect", "hw", saved(tmp_path / "download.zip", {"sim_LATE_101_9001_hw.ipynb": work(40)}))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    row = marks(tiny, "hw")["canvas-101"]
    assert row["score"] == "40" and "Canvas marks this as late" in row["note"]
    bdt(tiny, "due", "hw", "2030-01-31")
    bdt(tiny, "late-policy", "10%/day")
    assert marks(tiny, "hw")["canvas-101"]["status"] == "needs_attention"
    bdt(tiny, "handed-in", "hw", "canvas-101", "2030-02-01 09:00")
    bdt(tiny, "collect", "hw", tmp_path / "download.zip")
    assert marks(tiny, "hw")["canvas-101"]["score"] == "36"


def test_an_old_moodle_worksheet_does_not_date_a_new_attempt(tiny, tmp_path):
    (student,) = simulated_class(1)
    worksheet = class_list("moodle", [student])
    bdt(tiny, "due", "hw", "2030-01-31")
    bdt(tiny, "late-policy", "50%")
    bdt(tiny, "roster", saved(tmp_path / "class.csv", worksheet))
    for earned in (10, 40):
        files = {f"{student.first} {student.last}_{student.account}_assignsubmission_file/hw.ipynb": work(earned)}
        bdt(tiny, "collect", "hw", saved(tmp_path / "download.zip", files))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    assert "time of this attempt is unknown" in marks(tiny, "hw")[student.email]["note"]
    bdt(tiny, "roster", saved(tmp_path / "class.csv", worksheet.replace("31 January", "3 February")))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    assert marks(tiny, "hw")[student.email]["score"] == "20"


def test_bad_input_is_named_and_changes_nothing(late):
    bdt(late, "timezone", "America/New_York")
    before = bdt(late, "due", "hw").out
    for command, cause in [
        (("due", "hw", "2030-03-10 02:30"), "change of the clocks"),
        (("due", "hw", "2030-11-03 01:30"), "change of the clocks"),
        (("release", "hw", "--due", "friday"), "needs a day"),
        (("extend", "hw", "nobody", "1d"), "no student 'nobody'"),
        (("extend", "hw", "sim_a", "3"), "needs a unit"),
        (("extend", "hw", "sim_a", "2029-01-01"), "before the due date"),
        (("late-policy", "10/day"), "not a late policy"),
        (("late-policy", "10%", "--grace", "some"), "not a length of time"),
        (("timezone", "EST"), "not the name of a time zone"),
    ]:
        assert cause in bdt(late, *command, ok=False).err
    assert bdt(late, "due", "hw").out == before
    hand_in(late, "sim_a", "hw", b"yesterday", "timestamp.txt")
    bdt(late, "grade", "hw", "--jobs", 1)
    row = marks(late, "hw")["sim_a"]
    assert row["score"] == "" and "timestamp.txt holds 'yesterday'" in row["note"]


@pytest.fixture
def resubmitted(tiny, tmp_path):
    """An attempt on time, replaced by one that Canvas marks late."""
    bdt(tiny, "late-policy", "50%")
    for name, earned in (("sim_101_9001_hw.ipynb", 10), ("sim_LATE_101_9002_hw.ipynb", 40)):
        bdt(tiny, "collect", "hw", saved(tmp_path / "download.zip", {name: work(earned)}))
    bdt(tiny, "grade", "hw", "--jobs", 1)
    return tiny


def test_a_time_that_cannot_be_right_is_refused(resubmitted):
    assert "2030-01-31 23:59:00" in bdt(resubmitted, "due", "hw", "2030-01-31", "23:59").out
    for day, cause in [("2030-01-31", "bdt extend"), ("2031-02-01", "the year"), ("2029-02-01", "the year")]:
        assert cause in bdt(resubmitted, "handed-in", "hw", "canvas-101", day, "09:00", ok=False).err
    assert marks(resubmitted, "hw")["canvas-101"]["score"] == ""
    bdt(resubmitted, "handed-in", "hw", "canvas-101", "2030-02-01", "09:00")
    bdt(resubmitted, "grade", "hw", "--jobs", 1)
    assert marks(resubmitted, "hw")["canvas-101"]["score"] == "20"


def test_work_collected_within_an_extension_is_on_time(resubmitted, tmp_path):
    now = datetime.now(UTC)
    bdt(resubmitted, "due", "hw", f"{now - timedelta(days=2):%Y-%m-%d %H:%M}")
    bdt(resubmitted, "extend", "hw", "canvas-101", "1", "day")
    assert marks(resubmitted, "hw")["canvas-101"]["status"] == "needs_attention"
    bdt(resubmitted, "extend", "hw", "canvas-101", f"{now:%Y-%m-%d %H:%M:%S.%f}")
    bdt(resubmitted, "collect", "hw", tmp_path / "download.zip")
    row = marks(resubmitted, "hw")["canvas-101"]
    assert (row["score"], row["note"]) == ("40", "")


def test_a_mistyped_id_is_answered_with_the_nearest(tiny, tmp_path):
    bdt(tiny, "roster", saved(tmp_path / "class.csv", "login\nu002\nother\n"))
    said = bdt(tiny, "extend", "hw", "u02", "3", "days", ok=False).err
    assert "The nearest ids: u002." in said and "bdt roster" not in said


def test_a_due_date_in_the_wrong_year_is_pointed_out(tiny):
    assert "That has passed" in bdt(tiny, "due", "hw", "2020-01-31 23:59").out
    assert "That has passed" not in bdt(tiny, "due", "hw", "2099-01-31 23:59").out
