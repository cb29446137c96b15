"""Chapter 1: answers, cases, known mistakes, the rubric and worked solutions."""

from itertools import combinations

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import AnyOptimal, Close
from bdt_course.exercises.form import NOT_NEGATIVE, PROBABILITY
from bdt_course.exercises.generators import (
    different_sizes,
    random_distribution,
    random_joint,
    random_loss,
    random_rows,
)
from bdt_course.exercises.worked import fill

chapter = Chapter("01_bayes_risk")

# Exercise 1.1

exercise = chapter.function("posterior_table", warm_up=True)

exercise.self_check(
    "Each row should sum to 1. An observation that is equally likely in all states should leave the prior as it was."
)

chapter.worked(
    "posterior_table",
    minutes=5,
    idea=r"""
    Bayes' theorem is two steps. Multiply each column of the likelihood by its state's prior, which gives the joint
    $p(x, k)$. Then divide each row by its sum, which is the evidence $p(x)$.
    """,
)


@exercise.answer
def by_broadcasting(likelihood, prior):
    joint = likelihood * prior  # column k is multiplied by prior[k]
    evidence = joint.sum(axis=1, keepdims=True)  # a column: one sum a row
    return joint / evidence


@exercise.answer
def row_by_row(likelihood, prior):
    table = []
    for row in likelihood:
        products = [value * weight for value, weight in zip(row, prior, strict=True)]
        table.append([product / sum(products) for product in products])
    return table


@exercise.family("tables that are not square", points=0.5)
def oblong_model(rng):
    observations, states = different_sizes(rng, 2)
    return random_rows(rng, states, observations).T, random_distribution(rng, states)


@exercise.family("square tables", points=0.5)
def square_model(rng):
    size = rng.integers(2, 5)
    likelihood = random_rows(rng, size, size).T
    if size == 4:
        likelihood = np.vstack([random_rows(rng, 4, 3).T, 1e-20 * likelihood[0]])
    return likelihood, random_distribution(rng, size)


@exercise.mistake("The prior plays no part in your result. Weight each likelihood by it before you normalize.")
def prior_left_out(likelihood, prior):
    return likelihood / likelihood.sum(axis=1, keepdims=True)


@exercise.mistake("This is the joint p(x, k). Divide each row by its sum, p(x).")
def not_normalized(likelihood, prior):
    return likelihood * prior


@exercise.mistake("Your columns sum to 1, over the observations. It is each row, over the states, that must sum to 1.")
def wrong_axis(likelihood, prior):
    joint = likelihood * prior
    return joint / joint.sum(axis=0)


@exercise.mistake(
    "Your rows are the joint's, over the plain sum of the likelihoods. The evidence p(x) weights those by the prior."
)
def unweighted_evidence(likelihood, prior):
    return likelihood * prior / likelihood.sum(axis=1, keepdims=True)


@exercise.mistake(
    "Column k was divided by the sum of row k. Use `keepdims=True`, so that each row meets its own sum.",
    family="square tables",
)
def no_keepdims(likelihood, prior):
    joint = likelihood * prior
    return joint / joint.sum(axis=1)


@exercise.mistake(
    "A very rare observation gets a posterior near 0 in every state, as when a small number guards the division. "
    "Every p(x) is positive, so no guard is needed.",
    family="square tables",
    like=lambda likelihood, prior: Close(guarded_division(likelihood, prior), atol=1e-3),
)
def guarded_division(likelihood, prior):
    joint = likelihood * prior
    return joint / (joint.sum(axis=1, keepdims=True) + 1e-12)


# Exercise 1.2

exercise = chapter.function("strategy_risk", warm_up=True)

exercise.self_check(
    "If every loss is 1, the risk is 1. Each pair of an observation and a state should enter once, with the loss "
    "of the decision that the strategy takes there, weighted by how often that pair occurs."
)

chapter.worked(
    "strategy_risk",
    minutes=5,
    idea=r"""
    The risk weights the loss in each cell $(x, k)$ of the joint by that cell's probability. In that cell the strategy
    decides $q(x)$, so the loss is $W(k, q(x))$. Make a table of these losses in the shape of the joint, multiply the
    two entry by entry, and add. Two nested loops over $x$ and $k$ are just as right.
    """,
)


@exercise.answer
def by_indexing(joint, loss, strategy):
    paid = loss[:, strategy].T  # paid[x, k] is loss[k, strategy[x]]
    return np.sum(joint * paid)


@exercise.answer
def by_double_sum(joint, loss, strategy):
    return sum(joint[x][k] * loss[k][strategy[x]] for x in range(len(joint)) for k in range(len(loss)))


