"""Reading an answer with its mark, and saving a new mark only if neither has changed meanwhile."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select, update

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import is_attempt_id
from bdt_course.classroom.gradebook.markings import Marking, Rubric
from bdt_course.classroom.gradebook.reading import read_records
from bdt_course.classroom.gradebook.tables import (
    CELL,
    COMMENT,
    GRADE,
    GRADE_CELL,
    NOTEBOOK,
    STUDENT,
    SUBMISSION,
    TASK_CELL,
)
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.gradebook.twins import same_answer
from bdt_course.classroom.marking.questions import Models, Question, read_questions
from bdt_course.classroom.marking.queue import Queue
from bdt_course.classroom.marking.work import Work, read_work
from bdt_course.classroom.release.loading import load_assignment
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.counted import Counted
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.classroom.results.lines import Line
from bdt_course.errors import CourseError
from bdt_course.exercises.key import WrittenQuestion, read_key
from bdt_course.grading.markup import as_text
from bdt_course.grading.notebook_file import Cell
from bdt_course.materials import key_path


@dataclass(frozen=True)
class Sheet:
    """One student's answer as a marker is shown it. ``score`` is the one that a person gave.

    ``was_out_of`` is set if that mark could not follow a change of weights. ``given`` has the student's own numbers.
    """

    question: Question
    student: str
    work: Work
    automatic: float | None
    score: float | None
    extra_credit: float
    comment: str
    ticked: list[str]
    outdated: bool
    counts: float | None
    was_out_of: float | None
    given: dict[str, Any]
    model: list[Cell]

    @property
    def mark(self) -> tuple[float | None, str, list[str]]:
        return self.score, self.comment, self.ticked


class Changed(CourseError):
    """Nothing was saved, because the sheet no longer shows how things stand. ``now`` does."""

    def __init__(self, message: str, now: Sheet) -> None:
        super().__init__(message)
        self.now = now


class Desk:
    """One person's marking of one assignment. It takes no lock on the course, so grading can go on beside it."""

    def __init__(self, course: Course, gradebook: Gradebook, name: str) -> None:
        self.course, self.name, self.gradebook = course, name, gradebook
        self._loaded = load_assignment(course, gradebook, name)
        self.questions = read_questions(course, gradebook, self._loaded.assignment)
        self._models = Models(self._loaded.assignment.key)
        self._key_time = 0
        self._written: dict[str, WrittenQuestion] = {}
        with self.gradebook.connect() as database:
            counted = Counted(course, database, name)
            attempts = set(filter(is_attempt_id, database.scalars(select(STUDENT.c.id))))
        self.queue = Queue(gradebook, name, self.questions, (counted.submitted | attempts) - set(counted.to_grade))
        self._twins = {work: attempt.id for work, attempt in counted.on_time.items()}
        self._twins |= {attempt: work for work, attempt in self._twins.items()}
        if not any(map(self.queue.students, self.questions)):
            raise CourseError(f"No submission to {name} has been graded yet. Run: bdt grade {name}")

    def sheet(self, question: Question, student: str) -> Sheet:
        with self.gradebook.connect() as database:
            return self._sheet(database, question, student)

    def class_table(self) -> list[Line]:
        return class_table(self.course, self.gradebook, self._loaded)

    def save(self, shown: Sheet, points: float, comment: str = "", ticked: Sequence[str] = ()) -> None:
        question, comment = shown.question, as_text(comment).strip()
        # A rubric of thirds adds up to the maximum only nearly.
        points = question.slot.points if math.isclose(points, question.slot.points) else points
        if not 0 <= points <= question.slot.points:
            raise CourseError(f"Not saved: the points must be from 0 to {question.slot.points:g}.")
        if comment and question.commented is None:
            raise CourseError("Not saved: this test has no answer cell, so nbgrader has no place for a comment.")
        with self.gradebook.begin() as database:
            grade = self._lock_grade(database, shown)
            self._refuse_if_changed(database, shown)
            # To agree with a test is not to overrule it: the mark should still follow a fix to that test.
            score = None if question.automatic and points == shown.automatic else points
            marking = Marking.ticked(points, question.slot.points, question.rubric, ticked)
            values = {"manual_score": score, "needs_manual_grade": False}
            twin = self._twins.get(shown.student)
            alike = same_answer(database, self.name, shown.student, twin, question.place) if twin else []
            for each in (grade, *alike):
                database.execute(update(GRADE).filter_by(id=each.id).values(values))
                where = (COMMENT.c.notebook_id == each.notebook_id, self._is_comment_on(question))
                database.execute(update(COMMENT).where(*where).values(manual_comment=comment or None))
                marking.store(database, each.id, points)

    def update_feedback(self, student: str) -> None:
        """Bring the late penalty, which depends on the mark, and then each author's page up to date."""
        for line in class_table(self.course, self.gradebook, self._loaded, student):
            Feedback(self.course, self._loaded).refresh(line)

    def comments(self, question: Question) -> list[str]:
        """The paragraphs that any marker has written on this question, the commonest first."""
        with self.gradebook.connect() as database:
            written = database.scalars(select(COMMENT.c.manual_comment).where(self._is_comment_on(question))).all()
        used = Counter(part.strip() for text in written for part in (text or "").split("\n\n"))
        return [text for text, _ in used.most_common() if text]

    def _sheet(self, database: Connection, question: Question, student: str) -> Sheet:
        record = read_records(database, self.name, student).get(student)
        if record is None or record.problem or question.place not in record.grades:
            raise CourseError(f"This submission is being graded again, or could not be. See: bdt grade {self.name}")
        grade, work = record.grades[question.place], read_work(self.course, self.name, question, record)
        marking = Marking.behind(grade)
        given = self._models.numbers(question, work.verdict, record.login)
        return Sheet(
            question,
            student,
            work,
            automatic=grade.auto_score,
            score=grade.manual_score,
            extra_credit=grade.extra_credit or 0.0,
            comment=record.comments.get((question.book.name, question.commented or ""), ""),
            ticked=[item.text for item in marking.items_under(question.rubric) if item.met] if marking else [],
            outdated=record.is_outdated(question.place),
            counts=record.score(*question.place),
            was_out_of=marking.out_of if marking and record.is_outdated(question.place) else None,
            given=given,
            model=self._models.answer(question, given),
        )

    def _lock_grade(self, database: Connection, shown: Sheet) -> Row:
        """For work that nbgrader graded, which has no record of ours to lock."""
        notebooks = select(NOTEBOOK.c.id).join(SUBMISSION, NOTEBOOK.c.assignment_id == SUBMISSION.c.id)
        where = (
            GRADE.c.cell_id == shown.question.cell_id,
            GRADE.c.notebook_id.in_(notebooks.where(SUBMISSION.c.student_id == shown.student)),
        )
        if (grade := database.execute(select(GRADE).where(*where).with_for_update()).first()) is None:
            raise CourseError("Not saved: this submission is no longer in the gradebook.")
        return grade

    def _refuse_if_changed(self, database: Connection, shown: Sheet) -> None:
        question = shown.question
        worth = [database.scalar(select(t.c.max_score).filter_by(id=question.cell_id)) for t in (GRADE_CELL, TASK_CELL)]
        if question.slot.points not in worth or question.rubric != self._released_rubric(question):
            raise CourseError("Not saved: this question's points have changed. Stop bdt mark and start it again.")
        now = self._sheet(database, question, shown.student)
        if (now.work.version, now.automatic) != (shown.work.version, shown.automatic):
            raise Changed("Not saved: a regrade has replaced this answer. Here is the new one.", now)
        if now.mark != shown.mark:
            raise Changed("Not saved: someone else has just marked this answer. Their mark is shown with it.", now)

    def _released_rubric(self, question: Question) -> Rubric:
        if question.rubric and (path := key_path(self.course.root, self.name)).stat().st_mtime_ns != self._key_time:
            self._key_time, self._written = path.stat().st_mtime_ns, read_key(path).written
        return question.rubric and self._written[question.slot.name].rubric

    def _is_comment_on(self, question: Question) -> ColumnElement[bool]:
        notebook = select(CELL.c.notebook_id).filter_by(id=question.cell_id).correlate(None).scalar_subquery()
        return COMMENT.c.cell_id.in_(select(CELL.c.id).filter_by(notebook_id=notebook, name=question.commented))
