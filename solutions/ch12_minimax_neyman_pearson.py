"""Chapter 12: answers, cases, known mistakes, the rubric and worked solutions."""

from itertools import combinations, product

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import COLUMNS_SUM_TO_ONE, WHOLE, Condition
from bdt_course.exercises.expected import Close, Feasible
from bdt_course.exercises.form import NOT_NEGATIVE, PROBABILITY
from bdt_course.exercises.generators import different_sizes, random_loss, random_rows
from bdt_course.exercises.worked import fill

chapter = Chapter("12_minimax_neyman_pearson")

# Exercise 12.1

exercise = chapter.function("worst_case", warm_up=True)


def risks_by_state(likelihood, loss, strategy):
    return (likelihood.T @ strategy * loss).sum(axis=1)


@exercise.answer
def state_by_state(likelihood, loss, strategy):
    risks = []
    for k in range(len(loss)):
        chances = likelihood[:, k] @ strategy  # The probability of each decision, in state k.
        risks.append(chances @ loss[k])
    return max(risks)


@exercise.answer
def largest_state_risk(likelihood, loss, strategy):
    return risks_by_state(likelihood, loss, strategy).max()


def model_and_strategy(rng, observations, states, decisions):
    likelihood = random_rows(rng, states, observations).T
    return likelihood, random_loss(rng, states, decisions), random_rows(rng, observations, decisions)


@exercise.family("sets of three different sizes", points=0.5, cases=4)
def oblong_model(rng):
    return model_and_strategy(rng, *different_sizes(rng))


@exercise.family("as many decisions as states, and gains", points=0.5, cases=3)
def square_model(rng):
    observations, states = different_sizes(rng, 2)
    likelihood, loss, strategy = model_and_strategy(rng, observations, states, states)
    return likelihood, loss - rng.choice([10, 50]), strategy


@exercise.mistake("This is the risk under equal priors. The worst prior puts all its weight on one state.")
def equal_priors(likelihood, loss, strategy):
    return risks_by_state(likelihood, loss, strategy).mean()


@exercise.mistake("This is the risk if the worst state is chosen anew at each x. The state is fixed before x is drawn.")
def worst_at_each_observation(likelihood, loss, strategy):
    return (likelihood * (strategy @ loss.T)).max(axis=1).sum()


@exercise.mistake("This is the worst case of the likeliest decision at each x. Average over the coin as well.")
def rounded_strategy(likelihood, loss, strategy):
    return (likelihood.T * loss[:, strategy.argmax(axis=1)]).sum(axis=1).max()


@exercise.mistake(
    "This is the worst case under the transposed loss. Rows are states: use `loss[k, d]`.",
    family="as many decisions as states, and gains",
)
def transposed_loss(likelihood, loss, strategy):
    return risks_by_state(likelihood, loss.T, strategy).max()


@exercise.mistake(
    "You return 0 where every state risk is negative. The largest of them is then negative too.",
    family="as many decisions as states, and gains",
)
def never_negative(likelihood, loss, strategy):
    return max(0, largest_state_risk(likelihood, loss, strategy))


@exercise.mistake("This is the worse of states 0 and 1. There may be more.")
def two_states_only(likelihood, loss, strategy):
    return risks_by_state(likelihood, loss, strategy)[:2].max()


exercise.self_check(
    "For a strategy that always takes one decision, you should get the greatest entry of that column of `loss`. "
    "The state is fixed before the observation is drawn: do you finish each state's risk before you compare them?"
)

chapter.worked(
    "worst_case",
    minutes=10,
    idea=r"""
    The risk under a prior is a weighted average of the state risks, so it is largest when all the weight is on the
    worst state. We need not search over priors. Find each $r_k(q)$ by Definition 12.1, and take the largest.
    """,
)

# Exercise 12.2

exercise = chapter.by_hand(
    "minimax_screening",
    parts={"risk": 1, "miss": 1, "prior": 1},
    forms={"risk": NOT_NEGATIVE, "miss": NOT_NEGATIVE, "prior": PROBABILITY},
)


@exercise.numbers
def screening_numbers(rng):
    return {
        "sensitivity": rng.integers(12, 19) / 20,
        "specificity": rng.integers(15, 20) / 20,
        "coin": rng.choice([4, 5, 6, 7, 8, 12, 13, 14, 15, 16]) / 20,
        "false_alarm": rng.integers(3, 10),
    }


def from_the_risk(risk, sensitivity, specificity, coin, false_alarm):
    missed, spared = risk / (1 - coin), specificity * false_alarm
    return {"risk": risk, "miss": missed / (1 - sensitivity), "prior": spared / (missed + spared)}


@exercise.answer
def by_equalizing(sensitivity, specificity, coin, false_alarm):
    risk = false_alarm * (1 - specificity + specificity * coin)
    return from_the_risk(risk, sensitivity, specificity, coin, false_alarm)


