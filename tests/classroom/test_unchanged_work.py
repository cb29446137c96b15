"""Nothing is done again for a student whose state has not changed, and no page is left stale."""

import os

import pytest
from sqlalchemy import Engine, event

from bdt_course.classroom.course import digests
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.gradebook.reading import read_records
from bdt_course.grading import feedback
from tests.course_tools import bdt, hand_in, marks
from tests.lms_tools import DUE, collect, give_mark, read_list, scores, work


@pytest.fixture
def graded(tiny, monkeypatch):
    monkeypatch.setattr(digests, "SETTLED_SECONDS", 0)
    for student, day in (("ann", "01-30"), ("bob", "02-01")):
        path = hand_in(tiny, student, "hw", work(40, student, "A simulated reason."))
        path.with_name("timestamp.txt").write_text(f"2030-{day} 10:00:00 UTC")
    bdt(tiny, "timezone", "UTC")
    bdt(tiny, "late-policy", "50%")
    scores(tiny)
    return tiny


def pages(folder):
    return {path.parts[-3]: path.read_bytes() for path in folder.glob("feedback/*/hw/hw.html")}


def test_only_the_pages_that_change_are_made_and_they_equal_fresh_ones(graded, monkeypatch):
    made, make = [], feedback.feedback_page
    monkeypatch.setattr(feedback, "feedback_page", lambda *given: made.append(given[0]) or make(*given))
    monkeypatch.setattr(digests, "read_submission", lambda *_: pytest.fail("unchanged work was read"))
    changes = [
        ([], lambda: bdt(graded, "grade", "hw")),
        (["bob"], lambda: bdt(graded, "due", "hw", DUE)),
        (["ann"], lambda: give_mark(graded, "ann", 5)),
        (["ann"], lambda: give_mark(graded, "ann", 5, "A simulated comment.")),
        (["bob"], lambda: bdt(graded, "adjust", "hw", "bob", 1, "--reason", "One reason.")),
        (["bob"], lambda: bdt(graded, "adjust", "hw", "bob", 1, "--reason", "Another.")),
        (["ann"], lambda: os.truncate(graded / "feedback/ann/hw/hw.html", 900)),
    ]
    for students, change in changes:
        made.clear()
        change()
        bdt(graded, "export", "hw")
        assert made == students
        kept = pages(graded)
        for path in graded.glob("feedback/*/hw/hw.html"):
            path.unlink()
        bdt(graded, "export", "hw")
        assert pages(graded) == kept


def test_work_that_changes_but_keeps_its_size_and_time_is_noticed(graded):
    path = graded / "submitted/ann/hw/hw.ipynb"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"= 40", b"= 41"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "changed since it was graded" in marks(graded, "hw")["ann"]["note"]
    (graded / ".bdt/digests-hw.json").write_text("[1, ")
    assert marks(graded, "hw")["bob"]["score"] == "40"


def test_a_changed_mark_is_listed_after_its_penalty_and_adjustment(graded):
    bdt(graded, "due", "hw", DUE)
    bdt(graded, "adjust", "hw", "bob", 1, "--reason", "Simulated.")
    hand_in(graded, "bob", "hw", work(60, "bob", "A simulated reason."))
    assert "bob: the mark changed from 21 to 31." in bdt(graded, "grade", "hw", "--jobs", 1).out


def test_no_page_stays_under_a_stand_in_id(tiny):
    people = ":created_at: 2030-01-30 10:00:00 Z\n  :submitters:\n" + "".join(
        f"  - :name: Simulated {n}\n    :email: {n}@example.org\n" for n in "ab"
    )
    collect(tiny, {"submission_metadata.yml": f"submission_1:\n  {people}".encode(), "submission_1/hw.ipynb": work(40)})
    scores(tiny)
    stand_ins = pages(tiny).keys()
    (note := tiny / f"feedback/{max(stand_ins)}/hw/mine.txt").write_text("The instructor's own note.")
    read_list(tiny, "login,email\nann,a@example.org\nbob,b@example.org\n")
    assert len(stand_ins) == 2 and pages(tiny).keys() == {"ann", "bob"} != stand_ins and note.exists()
    assert all(f"Feedback for {student}".encode() in page for student, page in pages(tiny).items())


def test_no_query_for_one_assignment_searches_the_whole_terms_marks(graded):
    plans = []

    def explain(connection, cursor, statement, parameters, context, many):
        if statement.startswith("SELECT"):
            plans.extend(row[3] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", parameters).fetchall())

    event.listen(Engine, "before_cursor_execute", explain)
    try:
        bdt(graded, "due", "hw", DUE)
        with open_gradebook(Course(graded)) as gradebook, gradebook.connect() as database:
            assert read_records(database, "hw", "bob")["bob"].after_penalty == 20
    finally:
        event.remove(Engine, "before_cursor_execute", explain)
    large = [each for each in plans if each.split()[1] in ("submitted_notebook", "grade", "comment", "bdt_submission")]
    assert large and [each for each in large if each.startswith("SCAN") or "AUTOMATIC" in each] == []
