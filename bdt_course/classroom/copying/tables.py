"""Who has which traces, as sparse tables, and how rare each trace is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from bdt_course.classroom.copying.traces import Aspect, Text
from bdt_course.classroom.copying.works import Work

Array = np.ndarray[Any, Any]
Hashes = dict[Aspect, Array]

# So many pieces of work are compared with all the others at a time, which keeps memory linear.
_BLOCK = 128
# In a smaller class than this, nothing would be rare.
_FEWEST_VOTERS = 20
_NOTHING = np.empty(0, np.int64)


def blocks(count: int) -> Iterator[Array]:
    return (np.arange(start, min(start + _BLOCK, count)) for start in range(0, count, _BLOCK))


class Hasher:
    """The traces of a text, less those of what every student was given."""

    def __init__(self, given: Sequence[Text]) -> None:
        self._given = {aspect: set[int]() for aspect in Aspect}
        self._known: dict[Text, Hashes] = {}
        for text in given:
            for aspect, traces in text.traces().items():
                self._given[aspect].update(trace[0] for trace in traces)
        # Where a word stands in the assignment says nothing of where it will stand in an answer.
        self._given[Aspect.ORDER].clear()
        self._given[Aspect.REMARKS] |= self._given[Aspect.PHRASES]

    def __call__(self, text: Text) -> Hashes:
        if text not in self._known:
            found = text.traces()
            if Aspect.ORDER in found:
                quoted = {start for code, start, _ in found[Aspect.PHRASES] if code in self._given[Aspect.PHRASES]}
                found[Aspect.ORDER] = [trace for trace in found[Aspect.ORDER] if trace[1] not in quoted]
            self._known[text] = {
                aspect: np.fromiter({trace[0] for trace in traces} - self._given[aspect], np.int64)
                for aspect, traces in found.items()
            }
        return self._known[text]


@dataclass
class Table:
    """One aspect of one cell. It has a row for each student's answer, and then one for each published answer.

    Only traces that two rows have get a column. ``alone`` counts each row's others.
    """

    traces: Array
    has: csr_array
    alone: Array

    @classmethod
    def of(cls, rows: Sequence[Array]) -> "Table":
        sizes = np.array([len(row) for row in rows])
        traces, columns, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
        starts = np.concatenate([[0], sizes.cumsum()])
        has = csr_array((np.ones(len(columns), np.float32), columns, starts))[:, counts > 1]
        return cls(traces[counts > 1], has, sizes - has.sum(axis=1))

    def columns(self, row: int) -> Array:
        return np.asarray(self.has.indices[self.has.indptr[row] : self.has.indptr[row + 1]])

    def weighed(self, weights: Array, alone: float) -> "Weighed":
        totals = self.has @ weights + alone * self.alone
        return Weighed(self, weights.astype(np.float32), totals.astype(np.float32))

    def by_count(self) -> "Weighed":
        return self.weighed(np.ones(len(self.traces)), 1)

    def by_rarity(self, votes: Array) -> "Weighed":
        """A trace weighs the logarithm of how rare it is, apart from the one answer in which it was found."""
        others, voters = np.maximum(self.has[: len(votes)].T @ votes - 1, 1), max(votes.sum(), _FEWEST_VOTERS)
        return self.weighed(np.log(voters / others), np.log(voters))


@dataclass
class Weighed:
    table: Table
    weights: Array
    totals: Array

    def shared(self, block: Array) -> Array:
        """The weight that each row has in common with each of these."""
        return np.asarray(self.table.has @ (self.table.has[block] * self.weights).T.toarray(order="C"))

    def likeness(self, block: Array) -> Array:
        """The weight in common, times the share that it is of the two answers."""
        scale = np.maximum(self.totals, 1) ** -0.5
        return np.asarray(self.shared(block) ** 2 * np.outer(scale, scale[block]))


Tables = dict[Aspect, Table]


def tables_of(cell: str, works: Sequence[Work], hasher: Hasher) -> Tables:
    """Work with no answer has an empty row."""
    rows = []
    for work in works:
        mistake = {Aspect.MISTAKE: np.array([hash(work.wrong[cell])])} if work.wrong.get(cell) else {}
        rows += [hasher(text) | mistake for text in work.answers.get(cell, [])] or [{}]
    aspects = [aspect for aspect in Aspect if any(len(row.get(aspect, ())) for row in rows)]
    return {aspect: Table.of([row.get(aspect, _NOTHING) for row in rows]) for aspect in aspects}
