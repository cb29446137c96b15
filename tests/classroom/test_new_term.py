"""Next term's course has the instructor's work and the package's mendings, and nothing of any student."""

import copy
import json
import random
import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_output

from bdt_course.classroom import creation
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.new_term import carrying
from bdt_course.classroom.new_term.merging import cells_text, merged_text, notebook_of
from bdt_course.materials import materials_root, notebook_path
from tests.course_tools import CHAPTER, bdt
from tests.disk_tools import bytes_in, contents
from tests.lms_tools import saved
from tests.term_tools import STUDENTS, take, use_tiny_materials

NOTEBOOK, SOLUTIONS = "notebooks/tiny.ipynb", "solutions/chtiny.py"


@pytest.fixture
def place(tmp_path, monkeypatch):
    """Has ``course``, made from the package's chapters in ``package``."""
    secrets = creation.secrets
    use_tiny_materials(monkeypatch, tmp_path / "package")
    monkeypatch.setattr(creation, "secrets", secrets)
    take("init", tmp_path)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def new_term(folder, name="next"):
    bdt(folder, "timezone")
    before = bytes_in(folder)
    said = bdt(folder, "new-term", f"../{name}").out
    assert bytes_in(folder) == before
    return folder.with_name(name), said


def test_the_instructors_work_is_carried_over_and_no_byte_of_any_student(place):
    old, student = place / "course", STUDENTS[0]
    for step in ("download", "timezone", "release", "compose", "release-own", "collect", "grade", "mark", "roster"):
        take(step, place)
    for step in ("late-policy", "extend", "adjust", "solutions", "export-canvas", "report"):
        take(step, place)
    (old / "source/tiny/data.csv").write_text("x\n0.00000001\n")
    (old / "source/tiny/teams.csv").write_text(f'"{student.last}, {student.first}"', encoding="utf-16")
    saved(old / "source/hw/teams.xlsx", {"sheet.xml": f"<t>{student.email} {student.login}</t>".encode()})
    shutil.copy(place / "class.csv", old)
    (old / "limits.py").write_text("SECONDS = 7\n")
    with (old / "nbgrader_config.py").open("a") as config:
        config.write(f"import limits\nc.Execute.timeout = limits.SECONDS\n# Ask {student.login}\n")
        config.write(f"c.CourseDirectory.root = {str(old)!r}\nc.CourseDirectory.student_id_exclude = 'sim_0004'\n")
        config.write(f"c.CourseDirectory.feedback_directory = {str(old / 'feedback')!r}\n")
    notebook = nbformat.read(old / NOTEBOOK, 4)
    notebook.cells[2].outputs = [new_output("stream", text=student.login)]
    notebook.cells.append(new_markdown_cell("My last word."))
    nbformat.write(notebook, old / NOTEBOOK)

    new, said = new_term(old)
    traces = [text for each in STUDENTS for text in (each.login, each.last, each.email, f"canvas-{each.account}")]
    traces += [Course(old).secret, "simulated reason", "simulated comment", "2030-0"]
    for path in new.rglob("*"):
        data = str(path.relative_to(new)).encode() + (path.read_bytes().replace(b"\0", b"") if path.is_file() else b"")
        assert [each for each in traces if each.lower().encode() in data.lower()] == [], path
    assert all(f"Left behind: {name}" in said for name in ("class.csv", "source/tiny/teams.csv", "source/hw/teams"))
    for name in ("source/tiny/data.csv", "source/hw/hw.ipynb", "assignments/short.txt"):
        assert (new / name).read_bytes() == (old / name).read_bytes()
    course = Course(new)
    assert course.limits.cell_seconds == 7 and course.config.BdtCourse.earlier_terms == [str(old)]
    assert course.feedback("a", "hw") == new / "feedback/a/hw"
    assert "New_York" in bdt(new, "timezone").out and "10%" in bdt(new, "late-policy").out
    assert "no due date" in bdt(new, "due", "tiny").out
    for name in ("tiny", "short", "hw"):
        bdt(new, "release", name)
    assert "My last word." in (new / "release/tiny/tiny.ipynb").read_text()
    assert bdt(new, "export").out.count("\n") == 1
    assert Course(new_term(new, "third")[0]).config.BdtCourse.earlier_terms == [str(new), str(old)]


def test_edits_on_both_sides_are_merged_term_after_term(place):
    old, package = place / "course", place / "package"
    edit(old / SOLUTIONS, '"Numbers", 4', '"Numbers", 6')
    (old / SOLUTIONS).write_text((old / SOLUTIONS).read_text(), encoding="utf-8-sig", newline="\r\n")
    edit(old / NOTEBOOK, "· Twice", "· Doubling")
    for name in (NOTEBOOK, SOLUTIONS):
        (old / name.replace("tiny", "mine")).write_text((package / name).read_text().replace("tiny", "mine"))
    edit(package / SOLUTIONS, "That is a square.", "That squares it.")
    edit(package / NOTEBOOK, "def double(x):", "def double(x):  # mended")
    second, said = new_term(old)
    assert "Conflict" not in said and (second / "source/mine/mine.ipynb").is_file()
    edit(package / SOLUTIONS, "That squares it.", "A square, not a double.")
    third, _ = new_term(second, "third")
    assert (third / SOLUTIONS).read_text() == (package / SOLUTIONS).read_text().replace('rs", 4', 'rs", 6')
    sources = [[cell.source for cell in nbformat.read(each / NOTEBOOK, 4).cells] for each in (third, package)]
    assert sources[0] == [each.replace("Twice", "Doubling") for each in sources[1]]


