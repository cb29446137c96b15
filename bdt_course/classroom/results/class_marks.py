"""The class's marks, in the terms of one LMS: its ids, its column and its maximum."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from sqlalchemy import Connection, select

from bdt_course.classroom.course.names import squashed
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.gradebook.tables import COLUMNS
from bdt_course.classroom.lms.common import GradeColumn, Listed, Lms
from bdt_course.classroom.lms.sheets import cell_at
from bdt_course.classroom.release.loading import Loaded
from bdt_course.classroom.results.lines import Line
from bdt_course.classroom.roster.accounts import current, read_hand_ins
from bdt_course.classroom.roster.matching import bears_name
from bdt_course.classroom.roster.people import People
from bdt_course.classroom.roster.team_lists import member_ids, stored_sheets
from bdt_course.classroom.roster.teams import member_id
from bdt_course.errors import CourseError
from bdt_course.exercises.logins import normal_login
from bdt_course.grading.result import score_text

_NO_MARK = {squashed(each) for each in ("", "-", "N/A", "Needs Grading", "In Progress")}


class ClassMarks:
    """The class's marks, as an LMS's module asks for them. ``remarks`` are for the instructor."""

    def __init__(
        self, database: Connection, lms: Lms, loaded: Loaded, lines: Sequence[Line], column: str | None, scale: bool
    ) -> None:
        self._lms, self._assignment, self._asked, self._scale = lms, loaded.assignment.name, column, scale
        self._lines, self._people = {line.student: line for line in lines}, People(database)
        ours = [each for each in read_hand_ins(database) if each.source == lms.name]
        self._accounts = current(ours)
        self.hand_ins = current(each for each in ours if each.assignment == self._assignment)
        self._by_handle = {each.handle: each for each in self.hand_ins.values() if not each.is_team}
        self.sheet = lms.sheet_for(stored_sheets(database, lms), {each.listed_as for each in self.hand_ins.values()})
        self._remembered = database.scalar(select(COLUMNS.c.title).filter_by(assignment=self._assignment))
        self.points = loaded.points
        self._scaled: dict[str, str] = {}
        self.remarks: list[str] = []
        self.reached: set[str] = set()
        self.excused: set[str] = set()
        self.kept: dict[str, str] = {}
        self.prefixes: dict[str, str] = {}

    def column(self, new_heading: str = "{}") -> GradeColumn:
        """The one with the assignment's name. Never a guess, which could overwrite another assignment's marks."""
        columns = self._lms.columns(self.sheet) if self.sheet else []
        titles = [each.title for each in self.hand_ins.values() if each.title][-1:]
        chosen = self._asked or self._remembered
        names = [chosen] if chosen else [*titles, self._assignment, self._assignment.lstrip("0123456789")]
        for name in filter(squashed, names):
            fits = [each for each in columns if name == each.heading]
            fits = fits or [each for each in columns if squashed(name) == squashed(each.title)]
            if len(fits) > 1:
                raise CourseError(f"{' and '.join(repr(c.heading) for c in fits)} both fit. Pick one with --column.")
            if fits:
                return fits[0]
        others = ", ".join(repr(each.title) for each in columns)
        if self._asked and columns:
            raise CourseError(f"The class list has no column {self._asked!r}. It has: {others}.")
        self.remarks.append(
            f"{self._lms.title} will be offered a new column, {names[0]!r}. To fill one that it has, "
            + (f"add --column with one of: {others}." if columns else "first read its export: bdt roster FILE")
        )
        return GradeColumn(new_heading.format(names[0]), names[0])

    def students(self, kind: str) -> list[Listed]:
        """Everyone with an id of this kind, but for those who have left the LMS's list and handed in nothing."""
        members = (self._lms.members(self.sheet) or []) if self.sheet else []
        rows = {normal_login(each.keys[kind]): each.cells for each in members if kind in each.keys}
        listed = []
        for student, line in self._lines.items():
            person, account = self._people.by_id.get(student), self._accounts.get(student)
            key = person.key(kind) if person else ""
            if account and not key and kind == self._lms.name:
                key = account.handle
            elif account and not key and kind == "login" and self._lms.handle_is_id:
                key = account.prefix
            cells = rows.get(normal_login(key), [])
            if key and (cells or not members or line.status != "missing"):
                listed.append(Listed(student, key, line.name or (account.label if account else student), cells))
        return listed

    def behind(self, handle: str, names: Sequence[str]) -> str | None:
        """The student with this account. ``names`` are what the LMS's list calls them."""
        hand_in = self._by_handle.get(handle)
        if hand_in and bears_name(hand_in.label, names) and self.hand_ins[hand_in.student] is hand_in:
            return hand_in.student
        student = self._people.known_as(handle)
        return None if student in self.hand_ins else student

    def teammate(self, handle: str, names: Sequence[str]) -> str:
        """The student with this handle in a list of teams."""
        own = self._by_handle.get(handle)
        if own and (own.people or bears_name(own.label, names)):
            return own.student
        return self.member(member_ids(self._lms, handle))

    def member(self, ids: Sequence[str]) -> str:
        return member_id(self._people, ids)

    def give(self, student: str | None, column: GradeColumn, cells: list[str]) -> str | None:
        """The cell to import. None leaves the row out, since a blank could erase a mark that was typed in the LMS."""
        line = self._lines.get(student or "")
        if student is None or line is None or line.status != "graded" or line.score is None:
            if student and cells and squashed(shown := cell_at(cells, column.place)) not in _NO_MARK:
                self.kept[student] = shown
            return None
        self.reached.add(student)
        score, out_of = line.score, column.out_of
        if out_of is None:
            self.remarks.append(f"The maximum in the LMS is not known. The marks are out of {score_text(self.points)}.")
        elif out_of and self.points and out_of != self.points:
            sizes = f"The assignment is out of {score_text(self.points)} here and {score_text(out_of)} in the LMS"
            self.remarks.append(f"{sizes}, so marks were scaled, to two decimals." if self._scale else f"{sizes}.")
            if self._scale:
                exact = Decimal(score_text(score * out_of / self.points))
                score = float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))
                self._scaled[student] = f"That is {score_text(score)} of {score_text(out_of)} in {self._lms.title}."
        if out_of and round(score, 6) > out_of:
            self.remarks.append(f"{student} has more than the maximum, which {self._lms.title} may cut or refuse.")
        return score_text(score)

    def excuse(self, student: str, cell: str) -> str:
        self.excused.add(student)
        self.remarks.append(f"{student} is excused in {self._lms.title}, and stays so.")
        return cell

    def summary(self, student: str) -> list[str]:
        """Feedback as lines of text, for an LMS that takes no pages."""
        line = self._lines[student]
        assert line.score is not None
        text = [f"{score_text(line.score)} of {score_text(line.max_score)} points."]
        record = line.record or Record(student)
        text += [self._scaled.get(student, ""), record.lateness, record.adjustment.text if record.adjustment else ""]
        for each in record.standings():
            verdict = each.mark.verdict
            text.append(f"{each.mark.title}: {score_text(each.score or 0)} of {score_text(each.mark.points)}.")
            text += [*(verdict.hints if verdict else ()), *each.comments]
        return list(filter(None, text))
