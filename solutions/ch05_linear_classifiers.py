"""Chapter 5: answers, cases, known mistakes and the rubric."""

from itertools import product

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
        "noise": rng.integers(1, 3),
        "prior_forged": rng.choice([0.02, 0.04, 0.05, 0.1]),
        "miss": rng.integers(2, 7),
        "false_alarm": 1,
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


@exercise.mistake("You multiplied the difference of the means by the covariance matrix. It is the inverse that acts.")
def not_inverted(forged_mean, genuine_mean, covariance, noise, **rest):
    weights = (covariance + noise * np.eye(2)) @ np.subtract(forged_mean, genuine_mean)
    return coin_results(weights, forged_mean, genuine_mean, **rest)


@exercise.mistake(
    "This is the rule for a perfect sensor. The chip sees readings, which scatter more than the coins do."
)
def noise_ignored(noise, **rest):
    return by_theorem(noise=0, **rest)


@exercise.mistake("You added the noise to every entry. The two errors are independent, so only the variances grow.")
def noise_everywhere(covariance, noise, **rest):
    return by_theorem(covariance=np.add(covariance, noise), noise=0, **rest)


@exercise.mistake("You divided by each variance separately. The features are correlated, so invert the whole matrix.")
def correlation_ignored(covariance, **rest):
    return by_theorem(covariance=np.diag(np.diag(covariance)), **rest)


@exercise.mistake("Your ratio is upside down. The forged state, state 0, goes on top.")
def upside_down(forged_mean, genuine_mean, **rest):
    return by_theorem(genuine_mean, forged_mean, **rest)


@exercise.mistake("Your offset has the wrong sign. The score must be 0 halfway between the two means.")
def offset_negated(**numbers):
    right = by_theorem(**numbers)
    return right | {"offset": -right["offset"]}


@exercise.mistake("The two losses are swapped. A costly miss should lower the threshold, so that more is refused.")
def losses_swapped(miss, false_alarm, **rest):
    return by_theorem(miss=false_alarm, false_alarm=miss, **rest)


@exercise.mistake(
    "This is the threshold on the ratio itself. The score is the ratio's logarithm, so take one here too."
)
def threshold_not_logged(**numbers):
    right = by_theorem(**numbers)
    return right | {"threshold": np.exp(right["threshold"])}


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
    weights = np.log(rates[0] / rates[1])
    offset = np.sum(rates[1] - rates[0]) - np.log(theta)
    return weights, offset


@exercise.answer
def by_probing(rates, prior, loss):
    def score(counts):
        stakes = (rates**counts * np.exp(-rates)).prod(axis=1) * prior * np.ptp(loss, axis=1)
        return np.log(stakes[0] / stakes[1])

    return [score(unit) - score(0) for unit in np.eye(rates.shape[1])], score(0)


@exercise.family("right decisions cost nothing", points=2)
def free_when_right(rng):
    rates = rng.integers(1, 13, size=(2, rng.integers(3, 6))) / 2
    miss, false_alarm = rng.permutation(np.arange(4.0, 15))[:2]
    return rates, random_distribution(rng, 2), np.array([[0, miss], [false_alarm, 0]])


@exercise.family("right decisions have a price too", points=1)
def priced_when_right(rng):
    rates, prior, loss = free_when_right(rng)
    return rates, prior, loss + np.diag(rng.integers(1, 4, size=2))


@exercise.mistake("A count of 0 is evidence too. The factors exp(−rate) differ between the states, and do not cancel.")
def silence_ignored(rates, prior, loss):
    return np.log(rates[0] / rates[1]), -log_threshold(prior, loss)


@exercise.mistake("Your score is log γ(x) alone. The prior and the losses enter through log θ, in the offset.")
def threshold_left_out(rates, prior, loss):
    return np.log(rates[0] / rates[1]), np.sum(rates[1] - rates[0])


@exercise.mistake("You added log θ. The score must be positive when log γ(x) is above it, so subtract it.")
def threshold_added(rates, prior, loss):
    return np.log(rates[0] / rates[1]), np.sum(rates[1] - rates[0]) + log_threshold(prior, loss)


@exercise.mistake("This suits the transposed loss. Rows are states: a miss is `loss[0, 1]`.")
def loss_transposed(rates, prior, loss):
    return by_algebra(rates, prior, loss.T)


@exercise.mistake(
    "You took the right decisions to be free. What counts is how much more the wrong decision costs.",
    family="right decisions have a price too",
)
def diagonal_ignored(rates, prior, loss):
    return by_algebra(rates, prior, loss * (1 - np.eye(2)))


exercise.self_check(
    "With equal rates in both states, `w` should be all zeros, and `w0` depend on the prior and the losses alone. "
    "Adding a constant to a row of `loss` should change nothing. Compare your score at x = 0 with the two Poisson "
    "probabilities there."
)

