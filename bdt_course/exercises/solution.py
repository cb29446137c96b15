"""What a reader calls after trying an exercise: ``solution``."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import load_chapter
from bdt_course.exercises.logins import normal_login
from bdt_course.exercises.session import current_session
from bdt_course.exercises.worked import worked_solution
from bdt_course.materials import PACKAGE, key_path, solutions_path

__all__ = ["solution"]

NOT_HERE = (
    "This copy of the chapter has no worked solutions, so that it can be set as homework. "
    "If you are stuck, try the hints that `check` gives, or ask your instructor."
)
NEEDS_LOGIN = (
    "This exercise is worked on your own version. Type your login in the `login` cell near the top and run it. "
    'Then run `bdt.solution("{name}", login)`.'
)


@dataclass(frozen=True, repr=False)
class Shown:
    """Markdown, which a notebook typesets and ``print`` writes as it is."""

    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    def _repr_markdown_(self) -> str:
        return self.markdown


def solution(name: str, login: Any = None) -> Shown:
    """Show the worked solution of an exercise, given its name or its number in quotes, such as ``"1.3"``.

    Numbers and letters are those that go with ``login``. The solutions are in the course's repository.
    In a chapter's download or in a class, this only says that there are none.
    """
    root = _readers_root()
    if root is None:
        return Shown(NOT_HERE)
    session = current_session()
    path = solutions_path(root, session.chapter)
    chapter = load_chapter(path.read_text(encoding="utf-8-sig"), str(path))
    numbered = {entry.number: each for each, entry in session.entries.items()}
    found = numbered.get(name, name) if isinstance(name, str) else ""
    if found not in chapter.exercises and found not in chapter.written_questions:
        known = ", ".join(f'"{number}" or "{each}"' for number, each in numbered.items())
        raise CourseError(f"{chapter.id} has no exercise {name!r}. Give a number or a name, in quotes: {known}.")
    given = None
    if found in chapter.exercises and session.question(found).givens:
        if not normal_login(login):
            return Shown(NEEDS_LOGIN.format(name=name))
        given = session.question(found).given(login)
    return Shown(f"**Worked solution**\n\n{worked_solution(chapter, found, given)}")


def _readers_root() -> Path | None:
    """The folder with the reader's ``solutions/``. None in a bundle, a released course or a grader."""
    if "BDT_SANDBOX" in os.environ or "NBGRADER_EXECUTION" in os.environ:
        return None
    session = current_session()
    chapter, folder = session.chapter, session.folder
    released = any(key_path(course, chapter).is_file() for course in (folder, *folder.parents))
    if released or session.bundled:
        return None
    # The copy inside an installed wheel is not offered: a whole class may share that installation.
    return next((root for root in (folder.parent, PACKAGE.parent) if solutions_path(root, chapter).is_file()), None)
