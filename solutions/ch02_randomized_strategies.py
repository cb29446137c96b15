"""Chapter 2: answers, cases, known mistakes, the rubric and worked solutions."""

from itertools import permutations

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, ROWS_SUM_TO_ONE, SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import Between, Feasible
from bdt_course.exercises.form import NOT_NEGATIVE
from bdt_course.exercises.generators import (
    different_sizes,
    random_joint,
    random_loss,
    random_rows,
)
from bdt_course.exercises.worked import fill

chapter = Chapter("02_randomized_strategies")

# Exercise 2.1

exercise = chapter.function("randomized_risk", warm_up=True)

exercise.self_check(
    "If every loss is 1, the risk is 1. A strategy of zeros and ones should have the risk of the deterministic "
    "one. Does p(x) enter exactly once?"
)

chapter.worked(
    "randomized_risk",
    minutes=5,
    idea=r"""
    Do the sum over states first. It turns the joint and the loss into the shares $S(x, d)$, a table with the same shape
    as the strategy. The risk is then $\sum_x \sum_d q(d \mid x)\, S(x, d)$: each share counts as often as its decision
    is taken.
    """,
)


@exercise.answer
def by_shares(joint, loss, strategy):
    shares = joint @ loss  # shares[x, d]
    return np.sum(strategy * shares)


@exercise.answer
def by_triple_sum(joint, loss, strategy):
    return np.einsum("xk,xd,kd->", joint, strategy, loss)


def random_task(rng, observations, states, decisions):
    return random_joint(rng, observations, states), random_loss(rng, states, decisions)


@exercise.family("sets of three different sizes", points=0.5, cases=3)
def oblong_mixture(rng):
    observations, states, decisions = different_sizes(rng)
    return *random_task(rng, observations, states, decisions), random_rows(rng, observations, decisions)


@exercise.family("as many decisions as states", points=0.5, cases=3)
def square_mixture(rng):
    observations, states = different_sizes(rng, 2)
    joint, loss = random_task(rng, observations, states, states)
    return joint, loss - 5, random_rows(rng, observations, states)


@exercise.mistake("This is the risk of the likeliest decision at each x. Every decision counts, with weight q(d | x).")
def rounded_strategy(joint, loss, strategy):
    return np.sum(joint * loss[:, strategy.argmax(axis=1)].T)


@exercise.mistake("This is the sum of the partial risks, without their weights p(x). Use the joint, not the posterior.")
def unweighted_partial_risks(joint, loss, strategy):
    return np.sum(strategy * (joint @ loss) / joint.sum(axis=1, keepdims=True))


@exercise.mistake("Your decision is independent of the observation. Each row of the joint has its own row of q.")
def one_coin_for_all(joint, loss, strategy):
    return joint.sum(axis=0) @ loss @ (joint.sum(axis=1) @ strategy)


@exercise.mistake(
    "This is the risk under the transposed loss. Rows are states: use `loss[k, d]`.",
    family="as many decisions as states",
)
def transposed_loss(joint, loss, strategy):
    return np.sum(strategy * (joint @ loss.T))


# Exercise 2.2

DOCTOR = np.array([[10, 2, 0], [0, 5, 10]])

exercise = chapter.by_hand(
    "price_of_a_coin",
    parts={"by_state": 0.5, "partial_risk": 0.5, "excess": 2},
    forms={"by_state": NOT_NEGATIVE, "partial_risk": NOT_NEGATIVE, "excess": NOT_NEGATIVE},
)

exercise.self_check(
    by_state=(
        "Each is an average of that state's three losses, so it lies between the least and the greatest. Does either "
        "depend on `sick`?"
    ),
    partial_risk=(
        "This is given the reading, so it should lie between the two entries of `by_state`. Does `evidence` belong in "
        "it?"
    ),
    excess=(
        "It would be 0 if she always took the best decision at this reading. Have you compared all three, and counted "
        "how often the reading occurs?"
    ),
)

chapter.worked(
    "price_of_a_coin",
    minutes=15,
    idea=r"""
    There are two averages to take, one over the coin and one over the state. The coin cannot see the state, so both
    states get the same mixture. For the excess, only this one reading matters, since at all the others the doctor does
    what a Bayes strategy does.
    """,
)


@exercise.numbers
def coin_numbers(rng):
    # If the two states fared alike, any weighting of them would give the partial risk to within 1%.
    while True:
        mixture = np.diff(np.sort(rng.choice(9, 2, replace=False)) + 1, prepend=0, append=10) / 10
        if np.ptp(DOCTOR @ mixture) >= 1.5:
            return {"evidence": rng.integers(2, 9) / 20, "sick": rng.integers(2, 19) / 20, "mixture": mixture}


@exercise.answer
def states_last(evidence, sick, mixture):
    by_state = DOCTOR @ mixture
    belief = np.array([sick, 1 - sick])
    excess = evidence * (belief @ by_state - min(belief @ DOCTOR))
    return {"by_state": by_state, "partial_risk": belief @ by_state, "excess": excess}


@exercise.answer
def by_price_list(evidence, sick, mixture):
    none, weak, strong = mixture
    risks = bdt.partial_risks([sick, 1 - sick], DOCTOR)
    return {
        "by_state": [10 * none + 2 * weak, 5 * weak + 10 * strong],
        "partial_risk": risks @ mixture,
        "excess": evidence * (risks - risks.min()) @ mixture,
    }


