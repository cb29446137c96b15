"""Chapter 10: answers, cases, known mistakes, the rubric and worked solutions."""

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, SUMS_TO_ONE, Condition
from bdt_course.exercises.form import NOT_NEGATIVE
from bdt_course.exercises.generators import different_sizes, random_joint
from bdt_course.exercises.worked import fill

chapter = Chapter("10_squared_loss")


def random_table(rng, observations, values):
    """A joint, and distinct positive targets in no order."""
    return random_joint(rng, observations, values), 1.0 + rng.permutation(30)[:values]


def row_means(joint, targets):
    return joint @ targets / joint.sum(axis=1)


def risk_of(joint, targets, estimates):
    return np.sum(joint * (estimates[:, None] - targets) ** 2)


# Exercise 10.1

exercise = chapter.function("regression_function", warm_up=True)

exercise.self_check(
    "Each result should lie between the least and the greatest target. Halving a row of `joint` should not change "
    "its result."
)

chapter.worked(
    "regression_function",
    minutes=5,
    idea=r"""
    Divide each row of the joint by its sum $p(x)$, which gives $p(t \mid x)$. Then average the targets with these
    weights.
    """,
)


@exercise.answer
def by_matrix_product(joint, targets):
    conditional = joint / joint.sum(axis=1, keepdims=True)  # p(t | x)
    return conditional @ targets


@exercise.answer
def by_averaging(joint, targets):
    return [np.average(targets, weights=row) for row in joint]


@exercise.family("tables that are not square", points=0.5)
def oblong_table(rng):
    return random_table(rng, *different_sizes(rng, 2))


@exercise.family("square tables", points=0.5)
def square_table(rng):
    size = rng.integers(2, 5)
    return random_table(rng, size, size)


@exercise.mistake("You weighted the targets by the joint. A row of it sums to p(x), so divide by that.")
def not_normalized(joint, targets):
    return joint @ targets


@exercise.mistake("This is the likeliest target. Squared loss asks for the mean, which need not be a possible value.")
def likeliest(joint, targets):
    return targets[joint.argmax(axis=1)]


@exercise.mistake("You averaged the column numbers k. The value of the target in column k is `targets[k]`.")
def mean_of_places(joint, targets):
    return joint @ np.arange(len(targets)) / joint.sum(axis=1)


@exercise.mistake("You divided by the column sums, which are p(t). The sums of the rows are p(x).", "square tables")
def column_sums(joint, targets):
    return joint @ targets / joint.sum(axis=0)


# Exercise 10.2

exercise = chapter.function("relative_estimates")

exercise.self_check(
    "If t is sure to be 2, the moments are `[1/4, 1/2, 2, 4]`, the estimate 2 and its risk 0. No risk exceeds 1, "
    "which is that of estimating 0. For a t that is 1 or 2 with equal chances, compute the loss directly at your "
    "estimate and on either side of it."
)

chapter.worked(
    "relative_estimates",
    minutes=20,
    idea=r"""
    At one $x$, the partial risk is still a parabola in $y$:

    $$
    \mathbb{E}\bigl[(y/t - 1)^2 \mid x\bigr] = y^2\, \mathbb{E}[1/t^2 \mid x] - 2y\, \mathbb{E}[1/t \mid x] + 1.
    $$

    Its slope is zero at $y = \mathbb{E}[1/t \mid x] \,/\, \mathbb{E}[1/t^2 \mid x]$. This is the mean of $t$ after each
    probability has been weighted by $1/t^2$. The weights favour short rides, so it is never above the plain mean. On a
    dry day it is 22.4 minutes, against 25.

    Putting this $y$ back into the parabola leaves $1 - y\, \mathbb{E}[1/t \mid x]$. The expectations of $t$ and $t^2$,
    which were all that squared loss needed, play no part.
    """,
)


@exercise.answer
def at_the_vertex(moments):
    inverse_square, inverse = moments[:, 0], moments[:, 1]
    best = inverse / inverse_square
    return np.column_stack([best, 1 - best * inverse])


def with_relative_risk(moments, estimates):
    return np.column_stack([estimates, estimates**2 * moments[:, 0] - 2 * estimates * moments[:, 1] + 1])