@exercise.answer
def from_the_prior(sensitivity, specificity, coin, false_alarm):
    # Treating everyone is a Bayes strategy too, so its risk equals the healthy state's.
    prior = specificity * (1 - coin)
    miss = (1 - prior) * specificity * false_alarm / (prior * (1 - sensitivity))
    return {"risk": (1 - prior) * false_alarm, "miss": miss, "prior": prior}


@exercise.mistake("These results fit a `coin` that is the probability of not treating. It is that of treating.")
def other_side_of_the_coin(sensitivity, specificity, coin, false_alarm):
    return by_equalizing(sensitivity, specificity, 1 - coin, false_alarm)


@exercise.mistake("These results fit a sensitivity and a specificity that have changed places.")
def rates_swapped(sensitivity, specificity, coin, false_alarm):
    return by_equalizing(specificity, sensitivity, coin, false_alarm)


@exercise.mistake("These results leave out the healthy who test positive. They are treated too.")
def positives_forgotten(sensitivity, specificity, coin, false_alarm):
    return from_the_risk(false_alarm * specificity * coin, sensitivity, specificity, coin, false_alarm)


@exercise.mistake("Your prior is the posterior at which the two decisions tie. Which prior gives it after a negative?")
def posterior_for_prior(sensitivity, specificity, coin, false_alarm):
    results = by_equalizing(sensitivity, specificity, coin, false_alarm)
    return results | {"prior": false_alarm / (results["miss"] + false_alarm)}


@exercise.mistake("The least favourable prior need not be uniform. It makes the decisions tie where the coin is used.")
def uniform_prior(sensitivity, specificity, coin, false_alarm):
    return by_equalizing(sensitivity, specificity, coin, false_alarm) | {"prior": 0.5}


@exercise.mistake("Your prior makes the decisions tie after a positive result. The coin is tossed after a negative.")
def tie_after_a_positive(sensitivity, specificity, coin, false_alarm):
    results = by_equalizing(sensitivity, specificity, coin, false_alarm)
    wasted = (1 - specificity) * false_alarm
    return results | {"prior": wasted / (sensitivity * results["miss"] + wasted)}


@exercise.working
def screening_working(sensitivity, specificity, coin, false_alarm):
    sick_negative, healthy_positive, no = 1 - sensitivity, 1 - specificity, 1 - coin
    risk, miss, prior = by_equalizing(sensitivity, specificity, coin, false_alarm).values()
    missed, spared, healthy = sick_negative * miss, specificity * false_alarm, 1 - prior
    return fill(
        r"""
        **The risk.** A healthy person loses if the test is positive, or if it is negative and the coin says yes. So
        $$
        r_1 = <<false_alarm>>\,(<<healthy_positive>> + <<specificity>> \cdot <<coin>>) = <<risk>>.
        $$
        The two state risks are equal, so this is the minimax risk.

        **The cost of a miss.** A sick person loses only if the test is negative and the coin says no. For $r_0$ to
        equal $r_1$, a miss must cost $\frac{<<risk>>}{<<sick_negative>> \cdot <<no>>} = <<miss>>$.

        **The prior.** After a negative result, not treating has the share $<<missed>>\,\pi_0$, and treating has
        $<<spared>>\,(1 - \pi_0)$. They tie at $\pi_0 = \frac{<<spared>>}{<<missed>> + <<spared>>} = <<prior>>$.

        **A check.** Under this prior, treating everyone is a Bayes strategy, and its risk is
        $<<healthy>> \cdot <<false_alarm>> = <<risk>>$. That equals our worst case, as Theorem 12.4 requires.
        """,
        **locals(),
    )


exercise.self_check(
    risk="This minimax strategy has the same risk in both states. In which state do you know every cost?",
    miss=(
        "With your value, a sick person's expected loss should equal a healthy one's. How can a sick person go "
        "untreated?"
    ),
    prior="Under your prior the two decisions should tie at the result where the coin is tossed, and only there.",
)

chapter.worked(
    "minimax_screening",
    minutes=20,
    idea=r"""
    Turning the coin one way lowers one state risk and raises the other. So at a minimax strategy that uses the coin
    they are equal, or we could lower the larger. We can compute the healthy state's risk, and the equality then gives
    the cost of a miss. A Bayes strategy tosses a coin only between decisions that tie, so the least favourable prior is
    the one at which treating and not treating tie after a negative result.
    """,
)


# Exercise 12.3

exercise = chapter.function("guarded_risk")


def shares_by_town(likelihood, loss, priors):
    return np.einsum("jk,xk,kd->jxd", priors, likelihood, loss)


@exercise.answer
def by_linear_program(likelihood, loss, priors):
    observations, decisions, towns = len(likelihood), loss.shape[1], len(priors)
    unknowns = observations * decisions  # The q(d | x), row by row. The ceiling v comes after them.
    shares = np.array([(likelihood * prior) @ loss for prior in priors])  # shares[j, x, d], in town j
    row_sums = np.kron(np.eye(observations), np.ones(decisions))
    result = bdt.linear_program(
        c=[0] * unknowns + [1],
        A_ub=np.column_stack([shares.reshape(towns, unknowns), -np.ones(towns)]),
        b_ub=shares.min(axis=2).sum(axis=1),  # In each town, the risk less v is at most the Bayes risk.
        A_eq=np.column_stack([row_sums, np.zeros(observations)]),
        b_eq=np.ones(observations),
        bounds=[(0, None)] * (unknowns + 1),  # An excess is never negative.
    )
    return result.fun


