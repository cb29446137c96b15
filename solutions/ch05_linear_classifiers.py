"""Chapter 5: answers, cases, known mistakes and the rubric."""

from itertools import product
from operator import mul

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import Close, OneOf, Proportional
from bdt_course.exercises.generators import random_distribution
from bdt_course.exercises.worked import fill

chapter = Chapter("05_linear_classifiers")

# Exercise 5.1

exercise = chapter.by_hand("coin_rule", parts={"weights": 1.5, "offset": 1, "threshold": 0.5})


@exercise.numbers
def coin_numbers(rng):
    first, second, shared = [(2, 3, 1), (3, 2, 2), (2, 5, 3), (3, 2, 1), (5, 2, 3), (4, 2, 2)][rng.integers(6)]
    shared *= rng.choice([-1, 1])
    genuine = rng.integers(-2, 3, size=2)
    return {
        "forged_mean": genuine + rng.choice([-3, -2, -1, 1, 2, 3], size=2),
        "genuine_mean": genuine,
        "covariance": [[first, shared], [shared, second]],
        "noise": rng.integers(2, 4),
        "prior_forged": rng.choice([0.02, 0.04, 0.05, 0.1]),
        "miss": rng.integers(4, 13),
        "false_alarm": rng.integers(2, 4),
    }


def coin_results(weights, forged_mean, genuine_mean, prior_forged, miss, false_alarm):
    return {
        "weights": weights,
        "offset": -weights @ np.add(forged_mean, genuine_mean) / 2,
        "threshold": np.log((1 - prior_forged) * false_alarm / (prior_forged * miss)),
    }


@exercise.answer
def by_theorem(forged_mean, genuine_mean, covariance, noise, prior_forged, miss, false_alarm):
    weights = np.linalg.solve(covariance + noise * np.eye(2), np.subtract(forged_mean, genuine_mean))
    return coin_results(weights, forged_mean, genuine_mean, prior_forged, miss, false_alarm)


@exercise.answer
def by_scores(forged_mean, genuine_mean, covariance, noise, prior_forged, miss, false_alarm):
    weights, offsets = bdt.linear_discriminants(
        [forged_mean, genuine_mean], covariance + np.diag([noise] * 2), [0.5, 0.5]
    )
    return {
        "weights": weights[0] - weights[1],
        "offset": offsets[0] - offsets[1],
        "threshold": np.log(false_alarm / miss) - np.log(prior_forged / (1 - prior_forged)),
    }


@exercise.mistake("These numbers come from multiplying by the covariance matrix. It is the inverse that acts.")
def not_inverted(forged_mean, genuine_mean, covariance, noise, **rest):
    weights = (covariance + noise * np.eye(2)) @ np.subtract(forged_mean, genuine_mean)
    return coin_results(weights, forged_mean, genuine_mean, **rest)


@exercise.mistake(
    "This is the rule for a perfect sensor. The chip sees readings, which scatter more than the coins do."
)
def noise_ignored(noise, **rest):
    return by_theorem(noise=0, **rest)


@exercise.mistake(
    "This is the rule for noise added to every entry. The two errors are independent, so only the variances grow."
)
def noise_everywhere(covariance, noise, **rest):
    return by_theorem(covariance=np.add(covariance, noise), noise=0, **rest)


@exercise.mistake("This is the rule for uncorrelated features. These are correlated, so invert the whole matrix.")
def correlation_ignored(covariance, **rest):
    return by_theorem(covariance=np.diag(np.diag(covariance)), **rest)


@exercise.mistake("Your ratio is upside down. The forged state, state 0, goes on top.")
def upside_down(forged_mean, genuine_mean, **rest):
    return by_theorem(genuine_mean, forged_mean, **rest)


@exercise.mistake("Your offset has the wrong sign. The score must be 0 halfway between the two means.")
def offset_negated(**numbers):
    right = by_theorem(**numbers)
    return right | {"offset": -right["offset"]}


@exercise.mistake(
    "This is the threshold for the losses swapped. A costly miss should lower it, so that more is refused."
)
def losses_swapped(miss, false_alarm, **rest):
    return by_theorem(miss=false_alarm, false_alarm=miss, **rest)


@exercise.mistake(
    "This is the threshold on the ratio itself. The score is the ratio's logarithm, so take one here too."
)
def threshold_not_logged(**numbers):
    right = by_theorem(**numbers)
    return right | {"threshold": np.exp(right["threshold"])}


@exercise.mistake("These numbers take `noise` for a standard deviation. It is already a variance.")
def noise_squared(noise, **rest):
    return by_theorem(noise=noise**2, **rest)


@exercise.mistake("Your offset is twice the right one. The score must be 0 halfway between the two means.")
def offset_doubled(**numbers):
    right = by_theorem(**numbers)
    return right | {"offset": 2 * right["offset"]}


@exercise.mistake("Your offset is that for half the difference of the means. Their midpoint is half their sum.")
def difference_for_sum(forged_mean, genuine_mean, **rest):
    right = by_theorem(forged_mean, genuine_mean, **rest)
    return right | {"offset": right["offset"] + right["weights"] @ genuine_mean}


@exercise.mistake("Your threshold is that of a logarithm to base 10. The weights come from the natural one.")
def base_ten(**numbers):
    right = by_theorem(**numbers)
    return right | {"threshold": right["threshold"] / np.log(10)}


