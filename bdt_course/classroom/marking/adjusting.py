"""Changing one student's whole mark, with a reason."""

import re
import shlex

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.adjustments import read_adjustments, set_adjustment
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.loading import load_assignment
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.classroom.roster.people import find_student
from bdt_course.classroom.roster.teams import stand_ins
from bdt_course.errors import CourseError
from bdt_course.grading.markup import as_text
from bdt_course.grading.result import Adjustment, score_text


def typed_points(text: str) -> float | None:
    """A number as people type one: with a decimal comma, or a typographic minus."""
    plain = re.sub("[−–]", "-", text.strip()).replace(",", ".")
    return float(plain) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", plain) else None


def adjust_mark(course: Course, gradebook: Gradebook, name: str, who: str, typed: str, reason: str) -> list[str]:
    """Returns what to tell the instructor. 0 points takes an adjustment away."""
    loaded, points, reason = load_assignment(course, gradebook, name), typed_points(typed), as_text(reason).strip()
    if points is None or abs(points) > loaded.points:
        most = score_text(loaded.points)
        raise CourseError(f"POINTS is what to add to the mark: a number from -{most} to {most}, not {typed!r}.")
    if points and not reason:
        raise CourseError("Give the reason, which the student will see: --reason TEXT")
    with gradebook.begin() as database:
        student = find_student(database, who, stand_ins(course, database, name))
        earlier = read_adjustments(database, name).get(student)
        set_adjustment(database, name, student, Adjustment(points, reason) if points else None)
        line = next((line for line in class_table(course, gradebook, loaded) if line.student == student), None)
        if line is None:
            raise CourseError(f"{student} is a team's account. Name a student.")
        if points and line.status == "missing":
            raise CourseError(f"{student} has handed in nothing for {name}, so there is no mark to adjust.")
        if not points and not earlier:
            return [f"{student} has no adjustment for {name}."]
        Feedback(course, loaded).refresh(line)

    said = [f"The earlier adjustment is taken away. It was: {earlier.text}"] if earlier else []
    shown = f"{student} ({line.name})" if line.name else student
    if line.score is None or line.unadjusted is None:
        said.append(f"{shown} has no mark yet. The change will count when there is one.")
    else:
        before = earlier.applied_to(line.unadjusted) if earlier else line.unadjusted
        marks = f"from {score_text(before)} to {score_text(line.score)} of {score_text(line.max_score)}"
        said.append(f"{shown}: the mark{' so far' * (line.status != 'graded')} goes {marks}.")
        said += ["What is above the maximum counts as extra credit."] * (line.score > line.max_score)
    return said + [f"To undo this, run: bdt adjust {shlex.join([name, student])} 0"] * bool(points)
