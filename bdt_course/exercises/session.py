"""What a chapter's notebook calls: ``start``, ``check``, and the functions that show a student's own variant."""

import io
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import load_chapter, with_code
from bdt_course.exercises.calling import FirstLines, stoppable
from bdt_course.exercises.card import Card, unchecked
from bdt_course.exercises.key import Key, read_key
from bdt_course.exercises.kind import AwaitedAttempt, LocalAttempt, Question
from bdt_course.exercises.leftovers import MISSING, watch_cells
from bdt_course.exercises.login_history import LoginHistory
from bdt_course.exercises.logins import normal_login
from bdt_course.exercises.outline import Entry, outline_of
from bdt_course.exercises.own import Numbers, Practice, Steps
from bdt_course.exercises.plain import NotPlain, to_plain
from bdt_course.materials import (
    PACKAGE,
    cases_name,
    frozen_path,
    key_path,
    materials_root,
    notebook_path,
    solutions_path,
)

__all__ = ["check", "my_numbers", "my_steps", "practice", "start", "visible_case"]

NOT_SET_UP = "Run the set-up cell near the top, which calls `bdt.start`, and then this one."
# A function is called dozens of times. What it prints on the first few is enough to debug it with.
_MOST_PRINTED = 1500
_UNDEFINED = (
    "Nothing is named `{name}`. Run the cell with your answer, and then this one. "
    "If you have renamed your answer, change its name back."
)


@dataclass(frozen=True)
class Checked:
    """A card, with what the exercise's name held and what the login was when it was made."""

    card: Card
    value: Any
    login: str


@dataclass
class Session:
    chapter: str
    folder: Path
    autograding: bool
    logins: LoginHistory
    checked: dict[str, Checked] = field(default_factory=dict)

    @cached_property
    def bundled(self) -> Key | None:
        """A student's cases lie beside the library that their notebook unpacked, or in the grader's folder."""
        paths = [folder / cases_name(self.chapter) for folder in (PACKAGE.parent, self.folder)]
        return next((read_key(path) for path in paths if path.is_file()), None)

    @cached_property
    def course(self) -> Path | None:
        """The course folder that this notebook is in, if that has released the chapter."""
        return next((folder for folder in self.folder.parents if key_path(folder, self.chapter).is_file()), None)

    @cached_property
    def question(self) -> Callable[[str], Question]:
        """The questions for whoever runs this notebook: nbgrader, a student, an instructor or a reader."""
        if self.autograding:
            if self.course is None:
                raise CourseError(f"{self.chapter} has no hidden cases. Run: bdt release {self.chapter}")
            return with_code(read_key(key_path(self.course, self.chapter))).questions.__getitem__
        if self.bundled:
            return self.bundled.questions.__getitem__
        if self.course and self.folder.name != "notebooks":
            return read_key(key_path(self.course, self.chapter)).for_students().questions.__getitem__
        paths = [solutions_path(root, self.chapter) for root in (self.folder.parent, materials_root())]
        solutions = next((path for path in paths if path.is_file()), None)
        if solutions is None:
            raise CourseError(f"The cases of {self.chapter} are missing. Restart the kernel and run all the cells.")
        chapter = load_chapter(solutions.read_text(encoding="utf-8-sig"), str(solutions))
        return cache(lambda name: chapter.exercises[name].draw(chapter.rng("reader", name, "visible")))

    @cached_property
    def entries(self) -> dict[str, Entry]:
        if self.autograding:
            return {}
        if self.bundled:
            return self.bundled.entries
        paths = [notebook_path(root, self.chapter) for root in (self.course or self.folder.parent, materials_root())]
        # A composed assignment has no notebook but the one that was released.
        paths += [frozen_path(self.course, self.chapter)] if self.course else []
        return next((outline_of(json.loads(path.read_bytes())["cells"]) for path in paths if path.is_file()), {})


_sessions: list[Session] = []


def current_session() -> Session:
    if not _sessions:
        raise CourseError(NOT_SET_UP)
    return _sessions[0]


