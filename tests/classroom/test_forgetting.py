"""After ``bdt forget``, no byte of the course is about the student, and nobody else's mark has moved."""

import io
import sqlite3
import tarfile
import zipfile
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import read_key
from bdt_course.materials import key_path
from tests.classroom.test_teams import moodle_teams
from tests.course_tools import ALL_RIGHT, CHAPTER, bdt, hand_in, marks, released
from tests.disk_tools import contents
from tests.lms_tools import (
    DUE,
    class_list,
    collect,
    download,
    give_mark,
    read_list,
    read_table,
    scores,
    simulated_class,
    work,
)

# Student 4 is late, and Student 5 has tried twice.
CLASS = simulated_class(5)[2:]
A, B, GONE = CLASS
TRACES = [GONE.login, GONE.card, GONE.email, GONE.last, f"-{GONE.account}", f'"{GONE.account}']


@pytest.fixture(autouse=True)
def deleted_rows_stay_in_the_file():
    """As with SQLite's own default, which some systems change."""

    def keep(connection, record):
        connection.execute("PRAGMA secure_delete = OFF")

    event.listen(Engine, "connect", keep)
    yield
    event.remove(Engine, "connect", keep)


def files_with(course, words):
    """By their names or by any of their bytes, in zips too."""
    found = []
    for path in course.rglob("*"):
        texts = [path.relative_to(course).as_posix().encode(), path.read_bytes() if path.is_file() else b""]
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                texts += map(archive.read, archive.namelist())
        found += [(texts[0].decode(), word) for word in words if any(word.lower().encode() in t.lower() for t in texts)]
    return sorted(found)


def forget(course, student, words):
    before = scores(course, grade=False)
    assert {word for _, word in files_with(course, words)} == set(words)
    said = bdt(course, "forget", student, "--yes").out
    assert files_with(course, words) == [] and "may still name" not in said
    assert scores(course) == {each: score for each, score in before.items() if each != student}
    return said


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "brightspace"])
def test_one_student(tiny, lms):
    collect(tiny, download(lms, CLASS))
    scores(tiny)
    read_list(tiny, class_list(lms, CLASS))
    student = GONE.email if lms == "moodle" else GONE.login
    bdt(tiny, "due", "hw", DUE)
    bdt(tiny, "late-policy", "10%")
    bdt(tiny, "extend", "hw", student, "1day")
    bdt(tiny, "adjust", "hw", student, "1", "--reason", "A private matter.")
    give_mark(tiny, student, 3, "A private comment.")
    bdt(tiny, "report", "hw")
    bdt(tiny, "export", "hw", "--format", lms)
    rows = read_table(tiny / f"export/hw-{lms}.csv")
    forget(tiny, student, [*{word for _, word in files_with(tiny, TRACES)}, GONE.last, "A private"])
    bdt(tiny, "export", "hw", "--format", lms)
    assert read_table(tiny / f"export/hw-{lms}.csv") == rows[:-1]


@pytest.mark.parametrize("hands_in", [GONE, A])
def test_teammates_keep_their_mark_with_the_forgotten_students_extension(tiny, hands_in):
    read_list(tiny, class_list("blackboard", CLASS))
    bdt(tiny, "due", "hw", DUE)
    bdt(tiny, "late-policy", "50%")
    bdt(tiny, "group", "hw", A.login, GONE.login)
    bdt(tiny, "extend", "hw", GONE.login, "3days")
    for earned, day in ((10, "02-01"), (40, "02-02")):
        files = {"hw.ipynb": work(earned, GONE.last, "Our shared reason."), "timestamp.txt": f"2030-{day} 10:00"}
        collect(tiny, {f"{hands_in.login}/{name}": data for name, data in files.items()})
    scores(tiny)
    assert "needs a final mark" in bdt(tiny, "forget", GONE.login, "--yes", ok=False).err
    give_mark(tiny, hands_in.login, 5)
    bdt(tiny, "adjust", "hw", A.login, "2", "--reason", "Simulated.")
    assert f"marks of {A.login} stay" in forget(tiny, GONE.login, [GONE.login, GONE.card, GONE.last, "Our shared"])
    assert "from 47 to 44" in bdt(tiny, "adjust", "hw", A.login, "-1", "--reason", "Simulated.").out
    bdt(tiny, "report", "hw")
    bdt(tiny, "export", "hw", "--format", "blackboard")
    assert "44 of 100 points" in (tiny / "export/hw-blackboard.csv").read_text()
    source = tiny / "source/hw/hw.ipynb"
    source.write_text(source.read_text().replace('"points": 10', '"points": 110'))
    bdt(tiny, "release", "hw")
    assert scores(tiny)[A.login] == 2 * 45 - 1
    collect(tiny, {f"{A.login}.ipynb": work(20)})
    assert scores(tiny)[A.login] == 19


