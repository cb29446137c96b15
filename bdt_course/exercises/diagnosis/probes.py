"""Arguments that an answer misreads, found by calling it again with one of them changed."""

import dis
import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import combinations
from types import FunctionType
from typing import Any

import numpy as np

from bdt_course.exercises.calling import call_on_family, finished
from bdt_course.exercises.diagnosis.trial import Trial

Inputs = dict[str, Any]
# What an argument becomes, as code, and the function that makes it so.
Changes = dict[str, Callable[[Any], Any]]

# A changed argument may send an answer into an endless loop. The first that does so ends the search.
_SECONDS = 0.3

_OF_ARRAYS: Changes = {"{}.T": np.transpose, "{}[::-1]": lambda a: a[::-1], "{}[:, ::-1]": lambda a: a[:, ::-1]}
_OF_NUMBERS: Changes = {"-{}": lambda a: -a, "1 - {}": lambda a: 1 - a}
_OF_COUNTS: Changes = {"{} + 1": lambda a: a + 1, "{} - 1": lambda a: a - 1} | _OF_NUMBERS
_OF_FRACTIONS: Changes = _OF_NUMBERS | {"1 / {}": lambda a: 1 / a, "2 * {}": lambda a: 2 * a, "{} / 2": lambda a: a / 2}
_OF_SCALES: Changes = {
    # The square of a large bound could make a grid that fills the memory.
    "{}**2": lambda a: np.where(abs(a) < 100, np.square(a), np.nan)[()],
    "np.sqrt({})": np.sqrt,
}


class _TookTooLong(Exception):
    pass


def misread_arguments(answer: Any, trials: list[Trial]) -> Iterator[str]:
    """True sentences on a change of the arguments after which the answer is right in every trial."""
    # The first failure rules out nearly every change, at the cost of one call.
    ordered = sorted(trials, key=lambda trial: not trial.failed)
    try:
        for change, sentence in _changes(ordered[0].inputs):
            if _mends(answer, ordered[:1], change) and _mends(answer, ordered[1:], change):
                yield f"your function would be right {sentence}"
    except _TookTooLong:
        return


def unused_arguments(answer: Any) -> list[str]:
    if not isinstance(answer, FunctionType) or {"locals", "vars", "eval"} & set(answer.__code__.co_names):
        return []
    code = answer.__code__
    # One instruction may name two variables.
    named = [step.argval for step in dis.get_instructions(code) if step.opcode in dis.haslocal]
    used = {name for each in named for name in (each if isinstance(each, tuple) else [each])}
    return [name for name in code.co_varnames[: code.co_argcount] if name not in used | set(code.co_cellvars)]


def _changes(inputs: Inputs) -> Iterator[tuple[Callable[[Inputs], Inputs], str]]:
    # Where two changes would do, that of a later argument, such as the loss, is the likelier cause.
    for name, given in reversed(inputs.items()):
        if isinstance(given, np.ndarray | int | float):
            fractions = _OF_FRACTIONS | (_OF_SCALES if np.ndim(given) < 2 else {})
            changes = fractions if np.asarray(given).dtype.kind == "f" else _OF_COUNTS
            for form, change in ((_OF_ARRAYS if np.ndim(given) else {}) | changes).items():
                yield _applied(change, name), f"if it were given `{form.format(name)}` for `{name}`."
    for one, other in combinations(inputs, 2):
        yield _swapped(one, other), f"if `{one}` and `{other}` changed places."


def _applied(change: Callable[[Any], Any], name: str) -> Callable[[Inputs], Inputs]:
    def changed(inputs: Inputs) -> Inputs:
        new = change(inputs[name])
        # On an infinity np.linalg.svd may never return, and no time limit can interrupt it.
        if np.isfinite(inputs[name]).all() and not np.isfinite(new).all():
            raise FloatingPointError
        return inputs | {name: new}

    return changed


def _swapped(one: str, other: str) -> Callable[[Inputs], Inputs]:
    return lambda inputs: inputs | {one: inputs[other], other: inputs[one]}


def _mends(answer: Any, trials: list[Trial], change: Callable[[Inputs], Inputs]) -> bool:
    try:
        cases = [tuple(change(trial.inputs).values()) for trial in trials]
    except (ArithmeticError, IndexError, TypeError):
        return False
    with redirect_stdout(io.StringIO()):
        outcomes = call_on_family(answer, cases, (), _SECONDS)
    if not finished(outcomes):
        raise _TookTooLong
    return not any(o.error or trial.rule.fault(o.value) for trial, o in zip(trials, outcomes, strict=True))
