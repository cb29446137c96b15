"""Results of the wrong shape."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from bdt_course.exercises.diagnosis.trial import Trial, always, mended_by

_REDUCTIONS: dict[str, Any] = {"sum": np.sum, "least": np.min, "greatest": np.max, "mean": np.mean}


def about_shapes(trials: list[Trial]) -> Iterator[str]:
    """True sentences, the most telling first."""
    if mended_by(trials, np.transpose):
        yield "your result is the transpose of a right one."
    if always(trials, lambda t: t.mine.ndim > t.right.ndim):
        if always(trials, lambda t: not t.rule.fault(t.mine.reshape(t.right.shape))):
            yield "your numbers are right, but have an axis too many."
        yield from _one_step_short(trials)
    if always(trials, lambda t: t.mine.ndim < t.right.ndim):
        yield from _one_step_too_far(trials)
    if always(trials, lambda t: t.mine.ndim == t.right.ndim):
        for axis in range(min(2, *(trial.right.ndim for trial in trials))):
            yield from _along(trials, axis)
    if always(trials, lambda t: t.mine.ndim > t.right.ndim):
        yield "your result has more axes than it should."
    if always(trials, lambda t: t.mine.ndim < t.right.ndim):
        yield "your result has fewer axes than it should."
    if always(trials, lambda t: t.mine.size > t.right.size):
        yield "your result has too many entries."
    if always(trials, lambda t: t.mine.size < t.right.size):
        yield "your result has too few entries."


def _one_step_short(trials: list[Trial]) -> Iterator[str]:
    for axis in (None, 1, 0):
        for step in (np.sum, np.min, np.max, np.mean, np.argmin, np.argmax):
            if mended_by(trials, partial(step, axis=axis)):
                along = "" if axis is None else f", axis={axis}"
                yield f"your result stops one step short: `np.{step.__name__}(result{along})` would be right."


def _one_step_too_far(trials: list[Trial]) -> Iterator[str]:
    if always(trials, lambda t: t.mine.ndim == 1 and not t.rule.fault(t.mine.reshape(t.right.shape))):
        yield "your numbers are right, but in one flat list. Give them the shape that the statement asks for."
    for place, name in ((0, "first"), (-1, "last")):
        if always(trials, partial(_is_part, take=itemgetter(place))):
            yield f"your result is only the {name} part of the right one."
    for name, reduction in _REDUCTIONS.items():
        if always(trials, partial(_is_part, take=reduction)):
            yield f"your result is the {name} of the right entries, and not the entries."


def _along(trials: list[Trial], axis: int) -> Iterator[str]:
    item = "entry" if trials[0].right.ndim == 1 else "column" if axis else "row"
    mine, right = ([getattr(trial, which).shape[axis] for trial in trials] for which in ("mine", "right"))
    if mine == right:
        return
    if gap := {(1,): "many", (-1,): "few"}.get(tuple({a - b for a, b in zip(mine, right, strict=True)})):
        yield f"your result has one {item} too {gap}."
    if (got := _counted(trials, mine)) and (wanted := _counted(trials, right)):
        yield f"your result has one {item} for each {got}, but needs one for each {wanted}."


def _counted(trials: list[Trial], lengths: list[int]) -> str:
    """The axis of an input that has these lengths. If they never vary, one may have them by chance."""
    if len(set(lengths)) == 1:
        return ""
    for name, array in trials[0].arrays.items():
        for axis, item in enumerate({1: ["entry"], 2: ["row", "column"]}.get(array.ndim, [])):
            if [np.shape(t.arrays.get(name, 0))[axis : axis + 1] for t in trials] == [(each,) for each in lengths]:
                return f"{item} of `{name}`"
    return ""


def _is_part(trial: Trial, take: Callable[[Any], Any]) -> bool:
    part = take(trial.right)
    return trial.mine.shape == np.shape(part) and np.allclose(trial.mine, part)
