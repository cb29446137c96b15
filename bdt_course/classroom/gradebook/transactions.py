"""Transactions that cover the course's files as well as the gradebook's rows.

Files are changed at once, and noted in a journal. The commit stores the journal's name. So a journal that is found
later is of a finished change if the gradebook names it, and is otherwise undone.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from sqlalchemy import Connection, Engine, select, update
from sqlalchemy.exc import DatabaseError

from bdt_course.classroom.course.files import noted_in
from bdt_course.classroom.course.journal import Journal
from bdt_course.classroom.gradebook.tables import STATE, new_uuid

_LOG = logging.getLogger(__name__)


class Gradebook:
    """An open gradebook. Whatever is begun or read inside a transaction is part of that one."""

    def __init__(self, engine: Engine, root: Path, course_id: str) -> None:
        self._engine, self._root, self.course_id = engine, root, course_id
        self._open: ContextVar[Connection | None] = ContextVar("transaction", default=None)
        self.read_only = False

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """For reading."""
        if shared := self._open.get():
            yield shared
        else:
            with self._engine.connect() as database:
                yield database

    @contextmanager
    def begin(self) -> Iterator[Connection]:
        """For writing. Other writers wait, so nothing can change between a read and a write."""
        assert not self.read_only, "a command that only shows something must not write"
        if shared := self._open.get():
            yield shared
            return
        journal = Journal(self._root, new_uuid())
        try:
            with self._engine.begin() as database, self._shared(database), noted_in(journal):
                self._settle_journals(database)
                try:
                    yield database
                    if journal.used:
                        database.execute(update(STATE).values(last_change=journal.name))
                except BaseException:
                    # Now, since on a full disk the gradebook may not give its lock again.
                    with suppress(OSError):
                        journal.undo()
                    raise
        finally:
            # Only the gradebook knows whether an interrupted commit went through. Failing that, the next change asks.
            with suppress(OSError, DatabaseError):
                self.recover()

    @contextmanager
    def looking(self) -> Iterator[Connection]:
        """A transaction that is never committed."""
        self.read_only = True
        with self._engine.connect() as database, self._shared(database):
            yield database

    def recover(self) -> None:
        if Journal.left_in(self._root):
            with self._engine.connect() as database:
                self._settle_journals(database)

    def _settle_journals(self, database: Connection) -> None:
        # This takes the gradebook's lock, so no journal is of a change that is still going on.
        database.execute(update(STATE).values(format=STATE.c.format))
        for journal in Journal.left_in(self._root):
            if journal.name == database.scalar(select(STATE.c.last_change)):
                journal.discard()
            else:
                for path in journal.undo():
                    _LOG.warning("An interrupted command was undone. What was edited since then is kept in %s", path)

    @contextmanager
    def _shared(self, database: Connection) -> Iterator[None]:
        token = self._open.set(database)
        try:
            yield
        finally:
            self._open.reset(token)