def random_task(rng, observations, states, decisions):
    return random_joint(rng, observations, states), random_loss(rng, states, decisions)


@exercise.family("sets of three different sizes", points=0.5)
def oblong_strategy(rng):
    observations, states, decisions = different_sizes(rng)
    return *random_task(rng, observations, states, decisions), rng.integers(decisions, size=observations)


@exercise.family("as many decisions as states", points=0.5)
def square_strategy(rng):
    observations, states = different_sizes(rng, 2)
    joint, loss = random_task(rng, observations, states, states)
    return joint, loss - 5, rng.integers(states, size=observations)


@exercise.mistake("This is the risk of the best strategy. Use the decisions that you were given, good or bad.")
def best_instead(joint, loss, strategy):
    return (joint @ loss).min(axis=1).sum()


@exercise.mistake("This risk is weighted by p(x) twice. The joint p(x, k) already contains it.")
def weighted_twice(joint, loss, strategy):
    return joint.sum(axis=1) @ (joint * loss[:, strategy].T).sum(axis=1)


@exercise.mistake(
    "This is the risk divided by the number of observations. The joint already sums to 1, so just add the terms."
)
def averaged(joint, loss, strategy):
    return (joint * loss[:, strategy].T).sum(axis=1).mean()


@exercise.mistake(
    "This is the risk under the transposed loss. Rows are states: use `loss[k, d]`.",
    family="as many decisions as states",
)
def transposed_loss(joint, loss, strategy):
    return np.sum(joint * loss[strategy])


@exercise.mistake("This is the sum of the partial risks, without their weights p(x). Use the joint, not the posterior.")
def unweighted_partial_risks(joint, loss, strategy):
    return by_indexing(joint / joint.sum(axis=1, keepdims=True), loss, strategy)


# Exercise 1.3

exercise = chapter.by_hand(
    "screening",
    parts={"posterior": 1, "partial_risks": 1, "risk": 1},
    forms={"posterior": PROBABILITY, "partial_risks": NOT_NEGATIVE, "risk": NOT_NEGATIVE},
)

exercise.self_check(
    posterior="Count it out for 10,000 people. How many of the sick test positive, and how many of the healthy?",
    partial_risks=(
        "Both are given a positive test, so the prevalence has done its work. In which state does each decision cost "
        "something?"
    ),
    risk=(
        "This averages over everybody, whatever their result. Have you both kinds of error, each with its joint "
        "probability?"
    ),
)

chapter.worked(
    "screening",
    minutes=10,
    idea=r"""
    Build the joint table first, as prior times likelihood. The posterior and the partial risks need only its row for
    a positive test. The risk is an average over everyone, so it needs both rows.
    """,
)


@exercise.numbers
def screening_numbers(rng):
    return {
        "prevalence": rng.integers(2, 16) / 100,
        "sensitivity": rng.integers(16, 20) / 20,
        "specificity": rng.integers(14, 19) / 20,
        "miss": 10 * rng.integers(3, 10),
        "false_alarm": rng.integers(2, 10),
    }


def screening_results(sick, prevalence, sensitivity, false_positive, miss, false_alarm):
    return {
        "posterior": sick,
        "partial_risks": [sick * miss, (1 - sick) * false_alarm],
        "risk": prevalence * (1 - sensitivity) * miss + (1 - prevalence) * false_positive * false_alarm,
    }


def sick_if_positive(prevalence, sensitivity, false_positive):
    return prevalence * sensitivity / (prevalence * sensitivity + (1 - prevalence) * false_positive)


@exercise.answer
def by_formula(prevalence, sensitivity, specificity, miss, false_alarm):
    sick = sick_if_positive(prevalence, sensitivity, 1 - specificity)
    return screening_results(sick, prevalence, sensitivity, 1 - specificity, miss, false_alarm)


@exercise.answer
def by_library(prevalence, sensitivity, specificity, miss, false_alarm):
    likelihood = np.array([[1 - sensitivity, specificity], [sensitivity, 1 - specificity]])
    prior, loss = [prevalence, 1 - prevalence], [[miss, 0], [0, false_alarm]]
    positive = bdt.posterior(likelihood, prior)[1]
    return {
        "posterior": positive[0],
        "partial_risks": bdt.partial_risks(positive, loss),
        "risk": bdt.risk(likelihood * prior, loss, [0, 1]),
    }


