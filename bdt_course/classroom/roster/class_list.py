"""Reading a class list into the gradebook. Two lists speak of the same person only where they share an id."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, func, select

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import as_id
from bdt_course.classroom.course.times import BadTime, read_time
from bdt_course.classroom.gradebook.rows import replace_rows
from bdt_course.classroom.gradebook.tables import SHEETS, STUDENT
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms import LMSS, SOURCES
from bdt_course.classroom.lms.common import HEADINGS, Lms, Member, Source, headings
from bdt_course.classroom.lms.sheets import Sheet, read_sheet
from bdt_course.classroom.roster.accounts import read_hand_ins, save_listed_times
from bdt_course.classroom.roster.people import People, Person, save_people
from bdt_course.classroom.roster.team_lists import apply_lists
from bdt_course.classroom.roster.teams import form_teams, leave_teams
from bdt_course.classroom.roster.transfers import Joined, join_work
from bdt_course.errors import CourseError
from bdt_course.exercises.logins import normal_login

_LMS_IDS = [each.name for each in SOURCES.values() if each.id_kind == each.name]
# From the most lasting to the least. A handle that lasts for one assignment identifies nobody.
_KINDS = (*_LMS_IDS, "login", "number", "email")
_PASSING = [each.name for each in SOURCES.values() if not each.lasting_handles]
_WORDS = {"login": "login", "number": "id", "email": "e-mail address"}
_WORDS |= {each.name: f"{each.title} id" for each in SOURCES.values()}
_WHEN_TEAMS_APPLY = (
    "It names teams. They apply once you collect a download that is named for them. "
    "For any other assignment, run: bdt group ID --from FILE"
)


@dataclass
class Enrolled:
    source: Source
    listed: int
    new: int
    joined: Joined
    remarks: list[str]


def read_roster(course: Course, gradebook: Gradebook, path: Path, teams_of: str | None = None) -> Enrolled:
    """Nobody is ever removed, and a list that is refused changes nothing. It may give an assignment's teams."""
    sheet = read_sheet(path, [*headings(*HEADINGS), *(h for each in SOURCES.values() for h in each.own_headings)])
    source, rows = _recognize(sheet)
    members = _checked(sheet, [each for each in rows if each.keys])
    if teams_of and not any(each.team for each in members):
        raise CourseError(f"{sheet.name} names no teams. It needs a column headed group or team.")
    with gradebook.begin() as database:
        roster = _Roster(database, sheet)
        before = len(roster.people)
        enrolled = [(each, roster.enrol(each)) for each in members if each.keys.keys() & set(_KINDS)]
        save_people(database, [person for _, person in enrolled])
        if isinstance(source, Lms):
            row: dict[str, object] = {"source": source.name, "kind": source.sheet_kind(sheet)}
            others = select(func.max(SHEETS.c.turn)).filter_by(source=source.name).where(SHEETS.c.kind != row["kind"])
            row["turn"] = (database.scalar(others) or 0) + 1
            replace_rows(database, SHEETS, [{**row, "sheet": json.dumps(vars(sheet))}])
        if teams_of and source.lasting_handles:
            teams = defaultdict(list)
            for member, person in enrolled:
                teams[unicodedata.normalize("NFKC", member.team).casefold()].append(person.id)
            leave_teams(database, teams_of, teams.pop("", []))
            form_teams(database, teams_of, teams.values())
        remarks = apply_lists(database, teams_of if isinstance(source, Lms) else None)
        if not teams_of and not remarks and any(each.team for each in members):
            remarks.append(_WHEN_TEAMS_APPLY)
        clocks = {}
        for each in (each for each in members if each.time):
            try:
                clocks[each.keys[source.name]] = read_time(each.time).clock
            except BadTime as reason:
                remarks.append(f"The time on line {each.line} was not read: {each.time[:100]!r} {reason}.")
        save_listed_times(database, clocks)
    remarks += [
        f"Line {each.line} has no login, id or e-mail address, so it was skipped." for each in rows if not each.keys
    ]
    return Enrolled(source, len(members), len(roster.people) - before, join_work(course, gradebook), remarks)


def _recognize(sheet: Sheet) -> tuple[Source, list[Member]]:
    for source in SOURCES.values():
        if (members := source.members(sheet)) is not None:
            return source, members
    raise CourseError(
        f"{sheet.name} has no column that tells students apart. It needs a header with login, id or email, "
        f"as the exports of {', '.join(each.title for each in LMSS.values())} have."
    )


