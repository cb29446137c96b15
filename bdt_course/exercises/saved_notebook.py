"""The notebook's saved file, which is what gets graded. A kernel hears nothing of Markdown, edits or deleted cells."""

import contextlib
import json
import os
import time
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import CodeType
from typing import Any

from bdt_course.exercises.leftovers import seems_to_define
from bdt_course.exercises.outline import Entry


@dataclass(frozen=True)
class Saved:
    """``note`` tells the student which file was read, or why none was."""

    note: str
    cells: list[dict[str, Any]] = field(default_factory=list)

    def answer(self, name: str, entry: Entry) -> str | None:
        """None if its cell is not there. Of several copies, the longest."""
        texts = [
            "".join(cell["source"])
            for cell in self.cells
            if cell["metadata"].get("nbgrader", {}).get("grade_id") == name or cell.get("id") == entry.cell_id
        ]
        return max(texts, key=lambda text: (text != entry.stub, len(text)), default=None)

    def out_of_step(self, names: list[str], ran: Mapping[str, str]) -> str | None:
        """One of these names, or one that their cells need, which the file does not set with the code that ``ran``."""
        needed = [name for name in names if self.cells and name in ran]
        for name in needed:
            if self._sources.get(name, "").strip() != ran[name].strip():
                return name
            needed += sorted(_globals_of(ran[name]) & ran.keys() - set(needed))
        return None

    @cached_property
    def _sources(self) -> dict[str, str]:
        """For each name, the last cell that sets it in a run down to the standing's own cell."""
        code = ["".join(cell["source"]) for cell in self.cells if cell.get("cell_type") == "code"]
        end = max((place for place, source in enumerate(code) if "where_i_stand(" in source), default=len(code))
        return {name: source for source in code[: end + 1] for name in seems_to_define(source)}


def _globals_of(source: str) -> set[str]:
    """With the names of attributes, but not those of parameters and other local variables."""
    codes = []
    with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        codes.append(compile(source, "cell", "exec"))
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return {name for code in codes for name in code.co_names}


def find_saved(folder: Path, chapter: str) -> Saved:
    found = {path.name: cells for path in sorted(folder.glob("*.ipynb")) if (cells := _cells_if_of(chapter, path))}
    # Jupyter's server says which notebook a kernel was started for.
    if (started_for := Path(os.environ.get("JPY_SESSION_NAME", "")).name) in found:
        found = {started_for: found[started_for]}
    if not found:
        return Saved("Written answers can be seen only in a saved notebook, and there is none in this kernel's folder.")
    if len(found) > 1:
        return Saved(f"Written answers were not read, since this notebook could be any of {', '.join(found)}.")
    ((name, cells),) = found.items()
    minutes = int(max(time.time() - (folder / name).stat().st_mtime, 0) // 60)
    age = f"{minutes} minute{'s' * (minutes > 1)} ago" if minutes else "within the last minute"
    return Saved(f"Written answers were read from {name}, saved {age}. If you have written since, save first.", cells)


def _cells_if_of(chapter: str, path: Path) -> list[dict[str, Any]]:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        cells: list[dict[str, Any]] = json.loads(path.read_bytes())["cells"]
        if any(f'start("{chapter}")' in "".join(cell["source"]).replace("'", '"') for cell in cells):
            return cells
    return []