@exercise.working
def screening_working(prevalence, sensitivity, specificity, miss, false_alarm):
    healthy, miss_rate, alarm_rate = 1 - prevalence, 1 - sensitivity, 1 - specificity
    found, missed = prevalence * sensitivity, prevalence * miss_rate
    alarmed, cleared = healthy * alarm_rate, healthy * specificity
    sick = found / (found + alarmed)
    well = 1 - sick
    untreated, treated = sick * miss, well * false_alarm
    risk = missed * miss + alarmed * false_alarm
    return fill(
        r"""
        | $p(x, k)$ | sick | healthy |
        |:--|--:|--:|
        | positive | <<prevalence>> × <<sensitivity>> = <<found>> | <<healthy>> × <<alarm_rate>> = <<alarmed>> |
        | negative | <<prevalence>> × <<miss_rate>> = <<missed>> | <<healthy>> × <<specificity>> = <<cleared>> |

        **The posterior** is the sick people's part of the first row:

        $$
        p(\text{sick} \mid \text{positive}) = \frac{<<found>>}{<<found>> + <<alarmed>>} = <<sick>>.
        $$

        **The partial risks.** Not treating costs <<miss>> if the person is sick, so its partial risk is
        $<<sick>> \cdot <<miss>> = <<untreated>>$. Treating costs <<false_alarm>> if the person is healthy, so its
        partial risk is $<<well>> \cdot <<false_alarm>> = <<treated>>$.

        **The risk.** The strategy pays in two cells of the table, for the sick who test negative and for the healthy
        who test positive:

        $$
        R = <<missed>> \cdot <<miss>> + <<alarmed>> \cdot <<false_alarm>> = <<risk>>.
        $$
        """,
        **locals(),
    )


@exercise.mistake("The sensitivity is p(positive | sick). You need p(sick | positive), from Bayes' theorem.")
def inverse_confused(prevalence, sensitivity, specificity, miss, false_alarm):
    return screening_results(sensitivity, prevalence, sensitivity, 1 - specificity, miss, false_alarm)


@exercise.mistake("A healthy person tests positive with probability 1 − specificity, not the specificity.")
def specificity_as_rate(prevalence, sensitivity, specificity, miss, false_alarm):
    sick = sick_if_positive(prevalence, sensitivity, specificity)
    return screening_results(sick, prevalence, sensitivity, specificity, miss, false_alarm)


@exercise.mistake("Your posterior treats the two states as equally likely beforehand. Use the prevalence.")
def prevalence_left_out(prevalence, sensitivity, specificity, miss, false_alarm):
    sick = sick_if_positive(0.5, sensitivity, 1 - specificity)
    return screening_results(sick, prevalence, sensitivity, 1 - specificity, miss, false_alarm)


@exercise.mistake("The two losses are swapped. A miss is a sick person who is not treated.")
def losses_swapped(prevalence, sensitivity, specificity, miss, false_alarm):
    return by_formula(prevalence, sensitivity, specificity, false_alarm, miss)


@exercise.mistake("Your risk counts only those who test positive. The sick who test negative go untreated, at a loss.")
def misses_left_out(prevalence, sensitivity, specificity, miss, false_alarm):
    right = by_formula(prevalence, sensitivity, specificity, miss, false_alarm)
    return right | {"risk": (1 - prevalence) * (1 - specificity) * false_alarm}


@exercise.mistake("Your partial risks are in the wrong order. That of not treating comes first.")
def risks_reversed(**numbers):
    right = by_formula(**numbers)
    return right | {"partial_risks": right["partial_risks"][::-1]}


@exercise.mistake("Your risk is a little high, as when everyone can be a false alarm. Only the healthy can.")
def everyone_can_alarm(prevalence, sensitivity, specificity, miss, false_alarm):
    right = by_formula(prevalence, sensitivity, specificity, miss, false_alarm)
    return right | {"risk": right["risk"] + prevalence * (1 - specificity) * false_alarm}


# Exercise 1.4

