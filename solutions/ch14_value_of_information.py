"""Chapter 14: answers, cases, known mistakes, the rubric and worked solutions."""

import math
from functools import cache
from itertools import combinations, permutations, product

import numpy as np
from scipy.optimize import brentq

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import COLUMNS_SUM_TO_ONE, NO_NEGATIVES, Condition
from bdt_course.exercises.expected import Close
from bdt_course.exercises.form import NOT_NEGATIVE, PROBABILITY, Form
from bdt_course.exercises.generators import different_sizes, random_distribution, random_joint, random_loss
from bdt_course.exercises.worked import fill

chapter = Chapter("14_value_of_information")

# Exercise 14.1

exercise = chapter.function("worth", warm_up=True)


@exercise.answer
def difference_of_risks(joint, loss):
    shares = joint @ loss
    at_once = shares.sum(axis=0).min()  # One decision for all the results.
    with_the_test = shares.min(axis=1).sum()  # A decision for each result.
    return at_once - with_the_test


@exercise.answer
def least_total_saving(joint, loss):
    shares = joint @ loss
    return min(sum(row[d] - min(row) for row in shares) for d in range(loss.shape[1]))


@exercise.family("sets of three different sizes", points=0.5)
def oblong_task(rng):
    observations, states, decisions = different_sizes(rng)
    return random_joint(rng, observations, states), random_loss(rng, states, decisions) / 8


@exercise.family("as many decisions as states, and an impossible result", points=0.5)
def square_task(rng):
    joint = rng.permutation(np.vstack([random_joint(rng, 3, 3), np.zeros(3)]))
    return joint, random_loss(rng, 3, 3) + 20 * (1 - np.eye(3))


@exercise.mistake("This is the risk that remains after the test. The value is how far the risk falls.")
def remaining_risk(joint, loss):
    return (joint @ loss).min(axis=1).sum()


@exercise.mistake("The sign is reversed. Take the risk with the test away from the risk without it.")
def sign_reversed(joint, loss):
    return -difference_of_risks(joint, loss)


@exercise.mistake("This is the value of being told the state. The test reveals only x.")
def perfect_instead(joint, loss):
    prior = joint.sum(axis=0)
    return (prior @ loss).min() - prior @ loss.min(axis=1)


@exercise.mistake("Without the test, the states are not equally likely. Sum the joint over x to get the prior.")
def uniform_prior(joint, loss):
    return loss.mean(axis=0).min() - (joint @ loss).min(axis=1).sum()


@exercise.mistake("Your results use only as many decisions as there are states. There may be more.")
def square_loss_assumed(joint, loss):
    return difference_of_risks(joint, loss[:, : len(loss)])


exercise.self_check(
    "The value is never negative, and it is 0 if all rows of `joint` are proportional. Adding 100 to every loss "
    "should change nothing."
)

chapter.worked(
    "worth",
    minutes=10,
    idea=r"""
    Both risks come from the table of shares. Without the test, add down each column and then take the least. With
    it, take the least in each row and then add. Shares need no division, so an impossible result does no harm.
    """,
)

# Exercise 14.2

exercise = chapter.by_hand(
    "appraisal",
    parts={"useful": 1, "greatest": 1, "break_even": 1},
    forms={"useful": Form(low=0, high=1, rising=True), "greatest": NOT_NEGATIVE, "break_even": PROBABILITY},
)


@exercise.numbers
def appraisal_numbers(rng):
    # The test's greatest value is at least 3, so it is always worth its price at some prevalence.
    return {
        "sensitivity": rng.integers(14, 19) / 20,
        "specificity": rng.integers(14, 19) / 20,
        "untreated": 10 * rng.integers(6, 13),
        "treatment": 2 * rng.integers(5, 13),
        "price": rng.integers(2, 6) / 2,
    }


@exercise.answer
def appraisal_by_shares(sensitivity, specificity, untreated, treatment, price):
    benefit, corner = untreated - treatment, treatment / untreated
    gained, wasted = sensitivity * benefit, (1 - specificity) * treatment
    forgone, spared = (1 - sensitivity) * benefit, specificity * treatment
    return {
        "useful": [wasted / (gained + wasted), spared / (forgone + spared)],
        "greatest": corner * gained - (1 - corner) * wasted,
        "break_even": (wasted + price) / (gained + wasted),
    }


@exercise.answer
def appraisal_by_search(sensitivity, specificity, untreated, treatment, price):
    likelihood = np.array([[1 - sensitivity, specificity], [sensitivity, 1 - specificity]])
    corner = treatment / untreated

    def value(sick, less=0):
        return bdt.value_of_information(likelihood * [sick, 1 - sick], [[untreated, treatment], [0, treatment]]) - less

    return {
        "useful": [brentq(value, end, corner, args=1e-6, xtol=1e-5) for end in (0, 1)],
        "greatest": value(corner),
        "break_even": brentq(value, 0, corner, args=price),
    }


@exercise.mistake("Treating costs the sick something too. What it saves them is the difference between the two costs.")
def the_sick_treated_free(sensitivity, specificity, untreated, treatment, price):
    return appraisal_by_shares(sensitivity, specificity, untreated + treatment, treatment, price)


