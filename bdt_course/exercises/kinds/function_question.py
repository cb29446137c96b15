"""A function exercise as it is stored and judged. ``function.py`` has the author's side."""

import builtins
import copy
from collections import namedtuple
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from bdt_course.errors import CourseError
from bdt_course.exercises.calling import UNFINISHED, USED_THE_LIBRARY, Outcome, finished
from bdt_course.exercises.cases import Case, Family, diagnose
from bdt_course.exercises.diagnosis.hint import hint_from
from bdt_course.exercises.diagnosis.trial import Trial
from bdt_course.exercises.kind import Attempt, Examination, LocalAttempt, Question
from bdt_course.exercises.library_watch import WHOLE_LIBRARY
from bdt_course.exercises.plain import NotPlain, show
from bdt_course.exercises.storing import record
from bdt_course.exercises.verdict import Illustration, Part, Verdict


@record("FunctionQuestion")
@dataclass(frozen=True)
class FunctionQuestion(Question):
    """``twins`` names the library functions that an answer may not call."""

    name: str
    points: float
    parameters: list[str]
    twins: list[str]
    families: list[Family]
    hints: dict[str, str]
    self_checks: list[str] = field(default_factory=list)

    hidden_cases = True

    def for_students(self) -> Self:
        return self

    def judge(self, answer: Any, login: Any = None) -> Verdict:
        return self.examine(LocalAttempt(answer), reveal=True).verdict

    def examine(self, attempt: Attempt, reveal: bool) -> Examination:
        if not attempt.callable:
            return Examination(self.undefined())
        outcomes = [attempt.outcomes(family, self.twins) for family in self.families]
        verdict = self._verdict(outcomes, reveal)
        if reveal and not verdict.hints and not all(part.passed for part in verdict.parts):
            answer = attempt.answer if isinstance(attempt, LocalAttempt) else None
            verdict = replace(verdict, hints=self._compared(self.families, outcomes, answer))
        errors = {outcome.error: outcome.message for family in outcomes for outcome in family if outcome.error}
        failed = [place for place, part in enumerate(verdict.parts) if not part.passed and finished(outcomes[place])]
        return Examination(verdict, errors=errors, to_illustrate=tuple(failed))

    def case(self, number: int) -> Any:
        cases = self._cases
        if not isinstance(number, int) or not 1 <= number <= len(cases):
            raise CourseError(f"The cases of {self.name} are numbered from 1 to {len(cases)}, so {number!r} is none.")
        arguments = copy.deepcopy(cases[number - 1].arguments)
        # A reference may have parameters with defaults, which the cases leave out.
        return namedtuple("Case", self.parameters[: len(arguments)], rename=True)(*arguments)

    @property
    def _cases(self) -> list[Case]:
        return [case for family in self.families for case in family.cases]

    def undefined(self) -> Verdict:
        return Verdict(self.points, "refused", f"There is no function named `{self.name}` to call.")

    def illustrated(self, verdict: Verdict, place: int, attempt: Attempt, unscored: Sequence[Self]) -> Verdict:
        parts, hints = list(verdict.parts), verdict.hints
        for other in unscored:
            outcomes = attempt.outcomes(other.families[place], self.twins)
            if not (shown := self._part(other.families[place], outcomes, reveal=True)).passed:
                parts[place] = replace(parts[place], remark=shown.remark, illustration=shown.illustration)
                hints = hints or self._compared([other.families[place]], [outcomes])
            if parts[place].illustration or not finished(outcomes):
                break
        return replace(verdict, parts=parts, hints=hints)

    def _verdict(self, outcomes: list[list[Outcome]], reveal: bool) -> Verdict:
        everything = [outcome for family in outcomes for outcome in family]
        if used := next((outcome for outcome in everything if outcome.error == USED_THE_LIBRARY), None):
            return Verdict(self.points, "refused", self._forbidden(used.message, reveal))
        if all(o.value is None and o.error in ("", "NotImplementedError") for o in everything):
            message = f"`{self.name}` does not `return` anything yet. (Printing is not returning.)"
            return Verdict(self.points, "not started", message)
        parts = [self._part(*pair, reveal) for pair in zip(self.families, outcomes, strict=True)]
        verdict = Verdict(self.points, "judged", parts=parts)
        if verdict.full:
            return verdict
        if mistake := diagnose(self.families, outcomes, self.hints):
            return replace(verdict, hints=[self.hints[mistake]])
        # An answer that never returns has no result to check yet.
        return verdict if all(o.error for o in everything) else replace(verdict, self_checks=self.self_checks)

    def _compared(self, families: list[Family], outcomes: list[list[Outcome]], answer: Any = None) -> list[str]:
        """A hint from comparing results. It may quote them, so it is never drawn from hidden cases."""

        def trial(case: Case, outcome: Outcome) -> Trial:
            inputs = dict(zip(self.parameters, case.arguments, strict=False))
            return Trial(inputs, case.expected, outcome.value, outcome.error and f"{outcome.error}: {outcome.message}")

        pairs = [pair for pair in zip(families, outcomes, strict=True) if finished(pair[1])]
        trials = {family.title: list(map(trial, family.cases, each)) for family, each in pairs}
        hint = hint_from(trials, len(pairs) == len(self.families), answer)
        return [hint] if hint else []

    def _forbidden(self, called: str, reveal: bool) -> str:
        if not called:
            deed = "starts a process or a profiler, which could hide a call of the library"
        elif WHOLE_LIBRARY not in self.twins:
            deed = "calls " + " or ".join(f"`bdt.{twin}`" for twin in self.twins)
        else:
            # The name comes from the answer's own process, so it could spell out a hidden case.
            deed = f"calls the library's `{called}`" if reveal else "calls the library"
            deed += ", itself or through another function"
        return f"Your answer {deed}. In a warm-up that earns nothing. Write it yourself."

    def _part(self, family: Family, outcomes: list[Outcome], reveal: bool) -> Part:
        failures = [(case, o) for case, o in zip(family.cases, outcomes, strict=True) if case.fails(o)]
        if not failures:
            return Part(family.title, family.points, passed=True)
        case, outcome = min(failures, key=lambda failure: failure[0].size())
        if outcome.error in UNFINISHED:
            return Part(family.title, family.points, False, UNFINISHED[outcome.error])
        if not reveal:
            # A class of the student's own could spell out a hidden case in its name.
            known = hasattr(builtins, outcome.error) or outcome.error == NotPlain.__name__
            remark = f"it raised {outcome.error if known else 'an error'}" if outcome.error else "a result is wrong"
            return Part(family.title, family.points, False, remark)
        inputs = dict(zip(self.parameters, map(show, case.arguments), strict=False))
        actual = f"{outcome.error}: {outcome.message}" if outcome.error else show(outcome.value)
        remark = "it raised an error" if outcome.error else case.expected.fault(outcome.value) or ""
        example = Illustration(inputs, case.expected.describe(), actual, self._code_for(case))
        return Part(family.title, family.points, False, remark, example)

    def _code_for(self, case: Case) -> str:
        """Nothing for a case from another draw, such as feedback quotes. The chapter's variables are left alone."""
        for number, own in enumerate(self._cases, start=1):
            if own is case:
                names = ", ".join(f"failing.{name}" for name in self.parameters[: len(case.arguments)])
                return f'failing = bdt.visible_case("{self.name}", {number})\n{self.name}({names})'
        return ""