@exercise.working
def coin_working(evidence, sick, mixture):
    none, weak, strong = mixture
    healthy = 1 - sick
    if_sick, if_healthy = DOCTOR @ mixture
    mixed = sick * if_sick + healthy * if_healthy
    risks = np.array([sick, healthy]) @ DOCTOR
    of_none, of_weak, of_strong = risks
    least = risks.min()
    excess = evidence * (mixed - least)
    return fill(
        r"""
        **By state.** Weight each row of the loss table by the mixture. A sick patient expects to lose
        $<<none>> \cdot 10 + <<weak>> \cdot 2 + <<strong>> \cdot 0 = <<if_sick>>$, and a healthy one
        $<<none>> \cdot 0 + <<weak>> \cdot 5 + <<strong>> \cdot 10 = <<if_healthy>>$.

        **The partial risk** weights these two by the posterior:

        $$
        <<sick>> \cdot <<if_sick>> + <<healthy>> \cdot <<if_healthy>> = <<mixed>>.
        $$

        **The excess.** Without a coin, the partial risks are $<<sick>> \cdot 10 = <<of_none>>$ for no medicine,
        $<<sick>> \cdot 2 + <<healthy>> \cdot 5 = <<of_weak>>$ for the weak one, and
        $<<healthy>> \cdot 10 = <<of_strong>>$ for the strong one. A Bayes strategy pays the least of these. The
        difference is paid only by the patients who have this reading, so

        $$
        R(q) - R^* = <<evidence>> \cdot (<<mixed>> - <<least>>) = <<excess>>.
        $$
        """,
        **locals(),
    )


@exercise.mistake("Your excess is per patient with this reading. Only a fraction p(x) of all patients have it.")
def evidence_left_out(evidence, sick, mixture):
    return states_last(1, sick, mixture)


@exercise.mistake("Your excess is this reading's whole share. The Bayes strategy pays something here too: subtract it.")
def nothing_subtracted(evidence, sick, mixture):
    results = states_last(evidence, sick, mixture)
    return results | {"excess": evidence * results["partial_risk"]}


@exercise.mistake("These are the numbers for an even mixture. Weight the decisions by the probabilities in `mixture`.")
def equal_weights(evidence, sick, mixture):
    return states_last(evidence, sick, np.full(3, 1 / 3))


@exercise.mistake("The two states have each other's probabilities. `sick` weights the first row of the loss table.")
def states_swapped(evidence, sick, mixture):
    return states_last(evidence, 1 - sick, mixture)


@exercise.mistake(
    "Your excess is measured from 1.02, the first clinic's Bayes risk. Compare with the best decision here."
)
def first_clinic_subtracted(evidence, sick, mixture):
    results = states_last(evidence, sick, mixture)
    return results | {"excess": evidence * results["partial_risk"] - 1.02}


@exercise.mistake("The two entries of `by_state` are in the wrong order. The sick patient's comes first.")
def states_reversed(evidence, sick, mixture):
    results = states_last(evidence, sick, mixture)
    return results | {"by_state": results["by_state"][::-1]}


@exercise.mistake("Your excess is measured from the luckier state's loss. Compare with the best decision instead.")
def luckier_state_subtracted(evidence, sick, mixture):
    results = states_last(evidence, sick, mixture)
    return results | {"excess": evidence * (results["partial_risk"] - min(results["by_state"]))}


# Exercise 2.3

proof = chapter.proof("first_proof", points=2)
proof.step(
    "A",
    r"$R(q) = \sum_x \sum_d q(d \mid x)\, S(x, d)$.",
    r"The term of $R(q)$ that belongs to $x$ is the average of the shares at $x$, with weights $q(d \mid x)$.",
)
proof.step(
    "B",
    r"$R(q) - R(q_0) = \sum_x \sum_{d \ne q_0(x)} q(d \mid x)\, \Delta(x, d)$.",
    r"$R(q_0) + \sum_x \sum_{d \ne q_0(x)} q(d \mid x)\, \Delta(x, d)$ is the risk of $q$.",
    needs="A",
)
proof.step(
    "C",
    r"For every $x$ and $d$, $\Delta(x, d) \le L\, p(x)$.",
    r"No two shares at the same $x$ differ by more than $L\, p(x)$.",
)
proof.step(
    "D",
    r"At every $x$, $\sum_{d \ne q_0(x)} q(d \mid x) \le \delta$.",
    r"At any $x$, the decisions other than $q_0(x)$ have a total probability of at most $\delta$.",
)
proof.step(
    "E",
    r"At every $x$, $\sum_{d \ne q_0(x)} q(d \mid x)\, \Delta(x, d) \le \delta L\, p(x)$.",
    r"$\sum_x \sum_{d \ne q_0(x)} q(d \mid x)\, \Delta(x, d) \le \delta L \sum_x p(x)$.",
    needs="CD",
)
proof.false_step(
    r"For every $x$ and $d$, $0 \le \Delta(x, d) \le L\, p(x)$.",
    r"No two shares at the same $x$ differ by more than $\delta L\, p(x)$.",
    flaws=[
        "the intended strategy need not be a Bayes strategy. A slip may be an improvement.",
        "δ says how rare a slip is. It has no bearing on the shares.",
    ],
)
proof.false_step(
    r"$R(q) = \sum_x p(x) \sum_d q(d \mid x)\, S(x, d)$.",
    r"The term of $R(q)$ that belongs to $x$ is the average of the partial risks at $x$, with weights $q(d \mid x)$.",
    flaws=[
        "a share already contains the factor p(x), so this counts it twice.",
        "that is the mixture's partial risk. Its term in the risk has the factor p(x) too.",
    ],
)
proof.false_step(
    r"$R(q) - R(q_0) = \delta \sum_x \sum_{d \ne q_0(x)} \Delta(x, d)$.",
    r"$R(q_0) + \sum_x \sum_{d \ne q_0(x)} q(d \mid x)\, S(x, d)$ is the risk of $q$.",
    flaws=[
        "δ only bounds the chance of a slip. If she never slips, the left side is 0.",
        "when she slips, she pays for the slip instead of the intended decision, and not on top of it.",
    ],
)
proof.false_step(
    r"At every $x$, $\sum_{d \ne q_0(x)} \Delta(x, d) \le \delta L\, p(x)$.",
    r"$\sum_x \sum_{d \ne q_0(x)} q(d \mid x)\, \Delta(x, d) \le \delta L \max_x p(x)$.",
    flaws=[
        "without the weights q(d | x), the left side does not shrink when slips become rare.",
        "she can slip at every observation, and the costs add up.",
    ],
)
proof.false_step(
    r"At every $x$, $\sum_{d \ne q_0(x)} q(d \mid x) \le \delta\, p(x)$.",
    r"At any $x$, each decision other than $q_0(x)$ has a probability of at most $\delta / \lvert D \rvert$.",
    flaws=[
        "these probabilities are conditional on x. They can total δ however rare x is.",
        "all her slips may go to one decision, which then has probability δ.",
    ],
)

