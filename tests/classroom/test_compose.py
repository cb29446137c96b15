"""Lists of exercises: what they are composed into, and what is said of bad ones."""

import contextlib
import io
import random
import re
import shutil

import pytest

from bdt_course.classroom.compose.lists import parse_list
from bdt_course.classroom.compose.notebook import compose
from bdt_course.classroom.release import publishing
from bdt_course.exercises.key import read_key
from bdt_course.exercises.outline import outline_of
from bdt_course.grading.names import names_in
from bdt_course.grading.sandbox.process import close_template
from bdt_course.materials import key_path, list_path, solutions_path
from bdt_course.text.book import Book
from tests.chapter_tools import ROOT, chapter, opened_bundle
from tests.course_tools import bdt, released
from tests.disk_tools import contents

BOOK = Book(ROOT)
NUMBERS = [each.number for each in BOOK.all_exercises]


@pytest.fixture(scope="module")
def whole_course(released_course, tmp_path_factory):
    """Every chapter, without the cost of their master notebooks."""
    folder = shutil.copytree(released_course, tmp_path_factory.mktemp("whole") / "course")
    for part in ("notebooks", "solutions"):
        shutil.copytree(ROOT / part, folder / part, dirs_exist_ok=True)
    (folder / "assignments").mkdir()
    return folder


@pytest.fixture
def folder(whole_course, tmp_path):
    return shutil.copytree(whole_course, tmp_path / "course")


@pytest.fixture(scope="module")
def shared(whole_course, tmp_path_factory):
    """For commands that are refused. It has the list ``hw1``, and an nbgrader assignment ``lab``."""
    folder = shutil.copytree(whole_course, tmp_path_factory.mktemp("shared") / "course")
    bdt(folder, "compose", "hw1", "1.3")
    (folder / "source/lab").mkdir()
    return folder


def composed(*lines):
    return compose(BOOK, parse_list("hw", "\n".join(lines)))


def release(folder, numbers):
    """The release itself proves that the reference earns everything and a blank nothing, and looks for leaks."""
    list_path(folder, "hw").write_text("\n".join(numbers))
    bdt(folder, "release", "hw")
    entries = outline_of(released(folder, "hw").cells).values()
    book = [BOOK.exercise(number) for number in numbers]
    assert [(each.number, each.points) for each in entries] == [
        (each.number, chapter(each.chapter).points(each.name)) for each in book
    ]
    assert (folder / "release/hw/hw.ipynb").stat().st_size < 300_000


@pytest.mark.long
def test_every_exercise_is_released_alone(folder, monkeypatch):
    # Starting the sandbox's interpreter anew for each would take longer than all the rest.
    monkeypatch.setattr(publishing, "close_template", lambda: None)
    try:
        for number in NUMBERS:
            release(folder, [number])
    finally:
        close_template()


@pytest.mark.parametrize("seed", range(2))
def test_a_random_set_is_released(folder, seed):
    release(folder, random.Random(seed).sample(NUMBERS, 8))


def test_exercises_with_one_name_are_released_together_and_keep_their_names_and_numbers(folder):
    release(folder, ["14.3", "13.7", "3.2", "13.3"])
    before = read_key(key_path(folder, "hw")).questions
    assert [*before] == ["jensen_proof_14", "new_clinic_13", "new_clinic", "jensen_proof"]
    # The public numbers, which the site works through, are still no student's.
    site = chapter("13_calibration_prior_shift").exercises["new_clinic"].public.given
    assert before["new_clinic_13"].public_given == site
    bundle = "".join(opened_bundle((folder / "release/hw.zip").read_bytes()).values())
    assert "Here is the notation" in bundle
    assert "def by_formula" not in bundle and "sources = [" not in bundle
    release(folder, ["13.7", "13.3"])
    after = read_key(key_path(folder, "hw")).questions
    assert all(after[name].givens == before[name].givens for name in ("new_clinic_13", "jensen_proof"))


def test_the_whole_book_in_any_order_quotes_nothing_twice():
    cells = composed(*random.Random(0).sample(NUMBERS, len(NUMBERS)))[0].cells
    text = [cell.source for cell in cells if cell.cell_type == "markdown" and "-background-" in cell.id]
    paragraphs = [each for source in text for each in source.split("\n\n") if len(each) > 100 and each[0].isalpha()]
    prose = [each for each in paragraphs if not re.match(r"To read|It also leans", each)]
    assert len(prose) > 100
    assert [each for each in set(prose) if "\n".join(prose).count(each) > 1] == []
    assert len({cell.id for cell in cells}) == len(cells)