@exercise.mistake("Your threshold is a little high, as when the prior of a genuine coin is left out of θ.")
def genuine_prior_left_out(prior_forged, **rest):
    return by_theorem(prior_forged=prior_forged / (1 + prior_forged), **rest)


@exercise.working
def coin_working(forged_mean, genuine_mean, covariance, noise, prior_forged, miss, false_alarm):
    total = covariance + noise * np.eye(2)
    (first, shared), (_, second) = total
    determinant, swapped = first * second - shared**2, [[second, -shared], [-shared, first]]
    gap, middle = np.subtract(forged_mean, genuine_mean), np.add(forged_mean, genuine_mean) / 2
    scaled = swapped @ gap
    weights = scaled / determinant
    offset, prior_genuine = -weights @ middle, 1 - prior_forged
    theta = prior_genuine * false_alarm / (prior_forged * miss)
    threshold = np.log(theta)
    return fill(
        r"""
        The errors add <<noise>> to each variance, so the readings have the covariance matrix
        $$\Sigma = <<total>>.$$

        The means differ by $\mu_0 - \mu_1 = <<gap>>$. To invert a $2 \times 2$ matrix, swap its diagonal entries,
        negate the others, and divide by the determinant,
        $<<first>> \cdot <<second>> - <<(shared)>>^2 = <<determinant>>$:

        $$\Sigma^{-1} = \frac{1}{<<determinant>>} <<swapped>>.$$

        So $w = \Sigma^{-1} (\mu_0 - \mu_1) = <<scaled>> / <<determinant>> = <<weights>>$.

        The score is 0 halfway between the means, at $<<middle>>$. So
        $w_0 = -<<weights>> \cdot <<middle>> = <<offset>>$.

        Lastly $\theta = (<<prior_genuine>> \cdot <<false_alarm>>) / (<<prior_forged>> \cdot <<miss>>) = <<theta>>$,
        and the threshold on the score is $\log \theta = <<threshold>>$.
        """,
        **locals(),
    )


exercise.self_check(
    weights=(
        "Start with the covariance matrix of what the chip reads. That matrix times your weights should point from "
        "the genuine mean to the forged one."
    ),
    offset="Midway between the two means the likelihood ratio is 1. What does your score give there?",
    threshold="It is on the scale of a logarithm, and should fall if forgeries become commoner, or dearer to keep.",
)

chapter.worked(
    "coin_rule",
    minutes=15,
    idea=r"""
    The observation is the reading. Adding independent errors leaves it normal with the same means, and adds their
    covariance matrix to the coins'. Theorem 5.2 then gives the weights and the offset. The prior and the losses enter
    only through the threshold $\theta$ of Section 5.1. The score is $\log \gamma$, so it must be compared with
    $\log \theta$.
    """,
)

# Exercise 5.2

exercise = chapter.function("count_rule")


def log_threshold(prior, loss):
    return np.log(prior[1] * (loss[1, 0] - loss[1, 1]) / (prior[0] * (loss[0, 1] - loss[0, 0])))


@exercise.answer
def by_algebra(rates, prior, loss):
    # What a miss and a false alarm cost, beyond the right decision.
    a, b = loss[0, 1] - loss[0, 0], loss[1, 0] - loss[1, 1]
    theta = prior[1] * b / (prior[0] * a)
    per_scratch = np.log(rates[0] / rates[1])
    # A scratch counts in its own grade's feature and in all before, so their weights must add up to its per_scratch.
    weights = np.diff(per_scratch, prepend=0)
    offset = np.sum(rates[1] - rates[0]) - np.log(theta)
    return weights, offset


@exercise.answer
def by_probing(rates, prior, loss):
    def score(counts):
        stakes = (rates**counts * np.exp(-rates)).prod(axis=1) * prior * np.ptp(loss, axis=1)
        return np.log(stakes[0] / stakes[1])

    one_scratch = np.eye(rates.shape[1])
    return np.linalg.solve(np.tri(len(one_scratch)), [score(unit) - score(0) for unit in one_scratch]), score(0)


@exercise.family("right decisions cost nothing", points=2, cases=2)
def free_when_right(rng):
    rates = rng.integers(1, 13, size=(2, rng.integers(3, 6))) / 2
    miss, false_alarm = rng.permutation(np.arange(4.0, 15))[:2]
    return rates, random_distribution(rng, 2), np.array([[0, miss], [false_alarm, 0]])


@exercise.family("right decisions have a price too", points=1, cases=2)
def priced_when_right(rng):
    rates, prior, loss = free_when_right(rng)
    return rates, prior, loss + np.diag(rng.integers(1, 4, size=2))


@exercise.mistake("These weights are right for the counts c. In x, a deep scratch is counted several times over.")
def features_as_counts(rates, prior, loss):
    return np.log(rates[0] / rates[1]), by_algebra(rates, prior, loss)[1]


@exercise.mistake("This is the rule for independent Poisson features. Each of these is Poisson, but they overlap.")
def overlap_ignored(rates, prior, loss):
    return features_as_counts(rates[:, ::-1].cumsum(axis=1)[:, ::-1], prior, loss)


@exercise.mistake("These weights suit features that count a grade or any shallower one. Here it is any deeper one.")
def counted_from_the_top(rates, prior, loss):
    weights, offset = by_algebra(rates[:, ::-1], prior, loss)
    return weights[::-1], offset


