"""Which of an assignment's submissions may count, and for whom. Only those are graded."""

from sqlalchemy import Connection

from bdt_course.classroom.course.digests import Digests
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import is_attempt_id
from bdt_course.classroom.deadlines.penalties import Lateness, OnTime
from bdt_course.classroom.roster.accounts import current, read_hand_ins
from bdt_course.classroom.roster.teams import read_teams


class Counted:
    """Submissions go by the ids of their folders in ``submitted/``.

    ``authors`` has the students whose mark each gives. ``on_time`` has, for a late one, the attempt that it replaced,
    which counts if it is the better.
    """

    def __init__(self, course: Course, database: Connection, assignment: str) -> None:
        self.hand_ins = current(collected := read_hand_ins(database, assignment))
        self.digests = Digests(course, assignment)
        self.teams = read_teams(course, database, assignment, collected)
        self.submitted = set(course.students_who_submitted(assignment))
        self.authors = {each: [each] for each in self.submitted if not is_attempt_id(each)}
        for team in self.teams:
            for each in team.handed_in:
                del self.authors[each]
            self.authors |= dict.fromkeys(team.choices, team.members)
        self.lateness = Lateness(course, database, assignment, self.hand_ins, self.authors)
        self.on_time: dict[str, OnTime] = {
            work: attempt for work in self.authors if (attempt := self.lateness.on_time_attempt(work))
        }

    def attempts(self, submission: str) -> list[str]:
        return [submission, *([self.on_time[submission].id] if submission in self.on_time else [])]

    @property
    def to_grade(self) -> list[str]:
        return sorted(work for submission in self.authors for work in self.attempts(submission))
