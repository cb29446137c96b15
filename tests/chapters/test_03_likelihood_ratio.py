"""The numbers that Chapter 3 quotes, read from its prose."""

from itertools import groupby, product

import numpy as np
from pytest import approx
from scipy.stats import expon, norm

import bdt_course as bdt
from bdt_course.data import clinic
from tests.chapter_tools import chapter, run_text
from tests.prose import chapter_text

ID = "03_likelihood_ratio"
text = chapter_text(ID)
PRIOR, LOSS = clinic.PRIOR, clinic.LOSS
RATIO = clinic.LIKELIHOOD[:, 0] / clinic.LIKELIHOOD[:, 1]


def thresholds(sick, loss=LOSS):
    return bdt.ratio_thresholds([sick, 1 - sick], loss)[0]


def test_the_tables_the_code_and_the_pictures_use_one_clinic():
    names, _ = run_text(ID)
    for name in ("likelihood", "prior", "loss"):
        assert names[name] == approx(getattr(clinic, name.upper()))
    for reading, row, ratio in zip(clinic.READINGS, clinic.LIKELIHOOD, RATIO, strict=True):
        text.says("| " + reading + " | {} | {} | {} |", row, ratio)
    text.says("| sick | {} | {} | {} | | healthy | {} | {} | {} |", LOSS)
    text.says("Ours has $p_0 = {} and $p_1 = {}", PRIOR)


def test_odds():
    odds, sick = PRIOR[0] / PRIOR[1], clinic.JOINT[3, 0] / clinic.JOINT[3].sum()
    text.says("A dense shadow is {} times as common", RATIO[3])
    text.says(r"them to {} \cdot {} = {}, which is a probability of {}", RATIO[3], odds, sick / (1 - sick), sick)
    text.says(r"have a ratio of {} \cdot {} = {}", RATIO[2], RATIO[2], RATIO[2] ** 2)


def test_the_doctors_lines():
    slope, intercept = PRIOR[:, None] * LOSS
    lines = r"\text{none: } {}\gamma, \qquad \text{weak: } {}\,\gamma + {}, \qquad \text{strong: } {}"
    text.says(lines, slope[:2], intercept[1:])
    text.says(
        r"has $\gamma = {}, which gives {}, {} and {}", RATIO[2], clinic.JOINT[2] @ LOSS / clinic.LIKELIHOOD[2, 1]
    )
    text.says(r"no medicine and strong medicine at $\gamma = {}", thresholds(PRIOR[0], LOSS[:, [0, 2]]))


def test_the_doctors_thresholds():
    low, high = thresholds(PRIOR[0])
    text.says("nothing below {}, the weak medicine from {} to {}, and the strong one above {}", low, low, high, high)
    for change, odds in zip(("no medicine to weak", "weak to strong"), thresholds(0.5), strict=True):
        text.says("| from " + change + " | {} | {} | $({})", odds / (1 + odds), odds, odds)
    rarer = text.number("its prior falls from 0.2 to {}")
    text.says("The thresholds rise, to {} and {}", thresholds(rarer))
    assert bdt.bayes_strategy(clinic.LIKELIHOOD * [rarer, 1 - rarer], LOSS)[3] == 1


def test_when_the_weak_medicine_drops_out():
    cost = text.number("the weak medicine costs {} in both states")
    assert np.isnan(bdt.ratio_intervals(PRIOR, [[10, cost, 0], [0, cost, 10]])[1]).all()
    harm = text.number(r"\text{weak}) = {} all three lines")
    for prior in ([0.05, 0.95], [0.1, 0.9], PRIOR, [0.8, 0.2]):
        low, high = bdt.ratio_intervals(prior, [[10, 2, 0], [0, harm, 10]])[1]
        assert low == approx(high)
        assert np.isnan(bdt.ratio_intervals(prior, [[10, 2, 0], [0, harm + 0.5, 10]])[1]).all()


def test_the_corollary_on_two_decisions_in_every_small_table():
    text.says(r"a = W(0, 1) - W(0, 0), \qquad b = W(1, 0) - W(1, 1)")
    above, below = text.numbers(r"the only best decision is {} for $\gamma > \theta$, and {} for")
    for entries in product(range(3), repeat=4):
        loss = np.reshape(entries, (2, 2))
        a, b = loss[0, 1] - loss[0, 0], loss[1, 0] - loss[1, 1]
        if a * b <= 0:
            assert bdt.optimal_decisions(np.eye(2), loss).all(axis=0).any()
            continue
        theta = PRIOR[1] * b / (PRIOR[0] * a)
        best = np.argmin(np.array([[1.01 * theta, 1], [0.99 * theta, 1]]) * PRIOR @ loss, axis=1)
        assert best.tolist() == ([above, below] if a > 0 else [below, above])
    treat_or_wait = LOSS[:, [2, 0]]
    text.says(r"a = b = {}, so at our clinic she treats when $\gamma > {}", LOSS[0, 0], thresholds(0.2, treat_or_wait))


