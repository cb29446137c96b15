"""The pairs that share more than chance explains, and the groups that they form."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bdt_course.classroom.copying.gathering import Gathered
from bdt_course.classroom.copying.tables import Array, Hasher
from bdt_course.classroom.copying.weighing import Scales
from bdt_course.classroom.copying.works import Work

# The chance aimed at that a student who worked alone is listed.
_BY_CHANCE = 0.002
# A published source, or a class that is smaller, counts as so many classmates.
_FEWEST_OTHERS = 100
# When hundreds hand in the same, each is linked to only so many of them.
_CLOSEST = 5


@dataclass(frozen=True)
class Match:
    """``first`` is of the class. Both are places in the list of works."""

    first: int
    second: int
    evidence: float
    threshold: float

    @property
    def strength(self) -> float:
        return self.evidence / self.threshold


class Findings:
    """``matches`` come strongest first."""

    def __init__(self, gathered: Gathered) -> None:
        self.cells, self.remarks, self.terms = gathered.cells, gathered.remarks, list(gathered.terms)
        self.works = gathered.works()
        self.compared = sum(work.origin == "class" for work in self.works)
        self.matches: list[Match] = []
        if self.compared:
            self.scales = Scales(self.works, Hasher(list(self.cells.given())), self.cells.titles)
            self.matches = sorted(self._matches(), key=lambda match: (-match.strength, match.first, match.second))

    def _matches(self) -> list[Match]:
        students = sum(not work.published for work in self.works)
        # The more others there are, the more one of them will share by chance, in one set of answers or another.
        thresholds = np.full(len(self.works), math.log(_FEWEST_OTHERS / _BY_CHANCE))
        thresholds[:students] = math.log(max(students, _FEWEST_OTHERS) / _BY_CHANCE)
        own = defaultdict(list)
        for place, work in enumerate(self.works):
            for author in work.authors:
                own[author].append(place)
        found: dict[tuple[int, int], Match] = {}
        published = np.zeros(len(self.works))
        for block, rows in self.scales.evidence(self.compared):
            for place, row in zip(block.tolist(), rows.round(1), strict=True):
                row[[each for author in self.works[place].authors for each in own[author]]] = 0
                over = np.flatnonzero(row >= thresholds)
                published[place] = row[over[over >= students]].max(initial=0)
                for other in self._closest(row, over):
                    pair = (min(place, other), max(place, other))
                    found[pair] = Match(*pair, float(row[other]), thresholds[other])
        # Two who each took a published answer are alike without having seen each other's.
        return [
            match
            for (first, second), match in found.items()
            if second >= students
            or not (published[first] and (published[second] or second >= self.compared))
            or match.evidence >= 1.5 * max(published[first], published[second]) + match.threshold
        ]

    def _closest(self, row: Array, over: Array) -> list[int]:
        """Of each origin, so that no crowd of classmates hides the source."""
        ranked = over[np.argsort(-row[over], kind="stable")]
        published = ranked >= len(self.works) - 2
        kinds = ranked < self.compared, (ranked >= self.compared) & ~published, published
        return [place for kind in kinds for place in ranked[kind][:_CLOSEST].tolist()]

    def groups(self) -> list[list[Match]]:
        """The matches of each set of works that are linked. The group with the strongest comes first."""
        ends = [match.first for match in self.matches], [match.second for match in self.matches]
        links = coo_array((np.ones(len(self.matches)), ends), shape=(len(self.works),) * 2)
        group_of, groups = connected_components(links, directed=False)[1], defaultdict(list)
        for match in self.matches:
            groups[group_of[match.first]].append(match)
        return list(groups.values())

    def similar_to(self) -> dict[str, list[str]]:
        """By student, what their work resembles: published sources, and then the closest few."""
        others: dict[Work, list[Work]] = defaultdict(list)
        for match in self.matches:
            first, second = self.works[match.first], self.works[match.second]
            others[first].append(second)
            others[second].append(first)
        similar: dict[str, list[str]] = {}
        for work in (work for work in others if work.origin == "class"):
            classmates = [other for other in others[work] if other.origin == "class"][: 2 * _CLOSEST]
            sources = [other for other in others[work] if other.origin != "class"]
            labels = dict.fromkeys(label for other in (*sources, *classmates) for label in other.labels)
            similar |= {author: list(labels) for author in work.authors}
        return similar
