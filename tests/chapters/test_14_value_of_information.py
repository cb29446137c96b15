"""The numbers that Chapter 14 quotes, read from its prose and alt text, and its claims against brute force."""

from itertools import product

import numpy as np
from pytest import approx
from scipy.stats import binom

import bdt_course as bdt
from bdt_course.data.clinic import JOINT, LIKELIHOOD, LOSS, PRIOR
from bdt_course.figures.value_of_information import SWAB, SWAB_STEP, length_of_the_test, value_of_a_batch
from tests.chapter_tools import run_text
from tests.prose import Prose, chapter_text

ID = "14_value_of_information"
SICK = np.linspace(0, 1, 2003)
text = chapter_text(ID)


def value(likelihood, sick):
    return bdt.value_of_information(likelihood * [sick, 1 - sick], LOSS)


def symmetric(accuracy):
    return np.array([[1 - accuracy, accuracy], [accuracy, 1 - accuracy]])


def where_to_test(likelihood, price, left):
    """The ends of the ranges of beliefs at which going on is best."""
    choices = bdt.stopping_risks(likelihood, np.column_stack([SICK, 1 - SICK]), LOSS, price, left).argmin(axis=1)
    return SICK[np.flatnonzero(np.diff(choices == 3))] + 0.00025


def with_leads(lower, upper):
    return bdt.wald_performance(SWAB, lower * SWAB_STEP, upper * SWAB_STEP)


def test_the_value_of_the_x_ray():
    names, _ = run_text(ID)
    shares, least = names["shares"], names["shares"].min(axis=1)
    text.says("| sick | {} | {} | {} | | healthy | {} | {} | {} |", LOSS)
    text.says(r"0.2 \cdot 10 = {}, \qquad 0.2 \cdot 2 + 0.8 \cdot 5 = {}, \qquad 0.8 \cdot 10 = {}", PRIOR @ LOSS)
    text.says("That sum is {} + {} + {} + {} = {}", least, least.sum())
    text.says("lowers the risk by {} - {} = {}", min(PRIOR @ LOSS), least.sum(), value(LIKELIHOOD, PRIOR[0]))
    assert shares[:2, 0] == approx(least[:2])
    for x, phrase in ((2, "changes her mind and saves"), (3, "at a dense one she saves")):
        text.says(phrase + " {} - {} = {}", shares[x, 0], least[x], shares[x, 0] - least[x])
    text.says("deciding at once from {} to {}", min(PRIOR @ LOSS), least[2] / JOINT[2].sum())
    assert bdt.value_of_information(names["report"] @ JOINT, LOSS) < value(LIKELIHOOD, PRIOR[0]) / 2


def test_which_tests_are_worthless():
    sick, edge = text.number("At the prior {}, does the test's"), text.number(r"Up to an accuracy of {} \approx")
    assert value(symmetric(edge - 1e-6), sick) == 0 < value(symmetric(edge + 1e-6), sick)
    text.says("past the corner at {}", bdt.posterior(symmetric(edge), PRIOR)[1, 0])
    sick, accuracy = text.numbers("set the prior to {}, close to the corner: even an accuracy of {}")
    assert value(symmetric(accuracy), sick) > 0
    assert np.array_equal(run_text(ID)[0]["swab"], SWAB) and value(SWAB, PRIOR[0]) == 0
    text.says("positive for {} of the sick and negative for {} of the healthy", SWAB[1, 0], SWAB[0, 1])
    text.says("(0.14 + 0.24) = {}", bdt.posterior(SWAB, PRIOR)[1, 0])


def test_where_a_test_pays():
    peak = text.number("The peak is at {}")
    assert all(value(LIKELIHOOD, sick) < value(LIKELIHOOD, peak) for sick in SICK[::20])
    price = text.number("offer her the swab, at a price of {}")
    text.says("At a price of {} the X-ray pays for priors from {} to {}", price, where_to_test(LIKELIHOOD, price, 1))
    between = text.number("Between them, at a prior of {}")
    assert np.searchsorted(where_to_test(SWAB, price, 1), [5 / 13, between, 5 / 7]).tolist() == [1, 2, 3]
    price = text.number("At a price of {} the shortcut")
    text.says("the shortcut tests between about {} and {}", where_to_test(SWAB, price, 1))
    left = text.number("With {} swabs left, the range runs")
    text.says("the range runs from about {} to {}", where_to_test(SWAB, price, left))
    assert len(where_to_test(SWAB, *text.numbers("At a price of {}, with {} swab left"))) == 4