@exercise.answer
def by_evaluating(moments):
    return with_relative_risk(moments, np.array([np.roots([2 * row[0], -2 * row[1]])[0] for row in moments]))


def moments_of(joint, targets):
    return np.column_stack([row_means(joint, targets**power) for power in (-2, -1, 1, 2)])


@exercise.family("one observation", points=1)
def one_row(rng):
    return (moments_of(*random_table(rng, 1, rng.integers(2, 5))),)


@exercise.family("several observations", points=2)
def several_rows(rng):
    return (moments_of(*oblong_table(rng)),)


@exercise.mistake("This is the conditional mean. The factor 1/t² depends on t, so it cannot be dropped from the sum.")
def plain_mean(moments):
    return with_relative_risk(moments, moments[:, 2])


@exercise.mistake("You weighted each target by 1/t. The whole relative error is squared, its denominator too.")
def harmonic_mean(moments):
    return with_relative_risk(moments, 1 / moments[:, 1])


@exercise.mistake("This is best when the error is divided by the estimate y. Here it is divided by the target t.")
def relative_to_estimate(moments):
    return with_relative_risk(moments, moments[:, 3] / moments[:, 2])


@exercise.mistake("Your estimates are right, but these are their risks under squared loss. Use the relative error.")
def squared_risk(moments):
    best = moments[:, 1] / moments[:, 0]
    return np.column_stack([best, best**2 - 2 * best * moments[:, 2] + moments[:, 3]])


# Exercise 10.3

proof = chapter.proof("decomposition_proof", points=3)
proof.step(
    "A",
    r"At every $x$, $\mathbb{E}[t - m \mid x] = 0$.",
    "The residual $t - m$ has mean zero, whatever $x$ is observed.",
)
proof.step(
    "B",
    r"For every $f$, $\mathbb{E}[f\, (t - m)] = 0$.",
    r"The products $f\, t$ and $f\, m$ have the same mean, for every $f$.",
    needs="A",
)
proof.step(
    "C",
    r"$\operatorname{Cov}[y, t] = \operatorname{Cov}[y, m]$ and $\operatorname{Cov}[m, t] = \operatorname{Var}[m]$.",
    "Every $f$ has the same covariance with $t$ as with $m$.",
    needs="B",
)
proof.step(
    "D",
    r"$\operatorname{Cov}[y, m]^2 \le \operatorname{Var}[y] \operatorname{Var}[m]$.",
    "The correlation of $y$ with $m$ is at most 1.",
)
proof.step(
    "E",
    r"$\operatorname{Cov}[y, t] \le \sqrt{\operatorname{Var}[y] \operatorname{Var}[m]}$.",
    r"$\operatorname{Corr}[y, t] \le \sqrt{\operatorname{Var}[m] / \operatorname{Var}[t]}$.",
    needs="CD",
)
proof.false_step(
    r"At every $x$, $\mathbb{E}[(t - m)^2 \mid x] = \mathbb{E}[(t - m)^2]$.",
    "The residual $t - m$ has the same distribution, whatever $x$ is observed.",
    flaws=["only the residual's mean is the same at every x. Its variance v(x) can change, as it does for the bus."],
)
proof.false_step(
    r"For every $f$, $\mathbb{E}[f\, (t - y)] = 0$.",
    r"The square $t^2$ and the product $t\, m$ have the same mean.",
    flaws=[
        "with f = 1 this says that every strategy has the mean of t.",
        "t is not a function of x. The two means differ by the noise floor.",
    ],
)
proof.false_step(
    r"$\operatorname{Cov}[y, t] = \operatorname{Cov}[y, m]$ and $\operatorname{Cov}[m, t] = \operatorname{Var}[t]$.",
    r"$\operatorname{Corr}[y, t] = \operatorname{Corr}[y, m]$.",
    flaws=[
        "the covariance of m and t is the variance of m, which falls short of that of t by the noise floor.",
        "try y = m. The right side is 1, and the left is less if there is any noise.",
    ],
)
proof.false_step(
    r"$\operatorname{Cov}[y, t] \le \operatorname{Cov}[m, t]$.",
    "No $f$ has a larger covariance with $t$ than $m$ has.",
    flaws=["doubling m doubles its covariance with t. Only a correlation is free of scale."],
)

