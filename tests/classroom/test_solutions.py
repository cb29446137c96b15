"""When the solutions may go out, what they show to whom, and what becomes of work that comes afterwards."""

import re
import tarfile
import zipfile
from datetime import datetime, timedelta
from html import unescape
from pathlib import Path

import nbformat
import pytest

from bdt_course.classroom.creation import create_course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.results import publication
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import read_key
from bdt_course.exercises.plain import show
from bdt_course.materials import key_path
from tests.course_tools import CHAPTER, bdt, hand_in, marks, released
from tests.disk_tools import contents
from tests.lms_tools import DUE, collect, read_list, scores, tiny_homework, upload, work
from tests.term_tools import SOLUTIONS, use_tiny_materials

RIGHT = "A right answer"
ON_TIME, LATE = (f"hw_{{}}_attempt_2030-{time}-00_hw.ipynb" for time in ("01-31-20-00", "02-03-09-00"))


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Sets the time, which is at first a day after the deadline."""

    def set_to(**after_the_deadline):
        monkeypatch.setattr(publication, "now", lambda: DUE + timedelta(**after_the_deadline))

    set_to(days=1)
    return set_to


@pytest.fixture
def closed(tiny):
    bdt(tiny, "timezone", "UTC")
    bdt(tiny, "due", "hw", DUE)
    return tiny


def words(path):
    return unescape(re.sub(r"<style>.*</style>|<[^>]*>", "", path.read_text(), flags=re.DOTALL))


def page(folder, student, name="hw"):
    return words(folder / f"feedback/{student}/{name}/{name}.html")


def refusal(folder, *options):
    before = contents(folder)
    error = bdt(folder, "solutions", "hw", *options, ok=False).err
    assert contents(folder) == before and error.count("\n") == 1
    return error


def test_nothing_is_written_while_anyone_may_still_hand_in(tiny, clock):
    read_list(tiny, "login\nann\n")
    assert "no due date" in refusal(tiny, "--anyway")
    bdt(tiny, "due", "hw", DUE)
    clock(minutes=-1)
    assert "open until Thu 2030-01-31 23:59" in refusal(tiny, "--anyway")
    clock(hours=4)
    assert "bdt timezone" in refusal(tiny, "--anyway")
    bdt(tiny, "timezone", "UTC")
    bdt(tiny, "extend", "hw", "ann", "1day")
    assert "open for ann until Fri 2030-02-01" in refusal(tiny, "--anyway")
    clock(hours=25)
    bdt(tiny, "late-policy", "zero", "--grace", "2h")
    assert "still loses nothing" in refusal(tiny)
    bdt(tiny, "late-policy", "50%/day")
    assert "none yet from ann" in refusal(tiny)
    clock(hours=49)
    bdt(tiny, "solutions", "hw")


def test_each_student_sees_their_own_answers_and_the_posted_page_has_nobodys(course):
    key = read_key(key_path(course, CHAPTER))
    name, asked = next((name, each) for name, each in key.questions.items() if hasattr(each, "pool"))
    for student in ("ann", "bob"):
        hand_in(course, student, CHAPTER, filled_in(released(course, CHAPTER), simulated_answers(key, student, 0)))
    read_list(course, "login\nann\nbob\ncat\n")
    bdt(course, "group", CHAPTER, "bob", "cat")
    bdt(course, "due", CHAPTER, DUE)
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    before = marks(course, CHAPTER)
    assert RIGHT not in page(course, "ann", CHAPTER)
    bdt(course, "solutions", CHAPTER)
    assert marks(course, CHAPTER) == before and "Graded 0" in bdt(course, "grade", CHAPTER).out

    def answer_in(text):
        return eval(re.findall(rf"{name} = (\{{.*?\}})", text, re.DOTALL)[-1])

    for student, login in (("ann", "ann"), ("bob", "bob"), ("cat", "bob")):
        text = page(course, student, CHAPTER)
        assert text.count(RIGHT) == len(key.questions) + len(key.written)
        assert asked.judge(answer_in(text), login).full
    assert not asked.judge(answer_in(page(course, "ann", CHAPTER)), "bob").full
    posted = course / f"export/{CHAPTER}-solutions.html"
    assert not any(variant.accepts(answer_in(words(posted))) for variant in asked.pool)
    assert all(show(value).split("\n")[0] in words(posted) for value in asked.public_given.values())
    assert "<math" in posted.read_text() and "$" not in words(posted) and "<script" not in posted.read_text()

    # What was marked is the release, whatever has been edited since.
    (solutions,) = (course / "solutions").iterdir()
    solutions.write_text("raise ValueError")
    was = posted.read_bytes()
    bdt(course, "solutions", CHAPTER)
    assert posted.read_bytes() == was


def test_an_own_assignment_shows_its_answers_and_keeps_its_mark_scheme(closed):
    why = "Since $a<b$.\n=== BEGIN MARK SCHEME ===\nBe lenient.\n=== END MARK SCHEME ===\n"
    nbformat.write(tiny_homework(why=why), closed / "source/hw/hw.ipynb")
    bdt(closed, "release", "hw")
    collect(closed, {"simulated_11_1_hw.ipynb": work(40)})
    scores(closed)
    assert RIGHT.encode() not in b"".join(upload(closed, "canvas")[1].values())
    bdt(closed, "solutions", "hw")
    assert RIGHT.encode() in b"".join(upload(closed, "canvas")[1].values())
    for text in (page(closed, "canvas-11"), words(closed / "export/hw-solutions.html")):
        assert "earned = 90" in text and "Since" in text and "lenient" not in text and "BEGIN" not in text
    bdt(closed, "solutions", "hw", "--undo")
    assert RIGHT not in page(closed, "canvas-11") and not (closed / "export/hw-solutions.html").exists()


def test_work_that_comes_afterwards_is_held_unless_it_was_handed_in_before(closed):
    collect(closed, {ON_TIME.format("ann"): work(40)})
    bdt(closed, "solutions", "hw")
    collect(closed, {ON_TIME.format("bob"): work(50), LATE.format("cat"): work(90)})
    hand_in(closed, "dan", "hw", work(89))
    assert scores(closed) == {"ann": 40, "bob": 50, "cat": "needs_attention", "dan": "needs_attention"}
    assert "bdt accept hw cat" in marks(closed, "hw")["cat"]["note"] and RIGHT not in page(closed, "cat")
    bdt(closed, "solutions", "hw")
    bdt(closed, "accept", "hw", "dan")
    assert RIGHT in page(closed, "dan")
    assert scores(closed, grade=False) == {"ann": 40, "bob": 50, "cat": "needs_attention", "dan": 89}
    bdt(closed, "late-policy", "zero")
    assert scores(closed, grade=False)["cat"] == 0


def test_a_class_that_is_collected_only_afterwards_is_not_held(closed):
    bdt(closed, "solutions", "hw")
    collect(closed, {"simulated_11_1_hw.ipynb": work(40), "simulated_LATE_12_2_hw.ipynb": work(90)})
    assert scores(closed) == {"canvas-11": 40, "canvas-12": "needs_attention"}


@pytest.mark.parametrize("command", [("extend", "hw", "ann", "5days"), ("due", "hw", "2030-02-05")])
def test_the_pages_lose_their_answers_while_it_is_open_again(closed, clock, command):
    collect(closed, {ON_TIME.format("ann"): work(40), ON_TIME.format("bob"): work(50)})
    scores(closed)
    bdt(closed, "solutions", "hw")
    assert "will be held" in bdt(closed, *command).out
    assert RIGHT not in page(closed, "ann") + page(closed, "bob")
    collect(closed, {LATE.format("ann"): work(90)})
    clock(days=6)
    assert scores(closed) == {"ann": "needs_attention", "bob": 50} and RIGHT in page(closed, "bob")


def test_an_exercise_of_another_open_assignment_waits_for_it(tmp_path, monkeypatch, clock):
    use_tiny_materials(monkeypatch, tmp_path / "materials")
    clock(days=1)
    folder = create_course(tmp_path / "course").root
    posted = folder / "export/tiny-solutions.html"
    bdt(folder, "release", "tiny", "--due", DUE)
    bdt(folder, "compose", "first", "1.2", "1.1")
    assert "also in first" in bdt(folder, "solutions", "tiny", ok=False).err
    (folder / "assignments/first.txt").write_text("1.2 three points")
    assert "first.txt, line 1" in bdt(folder, "solutions", "tiny", ok=False).err and not posted.exists()
    (folder / "assignments/first.txt").write_text("1.2")
    bdt(folder, "release", "first", "--due", datetime(2030, 2, 10))
    assert "also in first" in bdt(folder, "solutions", "tiny", "--anyway").out
    assert "2 * x" in words(posted) and "secret reason" not in words(posted)
    bdt(folder, "compose", "second", "1.1")
    assert "have the solutions of double already" in bdt(folder, "release", "second").out
    assert "also in first" not in bdt(folder, "due", "first", DUE).out + bdt(folder, "solutions", "tiny").out
    assert "2 * x" in words(posted) and "secret reason" in words(posted)
    (folder / "solutions/chtiny.py").write_text(SOLUTIONS.replace("secret reason", "better reason"))
    assert "Post them again" in bdt(folder, "release", "tiny").out and "better reason" in words(posted)


def test_a_course_of_format_1_has_answers_without_the_working(tmp_path, clock):
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, [each for each in archive if each.name.startswith("course/")], filter="data")
    clock(days=100)
    folder = tmp_path / "course"
    bdt(folder, "solutions", CHAPTER, "--anyway")
    key, text = read_key(key_path(folder, CHAPTER)), words(folder / f"export/{CHAPTER}-solutions.html")
    assert all(re.search(rf"def {name}\(|{name} = ", text) for name in key.questions)
    assert RIGHT in page(folder, "sim_0001", CHAPTER)
    bdt(folder, "export", CHAPTER, "--format", "canvas")
    with zipfile.ZipFile(folder / f"export/{CHAPTER}-canvas-feedback.zip") as archive:
        assert archive.namelist() and all(RIGHT.encode() in archive.read(name) for name in archive.namelist())
