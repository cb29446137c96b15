"""Each student's line in the class's table of marks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sqlalchemy import Connection, select

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import is_attempt_id
from bdt_course.classroom.deadlines.penalties import OnTime
from bdt_course.classroom.gradebook.adjustments import read_adjustments
from bdt_course.classroom.gradebook.kept_marks import read_kept_marks
from bdt_course.classroom.gradebook.reading import read_records
from bdt_course.classroom.gradebook.tables import RECORDS, STUDENT
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.loading import Loaded
from bdt_course.classroom.results.counted import Counted
from bdt_course.classroom.results.doubts import raise_doubts
from bdt_course.classroom.results.lines import Line, submission_line
from bdt_course.classroom.results.publication import read_publication
from bdt_course.classroom.roster.accounts import team_accounts
from bdt_course.classroom.roster.matching import in_doubt
from bdt_course.classroom.roster.people import People
from bdt_course.classroom.roster.teams import member_id
from bdt_course.grading.result import Adjustment

_UNDECIDED = "The team has handed in different pieces of work. The instructor has yet to say which one counts."
_KEPT = "The team's work was erased with one of its members, and its mark was kept."


class Enrolment:
    """What is the same for every assignment. ``students`` has the name and address of each id in the gradebook."""

    def __init__(self, database: Connection) -> None:
        self.people, self.team_accounts = People(database), team_accounts(database)
        rows = database.execute(select(*STUDENT.c["id", "first_name", "last_name", "email"]))
        self.students = {who: (" ".join(filter(None, names)), email or "") for who, *names, email in rows}


def class_table(
    course: Course, gradebook: Gradebook, loaded: Loaded, only: str | None = None, enrolment: Enrolment | None = None
) -> list[Line]:
    """A line for everyone in the gradebook or in ``submitted/``, in the order of their ids.

    Late penalties are worked out here, from the marks and deadlines as they now stand. With ``only``, the id of a
    submission, there are lines just for the students whose mark it may give.
    """
    name = loaded.assignment.name
    with gradebook.connect() as database:
        counted, adjustments = Counted(course, database, name), read_adjustments(database, name)
        enrolment, kept = enrolment or Enrolment(database), read_kept_marks(database, name, loaded.points)
        typed = database.execute(select(RECORDS.c.student, RECORDS.c.login).filter_by(assignment=name))
        logins = {row.student: row.login for row in typed}
        wanted = {each: who for each, who in counted.authors.items() if only in (None, *counted.attempts(each))}
        works = [None] if only is None else [work for each in wanted for work in counted.attempts(each)]
        records = {who: record for work in works for who, record in read_records(database, name, work).items()}
    people, hand_ins, lines = enrolment.people, counted.hand_ins, dict[str, Line]()
    remarks = raise_doubts(counted, people, logins, records)
    if publication := read_publication(course, name):
        publication.apply(counted, records, loaded.points)
    for submission, attempt, students in _parties(counted, people, wanted):
        shared, authors = submission_line(course, loaded, submission, records, counted, attempt), wanted[submission]
        shared.submission, shared.work, shared.team = submission, shared.student, authors if authors[1:] else []
        shared.notes += filter(None, [remarks.get(shared.work)])
        if hand_in := hand_ins.get(submission):
            shared.name = hand_in.label
            if hand_in.rival:
                _hold(shared, hand_in.rivalry())
        lines |= {student: _for_author(shared, student) for student in students}
    if not gradebook.read_only:
        with gradebook.begin() as database:
            counted.lateness.store(database)
        if only is None:
            counted.digests.store()

    for team in counted.teams:
        for student in lines.keys() & team.members if team.choices[1:] else ():
            record = lines[student].record
            lines[student].record = record and replace(record, problem=_UNDECIDED, notes=[], lateness="")
            _hold(lines[student], team.dilemma(name))
    # A team's own account is no student, here or in any other assignment.
    everyone = {*enrolment.students, *(each for team in counted.teams for each in team.members)}
    for student in everyone - lines.keys() - counted.submitted - enrolment.team_accounts:
        if student in kept:
            lines[student] = Line(student, "graded", kept[student], loaded.points, [_KEPT])
        elif not is_attempt_id(student):
            lines[student] = Line(student, "missing", None, loaded.points, ["Nothing was handed in."])
    for student, handle in in_doubt(people, hand_ins.values()).items():
        if student in lines and lines[student].status == "missing":
            note = f"The work under {handle} bears this name. Say whose it is with: bdt link {handle} STUDENT"
            _hold(lines[student], note)
    for each in hand_ins.values():
        if each.rival in lines:
            _hold(lines[each.rival], each.rivalry())
    for line in lines.values():
        enrolled_as, line.email = enrolment.students.get(line.student, ("", ""))
        line.name = enrolled_as or line.name
        _adjust(line, adjustments.get(line.student))
    return [lines[student] for student in sorted(lines) if only is None or lines[student].submission]


def _parties(
    counted: Counted, people: People, wanted: Mapping[str, list[str]]
) -> Iterator[tuple[str, OnTime | None, list[str]]]:
    """Each submission, with the attempt on time that competes with it, and the students whose mark they give."""
    for submission, authors in wanted.items():
        attempt, newcomers = counted.on_time.get(submission), set()
        for ids in attempt.newcomers if attempt else ():
            newcomers.add(submission if ids[0] == counted.hand_ins[submission].handle else member_id(people, ids))
        yield submission, attempt, [each for each in authors if each not in newcomers]
        if newcomers:
            yield submission, None, [each for each in authors if each in newcomers]


def _hold(line: Line, reason: str) -> None:
    line.status, line.score, line.notes = "needs_attention", None, [reason]


def _for_author(shared: Line, student: str) -> Line:
    if student == shared.student == shared.submission and not shared.team:
        return shared
    team = [f"This is the work of a team: {', '.join(shared.team[:20])}."] if shared.team else []
    record = shared.record and replace(shared.record, student=student, notes=[*team, *shared.record.notes])
    name = shared.name if student == shared.submission else ""
    return replace(shared, student=student, record=record, notes=list(shared.notes), name=name)


def _adjust(line: Line, adjustment: Adjustment | None) -> None:
    line.unadjusted = line.score
    if line.record:
        line.record.adjustment = adjustment
    if adjustment and line.score is not None:
        line.score = adjustment.applied_to(line.score)
        line.notes.append(adjustment.text)
