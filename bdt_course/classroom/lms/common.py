"""What every LMS's module takes and gives."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar, NamedTuple, Protocol

from bdt_course.classroom.course.names import squashed
from bdt_course.classroom.lms.downloads import Entry
from bdt_course.classroom.lms.sheets import Sheet, cell_at

# Headings in a class list, in English and as Moodle translates them. Where several are there, the first is used.
HEADINGS = {
    "login": "login, username, user name, login id, netid, user, Anmeldename, Nom d'utilisateur, Nombre de usuario",
    "number": """student id, student number, student no, id number, sid, id, user id, matriculation number,
        Matrikelnummer, ID-Nummer, Numéro d'identification, Matricule, Número de ID""",
    "email": """email, email address, mail, student email, E-Mail-Adresse, Adresse de courriel, Dirección de correo,
        E-mailadres, Endereço de email""",
    "first": "first name, given name, forename, first, Vorname, Prénom, Nombre, Voornaam",
    "last": "last name, surname, family name, last, Nachname, Nom de famille, Nom, Apellido(s), Achternaam",
    "name": """full name, name, student name, student, Vollständiger Name, Nom complet, Nombre completo,
        Volledige naam, Nome completo""",
    "team": "group, group name, team, team name, Gruppe, Groupe, Grupo, Groep",
}
WORK_SUFFIXES = (".ipynb", ".zip")
_FOOTERS = ("total", "totals", "sum", "average", "mean", "count")


def headings(*kinds: str) -> list[str]:
    return [heading.strip() for kind in kinds for heading in HEADINGS[kind].split(",")]


@dataclass(frozen=True)
class Upload:
    """One file of a download. ``name`` is the student's own name for it, or empty for a receipt.

    An account's files with the same ``order`` are one attempt, and a higher one is later. ``fault`` is why the file
    can't be placed after all. The other fields are as in ``HandIn``.
    """

    entry: Entry
    handle: str
    label: str
    name: str
    order: int = 0
    clock: datetime | None = None
    late: bool = False
    prefix: str = ""
    title: str = ""
    fault: str = ""
    shown_as: str = ""
    people: Sequence[Sequence[str]] = ()
    section: str = ""
    serial: str = ""


@dataclass
class Member:
    """One row of a class list. ``keys`` are the person's ids, by kind: login, number, email, or an LMS's name.

    ``time`` and ``draft`` speak of their work, where the list is one assignment's.
    """

    line: int
    keys: dict[str, str]
    name: str = ""
    first: str = ""
    last: str = ""
    cells: list[str] = field(default_factory=list)
    alias: str = ""
    time: str = ""
    draft: bool = False
    team: str = ""


@dataclass(frozen=True)
class GradeColumn:
    """``place`` is None for a column that the class list does not have."""

    heading: str
    title: str
    out_of: float | None = None
    place: int | None = None


class Listed(NamedTuple):
    """A student as the LMS knows them. ``cells`` are their row of its class list, if they have one."""

    student: str
    key: str
    name: str
    cells: list[str]


class Marks(Protocol):
    """What an LMS's module may ask about the class, to fill in its table.

    ``remarks`` are for the instructor. ``prefixes`` takes where feedback goes for students who handed nothing in.
    """

    sheet: Sheet | None
    points: float
    remarks: list[str]
    prefixes: dict[str, str]

    def column(self, new_heading: str = "{}") -> GradeColumn: ...
    def students(self, kind: str) -> list[Listed]: ...
    def behind(self, handle: str, names: Sequence[str]) -> str | None: ...
    def teammate(self, handle: str, names: Sequence[str]) -> str: ...
    def give(self, student: str | None, column: GradeColumn, cells: list[str]) -> str | None: ...
    def excuse(self, student: str, cell: str) -> str: ...
    def summary(self, student: str) -> list[str]: ...


