"""Chapter 5: straight and bent boundaries, the lift, the perceptron, shattering, and what learning can reach."""

from itertools import product

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike
from scipy.special import ndtr

from bdt_course.figures.controls import Slider, steps
from bdt_course.figures.explorer import Update, explorer
from bdt_course.figures.picture import movable_legend, picture
from bdt_course.figures.style import FAINT, INK, LINE_STYLES, MARKERS, MUTED, STATE_COLOURS
from bdt_course.theory.discriminants import quadratic_discriminants, quadratic_lift
from bdt_course.theory.generative import NormalModel
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.separability import perceptron, perceptron_bound

COINS = ("forged", "genuine")
COIN_MEANS = np.array([[2.0, 0.0], [0.0, 0.0]])
COIN_COVARIANCE = np.array([[2.0, 1.0], [1.0, 1.0]])

_COIN_AXES = ("excess mass (0.1 g)", "excess diameter (0.1 mm)")
_ANGLES = np.linspace(0, 2 * np.pi, 81)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def _conic(first: FloatArray, second: FloatArray) -> str:
    """The kind of boundary between two normal densities with these covariances."""
    if np.allclose(first, second):
        return "a straight line"
    bend = np.linalg.det(np.linalg.inv(first) - np.linalg.inv(second))
    return "a parabola" if abs(bend) < 1e-12 else "an ellipse" if bend > 0 else "a hyperbola"


def _ellipse(mean: FloatArray, covariance: FloatArray) -> FloatArray:
    """The contour of a normal density at two standard deviations, as a row of x and a row of y."""
    return mean[:, None] + 2 * np.linalg.cholesky(covariance) @ _CIRCLE


def _line(weights: FloatArray, offset: float) -> FloatArray:
    """A long stretch of the line where ``weights @ x + offset`` is 0, as a row of x and a row of y."""
    length = np.hypot(*weights)
    if length == 0:
        return np.empty((2, 0))
    nearest, along = -offset * weights / length**2, np.array([-weights[1], weights[0]]) / length
    return nearest[:, None] + np.outer(along, [-20, 20])


def _scatter(axes: Axes, points: FloatArray, signs: ArrayLike, names: tuple[str, str] = COINS, size: float = 4) -> None:
    for k, sign in enumerate((1, -1)):
        face = "none" if k else STATE_COLOURS[k]
        chosen = points[np.equal(signs, sign)]
        axes.plot(*chosen.T, MARKERS[k], color=STATE_COLOURS[k], mfc=face, ms=size, label=names[k])


@picture(
    "Forged and genuine coins form two slanting clouds, side by side. In the first plot a vertical line, which uses "
    "mass alone, cuts through both. In the second the Bayes boundary slants with the clouds and has fewer coins on the "
    "wrong side. The weight vector is at right angles to it."
)
def two_rules(figure: Figure) -> None:
    points, states = NormalModel([0.5, 0.5], COIN_MEANS, [COIN_COVARIANCE] * 2).sample(200, 5)
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, weights, offset in ((left, [1, 0], -1), (right, [2, -2], -2)):
        _scatter(axes, points, 1 - 2 * states, size=3)
        axes.plot(*_line(np.array(weights), offset), color=INK)
        axes.set(xlim=(-4, 6), ylim=(-3.6, 3.6), aspect="equal", xlabel=_COIN_AXES[0])
    left.set(title="Mass alone: error 0.240", ylabel=_COIN_AXES[1])
    left.legend(loc="upper left", handletextpad=0)
    right.set_title("Both measurements: error 0.159")
    right.annotate("", (3, -2), (1, 0), arrowprops={"arrowstyle": "-|>", "color": INK, "lw": 1.5, "shrinkA": 0})
    right.text(3.05, -2.4, "w", weight="bold")


