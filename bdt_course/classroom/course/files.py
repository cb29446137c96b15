"""The only ways in which commands change files. An interruption never leaves half of one.

Inside a transaction of the gradebook, what these do in the course folder is undone unless the transaction commits.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from bdt_course.classroom.course.journal import Journal
from bdt_course.errors import CourseError

_JOURNAL: ContextVar[Journal | None] = ContextVar("journal", default=None)


@contextmanager
def noted_in(journal: Journal) -> Iterator[None]:
    token = _JOURNAL.set(journal)
    try:
        yield
    finally:
        _JOURNAL.reset(token)


def write_file(path: Path, data: bytes) -> None:
    with replacing(path) as new:
        new.write_bytes(data)


def update_file(path: Path, data: bytes) -> bool:
    """Write it only if it is other than this. Returns whether it was."""
    if changed := not path.is_file() or path.read_bytes() != data:
        write_file(path, data)
    return changed


def write_output(path: Path, data: bytes) -> None:
    """To a path that the user named, which may be a link, a pipe or a device."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
    else:
        write_file(path.resolve(), data)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace a folder with one that holds just these files."""
    with replacing(folder) as new:
        new.mkdir()
        for name, data in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(data)


def copy_folder(source: Path, target: Path) -> None:
    with replacing(target) as new:
        # Not copytree, whose error no longer says that the disk is full.
        for path in (source, *sorted(source.rglob("*"))):
            if path.is_dir() and (path == source or not path.is_symlink()):
                (new / path.relative_to(source)).mkdir()
            else:
                shutil.copy2(path, new / path.relative_to(source), follow_symlinks=False)


def move(source: Path, target: Path) -> None:
    """Only inside a transaction, since the gradebook says whose a folder is."""
    journal = _JOURNAL.get()
    assert journal is not None
    journal.move(source, target)


def remove(path: Path) -> None:
    """A file or a folder, if it is there."""
    if journal := _journal_for(path):
        journal.remove(path.absolute())
    else:
        _delete(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path at which to make the new file or folder, which then takes its place."""
    journal = _journal_for(path)
    new = journal.spare_path() if journal else path.with_name(f".{path.name}.partial")
    try:
        new.parent.mkdir(parents=True, exist_ok=True)
        _delete(new)
        yield new
        if journal:
            journal.put(new, path.absolute())
        else:
            if new.is_dir():
                _delete(path)
            new.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        if not journal:
            _delete(new)


def _journal_for(path: Path) -> Journal | None:
    journal = _JOURNAL.get()
    return journal if journal and path.absolute().is_relative_to(journal.root) else None


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def read_json(path: Path) -> dict[str, Any]:
    try:
        notebook: dict[str, Any] = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise CourseError(f"{path} cannot be read as a notebook: {error}") from None
    if "cells" not in notebook:
        raise CourseError(f"{path} is not a notebook of format 4. Open it in JupyterLab and save it.")
    return notebook