class Source(ABC):
    """Somewhere that work and class lists come from."""

    name: ClassVar[str]
    title: ClassVar[str]
    own_headings: ClassVar[Sequence[str]] = ()
    # Whether a person has the same handle in every assignment, and whether that handle is one of their ids.
    lasting_handles: ClassVar[bool] = True
    handle_is_id: ClassVar[bool] = False
    # The kind of id that its handles are, where its class list gives one for everybody.
    id_kind: ClassVar[str] = ""
    # Whether its download names every author of each submission.
    lists_authors: ClassVar[bool] = False
    marks_late_work: ClassVar[bool] = False
    where_times_are: ClassVar[str] = ""
    where_teams_are: ClassVar[str] = ""

    @abstractmethod
    def uploads(self, entries: Sequence[Entry], names: Collection[str], download: str) -> list[Upload]:
        """The files that it can place. ``names`` are those of the assignment and its notebooks."""

    def members(self, sheet: Sheet) -> list[Member] | None:
        """None if the list is not one of its own."""
        return None

    def is_its_own_file(self, entry: Entry) -> bool:
        return False


class Lms(Source):
    how_to_upload: ClassVar[str]
    quote_all: ClassVar[bool] = False
    takes_feedback_files: ClassVar[bool] = True
    # Whether feedback on one account's work is shown to its whole team.
    teams_share_feedback: ClassVar[bool] = False

    @abstractmethod
    def columns(self, sheet: Sheet) -> list[GradeColumn]: ...

    @abstractmethod
    def table(self, marks: Marks) -> list[list[str]]:
        """The file to import. Each student's cell comes from ``marks.give``, which may leave their row out."""

    def feedback_files(self, prefix: str, shown_as: str, pages: Mapping[str, bytes]) -> dict[str, bytes]:
        """What goes in the feedback zip for one account. Nothing, if the student could not open it."""
        return {f"{prefix}/{name}": page for name, page in pages.items()}

    def sheet_for(self, sheets: Sequence[Sheet], handles: Collection[str]) -> Sheet | None:
        """Which of its class lists, newest first, to fill in."""
        return sheets[0] if sheets else None

    def sheet_kind(self, sheet: Sheet) -> str:
        """A newer list replaces one of the same kind."""
        return ""


def matches(pattern: re.Pattern[str], entries: Sequence[Entry]) -> Iterator[tuple[Entry, re.Match[str], list[str]]]:
    """Each entry, the outermost part of its path that fits, and the parts below. Folders above it don't matter."""
    for entry in entries:
        parts = entry.parts
        for depth, part in enumerate(parts):
            if found := pattern.fullmatch(part[:1000]):
                yield entry, found, parts[depth + 1 :]
                break


def read_members(sheet: Sheet, keys: Mapping[str, int | None] | None = None) -> list[Member]:
    """Every row, read by the usual headings. ``keys`` has the places of ids that go by other ones."""
    places = {kind: sheet.column(*headings(kind)) for kind in ("login", "number", "email")} | dict(keys or {})
    first, last, whole, team = (sheet.column(*headings(kind)) for kind in ("first", "last", "name", "team"))
    members = []
    for line, cells in sheet.rows:
        ids = {kind: value for kind, place in places.items() if (value := _bare(cell_at(cells, place)))}
        given, family, name = (cell_at(cells, place) for place in (first, last, whole))
        if given and not family:
            family, name = name, ""
        elif not family and name.count(",") == 1:
            family, given = map(str.strip, name.split(","))
        if len(ids) == 1 and not (family or name) and squashed(*ids.values()) in _FOOTERS:
            continue
        name = name or f"{given} {family}".strip()
        members.append(Member(line, ids, name, given, family, cells, team=_bare(cell_at(cells, team))))
    return members


def clock_order(clock: datetime) -> int:
    return int(f"{clock:%Y%m%d%H%M%S}")


def _bare(cell: str) -> str:
    """An id without the marks that keep a spreadsheet from taking it for a number, or that show it did."""
    value = re.sub(r"""^(?:="(.*)"|[#'](.*))$""", r"\1\2", cell).strip()
    value = re.sub(r"^(\d+)\.0$", r"\1", value)
    return value if squashed(value) and value.upper() != "N/A" else ""
