"""Chapter 15: answers, cases, known mistakes, the rubric and worked solutions."""

from fractions import Fraction
from itertools import count
from math import erfc, exp, floor, lgamma, sqrt

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, Condition
from bdt_course.exercises.form import DISTRIBUTION, NOT_NEGATIVE, PROBABILITY, Form
from bdt_course.exercises.generators import random_distribution
from bdt_course.exercises.worked import fill

chapter = Chapter("15_uncertain_probabilities")

# Exercise 15.1

exercise = chapter.by_hand(
    "parting",
    parts={"plug_in": 1, "predictive": 1, "excess": 1},
    forms={
        "plug_in": Form(low="failures", whole=True),
        "predictive": Form(low="failures", whole=True),
        "excess": NOT_NEGATIVE,
    },
)

exercise.self_check(
    plug_in=(
        "Try your length and the one before it: the decision should change between them. The length counts the "
        "failures too."
    ),
    predictive="Try your length and the one before it. Does the prior add to both the failures and the flights?",
    excess=(
        "Both partial risks are judged by the predictive, at the length `plug_in`. At the length `predictive` the "
        "difference would be negative."
    ),
)

chapter.worked(
    "parting",
    minutes=10,
    idea=r"""
    Both strategies compare a probability of failure with the same threshold, the premium divided by the value. They
    differ only in the probability: $c/m$ for one, and $(c + u)/(m + u + v)$ for the other. The count $c$ stays fixed
    while $m$ grows, so each inequality can be solved for $m$. A partial risk always uses the predictive, whichever
    strategy made the decision.
    """,
)


@exercise.numbers
def parting_numbers(rng):
    while True:
        # With one failure, counting only the successes would look like rounding down.
        failures, u, v = (int(number) for number in rng.integers([2, 1, 2], [5, 5, 8]))
        value, premium = int(rng.choice([80, 120, 150, 200, 250])), int(rng.integers(7, 26))
        first, second = Fraction(failures * value, premium), Fraction((failures + u) * value, premium) - u - v
        no_ties = first.denominator > 1 and second.denominator > 1
        # Below 80 flights, an answer that is off by one is off by more than the tolerance.
        # With u equal to the failures, leaving either out of the length gives the same excess.
        if no_ties and first + 3 < second < 80 and u != failures:
            return {"failures": failures, "u": u, "v": v, "value": value, "premium": premium}


@exercise.answer
def by_solving(failures, u, v, value, premium):
    plug_in = floor(failures * value / premium) + 1
    return {
        "plug_in": plug_in,
        "predictive": floor((failures + u) * value / premium - u - v) + 1,
        "excess": value * (failures + u) / (plug_in + u + v) - premium,
    }


@exercise.answer
def flight_by_flight(failures, u, v, value, premium):
    def excess(m):
        insured, uninsured = bdt.beta_predictive(u + failures, v + m - failures, 1) @ [[premium, 0], [premium, value]]
        return uninsured - insured

    plug_in = next(m for m in count(failures) if failures / m * value < premium)
    predictive = next(m for m in count(failures) if excess(m) < 0)
    return {"plug_in": plug_in, "predictive": predictive, "excess": excess(plug_in)}


@exercise.working
def parting_working(failures, u, v, value, premium):
    plug_in, predictive, excess = by_solving(failures, u, v, value, premium).values()
    above, weight = failures + u, u + v
    first, second = failures * value / premium, above * value / premium - weight
    below = plug_in + weight
    return fill(
        r"""
        Not insuring is better when the probability of a failure is below $<<premium>>/<<value>>$.

        **Plugging in.** We need $<<failures>>/m < <<premium>>/<<value>>$, that is,
        $m > <<failures>> \cdot <<value>>/<<premium>> = <<first>>$. The least such $m$ is <<plug_in>>.

        **The predictive.** Here $c + u = <<above>>$ and $u + v = <<weight>>$. We need
        $<<above>>/(m + <<weight>>) < <<premium>>/<<value>>$, that is,
        $m > <<above>> \cdot <<value>>/<<premium>> - <<weight>> = <<second>>$. The least such $m$ is <<predictive>>.

        **The excess.** After <<plug_in>> flights the predictive probability of a failure is $<<above>>/<<below>>$, so
        the partial risks differ by

        $$
        <<value>> \cdot \frac{<<above>>}{<<below>>} - <<premium>> = <<excess>>.
        $$
        """,
        **locals(),
    )


