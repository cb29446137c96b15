"""The notebook of a list: each exercise after what to read for it, and after what it leans on that has not come yet."""

import copy
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bdt_course.classroom.compose.choices import Choice, chapter_of, choices_of
from bdt_course.classroom.compose.code import LOGIN, SET_UP, clear_of, providers
from bdt_course.classroom.compose.lists import ExerciseList
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.card import points_text
from bdt_course.grading.names import names_in
from bdt_course.text.background import Quotation
from bdt_course.text.book import Book, Spot

_HOW_TO_READ = (
    "An exercise from the course's book keeps the number that it has there. Before it you are told what to read, "
    "and given the passages that it leans on. A section or theorem that they only name is in the book."
)
_HOW_TO_WORK = (
    "Run the cells in order, and run them all again whenever you reopen the notebook. Each exercise has a cell for "
    "your answer and, unless the answer is written in words, a `check` cell that says how you are doing. "
    '"The library" is `bdt`: `dir(bdt)` lists its functions, and `help(bdt.risk)` explains one.'
)
_LOGIN_NOTE = "Type your login between the quotes, and run the cell. It picks any numbers or steps that are your own."
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def compose(book: Book, listed: ExerciseList) -> tuple[NotebookNode, Chapter]:
    """As a chapter's two files would give them."""
    choices = choices_of(book, listed)
    chapter, quoting = chapter_of(listed, choices), _Quoting(book, choices)
    cells = [*_opening(listed, chapter), *quoting.shared()]
    for choice in choices:
        cells += [*quoting.before(choice), *_exercise(choice)]
    metadata = from_dict({"kernelspec": _KERNEL, "language_info": {"name": "python"}})
    return new_notebook(cells=cells, metadata=metadata), chapter


def _opening(listed: ExerciseList, chapter: Chapter) -> list[NotebookNode]:
    names = [*chapter.exercises, *chapter.written_questions]
    size = f"This assignment is worth {points_text(round(sum(map(chapter.points, names)), 6))}."
    if chapter.minutes.keys() >= set(names):
        size += f" Allow about {sum(chapter.minutes.values())} minutes, besides the reading."
    text = "\n\n".join([f"# {listed.title}", *listed.notes, f"{size} {_HOW_TO_READ}", _HOW_TO_WORK])
    return [
        new_markdown_cell(text, id="title"),
        new_code_cell(SET_UP.format(name=listed.name), id="setup", metadata=nbgrader_role("setup")),
        new_markdown_cell(_LOGIN_NOTE, id="login-note"),
        new_code_cell(LOGIN, id="login", metadata=nbgrader_role("login", solution=True)),
    ]


def nbgrader_role(name: str, solution: bool = False, points: float | None = None) -> NotebookNode:
    """As a cell's metadata."""
    role = {"grade": points is not None, "grade_id": name, "locked": not solution, "schema_version": 3}
    worth = {} if points is None else {"points": points}
    return from_dict({"nbgrader": {**role, **worth, "solution": solution, "task": False}})


def _exercise(choice: Choice) -> Iterator[NotebookNode]:
    """Ids follow from the name alone, so that a notebook of an earlier release is still recognized."""
    heading = f"## Exercise {choice.number}" + f" · {choice.title}" * bool(choice.title)
    yield new_markdown_cell(f"{heading}\n\n{choice.statement}", id=_cell_id(choice.name, "statement"))
    for place, cell in enumerate(choice.cells):
        yield NotebookNode(copy.deepcopy(cell), id=_cell_id(choice.name, str(len(choice.cells) - place)))


def _cell_id(name: str, part: str) -> str:
    return f"{zlib.crc32(name.encode()):08x}-{part}"