@exercise.mistake("Your `greatest` equals the risk that remains after the test. The value is the fall in the risk.")
def risk_for_value(sensitivity, specificity, untreated, treatment, price):
    right = appraisal_by_shares(sensitivity, specificity, untreated, treatment, price)
    return {**right, "greatest": treatment - right["greatest"]}


@exercise.mistake("The sensitivity and the specificity have changed places. The sensitivity is p(positive | sick).")
def rates_swapped(sensitivity, specificity, untreated, treatment, price):
    return appraisal_by_shares(specificity, sensitivity, untreated, treatment, price)


@exercise.mistake(
    "Your `greatest` is the value at a prevalence of 1/2. It is greatest where the two decisions tie without a test."
)
def greatest_at_one_half(sensitivity, specificity, untreated, treatment, price):
    right = appraisal_by_shares(sensitivity, specificity, untreated, treatment, price)
    saving = specificity * treatment - (1 - sensitivity) * (untreated - treatment)
    return {**right, "greatest": max(saving / 2, 0)}


@exercise.mistake("Your `break_even` fits a value that rises as steeply as that of a perfect test. Find its own slope.")
def slope_of_a_perfect_test(sensitivity, specificity, untreated, treatment, price):
    right = appraisal_by_shares(sensitivity, specificity, untreated, treatment, price)
    return {**right, "break_even": right["useful"][0] + price / (untreated - treatment)}


@exercise.working
def appraisal_working(sensitivity, specificity, untreated, treatment, price):
    benefit, corner = untreated - treatment, treatment / untreated
    gained, wasted = sensitivity * benefit, (1 - specificity) * treatment
    forgone, spared = (1 - sensitivity) * benefit, specificity * treatment
    (low, high), greatest, even = appraisal_by_shares(sensitivity, specificity, untreated, treatment, price).values()
    return fill(
        r"""
        Let $p$ be the prevalence. Treating saves a sick person <<benefit>>, and costs a healthy one <<treatment>>.
        Without a test we treat when $p$ is above $<<treatment>> / <<untreated>> = <<corner>>$.

        **Below this corner** the test can only make us treat the positives. That saves
        $<<gained>>\,p - <<wasted>>\,(1 - p)$, which is positive from $p = <<low>>$.

        **Above it** the test can only make us spare the negatives. That saves $<<spared>>\,(1 - p) - <<forgone>>\,p$,
        which is positive up to $p = <<high>>$.

        **The greatest value.** The first line rises and the second falls. They meet at the corner, at the height
        <<greatest>>.

        **Breaking even.** The first line reaches the price at
        $p = \frac{<<wasted>> + <<price>>}{<<gained>> + <<wasted>>} = <<even>>$.
        """,
        **locals(),
    )


exercise.self_check(
    useful=(
        "At each end, treating and not treating should tie after one of the two results. Which result belongs to "
        "which end?"
    ),
    greatest="The value is made of two straight pieces. They meet where you would be undecided without the test.",
    break_even=(
        "It should lie on the rising piece, above the lower end of `useful`. Work out the value there: is it `price`?"
    ),
)

chapter.worked(
    "appraisal",
    minutes=20,
    idea=r"""
    A test earns its keep only through the results that change the decision. So first ask what we would do without it.
    Where we would not treat, only a positive result can matter, and where we would, only a negative one. Either saving
    is linear in the prevalence, so the graph of the value is a tent, with its top where the two decisions tie.
    """,
)


# Exercise 14.3

proof = chapter.proof("jensen_proof", points=2)
proof.step(
    "A",
    r"$\sum_x p_\pi(x)\, \pi^x = \pi$.",
    r"The prior is the mean of the posteriors, with the weights $p_\pi(x)$.",
)
proof.step(
    "B",
    "The function $f$ is linear in the belief.",
    "At any weighted average of beliefs, $f$ is the same average of its values at them.",
)
proof.step(
    "C",
    r"$\sum_x p_\pi(x)\, f(\pi^x) = f(\pi)$.",
    r"$\sum_x p_\pi(x)\, [f(\pi^x) - f(\pi)] = 0$.",
    needs="AB",
)
proof.step(
    "D",
    r"$R^* = \sum_x p_\pi(x)\, \rho(\pi^x)$.",
    r"The Bayes risk with the test is the expected value of $\rho$ at the posterior.",
)
proof.step(
    "E",
    r"$\sum_x p_\pi(x)\, G(\pi^x) = R^* - f(\pi)$.",
    r"$R^* = f(\pi) + \sum_x p_\pi(x)\, G(\pi^x)$.",
    needs="CD",
)
# The false steps are the sound ones with the parts of f and ρ exchanged, so they fit together just as well.
proof.false_step(
    r"$\sum_x p(x \mid k)\, \pi^x = \pi$, for any $k$.",
    r"The prior is the mean of the posteriors, with the weights $p(x \mid k)$ of the true state.",
    flaws=["with the weights of one state, the posteriors lean towards that state. Weight each by its probability."],
)
proof.false_step(
    r"The function $\rho$ is linear in the belief.",
    "At any weighted average of beliefs, $G$ is the same average of its values at them.",
    flaws=[
        "a minimum of linear functions is concave, and in general not linear. Look at the roof.",
        "G is 0 at every belief that is certain, and can be positive between them.",
    ],
)
proof.false_step(
    r"$\sum_x p_\pi(x)\, \rho(\pi^x) = \rho(\pi)$.",
    r"$\sum_x p_\pi(x)\, [G(\pi^x) - G(\pi)] = 0$.",
    flaws=["this would make every test worthless."],
)
proof.false_step(
    r"$R^* = \sum_x p_\pi(x)\, f(\pi^x)$.",
    "The Bayes risk with the test is the expected value of $f$ at the posterior.",
    flaws=["f is the risk of someone who will be told the state. After the test we must decide without that."],
)
proof.false_step(
    r"$\sum_x p_\pi(x)\, G(\pi^x) = \rho(\pi) - R^*$.",
    r"$\rho(\pi) = R^* + \sum_x p_\pi(x)\, G(\pi^x)$.",
    flaws=["try a test that is a coin toss. It is worth 0, and leaves all of G(π) still to be learnt."],
)

