"""What an LMS's class lists say of the work that has been collected: whose team's it is, and whether it is a draft."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from bdt_course.classroom.course.names import squashed
from bdt_course.classroom.gradebook.tables import SHEETS
from bdt_course.classroom.lms import LMSS
from bdt_course.classroom.lms.common import Lms, Member, Source
from bdt_course.classroom.lms.sheets import Sheet
from bdt_course.classroom.roster.accounts import HandIn, read_hand_ins, save_hand_ins


def stored_sheets(database: Connection, lms: Lms) -> list[Sheet]:
    """The newest first."""
    query = select(SHEETS.c.sheet).filter_by(source=lms.name).order_by(SHEETS.c.turn.desc())
    return [Sheet(**json.loads(text)) for text in database.scalars(query)]


def member_ids(source: Source, handle: str) -> list[str]:
    """Where teams are numbered as people are, a member whom the roster lacks needs a stand-in that no team has."""
    return [handle] if source.lasting_handles else [handle.replace(source.name, "member", 1), handle]


def apply_lists(database: Connection, newest_is_for: str | None = None) -> list[str]:
    """Returns a sentence for each assignment whose teams were found, or could be those of several lists."""
    hand_ins = read_hand_ins(database)
    before, said = [replace(each) for each in hand_ins], []
    for lms in LMSS.values():
        by_assignment = defaultdict(list)
        for each in hand_ins:
            if each.source == lms.name:
                by_assignment[each.assignment].append(each)
        if by_assignment:
            lists = [_List(lms, sheet) for sheet in stored_sheets(database, lms)]
            said += _find_teams(lms, lists, by_assignment, newest_is_for)
            drafts = {handle: member.draft for each in reversed(lists) for handle, member in each.members.items()}
            for each in (each for ours in by_assignment.values() for each in ours):
                each.draft = drafts.get(each.listed_as, False)
                each.was_draft |= each.draft
    save_hand_ins(database, [h for h, old in zip(hand_ins, before, strict=True) if h != old])
    return said


class _List:
    def __init__(self, lms: Lms, sheet: Sheet) -> None:
        self.name, self._lms = sheet.name, lms
        self.members: dict[str, Member] = {m.keys[lms.name]: m for m in lms.members(sheet) or [] if lms.name in m.keys}
        self._teams, spellings = defaultdict(list), defaultdict(set)
        for handle, member in self.members.items():
            if member.team:
                self._teams[member.team].append(handle)
                spellings[squashed(member.team)].add(member.team)
        self._named = {spelling: min(names) for spelling, names in spellings.items() if len(names) == 1}

    def people(self, hand_in: HandIn) -> list[list[str]]:
        """A team's work bears its name: under its own number, or under a member's."""
        label, member = squashed(hand_in.label), self.members.get(hand_in.handle)
        if not self._lms.lasting_handles and label in self._named:
            return [member_ids(self._lms, each) for each in self._teams[self._named[label]]]
        if member is None or not member.team:
            return []
        if label in (squashed(member.team), squashed(member.team + (member.name or member.alias))):
            others = [member_ids(self._lms, each) for each in self._teams[member.team] if each != hand_in.handle]
            return [[hand_in.handle], *others]
        return []

    def disbands(self, hand_in: HandIn) -> bool:
        """Whether it has the work's team no more, under any name, and has its members elsewhere."""
        handles = {ids[-1] for ids in hand_in.people}
        if not self._teams or not hand_in.teammates or not handles <= self.members.keys() or self.people(hand_in):
            return False
        return handles != set(self._teams.get(self.members[min(handles)].team, ()))

    def fits(self, hand_ins: Sequence[HandIn]) -> int:
        return sum(bool(self.people(each)) for each in hand_ins)

    def was_used_for(self, hand_ins: Sequence[HandIn]) -> bool:
        return any(each.people and each.listed_as in self.members for each in hand_ins)


def _find_teams(
    lms: Lms, lists: Sequence[_List], by_assignment: dict[str, list[HandIn]], newest_is_for: str | None
) -> list[str]:
    """Teams keep their names from one homework to the next, though their members may change.

    So a list does not change teams that are known, unless it is that very assignment's.
    """
    lasting, said = lms.lasting_handles, []
    own = {name: [] if lasting else [e for e in lists if e.was_used_for(ours)] for name, ours in by_assignment.items()}
    if newest_is_for in own and lists:
        own[newest_is_for or ""] = [lists[0]]
    free = [each for each in lists if not any(each in used for used in own.values())]
    fitting = {
        name: [each for each in free if each.fits(ours)] for name, ours in by_assignment.items() if not own[name]
    }
    for name, ours in by_assignment.items():
        if not (candidates := own[name] or fitting[name]):
            continue
        if not own[name] and not lasting and sum(map(len, fitting.values())) > 1:
            said.append(f"Say which {lms.title} worksheet has the teams of {name}: bdt group {name} --from FILE")
            continue
        chosen, new = max(candidates, key=lambda each: each.fits(ours)), False
        for each in ours:
            if (own[name] or not each.people) and (people := chosen.people(each)) and people != each.people:
                each.people, each.first_listed, new = people, "", True
            if own[name]:
                each.disowned = chosen.disbands(each)
        said += [f"The teams of {name} are those in {chosen.name}. To see them, run: bdt group {name}"] * new
    return said