proof = chapter.proof("split_proof", points=2)
proof.step(
    "A",
    r"For every $q$, $R'(q) - R(q) = \sum_{x, k} p(x, k)\, [W'(k, q(x)) - W(k, q(x))]$.",
    "The two risks of any $q$ differ by the average of $W'(k, q(x)) - W(k, q(x))$ under the joint.",
)
proof.step(
    "B",
    r"Every strategy $q$ has $\lvert R'(q) - R(q) \rvert \le \varepsilon$.",
    r"Changing from one table to the other moves no strategy's risk by more than $\varepsilon$.",
    needs="A",
)
proof.step(
    "C",
    r"$R'(q') \le R'(q^*)$.",
    "Under the table $W'$, the risk of $q^*$ is at least that of $q'$.",
)
proof.step(
    "D",
    r"$R(q') \le R'(q^*) + \varepsilon$.",
    r"$R'(q') \le R(q^*) + \varepsilon$.",
    needs="BC",
)
proof.false_step(
    r"$R(q') \le R(q^*)$.",
    "Under the table $W$, the risk of $q^*$ is at least that of $q'$.",
    flaws=["q′ is best for the wrong table. Under the true one it can be worse than q*."],
)
proof.false_step(
    r"$R(q') \le R(q^*) + \varepsilon$.",
    r"$R'(q^*) \le R'(q') + \varepsilon$.",
    flaws=[
        "one decision's losses can be too high by ε and another's too low by ε, which moves their difference by 2ε."
    ],
)
proof.false_step(
    r"For every $q$, $R'(q) - R(q) = \sum_{x, k} p(k \mid x)\, [W'(k, q(x)) - W(k, q(x))]$.",
    r"For every $q$, $R'(q) - R(q) = \sum_{x, k} p(x \mid k)\, [W'(k, q(x)) - W(k, q(x))]$.",
    flaws=["a risk weights each loss by the joint p(x, k). These weights need not even sum to 1."],
)
proof.false_step(
    r"Every strategy $q$ has $\lvert R'(q) - R(q) \rvert \le \varepsilon / \lvert X \rvert$.",
    "Changing from one table to the other moves every strategy's risk by the same amount.",
    flaws=[
        "errors need not cancel. If every loss rises by ε, so does every risk.",
        "an error in one column affects only the strategies that take that decision.",
    ],
)
proof.false_step(
    "At every $x$, the decision $q'(x)$ has the least share under $W$.",
    "At every $x$, the decision $q^*(x)$ has the least share under $W'$.",
    flaws=["where two decisions nearly tie, the smallest change in the losses can swap them."],
)

chapter.worked(
    "split_proof",
    minutes=10,
    idea=r"""
    A risk is an average of losses (<<A>>), so it is wrong by no more than they are (<<B>>). All that we know of $q'$ is
    that it wins under $W'$ (<<C>>). So go from $R(q')$ to $R'(q')$, to $R'(q^*)$, to $R(q^*)$. The first and the last
    of these moves cost at most $\varepsilon$ each. Step <<D>> makes two of the three.
    """,
)

# Exercise 1.5

exercise = chapter.function("best_strategy", warm_up=True)

exercise.self_check(
    "Work out one row by hand, with one number for each decision. Adding 100 to every loss should change no "
    "decision, and nor should halving a row of `joint`."
)

chapter.worked(
    "best_strategy",
    minutes=5,
    idea=r"""
    By Theorem 1.3, each observation can be decided by itself. Work with the shares $S(x, d)$ rather than the partial
    risks. Where $p(x) > 0$ the two have the same minimizers, and the shares need no division, so an impossible
    observation does no harm: its row is all zeros, and any decision will do.
    """,
)


@exercise.answer
def least_share(joint, loss):
    shares = joint @ loss  # shares[x, d]
    return np.argmin(shares, axis=1)


@exercise.answer
def last_of_the_best(joint, loss):
    decisions = range(loss.shape[1] - 1, -1, -1)
    return [min(decisions, key=lambda d, row=row: np.dot(row, loss[:, d])) for row in joint]


@exercise.accept
def any_best(joint, loss):
    return AnyOptimal(bdt.optimal_decisions(joint, loss))


@exercise.family("small tasks", points=0.5)
def small_task(rng):
    observations, states, decisions = different_sizes(rng)
    return random_task(rng, observations, states, decisions)


@exercise.family("thirty observations, some of them impossible", points=0.5, cases=3)
def large_task(rng):
    common, loss = random_task(rng, 24, 3, 3)
    return rng.permutation(np.vstack([common, 1e-12 * common[:3], np.zeros((3, 3))])), loss - 8


@exercise.mistake("These are the worst decisions. The table holds losses, so take the `argmin`.")
def worst(joint, loss):
    return np.argmax(joint @ loss, axis=1)


@exercise.mistake("This is the most probable state. The best decision depends on the losses too.")
def likeliest_state(joint, loss):
    return np.argmax(joint, axis=1)


@exercise.mistake("These are the least values. A strategy lists where they occur: `argmin`, not `min`.")
def values_for_places(joint, loss):
    return np.min(joint @ loss, axis=1)


