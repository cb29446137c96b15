"""What a course holds, in a form that two runs can be compared by, and faults injected into a command's writes."""

import errno
import os
import re
import sqlite3
import sys
import traceback
import zipfile
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path

from sqlalchemy.dialects.sqlite.base import SQLiteDialect

KILLED = 137
_SECOND = re.compile(r"bdt_|\w+_cells")
_NEED_SPACE = {"open", "os.mkdir", "commit"}
CAN_FAIL = {*_NEED_SPACE, "os.rename"}
_WRITES = {*CAN_FAIL, "os.remove", "os.rmdir", "os.truncate"}


def bytes_in(folder):
    """Every file and folder, with when each file was written. The lock and the remembered digests hold nothing."""
    paths = [path for path in folder.rglob("*") if not _holds_no_state(path)]
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def contents(folder):
    """Every file and row, without what differs from run to run: random ids, and the time of the run."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".db":
            found |= {f"{name}: {row}": b"row" * copies for row, copies in Counter(_rows(path)).items()}
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                found |= {f"{name}/{each}": archive.read(each) for each in archive.namelist()}
        elif path.is_file() and path.suffix != ".db-journal" and not _holds_no_state(path):
            found[name] = path.read_bytes()
    return found


def differences(one, other):
    return sorted(name[:300] for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def _holds_no_state(path):
    return path.name.startswith(("lock", ".filelock", "digests-"))


def _rows(path):
    with closing(sqlite3.connect(path)) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        columns = {table: "format" if table == "bdt_state" else "*" for table in tables}
        rows = [(t, *row) for t in tables for row in database.execute(f"SELECT {columns[t]} FROM '{t}'")]
    # A cell's id is in two tables, and means what base_cell says.
    by_id = {row[1]: row for row in rows if re.fullmatch("[0-9a-f]{32}", str(row[1])) and not _SECOND.match(row[0])}

    @cache
    def described(value):
        """A random id stands for what its row says."""
        if value in by_id:
            return hash(tuple(described(each) for each in by_id[value] if each != value))
        return re.sub(r'"collected": "[^"]*"', "", value) if isinstance(value, str) else value

    return [tuple(map(described, row)) for row in rows]


def in_a_fork(action, folder, fault=None, at=None):
    """Returns the exit code and the writes that were reached. ``fault``, kill or full, strikes at write ``at``."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        code = 70
        try:
            _inject(_Fault(folder, fault, at, writing))
            code = action() or 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        writes = pipe.read().splitlines()
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), writes


class _Fault:
    def __init__(self, folder, kind, at, report):
        self.folder, self.kind, self.at, self.report = folder, kind, at, report
        self.count, self.busy = 0, False

    def write(self, name, path="", flags=0):
        os.write(self.report, f"{name} {path}\n".encode())
        number, self.count = self.count, self.count + 1
        # A disk that has filled stays full. Removing still works then, and so do most renames.
        stays_full = self.kind == "full" and number > self.at and name in _NEED_SPACE
        if self.kind is None or not (number == self.at or stays_full):
            return
        if name == "open":
            # The file is made, or emptied, before any of its data fails to arrive.
            self.busy = True
            os.close(os.open(path, flags))
            self.busy = False
        if self.kind == "kill":
            os._exit(KILLED)
        if name == "commit":
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(self, name, arguments):
        if name in _WRITES and not self.busy and not isinstance(arguments[0], int):
            path = Path(os.fsdecode(arguments[0])).absolute()
            if not path.is_relative_to(self.folder) or _holds_no_state(path):
                return
            if name == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self.write(name, path, arguments[2])
            elif name != "open" and not (name == "os.mkdir" and path.exists()):
                self.write(name, path)


def _inject(fault):
    def commit(dialect, connection):
        if connection.in_transaction:
            fault.write("commit")
            connection.commit()
            fault.write("committed")

    SQLiteDialect.do_commit = commit
    sys.addaudithook(fault.audit)
