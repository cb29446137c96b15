"""A course that was stored in format 1 opens whole, and is graded as it was. Never make its archive again.

The archive was made by running its own ``make.py`` with the code of commit 4c86d2f. It has:

- ``course/``, with all 14 chapters. Chapter 1 was edited, released, collected from Canvas, graded and partly marked.
  ``hw``, the instructor's own assignment, came from Brightspace, where two namesakes had to be linked.
- ``downloads/``: the class list, and work that comes in later from the old bundle.
- ``handed-in/``: for every chapter, the reference answers and a simulated student's, in the old released notebook.
- ``expected.json``: what that commit made of all this.
"""

import ast
import inspect
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.gradebook.tables import TABLES
from bdt_course.classroom.marking.desk import Desk
from bdt_course.exercises.authoring import load_chapter
from bdt_course.exercises.kinds.by_hand import HandExercise
from bdt_course.exercises.storing import RECORDS
from bdt_course.materials import PACKAGE
from tests.course_tools import CHAPTER, bdt, cell_scores, marks, nbgrader, stock_gradebook
from tests.disk_tools import bytes_in, contents, differences

ARCHIVE = Path(__file__).with_name("format-1.tar.xz")
with tarfile.open(ARCHIVE) as _archive:
    EXPECTED = json.load(_archive.extractfile("expected.json"))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Shared: do not change it."""
    folder = tmp_path_factory.mktemp("format-1")
    shutil.unpack_archive(ARCHIVE, folder, filter="data")
    return folder


@pytest.fixture
def old(stored, tmp_path):
    return shutil.copytree(stored / "course", tmp_path / "course")


def table(folder, name):
    columns = ("status", "score", "max_score", "late_penalty")
    return {student: [row[each] for each in columns] for student, row in marks(folder, name).items()}


def scores(folder, name):
    return {f"{student}/{cell}": score for (student, _, cell), score in cell_scores(folder, name).items()}


def assert_whole(folder):
    for name in (CHAPTER, "hw"):
        assert table(folder, name) == EXPECTED["marks"][name]
        assert scores(folder, name) == EXPECTED["cells"][name]
    assert bdt(folder, "due", CHAPTER).out == EXPECTED["due"]
    assert "For sim_0004, it is due Fri 2030-02-01 01:59" in bdt(folder, "due", "hw").out
    for student, comment in (("sim_0001", "A simulated comment."), ("sim_0004", "A simulated overruling.")):
        assert comment in (folder / f"feedback/{student}/{CHAPTER}/{CHAPTER}.html").read_text()
    with open_gradebook(Course(folder)) as gradebook:
        desk, ticked = Desk(Course(folder), gradebook, CHAPTER), EXPECTED["ticked"]
        (question,) = [each for each in desk.questions if each.slot.name == ticked["question"]]
        sheet = desk.sheet(question, "sim_0001")
        assert (sheet.score, sheet.ticked, sheet.outdated) == (ticked["points"], ticked["items"], False)


def test_it_opens_whole_and_keeps_a_backup(old, stored):
    assert_whole(old)
    bdt(old, "export", "hw", "--format", "canvas")
    assert (old / "export/hw-canvas.csv").read_text() == EXPECTED["canvas"]
    assert json.loads((old / ".bdt/course.json").read_text())["format"] == 2
    (backup,) = (old / ".bdt/backups").iterdir()
    backup.rename(backup.with_name("gradebook.db"))
    before = {name: row for name, row in contents(stored / "course").items() if name.startswith("gradebook.db")}
    assert differences(contents(old / ".bdt/backups"), before) == []


def test_looking_at_it_does_not_upgrade_it(old, tmp_path):
    before = bytes_in(old)
    assert bdt(old, "due", CHAPTER).out == EXPECTED["due"]
    bdt(old, "report", CHAPTER, "-o", tmp_path / "report.html")
    assert bytes_in(old) == before


def test_it_is_collected_released_and_graded_again_to_the_same_marks(old, stored):
    bdt(old, "roster", stored / "downloads/canvas.csv")
    assert "6 unchanged" in bdt(old, "collect", "hw", stored / "downloads/hw.zip").out
    assert "Graded 0 submissions" in bdt(old, "grade", CHAPTER).out
    bdt(old, "release", CHAPTER)
    assert "Edited by the instructor" in (old / f"release/{CHAPTER}/{CHAPTER}.ipynb").read_text()
    assert (old / f"release/{CHAPTER}/notes.txt").is_file()
    for name in (CHAPTER, "hw"):
        assert "changed" not in bdt(old, "grade", name, "--force", "--jobs", "1").out
    assert_whole(old)


def test_its_ticks_follow_new_weights(old):
    ticked, before = EXPECTED["ticked"], float(EXPECTED["marks"][CHAPTER]["sim_0001"][1])
    with (old / f"solutions/ch{CHAPTER}.py").open("a") as solutions:
        solutions.write(f"\nrubric = chapter.written_questions[{ticked['question']!r}].rubric\n")
        solutions.write(f"chapter.written({ticked['question']!r}, 'A model.', [(3 * p, t) for p, t in rubric])\n")
    said = bdt(old, "grade", CHAPTER, "--jobs", "1").out
    assert f"sim_0001: the mark changed from {before:g} to {before + 2 * ticked['points']:g}" in said


def test_an_extension_until_a_time_stays_put_and_one_by_a_span_follows_the_due_date(old):
    bdt(old, "due", CHAPTER, "2030-01-20 23:59")
    assert table(old, CHAPTER)["sim_0002"] == EXPECTED["marks"][CHAPTER]["sim_0002"]
    said = bdt(old, "due", CHAPTER).out
    assert "sim_0002, it is due Sun 2030-02-03 12:00" in said and "sim_0006, it is due Wed 2030-01-23 23:59" in said


def test_later_work_gets_the_same_marks_from_a_version_with_another_library(old, stored, tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "upgraded/bdt_course")
    (package / "figures/bayes_risk.py").rename(package / "figures/risk.py")
    (package / "data/clinic.py").rename(package / "data/surgery.py")
    bdt(old, "collect", CHAPTER, stored / "downloads/later.zip")
    bdt(old, "handed-in", CHAPTER, "sim_0006", "2030-02-03 10:00")
    shutil.rmtree(old / "release")
    command = [sys.executable, "-m", "bdt_course", "grade", CHAPTER, "--jobs", "1"]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    run = subprocess.run(command, cwd=old, env=environment, capture_output=True, text=True)
    assert "4 submissions that another version" in run.stdout, run.stderr
    assert table(old, CHAPTER) == EXPECTED["later"]


def test_nbgrader_still_finds_the_classes_that_its_configuration_names(old):
    nbgrader(old, "autograde", "hw", "--student", "sim_0004", "--force")
    with stock_gradebook(old) as gradebook:
        penalty = gradebook.find_submission_notebook("hw", "hw", "sim_0004").late_submission_penalty
    assert penalty == pytest.approx(float(EXPECTED["marks"]["hw"]["sim_0004"][-1]))


@pytest.mark.parametrize("chapter", sorted(EXPECTED["chapters"].keys() - {CHAPTER}))
@pytest.mark.long
def test_its_other_chapters_are_released_and_old_answers_get_the_same_marks(old, stored, chapter, monkeypatch):
    # The answers are to the numbers that format 1 drew, which set none aside for practice. A release made then keeps
    # its numbers, but the archive has no room for 14 releases.
    monkeypatch.setattr(HandExercise, "is_given_away", lambda self, variant: False)
    bdt(old, "release", chapter)
    for student in ("right", "mixed"):
        shutil.copytree(stored / "handed-in" / student / chapter, old / "submitted" / student / chapter)
    assert "needs attention" not in bdt(old, "grade", chapter, "--jobs", "1").out
    assert scores(old, chapter) == EXPECTED["chapters"][chapter]


def test_no_stored_table_or_field_has_lost_its_name(stored):
    load_chapter((stored / f"course/solutions/ch{CHAPTER}.py").read_text())
    for name, fields in EXPECTED["records"].items():
        inspect.signature(RECORDS[name]).bind(**dict.fromkeys(fields))
    with closing(sqlite3.connect(stored / "course/gradebook.db")) as database:
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name LIKE 'bdt%'"
        columns = {f"{table}.{column}" for table, column in database.execute(query) if table != "bdt_ticks"}
    assert len(columns) > 20
    assert columns <= {str(column) for each in TABLES.tables.values() for column in each.c}


def test_what_its_chapters_use_of_the_package_is_still_there(stored):
    """The grader draws no pictures, so a release would not notice that the name or arguments of one had changed."""
    sources = [path.read_text() for path in stored.glob("course/solutions/*.py")]
    for path in stored.glob("course/notebooks/*.ipynb"):
        cells = json.loads(path.read_text())["cells"]
        sources.append("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"))
    assert len(sources) == 28
    assert sum(map(check_uses, sources)) > 500


def check_uses(source):
    """Fails at a name of ours that is gone, or a call that no longer fits. Returns how many uses there are."""
    nodes, ours, uses = list(ast.walk(ast.parse(source))), {}, 0
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and "bdt_course" in (line := ast.unparse(node)):
            exec(line, {}, ours)
    for node in nodes:
        named = node.func if isinstance(node, ast.Call) else node
        root = named.value if isinstance(named, ast.Attribute) else named
        if isinstance(root, ast.Name) and root.id in ours and (root is named or inspect.ismodule(ours[root.id])):
            found, uses = eval(ast.unparse(named), {}, ours), uses + 1
            if node is not named:
                given = [each for each in node.args if not isinstance(each, ast.Starred)]
                keywords = {each.arg: each for each in node.keywords if each.arg}
                signature = inspect.signature(found)
                is_whole = len(given) + len(keywords) == len(node.args) + len(node.keywords)
                # A picture is given its figure when it is drawn.
                given += [None] * (list(signature.parameters)[:1] == ["figure"])
                (signature.bind if is_whole else signature.bind_partial)(*given, **keywords)
    return uses
