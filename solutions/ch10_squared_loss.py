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


@exercise.family("tables of any shape", points=1, cases=6)
def any_table(rng):
    joint, targets = random_table(rng, *(different_sizes(rng, 2) if rng.random() < 0.5 else [rng.integers(2, 5)] * 2))
    joint[rng.integers(len(joint))] *= rng.choice([1, 1e-12])
    return joint / joint.sum(), targets.astype(int) - 15


@exercise.mistake("Your results are the targets weighted by the joint. A row of it sums to p(x), not to 1.")
def not_normalized(joint, targets):
    return joint @ targets


@exercise.mistake("This is the likeliest target. Squared loss asks for the mean, which need not be a possible value.")
def likeliest(joint, targets):
    return targets[joint.argmax(axis=1)]


@exercise.mistake("These are the means of the column numbers k. The value of the target in column k is `targets[k]`.")
def mean_of_places(joint, targets):
    return joint @ np.arange(len(targets)) / joint.sum(axis=1)


@exercise.mistake("Your results are divided by the column sums, which are p(t). The sums of the rows are p(x).")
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


@exercise.family("targets large and small", points=3, cases=6)
def any_moments(rng):
    joint, targets = random_table(rng, rng.integers(1, 6), rng.integers(2, 5))
    return (moments_of(joint, targets * rng.choice([0.01, 1, 10_000])),)


@exercise.mistake(
    "Your estimate is the conditional mean. The factor 1/t² depends on t, so it cannot be dropped from the sum."
)
def plain_mean(moments):
    return with_relative_risk(moments, moments[:, 2])


@exercise.mistake(
    "These are the mean and the variance, which answer squared loss. Write out the partial risk of this one."
)
def mean_and_variance(moments):
    return np.column_stack([moments[:, 2], moments[:, 3] - moments[:, 2] ** 2])


@exercise.mistake(
    "Your estimate is the harmonic mean, which would be best if the squared error were divided by t. Here it is "
    "divided by t²."
)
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
    parts={"noise_floor": 1, "excess": 1, "saving": 1},
    forms={"noise_floor": NOT_NEGATIVE, "excess": NOT_NEGATIVE, "saving": NOT_NEGATIVE},
)

exercise.self_check(
    noise_floor="What are the captain's observations? If he knows that it is not calm, how likely is each sea?",
    excess="It would be 0 for the best two announcements. Which are those, and how often is each one made?",
    saving="It would be 0 if choppy and rough seas had the same mean. On which days does the buoy change anything?",
)

chapter.worked(
    "ferry",
    minutes=20,
    idea=r"""
    The floor and the excess belong to the observation, and the captain's has two values, not three. When the sea is not
    calm, the time is a mixture of two kinds. Its mean is a weighted average of their means, and Corollary 10.4,
    applied to those days alone, gives its variance. Then Theorem 10.3 does the rest. The gap between the two kinds is
    noise to the captain, and is just what the buoy would remove.
    """,
)


@exercise.numbers
def ferry_numbers(rng):
    tenths = [(5, 4, 1), (5, 3, 2), (6, 3, 1), (2, 6, 2), (4, 4, 2), (2, 5, 3)][rng.integers(6)]
    means = np.cumsum(rng.integers([30, 6, 10], [41, 11, 21]))
    return {
        "probabilities": np.array(tenths) / 10,
        "means": means,
        "deviations": rng.integers([2, 4, 9], [4, 6, 13]),
        "announced": [means[0] + rng.integers(3, 7), means[1] - rng.integers(1, 3)],
    }


def ferry_results(probabilities, means, deviations, announced, unsettled):
    """``unsettled`` is taken for the mean time when the sea is not calm."""
    saving = np.dot(probabilities[1:], np.subtract(means[1:], unsettled) ** 2)
    misses = np.subtract(announced, [means[0], unsettled])
    excess = np.dot([probabilities[0], 1 - probabilities[0]], misses**2)
    return {"noise_floor": np.dot(probabilities, np.square(deviations)) + saving, "excess": excess, "saving": saving}


@exercise.answer
def by_the_theorem(probabilities, means, deviations, announced):
    return ferry_results(probabilities, means, deviations, announced, np.average(means[1:], weights=probabilities[1:]))


@exercise.answer
def by_a_table_with_those_moments(probabilities, means, deviations, announced):
    targets = [mean + sign * deviation for mean, deviation in zip(means, deviations, strict=True) for sign in (-1, 1)]
    joint = np.kron(np.diag(probabilities), [0.5, 0.5])
    seen = bdt.squared_loss_terms([joint[0], joint[1] + joint[2]], targets, announced)
    with_buoy = bdt.squared_loss_terms(joint, targets, means)
    return {"noise_floor": seen.noise, "excess": seen.risk - seen.noise, "saving": seen.noise - with_buoy.noise}


