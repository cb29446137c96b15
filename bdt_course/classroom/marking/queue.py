"""Which answers await a person, and who is looking at which, so that markers are sent to different ones."""

import json
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, and_, delete, insert, or_, select, update

from bdt_course.classroom.gradebook.reading import is_outdated
from bdt_course.classroom.gradebook.released import assignment_id
from bdt_course.classroom.gradebook.tables import ASSIGNMENT, CLAIMS, GRADE, NOTEBOOK, RECORDS, SUBMISSION
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.marking.questions import Question

# Long enough to read a proof, and short enough that a marker who has walked away holds nobody up for long.
CLAIM_SECONDS = 20 * 60


class Queue:
    """One marker's way through the class. A claim only steers others away: it never stops a save."""

    def __init__(self, gradebook: Gradebook, assignment: str, questions: list[Question], set_aside: set[str]) -> None:
        """``set_aside`` are submissions that count for nobody, such as a second copy of a team's work."""
        self._gradebook, self._me = gradebook, uuid.uuid4().hex
        self._questions = {question.cell_id: question for question in questions}
        self._assignment_id = assignment_id(gradebook, assignment)
        ours = and_(RECORDS.c.assignment == assignment, RECORDS.c.student == SUBMISSION.c.student_id)
        graded = GRADE.join(NOTEBOOK, GRADE.c.notebook_id == NOTEBOOK.c.id).join(
            SUBMISSION, NOTEBOOK.c.assignment_id == SUBMISSION.c.id
        )
        # Submissions have random ids, so this order is the same for every marker and says nothing of names.
        self._grades = (
            select(SUBMISSION.c.student_id)
            .select_from(graded.outerjoin(RECORDS, ours))
            .where(or_(RECORDS.c.problem.is_(None), RECORDS.c.problem == ""))
            .where(SUBMISSION.c.student_id.not_in(set_aside))
            .order_by(SUBMISSION.c.id)
        )

    def students(self, question: Question) -> list[str]:
        """Everyone whose answer can be shown, in the order of marking."""
        with self._gradebook.connect() as database:
            return list(database.scalars(self._grades.where(GRADE.c.cell_id == question.cell_id)))

    def waiting(self) -> dict[Question, list[str]]:
        with self._gradebook.connect() as database:
            return self._waiting(database, list(self._questions))

    def claim_next(self, question: Question, after: str | None = None) -> str | None:
        """The next unmarked answer that nobody else has open, going round to the start if need be."""
        order = self.students(question)
        passed = set(order[: order.index(after) + 1] if after in order else ())
        with self._turn() as database:
            taken = set(database.scalars(select(CLAIMS.c.student).filter_by(cell=question.cell_id)))
            free = [s for s in self._waiting(database, [question.cell_id])[question] if s not in taken]
            student = min(free, key=passed.__contains__, default=None)
            if student is not None:
                self._claim(database, question, student)
        return student

    def claim(self, question: Question, student: str) -> bool:
        """Take a chosen answer. Returns whether another marker has it open too."""
        with self._turn() as database:
            shared = database.scalar(select(CLAIMS.c.marker).filter_by(cell=question.cell_id, student=student))
            self._claim(database, question, student)
        return shared is not None

    def leave(self) -> None:
        with self._turn():
            pass

    @contextmanager
    def _turn(self) -> Iterator[Connection]:
        """A transaction that other markers wait for, in which only their live claims remain."""
        with self._gradebook.begin() as database:
            database.execute(update(ASSIGNMENT).filter_by(id=self._assignment_id).values(name=ASSIGNMENT.c.name))
            database.execute(delete(CLAIMS).where(or_(CLAIMS.c.marker == self._me, CLAIMS.c.expires < time.time())))
            yield database

    def _claim(self, database: Connection, question: Question, student: str) -> None:
        claim = {"marker": self._me, "cell": question.cell_id, "student": student}
        database.execute(insert(CLAIMS), {**claim, "expires": time.time() + CLAIM_SECONDS})

    def _waiting(self, database: Connection, cells: list[str]) -> dict[Question, list[str]]:
        unmarked = and_(GRADE.c.auto_score.is_(None), GRADE.c.manual_score.is_(None))
        columns = (GRADE.c.cell_id, GRADE.c.manual_score, GRADE.c.needs_manual_grade, RECORDS.c.review)
        query = self._grades.add_columns(*columns, unmarked.label("unmarked"))
        waiting = defaultdict(list)
        for row in database.execute(query.where(GRADE.c.cell_id.in_(cells), or_(unmarked, GRADE.c.needs_manual_grade))):
            question = self._questions[row.cell_id]
            if row.unmarked or is_outdated(json.loads(row.review or "{}").get("/".join(question.place), {}), row):
                waiting[question].append(row.student_id)
        return waiting
