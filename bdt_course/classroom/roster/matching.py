"""Which person on the roster is behind each account that has handed in work.

The answer is worked out afresh from all that is known, so it is the same whether the roster or the work came first.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from bdt_course.classroom.course.names import squashed
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.roster.accounts import HandIn, read_hand_ins
from bdt_course.classroom.roster.people import People, Person, find_student, save_people
from bdt_course.errors import CourseError
from bdt_course.exercises.logins import normal_login


class Joiner:
    def __init__(self, people: People, hand_ins: Iterable[HandIn]) -> None:
        self._people = people
        self._linked = {each: p.id for p in people.by_id.values() for each in p.keys.get("linked", [])}
        self._named: dict[str, set[str]] = defaultdict(set)
        for person in people.by_id.values():
            # Some sites put a username or a student number before the name.
            ids = ["", *(squashed(person.key(kind)) for kind in ("login", "number"))]
            for spelling in person.spellings():
                for each in ids:
                    self._named[each + spelling].add(person.id)
        self._rivals: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        self._listed: set[tuple[str, str]] = set()
        for hand_in in hand_ins:
            certain = self._certain(hand_in)
            if certain and hand_in.handle in people.by_id[certain].keys.get(hand_in.source, []):
                self._listed.add((hand_in.source, hand_in.assignment))
            for student in [certain] if certain else self.namesakes(hand_in):
                self._rivals[_contest(hand_in, student)].add(hand_in.handle)

    def person(self, hand_in: HandIn) -> str | None:
        """By an id, or else by a name that exactly one person and exactly one account have."""
        if certain := self._certain(hand_in):
            return certain
        # Where the LMS's own list names the accounts, one that it lacks is a newcomer's, whatever its name.
        if len(namesakes := self.namesakes(hand_in)) != 1 or (hand_in.source, hand_in.assignment) in self._listed:
            return None
        person = self._people.by_id[namesakes[0]]
        # An id that the LMS itself listed for the person outweighs a name.
        other_id = person.key(SOURCES[hand_in.source].id_kind)
        alone = self._rivals[_contest(hand_in, person.id)] == {hand_in.handle}
        return person.id if alone and not other_id else None

    def namesakes(self, hand_in: HandIn) -> list[str]:
        return [] if hand_in.is_team else sorted(self._named.get(squashed(hand_in.label), ()))

    def _certain(self, hand_in: HandIn) -> str | None:
        return self._linked.get(hand_in.handle) or owner_by_id(self._people, hand_in)


def owner_by_id(people: People, hand_in: HandIn) -> str | None:
    """The person who has one of the account's ids."""
    found = None if hand_in.is_team else people.with_any(hand_in.people[0] if hand_in.people else [hand_in.handle])
    if found is None:
        return None
    person, source = people.by_id[found], SOURCES[hand_in.source]
    if source.id_kind == "login" and not _has_username(person, hand_in.handle):
        return None
    return (
        found if source.lasting_handles or bears_name(hand_in.label, [*person.spellings(), *person.aliases]) else None
    )


def bears_name(label: str, names: Sequence[str]) -> bool:
    """Moodle numbers teams as it does participants, so a number counts only with the name that goes with it."""
    return not names or any(squashed(name) and squashed(name) in squashed(label) for name in names)


def in_doubt(people: People, hand_ins: Iterable[HandIn]) -> dict[str, str]:
    """Students who must not be called missing, since work that is with nobody bears their name, with its handle."""
    unjoined = [each for each in hand_ins if each.student not in people.by_id]
    joiner = Joiner(people, ()) if unjoined else None
    return {student: each.handle for each in unjoined if joiner for student in joiner.namesakes(each)}


def link(database: Connection, handle: str, student: str) -> str:
    """Record the instructor's word that an account is this student's. Returns the student's id."""
    hand_ins = read_hand_ins(database)
    accounts = [each for each in hand_ins if each.handle == handle]
    if not accounts and handle not in {ids[0] for each in hand_ins for ids in each.people}:
        raise CourseError(f"No work has been collected from an account {handle!r}.")
    people, student = People(database), find_student(database, student)
    if student not in people.by_id:
        raise CourseError(f"{student} is not on the roster. Read the class list first: bdt roster FILE")
    changed = [each for each in people.by_id.values() if handle in each.keys.get("linked", [])]
    for person in changed:
        person.keys["linked"].remove(handle)
    save_people(database, changed)
    people = People(database)
    # A link lasts, so from the next homework on, one student's work would replace the other's.
    for each in accounts:
        if (owner := owner_by_id(people, each)) not in (None, student):
            raise CourseError(
                f"{handle} is the account of {people.shown(owner or '')}, who is on the roster. If they worked with "
                f"{student}, run: bdt group {each.assignment} {owner} {student}\n"
                f"If the work is {student}'s alone, collect it again in a file named for {student}."
            )
    people.by_id[student].add_key("linked", handle)
    save_people(database, [people.by_id[student]])
    return student


def _has_username(person: Person, username: str) -> bool:
    """Someone else's mailbox or student number may be spelled like this username."""
    logins = person.keys.get("login")
    return not logins or normal_login(username) in map(normal_login, [person.id, *logins])


def _contest(hand_in: HandIn, student: str) -> tuple[str, str, str]:
    source = SOURCES[hand_in.source]
    lasting = source.lasting_handles and not source.handle_is_id
    return student, source.name, "" if lasting else hand_in.assignment
