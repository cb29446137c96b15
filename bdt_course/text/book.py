"""All the chapters of a course, in which exercises and statements are found by their numbers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import Chapter, load_chapter
from bdt_course.materials import chapter_ids, notebook_path, python_text, solutions_path
from bdt_course.text.conflicts import refuse_conflicts
from bdt_course.text.passages import SKIP_MARK, Passage, graded_name, passages
from bdt_course.text.places import Place

_SKIPPABLE = re.compile(rf"\A{re.escape(SKIP_MARK)} \w+\.\*\s*")


def read_notebook(path: Path) -> NotebookNode:
    return _notebook(path, path.read_bytes())


def _notebook(path: Path, data: bytes) -> NotebookNode:
    try:
        return nbformat.reads(refuse_conflicts(path, data.decode("utf-8-sig")), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a notebook: {error}") from None


@lru_cache(maxsize=64)
def _parsed(path: Path, data: bytes) -> tuple[NotebookNode, list[Passage]]:
    """One command may open the book several times."""
    notebook = _notebook(path, data)
    return notebook, passages(notebook.cells)


def read_solutions(root: Path, chapter_id: str) -> Chapter:
    path = solutions_path(root, chapter_id)
    chapter = load_chapter(refuse_conflicts(path, python_text(path)), str(path))
    if chapter.id != chapter_id:
        raise CourseError(f"{path} makes the chapter {chapter.id!r}, but its name says {chapter_id!r}.")
    return chapter


@dataclass(frozen=True, order=True)
class Spot:
    """The passage at ``index`` in a chapter. Spots sort in the order of the book."""

    chapter: str
    index: int


@dataclass(frozen=True)
class BookExercise:
    """``name`` is its name in its chapter's solutions. ``cells`` follow the statement, and end with the graded one."""

    spot: Spot
    name: str
    number: str
    title: str
    statement: str
    cells: Sequence[NotebookNode]

    @property
    def chapter(self) -> str:
        return self.spot.chapter


class Book:
    """``root`` holds ``notebooks/`` and ``solutions/``. Its cells are shared, so copy one to change it."""

    def __init__(self, root: Path, only: Sequence[str] | None = None) -> None:
        self.root = root
        paths = {name: notebook_path(root, name) for name in chapter_ids(root) if only is None or name in only}
        parsed = {name: _parsed(path, path.read_bytes()) for name, path in paths.items()}
        self.notebooks = {name: notebook for name, (notebook, _) in parsed.items()}
        self.passages = {name: text for name, (_, text) in parsed.items()}

    def solutions(self, chapter_id: str) -> Chapter:
        return read_solutions(self.root, chapter_id)

    def __getitem__(self, spot: Spot) -> Passage:
        return self.passages[spot.chapter][spot.index]

    @cached_property
    def places(self) -> dict[Place, list[Spot]]:
        """A chapter that an instructor has copied has the same numbers as its original."""
        found: dict[Place, list[Spot]] = {}
        for chapter, text in self.passages.items():
            for index, passage in enumerate(text):
                if passage.place:
                    found.setdefault(passage.place, []).append(Spot(chapter, index))
        return found

    def find(self, place: Place, near: str = "") -> Spot | None:
        """In the chapter ``near`` if that has it."""
        return min(self.places.get(place, []), key=lambda spot: spot.chapter != near, default=None)

    def heading_over(self, spot: Spot, kind: str) -> Spot | None:
        """That of the "Section" or "Chapter" in which a passage stands."""
        earlier = (Spot(spot.chapter, index) for index in range(spot.index, -1, -1))
        return next((each for each in earlier if (place := self[each].place) and place.kind == kind), None)

    @cached_property
    def all_exercises(self) -> list[BookExercise]:
        """Those that have a number and are graded."""
        found = []
        for spot in sorted(spot for place, spots in self.places.items() if place.kind == "Exercise" for spot in spots):
            passage = self[spot]
            cells = [self.notebooks[spot.chapter].cells[place] for place in passage.cells[1:]]
            if cells and passage.place:
                name, statement = graded_name(cells[-1]), without_skip_note(passage.text)
                found.append(BookExercise(spot, name, passage.place.number, passage.title, statement, cells))
        return found

    def exercise(self, number: str) -> BookExercise:
        found = [each for each in self.all_exercises if each.number == number]
        if len(found) > 1:
            files = " and ".join(f"notebooks/{each.chapter}.ipynb" for each in found[:2])
            raise CourseError(f"Exercise {number} is in both {files}. Give one of them another number.")
        if not found:
            raise CourseError(f"There is no exercise {number!r}. {self._on_offer(number)}")
        return found[0]

    def exercises(self, numbers: Iterable[str]) -> list[BookExercise]:
        """As typed on a command line, where commas may part them too."""
        listed = typed_numbers(numbers)
        if not listed:
            raise CourseError("Name at least one exercise by its number, such as 1.3.")
        if twice := next((number for number in listed if listed.count(number) > 1), None):
            raise CourseError(f"Exercise {twice} is listed twice.")
        return [self.exercise(number) for number in listed]

    def _on_offer(self, number: str) -> str:
        chapter, numbers = number.partition(".")[0], [each.number for each in self.all_exercises]
        if near := [each for each in numbers if each.partition(".")[0] == chapter]:
            return f"Chapter {chapter} has {near[0]} to {near[-1]}."
        return f"This course has {numbers[0]} to {numbers[-1]}." if numbers else "This course has no chapters."


def typed_numbers(words: Iterable[str]) -> list[str]:
    return [number for word in words for number in re.split(r"[,;](?:\s+|$)|[,;](?=\d+\.)|\s+", word) if number]


def without_skip_note(text: str) -> str:
    """What is set as work cannot be skipped."""
    return _SKIPPABLE.sub("", text)
