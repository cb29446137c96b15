"""A homework through nbgrader's exchange, as on a JupyterHub."""

import shutil
import subprocess
import sys
from contextlib import chdir

import nbformat
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import parse_key
from bdt_course.materials import key_path
from tests.course_tools import ALL_RIGHT, CHAPTER, bdt, marks
from tests.lms_tools import saved

STUDENTS = ("student_a", "student_b", "student_large")


def exchange(step, folder, monkeypatch):
    """What ``nbgrader fetch_assignment`` and its kin do, as the user whom the folder is named after."""
    for module in ("submit", "fetch_feedback"):
        monkeypatch.setattr(f"nbgrader.exchange.default.{module}.get_username", lambda: folder.name)
    course = Course(folder)
    layout = CourseDirectory(config=course.config, assignment_id=CHAPTER)
    course.config.Exchange.root = str(folder.parent / "exchange")
    course.config.Exchange.cache = str(folder / "cache")
    with chdir(folder):
        step(coursedir=layout, authenticator=Authenticator(config=course.config), config=course.config).start()


def test_each_student_fetches_hands_in_and_gets_their_own_feedback(course, tmp_path, monkeypatch):
    (tmp_path / "exchange").mkdir()
    (tmp_path / "exchange").chmod(0o777)
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.BdtLimits.submission_mb = 2\n")
    key = parse_key(key_path(course, CHAPTER).read_text(encoding="utf-8"))
    exchange(default.ExchangeReleaseAssignment, course, monkeypatch)
    for student in STUDENTS:
        home = tmp_path / student
        home.mkdir()
        (home / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "bdt"')
        exchange(default.ExchangeFetchAssignment, home, monkeypatch)
        path = home / CHAPTER / f"{CHAPTER}.ipynb"
        answers = simulated_answers(key, student, skill=1.0) if student == "student_a" else {}
        nbformat.write(filled_in(nbformat.read(path, as_version=4), answers), path)
        if student == "student_large":
            (path.parent / "data.bin").write_bytes(bytes(3_000_000))
        exchange(default.ExchangeSubmit, home, monkeypatch)

    fetched = tmp_path / "student_b" / CHAPTER
    unpack = nbformat.read(fetched / f"{CHAPTER}.ipynb", as_version=4).cells[1].source
    checking = f"{unpack}\nimport bdt_course as b; b.start({CHAPTER!r}); print(b.__file__, b.check('split_proof', ''))"
    assert str(fetched) in subprocess.check_output([sys.executable], input=checking, cwd=fetched, text=True)

    exchange(default.ExchangeCollect, course, monkeypatch)
    bdt(course, "grade", CHAPTER)
    table = marks(course, CHAPTER)
    assert [table[student]["score"] for student in STUDENTS] == [ALL_RIGHT, "0", ""]
    assert table["student_a"]["note"] == ""

    # Feedback pages are remade whenever they are missing, and so must be what the exchange needs with them.
    shutil.rmtree(course / "feedback/student_b")
    bdt(course, "grade", CHAPTER)
    # A teammate who handed in nothing has a page too, which must not stop the others'.
    bdt(course, "group", CHAPTER, "--from", saved(tmp_path / "teams.csv", "login,team\nstudent_a,1\nteammate,1\n"))
    exchange(default.ExchangeReleaseFeedback, course, monkeypatch)
    for student in STUDENTS:
        exchange(default.ExchangeFetchFeedback, tmp_path / student, monkeypatch)
        (page,) = (tmp_path / student / CHAPTER).glob("feedback/*/*.html")
        assert [other for other in STUDENTS if other in page.read_text()] == [student]
