"""Chapter 12: risk against the prior, the risk set, and the ROC curve of the clinic's X-ray."""

from itertools import product

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy.spatial import ConvexHull

from bdt_course.data import clinic
from bdt_course.figures.controls import Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, INK, MUTED, STATE_COLOURS
from bdt_course.theory.bayes import bayes_strategy
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.minimax import minimax_solution, model_roc, risk_against_prior, state_risks

_BAYES_COLOUR, _MINIMAX_COLOUR = STATE_COLOURS[1], DECISION_COLOURS[3]


def _bayes_risk_curve(axes: Axes) -> None:
    sick = np.linspace(0, 1, 441)
    curve = risk_against_prior(clinic.LIKELIHOOD, clinic.LOSS, np.column_stack([sick, 1 - sick]))
    axes.plot(sick, curve, color=INK, lw=3, label="Bayes risk")
    axes.set(xlim=(0, 1), xlabel="true prior p(sick)", ylabel="risk")


def _deterministic_points() -> FloatArray:
    """The state risks ``[strategy, k]`` of the clinic's 81 deterministic strategies."""
    return np.array([state_risks(clinic.LIKELIHOOD, clinic.LOSS, q) for q in product(range(3), repeat=4)])


def _roc_axes(axes: Axes) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.05), aspect="equal")
    axes.set(xlabel="size: p(alarm | healthy)", ylabel="power: p(alarm | sick)")


@explorer(
    "Risk against the true prior. The Bayes risk is a concave arch, zero at both ends, with a peak of about 1.45. The "
    "risk of the strategy made for a guessed prior is a straight line that touches the arch at the guess. With it are "
    "given that strategy's decisions, its two state risks and its worst case.",
    {"guess": Slider("guessed prior p(sick)", (0.02, *steps(0.05, 0.95, 0.05), 0.98), 0.2)},
)
def guess_the_prior(figure: Figure) -> Update:
    axes, side = figure.subplots(1, 2, width_ratios=(3, 1))
    _bayes_risk_curve(axes)
    (line,) = axes.plot([], [], "--", color=_BAYES_COLOUR, label="the strategy for the guess")
    (dot,) = axes.plot([], [], "o", color="white", mec=INK, mew=2, ms=8)
    axes.set_ylim(0, 4)
    movable_legend(axes, loc="lower center")
    side.set_axis_off()
    rows = [*clinic.READINGS, "", "risk if sick", "risk if healthy", "worst case"]
    for row, name in enumerate(rows):
        side.text(0, 0.92 - 0.11 * row, name)
    values = {row: side.text(1, 0.92 - 0.11 * row, "", ha="right") for row, name in enumerate(rows) if name}

    def update(guess: float) -> list[Artist]:
        prior = np.array([guess, 1 - guess])
        strategy = bayes_strategy(clinic.LIKELIHOOD * prior, clinic.LOSS)
        risks = state_risks(clinic.LIKELIHOOD, clinic.LOSS, strategy)
        line.set_data([1, 0], risks)
        dot.set_data([guess], [prior @ risks])
        words = [clinic.SHORT_DECISIONS[d] for d in strategy] + [f"{value:.4g}" for value in (*risks, risks.max())]
        for text, word in zip(values.values(), words, strict=True):
            text.set_text(word)
        figure.set_label(named(filter(None, rows), words))
        return [line, dot, *values.values()]

    return update


@picture(
    "Risk against the true prior. The minimax strategy is a level line at 16/11, which touches the arch of the "
    "Bayes risk at its peak, above the prior 5/11. The two strategies that it mixes are sloping lines through the "
    "same point, and each reaches a risk of 2 at one end."
)
def price_of_a_guarantee(figure: Figure) -> None:
    axes = figure.subplots()
    _bayes_risk_curve(axes)
    for d, style in ((0, "--"), (1, "-.")):
        risks = state_risks(clinic.LIKELIHOOD, clinic.LOSS, [0, d, 2, 2])
        axes.plot([1, 0], risks, style, color=DECISION_COLOURS[d], label=f"{clinic.DECISIONS[d]} if faint")
    _, prior, value = minimax_solution(clinic.LIKELIHOOD, clinic.LOSS)
    axes.axhline(value, color=_MINIMAX_COLOUR, label="minimax: a coin between the two")
    axes.plot([prior[0]] * 2, [0, value], ":", color=INK, lw=1)
    axes.plot(prior[0], value, "o", color="white", mec=INK, mew=2, ms=8)
    axes.text(prior[0] + 0.01, 0.1, "least\nfavourable prior" if is_narrow(figure) else "least favourable prior")
    axes.set_xticks([0, 0.2, prior[0], 0.8, 1], ["0", "0.2", "5/11", "0.8", "1"])
    axes.set_yticks([0, 1, value, 2], ["0", "1", "16/11", "2"])
    axes.set_ylim(0, 2.5)
    movable_legend(axes, loc="upper center", ncols=2)


