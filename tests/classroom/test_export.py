"""The files for upload: the right column, the LMS's maximum, and text that stays text."""

import re
import zipfile

import pytest

from tests.course_tools import bdt, marks
from tests.lms_tools import (
    class_list,
    collect,
    download,
    give_mark,
    read_list,
    read_table,
    saved,
    simulated_class,
    table,
    work,
)

STUDENT = simulated_class(3)[2]


def graded(course, lms, roster=None, files=None):
    if roster:
        bdt(course, "roster", saved(course.parent / "class.csv", roster))
    bdt(course, "collect", "hw", saved(course.parent / "download.zip", files or download(lms, [STUDENT])))
    bdt(course, "grade", "hw", "--jobs", 1)


def exported(course, lms, *options):
    said = bdt(course, "export", "hw", "--format", lms, *options).out
    return read_table(course / f"export/hw-{lms}.csv"), said


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "brightspace"])
def test_marks_are_scaled_to_the_maximum_in_the_lms(tiny, lms):
    graded(tiny, lms, class_list(lms, [STUDENT], out_of=10))
    rows, said = exported(tiny, lms)
    assert "0.11" in rows[-1].values() and "out of 100 here and 10 in the LMS, so marks were scaled" in said
    assert lms != "blackboard" or "That is 0.11 of 10 in Blackboard" in rows[-1]["Feedback to Learner"]
    assert lms != "canvas" or rows[0]["hw (555)"] == "10"
    assert "1.0753" in exported(tiny, lms, "--unscaled")[0][-1].values()


def test_a_column_is_never_guessed(tiny):
    graded(tiny, "canvas", class_list("canvas", [STUDENT]).replace("hw (555)", "Problem set (555)"))
    rows, said = exported(tiny, "canvas")
    assert list(rows[0]) == ["Student", "ID", "Section", "hw"] and "one of: 'hw0', 'Problem set'" in said
    assert exported(tiny, "canvas", "--column", "problem set")[0][-1]["Problem set (555)"] == "1.0753"
    assert "no column 'x'" in bdt(tiny, "export", "hw", "--format", "canvas", "--column", "x", ok=False).err
    rows, said = exported(tiny, "canvas")
    assert rows[-1]["Problem set (555)"] == "1.0753" and "new column" not in said


@pytest.mark.parametrize(("lms", "key"), [("canvas", str(STUDENT.account)), ("blackboard", STUDENT.login)])
def test_these_need_no_roster(tiny, lms, key):
    graded(tiny, lms)
    assert {key, "1.0753"} <= set(exported(tiny, lms)[0][-1].values())


@pytest.mark.parametrize("lms", ["moodle", "brightspace"])
def test_these_ask_for_a_roster(tiny, lms):
    graded(tiny, lms)
    assert "bdt roster FILE" in bdt(tiny, "export", "hw", "--format", lms, ok=False).err


def test_an_excused_student_stays_excused(tiny):
    graded(tiny, "canvas", class_list("canvas", [STUDENT]).replace("3.00,,60", "3.00,EX,60"))
    assert exported(tiny, "canvas")[0][-1]["hw (555)"] == "EX"


def test_moodle_gets_this_assignments_worksheet_in_its_own_language(tiny):
    header = ["ID", "Vollständiger Name", "E-Mail-Adresse", "Bewertung", "Bestwertung"]
    header += ["Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)", "Feedback als Kommentar"]
    row = [f"{STUDENT.first} {STUDENT.last}", STUDENT.email, "", "200,00", "Freitag, 1. März 2030, 09:05", "-", "Gut"]
    graded(tiny, "moodle", table([header, [f"Teilnehmer/in{STUDENT.account}", *row]], delimiter=";"))
    bdt(tiny, "roster", saved(tiny.parent / "next.csv", table([header, ["Teilnehmer/in77", *row]])))
    (row,), _ = exported(tiny, "moodle")
    assert (row["ID"], row["Bewertung"], row[header[6]]) == (
        f"Teilnehmer/in{STUDENT.account}",
        "2.15",
        "2099-12-31 23:59",
    )
    assert header[7] not in row


def test_moodle_without_a_worksheet_goes_by_address(tiny):
    header = ["First name", "Last name", "ID number", "Email address", "Assignment: hw (Real)", "Course total (Real)"]
    graded(tiny, "moodle", table([header, [STUDENT.first, STUDENT.last, "", STUDENT.email, "-", "-"]]))
    assert exported(tiny, "moodle")[0] == [{"Email address": STUDENT.email, "Assignment: hw (Real)": "1.0753"}]


