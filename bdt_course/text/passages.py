"""A chapter's cells as passages, each with its part in the text. docs/authoring.md gives the conventions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from nbformat import NotebookNode

from bdt_course.exercises.outline import EXERCISE_HEADING
from bdt_course.text.places import STATEMENTS, Place

Role = Literal["heading", "prose", "statement", "proof", "prompt", "folded", "code", "exercise"]

SKIP_MARK = "*A first reading can skip this"
EXPLORER_PROMPT = "**Predict, then explore.**"

_SET_APART = re.compile(
    r"^(?P<level>#+) (?P<heading>[^\n]*)$"
    r'|^<div class="alert[^>]*>(?P<box>.*?)^</div>'
    r"|^<details[^>]*>\s*<summary>(?P<summary>.*?)</summary>(?P<folded>.*?)^</details>"
    r"|^(?P<proof>\*\*(?:Proof|\w+ proof)\b.*?\\blacksquare\s*\$+)"
    # Matched only so that a comment in it is not taken for a heading.
    r"|^(?P<fence>```.*?^```)",
    re.MULTILINE | re.DOTALL,
)
_STATEMENT = re.compile(rf"\*\*({'|'.join(STATEMENTS)}) (\d+\.\d+)(?: \((.*?)\))?\.\*\*\s*")
_NUMBERED = re.compile(r"(?:(Exercise|Problem) )?(\d+(?:\.\d+)?)[.:]?(?: (?:[·–—-] )?(.*))?")
_CHECK = re.compile(r"""\s*check\(\s*["'](\w+)["']""")


@dataclass(frozen=True)
class Passage:
    """``text`` is Markdown or code, without its box. A heading, statement or exercise has its label apart.

    ``cells`` are the places in the notebook of the cell that holds it. An exercise runs on to its graded cell.
    ``source`` is a passage that is set apart as the notebook has it, with its box and label.
    """

    role: Role
    text: str
    cells: range
    place: Place | None = None
    title: str = ""
    level: int = 0
    source: str = field(default="", compare=False)

    @property
    def marked_to_skip(self) -> bool:
        """On prose, the mark is that of the section which it opens."""
        return self.text.startswith(SKIP_MARK)


def passages(cells: Sequence[NotebookNode]) -> list[Passage]:
    found: list[Passage] = []
    start = 0
    while start < len(cells):
        cell, own = cells[start], range(start, start + 1)
        if cell.cell_type == "code":
            found.append(Passage("code", cell.source, own))
        elif heading := EXERCISE_HEADING.match(cell.source):
            own = range(start, _end_of_exercise(cells, start))
            statement = cell.source[heading.end() :].strip()
            found.append(Passage("exercise", statement, own, *_label(heading[2]), level=len(heading[1])))
        else:
            found += markdown_passages(cell.source, own)
        start = own.stop
    return found


def markdown_passages(source: str, cells: range = range(0)) -> Iterator[Passage]:
    """Of one cell, or of a problem sheet."""
    done = 0
    for found in _SET_APART.finditer(source):
        if not found["fence"]:
            if prose := source[done : found.start()].strip():
                yield Passage("prose", prose, cells)
            yield replace(_set_apart(found, cells), source=found[0])
            done = found.end()
    if prose := source[done:].strip():
        yield Passage("prose", prose, cells)


def _set_apart(found: re.Match[str], cells: range) -> Passage:
    if found["level"]:
        return Passage("heading", "", cells, *_label(found["heading"]), level=len(found["level"]))
    if found["proof"]:
        return Passage("proof", found["proof"], cells)
    if found["summary"]:
        return Passage("folded", found["folded"].strip(), cells, title=found["summary"])
    text = found["box"].strip()
    if label := _STATEMENT.match(text):
        return Passage("statement", text[label.end() :], cells, Place(label[1], label[2]), label[3] or "")
    return Passage("prompt", text, cells)


def _label(heading: str) -> tuple[Place | None, str]:
    if not (found := _NUMBERED.fullmatch(heading.strip())):
        return None, heading.strip()
    return Place(found[1] or ("Section" if "." in found[2] else "Chapter"), found[2]), found[3] or ""


def checked_name(cell: NotebookNode) -> str:
    call = _CHECK.match(cell.source) if cell.cell_type == "code" else None
    return call[1] if call else ""


def graded_name(cell: NotebookNode) -> str:
    """Of the exercise that this cell ends, if any. A check that an instructor has added has no metadata yet."""
    role = cell.metadata.get("nbgrader", {})
    return checked_name(cell) or (role.get("grade_id", "") if role.get("grade") else "")


def _end_of_exercise(cells: Sequence[NotebookNode], start: int) -> int:
    """An exercise with no graded cell before the next heading is its statement alone."""
    for place in range(start + 1, len(cells)):
        if graded_name(cells[place]):
            return place + 1
        if cells[place].cell_type == "markdown" and cells[place].source.startswith("#"):
            break
    return start + 1
