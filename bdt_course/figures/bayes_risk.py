"""Chapter 1: the clinic's probabilities, the risks of its strategies, and the lower envelope."""

from itertools import product

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from bdt_course.data import clinic
from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, FAINT, HATCHES, INK, LINE_STYLES, MUTED, STATE_COLOURS
from bdt_course.theory.bayes import bayes_risk, decide, partial_risks, posterior, risk

_PLACES = np.arange(len(clinic.READINGS))


def _grouped_bars(axes: Axes, table: ArrayLike, names: tuple[str, ...], colours: tuple[str, ...]) -> list[BarContainer]:
    """One group of bars for each reading, with a bar for each column of the table."""
    width = 0.8 / len(names)
    axes.set_xticks(_PLACES, clinic.READINGS)
    axes.set_xlabel("reading x")
    return [
        axes.bar(
            _PLACES - 0.4 + (j + 0.5) * width,
            column,
            width,
            color=colours[j],
            hatch=HATCHES[j],
            ec="white",
            label=names[j],
        )
        for j, column in enumerate(np.transpose(table))
    ]


@picture(
    "Two bar charts over the four readings. By likelihood, a distinct shadow is four times as common among the "
    "sick. By joint probability the sick and the healthy are level there, because the healthy are four times "
    "as many."
)
def likelihood_and_joint(figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, table in ((left, clinic.LIKELIHOOD), (right, clinic.JOINT)):
        for bars in _grouped_bars(axes, table, clinic.STATES, STATE_COLOURS):
            axes.bar_label(bars, fmt="{:.3g}", fontsize=9, padding=2)
        if is_narrow(figure):
            axes.margins(x=0.01)
    left.set(title="Likelihood p(x | k): each state sums to 1", ylabel="probability", ylim=(0, 0.78))
    right.set(title="Joint p(x, k): all eight bars sum to 1")
    right.legend(title="state k")


@explorer(
    "The posterior probability of sickness against its prior, with one curve for each reading. Curves for "
    "distinct and dense shadows bulge above the diagonal, and those for clear and faint images sag below it. "
    "Bars give the four posteriors at the chosen prior.",
    {
        "prior": Slider(
            "prior p(sick)",
            (0.001, 0.002, 0.005, 0.01, *steps(0.02, 0.2, 0.02), *steps(0.25, 0.95, 0.05)),
            0.2,
        )
    },
)
def prior_to_posterior(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, sharey=True)
    priors = np.linspace(0, 1, 201)
    curves = np.array([posterior(clinic.LIKELIHOOD, [p, 1 - p])[:, 0] for p in priors]).T
    left.plot([0, 1], [0, 1], color=FAINT, lw=1)
    label_places = ((0.80, 0.12), (0.58, 0.41), (0.29, 0.56), (0.03, 0.84))
    for curve, name, style, place in zip(curves, clinic.READINGS, LINE_STYLES, label_places, strict=True):
        left.plot(priors, curve, style, color=STATE_COLOURS[0], lw=1.5)
        left.text(*place, name)
    left.set(xlim=(-0.02, 1), ylim=(0, 1.1), xlabel="prior p(sick)", ylabel="posterior p(sick | x)")
    left.set_title("Each reading bends the prior")
    right.set(xlabel="reading x", title="At the chosen prior (dotted)")
    bars = right.bar(clinic.READINGS, np.zeros(4), 0.6, color=STATE_COLOURS[0])
    labels = [
        right.text(place, 0, "", ha="center", va="bottom", bbox={"fc": "white", "ec": "none", "pad": 0.5})
        for place in _PLACES
    ]
    level = right.axhline(0, color=INK, ls=":", lw=1)
    (dots,) = left.plot([], [], "o:", color=INK, lw=1, ms=5)

    def update(prior: float) -> list[Artist]:
        sick = posterior(clinic.LIKELIHOOD, [prior, 1 - prior])[:, 0]
        dots.set_data(np.full(4, prior), sick)
        level.set_ydata([prior, prior])
        for bar, label, value in zip(bars, labels, sick, strict=True):
            bar.set_height(value)
            label.set(y=value + 0.015, text=f"{value:.3f}")
        figure.set_label("posterior p(sick | x) at " + named(clinic.READINGS, labels))
        return [dots, level, *bars, *labels]

    return update


@explorer(
    "In the first plot, the share of the risk that each decision would add at each reading, with arrows on the chosen "
    "ones. In the second, the risks of all 81 strategies in rising order, from 1.02 to 8.8, with the chosen strategy "
    "marked.",
    {
        reading: Choice(f"if the image is {reading}", clinic.DECISIONS, clinic.DECISIONS[start])
        for reading, start in zip(clinic.READINGS, (0, 2, 2, 2), strict=True)
    },
)
def edit_a_strategy(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(5, 4))
    shares = clinic.JOINT @ clinic.LOSS
    groups = _grouped_bars(left, shares, clinic.DECISIONS, DECISION_COLOURS)
    left.set(ylabel="share of the risk", ylim=(0, 6.4), title="Pick one bar at each reading")
    left.legend()
    risks = np.sort([risk(clinic.JOINT, clinic.LOSS, q) for q in product(range(3), repeat=4)])
    least = bayes_risk(clinic.JOINT, clinic.LOSS)
    right.plot(np.arange(1, 82), risks, ".", color=MUTED, ms=3)
    right.axhline(least, color=INK, ls="--", lw=1)
    right.text(81, least + 0.15, f"least risk {least:.2f}", ha="right")
    right.set(xlabel="strategies, best first", ylabel="risk", ylim=(0, 10), title="Their sum is the risk")
    (arrows,) = left.plot([], [], "v", color=INK, ms=8)
    (chosen,) = right.plot([], [], "o", color=INK, mfc="none", mew=2, ms=10)
    readout = right.text(0.04, 0.92, "", transform=right.transAxes)

    def update(**choices: str) -> list[Artist]:
        strategy = [clinic.DECISIONS.index(choices[reading]) for reading in clinic.READINGS]
        bars = [groups[d][x] for x, d in enumerate(strategy)]
        arrows.set_data([bar.get_center()[0] for bar in bars], [bar.get_height() + 0.3 for bar in bars])
        value = risk(clinic.JOINT, clinic.LOSS, strategy)
        rank = 1 + np.sum(risks < value - 1e-9)
        chosen.set_data([rank], [value])
        readout.set_text(f"risk {value:.2f}, rank {rank} of 81")
        return [arrows, chosen, readout]

    return update


@picture(
    "Partial risk against the posterior probability of sickness: a straight line for each decision, and a "
    "thick line along the lowest of them. No medicine is lowest up to 5/13, weak medicine from there to 5/7, "
    "and strong medicine beyond. The four readings are marked on the thick line.",
    size=(8, 3.8),
)
def lower_envelope(figure: Figure) -> None:
    axes = figure.subplots()
    sick = np.linspace(0, 1, 13 * 7 * 4 + 1)
    beliefs = np.column_stack([sick, 1 - sick])
    risks, best = partial_risks(beliefs, clinic.LOSS), decide(beliefs, clinic.LOSS)
    for d, name in enumerate(clinic.DECISIONS):
        axes.plot(sick, risks[:, d], LINE_STYLES[d + 1], color=DECISION_COLOURS[d], label=name)
        region = (best == d) | (np.roll(best, -1) == d) & (sick < 1)
        axes.fill_between(sick, risks.min(axis=1), where=region, color=DECISION_COLOURS[d], alpha=0.2, lw=0)
    axes.plot(sick, risks.min(axis=1), color=INK, lw=3, label="least partial risk")
    seen = posterior(clinic.LIKELIHOOD, clinic.PRIOR)
    points = zip(seen[:, 0], partial_risks(seen, clinic.LOSS).min(axis=1), strict=True)
    offsets = ((-6, 13), (-20, 6), (-18, -16), (-34, -10))
    if is_narrow(figure):
        offsets = ((8, 0), (7, -7), (-22, -16), (-34, -12))
    for name, point, offset in zip(clinic.READINGS, points, offsets, strict=True):
        axes.plot(*point, "o", color="white", mec=INK, mew=1.5, clip_on=False, zorder=3)
        axes.annotate(name, point, offset, textcoords="offset points")
    axes.set_xticks([0, 5 / 13, 5 / 7, 1], ["0", "5/13", "5/7", "1"])
    axes.set(xlim=(0, 1), ylim=(0, 10.3), xlabel="posterior p(sick | x)", ylabel="partial risk R(x, d)")
    movable_legend(axes, loc="upper center", ncols=2)