def test_batches_and_plans():
    sizes, price = np.arange(21), text.number("Let a swab cost $c = {}")
    joints = [binom.pmf(np.arange(size + 1)[:, None], size, SWAB[1]) * PRIOR for size in sizes]
    values = np.array([bdt.value_of_information(joint, LOSS) for joint in joints])
    totals, both = 2 - values + price * sizes, joints[2][2]
    text.says(r"0.7^2 = {} jointly with sickness, and $0.8 \cdot 0.3^2 = {}", both)
    text.says("the pair of swabs is worth {} - {} = {}", (both @ LOSS)[:2], values[2])
    text.says("gives a total of $2 - {} + {} = {}", values[2], 2 * price, totals[2])
    positive, two_left = SWAB[1] @ PRIOR, bdt.stopping_risks(SWAB, PRIOR, LOSS, price, 2).min()
    text.says("which happens with probability {}", positive)
    text.says("bill falls from {} to {}, and the total is {}", 2 * price, price * (1 + positive), two_left)
    text.says("With two swabs allowed we find {}", two_left)
    text.says("{} or {} swabs, has a total risk of {}", np.sort(np.argsort(totals)[:2]), totals.min())
    text.says("brings it down to {}", bdt.stopping_risks(SWAB, PRIOR, LOSS, price, 50).min())
    Prose(value_of_a_batch().alt).says("after {} swabs", sizes[values > price * sizes].max())


def test_overshoot():
    names, _ = run_text(ID)
    assert max(names["miss"], names["false_alarm"]) < text.number("Asked for errors of {}")
    targets = text.numbers("Asked for {} of misses and {} of false alarms")
    miss, _ = bdt.wald_performance(LIKELIHOOD, *bdt.wald_thresholds(*targets)).errors
    text.says("the X-rays miss {}", miss)
    assert targets[0] < miss <= targets[0] / (1 - targets[1])
    limit, upper, lower = text.numbers(r"both errors below {}, take $\theta_+ = {} and $\theta_- = {}")
    assert bdt.wald_performance(SWAB, np.log(lower), np.log(upper)).errors.max() < limit


def test_the_length_grows_at_most_linearly():
    for likelihood in (SWAB, LIKELIHOOD):
        steps = np.log(likelihood[:, 0] / likelihood[:, 1])
        drifts = steps @ likelihood
        assert drifts[1] < 0 < drifts[0]
        for upper in (0.5, 2, 5):
            assert bdt.wald_performance(likelihood, -4, upper).expected_tests[0] <= (upper + steps.max()) / drifts[0]


def test_walds_test_on_the_swab():
    two, four, eight = (with_leads(-lead, lead) for lead in (2, 4, 8))
    text.says("a lead of two either way, and is wrong about {} of the time", two.errors[0])
    text.says("falls to {} at a lead of four and to {} at eight", four.errors[0], eight.errors[0])
    text.says("goes from {} swabs to {} and then {}", [test.expected_tests[0] for test in (two, four, eight)])
    assert with_leads(-4, 2).errors[0] < two.errors[0] / 2 and with_leads(-2, 4).errors[0] > two.errors[0]
    text.says("(7/3)^4) = {}", four.errors[0])
    text.says("ends at $+4$ with probability {}", 1 - four.errors[0])
    text.says(r"[L_N] = {} steps and $\mathbb{E}[N] = 3.739 / 0.4 = {}", 4 - 8 * four.errors[0], four.expected_tests[0])
    batch = next(size for size in range(1, 41, 2) if binom.sf(size // 2, size, 0.3) <= four.errors[0])
    text.says("It takes {} swabs, {} as many", batch, batch / four.expected_tests[0])
    picture = length_of_the_test()
    stopped = [bar.get_height() for bar in picture.figure().axes[0].patches]
    Prose(picture.alt).says("bar is at {}", np.argmax(stopped) + 1)
    Prose(picture.alt).says("needs {} swabs, and {} of patients", batch, 1 - sum(stopped[:batch]))


def estimated_leads(sick, miss, false_alarm, price):
    drift, against = (SWAB[1, 0] - SWAB[0, 0]) * SWAB_STEP, (1 - sick) / sick
    return np.log([against * price / (miss * drift), against * false_alarm * drift / price]) / SWAB_STEP


def test_the_thresholds_from_the_price_and_the_losses():
    cost, price = text.numbers("with $a = b = {} and $c = {}")
    text.says("the estimates are {} and {} steps", estimated_leads(PRIOR[0], cost, cost, price))
    totals = run_text(ID)[0]["totals"]
    for leads in ((-1, 1), (-5, 2), (-3, 8)):
        errors, lengths = with_leads(*leads)
        assert totals[leads] == approx(PRIOR @ (cost * errors + price * lengths))
    best = min(totals, key=totals.get)
    text.says("The best thresholds are {} and {} steps, and the total risk is {}", best, totals[best])
    for loss in ([[0, cost], [cost, 0]], LOSS):
        assert bdt.stopping_risks(SWAB, PRIOR, loss, price, 150).min() == approx(totals[best])


def test_the_best_plan_is_walds_test_and_near_the_estimates():
    tests = {leads: with_leads(*leads) for leads in product(range(-12, 0), range(1, 13))}
    for sick, miss, false_alarm, price in ((0.5, 40, 5, 0.02), (0.3, 5, 20, 0.01), (0.8, 10, 10, 0.05)):
        prior = np.array([sick, 1 - sick])
        totals = {leads: prior @ (errors * [miss, false_alarm] + price * n) for leads, (errors, n) in tests.items()}
        best = min(totals, key=totals.get)
        assert totals[best] == approx(bdt.stopping_risks(SWAB, prior, [[0, miss], [false_alarm, 0]], price, 200).min())
        assert best == approx(estimated_leads(sick, miss, false_alarm, price), abs=1)