@pytest.mark.parametrize(("file", "words"), [(NOTEBOOK, "Your answer."), (SOLUTIONS, "The secret reason.")])
def test_a_conflict_has_both_sides_and_cannot_be_released(place, file, words):
    bdt(place / "course", "compose", "short", "1.2")
    edit(place / "course" / file, words, "My words.")
    edit(place / "package" / file, words, "Their words.")
    new, said = new_term(place / "course")
    assert f"Conflict: {file}" in said and "cannot be released as it is" not in said
    assert all(each in (new / file).read_text() for each in ("My words.", "Their words."))
    for name in ("tiny", "short"):
        assert f"{file} has a conflict" in bdt(new, "release", name, ok=False).err
    shutil.copy(place / "course" / file, new / file)
    bdt(new, "release", "tiny")


def test_a_list_follows_its_exercises_to_their_new_numbers(place):
    old = place / "course"
    bdt(old, "compose", "short", "1.2")
    edit(place / "package" / NOTEBOOK, "Exercise 1.2", "Exercise 1.3")
    edit(place / "package" / NOTEBOOK, "Exercise 1.1", "Exercise 1.2")
    assert "Why" in bdt(new_term(old)[0], "compose", "short").out
    edit(place / "package" / NOTEBOOK, '"why"', '"how"')
    new, said = new_term(old, "other")
    assert "Conflict: assignments/short.txt" in said and "cannot be released as it is" in said
    assert "has a conflict" in bdt(new, "release", "short", ok=False).err


def test_nothing_is_overwritten(place):
    before = contents(place)
    for folder, words in (("../package", "not empty"), (".", "inside"), ("next", "inside")):
        assert words in bdt(place / "course", "new-term", folder, ok=False).err
    assert contents(place) == before


def test_a_course_of_format_1_keeps_its_edits_and_gets_every_mending(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, [each for each in archive if each.name.startswith("course/")], filter="data")
    old = tmp_path / "course"
    for path in old.glob("*/*14_*.*"):
        path.unlink()
    # As an editor saves it that keeps no ids.
    notebook = json.loads((path := notebook_path(old, "08_reject_option")).read_text(encoding="utf-8"))
    cells = [{**cell, "id": f"new-{number}"} for number, cell in enumerate(notebook["cells"])]
    path.write_text(json.dumps(notebook | {"cells": cells}))
    # Drawing every chapter's cases is slow, and the other tests do it.
    monkeypatch.setattr(carrying, "add_chapter", lambda *_: None)
    new, said = new_term(old)
    ours, package = creation.chapter_files(new), creation.package_chapters()
    assert {name for name in package if ours.get(name) != package[name]} == {
        *(name for name in package if "14_" in name),
        f"solutions/ch{CHAPTER}.py",
        f"notebooks/{CHAPTER}.ipynb",
    }
    assert "as you had deleted it: notebooks/14_" in said and "New in the package: notebooks/15_" in said
    notebook, solutions = f"notebooks/{CHAPTER}.ipynb", f"solutions/ch{CHAPTER}.py"
    assert ours[notebook].replace(b"# Edited by the instructor: ", b"# ") == package[notebook] != ours[notebook]
    lost = {*package[solutions].splitlines()} - {*ours[solutions].splitlines()}
    assert b"points=2.5" in ours[solutions] and all(b"points=2" in line for line in lost)


def test_no_line_that_either_side_wrote_is_lost():
    base = nbformat.read(notebook_path(materials_root(), CHAPTER), 4)
    base.cells = base.cells[4:12]

    def edited(rng, side):
        notebook = copy.deepcopy(base)
        for turn in range(3):
            at, line = rng.randrange(len(notebook.cells)), f"Line {turn} of {side}."
            lines = notebook.cells[at].source.split("\n")
            match rng.randrange(5):
                case 0:
                    notebook.cells.insert(at, new_markdown_cell(line))
                case 1:
                    del notebook.cells[at]
                case 2:
                    notebook.cells.insert(rng.randrange(len(notebook.cells)), notebook.cells.pop(at))
                case change:
                    lines[(row := rng.randrange(len(lines))) : row + change - 3] = [line]
                    notebook.cells[at].source = "\n".join(lines)
        return notebook

    def lines_of(notebook):
        return {line for cell in notebook.cells for line in cell.source.split("\n")}

    clean = 0
    for rng in map(random.Random, range(60)):
        yours, theirs = edited(rng, "yours"), edited(rng, "theirs")
        merged = nbformat.reads(notebook_of(merged_text(*map(cells_text, (base, yours, theirs))), {}).decode(), 4)
        nbformat.validate(merged)
        was, mine, now, result = map(lines_of, (base, yours, theirs, merged))
        assert (mine | now) - was <= result and mine & now <= result
        if "<<<<<<< yours" not in result:
            clean += 1
            assert result <= mine | now
    assert 10 < clean < 50
