"""The numbers in the solutions of Chapter 16's problems, found by search where the sheet uses algebra."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq, minimize_scalar

import bdt_course as bdt
from tests.prose import sheet_text

text = sheet_text("16_choosing_the_loss")


def best_fraction(worth):
    return minimize_scalar(lambda f: -worth(f), bounds=(0, 1), options={"xatol": 1e-9}).x


def test_the_right_order_is_not_enough():
    utility = np.array([1, text.number("a gamble that is on time with probability {},"), 0])
    a, b = text.number("A is on time with probability {},"), text.number("B is on time with probability {},")
    airlines = np.array([[a, 0, 1 - a], [b, 1 - b, 0]])
    text.says("A has expected utility {}, and B has {}.", airlines @ utility)
    text.says("The delay has loss {}.", np.interp(utility[1], [0, 1], [text.number("and {} for the next day"), 0]))
    text.says("The squares are {}, {} and {}. Now A still has {}, and B has {},", utility**2, airlines @ utility**2)


def test_rich_enough_to_play():
    prizes = np.array(text.numbers("wins you {} or loses you {}.")) * [1, -1]
    text.says("accept above $w = {}$", brentq(lambda w: stats.gmean(w + prizes) - w, 41, 1000))
    text.says("mean $w + {}$ and standard deviation {}.", prizes.mean(), prizes.std())
    text.says("when $w > {}$", brentq(lambda w: prizes.var() / (2 * (w + prizes.mean())) - prizes.mean(), 41, 1000))
    wealth = text.number("At $w = {}$ you may")
    fraction = best_fraction(lambda f: stats.gmean(wealth + f * prizes))
    assert fraction == pytest.approx(text.number("vanishes at $f = {}$"), abs=1e-5)
    text.says("equivalent is then {}.", stats.gmean(wealth + fraction * prizes))


def test_when_wealth_drops_out():
    tau, stake = text.numbers(r"With $\tau = {}$, a fair coin loses her {}")

    def worth(amounts, chances):
        return brentq(lambda sure: np.exp(-sure / tau) - chances @ np.exp(-amounts / tau), -1000, 1000)

    wins = np.arange(101)
    once = worth(np.array([-10, 11]), np.array([0.5, 0.5]))
    assert worth(21 * wins - 1000, stats.binom.pmf(wins, 100, 0.5)) == pytest.approx(100 * once)
    text.says("e^{{}} = {}$, and the winning", stake / tau, -np.exp(stake / tau) / 2)
    text.says(r"\log 2 = {}$", brentq(lambda loss: worth(np.array([-loss, 1e6]), np.array([0.5, 0.5])), 1, 200))


def test_averaging_over_a_doubtful_loss():
    s, retainer, alarm = text.numbers("with probability {}, and a retainer of {}. A false alarm costs {}.")
    misses = text.numbers("a miss is {} if an old dyke is sound, and {} if")
    sound = text.number("sound with probability {},")
    loss = np.array([[0, misses[0], retainer], [0, misses[1], retainer], [alarm, 0, retainer], [alarm, 0, retainer]])
    belief = np.outer([s, 1 - s], [sound, 1 - sound]).ravel()
    text.says("The mean of $a$ is {}.", np.dot([sound, 1 - sound], misses))
    text.says("have partial risks {}, {} and {},", belief @ loss)
    text.says("has partial risk {} and is best. With an unsound one it has {},", s * np.array(misses))
    inspected = bdt.bayes_risk(belief * [[1, 0, 1, 0], [0, 1, 0, 1]], loss)
    text.says("down to {}, and is worth {}.", inspected, min(belief @ loss) - inspected)
    warm, ordinary = text.number("it is 160 with probability {}."), text.number("in ordinary years it is {}.")
    belief = np.array([s * (1 - warm), s * warm, (1 - s) * (1 - ordinary), (1 - s) * ordinary])
    assert belief[1] + belief[3] == pytest.approx(1 - sound)
    text.says("when the mean of $a$ is {}. Doing nothing then has partial risk {},", belief @ loss[:, 1] / [s, 1])
    assert bdt.decide(belief, loss) == 2


def test_the_freezer():
    failures, alarms = text.numbers("has {} failures in about {} alarms")
    loss = np.reshape(text.numbers("| failure | {} | {} | {} | | false alarm | {} | {} | {} |"), (2, 3))
    belief = np.array([failures, alarms - failures]) / alarms
    text.says("so take $s = {}$", belief[0])
    text.says("The partial risks are {}, {} and {}.", belief @ loss)
    low, high = stats.binomtest(failures, alarms).proportion_ci()
    text.says("runs from {} to {}.", low, high)
    risks = [low, 1 - low] @ loss
    text.says("ignoring has partial risk {} and is the worst", risks[1])
    assert risks.argmax() == 1
    text.says("less than about {} drives", risks[2] / low)
    overlooked = loss[0, 1] + loss[1, 2] - loss[0, 2]
    text.says(r"asking costs ${}\, s \beta$ more", overlooked)
    text.says(
        r"once $\beta$ passes {}.", brentq(lambda beta: belief @ loss[:, 2] + belief[0] * beta * overlooked - 1, 0, 1)
    )


def test_why_the_farmer_insured_only_half():
    w, h, p, premium = text.numbers("$w = {}$, $h = {}$, $p = {}$ and $P = {}$")

    def worth(f, premium=premium, power=0.5):
        return stats.pmean([w - h + f * (h - premium), w - f * premium], power, weights=[p, 1 - p])

    best = best_fraction(worth)
    text.says("the best fraction is {}.", best)
    text.says("is {}, against {} for half cover and {} for full", worth(best), worth(0.5), worth(1))
    for power in (0.5, -1, -8):
        assert best_fraction(lambda f, power=power: worth(f, p * h, power)) == pytest.approx(1, abs=1e-4)
        assert best_fraction(lambda f, power=power: worth(f, premium, power)) < 0.99


def test_wrong_by_a_factor():
    b, *ends = text.numbers("knows that $b = {}$, and that $a$ is from {} to {}.")
    s = (np.arange(20_000) + 0.5) / 20_000

    def ours_and_least(a, used):
        return np.where(used * s > b * (1 - s), b * (1 - s), a * s), np.minimum(b * (1 - s), a * s)

    def guarantee(used):
        return max(np.divide(*ours_and_least(a, used)).max() for a in ends)

    best = min(range(20, 200, 5), key=guarantee)
    text.says(r"geometric mean $\hat a = {}$, which guarantees a factor of {}.", best, guarantee(best))
    text.says("The midpoint, {}, guarantees only {}.", np.mean(ends), guarantee(np.mean(ends)))
    text.says(r"Our threshold is $\hat t = {}$", s[best * s > b * (1 - s)][0])
    for a, phrase in zip(ends, ("$a = {}$ the two areas are {} and {},", "$a = {}$ they are {} and {}."), strict=True):
        ours, least = np.mean(ours_and_least(a, best), axis=1)
        text.says(phrase, a, least, ours - least)
        text.says("Either way the ratio is {}.", ours / least)