def excess_by_town(likelihood, loss, priors):
    shares = shares_by_town(likelihood, loss, priors)
    return shares - shares.min(axis=2, keepdims=True)


def hardest_mixture(shares):
    # By the minimax theorem we may maximize the least cost over the towns' weights. It is piecewise linear,
    # so it peaks where enough ties between decisions, or weights of zero, hold at once.
    towns, _, decisions = shares.shape
    ties = [(shares[:, :, d] - shares[:, :, e]).T for d, e in combinations(range(decisions), 2)]
    planes = np.vstack([np.eye(towns), *ties])
    systems = np.insert(planes[list(combinations(range(len(planes)), towns - 1))], 0, 1, axis=1)
    weights = np.linalg.inv(systems[abs(np.linalg.det(systems)) > 1e-12])[:, :, 0].clip(0)
    weights /= weights.sum(axis=1, keepdims=True)
    return np.einsum("wj,jxd->wxd", weights, shares).min(axis=2).sum(axis=1).max()


@exercise.answer
def by_duality(likelihood, loss, priors):
    return hardest_mixture(excess_by_town(likelihood, loss, priors))


@exercise.accept
def to_four_places(likelihood, loss, priors):
    return Close(float(by_duality(likelihood, loss, priors)), rtol=0, atol=1e-4)


def towns_that_disagree(rng, observations, states, towns, decisions):
    """Each state has a decision that suits it, and a town that leans to it. The last decision is a compromise."""
    counts = 1 + 4 * np.eye(towns, states)
    priors = np.array([rng.multinomial(20, row / row.sum()) for row in rng.permutation(counts)]) / 20
    loss = rng.integers(7, 15, size=(states, decisions)).astype(float)
    loss[range(states), range(states)] = rng.integers(0, 3, size=states)
    loss[:, -1] = rng.integers(3, 7, size=states)
    return random_rows(rng, states, observations).T, loss, priors


@exercise.family("a prevalence in an interval", points=3, cases=2)
def interval_of_priors(rng):
    return towns_that_disagree(rng, rng.integers(3, 5), 2, rng.choice([2, 3, 3, 3]), 3)


@exercise.family("three states, and gains as well as losses", points=2, cases=3)
def three_states(rng):
    likelihood, loss, priors = towns_that_disagree(rng, 2, 3, rng.choice([2, 3, 3, 3]), 4)
    return likelihood, loss - 9, priors


@exercise.mistake("This is the least worst-case risk. You are asked for the excess over what could have been done.")
def risk_for_excess(likelihood, loss, priors):
    return hardest_mixture(shares_by_town(likelihood, loss, priors))


@exercise.mistake(
    "This is the least worst-case risk, less the largest of the towns' Bayes risks. Each prior has its own Bayes risk."
)
def subtracted_afterwards(likelihood, loss, priors):
    shares = shares_by_town(likelihood, loss, priors)
    return hardest_mixture(shares) - shares.min(axis=2).sum(axis=1).max()


@exercise.mistake("This is the excess over someone who knows each patient's state. Her rival knows only the prior.")
def regret_of_each_state(likelihood, loss, priors):
    return risk_for_excess(likelihood, loss - loss.min(axis=1, keepdims=True), priors)


@exercise.mistake("This is the best guarantee of a deterministic strategy. A coin can do better.")
def deterministic_only(likelihood, loss, priors):
    strategies = list(product(range(loss.shape[1]), repeat=len(likelihood)))
    return excess_by_town(likelihood, loss, priors)[:, range(len(likelihood)), strategies].sum(axis=2).max(axis=0).min()


@exercise.mistake("This is the least average of the excesses in the towns. It is the largest that she must keep down.")
def average_town(likelihood, loss, priors):
    return excess_by_town(likelihood, loss, priors).mean(axis=0).min(axis=1).sum()


@exercise.mistake("This is the guarantee against every prior. Only mixtures of the towns' priors can occur.")
def towns_ignored(likelihood, loss, priors):
    return by_duality(likelihood, loss, np.eye(len(loss)))


@exercise.mistake(
    "This is the guarantee for the first two towns. There may be a third.",
    family="three states, and gains as well as losses",
)
def two_towns_only(likelihood, loss, priors):
    return by_duality(likelihood, loss, priors[:2])


@exercise.mistake(
    "This is the guarantee for the towns with the least and the most of state 0. With three states, another town "
    "need not lie between them.",
    family="three states, and gains as well as losses",
)
def outer_towns_only(likelihood, loss, priors):
    return by_duality(likelihood, loss, priors[priors[:, 0].argsort()[[0, -1]]])


exercise.self_check(
    "The result is never negative, and it is 0 if all rows of `priors` are the same. Adding 100 to one row of `loss` "
    "should change nothing. Can you show a strategy, with rows that sum to 1, that keeps your guarantee in every town?"
)

