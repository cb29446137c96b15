"""Chapter 6: decision regions, the areas that make up an error, and normal classes that cross twice."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from bdt_course.figures.controls import Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, HATCHES, INK, LINE_STYLES, MUTED, STATE_COLOURS
from bdt_course.theory.classification import zero_one_loss
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.normal import (
    gaussian_bayes_error,
    gaussian_boundaries,
    gaussian_regions,
    gaussian_risk,
    normal_density,
)

# Means, standard deviations and prior. The apples' weights, in grams, are made up.
APPLES = ((120, 170), (20, 20), (0.75, 0.25))
NESTED = ((0, 0), (1, 2), (0.5, 0.5))
_LOSS = zero_one_loss(2)


def _joints(x: FloatArray, means: ArrayLike, sds: ArrayLike, prior: ArrayLike) -> FloatArray:
    """Indexed ``[k, x]``."""
    return (normal_density(x[:, None], means, sds) * np.asarray(prior)).T


def _draw_joints(axes: Axes, x: FloatArray, joints: FloatArray, names: tuple[str, str]) -> list[Artist]:
    return [
        axes.plot(x, joints[k], LINE_STYLES[k], color=STATE_COLOURS[k], label=name)[0] for k, name in enumerate(names)
    ]


def _band(x: FloatArray, lower: ArrayLike, upper: FloatArray) -> FloatArray:
    """The corners of the polygon between two curves."""
    return np.column_stack([np.r_[x, x[::-1]], np.r_[upper, np.broadcast_to(lower, x.shape)[::-1]]])


def _patch(axes: Axes, colour: str, hatch: str, label: str = "") -> Polygon:
    patch = Polygon([(0, 0)], fc=colour, ec="white", lw=0, hatch=hatch, label=label)
    axes.add_artist(patch)
    return patch


@picture(
    "Two maps of a plane, each cut into the decision regions of three classes whose centres are marked. With equal "
    "priors the three regions meet between the centres. When class 2 has prior 0.05, its region retreats so far "
    "that its own centre lies outside it.",
    size=(8, 3.7),
)
def three_regions(figure: Figure) -> None:
    centres = np.array([[-1, -0.5], [1, -0.5], [0, 0.8]])
    grid = np.linspace(-3, 3, 301)
    u, v = np.meshgrid(grid, grid)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, prior in zip(panels, ((1 / 3, 1 / 3, 1 / 3), (0.475, 0.475, 0.05)), strict=True):
        scores = np.array(
            [np.log(p) - ((u - a) ** 2 + (v - b) ** 2) / 2 for (a, b), p in zip(centres, prior, strict=True)]
        )
        for k, place in enumerate(((-2.1, -2.2), (2.1, -2.2), (0, 2.5))):
            lead = scores[k] - np.delete(scores, k, axis=0).max(axis=0)
            axes.contourf(u, v, lead, [0, 99], colors=[STATE_COLOURS[k]], alpha=0.22)
            axes.contour(u, v, lead, [0], colors=INK, linewidths=1.2)
            axes.text(*place, f"decide {k}", ha="center")
            axes.plot(*centres[k], "o", color=STATE_COLOURS[k], mec=INK)
            axes.annotate(str(k), centres[k], (6, -4), textcoords="offset points")
        axes.set(xlabel="first feature (standard deviations)", aspect="equal")
    panels[0].set(title="Equal priors", ylabel="second feature (standard deviations)")
    panels[1].set(title="Priors 0.475, 0.475 and 0.05")


@picture(
    "In the first plot, the joint densities of weight for cider and dessert apples, crossing at 153.8 grams. In the "
    "second, the two posteriors and their difference, the discriminant, which runs between -1 and 1 and passes through "
    "zero at the same weight."
)
def discriminant(figure: Figure, positive: int = 1) -> None:
    """``positive`` is the class for which the discriminant is above zero."""
    left, right = figure.subplots(1, 2)
    x = np.linspace(60, 240, 361)
    joints = _joints(x, *APPLES)
    posteriors = joints / joints.sum(axis=0)
    _draw_joints(left, x, joints, ("cider, k = 0", "dessert, k = 1"))
    _draw_joints(right, x, posteriors, ("p(0 | x)", "p(1 | x)"))
    right.axhline(0, color=FAINT, lw=1, zorder=0)
    right.plot(x, posteriors[positive] - posteriors[1 - positive], "-.", color=INK, lw=1.5, label="g(x)")
    for axes, corner in ((left, "upper right"), (right, "lower right" if positive else "lower left")):
        axes.axvline(gaussian_boundaries(*APPLES, _LOSS)[0], color=MUTED, lw=1, ls=":")
        axes.set(xlabel="weight x (g)", xlim=(60, 240))
        axes.legend(loc=corner, borderaxespad=0.1, handlelength=1.6)
    left.set(title="Where the joints cross ...", ylabel="p(x, k) (per g)", ylim=(0, 0.016))
    right.set(title="... the discriminant changes sign", ylabel="posterior, or difference")


@explorer(
    "The joint densities of weight for two kinds of apple, with a movable cut. The area under the lower curve is "
    "shaded in two parts, one on each side of the cut, which always add up to 0.0864. A third area, between the "
    "curves, vanishes when the cut is at their crossing, 153.8 grams. A second plot shows the total error.",
    {"cut": Slider("cut (g)", tuple(sorted((*steps(110, 200, 2.5), 153.8))), 170)},
    size=(8, 3.7),
)
def move_the_boundary(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(5, 2.6))
    x = np.linspace(60, 240, 181)
    (best,), least = gaussian_boundaries(*APPLES, _LOSS), gaussian_bayes_error(*APPLES)

    def error(cut: float) -> float:
        return gaussian_risk(*APPLES, _LOSS, [cut], [0, 1])

    _draw_joints(left, x, _joints(x, *APPLES), ("", ""))
    left.text(96, 0.0095, "cider", ha="right")
    left.text(203, 0.002, "dessert")
    names = ("overlap, left", "overlap, right", "removable")
    colours = (DECISION_COLOURS[3], DECISION_COLOURS[0], DECISION_COLOURS[2])
    areas = [_patch(left, *look) for look in zip(colours, HATCHES[1:], names, strict=True)]
    spacing = {"borderaxespad": 0.2, "columnspacing": 1.5, "handleheight": 1.2}
    movable_legend(left, handles=areas, loc="upper left", ncols=3, **spacing)
    # Each value stands under its entry of the legend, which on a phone has left the panel.
    shown = not is_narrow(figure)
    values = [left.text(place, 0.875, "", transform=left.transAxes, visible=shown) for place in (0.095, 0.385, 0.695)]
    left.set(xlim=(60, 240), ylim=(0, 0.0195), xlabel="weight x (g)", ylabel="p(x, k) (per g)")
    left.set_title("Cider to the left of the cut, dessert to the right")
    line = left.axvline(best, ymax=0.82, color=INK, lw=1.5)
    cuts = np.linspace(110, 200, 91)
    right.plot(cuts, [error(cut) for cut in cuts], color=MUTED)
    right.axhline(least, color=INK, ls="--", lw=1)
    right.text(110, least - 0.015, f"Bayes error {least:.4f}", va="top")
    right.set(xlabel="cut (g)", ylabel="probability of error", ylim=(0, 0.56), title="The three together")
    (dot,) = right.plot([], [], "o", color=INK)
    total = right.text(0.97, 0.92, "", transform=right.transAxes, ha="right")

    def update(cut: float) -> list[Artist]:
        for area, ends in zip(areas, ((60, cut), (cut, 240), (cut, best)), strict=True):
            span = np.sort(np.r_[np.linspace(*ends, 40), np.clip(best, min(ends), max(ends))])
            lower, upper = np.sort(_joints(span, *APPLES), axis=0)
            area.set_xy(_band(span, lower, upper) if area is areas[2] else _band(span, 0, lower))
        # The lower curve is the dessert apples' up to the crossing, and the cider apples' beyond it.
        on_left = gaussian_risk(*APPLES, [[0, 1, 0], [1, 0, 0]], [min(cut, best), cut], [0, 1, 2])
        whole = error(cut)
        for text, value in zip(values, (on_left, least - on_left, whole - least), strict=True):
            text.set_text(f"{value:.4f}")
        line.set_xdata([cut, cut])
        dot.set_data([cut], [whole])
        total.set_text(f"error {whole:.4f}")
        figure.set_label(f"{total.get_text()}, made of {named(names, values)}")
        return [*areas, line, dot, total, *values]

    return update


@picture(
    "In the first plot, a narrow and a wide normal density with the same mean, crossing at -1.36 and 1.36. In the "
    "second, the error of a single cut against its place. It has a maximum of 0.5807 at one crossing and a minimum of "
    "0.4193 at the other, well above the Bayes error of 0.3387."
)
def one_cut_is_not_enough(figure: Figure, wide: int = 1) -> None:
    """``wide`` is the number of the wider class. Class 0 is named to the left of the cut."""
    means, sds, prior = NESTED
    model = means, sds if wide else sds[::-1], prior
    names = ("narrow", "wide") if wide else ("wide", "narrow")
    left, right = figure.subplots(1, 2)
    x = np.linspace(-6, 6, 241)
    joints = _joints(x, *model)
    _draw_joints(left, x, joints, names)
    left.fill_between(x, joints.min(axis=0), color=FAINT, label="Bayes error")
    left.legend(loc="upper right", borderaxespad=0, handlelength=1.5)
    right.plot(x, [gaussian_risk(*model, _LOSS, [cut], [0, 1]) for cut in x], color=MUTED)
    for cut in gaussian_boundaries(*model, _LOSS):
        left.axvline(cut, color=MUTED, lw=1, ls=":")
        error = gaussian_risk(*model, _LOSS, [cut], [0, 1])
        offset = 8 if error > 0.5 else -15
        right.plot(cut, error, "o", color=INK)
        right.annotate(f"{error:.4f}", (cut, error), (0, offset), textcoords="offset points", ha="center")
    least = gaussian_bayes_error(*model)
    right.axhline(least, color=INK, ls="--", lw=1)
    right.text(-6, least + 0.008, f"with both cuts {least:.4f}")
    left.set(title="Two crossings", xlabel="x", ylabel="p(x, k)", ylim=(0, 0.21))
    right.set_title(f"{names[0].capitalize()} left of the cut, {names[1]} right")
    right.set(xlabel="cut", ylabel="probability of error", ylim=(0.3, 0.62))


@explorer(
    "The joint densities of a standard normal class and a second normal class, with the area under the lower curve "
    "shaded and the decision regions in a strip below. With equal spreads there is at most one boundary. With "
    "unequal spreads there are two, or none, and the wider class owns both tails.",
    {
        "mean": Slider("mean of class 1", steps(0, 3, 0.5), 2),
        "sd": Slider("sd of class 1", (0.6, 0.8, 1, 1.1, 1.25, 1.5, 2, 3), 1),
        "prior": Slider("prior of class 0", (0.2, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.9), 0.5),
    },
)
def two_normals(figure: Figure) -> Update:
    axes = figure.subplots()
    x = np.linspace(-9, 9, 241)
    lines = [axes.plot([], [], LINE_STYLES[k], color=STATE_COLOURS[k], label=f"class {k}")[0] for k in (0, 1)]
    overlap = _patch(axes, FAINT, "", "Bayes error")
    strips = [_patch(axes, STATE_COLOURS[k], HATCHES[k], f"decide {k}") for k in (0, 1)]
    axes.legend(handles=[*lines, overlap, *strips], loc="upper right")
    axes.set(xlim=(-9, 9), ylim=(-0.07, 0.55), xlabel="x", ylabel="p(x, k)", title="Class 0 has mean 0 and sd 1")
    (marks,) = axes.plot([], [], ":", color=INK, lw=1)
    readout = axes.text(0.015, 0.97, "", transform=axes.transAxes, va="top", linespacing=1.5)

    def update(mean: float, sd: float, prior: float) -> list[Artist]:
        model = (0, mean), (1, sd), (prior, 1 - prior)
        joints = _joints(x, *model)
        boundaries, decisions = gaussian_regions(*model, _LOSS)
        edges = np.clip(np.r_[-9, boundaries, 9], -9, 9)
        for k in (0, 1):
            lines[k].set_data(x, joints[k])
            strips[k].set_xy(_band(np.repeat(edges, 2)[1:-1], -0.06, np.repeat(decisions == k, 2) * 0.04 - 0.06))
        overlap.set_xy(_band(x, 0, joints.min(axis=0)))
        marks.set_data(np.repeat(boundaries, 3), np.tile([-0.06, 0.28, np.nan], len(boundaries)))
        places = " and ".join(f"{boundary:.2f}".replace("-", "−") for boundary in boundaries) or "none"
        error = gaussian_risk(*model, _LOSS, boundaries, decisions)
        readout.set_text(f"boundaries: {places}\nBayes error {error:.4f}")
        return [overlap, *strips, *lines, marks, readout]

    return update
