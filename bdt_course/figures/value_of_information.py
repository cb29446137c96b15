"""Chapter 14: what a test is worth, when to stop testing, and the paths of Wald's test."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from bdt_course.data import clinic
from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, INK, LINE_STYLES, MUTED, STATE_COLOURS
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.sequential import stopping_risks, wald_performance, wald_test

# Rows: negative, positive. The numbers are made up.
SWAB = np.array([[0.3, 0.7], [0.7, 0.3]])
SWAB_STEP = math.log(7 / 3)
TEST_COLOUR = "#00795A"

_SICK = np.union1d(np.linspace(0, 1, 401), [5 / 13, 5 / 7])
_BELIEFS = np.column_stack([_SICK, 1 - _SICK])
_AT_ONCE = (_BELIEFS @ clinic.LOSS).min(axis=1)
_PRICES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


def _spans(chosen: ArrayLike) -> str:
    """The runs of chosen probabilities of sickness, in words. Neither 0 nor 1 is ever chosen."""
    runs = _SICK[np.flatnonzero(np.diff(chosen))].reshape(-1, 2) + 0.00125
    return " and ".join(f"from {low:.2f} to {high:.2f}" for low, high in runs)


def _envelope(axes: Axes) -> None:
    axes.plot(_SICK, _AT_ONCE, color=INK, label="decide at once")
    axes.set(xlim=(0, 1), ylim=(0, 5.2), xlabel="probability of sickness", ylabel="risk (units of harm)")


def _values(likelihood: FloatArray) -> FloatArray:
    """The value of one test at each belief of the grid."""
    return _AT_ONCE - stopping_risks(likelihood, _BELIEFS, clinic.LOSS, 0, 1)[:, -1]


@explorer(
    "The risk of deciding at once, a roof of three straight pieces over the probability of sickness. A chord joins "
    "the points of the roof at the two posteriors of a test. At the prior, the gap from the roof down to the chord "
    "is the test's value. It closes when both posteriors lie on one piece.",
    {
        "prior": Slider("prior p(sick)", steps(0.05, 0.95, 0.05), 0.2),
        "accuracy": Slider("accuracy of the test", steps(0.5, 1, 0.05), 0.9),
    },
)
def value_as_a_gap(figure: Figure) -> Update:
    axes = figure.subplots()
    _envelope(axes)
    space = "\n" if is_narrow(figure) else " "
    for name, colour, (left, right) in zip(
        clinic.DECISIONS, DECISION_COLOURS, [(0, 5 / 13), (5 / 13, 5 / 7), (5 / 7, 1)], strict=False
    ):
        axes.axvspan(left, right, color=colour, alpha=0.15, lw=0)
        axes.text((left + right) / 2, 5.08, name.replace(" ", space), ha="center", va="top")
    (chord,) = axes.plot([], [], "o--", color=TEST_COLOUR, lw=1.5, mfc="white", clip_on=False, label="two posteriors")
    (gap,) = axes.plot([], [], "_-", color=STATE_COLOURS[0], lw=4, ms=12, solid_capstyle="butt", label="value")
    figure.legend(loc="outside upper left", ncols=3)
    readout = figure.text(0.98, 0.935, "", ha="right")

    def update(prior: float, accuracy: float) -> list[Artist]:
        joint = np.array([[1 - accuracy, accuracy], [accuracy, 1 - accuracy]]) * [prior, 1 - prior]
        evidence, shares = joint.sum(axis=1), (joint @ clinic.LOSS).min(axis=1)
        at_once = np.interp(prior, _SICK, _AT_ONCE)
        chord.set_data(joint[:, 0] / evidence, shares / evidence)
        gap.set_data([prior, prior], [shares.sum(), at_once])
        readout.set_text(f"value of the test: {max(0, at_once - shares.sum()):.3f}")
        return [chord, gap, readout]

    return update


@explorer(
    "The values of perfect information, of the X-ray and of one swab, against the prior probability of sickness. "
    "Each has a corner at 5/13 and at 5/7, where the decision changes. A horizontal line is the price, and a bar "
    "along it marks the priors at which the chosen test is worth buying.",
    {
        "test": Choice("test on offer", ("X-ray", "one swab", "perfect information")),
        "price": Slider("price", steps(0.1, 4, 0.1), 0.5),
    },
)
def worth_its_price(figure: Figure) -> Update:
    axes = figure.subplots()
    values = {"perfect information": _AT_ONCE, "X-ray": _values(clinic.LIKELIHOOD), "one swab": _values(SWAB)}
    for (name, curve), style in zip(values.items(), LINE_STYLES, strict=False):
        axes.plot(_SICK, curve, style, color=INK, lw=1.5, label=name)
    axes.set(xlim=(0, 1), ylim=(-0.05, 4.8), xlabel="prior p(sick)", ylabel="value (units of harm)")
    level = axes.axhline(0, color=TEST_COLOUR, ls=":", lw=1.5, label="price")
    (bar,) = axes.plot([], [], color=TEST_COLOUR, lw=6, alpha=0.6, solid_capstyle="butt", label="worth buying")
    figure.legend(loc="outside upper left", ncols=5)
    readout = axes.text(0.02, 4.4, "")

    def update(test: str, price: float) -> list[Artist]:
        worth = values[test] > price
        level.set_ydata([price, price])
        bar.set_data(_SICK, np.where(worth, price, np.nan))
        spans = _spans(worth)
        readout.set_text(f"{test}: buy at priors {spans}" if spans else f"{test}: never worth this price")
        return [level, bar, readout]

    return update


@picture(
    "The value of a batch of swabs against its size, from 0 to 20, at a prior of 0.2. It is zero for one swab, "
    "jumps at two, and then climbs unevenly towards 2, the value of perfect information. A straight line gives the "
    "batch's price at 0.1 a swab, and passes above the values after 16 swabs."
)
def value_of_a_batch(figure: Figure) -> None:
    axes = figure.subplots()
    sizes = np.arange(21)
    # With free tests nothing is gained by stopping early, so this is the risk after the whole batch.
    values = [2 - stopping_risks(SWAB, clinic.PRIOR, clinic.LOSS, 0, int(size)).min() for size in sizes]
    axes.axhline(2, color=MUTED, ls=":", lw=1.5, label="value of perfect information")
    axes.plot(sizes, values, "o-", color=INK, lw=1, ms=5, label="value of the batch")
    axes.plot(sizes, 0.1 * sizes, "--", color=TEST_COLOUR, label="its price, at 0.1 a swab")
    axes.set(xticks=sizes[::2], xlabel="swabs in the batch", ylabel="units of harm")
    movable_legend(axes, loc="lower right")


@explorer(
    "In the first plot, the risks of deciding at once and of taking another swab, against the probability of sickness. "
    "In the second, a bar for each number of swabs left, covering the beliefs at which another swab is best. The bars "
    "grow with the number of swabs left, soon settle, and shrink as the price rises.",
    {"price": Slider("price of a swab", _PRICES, 0.1), "left": Slider("swabs left", steps(1, 12, 1), 1)},
)
def when_to_stop(figure: Figure) -> Update:
    curves, bars = figure.subplots(1, 2)
    horizons = range(1, 13)
    go_on = {p: np.array([stopping_risks(SWAB, _BELIEFS, clinic.LOSS, p, n)[:, -1] for n in horizons]) for p in _PRICES}
    _envelope(curves)
    (curve,) = curves.plot([], [], "--", color=TEST_COLOUR, label="swab again")
    curves.set_title("Take whichever is lower")
    curves.legend(loc="upper center", ncols=2)
    bars.set(xlim=(0, 1), ylim=(0.3, 12.7), xlabel="probability of sickness", ylabel="swabs left")
    bars.set(yticks=[1, 4, 8, 12] if is_narrow(figure) else [1, 2, 4, 6, 8, 10, 12], title="Where another swab is best")
    (others,) = bars.plot([], [], color=MUTED, lw=2, solid_capstyle="butt")
    (chosen,) = bars.plot([], [], color=TEST_COLOUR, lw=8, solid_capstyle="butt")
    row = bars.axhline(1, color=INK, ls=":", lw=1)

    def update(price: float, left: float) -> list[Artist]:
        heights = np.where(go_on[price] < _AT_ONCE - 1e-9, np.array(horizons)[:, None], np.nan)
        curve.set_data(_SICK, go_on[price][int(left) - 1])
        others.set_data(np.tile(_SICK, len(heights)), heights.ravel())
        chosen.set_data(_SICK, heights[int(left) - 1])
        row.set_ydata([left, left])
        spans = _spans(np.isfinite(heights[int(left) - 1]))
        figure.set_label(f"another swab is best {spans}" if spans else "another swab is never best")
        return [curve, others, chosen, row]

    return update


@explorer(
    "Twelve simulated patients' sums of log likelihood ratios, swab by swab, each a zigzag from zero that ends at "
    "an upper or a lower threshold. Paths drift up for the sick and down for the healthy, and a cross marks a wrong "
    "verdict. Wider thresholds give longer paths and fewer crosses.",
    {
        "state": Choice("true state", clinic.STATES),
        "upper": Slider("upper threshold, in steps", steps(1, 8, 1), 2),
        "lower": Slider("lower threshold, in steps", steps(-8, -1, 1), -2),
    },
    size=(8, 3.8),
)
def wald_paths(figure: Figure) -> Update:
    axes = figure.subplots()
    patients, swabs = 12, 50
    chances = np.random.default_rng(3).random((2, patients, swabs))
    moves = np.where(chances < SWAB[1][:, None, None], 1, -1)
    # Paths share a lattice, and would hide each other if they were not drawn slightly apart.
    heights = np.pad(moves.cumsum(axis=2), [(0, 0), (0, 0), (1, 0)]) + np.linspace(-0.2, 0.2, patients)[:, None]
    axes.axhline(0, color=FAINT, lw=1)
    axes.set(xlim=(0, swabs), ylim=(-9.8, 12), yticks=range(-8, 9, 4), xlabel="swabs taken")
    axes.set_ylabel("sum of log ratios, in steps of log(7/3)")
    (paths,) = axes.plot([], [], lw=0.9)
    (right,) = axes.plot([], [], "o", color=INK, mfc="white", ms=5, label="right verdict")
    (wrong,) = axes.plot([], [], "X", color=INK, ms=9, label="wrong verdict")
    figure.legend(loc="outside upper left", ncols=2)
    limits = [axes.axhline(0, color=INK, ls="--", lw=1) for _ in clinic.STATES]
    names = [axes.text(swabs, 0, f"say {name}", ha="right", va="center") for name in clinic.STATES]
    readout = axes.text(1, 10.6, "")
    performance = {
        (lower, upper): wald_performance(SWAB, lower * SWAB_STEP, upper * SWAB_STEP)
        for lower in range(-8, 0)
        for upper in range(1, 9)
    }

    def update(state: str, upper: float, lower: float) -> list[Artist]:
        k = clinic.STATES.index(state)
        outcomes = [wald_test(row, lower, upper) for row in moves[k]]
        lengths = np.array([outcome.tests for outcome in outcomes])
        times = np.arange(swabs + 1)
        shown = np.where(times <= lengths[:, None], heights[k], np.nan)
        paths.set_data(np.tile(np.append(times, np.nan), patients), np.pad(shown, [(0, 0), (0, 1)]).ravel())
        paths.set_color(STATE_COLOURS[k])
        for marks, verdict in ((right, k), (wrong, 1 - k)):
            ended = np.flatnonzero([outcome.decision == verdict for outcome in outcomes])
            marks.set_data(lengths[ended], heights[k, ended, lengths[ended]])
        for limit, name, level in zip(limits, names, (upper, lower), strict=True):
            limit.set_ydata([level, level])
            name.set_y(level + math.copysign(0.9, level))
        errors, tests = performance[int(lower), int(upper)]
        readout.set_text(f"over all {state} patients: {errors[k]:.2%} wrong, {tests[k]:.1f} swabs on average")
        figure.set_label(readout.get_text())
        return [paths, right, wrong, *limits, *names, readout]

    return update


@picture(
    "The probability that Wald's test, waiting for a lead of four, stops after each number of swabs. The tallest "
    "bar is at 4 and the bars fall away in a long tail. The mean is 9.35. A fixed batch of the same accuracy needs "
    "19 swabs, and 7% of patients need more than that."
)
def length_of_the_test(figure: Figure) -> None:
    axes = figure.subplots()
    running, stopped = np.eye(7)[3], []
    for _ in range(36):
        spread = np.convolve(running, [SWAB[0, 0], 0, SWAB[1, 0]])
        running = spread[1:-1]
        stopped.append(spread[0] + spread[-1])
    axes.bar(np.arange(1, 37), stopped, 1.2, color=TEST_COLOUR)
    mean = wald_performance(SWAB, -4 * SWAB_STEP, 4 * SWAB_STEP).expected_tests[0]
    space = "\n" if is_narrow(figure) else " "
    labels = f"mean{space}{mean:.2f}", f"a fixed batch{space}of the same{space}accuracy: 19"
    for place, style, text in zip((mean, 19), ("--", ":"), labels, strict=True):
        axes.axvline(place, color=INK, ls=style, lw=1.5)
        axes.text(place + 0.5, 0.242, text, va="top")
    axes.set(xlim=(0, 37), xlabel="swabs taken", ylabel="probability")