chapter.worked(
    "guarded_risk",
    minutes=35,
    idea=r"""
    The risk of a fixed strategy is linear in the prior, and the Bayes risk is concave. So under a mixture of the
    towns, the excess is at most the same mixture of the excesses in the towns, and it is largest in one of the towns
    themselves. The towns therefore take the place of the states. Find each town's Bayes risk first, which is just a
    number. Then keep the program of Section 12.4, and put the ceiling $v$ over each town's risk less that number.
    """,
)

# Exercise 12.4

proof = chapter.proof("lemma_proof", points=2)
proof.step(
    "A",
    r"At every $x$, $t(x)\, p(x \mid 0) \ge \theta\, t(x)\, p(x \mid 1)$.",
    r"Wherever the alarm may be raised, $\theta\, p(x \mid 1) \le p(x \mid 0)$.",
)
proof.step(
    "B",
    r"At every $x$, $[1 - t(x)]\, p(x \mid 0) \le \theta\, [1 - t(x)]\, p(x \mid 1)$.",
    r"Wherever the alarm may stay silent, $\theta\, p(x \mid 1) \ge p(x \mid 0)$.",
)
proof.step(
    "C",
    r"$1 - \beta \ge \theta \alpha$.",
    r"The power is at least $\theta$ times the size.",
    needs="A",
)
proof.step(
    "D",
    r"$\beta \le \theta\, (1 - \alpha)$.",
    r"The probability of a miss is at most $\theta$ times that of silence in state 1.",
    needs="B",
)
proof.step(
    "E",
    r"$(1 - \alpha)(1 - \beta) \ge \theta \alpha\, (1 - \alpha) \ge \alpha \beta$.",
    r"$\alpha \beta \le \theta\, (\alpha - \alpha^2) \le 1 - \alpha - \beta + \alpha \beta$.",
    needs="CD",
)
# The false steps follow from one another and lead to the claim too, so the look of a chain does not pick one out.
proof.false_step(
    r"At every $x$, $t(x)\, p(x \mid 1) \le \theta\, t(x)\, p(x \mid 0)$.",
    r"Wherever the alarm may be raised, $p(x \mid 0) \ge p(x \mid 1)$.",
    flaws=["the threshold may be below 1. The alarm can then be raised at a reading that is commoner in the healthy."],
)
proof.false_step(
    r"At every $x$, $[1 - t(x)]\, p(x \mid 1) \ge \theta\, [1 - t(x)]\, p(x \mid 0)$.",
    r"Wherever the alarm may stay silent, $p(x \mid 1) \ge \theta\, p(x \mid 0)$.",
    flaws=["the van's test has θ = 4, and may stay silent at a distinct shadow, which is commoner in the sick."],
)
proof.false_step(
    r"$\alpha \le \theta\, (1 - \beta)$.",
    r"The size is at most $\theta$ times the power.",
    flaws=["always raising the alarm is a threshold test with θ = 0, and it has size 1."],
)
proof.false_step(
    r"$1 - \alpha \ge \theta \beta$.",
    r"The probability of silence in state 1 is at least $\theta$ times that of a miss.",
    flaws=["the van's test has θ = 4, α = 0.05 and β = 0.4."],
)
proof.false_step(
    r"$(1 - \alpha)(1 - \beta) \ge \theta \beta\, (1 - \beta) \ge \alpha \beta$.",
    r"$\alpha \beta \le \theta\, (\beta - \beta^2) \le 1 - \alpha - \beta + \alpha \beta$.",
    flaws=["for the van's test, with θ = 4, α = 0.05 and β = 0.4, the middle term is the largest of the three."],
)

chapter.worked(
    "lemma_proof",
    minutes=12,
    idea=r"""
    The alarm is raised only at ratios of at least $\theta$ (<<A>>), and adding over $x$ with the weights $t(x)$ gives
    <<C>>. It is silent only at ratios of at most $\theta$ (<<B>>), and the weights $1 - t(x)$ give <<D>>. Multiply the
    first by $1 - \alpha$ and the second by $\alpha$, so that they can be chained (<<E>>). Then take $\alpha \beta$
    from both ends.
    """,
)

# Exercise 12.5

exercise = chapter.function("exact_test", warm_up=True)


def value_for_money(likelihood):
    """The angle of each row rises with its likelihood ratio, and needs no division."""
    return np.arctan2(likelihood[:, 0], likelihood[:, 1])


def spend(costs, budget, priority):
    alarm = np.zeros(len(costs))
    for x in np.argsort(-priority, kind="stable"):
        alarm[x] = 1 if costs[x] <= budget else budget / costs[x]
        budget = max(0, budget - costs[x])
    return alarm


@exercise.answer
def by_shopping(likelihood, size):
    # An observation that costs nothing is the best bargain of all. This also avoids 0 / 0.
    ratios = [gain / cost if cost > 0 else np.inf for gain, cost in likelihood]
    alarm, left = np.zeros(len(likelihood)), size
    for x in np.argsort(ratios)[::-1]:
        cost = likelihood[x, 1]
        alarm[x] = 1 if cost <= left else left / cost
        left = max(0, left - cost)
    return alarm