chapter.worked(
    "jensen_proof",
    minutes=12,
    idea=r"""
    Average the two terms of $G$ separately. The posteriors average to the prior (<<A>>), and $f$ is linear (<<B>>), so
    the test leaves its average alone (<<C>>). The average of $\rho$ is the Bayes risk (<<D>>). Subtract (<<E>>), and
    put in $R^* = \rho(\pi) - V$.
    """,
)

# Exercise 14.4

exercise = chapter.construction(
    "upset",
    points=3,
    shapes={"accurate": (2, 2), "valuable": (2, 2), "loss": (2, 2)},
    conditions={
        "accurate": [NO_NEGATIVES, COLUMNS_SUM_TO_ONE],
        "valuable": [NO_NEGATIVES, COLUMNS_SUM_TO_ONE],
        "loss": [Condition("entries", low=0, high=10)],
    },
)


@exercise.numbers
def upset_numbers(rng):
    lower = rng.integers(10, 29)
    return {"errors": [lower / 100, (lower + rng.integers(3, 17)) / 100]}


def even_handed(error):
    return [[error, 1 - error], [1 - error, error]]


@exercise.answer
def one_certain_result(errors):
    lower, higher = errors
    valuable = [[2 * higher, 1], [1 - 2 * higher, 0]]
    return {"accurate": even_handed(lower), "valuable": valuable, "loss": [[10 * lower, 0], [0, 10]]}


@exercise.answer
def certain_of_state_1(valuable, loss):
    return {"valuable": valuable[:, ::-1], "loss": loss[::-1]}


@exercise.requires(
    "The least probabilities of error must be your `errors`, in order. "
    "With equal priors, each result adds half of the smaller entry in its row.",
    mistake=lambda accurate, valuable: {"accurate": valuable, "valuable": accurate},
)
def has_the_errors(accurate, valuable, errors):
    return abs(np.min([accurate, valuable], axis=2).mean(axis=1) - errors).max() <= 1e-5


@exercise.requires(
    "`valuable` must be worth at least 0.2 more than `accurate`. Make one error much dearer than the other, "
    "and give `valuable` a result that rules that error out.",
    mistake=lambda errors: {"valuable": even_handed(errors[1])},
)
def is_worth_more(accurate, valuable, loss):
    # The conditions let an entry fall a rounding error below 0, and the library does not.
    more, less = (bdt.value_of_information(test.clip(0) / 2, loss) for test in (valuable, accurate))
    return more - less >= 0.2 - 1e-9


@exercise.working
def upset_working(errors, valuable, loss):
    lower, miss, certain = errors[0], loss[0, 0], valuable[1, 0]
    odds, needed, value = (1 - lower) / lower, 10 / miss, certain * miss / 2
    return fill(
        r"""
        Let a miss cost <<miss>> and a false alarm 10, so that we act only at odds above <<needed>> to 1. The accurate
        test errs equally in both states. Its odds of <<odds>> to 1 fall short, so it is worthless. The other makes all
        its errors in state 0, and identifies a fraction <<certain>> of that state's cases beyond doubt. It is worth
        $0.5 \cdot <<certain>> \cdot <<miss>> = <<value>>$.
        """,
        **locals(),
    )


chapter.worked(
    "upset",
    minutes=20,
    idea=r"""
    Make a false alarm far dearer than a miss, so that only near certainty justifies acting. Then give the less
    accurate test a result that is certain.
    """,
)

# Exercise 14.5

exercise = chapter.function("second_opinion")


def stop_and_buy(joint, loss):
    """For each x, the least share without the second test, and with it but before paying."""
    shares = joint @ loss
    return shares.sum(axis=1).min(axis=1), shares.min(axis=2).sum(axis=1)


@exercise.answer
def result_by_result(joint, loss, price):
    total = 0
    for table in joint:  # For one x, table[y, k] is p(x, y, k).
        shares = table @ loss
        stop = shares.sum(axis=0).min()
        buy = shares.min(axis=1).sum() + price * table.sum()  # We pay only when this x occurs.
        total += min(stop, buy)
    return total


