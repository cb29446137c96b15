"""Chapter 9: three approaches, a mode that hardly matters, learning curves, sampled digits and novelties."""

from functools import cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import expit, ndtri

from bdt_course.figures.controls import Choice, Slider, steps
from bdt_course.figures.explorer import Update, explorer, named
from bdt_course.figures.picture import picture
from bdt_course.figures.style import FAINT, INK, LINE_STYLES, MARKERS, MUTED, STATE_COLOURS
from bdt_course.theory.generative import NormalModel, fit_normal_model, novelty_threshold
from bdt_course.theory.inputs import FloatArray, IntArray
from bdt_course.theory.normal import normal_density

MARKER_LEVELS = np.array([[3.0], [5], [7], [0], [0], [2], [4], [4]])
MARKER_STATES = np.array([0, 0, 0, 1, 1, 1, 1, 1])

_STATES = ("sick", "healthy")


def fit_logistic(points: FloatArray, states: IntArray, penalty: float) -> FloatArray:
    """Weights, then offset, of the log odds of state 0. Newton's method, far quicker here than a general solver."""
    design = np.column_stack([points, np.ones(len(points))])
    penalties = np.append(np.full(points.shape[1], penalty), 0)
    vector = np.zeros(design.shape[1])
    for _ in range(30):
        fitted = expit(design @ vector)
        curvature = (design.T * (fitted * (1 - fitted))) @ design + np.diag(penalties)
        step = np.linalg.solve(curvature, design.T @ ((states == 0) - fitted) - penalties * vector)
        vector += step
        if np.abs(step).max() < 1e-4:
            break
    return vector


@picture(
    "The same eight patients under three approaches. The generative model draws a bell curve for each state, "
    "crossing at a marker level of 4.01. The discriminative model draws one rising curve for the posterior. "
    "The discriminant function is a step from healthy to sick at 4.5.",
    size=(8, 3),
)
def three_approaches(figure: Figure) -> None:
    left, middle, right = figure.subplots(1, 3, sharex=True)
    xs = np.linspace(-3, 10, 261)
    joint = np.exp(fit_normal_model(MARKER_LEVELS, MARKER_STATES, "shared").log_joint(xs[:, None]))
    for k in range(2):
        left.plot(xs, joint[:, k], LINE_STYLES[k], color=STATE_COLOURS[k])
    weight, offset = fit_logistic(MARKER_LEVELS, MARKER_STATES, 0)
    middle.plot(xs, expit(weight * xs + offset), color=STATE_COLOURS[0])
    right.plot([-3, 4.5, 4.5, 10], [0, 0, 1, 1], color=INK)
    left.set(title="Generative", ylabel="joint density p(x, k)", ylim=(-0.03, 0.16), yticks=[0, 0.05, 0.1, 0.15])
    middle.set(title="Discriminative", ylabel="posterior p(sick | x)", ylim=(-0.2, 1.07), yticks=[0, 0.5, 1])
    right.set(title="Discriminant function", ylim=(-0.2, 1.07))
    right.set_yticks([0, 1], ["say\nhealthy", "say\nsick"])
    heights = np.array([0.04, 0.04, 0.04, 0.04, 0.1, 0.04, 0.04, 0.1])
    for axes, boundary in ((left, 3.5 + np.log(5 / 3)), (middle, -offset / weight), (right, 4.5)):
        axes.axvline(boundary, ymin=0.16, color=MUTED, ls=":", lw=1)
        axes.set(xlabel="marker level x", xticks=[0, 4, 8])
        for k, name in enumerate(_STATES):
            place = MARKER_LEVELS[k == MARKER_STATES], heights[k == MARKER_STATES]
            axes.plot(
                *place, MARKERS[k], color=STATE_COLOURS[k], ms=5, label=name, transform=axes.get_xaxis_transform()
            )
    right.legend(loc="center left", handletextpad=0, borderaxespad=0)


def hormone_counts(levels: ArrayLike, patients: float, place: float) -> FloatArray:
    """Patients per unit of level, indexed ``[k, x]``: 50 sick near 5, some more at ``place``, 100 healthy near 7."""
    sick = 50 * normal_density(levels, 5) + patients * normal_density(levels, place, 0.5)
    return np.array([sick, 100 * normal_density(levels, 7)])


