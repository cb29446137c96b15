"""Late penalties. They are worked out whenever marks are read, so they follow manual marks and moved deadlines."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, bindparam, update

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import attempt_id
from bdt_course.classroom.course.settings import course_zone
from bdt_course.classroom.course.times import BadTime, in_utc, read_time, span_text, stamp_in, time_text
from bdt_course.classroom.deadlines.attempt_times import AttemptTimes
from bdt_course.classroom.deadlines.dates import read_deadlines, read_timestamp
from bdt_course.classroom.deadlines.policy import LatePolicy
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.gradebook.rows import update_rows
from bdt_course.classroom.gradebook.tables import DEADLINES, NOTEBOOK, SUBMISSION
from bdt_course.classroom.lms import PLAIN, SOURCES
from bdt_course.classroom.roster.accounts import Earlier, HandIn
from bdt_course.grading.result import score_text

FURTHEST_ZONE = timedelta(hours=14)
_UNSETTLED = "A late penalty may still be taken off this mark."


@dataclass(frozen=True)
class OnTime:
    """An attempt that a late one replaced: the id under which it is graded, and where it is kept.

    ``newcomers`` has the ids of each who joined the team after it, and for whom it does not count.
    """

    id: str
    folder: Path
    newcomers: list[list[str]]


class Lateness:
    """``authors`` has the students behind each submission. A team has the longest extension that any of them has."""

    def __init__(
        self,
        course: Course,
        database: Connection,
        assignment: str,
        hand_ins: Mapping[str, HandIn],
        authors: Mapping[str, Sequence[str]],
    ) -> None:
        self._course, self._assignment, self._hand_ins, self._authors = course, assignment, hand_ins, authors
        self._zone, self._policy = course_zone(course), LatePolicy(course)
        self.deadlines = read_deadlines(course, database, assignment)
        self._times = AttemptTimes(course, assignment, self._zone)
        self._uses_lms = any(each.source != PLAIN.name for each in hand_ins.values())
        self._submissions: list[dict[str, Any]] = []
        self._notebooks: list[dict[str, Any]] = []
        self._copied: list[dict[str, Any]] = []

    def settle(self, record: Record, stamp: bytes | None) -> str:
        """Bring the record's times and penalties up to date. Returns why its penalty can't be known, if it can't."""
        hand_in, due = self._hand_ins.get(record.student), self.due(record.student)
        stored = (record.handed_in, record.extension)
        try:
            # Work that nbgrader graded may have been given its time in the gradebook alone.
            if stamp or hand_in or record.fingerprint:
                record.handed_in = read_timestamp(stamp, self._zone)
        except BadTime as reason:
            record.lateness = _UNSETTLED
            return str(reason)
        record.extension = self.deadlines.extension(record.student)
        if record.extension != stored[1]:
            self._copied.append({"who": record.student, "copied": record.extension})
        if stored != (record.handed_in, record.extension):
            self._submissions.append({"row": record.id, "timestamp": record.handed_in, "extension": record.extension})
        late = self._late(record.student, record.handed_in, hand_in)
        if due and self._policy.applies and (doubt := self._doubt(record.student, hand_in, late, stamp)):
            self._charge(record, timedelta())
            record.lateness = _UNSETTLED
            return doubt
        self._charge(record, late or timedelta())
        if due and late and late > timedelta():
            penalty = sum(record.penalties.values())
            cost = f"The penalty is {score_text(penalty)}." if penalty else "There is no penalty."
            record.lateness = f"Handed in {span_text(late)} late: it was due {time_text(due, self._zone)}. {cost}"
        elif late is None and hand_in and hand_in.late:
            record.lateness = f"{SOURCES[hand_in.source].title} marks this as late. No penalty has been taken off here."
        return ""

    def on_time_attempt(self, work: str) -> OnTime | None:
        """The last attempt that costs nothing, if the one that replaced it may cost something."""
        hand_in, due = self._hand_ins.get(work), self.due(work)
        if hand_in is None or not hand_in.earlier or due is None or not self._policy.applies:
            return None
        if not self._may_cost(work, self.handed_in(work), hand_in):
            return None
        for each, folder, time in self._times.earlier(work, hand_in):
            if folder.is_dir() and not self._may_cost(work, time, each):
                authors = {one for ids in each.people for one in ids}
                newcomers = [ids for ids in hand_in.people if authors and authors.isdisjoint(ids)]
                return OnTime(attempt_id(hand_in.handle, each.number), folder, newcomers)
        return None

    def after_penalty(self, work: str, score: float) -> float:
        """At most what late work would be left with, if it earned this. No limit, if it may be on time after all."""
        folder, hand_in = self._course.submitted(work, self._assignment), self._hand_ins.get(work)
        late = self._late(work, self.handed_in(work), hand_in)
        if hand_in is None or late is None or late <= timedelta():
            return score
        if self._doubt(work, hand_in, late, stamp_in(folder)) or self.doubts(work):
            return math.inf
        return score - self._policy.penalty(work, score, late)

    def doubts(self, work: str) -> list[str]:
        """A list gives only the last change, which need not have changed the work."""
        hand_in = self._hand_ins[work]
        if not hand_in.first_listed or not self._policy.applies:
            return []
        first = in_utc(datetime.fromisoformat(hand_in.first_listed), self._zone)
        stamp = stamp_in(self._course.submitted(work, self._assignment))
        if stamp != hand_in.stamp.encode() or self._may_cost(work, first, hand_in):
            return []
        doubt = (
            f"One list has this work on time, at {time_text(first, self._zone)}, and a newer one has it late. Collect "
            f"a new download. If the work is the same, run: bdt handed-in {self._assignment} {work} TIME."
        )
        return [doubt] * self._may_cost(work, read_timestamp(stamp, self._zone), hand_in)

    def lacks_time(self, work: str) -> bool:
        """Whether only the LMS's word says that it is late."""
        hand_in, moment = self._hand_ins.get(work), self.handed_in(work)
        return hand_in is not None and hand_in.late and self._late(work, moment, hand_in) is None

    def handed_in(self, work: str) -> datetime | None:
        return self._times.latest(work)

    def store(self, database: Connection) -> None:
        """Copy what has changed to nbgrader's columns, for its own export and formgrader."""
        update_rows(database, SUBMISSION, self._submissions)
        update_rows(database, NOTEBOOK, self._notebooks)
        if self._copied:
            ours = update(DEADLINES).filter_by(assignment=self._assignment, student=bindparam("who"))
            database.execute(ours, self._copied)

    def due(self, work: str) -> datetime | None:
        granted = (self.deadlines.extension(s) for s in [work, *self._authors.get(work, ())])
        return self.deadlines.due and self.deadlines.due + max(filter(None, granted), default=timedelta())

    def _late(self, work: str, moment: datetime | None, attempt: HandIn | Earlier | None) -> timedelta | None:
        """None if it is not known."""
        if (due := self.due(work)) and moment:
            return moment - due
        # The LMS does not know of an extension, and work was handed in no later than it was collected.
        if due and due != self.deadlines.due and attempt and attempt.late and attempt.collected:
            return timedelta() if datetime.fromisoformat(attempt.collected) <= due else None
        return None

    def _may_cost(self, work: str, moment: datetime | None, attempt: HandIn | Earlier) -> bool:
        if (late := self._late(work, moment, attempt)) is None:
            return attempt.late
        return late > timedelta() and self._policy.penalty(work, 100.0, late) > 0

    def _why_not_on_time(self, work: str, hand_in: HandIn) -> str:
        """Of work with no time that came apart from an LMS, as by e-mail. It may stand in for an attempt on time."""
        earlier = self._times.earlier(work, hand_in)
        if late := [self._may_cost(work, time, each) for each, _, time in earlier if time or each.source != PLAIN.name]:
            return "it replaces an attempt that was late" * any(late)
        collected = datetime.fromisoformat(hand_in.collected) if hand_in.collected else None
        return "it was collected after the deadline" * (self._uses_lms and self._may_cost(work, collected, hand_in))

    def _doubt(self, work: str, hand_in: HandIn | None, late: timedelta | None, stamp: bytes | None) -> str:
        if late is not None and stamp and abs(late) < FURTHEST_ZONE and self.deadlines.zone_doubts is not None:
            if hand_in and stamp == hand_in.stamp.encode():
                zoned = bool(hand_in.clock and datetime.fromisoformat(hand_in.clock).tzinfo)
            else:
                zoned = read_time(stamp.decode("utf-8-sig", errors="replace")).zone is not None
            if zoned == self.deadlines.zone_doubts:
                return "Whether this is late depends on the time zone, which is not set. Run: bdt timezone ZONE"
        if late is not None or hand_in is None:
            return ""
        source = SOURCES[hand_in.source]
        if hand_in.late:
            return (
                f"{source.title} marks this as late, but not by how much, so the penalty is unknown. "
                f"To give all such work one time, run: bdt handed-in {self._assignment} --all-late TIME"
            )
        if source.where_times_are:
            return f"The time of this attempt is unknown, so the late policy can't be applied. {source.where_times_are}"
        if source is PLAIN and (why := self._why_not_on_time(work, hand_in)):
            return f"This work has no time, and {why}. Run: bdt handed-in {self._assignment} {work} TIME"
        return ""

    def _charge(self, record: Record, late: timedelta) -> None:
        scores: dict[tuple[str, str], float] = defaultdict(float)
        for (notebook, cell), grade in record.grades.items():
            scores[notebook, grade.notebook_id] += record.score(notebook, cell) or 0
        for (notebook, row), score in scores.items():
            penalty = self._policy.penalty(record.student, score, late) if late > timedelta() else 0.0
            if penalty != record.penalties[notebook]:
                record.penalties[notebook] = penalty
                self._notebooks.append({"row": row, "late_submission_penalty": penalty or None})