@explorer(
    "The risk set, a convex polygon round the 81 deterministic strategies, with the risk if sick across and the "
    "risk if healthy up. A close view of its lower left shows a square growing from the origin, which first "
    "touches an edge of the polygon at 16/11, and a line of equal risk, which touches it at the Bayes strategy.",
    {
        "side": Slider("side of the square", sorted((*steps(0.6, 2, 0.1), 16 / 11, 1.625)), 1),
        "sick": Slider("prior p(sick)", sorted((*steps(0.1, 0.9, 0.05), 5 / 11)), 0.2),
    },
    size=(8, 4.2),
)
def risk_set(figure: Figure) -> Update:
    whole, close = figure.subplots(1, 2)
    points = _deterministic_points()
    corners = points[ConvexHull(points).vertices]
    for axes, limit, title in ((whole, 10.3, "The risk set"), (close, 3.5, "Its lower left")):
        axes.fill(*corners.T, fc=FAINT, ec=MUTED, lw=1)
        axes.plot(*points.T, ".", color=INK, ms=4 if axes is whole else 7, clip_on=axes is close)
        axes.set(xlim=(0, limit), ylim=(0, limit), aspect="equal", title=title)
        axes.set(xlabel="risk if sick", ylabel="risk if healthy")
    whole.plot([0, 3.5, 3.5], [3.5, 3.5, 0], ":", color=INK, lw=1)
    square = close.add_patch(Rectangle((0, 0), 1, 1, fc=(_MINIMAX_COLOUR, 0.15), ec=_MINIMAX_COLOUR, lw=1.5))
    lines = [axes.plot([], [], "--", color=_BAYES_COLOUR, lw=1.5)[0] for axes in (whole, close)]
    rings = [axes.plot([], [], "o", color=_BAYES_COLOUR, mfc="none", mew=2, ms=11)[0] for axes in (whole, close)]
    readout = close.text(3.45, 3.3, "", ha="right")

    def update(side: float, sick: float) -> list[Artist]:
        risks = corners @ [sick, 1 - sick]
        least = risks.min()
        square.set_bounds(0, 0, side, side)
        for line in lines:
            line.set_data([0, least / sick], [least / (1 - sick), 0])
        for ring in rings:
            ring.set_data(*corners[risks < least + 1e-9].T)
        readout.set_text(f"Bayes risk {least:.3f}")
        return [square, *lines, *rings, readout]

    return update


@picture(
    "The lower left of the risk set, and a square of side c that falls short of it. An arrow w runs from the "
    "square's corner to s, the nearest point of the set. A dashed line through s, at right angles to the arrow, has "
    "the square on one side and the whole set on the other. A dotted segment from s to another point r of the set "
    "leads away from the square.",
    size=(6.4, 4.2),
)
def nearest_point(figure: Figure) -> None:
    axes = figure.subplots()
    points = _deterministic_points()
    axes.fill(*points[ConvexHull(points).vertices].T, fc=FAINT, ec=MUTED, lw=1)
    # From a square of this side, the nearest point lies on the edge that holds the minimax strategy.
    side = 0.9
    _, prior, value = minimax_solution(clinic.LIKELIHOOD, clinic.LOSS)
    corner, other = np.array([side, side]), np.array([2.7, 1.9])
    nearest = corner + prior * (value - side) / (prior @ prior)
    axes.add_patch(Rectangle((0, 0), side, side, fc=(_MINIMAX_COLOUR, 0.15), ec=_MINIMAX_COLOUR, lw=1.5))
    axes.plot([0, value / prior[0]], [value / prior[1], 0], "--", color=_BAYES_COLOUR, lw=1.5)
    axes.annotate("", tuple(nearest), tuple(corner), arrowprops={"arrowstyle": "-|>", "color": INK, "shrinkA": 0})
    back = -0.13 * prior / np.hypot(*prior)
    along = np.array([-back[1], back[0]])
    axes.plot(*(nearest + np.array([along, along + back, back])).T, color=INK, lw=0.8)
    axes.plot(*np.column_stack([nearest, other]), "o:", color=INK, lw=1.5, ms=5)
    for letter, (x, y) in (("s", nearest + 0.07), ("r", other + 0.06), ("w", np.array([0.95, 1.17]))):
        axes.text(x, y, letter, style="italic", fontsize=12)
    axes.text(side / 2, side / 2, "worst case\nat most c", ha="center", va="center")
    axes.text(2.2, 2.5, "the risk set", ha="center")
    axes.text(2.72, 0.12, "line of equal risk", ha="right", color=_BAYES_COLOUR)
    axes.set(xlim=(0, 3.5), ylim=(0, 3), aspect="equal", xlabel="risk if sick", ylabel="risk if healthy")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0, side, value], ["0", "c", "V"])


