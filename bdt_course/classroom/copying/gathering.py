"""All that a comparison reads."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from bdt_course.classroom.copying.earlier import earlier_records, earlier_terms
from bdt_course.classroom.copying.variants import PUBLIC, add_clues
from bdt_course.classroom.copying.works import Cells, Origin, Work, library_work, own_files, reference_work
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.release.loading import Loaded
from bdt_course.errors import CourseError
from bdt_course.exercises.storing import loads

# By its id in ``submitted/``, each submission that counts, with its authors.
Submissions = Mapping[str, tuple[Sequence[str], Record]]


class Gathered:
    """``remarks`` say what could not be compared. A folder that is ``named`` must be readable."""

    def __init__(self, course: Course, loaded: Loaded, submissions: Submissions, named: Sequence[Path] = ()) -> None:
        self._course = course
        self._submissions = {work: each for work, each in submissions.items() if each[1].stored_marks != "[]"}
        self.cells, self.remarks = Cells(loaded.assignment), list[str]()
        if unread := len(submissions) - len(self._submissions):
            self.remarks.append(
                f"Work that bdt grade has not graded was not compared ({unread} of {len(submissions)})."
            )
        self.terms: dict[str, list[tuple[str, str, str]]] = {}
        for term, folder in earlier_terms(course, named).items():
            try:
                self.terms[term] = earlier_records(folder, self.cells)
            except CourseError as error:
                reason = str(error).partition(". ")[0].rstrip(".")
                remark = f"The earlier term in {folder} could not be compared: {reason}."
                if folder in [each.resolve() for each in named]:
                    raise CourseError(remark) from None
                self.remarks.append(remark)

    def works(self) -> list[Work]:
        """The class's, then the earlier terms', then the published ones."""
        works, assignment = [], self.cells.assignment
        for name, (authors, record) in self._submissions.items():
            works.append(work := self._work("class", authors, record.login, record.stored_marks))
            for file, text in own_files(self._course.submitted(name, assignment.name), assignment).items():
                work.answers[file] = [self.cells.text(file, text)]
        for term, rows in self.terms.items():
            works += [self._work("earlier", [student], login, marks, term) for student, login, marks in rows]
        return [*(work for work in works if work.answers), self._reference, library_work(self.cells)]

    def _work(self, origin: Origin, authors: Sequence[str], login: str, stored: str, term: str = "") -> Work:
        work = self.cells.work(origin, authors, marks := loads(stored), term)
        if key := self.cells.assignment.key:
            add_clues(work, login, marks, key)
        return work

    @cached_property
    def _reference(self) -> Work:
        work = reference_work(self._course, self.cells)
        work.holds = {f"{cell} on {PUBLIC}" for cell in self.cells.varied}
        return work
