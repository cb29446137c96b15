"""Next term's chapters and lists, from this term's and the package's."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bdt_course.classroom.compose.lists import list_text, parse_list
from bdt_course.classroom.creation import chapter_files
from bdt_course.classroom.new_term.merging import cells_text, merged_text, notebook_of, plain_text
from bdt_course.classroom.new_term.originals import originals
from bdt_course.errors import CourseError
from bdt_course.exercises.outline import outline_of
from bdt_course.materials import composed_ids, list_path
from bdt_course.text.conflicts import conflict


@dataclass
class Chapters:
    """By their paths in a course. ``edited`` are the files that have something of the instructor's."""

    files: dict[str, bytes] = field(default_factory=dict)
    edited: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    lists: dict[str, bytes] = field(default_factory=dict)


def merge_chapters(root: Path, package: Mapping[str, bytes]) -> Chapters:
    yours, base, merged = chapter_files(root), originals(root), Chapters()
    for name in sorted({*yours, *package}):
        if name in yours:
            try:
                merge = _notebook if name.endswith(".ipynb") else _solutions
                edited = merge(base.get(name) if name in package else None, yours[name], package.get(name))
            except (ValueError, KeyError, TypeError) as error:
                raise CourseError(f"{root / name} cannot be read ({error}). Mend it, or move it away.") from None
            merged.files[name] = edited or package[name]
            merged.edited += [name] * bool(edited)
        elif name in base:
            merged.deleted.append(name)
        else:
            merged.files[name] = package[name]
            merged.new.append(name)
    before, after = _exercises(yours), _exercises(merged.files)
    for name in composed_ids(root):
        if text := _renumbered(root, name, before, after):
            merged.lists[list_path(Path(), name).as_posix()] = text.encode()
    return merged


def _solutions(base: bytes | None, yours: bytes, theirs: bytes | None) -> bytes | None:
    """None if the instructor has changed nothing."""
    if theirs is None:
        return yours
    was, mine, now = plain_text(base) if base else "", plain_text(yours), plain_text(theirs)
    return None if mine in (was, now) else merged_text(was, mine, now).encode()


def _notebook(base: bytes | None, yours: bytes, theirs: bytes | None) -> bytes | None:
    own = json.loads(yours)
    if theirs is None:
        return notebook_of(cells_text(own), _kernel(own))
    newer = json.loads(theirs)
    older = json.loads(base) if base else None
    was, mine, now = cells_text(older) if older else "", cells_text(own, older or newer), cells_text(newer)
    kernel = _kernel(own) if _kernel_name(own) != _kernel_name(older or newer) else {}
    if mine in (was, now) and not kernel:
        return None
    return notebook_of(merged_text(was, mine, now), newer["metadata"] | kernel)


def _kernel(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """The rest of a notebook's metadata comes of running it, and may have what its widgets showed."""
    return {key: value for key, value in notebook["metadata"].items() if key == "kernelspec"}


def _kernel_name(notebook: Mapping[str, Any]) -> str:
    return str(notebook["metadata"].get("kernelspec", {}).get("name"))


def _exercises(files: Mapping[str, bytes]) -> dict[tuple[str, str], str]:
    """The number of each, by its notebook and its name."""
    outlines = {name: outline_of(json.loads(data)["cells"]) for name, data in files.items() if name.endswith(".ipynb")}
    return {(file, name): entry.number for file, outline in outlines.items() for name, entry in outline.items()}


def _renumbered(
    root: Path, name: str, before: Mapping[tuple[str, str], str], after: Mapping[tuple[str, str], str]
) -> str:
    """A list names exercises by their numbers, which the package may have given to others. Empty if none has moved."""
    try:
        text = list_text(root, name)
        entries = parse_list(name, text).entries
    except CourseError:
        return ""
    lines, exercises = text.splitlines(), {number: each for each, number in before.items()}
    for entry in entries:
        if exercise := exercises.get(entry.exercise):
            line = lines[entry.line - 1]
            if exercise in after:
                lines[entry.line - 1] = re.sub(r"[\d.]*\d", after[exercise], line, count=1)
            else:
                gone = f"# The package no longer has this exercise, {exercise[1]}.\n"
                lines[entry.line - 1] = conflict(f"{line}\n", gone).rstrip()
    return "" if lines == text.splitlines() else "\n".join(lines) + "\n"
