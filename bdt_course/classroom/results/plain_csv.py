"""The class's marks as a plain table."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from bdt_course.classroom.copying.remembering import similar_to
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.loading import Loaded
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.classroom.results.lines import Line, submissions_in
from bdt_course.grading.result import score_text


def export_plain(course: Course, gradebook: Gradebook, loaded: Loaded) -> str:
    """Also refreshes the feedback pages, so that they say what the table says."""
    lines = class_table(course, gradebook, loaded)
    Feedback(course, loaded).refresh_class(lines)
    return plain_csv(course, loaded, lines)


def plain_csv(course: Course, loaded: Loaded, lines: Sequence[Line]) -> str:
    similar = similar_to(course, loaded, submissions_in(lines))
    rows = [["student", "status", "score", "max_score", "note", "name", "email", "late_penalty", "similar_to"]]
    for line in lines:
        score = penalty = ""
        if line.score is not None:
            score = score_text(line.score)
            penalty = score_text(sum(line.record.penalties.values())) if line.record else ""
        mark = [line.student, line.status, score, score_text(line.max_score), " ".join(line.notes)]
        rows.append([*mark, line.name, line.email, penalty, "; ".join(similar.get(line.student, []))])
    return csv_text(rows)


def csv_text(rows: Iterable[Sequence[str]], *, quote_all: bool = False) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([as_cell(cell).replace("\r", " ") for cell in row] for row in rows)
    return buffer.getvalue()


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula. A dash alone, or a negative number, is none."""
    formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if formula and not re.fullmatch(r"-[\d.]*", text) else text