@exercise.working
def ferry_working(probabilities, means, deviations, announced):
    (p0, p1, p2), (m0, m1, m2), (s0, s1, s2), (y0, y1) = probabilities, means, deviations, announced
    rest = p1 + p2
    mean, within = (p1 * m1 + p2 * m2) / rest, p0 * s0**2 + p1 * s1**2 + p2 * s2**2
    saving = p1 * (m1 - mean) ** 2 + p2 * (m2 - mean) ** 2
    floor, excess = within + saving, p0 * (y0 - m0) ** 2 + rest * (y1 - mean) ** 2
    return fill(
        r"""
        **With the buoy,** the floor would be the average of the three variances:

        $$
        <<p0>> \cdot <<s0>>^2 + <<p1>> \cdot <<s1>>^2 + <<p2>> \cdot <<s2>>^2 = <<within>>.
        $$

        **Without it,** the best announcement when the sea is not calm is the mean time on such days,
        $(<<p1>> \cdot <<m1>> + <<p2>> \cdot <<m2>>) / <<rest>> = <<mean>>$. It misses both means, which adds

        $$
        <<p1>> \cdot (<<mean>> - <<m1>>)^2 + <<p2>> \cdot (<<mean>> - <<m2>>)^2 = <<saving>>.
        $$

        That is the saving, and the captain's floor is $<<within>> + <<saving>> = <<floor>>$.

        **The excess** measures his announcements against the best that he could make:

        $$
        <<p0>> \cdot (<<y0>> - <<m0>>)^2 + <<rest>> \cdot (<<y1>> - <<mean>>)^2 = <<excess>>.
        $$
        """,
        **locals(),
    )


@exercise.mistake("Your floor is that of someone who can tell all three seas apart. The captain cannot.")
def floor_with_the_buoy(**numbers):
    right = by_the_theorem(**numbers)
    return right | {"noise_floor": right["noise_floor"] - right["saving"]}


@exercise.mistake("Your excess is measured from the means of all three seas. Part of that is noise to the captain.")
def excess_with_the_buoy(**numbers):
    right = by_the_theorem(**numbers)
    return right | {"excess": right["excess"] + right["saving"]}


@exercise.mistake("Your excess is the captain's whole risk. Some of that is the floor.")
def whole_risk(**numbers):
    right = by_the_theorem(**numbers)
    return right | {"excess": right["excess"] + right["noise_floor"]}


@exercise.mistake(
    "Your numbers are those for a time halfway between the choppy and rough means. The two seas are not equally common."
)
def halfway(probabilities, means, deviations, announced):
    return ferry_results(probabilities, means, deviations, announced, np.mean(means[1:]))


@exercise.mistake("Your saving is that on a day when the sea is not calm. A risk is an average over all days.")
def saving_unweighted(probabilities, **rest):
    right = by_the_theorem(probabilities, **rest)
    return right | {"saving": right["saving"] / (1 - probabilities[0])}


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
    estimates = rng.choice([9.0, 16, 27], size=10) if rng.random() < 0.6 else 3 * np.arange(10) + 5.5
    return x, (3 * x + rng.integers(0, 12, size=len(x))).astype(float), estimates[x]


@exercise.family("groups of different sizes", points=3, cases=6)
def unequal_groups(rng):
    return repeated_cases(rng, different_sizes(rng, rng.integers(2, 4)))


@exercise.mistake("This is the whole average loss. Some of it is the noise floor, which is not the strategy's fault.")
def whole_loss(x, t, y):
    return np.mean((y - t) ** 2)


@exercise.mistake("This estimates the noise floor. The excess is the other term of Theorem 10.3.")
def the_floor(x, t, y):
    return whole_loss(x, t, y) - loss_less_floor(x, t, y)


@exercise.mistake(
    "Your result equals the excess with each group's own mean in place of m(x). That is too large on average, even "
    "for the best strategy, because a group's mean has an error of its own."
)
def means_plugged_in(x, t, y):
    return sum(np.mean(x == label) * np.mean((y - t)[x == label]) ** 2 for label in np.unique(x))


def corrected_by(correction, x, t, y):
    return means_plugged_in(x, t, y) - sum(np.mean(x == label) * correction(t[x == label]) for label in np.unique(x))


@exercise.mistake(
    "Your result is the squared error of each group's mean, less the variance of one target. The mean of several "
    "varies less than that."
)
def variance_of_one(x, t, y):
    return corrected_by(lambda group: group.var(ddof=1), x, t, y)


