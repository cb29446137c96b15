"""Each command as an instructor runs it, on Chapter 1 and a Canvas download, with 300 and with 3,000 students."""

import tempfile
from pathlib import Path

from benchmarks import like_commands
from benchmarks.like_commands import canvas_download
from benchmarks.measuring import Cost, bdt, duration, header, row
from tests.course_tools import CHAPTER
from tests.lms_tools import class_list, saved, simulated_class


def homework(folder: Path, size: int) -> dict[str, Cost]:
    course = folder / "course"
    costs = {"init": bdt(folder, "init", course, memory=True)}
    costs["release"] = bdt(course, "release", CHAPTER, "--due", "2030-01-31", memory=True)
    students = simulated_class(size)
    steps = {
        "roster": ("roster", saved(folder / "class.csv", class_list("canvas", students))),
        "collect": (
            "collect",
            CHAPTER,
            saved(folder / "download.zip", canvas_download(course, students)),
        ),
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
    like_commands.main()
    print()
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
