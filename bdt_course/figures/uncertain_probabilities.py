"""Chapter 15: beliefs about a failure rate, what they predict, and the risks of estimates."""

from functools import cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from scipy import stats

from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer
from bdt_course.figures.picture import picture
from bdt_course.figures.style import DECISION_COLOURS, INK, LINE_STYLES, MUTED, STATE_COLOURS
from bdt_course.theory.inputs import FloatArray
from bdt_course.theory.predictive import beta_predictive, binomial_counts, estimate_risks, james_stein

_BAYES, _PLUG_IN = STATE_COLOURS[2], DECISION_COLOURS[2]
_LAUNCHES = 10
_ENGINES = (2, 3, 5, 9, 15)
_SPREADS = steps(0, 3, 0.25)
_PATTERNS = ("all equally far off", "only engine 0 is off")
_ROCKETS = 40_000


@picture(
    "In the first plot, the density of the failure rate after 0, 3 and 11 flights without a failure. It starts flat "
    "and piles up towards zero, but keeps a tail to the right. In the second, the predictive probability of a failure "
    "falls from 1/2 and passes below the threshold of 0.08 at 11 flights. The observed fraction is 0 throughout."
)
def a_clean_record(figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    rate = np.linspace(0, 1, 201)
    for flights, colour, style in zip((11, 3, 0), (_BAYES, INK, MUTED), LINE_STYLES, strict=False):
        left.plot(rate, stats.beta.pdf(rate, 1, 1 + flights), style, color=colour, label=f"after {flights} flights")
    left.set(xlim=(0, 1), ylim=(0, 12.5), xlabel="failure rate ω", ylabel="density", title="What we believe")
    left.legend()
    record = np.arange(17)
    right.plot(record, 1 / (record + 2), "o", color=_BAYES, ms=5, label="predictive, 1/(m + 2)")
    right.plot(record[1:], 0 * record[1:], "s", color=_PLUG_IN, ms=5, label="observed fraction")
    right.axhline(0.08, color=INK, ls=":", lw=1.2, label="insure above 0.08")
    right.set(xlabel="flights m, all successful", ylabel="probability of a failure", xticks=record[::2])
    right.set_title("What we expect of the next flight")
    right.legend()


@explorer(
    "In the first plot, the posterior density of the failure rate, and a line at its mean, which is always 0.2. In the "
    "second, bars for the number of failures in ten launches, by plugging in 0.2 and by the predictive. After a short "
    "record the predictive has more weight at both ends. As the record grows the density narrows and the bars agree.",
    {"flights": Slider("flights on record m", (3, 8, 13, 18, 28, 48, 98, 198, 498), 3)},
)
def plug_in_and_predictive(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    rate, failures = np.linspace(0, 1, 401), np.arange(_LAUNCHES + 1)
    left.axvline(0.2, ymax=0.85, color=_PLUG_IN, ls="--")
    (density,) = left.plot([], [], color=_BAYES)
    left.set(xlim=(0, 1), ylim=(0, 1.25), yticks=[], xlabel="failure rate ω", ylabel="density, scaled to its peak")
    left.set_title("The posterior and its mean")
    record = left.text(0.03, 1.14, "")
    plug_in = binomial_counts(0.2, _LAUNCHES)
    right.bar(failures - 0.2, plug_in, 0.4, color=_PLUG_IN, ec="white", hatch="//", label="plug in 0.2")
    bars = right.bar(failures + 0.2, 0 * plug_in, 0.4, color=_BAYES, label="predictive")
    right.set(ylim=(0, 0.38), xticks=failures, xlabel="failures k in the next ten launches", ylabel="probability")
    right.set_title("What each expects")
    right.legend(loc="center right")
    readout = right.text(10.8, 0.345, "", ha="right")

    def update(flights: int) -> list[Artist]:
        failed = (flights - 3) // 5
        u, v = 1 + failed, 1 + flights - failed
        heights = stats.beta.pdf(rate, u, v)
        density.set_data(rate, heights / heights.max())
        record.set_text(f"{failed} of {flights} flights failed")
        predictive = beta_predictive(u, v, _LAUNCHES)
        for bar, height in zip(bars, predictive, strict=True):
            bar.set_height(height)
        readout.set_text(f"six or more: plug-in {plug_in[6:].sum():.2%}, predictive {predictive[6:].sum():.2%}")
        return [density, record, *bars, readout]

    return update


@explorer(
    "State risk, times the number of flights, against the true failure rate. The curve of the observed fraction is "
    "an arch that is zero at both ends. The curve of the posterior mean is below it in a shaded range around the "
    "prior's mean, and above it at both ends, whatever the prior and the number of flights.",
    {
        "flights": Slider("flights on record m", (1, 2, 3, 4, 6, 10, 20, 50, 100), 3),
        "u": Slider("prior's failures u", (0.25, 0.5, 1, 2, 4), 1),
        "v": Slider("prior's successes v", (0.25, 0.5, 1, 2, 4, 9), 1),
    },
)
def crossing_risks(figure: Figure) -> Update:
    axes = figure.subplots()
    rate = np.linspace(0, 1, 401)
    axes.plot(rate, rate * (1 - rate), "--", color=_PLUG_IN, label="observed fraction c/m")
    (curve,) = axes.plot([], [], color=_BAYES, label="posterior mean (c + u)/(m + u + v)")
    better = axes.axvspan(0, 1, color=_BAYES, alpha=0.12, lw=0)
    axes.set(xlim=(0, 1), ylim=(0, 0.4), xlabel="true failure rate ω", ylabel="m × state risk")
    figure.legend(loc="outside upper center", ncols=2)
    readout = axes.text(0.01, 0.37, "", bbox={"fc": "white", "ec": "none", "pad": 2})

    def update(flights: int, u: float, v: float) -> list[Artist]:
        estimates = (np.arange(flights + 1) + u) / (flights + u + v)
        curve.set_data(rate, flights * estimate_risks(estimates, rate))
        # The difference between the two curves is a parabola, so three points fix it.
        three = np.array([0, 0.5, 1])
        difference = flights * estimate_risks(estimates, three) - three * (1 - three)
        low, high = np.sort(np.roots(np.polyfit(three, difference, 2)))
        better.set(x=low, width=high - low)
        readout.set_text(f"the posterior mean is better from {low:.3f} to {high:.3f}")
        return [better, curve, readout]

    return update


@cache
def _noise(engines: int) -> FloatArray:
    """Scaled so that the raw readings have an error of exactly 1, and only the difference is left to chance."""
    noise = np.random.default_rng(15).normal(size=(_ROCKETS, engines))
    # Stored engine by engine, which makes sums over a few engines several times as fast.
    return np.asfortranarray((noise - noise.mean(axis=0)) / noise.std(axis=0))


@cache
def _simulated_errors(engines: int, spread: float, pattern: str) -> FloatArray:
    """Each engine's mean squared error under James and Stein's estimate. ``spread`` is the root mean square of ω."""
    truth = np.full(engines, spread) if pattern == _PATTERNS[0] else spread * np.sqrt(engines) * np.eye(engines)[0]
    return np.mean((james_stein(truth + _noise(engines)) - truth) ** 2, axis=0)


def _exact_error(engines: int, spread: FloatArray) -> FloatArray:
    """The state risk per engine. The sum of squares is chi-squared with n + 2J degrees of freedom, J being Poisson."""
    if engines == 2:
        return np.ones_like(spread)
    j = np.arange(250)[:, None]
    inverse = np.sum(stats.poisson.pmf(j, engines * spread**2 / 2) / (engines - 2 + 2 * j), axis=0)
    return 1 - (engines - 2) ** 2 * inverse / engines


@explorer(
    "In the first plot, a bar for each engine's simulated squared error under the James-Stein estimate, against a line "
    "at 1 for the raw reading. In the second, the average over the engines, against their distance from the design. "
    "With three or more engines it stays below 1. When one engine alone is off, its own bar can rise far above 1.",
    {
        "engines": Slider("engines n", _ENGINES, 9),
        "spread": Slider("distance from design", _SPREADS, 1),
        "pattern": Choice("true thrusts", _PATTERNS),
    },
)
def steins_effect(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    places, spreads = np.arange(max(_ENGINES)), np.linspace(0, max(_SPREADS), 61)
    bars = left.bar(places, 0 * places, color=_BAYES)
    level = left.axhline(1, color=_PLUG_IN, ls="--")
    left.set(ylim=(0, 4.2), xticks=places[::2], xlabel="engine", ylabel="mean squared error")
    left.set_title(f"Each engine, over {_ROCKETS:,} simulated rockets")
    right.axhline(1, color=_PLUG_IN, ls="--", label="raw readings")
    (curve,) = right.plot([], [], color=_BAYES, label="James–Stein, exact")
    (dot,) = right.plot([], [], "o", color=INK, mfc="none", mew=2, ms=9, clip_on=False, label="simulated")
    right.set(xlim=(0, max(_SPREADS)), ylim=(0, 1.2), xlabel="distance from design (root mean square of ω)")
    right.set(ylabel="mean squared error", title="The average over the engines")
    right.legend(loc="lower right")
    readout = left.text(14.5, 3.85, "", ha="right")

    def update(engines: int, spread: float, pattern: str) -> list[Artist]:
        errors = _simulated_errors(engines, spread, pattern)
        for place, bar in enumerate(bars):
            bar.set_height(errors[place] if place < engines else 0)
        curve.set_data(spreads, _exact_error(engines, spreads))
        dot.set_data([spread], [errors.mean()])
        readout.set_text(f"engine 0: {errors[0]:.2f}, average: {errors.mean():.2f}")
        return [*bars, level, curve, dot, readout]

    return update
