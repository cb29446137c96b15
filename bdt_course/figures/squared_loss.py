"""Chapter 10: parabolas of partial risk, slices of p(t | x), and the two terms of the squared loss."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.polynomial import Legendre
from scipy.special import ndtr

from bdt_course.data import el_nino
from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Explorer, Update, explorer
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, HATCHES, INK, LINE_STYLES, MARKERS, MUTED, STATE_COLOURS
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.normal import normal_density
from bdt_course.theory.regression import conditional_means, conditional_variances

_TARGET, _ESTIMATE = STATE_COLOURS[1], STATE_COLOURS[0]
_CENTRES = (np.arange(400) + 0.5) / 400

# Mixtures of normals with mean 0 and variance 1, as rows of weights, means and deviations.
NOISES = {
    "normal": np.array([[1.0], [0.0], [1.0]]),
    "skewed": np.array([[0.8, 0.2], [-0.4, 1.6], [0.45, np.sqrt(0.99)]]),
    "two humps": np.array([[0.5, 0.5], [-0.96, 0.96], [0.28, 0.28]]),
}


def wave_mean(x: FloatArray | float) -> FloatArray:
    return np.sin(2 * np.pi * np.asarray(x))


def wave_deviation(x: FloatArray | float) -> FloatArray:
    return 0.2 + 0.4 * np.asarray(x)


WAVE_FLOOR = 0.04 + 0.08 + 0.16 / 3


def wave_sample(size: int, seed: int, noise: str = "normal") -> tuple[FloatArray, FloatArray]:
    rng = np.random.default_rng(seed)
    weights, means, deviations = NOISES[noise]
    x = rng.random(size)
    parts = np.searchsorted(np.cumsum(weights), ndtr(rng.normal(size=size)))
    return x, wave_mean(x) + wave_deviation(x) * rng.normal(means[parts], deviations[parts])


def wave_excess(strategy: Callable[[FloatArray], FloatArray]) -> float:
    return float(np.mean((strategy(_CENTRES) - wave_mean(_CENTRES)) ** 2))


def polynomial_fits(size: int) -> list[tuple[Legendre, float, float]]:
    """For each degree up to 9, the least-squares polynomial, its loss on the training cases, and its risk."""
    x, t = wave_sample(size, seed=3)
    fits = [Legendre.fit(x, t, degree, domain=[0, 1]) for degree in range(10)]
    return [(fit, float(np.mean((fit(x) - t) ** 2)), WAVE_FLOOR + wave_excess(fit)) for fit in fits]


def _wave_axes(axes: Axes, title: str) -> None:
    axes.plot(_CENTRES, wave_mean(_CENTRES), "--", color=INK, lw=1.5, label="conditional mean m(x)")
    axes.set(xlim=(0, 1), ylim=(-3, 3), xlabel="observation x", ylabel="target t", title=title)


@picture(
    "Partial risk against the announced time: three parabolas of the same shape, one for each kind of weather. "
    "Their lowest points are at 25, 35 and 43 minutes, at heights 45, 65 and 101."
)
def parabolas(figure: Figure, joint: FloatArray, minutes: FloatArray) -> None:
    axes = figure.subplots()
    y = np.linspace(10, 58, 200)
    lowest = zip(conditional_means(joint, minutes), conditional_variances(joint, minutes), strict=True)
    for x, (name, (mean, variance)) in enumerate(zip(("dry", "rain", "snow"), lowest, strict=True)):
        axes.plot(y, (y - mean) ** 2 + variance, LINE_STYLES[x], color=STATE_COLOURS[x], label=name)
        axes.plot(mean, variance, MARKERS[x], color=STATE_COLOURS[x])
        offset = (6 * x if is_narrow(figure) else 0, -16)
        axes.annotate(f"({mean:g}, {variance:g})", (mean, variance), offset, textcoords="offset points", ha="center")
    axes.set(xlim=(10, 58), ylim=(0, 300), xlabel="announced time y (minutes)", ylabel="partial risk (square minutes)")
    movable_legend(axes, title="weather x", loc="lower left")


@explorer(
    "Three panels share the vertical axis of the target. The first shows cases scattered around a sine wave, cut by a "
    "vertical line. The second shows the density of the target on that line. The third shows the partial risk of "
    "each estimate: a parabola on its side, with its tip level with the conditional mean.",
    {"x": Slider("observation x", steps(0, 1, 0.05), 0.25), "noise": Choice("shape of the noise", tuple(NOISES))},
)
def slices(figure: Figure) -> Update:
    left, middle, right = figure.subplots(1, 3, sharey=True, width_ratios=(2, 1, 1))
    _wave_axes(left, "Cases, and their mean (dashed)")
    left.set_ylabel("target t, or estimate y")
    middle.set(xlim=(0, 4), xlabel="density p(t | x)", title="The slice at x")
    right.set(xlim=(0, 2), xlabel="partial risk R(x, y)", title="What y costs there")
    samples = {noise: wave_sample(300, 0, noise) for noise in NOISES}
    (cases,) = left.plot([], [], ".", color=_TARGET, ms=3, alpha=0.6)
    cut = left.axvline(0, color=_ESTIMATE, lw=1.5)
    (density,) = middle.plot([], [], color=_TARGET)
    (parabola,) = right.plot([], [], color=_ESTIMATE)
    levels = [axes.axhline(0, color=INK, ls=":", lw=1) for axes in (middle, right)]
    readout = right.text(0.05, 0.99, "", transform=right.transAxes, va="top")
    t = np.linspace(-3, 3, 400)

    def update(x: float, noise: str) -> list[Artist]:
        mean, deviation = wave_mean(x), wave_deviation(x)
        weights, means, deviations = NOISES[noise]
        cases.set_data(*samples[noise])
        cut.set_xdata([x, x])
        density.set_data(normal_density(t[:, None], mean + deviation * means, deviation * deviations) @ weights, t)
        parabola.set_data((t - mean) ** 2 + deviation**2, t)
        for level in levels:
            level.set_ydata([mean, mean])
        readout.set_text(f"least risk {deviation**2:.3f}")
        return [cases, cut, density, parabola, *levels, readout]

    return update


def bend_the_strategy(letters: Sequence[str] = "abc") -> Explorer:
    """A strategy with three coefficients, which the sliders call by these ``letters``."""
    shift, tilt, bend = letters
    controls = {
        "shift": Slider(f"shift {shift}", steps(-0.5, 0.5, 0.25), 0),
        "tilt": Slider(f"tilt {tilt}", steps(-3, 1, 0.5), 0),
        "bend": Slider(f"bend {bend}", steps(0, 1.5, 0.25), 0),
    }
    alt = (
        "In the first plot, a strategy drawn over cases scattered around a sine wave, with the gap between the two "
        "curves shaded. In the second, its risk as a stacked bar: a noise floor of 0.173 that never moves, and above "
        "it an excess that vanishes when the curves agree."
    )
    return explorer(alt, controls)(_strategy_and_its_risk)()


def _strategy_and_its_risk(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(2, 1))
    left.plot(*wave_sample(300, 0), ".", color=_TARGET, ms=3, alpha=0.6)
    _wave_axes(left, "The strategy and the best one")
    (curve,) = left.plot([], [], color=_ESTIMATE, label="strategy y(x)")
    left.legend(loc="lower left")
    (gap,) = left.fill([0], [0], color=DECISION_COLOURS[1], alpha=0.3, lw=0)
    right.bar(0, WAVE_FLOOR, color=FAINT, hatch=HATCHES[1], ec=MUTED)
    right.text(0.5, 0.04, f"noise floor {WAVE_FLOOR:.3f}")
    (bar,) = right.bar(0, 0, bottom=WAVE_FLOOR, color=DECISION_COLOURS[1], ec=MUTED)
    right.set(xlim=(-0.5, 2.2), ylim=(0, 1.9), xticks=[], ylabel="risk", title="The two terms")
    readout = right.text(0.5, 0, "")
    x = np.linspace(0, 1, 81)

    def update(shift: float, tilt: float, bend: float) -> list[Artist]:
        def strategy(x: FloatArray) -> FloatArray:
            return shift + tilt * (x - 0.5) + bend * wave_mean(x)

        excess = wave_excess(strategy)
        curve.set_data(x, strategy(x))
        gap.set_xy(np.column_stack([np.append(x, x[::-1]), np.append(strategy(x), wave_mean(x)[::-1])]))
        bar.set_height(excess)
        readout.set(y=WAVE_FLOOR + excess / 2 + 0.02, text=f"excess {excess:.3f}")
        figure.set_label(f"noise floor {WAVE_FLOOR:.3f}, {readout.get_text()}")
        return [gap, curve, bar, readout]

    return update


@explorer(
    "In the first plot, a polynomial fitted to cases scattered around a sine wave. In the second, two curves against "
    "the degree. The loss on the training cases keeps falling, and with few cases it sinks below the noise floor. The "
    "risk falls, rises again, and never goes below the floor.",
    {"degree": Slider("degree", range(10), 1), "size": Slider("training cases", (15, 30, 100, 300), 15)},
)
def fit_a_polynomial(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    _wave_axes(left, "The fit (solid) and the mean (dashed)")
    (cases,) = left.plot([], [], ".", color=_TARGET, ms=5, alpha=0.7)
    (curve,) = left.plot([], [], color=_ESTIMATE)
    right.axhline(WAVE_FLOOR, color=INK, ls=":", lw=1, label="noise floor")
    (risks,) = right.plot([], [], "o-", color=_ESTIMATE, ms=4, lw=1.5, label="risk")
    (losses,) = right.plot([], [], "s--", color=_TARGET, ms=4, lw=1.5, label="training loss")
    right.set(xlim=(-0.4, 9.4), ylim=(0, 1.2), xticks=range(10), xlabel="degree", ylabel="mean squared error")
    figure.legend(handles=right.lines, loc="outside lower right", ncols=3)
    chosen = right.axvline(0, color=FAINT, lw=6, alpha=0.6, zorder=1)
    readout = right.text(0, 1.03, "", transform=right.transAxes)
    fits = {size: polynomial_fits(size) for size in (15, 30, 100, 300)}

    def update(degree: int, size: int) -> list[Artist]:
        fit, loss, risk = fits[size][degree]
        cases.set_data(*wave_sample(size, seed=3))
        curve.set_data(_CENTRES, fit(_CENTRES))
        losses.set_data(range(10), [row[1] for row in fits[size]])
        risks.set_data(range(10), [row[2] for row in fits[size]])
        chosen.set_xdata([degree, degree])
        readout.set_text(f"training loss {loss:.3f}, risk {risk:.3g}")
        return [cases, curve, chosen, losses, risks, readout]

    return update


@picture(
    "Sea temperature against the month, with a dot for each of 40 training years. The monthly means rise to 26.1 "
    "degrees in March and fall to 20.4 in September. The dots spread about a degree around them, with a few far above."
)
def sea_by_month(figure: Figure) -> None:
    axes = figure.subplots()
    year, month, temperature = el_nino.load()
    past = year < 1990
    table = temperature[past].reshape(-1, 12)
    axes.plot(month[past] + (year[past] - 1970) / 100, table.ravel(), ".", color=_TARGET, ms=4, label="1950 to 1989")
    axes.plot(table.mean(axis=0), "s-", color=_ESTIMATE, ms=5, label="mean of each month")
    axes.axhline(table.mean(), color=INK, ls="--", lw=1, label="mean of all months")
    axes.set_xticks(range(12), [name[0] if is_narrow(figure) else name for name in el_nino.MONTHS])
    axes.set(xlabel="month x", ylabel="sea temperature t (°C)")
    movable_legend(axes, loc="upper right")