@exercise.answer
def by_values(joint, loss, price):
    total = 0
    for table in joint:
        gain = least_total_saving(table / table.sum(), loss) - price
        total += min(table.sum(axis=0) @ loss) - table.sum() * max(gain, 0)
    return total


def two_tests(rng, first, states):
    """The price lies among the second test's values at the different x, so that it pays at only some, or lower."""
    entries = first * rng.integers(2, 4) * states
    joint = (rng.multinomial(1000 - entries, rng.dirichlet(np.ones(entries))) + 1).reshape(first, -1, states) / 1000
    loss = random_loss(rng, states, states + 1) + 20 * (1 - np.eye(states, states + 1))
    loss[:, -1] = rng.integers(14, 22, size=states)  # A compromise.
    stop, buy = stop_and_buy(joint, loss)
    return joint, loss, round(0.05 + rng.choice([1, 1, 0.1]) * np.mean((stop - buy) / joint.sum(axis=(1, 2))), 2)


@exercise.family("two states", points=2, cases=4)
def two_states(rng):
    return two_tests(rng, rng.integers(3, 6), 2)


@exercise.family("three states", points=2, cases=3)
def three_states(rng):
    return two_tests(rng, 4, 3)


@exercise.mistake("This is the best of buying the second test for everyone or for no one. The choice may depend on x.")
def all_or_none(joint, loss, price):
    stop, buy = stop_and_buy(joint, loss)
    return min(stop.sum(), buy.sum() + price)


@exercise.mistake("This is the Bayes risk from x alone. After some x, the second test is worth its price.")
def never_buys(joint, loss, price):
    return stop_and_buy(joint, loss)[0].sum()


@exercise.mistake("Your results add the whole price at each x where you buy. It is paid only when that x occurs.")
def price_not_weighted(joint, loss, price):
    stop, buy = stop_and_buy(joint, loss)
    return np.minimum(stop, buy + price).sum()


@exercise.mistake("You buy at the right results, but the total leaves out what was paid.")
def bill_forgotten(joint, loss, price):
    stop, buy = stop_and_buy(joint, loss)
    return np.where(buy + price * joint.sum(axis=(1, 2)) < stop, buy, stop).sum()


@exercise.mistake("Your results are those of tests that are independent given the state. These need not be.")
def assumed_independent(joint, loss, price):
    return result_by_result(joint.sum(axis=1)[:, None] * joint.sum(axis=0) / joint.sum(axis=(0, 1)), loss, price)


@exercise.mistake("Your results count only y = 0 and y = 1. The second test may have more results.")
def two_results_only(joint, loss, price):
    return result_by_result(joint[:, :2], loss, price)


@exercise.mistake("You choose whether to pay after seeing y. The price is due before the result is known.")
def pays_afterwards(joint, loss, price):
    shares = joint @ loss
    unaided = np.take_along_axis(shares, shares.sum(axis=1).argmin(axis=1)[:, None, None], axis=2)[..., 0]
    return np.minimum(unaided, shares.min(axis=2) + price * joint.sum(axis=2)).sum()


exercise.self_check(
    "With a huge `price` you should get the Bayes risk from x alone, and with a price of 0 that from both "
    "results. If you buy after every x, you pay `price` exactly once in all. Are the loss and the price on the "
    "same scale when you compare them?"
)

chapter.worked(
    "second_opinion",
    minutes=25,
    idea=r"""
    Once $x$ is known, this is the question of Section 14.1: decide at once, or pay and decide after seeing $y$.
    Settle it separately for each $x$, and add up. If we work with shares, every term is weighted by $p(x)$, so the
    price must be weighted too.
    """,
)

# Exercise 14.6

exercise = chapter.function("best_plan")


def share_table(likelihoods, prior, loss):
    """Maps what is known (each test's result, or 2 if it was not taken) to its probability and its least share."""
    weights = np.array([prior])
    for likelihood in likelihoods:
        weights = (weights[:, None] * np.vstack([likelihood, np.ones(len(prior))])).reshape(-1, len(prior))
    pairs = zip(weights.sum(axis=1).tolist(), (weights @ loss).min(axis=1).tolist(), strict=True)
    return dict(zip(product(range(3), repeat=len(likelihoods)), pairs, strict=True))


def after(known, test):
    return [(*known[:test], x, *known[test + 1 :]) for x in range(2)]


def untaken(known):
    return [test for test, x in enumerate(known) if x == 2]


@exercise.answer
def by_backward_induction(likelihoods, prices, prior, loss):
    def least(belief, unused):
        best = (belief @ loss).min()  # Stop now.
        for test in unused:
            go_on = prices[test]
            for row in likelihoods[test] * belief:  # The joint of one result with each state.
                chance = row.sum()
                go_on += chance * least(row / chance, unused - {test})
            best = min(best, go_on)
        return best

    return least(prior, set(range(len(prices))))


