"""Each command is killed, or finds the disk full, at one write after another. Run again, it ends as if unbroken.

A seeded sample of the writes is tried. To try them all, set BDT_EVERY_WRITE=1.
"""

import gc
import os
import random
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from bdt_course.classroom.course.folder import UNFINISHED, Course
from bdt_course.classroom.grade import running, workers
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.release import publishing
from bdt_course.cli import app
from tests.course_tools import bdt, marks
from tests.disk_tools import CAN_FAIL, KILLED, contents, differences, in_a_fork
from tests.term_tools import BY_HAND, TERM, take, use_tiny_materials

SAMPLE = None if os.environ.get("BDT_EVERY_WRITE") else 3
IN_STEPS = {
    "new-term",
    "forget",
    "init",
    "compose",
    "demo",
    "grade",
    "grade-again",
    "rescore",
    "mark",
    "export",
    "export-canvas",
    "report",
}


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """The folder in which steps are taken. Beside it is a copy from before each step of an unbroken term."""
    top, results, grade = tmp_path_factory.mktemp("term"), {}, workers.grade_submission

    def remembered(assignment, submission):
        # The sandbox takes most of the time, and writes nothing in the course.
        key = repr((assignment.key_text, submission))
        return results.get(key) or results.setdefault(key, grade(assignment, submission))

    with pytest.MonkeyPatch.context() as monkeypatch:
        use_tiny_materials(monkeypatch, top / "materials")
        for module in (workers, publishing):
            monkeypatch.setattr(module, "grade_submission", remembered)
        monkeypatch.setattr(running, "core_count", lambda: 1)
        (place := top / "place").mkdir()
        for step in TERM:
            shutil.copytree(place, top / step)
            take(step, place)
        shutil.copytree(place, top / "end")
        # Or else each fork copies the whole heap as it collects.
        gc.freeze()
        yield place
        gc.unfreeze()


def go_back(place, step):
    shutil.rmtree(place)
    shutil.copytree(place.with_name(step), place)


def sweep(place, step, action, fault, whole):
    go_back(place, step)
    before = contents(place)
    code, writes = in_a_fork(lambda: action(True).code, place)
    unbroken = contents(place)
    assert code == 0
    assert differences(before, unbroken)

    def with_the_fault():
        ran = action(None)
        assert not ran.code or "space" in ran.err
        return ran.code

    points = [at for at, write in enumerate(writes) if fault == "kill" or write.split()[0] in CAN_FAIL]
    if SAMPLE:
        # Most writes only fill a spare folder, so the last commit is always among those tried.
        commit = [at for at in points if writes[at].startswith("commit ")][-1:]
        points = {*random.Random(step + fault).sample(points, min(SAMPLE, len(points))), *commit}
    for at in points:
        go_back(place, step)
        code, _ = in_a_fork(with_the_fault, place, fault, at)
        where = f"{fault} at write {at}: {writes[at]}"
        assert code in ((KILLED,) if fault == "kill" else (0, 1)), where
        if fault == "full" and not any(place.glob(f"*/{UNFINISHED}")):
            empty = {name for name, data in contents(place).items() if not data}
            assert [name for name in empty if "/.bdt/changes/" not in name] == [], where
        if whole and at % 2:
            bdt(place / "course", "timezone")
            assert contents(place) in (before, unbroken), where
        action(True)
        assert differences(contents(place), unbroken) == [], where


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("step", [step for step in TERM if step not in BY_HAND])
@pytest.mark.long
def test_a_step_that_is_interrupted_and_taken_again(term, step, fault):
    sweep(term, step, lambda ok: take(step, term, ok), fault, whole=step not in IN_STEPS)


def test_the_term_has_every_command_and_ends_with_the_right_marks(term):
    commands = set(app.commands)
    assert commands <= TERM.keys()
    go_back(term, "end")
    # 4 for the function and 1.5 for the item ticked, less 20% for two days begun, less the adjustment.
    assert marks(term / "course", "tiny")["sim_0001"]["score"] == "3.9"


def test_an_edit_made_after_a_kill_survives_the_undoing(term, caplog):
    def kill_at_the_commit(step):
        go_back(term, step)
        _, writes = in_a_fork(lambda: take(step, term).code, term)
        go_back(term, step)
        in_a_fork(lambda: take(step, term).code, term, "kill", writes.index("commit "))

    for step, name in (("late-policy", "nbgrader_config.py"), ("collect-again", "submitted/sim_0002/tiny/notes.txt")):
        kill_at_the_commit(step)
        with (term / "course" / name).open("a") as file:
            file.write("# Typed by the instructor\n")
        with open_gradebook(Course(term / "course")):
            (kept,) = (term / "course/.bdt/set-aside").glob(f"*/{name}")
        assert "Typed by the instructor" in kept.read_text()
        assert str(kept.parent) in caplog.text


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_an_upgrade_that_is_interrupted(term, fault):
    if not (course := term.with_name("format-1") / "course").exists():
        with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
            needed = re.compile(r"course/([^/]*|.bdt/.*json|(notebooks/|solutions/ch)01.*|release/.*/data/c.*)")
            archive.extractall(course.parent, [each for each in archive if needed.fullmatch(each.name)], filter="data")
    sweep(term, "format-1", lambda ok: bdt(term / "course", "timezone", "Europe/Prague", ok=ok), fault, whole=False)


def test_a_kill_while_undoing_a_kill(term):
    go_back(term, "roster")
    _, writes = in_a_fork(lambda: take("roster", term).code, term)
    unbroken = contents(term)
    go_back(term, "roster")
    in_a_fork(lambda: take("roster", term).code, term, "kill", writes.index("commit "))
    shutil.copytree(term, term.with_name("killed"))
    sweep(term, "killed", lambda ok: take("roster", term, ok), "kill", whole=False)
    assert differences(contents(term), unbroken) == []
