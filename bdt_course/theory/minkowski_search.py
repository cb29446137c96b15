"""The global minimum of E|y − t|^q for q < 1, where there may be a local minimum at every sample.

Both searches are branch and bound, and rest on one fact. While y stays in an interval, the loss from the targets
outside it is concave in y, and so is least at one of the two ends. That bounds the risk in the interval from below.
"""

import heapq
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev

from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.large_tables import row_blocks
from bdt_course.theory.quadrature import Quadrature

# Risks of samples that agree to this relative precision are tied.
PRECISION = 1e-13

# Over an interval, the loss from a sample at least one width away is a polynomial of this degree, up to rounding.
DEGREE = 17

# A run of this many samples is cheaper to try in full than to split.
SHORT_RUN = 64


class _Run(NamedTuple):
    """The candidates ``values[first : last + 1]``, none of which has a risk below ``bound``.

    The samples in ``near`` are summed one by one. The loss from all others is ``far(y − origin)``.
    """

    bound: float
    first: int
    last: int
    near: range
    far: Chebyshev
    origin: float


def best_sample(values: FloatArray, masses: FloatArray, q: float) -> float:
    """The lowest of the sorted, distinct ``values`` at which the risk is least.

    Trying each of n samples takes n² powers. Here most runs of samples are ruled out whole, and within the others the
    distant samples are replaced by one polynomial, so that the work grows about as n does.
    """

    def loss_from(samples: range, origin: float, offsets: FloatArray) -> FloatArray:
        """At each y = origin + offset. Offsets keep their digits when the samples are far from 0."""
        gaps, shares = origin - values[samples.start : samples.stop], masses[samples.start : samples.stop]
        total = np.zeros(len(offsets))
        for block in row_blocks(len(gaps), len(offsets)):
            total += np.abs(offsets[:, None] + gaps[block]) ** q @ shares[block]
        return total

    def narrowed(run: _Run) -> _Run:
        """The same run, with the samples that are distant from it moved into the polynomial."""
        low, high = values[run.first], values[run.last]
        start = max(run.near.start, int(np.searchsorted(values, low - (high - low))))
        stop = min(run.near.stop, int(np.searchsorted(values, high + (high - low), "right")))
        if len(run.near) < 1.5 * (stop - start):
            return run

        def distant(offsets: FloatArray) -> FloatArray:
            left, right = range(run.near.start, start), range(stop, run.near.stop)
            return run.far(low - run.origin + offsets) + loss_from(left, low, offsets) + loss_from(right, low, offsets)

        far = Chebyshev.interpolate(distant, DEGREE, domain=[0, high - low])
        return run._replace(near=range(start, stop), far=far, origin=low)

    def part(run: _Run, first: int, last: int) -> _Run:
        low, ends = values[first], values[[first, last]]
        outside = run.far(ends - run.origin)
        for side in (range(run.near.start, first), range(last + 1, run.near.stop)):
            outside += loss_from(side, low, ends - low)
        return run._replace(bound=outside.min(), first=first, last=last)

    risks, least = np.full(len(values), np.inf), np.inf
    queue = [_Run(0.0, 0, len(values) - 1, range(len(values)), Chebyshev([0.0]), 0.0)]
    while queue and queue[0].bound <= least * (1 + PRECISION):
        run = heapq.heappop(queue)
        if run.last - run.first < SHORT_RUN:
            places = slice(run.first, run.last + 1)
            risks[places] = run.far(values[places] - run.origin) + loss_from(run.near, 0.0, values[places])
            least = min(least, risks[places].min())
        else:
            run, middle = narrowed(run), (run.first + run.last) // 2
            heapq.heappush(queue, part(run, run.first, middle))
            heapq.heappush(queue, part(run, middle + 1, run.last))
    return float(values[np.argmax(risks <= least * (1 + PRECISION))])


def best_point(rule: Quadrature, q: float) -> float:
    """The minimizer for a density: search the edges of its cells, then polish each dip that might be the lowest."""
    from scipy.optimize import minimize_scalar

    edges, spread = rule.edges, rule.distribution.spread

    @cache
    def risk(y: float) -> float:
        """Of the loss (|error|^q − 1) / q, which has the same minimizers and keeps its digits as q goes to 0."""
        errors, masses = rule.around(y)
        with np.errstate(divide="ignore"):
            return float(masses @ np.expm1(q * np.log(np.abs(errors) / spread))) / q

    def bound(first: int, last: int) -> float:
        most_from_inside = (rule.below[last] - rule.below[first]) * ((edges[last] - edges[first]) / spread) ** q / q
        return min(risk(edges[first]), risk(edges[last])) - most_from_inside

    least, in_play = np.inf, set()
    queue = [(-np.inf, 0, len(edges) - 1)]
    while queue and queue[0][0] <= least + 1e-9:
        _, first, last = heapq.heappop(queue)
        least = min(least, risk(edges[first]), risk(edges[last]))
        if last - first == 1:
            in_play |= {first, last}
        else:
            middle = (first + last) // 2
            heapq.heappush(queue, (bound(first, middle), first, middle))
            heapq.heappush(queue, (bound(middle, last), middle, last))

    dips = []
    for place in sorted(in_play):
        left, here, right = edges[np.clip([place - 1, place, place + 1], 0, len(edges) - 1)]
        if risk(here) <= min(risk(left), risk(right)):
            step = minimize_scalar(
                lambda step, here=here: risk(here + step),
                bounds=(left - here, right - here),
                options={"xatol": 1e-7 * (right - left)},
            ).x
            dips.append(here + step if risk(here + step) < risk(here) - 1e-14 else here)
    least = min(map(risk, dips))
    return float(next(y for y in dips if risk(y) <= least + 1e-10))
