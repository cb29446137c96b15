"""Students who share one submission, on the word of the LMS or of the instructor."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import is_attempt_id
from bdt_course.classroom.course.times import stamp_in
from bdt_course.classroom.gradebook.rows import replace_rows
from bdt_course.classroom.gradebook.tables import GROUPS
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.roster.accounts import HandIn, current, read_hand_ins
from bdt_course.classroom.roster.people import People
from bdt_course.errors import CourseError
from bdt_course.grading.submission import TIMESTAMP, read_submission

# nbgrader's exchange puts this file in each submission.
SECRET = "submission_secret.txt"
_ALONE = ""


@dataclass(frozen=True)
class Team:
    """``handed_in`` has the ids under which it has work in ``submitted/``: members', or the team's own account's.

    ``choices`` are those with work that may count, one for each different piece. More than one needs a decision.
    """

    members: list[str]
    handed_in: list[str]
    choices: list[str]

    def dilemma(self, assignment: str) -> str:
        return (
            f"The team has different work under {' and '.join(self.choices)}. "
            f"Say whose counts, as in: bdt group {assignment} --use {self.choices[-1]}"
        )


def member_id(people: People, ids: Sequence[str]) -> str:
    return people.known_as(ids[0]) or people.with_any(ids) or ids[0]


def read_teams(course: Course, database: Connection, assignment: str, collected: Sequence[HandIn] = ()) -> list[Team]:
    """``collected`` are the assignment's hand-ins, if the caller has read them."""
    rows = {row.student: row for row in database.execute(select(GROUPS).filter_by(assignment=assignment))}
    collected = collected or read_hand_ins(database, assignment)
    # A team lasts, though a notebook that came by e-mail may have replaced its work.
    hand_ins, shared = current(collected), [each for each in collected if each.teammates]
    if not rows and not shared:
        return []
    people, named = People(database), defaultdict(list)
    for student, row in rows.items():
        named[row.name].append(student)
    alone = set(named.pop(_ALONE, []))
    listed = [{each.student, *(member_id(people, ids) for ids in each.teammates)} for each in shared]
    listed += _namesakes(shared, hand_ins.values())
    accounts = {each.student for each in shared if each.is_team and each.student not in people.by_id}
    submitted, set_aside = set(course.students_who_submitted(assignment)), {s: r.set_aside for s, r in rows.items()}
    teams = []
    for ids in _merged([*named.values(), *(each - alone for each in listed)]):
        handed_in = sorted(ids & submitted)
        choices = _choices(course, assignment, handed_in, hand_ins, set_aside) if handed_in[1:] else handed_in
        teams.append(Team(sorted(ids - accounts), handed_in, choices))
    return sorted(teams, key=lambda team: team.members)


def stand_ins(course: Course, database: Connection, assignment: str) -> set[str]:
    """Ids that the instructor may name though the roster may lack them."""
    members = {each for team in read_teams(course, database, assignment) for each in team.members}
    return members | {each for each in course.students_who_submitted(assignment) if not is_attempt_id(each)}


def form_teams(database: Connection, assignment: str, teams: Iterable[Collection[str]]) -> None:
    """Each student leaves any team that an earlier call put them in."""
    names = [(team, hashlib.sha256(repr(sorted(team)).encode()).hexdigest()) for team in teams]
    _store(database, assignment, {student: (name, "") for team, name in names for student in team})


def leave_teams(database: Connection, assignment: str, students: Iterable[str]) -> None:
    _store(database, assignment, dict.fromkeys(students, (_ALONE, "")))


def use_work(course: Course, database: Connection, assignment: str, student: str) -> None:
    """Set the teammates' work aside, until they hand in something else."""
    team = next((each for each in read_teams(course, database, assignment) if student in each.handed_in), None)
    if team is None:
        raise CourseError(f"{student} has handed in nothing for {assignment}, or is in no team.")
    names = {row.student: row.name for row in database.execute(select(GROUPS).filter_by(assignment=assignment))}
    digests = {each: _digest(course, assignment, each) if each != student else "" for each in team.handed_in}
    _store(database, assignment, {each: (names.get(each, each), digest) for each, digest in digests.items()})


def _store(database: Connection, assignment: str, rows: Mapping[str, tuple[str, str]]) -> None:
    values = [{"student": student, "name": name, "set_aside": digest} for student, (name, digest) in rows.items()]
    replace_rows(database, GROUPS, [{"assignment": assignment, **each} for each in values])


def _namesakes(shared: Sequence[HandIn], hand_ins: Collection[HandIn]) -> list[set[str]]:
    """Where a group's work is under any one member, it may have passed to a newcomer whom no list has in it yet."""
    accounts = {each.handle for each in hand_ins}
    groups = {
        (each.source, each.label): each.student
        for each in shared
        if SOURCES[each.source].where_teams_are and any(ids[0] not in accounts for ids in each.teammates)
    }
    strays = (each for each in hand_ins if each.label and not each.people and (each.source, each.label) in groups)
    return [{each.student, groups[each.source, each.label]} for each in strays]


def _merged(links: Iterable[Collection[str]]) -> list[frozenset[str]]:
    """Sets that share a student become one."""
    team_of: dict[str, frozenset[str]] = {}
    for link in links:
        merged = frozenset(link).union(*{team_of[each] for each in link if each in team_of})
        team_of |= dict.fromkeys(merged, merged)
    return [team for team in set(team_of.values()) if len(team) > 1]


def _choices(
    course: Course, assignment: str, handed_in: list[str], hand_ins: Mapping[str, HandIn], set_aside: Mapping[str, str]
) -> list[str]:
    """Of several copies of the same work, the first to be handed in. Giving it a time or a new id keeps it so."""

    def arrival(student: str) -> tuple[bool, bool, bytes, int, str]:
        time = stamp_in(course.submitted(student, assignment))
        hand_in = hand_ins.get(student) or HandIn(assignment, student, student, "")
        return hand_in.late, time is None, time or b"", hand_in.turn, hand_in.handle

    digests = {student: _digest(course, assignment, student) for student in sorted(handed_in, key=arrival)}
    standing = [student for student, digest in digests.items() if digest != set_aside.get(student)] or list(digests)
    first = {digests[student]: student for student in reversed(standing)}
    return [student for student in standing if first[digests[student]] == student]


def _digest(course: Course, assignment: str, student: str) -> str:
    """Of the contents alone, since each member may have given the file their own name."""
    files = read_submission(student, course.submitted(student, assignment), course.limits).files
    contents = {hashlib.sha256(data).digest() for name, data in files.items() if name not in (TIMESTAMP, SECRET)}
    return hashlib.sha256(b"".join(sorted(contents))).hexdigest()
