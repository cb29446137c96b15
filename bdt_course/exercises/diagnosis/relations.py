"""Results that follow from the right ones by a simple change."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from bdt_course.exercises.diagnosis.trial import Trial, always, mended_by, varied
from bdt_course.exercises.expected import Close

# What a result is, and the change that would then make it right. The first few make sense for labels too.
Repairs = dict[str, Callable[[Any], Any]]
_OF_LABELS: Repairs = {
    "the transpose of a right one": np.transpose,
    "the negative of a right one": np.negative,
    "1 minus a right one": lambda a: 1 - a,
    "a right one plus 1": lambda a: a - 1,
    "a right one minus 1": lambda a: a + 1,
    "a right one in reverse order": lambda a: a[::-1],
    "a right one with its columns in reverse order": lambda a: a[:, ::-1],
    "a right one moved up by one place": lambda a: np.roll(a, 1, axis=0),
    "a right one moved down by one place": lambda a: np.roll(a, -1, axis=0),
}
_OF_QUANTITIES: Repairs = {
    "the reciprocal of a right one": lambda a: 1 / a,
    "the logarithm of a right one": np.exp,
    "the exponential of a right one": np.log,
    "the square of a right one": np.sqrt,
    "a square root of a right one": np.square,
    "the odds p / (1 - p), where p itself is due": lambda a: a / (1 + a),
    "p, where the odds p / (1 - p) are due": lambda a: a / (1 - a),
    "the log odds of a right one": lambda a: 1 / (1 + np.exp(-a)),
    "right, except for some minus signs": np.abs,
    "right, except that it is negative where 0 is due": lambda a: np.maximum(a, 0),
    "right, except that it goes beyond 0 or 1 where just that number is due": lambda a: np.clip(a, 0, 1),
}
_SCALINGS: Repairs = {
    "not normalized: dividing it by its sum would make it right": lambda a: a / a.sum(),
    "not normalized: dividing each row by its sum would make it right": lambda a: a / a.sum(axis=-1, keepdims=True),
    "not normalized: dividing each column by its sum would make it right": lambda a: a / a.sum(axis=0),
}


def exact_relations(trials: list[Trial]) -> Iterator[str]:
    """True sentences, the most telling first, on how the result follows from the right one."""
    yield from _repaired(trials, _OF_LABELS)
    if not varied(trials):
        return
    yield from _repaired(trials, _OF_QUANTITIES)
    if always(trials, lambda t: isinstance(t.rule, Close)):
        yield from _rounding(trials)
        yield from _factor_or_offset(trials)
        if always(trials, lambda t: t.mine.ndim and _fits(t, np.sort(t.mine, axis=0), np.sort(t.right, axis=0))):
            yield "your result has the right numbers in the wrong order."
        if always(trials, lambda t: _fits(t, t.mine, abs(t.right))):
            yield "your result is the absolute value of the right one, which can be negative."
    yield from _repaired(trials, _SCALINGS)
    if always(trials, lambda t: isinstance(t.rule, Close) and t.right.ndim == 2 and min(t.right.shape) > 1):
        for line, turn in (("row", np.asarray), ("column", np.transpose)):
            if all(_rows_in_proportion(turn(t.mine), turn(t.right)) for t in trials):
                yield f"each {line} of your result is a multiple of the right {line}."


def _repaired(trials: list[Trial], repairs: Repairs) -> Iterator[str]:
    return (f"your result is {meaning}." for meaning, repair in repairs.items() if mended_by(trials, repair))


def _fits(trial: Trial, mine: Any, right: Any) -> bool:
    """By the exercise's own tolerance. Under a wider one, a near miss would fit any change that does nothing."""
    return not replace(cast(Close, trial.rule), value=right).fault(mine)


def _rounding(trials: list[Trial]) -> Iterator[str]:
    for places in range(10):
        if all(np.allclose(t.mine, t.right.round(places), rtol=1e-14, atol=1e-14) for t in trials):
            yield f"your result is the right one rounded to {places} decimal places."
    if always(trials, lambda t: np.array_equal(t.mine, np.trunc(t.right))):
        yield "your result is the right one with its fractions cut off, as an array of integers or `//` would do."


def _factor_or_offset(trials: list[Trial]) -> Iterator[str]:
    """The same number in every case, or one that each case's inputs give."""
    mine, right = (np.concatenate([getattr(t, which).ravel() for t in trials]) for which in ("mine", "right"))
    usable = np.isfinite(mine) & np.isfinite(right) & (right != 0)
    if not usable.any() or np.ptp(right[usable]) == 0:
        return
    place = np.argmax(np.where(usable, abs(right), 0))
    factor, offset = mine[place] / right[place], mine[place] - right[place]

    def explains(size: float, undo: Callable[[Any], Any]) -> bool:
        # Under a wide tolerance, a small correction may mend errors of quite another form.
        exact = np.allclose(undo(mine), right, rtol=1e-7, atol=1e-12, equal_nan=True)
        return (exact or abs(size) > 0.05) and mended_by(trials, undo)

    if abs(factor - 1) > 1e-3 and explains(factor - 1, lambda a: a / factor):
        base = next((base for base in (2, 10) if np.isclose(factor, 1 / np.log(base))), None)
        remark = f", as a logarithm to base {base} is to a natural one" if base else ""
        yield f"your result is {factor:.4g} times the right one{remark}."
    if explains(offset, lambda a: a - offset):
        yield f"your result is too {'large' if offset > 0 else 'small'} by {abs(offset):.4g}."
    amounts = [_amounts(trial) for trial in trials]
    # An amount that never varies may be the same number by chance.
    for name in [name for name in amounts[0] if len({each.get(name) for each in amounts}) > 1]:
        for word, undo in (("times", np.divide), ("over", np.multiply), ("plus", np.subtract), ("minus", np.add)):
            if not any(t.rule.fault(undo(t.mine, a.get(name, np.nan))) for t, a in zip(trials, amounts, strict=True)):
                yield f"your result is the right one {word.replace('over', 'divided by')} {name}."


def _amounts(trial: Trial) -> dict[str, float]:
    amounts = {}
    for name, array in trial.arrays.items():
        amounts[f"the sum of `{name}`" if array.ndim else f"`{name}`"] = array.sum()
        for item, length in zip(["rows", "columns"] if array.ndim == 2 else ["entries"], array.shape, strict=False):
            amounts[f"the number of {item} of `{name}`"] = length if array.ndim < 3 else np.nan
    return amounts


def _rows_in_proportion(mine: Any, right: Any) -> bool:
    factors = (mine * right).sum(axis=1) / np.maximum((right * right).sum(axis=1), 1e-300)
    kept = (factors != 0) == right.any(axis=1)
    return bool(kept.all() and np.allclose(mine, factors[:, None] * right, rtol=1e-6, atol=1e-12 * abs(mine).max()))
