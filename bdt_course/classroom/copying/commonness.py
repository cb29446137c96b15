"""What is common among independent answers, in a class where many may have copied."""

from collections.abc import Sequence

import numpy as np

from bdt_course.classroom.copying.tables import Array, Table, Tables, Weighed
from bdt_course.classroom.copying.traces import Aspect

_SAMPLE = 256
# A handful of students must not set the standard. So many pairs are imagined beside theirs, of which so many meet.
_IMAGINED_PAIRS, _IMAGINED_MEETINGS = 200, 8


class Voters:
    """Those who hand in one text share one vote on what is common. Otherwise a text that spread would seem usual."""

    def __init__(self, cells: Sequence[Tables], students: int) -> None:
        self._students = students
        self.sample = np.sort(np.random.default_rng(0).permutation(students)[:_SAMPLE])
        steps = [tables[Aspect.STEPS] for tables in cells if Aspect.STEPS in tables]
        # All their code may take the same steps too. A few in a hundred do that by themselves, and keep their votes.
        self._same_code = np.maximum(self._crowd(steps, overlap=0.7, traces=60) / max(0.03 * students, 1), 1)

    def on(self, tables: Tables) -> Array:
        """Each student's vote on one cell."""
        written = [table for aspect, table in tables.items() if aspect is not Aspect.STEPS]
        same_text = self._crowd(written, overlap=0.35 if Aspect.WORDS in tables else 0.9, traces=40)
        return np.asarray(1 / np.maximum(self._same_code, same_text))

    def _crowd(self, tables: Sequence[Table], overlap: float, traces: int) -> Array:
        """For each student, the most who are close to one answer that theirs is close to, sampled or the reference."""
        centres = np.append(self.sample, self._students)
        shared, size = np.zeros((2, self._students, len(centres)), np.float32)
        for counted in (table.by_count() for table in tables):
            shared += counted.shared(centres)[: self._students]
            size += np.add.outer(counted.totals[: self._students], counted.totals[centres]) / 2
        close = (shared >= traces) & (shared >= overlap * size)
        return np.asarray((close * close.sum(axis=0)).max(axis=1, initial=1))


class Overlaps:
    """How the overlap is spread over the pairs of students who both answered."""

    def __init__(self, weighed: Weighed, votes: Array, sample: Array) -> None:
        counts = votes * (weighed.totals[: len(votes)] > 0)
        pairs = np.outer(counts, counts[sample])
        pairs[sample, np.arange(len(sample))] = 0
        overlaps = np.minimum(weighed.overlap(sample)[: len(votes)], 1)
        self._pairs, self._edges = np.histogram(overlaps, bins=200, range=(0, 1), weights=pairs)
        self._pairs[0] += _IMAGINED_PAIRS

    def quantile(self, share: float) -> float:
        return float(self._edges[np.searchsorted(self._pairs.cumsum(), share * self._pairs.sum())])

    def share_above(self, overlap: float) -> float:
        return float((_IMAGINED_MEETINGS + self._pairs[self._edges[:-1] >= overlap].sum()) / self._pairs.sum())
