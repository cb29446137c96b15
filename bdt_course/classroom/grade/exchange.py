"""The secret by which nbgrader's exchange sends a feedback page to the student who handed the work in."""

import hashlib
import os
from collections.abc import Iterable

from bdt_course.classroom.course.files import update_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.roster.teams import SECRET, Team
from bdt_course.grading.submission import TIMESTAMP


def copy_secrets(course: Course, assignment: str, teams: Iterable[Team]) -> None:
    """Also for work that could not be graded: ``release_feedback`` stops for everyone at a page that lacks one."""
    secrets = {}
    for student in course.students_who_submitted(assignment):
        path = course.submitted(student, assignment) / SECRET
        if os.access(path, os.R_OK) and path.is_file() and not path.is_symlink():
            secrets[student] = path.read_bytes()
    # The exchange can't reach a member who handed in nothing, so their page goes under a secret that nobody has.
    for team in teams:
        known = b"".join(secrets.get(each, b"") for each in team.handed_in)
        for student in set(team.members) - set(team.handed_in) if known else ():
            secrets[student] = hashlib.sha256(known + student.encode()).hexdigest().encode()
            update_file(course.feedback(student, assignment) / TIMESTAMP, b"")
    for student, secret in secrets.items():
        update_file(course.feedback(student, assignment) / SECRET, secret)