chapter.worked(
    "first_proof",
    minutes=10,
    idea=r"""
    Write the risk with shares (<<A>>). The probabilities at each $x$ sum to 1, so on subtracting $R(q_0)$ only the
    slips are left (<<B>>). A slip is never very costly (<<C>>), and slips are rare (<<D>>), which bounds their total
    (<<E>>). It remains to note that the $p(x)$ sum to 1.
    """,
)

# Exercise 2.4

proof = chapter.proof("second_proof", points=2)
proof.step(
    "A",
    r"At every $x$, $q(\hat q(x) \mid x) \ge 1 / \lvert D \rvert$.",
    r"No favourite decision has a probability below $1 / \lvert D \rvert$.",
)
proof.step(
    "B",
    r"For every $x$ and $d$, $e(x, d) \ge 0$.",
    "No share at $x$ is smaller than $S^*(x)$.",
)
proof.step(
    "C",
    r"At every $x$, $\sum_d q(d \mid x)\, e(x, d) \ge q(\hat q(x) \mid x)\, e(x, \hat q(x))$.",
    r"The sum $\sum_d q(d \mid x)\, e(x, d)$ is never less than its term with $d = \hat q(x)$.",
    needs="B",
)
proof.step(
    "D",
    r"At every $x$, $e(x, \hat q(x)) \le \lvert D \rvert \sum_d q(d \mid x)\, e(x, d)$.",
    r"$\sum_x \sum_d q(d \mid x)\, e(x, d) \ge \sum_x e(x, \hat q(x)) / \lvert D \rvert$.",
    needs="AC",
)
proof.step(
    "E",
    r"$R(q) - R^* = \sum_x \sum_d q(d \mid x)\, e(x, d)$, and $R(\hat q) - R^* = \sum_x e(x, \hat q(x))$.",
    "Any strategy's risk exceeds $R^*$ by the sum over $x$ of the average of $e(x, d)$ under its coin.",
)
proof.false_step(
    r"At every $x$, $q(\hat q(x) \mid x) \ge 1/2$.",
    r"No decision that $q$ ever takes has a probability below $1 / \lvert D \rvert$.",
    flaws=["with three decisions, the probabilities could be 0.4, 0.3 and 0.3."],
)
proof.false_step(
    r"At every $x$, $\sum_d q(d \mid x)\, e(x, d) \le \lvert D \rvert\, q(\hat q(x) \mid x)\, e(x, \hat q(x))$.",
    r"The sum $\sum_d q(d \mid x)\, e(x, d)$ is never more than $\lvert D \rvert$ times its term with $d = \hat q(x)$.",
    flaws=["the favourite has the largest weight, but not the largest term. If it is a best decision, its term is 0."],
)
proof.false_step(
    r"At every $x$, $e(x, \hat q(x)) \le \sum_d q(d \mid x)\, e(x, d)$.",
    r"At every $x$, $\sum_d q(d \mid x)\, e(x, d) \ge \sum_d e(x, d) / \lvert D \rvert$.",
    flaws=[
        "the favourite may be a bad decision. Shares 10 and 0, mixed 60 to 40, average only 6.",
        "if q always takes a best decision, the left side is 0, and the right side need not be.",
    ],
)
proof.false_step(
    r"For every $x$ and $d$, $e(x, d) \ge e(x, \hat q(x))$.",
    r"No share at $x$ is smaller than that of $\hat q(x)$.",
    flaws=["the decision that q takes most often need not be a good one."],
)
proof.false_step(
    r"$R(q) - R^* = \sum_x \sum_d e(x, d)$, and $R(\hat q) - R^* = \sum_x e(x, \hat q(x))$.",
    "Any strategy's risk exceeds $R^*$ by the average over $x$ of the largest $e(x, d)$ that it uses.",
    flaws=[
        "each decision must be weighted by the probability with which q takes it.",
        "a bad decision that is almost never taken adds almost nothing to the risk.",
    ],
)

chapter.worked(
    "second_proof",
    minutes=10,
    idea=r"""
    Both sides are sums of the amounts $e(x, d)$ (<<E>>), so compare them at one $x$. No amount is negative (<<B>>), so
    we may drop all the terms but the favourite's (<<C>>). Its weight is the largest of $\lvert D \rvert$ numbers that
    sum to 1 (<<A>>), which gives the factor (<<D>>).
    """,
)

