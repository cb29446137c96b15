"""What wrong results have in common, when no simple change would mend them."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from bdt_course.exercises.diagnosis.trial import Trial, always
from bdt_course.exercises.expected import AnyOptimal, Between, Close, Feasible


def symptoms(failures: list[Trial]) -> Iterator[str]:
    """True sentences, the most telling first, on what all these wrong results have in common."""
    if always(failures, lambda t: (np.isnan(t.mine) & ~np.isnan(t.right)).any()):
        yield "your result has NaN where a number is due. Find the first step at which it appears."
    if always(failures, lambda t: (np.isinf(t.mine) & np.isfinite(t.right)).any()):
        yield "your result is infinite where it should be finite. Find the first step at which that appears."
    if always(failures, lambda t: t.has_one_right_result and (np.isfinite(t.mine) & np.isinf(t.right)).any()):
        yield "your result is finite where it should be infinite."
    if always(failures, lambda t: isinstance(t.rule, AnyOptimal)):
        yield from _about_decisions(failures)
    if always(failures, lambda t: isinstance(t.rule, Feasible) and t.rule.breaches):
        faults = {trial.rule.fault(trial.mine) for trial in failures}
        yield from (f"{fault}." for fault in faults if len(faults) == 1)
    if not always(failures, lambda t: isinstance(t.rule, Close | Between)):
        return
    if always(failures, lambda t: np.allclose(t.mine, t.right, rtol=1e-3, atol=0)):
        yield "your result is within 0.1% of a right one, but that is not close enough."
    # Labels, or the ends of an interval, may be 0 and 1.
    if always(failures, lambda t: t.right.ndim and (t.right % 1).any() and np.allclose(t.right.sum(axis=-1), 1)):
        whole = [np.isclose(trial.mine.sum(axis=-1), 1) for trial in failures]
        if not any(each.any() for each in whole):
            yield f"your {'rows' if whole[0].ndim else 'entries'} do not sum to 1, as the right ones do."


def _about_decisions(failures: list[Trial]) -> Iterator[str]:
    if always(failures, lambda t: (t.mine % 1 > 0).any()):
        yield "your result holds fractions, and not the numbers of decisions."
    if always(failures, lambda t: not np.isin(t.mine, range(_allowed(t).shape[-1])).all()):
        yield "your result holds a number that is no decision's. Decisions are numbered from 0."
    # Of a single decision, the rest would say no more than that it is wrong.
    if always(failures, lambda t: t.mine.size > 1 and np.ptp(t.mine) == 0):
        yield "you take the same decision in every row."
    if always(failures, lambda t: t.mine.size > 1 and not t.rule.right_entries(t.mine).any()):
        yield "not one of your decisions is optimal."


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
            yield f"only some {item} are wrong: {np.sum(~rows)} of {len(rows)} in all. Look at what sets those apart."


def _direction(failures: list[Trial], marks: list[Any]) -> Iterator[str]:
    gaps = np.concatenate([(t.mine - t.right)[~mark].ravel() for t, mark in zip(failures, marks, strict=True)])
    # Fewer may well fall on one side by luck.
    if len(gaps) < 7 or not ((gaps > 0).all() or (gaps < 0).all()):
        return
    if always(failures, lambda t: np.isin([t.mine, t.right], (0, 1)).all()):
        truths = always(failures, lambda t: np.asarray(t.value).dtype == bool)
        said, due = ((True, False) if truths else (1, 0))[:: int(gaps[0])]
        yield f"you give {said} where {due} is right, and never the reverse."
    elif always(failures, lambda t: np.isin([t.mine, t.right], range(-1, 10)).all()):
        # These are probably labels, whose size means nothing.
        return
    elif gaps[0] > 0:
        yield "your wrong numbers are all too large."
    else:
        yield "your wrong numbers are all too small."


def _ends(marks: list[Any]) -> Iterator[str]:
    if len(marks) < 5:
        return
    for axis in range(min(2, *(mark.ndim for mark in marks))):
        item = "entry" if marks[0].ndim == 1 else "column" if axis else "row"
        lines = [np.moveaxis(mark, axis, 0).reshape(mark.shape[axis], -1).all(axis=1) for mark in marks]
        if min(map(len, lines)) < 2:
            continue
        for name, rest in (("first", slice(1, None)), ("last", slice(-1))):
            if all(line[rest].all() for line in lines):
                yield f"only the {name} {item} of your result is wrong."
        for name, end, rest in (("first", 0, slice(1, None)), ("last", -1, slice(-1))):
            if all(line[end] and not line[rest].any() for line in lines):
                yield f"only the {name} {item} of your result is right."
