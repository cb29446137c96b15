"""The numbers in the problem sheet of Chapter 6."""

from itertools import count, product

import numpy as np
from pytest import approx
from scipy.stats import binom, laplace, norm

import bdt_course as bdt
from tests.chapter_tools import run_text
from tests.prose import sheet_text

ID = "06_minimum_error"
text = sheet_text(ID)


def test_two_harvests():
    likelihood = np.reshape(text.numbers("are {}, {} and {}, and for class 1 they are {}, {} and {}."), (2, 3)).T
    old = bdt.map_decisions(likelihood / 2)
    text.says("The decisions are {}, {} and {}.", old)
    text.says("+ 0.1)/2 = {}$", bdt.bayes_error(likelihood / 2))
    prior = text.number("class 0 has prior {}.")
    joint = likelihood * [prior, 1 - prior]
    text.says("now $({}, {})$, $({}, {})$ and $({}, {})$", joint)
    text.says("sides, and the Bayes error is {}.", bdt.bayes_error(joint))
    text.says("strategy has error {}.", bdt.error_probability(joint, old))
    text.says("class 1, which has error {}.", bdt.error_probability(joint, [1, 1, 1]))
    text.says("ratios are {}, {} and {}.", np.divide(*likelihood.T))
    low, high = text.number(r"needs $p(0) \le {}$"), text.number(r"needs $p(0) \ge {}$")
    for p in (low - 1e-4, low + 1e-4, high - 1e-4, high + 1e-4):
        assert (bdt.bayes_error(likelihood * [p, 1 - p]) < min(p, 1 - p) - 1e-9) == (low < p < high)


def test_weighing_again():
    gap, sd = text.number("weights differ by {} g"), text.number("deviation of {} g")
    goal = text.number("readings bring the error below {}?")

    def error(variance):
        return bdt.gaussian_bayes_error([0, gap], [np.sqrt(variance)] * 2, [0.5, 0.5])

    readings = next(n for n in count(1) if error(sd**2 / n) < goal)
    text.says(r"\Phi({}) = {}$", norm.ppf(goal), goal)
    text.says("$n > {}$. So it takes {} readings", (2 * sd * norm.ppf(goal) / gap) ** 2, readings)
    half = sd**2 / 2
    text.says("average is ${} + {}/n$", half, half)
    text.says("the error is {}, against {} for a single one", error(half + half / readings), error(sd**2))
    text.says("and the error to {}.", error(half))


def test_evidence_with_a_ceiling():
    x = np.linspace(-30, 30, 60_001)
    likelihood = laplace.pdf(x[:, None], text.numbers(r"$\mu_0 = {}$ and $\mu_1 = {}$"))
    likelihood /= likelihood.sum(axis=0)
    beliefs = bdt.posterior(likelihood, [0.5, 0.5])[:, 0]
    text.says("lies between {} and {}. The boundary", beliefs.min(), beliefs.max())
    text.says("no posterior exceeds {},", beliefs.max())
    text.says("With equal priors the error is {}.", bdt.bayes_error(likelihood / 2))
    for p in (0.15, 0.7):
        assert bdt.bayes_error(likelihood * [p, 1 - p]) == approx(np.sqrt(p * (1 - p)) / np.e, abs=1e-5)