class _Quoting:
    """Text is quoted once. Code is quoted again if other code has set one of its variables since."""

    def __init__(self, book: Book, choices: list[Choice]) -> None:
        self._book, self._choices = book, choices
        self._quoted_for: dict[Quotation, str] = {}
        self._set_by: dict[str, Quotation] = {}

    def shared(self) -> list[NotebookNode]:
        """What every exercise needs, such as the notation."""
        common = set.intersection(*(set(choice.background) for choice in self._choices))
        text = sorted(each for each in common if each.passage.role in ("prose", "statement"))
        if len(self._choices) == 1 or not text:
            return []
        self._quoted_for |= dict.fromkeys(text, "")
        return self._cells("## Background for all the exercises", text, "")

    def before(self, choice: Choice) -> list[NotebookNode]:
        new: list[Quotation] = []
        earlier: list[str] = []
        for each in self._needed(choice):
            holder = next((old for old in self._quoted_for if old.holds(each)), None)
            if (each.passage.role == "code" and self._must_run(each, is_new=holder is None)) or holder is None:
                new.append(each)
                self._quoted_for[each] = choice.number
            elif self._quoted_for[holder] not in ("", choice.number, *earlier):
                earlier.append(self._quoted_for[holder])
        lines = [f"To read: {', '.join(sections)}."] if (sections := self._reading(choice)) else []
        if earlier:
            lines.append(f"It also leans on the background for Exercise {' and for Exercise '.join(earlier)}, above.")
        opening = f"## Background for Exercise {choice.number}\n\n{' '.join(lines)}".strip()
        return self._cells(opening, new, choice.name) if new or lines else []

    def _needed(self, choice: Choice) -> list[Quotation]:
        code = [(each.spot, [each.source]) for each in choice.background if each.passage.role == "code"]
        if choice.spot:
            code.append((choice.spot, [cell.source for cell in choice.cells if cell.cell_type == "code"]))
        found = {*choice.background, *(each for place in code for each in providers(self._book, *place))}
        set_here = {each.spot for each in self._choices}
        return sorted(each for each in found if each.passage.role != "heading" and each.spot not in set_here)

    def _must_run(self, code: Quotation, is_new: bool) -> bool:
        bound = names_in(code.source).bound
        stale = any(self._set_by.get(name) != code for name in bound)
        self._set_by |= dict.fromkeys(bound, code)
        return is_new or stale

    def _reading(self, choice: Choice) -> list[str]:
        """The sections that it names, and those that lead up to it and are quoted. With none, the one that it is in."""
        here = choice.spot
        spots = [
            each.spot
            for each in choice.background
            if not here or each.passage.role == "heading" or Spot(here.chapter, 0) <= each.spot < here
        ]
        headings = self._sections(spots) or self._sections([here] if here else [])
        return [f"{self._book[each].place} (*{self._book[each].title}*)" for each in headings]

    def _sections(self, spots: list[Spot]) -> list[Spot]:
        return sorted({heading for spot in spots if (heading := self._book.heading_over(spot, "Section"))})

    def _cells(self, opening: str, quotations: Iterable[Quotation], name: str) -> list[NotebookNode]:
        blocks, origin = [(False, opening)], ""
        answers = {choice.name for choice in self._choices}
        for each in quotations:
            is_code = each.passage.role == "code"
            if not is_code and origin != (origin := self._origin(each.spot)):
                blocks.append((False, f"*From {origin}:*"))
            label = f"**{each.passage.place}, which you need not do.** " * (each.passage.role == "exercise")
            blocks.append((is_code, clear_of(answers, each.source) if is_code else label + each.source))
        cells: list[NotebookNode] = []
        for is_code, run in groupby(blocks, key=lambda block: block[0]):
            texts = [text for _, text in run]
            cells += map(new_code_cell, texts) if is_code else [new_markdown_cell("\n\n".join(texts))]
        return [NotebookNode(cell, id=_cell_id(name, f"background-{place}")) for place, cell in enumerate(cells)]

    def _origin(self, spot: Spot) -> str:
        heading = self._book.heading_over(spot, "Section") or self._book.heading_over(spot, "Chapter")
        return str(self._book[heading].place) if heading else spot.chapter
