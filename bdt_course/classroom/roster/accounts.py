"""What ``collect`` remembers of each account's work: where it came from, when, and whose folder it is in."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, cast

from sqlalchemy import Connection, select

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.settings import course_zone
from bdt_course.classroom.course.times import in_utc, timestamp_text
from bdt_course.classroom.gradebook.rows import replace_rows
from bdt_course.classroom.gradebook.tables import HAND_INS, LISTED_TIMES
from bdt_course.grading.submission import TIMESTAMP


@dataclass
class Earlier:
    """An attempt that a later one replaced. ``number`` is that of its folder, and the rest is as in ``HandIn``."""

    number: int
    order: int = 0
    clock: str = ""
    late: bool = False
    collected: str = ""
    source: str = ""
    people: list[list[str]] = field(default_factory=list)


@dataclass
class HandIn:
    """One account's latest attempt.

    ``handle`` names the account, and is the student's id until the roster says who that is. ``label`` is the name
    that the download gave, and ``prefix`` what the LMS needs to take feedback back. ``digests`` are those of every
    attempt so far, this one last. ``turn`` counts up as work is collected. ``clock`` is the download's time, in ISO
    form with no zone, and ``stamp`` is the ``timestamp.txt`` that was written from it. ``rival`` is the student
    whose folder it would be in, if other work were not there. ``collected`` is when this attempt was first
    collected, in ISO form and UTC.

    ``people`` are all whose work it is, if the LMS says, each by their ids. ``shown_as`` is the student's name for the
    file that ``prefix`` stands for. ``first_listed`` is the first time that a class list gave for this attempt.
    ``came_back`` is set if the last download had an earlier attempt in its place, and did not show which is newer.
    ``repeated`` is set if the same work was handed in again, so that ``order`` is not of the attempt that has its time.
    ``disowned`` is set if the LMS no longer gives this work to these people. Where a download names the authors,
    ``serial`` is the LMS's name for the submission, and ``section`` for the assignment that it was handed in to.
    """

    assignment: str
    handle: str
    student: str
    source: str
    label: str = ""
    prefix: str = ""
    title: str = ""
    order: int = 0
    late: bool = False
    clock: str = ""
    stamp: str = ""
    turn: int = 0
    digests: list[str] = field(default_factory=list)
    rival: str = ""
    collected: str = ""
    people: list[list[str]] = field(default_factory=list)
    shown_as: str = ""
    first_listed: str = ""
    draft: bool = False
    was_draft: bool = False
    came_back: bool = False
    repeated: bool = False
    disowned: bool = False
    section: str = ""
    serial: str = ""
    earlier: list[Earlier] = field(default_factory=list)

    @property
    def is_team(self) -> bool:
        """Whether the account is a team's own, and no person's."""
        return bool(self.people) and self.people[0][0] != self.handle

    @property
    def teammates(self) -> list[list[str]]:
        """All its people but the one whose account it is."""
        return self.people if self.is_team else self.people[1:]

    @property
    def listed_as(self) -> str:
        """The handle of a row of the LMS's list that speaks of this work."""
        return self.people[0][-1] if self.is_team else self.handle

    def rivalry(self) -> str:
        return (
            f"{self.rival} has two submissions of {self.assignment}: the other is under {self.student}. "
            f"Move the one that should not count out of submitted/, then run: bdt link {self.handle} {self.rival}"
        )


def read_hand_ins(database: Connection, assignment: str | None = None) -> list[HandIn]:
    """In the order in which they were collected."""
    query = select(HAND_INS) if assignment is None else select(HAND_INS).filter_by(assignment=assignment)
    hand_ins = [HandIn(**json.loads(row.details)) for row in database.execute(query)]
    for each in hand_ins:
        each.earlier = [Earlier(**cast(dict[str, Any], stored)) for stored in each.earlier]
    return sorted(hand_ins, key=lambda each: (each.turn, each.handle))


def team_accounts(database: Connection) -> set[str]:
    """Those of any assignment. Most hand-ins list no people, and a term has too many to decode them all."""
    shared = select(HAND_INS.c.details).where(HAND_INS.c.details.contains('"people": [[', autoescape=True))
    hand_ins = (HandIn(**json.loads(details)) for details in database.scalars(shared))
    return {each.handle for each in hand_ins if each.is_team}


def current(hand_ins: Iterable[HandIn]) -> dict[str, HandIn]:
    """By student, for one assignment. A notebook that came by e-mail may have replaced the one from the LMS."""
    return {each.student: each for each in hand_ins}


def save_hand_ins(database: Connection, hand_ins: Iterable[HandIn]) -> None:
    rows = [{"assignment": h.assignment, "handle": h.handle, "details": json.dumps(h, default=vars)} for h in hand_ins]
    replace_rows(database, HAND_INS, rows)


def save_listed_times(database: Connection, clocks: Mapping[str, datetime]) -> None:
    collected = {each.listed_as: len(each.digests) for each in read_hand_ins(database)}
    known = {row.handle: row for row in database.execute(select(LISTED_TIMES))}
    rows = []
    for handle, clock in clocks.items():
        before = known.get(handle)
        if before is None or clock >= before.clock:
            seen = before.attempts + (clock > before.clock) if before else 1
            rows.append({"handle": handle, "clock": clock, "attempts": max(seen, collected.get(handle, 0))})
    replace_rows(database, LISTED_TIMES, rows)


def write_timestamps(course: Course, database: Connection) -> None:
    """Put each attempt's time in its ``timestamp.txt``, unless the instructor has put another there."""
    zone, changed = course_zone(course), {}
    listed = {row.handle: row for row in database.execute(select(LISTED_TIMES))}
    for each in {(each.assignment, each.student): each for each in read_hand_ins(database)}.values():
        clock = datetime.fromisoformat(each.clock) if each.clock else None
        if (row := listed.get(each.listed_as)) and row.attempts >= len(each.digests):
            clock = row.clock
            if not each.first_listed and not each.draft:
                each.first_listed = row.clock.isoformat()
                changed[each.assignment, each.handle] = each
        if clock is None or (stamp := timestamp_text(in_utc(clock, zone))) == each.stamp:
            continue
        path = course.submitted(each.student, each.assignment) / TIMESTAMP
        if path.parent.is_dir() and (not path.exists() or path.read_bytes() == each.stamp.encode()):
            write_file(path, stamp.encode())
        changed[each.assignment, each.handle] = dataclasses.replace(each, stamp=stamp)
    save_hand_ins(database, changed.values())