def test_quoted_code_runs_and_gives_each_exercise_its_own_chapters_variables(monkeypatch):
    monkeypatch.setenv("BDT_NO_PICTURES", "1")
    with_code = [each for each in NUMBERS if any("-background-1" in cell.id for cell in composed(each)[0].cells)]
    assert {"1.7", "2.8", "8.9", "16.6"} <= set(with_code)
    names, seen = {}, {}
    for cell in composed("6.2", "2.8", *(each for each in with_code if each not in ("6.2", "2.8")))[0].cells:
        if heading := re.match(r"## Exercise (\S+)", cell.source):
            seen[heading[1]] = dict(names)
        elif cell.cell_type == "code" and (cell.id == "setup" or "-background-" in cell.id):
            with contextlib.redirect_stdout(io.StringIO()):
                exec(cell.source.partition("bdt.start")[0], names)
    assert [seen[number]["joint"][0].tolist() for number in ("6.2", "2.8", "6.8")] == [
        [0.26, 0.03, 0.01],
        [0.01, 0.56],
        [0.26, 0.03, 0.01],
    ]
    assert len(seen["16.6"]["s"]) == len(seen["16.6"]["states"]) == 41
    assert [seen[number]["show"].__name__.rpartition(".")[2] for number in ("1.7", "16.6")] == [
        "bayes_risk",
        "choosing_the_loss",
    ]


def test_quoted_code_leaves_an_answer_of_the_same_name_alone(folder):
    # With no pointers, 7.6 brings its section, which sets ``likeliest``. That is the name of Exercise 6.1.
    with solutions_path(folder, "07_expected_loss").open("a") as solutions:
        solutions.write("chapter.pointers.clear()\n")
    assert "whole section is quoted" in bdt(folder, "compose", "hw", "6.1", "7.6").err
    cells = publishing.read_chapter(folder, "hw")[0].cells
    quoted = [cell.source for cell in cells if cell.cell_type == "code" and "-background-" in cell.id]
    defined = names_in("\n".join(quoted)).defined
    assert "likeliest_" in defined and "likeliest" not in defined
    assert "likeliest class {likeliest_:" in quoted[-1]


def test_each_exercise_says_what_to_read_and_where_its_background_came_before():
    text = "\n".join(cell.source for cell in composed("1.3", "2.4", "8.5")[0].cells)
    assert [re.findall(r"(?:Section|Exercise) [\d.]*\d", line) for line in re.findall("To read.*", text)] == [
        ["Section 1.3"],
        ["Section 2.1", "Section 2.3"],
        ["Section 8.2", "Section 8.3", "Exercise 2.4"],
    ]


@pytest.mark.parametrize("points", [0, 0.5, 2, 10])
def test_every_kind_takes_a_new_weight_and_its_chapter_keeps_the_old(points):
    solutions = composed(*(f"{number} {points} points" for number in ("1.3", "1.4", "1.7", "1.8", "1.9")))[1]
    key = solutions.outline()
    assert [each.points for each in (*key.questions.values(), *key.written.values())] == [points] * 5
    families = [family.points for family in key.questions["small_cupboard"].families]
    assert families == pytest.approx([points / 5, 2 * points / 5, 2 * points / 5])
    assert sum(worth for worth, _ in key.written["what_is_left_out"].rubric) == pytest.approx(points)
    assert list(map(composed("1.3", "1.4", "1.7", "1.8", "1.9")[1].points, solutions.minutes)) == [3, 2, 3, 5, 4]