chapter.worked(
    "count_rule",
    minutes=20,
    idea=r"""
    Independence makes the ratio a product over the kinds of mark, and in each factor the $x_i!$ cancels. Taking
    logarithms,

    $$\log \gamma(x) = \sum_i x_i \log \frac{\lambda_{0i}}{\lambda_{1i}} + \sum_i (\lambda_{1i} - \lambda_{0i}).$$

    This is linear in the counts. The second sum is the evidence of a coin with no marks at all. Subtracting
    $\log \theta$ from it gives the offset.
    """,
)

# Exercise 5.3

exercise = chapter.construction(
    "dependent_bits",
    points=3,
    shapes={"joint": (4, 2)},
    conditions={"joint": [NO_NEGATIVES, SUMS_TO_ONE, Condition("state 0", equals="prior")]},
)


@exercise.numbers
def dependent_bits_numbers(rng):
    return {"prior": rng.integers(35, 66) / 100, "gap": rng.integers(5, 16) / 100}


@exercise.answer
def uneven_diagonal(prior, gap):
    other = (1 - prior) / 2
    return {"joint": [[prior - gap, 0], [0, other], [0, other], [gap, 0]]}


@exercise.answer
def second_bit_flipped(joint):
    return {"joint": joint[[1, 0, 3, 2]]}


@exercise.requires(
    "Each bit must be informative alone: its probability of being 1 has to differ by at least 0.15 between the "
    "states. The four patterns need not be equally common.",
    mistake=lambda joint: {"joint": (joint + joint[::-1]) / 2},
)
def each_bit_informs(joint):
    rates = np.array([[0, 0, 1, 1], [0, 1, 0, 1]]) @ joint / joint.sum(axis=0)
    return np.ptp(rates, axis=1).min() >= 0.15 - 1e-6


def price_of_a_line(joint):
    linear = [q for q in product((0, 1), repeat=4) if q not in ((0, 1, 1, 0), (1, 0, 0, 1))]
    return joint.max(axis=1).sum() - joint[np.arange(4), linear].sum(axis=1).max()


@exercise.requires(
    "Some linear classifier is as good as the Bayes strategy. Which labellings of a square's corners can no line give?",
    mistake=lambda prior: {"joint": [[prior, 0], [0, 0], [0, 0], [0, 1 - prior]]},
)
def no_line_is_best(joint):
    return price_of_a_line(joint) > 1e-9


@exercise.requires(
    "The best linear classifier does not miss the Bayes error by your `gap`. A line can always get three corners "
    "right, so it gives up the corner that matters least.",
    mistake=lambda joint: {"joint": np.add(joint, [[0.02, 0], [0, 0], [0, 0], [-0.02, 0]])},
)
def has_the_gap(joint, gap):
    return abs(price_of_a_line(joint) - gap) <= 1e-5


@exercise.working
def dependent_bits_working(prior, gap):
    rest, other, rate = prior - gap, (1 - prior) / 2, gap / prior
    return fill(
        r"""
        Share state 0's probability as <<rest>> and <<gap>>, and give each of state 1's corners <<other>>. The best
        line gives up the lightest corner, so its error is <<gap>>. Each bit is 1 with probability
        $<<gap>> / <<prior>> = <<rate>>$ in state 0, and 0.5 in state 1.
        """,
        **locals(),
    )


chapter.worked(
    "dependent_bits",
    minutes=20,
    idea=r"""
    A line can give the corners of a square every labelling but the two that part one diagonal from the other. So let
    state 0 own the corners $(0, 0)$ and $(1, 1)$, and state 1 the other two. The Bayes error is then 0, while every
    line gets a corner wrong. If both states shared their probability evenly, neither bit would say anything alone.
    """,
)

# Exercise 5.4

exercise = chapter.function("ellipse_weights")


def expanded(linear, products, offset):
    return np.concatenate([linear, products[np.triu_indices(len(linear))], [offset]])


def folded(matrix):
    return 2 * matrix - np.diag(np.diag(matrix))


@exercise.answer
def by_expanding(centre, matrix):
    weights = list(2 * matrix @ centre)
    for i in range(len(centre)):
        weights.append(-matrix[i, i])
        for j in range(i + 1, len(centre)):
            # The quadratic form has this product twice, and the lift has it once.
            weights.append(-2 * matrix[i, j])
    offset = 1 - centre @ matrix @ centre
    return np.array([*weights, offset])


@exercise.answer
def by_interpolating(centre, matrix):
    points = np.random.default_rng(0).normal(size=(20, len(centre)))
    values = 1 - np.einsum("ji,ik,jk->j", points - centre, matrix, points - centre)
    return np.linalg.lstsq(np.column_stack([bdt.quadratic_lift(points), np.ones(20)]), 3 * values)[0]


