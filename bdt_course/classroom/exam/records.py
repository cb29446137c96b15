"""What a course remembers of each exam that it has printed."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.errors import CourseError

# An exercise's name, title and statement, by which it is known in any assignment.
Wording = tuple[str, str, str]


@dataclass
class ExamRecord:
    """``homework`` names the releases that there were at its first printing, so that a later one moves no number.

    ``to_keep_secret`` has, until it has been sat, each exercise that a solution to homework would answer.
    """

    homework: list[str]
    to_keep_secret: list[Wording] = field(default_factory=list)

    def store(self, course: Course, name: str) -> None:
        write_file(_folder(course) / f"{name}.json", json.dumps(vars(self)).encode())


def read_exams(course: Course) -> dict[str, ExamRecord]:
    return {path.stem: _read(path) for path in sorted(_folder(course).glob("*.json"))}


def note_as_sat(course: Course, name: str) -> None:
    if name not in (exams := read_exams(course)):
        others = f" There are: {', '.join(exams)}." if exams else ""
        raise CourseError(f"No exam {name!r} has been printed.{others}")
    ExamRecord(exams[name].homework).store(course, name)


def _folder(course: Course) -> Path:
    return course.private / "exams"


def _read(path: Path) -> ExamRecord:
    try:
        return ExamRecord(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        advice = "Restore it from a backup, or delete it and print no more of that exam."
        raise CourseError(f"{path} is damaged. {advice}") from None
