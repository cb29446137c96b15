"""The exercises that a list names, in the chapters or in the instructor's own files, and their solutions as one."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell

from bdt_course.classroom.compose.lists import Entry, ExerciseList, at_line, read_list
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import Chapter, load_chapter
from bdt_course.exercises.composed import composed_source
from bdt_course.materials import LISTS, python_text, solutions_path
from bdt_course.text.background import Quotation, background, background_of_text
from bdt_course.text.book import Book, BookExercise, Spot


@dataclass(frozen=True)
class Choice:
    """``name`` is the exercise's in the assignment, and ``home_name`` its name in ``solutions``.

    An exercise of the instructor's own has a letter for its number, and no ``spot`` in the book.
    """

    number: str
    title: str
    statement: str
    cells: list[NotebookNode]
    name: str
    home_name: str
    solutions: Chapter
    background: list[Quotation]
    spot: Spot | None = None


def choices_of(book: Book, listed: ExerciseList) -> list[Choice]:
    choices: list[Choice] = []
    for entry in listed.entries:
        with at_line(listed.origin, entry.line):
            letter = chr(ord("A") + sum(each.spot is None for each in choices))
            choice = _own(book, entry, letter) if entry.is_own else _from_the_book(book, book.exercise(entry.exercise))
            if other := next((each for each in choices if each.name == choice.name), None):
                raise CourseError(
                    f"{entry.exercise} and Exercise {other.number} are both named {choice.name}. Rename your own."
                )
            choices.append(choice)
    return choices


def chapter_of(listed: ExerciseList, choices: list[Choice]) -> Chapter:
    pairs = zip(choices, listed.entries, strict=True)
    picks = [(each.solutions.source, each.home_name, each.name, entry.points) for each, entry in pairs]
    return load_chapter(composed_source(listed.name, picks), listed.origin)


def sources_of(root: Path, name: str, homes: Sequence[str]) -> tuple[list[object], list[str]]:
    """All that bears on the marks, found without running any of it, and the chapters that it is in.

    The rest of a chapter's text may change freely. While the exercises are in ``homes``, no other chapter is read.
    """
    book, listed, chapters = Book(root, homes), read_list(root, name), set()
    if {each.exercise for each in listed.entries if not each.is_own} - {each.number for each in book.all_exercises}:
        book = Book(root)
    found: list[object] = [listed.title, listed.notes, [each.points for each in listed.entries]]
    for entry in listed.entries:
        with at_line(listed.origin, entry.line):
            if entry.is_own:
                found.append(_own_source(book.root, entry))
            else:
                exercise = book.exercise(entry.exercise)
                solutions = python_text(solutions_path(book.root, exercise.chapter))
                found.append((exercise.title, exercise.statement, [cell.source for cell in exercise.cells], solutions))
                chapters.add(exercise.chapter)
    return found, sorted(chapters)


def _from_the_book(book: Book, exercise: BookExercise) -> Choice:
    solutions, old, new = book.solutions(exercise.chapter), exercise.name, _name_of(book, exercise)
    if old not in solutions.exercises and old not in solutions.written_questions:
        raise CourseError(f"Exercise {exercise.number} is named {old}, which solutions/ch{exercise.chapter}.py lacks.")
    word, cells = re.compile(rf"\b{re.escape(old)}\b"), copy.deepcopy([*exercise.cells])
    statement = re.sub(r"`[^`]*`", lambda code: word.sub(new, code[0]), exercise.statement)
    for cell in cells:
        if cell.cell_type == "code":
            cell.source = word.sub(new, cell.source)
        if "grade_id" in (role := cell.metadata.get("nbgrader", {})):
            role["grade_id"] = word.sub(new, role["grade_id"])
    leans_on = background(book, exercise)
    return Choice(exercise.number, exercise.title, statement, cells, new, old, solutions, leans_on, exercise.spot)


def _name_of(book: Book, exercise: BookExercise) -> str:
    """Of exercises with one name, the book's first keeps it. So no edit of a list renames a student's answer."""
    first = next(each for each in book.all_exercises if each.name == exercise.name)
    return exercise.name if first is exercise else f"{exercise.name}_{exercise.number.partition('.')[0]}"


def _own(book: Book, entry: Entry, letter: str) -> Choice:
    file = f"{LISTS}/{entry.exercise}"
    solutions = load_chapter(_own_source(book.root, entry), file)
    names = [*solutions.exercises, *solutions.written_questions]
    if len(names) != 1 or [*solutions.posed] != names:
        raise CourseError(f"{file} must make one exercise, and call chapter.pose with its name.")
    (name,) = names
    posed = solutions.posed[name]
    cells = [new_code_cell(code) for code in posed.cells]
    if name in solutions.written_questions:
        role = from_dict({"nbgrader": {"grade": True, "grade_id": name}})
        cells.append(new_markdown_cell("YOUR ANSWER HERE", metadata=role))
    elif cells:
        cells.append(new_code_cell(f'check("{name}")'))
    else:
        raise CourseError(f"In {file}, chapter.pose needs the cell in which {name} is answered, after the statement.")
    leans_on = background_of_text(book, posed.statement, solutions.pointers.get(name, ()), f"In {file}, {name}")
    return Choice(letter, posed.title, posed.statement, cells, name, name, solutions, leans_on)


def _own_source(root: Path, entry: Entry) -> str:
    if not (path := root / LISTS / entry.exercise).is_file():
        raise CourseError(f"There is no file {LISTS}/{entry.exercise}.")
    return python_text(path)