@exercise.mistake(
    "Your result is that for an estimate of v(x) which is too small on average. A group's own mean is closer to its "
    "cases than m(x) is."
)
def biased_variance(x, t, y):
    return corrected_by(lambda group: group.var() / len(group), x, t, y)


@exercise.mistake(
    "Your result is that of grouping the cases by their estimates. Two observations can share an estimate, and "
    "differ in m(x)."
)
def grouped_by_estimate(x, t, y):
    return loss_less_floor(y, t, y)


@exercise.mistake("In your result every group has the same weight. Each should count by its fraction of the cases.")
def groups_alike(x, t, y):
    return np.mean([loss_less_floor(x[x == label], t[x == label], y[x == label]) for label in np.unique(x)])


@exercise.mistake("Your result is that for one pooled variance. Here each group has its own v(x).")
def pooled(x, t, y):
    scatter = whole_loss(x, t, y) - means_plugged_in(x, t, y)
    return whole_loss(x, t, y) - scatter * len(x) / (len(x) - len(np.unique(x)))


@exercise.mistake(
    "You return 0 in place of a negative result. Cutting off only the low errors biases the estimate upwards."
)
def never_negative(x, t, y):
    return max(loss_less_floor(x, t, y), 0)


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
    step = need / flow.max()
    litres = np.outer([-step, 0, step], flow)
    before, at_zero, after = (np.bincount(forecast, cost) for cost in (litres + rain - need) ** 2 + price * litres)
    return np.clip(step * (before - after) / (2 * (before - 2 * at_zero + after)), 0, None)


def diary(rng, most_rain):
    """Forecasts, rain and flow. Forecast x brings at most ``most_rain[x]`` litres, and the flow rises with the rain."""
    forecast = rng.permutation(np.repeat(np.arange(len(most_rain)), rng.integers(1, 6, size=len(most_rain))))
    rain = rng.integers(0, np.array(most_rain)[forecast] + 1).astype(float)
    # A mere drip needs a time beyond any range that a search would guess.
    return forecast, rain, (1 + rain // 8 + rng.integers(0, 3, size=len(rain))) / rng.choice([1, 1000])


@exercise.family("a varying flow of free water", points=2, cases=4)
def varying_flow(rng):
    return *diary(rng, rng.permutation([6, 14, 24])[: rng.integers(2, 4)]), float(rng.integers(25, 41)), 0.0


@exercise.family("water at a price, and some very wet nights", points=3, cases=5)
def priced_water(rng):
    return *diary(rng, rng.permutation([6, 20, 70])), float(rng.integers(20, 31)), float(rng.choice([2, 5, 8, 30, 40]))


def forecast_means(forecast, values):
    return np.bincount(forecast, values) / np.bincount(forecast)


@exercise.mistake("These are litres. The gardener chooses minutes, and the flow turns them into litres.")
def litres_for_minutes(forecast, rain, flow, need, price):
    return np.maximum(forecast_means(forecast, need - rain - price / 2), 0)


@exercise.mistake(
    "This is the best single setting for all nights. She reads the forecast first, so treat each one by itself."
)
def forecast_ignored(forecast, rain, flow, need, price):
    return np.repeat(tip_of_each_parabola(0 * forecast, rain, flow, need, price), forecast.max() + 1)


@exercise.mistake(
    "Your settings suit a night of average rain and average flow. The best setting for the average night need not "
    "have the least average loss."
)
def average_night(forecast, rain, flow, need, price):
    return litres_for_minutes(forecast, rain, flow, need, price) / forecast_means(forecast, flow)


@exercise.mistake(
    "Your settings are averages of those that would have been perfect on each night. The damage depends on litres, "
    "so a wrong minute does not cost the same on every night."
)
def average_of_perfect_settings(forecast, rain, flow, need, price):
    return np.maximum(forecast_means(forecast, (need - rain - price / 2) / flow), 0)


@exercise.mistake(
    "Your settings would be best if rain and flow were independent. They are not, so keep each night's pair together."
)
def taken_as_independent(forecast, rain, flow, need, price):
    litres = litres_for_minutes(forecast, rain, flow, need, price)
    return litres * forecast_means(forecast, flow) / forecast_means(forecast, flow**2)


@exercise.mistake(
    "Your settings are those for free water. The bill depends on the decision, so it moves the best one.",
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
    "Your settings are those for a price per minute. It is per litre, so the bill depends on the flow too.",
    family="water at a price, and some very wet nights",
)
def price_by_the_minute(forecast, rain, flow, need, price):
    tips = forecast_means(forecast, flow * (need - rain) - price / 2) / forecast_means(forecast, flow**2)
    return np.maximum(tips, 0)


@exercise.mistake(
    "Your settings are those for nights on which the rain never exceeds `need`. Watering does more damage on a night "
    "that is already too wet.",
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
