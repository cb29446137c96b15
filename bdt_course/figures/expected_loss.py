"""Chapter 7: how a loss matrix moves the decision regions, in models and on data."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike
from scipy.special import logit, ndtr

from bdt_course.data import clinic, credit
from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import is_narrow, movable_legend, picture
from bdt_course.figures.style import DECISION_COLOURS, HATCHES, INK, LINE_STYLES, MARKERS, MUTED, STATE_COLOURS
from bdt_course.theory.bayes import optimal_decisions, partial_risks, posterior
from bdt_course.theory.inputs import FloatArray, IntArray
from bdt_course.theory.normal import normal_density
from bdt_course.theory.sweeps import best_threshold, threshold_sweep

_MISS = Slider("loss for a miss", (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000), 1)

# Each edit maps an amount to a factor and a term, which are broadcast over the doctor's table.
_EDITS = {
    "add to the sick row": lambda amount: (1, [[amount], [0]]),
    "add to the weak column": lambda amount: (1, [0, amount, 0]),
    "multiply everything": lambda amount: (amount, 0),
    "multiply the sick row": lambda amount: ([[amount], [1]], 0),
}


@picture(
    "Two maps of the plane, divided among three normal classes. When all errors cost 1, three straight boundaries "
    "meet between the means. When missing class 0 costs 20, its region swells until it nearly reaches the other two "
    "means, while the boundary between classes 1 and 2 stays on its line."
)
def regions(figure: Figure) -> None:
    means = np.array([[0, 1.7], [-1.5, -0.9], [1.5, -0.9]])
    across, up = np.meshgrid(np.linspace(-4, 4, 201), np.linspace(-3, 3, 151))
    points = np.column_stack([across.ravel(), up.ravel()])
    beliefs = posterior(np.exp(-((points[:, None] - means) ** 2).sum(axis=2) / 2), np.full(3, 1 / 3))
    titles = ("Every error costs 1", "Missing class 0 costs 20")
    for axes, miss, title in zip(figure.subplots(1, 2, sharey=True), (1, 20), titles, strict=True):
        risks = partial_risks(beliefs, (1 - np.eye(3)) * [[miss], [1], [1]]).T.reshape(3, *across.shape)
        for d, place in enumerate(((0, 2.4), (-1.7, -2.5), (1.7, -2.5))):
            lead = np.delete(risks, d, axis=0).min(axis=0) - risks[d]
            axes.contourf(across, up, lead, [0, 99], colors=[STATE_COLOURS[d]], alpha=0.3)
            axes.contour(across, up, lead, [0], colors=INK, linewidths=0.8)
            axes.plot(*means[d], MARKERS[d], color=STATE_COLOURS[d], mec=INK)
            axes.text(*place, f"decide {d}", ha="center")
        axes.set(title=title, xlabel="first measurement", aspect="equal")
    figure.axes[0].set_ylabel("second measurement")


@explorer(
    "In the first plot, the densities of a marker in normal patients and in those with cancer, and a cut between them. "
    "In the second, the percentage of cancers missed against the percentage of normal patients alarmed. As a miss gets "
    "dearer the cut moves left: misses dwindle, and false alarms grow to more than half.",
    {"miss": _MISS},
)
def moving_the_cut(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(5, 4))
    x = np.linspace(-3.5, 6.5, 201)
    for k, (name, mean) in enumerate((("cancer", 3), ("normal", 0))):
        left.plot(x, normal_density(x, mean), LINE_STYLES[k], color=STATE_COLOURS[k])
        left.text(mean + (2 if mean else -2), 0.3, name, ha="center")
    left.set(xlim=(-3.5, 6.5), ylim=(0, 0.45), xlabel="marker x", ylabel="density p(x | k)")
    left.set_title("Say cancer in the shaded region")
    right.plot(100 * ndtr(-x), 100 * ndtr(x - 3), color=MUTED)
    right.set(xlim=(-2, 60), ylim=(-1, 30), xlabel="false alarms (% of the normal)", ylabel="misses (% of the cancers)")
    right.set_title("What each cut trades")
    region = Rectangle((0, 0), 10, 0.45, color=STATE_COLOURS[0], alpha=0.15, lw=0)
    left.add_patch(region)
    line = left.axvline(0, color=INK, lw=1)
    (dot,) = right.plot([], [], "o", color=INK, mfc="none", mew=2, ms=10)
    readout = right.text(59, 28, "", ha="right", va="top")

    def update(miss: float) -> list[Artist]:
        cut = 1.5 + np.log(9 / miss) / 3
        region.set_x(cut)
        line.set_xdata([cut, cut])
        dot.set_data([100 * ndtr(-cut)], [100 * ndtr(cut - 3)])
        readout.set_text(f"misses {ndtr(cut - 3):.1%}\nfalse alarms {ndtr(-cut):.1%}")
        return [region, line, dot, readout]

    return update


@explorer(
    "The doctor's three partial risks against the probability of sickness, and her edited loss table. Dotted lines "
    "mark where the best medicine changed before the edit, and triangles where it changes now. They agree after adding "
    "to a row or multiplying everything by a positive number, and part after the other edits.",
    {"edit": Choice("edit", tuple(_EDITS), "multiply everything"), "amount": Slider("by", steps(-1, 3, 0.5), 1)},
)
def edit_the_loss(figure: Figure) -> Update:
    axes, side = figure.subplots(1, 2, width_ratios=(5, 2))
    sick = np.linspace(0.0005, 0.9995, 1000)
    beliefs = np.column_stack([sick, 1 - sick])
    lines = [
        axes.plot([], [], LINE_STYLES[d], color=DECISION_COLOURS[d], label=name)[0]
        for d, name in enumerate(clinic.DECISIONS)
    ]
    axes.vlines([5 / 13, 5 / 7], -11, 31, color=MUTED, ls=":", lw=1)
    axes.set_xticks([0, 5 / 13, 5 / 7, 1], ["0", "5/13", "5/7", "1"])
    axes.set(xlim=(0, 1), ylim=(-11, 31), xlabel="posterior p(sick | x)", ylabel="partial risk")
    movable_legend(axes, loc="upper left")
    side.set(title="The edited table", xlim=(0, 1), ylim=(0, 1))
    side.set_axis_off()
    rows = (0.86, 0.68, 0.5, 0.24, 0.06) if is_narrow(figure) else (0.9, 0.81, 0.72, 0.5, 0.4)
    if is_narrow(figure):
        side.set_box_aspect(0.38)
    columns = (0.49, 0.72, 1)
    for name, place in zip(clinic.SHORT_DECISIONS, columns, strict=True):
        side.text(place, rows[0], name, ha="right", fontsize=9)
    for name, height in zip(clinic.STATES, rows[1:], strict=False):
        side.text(0, height, name, fontsize=9)
    table = [side.text(place, height, "", ha="right", fontsize=9) for height in rows[1:3] for place in columns]
    side.text(0, rows[3], "Best, from left to right:")
    order = side.text(0, rows[4], "")
    (changes,) = axes.plot([], [], "^", color=INK, ms=8)

    def update(edit: str, amount: float) -> list[Artist]:
        factor, term = _EDITS[edit](amount)
        loss = clinic.LOSS * factor + term + 0.0
        for line, column in zip(lines, loss.T, strict=True):
            line.set_data([0, 1], column[::-1])
        best = optimal_decisions(beliefs, loss).argmax(axis=1)
        turns = np.flatnonzero(np.diff(best))
        changes.set_data(sick[turns] + 0.0005, (beliefs[turns] @ loss).min(axis=1) - 1.5)
        for entry, value in zip(table, loss.flat, strict=True):
            entry.set_text(f"{value:g}".replace("-", "−"))
        names = [clinic.SHORT_DECISIONS[d] for d in best[[0, *(turns + 1)]]]
        order.set_text(", ".join(names) if loss.any() else "all three tie")
        rows = named(clinic.STATES, ("{:g}, {:g} and {:g}".format(*row) for row in loss))
        places = " and ".join(f"{place:.3f}" for place in changes.get_xdata()) or "no point"
        figure.set_label(f"losses if {rows}; best, from left to right: {order.get_text()}; it changes at {places}")
        return [*lines, changes, *table, order]

    return update


@explorer(
    "In the first plot, each held-out sample at its posterior probability of malignancy, in a row for its true state, "
    "with the threshold as a vertical line. In the second, misses and false alarms against the loss for a miss: misses "
    "fall from 10 to 0 while false alarms rise from 3 to 94.",
    {"miss": _MISS},
)
def misses_and_alarms(figure: Figure, malignant: FloatArray, states: IntArray) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    log_odds = logit(np.clip(malignant, 1e-5, 1 - 1e-5))
    heights = 1 - states + np.random.default_rng(0).uniform(-0.3, 0.3, len(states))

    def errors(miss: float) -> tuple[int, int]:
        flagged = malignant >= 1 / (1 + miss)
        return np.sum(~flagged[states == 0]), np.sum(flagged[states == 1])

    counts = np.array([errors(miss) for miss in _MISS.values])
    for k, name in enumerate(("misses", "false alarms")):
        left.plot(log_odds[states == k], heights[states == k], MARKERS[k], color=STATE_COLOURS[k], ms=3, alpha=0.6)
        right.plot(_MISS.values, counts[:, k], LINE_STYLES[k], color=STATE_COLOURS[k], label=name)
    ticks = (0.0001, 0.01, 0.5, 0.99, 0.9999)
    left.set_xticks(logit(ticks), map(str, ticks))
    left.set_yticks([0, 1], ["benign", "malignant"], rotation=90, va="center")
    left.set(ylim=(-0.5, 1.75), xlabel="p(malignant | x), spaced by its log odds (ends piled up)")
    left.set_title("Say malignant to the right of the line")
    right.set(xscale="log", xlabel="loss for a miss", ylabel="held-out samples", title="The two kinds of error")
    right.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1000"])
    right.legend(loc="upper left")
    (line,) = left.plot([], [], color=INK, lw=1.2)
    (dots,) = right.plot([], [], "o", color=INK, mfc="none", mew=1.5, ms=8)
    readout = left.text(-11.5, 1.55, "")

    def update(miss: float) -> list[Artist]:
        line.set_data([-np.log(miss)] * 2, [-0.5, 1.45])
        dots.set_data([miss, miss], errors(miss))
        readout.set_text("misses {}, false alarms {}".format(*errors(miss)))
        return [line, dots, readout]

    return update


@picture(
    "The share of bad loans in twelve groups of applicants, with lines at 1/2 and 1/6. Three groups lie above 1/2, "
    "and eight above 1/6. Longer loans tend to be riskier, and account status A14 is below 1/6 at "
    "every duration."
)
def credit_groups(figure: Figure) -> None:
    axes = figure.subplots()
    bad = (credit.TRAIN[:, 0] / credit.TRAIN.sum(axis=1)).reshape(4, 3)
    for j, name in enumerate(credit.MONTHS):
        places = np.arange(4) + 0.27 * (j - 1)
        axes.bar(places, bad[:, j], 0.27, color=STATE_COLOURS[0], hatch=HATCHES[j], ec="white", label=name)
    for level, name in ((1 / 2, "1/2: likeliest class"), (1 / 6, "1/6: least loss")):
        axes.axhline(level, color=INK, ls="--", lw=1)
        axes.text(4.2, level + 0.012, name, ha="right")
    axes.set_xticks(range(4), credit.ACCOUNTS)
    axes.set(
        xlim=(-0.55, 4.2), ylim=(0, 0.78), xlabel="status of the current account", ylabel="p(bad | x), in training"
    )
    movable_legend(axes, title="duration in months", ncols=3, loc="upper right")


@picture(
    "Average loss against the threshold, as two staircases. On the training samples it falls almost to zero at the "
    "tuned threshold, near 0.25. On the held-out samples it is never below 0.2, and is above 0.3 at that threshold."
)
def two_sweeps(
    figure: Figure, train: tuple[FloatArray, IntArray], test: tuple[FloatArray, IntArray], loss: ArrayLike
) -> None:
    axes = figure.subplots()
    (_, miss), (alarm, _) = np.asarray(loss)
    tuned, _ = best_threshold(*train, loss, positive=0)
    for j, (name, cases) in enumerate((("training samples", train), ("held-out samples", test))):
        thresholds, misses, alarms = threshold_sweep(*cases, positive=0)
        averages = (miss * misses + alarm * alarms) / len(cases[0])
        axes.step(thresholds[1:], averages[1:], LINE_STYLES[j], where="post", color=(MUTED, INK)[j], label=name)
        axes.plot(tuned, averages[thresholds >= tuned][-1], "o", color=STATE_COLOURS[1], ms=7, clip_on=False, zorder=3)
    axes.axvline(alarm / (alarm + miss), color=STATE_COLOURS[0], ls=":", label="threshold of Theorem 7.3")
    axes.axvline(tuned, color=STATE_COLOURS[1], ls="-.", lw=1, label="tuned threshold")
    axes.set(xscale="log", xlim=(0.001, 1), ylim=(0, 1.2), xlabel="threshold on p(malignant | x)")
    axes.set_xticks([0.001, 0.01, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
    axes.set_ylabel("average loss")
    movable_legend(axes, loc="upper left")
