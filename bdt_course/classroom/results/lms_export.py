"""The files that an LMS imports: the marks, and a zip of feedback pages. Only a final mark is ever in either."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from bdt_course.classroom.course.files import remove, replacing, write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.rows import replace_rows
from bdt_course.classroom.gradebook.tables import COLUMNS
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms.common import Lms
from bdt_course.classroom.release.loading import Loaded
from bdt_course.classroom.results.class_marks import ClassMarks
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.classroom.results.lines import Line
from bdt_course.classroom.results.plain_csv import csv_text
from bdt_course.errors import CourseError


@dataclass
class Exported:
    """``blank`` has, for each student whose mark is not in the file, the reason.

    ``kept`` has, for some of them, the mark that the class list shows.
    """

    lines: list[Line]
    table: Path
    archive: Path | None
    given: int
    blank: dict[str, str]
    kept: dict[str, str]
    remarks: list[str]


def export_for(
    course: Course,
    gradebook: Gradebook,
    loaded: Loaded,
    lms: Lms,
    output: Path | None = None,
    *,
    column: str | None = None,
    scale: bool = True,
) -> Exported:
    table = _table_path(course, f"{loaded.assignment.name}-{lms.name}.csv", output)
    lines = class_table(course, gradebook, loaded)
    if all(line.status == "missing" for line in lines):
        name = loaded.assignment.name
        raise CourseError(f"No work has been collected for {name}. Run: bdt collect {name} ZIP_OR_DIR")
    with gradebook.connect() as database:
        marks = ClassMarks(database, lms, loaded, lines, column, scale)
    text = csv_text(lms.table(marks), quote_all=lms.quote_all)
    archive = table.with_name(f"{table.stem}-feedback.zip")
    zipped = _write_pages(course, loaded, lms, lines, marks, archive)
    write_file(table, text.encode())
    if column:
        with gradebook.begin() as database:
            replace_rows(database, COLUMNS, [{"assignment": loaded.assignment.name, "title": column}])
    blank = {
        line.student: _why_blank(line, lms)
        for line in lines
        if line.student not in marks.reached and line.student not in marks.excused
    }
    return Exported(
        lines,
        table,
        archive if zipped else None,
        len(marks.reached),
        blank,
        marks.kept,
        [*dict.fromkeys(marks.remarks)],
    )


def _table_path(course: Course, name: str, output: Path | None) -> Path:
    if output is None or output.is_dir():
        return (output or course.root / "export") / name
    return output.with_suffix(".csv") if output.suffix.lower() == ".zip" else output


def _write_pages(course: Course, loaded: Loaded, lms: Lms, lines: list[Line], marks: ClassMarks, archive: Path) -> bool:
    """Refresh every page. Each goes in the zip under the name that the LMS gave that student's or their team's work."""
    told: dict[str, set[str]] = {}
    unsent, feedback = defaultdict(list), Feedback(course, loaded)
    feedback.remove_strays(lines)
    with replacing(archive) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as zipped:

        def send(prefix: str, shown_as: str, pages: dict[str, bytes]) -> bool:
            named = {f"{name.removesuffix('.html')}-feedback.html": page for name, page in pages.items()}
            files = lms.feedback_files(prefix, shown_as, named) if prefix else {}
            for path, data in files.items():
                zipped.writestr(path, data)
            return bool(files)

        for line in lines:
            pages = feedback.refresh(line)
            if not (pages and line.record and lms.takes_feedback_files and line.student in marks.reached):
                continue
            own = marks.hand_ins.get(line.student)
            teams = marks.hand_ins.get(line.submission, own)
            # The LMS may still have a team that the instructor has broken up.
            shared = teams and (teams.is_team or ((line.team or teams.people) and lms.teams_share_feedback))
            if teams and shared and line.submission not in told:
                # All the members see this page, so it has nobody's own adjustment.
                record = replace(line.record, student=", ".join(line.team) or line.student, adjustment=None)
                sent = send(teams.prefix, teams.shown_as, feedback.pages(record))
                told[line.submission] = {teams.student, *map(marks.member, teams.people)} if sent else set()
            if shared and line.student in told[line.submission]:
                reason = "has an adjustment, which the team's page does not show" if line.record.adjustment else ""
            elif own and not (shared and own is teams):
                reason = "" if send(own.prefix, own.shown_as, pages) else "uploaded no file that can carry feedback"
            else:
                sent = send(marks.prefixes.get(line.student, ""), "", pages)
                reason = "" if sent else f"has no work in {lms.title} to which feedback can be attached"
            if reason:
                unsent[reason].append(line.student)
        written = bool(zipped.namelist())
    for reason, students in unsent.items():
        folder = course.feedback("STUDENT", loaded.assignment.name)
        marks.remarks.append(f"Send {folder} yourself to each student who {reason}: {', '.join(students)}.")
    # A zip from an earlier export must not be left beside newer marks.
    if not written:
        remove(archive)
    return written


def _why_blank(line: Line, lms: Lms) -> str:
    if line.status == "graded":
        return f"The roster does not say who this is in {lms.title}. Use bdt roster or bdt link."
    if line.status == "needs_marking" and line.record:
        return f"Still to be marked: {', '.join(dict.fromkeys(line.record.unmarked + line.record.outdated))}."
    return " ".join(line.notes)
