"""Chapter 8: the exam, the band of rejected observations, and errors against rejections."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from scipy.special import expit, logit, ndtr

from bdt_course.figures.controls import Slider, steps
from bdt_course.figures.explorer import Update, explorer
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import HATCHES, INK, LINE_STYLES, MUTED, REJECT_COLOUR, STATE_COLOURS
from bdt_course.theory.inputs import BoolArray, FloatArray
from bdt_course.theory.normal import normal_density
from bdt_course.theory.reject import reject_band
from bdt_course.theory.sweeps import ErrorRejectCurve, error_reject_curve

_SHEET_ROWS, _SHEET_COLUMNS = 4, 6


def _band(axes: Axes, top: float) -> Rectangle:
    band = Rectangle((0, 0), 0, top, color=REJECT_COLOUR, alpha=0.3, lw=0)
    axes.add_patch(band)
    return band


@picture(
    "Two plots against the probability that yes is right. In the first plot, expected points: no is best up to 1/4, a "
    "blank from there to 3/4, and yes beyond. In the second, the partial risks with losses 0, 1 and 1/4: the same "
    "picture upside down, with the same crossings."
)
def the_exam(figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    s = np.linspace(0, 1, 5)
    points = np.array([4 * s - 3, 1 - 4 * s, 0 * s])
    colours = (*STATE_COLOURS[:2], MUTED)
    for axes, lines, best in ((left, points, np.max), (right, (1 - points) / 4, np.min)):
        axes.plot(s, best(lines, axis=0), color=INK, lw=7, alpha=0.2, label="the best")
        for line, name, colour, style in zip(lines, ("yes", "no", "blank"), colours, LINE_STYLES, strict=False):
            axes.plot(s, line, style, color=colour, label=name)
        axes.set_xticks(s, ["0", "1/4", "1/2", "3/4", "1"])
        axes.set(xlim=(0, 1), xlabel="probability s that yes is right")
    left.set(title="Scores +1, −3, 0: take the highest", ylabel="expected points", yticks=range(-3, 2))
    right.set(title="Losses 0, 1, 1/4: take the lowest", ylabel="partial risk", yticks=s)
    movable_legend(left, loc="lower center")


@explorer(
    "Two normal classes on a line. In the first plot their posteriors cross at x = 0, and a grey band covers the x at "
    "which both are below the threshold. In the second the same band lies over the overlap of the joint densities. It "
    "narrows as rejecting gets dearer, and is gone at a price of 1/2.",
    {"epsilon": Slider("price of rejecting ε", (0.01, *steps(0.025, 0.7, 0.025)), 0.25)},
)
def the_band(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, sharex=True)
    x = np.linspace(-4, 4, 241)
    for k, mean in enumerate((1, -1)):
        look = {"color": STATE_COLOURS[k], "ls": LINE_STYLES[k]}
        left.plot(x, expit(2 * mean * x), **look)
        right.plot(x, normal_density(x, mean) / 2, **look)
        left.text(3.1 * mean, 1.03, f"state {k}", ha="center")
        right.text(2.9 * mean, 0.13, f"state {k}", ha="center")
    left.set(xlim=(-4, 4), ylim=(0, 1.12), xlabel="observation x", ylabel="posterior p(k | x)")
    left.set_title("Reject (grey) where both are below θ (dotted)")
    right.set(ylim=(0, 0.25), xlabel="observation x", ylabel="joint density p(x, k)", title="Where the cases lie")
    bands = [_band(left, 1.12), _band(right, 0.215)]
    level = left.axhline(0, color=INK, ls=":", lw=1.2)
    readout = right.text(0, 0.228, "", ha="center")

    def update(epsilon: float) -> list[Artist]:
        edge = max(0.0, logit(1 - epsilon) / 2)
        for band in bands:
            band.set(x=-edge, width=2 * edge)
        level.set_ydata([1 - epsilon] * 2)
        readout.set_text(f"rejected {ndtr(edge - 1) - ndtr(-edge - 1):.1%}, wrong {ndtr(-edge - 1):.1%}")
        return [*bands, level, readout]

    return update


@picture(
    "Three triangles of posteriors over three states, with a certain state at each corner. At a price of 0.3 the "
    "rejected posteriors fill a large hexagon. At 0.55 they fill a small upside-down triangle around the centre. At "
    "2/3 none is left.",
    size=(8, 2.7),
)
def three_states(figure: Figure) -> None:
    corners = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])
    for axes, epsilon, name in zip(figure.subplots(1, 3), (0.3, 0.55, 2 / 3), ("0.3", "0.55", "2/3"), strict=True):
        theta = 1 - epsilon
        axes.add_patch(Polygon(corners, fc=REJECT_COLOUR, alpha=0.5, lw=0))
        for k in range(3):
            edge = max(theta, 0.5)
            inner = [theta, min(theta, epsilon), epsilon - min(theta, epsilon)]
            half = np.array([[edge, 1 - edge, 0], inner])
            region = np.roll(np.vstack([[1, 0, 0], half, half[::-1, [0, 2, 1]]]), k, axis=1)
            axes.add_patch(Polygon(region @ corners, fc=STATE_COLOURS[k], ec="white", hatch=HATCHES[k]))
            axes.text(*corners[k] + (0, 0.04 if k == 2 else -0.09), f"state {k}", ha="center")
        if theta > 0.4:
            axes.text(0.5, 0.31, "reject", ha="center", va="center", fontsize=9)
        axes.set(xlim=(-0.16, 1.16), ylim=(-0.12, 0.98), aspect="equal", title=f"ε = {name}")
        axes.set_axis_off()


def _sheet(images: FloatArray, correct: BoolArray) -> FloatArray:
    """Digits side by side, the misread ones in negative."""
    tiles = np.zeros((_SHEET_ROWS * _SHEET_COLUMNS, 10, 10))
    digits = images.reshape(-1, 8, 8)
    tiles[: len(images), 1:-1, 1:-1] = np.where(correct[:, None, None], digits, 16 - digits)
    return tiles.reshape(_SHEET_ROWS, _SHEET_COLUMNS, 10, 10).swapaxes(1, 2).reshape(10 * _SHEET_ROWS, -1)


@explorer(
    "In the first plot, the error rate on held-out digits against the reject rate: it falls steeply from 4.6% and "
    "reaches zero when a third of the digits are rejected. In the second, the rejected digits nearest to the "
    "threshold, with those that would have been misread in white on black. These grow scarce as the threshold rises.",
    {"theta": Slider("threshold θ", (*steps(0.3, 0.95, 0.05), 0.96, 0.97, 0.98, 0.99), 0.6)},
)
def rejected_digits(figure: Figure, images: FloatArray, confidence: FloatArray, correct: BoolArray) -> Update:
    left, right = figure.subplots(1, 2)
    curve = error_reject_curve(confidence, correct)
    left.plot(100 * curve.reject_rate, 100 * curve.error_rate, color=STATE_COLOURS[1])
    left.set(xlim=(-1, 50), ylim=(-0.2, 5.5), xlabel="rejected (% of all digits)", ylabel="wrong (% of all digits)")
    left.set_title("Errors against rejections")
    right.set_title("Latest rejected (white on black: misread)")
    right.set_axis_off()
    sheet = right.imshow(_sheet(images[:0], correct[:0]), cmap="gray_r", vmin=0, vmax=16, interpolation="nearest")
    (dot,) = left.plot([], [], "o", color=INK, mfc="none", mew=2, ms=10)
    readout = left.text(49, 4.9, "", ha="right")
    falling = np.argsort(-confidence)

    def update(theta: float) -> list[Artist]:
        rejected = falling[confidence[falling] < theta]
        wrong = np.sum(~correct[confidence >= theta])
        last = rejected[: _SHEET_ROWS * _SHEET_COLUMNS]
        sheet.set_data(_sheet(images[last], correct[last]))
        dot.set_data([100 * len(rejected) / len(correct)], [100 * wrong / len(correct)])
        readout.set_text(f"{len(rejected)} rejected, errors left: {wrong}")
        return [sheet, dot, readout]

    return update


@picture(
    "Error among the answered digits against the reject rate, for two models. Logistic regression falls to zero. "
    "Naive Bayes starts far higher, and its curve stops at about 9% error with less than half the digits rejected, "
    "because all the others have a confidence of exactly 1."
)
def two_curves(figure: Figure, curves: Mapping[str, ErrorRejectCurve]) -> None:
    axes = figure.subplots()
    for (name, curve), colour, style in zip(curves.items(), STATE_COLOURS[1:], LINE_STYLES, strict=False):
        points = 100 * curve.reject_rate[1:], 100 * curve.error_among_answered[1:]
        axes.plot(*points, style, color=colour, label=name, marker="o", markevery=[0], clip_on=False)
    axes.set(xlim=(0, 100), ylim=(0, None), xlabel="rejected (% of all digits)", ylabel="wrong (% of answered digits)")
    axes.set_title("A dot marks the highest threshold at which anything is answered")
    axes.legend(handlelength=4)


@explorer(
    "Partial risks against the posterior probability of cancer, on an axis that stretches both ends. Rejecting is "
    "a level line, and is best in a grey band. As a miss gets dearer, the band's left end moves towards zero while "
    "its right end stays put.",
    {
        "miss": Slider("loss for a miss", (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000), 1),
        "cost": Slider("price of rejecting", steps(0.05, 1, 0.05), 0.25),
    },
)
def lopsided_band(figure: Figure) -> Update:
    axes = figure.subplots()
    log_odds = np.linspace(-10.5, 5.5, 161)
    cancer = expit(log_odds)
    axes.plot(log_odds, 1 - cancer, color=STATE_COLOURS[0], label="say cancer")
    (normal,) = axes.plot([], [], "--", color=STATE_COLOURS[1], label="say normal")
    (level,) = axes.plot([], [], "-.", color=MUTED, label="reject")
    ticks = (0.0001, *([] if is_narrow(figure) else [0.001]), 0.01, 0.1, 0.5, 0.9, 0.99)
    axes.set_xticks(logit(ticks), map(str, ticks))
    axes.set(xlim=log_odds[[0, -1]], ylim=(0, 1.25), ylabel="partial risk")
    axes.set_xlabel("posterior p(cancer | x), spaced by its log odds")
    figure.legend(loc="outside upper center", ncols=3)
    band = _band(axes, 1.1)
    readout = axes.text(-10.3, 1.15, "")

    def update(miss: float, cost: float) -> list[Artist]:
        ends = reject_band([[0.0, miss], [1.0, 0.0]], cost)
        low, high = logit(ends) if ends else (0, 0)
        band.set(x=low, width=high - low)
        shown = np.append(cancer[miss * cancer < 1.1], min(1.1 / miss, cancer[-1]))
        normal.set_data(logit(shown), miss * shown)
        level.set_data(log_odds[[0, -1]], [cost, cost])
        readout.set_text(f"reject from {ends[0]:.5f}".rstrip("0") + f" to {ends[1]:.2g}" if ends else "never reject")
        return [band, normal, level, readout]

    return update