def best_value_first(likelihood, size):
    return spend(likelihood[:, 1], size, value_for_money(likelihood))


@exercise.answer
def one_coin_for_a_tie(likelihood, size):
    value, costs = value_for_money(likelihood).round(9), likelihood[:, 1]
    before, group = (value > value[:, None]) @ costs, (value == value[:, None]) @ costs
    return [min(1, max(0, (size - a) / b)) if b else 1 for a, b in zip(before, group, strict=True)]


@exercise.accept
def any_most_powerful(likelihood, size):
    example, (gains, costs) = best_value_first(likelihood, size), likelihood.T
    each = np.eye(len(costs))
    bound = [*np.ones(len(costs)), *np.zeros(len(costs)), size, -size, -example @ gains]
    breaches = ["a probability is not between 0 and 1"] * (2 * len(costs))
    breaches += ["its size is too large", "its size is too small", "it has the right size, but not the greatest power"]
    return Feasible(example, np.vstack([each, -each, costs, -costs, -gains]), np.array(bound), breaches=breaches)


@exercise.family("positive likelihoods", points=0.5, cases=4)
def positive_model(rng):
    sick, healthy = random_rows(rng, 2, rng.integers(3, 7))
    sharpness = rng.choice([1, 1, 0.01])  # The ratios of a feeble test are close, but do not tie.
    return np.column_stack([healthy + sharpness * (sick - healthy), healthy]).round(4), rng.integers(1, 12) / 20


@exercise.family("ties, zeros, and sizes from 0 to 1", points=0.5, cases=8)
def awkward_model(rng):
    tied, free, useless = rng.integers(1, 5, size=2), rng.integers(1, 5), rng.integers(1, 5)
    counts = np.array([tied, 2 * tied, [free, 0], [0, useless]])
    rows = rng.permutation(np.vstack([counts, 20 - counts.sum(axis=0)])) / 20
    # What `sorted` does with a NaN depends on the version of Python, unless each side of the NaN is in order already.
    before, after = (
        sorted(side, key=lambda row: -row[0] / row[1] if row[1] else -np.inf)
        for side in np.split(rows, [rng.integers(1, 5)])
    )
    return np.array([*before, [0, 0], *after]), rng.choice([0, 1, *rng.integers(1, 100, size=4) / 100])


@exercise.mistake("Your test buys the worst bargains first. Start where p(x | 0) / p(x | 1) is largest.")
def worst_value_first(likelihood, size):
    return spend(likelihood[:, 1], size, -value_for_money(likelihood))


@exercise.mistake("You ranked the observations by p(x | 0) alone. What counts is the power bought per unit of size.")
def most_power_first(likelihood, size):
    return spend(likelihood[:, 1], size, likelihood[:, 0])


@exercise.mistake("You ranked the observations by the difference of their likelihoods. Value for money is a ratio.")
def largest_difference_first(likelihood, size):
    return spend(likelihood[:, 1], size, likelihood[:, 0] - likelihood[:, 1])


@exercise.mistake("Your test stops short of the size. Spend what is left on a part of the next observation.")
def stops_short(likelihood, size):
    return np.floor(best_value_first(likelihood, size))


@exercise.mistake("Your coin's probability is the size that is left over. What fraction of the item does that buy?")
def leftover_as_coin(likelihood, size):
    alarm = best_value_first(likelihood, size)
    return np.where(alarm < 1, alarm * likelihood[:, 1], 1)


@exercise.mistake("The two states are swapped. State 0 is the one to detect, and the size is measured in state 1.")
def states_swapped(likelihood, size):
    return best_value_first(likelihood[:, ::-1], size)


@exercise.mistake(
    "An observation with p(x | 1) = 0 buys power at no cost, so it should always raise the alarm.",
    family="ties, zeros, and sizes from 0 to 1",
)
def free_power_refused(likelihood, size):
    return best_value_first(likelihood, size) * (likelihood[:, 1] > 0)


@exercise.mistake(
    "At size 0 you never raise the alarm. An observation that costs nothing fits even an empty budget.",
    family="ties, zeros, and sizes from 0 to 1",
)
def nothing_at_size_zero(likelihood, size):
    return best_value_first(likelihood, size) * (size > 0)


@exercise.mistake(
    "Your test never raises the alarm where p(x | 0) = 0. The size must be exact, even if the rest of the budget "
    "buys nothing.",
    family="ties, zeros, and sizes from 0 to 1",
)
def stops_at_full_power(likelihood, size):
    return best_value_first(likelihood, size) * (likelihood[:, 0] > 0)


@exercise.mistake(
    "Observations that tie at the threshold each spend all that is left of the size. They must share it.",
    family="ties, zeros, and sizes from 0 to 1",
)
def ties_spend_twice(likelihood, size):
    value, costs = value_for_money(likelihood).round(9), likelihood[:, 1]
    before = (value > value[:, None]) @ costs
    return [min(1, max(0, (size - a) / b)) if b else 1 for a, b in zip(before, costs, strict=True)]


