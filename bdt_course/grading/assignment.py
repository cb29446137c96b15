"""An assignment as the grader needs it: plain data that can be sent to another process or machine."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bdt_course.exercises.outline import EXERCISE_HEADING
from bdt_course.grading.limits import Limits
from bdt_course.grading.names import names_in
from bdt_course.grading.notebook_file import release_of
from bdt_course.materials import cases_name, key_path

if TYPE_CHECKING:
    from bdt_course.exercises.key import Key


class Role(Enum):
    TEXT = "text"
    LOCKED = "read-only"
    TEST = "test"
    TASK = "task"
    ANSWER = "answer"


@dataclass(frozen=True, eq=False)
class Slot:
    """A cell of the released notebook. ``full_source`` has the hidden tests that ``source`` lacks."""

    index: int
    cell: dict[str, Any]
    full_source: str

    @cached_property
    def nbgrader(self) -> dict[str, Any]:
        return dict(self.cell["metadata"].get("nbgrader", {}))

    @cached_property
    def role(self) -> Role:
        if self.nbgrader.get("solution"):
            return Role.ANSWER
        if self.nbgrader.get("task") or (self.nbgrader.get("grade") and not self.is_code):
            return Role.TASK
        if self.nbgrader.get("grade"):
            return Role.TEST
        return Role.LOCKED if self.nbgrader.get("locked") else Role.TEXT

    @property
    def name(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))

    @property
    def source(self) -> str:
        return str(self.cell["source"])

    @property
    def is_code(self) -> bool:
        return bool(self.cell["cell_type"] == "code")

    @property
    def graded(self) -> bool:
        return bool(self.nbgrader.get("grade") or self.nbgrader.get("task"))

    @property
    def marked_by_hand(self) -> bool:
        return self.role is Role.ANSWER and self.graded

    @property
    def label(self) -> str:
        return f"{self.role.value} cell {self.name or self.index + 1}"

    @property
    def editable(self) -> bool:
        return self.role in (Role.TEXT, Role.ANSWER)

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0))

    @cached_property
    def gist(self) -> str:
        return gist(self.source)

    @cached_property
    def defines(self) -> frozenset[str]:
        """The names that an answer's stub asks for."""
        if self.role is not Role.ANSWER or not self.is_code:
            return frozenset()
        return names_in(self.source).defined

    @property
    def editions(self) -> list[str]:
        """Its gist, and those that it had in earlier releases, which students may have been given instead."""
        return [self.gist, *self.cell["metadata"].get("bdt_course", {}).get("earlier", [])]

    def is_blank(self, source: str) -> bool:
        return gist(source) in ("", *self.editions)

    def lines_added(self, source: str) -> str:
        ours = {line for edition in self.editions for line in edition.splitlines()}
        return "\n".join(line for line in gist(source).splitlines() if line not in ours)


def answer_id(name: str) -> str:
    return f"{name}-answer"


def gist(source: str) -> str:
    """A cell's text without the differences that editors make: line endings, trailing spaces, empty lines."""
    return "\n".join(line for line in map(str.rstrip, source.splitlines()) if line)


@dataclass(frozen=True)
class ReleasedNotebook:
    name: str
    slots: list[Slot]
    metadata: dict[str, Any]

    @classmethod
    def of(cls, name: str, notebook: dict[str, Any], full_sources: dict[str, str]) -> "ReleasedNotebook":
        slots = []
        for index, cell in enumerate(notebook["cells"]):
            cell = {**cell, "source": "".join(cell["source"])}
            grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
            slots.append(Slot(index, cell, full_sources.get(grade_id, cell["source"])))
        return cls(name, slots, notebook["metadata"])

    @property
    def release(self) -> str:
        return release_of(self.metadata)

    def as_json(self) -> dict[str, Any]:
        cells = [slot.cell for slot in self.slots]
        return {"cells": cells, "metadata": self.metadata, "nbformat": 4, "nbformat_minor": 5}

    def answers_for(self, graded: Slot) -> list[Slot]:
        """The answer cells that a mark is about: itself, or the last run of them before a test."""
        if graded.role is not Role.TEST:
            return [graded] if graded.role is Role.ANSWER else []
        answers: list[Slot] = []
        for slot in reversed(self.slots[: graded.index]):
            if answers and slot.graded:
                break
            if slot.role is Role.ANSWER and slot.is_code and slot.name != "login":
                answers.insert(0, slot)
        return answers

    def statement(self, graded: Slot) -> str:
        """The text that poses a question: the nearest before its answer."""
        if graded.role is Role.TASK:
            return graded.source
        first = (self.answers_for(graded) or [graded])[-1]
        before = (slot for slot in reversed(self.slots[: first.index]) if not slot.is_code or slot.graded)
        nearest = next(before, None)
        return nearest.source if nearest and not nearest.graded and nearest.role is not Role.ANSWER else ""

    def title(self, graded: Slot) -> str:
        heading = EXERCISE_HEADING.match(self.statement(graded))
        return heading[2] if heading else graded.name


@dataclass(frozen=True)
class Assignment:
    """``key_text`` is a chapter's frozen key, and empty for an assignment that is tested with asserts.

    ``files`` lie beside the notebooks and replace a student's of the same name, apart from ``student_owned``.
    ``private`` are folders that a submission must not read, even if they lie among Python's own.
    ``environment`` has the variables that the instructor has chosen to pass to it.
    ``library`` has the package's files as they were released, which it imports in place of the installed ones.
    """

    name: str
    notebooks: list[ReleasedNotebook]
    files: dict[str, bytes] = field(default_factory=dict)
    key_text: str = ""
    limits: Limits = field(default_factory=Limits)
    student_owned: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    sandboxed: bool = True
    environment: dict[str, str] = field(default_factory=dict)
    library: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def key(self) -> "Key | None":
        return _parsed_key(self.key_text, self.name) if self.key_text else None

    @cached_property
    def cases(self) -> dict[str, bytes]:
        """The file of visible cases, which lies beside a chapter's notebook."""
        return {cases_name(self.name): self.key.for_students().dumps().encode()} if self.key else {}

    @property
    def rubrics(self) -> dict[str, list[tuple[float, str]]]:
        return {name: question.rubric for name, question in self.key.written.items()} if self.key else {}

    @cached_property
    def imports(self) -> tuple[str, ...]:
        """The modules that the notebooks import, and those of other packages that a chapter's answers do."""
        code = [slot.full_source for book in self.notebooks for slot in book.slots if slot.is_code]
        modules = {module for source in code for module in names_in(source).modules}
        in_answers = names_in(self.key.solutions).modules if self.key else ()
        return tuple(sorted(modules | {module for module in in_answers if not module.startswith("bdt_course")}))

    def __getstate__(self) -> dict[str, Any]:
        # The key holds code from the solutions; the receiver builds its own from the text.
        return {name: value for name, value in vars(self).items() if name != "key"}


@lru_cache(maxsize=1)
def _parsed_key(text: str, chapter: str) -> "Key":
    """Kept for the copies of an assignment that differ in a setting."""
    # These bring in numpy and every kind of exercise. Marks that are only read need neither.
    from bdt_course.exercises.authoring import with_code
    from bdt_course.exercises.key import parse_key

    return with_code(parse_key(text, key_path(Path(), chapter)))
