"""Where a download names the authors, work goes under the first of them. So a change of team may move it."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bdt_course.classroom.course.files import copy_folder
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.reading import read_records
from bdt_course.classroom.gradebook.twins import copy_submission
from bdt_course.classroom.roster.accounts import HandIn, save_hand_ins
from bdt_course.classroom.roster.transfers import attempts_folder, next_attempt


def follow_teams(
    course: Course, database: Connection, before: Sequence[HandIn], outcomes: Sequence[tuple[HandIn, str]], force: bool
) -> None:
    """Work takes its marks and its earlier attempts along, and what it leaves behind binds nobody."""
    latest = {each.handle: each for each, outcome in outcomes if outcome != "older"}
    older = {each.handle: each for each, outcome in outcomes if outcome == "older"}
    by_work = {_work(each): each for each in latest.values()}
    times = {author: each.order for each in latest.values() for author in _authors(each)}
    changed, regrouped = [], set()
    for old in before:
        heir, own = by_work.get(_work(old)), latest.get(old.handle)
        if heir and old.handle not in _authors(heir) and not (own and _work(own) == _work(old)):
            _hand_over(course, database, old, heir)
            changed.append(heir)
            if own:
                # The attempts of a team that they have left must not stand in for late work of their own.
                own.earlier = [each for each in own.earlier if each.order > old.order]
                changed.append(own)
        if heir or any(each in times and (force or times[each] >= old.order) for each in _authors(old)):
            regrouped |= _authors(old)
    left = [older.get(each.handle, each) for each in before if each.handle in regrouped and each.handle not in latest]
    changed += [replace(each, people=each.people[:1], disowned=each.handle not in times) for each in left]
    save_hand_ins(database, {each.handle: each for each in changed}.values())


def _hand_over(course: Course, database: Connection, old: HandIn, heir: HandIn) -> None:
    name = old.assignment
    record = read_records(database, name, old.student).get(old.student)
    if record and not read_records(database, name, heir.student):
        copy_submission(database, name, record, heir.student)
    for each in old.earlier:
        folder = attempts_folder(course, old.student, name) / str(each.number)
        if folder.is_dir() and all(each.order != kept.order for kept in heir.earlier):
            copy_folder(folder, copy := next_attempt(course, heir.student, name))
            heir.earlier.append(replace(each, number=int(copy.name)))


def _work(hand_in: HandIn) -> tuple[int, str]:
    return hand_in.order, hand_in.digests[-1]


def _authors(hand_in: HandIn) -> set[str]:
    return {ids[0] for ids in hand_in.people}