@exercise.mistake("You used the rule of succession, which is for the uniform prior. Use your own u and v.")
def always_laplace(failures, u, v, value, premium):
    return by_solving(failures, 1, 1, value, premium)


@exercise.mistake("The prior adds u to the failures, and u + v to the flights. You added only v to the flights.")
def short_denominator(failures, u, v, value, premium):
    return by_solving(failures, u, v - u, value, premium)


@exercise.mistake("You swapped u and v. It is u that counts as failures.")
def prior_reversed(failures, u, v, value, premium):
    return by_solving(failures, v, u, value, premium)


@exercise.mistake("You counted only the successes. The length of the record includes the failures.")
def successes_only(failures, u, v, value, premium):
    right = by_solving(failures, u, v, value, premium)
    return right | {"plug_in": right["plug_in"] - failures, "predictive": right["predictive"] - failures}


@exercise.mistake("You rounded down, to the last length at which each strategy still insures. Add one flight.")
def rounded_down(failures, u, v, value, premium):
    plug_in, predictive, _ = by_solving(failures, u, v, value, premium).values()
    excess = value * (failures + u) / (plug_in - 1 + u + v) - premium
    return {"plug_in": plug_in - 1, "predictive": predictive - 1, "excess": excess}


@exercise.mistake("That is the partial risk of not insuring. Subtract that of insuring, which is the premium.")
def premium_not_subtracted(failures, u, v, value, premium):
    right = by_solving(failures, u, v, value, premium)
    return right | {"excess": right["excess"] + premium}


@exercise.mistake("You judged the decision by c/m. Its partial risk comes from the predictive probability.")
def judged_by_the_fraction(failures, u, v, value, premium):
    right = by_solving(failures, u, v, value, premium)
    return right | {"excess": value * failures / right["plug_in"] - premium}


# Exercise 15.2

exercise = chapter.function("panel_forecast")

exercise.self_check(
    "With one engineer you should get her own predictive, and with no flights the trusted average of the prior "
    "means. Splitting one engineer into two who agree should change nothing. After ten failures, should someone who "
    "was nearly sure of success count for as much as before?"
)

chapter.worked(
    "panel_forecast",
    minutes=25,
    idea=r"""
    There are two unknowns: which engineer is right, and the rate. Given that engineer $i$ is right, Theorem 15.3 gives
    the forecast $(c + u_i)/(m + u_i + v_i)$. So we average these forecasts, weighted by the *posterior* probability
    of each engineer.

    That comes from Bayes' theorem. Her prior probability is `trust[i]`. Her likelihood is the probability that she
    gave to the record, which is $B(u_i + c,\, v_i + m - c) / B(u_i, v_i)$ by the proof of Theorem 15.3. The record
    thus changes each engineer's opinion, and also how much we listen to her.
    """,
)


def log_beta(u, v):
    return lgamma(u) + lgamma(v) - lgamma(u + v)


@exercise.answer
def by_reweighting(trust, priors, failures, flights):
    # The probability that each engineer gave to this record, before she saw it.
    likelihood = np.array([exp(log_beta(u + failures, v + flights - failures) - log_beta(u, v)) for u, v in priors])
    new_trust = trust * likelihood / np.sum(trust * likelihood)
    forecasts = np.array([(failures + u) / (flights + u + v) for u, v in priors])
    return new_trust @ forecasts


@exercise.answer
def one_flight_at_a_time(trust, priors, failures, flights):
    counts, weights = np.array(priors, dtype=float), np.array(trust)
    for outcome in [0] * failures + [1] * (flights - failures):
        weights = weights * counts[:, outcome] / counts.sum(axis=1)
        counts[:, outcome] += 1
    return np.average(counts[:, 0] / counts.sum(axis=1), weights=weights)


def random_panel(rng, engineers):
    priors = np.column_stack([rng.integers(1, 11, engineers), rng.integers(1, 41, engineers)]) / 2
    return random_distribution(rng, engineers), priors


@exercise.family("two engineers", points=2)
def two_engineers(rng):
    flights = int(rng.integers(3, 13))
    return *random_panel(rng, 2), int(rng.integers(1, flights)), flights


