"""Whether an assignment's solutions are out, and what that means for the work that comes afterwards."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.deadlines.dates import Deadlines
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.results.counted import Counted
from bdt_course.errors import CourseError

_AFTERWARDS = "This work came in after the solutions were given out, and may have been done with them."


@dataclass(frozen=True)
class Publication:
    """``shown`` names the graded cells whose answers are out. ``work`` has the digests of what was in by ``time``."""

    time: datetime
    shown: list[str]
    work: frozenset[str]

    def store(self, course: Course, assignment: str) -> None:
        fields = {"time": self.time.isoformat(), "shown": self.shown, "work": sorted(self.work)}
        write_file(publication_path(course, assignment), json.dumps(fields).encode())

    def apply(self, counted: Counted, records: Mapping[str, Record], points: float) -> None:
        """Say on each record which answers it may show, and doubt the work that may have been copied from them."""
        shown = [] if still_to_come(counted.lateness.deadlines) else self.shown
        for work, record in records.items():
            record.answers_shown = shown
            if record.work_digest and record.work_digest not in self.work and self._may_gain(counted, work, points):
                record.doubts.append(_AFTERWARDS)

    def _may_gain(self, counted: Counted, work: str, points: float) -> bool:
        lateness, hand_in = counted.lateness, counted.hand_ins.get(work)
        if work not in counted.authors or lateness.after_penalty(work, points) <= 0:
            return False
        if handed_in := lateness.handed_in(work):
            return handed_in > self.time
        # Of a class that was collected only afterwards, the LMS's word is all that there is.
        on_time = not self.work and hand_in and SOURCES[hand_in.source].marks_late_work and not hand_in.late
        return not (on_time and (due := lateness.due(work)) and due <= self.time)


def publication_path(course: Course, assignment: str) -> Path:
    return course.private / "solutions" / f"{assignment}.json"


def read_publication(course: Course, assignment: str) -> Publication | None:
    if not (path := publication_path(course, assignment)).is_file():
        return None
    try:
        fields = json.loads(path.read_bytes())
        return Publication(datetime.fromisoformat(fields["time"]), fields["shown"], frozenset(fields["work"]))
    except (ValueError, KeyError, TypeError):
        raise CourseError(f"{path} is damaged. Restore it, or delete it and run: bdt solutions {assignment}") from None


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def still_to_come(deadlines: Deadlines, margin: timedelta = timedelta()) -> bool:
    """With no due date, work may come for ever."""
    last = deadlines.last()
    return last is None or now() <= last[0] + margin