def by_recursion(likelihoods, prices, prior, loss):
    table = share_table(likelihoods, prior, loss)

    @cache
    def least(known):
        chance, stop = table[known]
        return min([stop, *(chance * prices[t] + sum(map(least, after(known, t))) for t in untaken(known))])

    return least((2,) * len(prices))


@exercise.answer
def from_the_end(likelihoods, prices, prior, loss):
    least = {}
    for known, (chance, stop) in share_table(likelihoods, prior, loss).items():
        least[known] = stop
        for test in untaken(known):
            negative, positive = after(known, test)
            least[known] = min(least[known], chance * prices[test] + least[negative] + least[positive])
    return least[known]


def in_order(table, prices, order):
    """The least total risk of a plan that may stop at any time, but cannot choose its next test."""

    def least(known, left):
        chance, stop = table[known]
        if not left:
            return stop
        negative, positive = after(known, left[0])
        return min(stop, chance * prices[left[0]] + least(negative, left[1:]) + least(positive, left[1:]))

    return least((2,) * len(prices), list(order))


def laboratory(rng, tests, states):
    """Cheap tests, some of them too weak to change the decision alone."""
    positive = rng.integers(3, 9, size=(tests, states)) / 20
    positive[np.arange(tests), np.arange(tests) % states] += 0.45
    prior = (random_distribution(rng, states) + np.eye(states)[rng.integers(states)] / 4) * 0.8
    loss = rng.integers(20, 40, size=(states, states + 1)) * (1 - np.eye(states, states + 1))
    loss[:, -1] = rng.integers(9, 16, size=states)  # A compromise.
    if rng.random() < 0.3:  # State 0 is rare and dear, so that a test can pay even when we are nearly sure.
        prior[0], prior[1], loss[0] = prior[0] / 20, prior[1] + 0.95 * prior[0], 20 * loss[0]
    return np.stack([1 - positive, positive], axis=1).round(2), rng.integers(1, 9, size=tests) / 10, prior, loss


@exercise.family("two tests", points=2, cases=5)
def two_on_offer(rng):
    likelihoods, prices, prior, loss = laboratory(rng, 2, 3)
    return likelihoods, (prices * rng.choice([1, 1, 5])).round(1), prior, loss  # Sometimes too dear to start.


@exercise.family("three tests", points=3, cases=5)
def three_on_offer(rng):
    return laboratory(rng, 3, rng.integers(2, 4))


@exercise.mistake(
    "This is the best set of tests that is chosen in advance. Each choice may depend on the results so far."
)
def fixed_set(likelihoods, prices, prior, loss):
    table, tests = share_table(likelihoods, prior, loss), range(len(prices))
    return min(
        sum(prices[t] for t in chosen)
        + sum(table[known][1] for known in product(*[(0, 1) if t in chosen else (2,) for t in tests]))
        for size in range(len(prices) + 1)
        for chosen in combinations(tests, size)
    )


@exercise.mistake(
    "This is the best plan that takes the tests in their listed order. Any unused test may come next.",
    family="three tests",
)
def listed_order(likelihoods, prices, prior, loss):
    return in_order(share_table(likelihoods, prior, loss), prices, range(len(prices)))


@exercise.mistake(
    "This is the best plan that never goes back to a test listed earlier. Any unused test may come next.",
    family="three tests",
)
def never_going_back(likelihoods, prices, prior, loss):
    table = share_table(likelihoods, prior, loss)

    def least(known, first):
        chance, stop = table[known]
        later = range(first, len(prices))
        return min([stop, *(chance * prices[t] + sum(least(k, t + 1) for k in after(known, t)) for t in later)])

    return least((2,) * len(prices), 0)


@exercise.mistake(
    "This is the risk of looking only one test ahead. Judge a test by the best plan that can follow it.",
    family="three tests",
)
def one_step_ahead(likelihoods, prices, prior, loss):
    table = share_table(likelihoods, prior, loss)

    def total(known):
        chance, stop = table[known]
        trials = [(chance * prices[t] + sum(table[k][1] for k in after(known, t)), t) for t in untaken(known)]
        _, test = min([(stop, -1), *trials])
        return stop if test < 0 else chance * prices[test] + sum(map(total, after(known, test)))

    return total((2,) * len(prices))


@exercise.mistake("This is the best plan that takes at least one test. It may be best to decide at once.")
def must_start(likelihoods, prices, prior, loss):
    def going_on(t):
        others = np.delete(likelihoods, t, axis=0), np.delete(prices, t)
        return prices[t] + sum(
            row.sum() * by_recursion(*others, row / row.sum(), loss) for row in likelihoods[t] * prior
        )

    return min(map(going_on, range(len(prices))))


@exercise.mistake(
    "This is the best plan that takes the cheaper tests first. A dearer one may be the better start.",
    family="three tests",
)
def cheapest_first(likelihoods, prices, prior, loss):
    return in_order(share_table(likelihoods, prior, loss), prices, np.argsort(prices, kind="stable").tolist())


@exercise.mistake(
    "This is the best plan that fixes the order of the tests in advance. The first result may change which comes next.",
    family="three tests",
)
def best_fixed_order(likelihoods, prices, prior, loss):
    table = share_table(likelihoods, prior, loss)
    return min(in_order(table, prices, order) for order in permutations(range(len(prices))))


