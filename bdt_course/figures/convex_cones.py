"""Chapter 4: cones in the plane, their slices on the simplex, and an observation's path through them."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch, Polygon
from numpy.typing import ArrayLike

from bdt_course.data import clinic
from bdt_course.figures.controls import Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import is_narrow, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, HATCHES, INK, LINE_STYLES, MARKERS, MUTED, STATE_COLOURS
from bdt_course.theory.bayes import posterior
from bdt_course.theory.cones import simplex_regions
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.likelihood_ratio import ratio_thresholds
from bdt_course.theory.normal import normal_density

# The ward of the chapter's text. Its numbers are made up.
STATES = ("bacterial", "viral", "healthy")
DECISIONS = ("home", "antibiotic", "antiviral", "admit")
PRIOR = np.array([0.2, 0.3, 0.5])
LIKELIHOOD = np.array([[5, 10, 70], [5, 60, 6], [60, 5, 4], [20, 20, 4], [10, 5, 16]]) / 100
LOSS = np.array([[10.0, 0, 12, 3], [6, 8, 0, 3], [0, 4, 4, 3]])

_TRIANGLE = np.array([[0.5, np.sqrt(0.75)], [1, 0], [0, 0]])


def _region(corners: ArrayLike, colour: str, hatch: str = "") -> Polygon:
    return Polygon(np.asarray(corners), fc=(colour, 0.4), ec=colour, hatch=hatch, lw=1)


def _wedge(low: float, high: float) -> FloatArray:
    """The cone between two slopes, cut off well outside the unit square."""
    angles = np.linspace(np.arctan(low), np.arctan(high), 3)
    return np.vstack([[0, 0], 3 * np.column_stack([np.cos(angles), np.sin(angles)])])


@explorer(
    "The plane of the two likelihoods, cut by two rays from the origin into three wedges: no medicine along the "
    "healthy axis, strong medicine along the sick axis, and weak medicine between. The four readings are points. "
    "Scaling moves each point along its own ray, and a change of prior turns the walls.",
    {
        "scale": Slider("fraction that arrives", steps(0.1, 1, 0.1), 1),
        "prior": Slider("prior p(sick)", steps(0.05, 0.95, 0.05), 0.2),
    },
    size=(6.4, 3.9),
)
def cones_in_the_plane(figure: Figure) -> Update:
    axes = figure.subplots()
    axes.set(xlim=(0, 0.75), ylim=(0, 0.6), xlabel="π₁ = p(x | healthy)", ylabel="π₀ = p(x | sick)")
    wedges = [_region(_wedge(0, 1), DECISION_COLOURS[d], HATCHES[d]) for d in range(3)]
    for wedge in wedges:
        axes.add_patch(wedge)
    points = clinic.LIKELIHOOD[:, ::-1]
    (rays,) = axes.plot(*np.vstack([[[0, 0], point] for point in points]).T, color=MUTED, lw=0.7)
    dots = [axes.plot([], [], marker, color="white", mec=INK, mew=1.5, ms=7, clip_on=False)[0] for marker in MARKERS]
    figure.legend(wedges, clinic.DECISIONS, loc="outside right upper", title="cone")
    figure.legend(dots, clinic.READINGS, loc="outside right lower", title="reading")

    def update(scale: float, prior: float) -> list[Artist]:
        slopes = [0, *ratio_thresholds([prior, 1 - prior], clinic.LOSS)[0], np.inf]
        for d, wedge in enumerate(wedges):
            wedge.set_xy(_wedge(slopes[d], slopes[d + 1]))
        for dot, point in zip(dots, scale * points, strict=True):
            dot.set_data(point[:1], point[1:])
        walls = f"the walls have slopes {slopes[1]:.3g} and {slopes[2]:.3g}"
        figure.set_label(f"{walls}, and the readings are {scale:.0%} of the way along their rays")
        return [*wedges, rays, *dots]

    return update


@picture(
    "Three sets in the plane. A wedge with its tip at the origin is a convex cone. Two separate wedges form a cone "
    "that is not convex: a segment between them crosses the gap. A disc is convex but not a cone: a ray from the "
    "origin enters it and leaves again.",
    size=(8, 3.2),
)
def cones_and_others(figure: Figure) -> None:
    panels = figure.subplots(1, 3, sharey=True)
    shapes: tuple[list[Patch], ...] = (
        [Polygon(_wedge(0.35, 2.5))],
        [Polygon(_wedge(0.1, 0.45)), Polygon(_wedge(1.8, 7))],
        [Circle((0.5, 0.45), 0.25)],
    )
    titles = ("A convex cone", "A cone, not convex", "Convex, not a cone")
    segments = ([[0.35, 0.8], [0.7, 0.4]], [[0.22, 0.75], [0.75, 0.2]], [[0.5, 0.9], [0.45, 0.81]])
    for axes, patches, title, segment in zip(panels, shapes, titles, segments, strict=True):
        for patch in patches:
            patch.set(fc=FAINT, ec=MUTED)
            axes.add_patch(patch)
        axes.plot(*segment, "o-", color=INK, lw=1.2, ms=5)
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[0], yticks=[0], title=title, xlabel="π₁")
        if is_narrow(figure):
            axes.set_aspect("equal")
    panels[0].set_ylabel("π₀")
    panels[2].plot([0, 0.5], [0, 0.45], ":", color=INK, lw=1.2)
    panels[2].text(0.46, 0.5, "π", ha="right")
    panels[2].text(0.86, 0.85, "1.8 π", ha="right")


def _draw_simplex(axes: Axes, weights: ArrayLike = (1, 1, 1)) -> list[Polygon]:
    """The triangle and the ward's regions, where each state's loss is multiplied by its weight."""
    axes.set(xlim=(-0.12, 1.12), ylim=(-0.1, 0.96), aspect="equal")
    axes.set_axis_off()
    for name, (x, y) in zip(STATES, _TRIANGLE, strict=True):
        axes.text(x, y + (0.03 if y else -0.085), name, ha="center")
    regions = simplex_regions(np.asarray(weights)[:, None] * LOSS)
    patches = [_region(corners @ _TRIANGLE, DECISION_COLOURS[d], HATCHES[d]) for d, corners in enumerate(regions)]
    for patch in patches:
        axes.add_patch(patch)
    return patches


@picture(
    "Two triangles, each cut into four convex polygons. Home, antibiotic and antiviral own the healthy, bacterial and "
    "viral corners, and admit lies between them. The first triangle holds scaled likelihoods, and the second "
    "posteriors. The polygons have different shapes, but in both, patterns A and E lie in home, B in antiviral, C in "
    "antibiotic and D in admit.",
    size=(8, 4.2),
)
def two_slices(figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    for axes, weights, prior in ((left, PRIOR, np.full(3, 1 / 3)), (right, np.ones(3), PRIOR)):
        patches = _draw_simplex(axes, weights)
        for name, (x, y) in zip("ABCDE", posterior(LIKELIHOOD, prior) @ _TRIANGLE, strict=True):
            disc = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": INK}
            axes.text(x, y, name, ha="center", va="center_baseline", fontsize=9, bbox=disc)
    left.set_title("Likelihoods, scaled to sum to 1", loc="center")
    right.set_title("Posteriors", loc="center")
    figure.legend(patches, DECISIONS, loc="outside lower center", ncols=4)


@explorer(
    "The triangle of posteriors over three states, cut into a convex polygon for each decision. As admission grows "
    "dearer, its polygon shrinks from most of the triangle to a point on the edge between the two diseases, and "
    "vanishes. The walls between the other decisions do not move.",
    {
        "admit": Slider("cost of admitting", steps(0.4, 5.2, 0.2), 3),
        "miss": Slider("W(bacterial, home)", steps(4, 30, 2), 10),
    },
    size=(6.4, 3.9),
)
def regions_on_the_simplex(figure: Figure) -> Update:
    axes = figure.subplots()
    patches = _draw_simplex(axes)
    (last_point,) = axes.plot([], [], "o", color=DECISION_COLOURS[3], mec=INK)
    figure.legend(patches, DECISIONS, loc="outside right center")

    def update(admit: float, miss: float) -> list[Artist]:
        loss = LOSS.copy()
        loss[:, 3], loss[0, 0] = admit, miss
        regions = simplex_regions(loss)
        last_point.set_data((regions[3] @ _TRIANGLE).T)
        last_point.set_visible(len(regions[3]) == 1)
        for patch, corners in zip(patches, regions, strict=True):
            patch.set_visible(len(corners) > 0)
            if len(corners):
                patch.set_xy(corners @ _TRIANGLE)
        figure.set_label("corners of each region: " + named(DECISIONS, map(len, regions)))
        return [*patches, last_point]

    return update


def _densities(x: ArrayLike) -> FloatArray:
    """N(0, 2²) and N(0, 1), indexed ``[k, x]``."""
    return normal_density(x, 0, [[2], [1]])


@explorer(
    "In the first plot, a wide and a narrow normal density with the same mean. The wide state is decided in both "
    "tails, beyond 1.36 on either side. In the second, the same observations trace an arc in the plane of likelihoods, "
    "from the origin across the diagonal and back the same way. The points of x and minus x coincide.",
    {"x": Slider("observation x", steps(-4, 4, 0.2), -3)},
)
def path_through_the_cones(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(3, 2), sharey=True)
    grid, edge = np.linspace(-4.2, 4.2, 211), np.sqrt(8 * np.log(2) / 3)
    wide, narrow = _densities(grid)
    for start, end, k in ((-4.2, -edge, 0), (-edge, edge, 1), (edge, 4.2, 0)):
        left.axvspan(start, end, color=STATE_COLOURS[k], alpha=0.15, lw=0)
        left.text((start + end) / 2, 0.425, f"decide {k}", ha="center")
    for k, (density, name) in enumerate(((wide, "state 0"), (narrow, "state 1"))):
        left.plot(grid, density, LINE_STYLES[k], color=STATE_COLOURS[k], label=name)
        right.add_patch(Polygon(_wedge(*((1, np.inf), (0, 1))[k]), fc=STATE_COLOURS[k], alpha=0.15, lw=0))
    left.set(xlim=(-4.2, 4.2), ylim=(0, 0.46), xlabel="observation x", ylabel="density", title="In X: three pieces")
    left.legend(loc="center right")
    right.plot(*_densities(np.linspace(0, 8, 200))[::-1], color=INK, lw=1.5)
    right.plot([0, 0.46], [0, 0.46], color=MUTED, lw=1)
    right.text(0.04, 0.38, "decide 0")
    right.text(0.3, 0.04, "decide 1")
    right.set(xlim=(0, 0.46), xlabel="π₁ = p(x | 1)", ylabel="π₀ = p(x | 0)", title="In Π: two cones")
    (pair,) = left.plot([], [], "o:", color=INK, lw=1, ms=6)
    (point,) = right.plot([], [], "o", color="white", mec=INK, mew=2, ms=9, clip_on=False)

    def update(x: float) -> list[Artist]:
        top, bottom = _densities([x])
        pair.set_data([x, x], [top[0], bottom[0]])
        point.set_data(bottom, top)
        figure.set_label(f"p(x | 0) is {top[0]:.3g} and p(x | 1) is {bottom[0]:.3g}, so decide {int(abs(x) < edge)}")
        return [pair, point]

    return update
