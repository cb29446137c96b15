"""Commands that grade nothing, each beside the nearest of stock nbgrader's, on the same course."""

import json
import shutil
import tempfile
from pathlib import Path

from bdt_course.classroom.creation import create_course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import read_key
from bdt_course.materials import key_path
from benchmarks.measuring import Cost, bdt, command, duration, header, row
from tests.course_tools import CHAPTER, released
from tests.lms_tools import Simulated, class_list, saved, simulated_class, table

RUNS = 3
CANVAS_NAME = r".*simulated_(?P<student_id>\d+)_\d+_(?P<file_id>.+)"
DUE = "2030-01-31 23:59"


def canvas_download(course: Path, students: list[Simulated]) -> dict[str, str]:
    key, blank = read_key(key_path(course, CHAPTER)), released(course, CHAPTER)
    notebooks = {each: json.dumps(filled_in(blank, simulated_answers(key, each.login))) for each in students}
    return {f"simulated_{each.account}_{each.number}_{CHAPTER}.ipynb": text for each, text in notebooks.items()}


def compare(folder: Path, title: str, ours: tuple, stock: tuple, *, in_place: bool = False) -> None:
    """The best of a few runs. A command that has less to do the second time gets a fresh copy of the folder."""

    def run(program: str, arguments: tuple) -> Cost:
        with tempfile.TemporaryDirectory() as spare:
            return command(folder if in_place else shutil.copytree(folder, Path(spare, "copy")), program, *arguments)

    sides = list(zip(*((run("bdt", ours), run("nbgrader", stock)) for _ in range(RUNS)), strict=True))
    wall, cpu = ([min(getattr(cost, time) for cost in side) for side in sides] for time in ("seconds", "cpu_seconds"))
    name = " ".join(word for word in stock if isinstance(word, str) and word.replace("_", "").isalpha())
    row(title, name, *map(duration, wall), f"{wall[1] / wall[0]:.1f}", f"{cpu[1] / cpu[0]:.1f}")


def homework(course: Path, size: int) -> None:
    students = simulated_class(size)
    ours = saved(course.with_name("canvas.csv"), class_list("canvas", students))
    rows = [["id", "first_name", "last_name", "email"], *([s.login, s.first, s.last, s.email] for s in students)]
    stock = saved(course.with_name("students.csv"), table(rows))
    compare(course, f"roster, {size} students", ("roster", ours), ("db", "student", "import", stock))
    bdt(course, "roster", ours)

    (archive := course / "downloaded" / CHAPTER / "archive").mkdir(parents=True)
    download = saved(archive / "download.zip", canvas_download(course, students))
    zip_collect = ("zip_collect", CHAPTER, f"--FileNameCollectorPlugin.named_regexp={CANVAS_NAME}")
    compare(course, f"collect, {size}", ("collect", CHAPTER, download), zip_collect)
    bdt(course, "collect", CHAPTER, download)

    bdt(course, "grade", CHAPTER)
    export = ("export", CHAPTER, "-o", "marks.csv"), ("export",)
    compare(course, f"export, the first, {size}", *export)
    compare(course, f"export, again, {size}", *export, in_place=True)
    compare(course, f"due, after grading, {size}", *_due(), in_place=True)
    compare(course, f"grade, with nothing new, {size}", ("grade", CHAPTER), ("autograde", CHAPTER), in_place=True)


def _due() -> tuple[tuple, tuple]:
    return ("due", CHAPTER, DUE), ("db", "assignment", "add", CHAPTER, f"--duedate={DUE}")


def main(sizes: tuple[int, ...] = (12, 300)) -> None:
    header("command", "nbgrader's", "bdt", "stock nbgrader", "ratio", "ratio of CPU times")
    with tempfile.TemporaryDirectory() as name:
        compare(Path(name), "init", ("init", Path("new")), ("quickstart", Path("new")))
        course = create_course(Path(name, "course"), [CHAPTER]).root
        compare(course, "release", ("release", CHAPTER), ("generate_assignment", CHAPTER))
        bdt(course, "release", CHAPTER)
        compare(course, "due", *_due())
        for size in sizes:
            homework(shutil.copytree(course, Path(name, str(size))), size)