@exercise.mistake("These are the best observations for each decision. Minimize over the decisions: `axis=1`.")
def over_observations(joint, loss):
    return np.argmin(joint @ loss, axis=0)


@exercise.mistake(
    "These decisions suit the transposed loss. Rows are states and columns are decisions.",
    family="thirty observations, some of them impossible",
)
def transposed_decisions(joint, loss):
    return np.argmin(joint @ loss.T, axis=1)


@exercise.mistake(
    "These decisions are best if the likeliest state is certain. Every state counts, weighted by its probability."
)
def best_for_the_likeliest(joint, loss):
    return loss.argmin(axis=1)[joint.argmax(axis=1)]


@exercise.mistake(
    "These decisions suit the losses without their signs. A negative loss is a gain.",
    family="thirty observations, some of them impossible",
)
def signs_dropped(joint, loss):
    return least_share(joint, abs(loss))


@exercise.mistake(
    "Your results never use a decision whose number is |K| or more. There may be more of them than states."
)
def one_decision_for_each_state(joint, loss):
    return least_share(joint, loss[:, : len(loss)])


@exercise.mistake(
    "A very rare observation gets decision 0, as when small numbers count as zero or as tied. It has a best one too.",
    family="thirty observations, some of them impossible",
)
def rare_as_impossible(joint, loss):
    return np.where(joint.sum(axis=1) > 1e-9, least_share(joint, loss), 0)


# Exercise 1.6

exercise = chapter.function("bakery_loss")

exercise.self_check(
    "Do the accounts of three days by hand: one with no trays, one with loaves left over, and one with customers "
    "turned away. Each loaf is paid for, and then either sold or salvaged, never both. Which numbers count "
    "loaves, and which trays?"
)

chapter.worked(
    "bakery_loss",
    minutes=15,
    idea=r"""
    The baker chooses the number of trays, so that is the decision. To choose perfectly the baker would need to know
    the day's demand, so that is the state. The forecast is the observation. It changes the probabilities of the
    states, and has no place in the loss table.

    For each demand and each number of trays, follow the money. Every loaf baked is paid for. The number sold is the
    smaller of demand and supply, and the rest go to the farmer.
    """,
)


@exercise.answer
def by_table(max_demand, max_trays, tray, cost, price, salvage):
    demand = np.arange(max_demand + 1)[:, None]  # a column of states
    baked = tray * np.arange(max_trays + 1)  # a row of decisions
    sold = np.minimum(demand, baked)  # sold[k, d]
    return cost * baked - price * sold - salvage * (baked - sold)


@exercise.answer
def by_cases(max_demand, max_trays, tray, cost, price, salvage):
    def profit(demand, baked):
        if demand >= baked:
            return (price - cost) * baked
        return (price - cost) * demand + (salvage - cost) * (baked - demand)

    return [[-profit(k, tray * d) for d in range(max_trays + 1)] for k in range(max_demand + 1)]


@exercise.family("leftovers are thrown away", points=2, cases=3)
def no_salvage(rng):
    (tray, max_trays), cost = rng.integers(2, 4, size=2).tolist(), rng.integers(4, 8) / 2
    return int(rng.integers(4, 8)), max_trays, tray, cost, cost + rng.integers(2, 12) / 2, 0.0


@exercise.family("leftovers are sold cheaply", points=2, cases=3)
def with_salvage(rng):
    return *no_salvage(rng)[:-1], rng.integers(1, 8) / 4


@exercise.mistake("This is the profit. A loss is to be minimized, so change its sign.")
def profit_table(max_demand, max_trays, tray, cost, price, salvage):
    return -by_table(max_demand, max_trays, tray, cost, price, salvage)


@exercise.mistake("Your rows are the decisions. Rows are states, and the state is what the baker cannot choose.")
def trays_in_rows(max_demand, max_trays, tray, cost, price, salvage):
    return by_table(max_demand, max_trays, tray, cost, price, salvage).T


@exercise.mistake("The last row and column are missing: `max_demand` and `max_trays` are themselves possible.")
def one_short(max_demand, max_trays, tray, cost, price, salvage):
    return by_table(max_demand - 1, max_trays - 1, tray, cost, price, salvage)


@exercise.mistake("Decision d bakes d trays, which is `d * tray` loaves.")
def loaves_for_trays(max_demand, max_trays, tray, cost, price, salvage):
    return by_table(max_demand, max_trays, 1, cost, price, salvage)


