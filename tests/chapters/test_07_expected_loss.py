"""The numbers that Chapter 7 quotes in its prose."""

import numpy as np
from pytest import approx
from scipy.stats import norm

import bdt_course as bdt
from bdt_course.data import clinic, credit
from bdt_course.figures import expected_loss as show
from tests.chapter_tools import chapter, run_text
from tests.prose import Prose, chapter_text

ID = "07_expected_loss"
text = chapter_text(ID)


def test_the_cancer_matrix():
    names, _ = run_text(ID)
    loss, first, second = names["loss"], names["first"], names["second"]
    text.says("| cancer | {} | {} | | normal | {} | {} |", loss)
    errors = 10_000 * np.array([[table[0, 1], table[1, 0]] for table in (first, second)])
    text.says("misses {} cancers and raises {} false alarms. The second misses {} and raises {}.", errors)
    text.says("makes {} mistakes and the second {}.", errors.sum(axis=1))
    text.says(r"= {} \qquad \text{and}", np.sum(loss * first))
    text.says(r"1500 \cdot 1}{10{,}000} = {}.", np.sum(loss * second))
    s = text.number("At $s = {}$ the partial risks")
    text.says("the partial risks are {} and {},", bdt.partial_risks([s, 1 - s], loss))
    t = text.number("from $s = {}$ upwards")
    for risk in bdt.partial_risks([t, 1 - t], loss):
        text.says("both partial risks are {}.", risk)


def test_the_marker():
    sd, *means = text.numbers("standard deviation {}, and its mean is {} with cancer and {} without")
    prior = 1 / text.number("one patient in {} has cancer")
    x = np.linspace(-6, 9, 150_001)
    beliefs = bdt.posterior(norm.pdf(x[:, None], means, sd), [prior, 1 - prior])
    cuts = np.array([x[bdt.decide(beliefs, [[0, miss], [1, 0]]).argmin()] for miss in (1, 10, 100, 1000)])
    misses, alarms = norm.cdf(cuts, means[0], sd), norm.sf(cuts, means[1], sd)
    text.says("misses {} of the cancers and alarms {} of", misses[0], alarms[0])
    text.says("About {} of the cancers are missed, and {} of", misses[3], alarms[3])
    for step in np.diff(cuts):
        text.says(r"(\log 10)/3 = {}$", -step)
    assert (np.diff(misses, 2) > 0).all() and (np.diff(alarms, 2) > 0).all()


def test_edits_to_the_doctors_table():
    text.says("| sick | {} | {} | {} | | healthy | {} | {} | {} |", clinic.LOSS)
    weak, strong = text.numbers("weak medicine at $s = {}$, and to the strong one at $s = {}$")
    sick = np.linspace(0.001, 0.999, 500)
    beliefs = np.column_stack([sick, 1 - sick])
    before = bdt.decide(beliefs, clinic.LOSS)
    assert np.array_equal(before, np.digitize(sick, [weak, strong]))
    to_row, to_column = text.numbers("add {} to the row of the sick, add {} to the column")
    assert np.array_equal(bdt.decide(beliefs, 2 * clinic.LOSS + [[to_row], [0]]), before)
    assert 1 not in bdt.decide(beliefs, clinic.LOSS + np.array([0, to_column, 0]))
    doubled = bdt.decide(beliefs, clinic.LOSS * [[2], [1]])
    assert sick[doubled == 1][0] < weak and sick[doubled == 2][0] < strong
    s = text.number("At $s = {}$, where the weak medicine was best")
    reversed_best = bdt.optimal_decisions([[1, 0], [0, 1], [s, 1 - s]], -clinic.LOSS)
    assert reversed_best.tolist() == [[True, False, False], [False, False, True], [True, False, True]]


def test_the_loans():
    names, _ = run_text(ID)
    text.says("gains {} on a good loan, loses {} on a bad one", names["utility"][1, 1], -names["utility"][0, 1])
    assert np.array_equal(names["regret"] / 100, credit.LOSS)
    miss, alarm = credit.LOSS[0, 1], credit.LOSS[1, 0]
    text.says("granting a bad loan costs {}, and refusing a good one costs {}.", miss, alarm)
    text.says("a bad loan passes {}.", alarm / (miss + alarm))
    losses = [bdt.risk(names["unseen"], credit.LOSS, rule) for rule in names["rules"].values()]
    mistakes = [bdt.risk(names["unseen"], 1 - np.eye(2), rule) for rule in names["rules"].values()]
    text.says("closing the bank would: {} against {}.", losses[2], losses[1])
    text.says("{} of the time against {},", mistakes[3], mistakes[2])
    assert np.argmin(mistakes) == 2 and losses[3] < min(losses[:2]) < losses[2]
    bad = names["group_posterior"][:, 0]
    Prose(show.credit_groups().alt).says(
        "{} groups lie above 1/2, and {} above", np.sum(bad > 1 / 2), np.sum(bad > 1 / 6)
    )
    assert bad[9:].max() < 1 / 6