@exercise.accept
def any_positive_multiple(centre, matrix):
    return Proportional(by_expanding(centre, matrix))


@exercise.family("upright ellipses in the plane", points=1)
def upright(rng):
    return rng.integers(-4, 5, size=2).astype(float), np.diag(rng.integers(1, 9, size=2) / 2)


@exercise.family("tilted, in up to four dimensions", points=2)
def tilted(rng):
    size = rng.integers(2, 5)
    root = rng.integers(-2, 3, size=(size, size))
    return rng.integers(-3, 4, size=size).astype(float), root @ root.T + np.eye(size)


@exercise.mistake("Your score is positive outside the ellipse. It should be positive inside.")
def inside_out(centre, matrix):
    return -by_expanding(centre, matrix)


@exercise.mistake("Check the offset. Expanding the brackets leaves a constant term that depends on the centre.")
def constant_dropped(centre, matrix):
    return expanded(2 * matrix @ centre, -folded(matrix), 1)


@exercise.mistake("The linear weights are half what they should be. Expanding a square gives the mixed term twice.")
def linear_halved(centre, matrix):
    return expanded(matrix @ centre, -folded(matrix), 1 - centre @ matrix @ centre)


@exercise.mistake(
    "A product of two different features occurs twice in the quadratic form, but only once in the lift.",
    family="tilted, in up to four dimensions",
)
def products_halved(centre, matrix):
    return expanded(2 * matrix @ centre, -matrix, 1 - centre @ matrix @ centre)


exercise.self_check(
    "Your score should be positive at the centre, negative far away, and 0 on the ellipse. Try the unit circle, "
    "then move its centre, then give the matrix an entry off its diagonal. How often does each product occur when "
    "you expand?"
)