# Exercise 2.5

exercise = chapter.function("derandomize")

exercise.self_check(
    "The result never exceeds the protocol's own risk, and equals it if the protocol has no coin. With every "
    "decision approved and a change for every observation, you should get the Bayes risk. Each further change "
    "should save no more than the one before."
)

chapter.worked(
    "derandomize",
    minutes=15,
    idea=r"""
    In the first proof, change the choice of $d^*$: let it have the least share among the *approved* decisions. The
    inequality $S_d \ge S_{d^*}$ may now fail for the others, but their weight $q(d \mid x)$ is zero, so the proof goes
    through.

    The risk is a sum over the observations, so a change at one of them saves the same amount whatever is done at the
    others: the share of the mixture, less the least approved share. No saving is negative, so take the largest ones.
    Compare shares and not partial risks, because a large gain for a rare patient may be worth little.
    """,
)


@exercise.answer
def by_largest_savings(joint, loss, strategy, changes):
    shares = joint @ loss  # shares[x, d]
    with_coin = (strategy * shares).sum(axis=1)
    without = np.where(strategy > 0, shares, np.inf).min(axis=1)  # an infinite share rules a decision out
    savings = np.sort(with_coin - without)
    return with_coin.sum() - savings[-changes:].sum()


@exercise.answer
def one_change_at_a_time(joint, loss, strategy, changes):
    shares, protocol = joint @ loss, strategy.copy()
    for _ in range(changes):
        gains = (protocol * shares).sum(axis=1, keepdims=True) - shares
        x, d = max(np.argwhere(strategy > 0).tolist(), key=lambda place: gains[tuple(place)])
        protocol[x] = np.arange(loss.shape[1]) == d
    return bdt.risk(joint, loss, protocol)


def random_protocol(rng, observations, decisions):
    """Each row leaves out at least one decision. Some are sure of theirs, and some all but sure."""
    protocol = np.zeros((observations, decisions))
    for row in protocol:
        approved = rng.permutation(decisions)[: rng.integers(2, decisions)]
        if rng.random() < 0.4:
            row[approved[:2]] = rng.permutation([(1, 0), (1 - 1e-13, 1e-13)])[0]
            continue
        row[approved] = (1 + rng.multinomial(10 - len(approved), rng.dirichlet(np.ones(len(approved))))) / 10
    return protocol


@exercise.family("small protocols", points=1, cases=4)
def small_protocol(rng):
    observations, states, decisions = rng.permutation([(3, 2, 4), (4, 2, 3), (5, 3, 4)])[0]
    task = random_task(rng, observations, states, decisions)
    changes = observations if rng.random() < 0.4 else rng.integers(1, observations)
    return *task, random_protocol(rng, observations, decisions), int(changes)


@exercise.family("forty observations, some that never occur, and gains", points=3, cases=2)
def large_protocol(rng):
    possible, loss = random_task(rng, 30, 3, 4)
    # Some observations are alike, so their savings are equal.
    rows = rng.permutation(np.append(np.arange(32), rng.integers(30, size=8)))
    joint = np.vstack([possible, np.zeros((2, 3))])[rows]
    task = joint / joint.sum(), loss - 12, random_protocol(rng, 32, 4)[rows]
    savings = np.sort(np.subtract(*coin_and_best(*task)).round(12))[::-1]
    between_equals = 1 + np.flatnonzero(savings[:-1] == savings[1:])
    return *task, int(rng.choice(between_equals[:5]) if rng.random() < 0.7 else rng.integers(10, 41))


def coin_and_best(joint, loss, strategy):
    """The share of the mixture at each observation, and the least share of an approved decision."""
    shares = joint @ loss
    return (strategy * shares).sum(axis=1), np.where(strategy > 0, shares, np.inf).min(axis=1)


def changed_first(priority, with_coin, without, changes):
    # Savings settle a tie, so that the result does not depend on rounding or on the sort.
    chosen = np.lexsort([without - with_coin, -priority.round(9)])[:changes]
    return with_coin.sum() - (with_coin - without)[chosen].sum()


def after_best_changes(with_coin, without, changes):
    return changed_first(with_coin - without, with_coin, without, changes)


@exercise.mistake(
    "This is the risk with the coin put away everywhere. The committee has time for only `changes` observations."
)
def changed_everywhere(joint, loss, strategy, changes):
    return by_largest_savings(joint, loss, strategy, len(joint))


@exercise.mistake(
    "Your results are those of taking the protocol's likeliest decision, which may be its worst. Compare their costs."
)
def likeliest_decision(joint, loss, strategy, changes):
    with_coin, _ = coin_and_best(joint, loss, strategy)
    return after_best_changes(with_coin, (joint @ loss)[np.arange(len(joint)), strategy.argmax(axis=1)], changes)


@exercise.mistake(
    "Your results are those of taking the best of all the decisions, even where the protocol does not approve it."
)
def approval_ignored(joint, loss, strategy, changes):
    with_coin, _ = coin_and_best(joint, loss, strategy)
    return after_best_changes(with_coin, (joint @ loss).min(axis=1), changes)


@exercise.mistake(
    "Your results are those of giving a decision that is not approved the share 0, which can look good. Rule it out."
)
def masked_with_zero(joint, loss, strategy, changes):
    with_coin, _ = coin_and_best(joint, loss, strategy)
    return after_best_changes(with_coin, ((strategy > 0) * (joint @ loss)).min(axis=1), changes)


