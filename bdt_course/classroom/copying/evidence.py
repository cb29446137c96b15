"""The findings as a person reads them: two answers side by side, with what they share marked."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from bdt_course.classroom.copying.finding import Findings, Match
from bdt_course.classroom.copying.tables import Array, blocks
from bdt_course.classroom.copying.traces import Aspect, Text
from bdt_course.classroom.copying.weighing import Layer
from bdt_course.classroom.copying.works import Work

# A browser must still open the page when half of a large class is on it.
MOST_SHOWN = 400
_WORTH_SHOWING = 1.0
# The share of an aspect that must be in common, in prose and in code.
_WORTH_NAMING = 0.1, 0.2
# A trace that over a third of the class has is not marked.
_WORTH_MARKING = 1.1

Pieces = list[tuple[str, bool]]


@dataclass
class SharedAnswer:
    """Each side is its text in pieces, marked or not. ``as_close`` counts other students who share as much of it."""

    title: str
    evidence: float
    is_code: bool
    sides: tuple[Pieces, Pieces]
    aspects: list[str]
    both_wrong: bool
    as_close: int


@dataclass
class Comparison:
    first: Work
    second: Work
    strength: float
    answers: list[SharedAnswer] = field(default_factory=list)
    clues: list[tuple[Work, str, str]] = field(default_factory=list)


@dataclass
class Group:
    works: list[Work]
    comparisons: list[Comparison]


def groups_with_evidence(findings: Findings) -> list[Group]:
    """Each piece of work is set beside its closest. Groups take turns at the room on the page."""
    groups, turns = [], []
    for matches in findings.groups():
        seen: dict[int, Work] = {}
        comparisons: list[Comparison] = []
        for match in matches:
            if not seen.keys() >= {match.first, match.second}:
                seen |= {place: findings.works[place] for place in (match.first, match.second)}
                comparisons.append(Comparison(seen[match.first], seen[match.second], match.strength))
                turns.append((len(comparisons), match, comparisons[-1]))
        groups.append(Group(list(seen.values()), comparisons))
    shown = sorted(turns, key=lambda turn: turn[0])[:MOST_SHOWN]
    for block in blocks(len(shown)):
        _fill_in(findings, [shown[place][1:] for place in block])
    return groups


def _fill_in(findings: Findings, pairs: list[tuple[Match, Comparison]]) -> None:
    titles = findings.cells.titles
    block = np.array([match.first for match, _ in pairs])
    for cell, layers in findings.scales.layers.items():
        columns = np.max([layer.evidence(block) for layer in layers], axis=0).T
        for (match, comparison), column in zip(pairs, columns, strict=True):
            if column[_rows(layers[0], match.second)].max() >= _WORTH_SHOWING:
                comparison.answers.append(_shared_answer(findings, cell, match, column))
    for _, each in pairs:
        each.answers.sort(key=lambda answer: -answer.evidence)
        for one, other in ((each.first, each.second), (each.second, each.first)):
            each.clues += [(one, titles[clue.cell], clue.says) for key, clue in one.clues.items() if key in other.holds]


def _rows(layer: Layer, work: int) -> slice:
    return slice(layer.starts[work], layer.starts[work + 1] if work + 1 < len(layer.starts) else None)


def _shared_answer(findings: Findings, cell: str, match: Match, column: Array) -> SharedAnswer:
    layers, first, second = findings.scales.layers[cell], *(findings.works[i] for i in (match.first, match.second))
    theirs = column[_rows(layers[0], match.second)]
    texts = first.answers[cell][0], second.answers[cell][int(theirs.argmax())]
    rows, shared = [match.first, layers[0].starts[match.second] + theirs.argmax()], {}
    for aspect, weighed in (each for layer in layers for each in layer.aspects.items()):
        both = np.intersect1d(weighed.table.columns(rows[0]), weighed.table.columns(rows[1]))
        if weighed.weights[both].sum() > _WORTH_NAMING[texts[0].is_code] * weighed.totals[rows].min():
            shared[aspect] = set(weighed.table.traces[both[weighed.weights[both] >= _WORTH_MARKING]].tolist())
    close = column[: findings.compared] >= 0.9 * theirs.max()
    close[[place for place in (match.first, match.second) if place < findings.compared]] = False
    return SharedAnswer(
        findings.cells.titles[cell],
        float(theirs.max()),
        texts[0].is_code,
        (_marked(texts[0], shared), _marked(texts[1], shared)),
        [aspect.value for aspect in shared],
        cell in first.wrong.keys() & second.wrong.keys(),
        int(close.sum()),
    )


def _marked(text: Text, shared: dict[Aspect, set[int]]) -> Pieces:
    marked = bytearray(len(text.source))
    for aspect, traces in text.traces().items():
        for code, start, end in traces:
            # A run of code may reach across a comment that is not shared.
            if code in shared.get(aspect, ()) and not (aspect is Aspect.FORM and "#" in text.source[start:end]):
                marked[start:end] = b"\1" * (end - start)
    runs = groupby(zip(text.source, marked, strict=False), key=lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), bool(mark)) for mark, run in runs]
