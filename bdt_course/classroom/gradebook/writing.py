"""Writing a submission's result to the gradebook, in one transaction. People's marks only follow new weights."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, delete, insert, select, update

from bdt_course.classroom.gradebook.markings import GRADES, Marking, Rubric
from bdt_course.classroom.gradebook.reading import ACCEPTED, HOLDS, WORK, is_outdated
from bdt_course.classroom.gradebook.released import assignment_id, stored_notebooks
from bdt_course.classroom.gradebook.rows import update_rows
from bdt_course.classroom.gradebook.tables import (
    COMMENT,
    GRADE,
    MARKINGS,
    NOTEBOOK,
    RECORDS,
    STUDENT,
    SUBMISSION,
    new_uuid,
)
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.exercises.storing import dumps, loads
from bdt_course.grading.assignment import gist
from bdt_course.grading.result import Mark, Result

INTERRUPTED = "Grading was interrupted before this submission was finished. Grade again."


class Recorder:
    """Goes to nbgrader's tables directly: its ``Gradebook`` methods commit once for every cell."""

    def __init__(self, gradebook: Gradebook, assignment: str, rubrics: Mapping[str, Rubric]) -> None:
        self._gradebook, self._assignment, self._rubrics = gradebook, assignment, rubrics
        self._assignment_id = assignment_id(gradebook, assignment)
        stored = stored_notebooks(gradebook, assignment)
        self._notebooks = {book.name: (book.id, book.graded, book.commented) for book in stored}

    def withdraw(self, students: Sequence[str]) -> None:
        """Void the automatic marks that are about to be replaced, so that an interruption leaves no stale one."""
        ours = update(RECORDS).filter_by(assignment=self._assignment, student=bindparam("who"))
        withdrawn = select(RECORDS.c.student).filter_by(assignment=self._assignment, problem=INTERRUPTED)
        theirs = select(SUBMISSION.c.id).filter_by(assignment_id=self._assignment_id)
        theirs = theirs.where(SUBMISSION.c.student_id.in_(withdrawn))
        notebooks = select(NOTEBOOK.c.id).where(NOTEBOOK.c.assignment_id.in_(theirs))
        with self._gradebook.begin() as database:
            database.execute(ours.values(fingerprint="", problem=INTERRUPTED), [{"who": each} for each in students])
            # Once for the class, since nbgrader has no index by notebook and each search goes through the whole term.
            database.execute(update(GRADE).where(GRADE.c.notebook_id.in_(notebooks)).values(auto_score=None))

    def record(self, database: Connection, result: Result, fingerprint: str, work: str, grader: str) -> None:
        student = result.student
        values = {
            "fingerprint": fingerprint,
            "grader": grader,
            "problem": result.problem,
            "login": result.login,
            "notes": json.dumps(result.notes),
        }
        if not database.execute(self._update(student).values(values)).rowcount:
            database.execute(
                insert(RECORDS),
                {"assignment": self._assignment, "student": student, "review": "{}", "marks": "[]", **values},
            )
        stored = database.execute(select(RECORDS).filter_by(assignment=self._assignment, student=student)).one()
        review, earlier = json.loads(stored.review), loads(stored.marks)
        _keep_accepted(review, fingerprint, work, result.holds)
        review[HOLDS], review[WORK] = result.holds, work
        _find_or_add(database, STUDENT, id=student)
        submission = _find_or_add(database, SUBMISSION, assignment_id=self._assignment_id, student_id=student)
        for name in self._notebooks:
            self._record_notebook(database, submission, name, result, review, earlier)
        database.execute(self._update(student).values(review=json.dumps(review), marks=dumps(result.marks)))

    def _record_notebook(
        self,
        database: Connection,
        submission: str,
        name: str,
        result: Result,
        review: dict[str, Any],
        earlier: list[Mark],
    ) -> None:
        """``review`` keeps, for each mark, a digest of the work and the manual mark that this work has outdated."""
        notebook_id, grade_cells, comment_cells = self._notebooks[name]
        notebook = _find_or_add(database, NOTEBOOK, assignment_id=submission, notebook_id=notebook_id)
        grades = _rows_by_cell(database, GRADE, GRADES, notebook, grade_cells)
        comments = _rows_by_cell(database, COMMENT, select(COMMENT), notebook, comment_cells)
        marks = {mark.name: mark for mark in result.marks if mark.notebook == name}
        changes = []
        for cell, grade in grades.items():
            mark, label = marks.get(cell), f"{name}/{cell}"
            before = review.get(label, {})
            outdated, manual = is_outdated(before, grade), grade.manual_score
            if mark:
                commented = [cell, *(answer.name for answer in mark.answers)]
                said = any(comments[each].manual_comment for each in commented if each in comments)
                if said or manual is not None or grade.extra_credit:
                    was = next((each for each in earlier if (each.notebook, each.name) == (name, cell)), None)
                    manual, outdated = self._carry_over(database, grade, before, was, mark)
                review[label] = {"digest": mark.digest, **({"outdated": manual} if outdated else {})}
            score = (mark.score if mark.points else 0.0) if mark else None
            waits = outdated or (score is None and manual is None)
            changes.append({"row": grade.id, "auto_score": score, "manual_score": manual, "needs_manual_grade": waits})
        blank = {answer.name for mark in marks.values() for answer in mark.answers if answer.blank}
        remarks = [{"row": c.id, "auto_comment": "No response." if n in blank else None} for n, c in comments.items()]
        update_rows(database, GRADE, changes)
        update_rows(database, COMMENT, remarks)

    def _carry_over(
        self, database: Connection, grade: Any, review: dict[str, Any], was: Mark | None, mark: Mark
    ) -> tuple[float | None, bool]:
        """A person's score for the cell as it is now, and whether a person must look at it again."""
        manual, marking = grade.manual_score, Marking.behind(grade)
        replaced = review.get("digest", mark.digest) != mark.digest and not _only_the_points_differ(was, mark)
        # A mark that waits, and yet has its marking, waits only for its weights.
        if replaced or (is_outdated(review, grade) and not marking):
            database.execute(delete(MARKINGS).filter_by(grade=grade.id))
            return (manual and min(manual, mark.points), True) if mark.points else (None, False)
        if manual is None:
            return None, False
        marking = marking or Marking(manual, (was or mark).points)
        score = marking.score_under(mark.points, self._rubrics.get(mark.name, ()))
        resolved_in_formgrader = "outdated" in review and not grade.needs_manual_grade
        if score is None and resolved_in_formgrader and (was or mark).points == mark.points:
            marking, score = Marking(manual, mark.points), manual
        manual = min(marking.given if score is None else score, mark.points)
        marking.store(database, grade.id, manual)
        return manual, score is None

    def _update(self, student: str) -> Any:
        return update(RECORDS).filter_by(assignment=self._assignment, student=student)