@exercise.mistake("Your offset is −log θ alone. A coin with no scratches is evidence too: exp(−rate) does not cancel.")
def silence_ignored(rates, prior, loss):
    return by_algebra(rates, prior, loss)[0], -log_threshold(prior, loss)


@exercise.mistake("In your offset, the difference of the total rates has the wrong sign. Try a coin with no scratches.")
def silence_reversed(rates, prior, loss):
    return by_algebra(rates, prior, loss)[0], np.sum(rates[0] - rates[1]) - log_threshold(prior, loss)


@exercise.mistake("Your score is log γ(x) alone. The prior and the losses enter through log θ, in the offset.")
def threshold_left_out(rates, prior, loss):
    return by_algebra(rates, prior, loss)[0], np.sum(rates[1] - rates[0])


@exercise.mistake("Your score is log γ(x) + log θ. Is θ the right way up, and is its logarithm subtracted?")
def threshold_added(rates, prior, loss):
    return by_algebra(rates, prior, loss)[0], np.sum(rates[1] - rates[0]) + log_threshold(prior, loss)


@exercise.mistake("This suits the transposed loss. Rows are states: a miss is `loss[0, 1]`.")
def loss_transposed(rates, prior, loss):
    return by_algebra(rates, prior, loss.T)


@exercise.mistake(
    "This is the rule for right decisions that are free. What counts is how much more the wrong decision costs.",
    family="right decisions have a price too",
)
def diagonal_ignored(rates, prior, loss):
    return by_algebra(rates, prior, loss * (1 - np.eye(2)))


exercise.self_check(
    "With equal rates in both states, `w` should be all zeros, and `w0` depend on the prior and the losses alone. "
    "Adding a constant to a row of `loss` should change nothing. Compare your score with the Poisson probabilities "
    "for a coin with no scratch, and for one with a single deep scratch."
)

chapter.worked(
    "count_rule",
    minutes=25,
    idea=r"""
    The features and the counts determine each other, since $c_i = x_i - x_{i+1}$, with $x_{n+1} = 0$. So $x$ has the
    likelihood ratio of its $c$. There independence makes the ratio a product over the grades, and in each factor the
    $c_i!$ cancels. With $a_i = \log (\lambda_{0i} / \lambda_{1i})$,

    $$\log \gamma(x) = \sum_i a_i\, (x_i - x_{i+1}) + \sum_i (\lambda_{1i} - \lambda_{0i}).$$

    Collect the terms in each feature. The first has the weight $a_1$. Each later one has $a_i - a_{i-1}$, which is what
    a scratch adds to the evidence by reaching grade $i$. The second sum is the evidence of a coin with no scratches at
    all. Subtracting $\log \theta$ from it gives the offset.
    """,
)

# Exercise 5.3

exercise = chapter.construction(
    "dependent_bits",
    points=3,
    shapes={"joint": (4, 2)},
    conditions={"joint": [NO_NEGATIVES, SUMS_TO_ONE, Condition("state 0", equals=0.5)]},
)


def needed_lead(rates, gap):
    """By how much two ones must be likelier in state 0 than in state 1, for the weakest corner to be worth the gap."""
    return 2 * gap + np.maximum(rates[0] - rates[1], 0).sum()


def room_for_two_ones(rates, gap):
    """The least and the greatest p(1, 1 | state 0) that leave no probability negative, in either state."""
    shift = np.array([0, needed_lead(rates, gap)])
    return max(np.maximum(rates.sum(axis=1) - 1, 0) + shift), min(rates.min(axis=1) + shift)


def joint_with(rates, both):
    first, second = rates.T
    return (np.array([1 - first - second + both, second - both, first - both, both]) / 2).round(9) + 0.0


@exercise.numbers
def dependent_bits_numbers(rng):
    while True:
        rates, gap = rng.integers(6, 15, size=(2, 2)) / 20, rng.integers(3, 9) / 100
        low, high = room_for_two_ones(rates, gap)
        if abs(rates[0] - rates[1]).min() > 0.07 and high - low > 0.03:
            return {"rates": rates, "gap": gap}


@exercise.answer
def bits_agree_in_state_0(rates, gap):
    rates = np.array(rates)
    _, high = room_for_two_ones(rates, gap)
    return {"joint": joint_with(rates, high - np.array([0, needed_lead(rates, gap)]))}


@exercise.answer
def bits_agree_less(joint):
    return {"joint": joint + 0.01 * np.array([[-1], [1], [1], [-1]])}


@exercise.requires(
    "The bits do not have your `rates`. These are given the state, so each is twice a sum of two entries of the joint.",
    mistake=lambda joint: {"joint": joint[:, ::-1]},
)
def has_the_rates(joint, rates):
    return abs(2 * joint.T @ [[0, 0], [0, 1], [1, 0], [1, 1]] - rates).max() <= 1.001e-4


def price_of_a_line(joint):
    linear = [q for q in product((0, 1), repeat=4) if q not in ((0, 1, 1, 0), (1, 0, 0, 1))]
    return joint.max(axis=1).sum() - joint[np.arange(4), linear].sum(axis=1).max()


