"""When each of a submission's attempts was handed in, as far as that is known."""

from datetime import datetime, tzinfo
from pathlib import Path

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.times import BadTime, in_utc, stamp_in
from bdt_course.classroom.deadlines.dates import read_timestamp
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.roster.accounts import Earlier, HandIn
from bdt_course.classroom.roster.transfers import attempts_folder


class AttemptTimes:
    def __init__(self, course: Course, assignment: str, zone: tzinfo) -> None:
        self._course, self._assignment, self._zone = course, assignment, zone

    def latest(self, work: str) -> datetime | None:
        return self._stamped(self._course.submitted(work, self._assignment))

    def earlier(self, work: str, hand_in: HandIn) -> list[tuple[Earlier, Path, datetime | None]]:
        """Each attempt that was replaced, the last first, with its folder and its time."""
        found, latest = [], self.latest(work)
        for each in sorted(hand_in.earlier, key=lambda each: (each.order, each.number), reverse=True):
            folder = attempts_folder(self._course, work, self._assignment) / str(each.number)
            time = in_utc(datetime.fromisoformat(each.clock), self._zone) if each.clock else self._stamped(folder)
            if SOURCES[each.source or hand_in.source].where_times_are and time in (None, latest):
                # No list was read while this was the latest attempt, but it was there when it was collected.
                time = datetime.fromisoformat(each.collected) if each.collected else datetime.max
            found.append((each, folder, time))
        return found

    def _stamped(self, folder: Path) -> datetime | None:
        """An unreadable time is reported where the penalty is settled."""
        try:
            return read_timestamp(stamp_in(folder), self._zone)
        except BadTime:
            return None
