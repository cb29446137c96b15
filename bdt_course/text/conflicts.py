"""The marks that a merge leaves where it cannot choose. A chapter that has any is not read."""

import re
from pathlib import Path

from bdt_course.errors import CourseError

MARKS = ("<<<<<<< yours", "======= or", ">>>>>>> the package's")
# A rule of an author's own, such as "# ======= ordering", is none.
_MARK = re.compile(rf"(?:{'|'.join(MARKS)})(?! ?\w)")


def conflict(yours: str, theirs: str) -> str:
    """Each side is whole lines."""
    return f"{MARKS[0]}\n{yours}{MARKS[1]}\n{theirs}{MARKS[2]}\n"


def has_conflict(text: str) -> bool:
    return bool(_MARK.search(text))


def refuse_conflicts(path: Path, text: str) -> str:
    if has_conflict(text):
        raise CourseError(
            f'{path} has a conflict between your edit and the package\'s. Search it for "{MARKS[0]}", keep what you '
            "want, and delete the three lines that mark it."
        )
    return text