@exercise.mistake(
    "A row of zeros has the ratio 0 / 0, which is NaN, and one NaN can leave the whole result of `sorted` unsorted.",
    family="ties, zeros, and sizes from 0 to 1",
)
def sorted_with_nan(likelihood, size):
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = likelihood[:, 0] / likelihood[:, 1]
    order = sorted(range(len(ratios)), key=lambda x: -ratios[x])
    return spend(likelihood[:, 1], size, -np.argsort(order))


exercise.self_check(
    "`alarm @ likelihood[:, 1]` should equal `size`, with every entry of `alarm` from 0 to 1. Could you gain "
    "power by moving some of the size from one row to another? Try a row that costs no size, with `size` = 0."
)

chapter.worked(
    "exact_test",
    minutes=25,
    idea=r"""
    Go shopping, as in the proof of Theorem 12.7. Take the observations from the largest ratio down. Buy each whole
    while the budget lasts, and spend what is left on a fraction of the next. Ties need no care, since a threshold
    test may do anything at its threshold. Keep buying even when the power has reached 1, because the size must be
    exact.
    """,
)

# Exercise 12.6

exercise = chapter.construction(
    "no_threshold",
    points=3,
    shapes={"likelihood": (3, 2), "alarm": (3,)},
    conditions={
        "likelihood": [Condition("entries", low=0.05), COLUMNS_SUM_TO_ONE],
        "alarm": [Condition("entries", low=0, high=1), WHOLE],
    },
)


@exercise.numbers
def no_threshold_numbers(rng):
    return {"budget": rng.integers(18, 36) / 100, "gain": rng.integers(20, 39) / 100}


@exercise.answer
def a_small_bargain(budget, gain):
    return {"likelihood": [[0.2, 0.05], [0.2 + gain, budget], [0.6 - gain, 0.95 - budget]], "alarm": [0, 1, 0]}


@exercise.answer
def nothing_affordable(budget, gain):
    # Where the best bargain is itself beyond the budget, a threshold test can buy nothing.
    likelihood = [[0.05, 0.99 - 2 * budget], [gain, budget], [0.95 - gain, budget + 0.01]]
    return {"likelihood": likelihood, "alarm": [0, 1, 0]}


@exercise.requires(
    "Any two of the ratios p(x | 0) / p(x | 1) must differ by at least 0.1.",
    mistake=lambda likelihood: {"likelihood": likelihood[:, [1, 1]]},
)
def ratios_differ(likelihood):
    return np.diff(np.sort(likelihood[:, 0] / likelihood[:, 1])).min() >= 0.1 - 1e-9


@exercise.requires(
    "The size, which is the probability of an alarm in state 1, must equal your `budget`.", mistake={"alarm": [1, 1, 0]}
)
def spends_the_budget(likelihood, alarm, budget):
    return abs(alarm.round() @ likelihood[:, 1] - budget) <= 1e-6


@exercise.requires(
    "Your power does not exceed that of the best deterministic threshold test by your `gain`. "
    "Make such tests leave much of the budget unspent, because the next observation in their order does not fit.",
    mistake=lambda budget: {"likelihood": [[0.05, 0.1], [0.9, budget], [0.05, 0.9 - budget]]},
)
def beats_every_threshold(likelihood, alarm, budget, gain):
    powers, sizes = likelihood[np.argsort(-value_for_money(likelihood))].cumsum(axis=0).T
    return abs(alarm.round() @ likelihood[:, 0] - powers[sizes <= budget + 1.001e-6].max(initial=0) - gain) <= 1e-5


@exercise.working
def no_threshold_working(budget, gain, likelihood):
    ratios, power = likelihood[:, 0] / likelihood[:, 1], likelihood[1, 0]
    return fill(
        r"""
        Let the first observation have the size 0.05 and the power 0.2. Give the second the size <<budget>> and the
        power $0.2 + <<gain>> = <<power>>$, and the third what is left. The ratios are $<<ratios>>$. A threshold test
        buys the first, and cannot then afford the second. Our test buys only the second.
        """,
        **locals(),
    )


chapter.worked(
    "no_threshold",
    minutes=15,
    idea=r"""
    Make the best bargain small, and the second best so large that it fits the budget only by itself. A threshold test
    must buy in the order of the ratios, so it leaves most of the budget unspent.
    """,
)

# Exercise 12.7

exercise = chapter.function("best_power")


def with_opposites(values):
    """Never and always raising the alarm, following each kit, and doing the opposite of each."""
    return np.concatenate([[0, 1], values, 1 - values])


def highest_mixture(sizes, powers, level):
    """The best of the points within the level, and of the segments that cross it."""
    within = sizes <= level
    size, power = sizes[within, None], powers[within, None]
    crossings = power + (powers[~within] - power) * (level - size) / (sizes[~within] - size)
    return max(power.max(initial=0), crossings.max(initial=0))