chapter.worked(
    "ellipse_weights",
    minutes=25,
    idea=r"""
    The score $1 - (x - c)^\top A\, (x - c)$ is positive exactly inside. Since $A$ is symmetric, it multiplies out to

    $$2\, (A c) \cdot x - \sum_i \sum_j A_{ij}\, x_i x_j + (1 - c^\top A c).$$

    Now read off the coefficient of each entry of the lift. A square $x_i^2$ has $-A_{ii}$. A product $x_i x_j$ with
    $i < j$ occurs twice in the double sum, so it has $-2 A_{ij}$.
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


def separable_points(rng, count, features):
    points = rng.integers(-3, 4, size=(count, features)).astype(float)
    scores = points @ rng.choice([-1, 1], size=features) + rng.choice([-1.5, -0.5, 0.5, 1.5])
    return points, np.sign(scores).astype(int)


@exercise.family("six points in the plane", points=0.5, cases=4)
def in_the_plane(rng):
    return separable_points(rng, 6, 2)


@exercise.family("more features", points=0.25, cases=3)
def in_space(rng):
    return separable_points(rng, 8, rng.integers(3, 6))


@exercise.family("a narrow margin", points=0.25, cases=2)
def narrow_margin(rng):
    # Neighbours this far from the origin take more than a hundred passes.
    points = rng.choice([-1, 1]) * (rng.integers(8, 11) + rng.permutation(2))
    return points[:, None].astype(float), rng.permutation([1, -1])


@exercise.mistake("Your perceptron never moves. At the start every score is 0, and that must count as a mistake.")
def zero_counts_as_right(points, signs):
    return np.zeros(points.shape[1]), 0, 0


def at_most(passes, points, signs):
    weights, offset, corrections = np.zeros(points.shape[1]), 0, 0
    for _ in range(passes):
        before = corrections
        for point, sign in zip(points, signs, strict=True):
            if sign * (weights @ point + offset) <= 0:
                weights, offset, corrections = weights + sign * point, offset + sign, corrections + 1
        if corrections == before:
            break
    return weights, offset, corrections


@exercise.mistake("You stopped after one pass. A correction can spoil earlier points, so go on until a pass is clean.")
def one_pass(points, signs):
    return at_most(1, points, signs)


@exercise.mistake(
    "You give up after a fixed number of passes. A narrow margin can need more, so go on until a pass is clean.",
    family="a narrow margin",
)
def hundred_passes(points, signs):
    return at_most(100, points, signs)


@exercise.mistake(
    "You go back to the first row after each correction. That converges too, but the task is to carry on."
)
def starts_again(points, signs):
    return next_wrong_row(points, signs, resume=False)


@exercise.mistake("You let a score of 0 pass when the sign is −1. For the perceptron it is a mistake with either sign.")
def zero_counts_as_negative(points, signs):
    weights, offset, corrections, before = np.zeros(points.shape[1]), 0, 0, -1
    while corrections > before:
        before = corrections
        for point, sign in zip(points, signs, strict=True):
            if (weights @ point + offset > 0) != (sign > 0):
                weights, offset, corrections = weights + sign * point, offset + sign, corrections + 1
    return weights, offset, corrections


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
    r"No correction adds more than $r^2$ to $\lVert v \rVert^2$.",
    r"For every $s < t$, $\lVert v_{s+1} \rVert^2 - \lVert v_s \rVert^2 \le \lVert z_j \rVert^2$ for some $j$.",
    flaws=["this perceptron also corrects points that it gets narrowly right, so the mixed term can be positive."],
)
proof.false_step(
    r"$\lVert v_t \rVert \le u \cdot v_t$.",
    r"$\rho\, \lVert v_t \rVert \le r$.",
    flaws=[
        "Cauchy–Schwarz points the other way: a projection is never longer than the vector.",
        "with the single point z = (0, 1), both ρ and r can be 1, and the algorithm stops at the length 2.",
    ],
)
proof.false_step(
    r"Adding $z_j$ to $v$ lowers the number of points with $v \cdot z_i \le 1$.",
    r"For any $v$, $\lVert v + z_j \rVert^2 \le \lVert v \rVert^2 + \lVert z_j \rVert^2$.",
    flaws=[
        "a correction helps one point, perhaps not enough, and may spoil others.",
        "this leaves out the mixed term, which is positive when v and the point lie the same way.",
    ],
)
proof.false_step(
    r"For every $j$, $v_t \cdot z_j \ge \rho\, \lVert v_t \rVert$.",
    r"The smallest of the numbers $v_t \cdot z_j / \lVert v_t \rVert$ is at least $\rho$.",
    flaws=["u has that much room, but the algorithm need not end in the direction of u."],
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
    return np.where(dependence(points) > 0, 1, -1)


@exercise.answer
def by_determinants(points):
    rows = np.column_stack([points, np.ones(len(points))])
    return [1 if (-1) ** j * np.linalg.det(np.delete(rows, j, axis=0)) >= 0 else -1 for j in range(len(rows))]


@exercise.accept
def any_impossible_labelling(points):
    # By Farkas' lemma there are no others, because the dependence is unique up to a factor.
    choices = [(1, -1) if abs(value) < 1e-9 else (np.sign(value),) for value in dependence(points)]
    return OneOf([Close(side * np.array(signs, dtype=float)) for signs in product(*choices) for side in (1, -1)])


def spread_points(rng, features, in_line=False):
    while True:
        points = rng.integers(-5, 6, size=(features + 2, features)).astype(float)
        if in_line:
            points[2] = 2 * points[1] - points[0]
        _, strengths, directions = np.linalg.svd(np.vstack([points.T, np.ones(len(points))]))
        involved = directions[-1, : 3 if in_line else None]
        if strengths[-1] > 0.01 and abs(involved).min() > 1e-3:
            return (rng.permutation(points),)


@exercise.family("four points in the plane", points=0.5, cases=8)
def four_points(rng):
    return spread_points(rng, 2)


@exercise.family("twenty dimensions or more", points=4, cases=2)
def many_dimensions(rng):
    return spread_points(rng, rng.integers(20, 23))


@exercise.family("three of the points lie on a line", points=0.5, cases=8)
def three_in_line(rng):
    return spread_points(rng, rng.integers(2, 4), in_line=True)


@exercise.mistake(
    "Your labelling defeats the hyperplanes through the origin, but a classifier also has an offset. "
    "What does the proof append to each point?"
)
def offset_forgotten(points):
    return np.where(np.linalg.svd(points.T)[2][-1] > 0, 1, -1)


@exercise.mistake("Alternating signs work for three points in order along a line. Here the rows come in any order.")
def alternating(points):
    return (-1) ** np.arange(len(points))


@exercise.mistake(
    "Some of your signs are 0. A point that takes no part in the dependence still needs a sign, and either will do.",
    family="three of the points lie on a line",
)
def zeros_left(points):
    return np.sign(dependence(points).round(9))


exercise.self_check(
    "Of four points in the plane, either two segments cross or one point lies in the triangle of the others: draw "
    "both. Shifting all points by one vector keeps a labelling impossible. If you use coefficients, do they sum "
    "to 0, and combine the points to 0?"
)

chapter.worked(
    "impossible_signs",
    minutes=30,
    idea=r"""
    The proof of Theorem 5.8 is a recipe. Append a 1 to each point, and find numbers $\lambda_j$, not all zero, that
    combine these $n + 2$ vectors to zero. Give $+1$ to the points with $\lambda_j > 0$, and $-1$ to the rest.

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
