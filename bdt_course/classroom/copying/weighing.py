"""How much more two pieces of work share than chance would give them.

Evidence is on the scale of nats. What is rare, and how alike independent answers are, is measured in the class itself.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from bdt_course.classroom.copying.commonness import Overlaps, Voters
from bdt_course.classroom.copying.tables import FEWEST_VOTERS, Array, Hasher, Tables, blocks, tables_of
from bdt_course.classroom.copying.traces import Aspect
from bdt_course.classroom.copying.works import Work

# One choice of a student's leaves many traces, so each counts for only a part of its rarity.
_WORTH = {
    Aspect.STEPS: 0.22,
    Aspect.FORM: 0.04,
    Aspect.NAMES: 0.1,
    Aspect.REMARKS: 0.12,
    Aspect.PHRASES: 0.15,
    Aspect.WORDS: 0.12,
    Aspect.NUMBERS: 0.3,
}
# The overlap that counts for nothing. That of prose grows with what the class shows, up to that of code.
_USUAL_IN_WORDS, _USUAL_IN_CODE = 0.13, 0.55
# The overlap of steps at which two answers are one method.
_SAME_METHOD = 0.7
_SHARED_MISTAKE = 1.4


class Question:
    """One answer cell, across all the work. ``starts`` has the row of each piece's first answer."""

    def __init__(self, cell: str, stake: float, works: Sequence[Work], tables: Tables, voters: Voters) -> None:
        votes = voters.on(tables)
        self.aspects = {aspect: table.by_rarity(votes) for aspect, table in tables.items()}
        self.usual = dict.fromkeys(tables, _USUAL_IN_CODE) | {Aspect.REMARKS: _USUAL_IN_WORDS}
        for aspect in tables.keys() & {Aspect.PHRASES, Aspect.WORDS}:
            upper = Overlaps(self.aspects[aspect], votes, voters.sample).quantile(0.95)
            self.usual[aspect] = min(_USUAL_IN_WORDS + 2 * upper, _USUAL_IN_CODE)
        steps = self.aspects.get(Aspect.STEPS)
        meeting = Overlaps(steps, votes, voters.sample).share_above(_SAME_METHOD) if steps else 1
        counts = [len(work.answers.get(cell, ())) or 1 for work in works]
        self.starts = np.cumsum([0, *counts[:-1]])
        self._wrong = np.repeat([cell in work.wrong for work in works], counts)
        # Students who work alone do meet on a short answer, so its code says no more than how seldom that happens.
        # The library's code is written for any input, and they do not meet it.
        room = np.repeat([3 if work.origin == "library" else 1 for work in works], counts)[:, None]
        self._most = (room * stake * max(-1.25 * math.log(meeting), 1)).astype(np.float32)
        self._long = 5 * math.log(max(len(votes), FEWEST_VOTERS))

    def evidence(self, block: Array) -> Array:
        """For each row, against each of these."""
        code, words = np.zeros((2, len(self._wrong), len(block)), np.float32)
        for aspect, weighed in self.aspects.items():
            beyond = _WORTH[aspect] * (weighed.shared(block) - self.usual[aspect] * weighed.size(block))
            total = code if aspect in (Aspect.STEPS, Aspect.FORM) else words
            # What a disguise can remove counts only where it is found.
            total += beyond if aspect is Aspect.STEPS else np.maximum(beyond, 0)
        code = self._most * np.tanh(np.maximum(code, 0) / self._most) + 0.25 * np.maximum(code - self._long, 0)
        code[np.ix_(self._wrong, self._wrong[block])] *= _SHARED_MISTAKE
        return np.asarray(code + words)


class Scales:
    """``works`` has the students' first, and the published ones last."""

    def __init__(self, works: Sequence[Work], hasher: Hasher, points: Mapping[str, float]) -> None:
        students = [work for work in works if not work.published]
        tables = {cell: tables_of(cell, works, hasher) for cell in points if any(cell in w.answers for w in students)}
        voters, mean = Voters(list(tables.values()), len(students)), sum(points.values()) / len(points) or 1
        # An exercise that is worth little is the easiest to meet on, and the least worth copying.
        stakes = {cell: min(max(points[cell] / mean, 0.6), 1) for cell in tables if tables[cell]}
        self.questions = {cell: Question(cell, stakes[cell], works, tables[cell], voters) for cell in stakes}
        self._clues, self._holds = _clue_tables(works)

    def evidence(self, count: int) -> Iterator[tuple[Array, Array]]:
        """Blocks of the first ``count`` pieces of work, each with its evidence against every piece."""
        for block in blocks(count):
            total = (self._holds @ self._clues[block].T + self._clues @ self._holds[block].T).toarray()
            for question in self.questions.values():
                total += np.maximum.reduceat(question.evidence(block), question.starts)
            yield block, total.T


def _clue_tables(works: Sequence[Work]) -> tuple[csr_array, csr_array]:
    columns = {key: place for place, key in enumerate(dict.fromkeys(key for work in works for key in work.clues))}

    def table(rows: list[dict[str, float]]) -> csr_array:
        places = [columns[key] for row in rows for key in row]
        values, starts = [value for row in rows for value in row.values()], np.cumsum([0, *map(len, rows)])
        return csr_array((values, places, starts), shape=(len(rows), len(columns)), dtype=np.float32)

    clues = [{key: clue.weight for key, clue in work.clues.items()} for work in works]
    return table(clues), table([{key: 1 for key in work.holds if key in columns} for work in works])