chapter.worked(
    "decomposition_proof",
    minutes=10,
    idea=r"""
    What $m$ leaves over has mean zero at each $x$ (<<A>>), where any $f$ is a constant. So averaging first over $t$ and
    then over $x$ gives <<B>>, and with $f = 1$ the means of $t$ and $m$ agree too. Hence $m$ can stand in for $t$ in a
    covariance (<<C>>). The Cauchy–Schwarz inequality (<<D>>) then gives a bound (<<E>>), which $y = m$ attains.
    """,
)

# Exercise 10.4

exercise = chapter.by_hand(
    "ferry",
    parts={"noise_floor": 1, "risk": 1, "blind_risk": 1},
    forms={"noise_floor": NOT_NEGATIVE, "risk": NOT_NEGATIVE, "blind_risk": NOT_NEGATIVE},
)

exercise.self_check(
    noise_floor=(
        "It is in square minutes, and should lie between the two seas' variances, nearer that of the likelier sea."
    ),
    risk=(
        "It would equal the noise floor if the captain announced the two means. What does each miss add, and how often?"
    ),
    blind_risk=(
        "The timetable owes nothing to `announced`. Which one time is best? With equal means, its risk would be the "
        "noise floor."
    ),
)

chapter.worked(
    "ferry",
    minutes=15,
    idea=r"""
    By Theorem 10.3, every risk is the noise floor plus the mean squared distance from the conditional means. So find
    the floor once, and add an excess for the captain and another for the timetable.
    """,
)


@exercise.numbers
def ferry_numbers(rng):
    calm, rough = rng.integers(30, 41), rng.integers(46, 61)
    return {
        "p_rough": rng.choice([0.1, 0.2, 0.3, 0.4]),
        "means": [calm, rough],
        "deviations": [rng.integers(2, 5), rng.integers(6, 11)],
        "announced": [calm + rng.integers(1, 5), rough - rng.integers(3, 8)],
    }


def ferry_results(weights, floor, means, announced):
    weights, means = np.array(weights), np.array(means)
    return {
        "noise_floor": floor,
        "risk": floor + weights @ (announced - means) ** 2,
        "blind_risk": floor + weights @ (weights @ means - means) ** 2,
    }


@exercise.answer
def by_the_theorem(p_rough, means, deviations, announced):
    weights = [1 - p_rough, p_rough]
    return ferry_results(weights, np.dot(weights, np.square(deviations)), means, announced)


@exercise.answer
def by_a_table_with_those_moments(p_rough, means, deviations, announced):
    targets = [mean + sign * deviation for mean, deviation in zip(means, deviations, strict=True) for sign in (-1, 1)]
    joint = np.kron(np.diag([1 - p_rough, p_rough]), [0.5, 0.5])
    terms = bdt.squared_loss_terms(joint, targets, announced)
    blind = bdt.conditional_variances([joint.sum(axis=0)], targets)[0]
    return {"noise_floor": terms.noise, "risk": terms.risk, "blind_risk": blind}


@exercise.working
def ferry_working(p_rough, means, deviations, announced):
    p_calm = 1 - p_rough
    (m0, m1), (s0, s1), (y0, y1) = means, deviations, announced
    floor = p_calm * s0**2 + p_rough * s1**2
    excess = p_calm * (y0 - m0) ** 2 + p_rough * (y1 - m1) ** 2
    mean = p_calm * m0 + p_rough * m1
    blind_excess = p_calm * (mean - m0) ** 2 + p_rough * (mean - m1) ** 2
    risk, blind_risk = floor + excess, floor + blind_excess
    return fill(
        r"""
        **The floor** is the average of the conditional variances:

        $$
        <<p_calm>> \cdot <<s0>>^2 + <<p_rough>> \cdot <<s1>>^2 = <<floor>>.
        $$

        **The captain** has the excess

        $$
        <<p_calm>> \cdot (<<y0>> - <<m0>>)^2 + <<p_rough>> \cdot (<<y1>> - <<m1>>)^2 = <<excess>>,
        $$

        and so the risk $<<floor>> + <<excess>> = <<risk>>$.

        **The timetable** should give the overall mean, $<<p_calm>> \cdot <<m0>> + <<p_rough>> \cdot <<m1>> = <<mean>>$.
        Its excess is

        $$
        <<p_calm>> \cdot (<<mean>> - <<m0>>)^2 + <<p_rough>> \cdot (<<mean>> - <<m1>>)^2 = <<blind_excess>>,
        $$

        and its risk is $<<floor>> + <<blind_excess>> = <<blind_risk>>$.
        """,
        **locals(),
    )


