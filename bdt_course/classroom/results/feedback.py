"""Students' feedback pages, from their records in the gradebook.

A page ends with a seal: a digest of itself and of all that it was made from. One whose seal holds is not made again.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from bdt_course.classroom.course.files import remove, update_file, write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.library import package_files
from bdt_course.classroom.course.times import stamp_in
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.release.loading import Loaded
from bdt_course.classroom.results.lines import Line
from bdt_course.classroom.roster.teams import SECRET
from bdt_course.grading.assignment import ReleasedNotebook
from bdt_course.grading.result import Standing
from bdt_course.grading.submission import TIMESTAMP, Submission
from bdt_course.materials import PACKAGE

if TYPE_CHECKING:
    from bdt_course.classroom.results.right_answers import RightAnswers

# The doubts themselves may quote a hidden case.
_HELD = "The grader has a doubt about this mark, and has asked a person to look at it."
_ASK = "Please contact your instructor, who sees this note:"
_SEAL = b"\n<!-- seal "
_OURS, _WITH_ANSWERS = b"<title>Feedback for ", b'<details class="right"'
# Any other field of a record, a new one too, is taken to bear on its pages.
_NOT_ON_A_PAGE = {"id", "handed_in", "extension", "total", "unmarked", "outdated"}


class Feedback:
    def __init__(self, course: Course, loaded: Loaded) -> None:
        self._course, self._loaded, self._assignment = course, loaded, loaded.assignment

    def pages(self, record: Record) -> dict[str, bytes]:
        """One for each notebook, by name."""
        # Here and in ``_right``, so that pages which stand as they are load no templates, Markdown or numpy.
        from bdt_course.grading.feedback import feedback_page

        problem = f"{_ASK} {record.problem}" if record.problem else _HELD * bool(record.holds)
        standings = [] if problem else record.standings(self._assignment.rubrics)
        notes = [*filter(None, [record.lateness]), *record.notes]
        # An adjustment is to the whole assignment, so it is on one page only.
        adjustment, first = record.adjustment, self._assignment.notebooks[0]
        if adjustment:
            mark = record.after_penalty
            adjustment = replace(adjustment, points=adjustment.applied_to(mark) - mark)
        return {
            f"{book.name}.html": feedback_page(
                record.student,
                book,
                standings,
                notes,
                problem,
                record.penalties.get(book.name, 0.0),
                adjustment if book is first else None,
                self._answers(record, book, standings),
            ).encode()
            for book in self._assignment.notebooks
        }

    def write(self, record: Record) -> dict[str, bytes]:
        """Bring the pages up to date where nbgrader's ``release_feedback`` looks, and return them."""
        folder, origin = self._course.feedback(record.student, self._assignment.name), self._origin(record)
        pages = {name: _read(folder / name) for name in self._names}
        if not all(page == _sealed(page.rpartition(_SEAL)[0], origin) for page in pages.values()):
            pages = {name: _sealed(page, origin) for name, page in self.pages(record).items()}
            for name, page in pages.items():
                write_file(folder / name, page)
        # release_feedback matches a page to an attempt by this file.
        stamp = stamp_in(self._course.submitted(record.student, self._assignment.name))
        if stamp is not None:
            update_file(folder / TIMESTAMP, stamp)
        return pages

    def refresh(self, line: Line) -> dict[str, bytes]:
        """With the marks, comments and penalty as they are now. nbgrader's own pages, and stale work's, are left."""
        record = line.record
        if record is None:
            return {}
        held = record.lateness or record.problem or record.holds
        if record.fingerprint and (line.status != "needs_attention" or held):
            return self.write(record)
        if not record.answers_shown:
            self._remove_pages(line.student, _WITH_ANSWERS)
        return {}

    def refresh_class(self, lines: Sequence[Line]) -> None:
        for line in lines:
            self.refresh(line)
        self.remove_strays(lines)

    def remove_strays(self, lines: Sequence[Line]) -> None:
        """Pages under an id that gets no mark: a stand-in, a team's account, an attempt, or a student with no work."""
        with_work = {line.student for line in lines if line.submission}
        for student in set(self._course.students_with_feedback(self._assignment.name)) - with_work:
            self._remove_pages(student, _OURS)

    def _remove_pages(self, student: str, sign: bytes) -> None:
        """Anything that the instructor has put beside them stays."""
        folder = self._course.feedback(student, self._assignment.name)
        pages = [name for name in self._names if sign in _read(folder / name)]
        for name in pages:
            remove(folder / name)
        if pages and {path.name for path in folder.iterdir()} <= {TIMESTAMP, SECRET}:
            remove(folder)
            if not any(folder.parent.iterdir()):
                remove(folder.parent)

    def _answers(self, record: Record, book: ReleasedNotebook, standings: Sequence[Standing]) -> dict[str, Markup]:
        verdicts = {each.mark.name: each.mark.verdict for each in standings if each.mark.notebook == book.name}
        answers = {}
        for slot in book.slots:
            if slot.name in verdicts and slot.name in record.answers_shown:
                answers[slot.name] = self._right.as_judged(book, slot, verdicts[slot.name], record.login)
        return answers

    @cached_property
    def _right(self) -> "RightAnswers":
        from bdt_course.classroom.results.right_answers import RightAnswers

        return RightAnswers(self._course, self._assignment)

    @cached_property
    def _names(self) -> list[str]:
        return [f"{book.name}.html" for book in self._assignment.notebooks]

    def _origin(self, record: Record) -> bytes:
        fields = {name: value for name, value in vars(record).items() if name not in _NOT_ON_A_PAGE}
        marks = fields.pop("stored_marks")
        fields["grades"] = {place: record.grade_state(place) for place in record.grades}
        # The gradebook gives rows in no fixed order.
        ordered = [sorted(value.items()) if isinstance(value, dict) else value for value in fields.values()]
        answers = self._right.sources if record.answers_shown else {}
        return hashlib.sha256(f"{_program()} {self._loaded.version} {ordered} {answers} {marks}".encode()).digest()


@cache
def _program() -> str:
    """An upgrade may change how a page looks."""
    return Submission("", package_files(PACKAGE, ("classroom", "grading", "exercises", "theory"))).digest()


def _sealed(page: bytes, origin: bytes) -> bytes:
    return b"%s%s%s -->\n" % (page, _SEAL, hashlib.sha256(origin + page).hexdigest().encode())


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
