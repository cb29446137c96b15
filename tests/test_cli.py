import json
import re
import subprocess
import sys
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
from tests.lms_tools import class_list, saved, simulated_class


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


# All that a command may load from outside the standard library, unless it grades, releases or writes a page.
LIGHT = """bdt_course charset_normalizer click dateutil filelock greenlet jupyter_core landlockpy markupsafe
    platformdirs pyseccomp six sqlalchemy traitlets typing_extensions tzdata"""
RUN_AND_LIST = """import json, sys
at_start = set(sys.modules)
from bdt_course.cli import app
for command in json.loads(sys.argv[1]):
    app(command, standalone_mode=False)
    loaded = {name.split(".")[0] for name in set(sys.modules) - at_start if hasattr(sys.modules[name], "__file__")}
    print("Loaded by", command[0], *sorted(each for each in loaded - sys.stdlib_module_names if each[0] != "_"))
"""


def test_a_command_that_grades_nothing_loads_no_heavy_library(course, tmp_path):
    (student,) = students = simulated_class(1)
    notebook = json.dumps(released(course, CHAPTER))
    download = saved(tmp_path / "all.zip", {f"sim_{student.account}_1_hw.ipynb": notebook})
    roster = saved(tmp_path / "class.csv", class_list("canvas", students))
    for command in (["roster", roster], ["collect", CHAPTER, download], ["grade", CHAPTER], ["export", CHAPTER]):
        bdt(course, *command)
    commands = [["--help"], ["timezone", "UTC"], ["late-policy", "10%"], ["due", CHAPTER, "2030-01-31 23:59"]]
    commands += [["roster", str(roster)], ["collect", CHAPTER, str(download)], ["group", CHAPTER], ["grade", CHAPTER]]
    commands += [["extend", CHAPTER, student.login, "1d"], ["export"], ["export", CHAPTER]]
    commands += [["export", CHAPTER, "--format", "canvas"]]
    printed = subprocess.check_output([sys.executable, "-c", RUN_AND_LIST, json.dumps(commands)], cwd=course, text=True)
    loaded = [line.split()[2:] for line in printed.splitlines() if line.startswith("Loaded by")]
    assert loaded[0] == ["--help", "bdt_course", "click"] and len(loaded) == len(commands)
    assert [(command, heavy) for command, *names in loaded if (heavy := set(names) - set(LIGHT.split()))] == []
