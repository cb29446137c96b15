"""The numbers that Chapter 5 quotes in its prose, and the claims that its marking rests on."""

from itertools import product

import numpy as np
from pytest import approx
from scipy.ndimage import label
from scipy.optimize import linprog
from scipy.stats import multivariate_normal, norm, poisson

import bdt_course as bdt
from bdt_course.figures import linear_classifiers as show
from tests.chapter_tools import chapter, run_text
from tests.prose import Prose, chapter_text

ID = "05_linear_classifiers"
text = chapter_text(ID)
GRID = np.stack(np.meshgrid(np.linspace(-9, 11, 201), np.linspace(-5, 5, 101)), axis=-1)


def test_the_coins():
    names, _ = run_text(ID)
    means, covariance = names["means"], names["covariance"]
    assert np.array_equal(means, show.COIN_MEANS) and np.array_equal(covariance, show.COIN_COVARIANCE)
    text.says("variance {}, and has mean {} for forged coins and mean {} for", covariance[0, 0], means[:, 0])
    text.says(r"\Sigma = \begin{pmatrix} {} & {} \\ {} & {} \end{pmatrix}", covariance)
    weights, offsets = bdt.linear_discriminants(means, covariance, [0.5, 0.5])
    text.says(r"= \begin{pmatrix} {} \\ {} \end{pmatrix}, \qquad w_0", weights[0] - weights[1])
    text.says(r"\\ 0 \end{pmatrix} = {}.", offsets[0] - offsets[1])
    alone = bdt.gaussian_bayes_error(means[:, 0], [np.sqrt(covariance[0, 0])] * 2, [0.5, 0.5])
    fine = np.stack(np.meshgrid(np.arange(-8, 10, 0.04), np.arange(-6, 6, 0.04)), axis=-1)
    both = np.minimum(*(multivariate_normal(mean, covariance).pdf(fine) for mean in means)).sum() * 0.04**2 / 2
    errors = [alone, both]
    text.says(r"raises $\Delta^2$ from {} to {}, and the error falls from {} to {}", 4 * norm.ppf(errors) ** 2, errors)
    titles = Prose(" ".join(axes.get_title("left") for axes in show.two_rules().figure().axes))
    titles.says("Mass alone: error {} Both measurements: error {}", errors)


def forged_region(size, degrees, prior):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    change = size * np.array([[cos, -sin], [sin, cos]])
    forged = multivariate_normal(show.COIN_MEANS[0], change @ show.COIN_COVARIANCE @ change.T).logpdf(GRID)
    genuine = multivariate_normal(show.COIN_MEANS[1], show.COIN_COVARIANCE).logpdf(GRID)
    return forged + np.log(prior) > genuine + np.log(1 - prior)


def test_the_bent_boundary_at_every_prior():
    controls = show.bend_the_boundary().controls
    size, turn = text.number("At size {} the region is"), text.number("is turned by {}°")
    assert size in controls["size"].values and turn in controls["turn"].values
    text.says("than the mint, at size {}?", size)
    pieces = {}
    for prior in controls["prior"].values:
        small, turned = forged_region(size, 0, prior), forged_region(1, turn, prior)
        assert label(small)[1] == 1 and small.sum() == small[1:-1, 1:-1].sum()
        pieces[prior] = label(turned)[1], label(~turned)[1]
    (rare,) = (prior for prior in pieces if pieces[prior] == (2, 1))
    common = [prior for prior in pieces if pieces[prior] == (1, 2)]
    assert [rare, *common] == list(pieces)
    text.says("At {}°, the genuine coins' region is the split one if the prior is {} or more", turn, common[0])
    text.says("the shaded region if it is {}.", rare)


def test_the_bits():
    names, _ = run_text(ID)
    rates = np.reshape(text.numbers("| forged | {} | {} | | genuine | {} | {} |"), (2, 2))
    neither, magnetic, smooth = (np.divide(*np.where(x, rates, 1 - rates).prod(axis=1)) for x in np.eye(3, 2, -1))
    text.says(r"\frac{1 - 0.5}{1 - 0.1} = {}.", magnetic)
    constants = [magnetic / neither, smooth / neither, neither]
    text.says(r"weights are $\log {}$ and $\log {}$, and the offset is $\log ({})$", constants)
    assert np.exp([*names["w"], names["w0"]]) == approx(constants)


def test_the_lifts():
    points, signs = show.ringed_coins()
    slope, height = text.numbers("Slope {} and height {} give")
    text.says(r"give the circle with centre $({}, 0)$ and radius $\sqrt {}$", slope / 2, height + slope**2 / 4)
    lifted = np.column_stack([points, (points**2).sum(axis=1)])
    assert np.array_equal(np.sign(lifted @ [-slope, 0, 1] - height), signs)
    text.says("with weights $({}, {}, {})$ and offset {}.", -slope, 0, 1, -height)
    assert bdt.separating_hyperplane(points, signs) is None
    pixels = text.number("An image of {} pixels")
    text.says("a vector of {} features", bdt.quadratic_lift(np.zeros((1, pixels))).size)


def test_the_perceptron_by_hand():
    forged, genuine = text.numbers("a forged coin at $x = {}$ and a genuine one at $x = {}$")
    points, signs = [[forged], [genuine]], [1, -1]
    run, bound = bdt.perceptron(points, signs), bdt.perceptron_bound(points, signs)
    text.says("refuse a coin when ${}x - {} > 0$", run.weights, -run.offset)
    text.says("The theorem allows {} corrections, and we needed {}.", bound, len(run.corrected))
    text.says("In our example $r^2 = {}$", forged**2 + 1)
    text.says(r"\rho = 1 / \sqrt 2 = {}$", np.sqrt((forged**2 + 1) / bound))
    text.says("$x = {}$, is at distance {} from both", (forged + genuine) / 2, (forged - genuine) / 2)