@pytest.mark.parametrize("blind", [False, True])
def test_a_member_of_a_team_with_its_own_account(tiny, blind):
    read_list(tiny, moodle_teams(blind))
    files = {"Team A_1": work(30, "the team of two"), "Team B_2": work(50)}
    collect(tiny, {f"{folder}_assignsubmission_file/hw.ipynb": data for folder, data in files.items()})
    scores(tiny)
    student = "member-2" if blind else "s2@example.org"
    forget(tiny, student, [student, "Participant 2", "the team of two", *["Sim 2"] * (not blind)])
    bdt(tiny, "export", "hw", "--format", "moodle")
    rows = read_table(tiny / "export/hw-moodle.csv")
    assert {row["Identifier"][-1]: row["Grade"] for row in rows} == {"1": "50", "3": "30"}


def test_an_attempt_that_was_graded_beside_the_late_one(tiny):
    read_list(tiny, "login\nann_smith\nbob\n")
    bdt(tiny, "due", "hw", DUE)
    bdt(tiny, "late-policy", "50%")
    for earned, day in ((30, "01-30"), (40, "02-02")):
        collect(tiny, {"ann_smith/hw.ipynb": work(earned), "ann_smith/timestamp.txt": f"2030-{day} 10:00"})
    assert scores(tiny)["ann_smith"] == 30
    assert "submitted/ann_smith~attempt-1/" in forget(tiny, "ann_smith", ["ann_smith", "earned = 30"])
    with sqlite3.connect(tiny / "gradebook.db") as database:
        assert not database.execute("SELECT * FROM grade").fetchall()


def test_a_classmates_settled_doubt_no_longer_names_them(course):
    answers = simulated_answers(read_key(key_path(course, CHAPTER)), "student", skill=1)
    for student in ("ann_smith", "bob"):
        hand_in(course, student, CHAPTER, filled_in(released(course, CHAPTER), answers))
    assert "also used by ann_smith" in bdt(course, "grade", CHAPTER, "--jobs", 1).out
    bdt(course, "accept", CHAPTER, "bob")
    bdt(course, "forget", "ann_smith", "--yes")
    assert files_with(course, ["ann_smith"]) == [] and marks(course, CHAPTER)["bob"]["score"] == ALL_RIGHT


def test_a_course_of_format_1_keeps_no_backup_with_them(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, [each for each in archive if each.name.startswith("course/")], filter="data")
    course = tmp_path / "course"
    others = {student: row["score"] for student, row in marks(course, CHAPTER).items() if student != "sim_0001"}
    assert ".bdt/backups/" in bdt(course, "forget", "sim_0001", "--yes").out
    assert files_with(course, ["sim_0001"]) == []
    assert {student: row["score"] for student, row in marks(course, CHAPTER).items()} == others


def test_it_asks_first_and_lists_what_it_may_not_delete(tiny, monkeypatch):
    read_list(tiny, class_list("canvas", CLASS))
    collect(tiny, {f"{GONE.login}.ipynb": work(10), f"{A.login}.ipynb": work(20)})
    (tiny / "list.csv").write_text(class_list("canvas", CLASS))
    before = contents(tiny)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    assert f"submitted/{GONE.login}/" in bdt(tiny, "forget", f"{GONE.first} {GONE.last}", ok=False).out
    assert "no student" in bdt(tiny, "forget", "..", "--yes", ok=False).err
    assert contents(tiny) == before
    (tiny / f"submitted/{A.login}/hw/helpers.txt").write_text(f"Helped by {GONE.first} {GONE.last}.")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    left = [
        line.rpartition(": ")[2] for line in bdt(tiny, "forget", GONE.login).out.splitlines() if "may still" in line
    ]
    assert left == ["list.csv", f"submitted/{A.login}/hw/helpers.txt"]
    assert marks(tiny, "hw").keys() == {A.login, B.login}