@explorer(
    "Two ellipses show the spread of forged and of genuine coins, and a shaded region shows where the forged "
    "state is the more probable. Its boundary is a straight line when the ellipses have the same size and "
    "direction, and otherwise bends into an ellipse or a hyperbola.",
    {
        "size": Slider("size of forged spread", (0.4, 0.6, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2), 1),
        "turn": Slider("its turn (degrees)", steps(0, 90, 15), 0),
        "prior": Slider("prior p(forged)", (0.05, 0.2, 0.5, 0.8, 0.95), 0.5),
    },
    size=(8, 3.9),
)
def bend_the_boundary(figure: Figure) -> Update:
    axes = figure.subplots()
    xs, ys = np.meshgrid(np.linspace(-9.2, 11.2, 103), np.linspace(-5.2, 5.2, 54))
    lifted = quadratic_lift(np.column_stack([xs.ravel(), ys.ravel()]))
    region = PathPatch(Path([(0, 0)]), fc=(STATE_COLOURS[0], 0.18), ec=INK, lw=2, label="forged is likelier")
    axes.add_patch(region)
    ellipses = [axes.plot([], [], LINE_STYLES[k], color=STATE_COLOURS[k], label=COINS[k])[0] for k in range(2)]
    ellipses[1].set_data(*_ellipse(COIN_MEANS[1], COIN_COVARIANCE))
    axes.plot(*COIN_MEANS.T, "+", color=INK)
    axes.set(xlim=(-9, 11), ylim=(-5, 5), aspect="equal", xlabel=_COIN_AXES[0], ylabel=_COIN_AXES[1])
    figure.legend(loc="outside upper center", ncols=3)

    def update(size: float, turn: float, prior: float) -> list[Artist]:
        cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        change = size * np.array([[cos, -sin], [sin, cos]])
        covariances = [change @ COIN_COVARIANCE @ change.T, COIN_COVARIANCE]
        weights, offsets = quadratic_discriminants(COIN_MEANS, covariances, [prior, 1 - prior])
        log_odds = (lifted @ (weights[0] - weights[1]) + offsets[0] - offsets[1]).reshape(xs.shape)
        outlines = contour_generator(xs, ys, log_odds, fill_type="OuterCode").filled(0, np.inf)
        region.set_path(Path.make_compound_path(*map(Path, *outlines)))
        ellipses[0].set_data(*_ellipse(COIN_MEANS[0], covariances[0]))
        share = np.mean(log_odds[1:-1, 1:-1] > 0)  # The grid's rim is outside the plot.
        figure.set_label(f"the boundary is {_conic(*covariances)}, and forged is likelier in {share:.0%} of the plot")
        return [region, ellipses[0]]

    return update


def ringed_coins() -> tuple[FloatArray, FloatArray]:
    """Points and signs: genuine coins in a disc around (1, 0), and forged ones in a ring around that."""
    rng = np.random.default_rng(3)
    radii = np.concatenate([rng.uniform(1.65, 2.2, 45), 1.2 * np.sqrt(rng.random(35))])
    angles = rng.uniform(0, 2 * np.pi, 80)
    return np.column_stack([1 + radii * np.cos(angles), radii * np.sin(angles)]), np.repeat([1.0, -1.0], [45, 35])


