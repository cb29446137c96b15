"""Where a download names the authors, it alone says whose each submission is.

Work goes under its first author, so a change of team may move it. Before the download is placed, what was collected
earlier is put where its successor will go. Each account then has nothing, or the past of the very work that arrives.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bdt_course.classroom.course.files import copy_folder, remove
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import attempt_id
from bdt_course.classroom.gradebook.reading import read_records
from bdt_course.classroom.gradebook.twins import copy_submission, rename_submission
from bdt_course.classroom.lms.common import Upload
from bdt_course.classroom.roster.accounts import HandIn, current, save_hand_ins
from bdt_course.classroom.roster.matching import Joiner
from bdt_course.classroom.roster.transfers import attempts_folder, next_attempt
from bdt_course.errors import CourseError


def without_movers(
    accounts: Mapping[str, list[Upload]], stored: Sequence[HandIn]
) -> tuple[dict[str, list[Upload]], list[str]]:
    """A student who has changed sections is in two downloads, and the newer work counts. Also returns who they are."""
    works = {author: each for each in stored if not each.disowned for author in _authors(each)}
    rest, movers = defaultdict(list), set()
    for upload in (each for uploads in accounts.values() for each in uploads):
        theirs = [works[ids[0]] for ids in upload.people if ids[0] in works]
        gone = {a for work in theirs if _apart(work, upload) and work.order > upload.order for a in _authors(work)}
        movers |= gone & _authors(upload)
        if people := [ids for ids in upload.people if ids[0] not in gone]:
            label = upload.label if people[0][0] == upload.handle else ""
            rest[people[0][0]].append(replace(upload, handle=people[0][0], label=label, people=people))
    return rest, sorted(movers)


class Succession:
    """``stored`` are the assignment's hand-ins from the same LMS as the download's ``arrivals``."""

    def __init__(self, stored: Sequence[HandIn], arrivals: Sequence[HandIn]) -> None:
        self._arrivals, self._section = arrivals, arrivals[0].section
        self._listed, self._works = set[str]().union(*map(_authors, arrivals)), set(map(_work, arrivals))
        self._affected = [each for each in stored if each.order and self._affects(each)]

    def refuse_if_old(self) -> None:
        """One student's work may go back in time, if they join a team. A whole download's hardly does."""
        newest = max(each.order for each in self._arrivals)
        for each in self._affected:
            if each.order > newest and not each.disowned and not _apart(each, self._arrivals[0]):
                raise CourseError(
                    f"This download seems to be an old one: all of it is older than the work of {each.student}, "
                    "which has been collected. If it is the newest, add --force."
                )

    def make_way(self, course: Course, database: Connection, everyone: Sequence[HandIn], joiner: Joiner) -> None:
        """``everyone`` has the assignment's hand-ins, whichever way they came."""
        heirs, holders, changed, moves = self._heirs(), current(everyone), [], []
        for old in self._affected:
            if [each.handle for each in heirs[old.handle]] == [old.handle]:
                changed.append(_passed_to(old, *heirs[old.handle]))
                continue
            # A notebook that came by e-mail may have replaced it, and is not the LMS's to move.
            if holders[old.student] is old and course.submitted(old.student, old.assignment).is_dir():
                number = _put_away(course, database, old)
                moves += [(old, number, heir) for heir in heirs[old.handle]]
            # The account is remembered, since its attempts follow it to the student's id.
            changed.append(replace(old, people=old.people[:1], order=0, clock="", turn=0, disowned=False, earlier=[]))
        save_hand_ins(database, changed)
        # Only now, since two teams may have changed places.
        for old, number, heir in moves:
            student = joiner.person(heir) or heir.handle
            if not course.submitted(student, old.assignment).exists():
                placed = replace(_passed_to(old, heir), student=student, turn=self._arrivals[0].turn)
                _bring_out(course, database, old, number, placed)

    def _affects(self, old: HandIn) -> bool:
        same_section = bool(old.section) and old.section == self._section
        return same_section or _work(old) in self._works or not self._listed.isdisjoint(_authors(old))

    def _heirs(self) -> dict[str, list[HandIn]]:
        """By handle, what each becomes: itself under its present authors, or else whatever they handed in next."""
        heirs = defaultdict(list)
        by_work = {_work(each): each for each in sorted(self._affected, key=lambda each: not each.disowned)}
        gone = [each for each in self._affected if _work(each) not in self._works]
        by_author = {author: each for each in gone for author in _authors(each)}
        for arrival in self._arrivals:
            theirs = [by_author[ids[0]] for ids in arrival.people if ids[0] in by_author]
            nearest = max(theirs, key=lambda each: (theirs.count(each), each.order), default=None)
            if old := by_work.get(_work(arrival), nearest):
                heirs[old.handle].append(arrival)
        for old in gone:
            # Authors of whom the download says nothing keep the work. It is in doubt, unless it is another section's.
            if people := [ids for ids in old.people if ids[0] not in self._listed]:
                label = old.label if people[0][0] == old.handle else ""
                left = replace(old, handle=people[0][0], label=label, people=people)
                left.disowned |= not _apart(old, self._arrivals[0])
                heirs[old.handle].append(left)
        return heirs


def _passed_to(old: HandIn, heir: HandIn) -> HandIn:
    """Work that is about to be replaced keeps its authors, since it may count for them as an attempt on time."""
    people = heir.people if _work(heir) == _work(old) else old.people
    return replace(old, handle=heir.handle, label=heir.label, people=people, disowned=heir.disowned)


def _put_away(course: Course, database: Connection, old: HandIn) -> int:
    """Among the student's attempts, with its marks. Returns its number there."""
    name, student = old.assignment, old.student
    copy_folder(course.submitted(student, name), kept := next_attempt(course, student, name))
    remove(course.submitted(student, name))
    remove(course.autograded(student, name))
    rename_submission(database, name, student, attempt_id(student, int(kept.name)))
    return int(kept.name)


def _bring_out(course: Course, database: Connection, old: HandIn, number: int, heir: HandIn) -> None:
    """With its earlier attempts, and the marks of each."""
    name, kept = old.assignment, attempts_folder(course, old.student, old.assignment)

    def copy_marks(source: str, target: str) -> None:
        if (record := read_records(database, name, source).get(source)) and not read_records(database, name, target):
            copy_submission(database, name, record, target)

    copy_folder(kept / str(number), course.submitted(heir.student, name))
    copy_marks(attempt_id(old.student, number), heir.student)
    heir.earlier = []
    for each in old.earlier:
        if (folder := kept / str(each.number)).is_dir():
            copy_folder(folder, copy := next_attempt(course, heir.student, name))
            copy_marks(attempt_id(old.handle, each.number), attempt_id(heir.handle, int(copy.name)))
            heir.earlier.append(replace(each, number=int(copy.name)))
    save_hand_ins(database, [heir])


def _apart(one: HandIn, other: HandIn | Upload) -> bool:
    """Whether they are known to be of two sections."""
    return bool(one.section and other.section) and one.section != other.section


def _work(hand_in: HandIn) -> tuple[str, int]:
    return hand_in.serial, hand_in.order


def _authors(work: HandIn | Upload) -> set[str]:
    return {ids[0] for ids in work.people}