@exercise.mistake(
    "Your results are those of changing the dearest observations. What counts is how much a change would save.",
    family="forty observations, some that never occur, and gains",
)
def dearest_first(joint, loss, strategy, changes):
    with_coin, without = coin_and_best(joint, loss, strategy)
    return changed_first(with_coin, with_coin, without, changes)


@exercise.mistake(
    "Your results are those of ranking by the fall in partial risk. A common observation matters more than a rare one.",
    family="forty observations, some that never occur, and gains",
)
def ranked_by_partial_risk(joint, loss, strategy, changes):
    with_coin, without = coin_and_best(joint, loss, strategy)
    return changed_first((with_coin - without) / np.maximum(joint.sum(axis=1), 1e-12), with_coin, without, changes)


@exercise.mistake(
    "Your results are those of counting equal savings only once. Each such observation can be changed.",
    family="forty observations, some that never occur, and gains",
)
def equal_savings_merged(joint, loss, strategy, changes):
    with_coin, without = coin_and_best(joint, loss, strategy)
    return with_coin.sum() - np.unique((with_coin - without).round(12))[-changes:].sum()


@exercise.mistake(
    "Your results leave out decisions of tiny probability. Any that has q(d | x) > 0 is approved.",
    family="forty observations, some that never occur, and gains",
)
def rare_decisions_dropped(joint, loss, strategy, changes):
    return by_largest_savings(joint, loss, strategy.round(9), changes)


@exercise.mistake(
    "Where equal savings share the last place, your results take them all. That is more than `changes` changes.",
    family="forty observations, some that never occur, and gains",
)
def all_that_tie_for_last(joint, loss, strategy, changes):
    savings = np.subtract(*coin_and_best(joint, loss, strategy)).round(12)
    return by_largest_savings(joint, loss, strategy, np.sum(savings >= np.sort(savings)[-changes]))


@exercise.mistake("This is what the changes save. Return the risk that is left.")
def saving_returned(joint, loss, strategy, changes):
    return np.sum(strategy * (joint @ loss)) - by_largest_savings(joint, loss, strategy, changes)


# Exercise 2.6

exercise = chapter.construction(
    "free_coin",
    points=3,
    shapes={"joint": (2, 2), "strategy": (2, 4)},
    conditions={
        "joint": [NO_NEGATIVES, SUMS_TO_ONE, Condition("row sums", low=0.2)],
        "strategy": [ROWS_SUM_TO_ONE, Condition("entries", low=0, high=0.75)],
    },
)


def crossing(loss, first, second):
    """The posterior of state 0 at which two decisions have the same partial risk."""
    gap = loss[:, first] - loss[:, second]
    return gap[1] / (gap[1] - gap[0])


def envelope(loss):
    """The decisions that are best somewhere, from the left."""
    return list(dict.fromkeys((np.linspace([0, 1], [1, 0], 21) @ loss).argmin(axis=1).tolist()))


@exercise.numbers
def free_coin_numbers(rng):
    while True:
        a, c, *others = rng.integers([7, 7, 1, 1, 1, 1], [13, 13, 6, 6, 9, 9]).tolist()
        u, v, idle_u, idle_v = others
        left, right = v / (a - u + v), (c - v) / (c - v + u)
        undominated = (idle_u - u) * (idle_v - v) < 0 and idle_u < a and idle_v < c
        never_best = all((idle_u - u) * s + (idle_v - v) * (1 - s) >= 0.2 for s in (left, right))
        if left >= 0.15 and left + 0.15 <= right <= 0.85 and undominated and never_best:
            return {"loss": rng.permutation([[a, u, idle_u, 0], [0, v, idle_v, c]], axis=1)}


@exercise.answer
def coins_at_the_kinks(loss):
    loss = np.array(loss)
    left, middle, right = envelope(loss)
    kinks = np.array([crossing(loss, left, middle), crossing(loss, middle, right)])
    pure = np.eye(4)
    return {"joint": np.column_stack([kinks, 1 - kinks]) / 2, "strategy": (pure[[left, right]] + pure[middle]) / 2}


@exercise.answer
def rounded_and_reversed(joint, strategy):
    rows = (joint[::-1] * [[0.4], [1.6]]).round(5)
    return {"joint": rows / rows.sum(), "strategy": strategy[::-1]}


@exercise.requires(
    "The two posteriors must differ by at least 0.1, so you need two different ties.",
    mistake=lambda joint, strategy: {"joint": joint[[0, 0]], "strategy": strategy[[0, 0]]},
)
def posteriors_differ(joint):
    return np.ptp(joint[:, 0] / joint.sum(axis=1)) >= 0.1 - 1e-9


@exercise.requires(
    "Your strategy uses a decision that is not the best at its reading. It is not enough that two decisions tie: "
    "their lines must cross on the lower envelope.",
    mistake=lambda strategy: {"strategy": strategy[::-1]},
)
def costs_nothing(joint, strategy, loss):
    # The conditions let an entry fall a rounding error below 0, and the library does not.
    joint, strategy = joint.clip(0), strategy.clip(0)
    return bdt.risk(joint, loss, strategy) - bdt.bayes_risk(joint, loss) <= 0.001 + 1e-9