@exercise.requires(
    "Some linear classifier is as good as the Bayes strategy. Which labellings of a square's corners can no line give?",
    mistake=lambda rates: {"joint": joint_with(rates, rates.prod(axis=1))},
)
def no_line_is_best(joint):
    return price_of_a_line(joint) > 1e-9


@exercise.requires(
    "The best linear classifier does not miss the Bayes error by your `gap`. A line can always get three corners "
    "right, so it gives up the corner that matters least. What does the wrong decision add at a corner?",
    mistake=lambda rates, gap: bits_agree_in_state_0(rates, gap / 2),
)
def has_the_gap(joint, gap):
    return abs(price_of_a_line(joint) - gap) <= 1.001e-4


@exercise.working
def dependent_bits_working(rates, gap, joint):
    a, b = (rates[0] - rates[1]) / 2
    leads, both = joint[:, 0] - joint[:, 1], 2 * joint[3]
    u = leads[3]
    return fill(
        r"""
        Here $a = <<a>>$ and $b = <<b>>$. The least of $u$, $u - a$, $u - b$ and $u - a - b$ is <<gap>> when
        $u = <<u>>$. So two ones must be likelier in state 0 by twice that. Giving them the probabilities $<<both>>$ in
        the two states leaves no entry negative. At the four corners, state 0 then leads by $<<leads>>$.
        """,
        **locals(),
    )


chapter.worked(
    "dependent_bits",
    minutes=25,
    idea=r"""
    A line can give the corners of a square every labelling but the two that part one diagonal from the other. So let
    state 0 be the likelier at $(0, 0)$ and $(1, 1)$, and state 1 at the other two. The best line takes the wrong
    decision at one corner, which adds the *difference* of that corner's two entries to the Bayes error.

    In each state the rates leave one number free, the probability of two ones. Let state 0 lead by
    $u = p(x, 0) - p(x, 1)$ at $x = (1, 1)$, and write $a$ and $b$ for half the differences $f_{0i} - f_{1i}$ of the
    two bits. Its leads at the four corners, in order, are then $u - a - b$, $b - u$, $a - u$ and $u$. Choose $u$ so
    that they have the signs that we want, and the smallest in size is the gap.
    """,
)

# Exercise 5.4

exercise = chapter.function("ellipse_weights")


def on_the_lift(centre, matrix, level):
    """The weights and the offset of level - (x - centre) @ matrix @ (x - centre), where the matrix is symmetric."""
    rows, columns = np.triu_indices(len(centre))
    # The quadratic form has each product of two different features twice, and the lift has it once.
    products = np.where(rows == columns, 1, 2) * matrix[rows, columns]
    return np.concatenate([2 * matrix @ centre, -products, [level - centre @ matrix @ centre]])


def without_roots(a, b, length):
    """The centre, the matrix and the level of a quadratic score that is positive just inside the ellipse."""
    f = b - a
    return (a + b) / 2, length**2 * np.eye(len(f)) - np.outer(f, f), length**2 * (length**2 - f @ f) / 4


@exercise.answer
def by_expanding(a, b, length):
    return on_the_lift(*without_roots(a, b, length))


@exercise.answer
def by_interpolating(a, b, length):
    points = np.random.default_rng(0).normal(size=(20, len(a)), scale=3)
    r, s = (np.linalg.norm(points - focus, axis=1) for focus in (a, b))
    values = (length**2 - (r + s) ** 2) * (length**2 - (r - s) ** 2)
    return np.linalg.lstsq(np.column_stack([bdt.quadratic_lift(points), np.ones(20)]), values)[0]


@exercise.accept
def any_positive_multiple(a, b, length):
    return Proportional(by_expanding(a, b, length))


def with_length(rng, a, b):
    return a, b, np.floor(np.linalg.norm(a - b)) + rng.integers(2, 7) / 2


@exercise.family("upright ellipses in the plane", points=1, cases=2)
def upright(rng):
    a = rng.integers(-4, 5, size=2).astype(float)
    return with_length(rng, a, a + rng.permutation([0, rng.choice([-3, -2, -1, 1, 2, 3])]))


@exercise.family("tilted, in up to four dimensions", points=2, cases=3)
def tilted(rng):
    return with_length(rng, *rng.integers(-3, 4, size=(2, rng.integers(2, 5))).astype(float))


def at_any_scale(hint, family=None):
    return lambda wrong: exercise.mistake(hint, family, like=lambda *case: Proportional(wrong(*case)))(wrong)


@at_any_scale("Your score is positive outside the ellipse. It should be positive inside.")
def inside_out(a, b, length):
    return -by_expanding(a, b, length)


@at_any_scale("Your region is the ball where the two squared distances add up to less than L². A sum squared has more.")
def squared_term_by_term(a, b, length):
    return on_the_lift((a + b) / 2, 2 * np.eye(len(a)), length**2 - (a - b) @ (a - b) / 2)


@at_any_scale("Your region is the ball of diameter L about the midpoint. The ellipse is narrower across its foci.")
def foci_merged(a, b, length):
    return by_expanding((a + b) / 2, (a + b) / 2, length)


@at_any_scale("Your ellipse is the one for a length of 2L. From its centre to its far end is only L / 2.")
def length_as_half_axis(a, b, length):
    return by_expanding(a, b, 2 * length)


