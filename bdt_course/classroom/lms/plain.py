"""No LMS: a notebook, zip or folder named for each student, and a plain table of the class."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from bdt_course.classroom.course.names import as_id, squashed
from bdt_course.classroom.lms.common import WORK_SUFFIXES, Member, Source, Upload, headings, read_members
from bdt_course.classroom.lms.downloads import Entry
from bdt_course.classroom.lms.sheets import Sheet


class Plain(Source):
    name, title = "folder", "a plain folder"
    handle_is_id = True

    def uploads(self, entries: Sequence[Entry], names: Collection[str], download: str) -> list[Upload]:
        """A lone folder at the top is a wrapper if what it holds is named for several people."""
        depth, uploads = 0, _named(entries, 0, names)
        while len({entry.parts[depth] for entry in entries}) == 1 and all(len(e.parts) > depth + 1 for e in entries):
            depth += 1
            inner = _named(entries, depth, names)
            several = len({each.handle for each in inner}) > 1 and not _is_one_students(entries, depth, names)
            if several or (inner and not uploads):
                return inner
        return uploads

    def members(self, sheet: Sheet) -> list[Member] | None:
        if sheet.column(*headings("login", "number", "email")) is not None:
            return read_members(sheet)
        # As in this package's own export, where the student is an id.
        student = sheet.column("student")
        if student is None or any(" " in cells[student] for _, cells in sheet.rows):
            return None
        return read_members(sheet, {"login": student})


def _is_one_students(entries: Sequence[Entry], depth: int, names: Collection[str]) -> bool:
    loose = [PurePosixPath(entry.path).stem for entry in entries if len(entry.parts) == depth + 1]
    return len(loose) <= 3 and any(stem in names for stem in loose)


def _named(entries: Sequence[Entry], depth: int, names: Collection[str]) -> list[Upload]:
    owned = []
    for entry in entries:
        top, *below = entry.parts[depth:]
        if not top.startswith(".") and (below or top.lower().endswith(WORK_SUFFIXES)):
            # nbgrader's own layout has a folder for the assignment inside each student's.
            inside = below[1:] if len(below) > 1 and below[0] in names else below
            owned.append((entry, _owner(top if below else PurePosixPath(top).stem, names), "/".join(inside) or top))
    # Only folders that hold work are students'.
    handles = {label.casefold(): as_id(label) for _, label, name in owned if re.search(r"(?i)\.ipynb|\.zip$", name)}
    return [
        Upload(entry, handles[label.casefold()], label, name)
        for entry, label, name in owned
        if handles.get(label.casefold())
    ]


def _owner(stem: str, names: Collection[str]) -> str:
    """What is left of a name without the assignment's: ``student_a`` of ``student_a-hw (1)``."""
    stem = re.sub(r"(?: ?\(\d{1,3}\))+$", "", stem)
    for name in sorted(names, key=len, reverse=True):
        if re.fullmatch(rf"{re.escape(name)}(?:-\d\d?)?", stem, re.IGNORECASE):
            return ""
        stem = re.sub(rf"(?i)^{re.escape(name)}[-_ ]+|[-_ ]+{re.escape(name)}$", "", stem)
    return "" if re.fullmatch(r"untitled\d*", squashed(stem)) else stem.strip()
