"""A simulated class, and the files that each LMS would give for it. No two students earn the same mark."""

import csv
import io
import json
import unicodedata
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta

from nbformat.v4 import new_notebook

from tests.course_tools import bdt, graded_cell, marks, own_course, stock_gradebook

DUE = datetime(2030, 1, 31, 23, 59)
EARLY = datetime(2030, 1, 30, 1, 20)
LATE = DUE + timedelta(hours=25)


def tiny_homework(answer="### BEGIN SOLUTION\nearned = 90\n### END SOLUTION", why="A model answer."):
    """Out of 100. Its test gives as many of 90 points as the answer claims, and a person gives the other 10."""
    cells = [
        graded_cell("answer", answer, solution=True),
        graded_cell("test_answer", "earned", points=90),
        graded_cell("why", why, markdown=True, solution=True, points=10),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}})


def tiny_course(folder):
    return own_course(folder, tiny_homework(), "c.Execute.timeout = 10")


_BLANK = json.dumps(tiny_homework("ANSWER", "WHY"))


def work(earned, author="nobody", why=""):
    return _BLANK.replace("ANSWER", f"# Simulated work of <{author}>\\nearned = {earned}").replace("WHY", why).encode()


def give_mark(folder, student, points, comment=None):
    with stock_gradebook(folder) as gradebook:
        grade = gradebook.find_grade("why", "hw", "hw", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.find_comment("why", "hw", "hw", student).manual_comment = comment
        gradebook.db.commit()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def saved(path, contents):
    path.write_bytes(zipped(contents) if isinstance(contents, dict) else contents.encode())
    return path


def table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def read_table(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))


@dataclass(frozen=True)
class Simulated:
    """What goes wrong for a student depends on their number. Students 1 and 2 share a name."""

    number: int

    login = property(lambda self: f"sim_{self.number:04d}")
    card = property(lambda self: f"{self.number:08d}")
    email = property(lambda self: f"s{self.number}@example.org")
    account = property(lambda self: 5000 + 7 * self.number)
    first = property(lambda self: "Simulé" if self.number % 10 == 3 else "Simulated")
    last = property(lambda self: f"Student{max(self.number, 2)}")
    earned = property(lambda self: round(1 + self.number * 0.0251, 4))
    missing = property(lambda self: self.number % 50 == 49)
    damaged = property(lambda self: self.number % 100 == 48)
    late = property(lambda self: self.number % 25 == 4)
    tried_twice = property(lambda self: self.number % 20 == 5)
    wrote = property(lambda self: self.number in (6, 7))
    time = property(lambda self: LATE if self.late else DUE - timedelta(minutes=self.number % 600))

    def attempts(self):
        """Each attempt's time and files."""
        notebook = work(self.earned, self.login, "A simulated reason." * self.wrote)
        bundle = {"hw/hw.ipynb": notebook, "hw/.DS_Store": b"", "__MACOSX/hw/._hw.ipynb": b"\0\5"}
        files = {
            8: {"hw (1).ipynb": notebook},
            9: {"my work.zip": zipped(bundle)},
            10: {"outer.zip": zipped({"inner.zip": zipped(bundle)})},
            11: {"01_02_résumé.ipynb": notebook, "notes.txt": b"Simulated notes"},
            12: {"hw.ipynb": notebook, "timestamp.txt": b"2020-01-01 00:00:00 UTC"},
        }.get(self.number % 23, {"hw.ipynb": notebook})
        if self.tried_twice:
            return [(EARLY, {"hw.ipynb": work(0.5, self.login)}), (self.time, {"hw.ipynb": notebook})]
        return [] if self.missing else [(self.time, {"hw.ipynb": notebook[:200]} if self.damaged else files)]


def simulated_class(size):
    return [Simulated(number) for number in range(1, size + 1)]