@at_any_scale("Only your offset is wrong. It lacks the constant that expanding the brackets about the centre leaves.")
def constant_dropped(a, b, length):
    return np.append(by_expanding(a, b, length)[:-1], without_roots(a, b, length)[2])


@at_any_scale("The linear weights are half what they should be. Expanding a square gives the mixed term twice.")
def linear_halved(a, b, length):
    weights = by_expanding(a, b, length)
    weights[: len(a)] /= 2
    return weights


@at_any_scale(
    "A product of two different features has half its weight. A quadratic form has it twice, and the lift once.",
    family="tilted, in up to four dimensions",
)
def products_halved(a, b, length):
    weights = by_expanding(a, b, length)
    weights[len(a) : -1] /= 1 + np.not_equal(*np.triu_indices(len(a)))
    return weights


exercise.self_check(
    "Your score should be positive at both foci, and 0 on the ellipse. With both foci at the origin you should get a "
    "circle of radius L / 2. Then try the foci (−3, 0) and (3, 0) with L = 10, at (5, 0) and (0, 4). How often does "
    "each product occur when you expand?"
)

chapter.worked(
    "ellipse_weights",
    minutes=35,
    idea=r"""
    Write $r$ and $s$ for the distances from $x$ to the two foci. The score $L^2 - (r + s)^2$ has the right sign, and
    still has the root $rs$ in it. By the triangle inequality $\lvert r - s \rvert \le \lVert a - b \rVert < L$, so we
    may multiply by the positive number $L^2 - (r - s)^2$, which gives

    $$L^4 - 2 L^2 (r^2 + s^2) + (r^2 - s^2)^2.$$

    Let $c$ be the midpoint of the foci, $y = x - c$ and $f = b - a$. Then
    $r^2 + s^2 = 2 \lVert y \rVert^2 + \lVert f \rVert^2 / 2$, and $r^2 - s^2 = 2\, f \cdot y$ is only linear. So a
    quarter of the score is the quadratic

    $$\tfrac14 L^2 (L^2 - \lVert f \rVert^2) - (x - c)^\top A\, (x - c), \qquad A = L^2 I - f f^\top.$$

    Multiply out, and read off the coefficient of each entry of the lift. The features have $2 A c$, and a square
    $x_i^2$ has $-A_{ii}$. A product $x_i x_j$ with $i < j$ occurs twice, so it has $-2 A_{ij}$.
    """,
)

# Exercise 5.5

exercise = chapter.function("train_perceptron", warm_up=True)


@exercise.answer
def in_passes(points, signs):
    weights, offset, corrections = np.zeros(points.shape[1]), 0, 0
    clean = False
    while not clean:
        clean = True
        for point, sign in zip(points, signs, strict=True):
            if sign * (weights @ point + offset) <= 0:
                weights = weights + sign * point
                offset += sign
                corrections += 1
                clean = False
    return weights, offset, corrections


def next_wrong_row(points, signs, resume=True):
    signed = signs[:, None] * np.column_stack([points, np.ones(len(points))])
    vector, row, corrections = np.zeros(signed.shape[1]), -1, 0
    while len(wrong := np.flatnonzero(signed @ vector <= 0)):
        row = wrong[np.argmax(wrong > row)] if resume else wrong[0]
        vector, corrections = vector + signed[row], corrections + 1
    return vector[:-1], vector[-1], corrections


@exercise.answer
def with_a_one_appended(points, signs):
    return next_wrong_row(points, signs)


def separable_points(rng, count, features, first_times=1):
    points = rng.integers(-3, 4, size=(count, features)).astype(float)
    points[0] *= first_times
    scores = points @ rng.choice([-1, 1], size=features) + rng.choice([-1.5, -0.5, 0.5, 1.5])
    return points, np.sign(scores).astype(int)


@exercise.family("six points in the plane", points=0.5, cases=4)
def in_the_plane(rng):
    return separable_points(rng, 6, 2)


@exercise.family("more features", points=0.25, cases=3)
def in_space(rng):
    # After a long first step, one correction is often too little for the next point.
    return separable_points(rng, 8, rng.integers(3, 6), first_times=3)


@exercise.family("a narrow margin", points=0.25, cases=2)
def narrow_margin(rng):
    # Neighbours far from the origin take more than a hundred passes. At the origin, a pass can move only the offset.
    points = rng.choice([-1, 1]) * (10 + rng.permutation(2) if rng.random() < 0.5 else np.array([1, 0]))
    return points[:, None].astype(float), rng.permutation([1, -1])


@exercise.mistake(
    "Your perceptron ends where it began. At the start every score is 0, and that must count as a mistake."
)
def zero_counts_as_right(points, signs):
    return np.zeros(points.shape[1]), 0, 0


def zero_is_wrong(score, sign):
    return sign * score <= 0


def varied(points, signs, passes=1000, wrong=zero_is_wrong, repeats=1, weights_only=False):
    # Lists are much quicker than arrays of this size.
    rows = list(zip(points.tolist(), signs.tolist(), strict=True))
    weights, offset, corrections = [0] * points.shape[1], 0, 0
    for _ in range(passes):
        before, earlier = corrections, weights
        for point, sign in rows:
            for _ in range(repeats):
                if not wrong(sum(map(mul, weights, point)) + offset, sign):
                    break
                weights = [weight + sign * feature for weight, feature in zip(weights, point, strict=True)]
                offset, corrections = offset + sign, corrections + 1
        if corrections == before or (weights_only and weights == earlier):
            break
    return weights, offset, corrections