@exercise.mistake("Your baker sells loaves that were never baked. Sales are the smaller of demand and supply.")
def sells_to_everyone(max_demand, max_trays, tray, cost, price, salvage):
    demand = np.arange(max_demand + 1)[:, None]
    baked = tray * np.arange(max_trays + 1)
    return cost * baked - price * demand - salvage * np.maximum(baked - demand, 0)


@exercise.mistake("Leftover loaves bring in `salvage` each.", family="leftovers are sold cheaply")
def salvage_forgotten(max_demand, max_trays, tray, cost, price, salvage):
    return by_table(max_demand, max_trays, tray, cost, price, 0)


@exercise.mistake(
    "When demand exceeds supply, your baker has a negative number of loaves left over.",
    family="leftovers are sold cheaply",
)
def negative_leftovers(max_demand, max_trays, tray, cost, price, salvage):
    surplus = tray * np.arange(max_trays + 1) - np.arange(max_demand + 1)[:, None]
    return by_table(max_demand, max_trays, tray, cost, price, 0) - salvage * surplus


@exercise.mistake("In your table a whole tray costs `cost`. That is the cost of one loaf.")
def cost_of_a_tray(max_demand, max_trays, tray, cost, price, salvage):
    return by_table(max_demand, max_trays, tray, cost / tray, price, salvage)


# Exercise 1.7

exercise = chapter.construction(
    "useless_test",
    points=3,
    shapes={"joint": (2, 2), "loss": (2, 2)},
    conditions={"joint": [NO_NEGATIVES, SUMS_TO_ONE, Condition("row sums", low=0.1)]},
)


@exercise.numbers
def useless_test_numbers(rng):
    low, high = np.sort(rng.integers(1, 10, 2))
    return {"posteriors": [low / 20, (high + 10) / 20], "risk": rng.integers(2, 10)}


@exercise.answer
def one_costly_error(posteriors, risk):
    joint = np.column_stack([posteriors, 1 - np.array(posteriors)]) / 2
    cheap = risk / joint[:, 1].sum()
    return {"joint": joint, "loss": [[0, np.ceil(cheap / posteriors[0])], [cheap, 0]]}


@exercise.answer
def always_decision_1(posteriors, risk):
    joint = np.column_stack([posteriors, 1 - posteriors]) * [[0.3], [0.7]]
    return {"joint": joint, "loss": [[risk - 1, risk], [risk + 50, risk]]}


@exercise.requires(
    "The posteriors p(k = 0 | x) are not your `posteriors`. Row x of the joint is p(x) times the posterior at x.",
    mistake={"joint": [[0.25, 0.25], [0.25, 0.25]]},
)
def has_the_posteriors(joint, posteriors):
    return abs(np.sort(joint[:, 0] / joint.sum(axis=1)) - posteriors).max() <= 0.001001


@exercise.requires(
    "The state must matter: each decision has to beat the other by at least 1 in one of the states.",
    mistake=lambda risk: {"loss": [[risk, risk + 1], [risk, risk + 1]]},
)
def state_matters(loss):
    advantage = loss[:, 0] - loss[:, 1]
    return advantage.max() >= 1 - 1e-9 and advantage.min() <= -1 + 1e-9


@exercise.requires(
    "Your test lowers the risk, because its two results call for different decisions. "
    "Make one error so costly that neither posterior crosses the point where the decision changes.",
    mistake={"loss": [[1, 0], [0, 1]]},
)
def changes_nothing(joint, loss):
    shares = joint @ loss
    return shares.sum(axis=0).min() - shares.min(axis=1).sum() <= 0.002002


@exercise.requires(
    "Your test is useless, as it should be, but the least risk is not your `risk`.",
    mistake=lambda loss: {"loss": 2 * loss},
)
def has_the_risk(joint, loss, risk):
    shares = joint @ loss
    return max(abs(shares.sum(axis=0).min() - risk), abs(shares.min(axis=1).sum() - risk)) <= 0.001001


@exercise.working
def useless_test_working(posteriors, risk, joint, loss):
    low, other, cheap, dear = posteriors[0], joint[:, 1].sum(), loss[1, 0], loss[0, 1]
    switch = cheap / (cheap + dear)
    return fill(
        r"""
        Give each result the probability $1/2$, so that $p(k = 1) = <<other>>$. Let right decisions cost nothing.
        Always taking decision 0 then has the risk <<risk>> if $W(1, 0) = <<risk>> / <<other>> = <<cheap>>$.

        With $W(0, 1) = <<dear>>$, decision 0 is the better one whenever $p(k = 0 \mid x)$ is above
        $<<cheap>> / (<<cheap>> + <<dear>>) = <<switch>>$. Even the lower posterior, <<low>>, is above that.
        """,
        **locals(),
    )