def held_out_errors(threshold):
    names, _ = run_text(ID)
    flagged, states = names["test_scores"] >= threshold, names["test"].states
    return np.array([np.sum(~flagged[states == 0]), np.sum(flagged[states == 1])])


def test_the_breast_cancer_samples():
    names, _ = run_text(ID)
    malignant, states = names["test_scores"], names["test"].states
    explorer = show.misses_and_alarms(malignant, states)
    errors = {miss: held_out_errors(1 / (1 + miss)) for miss in explorer.controls["miss"].values}
    text.says("Of the {} held-out samples, {} are malignant", len(states), np.sum(states == 0))
    text.says("misses {} of them and raises {} false alarms", errors[1])
    cheap = text.number("with a loss of {} for a miss, 4 misses")
    text.says("The first {} cancers are cheap", errors[1][0] - errors[cheap][0])
    text.says("{} misses are left, for {} false alarms", errors[cheap])
    lowest = malignant[states == 0].min()
    needed = held_out_errors(lowest)[1]
    text.says("a probability of {}, and {} of the {} benign", lowest, needed, np.sum(states == 1))
    text.says("takes at least {} false alarms", needed)
    enough = min(miss for miss in errors if errors[miss][0] == 0)
    text.says("first gets there at a loss of {}, with {} false alarms", enough, errors[enough][1])
    dear = text.number("When a miss costs {}, the rule")
    least, alarm_all = errors[dear] @ [dear, 1] / len(states), np.mean(states == 1)
    text.says("averages {}, and raising every alarm {}.", least, alarm_all)
    text.says("would add $1000/284 = {}$", dear / len(states))
    assert least < alarm_all < least + dear / len(states)
    Prose(explorer.alt).says(
        "from {} to {} while false alarms rise from {} to {}", np.transpose([errors[1], errors[1000]])
    )


def test_the_tuned_threshold():
    names, _ = run_text(ID)
    miss, states = names["table"][0][1], names["test"].states
    text.says("training samples, with a loss of {} for a miss", miss)
    text.says("promise {}, and the held-out ones deliver {}.", names["promised"], names["delivered"])
    untuned = held_out_errors(1 / (1 + miss)) @ [miss, 1] / len(states)
    text.says("untuned threshold {} of Theorem 7.3 gave {},", 1 / (1 + miss), untuned)
    text.says("the price of {} miss.", (names["delivered"] - untuned) * len(states) / miss)
    assert names["tuned"] == names["train_scores"][names["train"].states == 0].min() == approx(0.25, abs=0.005)
    assert bdt.best_threshold(names["test_scores"], states, names["table"], positive=0).average_loss > 0.2


def test_the_sweep_by_hand():
    names, _ = run_text(ID)
    text.says("| score |" + " {} |" * 6, names["scores"])
    text.says("| state |" + " {} |" * 6, names["states"])
    costs = text.numbers("a loss of {} for a miss and {} for a false alarm")
    _, misses, alarms = bdt.threshold_sweep(names["scores"], names["states"], positive=0)
    totals = np.dot(costs, [misses, alarms])
    for name, row in (("misses", misses), ("false alarms", alarms), ("total loss", totals)):
        text.says(f"| {name} |" + " {} |" * 5, row)
    text.says("The least total is {}.", totals.min())


def test_the_surgeon():
    orders, declines = text.numbers("a probability of {}, and not at {},")
    text.says("between {} and {} times as bad", (1 - orders) / orders, (1 - declines) / declines)


def test_the_implied_loss_ends_where_the_experts_decisions_stop_being_optimal():
    exercise, rng = chapter(ID).exercises["implied_loss"], np.random.default_rng(0)
    for recipe in exercise.recipes * 20:
        posterior, decisions, loss, k, d = recipe.generate(rng)
        low, high = exercise.right[0](posterior, decisions, loss, k, d)
        for end in np.clip([low, high], -1e4, 1e4):
            for loss[k, d] in (end - 1e-3, end + 1e-3):
                fits = bdt.optimal_decisions(posterior, loss)[np.arange(len(decisions)), decisions].all()
                assert fits == (low <= loss[k, d] <= high)
