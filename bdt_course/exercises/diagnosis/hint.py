"""From all the results of an answer to one hint."""

import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from bdt_course.exercises.diagnosis.circumstances import circumstance
from bdt_course.exercises.diagnosis.errors import meaning_of
from bdt_course.exercises.diagnosis.probes import misread_arguments, unused_arguments
from bdt_course.exercises.diagnosis.relations import exact_relations
from bdt_course.exercises.diagnosis.shapes import about_shapes
from bdt_course.exercises.diagnosis.symptoms import symptoms, tendencies
from bdt_course.exercises.diagnosis.trial import EVIDENCE, Trial, always, varied
from bdt_course.exercises.expected import Close, Each

_ORDINALS = {1: "first", 2: "second", 3: "third"}


def hint_from(families: dict[str, list[Trial]], whole: bool, answer: Any = None) -> str:
    """What is wrong, and when, as far as either can be told.

    ``whole`` says that no family is left out. ``answer`` is the function itself, if it is in this process.
    """
    trials = [trial for family in families.values() for trial in family]
    scopes = [("In the cases tried", trials, answer)] * whole
    if len(families) > 1 or not whole:
        scopes += [(f"In the family “{title}”", family, None) for title, family in families.items()]
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        found = (f"{scope}, {sentence}" for scope, *evidence in scopes for sentence in _findings(*evidence))
        what, when = next(found, ""), circumstance([*families.values()]) if whole else ""
    unused = " or ".join(f"`{name}`" for name in unused_arguments(answer))
    sentences = [unused and f"Your function never uses {unused}.", what, when and f"In every case that fails, {when}."]
    return " ".join(filter(None, sentences))


def _findings(trials: list[Trial], answer: Any = None) -> Iterator[str]:
    """True sentences, the most telling first."""
    failures = [trial for trial in trials if trial.failed]
    if len(failures) >= EVIDENCE:
        if always(trials, lambda t: t.comparable):
            yield from exact_relations(trials)
        if answer:
            yield from misread_arguments(answer, trials)
    meanings = Counter(meaning for trial in failures if (meaning := meaning_of(trial.error)))
    for meaning, count in meanings.most_common(1):
        yield f"{count} of {len(trials)} calls end in this kind of error: {meaning}"
    if not failures or any(trial.error for trial in failures):
        return
    if always(failures, lambda t: t.value is None):
        yield "wherever it fails, your result is `None`, which is also what a path with no `return` gives."
    elif always(failures, lambda t: isinstance(t.value, str) and t.right is not None):
        yield "wherever it fails, your result is text, where numbers are due."
    elif always(trials, lambda t: isinstance(t.rule, Each)):
        if always(trials, lambda t: isinstance(t.value, list) and not t.rule.fault(t.value[::-1])):
            yield "your results are right, but in reverse order."
        if not any(trial.results() for trial in trials):
            yield "your function does not return as many results as the statement asks for, in one tuple."
        yield from _one_by_one("result", [trial.results() for trial in trials])
    elif len(failures) >= EVIDENCE and always(failures, lambda t: t.mine is not None and t.right is not None):
        yield from _about_numbers(trials, failures)


def _one_by_one(item: str, pieces: list[list[Trial]]) -> Iterator[str]:
    if len({len(each) for each in pieces}) > 1:
        return
    columns = dict(enumerate(map(list, zip(*pieces, strict=True)), start=1))
    wrong = [place for place, column in columns.items() if any(trial.failed for trial in column)]
    for place in wrong:
        name = f"the {_ORDINALS[place]} {item}" if place in _ORDINALS else f"{item} {place}"
        alone = f"only {name} goes wrong."
        opening = f"{alone} About that {item}" if len(wrong) == 1 else f"more than one {item} goes wrong. About {name}"
        yield from (f"{opening}: {sentence}" for sentence in _findings(columns[place]))
        if len(wrong) == 1:
            yield alone


def _about_numbers(trials: list[Trial], failures: list[Trial]) -> Iterator[str]:
    if misshapen := [trial for trial in failures if not trial.comparable]:
        if always(trials, lambda t: t.mine is not None and t.right is not None):
            yield from about_shapes(trials)
        if len(misshapen) >= EVIDENCE:
            yield from (f"wherever its shape is wrong, {sentence}" for sentence in about_shapes(misshapen))
        return
    for about in [exact_relations] * (len(failures) < len(trials) and varied(failures)) + [symptoms]:
        yield from (f"wherever it fails, {sentence}" for sentence in about(failures))
    if len(trials) > 2 * EVIDENCE and always(trials, lambda t: t.value == trials[0].value):
        yield "your result is the same whatever the arguments."
    if always(trials, lambda t: t.comparable and isinstance(t.rule, Close) and t.right.shape[-1:] == (2,)):
        yield from _one_by_one("entry" if trials[0].right.ndim == 1 else "column", [t.halves() for t in trials])
    yield from (f"wherever it fails, {sentence}" for sentence in tendencies(failures))
