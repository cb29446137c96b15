"""Whether an answer was worked on the variant that it is judged on. The saved outputs say which one was seen."""

import ast
import contextlib
import re
from dataclasses import dataclass, replace
from typing import Any

from bdt_course.exercises.kind import Question
from bdt_course.exercises.logins import ANSWER_WITHOUT_LOGIN, normal_login
from bdt_course.exercises.plain import is_blank, to_plain
from bdt_course.grading.judge import Finding
from bdt_course.grading.reading import Reading

_LONGEST_NUMBERS = 20_000
_SHOWING = re.compile("my_numbers|my_steps")


@dataclass(frozen=True)
class Settled:
    finding: Finding
    note: str = ""
    hold: str = ""


def settle_numbers(question: Question, title: str, finding: Finding, reading: Reading, student: str) -> Settled:
    if not finding.lost_marks or is_blank(finding.value):
        return Settled(finding)
    seen = _numbers_seen(question, reading)

    def was_seen(given: dict[str, Any]) -> bool:
        return seen is not None and question.same_variant(seen, given)

    if finding.login and was_seen(question.given(finding.login)):
        return Settled(finding)
    this_release = reading.release in ("", reading.released.release)
    # With no output to say what was seen, typing their own login would have earned the student just this.
    unrecorded = seen is None and this_release
    no_trace = not finding.login and (seen is None or was_seen(question.public_given))
    # The student's id, or the first part of the e-mail address that they typed, is as much theirs as what they typed.
    for login in filter(None, (normal_login(student), finding.login.partition("@")[0])):
        if (in_part := was_seen(question.given(login)) or unrecorded) or no_trace:
            verdict = question.judge(finding.value, login)
            if verdict.score > finding.verdict.score and (in_part or verdict.score == verdict.points):
                note = f"{title} was judged on the version of the login {login!r}, which it fits better."
                return Settled(replace(finding, verdict=verdict), note)
    place = next((i for i, given in enumerate(question.givens) if was_seen(given)), None)
    if place is not None:
        verdict = question.judge_variant(finding.value, place)
        if verdict.score > finding.verdict.score:
            hold = (
                f"{title} was worked on another version than that of the notebook's login, {finding.login!r}. Either "
                f"the login was changed afterwards, or the work is a classmate's. It earns {verdict.score:g} on the "
                f"version shown, which counts unless you overrule it, and {finding.verdict.score:g} on the login's."
            )
            return Settled(replace(finding, verdict=verdict), hold=hold)
    elif was_seen(question.public_given):
        public = question.judge_variant(finding.value, None).score
        if public > finding.verdict.score:
            hold = (
                f"{title} was worked on the public version, which a notebook shows until a login is typed, and whose "
                f"answer anyone can have. It would earn {public:g} on that. It earns {finding.verdict.score:g} unless "
                "you overrule that."
            )
            return Settled(finding, hold=hold)
    elif seen or not this_release:
        hold = (
            f"The notebook is from another release, such as an earlier term's, so {title} was not worked on this "
            f"course's version. It earns {finding.verdict.score:g} unless you overrule that."
        )
        return Settled(finding, hold=hold)
    if finding.verdict.message == ANSWER_WITHOUT_LOGIN:
        return Settled(finding, f"{title} is answered, but the login is blank, so it could not be checked.")
    return Settled(finding)


def _numbers_seen(question: Question, reading: Reading) -> dict[str, Any] | None:
    """The last that ``my_numbers`` or ``my_steps`` showed for this exercise."""
    seen, givens = None, [*question.givens, *filter(None, [question.public_given])]
    for cell in (placed.cell for placed in reading.cells):
        if _SHOWING.search(cell.source) and question.name in cell.source and len(cell.result) <= _LONGEST_NUMBERS:
            with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                shown = ast.literal_eval(cell.result)
                if isinstance(shown, dict) and any(shown.keys() == given.keys() for given in givens):
                    seen = to_plain(shown)
    return seen
