"""Collecting a download: whose LMS it is from, whether it is this assignment's, and who is not in it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePosixPath

from sqlalchemy import Connection, select

from bdt_course.classroom.collect.attempts import Collected, Collector
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.names import is_attempt_id, without_copy_number
from bdt_course.classroom.course.settings import course_zone
from bdt_course.classroom.gradebook.tables import ASSIGNMENT, RELEASED_NOTEBOOK, STUDENT
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.lms import PLAIN, SOURCES
from bdt_course.classroom.lms.common import WORK_SUFFIXES, Source, Upload
from bdt_course.classroom.lms.downloads import Entry, open_download
from bdt_course.classroom.roster.accounts import HandIn, read_hand_ins, team_accounts
from bdt_course.classroom.roster.matching import bears_name, in_doubt
from bdt_course.classroom.roster.people import People
from bdt_course.classroom.roster.teams import read_teams
from bdt_course.classroom.roster.transfers import join_work
from bdt_course.errors import CourseError


def collect(course: Course, gradebook: Gradebook, assignment: str, path: Path, *, force: bool = False) -> Collected:
    """With ``force``, this download counts even if it seems older, or seems to be another assignment's."""
    # An unknown zone is refused before the download is read.
    course_zone(course)
    if path.is_dir() and (course.root / course.layout.submitted_directory).is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course's own submissions. Name the download, or a folder with just that.")
    with gradebook.connect() as database:
        names, other_names = _notebook_names(database, assignment)
    with open_download(path) as entries:
        source, uploads = _recognize(entries, names, path.name)
        if not force:
            _refuse_other_assignment(uploads, assignment, names, other_names, path)
        collected = Collected(source, left_out=_unplaced(source, entries, uploads))
        accounts: dict[str, list[Upload]] = defaultdict(list)
        for upload in uploads:
            if not upload.fault:
                accounts[upload.handle].append(upload)
        if not accounts:
            raise CourseError(_why_nothing(path, assignment, collected))
        Collector(course, gradebook, assignment, collected, force).place_all(accounts)
    joined = join_work(course, gradebook)
    collected.unjoined = [why for (name, _), why in joined.unjoined.items() if name == assignment]
    with gradebook.connect() as database:
        now = {each.handle: each for each in read_hand_ins(database, assignment)}
        collected.missing = _missing(course, database, assignment)
        collected.remarks += _unknown_teams(source, People(database), now.values())
    collected.outcomes = [(now[each.handle], outcome) for each, outcome in collected.outcomes]
    return collected


def _why_nothing(path: Path, assignment: str, collected: Collected) -> str:
    if path.suffix.lower() == ".ipynb":
        return f"{path.name} does not say whose it is. Rename it for their login, as {assignment}-LOGIN.ipynb."
    example = f" For example, {' '.join(collected.left_out[0])}." if collected.left_out else ""
    return f"{path} holds no work that is named for a student.{example}"


def _unknown_teams(source: Source, people: People, hand_ins: Iterable[HandIn]) -> list[str]:
    """Work that is with a student by their id, but bears another name."""
    odd = [
        each.label
        for each in hand_ins
        if each.source == source.name and each.label and not each.people and (person := people.by_id.get(each.student))
        if person.name and not bears_name(each.label, [*person.spellings(), *person.aliases])
    ]
    if not odd or not source.where_teams_are:
        return []
    return [f"Some work bears a name that is not its account's, such as {odd[0]!r}. {source.where_teams_are}"]


def _missing(course: Course, database: Connection, assignment: str) -> list[str]:
    accounted = {
        *course.students_who_submitted(assignment),
        *in_doubt(People(database), read_hand_ins(database, assignment)),
        *(each for team in read_teams(course, database, assignment) if team.choices for each in team.members),
        *team_accounts(database),
    }
    return sorted(s for s in database.scalars(select(STUDENT.c.id)) if s not in accounted and not is_attempt_id(s))


def _notebook_names(database: Connection, assignment: str) -> tuple[set[str], set[str]]:
    """Those of this assignment and its notebooks, and those of the others."""
    rows = database.execute(
        select(ASSIGNMENT.c.name, RELEASED_NOTEBOOK.c.name).select_from(ASSIGNMENT.outerjoin(RELEASED_NOTEBOOK))
    )
    ours = {assignment}
    others: set[str] = set()
    for owner, notebook in rows:
        (ours if owner == assignment else others).add(notebook or owner)
    return ours, others - ours


def _recognize(entries: Sequence[Entry], names: Collection[str], download: str) -> tuple[Source, list[Upload]]:
    """The first LMS whose way of naming fits at least half of the work."""
    entries = [entry for entry in entries if entry.parts and not entry.escapes]
    work = {entry.path for entry in entries if entry.path.lower().endswith(WORK_SUFFIXES)}
    work = work or {entry.path for entry in entries}
    for lms in (each for each in SOURCES.values() if each is not PLAIN):
        uploads = lms.uploads(entries, names, download)
        if uploads and 2 * sum(each.entry.path in work for each in uploads) >= len(work):
            return lms, uploads
    return PLAIN, PLAIN.uploads(entries, names, download)


def _unplaced(source: Source, entries: Sequence[Entry], uploads: Sequence[Upload]) -> list[tuple[str, str]]:
    placed = {each.entry.path for each in uploads}
    unnamed = "is not work that is named for a student" if source is PLAIN else f"is not named as {source.title} would"
    return [(each.entry.path, each.fault) for each in uploads if each.fault] + [
        (entry.path, entry.fault or unnamed)
        for entry in entries
        if entry.path not in placed and not (entry.parts and source.is_its_own_file(entry))
    ]


def _refuse_other_assignment(
    uploads: Sequence[Upload], assignment: str, names: set[str], other_names: set[str], path: Path
) -> None:
    """It would replace everyone's work."""
    stems = Counter(without_copy_number(PurePosixPath(each.name).stem) for each in uploads)
    other = max(sorted(other_names), key=lambda name: stems[name], default="")
    students = len({each.handle for each in uploads})
    if other and 2 * stems[other] > students and stems[other] > sum(stems[name] for name in names):
        raise CourseError(f"Most files in {path} are named {other}, not {assignment}. If that is right, add --force.")
