"""Marks that outlast their work: a team's, when one of its members has been forgotten."""

from sqlalchemy import Connection, select

from bdt_course.classroom.gradebook.tables import KEPT_MARKS


def read_kept_marks(database: Connection, assignment: str, points: float) -> dict[str, float]:
    """Out of today's ``points``. With the work gone, a mark can follow new weights only in proportion."""
    rows = database.execute(select(KEPT_MARKS).filter_by(assignment=assignment))
    return {row.student: round(row.score * points / (row.out_of or 1), 6) for row in rows}