@exercise.answer
def by_trying_pairs(sizes, powers, level):
    points = [(0, 0), (1, 1)]  # With no kit: never raise the alarm, or always.
    for size, power in zip(sizes, powers, strict=True):
        points += [(size, power), (1 - size, 1 - power)]  # Follow the kit, or do the opposite.
    best = 0
    for size, power in points:
        for larger_size, other_power in points:
            if size <= level < larger_size:
                chance = (level - size) / (larger_size - size)  # Of using the second, so as to spend the level.
                best = max(best, power + chance * (other_power - power))
    return best


def by_pairs(sizes, powers, level):
    return highest_mixture(with_opposites(sizes), with_opposites(powers), level)


@exercise.answer
def by_walking_the_hull(sizes, powers, level):
    sizes, powers = with_opposites(sizes), with_opposites(powers)
    size = power = 0
    while True:
        ahead = sizes > size + 1e-12
        slopes = (powers[ahead] - power) / (sizes[ahead] - size)
        corner = slopes.argmax()
        if sizes[ahead][corner] >= level:
            return power + slopes[corner] * (level - size)
        size, power = sizes[ahead][corner], powers[ahead][corner]


def shelf(rng, backwards):
    """The level is mostly among the kits' sizes, where two kits may be mixed, and otherwise beyond them."""
    among = rng.random() < 0.6
    sizes = rng.integers(1, 16, size=rng.integers(4, 7) if among else rng.integers(1, 4))
    powers = rng.integers(sizes + 1, np.minimum(sizes + 11, 20))
    level = 5 * rng.choice(sizes) + rng.choice([0, 0, -2, 1, 3]) if among else rng.choice([2, 4, 85, 92])
    rewired = rng.random(len(sizes)) < backwards
    kits = np.where(rewired, [20 - sizes, 20 - powers], [sizes, powers]) / 20
    # Were only short shelves ever in order, a fault that needs several kits would look like a failure to sort.
    if rng.random() < 0.5:
        kits = kits[:, np.argsort(kits[rng.integers(2)], kind="stable")]
    return *kits, level / 100


@exercise.family("every kit is better than a coin", points=2, cases=7)
def sound_kits(rng):
    return shelf(rng, backwards=0)


@exercise.family("some kits are worse than a coin", points=3, cases=5)
def backward_kits(rng):
    return shelf(rng, backwards=0.6)


@exercise.mistake("This is the best single kit within the level. Picking between two at random can do better.")
def best_single_kit(sizes, powers, level):
    return powers[sizes <= level].max(initial=0)


@exercise.mistake("This is the best that one kit and a coin can do. Picking between two kits can do better.")
def one_kit_and_a_coin(sizes, powers, level):
    sizes, powers = np.r_[sizes, 1 - sizes], np.r_[powers, 1 - powers]
    return np.minimum(level * powers / sizes, 1 - (1 - level) * (1 - powers) / (1 - sizes)).max(initial=level)


@exercise.mistake("Your curve joins each kit to its neighbours in size. A poor kit is better skipped.")
def neighbours_joined(sizes, powers, level):
    order = np.lexsort([powers, sizes])
    return np.interp(level, [0, *sizes[order], 1], [0, *powers[order], 1])


@exercise.mistake(
    "You reverse the right kits, but your curve then visits every kit in order of size. A poor kit is better skipped.",
    family="some kits are worse than a coin",
)
def reversed_and_joined(sizes, powers, level):
    return neighbours_joined(*np.where(powers < sizes, [1 - sizes, 1 - powers], [sizes, powers]), level)


@exercise.mistake("Your results leave out a kit whose size is exactly `level`. It is within the limit.")
def strictly_within(sizes, powers, level):
    return by_pairs(sizes[sizes != level], powers[sizes != level], level)


@exercise.mistake("Of the kits that share a size, your results use only the last. An earlier one may be better.")
def one_kit_for_each_size(sizes, powers, level):
    return by_pairs(*np.transpose(list(dict(zip(sizes, powers, strict=True)).items())), level)


@exercise.mistake("Your results are those of always using a kit. Two tests need none.")
def always_a_kit(sizes, powers, level):
    return highest_mixture(sizes, powers, level)


@exercise.mistake("At a high level your results are too low. They leave out the test that always raises the alarm.")
def never_a_blind_alarm(sizes, powers, level):
    return highest_mixture(np.r_[0, sizes, 1 - sizes], np.r_[0, powers, 1 - powers], level)


@exercise.mistake(
    "Your results make no use of the kits below the diagonal. A kit that is reliably wrong tells you a lot.",
    family="some kits are worse than a coin",
)
def never_the_opposite(sizes, powers, level):
    return highest_mixture(np.append(sizes, [0, 1]), np.append(powers, [0, 1]), level)


@exercise.mistake(
    "Your results are those of reversing just the kits with a power below 1/2. Compare each kit with a coin of the "
    "same size.",
    family="some kits are worse than a coin",
)
def reversed_if_weak(sizes, powers, level):
    return never_the_opposite(*np.where(powers < 0.5, [1 - sizes, 1 - powers], [sizes, powers]), level)


