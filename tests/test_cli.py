import re
from importlib.metadata import version

import pytest

from bdt_course.classroom.grade import whole_class
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.cli import app
from bdt_course.exercises.key import read_key
from bdt_course.materials import key_path
from tests.chapter_tools import CHAPTERS
from tests.course_tools import ALL_RIGHT, CHAPTER, bdt, hand_in, marks, released


def test_the_demo_makes_a_whole_course_and_says_where_to_look(tmp_path):
    printed = bdt(tmp_path, "demo", "demo", "--students", 3, "--chapter", "08_reject_option").out
    assert "taken from the solutions" in printed
    places = [line.partition(":")[2].strip() for line in printed.splitlines()[-3:]]
    assert all((tmp_path / place).is_file() for place in places)
    assert [row["status"] for row in marks(tmp_path / "demo", "08_reject_option").values()][:2] == [
        "needs_marking",
        "graded",
    ]
    assert sorted(path.name for path in (tmp_path / "demo/source").iterdir()) == CHAPTERS


def test_the_version_is_that_of_the_installed_package(tmp_path):
    assert bdt(tmp_path, "--version").out == f"bdt-course {version('bdt-course')}\n"


def test_the_help_lists_each_command_once_under_its_step(tmp_path):
    sections = re.findall(r"^(\w.*):\n((?: .*\n)+)", bdt(tmp_path, "--help").out, re.MULTILINE)
    steps = {step: re.findall(r"^  (\w\S+)", text, re.MULTILINE) for step, text in sections}
    commands = set(app.commands)
    assert sorted(name for names in steps.values() for name in names) == sorted(commands)
    assert "init" in steps["Start a term"] and "export" in steps["Give results"]


@pytest.mark.parametrize("command", ["init", "demo"])
def test_nothing_is_overwritten(tmp_path, command):
    (tmp_path / "mine.txt").write_text("mine")
    assert "not empty" in bdt(tmp_path, command, ".", ok=False).err
    assert "not empty" in bdt(tmp_path, command, "mine.txt", ok=False).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("command", ["release", "grade", "export"])
def test_errors_are_one_line(course, tmp_path_factory, command):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    for folder, assignment, words in [
        (elsewhere, CHAPTER, "not a course"),
        (course, "99_nothing", CHAPTER),
        (course, "..", CHAPTER),
        (course, f"{CHAPTER}/", "There is no assignment"),
    ]:
        error = bdt(folder, command, assignment, ok=False).err
        assert words in error and error.count("\n") == 1
    assert not list(elsewhere.iterdir())


def test_an_unknown_chapter_makes_no_demo(tmp_path):
    assert "no chapter '99'" in bdt(tmp_path, "demo", "new", "--chapter", "99", ok=False).err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("BdtLimits.memory = 1", "BdtLimits.memory,"),
        ("CourseDirectory.course_id = 101", "'course_id'"),
        ("Execute.timeout = '30'", "Execute.timeout"),
    ],
)
def test_a_bad_setting_is_named(course, setting, cause):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(f"c.{setting}\n")
    assert cause in bdt(course, "grade", CHAPTER, ok=False).err


def test_without_a_sandbox_grading_must_be_asked_for(course, monkeypatch):
    monkeypatch.setattr(whole_class, "why_no_sandbox", lambda: "it needs Linux")
    key = read_key(key_path(course, CHAPTER))
    hand_in(course, "=1+1", CHAPTER, filled_in(released(course, CHAPTER), simulated_answers(key, "a", skill=1)))
    assert "--no-sandbox" in bdt(course, "grade", CHAPTER, ok=False).err
    bdt(course, "grade", CHAPTER, "--no-sandbox")
    assert marks(course, CHAPTER)["'=1+1"]["score"] == ALL_RIGHT


def test_where_python_cannot_fork_the_way_out_is_given(course, tmp_path, monkeypatch):
    monkeypatch.delattr("os.fork")
    for command in (["release", CHAPTER], ["grade", CHAPTER, "--no-sandbox"], ["demo", tmp_path / "new"]):
        assert "WSL 2" in bdt(course, *command, ok=False).err
    assert not (tmp_path / "new").exists()
