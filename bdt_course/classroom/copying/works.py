"""The pieces of work that are compared: the class's, and those that a student could have had before them."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from bdt_course.classroom.copying.traces import LONGEST, Text
from bdt_course.classroom.course.files import read_json
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.library import package_files
from bdt_course.exercises.authoring import load_chapter
from bdt_course.grading.assignment import Assignment, ReleasedNotebook, Role, answer_id
from bdt_course.grading.result import Mark
from bdt_course.materials import PACKAGE

Origin = Literal["class", "earlier", "reference", "library"]


@dataclass(frozen=True)
class Clue:
    """A sign, apart from the text, that a piece of work came from one that ``holds`` its key."""

    weight: float
    says: str
    cell: str


@dataclass(eq=False)
class Work:
    """``answers`` are by cell. A published source may have several to one, and a student has one.

    ``wrong`` has the cells that lose marks, each with the wrong results that the grader got from it, if any.
    """

    origin: Origin
    authors: tuple[str, ...] = ()
    term: str = ""
    answers: dict[str, list[Text]] = field(default_factory=dict)
    wrong: dict[str, str] = field(default_factory=dict)
    clues: dict[str, Clue] = field(default_factory=dict)
    holds: set[str] = field(default_factory=set)

    @property
    def published(self) -> bool:
        return not self.authors

    @property
    def labels(self) -> list[str]:
        return [f"{self.term}/{each}" if self.term else each for each in self.authors] or [self.origin]


class Cells:
    """An assignment's answer cells. An exercise of a chapter keeps its cell's name in any assignment that has it."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        questions = assignment.key.questions if assignment.key else {}
        self.varied = {answer_id(name) for name, question in questions.items() if question.givens}
        self.titles: dict[str, str] = {}
        self.points: dict[str, float] = {}
        self.code: set[str] = set()
        for book in assignment.notebooks:
            for graded in (slot for slot in book.slots if slot.graded):
                for slot in book.answers_for(graded):
                    self.titles.setdefault(cell := self.name(book.name, slot.name), book.title(graded))
                    self.points[cell] = self.points.get(cell, 0) + graded.points
                    self.code.update([cell] * slot.is_code)
        self.titles |= {file: file for file in assignment.student_owned}
        self.points |= dict.fromkeys(assignment.student_owned, max(self.points.values(), default=1))

    def name(self, notebook: str, cell: str) -> str:
        return cell if self.assignment.key_text else f"{notebook}/{cell}"

    def text(self, cell: str, source: str) -> Text:
        return Text.of(source, cell in self.code or cell.endswith(".py"), cell not in self.varied)

    def work(self, origin: Origin, authors: Sequence[str], marks: Iterable[Mark], term: str = "") -> Work:
        work = Work(origin, tuple(authors), term)
        for mark in marks:
            for answer in mark.answers:
                if not answer.blank and (cell := self.name(mark.notebook, answer.name)) in self.titles:
                    work.answers[cell] = [self.text(cell, answer.source)]
                    if mark.verdict and not mark.verdict.full:
                        cases = (part.illustration for part in mark.verdict.parts if part.illustration)
                        work.wrong[cell] = "".join(f"{case.inputs} gave {case.actual}. " for case in cases)
        return work

    def given(self) -> Iterator[Text]:
        """All that every student was handed: stubs, text, code and the first state of their own files."""
        sources = [(slot.source, slot.is_code) for book in self.assignment.notebooks for slot in book.slots]
        files = self.assignment.files
        for name in (name for name in files if name in self.titles or name.endswith(".py")):
            sources.append((files[name].decode(errors="replace"), name.endswith(".py")))
        for source, is_code in sources:
            for code in [source] if is_code else re.findall(r"```\w*\n(.*?)```", source, re.DOTALL):
                yield from (Text.of(code, True), Text.of(code, True, literals=False))
            yield Text.of(source, False)
        # Whoever types their own variant's values into the stub writes these.
        for cell in self.varied & self.right.keys():
            yield from (self.text(cell, source) for source in self.right[cell] if "login" not in source)

    @cached_property
    def right(self) -> dict[str, list[str]]:
        """Every right answer in a chapter's solutions."""
        if not (key := self.assignment.key):
            return {}
        exercises, sources = load_chapter(key.solutions).exercises, {}
        for name, question in key.questions.items():
            every = [exercises[name].reference_answer(question), *exercises[name].right_answers(question, "")]
            sources[answer_id(name)] = list(dict.fromkeys(every))
        return sources | {name: [question.model_answer] for name, question in key.written.items()}


def reference_work(course: Course, cells: Cells) -> Work:
    assignment, sources = cells.assignment, dict(cells.right)
    if not assignment.key:
        folder = course.source(assignment.name)
        for book in assignment.notebooks:
            if (path := folder / f"{book.name}.ipynb").is_file():
                slots = ReleasedNotebook.of(book.name, read_json(path), {}).slots
                sources |= {cells.name(book.name, s.name): [s.source] for s in slots if s.role is Role.ANSWER}
        sources |= {name: [text] for name, text in own_files(folder, assignment).items()}
    answers = {cell: [cells.text(cell, each) for each in sources[cell]] for cell in cells.titles if cell in sources}
    return Work("reference", answers=answers)


def own_files(folder: Path, assignment: Assignment) -> dict[str, str]:
    """Those that students write beside the notebook."""
    texts = {}
    for name in assignment.student_owned:
        if (
            name.endswith((".py", ".md", ".txt", ".tex"))
            and (path := folder / name).is_file()
            and not path.is_symlink()
        ):
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                texts[name] = file.read(LONGEST)
    return texts


def library_work(cells: Cells) -> Work:
    """Any function of the theory may be an answer to any exercise that asks for a function."""
    if not cells.assignment.key:
        return Work("library")
    functions = []
    for name, data in (cells.assignment.library or package_files(PACKAGE, ("theory",))).items():
        if name.startswith("theory/") and name.endswith(".py"):
            lines = data.decode().split("\n")
            found = (each for each in ast.parse(data).body if isinstance(each, ast.FunctionDef))
            functions += [Text.of("\n".join(lines[each.lineno - 1 : each.end_lineno]), True) for each in found]
    return Work("library", answers={cell: functions for cell in cells.titles if cell in cells.code - cells.varied})
