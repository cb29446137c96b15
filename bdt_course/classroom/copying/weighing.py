"""How much more two pieces of work share than chance would give them.

Each answer gives a likelihood ratio, from how this class's own pairs are spread, and their logarithms are added.
Students of one habit meet on several answers at once, so the sum is measured against the class's pairs in its turn.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from bdt_course.classroom.copying.commonness import Chance, Voters
from bdt_course.classroom.copying.tables import Array, Hasher, Tables, blocks, tables_of
from bdt_course.classroom.copying.traces import Aspect
from bdt_course.classroom.copying.works import Work

# The layers of an answer. The more traces one choice of a student's leaves, the less each is worth.
_WORTH: dict[str, dict[Aspect, float]] = {
    "method": {Aspect.STEPS: 2, Aspect.MISTAKE: 8},
    "writing": {Aspect.FORM: 1, Aspect.NAMES: 3, Aspect.REMARKS: 1},
    "prose": {Aspect.PHRASES: 0.5, Aspect.WORDS: 1, Aspect.ORDER: 4, Aspect.FORMULAS: 1},
}
# What a copier may have taken: the code, the prose, or both with the code written anew. Each has the nats by which the
# fitted tail overstates the surprise of two students of one habit. They seldom meet in both code and prose.
_TAKINGS = {("method", "writing"): 3.7, ("prose",): 3.7, ("method", "prose"): 1.7}
# Any answer may be the copier's own, so none counts against copying. Up to this surprise, it counts for little.
_UNSURPRISING = 2
# So many traces, by weight, make an answer more than a filled-in blank.
_SOME_LENGTH = 20


class Layer:
    """One layer of one answer cell, across all the work. ``starts`` has the row of each piece's first answer."""

    def __init__(self, name: str, tables: Tables, votes: Array, starts: Array, voters: Voters) -> None:
        self.name, self.starts = name, starts
        self.aspects = {aspect: tables[aspect].by_rarity(votes) for aspect in _WORTH[name] if aspect in tables}
        lengths = np.sum([weighed.totals[: len(votes)] for weighed in self.aspects.values()], axis=0)
        self.answered = float(np.mean(lengths > _SOME_LENGTH))
        self._chance = Chance(self._scores(voters.sample)[: len(votes)], voters.pairs(votes * (lengths > 0)), 1.5)

    def _scores(self, block: Array) -> Array:
        worth = _WORTH[self.name]
        return np.asarray(np.sqrt(sum(worth[key] * each.likeness(block) for key, each in self.aspects.items())))

    def evidence(self, block: Array) -> Array:
        """The logarithm of the likelihood ratio, for each row against each of these."""
        # Students who work apart do find the same rare method, step for step. They do not find the same words.
        surprise = self._chance.tempered if self.name == "method" else self._chance.surprise
        scores = self._scores(block)
        # Where nearly all pairs share nothing, the fitted tail would make even that a surprise.
        return np.asarray(np.logaddexp(0, surprise(scores) - _UNSURPRISING) * (scores > 0))


class Scales:
    """``works`` has the students' first, and the published ones last."""

    def __init__(self, works: Sequence[Work], hasher: Hasher, cells: Iterable[str]) -> None:
        self._works, self._clues, self._holds = len(works), *_clue_tables(works)
        students = [work for work in works if not work.published]
        self._is_student = (np.arange(len(works)) < len(students))[:, None]
        tables = {cell: tables_of(cell, works, hasher) for cell in cells if any(cell in w.answers for w in students)}
        voters, least_votes = Voters(list(tables.values()), len(students)), np.ones(len(students))
        self.layers: dict[str, list[Layer]] = {}
        for cell, each in ((cell, each) for cell, each in tables.items() if each):
            starts = np.cumsum([0, *(len(work.answers.get(cell, ())) or 1 for work in works[:-1])])
            least_votes = np.minimum(least_votes, votes := voters.on(each))
            names = [name for name, aspects in _WORTH.items() if aspects.keys() & each.keys()]
            self.layers[cell] = [Layer(name, each, votes, starts, voters) for name in names]
        self._chances = []
        for taking, total in zip(_TAKINGS, self._totals(voters.sample), strict=True):
            answers = sum(each.answered for layers in self.layers.values() for each in layers if each.name in taking)
            self._chances.append(Chance(total[: len(students)], voters.pairs(least_votes), 0.8 * answers**0.5))

    def _totals(self, block: Array) -> list[Array]:
        sums: dict[str, Array] = defaultdict(lambda: np.zeros((self._works, len(block)), np.float32))
        for layer in (layer for layers in self.layers.values() for layer in layers):
            sums[layer.name] += np.maximum.reduceat(layer.evidence(block), layer.starts)
        return [np.sum([sums[name] for name in taking], axis=0) for taking in _TAKINGS]

    def evidence(self, count: int) -> Iterator[tuple[Array, Array]]:
        """Blocks of the first ``count`` pieces of work, each with its evidence against every piece, in nats."""
        for block in blocks(count):
            takings = zip(self._chances, self._totals(block), _TAKINGS.values(), strict=True)
            surprises = [chance.surprise(total) - nats * self._is_student for chance, total, nats in takings]
            clues = (self._holds @ self._clues[block].T + self._clues @ self._holds[block].T).toarray()
            yield block, (np.max(surprises, axis=0, initial=0) + clues).T


def _clue_tables(works: Sequence[Work]) -> tuple[csr_array, csr_array]:
    columns = {key: place for place, key in enumerate(dict.fromkeys(key for work in works for key in work.clues))}

    def table(rows: list[dict[str, float]]) -> csr_array:
        places = [columns[key] for row in rows for key in row]
        values, starts = [value for row in rows for value in row.values()], np.cumsum([0, *map(len, rows)])
        return csr_array((values, places, starts), shape=(len(rows), len(columns)), dtype=np.float32)

    clues = [{key: clue.weight for key, clue in work.clues.items()} for work in works]
    return table(clues), table([{key: 1 for key in work.holds if key in columns} for work in works])
