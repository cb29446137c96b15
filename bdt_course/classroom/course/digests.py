"""The digests of an assignment's submissions, remembered so that work which has not changed is not read again.

Each is filed under its folder's listing, with the inodes and times of change that no program can set. The file only
saves time: it is outside transactions, and may be lost or damaged.
"""

import hashlib
import inspect
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from bdt_course.classroom.course.folder import Course
from bdt_course.grading.submission import is_litter, read_submission

# On a coarse clock, a second change this soon after the first may leave the same time.
SETTLED_SECONDS = 3
# An upgrade may take digests in another way.
_METHOD = hashlib.sha256(Path(inspect.getfile(read_submission)).read_bytes()).hexdigest()


class Digests:
    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self._path = course.private / f"digests-{assignment}.json"
        self._known: dict[str, str] = {}
        self._used: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            self._known = dict(json.loads(self._path.read_bytes()))

    def of(self, student: str) -> str:
        folder = self._course.submitted(student, self._assignment)
        listing = self._listing(folder)
        digest = self._known.get(listing)
        if digest is None:
            submission = read_submission(student, folder, self._course.limits)
            digest = submission.digest()
            # What could not be read may be readable to the next user.
            listing = "" if submission.problem else listing
        if listing:
            self._used[listing] = digest
        return digest

    def store(self) -> None:
        """After the whole class has been asked for."""
        if self._used != self._known:
            with suppress(OSError):
                self._path.write_text(json.dumps(self._used))

    def _listing(self, folder: Path) -> str:
        """Empty if it cannot be relied on."""
        limits, pending = self._course.limits, [str(folder)]
        try:
            found = {str(folder): folder.lstat()}
            while pending and len(found) <= limits.files:
                for entry in os.scandir(pending.pop()):
                    if not is_litter(entry.name):
                        found[entry.path] = entry.stat(follow_symlinks=False)
                        pending += [entry.path] * entry.is_dir(follow_symlinks=False)
        except OSError:
            return ""
        if pending or max(each.st_ctime for each in found.values()) > time.time() - SETTLED_SECONDS:
            return ""
        rows = sorted((name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in found.items())
        return hashlib.sha256(repr((rows, limits.files, limits.submission_mb, _METHOD)).encode()).hexdigest()