def test_temperatures():
    sick, healthy = text.numbers(r"$\mu_0 = {} °C for the sick, $\mu_1 = {} °C")
    narrow = text.number(r"and $\sigma_1 = {} °C")

    def log_ratio(x, spread):
        return norm.logpdf(x, sick, spread) - norm.logpdf(x, healthy, narrow)

    def treatment(x, spread):
        return bdt.decide_from_log_ratio(log_ratio(x, spread), PRIOR, LOSS)

    x = np.linspace(34, 41, 701)
    slope, middle = text.numbers(r"\log \gamma(x) = {}\,(x - {})")
    assert log_ratio(x, narrow) == approx(slope * (x - middle))
    wide, cold = text.numbers("from 0.5 °C to {} °C. A patient has a temperature of {} °C")
    distances = (sick - cold) / wide, (healthy - cold) / narrow
    text.says("is {} standard deviations from the sick mean, but {} from", distances)
    text.says(r"among the healthy, with $\gamma = {}", np.exp(log_ratio(cold, wide)))
    pieces = [("none", "weak", "strong")[d] for d, _ in groupby(treatment(x, wide))]
    text.says("falls into {} pieces: " + ", ".join(pieces), len(pieces))
    tight, hot = text.numbers(r"try $\sigma_0 = {} °C. The parabola opens downwards, and a patient at {} °C")
    assert (treatment(cold, wide), treatment(hot, tight)) == (2, 0)


def test_floating_point():
    names, _ = run_text(ID)
    np.testing.assert_equal(names["at_infinity"], [np.inf, np.inf, np.nan])
    assert text.number("a positive number below about {}") == np.nextafter(0, 1)
    x = text.number("and observe $x = {}")
    assert not norm.pdf(x, [0, 1]).any() and names["log_likelihood"] == approx(norm.logpdf(x, [0, 1]))
    text.says("is an ordinary number, {}", norm.logpdf(x) - norm.logpdf(x, 1))
    count, factor = text.numbers("a product of {} factors of {}")
    assert factor**count == 0
    assert bdt.decide_from_log_ratio(names["log_ratios"], PRIOR, LOSS).tolist() == [1, 2, 0, 2]


def test_the_priors_that_explain_the_weak_medicine():
    odds = thresholds(0.5) / RATIO[2]
    priors = odds / (1 + odds)
    text.says("her prior odds lie between {} and {}", odds)
    text.says(r"her prior between {} \approx {} and {} \approx {}", np.repeat(priors, 2))
    weights = [clinic.LIKELIHOOD[2] * [sick, 1 - sick] for sick in priors]
    assert bdt.optimal_decisions(weights, LOSS).tolist() == [[True, True, False], [False, True, True]]


def test_the_times_to_act_agree_with_the_shares_on_a_grid():
    d = text.number(r"at which decision {} is strictly better")
    exercise, rng = chapter(ID).exercises["when_to_act"], np.random.default_rng(0)
    for recipe in exercise.recipes * 30:
        rates, prior, loss = recipe.generate(rng)
        low, high = exercise.right[0](rates, prior, loss)
        x = np.linspace(0.001, 20, 400) / rates.max()
        shares = expon.pdf(x[:, None], scale=1 / rates) * prior @ loss
        assert np.array_equal(shares[:, d] < shares[:, 1 - d], (low < x) & (x < high))


def test_the_implied_prior_ends_just_where_the_strategy_stops_being_best():
    exercise, rng = chapter(ID).exercises["implied_prior"], np.random.default_rng(0)
    for recipe in exercise.recipes * 20:
        likelihood, loss, strategy = recipe.generate(rng)
        low, high = exercise.right[0](likelihood, loss, strategy)
        priors = np.r_[np.arange(0.5, 100) / 100, low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9]
        priors = priors[(priors > 0) & (priors < 1) & ~np.isclose(priors, low, 0, 1e-12)]
        priors = priors[~np.isclose(priors, high, 0, 1e-12)]
        shares = np.column_stack([priors, 1 - priors])[:, None] * likelihood @ loss
        assert np.array_equal((shares.argmin(axis=2) == strategy).all(axis=1), (low < priors) & (priors < high))