@exercise.mistake(
    "Your results are those of reversing a kit by exchanging its size and its power. How often is the kit silent, in "
    "each state?",
    family="some kits are worse than a coin",
)
def mirrored_in_the_diagonal(sizes, powers, level):
    return highest_mixture(np.r_[0, 1, sizes, powers], np.r_[0, 1, powers, sizes], level)


exercise.self_check(
    "The result is never below `level`, and never falls when a kit is added. Rewiring a kit, so that it alarms "
    "just when it was silent, should change nothing. As `level` grows, the power should follow a concave curve "
    "from (0, 0) to (1, 1)."
)

chapter.worked(
    "best_power",
    minutes=35,
    idea=r"""
    Without coins, you can follow a kit, do the opposite of what it says, or ignore it and always or never raise the
    alarm. Each is a point, with a size and a power. Picking at random fills in the smallest convex set that holds
    these points, and we want the height of its upper edge at `level`.

    That edge never falls, since it is concave and ends at $(1, 1)$, so it is best to spend the whole level. The
    edge is made of segments between two of the points. So try every segment that crosses the level, and keep the
    highest.
    """,
)

# Exercise 12.8

chapter.written(
    "admissibility",
    model_answer=r"""
    **(a)** Let $q$ be a Bayes strategy for $\pi$, and suppose that $q'$ dominates it. In the sum
    $R(\pi, q) - R(\pi, q') = \sum_k \pi_k\, [r_k(q) - r_k(q')]$ no term is negative, and one is positive, because
    its $\pi_k$ is. So $q'$ has a smaller risk than a Bayes strategy, which is impossible.

    Now let $\pi$ be least favourable with no zero entry, and let $q$ be minimax. By Theorem 12.5, $q$ is a Bayes
    strategy for $\pi$, so it is admissible. By the same theorem $R^*(\pi) = \max_k r_k(q)$, so condition 2 of
    Theorem 12.4 holds: every state with $\pi_k > 0$ has the largest state risk. That is every state, so $q$ is
    an equalizer.

    **(b)** Let both decisions cost 2 in state 0. In state 1, let decision 0 cost 0 and decision 1 cost 1. Every
    strategy has $r_0 = 2$ and $r_1 \le 1$, so every strategy is minimax, with $V = 2$. Decision 1, with state risks
    $(2, 1)$, is dominated by decision 0, with $(2, 0)$. The prior $(1, 0)$ has Bayes risk $2 = V$, so it is least
    favourable. It has a zero entry, as (a) says that it must.

    **(c)** Take no observation, and two decisions that cost 0 and 1 respectively, whatever the state. Always taking
    the second is an equalizer with worst case 1, but the first has worst case 0.
    """,
    rubric=[
        (1, "Proves that a Bayes strategy is admissible, using the positive prior for the strict inequality."),
        (1, "Uses the minimax theorem to deduce that a minimax strategy is admissible and an equalizer."),
        (1, "Gives a loss table with a minimax strategy and a strategy that dominates it."),
        (1, "Proves that this strategy is minimax among randomized strategies, and gives a least favourable prior."),
        (1, "Gives an equalizer, and a strategy whose worst case is smaller."),
    ],
)

chapter.worked(
    "admissibility",
    minutes=35,
    idea=r"""
    For (a), suppose that something dominates the Bayes strategy, and compare their risks under the prior. Part (a)
    then tells you where to look in (b): the least favourable prior must ignore a state. So make one state so bad
    that nothing else affects the worst case.
    """,
)

# What the exercises lean on, when they are set without the chapter

THRESHOLD_TEST = "To state the general result ... zeros do no harm."
SHOPPING = "Think of choosing a test as shopping ... with the best value."

chapter.leans_on("Chapter 12", "1: Here is the notation in brief ...")
chapter.leans_on("Definition 12.1", "Throughout the chapter $X$ ...")
chapter.leans_on("Proposition 12.2", "Definition 12.1")
chapter.leans_on("Definition 12.3", "Definition 12.1")
chapter.leans_on("Theorem 12.4", "Definition 12.3")
chapter.leans_on("Theorem 12.5", "Definition 12.3")
chapter.leans_on("Theorem 12.7", "Definition 12.6", SHOPPING, THRESHOLD_TEST)
chapter.leans_on("worst_case", "Definition 12.1")
chapter.leans_on("minimax_screening")
chapter.leans_on(
    "guarded_risk",
    "The clinic's X-ray machine is loaded ...",
    "The doctor still knows ...",
    "Definition 12.3",
    "A **linear program** minimizes ... losses can be negative.",
    "costs = np.einsum(",
)
chapter.leans_on("lemma_proof")
chapter.leans_on("exact_test", "Theorem 12.7")
chapter.leans_on("no_threshold", "Definition 12.6", SHOPPING, THRESHOLD_TEST)
chapter.leans_on("best_power", "Definition 12.6", "Plot each test as a point ... from radar).")
chapter.leans_on(
    "admissibility",
    "A strategy like this, with the same risk ...",
    "Theorem 12.4",
    "Theorem 12.5",
    "Say that $q'$ **dominates** ... **admissible**.",
)
