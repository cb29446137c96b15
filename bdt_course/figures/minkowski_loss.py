"""Chapter 11: inverse problems, and how the exponent of the loss moves the best estimate."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from scipy.special import gammainc, gammaincinv, ndtr

from bdt_course.data import el_nino
from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, HATCHES, INK, LINE_STYLES, MUTED, STATE_COLOURS
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.minkowski import expected_minkowski_loss, minkowski_estimate

_TARGET, _ESTIMATE = STATE_COLOURS[1], STATE_COLOURS[0]

# Distribution functions, and the cells on which the explorer treats their densities as constant.
TARGETS = {
    "two humps": lambda t: 0.45 * ndtr(t / 0.25) + 0.55 * ndtr(t - 4),
    "spike and hump": lambda t: 0.1 * ndtr(t / 0.05) + 0.9 * ndtr(t - 3),
    "exponential": lambda t: -np.expm1(-np.maximum(t, 0)),
}
_STEP = 0.004
_EDGES = _STEP * np.arange(-750, 5001)
_SHOWN = slice(500, 2500)
_PLACES = (_EDGES[:-1] + _STEP / 2)[_SHOWN]


def typical_errors(target: str, q: float) -> tuple[FloatArray, FloatArray]:
    """Estimates y, and the q-th root of the risk at each. The loss is integrated exactly over every cell."""
    masses = np.diff(TARGETS[target](_EDGES))
    offsets = _STEP * (np.arange(-len(masses), len(masses) + 2) - 0.5)
    mean_losses = np.diff(np.sign(offsets) * np.abs(offsets) ** (q + 1)) / ((q + 1) * _STEP)
    size = 1 << 14
    risks = np.fft.irfft(np.fft.rfft(masses, size) * np.fft.rfft(mean_losses, size))[len(masses) :]
    return _PLACES, risks[_SHOWN] ** (1 / q)


def lowest_point(y: FloatArray, errors: FloatArray) -> float:
    """The tip of the parabola through the lowest grid point and its two neighbours."""
    place = errors.argmin()
    before, here, after = errors[place - 1 : place + 2]
    return float(y[place] + _STEP / 2 * (before - after) / (before - 2 * here + after))


@picture(
    "In the first plot, an arm of two links reaches a cup one metre away with its elbow up or down. The average of the "
    "two poses is a straight arm, which overshoots by a metre. In the second, the elbow angle against the distance: "
    "two branches, above and below zero, with the conditional mean running between them along zero."
)
def robot_arm(figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    height = np.sqrt(3) / 2
    for sign, name in ((1, "elbow up"), (-1, "elbow down")):
        left.plot([0, 0.5, 1], [0, sign * height, 0], "o-", color=_TARGET, lw=3)
        left.text(0.62, sign * height, name, va="center")
    left.plot([0, 1, 2], [0, 0, 0], "o--", color=_ESTIMATE)
    left.text(2.1, 0.1, "their average", ha="right")
    left.plot(1, 0, "*", color=INK, ms=16)
    left.text(1.05, -0.22, "cup")
    left.set(aspect="equal", xlim=(-0.2, 2.2), ylim=(-1.05, 1.05), xlabel="metres", ylabel="metres")
    left.set_title("Two ways to reach the cup")
    rng = np.random.default_rng(0)
    angles = rng.uniform(-170, 170, 400)
    right.plot(2 * np.cos(np.radians(angles / 2)) + rng.normal(0, 0.03, 400), angles, ".", color=_TARGET, ms=3)
    right.axhline(0, color=_ESTIMATE, ls="--")
    right.text(0.25, 10, "conditional mean")
    right.set(xlabel="distance of the hand x (metres)", ylabel="elbow angle t (degrees)", yticks=range(-180, 181, 60))
    right.set_title("Poses, with the distance measured")


@picture(
    "In the first plot, the month against the sea temperature, with a band around 24 degrees marked. In the second, "
    "the months of the 82 readings in that band: peaks in January and May, with one reading each in February and "
    "March. The mean falls between April and May."
)
def month_from_temperature(figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    year, month, temperature = el_nino.load()
    band = np.abs(temperature - 24) <= 0.5
    left.axvspan(23.5, 24.5, color=FAINT)
    left.plot(temperature, month + (year - 1980) / 150, ".", color=_TARGET, ms=3)
    left.set_yticks(range(12), el_nino.MONTHS)
    left.set(xlabel="sea temperature x (°C)", ylabel="month t", title="Readings from 1950 to 2010")
    right.bar_label(right.barh(range(12), np.bincount(month[band], minlength=12), color=_TARGET), padding=2)
    right.axhline(month[band].mean(), color=_ESTIMATE, ls="--", lw=1.5)
    right.text(33, month[band].mean() - 0.2, "mean", ha="right", va="top")
    right.set(xlim=(0, 33), xlabel="number of readings", title="Within half a degree of 24 °C")
    if is_narrow(figure):
        for axes in (left, right):
            axes.set_box_aspect(0.75)


@picture(
    "The loss against the error for four exponents. At q = 0.3 it is a narrow notch that levels off, at 1 a V, at 2 a "
    "parabola, and at 10 a flat floor between steep walls. All four pass through 1 at errors of plus and minus 1.",
    size=(8, 2.4),
)
def four_losses(figure: Figure) -> None:
    errors = np.linspace(-2, 2, 2001)
    panels = figure.subplots(1, 4, sharey=True)
    for axes, q in zip(panels, (0.3, 1, 2, 10), strict=True):
        axes.plot(errors, np.abs(errors) ** q, color=_ESTIMATE)
        axes.set(xlim=(-2, 2), ylim=(-0.03, 2), xlabel="error y − t", title=f"q = {q}")
    panels[0].set_ylabel("loss")


@explorer(
    "In the first plot, the loss against the error. In the second, the risk of each estimate for a delay of 0, 9 or 25 "
    "minutes. Above q = 1 it is a smooth bowl, at q = 1 it is made of straight pieces, and below 1 it has a sharp dip "
    "at each of the three values. The lowest point is marked.",
    {"q": Slider("exponent q", (*steps(0.1, 2, 0.1), 2.5, 3, 4, 6, 10), 2)},
)
def shape_of_the_risk(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(1, 2))
    values, probabilities = np.array([0, 9, 25]), np.array([0.4, 0.25, 0.35])
    errors, y = np.linspace(-2, 2, 401), np.arange(-60, 561) / 20
    losses_by_error = np.abs(y[:, None] - values)
    (loss,) = left.plot([], [], color=_ESTIMATE)
    left.set(xlim=(-2, 2), ylim=(-0.03, 2), xlabel="error y − t (minutes)", ylabel="loss", title="The loss")
    bottom = -0.24 if is_narrow(figure) else -0.14
    for value, probability in zip(values, probabilities, strict=True):
        right.axvline(value, color=_TARGET, ls=":", lw=1)
        right.text(value + 0.3, bottom + 0.03, f"p = {probability}")
    (curve,) = right.plot([], [], color=INK)
    (best,) = right.plot([], [], "o", color=_ESTIMATE, ms=9)
    right.set(
        xlim=(-3, 30), ylim=(bottom, 1.05), xlabel="estimate y (minutes)", ylabel="risk, as a fraction of the highest"
    )
    readout = right.text(0, 1.03, "", transform=right.transAxes)

    def update(q: float) -> list[Artist]:
        risks = losses_by_error**q @ probabilities
        estimate = minkowski_estimate(values, q, probabilities)
        least = expected_minkowski_loss(values, estimate, q, probabilities)
        loss.set_data(errors, np.abs(errors) ** q)
        curve.set_data(y, risks / risks.max())
        best.set_data([estimate], [least / risks.max()])
        readout.set_text(f"best estimate {estimate:.1f}, risk {least:.3g}")
        return [loss, curve, best, readout]

    return update


@explorer(
    "Above, a density with its mean, median and mode marked, and a line at the best estimate. Below, the risk of each "
    "estimate. For the density with two humps, lowering q moves the estimate from the valley into the wide "
    "hump, and then makes it jump to the narrow one.",
    {
        "q": Slider("exponent q", (0.01, 0.05, *steps(0.1, 2, 0.1), 2.5, 3), 2),
        "target": Choice("density", tuple(TARGETS)),
    },
    size=(8, 4.4),
)
def move_the_estimate(figure: Figure) -> Update:
    top, bottom = figure.subplots(2, 1, sharex=True)
    (density,) = top.plot([], [], color=_TARGET)
    marks = [
        top.plot([], [], marker, color=INK, mfc="none", ms=7, label=name)[0]
        for name, marker in (("mean", "s"), ("median", "D"), ("mode", "^"))
    ]
    line = top.axvline(0, color=_ESTIMATE, ls="--", label="best estimate")
    movable_legend(top, loc="upper right", ncols=2)
    top.set(xlim=(-1, 7), ylim=(-0.12, 1.1), ylabel="density p(t)")
    (curve,) = bottom.plot([], [], color=INK)
    (best,) = bottom.plot([], [], "o", color=_ESTIMATE, ms=9)
    bottom.set(ylim=(0, 6.5), xlabel="target t, or estimate y", ylabel="q-th root of the risk")
    readout = bottom.text(0.25, 0.88, "", transform=bottom.transAxes)
    centres = _EDGES[:-1] + _STEP / 2
    masses = {name: np.diff(cdf(_EDGES)) for name, cdf in TARGETS.items()}

    def update(q: float, target: str) -> list[Artist]:
        y, errors = typical_errors(target, q)
        shares, estimate = masses[target], lowest_point(y, errors)
        density.set_data(y, shares[_SHOWN] / _STEP)
        places = (shares @ centres, centres[np.argmax(shares.cumsum() >= 0.5)], centres[shares.argmax()])
        for mark, place in zip(marks, places, strict=True):
            mark.set_data([place], [-0.06])
        line.set_xdata([estimate, estimate])
        curve.set_data(y, errors)
        best.set_data([estimate], [errors.min()])
        readout.set_text(f"best estimate {estimate:.2f}")
        return [density, *marks, line, curve, best, readout]

    return update


@explorer(
    "In the first plot, a loss made of two straight lines: slope −a for estimates too low, b for too high. In the "
    "second, the skewed density of a journey time, shaded up to the best estimate. The shaded area is a / (a + b).",
    {"ratio": Slider("cost ratio a / b", (0.1, 0.2, 0.5, 1, 1.5, 2, 3, 4, 6, 9, 14, 19, 29, 49), 1)},
)
def tilt_the_loss(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(1, 2))
    (loss,) = left.plot([], [], color=_ESTIMATE)
    left.set(xlim=(-10, 10), ylim=(0, 30), xlabel="error y − t (minutes)", ylabel="loss, with b = 1", title="The loss")
    t = np.linspace(20, 90, 281)
    density = np.gradient(gammainc(2, (t - 20) / 10), t)
    right.plot(t, density, color=_TARGET)
    right.axvline(40, color=MUTED, ls=LINE_STYLES[3], lw=1)
    right.text(40.7, 0.039, "mean")
    right.set(xlim=(15, 90), ylim=(0, 0.042), xlabel="journey time t (minutes)", ylabel="density (per minute)")
    (area,) = right.fill([20], [0], fc=DECISION_COLOURS[0], alpha=0.4, hatch=HATCHES[1], ec=_TARGET, lw=0)
    line = right.axvline(0, color=_ESTIMATE, ls="--")
    readout = right.text(0, 1.03, "", transform=right.transAxes)

    def update(ratio: float) -> list[Artist]:
        level = ratio / (ratio + 1)
        estimate = 20 + 10 * gammaincinv(2, level)
        inside = np.linspace(20, estimate, 100)
        loss.set_data([-10, 0, 10], [10 * ratio, 0, 10])
        area.set_xy(np.column_stack([np.r_[20, inside, estimate], np.r_[0, np.interp(inside, t, density), 0]]))
        line.set_xdata([estimate, estimate])
        readout.set_text(f"allow {estimate:.1f} minutes: on time with probability {level:.2f}")
        return [loss, area, line, readout]

    return update