@exercise.mistake("These are the results of one pass. A correction can spoil earlier points: go on until none is made.")
def one_pass(points, signs):
    return varied(points, signs, passes=1)


@exercise.mistake(
    "These are the results after a hundred passes. A narrow margin can need more, so go on until a pass is clean.",
    family="a narrow margin",
)
def hundred_passes(points, signs):
    return varied(points, signs, passes=100)


@exercise.mistake(
    "Your run ends at a pass that leaves `w` as it was. Such a pass may still have corrected the offset.",
    family="a narrow margin",
)
def stops_when_the_weights_rest(points, signs):
    return varied(points, signs, weights_only=True)


@exercise.mistake(
    "Your results are those of always correcting the first wrong row. Carry on with the next row instead."
)
def starts_again(points, signs):
    return next_wrong_row(points, signs, resume=False)


@exercise.mistake(
    "Your results are those of correcting a row again and again until it is right. Correct it once, and move on.",
    family="more features",
)
def stays_on_the_row(points, signs):
    return varied(points, signs, repeats=1000)


@exercise.mistake("Your results let a score of 0 pass when the sign is −1. It is a mistake with either sign.")
def zero_counts_as_negative(points, signs):
    return varied(points, signs, wrong=lambda score, sign: (score > 0) != (sign > 0))


exercise.self_check(
    "Trace the first two corrections by hand, with `w0` as well as `w`. The first row is always a mistake. "
    "Reversing every sign should negate `w` and `w0` and keep the count, and at the end every row's score should "
    "have its sign."
)

chapter.worked(
    "train_perceptron",
    minutes=20,
    idea=r"""
    Adding $z_j = y_j\, (x^{(j)}, 1)$ to $v = (w, w_0)$ adds $y_j\, x^{(j)}$ to the weights and $y_j$ to the offset.
    Repeat the passes until one makes no correction. The test must be $\le 0$: at the start every score is 0, and with
    $< 0$ nothing would ever move.
    """,
)

# Exercise 5.6

proof = chapter.proof("bolder_proof", points=2)
proof.step(
    "A",
    r"For any $v$, $\lVert v + z_j \rVert^2 = \lVert v \rVert^2 + 2\, v \cdot z_j + \lVert z_j \rVert^2$.",
    r"Adding $z_j$ to $v$ changes its squared length by $2\, v \cdot z_j + \lVert z_j \rVert^2$.",
)
proof.step(
    "B",
    r"No correction adds more than $r^2 + 2$ to $\lVert v \rVert^2$.",
    r"For every $s < t$, $\lVert v_{s+1} \rVert^2 - \lVert v_s \rVert^2 \le r^2 + 2$.",
    needs="A",
)
proof.step(
    "C",
    r"$\lVert v_t \rVert^2 \le t\, (r^2 + 2)$.",
    r"The final length is at most $\sqrt{t\, (r^2 + 2)}$.",
    needs="B",
)
proof.step(
    "D",
    r"$\lVert v_t \rVert \le (r^2 + 2) / \rho$.",
    r"$\rho\, \lVert v_t \rVert \le r^2 + 2$.",
    needs="C",
)
proof.step(
    "E",
    r"For every $j$, $v_t \cdot z_j > 1$.",
    r"The smallest of the numbers $v_t \cdot z_j$ is above 1.",
)
proof.false_step(
    r"For any $v$, $\lVert v + z_j \rVert^2 \le \lVert v \rVert^2 + r^2 + 2$.",
    r"Adding $z_j$ to any $v$ changes its squared length by at most $r^2 + 2$.",
    flaws=["the mixed term is at most 2 only when a correction is due. For other v it can be as large as you like."],
)
proof.false_step(
    r"No correction adds more than $r^2 + 1$ to $\lVert v \rVert^2$.",
    r"For every $s < t$, $\lVert v_{s+1} \rVert^2 - \lVert v_s \rVert^2 \le r^2$.",
    flaws=["this perceptron also corrects points that it gets narrowly right, so the mixed term can be as large as 2."],
)
proof.false_step(
    r"$\lVert v_t \rVert^2 \ge t\, (r^2 + 2)$.",
    r"The final length is at most $\sqrt{r^2 + 2}$.",
    flaws=[
        "with the single point z = (0, 1), r can be 1, and the algorithm stops after 2 corrections, at the length 2."
    ],
)
proof.false_step(
    r"$\lVert v_t \rVert \le \rho\, (r^2 + 2)$.",
    r"$\rho\, \lVert v_t \rVert \ge r^2 + 2$.",
    flaws=["with the single point z = (0, 1), r can be 1 and ρ can be 1/2, and the algorithm stops at the length 2."],
)
proof.false_step(
    r"For every $j$, $v_t \cdot z_j \ge \rho\, \lVert v_t \rVert$.",
    r"The smallest of the numbers $v_t \cdot z_j$ is above $r^2$.",
    flaws=[
        "u has that much room, but the algorithm need not end in the direction of u.",
        "with the single point z = (1, 1), r² can be 2, and the algorithm stops when the product is 2.",
    ],
)