def download(lms, students):
    files = {"__MACOSX/._debris": b"", ".DS_Store": b"", "stray.pdf": b"%PDF", "../escaped.ipynb": work(90)}
    if lms == "brightspace":
        files["index.html"] = b"<html></html>"
    for each in students:
        name = unicodedata.normalize("NFD", f"{each.first} {each.last}")
        for attempt, (time, uploaded) in enumerate(each.attempts()):
            stem = f"Home_work 1_{each.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
            if lms == "blackboard":
                files[f"{stem}.txt"] = f"Name: {name} ({each.login})\nAssignment: Home_work 1\n".encode()
            for place, (file, data) in enumerate(uploaded.items()):
                upload, clock = each.account * 10 + attempt * 3 + place, f"{time.hour % 12 or 12}{time:%M %p}"
                again = file.replace(".", "-1.") if attempt else file
                paths = {
                    "canvas": f"{each.last}{each.first}".lower()
                    + f"{'_LATE' * each.late}_{each.account}_{upload}_{again}",
                    "moodle": f"{name}_{each.account}_assignsubmission_file/{file}",
                    "blackboard": f"{stem}_{file}",
                    "brightspace": f"{each.account}-555 - {name} - {time:%b} {time.day}, {time.year} {clock}/{file}",
                }
                files[paths[lms]] = data
    return files


def class_list(lms, students, out_of=100):
    """As text. The column before the assignment's has marks that must be left alone."""
    if lms == "canvas":
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw0 (554)", "hw (555)", "Final Score"]
        rows = [["", "", "", "", "", "", "Manual Posting", ""]]
        rows += [["    Points Possible", "", "", "", "", "5.00", f"{out_of}.00", "(read only)"]]
        rows += [[f"{s.last}, {s.first}", s.account, s.card, s.login, "A", "3.00", "", "60"] for s in students]
        rows += [["Student, Test", 99, "", "0a1b2c", "A", "", "", ""]]
    elif lms == "moodle":
        header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
        header += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
        times = {s: "-" if s.missing else f"{s.time:%A, %d %B %Y, %I:%M %p}" for s in students}
        rows = [
            [f"Participant {s.account}", f"{s.first} {s.last}", s.email, "", "", f"{out_of}.00", times[s], "-", ""]
            for s in students
        ]
    elif lms == "blackboard":
        header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
        header += ["hw0 [Total Pts: 5 Score] |554", f"Home_work 1 [Total Pts: {out_of} Score] |555"]
        rows = [[s.last, s.first, s.login, s.card, "", "Yes", "3.00", "Needs Grading"] for s in students]
    else:
        header = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email"]
        header += ["hw0 Points Grade <Numeric MaxPoints:5>", f"hw Points Grade <Numeric MaxPoints:{out_of} Weight:10>"]
        header += ["End-of-Line Indicator"]
        rows = [[f"#{s.card}", f"#{s.login}", s.last, s.first, s.email, "3", "", "#"] for s in students]
    return table([header, *rows])


def collect(course, files, *options, ok=True):
    return bdt(course, "collect", "hw", saved(course.parent / "download.zip", files), *options, ok=ok)


def read_list(course, text):
    return bdt(course, "roster", saved(course.parent / "class.csv", text))


def scores(course, grade=True):
    """Each student's final mark, or else their status."""
    if grade:
        bdt(course, "grade", "hw", "--jobs", 1)
    rows = marks(course, "hw").items()
    return {student: float(row["score"]) if row["status"] == "graded" else row["status"] for student, row in rows}


def upload(course, lms):
    """The rows and the feedback files that ``export`` writes, and what it says."""
    said, archive = bdt(course, "export", "hw", "--format", lms).out, course / f"export/hw-{lms}-feedback.zip"
    files = {name: zipfile.Path(archive, name).read_bytes() for name in zipfile.ZipFile(archive).namelist()}
    return read_table(course / f"export/hw-{lms}.csv"), files, said


def worksheet(*rows):
    """Moodle's, from rows that have a participant's number and whatever cells differ from the usual."""
    usual = {"Status": "Submitted for grading", "Grade": "", "Maximum Grade": "100.00"}
    usual |= {"Last modified (submission)": "Thursday, 31 January 2030, 9:00 AM", "Last modified (grade)": "-"}
    whole = [{"Identifier": f"Participant {number}", **usual, **cells} for number, cells in rows]
    return table([whole[0], *(row.values() for row in whole)])
