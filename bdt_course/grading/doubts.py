"""Marks that may have been lost to the grader and not to the answer. They are held until a person has looked."""

import re
import site
from collections.abc import Iterator
from importlib.machinery import PathFinder
from itertools import starmap

from bdt_course.exercises.calling import UNFINISHED
from bdt_course.grading.assignment import Slot
from bdt_course.grading.execution import STOPPED
from bdt_course.grading.judge import Trial
from bdt_course.grading.matching import Placed
from bdt_course.grading.names import names_in
from bdt_course.grading.reading import Reading
from bdt_course.grading.trials import Trials, failed_steps

_NO_INPUT = "StdinNotImplementedError"
# Errors that the student's own machine may not have given, as patterns for "Name: message", each with its advice.
_ADVICE = {
    r"ModuleNotFoundError": "needs a module that the grader lacks ({}). Install it, or ask for it, and grade again",
    r"FileNotFoundError": "needs a file that the grader lacks ({}). Put it beside the notebook and grade again",
    r"(Permission|OS|EOF|BlockingIO|URL|Connection|Connect|MaxRetry)Error|gaierror": (
        "was refused by the sandbox ({}). If it only reads a file, list that in BdtLimits.readable and grade again"
    ),
    r"ImportError|TypeError.*unexpected keyword argument"
    r"|AttributeError.*(module '|was removed|'(numpy\.\w+|DataFrame|Series)' object)": (
        "may have been written for another version of a library ({})"
    ),
    _NO_INPUT: "calls input(), and at grading nobody can type",
    rf"{STOPPED}.* (used|wrote|started) more than": "passed a limit ({}). Raise it in BdtLimits and grade again",
}


def _advice(name: str, message: str) -> str:
    reason = (message.splitlines() or [name])[0][:200].rstrip(".")
    found = (advice for pattern, advice in _ADVICE.items() if re.match(pattern, f"{name}: {reason}"))
    return next(found, "").format(reason)


def losses_to_the_grader(worked: list[Slot], reading: Reading, trials: Trials) -> Iterator[str]:
    """``worked`` are the graded cells that the student has answered."""
    for slot in worked:
        finding = trials.findings.get(slot.name)
        if not finding or finding.lost_marks:
            errors = _unforeseen_errors(slot, trials.last[slot.name], reading)
            if advice := next(filter(None, starmap(_advice, errors)), ""):
                yield f"{reading.released.title(slot)} {advice}."


def _unforeseen_errors(slot: Slot, trial: Trial, reading: Reading) -> Iterator[tuple[str, str]]:
    """An error that the saved outputs show too is one that the student knew of."""
    failed = failed_steps(slot, trial, reading)
    if finding := trial.findings.get(slot.name):
        seen = finding.step.placed.cell.saved if finding.step else ""
        yield from ((name, message) for name, message in finding.errors.items() if name not in seen)
        ended_with = trial.private[finding.step].error if finding.step else None
        raised = [error["ename"] for each in (*failed, finding.step) if each and (error := trial.private[each].error)]
        if "NameError" in [*finding.errors, *raised] or not (finding.answered or ended_with):
            failed += [step for step in trial.private if not step.test and names_in(step.source).binds_more]
        elif not finding.errors and (not ended_with or ended_with["ename"] == "AssertionError"):
            # It ran, so it had its modules and what we set up. Only a value of the student's can have been lacking.
            failed = failed_steps(slot, trial, reading, ignored=_supplied(trial))
    for step in failed:
        if (error := trial.private[step].error) and error["ename"] not in step.placed.cell.saved:
            yield error["ename"], error["evalue"]


def _supplied(trial: Trial) -> set[str]:
    theirs = [names_in(step.source) for step in trial.private]
    ours = [slot for step in trial.private if (slot := step.placed.slot) and not slot.editable and slot.is_code]
    imported = {name for names in theirs for name in names.bound - names.defined}
    return imported | {name for slot in ours for name in names_in(slot.source).bound}


def shadowed_modules(own_modules: set[str], reading: Reading) -> Iterator[str]:
    """On the student's machine their own module was imported. Here a package of that name was."""
    imported = {name.partition(".")[0] for p in reading.cells if p.is_work for name in names_in(p.cell.source).modules}
    for name in sorted(own_modules & imported):
        if (spec := PathFinder.find_spec(name, site.getsitepackages())) and spec.origin:
            yield (
                f"The student's module {name} has the name of an installed package, which was imported instead. "
                "Rename it and its import, and grade again."
            )


def run_notes(reading: Reading, trials: Trials) -> list[str]:
    """Say what went wrong in ways that a student would not have seen on their own machine."""
    lost_marks = any(finding.lost_marks for finding in trials.findings.values())
    notes = []
    for placed, ran in trials.results(public=True).items():
        if ran.fault:
            notes.append(f"{placed.title} {ran.fault}. Only what depends on it lost marks.")
        elif lost_marks and (error := ran.error) and placed.is_work and _advice(error["ename"], error["evalue"]):
            notes.append(f"{placed.title} {_failure(error['ename'], error['evalue'])}.")
    for name, finding in trials.findings.items():
        remarks = {part.remark for part in finding.verdict.parts} & set(UNFINISHED.values())
        notes += [f"{name}: {remark.partition(':')[0]}." for remark in sorted(remarks)]
    return notes + _overwritten_imports(reading.cells) * lost_marks


def _failure(name: str, message: str) -> str:
    if name == _NO_INPUT:
        return _ADVICE[name]
    return f"failed in the grader with {message.partition(chr(10))[0][:200].rstrip('.')}"


def _overwritten_imports(cells: list[Placed]) -> list[str]:
    """A cell such as ``np = 3`` breaks right answers far below it, with errors that do not point to it."""
    released = [names_in(p.slot.source) for p in cells if p.slot and p.slot.is_code and not p.slot.editable]
    imported = {name for names in released for name in names.bound - names.defined}
    return [
        f"{placed.title} gives a new value to {name}, which the notebook had imported. Later cells get that value."
        for placed in cells
        if placed.cell.is_code and placed.is_work
        for name in sorted(names_in(placed.cell.source).defined & imported)
    ]
