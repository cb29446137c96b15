"""The whole term's marks in one table."""

import csv
import io
import shutil
from datetime import timedelta

from bdt_course.classroom.results import publication
from tests.course_tools import bdt, hand_in
from tests.disk_tools import bytes_in
from tests.lms_tools import DUE, read_list, work


def test_a_total_is_given_only_when_all_is_known(tiny, monkeypatch):
    monkeypatch.setattr(publication, "now", lambda: DUE + timedelta(days=9))
    for name in ("extra", "unreleased"):
        shutil.copytree(tiny / "source/hw", tiny / "source" / name)
    bdt(tiny, "timezone", "UTC")
    bdt(tiny, "release", "extra", "--due", DUE + timedelta(days=7))
    bdt(tiny, "due", "hw", DUE)
    read_list(tiny, "login,name\nall,=1+1\nabsent,\nunmarked,\nheld,\nextended,\n")
    bdt(tiny, "extend", "extra", "extended", "5days")
    bdt(tiny, "late-policy", "50%")
    for student in ("all", "absent", "unmarked", "held", "extended"):
        hand_in(tiny, student, "hw", work(40, student))

    def table():
        before, text = bytes_in(tiny), bdt(tiny, "export").out
        assert bytes_in(tiny) == before
        rows = list(csv.reader(io.StringIO(text)))
        assert rows[0][3:-1] == ["hw (out of 100)", "extra (out of 100)", "total", "max_total", "so_far"]
        assert {row[0]: row[1] for row in rows}["all"] == "'=1+1"
        return {row[0]: row[3:-1] for row in rows[1:]}

    assert table()["all"] == ["needs_attention", "open", "", "200", "0"]
    (hand_in(tiny, "all", "extra", work(61), "hw.ipynb").parent / "timestamp.txt").write_text("2030-02-08 10:00 UTC")
    hand_in(tiny, "unmarked", "extra", work(10, why="A simulated reason."), "hw.ipynb")
    hand_in(tiny, "held", "extra", b"{", "hw.ipynb")
    for name in ("hw", "extra"):
        bdt(tiny, "grade", name, "--jobs", 1)
    bdt(tiny, "adjust", "hw", "all", 2, "--reason", "Simulated.")
    assert table() == {
        "all": ["42", "30.5", "72.5", "200", "72.5"],
        "absent": ["40", "missing", "40", "200", "40"],
        "unmarked": ["40", "needs_marking", "", "200", "40"],
        "held": ["40", "needs_attention", "", "200", "40"],
        "extended": ["40", "open", "", "200", "40"],
    }
    hand_in(tiny, "stranger", "extra", work(70), "hw.ipynb")
    assert table()["absent"] == ["40", "unmatched", "", "200", "40"]


def test_what_cannot_be_one_table_is_refused(tiny):
    assert "one assignment at a time" in bdt(tiny, "export", "--format", "canvas", ok=False).err
    shutil.rmtree(tiny / "release")
    assert "bdt release hw" in bdt(tiny, "export", ok=False).err
