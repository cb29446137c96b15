"""Putting each account's latest attempt into ``submitted/``. No earlier one is lost."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select

from bdt_course.classroom.collect.succession import Succession, without_movers
from bdt_course.classroom.course.files import copy_folder, write_folder
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.times import stamp_in
from bdt_course.classroom.gradebook.rows import add_ids
from bdt_course.classroom.gradebook.tables import LISTED_TIMES, STUDENT
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms import PLAIN, SOURCES
from bdt_course.classroom.lms.common import Source, Upload
from bdt_course.classroom.lms.downloads import Unpacked
from bdt_course.classroom.roster.accounts import Earlier, HandIn, current, read_hand_ins, save_hand_ins
from bdt_course.classroom.roster.matching import Joiner
from bdt_course.classroom.roster.people import People
from bdt_course.classroom.roster.team_lists import apply_lists
from bdt_course.classroom.roster.transfers import next_attempt
from bdt_course.grading.submission import TIMESTAMP, Submission

_AS_DOWNLOADED = ("label", "prefix", "title", "order", "shown_as", "section", "serial")


@dataclass
class Collected:
    """``outcomes`` has, for each account of the download, its hand-in and one of: new, replaced, unchanged, older."""

    source: Source
    outcomes: list[tuple[HandIn, str]] = field(default_factory=list)
    earlier: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)
    unjoined: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class Collector:
    def __init__(
        self, course: Course, gradebook: Gradebook, assignment: str, collected: Collected, force: bool
    ) -> None:
        self._course, self._gradebook, self._assignment = course, gradebook, assignment
        self._collected, self._source, self._force = collected, collected.source, force

    def place_all(self, accounts: dict[str, list[Upload]]) -> None:
        with self._gradebook.connect() as database:
            people, stored = People(database), read_hand_ins(database)
            self._listed_changes = {row.handle: row.attempts for row in database.execute(select(LISTED_TIMES))}
        before = {each.handle: each for each in stored if each.assignment == self._assignment}
        ours = [each for each in before.values() if each.source == self._source.name]
        if self._source.lists_authors and not self._force:
            accounts, movers = without_movers(accounts, ours)
            self._collected.remarks += [f"{each} has newer work in another section, which counts." for each in movers]
        turn = max((each.turn for each in stored), default=0) + 1
        arrivals = [self._describe(max(files, key=lambda each: each.order), turn) for files in accounts.values()]
        joiner = Joiner(people, [*stored, *arrivals])
        if self._source.lists_authors and arrivals:
            before = self._make_way(Succession(ours, arrivals), list(before.values()), joiner)
        holders, taken, done = current(before.values()), set(), []
        # Someone's own id comes first, in case another file of this download is named for them too.
        for hand_in in sorted(arrivals, key=lambda each: (each.handle not in people.by_id, each.handle)):
            earlier, student = before.get(hand_in.handle), joiner.person(hand_in)
            holder = holders.get(student or "")
            # Work that another account of this LMS has there is for join_work to move, not for this to replace.
            rival = holder and holder.source == hand_in.source != PLAIN.name
            if earlier:
                student, hand_in.people = earlier.student, hand_in.people or _team(earlier, hand_in, accounts)
            elif student is None or student in taken or rival:
                student = hand_in.handle
            taken.add(student)
            hand_in.student = student
            done.append(self._place(hand_in, earlier, holders.get(student), accounts[hand_in.handle]))
        with self._gradebook.begin() as database:
            add_ids(database, STUDENT, {each.student for each in done})
            save_hand_ins(database, done)
            self._collected.remarks += apply_lists(database)

    def _make_way(self, succession: Succession, before: list[HandIn], joiner: Joiner) -> dict[str, HandIn]:
        if not self._force:
            succession.refuse_if_old()
        # Its age has been judged as a whole, so each account's work now counts.
        self._force = True
        with self._gradebook.begin() as database:
            succession.make_way(self._course, database, before, joiner)
            return {each.handle: each for each in read_hand_ins(database, self._assignment)}

    def _describe(self, last: Upload, turn: int) -> HandIn:
        facts = {name: getattr(last, name) for name in (*_AS_DOWNLOADED, "late")}
        facts["clock"] = last.clock.isoformat() if last.clock else ""
        facts["collected"] = datetime.now(UTC).replace(tzinfo=None).isoformat()
        facts["people"] = [list(ids) for ids in last.people]
        return HandIn(self._assignment, last.handle, last.handle, self._source.name, turn=turn, **facts)

    def _place(self, hand_in: HandIn, earlier: HandIn | None, holder: HandIn | None, uploads: list[Upload]) -> HandIn:
        """``earlier`` is the same account's. ``holder`` has the folder now, and may have come another way."""
        attempts = defaultdict(list)
        for upload in uploads:
            attempts[upload.order].append(upload)
        digests, kept = (list(earlier.digests), list(earlier.earlier)) if earlier else ([], [])
        folder = self._course.submitted(hand_in.student, self._assignment)

        def keep(order: int, files: dict[str, bytes], digest: str) -> None:
            if digest not in digests:
                number, its = self._next_attempt(hand_in.student), self._describe(attempts[order][0], 0)
                write_folder(number, files)
                kept.append(Earlier(int(number.name), order, its.clock, its.late, its.collected, its.source))
                digests.insert(0, digest)

        for order in sorted(attempts)[:-1]:
            keep(order, *self._unpack(attempts[order]))
        files, digest = self._unpack(attempts[hand_in.order])
        if earlier and folder.is_dir():
            earlier = dataclasses.replace(earlier, digests=digests, earlier=kept, came_back=False)
            if digest == digests[-1] and (hand_in.order >= earlier.order or self._force):
                return self._note(_again(hand_in, earlier), "unchanged")
            # With no order in the download, a list's count of the student's changes shows if they went back.
            returned = not hand_in.order and digest in digests and not self._force
            returned &= self._listed_changes.get(earlier.listed_as, 0) <= len(digests)
            if returned or (0 < hand_in.order < earlier.order and not self._force):
                earlier.came_back = returned
                keep(hand_in.order, files, digest)
                return self._note(earlier, "older")
        outcome = "replaced" if folder.is_dir() else "new"
        if folder.is_dir():
            copy_folder(folder, number := self._next_attempt(hand_in.student))
            if holder:
                kept += [each for each in holder.earlier if each not in kept]
                overridden = self._force and hand_in.order < holder.order
                # Neither that nor a draft competes with the work that replaces it.
                if not overridden and (holder.first_listed or not holder.draft):
                    kept.append(_as_earlier(holder, number))
        hand_in.digests, hand_in.earlier = [*digests, digest], kept
        write_folder(folder, files)
        return self._note(hand_in, outcome)

    def _unpack(self, uploads: list[Upload]) -> tuple[dict[str, bytes], str]:
        unpacked = Unpacked(self._course.limits)
        # Notebooks go first, so that a huge file beside one can't crowd it out.
        for upload in sorted(uploads, key=lambda each: not each.name.lower().endswith(".ipynb")):
            # A student must not get to say when they handed in.
            forged = self._source is not PLAIN and upload.name.lower().startswith(TIMESTAMP)
            if upload.name:
                unpacked.add(f"uploaded-{upload.name}" if forged else upload.name, upload.entry, upload.entry.path)
        self._collected.left_out += unpacked.refused
        files = unpacked.files
        # The grader's digest leaves out the time, which here is part of what makes an attempt.
        digest = Submission("", files, notes=[repr(files.get(TIMESTAMP))]).digest()
        if unpacked.refused and not files:
            files["refused-files.txt"] = "".join(f"{name} {why}.\n" for name, why in unpacked.refused).encode()
        return files, digest

    def _next_attempt(self, student: str) -> Path:
        self._collected.earlier += 1
        return next_attempt(self._course, student, self._assignment)

    def _note(self, hand_in: HandIn, outcome: str) -> HandIn:
        self._collected.outcomes.append((hand_in, outcome))
        return hand_in


