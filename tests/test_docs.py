"""The docs' commands run, their links lead somewhere, and their counts are true."""

import dataclasses
import doctest
import json
import re
import shlex

import pytest

from bdt_course.classroom.marking import lab
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.cli import app
from bdt_course.exercises.key import parse_key
from bdt_course.figures.explorer import Explorer
from bdt_course.grading.limits import Limits
from bdt_course.materials import key_path
from tests.chapter_tools import CHAPTERS, ROOT, chapter, run_text
from tests.course_tools import AUTOMATIC, CHAPTER, bdt, released
from tests.lms_tools import class_list, read_table, saved, simulated_class

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLASS = simulated_class(4)


def commands_in(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def canvas_download(course):
    key, blank = parse_key(key_path(course, CHAPTER).read_text()), released(course, CHAPTER)
    answers = {each: simulated_answers(key, each.login, skill=1) | {"what_is_left_out": ""} for each in CLASS}
    return {f"simulated_{s.account}_{s.number}_hw.ipynb": json.dumps(filled_in(blank, answers[s])) for s in CLASS}


def test_the_commands_of_the_guides_take_a_homework_through(tmp_path, monkeypatch):
    # The marking view has a test of its own, in a browser. Here it would wait for a person.
    opened = []
    monkeypatch.setattr(lab, "serve_marking", lambda *arguments, **options: opened.append(arguments))
    folder = tmp_path
    for program, *arguments in [c for page in ("instructors.md", "lms.md", "marking.md") for c in commands_in(page)]:
        if program == "cd":
            folder /= arguments[0]
            continue
        if arguments[0] == "roster":
            arguments[-1] = saved(tmp_path / "grades.csv", class_list("canvas", CLASS))
        if arguments[0] == "collect":
            arguments[-1] = saved(tmp_path / "submissions.zip", canvas_download(folder))
        assert program == "bdt"
        bdt(folder, *arguments)
    assert opened and (folder / f"{CHAPTER}-report.html").is_file()
    rows = [row for row in read_table(folder / f"export/{CHAPTER}-canvas.csv") if row["ID"]]
    assert [float(row[CHAPTER]) for row in rows] == [AUTOMATIC] * len(CLASS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_targets_exist(page):
    text = page.read_text()
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
        target = page.parent / link if link else page
        assert target.exists() and (not anchor or anchor in anchors_in(target)), f"{link}#{anchor}"
    commands = set(app.commands)
    assert set(re.findall(r"(?:^|`)bdt ([a-z][a-z-]+)", text, re.MULTILINE)) <= commands
    targets = set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    assert set(re.findall(r"(?:^|`)make (\w+)", text, re.MULTILINE)) <= targets


def test_the_readme_example_and_counts():
    assert tuple(doctest.testfile(str(PAGES[0]), module_relative=False)) == (0, 3)
    explorers = sum(isinstance(shown, Explorer) for each in CHAPTERS for shown in run_text(each)[1])
    exercises = sum(len(chapter(each).exercises) for each in CHAPTERS)
    counts = f"{len(CHAPTERS)} chapters with full proofs, {explorers} live pictures and {exercises} auto-graded"
    assert counts in " ".join(PAGES[0].read_text().split())


def test_the_limits_are_stated():
    text = (ROOT / "docs/grading.md").read_text()
    for name, default in dataclasses.asdict(Limits()).items():
        setting = "Execute.timeout" if name == "cell_seconds" else f"BdtLimits.{name}"
        assert f"| `{setting}` | {'`[]`' if default == () else format(default, 'g')} |" in text