@picture(
    "Power against size. The 16 deterministic tests are dots in a convex region that is symmetric about its "
    "centre. Its upper edge, the ROC curve, has four straight pieces, for dense, distinct, faint and clear images, "
    "with slopes 20, 4, 3/4 and 1/14. The test of size 0.05 and power 0.6 lies a third of the way along the second.",
    size=(8, 4.2),
)
def all_tests(figure: Figure) -> None:
    axes = figure.subplots()
    sizes, powers = model_roc(clinic.LIKELIHOOD)
    tests = np.array(list(product((0, 1), repeat=4))) @ clinic.LIKELIHOOD
    axes.fill([*sizes, *(1 - sizes)], [*powers, *(1 - powers)], color=FAINT, label="all tests")
    axes.plot(sizes, powers, color=INK, lw=2.5, label="ROC curve")
    axes.plot([0, 1], [0, 1], ":", color=MUTED, lw=1, label="tests that ignore the image")
    axes.plot(tests[:, 1], tests[:, 0], "o", color=INK, ms=4, label="deterministic tests")
    axes.plot(0.05, 0.6, "D", color="white", mec=INK, mew=1.5, ms=7, label="most powerful at level 0.05")
    places = {"dense, 20": (0.035, 0.38), "distinct, 4": (0.1, 0.7), "faint, 3/4": (0.2, 0.82)}
    for label, place in (places | {"clear, slope 1/14": (0.45, 0.9)}).items():
        axes.text(*place, label, fontsize=9)
    _roc_axes(axes)
    movable_legend(axes, loc="center left", bbox_to_anchor=(1.03, 0.5))


@explorer(
    "The ROC curve under parallel lines of equal risk. The highest line that reaches the curve touches it at the "
    "Bayes test, which is ringed. A dotted line from the top left, along which the two state risks are equal, meets "
    "the curve at the minimax test, which is a square.",
    {
        "sick": Slider("prior p(sick)", (0.01, 0.02, 0.05, 0.1, 0.15, *steps(0.2, 0.9, 0.1)), 0.2),
        "miss": Slider("cost of a miss", (0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5, 7, 10, 20, 50), 2),
    },
    size=(8, 3.9),
)
def lines_of_equal_risk(figure: Figure) -> Update:
    axes, side = figure.subplots(1, 2)
    sizes, powers = model_roc(clinic.LIKELIHOOD)
    axes.plot(sizes, powers, ".-", color=INK, lw=2.5, ms=9)
    _roc_axes(axes)
    others = LineCollection([], colors=_BAYES_COLOUR, linewidths=0.9, linestyles="--")
    axes.add_collection(others)
    (highest,) = axes.plot([], [], "--", color=_BAYES_COLOUR, lw=1.5, label="lines of equal risk")
    (bayes,) = axes.plot([], [], "o", color=_BAYES_COLOUR, mfc="none", mew=2, ms=13, label="Bayes test")
    (equal,) = axes.plot([], [], ":", color=_MINIMAX_COLOUR, label="equal state risks")
    (minimax,) = axes.plot([], [], "s", color=_MINIMAX_COLOUR, ms=7, label="minimax test")
    side.set_axis_off()
    movable_legend(side, handles=[highest, bayes, equal, minimax], loc="upper left", fontsize=10, labelspacing=0.9)
    heights = (0.75, 0.4, 0.05) if is_narrow(figure) else (0.42, 0.33, 0.24)
    if is_narrow(figure):
        side.set_box_aspect(0.2)
    names = ("slope of the lines", "Bayes risk", "minimax risk")
    for height, name in zip(heights, names, strict=True):
        side.text(0.04, height, name)
    readouts = [side.text(0.9 if is_narrow(figure) else 0.62, height, "", ha="right") for height in heights]

    def update(sick: float, miss: float) -> list[Artist]:
        slope = (1 - sick) / (sick * miss)
        risks = sick * miss * (1 - powers) + (1 - sick) * sizes
        best = risks < risks.min() + 1e-12
        along = np.array([[-2, -2 * slope], [2, 2 * slope]]) / np.hypot(1, slope)
        across = np.array([slope, -1]) / np.hypot(1, slope)
        line: FloatArray = along + np.array([sizes[best][0], powers[best][0]])
        highest.set_data(*line.T)
        others.set_segments([line + 0.2 * step * across for step in range(1, 6)])
        bayes.set_data(sizes[best], powers[best])
        size = np.interp(0, sizes - miss * (1 - powers), sizes)
        equal.set_data([0, miss], [1, 0])
        minimax.set_data([size], [1 - size / miss])
        for readout, value in zip(readouts, (slope, risks.min(), size), strict=True):
            readout.set_text(f"{value:.3g}")
        figure.set_label(named(names, readouts))
        return [others, highest, equal, bayes, minimax, *readouts]

    return update