chapter.worked(
    "useless_test",
    minutes=15,
    idea=r"""
    A test lowers the risk only if it can change the decision. So make one error so costly that both posteriors lie on
    the same piece of the lower envelope. The prior lies between them, so the same decision is best without the test.
    The loss of the other error then sets the risk.
    """,
)

# Exercise 1.8

exercise = chapter.function("small_cupboard")

exercise.self_check(
    "With a shelf for every decision you should get the Bayes risk, and with one shelf the risk of the best "
    "constant strategy. Reordering the columns of `loss` should change nothing. Can your search reach every "
    "packing, and is one packing used at every observation?"
)

chapter.worked(
    "small_cupboard",
    minutes=20,
    idea=r"""
    Once the cupboard is packed, what remains is an ordinary Bayesian task with fewer decisions, and it splits over $x$.
    The packing does not split, because one choice serves every observation. So search the packings, of which there are
    at most ten, and apply Theorem 1.3 to each. A further decision can never raise the least share, so only full
    cupboards need be tried.

    Packing one decision at a time can fail. Take the doctor's losses, a perfect X-ray and equal priors. The best single
    decision is the weak medicine, with risk 3.5. The best pair is no medicine and the strong one, with risk 0.
    """,
)


@exercise.answer
def over_subsets(joint, loss, shelves):
    shares = joint @ loss  # shares[x, d]
    packings = combinations(range(loss.shape[1]), shelves)
    # Each observation gets the packed decision of least share.
    return min(shares[:, packed].min(axis=1).sum() for packed in packings)


@exercise.answer
def by_removal(joint, loss, shelves):
    everything = range(loss.shape[1])
    left_out = combinations(everything, len(everything) - shelves)
    return min(bdt.bayes_risk(joint, np.delete(loss, list(unstocked), axis=1)) for unstocked in left_out)


def specialists_and_a_compromise(rng, observations, states):
    """Each state has a decision that suits it alone, and one more decision is fair in all of them."""
    loss = rng.integers(14, 21, size=(states, states + 1)).astype(float)
    loss[np.arange(states), np.arange(states)] = rng.integers(0, 3, size=states)
    loss[:, -1] = rng.integers(6, 10, size=states)
    return telling_joint(rng, observations, states), rng.permutation(loss, axis=1)


def telling_joint(rng, observations, states):
    counts = rng.integers(0, 3, size=(observations, states))
    counts[np.arange(observations), np.arange(observations) % states] += rng.integers(8, 20, size=observations)
    return rng.multinomial(1000, counts.ravel() / counts.sum()).reshape(counts.shape) / 1000


@exercise.family("one shelf, or room for everything", points=1, cases=3)
def extremes(rng):
    joint, loss = specialists_and_a_compromise(rng, 4, 2)
    return joint, loss, int(rng.choice([1, 3]))


@exercise.family("some decisions must go", points=2, cases=3)
def some_shelves(rng):
    states = int(rng.integers(2, 4))
    return *specialists_and_a_compromise(rng, 5, states), int(rng.integers(2, states + 1))


@exercise.family("forty observations", points=2, cases=3)
def many_observations(rng):
    if rng.random() < 0.6:
        return *specialists_and_a_compromise(rng, 40, 4), int(rng.choice([3, 4, 4]))
    # The first two decisions are the best pair. No adding, dropping or swapping of one at a time leads to it.
    two_pairs = np.array([[1, 22, -1, 18, 12], [1, 22, 18, -1, 12], [22, 0, 6, 12, 12], [22, 0, 12, 6, 12]])
    loss = two_pairs - 6.0 + rng.integers(0, 2, size=(4, 5))
    return telling_joint(rng, 40, 4), rng.permutation(loss, axis=1), 2


@exercise.mistake("This is the Bayes risk with every decision at hand. Only `shelves` of them may be used.")
def no_limit(joint, loss, shelves):
    return (joint @ loss).min(axis=1).sum()


@exercise.mistake(
    "Your risks are those of keeping the decisions that are best alone. In a good stock they complement each other.",
    family="some decisions must go",
)
def best_alone(joint, loss, shelves):
    shares = joint @ loss
    return shares[:, np.argsort(shares.sum(axis=0))[:shelves]].min(axis=1).sum()


def added_one_at_a_time(shares, shelves, packed=()):
    while len(packed) < shelves:
        packed = min(([*packed, d] for d in range(shares.shape[1])), key=lambda some: shares[:, some].min(axis=1).sum())
    return packed


