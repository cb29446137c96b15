"""The gradebook as nbgrader's own classes see it. Importing these takes a second, so only a release does."""

from collections.abc import Iterator
from contextlib import contextmanager

from nbgrader import api
from sqlalchemy.orm import Session

from bdt_course.classroom.gradebook.transactions import Gradebook


class _View(api.Gradebook):
    """nbgrader's own constructor would open the file again, by a URL and outside our transaction."""

    def __init__(self, session: Session, course_id: str) -> None:
        self.db, self.course_id, self.authenticator = session, course_id, None


@contextmanager
def stock_view(gradebook: Gradebook) -> Iterator[api.Gradebook]:
    """Its methods commit as they go, which inside a transaction only flushes."""
    with gradebook.begin() as database, Session(database, join_transaction_mode="rollback_only") as session:
        try:
            yield _View(session, gradebook.course_id)
        except api.InvalidEntry as error:
            # nbgrader passes any failure of the database off as an invalid entry.
            raise error.__context__ or error from None
        session.flush()