@exercise.mistake("This is the best plan that may take the same test again. Each test can be taken at most once.")
def with_repeats(likelihoods, prices, prior, loss):
    def least(joints, left):
        stop = (joints @ loss).min(axis=-1)
        if not left:
            return stop
        later = least(joints[..., None, None, :] * likelihoods, left - 1).sum(axis=-1)
        return np.minimum(stop, (joints.sum(axis=-1, keepdims=True) * prices + later).min(axis=-1))

    return least(prior, len(prices))


exercise.self_check(
    "With huge prices you should get the least risk under the prior, and with free tests the Bayes risk from all "
    "the results. Listing the tests in another order should change nothing. May your second test depend on the "
    "result of the first?"
)

chapter.worked(
    "best_plan",
    minutes=35,
    idea=r"""
    This is Theorem 14.4 with more ways to go on. A situation is now a belief together with the set of unused tests.
    Its least total risk is the least of stopping and, for each unused test, its price plus the average of the least
    total risks after its results. The set shrinks at each step, so the recursion ends.
    """,
)

# Exercise 14.7

exercise = chapter.function("sequential_verdict", warm_up=True)


def first_exit(sums, lower, upper):
    for taken, total in enumerate(sums, start=1):
        if total >= upper or total <= lower:
            return int(total <= lower), taken
    return -1, len(sums)


def log_ratios(results, likelihood):
    return np.log(likelihood[results, 0] / likelihood[results, 1])


@exercise.answer
def step_by_step(results, likelihood, lower, upper):
    total = 0
    for taken, x in enumerate(results, start=1):
        total += np.log(likelihood[x, 0] / likelihood[x, 1])
        if total >= upper:
            return 0, taken
        if total <= lower:
            return 1, taken
    return -1, len(results)


def by_sums(results, likelihood, lower, upper):
    return first_exit(np.cumsum(log_ratios(results, likelihood)), lower, upper)


@exercise.answer
def by_products(results, likelihood, lower, upper):
    ratio, taken = 1, 0
    while taken < len(results) and math.exp(lower) < ratio < math.exp(upper):
        ratio *= likelihood[results[taken]][0] / likelihood[results[taken]][1]
        taken += 1
    return [0 if ratio >= math.exp(upper) else 1 if ratio <= math.exp(lower) else -1, taken]