@exercise.working
def free_coin_working(loss, joint):
    left, middle, right = envelope(loss)
    (idle,) = {0, 1, 2, 3} - {left, middle, right}
    (low, high), (at_low, at_high) = 2 * joint[:, 0], 2 * joint @ loss
    return fill(
        r"""
        With $s = p(k = 0 \mid x)$, decisions <<left>> and <<middle>> meet at $s = <<low>>$, where the four partial
        risks are $<<at_low>>$. Decisions <<middle>> and <<right>> meet at $s = <<high>>$, where they are
        $<<at_high>>$. Decision <<idle>> is above the envelope at both kinks and at both ends, so it is never best.
        Give each reading the probability $1/2$, and toss a fair coin between the two decisions that tie there.
        """,
        **locals(),
    )


chapter.worked(
    "free_coin",
    minutes=20,
    idea=r"""
    By Theorem 2.3, a coin is free only between decisions that tie for best. So each reading's posterior must sit at a
    kink of the lower envelope. Two lines that cross above the envelope are of no use.
    """,
)

# Exercise 2.7

exercise = chapter.function("trial_strategy")

exercise.self_check(
    "Each row should sum to 1, and its largest entry be at most `imbalance` times its least, even where p(x) = 0. As "
    "`imbalance` grows you should approach a Bayes strategy. In one row, does a little more of a middling decision "
    "raise the average share, or lower it?"
)

chapter.worked(
    "trial_strategy",
    minutes=25,
    idea=r"""
    The rules bind each observation separately, so the problem still splits over $x$. At one observation, give each
    decision a weight from 1 to `imbalance`, and divide by their sum. That yields just the mixtures that are allowed,
    and the mixture's share is a weighted average of the decisions' shares.

    Raising a weight pulls the average towards that decision's share. So in the best mixture, each decision whose share
    is below the average has the greatest weight, and each one above it has the least. A decision need not be the best
    to deserve the greatest weight: it is enough that it takes patients away from worse ones. We do not yet know the
    average, but the favoured decisions are the few of least share, so try each number of them.
    """,
)


def favouring(favoured, imbalance):
    weights = np.where(favoured, imbalance, 1)
    return weights / weights.sum(axis=-1, keepdims=True)


@exercise.answer
def favour_the_cheapest_few(joint, loss, imbalance):
    strategy = []
    for shares in joint @ loss:
        mixtures = [favouring(shares <= limit, imbalance) for limit in shares]
        strategy.append(min(mixtures, key=shares.dot))
    return np.array(strategy)


def improved(strategy, shares, imbalance):
    return favouring(shares < np.sum(strategy * shares, axis=1, keepdims=True) - 1e-12, imbalance)


@exercise.answer
def favour_those_below_the_average(joint, loss, imbalance):
    strategy = 1 / loss.shape[1]
    for _ in loss.T:
        strategy = improved(strategy, joint @ loss, imbalance)
    return strategy


@exercise.accept
def any_cheapest_trial(joint, loss, imbalance):
    example, shares = favour_those_below_the_average(joint, loss, imbalance), joint @ loss
    rows, ones = np.eye(len(joint)), np.ones(len(joint))
    pairs = np.kron(rows, [d - imbalance * e for d, e in permutations(np.eye(loss.shape[1]), 2)])
    row_sums = np.repeat(rows, loss.shape[1], axis=1)
    matrix = np.vstack([row_sums, -row_sums, pairs, shares.ravel()])
    bound = np.concatenate([ones, -ones, np.zeros(len(pairs)), [np.sum(example * shares)]])
    breaches = ["a row does not sum to 1"] * (2 * len(joint)) + ["a row is too uneven"] * len(pairs)
    return Feasible(example, matrix, bound, breaches=[*breaches, "it keeps the rules, but its risk is not the least"])


@exercise.family("four or five decisions", points=2, cases=3)
def small_trial(rng):
    # Most cases defeat a shortcut that is nearly always right.
    shortcut = rng.choice([improved_once_from_the_best, improved_once_from_the_mean, at_most_two])
    while True:
        observations, states, decisions = rng.permutation([(3, 2, 4), (2, 3, 5)])[0]
        joint, loss = random_task(rng, observations, states, decisions)
        case = joint, loss, rng.integers(3, 19) / 2
        if np.sum((shortcut(*case) - favour_the_cheapest_few(*case)) * (joint @ loss)) > 1e-4:
            return case


@exercise.family("twin decisions, gains, and an observation that never occurs", points=1, cases=2)
def sparse_trial(rng):
    possible, loss = random_task(rng, 2, 2, 3)
    twinned = loss[:, rng.permutation([0, 0, 1, 2])] - 10
    return rng.permutation(np.vstack([possible, np.zeros(2)])), twinned, rng.integers(3, 13) / 2


def places(joint, loss):
    """At each observation, 0 for the decision of least share, 1 for the next, and so on."""
    return (joint @ loss).argsort(axis=1, kind="stable").argsort(axis=1)


def where_it_matters(hint):
    """The mistake is known by its rows with p(x) > 0 and no ties, since code that makes it can differ in the others."""

    def like(wrong, joint, loss, imbalance):
        loose = np.diff(np.sort(joint @ loss)).min(axis=1, keepdims=True) < 1e-9
        strategy = wrong(joint, loss, imbalance)
        return Between(np.where(loose, 0, strategy), np.where(loose, 1, strategy), slack=1e-6)

    return lambda wrong: exercise.mistake(hint, like=lambda *case: like(wrong, *case))(wrong)


@where_it_matters("Your strategy favours only the best decision, even where more of the second best would help.")
def only_the_best(joint, loss, imbalance):
    return favouring(places(joint, loss) == 0, imbalance)


