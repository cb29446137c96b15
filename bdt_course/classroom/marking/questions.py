"""The graded cells of an assignment, each with what a marker compares an answer to."""

import re
from dataclasses import dataclass
from typing import Any

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.released import stored_notebooks
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.loading import graded_cells
from bdt_course.classroom.results.right_answers import own_variant
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import load_chapter
from bdt_course.exercises.key import Key
from bdt_course.exercises.verdict import Verdict
from bdt_course.exercises.worked import worked_solution
from bdt_course.grading.assignment import Assignment, ReleasedNotebook, Role, Slot
from bdt_course.grading.notebook_file import Cell, Unreadable, read_notebook

_DELIMITER = re.compile(r"^\W*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME)\W*?$\n?", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Question:
    """``cell_id`` is the gradebook's id of the graded cell, and ``commented`` names the cell that takes its comment."""

    book: ReleasedNotebook
    slot: Slot
    title: str
    cell_id: str
    commented: str | None
    model: list[Cell]
    rubric: list[tuple[float, str]]

    @property
    def place(self) -> tuple[str, str]:
        return self.book.name, self.slot.name

    @property
    def automatic(self) -> bool:
        return self.slot.role is Role.TEST


class Models:
    """What an answer is compared with. For a chapter's exercise it is the worked solution, on the student's numbers."""

    def __init__(self, key: Key | None) -> None:
        self._asked = key.questions if key else {}
        self._chapter = load_chapter(key.solutions) if key else None

    def numbers(self, question: Question, verdict: Verdict | None, login: str) -> dict[str, Any]:
        return own_variant(self._asked.get(question.slot.name), verdict, login)

    def answer(self, question: Question, given: dict[str, Any]) -> list[Cell]:
        asked = self._asked.get(question.slot.name)
        if asked is None or self._chapter is None:
            return question.model
        if asked.givens and not given:
            return [Cell("markdown", "There is no login, so this student has no numbers.")]
        return [Cell("markdown", worked_solution(self._chapter, asked.name, given))]


def read_questions(course: Course, gradebook: Gradebook, assignment: Assignment) -> list[Question]:
    """Those for a person come first. The tests follow, because a person may overrule them."""
    written = assignment.key.written if assignment.key else {}
    sources = {book.name: _source_cells(course, assignment.name, book.name) for book in assignment.notebooks}
    cell_ids = {book.name: book.graded for book in stored_notebooks(gradebook, assignment.name)}
    questions = []
    for book, slot, title in graded_cells(assignment):
        cell_id = cell_ids[book.name][slot.name]
        # nbgrader keeps comments on answers and tasks, never on tests.
        names = [slot.name] if slot.role is Role.TASK else [answer.name for answer in book.answers_for(slot)]
        model, rubric = [sources[book.name][name] for name in names if name in sources[book.name]], []
        if slot.name in written:
            model, rubric = [Cell("markdown", written[slot.name].model_answer)], written[slot.name].rubric
        questions.append(Question(book, slot, title, cell_id, names[-1] if names else None, model, rubric))
    if not questions:
        raise CourseError(f"{assignment.name} has no graded cells, so there is nothing to mark.")
    return sorted(questions, key=lambda question: question.automatic)


def _source_cells(course: Course, assignment: str, notebook: str) -> dict[str, Cell]:
    path = course.source(assignment) / f"{notebook}.ipynb"
    try:
        cells = read_notebook(path.read_bytes(), course.limits.cells).cells if path.is_file() else []
    except Unreadable as error:
        raise CourseError(f"{path} {error}, so its model answers cannot be shown.") from None
    return {cell.grade_id: Cell(cell.kind, _DELIMITER.sub("", cell.source)) for cell in cells}
