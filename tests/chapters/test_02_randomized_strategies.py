"""The numbers that Chapter 2 quotes, read from its prose, and its answers against a linear program."""

from itertools import permutations, product

import numpy as np
from pytest import approx
from scipy.optimize import linprog

import bdt_course as bdt
from bdt_course.data import clinic
from tests.chapter_tools import chapter, run_text
from tests.prose import chapter_text

ID = "02_randomized_strategies"
text = chapter_text(ID)
JOINT, LOSS = clinic.JOINT, clinic.LOSS
RISKS = {card: bdt.risk(JOINT, LOSS, card) for card in product(range(3), repeat=4)}
LEAST = min(RISKS.values())


def test_the_clinic():
    names, _ = run_text(ID)
    assert names["joint"] == approx(JOINT) and np.array_equal(names["loss"], LOSS)
    text.says("| sick | {} | {} | {} | | healthy | {} | {} | {} |", LOSS)
    text.says("the Bayes risk $R^* = {}", LEAST)


def test_probability_matching_at_the_clinic():
    names, _ = run_text(ID)
    matching = bdt.risk(JOINT, LOSS, names["matching"])
    text.says("Probability matching has risk {}, well above the Bayes risk of {}", matching, LEAST)
    text.says("the strong medicine has risk {}, against {}", RISKS[2, 2, 2, 2], matching)
    assert LOSS[names["k"], names["d"]].mean() == approx(matching, abs=0.02)
    assert names["bill"].sum() == approx(matching - LEAST)
    assert names["weights"].sum() == approx(1) and names["weights"] @ names["risks"] == approx(matching)


def test_mixtures_at_a_distinct_shadow():
    counts = 1000 * JOINT[2]
    text.says("follow {} patients with a distinct shadow, {} sick and {} healthy", counts.sum(), counts)
    total = counts @ LOSS @ [0.5, 0, 0.5]
    text.says("The average loss is {} / 120 = {}", total, total / counts.sum())
    risks = counts @ LOSS / counts.sum()
    text.says("the three partial risks are {}, {} and {}", risks)
    text.says("whose partial risk is {}", risks[1])
    mixture = text.numbers("treatments with probabilities {}, {} and {}")
    text.says(r"{} \cdot {} + {} \cdot {} + {} \cdot {} = {}", np.column_stack([mixture, risks]), risks @ mixture)


def test_the_ties_on_the_simplex():
    beliefs = [[s, 1 - s] for s in text.numbers("At {} and {} two decisions tie")]
    assert bdt.optimal_decisions(beliefs, LOSS).tolist() == [[True, True, False], [False, True, True]]


def test_the_cloud():
    text.says("the squares are the {} deterministic strategies", len(RISKS))
    text.says("the range from {} to {}", LEAST, max(RISKS.values()))
    even = np.full((4, 3), 1 / 3)
    text.says("a third of the time, whose risk is {}", np.mean(list(RISKS.values())))
    pull = text.number("Pulling by {} halves")
    pulled = pull * np.eye(3)[bdt.bayes_strategy(JOINT, LOSS)] + (1 - pull) * even
    assert bdt.risk(JOINT, LOSS, pulled) - LEAST == approx((bdt.risk(JOINT, LOSS, even) - LEAST) / 2)
    assert bdt.optimal_decisions(JOINT, LOSS).sum() == len(JOINT)


def test_guessing_one_of_two_states():
    wrong = 1 - np.eye(2)
    for coin in (0, 0.3, 1):
        text.says("Either guess has risk {}", bdt.risk([[0.5, 0.5]], wrong, [[coin, 1 - coin]]))
    s = text.number("At $s = {} these are")
    belief = [[s, 1 - s]]
    text.says("these are {} and {}", bdt.risk(belief, wrong, belief), bdt.bayes_risk(belief, wrong))
    left = text.number("on the left {} of the time")
    text.says("At a prior of {}, always point left, and lose {}", left, bdt.bayes_risk([[left, 1 - left]], wrong))
    worst = [max(wrong @ coin) for coin in ([1, 0], [0.5, 0.5])]
    text.says("guess has worst case {}, and a fair coin has worst case {}", worst)


def test_the_rationed_clinic():
    names, _ = run_text(ID)
    supply = text.number("for only {} of its patients")
    assert JOINT.sum(axis=1).min() > supply
    text.says("to {} of those patients, who are {} of all", supply / JOINT[3].sum(), JOINT[3].sum())
    assert bdt.bayes_strategy(JOINT, LOSS[:, :2]).tolist() == names["without_a_coin"]
    least = chapter(ID).exercises["rationed_risk"].right[0](JOINT, LOSS, supply)
    text.says("a supply of {} should give {}", supply, least)
    assert bdt.risk(JOINT, LOSS, names["with_a_coin"]) == approx(least)


def test_rationing_agrees_with_a_linear_program():
    exercise, rng = chapter(ID).exercises["rationed_risk"], np.random.default_rng(0)
    for recipe in exercise.recipes * 10:
        joint, loss, supply = recipe.generate(rng)
        doses = np.outer(joint.sum(axis=1), np.eye(loss.shape[1])[-1]).ravel()
        rows = np.repeat(np.eye(len(joint)), loss.shape[1], axis=1)
        least = linprog((joint @ loss).ravel(), [doses], [supply], rows, np.ones(len(joint))).fun
        assert exercise.right[0](joint, loss, supply) == approx(least)


def test_the_cheapest_trial_agrees_with_a_linear_program():
    exercise, rng = chapter(ID).exercises["trial_strategy"], np.random.default_rng(0)
    for recipe in exercise.recipes * 5:
        joint, loss, imbalance = recipe.generate(rng)
        rules = [d - imbalance * e for d, e in permutations(np.eye(loss.shape[1]), 2)]
        rows = [linprog(shares, rules, np.zeros(len(rules)), [np.ones(len(shares))], [1]).x for shares in joint @ loss]
        assert bdt.risk(joint, loss, exercise.right[0](joint, loss, imbalance)) == approx(bdt.risk(joint, loss, rows))
        assert exercise.rule(joint, loss, imbalance).fault(np.array(rows).tolist()) is None


def test_the_committee_agrees_with_a_search_of_all_changes():
    exercise, rng = chapter(ID).exercises["derandomize"], np.random.default_rng(0)
    for _ in range(20):
        joint, loss, strategy, changes = exercise.recipes[0].generate(rng)
        rows = [[coin, *np.eye(len(coin))[coin > 0]] for coin in strategy]
        allowed = [each for each in map(np.array, product(*rows)) if (each != strategy).any(axis=1).sum() <= changes]
        searched = np.einsum("xk,kd,nxd->n", joint, loss, allowed).min()
        assert exercise.right[0](joint, loss, strategy, changes) == approx(searched)
