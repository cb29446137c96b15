"""Each command as an instructor runs it, on Chapter 1 and a Canvas download, with 300 and with 3,000 students."""

import json
import tempfile
from pathlib import Path

from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import parse_key
from bdt_course.materials import key_path
from benchmarks.measuring import Cost, bdt, duration, header, row
from tests.course_tools import CHAPTER, released
from tests.lms_tools import class_list, saved, simulated_class


def homework(folder: Path, size: int) -> dict[str, Cost]:
    course = folder / "course"
    costs = {"init": bdt(folder, "init", course, memory=True)}
    costs["release"] = bdt(course, "release", CHAPTER, "--due", "2030-01-31", memory=True)
    key, blank = parse_key(key_path(course, CHAPTER).read_text()), released(course, CHAPTER)
    students = simulated_class(size)
    download = {
        f"simulated_{s.account}_{s.number}_{CHAPTER}.ipynb": json.dumps(
            filled_in(blank, simulated_answers(key, s.login))
        )
        for s in students
    }
    steps = {
        "roster": ("roster", saved(folder / "class.csv", class_list("canvas", students))),
        "collect": ("collect", CHAPTER, saved(folder / "download.zip", download)),
        "grade": ("grade", CHAPTER),
        "grade, with nothing changed": ("grade", CHAPTER),
        "report": ("report", CHAPTER),
        "export": ("export", CHAPTER),
        "export, with nothing changed": ("export", CHAPTER),
        "export --format canvas": ("export", CHAPTER, "--format", "canvas"),
        "due": ("due", CHAPTER, "2030-02-01"),
    }
    return costs | {title: bdt(course, *arguments, memory=True) for title, arguments in steps.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = homework(Path(first), 300), homework(Path(second), 3000)
        header("command", "300 students", "memory", "3,000 students", "memory", "time a student, 3,000 over 300")
        for title in small:
            cells = [
                text for c in (small[title], large[title]) for text in (duration(c.seconds), f"{c.megabytes:.0f} MB")
            ]
            row(title, *cells, f"{large[title].seconds / small[title].seconds / 10:.2f}")
        print(f"\nbdt --help: {duration(min(bdt(Path(first), '--help').seconds for _ in range(5)))}.")
        print(f"bdt demo: {duration(bdt(Path(first), 'demo', 'demo').seconds)}.")
