"""The file ``assignments/ID.txt``, as an instructor types it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from bdt_course.errors import CourseError
from bdt_course.materials import chapter_ids, list_path
from bdt_course.text.conflicts import refuse_conflicts

GUIDE = """\
# One exercise a line, in the order in which students get them. After an edit, run: bdt release {name}
# To give one another weight, write its points after it:    1.3  2 points
# To add one of your own, name its file in this folder:     coin.py
# For a paragraph under the title, add a line:              note: Hand this in by Friday.
"""
_SETTING = re.compile(r"(title|note)\s*:\s*(.*)", re.IGNORECASE)
_ENTRY = re.compile(
    r"(?:[-*]\s+)?(?:exercise\s+)?(?P<exercise>\d+(?:\.\d+)?|[\w -]+\.py)"
    r"(?:[\s,;:=(]+(?P<points>\d+(?:[.,]\d\d?)?)\s*(?:points?|pts?)\)?)?[\s,;]*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    """``exercise`` is a number in the book, or the name of a file. ``points`` is None where it keeps its own."""

    exercise: str
    points: float | None
    line: int

    @property
    def is_own(self) -> bool:
        return not self.exercise[-1].isdigit()


@dataclass(frozen=True)
class ExerciseList:
    """``origin`` names the file in an error. It is empty for what was typed as a command."""

    name: str
    title: str
    notes: list[str]
    entries: list[Entry]
    origin: str = ""


@contextmanager
def at_line(origin: str, line: int) -> Iterator[None]:
    try:
        yield
    except CourseError as error:
        raise CourseError(f"{origin}, line {line}: {error}" if origin else str(error)) from None


def read_list(root: Path, name: str) -> ExerciseList:
    origin = list_path(Path(), name).as_posix()
    if name in chapter_ids(root):
        raise CourseError(f"{origin} has the name of a chapter. Rename it.")
    return parse_list(name, refuse_conflicts(Path(origin), list_text(root, name)), origin)


def list_text(root: Path, name: str) -> str:
    path = list_path(root, name)
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise CourseError(f"{path.relative_to(root)} is not text. Save it as plain text in UTF-8.")
    return str(text)


def parse_list(name: str, text: str, origin: str = "") -> ExerciseList:
    if re.fullmatch(r"\d+\.\d+,?", name):
        raise CourseError(f"Give the assignment a name before its exercises, as in: bdt compose hw1 {name}")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}", name):
        raise CourseError(f"{name!r} cannot be a name. Use up to 50 plain letters, digits, _ and -, as in hw1.")
    settings: dict[str, list[str]] = {"title": [], "note": []}
    entries: dict[str, Entry] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        with at_line(origin, number):
            if setting := _SETTING.fullmatch(line):
                settings[setting[1].lower()].append(setting[2])
                if len(settings["title"]) > 1:
                    raise CourseError("This is a second title. Keep one.")
            elif words := line.partition("#")[0].strip():
                entry = _entry(words, number)
                if entries.setdefault(entry.exercise, entry) is not entry:
                    raise CourseError(f"{entry.exercise} is listed twice.")
    if not entries:
        raise CourseError(
            f"{origin} lists no exercise. Add one a line, such as 1.3."
            if origin
            else f"Name the exercises of {name} by their numbers, as in: bdt compose {name} 1.3 1.6 2.2"
        )
    return ExerciseList(name, "".join(settings["title"]) or name, settings["note"], [*entries.values()], origin)


def _entry(words: str, line: int) -> Entry:
    if not (found := _ENTRY.fullmatch(words)):
        raise CourseError(
            f"{words[:60]!r} is not understood. A line has one exercise, as in 1.3 or coin.py, "
            'and perhaps its weight, as in "1.3  2.5 points". Or it starts with title: or note:'
        )
    return Entry(found["exercise"], float(found["points"].replace(",", ".")) if found["points"] else None, line)
