"""Canvas: the gradebook's CSV, and a group set's."""

import re
from collections.abc import Collection, Mapping, Sequence

from bdt_course.classroom.course.names import squashed
from bdt_course.classroom.lms.canvas_files import feedback_file, read_names
from bdt_course.classroom.lms.common import GradeColumn, Lms, Marks, Member, Upload, read_members
from bdt_course.classroom.lms.downloads import Entry
from bdt_course.classroom.lms.sheets import Sheet, cell_at, read_number
from bdt_course.grading.result import score_text

_POINTS = "Points Possible"


class Canvas(Lms):
    name, title = "canvas", "Canvas"
    id_kind = name
    own_headings = ("SIS User ID", "SIS Login ID", "Section", "canvas_user_id", "canvas_group_id")
    teams_share_feedback = marks_late_work = True
    where_teams_are = "If it is a group's, download the group set's CSV from People, then run: bdt roster FILE"
    how_to_upload = "In Canvas: Grades > Import for the marks, and the assignment's Re-Upload Submissions for the zip."

    def uploads(self, entries: Sequence[Entry], names: Collection[str], download: str) -> list[Upload]:
        return read_names(entries, names)

    def members(self, sheet: Sheet) -> list[Member] | None:
        user, login, number = sheet.column("ID"), sheet.column("SIS Login ID"), sheet.column("SIS User ID")
        named = sheet.column("Student", "LastName") is not None and sheet.column("Section") is not None
        if _lists_groups(sheet):
            user, login, number = map(sheet.column, ("canvas_user_id", "login_id", "user_id"))
        elif user is None or (login is None and number is None and not (named and _points_row(sheet))):
            return None
        members = read_members(sheet, {"canvas": user, "login": login, "number": number})
        students = [each for each in members if "canvas" in each.keys and each.name != "Student, Test"]
        for each in students:
            each.keys["canvas"] = f"canvas-{each.keys['canvas']}"
        return students

    def columns(self, sheet: Sheet) -> list[GradeColumn]:
        points = _points_row(sheet) or [""] * len(sheet.header)
        return [
            GradeColumn(heading, found[1], read_number(points[place]), place)
            for place, heading in enumerate(sheet.header)
            if (found := re.fullmatch(r"(.+) \(\d+\)", heading))
        ]

    def table(self, marks: Marks) -> list[list[str]]:
        column = marks.column()
        section = marks.sheet.column("Section") if marks.sheet else None
        # Canvas takes this row for the assignment's maximum, so an existing one is left as it is.
        out_of = marks.points if column.place is None else column.out_of
        rows = [["Student", "ID", "Section", column.heading]]
        rows += [[f"    {_POINTS}", "", "", score_text(out_of)]] if out_of is not None else []
        for student, handle, name, cells in marks.students("canvas"):
            if (user := handle.removeprefix("canvas-")).isdigit():
                excused = bool(cells) and cell_at(cells, column.place).upper() == "EX"
                mark = marks.excuse(student, "EX") if excused else marks.give(student, column, cells)
                if mark is not None:
                    rows.append([name, user, cell_at(cells, section) if cells else "", mark])
        return rows

    def sheet_for(self, sheets: Sequence[Sheet], handles: Collection[str]) -> Sheet | None:
        return next((sheet for sheet in sheets if not _lists_groups(sheet)), None)

    def sheet_kind(self, sheet: Sheet) -> str:
        """A course may have several group sets."""
        place = sheet.column("canvas_group_id")
        groups = [cell_at(cells, place) for _, cells in sheet.rows]
        return f"groups {min(filter(None, groups), default='')[:100]}" if _lists_groups(sheet) else ""

    def feedback_files(self, prefix: str, shown_as: str, pages: Mapping[str, bytes]) -> dict[str, bytes]:
        return feedback_file(prefix, shown_as, pages)


def _lists_groups(sheet: Sheet) -> bool:
    return sheet.column("canvas_user_id") is not None


def _points_row(sheet: Sheet) -> list[str] | None:
    return next((cells for _, cells in sheet.rows[:3] if squashed(_POINTS) in map(squashed, cells)), None)