@exercise.mistake("You averaged the standard deviations and then squared. It is the variances that are averaged.")
def deviations_averaged(p_rough, means, deviations, announced):
    weights = [1 - p_rough, p_rough]
    return ferry_results(weights, np.dot(weights, deviations) ** 2, means, announced)


@exercise.mistake("You gave calm and rough seas equal weight. Weight each term by p(x).")
def seas_alike(p_rough, means, deviations, announced):
    return ferry_results([0.5, 0.5], np.mean(np.square(deviations)), means, announced)


@exercise.mistake("Your two risks are only the excess terms. Every strategy pays the noise floor as well.")
def floor_left_out(p_rough, means, deviations, announced):
    floor = by_the_theorem(p_rough, means, deviations, announced)["noise_floor"]
    return ferry_results([1 - p_rough, p_rough], 0, means, announced) | {"noise_floor": floor}


@exercise.mistake("Your floor is Var[t]. That includes the gap between the two means, which seeing the sea removes.")
def overall_variance(p_rough, means, deviations, announced):
    right = by_the_theorem(p_rough, means, deviations, announced)
    return right | {"noise_floor": right["blind_risk"]}


@exercise.mistake("Your timetable lies halfway between the two means. The best is E[t], which weights each by p(x).")
def timetable_halfway(p_rough, means, deviations, announced):
    halfway = by_the_theorem(p_rough, means, deviations, np.full(2, np.mean(means)))
    return by_the_theorem(p_rough, means, deviations, announced) | {"blind_risk": halfway["risk"]}


@exercise.mistake(
    "Your timetable pays for the captain's misses too. It replaces the announcements: start at the floor."
)
def timetable_on_top(p_rough, means, deviations, announced):
    right = by_the_theorem(p_rough, means, deviations, announced)
    return right | {"blind_risk": right["blind_risk"] + right["risk"] - right["noise_floor"]}


# Exercise 10.5

MINUTES = np.array([20, 30, 40, 50])

exercise = chapter.construction(
    "unsettling_news",
    points=3,
    shapes={"joint": (2, 4)},
    conditions={"joint": [NO_NEGATIVES, SUMS_TO_ONE, Condition("last row sum", equals="chance")]},
)


