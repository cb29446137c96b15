"""Second tries, for exercises that had no answer or an error as the notebook stood. They can only raise a mark."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from bdt_course.grading.assignment import Role, Slot, gist
from bdt_course.grading.matching import Placed
from bdt_course.grading.names import names_in, parse
from bdt_course.grading.program import (
    Program,
    Step,
    copy_of_test,
    is_read_only,
    keeps_its_text,
    own_code,
    released_code,
)
from bdt_course.grading.reading import Reading

_FENCED = re.compile(r"^ *```.*\n((?s:.*?))^ *```", re.MULTILINE)
_MOST_PIECES = 8


def repairs(reading: Reading, is_chapter: bool, errors: dict[Placed, str]) -> Iterator[Program]:
    """The notebook mended in the student's order, then in the released one. ``errors`` are what its cells raised."""
    excuses = "ModuleNotFoundError" in errors.values()
    mended = _Mending(reading, is_chapter, errors)
    if excuses:
        mended.changes.append("a package that the grader lacks was imported, and was done without")
    yield Program(mended.steps(reading.cells), list(mended.changes), excuses)
    in_order = sorted(reading.cells, key=lambda placed: (placed.rank, placed.slot is None))
    if [p for p in in_order if not p.missing] != [p for p in reading.cells if not p.missing]:
        yield Program(mended.steps(in_order), [*mended.changes, "the cells were run in the released order"], excuses)


class _Mending:
    def __init__(self, reading: Reading, is_chapter: bool, errors: dict[Placed, str]) -> None:
        self._is_chapter, self._errors, self._slots = is_chapter, errors, reading.released.slots
        self._bound = {name for p in reading.cells for s in own_code(p) for name in names_in(s.source).bound}
        self.changes: list[str] = []

    def steps(self, cells: list[Placed]) -> list[Step]:
        steps: list[Step] = []
        for placed in cells:
            if not self._undoes_an_answer(placed, steps):
                for step in self._mended(placed):
                    steps.append(step)
                    if pieces := _split_statement(steps):
                        self._note("a cell that had been split in the middle of a statement was joined")
                        steps[-len(pieces) :] = [_joined(pieces)]
        return steps

    def _mended(self, placed: Placed) -> list[Step]:
        slot, theirs = placed.slot or placed.kin, own_code(placed)
        if slot is None or not slot.is_code:
            return theirs
        if not self._is_chapter and (copy_of_test(placed) or (placed.slot and is_read_only(slot))):
            return self._instructors_cell(placed, slot, theirs)
        if not placed.missing and not placed.cell.is_code and not placed.is_stub:
            self._note(f"the {slot.label} was {placed.cell.kind}, and was run as code")
            code = "\n".join(_FENCED.findall(placed.cell.source)) or placed.cell.source
            return [Step(placed, code, placed.as_released)]
        if placed.slot and self._is_lost(placed, slot):
            if slot.name or not self._is_chapter:
                self._note(f"the {slot.label} was restored")
            return [released_code(placed, slot), *theirs]
        return theirs

    def _instructors_cell(self, placed: Placed, slot: Slot, theirs: list[Step]) -> list[Step]:
        """Its released text runs last, so that an edit cannot weaken a test."""
        if gist(placed.cell.source) == slot.gist:
            theirs = []
        elif theirs:
            self._note(f"the code written in the {slot.label} was run before it")
        if placed.missing and is_read_only(slot):
            self._note(f"the {slot.label} was restored")
        return [*theirs, released_code(placed, slot, as_test=slot.role is Role.TEST)] if placed.slot else theirs

    def _is_lost(self, placed: Placed, slot: Slot) -> bool:
        """Whether a released cell that prepares for the answers has failed to do so."""
        if slot.role in (Role.ANSWER, Role.TEST):
            return False
        if placed.missing or (placed in self._errors and not placed.as_released):
            return True
        return bool(names_in(slot.source).bound - self._bound) or (
            is_read_only(slot) and not keeps_its_text(placed, slot)
        )

    def _undoes_an_answer(self, placed: Placed, earlier: list[Step]) -> bool:
        """An untouched stub, below an answer in another cell."""
        slot = placed.slot or placed.kin
        if not slot or placed.missing or not placed.is_stub:
            return False
        # What stands above an earlier test was written for that question, and may share a name by chance.
        earlier = list(takewhile(lambda step: not step.test, reversed(earlier)))
        # Where several stubs ask for one name, only the cell just above can be this one's answer.
        shared = any(other is not slot and other.defines & slot.defines for other in self._slots)
        above = [step for step in earlier[:1] if step.placed.slot in (None, slot)] if shared else earlier
        if undone := any(s.placed.is_work and names_in(s.source).bound & slot.defines for s in above):
            self._note(f"the untouched {slot.label}, which undid the answer above it, was left out")
        return undone

    def _note(self, change: str) -> None:
        self.changes += [change] * (change not in self.changes)


def _split_statement(steps: list[Step]) -> list[Step]:
    """The last steps, if they are the pieces of one cell. Its end is indented, or closes an earlier bracket."""
    theirs = list(takewhile(lambda step: not step.released, reversed(steps[-_MOST_PIECES:])))[::-1]
    if len(theirs) < 2:
        return []
    broken = names_in(theirs[-1].source).broken
    if theirs[-1].source.lstrip("\n").startswith((" ", "\t")) and (broken or parse(theirs[-2].source) is None):
        return theirs[-2:]
    runs = (theirs[-count:] for count in range(2, len(theirs) + 1) if broken)
    return next((run for run in runs if parse(_joined(run).source)), [])


def _joined(pieces: list[Step]) -> Step:
    return replace(pieces[-1], source="\n".join(piece.source.rstrip() for piece in pieces))
