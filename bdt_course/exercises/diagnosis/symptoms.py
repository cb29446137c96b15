"""What wrong results have in common, when no simple change would mend them."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from bdt_course.exercises.diagnosis.trial import Trial, always
from bdt_course.exercises.expected import AnyOptimal, Between, Close, Feasible


def symptoms(failures: list[Trial]) -> Iterator[str]:
    """True sentences, the most telling first, on what all these wrong results have in common."""
    if always(failures, lambda t: np.isnan(t.mine).any() and not np.isnan(t.right).any()):
        yield (
            "your result contains NaN. That comes of 0 / 0, 0 * inf, inf - inf or the logarithm of a negative number. "
            "Can a divisor be 0, or underflow to 0?"
        )
    if always(failures, lambda t: (np.isinf(t.mine) & np.isfinite(t.right)).any()):
        yield "your result is infinite where it should be finite. Trace where the infinity comes from."
    if always(failures, lambda t: (np.isfinite(t.mine) & np.isinf(t.right)).any()):
        yield "your result is finite where it should be infinite. Have you kept a divisor from 0, or a range too short?"
    if always(failures, lambda t: isinstance(t.rule, AnyOptimal)):
        yield from _about_decisions(failures)
    if always(failures, lambda t: isinstance(t.rule, Feasible) and t.rule.breaches):
        faults = {trial.rule.fault(trial.mine) for trial in failures}
        yield from (f"{fault}." for fault in faults if len(faults) == 1)
    if not always(failures, lambda t: isinstance(t.rule, Close | Between)):
        return
    if always(failures, lambda t: np.allclose(t.mine, t.right, rtol=5e-3, atol=1e-5)):
        yield (
            "your result is close, but not close enough. "
            "Do you round, search a grid, stop a loop early, or have a small term wrong?"
        )
    if always(failures, lambda t: t.right.ndim and np.allclose(t.right.sum(axis=-1), 1)):
        whole = [np.isclose(trial.mine.sum(axis=-1), 1) for trial in failures]
        if not any(each.any() for each in whole):
            subject = "rows" if whole[0].ndim else "entries"
            yield f"your {subject} do not sum to 1, as the right ones do. What do you divide by, and along which axis?"


def _about_decisions(failures: list[Trial]) -> Iterator[str]:
    if always(failures, lambda t: (t.mine != t.mine.round()).any()):
        yield "your result holds fractions, and not the numbers of decisions. Is it a value for a position?"
    if always(failures, lambda t: not np.isin(t.mine, range(_allowed(t).shape[-1])).all()):
        yield "your result holds a number that is no decision's. Do you choose along the right axis, and count from 0?"
    if always(failures, lambda t: not (t.rule.right_entries(t.mine) & (_allowed(t).sum(axis=-1) == 1)).any()):
        yield "none of your decisions is the single best one. Do you take the worst for the best?"
    if always(failures, lambda t: t.mine.size > 1 and np.ptp(t.mine) == 0):
        yield "you take the same decision in every row. Does each row get a choice of its own?"


def _allowed(trial: Trial) -> Any:
    return np.asarray(cast(AnyOptimal, trial.rule).allowed)


def tendencies(failures: list[Trial]) -> Iterator[str]:
    """True sentences on where, and in which direction, these wrong results are wrong."""
    marks = [trial.rule.right_entries(trial.mine) for trial in failures]
    if any(mark is None for mark in marks):
        return
    yield from _ends(marks)
    if always(failures, lambda t: isinstance(t.rule, Close | Between)):
        yield from _direction(failures, marks)
    if all(mark.ndim for mark in marks):
        rows = np.concatenate([mark.reshape(len(mark), -1).all(axis=1) for mark in marks])
        if rows.mean() > 0.6:
            item = "entries" if marks[0].ndim == 1 else "rows"
            yield f"only some {item} are wrong: {np.sum(~rows)} of {len(rows)} in all. What sets those apart?"


def _direction(failures: list[Trial], marks: list[Any]) -> Iterator[str]:
    gaps = np.concatenate([(t.mine - t.right)[~mark].ravel() for t, mark in zip(failures, marks, strict=True)])
    # Fewer may well fall on one side by luck.
    if len(gaps) < 7 or not ((gaps > 0).all() or (gaps < 0).all()):
        return
    if always(failures, lambda t: np.isin([t.mine, t.right], (0, 1)).all()):
        said, due = ("1 (True)", "0 (False)")[:: int(gaps[0])]
        yield f"you give {said} where {due} is right, and never the reverse. Is a threshold or a comparison off?"
    elif always(failures, lambda t: np.isin([t.mine, t.right], range(-1, 10)).all()):
        # These are probably labels, whose size means nothing.
        return
    elif gaps[0] > 0:
        yield "your wrong numbers are all too large. What would push them up?"
    else:
        yield "your wrong numbers are all too small. What would pull them down?"


def _ends(marks: list[Any]) -> Iterator[str]:
    if len(marks) < 5:
        return
    for axis in range(min(mark.ndim for mark in marks)):
        item = "entry" if marks[0].ndim == 1 else "column" if axis else "row"
        lines = [np.moveaxis(mark, axis, 0).reshape(mark.shape[axis], -1).all(axis=1) for mark in marks]
        if min(map(len, lines)) < 2:
            continue
        for name, rest in (("first", slice(1, None)), ("last", slice(-1))):
            if all(line[rest].all() for line in lines):
                yield f"only the {name} {item} of your result is wrong. How does it differ from the rest?"
        for name, end, rest in (("first", 0, slice(1, None)), ("last", -1, slice(-1))):
            if all(line[end] and not line[rest].any() for line in lines):
                yield f"only the {name} {item} of your result is right. What do the others have that it lacks?"