def test_the_command_prints_the_load_and_writes_only_the_list(folder):
    before = contents(folder)
    ran = bdt(folder, "compose", "hw1", "1.3,", "1.6", "2.2", "1.9", "--title", "Homework #1: risk")
    assert "4 exercises, 14 points (4 to mark by hand), about 60 minutes" in ran.out
    assert contents(folder).keys() - before.keys() == {"assignments/hw1.txt"}
    before = contents(folder)
    assert bdt(folder, "compose", "hw1").out == ran.out
    assert contents(folder) == before
    assert publishing.read_chapter(folder, "hw1")[0].cells[0].source.startswith("# Homework #1: risk\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hw2 1.3 1.30", "There is no exercise '1.30'. Chapter 1 has 1.1 to 1.9."),
        ("hw2 1.3 99.1", "This course has 1.1 to 16.7."),
        ("hw2 1.1-1.4", "There is no exercise '1.1-1.4'."),
        ("hw2 1.3 1.3", "1.3 is listed twice."),
        ("hw2", "Name the exercises of hw2"),
        ("1.3 1.6", "Give the assignment a name before"),
        ("../hw2 1.3", "cannot be a name"),
        ("hw1 1.3", "hw1 is in use. Edit assignments/hw1.txt"),
        ("HW1 1.6", "hw1 is in use."),
        ("08_reject_option 1.3", "in use for another assignment"),
        ("lab 1.3", "in use for another assignment"),
        ("hw --weeks 3", "hw1 is in use."),
        ("week --weeks 4", "Choose from 3, 5, 12."),
        ("week 1.3 --weeks 3", "brings its own exercises"),
        ("hw2 coin.py", "There is no file assignments/coin.py."),
    ],
)
def test_a_bad_command_gets_one_line_and_changes_nothing(shared, arguments, message):
    before = contents(shared)
    (line,) = bdt(shared, "compose", *arguments.split(), ok=False).err.splitlines()
    assert message in line
    assert contents(shared) == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1.6 2.2", "'1.6 2.2' is not understood"),
        ("1.6 -2 points", "is not understood"),
        ("1.6 1,000 points", "is not understood"),
        ("titel: Homework", "is not understood"),
        ("title: Another", "second title"),
        ("1.3 2 points", "1.3 is listed twice"),
        ("1.10", "There is no exercise '1.10'"),
        ("broken.py", "assignments/broken.py, line 1: NameError"),
        ("unposed.py", "must make one exercise, and call chapter.pose"),
        ("clash.py", "clash.py and Exercise 1.3 are both named screening"),
    ],
)
def test_a_bad_edit_is_named_by_its_line(shared, line, message):
    written = "from bdt_course.exercises.authoring import Chapter\nchapter = Chapter('x')\n"
    written += "chapter.written('screening', 'So.', [(1, 'Right.')])\n"
    files = {
        "broken": "chapter.pose()",
        "unposed": written,
        "clash": f"{written}chapter.pose('screening', 'T', 'Why?')",
    }
    for name, text in files.items():
        (shared / f"assignments/{name}.py").write_text(text)
    list_path(shared, "hw").write_text(f"title: Homework\n1.3\n{line}\n")
    for command in ("compose", "release"):
        (error,) = bdt(shared, command, "hw", ok=False).err.splitlines()
        assert error.startswith("assignments/hw.txt, line 3: ")
        assert message in error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_list_is_read_as_people_type_and_save_it(shared, encoding):
    text = "Title : Devoir à rendre\r\n\r\n - Exercise 1.3:\t2,5 Points\r\n1.6\xa0(1 point)  # café\r\n2.2,"
    list_path(shared, "hw").write_bytes(text.encode(encoding))
    notebook, solutions = publishing.read_chapter(shared, "hw")
    assert notebook.cells[0].source.startswith("# Devoir à rendre\n")
    assert list(map(solutions.points, solutions.exercises)) == [2.5, 1, 3]


@pytest.mark.parametrize(("column", "weeks"), list(enumerate([3, 5, 12])))
def test_the_ready_lists_are_even_and_in_order_and_the_syllabus_has_them(folder, column, weeks):
    totals = re.findall(r"(\d+) points .* about (\d+) minutes", bdt(folder, "compose", "w", "--weeks", weeks).out)
    lists = [re.findall(r"(?m)^\d+\.\d+", path.read_text()) for path in sorted(folder.glob("assignments/w*"))]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in (ROOT / "docs/syllabus.md").open()]
    table = [row for row in rows if len(row) == 7 and row[column].isdigit() and re.match(r"\d+\.\d ", row[4])]
    assert [(int(row[column]), row[4].split(), tuple(row[5:])) for row in table] == [
        (week, *pair) for week, pair in enumerate(zip(lists, totals, strict=True), 1)
    ]
    assert len(lists) == weeks
    assert all(18 <= int(points) <= 22 and 90 <= int(minutes) <= 130 for points, minutes in totals)
    places = [NUMBERS.index(number) for week in lists for number in week]
    assert places == sorted(set(places))