def test_the_perceptron_explorer():
    points, signs = show.lesson()
    signed = signs[:, None] * np.column_stack([points, np.ones(len(points))])
    vectors = signed[bdt.perceptron(points, signs).corrected].cumsum(axis=0)
    wrong = (vectors @ signed.T <= 0).sum(axis=1)
    assert np.diff(wrong).max() > 0
    text.says("it is {} just before correction {} brings it to {}.", wrong[-2], len(wrong), wrong[-1])
    text.says("before they meet at {}.", bdt.perceptron_bound(points, signs))
    scores = signed @ vectors[-1]
    narrow, wide = sorted(scores[signs == sign].min() for sign in (1, -1))
    assert wide > 2 * narrow


def vc_bound(cases, capacity, delta):
    return np.sqrt(32 / cases * (capacity * np.log(cases + 1) + np.log(8 / delta)))


def test_the_bound_is_cautious():
    delta, goal = text.numbers(
        r"with $\delta = {}$, they ask for more than half a million coins before $\varepsilon$ falls to {}."
    )
    assert vc_bound(500_000, 3, delta) > goal > vc_bound(600_000, 3, delta)
    phrase = r"with $\delta = {}$, its $\varepsilon$ is still {} at {} cases and {} at {}."
    delta, _, few, _, many = text.numbers(phrase)
    text.says(phrase, delta, vc_bound(few, 2, delta), few, vc_bound(many, 2, delta), many)


def test_what_capacity_buys():
    names, _ = run_text(ID)
    model = [0, 0], text.numbers("State 0 is $N(0, {}^2)$ and state 1 is $N(0, {})$"), [0.5, 0.5]
    boundaries, decisions = bdt.gaussian_regions(*model, bdt.zero_one_loss(2))
    assert decisions.tolist() == [0, 1, 0]
    text.says("where $|x| > {}$", boundaries[1])
    limits = [bdt.gaussian_risk(*model, bdt.zero_one_loss(2), boundaries[:1], [0, 1]), bdt.gaussian_bayes_error(*model)]
    assert [names["one_tail"].min(), names["both_tails"]] == approx(limits)
    Prose(chapter(ID).written_questions["capacity"].model_answer).says(
        "tends to {}, and the Bayes error is {}.", limits
    )
    few, many = show.narrow_and_wide_curves([text.number("with {} cases the training error flatters"), 10_000])
    assert approx(np.array([limits, limits]), abs=0.006) == many.T
    assert np.ptp(few[1]) > np.ptp(few[0])


def test_the_shattering_explorer_finds_every_line_that_exists():
    """One labelling fails, two if three points are in a row, and four if two points coincide."""
    for fourth in product(*(control.values for control in show.shatter_four_points().controls.values())):
        points = np.vstack([show.TRIANGLE, fourth])
        rows = np.column_stack([points, np.ones(4)])
        in_line = sum(abs(np.linalg.det(np.delete(rows, j, axis=0))) < 1e-9 for j in range(4))
        assert sum(show.widest_line(points, signs) is None for signs in show.LABELLINGS) == 2**in_line


def test_the_scratch_rule_is_the_log_ratio_of_the_counts_behind_the_features():
    def features(counts):
        return [sum(counts[grade:]) for grade in range(len(counts))]

    example = text.numbers("so that $c = ({}, {}, {})$")
    text.says("arrives as $x = ({}, {}, {})$", features(example))
    exercise, rng = chapter(ID).exercises["count_rule"], np.random.default_rng(0)
    for recipe in exercise.recipes * 5:
        rates, prior, loss = recipe.generate(rng)
        weights, offset = exercise.right[0](rates, prior, loss)
        counts = rng.poisson(rates[0])
        stakes = poisson.pmf(counts, rates).prod(axis=1) * prior * np.ptp(loss, axis=1)
        assert weights @ features(counts) + offset == approx(np.log(stakes[0] / stakes[1]))


def test_the_lifted_score_is_positive_just_inside_the_ellipse():
    exercise, rng = chapter(ID).exercises["ellipse_weights"], np.random.default_rng(0)
    for recipe in exercise.recipes * 5:
        a, b, length = recipe.generate(rng)
        *weights, offset = exercise.right[0](a, b, length)
        points = rng.normal((a + b) / 2, length / 3, size=(500, len(a)))
        inside = np.linalg.norm(points - a, axis=1) + np.linalg.norm(points - b, axis=1) < length
        assert inside.any() and np.array_equal(bdt.quadratic_lift(points) @ weights + offset > 0, inside)


def test_exactly_the_labellings_that_no_ball_gives_are_accepted():
    question = chapter(ID).exercises["impossible_signs"].sketch(np.random.default_rng(0))
    for case in question.families[0].cases[:3] + question.families[2].cases[:3]:
        (points,) = case.arguments
        lifted = np.column_stack([points, np.ones(len(points)), -np.sum(points**2, axis=1)])
        bounds = [(None, None)] * (lifted.shape[1] - 1) + [(1, None)]
        for signs in map(np.array, product([1, -1], repeat=len(points))):
            ball = linprog(0 * lifted[0], -signs[:, None] * lifted, -np.ones(len(points)), bounds=bounds)
            assert (case.expected.fault(signs.tolist()) is None) == (not ball.success)