def one_normal_each(patients: float, place: float) -> NormalModel:
    """What fitting a single normal density to each state would give, with unlimited data."""
    share = patients / (patients + 50)
    variance = share * 0.25 + (1 - share) + share * (1 - share) * (5 - place) ** 2
    prior = np.array([patients + 50, 100]) / (patients + 150)
    means, variances = np.array([share * place + (1 - share) * 5, 7]), np.array([variance, 1])
    return NormalModel(prior, means[:, None], variances[:, None, None])


@explorer(
    "In the first plot, the sick have two modes, and only the right one overlaps with the healthy. In the second, the "
    "posterior probability of sickness is almost the same with and without the left mode, while the posterior of a "
    "model with one normal density for each state is pulled away from both.",
    {
        "patients": Slider("patients in the left mode", steps(0, 100, 10), 50),
        "place": Slider("its centre", steps(1, 6, 0.25), 2),
    },
    size=(8, 3.7),
)
def the_left_mode(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    xs = np.linspace(0, 10, 201)
    plain = hormone_counts(xs, 0, 0)
    (sick,) = left.plot([], [], color=STATE_COLOURS[0], label="sick")
    left.plot(xs, plain[1], "--", color=STATE_COLOURS[1], label="healthy")
    left.set(xlim=(0, 10), ylim=(0, 102), xlabel="hormone level x", ylabel="patients per unit of x")
    figure.legend(loc="outside upper left")
    right.plot(xs, plain[0] / plain.sum(axis=0), color=FAINT, lw=7, label="without the left mode")
    (true,) = right.plot([], [], color=STATE_COLOURS[0], label="with it")
    (fitted,) = right.plot([], [], ":", color=INK, lw=1.5, label="one normal for each state")
    right.set(xlim=(0, 10), ylim=(-0.03, 1.04), xlabel="hormone level x", ylabel="posterior p(sick | x)")
    figure.legend(handles=right.lines, loc="outside upper right", ncols=2, columnspacing=1)
    readout = right.text(0.3, 0.05, "")

    def update(patients: float, place: float) -> list[Artist]:
        counts = hormone_counts(xs, patients, place)
        belief = counts[0] / counts.sum(axis=0)
        sick.set_data(xs, counts[0])
        true.set_data(xs, belief)
        fitted.set_data(xs, one_normal_each(patients, place).posterior(xs[:, None])[:, 0])
        readout.set_text(f"boundary at {np.interp(0.5, belief[:90:-1], xs[:90:-1]):.2f}")
        return [sick, true, fitted, readout]

    return update


SIZES = (16, 32, 64, 128, 256, 512, 1024)
LEARNERS = ("naive Bayes", "normal, separate covariances", "logistic regression")
FEATURES = ("4", "20")
CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.8)
BAYES_ERROR = 0.1