chapter.worked(
    "bolder_proof",
    minutes=10,
    idea=r"""
    At the end every numerator is above 1 (<<E>>), so we need a ceiling on the length that does not involve $t$. Expand
    the square (<<A>>). At a correction the mixed term is at most 2 (<<B>>), which gives a ceiling that grows with $t$
    (<<C>>). The floor says that $t \le \lVert v_t \rVert / \rho$. Put this in, and cancel one factor of the length
    (<<D>>).
    """,
)

# Exercise 5.7

exercise = chapter.function("impossible_signs")


def dependence(points):
    """The coefficients, of length 1, of a linear dependence among the points with a 1 appended."""
    columns = np.vstack([points.T, np.ones(len(points))])
    # With more columns than rows, the matrix sends the last of these directions to zero.
    _, _, directions = np.linalg.svd(columns)
    return directions[-1]


@exercise.answer
def by_null_space(points):
    coefficients = dependence(points)
    # The negative of a dependence is one too. We need the one that gives the squared lengths a sum of at least 0.
    if coefficients @ np.sum(points**2, axis=1) < 0:
        coefficients = -coefficients
    return np.where(coefficients > 0, 1, -1)


@exercise.answer
def by_inverting(points):
    # The last row of the inverse of the lifted points is a dependence that gives the squared lengths the sum 1.
    lifted = np.column_stack([points, np.ones(len(points)), np.sum(points**2, axis=1)])
    return [1 if value >= 0 else -1 for value in np.linalg.inv(lifted)[-1]]


def labellings(points, sides):
    """Those that follow the signs of the dependence: side 1 is the way that no ball gives, and side -1 the other."""
    signs = zip(by_null_space(points), dependence(points), strict=True)
    choices = [(1, -1) if abs(value) < 1e-9 else (sign,) for sign, value in signs]
    return OneOf([Close(side * np.array(each, dtype=float)) for each in product(*choices) for side in sides])


@exercise.accept
def any_impossible_labelling(points):
    # By Farkas' lemma there are no others: the dependence is unique up to a factor, and no case lies on a sphere.
    return labellings(points, [1])


def spread_points(rng, features, in_line=False):
    while True:
        points = rng.integers(-5, 6, size=(features + 2, features)).astype(float)
        if in_line:
            points[2] = 2 * points[1] - points[0]
        _, strengths, directions = np.linalg.svd(np.vstack([points.T, np.ones(len(points))]))
        involved = directions[-1, : 3 if in_line else None]
        off_a_sphere = abs(directions[-1] @ np.sum(points**2, axis=1)) > 0.01
        if strengths[-1] > 0.01 and abs(involved).min() > 1e-3 and off_a_sphere:
            return (rng.permutation(points),)


def far_points(rng, features):
    # Far from the origin, the lengths are no stand-in for their squares.
    return (spread_points(rng, features)[0] + rng.integers(-15, 16, size=features),)


@exercise.family("four points in the plane", points=0.5, cases=5)
def four_points(rng):
    return far_points(rng, 2)


@exercise.family("twenty dimensions or more", points=4, cases=4)
def many_dimensions(rng):
    return far_points(rng, 20)


@exercise.family("three of the points lie on a line", points=0.5, cases=4)
def three_in_line(rng):
    return spread_points(rng, rng.integers(2, 4), in_line=True)


@exercise.mistake(
    "No hyperplane gives your labellings, but a ball gives some of them. For a ball, exchanging +1 and −1 matters.",
    family="twenty dimensions or more",
    like=lambda points: labellings(points, [1, -1]),
)
def either_way_round(points):
    return np.where(dependence(points) > 0, 1, -1)


@exercise.mistake(
    "A ball does give each of your labellings, but none gives its opposite. The sign +1 is for the inside.",
    like=lambda points: labellings(points, [-1]),
)
def wrong_way_round(points):
    return -by_null_space(points)


@exercise.mistake(
    "A ball gives some of your labellings. They are the right way round for the lengths, but a score has squares.",
    family="twenty dimensions or more",
    like=lambda points: labellings(points, [1, -1]),
)
def lengths_not_squared(points):
    coefficients = dependence(points)
    return np.where(coefficients * (coefficients @ np.linalg.norm(points, axis=1)) > 0, 1, -1)


@exercise.mistake("Alternating signs can work for three points in order along a line. Here the rows come in any order.")
def alternating(points):
    return (-1) ** np.arange(len(points))


@exercise.mistake(
    "Some of your signs are 0. A point that takes no part in the dependence still needs a sign, and either will do.",
    family="three of the points lie on a line",
)
def zeros_left(points):
    return by_null_space(points) * (abs(dependence(points)) > 1e-9)


@exercise.mistake(
    "You have chosen the right points, but a sign is +1 or −1. Yours are 1 and 0, or True and False.",
    like=lambda points: OneOf([Close(each.value.clip(0)) for each in labellings(points, [1]).options]),
)
def ones_and_zeros(points):
    return by_null_space(points) > 0


exercise.self_check(
    "Of three points on a line, which can an interval not pick out: the middle one, or the outer two? Shifting all "
    "points by one vector keeps a labelling impossible. If you use coefficients, do they sum to 0, and combine the "
    "points to 0? So do their negatives: what does each choice make of a ball's scores?"
)

