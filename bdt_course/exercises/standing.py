"""What a chapter's last cell calls: ``where_i_stand``."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from bdt_course.exercises.card import AMBER, GREEN, GREY, RED, box_html, points_text, prose_html
from bdt_course.exercises.leftovers import MISSING, watch_cells
from bdt_course.exercises.logins import ANSWER_WITHOUT_LOGIN, normal_login
from bdt_course.exercises.outline import Entry
from bdt_course.exercises.saved_notebook import Saved, find_saved
from bdt_course.exercises.session import check_among, current_session

__all__ = ["where_i_stand"]

PASSED, PART_PASSED, NOT_PASSED = "passed", "part passed", "not passed"
AT_GRADING, NOT_STARTED, NOT_CHECKED, UNSEEN = "to be judged at grading", "not started", "not checked", "cannot be seen"
NOT_AS_SAVED = "may differ at grading"
_RUN_AFRESH = (
    "The saved file is what gets graded, and it is not what has run here. A cell has been edited, copied, deleted or "
    "run out of order, or you have not saved. Save, and choose Kernel → Restart Kernel and Run All Cells."
)
_MARKS = {PASSED: ("✓", GREEN), PART_PASSED: ("◐", AMBER), NOT_PASSED: ("✗", RED), AT_GRADING: ("●", GREY)}
_CELL = "padding:.2em 1.2em .2em 0;text-align:left;vertical-align:top;border:0;max-width:none"


@dataclass(frozen=True)
class Row:
    """``score`` is None where nothing has been judged."""

    entry: Entry
    state: str
    score: float | None = None
    remark: str = ""

    @property
    def words(self) -> str:
        return f"{self.state}: {self.remark}" if self.remark else self.state

    @property
    def marks(self) -> str:
        return f"{'?' if self.score is None else format(self.score, 'g')} of {self.entry.points:g}"


@dataclass(frozen=True, repr=False)
class Standing:
    rows: list[Row]
    notes: list[str]

    @property
    def total(self) -> str:
        earned = sum(row.score or 0 for row in self.rows)
        text = f"{earned:g} of {points_text(sum(row.entry.points for row in self.rows))} so far"
        waiting = sum(row.entry.points for row in self.rows if row.state == AT_GRADING)
        return f"{text}, and up to {waiting:g} more {AT_GRADING}" if waiting else text

    def __repr__(self) -> str:
        rows = [f"{row.entry.title} ({row.marks}): {row.words}" for row in self.rows]
        return "\n".join([self.total, *rows, *self.notes])

    def _repr_html_(self) -> str:
        rows = "".join(map(_row_html, self.rows))
        table = f'<table style="margin:.5em 0;font-size:1em;table-layout:auto;color:inherit">{rows}</table>'
        notes = "".join(f'<div style="margin:.25em 0">{prose_html(note)}</div>' for note in self.notes)
        return box_html(f"<strong>{self.total}</strong>{table}{notes}")


def _row_html(row: Row) -> str:
    mark, colour = _MARKS.get(row.state, ("○", GREY))
    state = f'<span aria-hidden="true" style="color:{colour}">{mark}</span> {escape(row.words)}'
    cells = [escape(row.entry.title), f'<span style="white-space:nowrap">{row.marks}</span>', state]
    return '<tr style="background:none">' + "".join(f'<td style="{_CELL}">{cell}</td>' for cell in cells) + "</tr>"


def where_i_stand() -> Standing | None:
    """Every exercise of the chapter, with its state and the points so far. During grading it does nothing."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return None
    session, names = current_session(), sys._getframe(1).f_globals
    saved = find_saved(session.folder, session.chapter)
    rows = [
        _written_row(entry, saved.answer(name, entry))
        if entry.written
        else _as_saved(_checked_row(name, entry, names), name, saved)
        for name, entry in session.entries.items()
    ]
    notes = ["The grader runs the notebook afresh, and tries your functions on other cases of the same kinds."]
    notes = [_RUN_AFRESH] * any(row.state == NOT_AS_SAVED for row in rows) + notes
    return Standing(rows, notes + [saved.note] * any(row.entry.written for row in rows))


def _written_row(entry: Entry, answer: str | None) -> Row:
    if answer is None:
        return Row(entry, UNSEEN, remark="look at it yourself")
    return Row(entry, NOT_STARTED, 0) if answer.split() in ([], entry.stub.split()) else Row(entry, AT_GRADING)


def _as_saved(row: Row, name: str, saved: Saved) -> Row:
    if row.state == NOT_CHECKED:
        return row
    names = [name, "login"] if current_session().question(name).givens else [name]
    if not (other := saved.out_of_step(names, watch_cells().sources)):
        return row
    return replace(row, state=NOT_AS_SAVED, score=None, remark=f"the saved file does not set {other} as it was run")


def _checked_row(name: str, entry: Entry, names: Mapping[str, Any]) -> Row:
    """As in the grader, the last check counts, and an answer that has had none is judged as it is now."""
    value, login = names.get(name, MISSING), names.get("login")
    if watch_cells().why_left_over(name, value):
        return Row(entry, NOT_CHECKED, remark="its cell failed, or no longer defines it")
    last = current_session().checked.get(name)
    if last is None and value is MISSING:
        return Row(entry, NOT_CHECKED, remark="run its cells")
    if last and (last.value is not value or last.login not in ("", normal_login(login))):
        return Row(entry, NOT_CHECKED, remark="it has changed, so run its check again")
    card = last.card if last else check_among(names, name, value, login)
    verdict, remark = card.verdict, "your login has changed" * bool(card.warning)
    if verdict.state == "well formed":
        return Row(entry, AT_GRADING, remark=remark)
    if verdict.state == "not checked":
        return Row(entry, AT_GRADING, remark="a part is missing or in the wrong form, as its card says")
    if verdict.state == "not started":
        return Row(entry, NOT_STARTED, 0, "type your login first" * (verdict.message == ANSWER_WITHOUT_LOGIN))
    return Row(entry, PASSED if verdict.full else PART_PASSED if verdict.score else NOT_PASSED, verdict.score, remark)
