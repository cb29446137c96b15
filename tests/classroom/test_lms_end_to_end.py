"""From a messy download to the upload files: each mark and page reaches its student alone."""

import io
import re
import zipfile

import nbformat
import pytest

from tests.course_tools import bdt
from tests.lms_tools import LATE, class_list, download, give_mark, read_table, saved, simulated_class


def troubles(student):
    files = [list(files) for _, files in student.attempts()]
    return repr((min(student.number, 8), student.first, student.damaged, student.late, files))


# Of a class of 300, one student for each mixture of troubles.
CLASS = sorted({troubles(each): each for each in simulated_class(300)}.values(), key=lambda each: each.number)
MISSING, LATE_ONES, TWICE = (sum(getattr(s, trouble) for s in CLASS) for trouble in ("missing", "late", "tried_twice"))

# How each LMS finds the student and the mark in a row, and the account in a feedback file's name.
IMPORTS = {
    "canvas": ("ID", lambda s: str(s.account), "hw (555)", r"[^_]+(?:_LATE)?_(\d+)_\d+_.*"),
    "moodle": ("Identifier", lambda s: f"Participant {s.account}", "Grade", r"[^_]+_(\d+)_assignsubmission_file_/.*"),
    "blackboard": ("Username", lambda s: s.login, "Home_work 1 [Total Pts: 100 Score] |555", None),
    "brightspace": ("Username", lambda s: f"#{s.login}", "hw Points Grade", r"(\d+)-555 - .*/.*"),
}


def page_in(name, data):
    if name.endswith(".zip"):
        return zipfile.ZipFile(io.BytesIO(data)).read("hw-feedback.html").decode()
    return nbformat.reads(data, 4).cells[1].outputs[0].data["text/html"] if name.endswith(".ipynb") else data.decode()


def expected_mark(student):
    if student.missing or student.damaged or student.number == 7:
        return None
    return round((student.earned + 7.5 * (student.number == 6)) * (0.8 if student.late else 1), 6)


@pytest.mark.parametrize("lms", IMPORTS)
def test_a_homework_through_the_lms(tiny, tmp_path, lms):
    bdt(tiny, "timezone", "America/New_York")
    bdt(tiny, "due", "hw", "2030-01-31 23:59")
    bdt(tiny, "late-policy", "10%/day")
    roster = saved(tmp_path / "class.csv", class_list(lms, CLASS))
    roster_first = lms in ("moodle", "blackboard")
    if roster_first:
        bdt(tiny, "roster", roster)
    said = bdt(tiny, "collect", "hw", saved(tmp_path / "download.zip", download(lms, CLASS))).out
    assert f"Collected {len(CLASS) - MISSING} submissions" in said
    assert re.findall("Not collected: (\\S+)", said) == ["../escaped.ipynb", "stray.pdf"]
    assert said.count("Missing: ") == MISSING * roster_first
    assert len(list(tiny.glob("attempts/*/hw/1/hw.ipynb"))) == (0 if lms == "moodle" else TWICE)

    bdt(tiny, "grade", "hw", "--jobs", 2)
    writer = CLASS[5]
    author = {"moodle": writer.email, "blackboard": writer.login}.get(lms, f"{lms}-{writer.account}")
    give_mark(tiny, author, 7.5, "=Well <b>argued</b>.")
    said = bdt(tiny, "roster", roster).out
    if lms == "brightspace":
        assert said.count("may be sim_0001 or sim_0002") == 2
        for twin in CLASS[:2]:
            bdt(tiny, "link", f"brightspace-{twin.account}", twin.login)
    if lms == "canvas":
        said = bdt(tiny, "export", "hw", "--format", lms).out
        assert said.count("marks this as late, but not by how much") == LATE_ONES
        bdt(tiny, "handed-in", "hw", "--all-late", LATE)

    said = bdt(tiny, "export", "hw", "--format", lms, "-o", tmp_path / "marks.csv").out
    heading, key, column, feedback_name = IMPORTS[lms]
    rows = {row[heading]: row for row in read_table(tmp_path / "marks.csv") if row[heading]}
    marked = [student for student in CLASS if expected_mark(student)]
    assert {who: float(row[column]) for who, row in rows.items()} == {key(s): expected_mark(s) for s in marked}
    assert said.count("Left out: ") == len(CLASS) - len(marked)
    if feedback_name is None:
        for student in marked:
            text, mark = rows[student.login]["Feedback to Learner"], expected_mark(student)
            assert text.startswith(f"<p>{mark:.15g} of 100 points.")
            assert ("=Well &lt;b&gt;argued" in text) == (student is writer)
        return
    with zipfile.ZipFile(tmp_path / "marks-feedback.zip") as archive:
        pages = {
            int(re.fullmatch(feedback_name, name)[1]): page_in(name, archive.read(name)) for name in archive.namelist()
        }
        assert len(pages) == len(archive.namelist()) == len(marked)
    for student in marked:
        page = pages[student.account]
        assert set(re.findall(r"sim_\d+", page)) == {student.login}
        assert f"{expected_mark(student):.15g} of 100 points" in page
        assert ("Late penalty" in page) == student.late
        assert ("=Well &lt;b&gt;argued" in page) == (student is writer)