@cache
def learning_errors(features: int, correlation: float) -> FloatArray:
    """Mean true error, indexed ``[size, learner]``, for two normal states with one covariance matrix.

    Every pair of features has this correlation, and the means differ in half of the features.
    """
    rng = np.random.default_rng(0)
    covariance = (1 - correlation) * np.eye(features) + correlation
    shift = (np.arange(features) < features // 2).astype(float)
    shift *= -ndtri(BAYES_ERROR) / np.sqrt(shift @ np.linalg.solve(covariance, shift))
    truth = NormalModel([0.5, 0.5], [shift, -shift], [covariance] * 2)
    fresh, _ = truth.sample(1000, rng)
    # Charging each decision what it loses against the Bayes decision is far less noisy than counting mistakes.
    lead = truth.posterior(fresh) @ [1, -1]
    regrets = np.zeros((len(SIZES), len(LEARNERS)))
    factor = np.linalg.cholesky(covariance)
    for i, size in enumerate(SIZES):
        states, repeats = np.arange(size) % 2, max(4, 512 // size)
        for _ in range(repeats):
            points = truth.means[states] + rng.standard_normal((size, features)) @ factor.T
            models = [fit_normal_model(points, states, kind, ridge=0.01) for kind in ("diagonal", "separate")]
            vector = fit_logistic(points, states, 1)
            odds = [model.log_joint(fresh) @ [1, -1] for model in models] + [fresh @ vector[:-1] + vector[-1]]
            regrets[i] += (lead * np.array(odds) < 0) @ np.abs(lead) / (len(fresh) * repeats)
    return BAYES_ERROR + regrets


@explorer(
    "Error on new cases against the number of training cases, for three learners. With independent features "
    "naive Bayes and logistic regression soon approach the Bayes error of 0.1, and the model with separate "
    "covariances is far slower. With correlated features naive Bayes stalls, and the other two pass it.",
    {
        "features": Choice("number of features", FEATURES, "20"),
        "correlation": Slider("their correlation", CORRELATIONS, 0),
    },
)
def learning_curves(figure: Figure) -> Update:
    axes = figure.subplots()
    curves = [
        axes.semilogx([], [], LINE_STYLES[j], marker=MARKERS[j], color=colour, ms=5, label=LEARNERS[j])[0]
        for j, colour in enumerate((STATE_COLOURS[2], STATE_COLOURS[3], INK))
    ]
    axes.axhline(BAYES_ERROR, color=MUTED, ls=":", lw=1)
    axes.text(15, 0.075, "Bayes error")
    axes.set_xticks(SIZES, [str(size) for size in SIZES])
    axes.minorticks_off()
    axes.set(xlim=(14, 1150), ylim=(0.05, 0.47), xlabel="training cases m", ylabel="error on new cases")
    figure.legend(loc="outside upper center", ncols=3, handlelength=3.5)
    tables = {(n, c): learning_errors(int(n), c) for n in FEATURES for c in CORRELATIONS}

    def update(features: str, correlation: float) -> list[Artist]:
        for curve, errors in zip(curves, tables[features, correlation].T, strict=True):
            curve.set_data(SIZES, errors)
        first, last = (named(LEARNERS, map("{:.2f}".format, tables[features, correlation][m])) for m in (0, -1))
        figure.set_label(f"errors with {SIZES[0]} cases: {first}; with {SIZES[-1]}: {last}")
        return [*curves]

    return update


@picture(
    "Three rows of the digits 0 to 9 on an 8 by 8 grid: real ones, samples from a model with independent pixels, "
    "which are speckled, and samples from a model with full covariances, whose strokes hold together better.",
    size=(8, 3.3),
)
def sampled_digits(figure: Figure, images: FloatArray, states: IntArray, models: dict[str, NormalModel]) -> None:
    rows = {"real digits": (images, states)} | {
        f"drawn with {name}": model.sample(300, 1) for name, model in models.items()
    }
    for axes, (name, (points, digits)) in zip(figure.subplots(len(rows)), rows.items(), strict=True):
        tiles = [np.pad(points[digits == k][0].reshape(8, 8), ((0, 0), (0, 2))) for k in np.unique(digits)]
        axes.imshow(np.hstack(tiles), cmap="gray_r", vmin=0, vmax=16, interpolation="nearest")
        axes.set(title=name, xticks=[], yticks=[])
        axes.spines[:].set_visible(False)


@explorer(
    "Histograms of the log evidence of test images. Digits of the kinds that the model was fitted to lie to the "
    "right, and a digit that it has never seen lies mostly to the left. A movable threshold flags everything to "
    "its left, and the shares flagged of each kind are printed.",
    {"rate": Slider("false alarms allowed", (0.005, *steps(0.01, 0.3, 0.01)), 0.01)},
)
def flag_the_unfamiliar(figure: Figure, reference: FloatArray, familiar: FloatArray, novel: FloatArray) -> Update:
    axes = figure.subplots()
    edges = np.arange(-300, -89, 5)
    looks = (("familiar digits", STATE_COLOURS[1], "//"), ("the unseen digit", STATE_COLOURS[0], ""))
    for scores, (name, colour, hatch) in zip((familiar, novel), looks, strict=True):
        shares = np.histogram(scores, edges)[0] / len(scores)
        axes.stairs(shares, edges, fill=True, fc=(colour, 0.35), ec=colour, lw=1, hatch=hatch, label=name)
    axes.set(xlim=(-302, -90), xlabel="log evidence, log p(x)", ylabel="share of images")
    figure.legend(loc="outside upper right", ncols=2)
    line = axes.axvline(0, color=INK)
    readout = axes.text(0, 1.03, "", transform=axes.transAxes)

    def update(rate: float) -> list[Artist]:
        threshold = novelty_threshold(reference, rate)
        line.set_xdata([threshold] * 2)
        shares = np.mean(familiar < threshold), np.mean(novel < threshold)
        readout.set_text("flagged: {:.1%} of the familiar, {:.1%} of the unseen".format(*shares))
        return [line, readout]

    return update