def patient(rng, length):
    while True:
        likelihood = np.column_stack([random_distribution(rng, 3), random_distribution(rng, 3)])
        # The results favour one state and then the other, so that a sum can cross both thresholds.
        first, second = rng.permutation(likelihood.T)
        results = np.r_[rng.choice(3, size=length // 3, p=first), rng.choice(3, size=length - length // 3, p=second)]
        lower, upper = -rng.integers(15, 36) / 10, rng.integers(15, 36) / 10
        sums = np.cumsum(log_ratios(results, likelihood))
        if np.abs(sums[:, None] - [lower, upper]).min() > 1e-4:
            return results, likelihood, lower, upper


@exercise.family("long runs of results", points=0.5)
def long_run(rng):
    return patient(rng, int(rng.integers(12, 20)))


@exercise.family("short runs, which may end undecided", points=0.5, cases=6)
def short_run(rng):
    results, *test = patient(rng, int(rng.integers(2, 8)))
    used = by_sums(results, *test)[1] if rng.random() < 0.5 else len(results)
    return results[:used], *test


@exercise.mistake("Your results are those of the ratio turned upside down. State 0 is its numerator.")
def upside_down(results, likelihood, lower, upper):
    return first_exit(-np.cumsum(log_ratios(results, likelihood)), lower, upper)


@exercise.mistake("You stop at the right time, but name the other state. The upper threshold says state 0.")
def verdicts_swapped(results, likelihood, lower, upper):
    verdict, taken = by_sums(results, likelihood, lower, upper)
    return (verdict if verdict < 0 else 1 - verdict), taken


@exercise.mistake("You say state 0 if the sum ever reaches `upper`. But it may have reached `lower` before that.")
def upper_first(results, likelihood, lower, upper):
    verdict, taken = by_sums(results, likelihood, -np.inf, upper)
    return (verdict, taken) if verdict == 0 else by_sums(results, likelihood, lower, upper)


@exercise.mistake(
    "You return -1 when the very last result takes the sum across a threshold. That is a verdict too.",
    family="short runs, which may end undecided",
)
def last_result_unheeded(results, likelihood, lower, upper):
    verdict, taken = by_sums(results, likelihood, lower, upper)
    return (verdict if taken < len(results) else -1), taken


@exercise.mistake("Your results are those of comparing each log ratio alone with the thresholds. Evidence adds up.")
def not_accumulated(results, likelihood, lower, upper):
    return first_exit(log_ratios(results, likelihood), lower, upper)


@exercise.mistake("Your results are those of logarithms to base 2. The thresholds are natural logarithms.")
def in_bits(results, likelihood, lower, upper):
    return first_exit(np.cumsum(log_ratios(results, likelihood)) / np.log(2), lower, upper)


@exercise.mistake(
    "Where there is a verdict, your count is one short. The result that crosses the threshold is used too."
)
def index_for_count(results, likelihood, lower, upper):
    verdict, taken = by_sums(results, likelihood, lower, upper)
    return verdict, taken - (verdict >= 0)


@exercise.mistake(
    "When the results run out between the thresholds, the verdict is -1. Do not guess from the sign.",
    family="short runs, which may end undecided",
)
def forced_verdict(results, likelihood, lower, upper):
    verdict, taken = by_sums(results, likelihood, lower, upper)
    return (verdict if verdict >= 0 else int(log_ratios(results, likelihood).sum() < 0)), taken


exercise.self_check(
    "Print the running sum, in natural logarithms. Results that favour state 0 should raise it. The result that "
    "takes it across a threshold counts as used, even if it is the last."
)

chapter.worked(
    "sequential_verdict",
    minutes=10,
    idea=r"""
    Keep the running sum $L_n$, and compare it with both thresholds after every result. State 0 is on top of the
    ratio, so a high sum says state 0.
    """,
)

# Exercise 14.8

exercise = chapter.function("score_card")


@exercise.answer
def one_equation_for_each_score(chance, rise, fall, lower, upper):
    scores = list(range(lower + 1, upper))  # Those at which testing goes on.
    equations, ends_high = np.eye(len(scores)), np.zeros(len(scores))
    for row, score in enumerate(scores):
        for following, probability in ((score + rise, chance), (score - fall, 1 - chance)):
            if following >= upper:
                ends_high[row] += probability
            elif following > lower:
                equations[row, scores.index(following)] -= probability
    top = np.linalg.solve(equations, ends_high)
    tests = np.linalg.solve(equations, np.ones(len(scores)))
    return top[scores.index(0)], tests[scores.index(0)]


def by_linear_system(chance, rise, fall, lower, upper):
    scores = np.arange(lower + 1, upper)
    moves = chance * np.eye(len(scores), k=rise) + (1 - chance) * np.eye(len(scores), k=-fall)
    one_step = np.column_stack([chance * (scores + rise >= upper), np.ones(len(scores))])
    return tuple(np.linalg.solve(np.eye(len(scores)) - moves, one_step)[-lower - 1])


@exercise.answer
def by_following_the_mass(chance, rise, fall, lower, upper):
    size = upper - lower - 1
    moves = chance * np.eye(size, k=rise) + (1 - chance) * np.eye(size, k=-fall)
    visits = np.eye(size)[-lower - 1]
    for _ in range(14):  # Each round doubles the number of steps that are accounted for.
        visits, moves = visits + visits @ moves, moves @ moves
    return [chance * visits[-rise:].sum(), visits.sum()]


@exercise.accept
def to_five_figures(chance, rise, fall, lower, upper):
    return Close(np.array(by_linear_system(chance, rise, fall, lower, upper)), rtol=5e-5, atol=1e-12)


@exercise.family("steps of one or two points", points=2, cases=4)
def small_steps(rng):
    if rng.random() < 0.25:  # The slowest card of all.
        return 0.5, 1, 1, -12, 12
    rise, fall = rng.permutation([1, rng.choice([1, 2, 2])]).tolist()
    return rng.integers(6, 15) / 20, rise, fall, -int(rng.integers(2, 13)), int(rng.integers(2, 13))


@exercise.family("larger steps, which overshoot", points=2, cases=4)
def larger_steps(rng):
    rise, fall = rng.integers(2, 6, size=2).tolist()
    return rng.integers(6, 15) / 20, rise, fall, -int(rng.integers(2, 13)), int(rng.integers(2, 13))


@exercise.mistake("Your results are those of steps of one point. `rise` and `fall` may be larger.")
def unit_steps(chance, rise, fall, lower, upper):
    return by_linear_system(chance, 1, 1, lower, upper)


@exercise.mistake("Your test goes on when the score equals a threshold. Reaching one is enough to stop.")
def must_pass(chance, rise, fall, lower, upper):
    return by_linear_system(chance, rise, fall, lower - 1, upper + 1)


@exercise.mistake("This is the probability of ending at the lower threshold. The upper one is asked for.")
def other_end(chance, rise, fall, lower, upper):
    return by_linear_system(1 - chance, fall, rise, -upper, -lower)


@exercise.mistake("Your expected length is one short. The test that crosses the threshold counts too.")
def last_test_free(chance, rise, fall, lower, upper):
    top, tests = by_linear_system(chance, rise, fall, lower, upper)
    return top, tests - 1


@exercise.mistake(
    "Your length assumes that the score ends exactly on a threshold. With larger steps it overshoots.",
    family="larger steps, which overshoot",
)
def no_overshoot(chance, rise, fall, lower, upper):
    top, tests = by_linear_system(chance, rise, fall, lower, upper)
    drift = chance * rise - (1 - chance) * fall
    return top, (top * upper + (1 - top) * lower) / drift if abs(drift) > 1e-9 else tests


@exercise.mistake(
    "Your length is a distance over a drift, as if the score ended exactly on a threshold. With larger steps it "
    "overshoots, and some cards have no drift at all.",
    family="larger steps, which overshoot",
)
def divided_by_any_drift(chance, rise, fall, lower, upper):
    top, _ = by_linear_system(chance, rise, fall, lower, upper)
    # Python's floats raise where there is no drift, so that any failure there fits: an error, a NaN or noise.
    return top, float(top * upper + (1 - top) * lower) / round(float(chance * rise - (1 - chance) * fall), 9)


@exercise.mistake("On the slowest card your results fall just short. Some patients need more than 1,000 tests.")
def cut_short(chance, rise, fall, lower, upper):
    size = upper - lower - 1
    moves = chance * np.eye(size, k=rise) + (1 - chance) * np.eye(size, k=-fall)
    visits = np.linalg.solve(np.eye(size) - moves, np.eye(size) - np.linalg.matrix_power(moves, 1000))[-lower - 1]
    return chance * visits[-rise:].sum(), visits.sum()


exercise.self_check(
    "With `chance` = 0.5, steps of 1 and ends at -2 and 2, you should get 0.5 and 4 tests. With steps of 2 and "
    "the same ends, the first test settles it. Does a score that jumps past an end stop there, like one that "
    "lands on it? If you iterate, does doubling the number of rounds change any of the five figures?"
)

chapter.worked(
    "score_card",
    minutes=35,
    idea=r"""
    Let $h(j)$ be the probability of ending at the top from the score $j$, and $m(j)$ the expected number of further
    tests. Write $p$ for `chance`. One more test leads to $j + \text{rise}$ or to $j - \text{fall}$, so between the
    thresholds

    $$
    \begin{aligned}
    h(j) &= p\, h(j + \text{rise}) + (1 - p)\, h(j - \text{fall}), \\
    m(j) &= 1 + p\, m(j + \text{rise}) + (1 - p)\, m(j - \text{fall}).
    \end{aligned}
    $$

    At or beyond a threshold $m$ is 0, and $h$ is 1 at the top and 0 at the bottom. That takes care of overshoot. A
    score can come round again, so there is no end to work back from. But the equations are linear, with one for
    each unknown, and we can solve them all at once.
    """,
)

# Exercise 14.9

chapter.written(
    "limits_of_testing",
    model_answer=r"""
    **(a)** Whatever the plan decides, its loss in state $k$ is at least $\min_d W(k, d)$. Taking expectations,
    its total risk is at least $c\, \mathbb{E}[N] + \sum_k \pi_k \min_d W(k, d)$. By assumption the total risk is
    at most $\rho(\pi)$. Hence $c\, \mathbb{E}[N] \le \rho(\pi) - \sum_k \pi_k \min_d W(k, d) = V_{\text{perfect}}$,
    and we divide by $c > 0$.

    **(b)** Stopping is always allowed, so $J_{n-1} \le \rho$ at every belief. Therefore the risk of going on is
    $$c + \sum_x p_\pi(x)\, J_{n-1}(\pi^x) \le c + \sum_x p_\pi(x)\, \rho(\pi^x) = c + \rho(\pi) - V < \rho(\pi),$$
    where the equality is the definition of the value $V$ of one test and the last step uses $V > c$. Going on is
    strictly better than stopping, so by Theorem 14.4 every best plan tests. The converse is false: at the prior 0.2
    one swab has $V = 0 < c = 0.1$, yet with two swabs left going on has risk $1.714 < 2$.
    """,
    rubric=[
        (1, "Bounds the expected loss of any plan's decision from below by the risk with perfect information."),
        (1, "Adds the expected price, compares with the risk of deciding at once, and concludes (a)."),
        (1, "Proves (b), from J ≤ ρ or by exhibiting the plan that tests once and then stops."),
        (1, "Says that the converse is false, with a valid counterexample."),
    ],
)

chapter.worked(
    "limits_of_testing",
    minutes=25,
    idea=r"""
    For (a), no amount of testing can bring the final loss below what it would be if we knew the state. For (b),
    compare stopping with the plan that tests once and then stops. For the converse, remember the swab.
    """,
)

# What the exercises lean on, when they are set without the chapter

chapter.leans_on("Chapter 14", "1: Here is the notation in brief ...")
chapter.leans_on("Definition 14.1", "In general, call any distribution ... of probability zero.")
chapter.leans_on("Theorem 14.2", "Definition 14.1")
chapter.leans_on("Theorem 14.4", "Definition 14.1", "A **plan** is a rule ... W(k, d)]$.")
chapter.leans_on(
    "Definition 14.6",
    r"Now take two states and two decisions ... p(\text{sick})$.",
    "By Bayes' theorem, each result multiplies ...",
)
chapter.leans_on("worth", "Definition 14.1")
chapter.leans_on("appraisal", "Theorem 14.2")
chapter.leans_on("jensen_proof", "Definition 14.1")
chapter.leans_on("upset", "Definition 14.1")
chapter.leans_on("second_opinion", "Definition 14.1")
chapter.leans_on("best_plan", "Theorem 14.4")
chapter.leans_on("sequential_verdict", "Definition 14.6")
chapter.leans_on("score_card")
chapter.leans_on("limits_of_testing")