def test_each_export_has_the_marks_and_comments_of_the_moment(tiny):
    graded(tiny, "canvas", files={"sim_101_9001_hw.ipynb": work(12.345678, why="A simulated reason.")})
    rows, said = exported(tiny, "canvas")
    archive = tiny / "export/hw-canvas-feedback.zip"
    assert not any(row["ID"] for row in rows) and "Still to be marked: why" in said and not archive.exists()
    give_mark(tiny, "canvas-101", 1, "First thoughts.")
    assert marks(tiny, "hw")["canvas-101"]["score"] == "13.345678"
    assert "First thoughts." in (tiny / "feedback/canvas-101/hw/hw.html").read_text()
    give_mark(tiny, "canvas-101", 2, "Second thoughts.")
    exported(tiny, "canvas")
    page = zipfile.ZipFile(archive).read("sim_101_9001_feedback.ipynb").decode()
    assert "Second thoughts." in page and "14.345678 of 100" in page
    bdt(tiny, "collect", "hw", saved(tiny.parent / "later.zip", {"sim_101_9002_hw.ipynb": work(50)}))
    assert not any(row["ID"] for row in exported(tiny, "canvas")[0]) and not archive.exists()


def test_a_name_stays_text(tiny):
    graded(tiny, "canvas", class_list("canvas", [STUDENT]).replace(f"{STUDENT.last}, {STUDENT.first}", "=1+1"))
    assert exported(tiny, "canvas")[0][-1]["Student"] == marks(tiny, "hw")[STUDENT.login]["name"] == "'=1+1"


def test_moodle_marked_blind(tiny):
    rows = [["Identifier", "Grade", "Maximum Grade", "Last modified (grade)"]]
    rows += [[f"Participant {number}", "", "100.00", "-"] for number in (12, 11, 13)]
    files = {f"Participant_{number}_assignsubmission_file/hw.ipynb": work(number) for number in (11, 12)}
    graded(tiny, "moodle", table(rows), files)
    assert [row["Grade"] for row in exported(tiny, "moodle")[0]] == ["12", "11"]


@pytest.mark.parametrize(
    ("lms", "empty", "typed"),
    [
        ("canvas", "3.00,,60", "3.00,7,60"),
        ("moodle", ",,,100.00", ",,7,100.00"),
        ("blackboard", "Needs Grading", "7"),
        ("brightspace", ",3,,#", ",3,7,#"),
    ],
)
def test_a_mark_in_the_lms_is_not_erased(tiny, lms, empty, typed):
    students = simulated_class(5)[2:]
    before, _, after = class_list(lms, students).rpartition(empty)
    graded(tiny, lms, before + typed + after)
    rows, said = exported(tiny, lms)
    # The other student with no mark may have been given one since the list was downloaded.
    assert len(rows) == 1 + (lms == "canvas")
    assert {str(students[0].account), students[0].login} & set(re.findall(r"\w+", str(rows[-1])))
    assert "left 2 out" in said and "7 in the class list" in said


def test_what_needs_action_is_printed_last_and_routine_lines_once(tiny):
    files = {"a_LATE_101_1_hw.ipynb": work(1), "b_102_2_hw.ipynb": b"{", "c_103_3_hw.ipynb": work(1, why="Simulated.")}
    archive = saved(tiny.parent / "download.zip", files | {"stray.pdf": b""})
    assert bdt(tiny, "collect", "hw", archive).out.count("Handed in: ") == 3
    again = bdt(tiny, "collect", "hw", archive).out
    assert "Handed in: " not in again and again.splitlines()[-2].startswith("Not collected: stray.pdf")
    first, second = (bdt(tiny, "grade", "hw", "--jobs", 1).out for _ in range(2))
    assert "marks this as late" in first and "marks this as late" not in second
    for said in (first, second):
        assert "bdt mark hw" in said and said.splitlines()[-1].startswith("canvas-102 needs attention")
    said = exported(tiny, "canvas")[1]
    assert "marks this as late" not in said and said.splitlines()[-1].startswith("Left out: canvas-102")


def test_a_class_that_awaits_its_marker_takes_one_line(tiny):
    collect(tiny, {f"student_{number}_1_hw.ipynb": work(1, why="A reason.") for number in range(101, 112)})
    bdt(tiny, "grade", "hw", "--jobs", 1)
    said = bdt(tiny, "export", "hw", "--format", "canvas").out
    assert said.count("Left out: ") == 1 and "11 students whose work is still to be marked" in said


def test_there_is_nothing_to_upload_before_work_is_collected(tiny):
    read_list(tiny, class_list("canvas", simulated_class(2)))
    assert "Run: bdt collect hw" in bdt(tiny, "export", "hw", "--format", "canvas", ok=False).err
    assert not (tiny / "export").exists()