@exercise.family("a larger panel and a longer record", points=2)
def larger_panel(rng):
    flights = int(rng.integers(15, 61))
    return *random_panel(rng, int(rng.integers(3, 6))), int(rng.integers(1, flights // 2)), flights


@exercise.family("no failures, no successes, or no flights", points=1, cases=6)
def one_sided_record(rng):
    flights = int(rng.choice([0, 1, 4, 9]))
    return *random_panel(rng, int(rng.integers(2, 5))), int(rng.choice([0, flights])), flights


def weighted_forecast(weights, priors, failures, flights):
    return np.average((failures + priors[:, 0]) / (flights + priors.sum(axis=1)), weights=weights)


def record_probabilities(priors, failures, flights):
    return np.exp([log_beta(u + failures, v + flights - failures) - log_beta(u, v) for u, v in priors])


@exercise.mistake(
    "In your results each engineer counts as much as before. The record is also evidence about who is right."
)
def trust_unchanged(trust, priors, failures, flights):
    return weighted_forecast(trust, priors, failures, flights)


@exercise.mistake("This is the forecast for the average u and v. An average of Beta densities is not a Beta density.")
def parameters_averaged(trust, priors, failures, flights):
    u, v = trust @ priors
    return (failures + u) / (flights + u + v)


@exercise.mistake("Your results judge each engineer by her prior's mean alone. She is not sure of the rate either.")
def judged_at_the_mean(trust, priors, failures, flights):
    mean = priors[:, 0] / priors.sum(axis=1)
    return weighted_forecast(trust * mean**failures * (1 - mean) ** (flights - failures), priors, failures, flights)


@exercise.mistake("Your results lack the constant that makes each prior a density. It differs between the engineers.")
def constant_dropped(trust, priors, failures, flights):
    integrals = np.exp([log_beta(u + failures, v + flights - failures) for u, v in priors])
    return weighted_forecast(trust * integrals, priors, failures, flights)


@exercise.mistake("`trust` plays no part in your result. It is the prior probability of each engineer.")
def trust_left_out(trust, priors, failures, flights):
    return weighted_forecast(record_probabilities(priors, failures, flights), priors, failures, flights)


@exercise.mistake("This is the likeliest engineer's forecast, which is plugging in again. The others still count.")
def likeliest_engineer(trust, priors, failures, flights):
    u, v = priors[np.argmax(trust * record_probabilities(priors, failures, flights))]
    return (failures + u) / (flights + u + v)


@exercise.mistake("Your weights are right, but the engineers have seen the record too, and must update their priors.")
def opinions_unchanged(trust, priors, failures, flights):
    return weighted_forecast(trust * record_probabilities(priors, failures, flights), priors, 0, 0)


# Exercise 15.3

exercise = chapter.by_hand(
    "pair_of_satellites",
    parts={"predictive": 0.5, "partial_risks": 1.5, "known_rate": 1},
    forms={"predictive": DISTRIBUTION, "partial_risks": NOT_NEGATIVE, "known_rate": PROBABILITY},
)

exercise.self_check(
    predictive="The three should sum to 1. Would a failure of the first flight change what you expect of the second?",
    partial_risks=(
        "List what you pay when none, one and both fail, for each decision. The policy does not repay the satellites."
    ),
    known_rate=(
        "Given the rate, the flights are independent. At your rate the expected repayment should equal `premium`."
    ),
)

chapter.worked(
    "pair_of_satellites",
    minutes=15,
    idea=r"""
    Update the prior, and then follow the two flights in turn, updating again after the first. The satellites cost the
    same under either decision, so the choice turns on the probability that both flights fail.
    """,
)


@exercise.numbers
def pair_numbers(rng):
    while True:
        u, v, failures, flights = (int(number) for number in rng.integers([1, 2, 1, 3], [3, 7, 3, 9]))
        value, penalty = 10 * int(rng.integers(2, 8)), 100 * int(rng.integers(3, 10))
        bad, total = u + failures, u + v + flights
        # Plugging in the mean would decline this premium, and the predictive pays it.
        premium = round(penalty * bad / total * (bad / total + (bad + 1) / (total + 1)) / 2)
        if 3 * bad <= total:
            prior_and_record = {"u": u, "v": v, "failures": failures, "flights": flights}
            return prior_and_record | {"value": value, "penalty": penalty, "premium": premium}


def pair_results(predictive, value, penalty, premium):
    _, one, both = predictive
    satellites = value * (one + 2 * both)
    return {
        "predictive": predictive,
        "partial_risks": [satellites + premium, satellites + both * penalty],
        "known_rate": sqrt(premium / penalty),
    }


@exercise.answer
def in_turn(u, v, failures, flights, value, penalty, premium):
    bad, good = u + failures, v + flights - failures
    products = np.array([good * (good + 1), 2 * bad * good, bad * (bad + 1)])
    return pair_results(products / ((bad + good) * (bad + good + 1)), value, penalty, premium)


@exercise.answer
def by_loss_table(u, v, failures, flights, value, penalty, premium):
    predictive = bdt.beta_predictive(u + failures, v + flights - failures, 2)
    loss = [[premium, 0], [premium + value, value], [premium + 2 * value, 2 * value + penalty]]
    return {
        "predictive": predictive,
        "partial_risks": bdt.partial_risks(predictive, loss),
        "known_rate": max(np.roots([penalty, 0, -premium])),
    }


@exercise.working
def pair_working(u, v, failures, flights, value, penalty, premium):
    answer = in_turn(u, v, failures, flights, value, penalty, premium)
    (none, one, both), (buy, decline), rate = answer.values()
    bad, good = u + failures, v + flights - failures
    total = bad + good
    worse, better, later = bad + 1, good + 1, total + 1
    satellites, mean = buy - premium, bad / total
    return fill(
        r"""
        **The predictive.** The posterior is $\operatorname{Beta}(<<bad>>, <<good>>)$. The first flight adds 1 to one of
        these numbers, and a single failure can come first or second:

        $$
        \begin{aligned}
        p(\text{none}) &= \frac{<<good>>}{<<total>>} \cdot \frac{<<better>>}{<<later>>} = <<none>>, \\
        p(\text{one}) &= 2 \cdot \frac{<<bad>>}{<<total>>} \cdot \frac{<<good>>}{<<later>>} = <<one>>, \\
        p(\text{both}) &= \frac{<<bad>>}{<<total>>} \cdot \frac{<<worse>>}{<<later>>} = <<both>>.
        \end{aligned}
        $$

        **The partial risks.** Lost satellites cost $<<value>> \cdot (<<one>> + 2 \cdot <<both>>) = <<satellites>>$ on
        average. Buying makes this $<<satellites>> + <<premium>> = <<buy>>$, and declining makes it
        $<<satellites>> + <<both>> \cdot <<penalty>> = <<decline>>$. So you buy.

        **A known rate.** The two are equally good when $<<penalty>>\, \omega^2 = <<premium>>$, that is, at
        $\omega = <<rate>>$. Your posterior mean is <<mean>>, which is lower, so plugging it in would wrongly have
        declined the policy.
        """,
        **locals(),
    )


@exercise.mistake("You plugged in the posterior mean. What the first flight does changes the forecast for the second.")
def mean_plugged_in(u, v, failures, flights, value, penalty, premium):
    return pair_results(bdt.binomial_counts((u + failures) / (u + v + flights), 2), value, penalty, premium)


@exercise.mistake("You plugged in the observed fraction. Update the prior, and predict with the posterior.")
def fraction_plugged_in(u, v, failures, flights, value, penalty, premium):
    return pair_results(bdt.binomial_counts(failures / flights, 2), value, penalty, premium)


@exercise.mistake("You added all the flights to v. Only the successes go there.")
def flights_as_successes(u, v, failures, flights, value, penalty, premium):
    return in_turn(u, v + failures, failures, flights, value, penalty, premium)


@exercise.mistake("Your three probabilities do not sum to 1. A single failure can be on either flight.")
def one_order_only(u, v, failures, flights, value, penalty, premium):
    predictive = bdt.beta_predictive(u + failures, v + flights - failures, 2)
    return pair_results(predictive * [1, 0.5, 1], value, penalty, premium)


@exercise.mistake("You left out the lost satellites. They do not affect the choice, but are part of each partial risk.")
def satellites_left_out(u, v, failures, flights, value, penalty, premium):
    return in_turn(u, v, failures, flights, 0, penalty, premium)


@exercise.mistake("That is the probability of two failures at which the decisions tie. Find the rate of one flight.")
def no_square_root(u, v, failures, flights, value, penalty, premium):
    return in_turn(u, v, failures, flights, value, penalty, premium) | {"known_rate": premium / penalty}


# Exercise 15.4

proof = chapter.proof("good_news_proof", points=2)
proof.step(
    "A",
    r"A success followed by a failure has probability $\mathbb{E}[(1 - \omega)\, \omega]$.",
    r"The probability that only the second of two flights fails is $s - \mathbb{E}[\omega^2]$.",
)
proof.step(
    "B",
    r"$\mathbb{E}[\omega^2] \ge s^2$.",
    r"The square of the mean of $\omega$ is at most the mean of its square.",
)
proof.step(
    "C",
    r"A success followed by a failure has probability at most $s\, (1 - s)$.",
    "The probability that only the second of two flights fails is at most $s - s^2$.",
    needs="AB",
)
proof.step(
    "D",
    "The first flight succeeds with probability $1 - s$.",
    r"A success on the first flight has probability $\mathbb{E}[1 - \omega]$.",
)
proof.false_step(
    r"A success followed by a failure has probability $\mathbb{E}[1 - \omega]\, \mathbb{E}[\omega]$.",
    "The probability that only the second of two flights fails is $s - s^2$.",
    flaws=["the flights are independent given the rate, and not otherwise. Multiply first, and then average."],
)
proof.false_step(
    r"$\mathbb{E}[\omega^2] \le s^2$.",
    r"The mean of $(1 - \omega)\, \omega$ is at least the product of the two factors' means.",
    flaws=["the two sides differ by the variance of ω, and the inequality goes the other way."],
)
proof.false_step(
    r"Given a success, the next flight fails with probability $\mathbb{E}[(1 - \omega)\, \omega]$.",
    r"Given a success, the next flight fails with probability $\mathbb{E}[\omega^2] / (1 - s)$.",
    flaws=[
        "this is the probability of both events together. It must be divided by that of a success.",
        "the numerator is the probability of two failures, not of a success and then a failure.",
    ],
)
# With the second false step, these three lead to the claim just as the sound ones do.
proof.false_step(
    r"A success followed by a failure has probability $\mathbb{E}[\omega^2]$.",
    r"The probability that only the second of two flights fails is $s - \mathbb{E}[(1 - \omega)\, \omega]$.",
    flaws=["this is the probability of two failures."],
)
proof.false_step(
    "A success followed by a failure has probability at most $s^2$.",
    r"The probability that only the second of two flights fails is at most $(1 - s)^2$.",
    flaws=["try a prior that is certain of the rate 0.1.", "try a prior that is certain of the rate 0.9."],
)
proof.false_step(
    "The first flight succeeds with probability $s$.",
    r"A success on the first flight has probability $\mathbb{E}[\omega]$.",
    flaws=["ω is the rate of failures, so its mean is the probability that the flight fails."],
)

chapter.worked(
    "good_news_proof",
    minutes=12,
    idea=r"""
    A conditional probability is a quotient, so find its two parts. The numerator is the probability of a success and
    then a failure, which we get by multiplying at a fixed $\omega$ and then averaging (<<A>>). A variance is never
    negative (<<B>>), which bounds the numerator (<<C>>). The denominator is the probability of a success (<<D>>).
    Divide.
    """,
)

# Exercise 15.5

exercise = chapter.construction(
    "lower_risk",
    points=4,
    shapes={"rates": ("n",), "weights": ("n",)},
    conditions={"rates": [Condition("entries", low=0, high=1)], "weights": [NO_NEGATIVES]},
)


@exercise.numbers
def lower_risk_numbers(rng):
    while True:
        steps = rng.integers([4, 6, 6], [21, 36, 41])
        if abs(steps[1] - steps[2]) >= 6:
            return {"estimates": steps.cumsum() / 100}


@exercise.answer
def never_sometimes_always(estimates):
    low, middle, high = estimates
    never, always = (1 - middle) ** 2 * (middle - low) / low, middle**2 * (high - middle) / (1 - high)
    return {"rates": [0, middle, 1], "weights": [never, 1, always]}


@exercise.answer
def two_designs(estimates):
    # The estimates fix the probability of every record of three flights, and so three moments of the prior.
    records = np.cumprod([1, *estimates / (1 - estimates)])
    total, first, second, third = np.array([[1, 3, 3, 1], [0, 1, 2, 1], [0, 0, 1, 1], [0, 0, 0, 1]]) @ records
    rates = np.roots([1, *np.linalg.solve([[first, total], [second, first]], [-second, -third])])
    return {"rates": rates, "weights": np.linalg.solve([[1, 1], rates], [total, first])}


def records_and_rates(rates, weights):
    """The joint of each rate with one record of c failures, up to a factor."""
    # The conditions let an entry stray from its range by a rounding error.
    rates, failures = rates.clip(0, 1), np.arange(3)[:, None]
    return weights.clip(0) * rates**failures * (1 - rates) ** (2 - failures)


@exercise.requires(
    "Under your prior, some record cannot occur. Any estimate is then as good as another for that record, so the "
    "Bayes strategy is not unique.",
    mistake={"weights": [1, 0, 1]},
)
def allows_every_record(rates, weights):
    return records_and_rates(rates, weights).any(axis=1).all()


def largest_miss(rates, weights, estimates):
    joint = records_and_rates(rates, weights)
    return abs(joint @ rates / joint.sum(axis=1) - estimates).max()


@exercise.requires(
    "Her strategy is not the Bayes strategy for your prior. Under squared loss, which estimate is best after each "
    "record?",
    mistake=lambda estimates: {"rates": estimates, "weights": [1, 1, 1]},
)
def comes_near(rates, weights, estimates):
    return largest_miss(rates, weights, estimates) <= 0.02


@exercise.requires(
    "Your Bayes strategy is near hers, but misses an estimate by more than 0.001. If you rounded, keep more digits.",
    mistake=lambda estimates: never_sometimes_always(estimates - 0.005),
)
def makes_her_bayes(rates, weights, estimates):
    return largest_miss(rates, weights, estimates) <= 0.001001


@exercise.working
def lower_risk_working(estimates, weights):
    (low, middle, high), (never, _, always) = estimates, weights
    sound, failed = (1 - middle) ** 2, middle**2
    return fill(
        r"""
        The middle rate is <<middle>>. At that rate, two successes have probability <<sound>>, and two failures have
        <<failed>>. Write $y$ for the weight of the rate 0, and $z$ for that of the rate 1. The posterior means after
        these two records must be

        $$
        \frac{<<middle>> \cdot <<sound>>}{y + <<sound>>} = <<low>>, \qquad
        \frac{<<middle>> \cdot <<failed>> + z}{<<failed>> + z} = <<high>>.
        $$

        So $y = <<never>>$ and $z = <<always>>$.
        """,
        **locals(),
    )


chapter.worked(
    "lower_risk",
    minutes=20,
    idea=r"""
    Under squared loss a Bayes strategy publishes the posterior mean, and it is unique if every record can occur. So we
    need a prior whose three posterior means are her estimates.

    One failure and one success rule out the rates 0 and 1. If the prior has just one other rate, that rate is then
    certain, so it must be her middle estimate. Give it the weight 1. The weight of the rate 0 now affects only the
    estimate after two successes, and that of the rate 1 only the estimate after two failures. Each can be found from
    one equation. This works for any three rising estimates strictly between 0 and 1, however foolish: admissibility
    asks very little.
    """,
)

# Exercise 15.6

chapter.written(
    "makers_reply",
    model_answer=r"""
    **(a)** At $\omega = 0$ the count is surely 0, so $r_0(q) = q(0)^2$. The bound there is 0, so $q(0) = 0$. In the
    same way $r_1(q) = (q(m) - 1)^2 \le 0$, so $q(m) = 1$.

    **(b)** Call the integral $I(q)$. Its integrand is at most $1/m$ by hypothesis, so it is finite, and
    $I(q) \le 1/m = I(q_0)$, where $q_0(c) = c/m$. Writing out the state risk,

    $$
    I(q) = \sum_{c=0}^{m} \binom{m}{c} \int_0^1 \bigl(q(c) - \omega\bigr)^2\, \omega^{c - 1} (1 - \omega)^{m - c - 1}
    \, d\omega.
    $$

    No term is negative, so each is finite. By (a), those for $c = 0$ and $c = m$ are the same for $q$ as for $q_0$. For
    $0 < c < m$, the integral is $B(c, m - c)$ times the expected squared error of $q(c)$ under
    $\operatorname{Beta}(c, m - c)$. That is least at the mean $c/m$, and nowhere else. So if $q$ differed from $q_0$
    at any such $c$, we would have $I(q) > I(q_0)$, a contradiction. Hence $q = q_0$, and no strategy dominates it.

    **(c)** First, admissible does not mean best. It says that no strategy is at least as good at *every* rate and
    better at one. Laplace's rule is admissible too, and is better over most of the range. Second, the result is about
    squared error in estimating $\omega$, and insuring is another decision with another loss. An estimate that is good
    for one loss need not give good decisions when it is plugged into another. The insurance calls for the predictive,
    which under a Beta prior is never 0.
    """,
    rubric=[
        (1, "Evaluates the state risk at 0 and at 1, and deduces q(0) = 0 and q(m) = 1."),
        (1, "Shows that the integral is finite and at most that of c/m, and splits it into one term for each c."),
        (1, "Shows that each inner term is least only at c/m, the mean of Beta(c, m − c), and concludes."),
        (1, "Says that admissibility only rules out being beaten at every rate, and that other strategies have it."),
        (1, "Gives a second reason, such as that insuring has a different loss from estimating."),
    ],
)

chapter.worked(
    "makers_reply",
    minutes=30,
    idea=r"""
    The fraction makes no error at the two ends, so a rival can make none there either. In between, dividing by
    $\omega(1 - \omega)$ acts like a prior with $u = v = 0$. That is not a density, but once the record has a failure
    and a success its posterior is a true Beta distribution, and the argument for the posterior mean works again.
    """,
)

# Exercise 15.7

exercise = chapter.function("stays_on_the_pad")

exercise.self_check(
    "The result should rise with `weight`, and be 1/2 at the expected total thrust. For one untested engine, the "
    "variance is `tau**2 + sigma**2`, and after very many tests nearly `sigma**2`. Over several engines, do you "
    "add variances or standard deviations?"
)

chapter.worked(
    "stays_on_the_pad",
    minutes=20,
    idea=r"""
    By Theorem 15.7, each engine's next thrust has a normal predictive. An untested engine keeps its prior, which is the
    case $\lambda = 0$. The engines are independent, so the total thrust is normal too, and both the means and the
    variances add. It remains to see how many standard deviations the weight lies from the total's mean.
    """,
)


def normal_below(z):
    return erfc(-z / sqrt(2)) / 2


@exercise.answer
def by_shrinking(averages, firings, mu, tau, sigma, weight):
    credit = firings * tau**2 / (firings * tau**2 + sigma**2)  # λ for each engine
    surprise = np.where(firings > 0, averages - mu, 0)  # 0 times nan would still be nan
    means = mu + credit * surprise
    variances = sigma**2 + (1 - credit) * tau**2  # luck, and ignorance
    return normal_below((weight - means.sum()) / sqrt(variances.sum()))


@exercise.answer
def by_precisions(averages, firings, mu, tau, sigma, weight):
    mean = variance = 0
    for average, m in zip(averages, firings, strict=True):
        precision = 1 / tau**2 + m / sigma**2
        mean += (mu / tau**2 + (m * average / sigma**2 if m else 0)) / precision
        variance += 1 / precision + sigma**2
    return 1 - normal_below((mean - weight) / sqrt(variance))


def random_rocket(rng, firings):
    mu, tau, sigma = 50.0 * rng.integers(6, 14), rng.integers(4, 8) / 2, rng.integers(8, 13) / 2
    averages = np.where(firings > 0, rng.normal(mu + 3, 5, len(firings)).round(1), np.nan)
    weight = round(len(firings) * mu + rng.uniform(-1.5, 1) * sigma * sqrt(len(firings)))
    return averages, firings, mu, tau, sigma, float(weight)


@exercise.family("every engine has been tested", points=2)
def all_tested(rng):
    return random_rocket(rng, rng.integers(1, 7, size=rng.integers(2, 10)))


@exercise.family("some engines have not", points=2)
def some_untested(rng):
    return random_rocket(rng, rng.permutation([0, *rng.integers(0, 6, size=rng.integers(2, 9))]))


def posteriors(averages, firings, mu, tau, sigma):
    credit = firings * tau**2 / (firings * tau**2 + sigma**2)
    return mu + credit * np.nan_to_num(averages - mu), (1 - credit) * tau**2


@exercise.mistake("Your results take the test averages for the true means. Part of a high or low average was luck.")
def averages_plugged_in(averages, firings, mu, tau, sigma, weight):
    return normal_below((weight - np.nan_to_num(averages, nan=mu).sum()) / (sigma * sqrt(len(firings))))


@exercise.mistake("Your centre is right, but you treat the posterior means as certain. The predictive is wider.")
def ignorance_left_out(averages, firings, mu, tau, sigma, weight):
    means, _ = posteriors(averages, firings, mu, tau, sigma)
    return normal_below((weight - means.sum()) / (sigma * sqrt(len(firings))))


@exercise.mistake("This is the probability that the mean thrusts fall short. A new firing scatters around its mean.")
def luck_left_out(averages, firings, mu, tau, sigma, weight):
    means, variances = posteriors(averages, firings, mu, tau, sigma)
    return normal_below((weight - means.sum()) / sqrt(variances.sum()))


@exercise.mistake("Your spread is the sum of the engines' standard deviations. It is the variances that add.")
def deviations_added(averages, firings, mu, tau, sigma, weight):
    means, variances = posteriors(averages, firings, mu, tau, sigma)
    return normal_below((weight - means.sum()) / np.sqrt(sigma**2 + variances).sum())


@exercise.mistake("Your variance holds the scatter of a firing only once. Each engine scatters by itself.")
def one_scatter_for_all(averages, firings, mu, tau, sigma, weight):
    means, variances = posteriors(averages, firings, mu, tau, sigma)
    return normal_below((weight - means.sum()) / sqrt(sigma**2 + variances.sum()))


@exercise.mistake("Your results count each average as one firing. An average of several deserves more of the credit.")
def one_firing_each(averages, firings, mu, tau, sigma, weight):
    return by_shrinking(averages, np.minimum(firings, 1), mu, tau, sigma, weight)


@exercise.mistake("This is the probability that the rocket does lift off.")
def other_tail(averages, firings, mu, tau, sigma, weight):
    return 1 - by_shrinking(averages, firings, mu, tau, sigma, weight)


@exercise.mistake(
    "Your results take an untested engine's mean to be exactly `mu`. We know least of all about such an engine.",
    family="some engines have not",
)
def untested_is_certain(averages, firings, mu, tau, sigma, weight):
    means, variances = posteriors(averages, firings, mu, tau, sigma)
    return normal_below((weight - means.sum()) / sqrt(np.sum(sigma**2 + variances * (firings > 0))))


# What the exercises lean on, when they are set without the chapter

ROCKET = "Suppose that the rocket has a **failure rate** ... **plug-in** strategy."
POSTERIOR_MEAN = "If the posterior has the mean $s$ ... and the uniform prior."

chapter.leans_on("Chapter 15", "1: Here is the notation in brief ...")
chapter.leans_on("Definition 15.1", ROCKET)
chapter.leans_on("Theorem 15.3", "Definition 15.1", "For $u, v > 0$, the **Beta ... **uniform prior**.")
chapter.leans_on("Definition 15.5", ROCKET, "Sometimes the estimate is itself the decision ...")
chapter.leans_on("Theorem 15.6", "Definition 15.5")
chapter.leans_on("Theorem 15.7", "Definition 15.1", r"Each of the rocket's engines has ... \sigma = 4$.")
chapter.leans_on("parting", "The state $k$ is what happens ... All that we lack is $s$.", "Theorem 15.3")
chapter.leans_on("panel_forecast", "Theorem 15.3")
chapter.leans_on("pair_of_satellites", "Theorem 15.3", "The flights are independent *given* ...")
chapter.leans_on("good_news_proof", "Definition 15.1")
chapter.leans_on("lower_risk", "Theorem 15.3", POSTERIOR_MEAN)
chapter.leans_on(
    "makers_reply",
    "A new rocket has flown three times ...",
    "Theorem 15.3",
    POSTERIOR_MEAN,
    "The rocket's makers protest ... whatever that rate is.\"",
    "Theorem 15.6",
)
chapter.leans_on("stays_on_the_pad", "Theorem 15.7")