def _keep_accepted(review: dict[str, Any], fingerprint: str, work: str, holds: Sequence[str]) -> None:
    """An edit of the assignment may change what the grader's doubts cost, but not whose work it is, or when it came."""
    accepted_for, doubts = review.pop(ACCEPTED, (None, []))
    if accepted_for == fingerprint:
        review[ACCEPTED] = [fingerprint, doubts]
    elif review.get(WORK) == work and (kept := [each for each in doubts if each not in holds]):
        review[ACCEPTED] = [fingerprint, kept]


def _only_the_points_differ(was: Mark | None, mark: Mark) -> bool:
    """A mark's digest covers both its work and its points. A task has no answer cell to compare."""
    if was is None or was.points == mark.points:
        return False
    before, now = ([(gist(answer.source), answer.attachments) for answer in each.answers] for each in (was, mark))
    return bool(now) and before == now


def _find_or_add(database: Connection, table: Table, **columns: str) -> str:
    found = database.scalar(select(table.c.id).filter_by(**columns))
    if found is None:
        found = columns.get("id") or new_uuid()
        database.execute(insert(table), {**columns, "id": found})
    return str(found)


def _rows_by_cell(
    database: Connection, table: Table, rows_of: Select, notebook: str, cells: dict[str, str]
) -> dict[str, Any]:
    query = rows_of.where(table.c.notebook_id == notebook, table.c.cell_id.in_(cells.values()))
    rows = {row.cell_id: row for row in database.execute(query)}
    if missing := [{"cell_id": cell, "notebook_id": notebook} for cell in cells.values() if cell not in rows]:
        database.execute(insert(table), missing)
        rows = {row.cell_id: row for row in database.execute(query)}
    return {name: rows[cell] for name, cell in cells.items()}