def _checked(sheet: Sheet, members: list[Member]) -> list[Member]:
    """Without repeated rows, and without an address or a placeholder number that several people share."""
    unique: dict[tuple[str, str], Member] = {}
    for each in members:
        where = f"{sheet.name}, line {each.line}"
        for kind, value in each.keys.items():
            if kind != "email" and re.fullmatch(r"(?:[a-z]+-)?\d[.,]\d+E\+\d+", value, re.IGNORECASE):
                raise CourseError(f"{where}: a spreadsheet has rounded the id to {value}. Use the file as exported.")
        kind = next(kind for kind in (*_PASSING, *_KINDS) if kind in each.keys)
        first = unique.setdefault((kind, normal_login(each.keys[kind])), each)
        if first is not each and (first.keys, first.name) != (each.keys, each.name):
            raise CourseError(f"{where} has the same {_WORDS[kind]}, {each.keys[kind]}, as line {first.line}.")
    if not unique:
        raise CourseError(f"{sheet.name} lists no students.")
    counts = Counter(key for each in unique.values() for key in {_index(*pair) for pair in each.keys.items()})
    for (main, _), each in unique.items():
        each.keys = {kind: v for kind, v in each.keys.items() if kind == main or counts[_index(kind, v)] == 1}
    return list(unique.values())


def _index(kind: str, value: str) -> tuple[str, str]:
    """A plain list's ``id`` may be what an LMS calls the login, and a login may be an address."""
    return kind if kind in _LMS_IDS else "typed", normal_login(value)


class _Roster:
    def __init__(self, database: Connection, sheet: Sheet) -> None:
        self.people = People(database).by_id
        self._sheet = sheet
        self._lines: dict[str, int] = {}
        self._holders: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._in_use = {normal_login(each) for each in self.people}
        for person in self.people.values():
            self._note(person)
        # Students whom nbgrader knew first keep their ids, and with them their marks.
        stand_ins = {each.student for each in read_hand_ins(database)}
        self._nbgraders: dict[str, set[str]] = defaultdict(set)
        for row in database.execute(select(STUDENT)):
            if row.id not in self.people and row.id not in stand_ins:
                for each in filter(None, (row.id, row.email)):
                    self._nbgraders[normal_login(each)].add(row.id)

    def enrol(self, member: Member) -> Person:
        where = f"{self._sheet.name}, line {member.line}"
        keys = {kind: member.keys[kind] for kind in _KINDS if kind in member.keys}
        found = {kind: self._holders[_index(kind, value)] for kind, value in keys.items()}
        everyone = set().union(*found.values())
        if len(everyone) > 1:
            raise CourseError(f"{where} has ids of both {' and '.join(sorted(everyone))}. Correct the list.")
        person = self.people[everyone.pop()] if everyone else self._add(keys, where)
        differing = [kind for kind in keys if person.key(kind) and not found[kind]]
        # A less lasting id may change. But a plain list's id may be a mere row number, which needs the name too.
        renamed = member.name and person.name and not person.spellings() & Person("", member.name).spellings()
        shared = next((kind for kind in keys if found[kind]), "")
        if differing and (_KINDS.index(differing[0]) < _KINDS.index(shared) or (renamed and shared == "number")):
            kind = differing[0]
            raise CourseError(
                f"{where} shares an id with {person.id}, but has the {_WORDS[kind]} {keys[kind]}, not "
                f"{person.key(kind)}. If a spreadsheet has dropped leading zeros, use the file as exported."
            )
        if self._lines.setdefault(person.id, member.line) != member.line:
            raise CourseError(f"{where} and line {self._lines[person.id]} each have an id of {person.id}.")
        for kind, value in member.keys.items():
            person.add_key(kind, value)
        person.aliases = sorted({*person.aliases, person.name, member.alias} - {"", member.name or person.name})
        if member.name and (member.last or member.name != person.name):
            person.name, person.first, person.last = member.name, member.first, member.last
        return person

    def _add(self, keys: dict[str, str], where: str) -> Person:
        choices = [keys[kind] for kind in ("login", "number", "email", *_LMS_IDS) if kind in keys]
        earlier = set().union(*(self._nbgraders.get(normal_login(each), set()) for each in choices))
        student = earlier.pop() if len(earlier) == 1 else as_id(choices[0])
        if normal_login(student) in self._in_use:
            raise CourseError(f"{where}: {choices[0]!r} would share the folder {student} with another student.")
        self._in_use.add(normal_login(student))
        return self.people.setdefault(student, Person(student))

    def _note(self, person: Person) -> None:
        for kind in _KINDS:
            for value in person.keys.get(kind, []):
                self._holders[_index(kind, value)].add(person.id)
