"""Two attempts by one student are two submissions in the gradebook. An answer that is in both is marked once."""

from typing import Any

from sqlalchemy import Connection, Table, insert, select, update

from bdt_course.classroom.gradebook.reading import Record, is_outdated, read_records
from bdt_course.classroom.gradebook.tables import (
    CELL,
    COMMENT,
    GRADE,
    MARKINGS,
    NOTEBOOK,
    RECORDS,
    RELEASED_NOTEBOOK,
    STUDENT,
    SUBMISSION,
    new_uuid,
)

# These conditions always hold. But nbgrader's indexes start with their columns, and the whole term would be searched.
_INDEXED = {
    NOTEBOOK: select(NOTEBOOK).where(NOTEBOOK.c.notebook_id.in_(select(RELEASED_NOTEBOOK.c.id))),
    GRADE: select(GRADE).where(GRADE.c.cell_id.in_(select(CELL.c.id))),
    COMMENT: select(COMMENT).where(COMMENT.c.cell_id.in_(select(CELL.c.id))),
}


def copy_submission(database: Connection, assignment: str, record: Record, twin: str) -> None:
    """With people's marks. Grading the twin then shows which of them were given for other work than its own."""

    def copy(table: Table, where: dict[str, str], **changes: Any) -> list[tuple[str, str]]:
        """Returns the old and the new id of each row."""
        rows = [row._asdict() for row in database.execute(_INDEXED.get(table, select(table)).filter_by(**where))]
        copies = [row | changes | ({"id": new_uuid()} if "id" in row else {}) for row in rows]
        if copies:
            database.execute(insert(table), copies)
        return [(old.get("id", ""), new.get("id", "")) for old, new in zip(rows, copies, strict=True)]

    _add_student(database, twin)
    copy(RECORDS, {"assignment": assignment, "student": record.student}, student=twin, fingerprint="")
    ((_, submission),) = copy(SUBMISSION, {"id": record.id}, student_id=twin, timestamp=None, extension=None)
    for old, new in copy(NOTEBOOK, {"assignment_id": record.id}, assignment_id=submission):
        copy(COMMENT, {"notebook_id": old}, notebook_id=new)
        for old_grade, new_grade in copy(GRADE, {"notebook_id": old}, notebook_id=new):
            copy(MARKINGS, {"grade": old_grade}, grade=new_grade)


def rename_submission(database: Connection, assignment: str, student: str, twin: str) -> None:
    """Leaves the student with no marks for the assignment, unless the twin's id is in use."""
    record = read_records(database, assignment, student).get(student)
    if record and not read_records(database, assignment, twin):
        _add_student(database, twin)
        database.execute(update(SUBMISSION).filter_by(id=record.id).values(student_id=twin))
        database.execute(update(RECORDS).filter_by(assignment=assignment, student=student).values(student=twin))


def lend_marks(lender: Record, borrower: Record) -> None:
    """In memory, for answers that are the same in both and that a person has marked in only the first."""
    for mark in borrower.marks():
        place, label = (mark.notebook, mark.name), f"{mark.notebook}/{mark.name}"
        same = lender.review.get(label, {}).get("digest") == mark.digest
        if same and _is_marked(lender, place) and not _is_marked(borrower, place):
            borrower.grades[place] = lender.grades[place]._replace(notebook_id=borrower.grades[place].notebook_id)
            borrower.review[label] = lender.review[label]
            cells = [place, *((mark.notebook, answer.name) for answer in mark.answers)]
            borrower.comments |= {cell: lender.comments[cell] for cell in cells if cell in lender.comments}


def same_answer(database: Connection, assignment: str, work: str, twin: str, place: tuple[str, str]) -> list[Any]:
    """The twin's grade for this cell, if the answer is the same in both. A marker's mark then goes to both."""
    ours, theirs = (read_records(database, assignment, each).get(each) for each in (work, twin))
    if ours is None or theirs is None or not theirs.fingerprint or place not in theirs.grades:
        return []
    one, other = (
        (each.review.get("/".join(place), {}).get("digest"), each.grades[place].auto_score) for each in (ours, theirs)
    )
    return [theirs.grades[place]] if one == other else []


def _add_student(database: Connection, twin: str) -> None:
    if database.scalar(select(STUDENT.c.id).filter_by(id=twin)) is None:
        database.execute(insert(STUDENT), {"id": twin})


def _is_marked(record: Record, place: tuple[str, str]) -> bool:
    grade = record.grades.get(place)
    if grade is None or (grade.manual_score is None and not grade.extra_credit):
        return False
    return not is_outdated(record.review.get("/".join(place), {}), grade)