@explorer(
    "In the first plot, genuine coins fill a disc and forged coins form a ring around it. In the second the same coins "
    "are lifted to a height equal to their squared distance from the origin, and seen from the side, where a straight "
    "line can part them. That line is the circle of the first plot.",
    {
        "slope": Slider("slope", steps(-1, 3, 0.25), 0),
        "height": Slider("height", steps(0.25, 4, 0.25), 3),
    },
)
def lift_a_circle(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    points, signs = ringed_coins()
    heights = (points**2).sum(axis=1)
    _scatter(left, points, signs)
    _scatter(right, np.column_stack([points[:, 0], heights]), signs)
    left.set(xlim=(-2.7, 4.2), ylim=(-2.7, 2.7), aspect="equal", xlabel=_COIN_AXES[0], ylabel=_COIN_AXES[1])
    right.set(xlim=(-1.5, 3.5), ylim=(-0.5, 11), xlabel=_COIN_AXES[0], ylabel="squared distance from the origin")
    left.set_title("In the plane")
    right.set_title("Lifted, seen from the side")
    figure.legend(handles=left.lines, loc="outside upper center", ncols=2, handletextpad=0)
    (circle,), (cut,) = left.plot([], [], color=INK), right.plot([], [], color=INK)
    readout = right.text(0.04, 0.92, "", transform=right.transAxes)

    def update(slope: float, height: float) -> list[Artist]:
        circle.set_data(*(np.sqrt(height + slope**2 / 4) * _CIRCLE + [[slope / 2], [0]]))
        cut.set_data([-2, 4], [height - 2 * slope, height + 4 * slope])
        wrong = np.sum(signs * (heights - slope * points[:, 0] - height) <= 0)
        readout.set_text(f"{wrong} of {len(points)} wrong")
        return [circle, cut, readout]

    return update


def lesson() -> tuple[FloatArray, FloatArray]:
    """Points and signs for the perceptron to learn."""
    points = np.random.default_rng(11).uniform(-2, 2, (24, 2))
    scores = points @ [1, -1] - 1
    return points[abs(scores) > 0.15], np.sign(scores[abs(scores) > 0.15])


_CORRECTIONS = len(perceptron(*lesson()).corrected)


@explorer(
    "In the first plot, points of two signs and the perceptron's line after a chosen number of corrections, with a "
    "ring on the point that caused the last one. In the second, the length of the perceptron's vector stays between a "
    "floor and a ceiling that rises more slowly, which meet at the bound on the number of corrections.",
    {"step": Slider("corrections t", steps(1, _CORRECTIONS, 1), 1)},
)
def perceptron_steps(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    points, signs = lesson()
    signed = signs[:, None] * np.column_stack([points, np.ones(len(points))])
    corrected = perceptron(points, signs).corrected
    vectors = signed[corrected].cumsum(axis=0)
    lengths, radius = np.linalg.norm(vectors, axis=1), np.linalg.norm(signed, axis=1).max()
    bound = perceptron_bound(points, signs)
    _scatter(left, points, signs, ("+1", "−1"), size=5)
    left.set(xlim=(-2.3, 2.3), ylim=(-2.3, 2.3), aspect="equal", xlabel="first feature", ylabel="second feature")
    movable_legend(left, title="sign y", loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0)
    times = np.geomspace(1, 1.5 * bound, 50)
    right.loglog(times, radius * np.sqrt(times), "--", color=MUTED, lw=1.5, label="ceiling r √t")
    right.loglog(times, times * radius / np.sqrt(bound), "-.", color=MUTED, lw=1.5, label="floor ρ t")
    right.loglog(np.arange(1, len(lengths) + 1), lengths, color=INK, lw=1.5, label="length of v")
    right.set(xlabel="corrections t", ylabel="length", title=f"Floor and ceiling meet at t = {bound:.0f}")
    right.legend(loc="lower right")
    for axis in (right.xaxis, right.yaxis):
        axis.set_major_formatter("{x:g}")
    (line,) = left.plot([], [], color=INK)
    (ring,) = left.plot([], [], "o", color=INK, mfc="none", ms=13)
    (dot,) = right.plot([], [], "o", color=INK)
    readout = left.text(0, 1.03, "", transform=left.transAxes)

    def update(step: float) -> list[Artist]:
        t = int(step) - 1
        line.set_data(*_line(vectors[t, :2], vectors[t, 2]))
        ring.set_data(*points[corrected[t], :, None])
        dot.set_data([step], [lengths[t]])
        readout.set_text(f"{np.sum(signed @ vectors[t] <= 0)} of {len(points)} wrong")
        return [line, ring, dot, readout]

    return update


TRIANGLE = np.array([[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]])
LABELLINGS = np.array([(*signs, 1) for signs in product((1, -1), repeat=3)])


def widest_line(points: FloatArray, signs: FloatArray) -> FloatArray | None:
    """A separating line that keeps well clear of the points, from among 720 directions; or None if none exists."""
    if (signs > 0).all():
        return _line(np.array([0, 1]), 1.85)
    angles = np.radians(np.arange(720) / 2)
    directions = np.array([np.cos(angles), np.sin(angles)])
    heights = points @ directions
    lowest, highest = heights[signs > 0].min(axis=0), heights[signs < 0].max(axis=0)
    best = np.argmax(lowest - highest)
    if lowest[best] > highest[best] + 1e-9:
        return _line(directions[:, best], -(lowest[best] + highest[best]) / 2)
    return None


@explorer(
    "Eight small panels show four points with every labelling in which the movable fourth point is positive. "
    "Seven panels have a separating line, and one is shaded because it has none. Moving the fourth point "
    "changes which panel is shaded, and some panel always is.",
    {
        "across": Slider("fourth point, across", steps(-1.6, 1.6, 0.2), 1.2),
        "up": Slider("fourth point, up", steps(-1.6, 1.6, 0.2), 0.6),
    },
    size=(8, 4.5),
)
def shatter_four_points(figure: Figure) -> Update:
    panels = []
    for axes, signs in zip(figure.subplots(2, 4).flat, LABELLINGS, strict=True):
        _scatter(axes, TRIANGLE, signs[:3], ("+1", "−1"), size=7)
        axes.set(xlim=(-2, 2), ylim=(-2, 2.4), xticks=[], yticks=[], aspect="equal")
        axes.spines[:].set(visible=True, color=FAINT)
        (line,) = axes.plot([], [], color=INK, lw=1.5)
        (point,) = axes.plot([], [], "o", color=STATE_COLOURS[0], mec=INK, mew=1.5, ms=8, label="fourth point, +1")
        shade = axes.axhspan(-2, 2.4, color=INK, alpha=0.12, lw=0)
        panels.append((line, point, shade, axes.text(-1.85, 1.95, "no line")))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)

    def update(across: float, up: float) -> list[Artist]:
        points = np.vstack([TRIANGLE, [across, up]])
        for (line, point, shade, label), signs in zip(panels, LABELLINGS, strict=True):
            found = widest_line(points, signs)
            line.set_data(*(np.empty((2, 0)) if found is None else found))
            point.set_data([across], [up])
            shade.set_visible(found is None)
            label.set_visible(found is None)
        shaded = [signs for signs, (*_, label) in zip(LABELLINGS, panels, strict=True) if label.get_visible()]
        figure.set_label("no line for the signs " + " or ".join("{:+g} {:+g} {:+g} {:+g}".format(*s) for s in shaded))
        return [artist for panel in panels for artist in panel]

    return update


def _learn_narrow_and_wide(size: int, rng: np.random.Generator) -> FloatArray:
    """Training error and true error of the best threshold, and then of the best interval, on a fresh sample."""
    wide = rng.random(size) < 0.5
    xs = rng.standard_normal(size) * np.where(wide, 2, 1)
    order = xs.argsort()
    cuts = np.concatenate([[-np.inf], (xs[order][1:] + xs[order][:-1]) / 2, [np.inf]])
    # Calling all cases left of a cut narrow, instead of wide, adds this much to each kind of error.
    seen = np.append(0, np.where(wide[order], 1, -1).cumsum()) / size
    true = (ndtr(cuts / 2) - ndtr(cuts)) / 2
    results = []
    for side, base in ((1, 1 - wide.mean()), (-1, wide.mean())):
        added = side * seen
        cut, end = added.argmin(), (added - np.maximum.accumulate(added)).argmin()
        start = added[: end + 1].argmax()
        threshold = [base + added[cut], 0.5 + side * true[cut]]
        results.append([threshold, [base + added[end] - added[start], 0.5 + side * (true[end] - true[start])]])
    errors = np.array(results)
    return errors[errors[:, :, 0].argmin(axis=0), [0, 1]]


def narrow_and_wide_curves(sizes: ArrayLike) -> FloatArray:
    """Mean errors over 100 samples, indexed ``[size, threshold or interval, training or true]``."""
    rng = np.random.default_rng(0)
    return np.mean([[_learn_narrow_and_wide(size, rng) for size in np.asarray(sizes)] for _ in range(100)], axis=0)


@picture(
    "Error against the number of training cases, for two normal states with one mean and different spreads. For "
    "a learned threshold, training error rises and true error falls towards 0.4193, well above the Bayes error "
    "of 0.3387. After the quadratic lift both approach 0.3387."
)
def learning_has_a_limit(figure: Figure) -> None:
    sizes = [10, 30, 100, 300, 1000, 3000, 10000]
    curves = narrow_and_wide_curves(sizes)
    titles = ("Linear in x: a threshold", "Linear in (x, x²): an interval")
    for j, axes in enumerate(figure.subplots(1, 2, sharey=True)):
        axes.semilogx(sizes, curves[:, j, 1], "o-", color=INK, ms=4, label="true error")
        axes.semilogx(sizes, curves[:, j, 0], "s--", color=MUTED, ms=4, label="training error")
        for level in (0.4193, 0.3387):
            axes.axhline(level, color=MUTED, ls=":", lw=1)
        axes.set(title=titles[j], xlabel="training cases m", ylim=(0.12, 0.5))
        axes.xaxis.set_major_formatter("{x:,g}")
    figure.axes[0].set_ylabel("error, mean of 100 samples")
    figure.axes[0].text(10000, 0.33, "Bayes error 0.3387", ha="right", va="top")
    axes.text(10000, 0.427, "best threshold 0.4193", ha="right")
    axes.legend(loc="lower right")