def start(chapter: str) -> None:
    """Say which chapter's exercises the calls to ``check`` are about."""
    # In the sandbox the judge is outside, and a notebook has only what its bundle had.
    autograding = os.environ.get("NBGRADER_EXECUTION") == "autograde" and "BDT_SANDBOX" not in os.environ
    again = _sessions and _sessions[0].chapter == chapter
    _sessions[:] = [Session(chapter, Path.cwd(), autograding, _sessions[0].logins if again else LoginHistory())]
    watch_cells()


def check(name: str, answer: Any = MISSING, login: Any = MISSING) -> Card:
    """Judge an answer to the exercise ``name``: by default the variable of that name, under the variable ``login``."""
    names = sys._getframe(1).f_globals
    return check_among(names, name, *answer_and_login(names, name, answer, login))


def answer_and_login(names: Mapping[str, Any], name: Any, answer: Any, login: Any) -> tuple[Any, Any]:
    if not isinstance(name, str):
        raise CourseError('Give the name of the exercise in quotes, as in check("posterior_table").')
    return names.get(name, MISSING) if answer is MISSING else answer, names.get("login") if login is MISSING else login


def check_among(names: Mapping[str, Any], name: str, answer: Any, login: Any) -> Card:
    """``names`` are the notebook's variables."""
    if not _sessions:
        return unchecked(name, name, NOT_SET_UP)
    with stoppable(answer):
        session, question = _sessions[0], _question(name)
    title = session.entries[name].title if name in session.entries else name
    if reason := watch_cells().why_left_over(name, answer) or (answer is MISSING and _UNDEFINED.format(name=name)):
        session.checked.pop(name, None)
        return unchecked(name, title, reason)
    attempt = (LocalAttempt if session.autograding else AwaitedAttempt)(answer, login)
    # nbgrader gives nothing for a cell that writes to stderr, and prints could reveal hidden cases.
    with stoppable(answer), redirect_stderr(io.StringIO()), redirect_stdout(FirstLines(_MOST_PRINTED)) as printed:
        found = question.examine(attempt, reveal=True)
    own = normal_login(login) if question.givens else ""
    warning = session.logins.warning(name, own, found.value) if question.givens else ""
    card = Card(name, found.verdict, session.autograding, title, own, warning, printed.getvalue())
    session.checked[name] = Checked(card, names.get(name, MISSING), own)
    return card


def my_numbers(name: str, login: Any) -> Numbers:
    """The numbers that go with this login in the exercise ``name``. Without a login, the public ones."""
    return Numbers(_shown(name, login), normal_login(login))


def my_steps(name: str, login: Any) -> Steps:
    """The steps that go with this login in the proof ``name``, by letter. Without a login, the public ones."""
    return Steps(_shown(name, login), normal_login(login))


def _shown(name: str, login: Any) -> dict[str, Any]:
    question = _question(name)
    if not question.givens:
        raise CourseError(f"{name} is the same for every student, so it has no numbers or steps of your own.")
    _sessions[0].logins.shown[name] = normal_login(login)
    return question.given(login) if normal_login(login) else dict(to_plain(question.public_given))


def practice(name: str, answer: Any = None, numbers: int = 1) -> Practice:
    """Show a set of practice numbers for a by-hand exercise, and mark an answer to them. It earns no points."""
    question = _question(name)
    try:
        verdicts = question.practise(to_plain(answer))
    except NotPlain as reason:
        unreadable = question.unreadable(str(reason))
        verdicts = [replace(unreadable, given=each.given) for each in question.practise(None)]
    if not verdicts:
        raise CourseError(f"{name} has no practice numbers.")
    if type(numbers) is not int or not 1 <= numbers <= len(verdicts):
        raise CourseError(f"Give `numbers` a whole number from 1 to {len(verdicts)}, to choose a set.")
    return Practice(f"Practice numbers, set {numbers} of {len(verdicts)}", verdicts[numbers - 1])


def visible_case(name: str, number: int) -> Any:
    """The arguments of a case that ``check`` tries, exactly, as a named tuple. A card gives the number."""
    question = _question(name)
    if _sessions[0].autograding:
        question = replace(_sessions[0], autograding=False).question(name)
    return question.case(number)


def _question(name: str) -> Question:
    session = current_session()
    try:
        return session.question(name)
    except KeyError:
        raise CourseError(f"{session.chapter} has no exercise named {name!r}.") from None