@exercise.mistake(
    "Your risks are those of packings built on the best single decision. It need not be in the best pair.",
    family="forty observations",
)
def greedy(joint, loss, shelves):
    shares = joint @ loss
    return shares[:, added_one_at_a_time(shares, shelves)].min(axis=1).sum()


@exercise.mistake(
    "Some of your risks are those of a good packing that is not the best. Changing one decision at a time can miss it.",
    family="forty observations",
)
def greedy_with_a_swap(joint, loss, shelves):
    shares = joint @ loss
    packed = set(added_one_at_a_time(shares, shelves))
    near = [some for some in combinations(range(loss.shape[1]), shelves) if len(set(some) - packed) <= 1]
    return min(shares[:, some].min(axis=1).sum() for some in near)


@exercise.mistake(
    "Your risks are those of growing a packing one decision at a time, from each start. The best may not grow that "
    "way.",
    family="forty observations",
)
def greedy_from_each_start(joint, loss, shelves):
    shares = joint @ loss
    return min(shares[:, added_one_at_a_time(shares, shelves, [d])].min(axis=1).sum() for d in range(loss.shape[1]))


@exercise.mistake(
    "Your risks are those of dropping decisions one at a time. One that is not missed from a full cupboard may be "
    "needed in a small one.",
    family="forty observations",
)
def greedy_removal(joint, loss, shelves):
    shares = joint @ loss
    while shares.shape[1] > shelves:
        options = [np.delete(shares, d, axis=1) for d in range(shares.shape[1])]
        shares = min(options, key=lambda option: option.min(axis=1).sum())
    return shares.min(axis=1).sum()


# Exercise 1.9

chapter.written(
    "what_is_left_out",
    model_answer=r"""
    **(a)** The model assumes that $p(x, k)$ is the same whichever strategy we choose. Here the senders adapt,
    so the joint is really $p_q(x, k)$ and $R(q) = \sum_x \sum_k p_q(x, k)\, W(k, q(x))$. Changing $q$ at one $x$
    now changes the weights in the terms of other observations. The shares $S(x, d)$ are no longer fixed
    numbers. The proof needs them to be when it writes $R(q) = \sum_x S(x, q(x))$ with one table for every $q$, and
    then minimizes each term by itself.

    **(b)** Take two wordings, $x \in \{u, v\}$. At present 20% of messages are spam, all worded $u$. Honest
    mail is worded $u$ for 5% of all messages and $v$ for 75%. A spam let through costs 1, and an honest message
    blocked costs 1. The Bayes strategy blocks $u$ (share 0.05 against 0.2) and passes $v$, and promises risk 0.05.
    The senders switch to $v$. Now all spam passes and the honest 5% is still blocked, so the risk is
    $0.2 + 0.05 = 0.25$. Passing everything has risk 0.2, whatever the senders do.
    """,
    rubric=[
        (1, "Names the assumption: the joint distribution does not depend on the strategy."),
        (1, "Locates the step that fails: the terms for different x can no longer be minimized separately."),
        (
            1,
            "Gives a complete example, with a correct Bayes strategy for the distribution before the change.",
        ),
        (1, "Computes both risks after the senders adapt, and shows that another strategy does better."),
    ],
)

chapter.worked(
    "what_is_left_out",
    minutes=20,
    idea=r"""
    Ask which numbers the proof treats as fixed while it varies the strategy. For the example, two wordings are enough:
    let the filter block one that honest mail sometimes uses, and let the senders move to the other.
    """,
)

# What the exercises lean on, when they are set without the chapter

DOCTOR = "Let $D$ be the finite set of decisions ..."

chapter.leans_on("Chapter 1", "Here is the notation in brief ...")
chapter.leans_on("Theorem 1.3", "Here is the notation in brief ...")
chapter.leans_on("posterior_table", "We divided one entry of the row ...")
chapter.leans_on("strategy_risk", "Definition 1.1")
chapter.leans_on("screening")
chapter.leans_on("split_proof")
chapter.leans_on("best_strategy", "Theorem 1.3")
chapter.leans_on("bakery_loss", "The real work in applying the theory ...")
chapter.leans_on(
    "useless_test", DOCTOR, "With two states the posterior is a single number ...", "show.lower_envelope()"
)
chapter.leans_on("small_cupboard", DOCTOR, "Theorem 1.3")
chapter.leans_on(
    "what_is_left_out",
    "Proof of Theorem 1.3",
    "Definition 1.1",
    "Definition 1.1 quietly makes ... what to do when they are not.",
)
