"""Writing new lists: of the exercises typed, or the ready ones for a course of some weeks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bdt_course.classroom.compose.choices import Choice, choices_of
from bdt_course.classroom.compose.lists import GUIDE, ExerciseList, parse_list
from bdt_course.classroom.compose.notebook import compose
from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.released import released_names
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.errors import CourseError
from bdt_course.materials import chapter_ids, composed_ids, list_path
from bdt_course.text.book import Book, typed_numbers

READY = Path(__file__).with_name("ready")


@dataclass(frozen=True)
class Row:
    """``minutes`` is None where the author has given none. ``guessed`` is true of one without ``leans_on``."""

    number: str
    title: str
    points: float
    minutes: int | None
    written: bool
    guessed: bool


def typed_list(name: str, exercises: Sequence[str], title: str) -> ExerciseList:
    entries = [word for each in exercises for word in ([each] if each.endswith(".py") else typed_numbers([each]))]
    if odd := next((each for each in entries if not re.fullmatch(r"\d+(\.\d+)?|[\w -]+\.py", each)), None):
        raise CourseError(f"There is no exercise {odd!r}. Give a number, such as 1.3, or a file, such as coin.py.")
    return parse_list(name, "\n".join([f"title: {' '.join(title.split())}", *entries]))


def ready_lists(prefix: str, weeks: int) -> list[ExerciseList]:
    """Each line of a ready file is a title, a colon, and that week's exercises."""
    if not (path := READY / f"{weeks}.txt").is_file():
        lengths = ", ".join(sorted((each.stem for each in READY.iterdir()), key=int))
        raise CourseError(f"There are no ready lists for {weeks} weeks. Choose from {lengths}.")
    lines = [line.split(": ") for line in path.read_text(encoding="utf-8").splitlines()]
    return [
        typed_list(f"{prefix}{week:0{len(str(weeks))}}", [numbers], f"Week {week}: {title}")
        for week, (title, numbers) in enumerate(lines, 1)
    ]


def rows_of(book: Book, listed: ExerciseList) -> list[Row]:
    """Raises whatever composing it for a release would."""
    _, chapter = compose(book, listed)

    def row(each: Choice) -> Row:
        size = chapter.points(each.name), chapter.minutes.get(each.name)
        guessed = each.spot is not None and each.home_name not in each.solutions.pointers
        return Row(each.number, each.title, *size, each.name in chapter.written_questions, guessed)

    return [row(each) for each in choices_of(book, listed)]


def write_lists(course: Course, gradebook: Gradebook, tables: list[tuple[ExerciseList, list[Row]]]) -> None:
    texts = {listed.name: _text(listed, rows).encode() for listed, rows in tables}
    paths = {name: list_path(course.root, name) for name in texts}
    # An interrupted command may have written some of them.
    missing = [name for name, path in paths.items() if not path.is_file() or path.read_bytes() != texts[name]]
    for name in missing or texts:
        _refuse_name(course, gradebook, name)
    for name in missing:
        write_file(paths[name], texts[name])


def _text(listed: ExerciseList, rows: list[Row]) -> str:
    lines = [f"{entry.exercise:<7} # {row.title}" for entry, row in zip(listed.entries, rows, strict=True)]
    return "\n".join([GUIDE.format(name=listed.name), f"title: {listed.title}\n", *lines, ""])


def _refuse_name(course: Course, gradebook: Gradebook, name: str) -> None:
    # A download may pass through a system that does not tell capitals apart.
    if same := next((each for each in composed_ids(course.root) if each.lower() == name.lower()), None):
        raise CourseError(f"{same} is in use. Edit {list_path(Path(), same)}, or choose another name.")
    folders = [*course.source("*").parent.glob("*"), *course.release("*").parent.glob("*/")]
    used = [*chapter_ids(course.root), *(each.name for each in folders)]
    used += released_names(gradebook)
    if same := next((each for each in used if each.lower() == name.lower()), None):
        raise CourseError(f"{same} is in use for another assignment. Choose another name.")
