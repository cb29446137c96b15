"""A chapter's exercises as its notebook presents them: in order, with their numbers and titles."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from bdt_course.exercises.storing import record

# The first line of an exercise's statement: its marks of level, its title, and perhaps its points.
EXERCISE_HEADING = re.compile(r"\A(#+) (Exercise .*?)(?: \([\d.]+ points?(?:, about \d+ minutes?)?\))?$", re.MULTILINE)


@record("Entry")
@dataclass(frozen=True)
class Entry:
    """``cell_id`` and ``stub`` are those of the graded cell, which for a written exercise is the answer's."""

    title: str
    points: float
    written: bool
    cell_id: str
    stub: str

    @property
    def number(self) -> str:
        return self.title.removeprefix("Exercise ").partition(" ")[0]


def outline_of(cells: Iterable[Mapping[str, Any]]) -> dict[str, Entry]:
    """By name. An exercise without a heading has its name for a title."""
    entries, title = {}, ""
    for cell in cells:
        role, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
        if role.get("grade"):
            name, written = role["grade_id"], bool(role.get("solution"))
            entries[name] = Entry(title or name, role.get("points", 0), written, cell.get("id", ""), source)
            title = ""
        elif cell["cell_type"] == "markdown" and (heading := EXERCISE_HEADING.match(source)):
            title = heading[2]
    return entries
