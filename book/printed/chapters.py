"""A chapter, with its outputs and figures, and its sheet of problems."""

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode

from bdt_course.classroom.release.assembly import STANDING_IDS
from bdt_course.errors import CourseError
from bdt_course.exercises.outline import EXERCISE_HEADING
from bdt_course.text.book import read_notebook, read_solutions
from bdt_course.text.passages import Passage, graded_name, markdown_passages, passages
from bdt_course.text.places import Place
from bdt_course.typesetting.literals import array, call, content, string
from bdt_course.typesetting.markdown import markup, phrase
from bdt_course.typesetting.passages import anchor, passage_markup, statement_markup
from book.chapters import BuiltChapter
from book.paths import ROOT, SHEETS

_FURTHER_READING = "Further reading"
# Statements that draw a picture, or that serve the notebook's checks.
_NOT_PRINTED = re.compile(
    r"show\.\w+\(|bdt\.start\(|from bdt_course import check\b|from bdt_course.figures .* as show$"
)


@dataclass
class PrintedChapter:
    built: BuiltChapter
    pictures: dict[str, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        cells = read_notebook(self.built.executed).cells
        asks_login = (cell.id for cell in cells if cell.metadata.get("nbgrader", {}).get("grade_id") == "login")
        left_out = {*STANDING_IDS, *asks_login}
        self.cells = [cell for cell in cells if cell.id not in left_out]
        self.passages = passages(self.cells)
        self.solutions = read_solutions(ROOT, self.built.id)
        self.number = int(self.built.id[:2])
        sheet = SHEETS / f"{self.built.id}.md"
        self.problems = [*markdown_passages(sheet.read_text(encoding="utf-8"))][1:] if sheet.is_file() else []

    @property
    def places(self) -> set[Place]:
        return {passage.place for passage in self.passages + self.problems if passage.place}

    def text(self, linked: Container[Place]) -> Iterator[str]:
        """The problems come before the further reading, whose chapters and sections are those of other books."""
        titles = [passage.title for passage in self.passages]
        end = titles.index(_FURTHER_READING) if _FURTHER_READING in titles else len(titles)
        for passage in self.passages[:end]:
            yield self._passage(passage, linked)
        if self.problems:
            yield call("section", "none", phrase("Problems"), outlined="true")
        for passage in self.problems:
            if passage.place and passage.role == "heading":
                title, _, grade = passage.title.removesuffix(")").rpartition(" (")
                yield call("problem", string(passage.place.number), phrase(title), string(grade), anchor(passage))
            elif passage.role != "folded":
                yield passage_markup(passage, linked)
        yield call("small-print", content("".join(self._passage(passage, ()) for passage in self.passages[end:])))

    def folded(self, title: str, linked: Container[Place]) -> Iterator[str]:
        """Each problem's "Hint", or its "Solution"."""
        yield call("section", "none", phrase(f"Chapter {self.number}"))
        for passage in self.problems:
            if passage.role == "heading" and passage.place:
                problem = passage
            elif passage.role == "folded" and passage.title == title and problem.place:
                body = content(markup(passage.text, linked, labelled=True))
                yield call("answer", string(title.lower()), string(problem.place.number), anchor(problem), body)

    def _passage(self, passage: Passage, linked: Container[Place]) -> str:
        if passage.role == "heading" and passage.level <= 2:
            number = string(passage.place.number) if passage.place else "none"
            kind = "chapter" if passage.level == 1 else "section"
            return call(kind, number, phrase(passage.title), anchor=anchor(passage))
        if passage.role == "code":
            return "".join(self._code(self.cells[passage.cells.start]))
        if passage.role == "exercise":
            return self._exercise(passage, linked)
        return passage_markup(passage, linked)

    def _code(self, cell: NotebookNode) -> Iterator[str]:
        if code := _without_scaffolding(cell.source):
            yield call("listing", string(code), lang=string("python"), sticky=str(bool(cell.outputs)).lower())
        for is_figure, outputs in groupby(cell.outputs, lambda output: "figure" in output.get("metadata", {})):
            if is_figure:
                yield from (self._figure(output.metadata["figure"]) for output in outputs)
            else:
                yield call("output", string("\n".join(self._printed(output).rstrip() for output in outputs)))

    def _printed(self, output: NotebookNode) -> str:
        if output.output_type != "stream" and output.data.keys() != {"text/plain"}:
            raise CourseError(f"{self.built.id} shows {' and '.join(output.data)}, which the PDF cannot.")
        return str(output.text if output.output_type == "stream" else output.data["text/plain"])

    def _figure(self, figure: NotebookNode) -> str:
        number = f"{self.number}.{len(self.pictures) + 1}"
        self.pictures[name := f"figure-{number}.svg"] = self.built.files / figure.file
        drawing = array([string(name), f"{figure.width}in"])
        return call("picture", string(number), drawing, string(figure.alt), string(figure.setting))

    def _exercise(self, passage: Passage, linked: Container[Place]) -> str:
        opening, *cells = (self.cells[place] for place in passage.cells)
        name = graded_name(cells[-1])
        body = statement_markup(passage.text, cells, linked)
        if exercise := self.solutions.exercises.get(name):
            form = exercise.paper_form(self.solutions.public_given(name))
            body += markup(form.shown, linked) if form else "".join(self._code(cells[-2]))
        heading = EXERCISE_HEADING.match(opening.source)
        assert heading and passage.place
        size = heading[0][heading.end(2) :].strip(" ()")
        number, title = string(passage.place.number), phrase(passage.title)
        return call("exercise", number, title, string(size), anchor(passage), content(body))


def _without_scaffolding(code: str) -> str:
    left_out = [each for each in ast.parse(code).body if _NOT_PRINTED.match(ast.unparse(each))]
    numbers = {number for each in left_out for number in range(each.lineno, (each.end_lineno or 0) + 1)}
    return "\n".join(line for number, line in enumerate(code.splitlines(), 1) if number not in numbers).strip()
