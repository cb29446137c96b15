"""A gradebook that can't be used is refused and left alone. Showing writes nothing. A folder may have any name."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import pytest
from nbgrader.api import Base
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.layout import read_layout
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.gradebook.tables import STOCK_TABLES
from bdt_course.classroom.gradebook.writing import Recorder
from tests.course_tools import CHAPTER, bdt, cell_scores, hand_in, marks, released, stock_gradebook
from tests.disk_tools import bytes_in, contents, differences, in_a_fork
from tests.lms_tools import work
from tests.term_tools import TERM, take, use_tiny_materials

SHOWING = ("due hw", "timezone", "late-policy", "group hw", "report hw -o ../report.html")


@pytest.fixture(scope="module")
def late_original(tiny_original, tmp_path_factory):
    """One student, who earned 50, and is three days late with an extension of one."""
    folder = shutil.copytree(tiny_original, tmp_path_factory.mktemp("late") / "course")
    hand_in(folder, "sim", "hw", work(50))
    for command in ("timezone UTC", "late-policy 10%/day", "due hw 2030-01-10 12:00", "grade hw"):
        bdt(folder, *command.split())
    bdt(folder, "handed-in", "hw", "sim", "2030-01-13 12:00")
    bdt(folder, "extend", "hw", "sim", "1day")
    return folder


@pytest.fixture
def late(late_original, tmp_path):
    return shutil.copytree(late_original, tmp_path / "course")


def run_sql(folder, statement):
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        database.executescript(statement)


def scramble(path):
    data = path.read_bytes()
    path.write_bytes(data[:8192] + b"\xa5" * (len(data) - 8192))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.unlink(), "is missing or empty"),
        (lambda file: file.write_bytes(b""), "is missing or empty"),
        (lambda file: file.write_text("Not a database. " * 99), "is damaged"),
        (lambda file: os.truncate(file, 20_000), "is damaged"),
        (scramble, "is damaged"),
        (lambda file: run_sql(file.parent, "DROP TABLE bdt_deadline"), "lacks bdt_deadline"),
        (lambda file: run_sql(file.parent, "UPDATE bdt_state SET format = 3"), "from a newer bdt-course"),
        (lambda file: run_sql(file.parent, "ALTER TABLE grade DROP COLUMN extra_credit"), "nbgrader db upgrade"),
    ],
)
def test_a_gradebook_that_cannot_be_used_is_left_as_it_is(late, spoil, message):
    spoil(late / "gradebook.db")
    before = bytes_in(late)
    for command in ("grade hw", "export hw", "due hw", "timezone Europe/Prague"):
        assert message in bdt(late, *command.split(), ok=False).err
    assert bytes_in(late) == before


def test_going_on_after_the_gradebook_is_lost(course):
    hand_in(course, "sim", CHAPTER, released(course, CHAPTER))
    (course / "gradebook.db").unlink()
    before = contents(course)
    assert "bdt init ." in bdt(course, "grade", CHAPTER, ok=False).err
    bdt(course, "init", ".")
    assert before.items() <= contents(course).items()
    assert "is not empty" in bdt(course, "init", ".", ok=False).err
    for command in ("grade", "export", "mark"):
        assert f"bdt release {CHAPTER}" in bdt(course, command, CHAPTER, ok=False).err
    bdt(course, "release", CHAPTER)
    bdt(course, "grade", CHAPTER)
    assert marks(course, CHAPTER)["sim"]["score"] == "0"


def test_a_gradebook_that_was_made_beside_the_course_is_found(late):
    folder = late.rename(late.with_name("what? now"))
    (folder / "gradebook.db").rename(late.with_name("what"))
    assert f"it was made as {late.with_name('what')}" in bdt(folder, "export", "hw", ok=False).err


def test_an_extension_granted_through_nbgrader_outlasts_an_earlier_one_of_ours(late):
    assert marks(late, "hw")["sim"]["score"] == "40"
    with stock_gradebook(late) as gradebook:
        gradebook.grant_extension("hw", "sim", days=7)
    for command in (*SHOWING, "grade hw", "timezone Europe/Prague", "export hw"):
        bdt(late, *command.split())
    with stock_gradebook(late) as gradebook:
        assert gradebook.find_submission("hw", "sim").extension == timedelta(days=7)
    assert marks(late, "hw")["sim"]["score"] == "50"
    assert "2030-01-17" in bdt(late, "due", "hw").out
    bdt(late, "extend", "hw", "sim", "1day")
    assert marks(late, "hw")["sim"]["score"] == "35"


def test_only_the_marks_that_are_to_be_replaced_are_voided(late):
    hand_in(late, "other", "hw", work(20))
    bdt(late, "grade", "hw")
    with open_gradebook(Course(late)) as gradebook:
        Recorder(gradebook, "hw", {}).withdraw(["sim", "never-graded"])
    assert [cell_scores(late, "hw")[each, "hw", "test_answer"] for each in ("sim", "other")] == [None, 20]
    assert [row["score"] for row in marks(late, "hw").values()] == ["20", ""]


@pytest.mark.parametrize("command", SHOWING)
def test_a_command_that_shows_writes_nothing(late, command):
    # The stored time and penalty are now out of date, which tempts a reader to put them right.
    (late / "submitted/sim/hw/timestamp.txt").write_text("2030-01-15 12:00:00 UTC")
    before = bytes_in(late)
    bdt(late, *command.split())
    assert bytes_in(late) == before


def test_showing_makes_nothing_in_a_plain_nbgrader_course(tmp_path):
    (tmp_path / "source/hw").mkdir(parents=True)
    before = bytes_in(tmp_path)
    assert "no due date" in bdt(tmp_path, "due", "hw").out
    assert bytes_in(tmp_path) == before


@pytest.mark.parametrize("room", [0, 1000, 20_000])
@pytest.mark.parametrize("command", ["extend hw sim 2days", "release another"])
def test_when_the_system_itself_refuses_to_write(late, command, room):
    def cramped():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        return int("space" not in bdt(late, *command.split(), ok=False).err)

    shutil.copytree(late / "source/hw", late / "source/another")
    before = contents(late)
    assert in_a_fork(cramped, late)[0] == 0
    bdt(late, "timezone")
    assert differences(contents(late), before) == []


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_table_that_is_sent_to_a_full_disk(late, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "bdt_course", "export", "hw"]
        run = subprocess.run(command, cwd=late, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr) == (1, "No space left on device. Free some space, and run the command again.\n")


def test_a_term_ends_the_same_under_any_name(tmp_path, monkeypatch):
    use_tiny_materials(monkeypatch, tmp_path / "materials")
    plain, odd = tmp_path / "plain", tmp_path / "odd/Teaching [2030]/what? now/50%20 #1 {0} {x} $HOME * 'Příliš'"
    for place in (plain, odd):
        place.mkdir(parents=True)
        for step in [step for step in TERM if step != "demo"]:
            take(step, place)
    expected, settings = contents(plain), "next/nbgrader_config.py"
    # Next term remembers where this one is.
    expected[settings] = expected[settings].replace(*(repr(str(each / "course")).encode() for each in (plain, odd)))
    assert differences(contents(odd), expected) == []
    assert [path for path in (tmp_path / "odd").rglob("*") if path.is_file() and odd not in path.parents] == []
    given_out = {name: data for name, data in contents(odd).items() if "/release/" in name or "/autograded/" in name}
    assert {"course/release/tiny.zip/tiny/tiny.ipynb", "course/autograded/sim_0001/tiny/tiny.ipynb"} <= given_out.keys()
    assert [name for name, data in given_out.items() if b"The secret reason" in data] == []


def test_our_description_of_nbgraders_tables_is_true():
    def described(schema):
        return {
            (table.name, column.name): (
                column.type.python_type,
                column.primary_key,
                [key.target_fullname for key in column.foreign_keys],
                column.default.arg if column.default and column.default.is_scalar else None,
            )
            for table in schema.tables.values()
            for column in table.columns
        }

    assert described(STOCK_TABLES) == described(Base.metadata)


def test_our_settings_have_nbgraders_defaults_and_can_be_added_to():
    config = Config({"CourseDirectory": {"root": "/course", "db_url": "sqlite://", "max_file_size": 5}})
    config.CourseDirectory.ignore.append("*.log")
    ours = read_layout(config).trait_values(config=True)
    assert "*.log" in ours["ignore"]
    assert ours == {name: getattr(CourseDirectory(config=config), name) for name in ours}
