"""What the inputs have in common when an answer fails, and lack when it passes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from math import comb, prod

import numpy as np

from bdt_course.exercises.diagnosis.trial import Trial

# Many traits are tried, so one must be very unlikely to fit by luck.
_LUCK = 2e-3
_LARGE = "has more than two"


def circumstance(families: list[list[Trial]]) -> str:
    """A trait of every failing case, that few others have, or nothing."""
    trials = {(number, place): trial for number, each in enumerate(families) for place, trial in enumerate(each)}
    failures = {key for key, trial in trials.items() if trial.failed}
    having: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for key, trial in trials.items():
        for trait in _traits(trial):
            having[trait].add(key)

    def within_families(keys: set[tuple[int, int]]) -> int:
        marked, failed = (Counter(number for number, _ in each) for each in (keys, failures))
        return prod(comb(marked[number], count) for number, count in failed.items())

    # A small case seldom has any trait, and is easy to get right. So it speaks only for traits of size.
    sizes = {key: sum(array.size for array in trial.arrays.values()) for key, trial in trials.items()}
    smallest = min((sizes[key] for key in failures), default=0)
    as_large = {key for key, size in sizes.items() if size >= smallest}

    def telling(keys: set[tuple[int, int]], among: set[tuple[int, int]]) -> bool:
        # Families differ in many ways at once. A trait must mark the failures exactly, or pick them out of a family.
        if keys & among == failures and comb(len(among), len(failures)) * _LUCK > 1:
            return True
        return failures <= keys and within_families(keys & among) < _LUCK * within_families(among)

    found = {
        trait: len(keys)
        for trait, keys in having.items()
        if telling(keys, set(trials) if _LARGE in trait else as_large)
    }
    closest = [trait for trait, count in found.items() if count == min(found.values())]
    if len(closest) > 2:
        closest = [trait for trait in closest if trait.startswith("`")]
    return " and ".join(closest) if len(closest) <= 2 else ""


def _traits(trial: Trial) -> Iterator[str]:
    arrays = {f"`{name}`": array for name, array in trial.arrays.items()}
    if trial.has_one_right_result and trial.right is not None and trial.right.size:
        arrays["the right result"] = trial.right
    for name, array in arrays.items():
        verb = "holds" if array.ndim else "is"
        traits = {
            "holds a zero" if array.ndim else "is 0": (array == 0).any(),
            f"{verb} a negative number": (array < 0).any(),
            "holds an infinity" if array.ndim else "is infinite": np.isinf(array).any(),
            "holds a NaN": np.isnan(array).any(),
            f"{verb} a number beyond 500 in size": (np.isfinite(array) & (abs(array) > 500)).any(),
        }
        if array.ndim == 0 and name.startswith("`"):
            traits |= {"is not 1": array != 1, "is not 2": array != 2, "is not 0": array != 0, "is 1": array == 1}
        if array.ndim == 1 and name.startswith("`"):
            traits["holds a value twice"] = len(np.unique(array)) < len(array)
            traits["is not in rising order"] = (np.diff(array) < 0).any()
            traits["has entries that differ"] = (array != array[:1]).any()
            traits[f"{_LARGE} entries"] = len(array) > 2
        if array.ndim == 2 and name.startswith("`"):
            traits["has a row of zeros"] = not array.any(axis=1).all()
            traits["is not square"] = array.shape[0] != array.shape[1]
            traits[f"{_LARGE} columns"] = array.shape[1] > 2
            traits[f"{_LARGE} rows"] = array.shape[0] > 2
        yield from (f"{name} {trait}" for trait, holds in traits.items() if holds)
    for (one, first), (other, second) in combinations(trial.arrays.items(), 2):
        if np.isin(first[(first != 0) & (first != 1)], second).any():
            yield f"`{one}` and `{other}` have a value in common"
