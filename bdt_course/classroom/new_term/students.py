"""Finding this term's students in the instructor's own files."""

import re
from mmap import mmap

from sqlalchemy import Connection, select

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.tables import ASSIGNMENT, STUDENT
from bdt_course.classroom.lms import SOURCES
from bdt_course.classroom.release.leaks import contents_of
from bdt_course.classroom.roster.accounts import read_hand_ins
from bdt_course.classroom.roster.people import People

# Such a number is somebody else's in the next assignment.
_PASSING = tuple(f"{each.name}-" for each in SOURCES.values() if not each.lasting_handles)
_PIECE = 2**20
# Looking for so many phrases, one by one, is quicker than splitting a text into words.
_FEW = 50
_WORD = re.compile(r"\w+")
# An id such as max or 2031 may well be in any text, so it counts only in quotes, and only in the settings.
_TELLING_ID = re.compile(r".*@.*|(?=.*\d)(?=.*[a-z]).{5,}|\d{7,}")
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
# Not a decimal's digits.
_FRACTION = re.compile(r"(?<=\d)\.\d+")


class Students:
    def __init__(self, course: Course, database: Connection, only: str | None = None) -> None:
        rows = [row for row in database.execute(select(STUDENT)) if only in (None, row.id)]
        people = [each for each in People(database).by_id.values() if only in (None, each.id)]
        hand_ins = [each for each in read_hand_ins(database) if only in (None, each.student)]
        ids = {each for row in rows for each in (row.id, row.email, row.lms_user_id)}
        ids |= {each for person in people for each in person.ids()} | {each.handle for each in hand_ins}
        assignments = database.scalars(select(ASSIGNMENT.c.name))
        ids |= {each for name in assignments for each in course.students_who_submitted(name) if only in (None, each)}
        self._ids = {each.casefold() for each in ids if each and not each.startswith(_PASSING)}
        names = [f"{row.first_name or ''} {row.last_name or ''}" for row in rows] + [each.name for each in people]
        names += [each.label for each in hand_ins if not each.is_team]
        # Not one word alone, nor such as "Participant 1".
        spelt = [words for words in map(_words, names) if words[1:] and not words[-1].isdigit()]
        self._phrases = {each for words in spelt for each in (words, (words[-1], *words[:-1]))}
        self._phrases |= {_words(each) for each in self._ids if _TELLING_ID.fullmatch(each)}
        self._first_words = {each[0] for each in self._phrases if each}
        self._lengths = sorted({len(each) for each in self._phrases} - {0})

    def named_in(self, data: bytes | mmap) -> str:
        """The first whole name, address or telling id, if there is one. A zip, such as a spreadsheet, is opened."""
        pieces = (each[at : at + _PIECE + 500] for each in contents_of(data) for at in range(0, len(each), _PIECE))
        for content in pieces:
            text = content.replace(b"\0", b"").decode(errors="replace").casefold()
            if len(self._phrases) <= _FEW and not any(all(word in text for word in each) for each in self._phrases):
                continue
            words = _words(_FRACTION.sub("", text.replace("\\n", " ")))
            starts = (place for place, word in enumerate(words) if word in self._first_words)
            for phrase in (words[place : place + length] for place in starts for length in self._lengths):
                if phrase in self._phrases:
                    return " ".join(phrase)
        return ""

    def named_in_settings(self, text: str) -> bool:
        quoted = {each.strip().casefold() for found in _QUOTED.findall(text) for each in found.split(",")}
        return bool(quoted & self._ids or self.named_in(text.encode()))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
