"""Calling a student's function on a family of cases."""

import copy
import io
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bdt_course.exercises.library_watch import library_calls
from bdt_course.exercises.plain import to_plain
from bdt_course.exercises.stopping import CheckStopped, TooSlow, stop_presses, time_limit

CRASHED, CUT_SHORT, USED_THE_LIBRARY = "Crashed", "CutShort", "UsedTheLibrary"
UNFINISHED = {
    TooSlow.__name__: "it ran out of time: look for an endless loop, or a search that is far too large",
    CUT_SHORT: "it was given only a moment, since an earlier family had used up the time",
    CRASHED: "it ended the Python process, or went past a limit on memory, disk or processes",
}


@dataclass(frozen=True)
class Outcome:
    """What a call gave: a plain value, or else the name of an error and its message."""

    value: Any = None
    error: str = ""
    message: str = ""


class FirstLines(io.StringIO):
    """Keeps no more than the first characters that are printed."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def write(self, text: str) -> int:
        if (room := self._most - self.tell()) >= 0:
            super().write(text if len(text) <= room else f"{text[:room]}\n[the rest of what was printed is cut]\n")
        return len(text)


def call_on_family(
    function: Callable[..., Any],
    cases: Sequence[tuple[Any, ...]],
    forbidden: Sequence[str],
    seconds: float | None,
) -> list[Outcome]:
    """Call ``function`` on a copy of each case. It may not call the library functions named in ``forbidden``."""
    outcomes: list[Outcome] = []
    called: list[str] = []
    try:
        with stop_presses() as presses, time_limit(seconds), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for case in cases:
                arguments = copy.deepcopy(case)
                with library_calls(forbidden) as called:
                    outcomes.append(_call(function, arguments))
                if presses:
                    raise KeyboardInterrupt
                if called:
                    break
    except TooSlow:
        outcomes = [Outcome(error=TooSlow.__name__)] * len(cases)
    return [Outcome(error=USED_THE_LIBRARY, message=called[0])] * len(cases) if called else outcomes


@contextmanager
def stoppable(answer: Any) -> Iterator[None]:
    """An interrupt in the block shows where ``answer`` had got to, and none of our own code."""
    try:
        yield
    except KeyboardInterrupt as stop:
        advice = "If it would not end, look for an endless loop in your answer."
        raise CheckStopped(f"You stopped the check. {advice}{_where(answer, stop, 'It was in')}") from None


def _call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Outcome:
    try:
        return Outcome(to_plain(function(*arguments)))
    except (Exception, SystemExit) as error:
        return Outcome(error=type(error).__name__, message=f"{error}"[:500] + _where(function, error, "in"))


def _where(function: Callable[..., Any], error: BaseException, opening: str) -> str:
    own_file = getattr(getattr(function, "__code__", None), "co_filename", None)
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename == own_file]
    return f"\n{opening} the line: {lines[-1]}"[:200] if lines and lines[-1] else ""


def finished(outcomes: list[Outcome]) -> bool:
    return not any(outcome.error in UNFINISHED for outcome in outcomes)
