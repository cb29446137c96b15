"""Sending submissions to the workers, and writing the results as they come back."""

import dataclasses
from collections.abc import Iterator
from itertools import chain

from sqlalchemy import Connection

from bdt_course.classroom.course.files import write_folder
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.grade.workers import core_count, grade_locally, grade_on_cluster
from bdt_course.classroom.gradebook.reading import Record, read_records
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.gradebook.writing import Recorder
from bdt_course.classroom.release.loading import Loaded
from bdt_course.classroom.release.proving import REFERENCE, reference_submission, shortfall
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.errors import CourseError
from bdt_course.grading.pipeline import layered
from bdt_course.grading.result import Result
from bdt_course.grading.submission import Submission, read_submission


def grade_students(
    course: Course,
    gradebook: Gradebook,
    loaded: Loaded,
    students: list[str],
    feedback: Feedback,
    jobs: int | None,
    scheduler: str | None,
    sandboxed: bool,
) -> Iterator[Record]:
    assignment = dataclasses.replace(loaded.assignment, sandboxed=sandboxed, environment=course.environment())
    writer = _Writer(course, gradebook, loaded, students, feedback)
    if scheduler:
        return writer.write_all(grade_on_cluster(assignment, writer.submissions(), scheduler))
    return writer.write_all(grade_locally(assignment, writer.submissions(), min(jobs or core_count(), len(students))))


class _Writer:
    """Reads submissions for the workers, and is the one writer of their results."""

    def __init__(
        self, course: Course, gradebook: Gradebook, loaded: Loaded, students: list[str], feedback: Feedback
    ) -> None:
        self._course, self._gradebook, self._loaded, self._students = course, gradebook, loaded, students
        self._assignment, self._feedback = loaded.assignment, feedback
        self._recorder = Recorder(gradebook, loaded.assignment.name, loaded.assignment.rubrics)
        self._shared_files = course.support_files(loaded.assignment.name)
        self._reference = reference_submission(course, loaded.assignment)
        self._in_flight: dict[str, str] = {}

    def submissions(self) -> Iterator[Submission]:
        yield self._reference
        for student in self._students:
            folder = self._course.submitted(student, self._assignment.name)
            submission = read_submission(student, folder, self._course.limits)
            self._in_flight[student] = submission.digest()
            yield submission

    def write_all(self, batches: Iterator[list[Result]]) -> Iterator[Record]:
        """Results that are ready together share a transaction, since a commit waits for the disk."""
        for results in chain([self._until_proved(batches)], batches):
            with self._gradebook.begin() as database:
                records = [self._write(database, result) for result in results]
            yield from records

    def _until_proved(self, batches: Iterator[list[Result]]) -> list[Result]:
        """Nothing is written until the instructor's own notebook has earned full marks in this sandbox."""
        early: dict[str, Result] = {}
        while REFERENCE not in early:
            early |= {result.student: result for result in next(batches)}
        if reason := shortfall(early.pop(REFERENCE)):
            raise CourseError(f"Nothing was graded, because your own solution {reason}")
        self._recorder.withdraw(self._students)
        return list(early.values())

    def _write(self, database: Connection, result: Result) -> Record:
        course, name, student = self._course, self._assignment.name, result.student
        work = self._in_flight.pop(student)
        fingerprint = self._loaded.fingerprint(work)
        ours = {n: data for n, data in self._shared_files.items() if n not in self._assignment.student_owned}
        write_folder(course.autograded(student, name), {} if result.problem else layered(result.autograded, ours))
        self._recorder.record(database, result, fingerprint if result.final else "", work, self._loaded.grader)
        record = read_records(database, name, student)[student]
        self._feedback.write(record)
        return record