@exercise.numbers
def unsettling_news_numbers(rng):
    percent = rng.integers(8, 26)
    return {"chance": percent / 100, "factor": rng.integers(700 // percent, 950 // percent) / 10}


@exercise.answer
def same_mean(chance, factor):
    stray = (1 / factor - chance) / 2
    return {"joint": [[stray, 1 - chance - 2 * stray, stray, 0], [chance / 2, 0, chance / 2, 0]]}


@exercise.answer
def around_forty(joint):
    return {"joint": joint[:, ::-1]}


def variance_of_minutes(masses):
    return np.average((MINUTES - np.average(MINUTES, weights=masses)) ** 2, weights=masses)


def rise_in_variance(joint):
    return variance_of_minutes(joint[1]) / variance_of_minutes(joint.sum(axis=0))


@exercise.requires(
    "The variance of t must be at least 1.",
    mistake=lambda chance: {"joint": [[0, 1 - chance, 0, 0], [0, chance, 0, 0]]},
)
def is_uncertain(joint):
    return variance_of_minutes(joint.sum(axis=0)) >= 1 - 1e-6


@exercise.requires(
    "Var[t | x = 1] is less than `factor` times Var[t]. Write Var[t] as in Corollary 10.4: "
    "one of its terms is p(x = 1) Var[t | x = 1], and all the others must be small.",
    mistake=lambda chance: {"joint": [[1 - chance, 0, 0, 0], [chance / 2, 0, 0, chance / 2]]},
)
def is_unsettling(joint, factor):
    return rise_in_variance(joint) >= factor - 0.010001


@exercise.requires(
    "Var[t | x = 1] is more than `factor` times Var[t]. Leave a little doubt after x = 0 too.",
    mistake=lambda chance: {"joint": [[0, 1 - chance, 0, 0], [chance / 2, 0, chance / 2, 0]]},
)
def has_the_factor(joint, factor):
    return rise_in_variance(joint) <= factor + 0.010001


@exercise.working
def unsettling_news_working(chance, factor, joint):
    total, own, stray = 100 / factor, 100 * chance, joint[0, 0]
    rest = total - own
    return fill(
        r"""
        Let both means be 30. After $x = 1$ let the ride take 20 or 40 minutes, so that $v(1) = 100$. We need
        $\operatorname{Var}[t] = 100 / <<factor>> = <<total>>$, of which the last term gives <<own>>. The other
        <<rest>> must come from row 0. An entry $a$ at both 20 and 40 adds $200a$, so $a = <<stray>>$.
        """,
        **locals(),
    )


chapter.worked(
    "unsettling_news",
    minutes=15,
    idea=r"""
    Corollary 10.4 says that

    $$
    \operatorname{Var}[t] = \operatorname{Var}[m(x)] + p(0)\, v(0) + p(1)\, v(1).
    $$

    No term is negative, so the factor is at most $1 / p(1)$. To come near that, give both observations the same mean,
    which makes the first term vanish, and let $x = 0$ leave only a little doubt.
    """,
)

# Exercise 10.6

exercise = chapter.function("excess_from_repeats")

exercise.self_check(
    "Simulate two labels with two cases each, and `y` equal to the true means. Over many runs your result should "
    "average 0, so it must sometimes be negative. Then try groups of unequal size and spread. Two labels stay two "
    "groups even if they share an estimate."
)

chapter.worked(
    "excess_from_repeats",
    minutes=25,
    idea=r"""
    By Theorem 10.3, a case with label $x$ has the expected loss $\bigl(y(x) - m(x)\bigr)^2 + v(x)$. So we want the
    average loss, less an unbiased estimate of each $v(x)$.

    Take one label, with targets $t_i$ and their mean $\bar t$. The same theorem, applied to these $n_x$ cases with the
    true mean $m(x)$ as the estimate, gives

    $$
    \sum_i \bigl(t_i - m(x)\bigr)^2 = \sum_i (t_i - \bar t)^2 + n_x \bigl(\bar t - m(x)\bigr)^2.
    $$

    The left side has expectation $n_x\, v(x)$. The mean of $n_x$ independent cases has variance $v(x) / n_x$, so the
    last term has expectation $v(x)$. That leaves $(n_x - 1)\, v(x)$ for the sum that we can compute, so we divide it by
    $n_x - 1$. A strategy near the floor can then get a negative estimate, as it must if the errors are to cancel.
    """,
)


@exercise.answer
def loss_less_floor(x, t, y):
    floor = 0
    for label in np.unique(x):
        group = t[x == label]
        variance = np.sum((group - group.mean()) ** 2) / (len(group) - 1)
        floor += len(group) / len(t) * variance
    return np.mean((y - t) ** 2) - floor


@exercise.answer
def by_pairs_of_errors(x, t, y):
    errors, total = y - t, 0
    for case in range(len(x)):
        total += errors[case] * np.mean([errors[j] for j in range(len(x)) if x[j] == x[case] and j != case])
    return total / len(x)


def repeated_cases(rng, sizes):
    labels = rng.permutation(10)[: len(sizes)]
    x = rng.permutation(np.repeat(labels, sizes))
    return x, (3 * x + rng.integers(0, 12, size=len(x))).astype(float), rng.choice([9.0, 16, 27], size=10)[x]


@exercise.family("groups of one size", points=1, cases=4)
def equal_groups(rng):
    return repeated_cases(rng, [rng.integers(2, 5)] * rng.integers(2, 4))


@exercise.family("groups of different sizes", points=2, cases=4)
def unequal_groups(rng):
    return repeated_cases(rng, different_sizes(rng, rng.integers(2, 4)))


@exercise.mistake("This is the whole average loss. Some of it is the noise floor, which is not the strategy's fault.")
def whole_loss(x, t, y):
    return np.mean((y - t) ** 2)


@exercise.mistake("This estimates the noise floor. The excess is the other term of Theorem 10.3.")
def the_floor(x, t, y):
    return whole_loss(x, t, y) - loss_less_floor(x, t, y)


@exercise.mistake(
    "You let each group's own mean stand for m(x). That is too large on average, even for the best strategy, "
    "because the group's mean has an error of its own. Find the expected square of that error."
)
def means_plugged_in(x, t, y):
    return sum(np.mean(x == label) * np.mean((y - t)[x == label]) ** 2 for label in np.unique(x))


def corrected_by(correction, x, t, y):
    return means_plugged_in(x, t, y) - sum(np.mean(x == label) * correction(t[x == label]) for label in np.unique(x))


@exercise.mistake("You take off the variance of one target. The mean of several varies less than that.")
def variance_of_one(x, t, y):
    return corrected_by(lambda group: group.var(ddof=1), x, t, y)


@exercise.mistake("Your estimate of v(x) is too small on average: a group's own mean is closer to its cases than m(x).")
def biased_variance(x, t, y):
    return corrected_by(lambda group: group.var() / len(group), x, t, y)


@exercise.mistake(
    "You group the cases by their estimates. Two observations can share an estimate, and differ in m(x).",
    family="groups of different sizes",
)
def grouped_by_estimate(x, t, y):
    return loss_less_floor(y, t, y)


@exercise.mistake(
    "You gave every group the same weight. Each should count by its fraction of the cases.",
    family="groups of different sizes",
)
def groups_alike(x, t, y):
    return np.mean([loss_less_floor(x[x == label], t[x == label], y[x == label]) for label in np.unique(x)])


@exercise.mistake(
    "You pooled the groups' variances, which suits groups that share one variance. Here each has its own v(x).",
    family="groups of different sizes",
)
def pooled(x, t, y):
    scatter = whole_loss(x, t, y) - means_plugged_in(x, t, y)
    return whole_loss(x, t, y) - scatter * len(x) / (len(x) - len(np.unique(x)))


# Exercise 10.7

exercise = chapter.function("timer_settings")

exercise.self_check(
    "With a steady flow and `price` = 0, the sprinkler should make up the mean shortfall, if there is one. For "
    "one forecast, average the diary's losses at your setting and on either side of it. One setting serves all "
    "those nights, even ones on which the rain exceeds `need`."
)

chapter.worked(
    "timer_settings",
    minutes=30,
    idea=r"""
    The observation is the forecast, the one thing that she knows when she decides. The decision is a number of minutes
    $y \ge 0$. The state is whatever else the cost depends on, which is the pair of the rain $r$ and the flow $f$. Write
    $n$ for the need and $c$ for the price. The tap gives $f y$ litres, so the loss is

    $$
    W\bigl((r, f), y\bigr) = (f y + r - n)^2 + c f y.
    $$

    For one forecast, the partial risk is a parabola in $y$. Its slope is
    $2y\, \mathbb{E}[f^2 \mid x] - 2\, \mathbb{E}[f\, (n - r - c/2) \mid x]$, which is zero at

    $$
    y = \frac{\mathbb{E}[f\, (n - r - c/2) \mid x]}{\mathbb{E}[f^2 \mid x]}.
    $$

    If that is negative, the partial risk rises over all the allowed settings, and she should not water. The answer is
    not the mean of the settings that would have been perfect on each night. It weights them by $f^2$, because a wrong
    minute does more harm when the flow is strong.
    """,
)


@exercise.answer
def tip_of_each_parabola(forecast, rain, flow, need, price):
    minutes = []
    for x in range(forecast.max() + 1):
        r, f = rain[forecast == x], flow[forecast == x]
        tip = np.mean(f * (need - r - price / 2)) / np.mean(f**2)
        minutes.append(max(tip, 0))  # a timer cannot run for less than no time
    return np.array(minutes)


@exercise.answer
def through_three_costs(forecast, rain, flow, need, price):
    litres = np.outer([-1, 0, 1], flow)
    before, at_zero, after = (np.bincount(forecast, cost) for cost in (litres + rain - need) ** 2 + price * litres)
    return np.clip((before - after) / (2 * (before - 2 * at_zero + after)), 0, None)


def diary(rng, most_rain):
    """Forecasts, rain and flow. Forecast x brings at most ``most_rain[x]`` litres, and the flow rises with the rain."""
    forecast = rng.permutation(np.repeat(np.arange(len(most_rain)), rng.integers(2, 5, size=len(most_rain))))
    rain = rng.integers(0, np.array(most_rain)[forecast] + 1).astype(float)
    return forecast, rain, 1 + rain // 8 + rng.integers(0, 3, size=len(rain))


@exercise.family("a steady flow of free water", points=1, cases=3)
def steady_flow(rng):
    forecast, rain, _ = diary(rng, rng.permutation([6, 20]))
    return forecast, rain, np.full(len(rain), float(rng.integers(2, 6))), float(rng.integers(25, 41)), 0.0


@exercise.family("a varying flow of free water", points=2, cases=4)
def varying_flow(rng):
    return *diary(rng, rng.permutation([6, 14, 24])[: rng.integers(2, 4)]), float(rng.integers(25, 41)), 0.0


@exercise.family("water at a price, and some very wet nights", points=2, cases=4)
def priced_water(rng):
    return *diary(rng, rng.permutation([6, 20, 70])), float(rng.integers(20, 31)), float(rng.integers(2, 9))


def forecast_means(forecast, values):
    return np.bincount(forecast, values) / np.bincount(forecast)


@exercise.mistake("These are litres. The gardener chooses minutes, and the flow turns them into litres.")
def litres_for_minutes(forecast, rain, flow, need, price):
    return np.maximum(forecast_means(forecast, need - rain - price / 2), 0)


@exercise.mistake("You gave one setting for all nights. She reads the forecast first, so treat each one by itself.")
def forecast_ignored(forecast, rain, flow, need, price):
    return np.repeat(tip_of_each_parabola(0 * forecast, rain, flow, need, price), forecast.max() + 1)


@exercise.mistake(
    "You planned for a night of average rain and average flow. Average the loss over the nights, and then minimize.",
    family="a varying flow of free water",
)
def average_night(forecast, rain, flow, need, price):
    return litres_for_minutes(forecast, rain, flow, need, price) / forecast_means(forecast, flow)


@exercise.mistake(
    "You averaged the settings that would have been perfect on each night. "
    "The damage depends on litres, so a wrong minute does not cost the same on every night.",
    family="a varying flow of free water",
)
def average_of_perfect_settings(forecast, rain, flow, need, price):
    return np.maximum(forecast_means(forecast, (need - rain - price / 2) / flow), 0)


@exercise.mistake(
    "You averaged the rain and the flow separately. They are not independent, so keep each night's pair together.",
    family="a varying flow of free water",
)
def taken_as_independent(forecast, rain, flow, need, price):
    litres = litres_for_minutes(forecast, rain, flow, need, price)
    return litres * forecast_means(forecast, flow) / forecast_means(forecast, flow**2)


@exercise.mistake(
    "The water bill is missing from your loss. It depends on the decision, so it moves the best one.",
    family="water at a price, and some very wet nights",
)
def water_is_free(forecast, rain, flow, need, price):
    return tip_of_each_parabola(forecast, rain, flow, need, 0)


@exercise.mistake(
    "The price has twice the effect that it should. Check the slope of the square against the slope of the bill.",
    family="water at a price, and some very wet nights",
)
def price_doubled(forecast, rain, flow, need, price):
    return tip_of_each_parabola(forecast, rain, flow, need, 2 * price)


@exercise.mistake(
    "You charged the price for each minute. It is for each litre, so the bill depends on the flow too.",
    family="water at a price, and some very wet nights",
)
def price_by_the_minute(forecast, rain, flow, need, price):
    tips = forecast_means(forecast, flow * (need - rain) - price / 2) / forecast_means(forecast, flow**2)
    return np.maximum(tips, 0)


@exercise.mistake(
    "You cut each night's shortfall off at 0. Watering does more damage on a night that is already too wet, "
    "so average first, and cut off only the setting.",
    family="water at a price, and some very wet nights",
)
def each_night_cut_off(forecast, rain, flow, need, price):
    return tip_of_each_parabola(forecast, np.minimum(rain, need), flow, need, price)


@exercise.mistake(
    "One of your settings is negative. Which decisions does the gardener really have?",
    family="water at a price, and some very wet nights",
)
def negative_minutes(forecast, rain, flow, need, price):
    return forecast_means(forecast, flow * (need - rain - price / 2)) / forecast_means(forecast, flow**2)


# Exercise 10.8

chapter.written(
    "a_second_observation",
    model_answer=r"""
    **(a)** Take the pair $(x, z)$ as the observation. Its regression function is $m(x, z)$ and its floor is $R^*_{xz}$.
    The rule $y(x, z) = m(x)$, which ignores $z$, is one strategy for this task, and its risk is $R^*_x$.
    Theorem 10.3, applied to that strategy, gives
    $$R^*_x = \mathbb{E}\bigl[(m(x) - m(x, z))^2\bigr] + R^*_{xz}.$$

    **(b)** The expectation is of a square, so it is not negative, and $R^*_{xz} \le R^*_x$. It is zero exactly when
    $m(x, z) = m(x)$ with probability 1, that is, when $z$ does not move the conditional mean.

    **(c)** Let $x$ be constant and let $z$ be a fair coin. On heads $t = 0$, and on tails $t$ is $-1$ or $+1$ with
    equal probability. Then $z$ tells us $|t|$ exactly, so it is not independent of $t$. But both conditional means are
    0, so by (b) the floor stays where it was: $R^*_x = \tfrac12$, and
    $R^*_{xz} = \tfrac12 \cdot 0 + \tfrac12 \cdot 1 = \tfrac12$.
    """,
    rubric=[
        (1, "Treats (x, z) as the observation and m(x) as a strategy for it, or expands the square around m(x, z)."),
        (1, "Derives the identity, by Theorem 10.3 or by showing that the cross term averages to zero."),
        (1, "Concludes the inequality, with equality exactly when m(x, z) = m(x) with probability 1."),
        (1, "Gives an example in which z changes the distribution of t but not its mean, and computes both floors."),
    ],
)

chapter.worked(
    "a_second_observation",
    minutes=25,
    idea=r"""
    Someone who sees both $x$ and $z$ is free to ignore $z$. So $m(x)$ is one of their strategies, and Theorem 10.3
    gives its excess. For (c), let $z$ change the spread of $t$ and leave its mean alone.
    """,
)

# What the exercises lean on, when they are set without the chapter

BUS = "Our target is the time of the ride ..."

chapter.leans_on("Chapter 10", "1: Here is the notation in brief ...", "Definition 10.1")
chapter.leans_on("Definition 10.1", "Estimating a real number from ...", "We take the **squared loss** ... (y - t)^2$.")
chapter.leans_on("Theorem 10.2", "Definition 10.1")
chapter.leans_on("Theorem 10.3", "Definition 10.1")
chapter.leans_on("Corollary 10.4", "Definition 10.1")
chapter.leans_on("regression_function")
chapter.leans_on("relative_estimates", BUS, "Theorem 10.2")
chapter.leans_on("decomposition_proof", "Theorem 10.2", "Theorem 10.3")
chapter.leans_on("ferry", "Theorem 10.3", "Corollary 10.4")
chapter.leans_on("unsettling_news", BUS)
chapter.leans_on("excess_from_repeats", "Theorem 10.3")
chapter.leans_on("timer_settings", "Theorem 10.2")
chapter.leans_on("a_second_observation", "Theorem 10.2", "Theorem 10.3", "Corollary 10.4")
