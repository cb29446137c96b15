"""Judging one program from outside the sandbox.

It runs twice. The first pass meets the hidden cases and gives the marks. The second starts afresh and meets only
what may be shown, so nothing that a student reads can come from a process that has seen a hidden case.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bdt_course.exercises.kind import Question
from bdt_course.exercises.verdict import Part, Verdict
from bdt_course.grading.assignment import Assignment, Slot
from bdt_course.grading.execution import CellResult, Check, Execution, stopped
from bdt_course.grading.limits import NeedsAttention
from bdt_course.grading.program import Program, Step
from bdt_course.grading.pruning import enough_for


@dataclass(frozen=True)
class Finding:
    """A verdict, with what it was reached on. It may hold hidden cases.

    ``step`` is the test, or the cell whose ``check`` counted. It is None for a name's value at the end, and
    ``overrides`` then says that a check had come before. ``errors`` are those that the student's code raised, by name.
    """

    verdict: Verdict
    step: Step | None = None
    errors: dict[str, str] = field(default_factory=dict)
    value: Any = None
    login: str = ""
    to_illustrate: tuple[int, ...] = ()
    overrides: bool = False

    @property
    def lost_marks(self) -> bool:
        return self.verdict.score < self.verdict.points

    @property
    def answered(self) -> bool:
        return self.verdict.state == "judged"

    def improves_on(self, other: "Finding") -> bool:
        """An answer that runs and is wrong earns no more than one that did not run, but it can be given a hint."""
        mine, theirs = ((each.verdict.score, each.answered and not each.errors) for each in (self, other))
        return mine > theirs


@dataclass
class Trial:
    """``private`` results may hold hidden cases, and ``public`` ones cannot."""

    program: Program
    findings: dict[str, Finding] = field(default_factory=dict)
    private: dict[Step, CellResult] = field(default_factory=dict)
    public: dict[Step, CellResult] = field(default_factory=dict)


def judge(assignment: Assignment, program: Program, files: Mapping[str, bytes], wanted: set[str]) -> Trial:
    """``wanted`` names the exercises or tests to find a verdict for."""
    trial = Trial(program)
    questions = {name: q for name, q in assignment.key.questions.items() if name in wanted} if assignment.key else {}
    with Execution(assignment, files, program.excuses) as execution:
        _private_pass(execution, trial, questions)
    if to_show := _to_show(trial, is_chapter=bool(questions)):
        with Execution(assignment, files, program.excuses) as execution:
            _public_pass(execution, trial, assignment, to_show)
    return trial


def _to_show(trial: Trial, is_chapter: bool) -> set[Step | None]:
    """What the second pass is for. None stands for the end of the notebook."""
    unseen = trial.private.keys() - trial.public.keys()
    if is_chapter:
        return {*unseen, *(finding.step for finding in trial.findings.values() if finding.to_illustrate)}
    # Of an assignment with asserts a student is shown only errors, and only if they have lost marks.
    lost_marks = any(finding.lost_marks for finding in trial.findings.values())
    return {step for step in unseen if lost_marks and trial.private[step].error}


def _private_pass(execution: Execution, trial: Trial, questions: dict[str, Question]) -> None:
    findings, step = trial.findings, None

    def examine(check: Check) -> None:
        if check.name in questions:
            findings[check.name] = _find(questions[check.name], check, step)

    def examine_at_the_end(check: Check) -> None:
        earlier = findings.get(check.name)
        if earlier is None:
            findings[check.name] = _find(questions[check.name], check, None)
        elif not check.again or check.login != earlier.login or "NameError" in earlier.errors:
            later = replace(_find(questions[check.name], check, None), overrides=True)
            findings[check.name] = later if later.improves_on(earlier) else earlier

    for step in trial.program.steps:
        result = trial.private[step] = execution.cell(step, examine)
        if step.test:
            findings[step.test.name] = _find_by_asserts(step, step.test, result)
        if not findings or not result.outputs or result.fault:
            trial.public[step] = stopped(result.fault) if result.fault else result
    for name, question in questions.items():
        finding = findings.get(name)
        if finding is None or (finding.lost_marks and (finding.errors or not finding.answered)):
            execution.check(name, lambda check: examine_at_the_end(check) if check.name in questions else None)
        findings.setdefault(name, Finding(question.undefined()))


def _find(question: Question, check: Check, step: Step | None) -> Finding:
    found = question.examine(check, reveal=False)
    return Finding(found.verdict, step, found.errors, found.value, check.login, found.to_illustrate)


def _find_by_asserts(step: Step, test: Slot, result: CellResult) -> Finding:
    """nbgrader's rules: a test that runs to its end earns its points, or the number that it ends with."""
    if not result.finished:
        remark = f"it {result.fault}" if result.fault else "a hidden test failed"
        error = result.error
        errors = {error["ename"]: error["evalue"]} if error and error.get("by_student") else {}
        return Finding(
            Verdict(test.points, "judged", parts=[Part("the tests", test.points, False, remark)]), step, errors
        )
    if result.number is not None and result.number > test.points:
        raise NeedsAttention(
            f"The {test.label} ends with the number {result.number:g}, which would be more than its "
            f"{test.points:g} points. Check the test and this answer. If the number is only to be shown, print it."
        )
    score = test.points
    if result.number is not None:
        score = 0.0 if math.isnan(result.number) else max(result.number, 0.0)
    if score == test.points:
        parts = [Part("the tests", test.points, True)]
    else:
        parts = [Part("tests that pass", score, True)] if score else []
        parts.append(Part("tests that fail", test.points - score, False))
    return Finding(Verdict(test.points, "judged", parts=parts), step)


def _public_pass(execution: Execution, trial: Trial, assignment: Assignment, to_show: set[Step | None]) -> None:
    scored, steps, step = dict(trial.findings), trial.program.steps, None

    def illustrate(check: Check) -> None:
        finding = scored.get(check.name)
        if (key := assignment.key) and finding and finding.step is step and finding.to_illustrate and check.callable:
            verdict, unscored = finding.verdict, [key.quotable[check.name], key.visible[check.name]]
            for place in finding.to_illustrate:
                verdict = key.questions[check.name].illustrated(verdict, place, check, unscored)
            trial.findings[check.name] = replace(finding, verdict=verdict)

    to_illustrate = {name: finding.step for name, finding in scored.items() if finding.to_illustrate}
    to_run = steps if None in to_show else steps[: max(p for p, each in enumerate(steps) if each in to_show) + 1]
    if assignment.key:
        to_run = enough_for(to_run, to_show, to_illustrate)
    for step in to_run:
        if trial.private[step].fault:
            continue
        visible = replace(step, source=step.placed.released_source) if step.released else step
        result = trial.public[step] = execution.cell(visible, illustrate)
        if step.test and not trial.private[step].finished and (error := result.error):
            part = Part("the tests", step.test.points, False, "a visible test failed")
            verdict = Verdict(step.test.points, "judged", parts=[part], traceback="\n".join(error["traceback"]))
            trial.findings[step.test.name] = replace(scored[step.test.name], verdict=verdict)
    step = None
    for name, checked_in in to_illustrate.items():
        if checked_in is None:
            execution.check(name, illustrate)