@where_it_matters("Your strategy holds back only the worst decision, even where others raise the average share too.")
def all_but_the_worst(joint, loss, imbalance):
    return favouring(places(joint, loss) < loss.shape[1] - 1, imbalance)


@where_it_matters("Your strategy favours the shares below their plain mean. Your mixture's own average is lower.")
def below_the_plain_mean(joint, loss, imbalance):
    return improved(1 / loss.shape[1], joint @ loss, imbalance)


@where_it_matters("Your strategy never favours more than two decisions. Against a very bad one, more may deserve it.")
def at_most_two(joint, loss, imbalance):
    best = favour_the_cheapest_few(joint, loss, imbalance)
    return favouring((best > best.min(axis=1, keepdims=True)) & (places(joint, loss) < 2), imbalance)


@where_it_matters("In a few rows, you favour a decision whose share is above the average under your own mixture.")
def improved_once_from_the_best(joint, loss, imbalance):
    return improved(only_the_best(joint, loss, imbalance), joint @ loss, imbalance)


@where_it_matters("Your strategy is nearly best, but in a few rows it would be better still to favour fewer decisions.")
def improved_once_from_the_mean(joint, loss, imbalance):
    return improved(below_the_plain_mean(joint, loss, imbalance), joint @ loss, imbalance)


@where_it_matters("This is a Bayes strategy. Its zeros break the rules: every decision must keep some probability.")
def rules_ignored(joint, loss, imbalance):
    return 1.0 * (places(joint, loss) == 0)


@where_it_matters("This obeys the rules, but is more even than they demand. See what Theorem 2.3 charges.")
def all_alike(joint, loss, imbalance):
    return np.full((len(joint), loss.shape[1]), 1 / loss.shape[1])


# Exercise 2.8

exercise = chapter.function("rationed_risk")

exercise.self_check(
    "A supply of 0 should give the Bayes risk without the last decision, and a supply of 1 the Bayes risk with "
    "it. In between, the risk falls without jumps, and ever more slowly. Splitting a row of `joint` into two "
    "halves should change nothing."
)

chapter.worked(
    "rationed_risk",
    minutes=35,
    idea=r"""
    A patient who goes without the medicine should get the best of the other decisions. Giving the medicine to everyone
    with observation $x$ saves the difference of two shares, and uses up $p(x)$ of the supply. Giving it to a fraction
    of them saves that fraction, and uses that fraction.

    So rank the observations by their saving *per dose*, and serve them in that order. Stop when the supply runs out,
    which may be part of the way through an observation, or when the medicine no longer saves anything. No other plan is
    better: if doses go to one observation while another with a higher saving per dose is not fully served, then moving
    them lowers the risk.
    """,
)


def savings_and_needs(joint, loss):
    """The risk without the medicine, what it would save at each x, and how much of it each x would use."""
    shares = joint @ loss
    without = shares[:, :-1].min(axis=1)
    return without.sum(), without - shares[:, -1], joint.sum(axis=1)


def portions(needs, supply, priority):
    """The fraction of each need that is met, when needs are served in falling order of priority."""
    served = np.zeros(len(needs))
    for x in np.argsort(-priority):
        served[x] = min(1, max(0, supply / needs[x]))
        supply -= needs[x]
    return served


@exercise.answer
def best_saving_per_dose_first(joint, loss, supply):
    shares = joint @ loss
    evidence = joint.sum(axis=1)
    without = shares[:, :-1].min(axis=1)  # the least share at each x, without the medicine
    saving_per_dose = (without - shares[:, -1]) / evidence
    total = without.sum()
    for x in np.argsort(-saving_per_dose):  # the largest saving first
        if saving_per_dose[x] > 0:
            doses = min(evidence[x], supply)
            total -= doses * saving_per_dose[x]
            supply -= doses
    return total


@exercise.answer
def by_charging_for_doses(joint, loss, supply):
    # Linear programming's dual: charge for each dose, refund the supply, and take the best such lower bound.
    without, savings, needs = savings_and_needs(joint, loss)
    charges = [0, *np.maximum(savings / needs, 0)]
    return max(without - np.maximum(savings - charge * needs, 0).sum() - charge * supply for charge in charges)


def scarce_cure(rng, decisions):
    """The last decision is the best in state 0, and the worst in state 1."""
    joint = random_joint(rng, rng.integers(4, 7), 2)
    if_sick = np.sort(rng.choice(20, decisions, replace=False))[::-1]
    if_healthy = np.sort(rng.choice(12, decisions, replace=False))
    return joint, np.array([if_sick, if_healthy], dtype=float)


@exercise.family("two decisions", points=2, cases=4)
def treat_or_not(rng):
    return *scarce_cure(rng, 2), rng.integers(10, 50) / 100


@exercise.family("several unlimited decisions", points=2, cases=3)
def several_fallbacks(rng):
    # Only where the order of serving matters: a wrong ranking must not earn this family by luck.
    while True:
        joint, loss = random_task(rng, rng.integers(4, 7), 3, rng.integers(3, 5))
        loss[:, -1] -= 6
        case = joint, loss, rng.integers(5, 40) / 100
        if min(largest_saving_first(*case), sickest_first(*case)) > best_saving_per_dose_first(*case) + 1e-3:
            return case


@exercise.family("no supply, or plenty", points=1, cases=4)
def none_or_plenty(rng):
    joint, loss = scarce_cure(rng, 3)
    halves = joint[:2] / 2  # These come in pairs with the same saving per dose.
    return np.vstack([halves, joint[2:], halves]), loss, rng.choice([0.0, 0.85, 0.95, 1.0])


