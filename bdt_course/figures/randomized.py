"""Chapter 2: mixtures of decisions, the risks of randomized strategies, and the worst case."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.special import gammaincinv

from bdt_course.data import clinic
from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, HATCHES, INK, MUTED, STATE_COLOURS
from bdt_course.theory.bayes import bayes_risk, bayes_strategy, optimal_decisions, partial_risks
from bdt_course.theory.inputs import FloatArray

_CORNERS = np.array([[0, 0], [0.5, np.sqrt(3) / 2], [1, 0]])


def _level_lines(heights: FloatArray) -> list[FloatArray]:
    """Where the plane with these heights at the triangle's corners crosses each multiple of 1/2."""
    lines = []
    for level in np.arange(0.5, 10, 0.5):
        ends = [
            _CORNERS[i] + (level - heights[i]) / (heights[j] - heights[i]) * (_CORNERS[j] - _CORNERS[i])
            for i, j in combinations(range(3), 2)
            if (heights[i] < level) != (heights[j] < level)
        ]
        if ends:
            lines.append(np.array(ends))
    return lines


@explorer(
    "In the first plot, a triangle whose corners are the three treatments, crossed by straight parallel lines of equal "
    "partial risk. A dot marks the chosen mixture, and a ring the best corner. In the second, bars give the partial "
    "risks of the three treatments and of the mixture, which is never below the lowest of the three.",
    {
        "strong": Slider("q(strong medicine)", steps(0, 1, 0.125), 0.25),
        "weak": Slider("weak, as part of the rest", (0, 0.125, 0.25, 1 / 3, 0.5, 2 / 3, 0.75, 0.875, 1), 2 / 3),
        "sick": Choice("posterior p(sick | x)", ("1/5", "5/13", "1/2", "5/7", "9/10"), "1/2"),
    },
)
def mix_on_the_simplex(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    left.fill(*_CORNERS.T, fc="none", ec=INK, lw=1)
    for corner, name, offset in zip(_CORNERS, clinic.SHORT_DECISIONS, (-0.13, 0.08, -0.13), strict=True):
        left.text(corner[0], corner[1] + offset, name, ha="center")
    left.set(xlim=(-0.2, 1.2), ylim=(-0.16, 1.04), aspect="equal", title="Lines of equal partial risk, 0.5 apart")
    left.set_axis_off()
    levels = LineCollection([], colors=MUTED, linewidths=0.6)
    left.add_collection(levels)
    (best,) = left.plot([], [], "o-", color=INK, mfc="none", mew=1.5, ms=14, lw=3)
    (dot,) = left.plot([], [], "o", color=INK, mec="white", ms=9)
    colours = (*DECISION_COLOURS[:3], MUTED)
    bars = right.bar((*clinic.SHORT_DECISIONS, "mixture"), np.zeros(4), 0.6, color=colours, hatch=HATCHES, ec="white")
    labels = [right.text(place, 0, "", ha="center", va="bottom") for place in range(4)]
    floor = right.axhline(0, color=INK, ls="--", lw=1)
    right.set(ylim=(0, 10), xlabel="decision", ylabel="partial risk", title="The mixture averages the three")

    def update(strong: float, weak: float, sick: str) -> list[Artist]:
        belief = [float(Fraction(sick)), float(1 - Fraction(sick))]
        mixture = np.array([(1 - strong) * (1 - weak), (1 - strong) * weak, strong])
        risks = partial_risks(belief, clinic.LOSS)
        levels.set_segments(_level_lines(risks))
        best.set_data(*_CORNERS[optimal_decisions(belief, clinic.LOSS)].T)
        dot.set_data(*(mixture @ _CORNERS)[:, None])
        floor.set_ydata([risks.min()] * 2)
        for bar, label, value in zip(bars, labels, [*risks, mixture @ risks], strict=True):
            bar.set_height(value)
            label.set(y=value + 0.1, text=f"{value:.2f}")
        figure.set_label("partial risk of " + named((*clinic.DECISIONS, "the mixture"), labels))
        return [levels, best, dot, *bars, floor, *labels]

    return update


@picture(
    "The probability of a wrong guess against the posterior of state 0. Guessing the likelier state gives a tent "
    "with its peak of 0.5 in the middle. Probability matching gives an arch above the tent, which touches it only "
    "at 0, 0.5 and 1. At a posterior of 0.7 they are 0.3 and 0.42."
)
def matching_against_the_best(figure: Figure) -> None:
    axes = figure.subplots()
    s = np.linspace(0, 1, 201)
    matching, best = 2 * s * (1 - s), np.minimum(s, 1 - s)
    axes.plot(s, matching, "--", color=MUTED, label="probability matching")
    axes.plot(s, best, color=INK, label="guess the likelier state")
    axes.fill_between(s, best, matching, color=FAINT, label="the price of the coin")
    axes.plot([0.7, 0.7], [0.3, 0.42], "o:", color=INK, lw=1, ms=5)
    axes.text(0.71, 0.43, "0.42")
    axes.text(0.69, 0.27, "0.30", ha="right")
    axes.set(xlim=(0, 1), ylim=(0, 0.55), xlabel="posterior s of state 0", ylabel="probability of a wrong guess")
    axes.legend(loc="lower center")


@explorer(
    "Risk against the probability of departing from the Bayes decision. Squares mark the clinic's 81 deterministic "
    "strategies, with risks from 1.02 to 8.8. A cloud of 500 randomized strategies lies among them, and no dot is "
    "below the dashed line at the Bayes risk.",
    {
        "evenness": Slider("evenness of the coins", (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50), 0.5),
        "pull": Slider("pull to the Bayes strategy", steps(0, 1, 0.1), 0),
    },
    size=(8, 3.8),
)
def cloud_of_strategies(figure: Figure) -> Update:
    axes = figure.subplots()
    shares, least = clinic.JOINT @ clinic.LOSS, bayes_risk(clinic.JOINT, clinic.LOSS)
    best = np.eye(3)[bayes_strategy(clinic.JOINT, clinic.LOSS)]
    departures = clinic.JOINT.sum(axis=1, keepdims=True) * (1 - best)

    def places(strategies: FloatArray) -> tuple[FloatArray, FloatArray]:
        return (strategies * departures).sum(axis=(1, 2)), (strategies * shares).sum(axis=(1, 2))

    cards = np.eye(3)[list(product(range(3), repeat=4))]
    axes.plot(*places(cards), "s", color=INK, mfc="none", mew=0.8, ms=6, label="deterministic")
    (cloud,) = axes.plot([], [], ".", color=DECISION_COLOURS[3], ms=6, mew=0, label="randomized")
    axes.axhline(least, color=INK, ls="--", lw=1, label=f"Bayes risk {least:.2f}")
    axes.set(xlim=(-0.02, 1.02), ylim=(0, 9.4), xlabel="probability of departing from the Bayes decision")
    axes.set_ylabel("risk")
    axes.legend(loc="upper left")
    readout = axes.text(1.01, 0.3, "", ha="right")
    # Dirichlet draws made from one set of quantiles, so that each dot glides when the slider moves.
    quantiles = np.random.default_rng(2).random((500, 4, 3))
    coins: dict[float, FloatArray] = {}

    def update(evenness: float, pull: float) -> list[Artist]:
        if evenness not in coins:
            masses = gammaincinv(evenness, quantiles)
            coins[evenness] = masses / masses.sum(axis=2, keepdims=True)
        departure, risks = places(pull * best + (1 - pull) * coins[evenness])
        cloud.set_data(departure, risks)
        readout.set_text(f"lowest dot {risks.min():.2f}")
        return [cloud, readout]

    return update


@explorer(
    "Two plots against the probability of pointing left. The average loss is a straight line, least at one end. "
    "The worst case is a V, equal to 1 at both ends and least, at 0.5, for a fair coin.",
    {
        "coin": Slider("q(point left)", steps(0, 1, 0.1), 0.8),
        "prior": Slider("prior p(pebble is left)", steps(0, 1, 0.1), 0.7),
    },
)
def average_and_worst_case(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, title in ((left, "Average of the two states"), (right, "Worse of the two states")):
        axes.plot([0, 1], [1, 0], "--", color=STATE_COLOURS[0], lw=1.2, label="pebble is left")
        axes.plot([0, 1], [0, 1], "-.", color=STATE_COLOURS[1], lw=1.2, label="pebble is right")
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.16), xlabel="probability of pointing left", title=title)
    left.set_ylabel("expected loss")
    right.plot([0, 0.5, 1], [1, 0.5, 1], color=INK, lw=3)
    movable_legend(right, loc="lower center")
    (average,) = left.plot([], [], color=INK, lw=3)
    dots = [axes.plot([], [], "o", color="white", mec=INK, mew=2, ms=9)[0] for axes in (left, right)]
    readouts = [axes.text(0.5, 1.06, "", ha="center") for axes in (left, right)]

    def update(coin: float, prior: float) -> list[Artist]:
        average.set_data([0, 1], [prior, 1 - prior])
        values = {"risk": prior * (1 - coin) + (1 - prior) * coin, "worst case": max(coin, 1 - coin)}
        for dot, readout, (name, value) in zip(dots, readouts, values.items(), strict=True):
            dot.set_data([coin], [value])
            readout.set_text(f"{name} {value:.2f}")
        return [average, *dots, *readouts]

    return update
