"""Joining a chapter's notebook to its solutions: the students' notebook, and the same one filled in."""

import ast
import copy
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from bdt_course.classroom.compose.lists import read_list
from bdt_course.classroom.compose.notebook import compose, nbgrader_role
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import Chapter, load_chapter
from bdt_course.exercises.card import points_text
from bdt_course.exercises.key import Key
from bdt_course.exercises.outline import EXERCISE_HEADING
from bdt_course.grading.assignment import answer_id
from bdt_course.grading.carrier import without_carrier
from bdt_course.grading.names import parse
from bdt_course.materials import list_path, notebook_path, require_chapter
from bdt_course.text.book import Book, read_notebook, read_solutions
from bdt_course.text.passages import checked_name

STANDING_IDS = ("where-i-stand-heading", "where-i-stand")
_STANDING = "bdt.where_i_stand()  # save first, so that your written answers are seen"


def read_chapter(root: Path, chapter_id: str) -> tuple[NotebookNode, Chapter]:
    """Of a chapter's two files, or composed from a list."""
    require_chapter(root, chapter_id)
    if list_path(root, chapter_id).is_file():
        return compose(Book(root), read_list(root, chapter_id))
    return read_notebook(notebook_path(root, chapter_id)), read_solutions(root, chapter_id)


def check_line(name: str) -> str:
    # In a new kernel nothing of ours can answer, but the traceback quotes this line.
    return f'check("{name}")  # after a restart, run the cells above first'


def student_notebook(notebook: NotebookNode, key: Key) -> NotebookNode:
    """The notebook with no outputs, and with each exercise's points and minutes as the solutions give them.

    An exercise is a heading that starts with "Exercise", an answer cell, and a cell that calls ``check``.
    The last two get their nbgrader metadata here, so an instructor who adds an exercise need not set it.
    A notebook that does not show where the student stands gains a last cell that does.
    """
    notebook = copy.deepcopy(notebook)
    # An instructor may have edited a released copy, whose library would displace this release's.
    notebook.cells = [cell for cell in notebook.cells if not cell.source or without_carrier(cell.source)]
    for cell in notebook.cells:
        cell.source = without_carrier(cell.source)
    minutes = load_chapter(key.solutions).minutes if key.solutions else {}
    found: list[str] = []
    heading = None
    for place, cell in enumerate(notebook.cells):
        name = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if cell.cell_type == "markdown" and EXERCISE_HEADING.match(cell.source):
            heading = cell
            continue
        if checked := checked_name(cell):
            name, answer = checked, notebook.cells[place - 1]
            if name not in key.questions:
                raise CourseError(f"{key.chapter}: the notebook checks {name}, which the solutions lack.")
            if answer.cell_type != "code" or not re.search(rf"\b{name}\b", answer.source):
                raise CourseError(f"{key.chapter}: the cell before the check of {name} must define {name}.")
            points = key.questions[name].points
            cell.source = check_line(name)
            answer.metadata.update(nbgrader_role(answer_id(name), solution=True))
            cell.metadata.update(nbgrader_role(name, points=points))
        elif cell.metadata.get("nbgrader", {}).get("grade"):
            if name not in key.written:
                raise CourseError(f"{key.chapter}: the notebook grades {name}, which the solutions lack.")
            points = key.written[name].points
            cell.metadata.update(nbgrader_role(name, solution=True, points=points))
        else:
            continue
        found.append(name)
        if heading is not None:
            size = _size_text(points, minutes.get(name))
            heading.source = EXERCISE_HEADING.sub(rf"\1 \2 ({size})", heading.source, count=1)
            heading = None
    for name in (*key.questions, *key.written):
        if (count := found.count(name)) != 1:
            raise CourseError(f"{key.chapter}: the solutions have {name}, but the notebook has it {count} times.")
    _refuse_broken_calls(notebook, key)
    _refuse_shared_numbers(notebook, key.chapter)
    return _with_standing(notebook)


def _with_standing(notebook: NotebookNode) -> NotebookNode:
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    if "where_i_stand(" not in code and "import bdt_course as bdt" in code:
        cells = new_markdown_cell("## Where I stand"), new_code_cell(_STANDING)
        notebook.cells += [NotebookNode(cell, id=name) for cell, name in zip(cells, STANDING_IDS, strict=True)]
    return notebook


def _refuse_broken_calls(notebook: NotebookNode, key: Key) -> None:
    """The grader answers ``check`` itself, so the reference can pass where every student would get an error."""
    started = [*_first_arguments(notebook, r"(bdt\.|bdt_course\.)?start")]
    if key.questions and not started:
        raise CourseError(f'{key.chapter}: the notebook must call bdt.start("{key.chapter}") before any check.')
    if other := next((name for name in started if name not in (None, key.chapter)), None):
        raise CourseError(
            f'{key.chapter}: the notebook calls bdt.start("{other}"). Make it bdt.start("{key.chapter}").'
        )
    for name in filter(None, _first_arguments(notebook, r"(\w+\.)?my_numbers|bdt\.my_steps|bdt\.practice")):
        if name not in key.questions or not key.questions[name].givens:
            raise CourseError(f"{key.chapter}: the notebook asks for the variant of {name}, which has none.")


def _first_arguments(notebook: NotebookNode, function: str) -> Iterator[str | None]:
    """Of each call of a function whose name matches. None stands for one that is not written out."""
    for tree in filter(None, (parse(cell.source) for cell in notebook.cells if cell.cell_type == "code")):
        for call in ast.walk(tree):
            if isinstance(call, ast.Call) and re.fullmatch(function, ast.unparse(call.func)):
                first = next(iter([*call.args, *(keyword.value for keyword in call.keywords)]), None)
                yield str(first.value) if isinstance(first, ast.Constant) else None


def _refuse_shared_numbers(notebook: NotebookNode, chapter_id: str) -> None:
    headings = (EXERCISE_HEADING.match(cell.source) for cell in notebook.cells if cell.cell_type == "markdown")
    numbers = [re.split(r"[·:]|[.,] | [-–—] ", heading[2])[0].strip() for heading in headings if heading]
    for number in numbers:
        if re.search(r"\d", number) and numbers.count(number) > 1:
            raise CourseError(f"{chapter_id}: the notebook has {number} more than once. Give each its own number.")


def filled_in(notebook: NotebookNode, answers: Mapping[str, str]) -> NotebookNode:
    """A copy, with new text in the cells whose nbgrader ids are the keys of ``answers``."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return notebook


def reference_answers(chapter: Chapter, key: Key) -> dict[str, str]:
    answers = {answer_id(name): chapter.exercises[name].reference_answer(q) for name, q in key.questions.items()}
    written = {name: question.model_answer for name, question in key.written.items()}
    return {"login": 'login = "reference"', **answers, **written}


def _size_text(points: float, minutes: int | None) -> str:
    time = f", about {minutes} minute{'' if minutes == 1 else 's'}" if minutes else ""
    return points_text(points) + time
