"""Chapter 3: one line for each decision, the intervals under their envelope, and the way back to x."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from bdt_course.data import clinic
from bdt_course.figures.controls import Slider, steps
from bdt_course.figures.explorer import Update, explorer
from bdt_course.figures.picture import is_narrow, picture
from bdt_course.figures.style import DECISION_COLOURS, HATCHES, INK, LINE_STYLES, MUTED, STATE_COLOURS
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.likelihood_ratio import (
    decide_from_log_ratio,
    likelihood_ratio,
    ratio_intervals,
    ratio_thresholds,
)
from bdt_course.theory.normal import normal_density

_HEIGHT = "share / p(x | healthy)"
_RATIO = "likelihood ratio γ"


def _heights(ratios: ArrayLike, prior: ArrayLike, loss: ArrayLike) -> FloatArray:
    """The lines at these ratios, indexed ``[d, ratio]``."""
    slopes, intercepts = np.asarray(prior)[:, None] * np.asarray(loss)
    return np.outer(slopes, np.asarray(ratios)) + intercepts[:, None]


def _draw_lines(
    axes: Axes,
    prior: ArrayLike,
    loss: ArrayLike,
    names: tuple[str, ...],
    reach: float,
    colours: tuple[str, ...] = DECISION_COLOURS,
) -> None:
    thresholds, decisions = ratio_thresholds(prior, loss)
    knots = np.array([0, *thresholds, reach])
    heights = _heights(knots, prior, loss)
    least = heights.min(axis=0)
    for d, name in enumerate(names):
        axes.plot(knots, heights[d], LINE_STYLES[d + 1], color=colours[d], label=name)
    for i, d in enumerate(decisions):
        axes.fill_between(knots[i : i + 2], least[i : i + 2], color=colours[d], alpha=0.2, lw=0)
    axes.plot(knots, least, color=INK, lw=4.5, alpha=0.8, zorder=1.5, label="lower envelope")
    axes.set(xlim=(0, reach), xlabel=_RATIO)


def _band(d: int) -> Rectangle:
    return Rectangle((0, 0), 0, 1, fc=DECISION_COLOURS[d], hatch=HATCHES[d], ec="white", lw=0)


@picture(
    "Two plots of three straight lines against the likelihood ratio. With the doctor's losses, the lowest line is "
    "no medicine up to 2.5, weak medicine up to 10, and then strong medicine; a third crossing, at 4, lies above "
    "the envelope. When the weak medicine costs 6 in both states, its line stays above the envelope, and the only "
    "threshold is 4."
)
def lines_and_envelope(figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    _draw_lines(left, clinic.PRIOR, clinic.LOSS, clinic.DECISIONS, 14)
    _draw_lines(right, clinic.PRIOR, [[10, 6, 0], [0, 6, 10]], clinic.DECISIONS, 14)
    left.plot(4, 8, "o", color="white", mec=INK, mew=1.5)
    place = (7.3, 10.1) if is_narrow(figure) else (6.3, 10.3)
    pointer = {"arrowstyle": "-", "shrinkB": 5, "color": INK}
    left.annotate("a crossing,\nnot a threshold", (4, 8), place, arrowprops=pointer)
    left.set_xticks([0, 2.5, 4, 10], ["0", "2.5", "4", "10"])
    left.set(ylim=(0, 13), ylabel=_HEIGHT, title="The doctor's losses: three intervals")
    right.set(xticks=[0, 4, 10], title="Weak medicine costs 6 in both states: two")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=4)


@explorer(
    "Above, the three decisions' lines against the likelihood ratio, with their lower envelope. Below, the interval "
    "of each decision on a logarithmic axis, with the four readings marked. A change of prior slides the intervals "
    "along together. A more harmful weak medicine shrinks the middle interval until it vanishes.",
    {
        "prior": Slider("prior p(sick)", steps(0.05, 0.8, 0.05), 0.2),
        "harm": Slider("W(healthy, weak)", steps(1, 10, 0.5), 5),
    },
    size=(8, 4.2),
)
def move_the_envelope(figure: Figure) -> Update:
    top, strip = figure.subplots(2, 1, height_ratios=(6, 1))
    top.set(xlim=(0, 25), ylim=(0, 13), xlabel=_RATIO, ylabel=_HEIGHT)
    lines = [top.plot([], [], LINE_STYLES[d + 1], color=DECISION_COLOURS[d])[0] for d in range(3)]
    (envelope,) = top.plot([], [], color=INK, lw=4.5, alpha=0.8, zorder=1.5)
    readout = top.text(0, 1.04, "", transform=top.transAxes)
    bands = [strip.add_patch(_band(d)) for d in range(3)]
    ticks = [0.01, 0.1, 1, 10, 100]
    strip.set_xticks(np.log10(ticks), [f"{tick:g}" for tick in ticks])
    strip.set(xlim=(-2, 2.5), ylim=(0, 1.4), yticks=[], xlabel=f"{_RATIO}, on a logarithmic scale")
    strip.spines["left"].set_visible(False)
    shifts = (0, -0.12, 0, 0.2) if is_narrow(figure) else (0, 0, 0, 0)
    for name, place, shift in zip(clinic.READINGS, np.log10(likelihood_ratio(clinic.LIKELIHOOD)), shifts, strict=True):
        strip.plot(place, 1.22, "v", color=INK, ms=5)
        strip.text(place + shift, 1.5, name, ha="center")
    figure.legend(lines, clinic.DECISIONS, loc="outside right upper")
    figure.legend([_band(d) for d in range(3)], clinic.DECISIONS, loc="outside right lower")

    def update(prior: float, harm: float) -> list[Artist]:
        priors, loss = [prior, 1 - prior], np.array([[10, 2, 0], [0, harm, 10]])
        thresholds, _ = ratio_thresholds(priors, loss)
        knots = [0, *thresholds, 200]
        heights = _heights(knots, priors, loss)
        envelope.set_data(knots, heights.min(axis=0))
        ends = np.log10(np.nan_to_num(ratio_intervals(priors, loss)).clip(1e-2, 1e3))
        for line, band, height, (low, high) in zip(lines, bands, heights, ends, strict=True):
            line.set_data(knots, height)
            band.set(x=low, width=high - low)
        readout.set_text("the decision changes at " + " and ".join(f"{value:.4g}" for value in thresholds))
        return [*lines, envelope, *bands, readout]

    return update


@picture(
    "Three plots of two lines each. With losses 0, 1 and 1, 0 the lines cross at a ratio of 1, and decision 0 is "
    "best to the right. With losses 1, 0 and 0, 1 decision 1 is best to the right. With losses 0, 1 and 1, 2 the "
    "lines do not cross, and decision 0 is best everywhere.",
    size=(8, 3),
)
def two_decisions(figure: Figure) -> None:
    panels = figure.subplots(1, 3, sharey=True)
    losses = ([[0, 1], [1, 0]], [[1, 0], [0, 1]], [[0, 1], [1, 2]])
    for axes, case, loss in zip(panels, "abc", losses, strict=True):
        _draw_lines(axes, [0.5, 0.5], loss, ("decision 0", "decision 1"), 3, STATE_COLOURS)
        axes.set(title=f"({case}) W = {loss}", ylim=(0, 2))
    panels[0].set_ylabel("share / p(x | 1)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


@explorer(
    "Three plots against temperature: the densities of the sick and the healthy, the log likelihood ratio with "
    "the two thresholds as level lines, and a strip with the best decision. With equal spreads the log ratio is a "
    "straight line and the strip has three pieces. When the sick vary more, it is a parabola that crosses each "
    "threshold twice, and the strip has five.",
    {
        "spread": Slider("σ of the sick (°C)", steps(0.3, 1.5, 0.1), 0.5),
        "prior": Slider("prior p(sick)", steps(0.05, 0.8, 0.05), 0.2),
    },
    size=(8, 4.2),
)
def back_to_temperature(figure: Figure) -> Update:
    top, middle, strip = figure.subplots(3, 1, sharex=True, height_ratios=(3, 5, 0.8))
    x, fine = np.linspace(34, 41, 141), np.linspace(34, 41, 1401)
    top.plot(x, normal_density(x, 37, 0.5), LINE_STYLES[1], color=STATE_COLOURS[1], label="healthy")
    (density,) = top.plot([], [], LINE_STYLES[0], color=STATE_COLOURS[0], label="sick")
    top.set(ylim=(0, 1.4), ylabel="density (per °C)")
    (curve,) = middle.plot([], [], color=INK, label="log γ(x)")
    (levels,) = middle.plot([], [], ":", color=MUTED, lw=1.5, label="log thresholds")
    middle.set(ylim=(-4.5, 6), ylabel="log ratio")
    strip.set(xlim=(34, 41), ylim=(0, 1), yticks=[], xlabel="temperature x (°C)")
    # A parabola visits each interval of ratios at most twice.
    bands = [[strip.add_patch(_band(d)) for _ in range(2)] for d in range(3)]
    figure.legend(loc="outside right upper")
    figure.legend([_band(d) for d in range(3)], clinic.DECISIONS, loc="outside right lower")

    def update(spread: float, prior: float) -> list[Artist]:
        priors = [prior, 1 - prior]
        logs = np.log(normal_density(fine, 38, spread) / normal_density(fine, 37, 0.5))
        density.set_data(x, normal_density(x, 38, spread))
        curve.set_data(x, logs[::10])
        low, high = np.log(ratio_thresholds(priors, clinic.LOSS)[0])
        levels.set_data([34, 41, np.nan, 34, 41], [low, low, np.nan, high, high])
        best = decide_from_log_ratio(logs, priors, clinic.LOSS)
        for d, pair in enumerate(bands):
            edges = 34 + np.flatnonzero(np.diff(best == d, prepend=False, append=False)) * (fine[1] - fine[0])
            for band, (start, end) in zip(pair, [*edges.reshape(-1, 2), (0, 0), (0, 0)], strict=False):
                band.set(x=start, width=end - start, visible=bool(end > start))
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        figure.set_label(", ".join(f"{clinic.DECISIONS[best[i]]} from {fine[i]:.1f} °C" for i in starts))
        return [density, curve, levels, *(band for pair in bands for band in pair)]

    return update
