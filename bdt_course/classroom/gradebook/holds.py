"""Marks that are held until a person has looked at them, and letting them go."""

import json

from sqlalchemy import Connection, select, update

from bdt_course.classroom.gradebook.reading import ACCEPTED, Record
from bdt_course.classroom.gradebook.tables import RECORDS


def accept_mark(database: Connection, assignment: str, work: str, record: Record) -> None:
    """Let a held mark stand, for as long as the work and the doubt stay the same."""
    row = {"assignment": assignment, "student": work}
    review = json.loads(database.scalar(select(RECORDS.c.review).filter_by(**row)) or "{}")
    review[ACCEPTED] = [record.fingerprint, record.accepted + record.holds]
    database.execute(update(RECORDS).filter_by(**row).values(review=json.dumps(review)))
