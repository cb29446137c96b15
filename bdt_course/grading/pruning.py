"""Which cells a mark can depend on, told from the names that they share."""

from collections import defaultdict
from collections.abc import Iterable, Set

from bdt_course.grading.assignment import Role
from bdt_course.grading.names import names_in
from bdt_course.grading.program import Step


def without_idle_text(steps: list[Step]) -> list[Step]:
    """Leave out the untouched cells of the text that share no variable, even through others, with the rest.

    Not running them is most of the speed. It is sound for our chapters, whose text affects nothing but its variables,
    and is not done to other assignments.
    """
    text = [s for s in steps if s.released and (not (slot := s.placed.slot or s.placed.kin) or slot.role is Role.TEXT)]
    idle = set(text)
    rest = [names_in(step.source) for step in steps if step not in idle]
    if any(names.opaque for names in rest):
        return steps
    variables = {name for step in text for name in names_in(step.source).bound}
    wanted = {name for names in rest for name in names.used - names.scratch} & variables
    while needed := {s for s in idle if ((names := names_in(s.source)).bound | names.used) & wanted}:
        idle -= needed
        wanted |= {name for step in needed for name in names_in(step.source).used} & variables
    return [step for step in steps if step not in idle]


def enough_for(steps: list[Step], wanted: Set[Step | None], names: Iterable[str]) -> list[Step]:
    """Of a chapter's steps, those that can bear on the ``wanted`` ones or on these names."""
    if any(names_in(step.source).opaque for step in steps):
        return steps
    checks = {s for s in steps if s.released and (slot := s.placed.slot) and slot.role is Role.TEST}
    kept = {step for step in steps if step in wanted or not (step in checks or names_in(step.source).only_defines)}
    # A check reads the login without naming it.
    needed = {"login", *names, *(name for step in kept for name in names_in(step.source).used)}
    kept |= providers(steps, needed)
    return [step for step in steps if step in kept]


def providers(steps: Iterable[Step], names: Iterable[str], ignored: Set[str] = frozenset()) -> set[Step]:
    """The steps that give these names their values, those that provide for them, and so on."""
    binders = defaultdict(list)
    for step in steps:
        for name in names_in(step.source).bound - ignored:
            binders[name].append(step)
    wanted, found = list(names), set[Step]()
    while wanted:
        for step in binders.pop(wanted.pop(), []):
            wanted += names_in(step.source).used if step not in found else ()
            found.add(step)
    return found
