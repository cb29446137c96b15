"""Doubts about whose work a submission is, or whether it is the one that was meant. Each holds its mark."""

from collections import defaultdict
from collections.abc import Mapping

from bdt_course.classroom.course.names import squashed
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.results.counted import Counted
from bdt_course.classroom.roster.accounts import HandIn
from bdt_course.classroom.roster.matching import owner_by_id
from bdt_course.classroom.roster.people import People, Person
from bdt_course.exercises.logins import normal_login


def raise_doubts(
    counted: Counted, people: People, logins: Mapping[str, str], records: Mapping[str, Record]
) -> dict[str, str]:
    """Fills in each record's ``doubts``. Returns, by submission, notes on what is odd but lets the mark stand."""
    users: dict[str, list[str]] = defaultdict(list)
    for work, authors in sorted(counted.authors.items()):
        users[normal_login(logins.get(work, ""))].append(authors[0])
    notes = {}
    for work, authors in counted.authors.items():
        hand_in = counted.hand_ins.get(work)
        for record in filter(None, map(records.get, counted.attempts(work))):
            sharing = users[normal_login(record.login)]
            doubt, notes[record.student] = _about_login(record.login, authors, hand_in, people, sharing)
            record.doubts += filter(None, [doubt])
        if hand_in and work in records:
            records[work].doubts += _about_hand_in(hand_in, authors) + counted.lateness.doubts(work)
    return notes


def _about_login(
    typed: str, authors: list[str], hand_in: HandIn | None, people: People, users: list[str]
) -> tuple[str, str]:
    """A doubt and a note. Any member's login is the team's. One that is nobody's is most likely a typo."""
    login, known = normal_login(typed), [people.by_id[each] for each in authors if each in people.by_id]
    others = [each for each in users[:6] if each != authors[0]][:5]
    shared = f"The login {login!r} is also used by {', '.join(others)}{' and others' * (len(users) > 6)}."
    if not login or login in {*map(normal_login, authors), *(each for person in known for each in person.ids())}:
        return "", shared if login and others else ""
    by_login = hand_in and SOURCES[hand_in.source].id_kind == "login"
    own = known[0].key("login") if known else hand_in.handle if hand_in and by_login else ""
    foreign = f"The notebook's login, {login!r}, is not its author's"
    if (owner := people.known_as(login)) and (known or own):
        return f"{foreign}: it belongs to {people.shown(owner)}. If they are a team, say so with bdt group.", ""
    if others:
        return f"{shared} If they are a team, say so with bdt group.", ""
    by_name = hand_in and known and hand_in.student in authors and owner_by_id(people, hand_in) is None
    if own and hand_in and by_name and not any(_may_be_typed_by(person, login) for person in known):
        return (
            f"{foreign}, which is {own!r}, and only a name joins {hand_in.handle} to {hand_in.student}. "
            "If it is a namesake's, read a class list that has them both."
        ), ""
    return "", f"{foreign}, which is {own!r}." if own else ""


def _may_be_typed_by(person: Person, login: str) -> bool:
    """Asked for a login, students also type their address or their name."""
    return login.partition("@")[0] in person.ids() or squashed(login) in person.spellings()


def _about_hand_in(hand_in: HandIn, authors: list[str]) -> list[str]:
    title, doubts = SOURCES[hand_in.source].title, []
    if hand_in.draft:
        doubts.append(f"{title} lists this work as a draft, not submitted. If it has been since, read a new list.")
    if hand_in.came_back:
        doubts.append(
            "The last download had an earlier attempt in place of this one. If the student went back to it, run: "
            f"bdt collect {hand_in.assignment} DOWNLOAD --force."
        )
    if hand_in.disowned:
        doubts.append(f"{title} no longer lists this work as this student's.")
    if hand_in.is_team and not hand_in.prefix and len(authors) > 1:
        doubts.append(
            f"{title} gives all who are in no group this one submission. To take out those whose work it is not, run: "
            f"bdt group {hand_in.assignment} --undo STUDENT..."
        )
    return doubts