chapter.worked(
    "impossible_signs",
    minutes=40,
    idea=r"""
    A ball has the score $g(x) = r^2 - \lVert x - c \rVert^2$, which is a linear discriminant function minus
    $\lVert x \rVert^2$. Take the numbers $\lambda_j$ from the proof of Theorem 5.8. They wipe out the linear part, so

    $$\sum_j \lambda_j\, g(x^{(j)}) = -\sum_j \lambda_j\, \lVert x^{(j)} \rVert^2,$$

    whichever ball we take. The numbers $-\lambda_j$ are a dependence too, so we can arrange that the right side is at
    most 0. Now give $+1$ to the points with $\lambda_j > 0$, and $-1$ to the rest. A ball that gave these signs would
    make the left side positive, so there is none.

    When three points lie on a line, the dependence involves only those three. The other $\lambda_j$ are zero but for
    rounding, and those points may have either sign.
    """,
)

# Exercise 5.8

chapter.written(
    "capacity",
    model_answer=r"""
    **(a)** *Some $n$ points are shattered.* Take the unit vectors $e_1, \dots, e_n$. For any signs $y_i$, put
    $w_i = y_i$. Then $w \cdot e_i = y_i$, which has the right sign.

    *No $n + 1$ points are.* Any $n + 1$ vectors of $\mathbb{R}^n$ are dependent: $\sum_j \lambda_j x^{(j)} = 0$ with
    some $\lambda_j \ne 0$. The coefficients need not sum to zero now, so they might all be negative or zero; if so,
    multiply them by $-1$. Then some $\lambda_j > 0$. Label point $j$ with $+1$ if $\lambda_j > 0$, and $-1$ otherwise.
    If $w$ gave these labels, every term of $\sum_j \lambda_j\, w \cdot x^{(j)}$ would be at least 0, and one would be
    positive. But the sum is $w \cdot 0 = 0$. Larger sets contain $n + 1$ points, so they are not shattered either.

    **(b)** The first claim is false. The VC dimension in the plane is $2 + 1 = 3$, and Theorem 5.8 shows that no four
    points are shattered. (Nor is every set of three: three points on a line are not.)

    The second does not follow. Corollary 5.10 compares the learned rule with the best *linear* rule, and that may be
    far from the Bayes strategy. Let $x_1$ be $N(0, 2^2)$ in one state and $N(0, 1)$ in the other, with equal priors,
    and let $x_2$ be noise, independent of both $x_1$ and the state. At each value of $x_2$, a line is at best a
    threshold on $x_1$. So the learned line's error tends to 0.4193, and the Bayes error is 0.3387.
    """,
    rubric=[
        (1, "Gives n points, and weights that produce an arbitrary labelling of them."),
        (1, "Takes a linear dependence among any n + 1 points, and arranges that some coefficient is positive."),
        (1, "Builds the labelling from the coefficients and reaches a contradiction, with scores of 0 handled."),
        (1, "Corrects the first claim: the VC dimension is 3, and no set of four points is shattered."),
        (1, "Corrects the second: the limit is the best linear rule's error, with an example where that is larger."),
    ],
)

chapter.worked(
    "capacity",
    minutes=35,
    idea=r"""
    A VC dimension needs two arguments: one set of that size is shattered, and no larger set is. Copy both halves of
    the proof of Theorem 5.8 without the offset. The appended 1 guaranteed a positive coefficient, so find another way
    to get one. For (b), ask with which classifier Corollary 5.10 compares the learned one.
    """,
)

# What the exercises lean on, when they are set without the chapter

TICKET_MACHINE = "A coin rolls into a ticket machine ..."
RATIO_TEST = "Let state 0 be a forged coin ... Gather what depends on ..."
PERCEPTRON = "The **perceptron** algorithm ..."

chapter.leans_on("Chapter 5", "1: Here is the notation in brief ...", "Definition 5.1")
chapter.leans_on("Definition 5.1", "In this chapter an observation is a vector ...")
chapter.leans_on("Theorem 5.2", RATIO_TEST, r"The normal density with mean $\mu$ and ...")
chapter.leans_on(
    "Theorem 5.3",
    RATIO_TEST,
    "A cheaper machine has no scales ... is 1 in state $k$.",
    "Suppose that the bits are ... multiply.",
)
chapter.leans_on("Definition 5.5", "Suppose that we have no model ... Append a 1 ...")
chapter.leans_on("Theorem 5.6", "Definition 5.5", PERCEPTRON)
chapter.leans_on("Theorem 5.8", "Definition 5.7", "A linear classifier gives the sign ... elsewhere.")
chapter.leans_on("Theorem 5.9", "Write $R(q)$ for the error ... that it gets wrong.")
chapter.leans_on("coin_rule", TICKET_MACHINE, "Theorem 5.2")
chapter.leans_on("count_rule", RATIO_TEST)
chapter.leans_on("dependent_bits")
chapter.leans_on(
    "ellipse_weights", r"A map $\phi$ that replaces ... the feature space.", "The **quadratic lift** lists ..."
)
chapter.leans_on("train_perceptron", "Definition 5.5", PERCEPTRON)
chapter.leans_on("bolder_proof", "Proof of Theorem 5.6")
chapter.leans_on("impossible_signs", "Theorem 5.8", "Proof of Theorem 5.8")
chapter.leans_on("capacity", TICKET_MACHINE, "Proof of Theorem 5.8", "Corollary 5.10")