def _team(earlier: HandIn, arrival: HandIn, accounts: Collection[str]) -> list[list[str]]:
    """It lasts while its work bears the same name, but for members who now have other work of their own."""
    gone = [ids for ids in earlier.teammates if ids[0] in accounts]
    lasts = earlier.label == arrival.label and gone != earlier.teammates
    return [ids for ids in earlier.people if ids not in gone] if lasts else []


def _again(arrival: HandIn, earlier: HandIn) -> HandIn:
    """The LMS may change its mind about lateness, but handing the same work in again does not make it later."""
    news = {name: getattr(arrival, name) for name in (*_AS_DOWNLOADED, "people")}
    news["clock"] = min(arrival.clock or earlier.clock, earlier.clock)
    same_attempt = arrival.order == earlier.order and not earlier.repeated
    late = arrival.late and (same_attempt or earlier.late)
    return dataclasses.replace(earlier, late=late, repeated=not same_attempt, disowned=False, **news)


def _as_earlier(hand_in: HandIn, folder: Path) -> Earlier:
    """A time that the instructor gave is in the folder."""
    ours = stamp_in(folder) in (None, hand_in.stamp.encode())
    clock = (hand_in.first_listed or hand_in.clock) if ours else ""
    # A draft may have been submitted after it was collected, or never.
    collected = "" if hand_in.was_draft else hand_in.collected
    people = hand_in.people if SOURCES[hand_in.source].lists_authors else []
    return Earlier(int(folder.name), hand_in.order, clock, hand_in.late, collected, hand_in.source, people)
