"""What one submission comes to. A mark that is not known is never written as 0."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.times import stamp_in
from bdt_course.classroom.deadlines.penalties import Lateness, OnTime
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.gradebook.twins import lend_marks
from bdt_course.classroom.release.loading import Loaded, graded_cells
from bdt_course.classroom.results.counted import Counted
from bdt_course.classroom.roster.transfers import attempts_folder
from bdt_course.grading.result import score_text


@dataclass
class Line:
    """``submission`` is the id in ``submitted/`` of the student's or their team's latest work.

    ``work`` is that of the attempt that the mark comes from. ``team`` has all who share it, if several do.
    ``unadjusted`` is the score before any adjustment. A mark that has outlasted its work has no ``record``.
    """

    student: str
    status: Literal["graded", "needs_marking", "needs_attention", "missing"]
    score: float | None
    max_score: float
    notes: list[str] = field(default_factory=list)
    record: Record | None = None
    name: str = ""
    email: str = ""
    submission: str = ""
    work: str = ""
    team: list[str] = field(default_factory=list)
    unadjusted: float | None = None


def submissions_in(lines: Sequence[Line]) -> dict[str, tuple[list[str], Record]]:
    """Each piece of work that counts, once, with its authors."""
    return {line.work: (line.team or [line.student], line.record) for line in lines if line.record}


def submission_line(
    course: Course, loaded: Loaded, student: str, records: dict[str, Record], counted: Counted, attempt: OnTime | None
) -> Line:
    """Of late work and the attempt on time that it replaced. Marking that can't change the choice is not awaited."""
    record = records.get(student)
    earlier = records.get(attempt.id) if attempt and attempt.id in counted.submitted else None
    if record and earlier:
        lend_marks(record, earlier)
        lend_marks(earlier, record)
    late = _line(course, loaded, student, record, counted)
    if attempt is None or record is None:
        penalised = record and record.lateness and late.score is not None
        if penalised and (folder := attempts_folder(course, student, loaded.name)).is_dir():
            late.notes.append(f"An earlier attempt is kept in {folder.relative_to(course.root)}/.")
        return late
    on_time = _line(course, loaded, attempt.id, earlier, counted)
    if earlier and earlier.problem and earlier.fingerprint:
        record.doubts.append(f"The attempt that was on time, under {attempt.id}, can't be graded. {earlier.problem}")
        return _line(course, loaded, student, record, counted)
    if on_time.score is not None and _least(on_time, loaded) >= _most(late, loaded, counted.lateness):
        assert earlier is not None
        earlier.lateness = "A later attempt was late, and comes to no more after its penalty, so this one counts."
        on_time.notes.append(f"{earlier.lateness} It is marked under {attempt.id}.")
        return on_time
    if late.score is not None and _least(late, loaded) > _most(on_time, loaded, counted.lateness):
        late.notes.append("That is still more than the attempt that was on time earns.")
        return late
    waiting = min((late, on_time), key=lambda line: (line.score is not None, line.status == "graded"))
    # First, since the other notes may end in a command.
    waiting.notes.insert(0, f"The better of the late attempt and the one on time (under {attempt.id}) will count.")
    return waiting


def _least(line: Line, loaded: Loaded) -> float:
    assert line.record is not None and line.score is not None
    return line.score - sum(line.record.score(*cell) or 0 for cell in _open_cells(line.record, loaded))


def _most(line: Line, loaded: Loaded, lateness: Lateness) -> float:
    record = line.record
    if line.status == "graded":
        return _least(line, loaded)
    if record and record.problem:
        return lateness.after_penalty(line.student, loaded.points)
    # Lateness is looked at last, so a record that has it is graded, up to date and not held.
    if record is None or (line.score is None and not record.lateness):
        return math.inf
    to_gain = sum(points - (record.score(*cell) or 0) for cell, points in _open_cells(record, loaded).items())
    return lateness.after_penalty(line.student, record.total + to_gain)


def _open_cells(record: Record, loaded: Loaded) -> dict[tuple[str, str], float]:
    """Those that await a marker, with their points."""
    points = {(book.name, slot.name): slot.points for book, slot, _ in graded_cells(loaded.assignment)}
    return {cell: points.get(cell, 0) for cell in record.grades if cell[1] in (*record.unmarked, *record.outdated)}


def _line(course: Course, loaded: Loaded, student: str, record: Record | None, counted: Counted) -> Line:
    name = loaded.assignment.name
    if record is None or (record.fingerprint is None and any(cell in loaded.tests for cell in record.unmarked)):
        problem = f"It has not been graded. Run: bdt grade {name}"
        return Line(student, "needs_attention", None, loaded.points, [problem], record)
    if record.problem:
        problem = record.problem
    elif record.fingerprint not in (None, loaded.fingerprint(counted.digests.of(student))):
        problem = f"The submission or the assignment has changed since it was graded. Run: bdt grade {name}"
    elif record.holds:
        accept = f"bdt accept {shlex.quote(name)} {shlex.quote(student)}"
        problem = f"{' '.join(record.holds)} To let the {score_text(record.total)} points stand, run: {accept}"
    elif not (problem := counted.lateness.settle(record, stamp_in(course.submitted(student, name)))):
        notes = [record.why_outdated(place) for place in record.grades if record.is_outdated(place)]
        status: Literal["graded", "needs_marking"] = "needs_marking" if record.unmarked or notes else "graded"
        notes += filter(None, [record.lateness, *record.notes])
        return Line(student, status, record.after_penalty, loaded.points, notes, record)
    return Line(student, "needs_attention", None, loaded.points, [problem], record)
