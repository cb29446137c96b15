"""Chapter 13: reliability diagrams, scoring rules, temperature, and a prior that has gone out of date."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from bdt_course.data import clinic
from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import is_narrow, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, INK, MUTED, STATE_COLOURS
from bdt_course.theory.bayes import average_loss, decide, partial_risks, posterior
from bdt_course.theory.calibration import calibration_error, reliability, with_temperature
from bdt_course.theory.classification import zero_one_loss
from bdt_course.theory.inputs import FloatArray, IntArray

TEMPERATURES = (0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 30, 50)
REFERRAL_COSTS = (0.02, 0.05, 0.1, 0.15)
_SCORES = {
    "Brier score": lambda miss: miss**2,
    "log score": lambda miss: -np.log1p(-miss),
    "absolute error": lambda miss: miss,
}


def _diagonal(axes: Axes, xlabel: str, ylabel: str) -> None:
    axes.plot([0, 1], [0, 1], color=MUTED, lw=1, ls="--")
    axes.set(xlim=(-0.03, 1.05), ylim=(-0.04, 1.12), xlabel=xlabel, ylabel=ylabel)


def _legend_with_readouts(figure: Figure, axes: Axes) -> list[Text]:
    """A legend of two entries, and a place for a number after each."""
    if is_narrow(figure):
        axes.set_ylim(top=1.3 * axes.get_ylim()[1])
    axes.legend(loc="upper left", fontsize=10, labelspacing=0.6)
    places = (offset_copy(axes.transAxes, figure, 102, -drop, "points") for drop in (16.6, 32.6))
    return [axes.text(0, 1, "", transform=place) for place in places]


def _favourite(forecast: FloatArray, states: ArrayLike) -> tuple[FloatArray, IntArray]:
    """The top probability in each case, and whether the state that has it is the true one."""
    return forecast.max(axis=1), forecast.argmax(axis=1) == np.asarray(states)


@picture(
    "The fraction of patients who are sick against the program's report, for the four readings. All four points lie "
    "below the diagonal. Boxes along the diagonal mark where a report and the truth call for the same medicine. "
    "The clear and dense readings are inside boxes, and the faint and distinct ones are outside.",
    size=(6.4, 4.2),
)
def reports_against_truth(figure: Figure, reports: ArrayLike) -> None:
    axes = figure.subplots()
    edges = (0, 5 / 13, 5 / 7, 1)
    for d, name in enumerate(clinic.SHORT_DECISIONS if is_narrow(figure) else clinic.DECISIONS):
        low, high = edges[d : d + 2]
        axes.fill_between([low, high], low, high, color=DECISION_COLOURS[d], alpha=0.25, lw=0)
        axes.text(low + 0.01, high - 0.015, name, va="top", fontsize=9)
    _diagonal(axes, "reported probability of sickness", "fraction who are sick")
    truth = posterior(clinic.LIKELIHOOD, clinic.PRIOR)[:, 0]
    for name, report, sick in zip(clinic.READINGS, np.asarray(reports), truth, strict=True):
        axes.plot([report, report], [report, sick], ":", color=INK, lw=1)
        axes.plot(report, sick, "o", color=STATE_COLOURS[0], mec=INK)
        axes.annotate(name, (report, sick), (7, -1), textcoords="offset points")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(edges, ["0", "5/13", "5/7", "1"])
    axes.set(xlim=(0, 1.07), ylim=(0, 1.02), title="Outside the boxes, the report changes the medicine")


@picture(
    "Two reliability diagrams for the digit reader, with the number of cases beside each point. Before scaling, "
    "nearly all cases are in the top bin, where the reader claims almost 100% and is right about 92% of the time. "
    "After scaling, the cases spread over many bins, and the well-filled ones lie near the diagonal.",
    size=(8, 3.7),
)
def before_and_after(figure: Figure, before: FloatArray, after: FloatArray, states: ArrayLike) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, forecast, title in zip(panels, (before, after), ("As fitted", "Scaled"), strict=True):
        top, right = _favourite(forecast, states)
        _diagonal(axes, "top probability", "fraction right" if axes is panels[0] else "")
        reported, observed, cases = reliability(top, right)
        axes.scatter(reported, observed, 12 + 8 * np.sqrt(cases), color=STATE_COLOURS[1], zorder=3)
        for x, y, count in zip(reported, observed, cases, strict=True):
            offset = (0, 5 + count**0.25) if y > x - 0.02 else (0, -13 - count**0.25)
            axes.annotate(str(count), (x, y), offset, textcoords="offset points", ha="center")
        axes.set_title(f"{title}: calibration error {calibration_error(top, right):.3f}")
        if is_narrow(figure):
            axes.set(box_aspect=0.65, ylim=(-0.04, 1.19))


@explorer(
    "The expected score against the report, for a chosen belief. Under the Brier score and the log score, the curve "
    "is lowest exactly where the report equals the belief. Under the absolute error it is a straight line, lowest "
    "at a report of 0 or 1.",
    {"belief": Slider("belief p(sick)", steps(0.05, 0.95, 0.05), 0.7), "score": Choice("scored by", tuple(_SCORES))},
)
def score_a_report(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, sharey=True)
    reports = np.clip(np.linspace(0, 1, 201), 1e-9, 1 - 1e-9)
    (if_sick,) = left.plot([], [], color=STATE_COLOURS[0], label="if sick")
    (if_healthy,) = left.plot([], [], "--", color=STATE_COLOURS[1], label="if healthy")
    (expected,) = right.plot([], [], color=INK)
    honest = right.axvline(0.5, ymax=0.68 if is_narrow(figure) else 0.75, color=MUTED, ls=":", lw=1.5, label="belief")
    (lowest,) = right.plot([], [], "o", color=INK, mfc="white", mew=2, ms=8, label="best report")
    left.set(title="The score, once the state is known", ylabel="score (lower is better)")
    right.set(title="Its expected value, under the belief")
    for axes in (left, right):
        axes.set(xlim=(-0.03, 1.03), ylim=(0, 1.6), xlabel="reported probability of sickness")
        axes.legend(loc="upper center")

    def update(belief: float, score: str) -> list[Artist]:
        sick, healthy = _SCORES[score](1 - reports), _SCORES[score](reports)
        mean = belief * sick + (1 - belief) * healthy
        for line, values in ((if_sick, sick), (if_healthy, healthy), (expected, mean)):
            line.set_data(reports, values)
        best = mean <= mean.min() + 1e-12
        lowest.set_data(reports[best][::20], mean[best][::20])
        honest.set_xdata([belief, belief])
        best_report = "every report is as good" if best.all() else f"the best report is {reports[best][0]:.2f}"
        figure.set_label(f"{best_report}, with an expected score of {mean.min():.3f}")
        return [if_sick, if_healthy, expected, honest, lowest]

    return update


@explorer(
    "In the first plot, the digit reader's reliability diagram at the chosen temperature. In the second, the loss that "
    "the reader promises and the loss that it delivers, against temperature. Cold, it promises almost no loss and "
    "delivers much more. The delivered loss is least at middling temperatures, where the two curves are close.",
    {
        "temperature": Slider("temperature T", TEMPERATURES, 1),
        "cost": Slider("cost of a referral", REFERRAL_COSTS, 0.1),
    },
    size=(8, 3.6),
)
def turn_the_temperature(figure: Figure, logits: FloatArray, states: ArrayLike) -> Update:
    left, right = figure.subplots(1, 2)
    forecasts = [with_temperature(logits, temperature) for temperature in TEMPERATURES]
    diagrams = [reliability(*_favourite(forecast, states)) for forecast in forecasts]
    losses = {}
    for cost in REFERRAL_COSTS:
        loss = np.column_stack([zero_one_loss(logits.shape[1]), np.full(logits.shape[1], cost)])
        losses[cost] = (
            [partial_risks(forecast, loss).min(axis=1).mean() for forecast in forecasts],
            [average_loss(states, decide(forecast, loss), loss) for forecast in forecasts],
        )
    _diagonal(left, "top probability", "fraction right")
    left.set_title("Larger dots hold more cases")
    dots = left.scatter([], [], color=STATE_COLOURS[1], zorder=3)
    (promised,) = right.plot([], [], "--", color=DECISION_COLOURS[1], label="promised")
    (delivered,) = right.plot([], [], color=INK, label="delivered")
    (marks,) = right.plot([], [], "o:", color=INK, mfc="white", lw=1)
    right.set(xscale="log", xlim=(0.45, 55), ylim=(-0.005, 0.16), xlabel="temperature T", ylabel="mean loss per digit")
    right.set_xticks([0.5, 1, 2, 5, 10, 20, 50], ["0.5", "1", "2", "5", "10", "20", "50"])
    right.minorticks_off()
    right.set_title("Acting on the forecast")
    readouts = _legend_with_readouts(figure, right)

    def update(temperature: float, cost: float) -> list[Artist]:
        place = TEMPERATURES.index(temperature)
        reported, observed, cases = diagrams[place]
        dots.set_offsets(np.column_stack([reported, observed]))
        dots.set_sizes(6 + 9 * np.sqrt(cases))
        for line, readout, values in zip((promised, delivered), readouts, losses[cost], strict=True):
            line.set_data(TEMPERATURES, values)
            readout.set_text(f"{values[place]:.3f}")
        marks.set_data([temperature] * 2, [values[place] for values in losses[cost]])
        figure.set_label(named(("promised loss", "delivered loss"), readouts))
        return [dots, promised, delivered, marks, *readouts]

    return update


@explorer(
    "In the first plot, the curve that turns a report into the true posterior, with the clinic's four readings on it. "
    "In the second, risk against the true prior: a straight line for trusting the reports, and below it the concave "
    "curve for correcting them. The two touch where the true prior is the one used in training.",
    {
        "old": Slider("prior in training", steps(0.1, 0.9, 0.1), 0.5),
        "new": Slider("prior in use", (0.01, 0.02, *steps(0.05, 0.95, 0.05)), 0.2),
    },
)
def a_stale_prior(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    grid = (1 - np.cos(np.linspace(0, np.pi, 121))) / 2  # Dense at the ends, where the curves turn sharply.

    def risks(assumed: float, priors: ArrayLike) -> FloatArray:
        strategy = decide(posterior(clinic.LIKELIHOOD, [assumed, 1 - assumed]), clinic.LOSS)
        if_sick, if_healthy = (clinic.LIKELIHOOD * clinic.LOSS.T[strategy]).sum(axis=0)
        return if_healthy + (if_sick - if_healthy) * np.asarray(priors)

    _diagonal(left, "reported probability of sickness", "true posterior")
    left.set_title("The correction, and the four readings")
    (correction,) = left.plot([], [], color=STATE_COLOURS[0])
    (readings,) = left.plot([], [], "o", color="white", mec=INK, mew=1.5)
    (trusting,) = right.plot([], [], "--", color=DECISION_COLOURS[1], label="trusting")
    least = [risks(prior, prior) for prior in grid]
    right.fill_between(grid, least, color=FAINT, alpha=0.5, lw=0)
    right.plot(grid, least, color=INK, label="corrected")
    (marks,) = right.plot([], [], "o:", color=INK, mfc="white", lw=1)
    right.set(xlim=(-0.02, 1), ylim=(0, 8.5), xlabel="prior in use, p(sick)", ylabel="risk", title="The doctor's risk")
    readouts = _legend_with_readouts(figure, right)

    def update(old: float, new: float) -> list[Artist]:
        sick, healthy = grid * new / old, (1 - grid) * (1 - new) / (1 - old)
        correction.set_data(grid, sick / (sick + healthy))
        readings.set_data(*(posterior(clinic.LIKELIHOOD, [prior, 1 - prior])[:, 0] for prior in (old, new)))
        trusting.set_data([0, 1], risks(old, [0, 1]))
        values = [risks(old, new), risks(new, new)]
        marks.set_data([new, new], values)
        for readout, value in zip(readouts, values, strict=True):
            readout.set_text(f"{value:.2f}")
        figure.set_label(named(("risk of trusting", "risk of correcting"), readouts))
        return [correction, readings, trusting, marks, *readouts]

    return update
