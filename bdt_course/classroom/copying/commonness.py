"""What is common among independent answers, in a class where many may have copied."""

import math
from collections.abc import Sequence

import numpy as np

from bdt_course.classroom.copying.tables import Array, Table, Tables
from bdt_course.classroom.copying.traces import Aspect

_SAMPLE = 256
# The shares of pairs that are closer than the two points through which the tail is drawn.
_CLOSE, _VERY_CLOSE = 0.2, 0.03
# A larger class shows more of the tail, so the points move out, but not so far that copies would set them.
_SMALL_CLASS, _LARGE_CLASS = 200, 1200
_IMAGINED = -np.log((np.arange(200) + 0.5) / 200)
# The tail is counted at these surprises.
_RUNG = 0.1
_LADDER = np.arange(_RUNG, 15, _RUNG)


class Voters:
    """Those who hand in one text share one vote on what is common. Otherwise a text that spread would seem usual."""

    def __init__(self, cells: Sequence[Tables], students: int) -> None:
        self._students = students
        self.sample = np.sort(np.random.default_rng(0).permutation(students)[:_SAMPLE])
        steps = [tables[Aspect.STEPS] for tables in cells if Aspect.STEPS in tables]
        # All their code may take the same steps too.
        self._same_code = self._crowd(steps, overlap=0.7, traces=60)

    def on(self, tables: Tables) -> Array:
        """Each student's vote on one cell."""
        written = [table for aspect, table in tables.items() if aspect is not Aspect.STEPS]
        # Up to one in fifty do write the same code by themselves, and keep their votes.
        few = max(self._students // 50, 1)
        if Aspect.WORDS in tables:
            same_text = self._crowd(written, overlap=0.35, traces=40)
        else:
            same_text = self._crowd(written, overlap=0.9, traces=40) / few
        return np.asarray(1 / np.maximum(self._same_code / few, same_text).clip(min=1))

    def pairs(self, votes: Array) -> Array:
        """The vote of each student's pair with each of the sample."""
        pairs = np.outer(votes, votes[self.sample])
        pairs[self.sample, np.arange(len(self.sample))] = 0
        return pairs

    def _crowd(self, tables: Sequence[Table], overlap: float, traces: int) -> Array:
        """For each student, the most who are close to one answer that theirs is close to, sampled or the reference."""
        centres = np.append(self.sample, self._students)
        shared, size = np.zeros((2, self._students, len(centres)), np.float32)
        for counted in (table.by_count() for table in tables):
            shared += counted.shared(centres)[: self._students]
            size += np.add.outer(counted.totals[: self._students], counted.totals[centres]) / 2
        close = (shared >= traces) & (shared >= overlap * size)
        return np.asarray((close * close.sum(axis=0)).max(axis=1, initial=1))


class Chance:
    """How seldom a score is reached by a pair who worked apart, in nats.

    The closest pairs may be copies, so the tail is an exponential one, drawn through the rest.
    Imagined pairs, whose mean score is ``usual``, stand beside the class's, so that a handful do not set the standard.
    """

    def __init__(self, scores: Array, votes: Array, usual: float) -> None:
        outward = _SMALL_CLASS / min(max(len(scores), _SMALL_CLASS), _LARGE_CLASS)
        scores, votes = np.append(scores, usual * _IMAGINED), np.append(votes, np.ones(len(_IMAGINED)))
        order = np.argsort(-scores)
        closer = votes[order].cumsum() / votes.sum()
        points = np.searchsorted(closer, [outward * _CLOSE, outward * _VERY_CLOSE])
        self._close, very_close = scores[order[points]].tolist()
        self._at_close = -math.log(outward * _CLOSE)
        self._rungs = scores[order[np.searchsorted(closer, np.exp(-_LADDER))]]
        # Where nearly all pairs score the same, a little more is still no surprise.
        self._step: float = max((very_close - self._close) / math.log(_CLOSE / _VERY_CLOSE), 1)

    def surprise(self, scores: Array) -> Array:
        return np.asarray((scores - self._close) / self._step + self._at_close)

    def tempered(self, scores: Array) -> Array:
        """Where more pairs reach a score than the tail allows, the truth is taken to lie halfway to their count."""
        drawn = self.surprise(scores)
        # Rounding must not lift a score above its equals.
        counted = np.searchsorted(self._rungs, 0.999 * scores).astype(np.float32) * _RUNG
        return np.asarray(np.minimum(drawn, (drawn + counted) / 2))