@exercise.mistake("This is the Bayes risk, which may need more of the medicine than there is.")
def supply_ignored(joint, loss, supply):
    return (joint @ loss).min(axis=1).sum()


@exercise.mistake(
    "Your results are those of stopping at the first observation that cannot be served in full. A coin can serve part."
)
def no_coin(joint, loss, supply):
    without, savings, needs = savings_and_needs(joint, loss)
    return without - np.floor(portions(needs, supply, savings / needs)) @ np.maximum(savings, 0)


@exercise.mistake(
    "Your results are those of serving the largest total saving first. But a common observation also uses more doses."
)
def largest_saving_first(joint, loss, supply):
    without, savings, needs = savings_and_needs(joint, loss)
    return without - portions(needs, supply, savings) @ np.maximum(savings, 0)


@exercise.mistake(
    "Your results are those of serving first where state 0 is likeliest. The losses say where a dose saves most.",
    family="several unlimited decisions",
)
def sickest_first(joint, loss, supply):
    without, savings, needs = savings_and_needs(joint, loss)
    return without - portions(needs, supply, np.where(savings > 0, joint[:, 0] / needs, -1)) @ np.maximum(savings, 0)


@exercise.mistake(
    "In your results, all who go without the medicine get decision 0. Give them the best of the unlimited decisions.",
    family="several unlimited decisions",
)
def first_decision_as_fallback(joint, loss, supply):
    return best_saving_per_dose_first(joint, loss[:, [0, -1]], supply)


@exercise.mistake(
    "Your results use up the supply even where the medicine does harm. The supply is a limit, not a target.",
    family="no supply, or plenty",
)
def all_used_up(joint, loss, supply):
    without, savings, needs = savings_and_needs(joint, loss)
    return without - portions(needs, supply, savings / needs) @ savings


@exercise.mistake("In your results each observation has the whole supply. What one uses is gone for the rest.")
def supply_never_falls(joint, loss, supply):
    without, savings, needs = savings_and_needs(joint, loss)
    return without - np.minimum(supply / needs, 1) @ np.maximum(savings, 0)


# Exercise 2.9

chapter.written(
    "noise_cannot_help",
    model_answer=r"""
    **(a)** Let $g \colon Y \to D$ be any strategy of the doctor on the telephone. Seen from $x$, she acts at random:
    put $q(d \mid x) = \sum_{y \,:\, g(y) = d} c(y \mid x)$. These numbers are not negative and sum to 1 over $d$.
    They do not depend on $k$, because the noise does not, so $q$ is a randomized strategy. Its risk is hers:

    $$
    \sum_y \sum_k p(y, k)\, W(k, g(y)) = \sum_x \sum_k p(x, k) \sum_y c(y \mid x)\, W(k, g(y))
    = \sum_x \sum_k p(x, k) \sum_d q(d \mid x)\, W(k, d) = R(q).
    $$

    By Theorem 2.2, $R(q) \ge R^*$. Taking for $g$ her Bayes strategy gives $R^*_Y \ge R^*$.

    **(b)** By (a), $R^*_Y = R^*$ if and only if some $g$ has risk $R^*$. By Theorem 2.3, $g$ has that risk if and only
    if, whenever $p(x) > 0$ and $q(d \mid x) > 0$, decision $d$ has the least partial risk at $x$. Now
    $q(d \mid x) > 0$ exactly when $d = g(y)$ for some $y$ with $c(y \mid x) > 0$. So the condition says that, for
    each $y$, the decision $g(y)$ is best at every $x$ with $p(x)\, c(y \mid x) > 0$. If such a $g$ exists, then $g(y)$
    is the decision asked for. Conversely, if each $y$ has such a decision, calling it $g(y)$ defines such a $g$.
    """,
    rubric=[
        (1, "Turns a strategy on y into a randomized strategy on x (or writes its risk as an average of shares)."),
        (1, "Shows that the risks agree, says where the noise's independence of k is used, and concludes (a)."),
        (1, "Shows that equal Bayes risks give, for each y, one decision that is best at every x that can lead to it."),
        (1, "Shows the converse, by building a strategy on y from those decisions."),
    ],
)

chapter.worked(
    "noise_cannot_help",
    minutes=35,
    idea=r"""
    Look at the doctor from the radiologist's end of the line. He says $x$, something random happens that does not
    depend on the state, and a decision comes out. That is a randomized strategy, with the telephone as its coin.
    Theorem 2.2 then gives (a), and Theorem 2.3 gives (b).
    """,
)

# What the exercises lean on, when they are set without the chapter

CLINIC = "We return to the clinic of Chapter 1 ..."

chapter.leans_on("Chapter 2", "1: Here is the notation in brief ...", "Definition 2.1")
chapter.leans_on("Definition 2.1", "The strategies of Chapter 1, which ... is 0 or 1.")
chapter.leans_on("Theorem 2.2", "Definition 2.1")
chapter.leans_on("randomized_risk")
chapter.leans_on("price_of_a_coin", CLINIC, "In general, the partial risk of a mixture ...")
chapter.leans_on("first_proof")
chapter.leans_on("second_proof", "Theorem 2.3")
chapter.leans_on("derandomize", "Theorem 2.2", r"**First proof ... \blacksquare$")
chapter.leans_on("free_coin", "Theorem 2.3")
chapter.leans_on("trial_strategy", "Theorem 2.3")
chapter.leans_on("rationed_risk", CLINIC, "joint = np.array([[10, 560]", "Theorem 2.3")
chapter.leans_on("noise_cannot_help", "Theorem 2.3")