def test_the_inspector_who_slips():
    masses = np.array(text.numbers("have the probabilities {}, {} and {}, and at them"))
    s = np.array(text.numbers("posteriors of class 0 are {}, {} and {}."))
    joint = masses[:, None] * np.column_stack([s, 1 - s])
    slip, seen = text.number(r"Let $\eta = {}$."), text.number("inspector on {} of the objects")
    for rule in product((0, 1), repeat=3):
        disagreement = bdt.error_probability(joint @ [[1 - slip, slip], [slip, 1 - slip]], rule)
        assert disagreement == approx(slip + (1 - 2 * slip) * bdt.error_probability(joint, rule))
    text.says("gives $({} - {}) / {} = {}$", seen, slip, 1 - 2 * slip, (seen - slip) / (1 - 2 * slip))
    slip = text.number("labels class 0 wrongly with probability {},")
    labelled = joint @ [[1 - slip, slip], [0, 1]]
    text.says("that is {}, {} and {}.", labelled[:, 0] / masses)
    agreeable, best = bdt.map_decisions(labelled), bdt.map_decisions(joint)
    text.says("least decides {}, {} and {}.", agreeable)
    text.says(r"\cdot 0.1 = {}$", bdt.error_probability(joint, agreeable))
    text.says("has the Bayes error, {}.", bdt.bayes_error(joint))
    text.says("at the rate {}, and MAP at {}.", bdt.bayes_error(labelled), bdt.error_probability(labelled, best))


def test_the_new_contract():
    apples = run_text(ID)[0]["joint"]
    joint = apples @ [[1, 0], [0, 1], [0, 1]]
    text.says("| cider | {} | {} | {} | {} | | the rest | {} | {} | {} | {} |", 1000 * joint.T)
    press, market, charge = (text.number(phrase) for phrase in ("at {}p an apple. The", "pays {}p", "charge us {}p"))
    income = np.array([[press, -charge], [press, market]])
    regret = income.max(axis=1, keepdims=True) - income
    text.says("at the market costs {}p", regret[0, 1])
    text.says("at the press costs {}p", regret[1, 0])
    text.says("by at least {} to one", regret[0, 1] / regret[1, 0])
    plans = bdt.map_decisions(joint), np.sign(bdt.map_decisions(apples)), bdt.bayes_strategy(joint, -income)
    assert np.array_equal(plans, [[0, 1, 1, 1], [0, 1, 0, 1], [0, 0, 0, 1]])
    owner, foreman, best = (1000 * bdt.error_probability(joint, plan) for plan in plans)
    text.says("and makes {} mistakes. The foreman also sends the striped ones there, and makes {}.", owner, foreman)
    text.says("This plan makes {} mistakes", best)
    owner, foreman, best = (10 * bdt.risk(joint, regret, plan) for plan in plans)
    text.says("they cost £{}. The owner's mistakes cost £{}, and the foreman's £{}.", best, owner, foreman)


def looks(n):
    """The joint of the class and the number of looks that say 0."""
    c = text.number("For $c = {}$, find")
    return binom.pmf(np.arange(n + 1)[:, None], n, [c, 1 - c]) / 2


def test_the_second_look():
    errors = {n: bdt.bayes_error(looks(n)) for n in range(1, 13)}
    text.says("One look errs with probability {}.", errors[1])
    text.says("both wrong with probability {}, and disagree with probability {},", 2 * looks(2)[:2, 0])
    text.says("That makes {} again", errors[2])
    text.says(r"\cdot 0.2^2 = {}$", errors[3])
    assert [errors[n] for n in range(2, 13, 2)] == approx([errors[n] for n in range(1, 12, 2)])
    two, one = (looks(n).max(axis=1) / looks(n).sum(axis=1) for n in (2, 1))
    text.says("posterior is {} or {}, where after one it was {}.", two[:2], one[0])


def test_how_fast_the_floor_falls():
    coefficient = np.sqrt((2 * looks(1)).prod(axis=1)).sum()
    goal = text.number("ask for to bring the error below {}?")
    text.says(r"\cdot 0.2} = {}$", coefficient)
    text.says("first falls below {} at {} looks", goal, next(n for n in count(1) if coefficient**n / 2 < goal))
    errors = {n: bdt.bayes_error(looks(n)) for n in range(1, 20)}
    assert all(error <= coefficient**n / 2 for n, error in errors.items())
    text.says("gives {} for 11 looks and {} for 13", errors[11], errors[13])
    text.says("so {} looks are needed", min(n for n in errors if errors[n] < goal))
