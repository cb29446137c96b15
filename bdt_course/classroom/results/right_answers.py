"""The right answers as students are shown them: a chapter's from its release's key, and others' from ``source/``."""

import re
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup

from bdt_course.classroom.course.folder import Course
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import load_chapter
from bdt_course.exercises.kind import Question
from bdt_course.exercises.verdict import Verdict
from bdt_course.exercises.worked import worked_solution
from bdt_course.grading.assignment import Assignment, ReleasedNotebook, Slot
from bdt_course.grading.markup import code_html, image_data, markdown_html

_DRAWS = 20


def own_variant(asked: Question | None, verdict: Verdict | None, login: str) -> dict[str, Any]:
    """The numbers that an answer was judged on or, if it could not be, those of the login."""
    if verdict and verdict.given:
        return verdict.given
    return asked.given(login) if asked and asked.givens and login else {}


class RightAnswers:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment = course, assignment
        self._rendered: dict[tuple[str, str, str], Markup] = {}

    def asked(self, name: str) -> Question | None:
        key = self._assignment.key
        return key.questions.get(name) if key else None

    def as_judged(self, book: ReleasedNotebook, slot: Slot, verdict: Verdict | None, login: str) -> Markup:
        return self.html(book, slot, own_variant(self.asked(slot.name), verdict, login))

    def nobodys_variant(self, name: str) -> dict[str, Any]:
        """The public one. An exercise may be from before there were any, or have so few variants that none is free."""
        asked, key = self.asked(name), self._assignment.key
        if not (key and asked and asked.givens):
            return {}
        if asked.public_given and asked.public_given not in asked.givens:
            return asked.public_given
        exercise, rng = load_chapter(key.solutions).exercises[name], np.random.default_rng(0)
        drawn = (exercise.sketch(rng).givens[0] for _ in range(_DRAWS))
        return next((given for given in drawn if given not in asked.givens), {})

    def html(self, book: ReleasedNotebook, slot: Slot, given: dict[str, Any]) -> Markup:
        """Empty where there is nothing to show, as for an exercise with variants when none is ``given``."""
        label = (book.name, slot.name, repr(given))
        if label not in self._rendered:
            self._rendered[label] = self._render(book, slot, given)
        return self._rendered[label]

    def _render(self, book: ReleasedNotebook, slot: Slot, given: dict[str, Any]) -> Markup:
        key, asked = self._assignment.key, self.asked(slot.name)
        if key is None:
            return Markup().join(self.sources.get((book.name, each.name), "") for each in book.answers_for(slot))
        if (asked.givens and not given) if asked else slot.name not in key.written:
            return Markup()
        try:
            return markdown_html(worked_solution(load_chapter(key.solutions), slot.name, given))
        except Exception as error:
            raise CourseError(
                f"The worked solution of {slot.name} fails on {given}: {type(error).__name__}: {error}. "
                f"Mend it, and run: bdt release {self._assignment.name}"
            ) from None

    @cached_property
    def sources(self) -> dict[tuple[str, str], Markup]:
        """The answer cells of an instructor's own assignment, by notebook and name."""
        if self._assignment.key_text:
            return {}
        # Here, as below, since nbformat and nbgrader are slow to import and chapters need neither.
        from bdt_course.text.book import read_notebook

        answers = {}
        for book in self._assignment.notebooks:
            path = self._course.source(self._assignment.name) / f"{book.name}.ipynb"
            for cell in read_notebook(path).cells if path.is_file() else ():
                if (role := cell.metadata.get("nbgrader", {})).get("solution"):
                    text = self._without_regions(cell.source)
                    pictures = {name: image_data(each) for name, each in cell.get("attachments", {}).items()}
                    is_code = cell.cell_type == "code"
                    answers[book.name, role.grade_id] = code_html(text) if is_code else markdown_html(text, pictures)
        return answers

    def _without_regions(self, text: str) -> str:
        """A solution loses only the lines that mark it. Hidden tests and mark schemes stay the instructor's."""
        from bdt_course.classroom.release.leaks import delimiters

        solution, *private = ([f".*{re.escape(line)}.*\n?" for line in pair] for pair in delimiters(self._course))
        for begin, end in private:
            text = re.sub(rf"(?mi)^{begin}(?s:.*?)(?:^{end}|\Z)", "", text)
        return re.sub(f"(?m)^(?:{'|'.join(solution)})", "", text)
