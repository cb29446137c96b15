"""Chapter 6: answers, cases, known mistakes and the rubric."""

import math

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import AnyOptimal, Close, Each
from bdt_course.exercises.form import PROBABILITY, Form
from bdt_course.exercises.generators import different_sizes, random_distribution, random_joint, random_rows
from bdt_course.exercises.worked import fill

chapter = Chapter("06_minimum_error")

# Exercise 6.1

exercise = chapter.function("likeliest", warm_up=True)


@exercise.answer
def winners(likelihood, prior):
    joint = likelihood * prior
    return joint.argmax(axis=1), 1 - joint.max(axis=1).sum()


@exercise.answer
def losers(likelihood, prior):
    rows = [sorted((value * prior[k], k) for k, value in enumerate(row)) for row in likelihood]
    return [row[-1][1] for row in rows], sum(mass for row in rows for mass, _ in row[:-1])


@exercise.accept
def any_winner(likelihood, prior):
    joint = likelihood * prior
    return Each([AnyOptimal(joint >= joint.max(axis=1, keepdims=True) - 1e-12), Close(1 - joint.max(axis=1).sum())])


@exercise.family("two to five classes", points=1, cases=7)
def any_classes(rng):
    observations, states = rng.integers(2, 7), rng.integers(2, 6)
    likelihood = random_rows(rng, states, observations).T
    if rng.random() < 0.4:
        # A rare observation needs its decision too.
        likelihood = np.vstack([0.999 * likelihood, np.full(states, 0.001)])
    return likelihood, random_distribution(rng, states)


@exercise.mistake("Your decisions are the classes under which x is most likely. MAP weighs in the prior too.")
def maximum_likelihood(likelihood, prior):
    strategy = likelihood.argmax(axis=1)
    return strategy, 1 - (likelihood * prior)[np.arange(len(strategy)), strategy].sum()


@exercise.mistake("Your number is the probability of being right. The error is what remains.")
def accuracy(likelihood, prior):
    strategy, error = winners(likelihood, prior)
    return strategy, 1 - error


@exercise.mistake("The smallest entry of a row is its error only with two classes. Every class but the winner is lost.")
def smallest_entries(likelihood, prior):
    joint = likelihood * prior
    return joint.argmax(axis=1), joint.min(axis=1).sum()


@exercise.mistake(
    "Your error is a plain average over the observations. A common one should count for more than a rare one."
)
def plain_mean(likelihood, prior):
    joint = likelihood * prior
    return joint.argmax(axis=1), 1 - (joint.max(axis=1) / joint.sum(axis=1)).mean()


exercise.self_check(
    "If the columns of `likelihood` are equal, you should always name the class of greatest prior, and err with "
    "the rest of the prior. Does a rare observation count for less in your error than a common one?"
)

chapter.worked(
    "likeliest",
    minutes=10,
    idea=r"""
    Multiplying each column by its prior gives the joint $p(x, k)$. By Theorem 6.2, MAP keeps the largest entry of
    each row. The kept entries add up to the probability of being right, and the error is the rest.
    """,
)

# Exercise 6.2

exercise = chapter.function("shortlist_error")


@exercise.answer
def unlisted_mass(joint, size):
    rising = np.sort(joint, axis=1)
    # The last `size` entries of each row are on its list, and the others are lost.
    return rising[:, :-size].sum()


@exercise.answer
def listed_mass(joint, size):
    return 1 - sum(sum(sorted(row, reverse=True)[:size]) for row in joint)


@exercise.family("lists of any length", points=3, cases=7)
def any_length(rng):
    observations, states = different_sizes(rng, 2)
    return random_joint(rng, observations, states + 2), int(
        rng.choice([1, states + 2, *rng.integers(2, states + 2, 2)])
    )


@exercise.mistake("This is the Bayes error of a single guess. A list is wrong only if none of its entries is right.")
def first_guess_only(joint, size):
    return 1 - joint.max(axis=1).sum()


@exercise.mistake("This is the error of the best single list for all observations. Each x may have its own.")
def one_list(joint, size):
    return np.sort(joint.sum(axis=0))[:-size].sum()


@exercise.mistake("This is the error of the worst lists. Which end of a sorted row holds the most probable classes?")
def wrong_end(joint, size):
    return 1 - np.sort(joint, axis=1)[:, :size].sum()


@exercise.mistake("This is the probability that the list contains the truth. You need the probability of a miss.")
def hit_rate(joint, size):
    return 1 - unlisted_mass(joint, size)


@exercise.mistake("Your results are those of counting only the last class on each list. The truth may be any of them.")
def last_entry_only(joint, size):
    return 1 - np.sort(joint, axis=1)[:, -size].sum()


@exercise.mistake(
    "Your error is too small where classes tie for the last place on a list. It has room for `size` only."
)
def ties_all_listed(joint, size):
    return joint[joint < np.sort(joint, axis=1)[:, [-size]]].sum()


exercise.self_check(
    "With `size` = 1 you should get the Bayes error, and with all the classes listed 0. A longer list never does "
    "worse. For one row, write out every possible list and its chance of failing. Does your method find the best?"
)

chapter.worked(
    "shortlist_error",
    minutes=15,
    idea=r"""
    A list $L$ fails when the class is not on it, so its partial risk is $1 - \sum_{k \in L} p(k \mid x)$. Among lists
    of one length, this is least for the most probable classes. The joints in a row have the same order as the
    posteriors, so keep the `size` largest entries of each row, and add up all the others.
    """,
)

# Exercise 6.3

proof = chapter.proof("margin_proof", points=2)
proof.step(
    "A",
    r"$R^* = \sum_x \min\bigl(p(x, 0), p(x, 1)\bigr)$.",
    "The Bayes error is the total of the smaller entries in the rows of the joint.",
)
proof.step(
    "B",
    r"Any two numbers have $\min(u, v) = \tfrac12 (u + v) - \tfrac12 \lvert u - v \rvert$.",
    "The smaller of two numbers is their mean, less half the distance between them.",
)
proof.step(
    "C",
    r"At every $x$, $2 \min_k p(x, k) = p(x) - \lvert p(x, 0) - p(x, 1) \rvert$.",
    "The smaller entry in row $x$ of the joint falls short of $p(x) / 2$ by half the distance between the two.",
    needs="B",
)
proof.step(
    "D",
    r"At every $x$, $\lvert p(x, 0) - p(x, 1) \rvert = p(x)\, \lvert g(x) \rvert$.",
    r"The two entries in row $x$ of the joint are $p(x)\, \lvert g(x) \rvert$ apart.",
)
proof.step(
    "E",
    r"At every $x$, $2 \min_k p(x, k) = p(x) - p(x)\, \lvert g(x) \rvert$.",
    r"The smaller entry in row $x$ of the joint is the fraction $\tfrac12 (1 - \lvert g(x) \rvert)$ of $p(x)$.",
    needs="B",
)
proof.false_step(
    r"$\sum_x \min\bigl(p(x, 0), p(x, 1)\bigr) = \min\bigl(p(0), p(1)\bigr)$.",
    "The Bayes error is the smaller of the totals of the columns of the joint.",
    flaws=[
        "the smaller prior is the error without an observation. The smaller entry may lie in a different column "
        "in each row."
    ],
)
proof.false_step(
    r"At every $x$, $2 \min_k p(x, k) = 1 - \lvert p(x, 0) - p(x, 1) \rvert$.",
    r"The smaller entry in row $x$ of the joint falls short of $\tfrac12$ by half the distance between the two.",
    flaws=["this has the two entries of a row adding up to 1. They add up to p(x)."],
)
proof.false_step(
    r"Any two numbers have $\min(u, v) = \tfrac12 \lvert u + v \rvert - \tfrac12 (u - v)$.",
    "The smaller of two numbers is their mean, less the distance between them.",
    flaws=[
        "try u = 0 and v = 1, for which the right side is 1.",
        "each number is only half the distance from their mean. Try 0 and 1.",
    ],
)
proof.false_step(
    r"At every $x$, $\lvert p(x \mid 0) - p(x \mid 1) \rvert = \lvert g(x) \rvert$.",
    r"The smaller entry in row $x$ of the joint is the fraction $\tfrac12 (1 - g(x))$ of $p(x)$.",
    flaws=[
        "g compares the posteriors, not the likelihoods.",
        "that is the entry of class 1, which is the larger where g is negative.",
    ],
)

chapter.worked(
    "margin_proof",
    minutes=10,
    idea=r"""
    Start from the Bayes error as a sum of minima (<<A>>), and write each minimum as half a sum less half a distance
    (<<B>> and <<C>>). Each distance is $p(x)\, \lvert g(x) \rvert$ (<<D>>), which gives <<E>>. Add over $x$, and use
    that the $p(x)$ sum to 1.
    """,
)

# Exercise 6.4

exercise = chapter.by_hand(
    "ramp",
    parts={"boundary": 1, "bayes_error": 1, "removable": 1},
    forms={"boundary": Form(low=0, high="length"), "bayes_error": PROBABILITY, "removable": PROBABILITY},
)


@exercise.numbers
def ramp_numbers(rng):
    length, prior = 10 * rng.integers(1, 9), rng.choice([0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.55, 0.6])
    tenths = [tenth for tenth in range(1, 10) if abs(tenth / 10 - prior / (2 - 2 * prior)) >= 0.15]
    return {"length": length, "prior": prior, "cut": length // 10 * rng.choice(tenths)}


def ramp_error(length, prior, cut):
    return prior * (1 - cut / length) + (1 - prior) * (cut / length) ** 2


def ramp_results(length, prior, cut, boundary):
    least = ramp_error(length, prior, boundary)
    return {"boundary": boundary, "bayes_error": least, "removable": ramp_error(length, prior, cut) - least}


@exercise.answer
def by_tails(length, prior, cut):
    return ramp_results(length, prior, cut, length * prior / (2 * (1 - prior)))


@exercise.answer
def by_triangles(length, prior, cut):
    height, slope = prior / length, 2 * (1 - prior) / length**2
    boundary = height / slope
    return {
        "boundary": boundary,
        "bayes_error": height * (length - boundary / 2),
        "removable": slope * (cut - boundary) ** 2 / 2,
    }


@exercise.mistake("Your boundary is where the likelihoods cross. It is the joints that must be equal.")
def likelihoods_cross(length, prior, cut):
    return ramp_results(length, prior, cut, length / 2)


@exercise.mistake("You added the two classes' error rates. Weight each by the prior of its class.")
def rates_added(length, prior, cut):
    boundary = by_tails(length, prior, cut)["boundary"]
    least = 2 * ramp_error(length, 0.5, boundary)
    return {"boundary": boundary, "bayes_error": least, "removable": 2 * ramp_error(length, 0.5, cut) - least}


@exercise.mistake("Your last number is the whole error of the cut. Only its excess over the Bayes error is removable.")
def whole_error(length, prior, cut):
    return by_tails(length, prior, cut) | {"removable": ramp_error(length, prior, cut)}


@exercise.mistake("Your removable area is twice what it should be. From the crossing to the cut, it is a triangle.")
def half_left_out(length, prior, cut):
    right = by_tails(length, prior, cut)
    return right | {"removable": 2 * right["removable"]}


@exercise.working
def ramp_working(length, prior, cut):
    other = 1 - prior
    height, slope = prior / length, 2 * other / length**2
    boundary = height / slope
    triangle, rectangle = height * boundary / 2, height * (length - boundary)
    least, width = triangle + rectangle, abs(cut - boundary)
    gap = slope * width
    removable = width * gap / 2
    return fill(
        r"""
        The joints are $p(x, 0) = <<prior>> / <<length>> = <<height>>$ and
        $p(x, 1) = <<other>> \cdot 2x / <<length>>^2 = <<slope>>\, x$. They are equal at the boundary
        $x = <<height>> / <<slope>> = <<boundary>>$.

        Left of it the ramp is the lower, and the area under it is a triangle,
        $\tfrac12 \cdot <<boundary>> \cdot <<height>> = <<triangle>>$. Right of it we have a rectangle,
        $(<<length>> - <<boundary>>) \cdot <<height>> = <<rectangle>>$. The Bayes error is their sum, $<<least>>$.

        The cut at $<<cut>>$ is $<<width>>$ from the boundary. There the joints differ by
        $<<slope>> \cdot <<width>> = <<gap>>$, so the removable triangle has the area
        $\tfrac12 \cdot <<width>> \cdot <<gap>> = <<removable>>$.
        """,
        **locals(),
    )


exercise.self_check(
    boundary="Put your value into both joint densities, each with its prior. They should be equal.",
    bayes_error="Shade the area under the lower of the two joint densities. It cannot exceed the smaller prior.",
    removable=(
        "It would be 0 if `cut` were at the boundary. Which area lies between those two places, and between the curves?"
    ),
)

chapter.worked(
    "ramp",
    minutes=20,
    idea=r"""
    Draw the joints, not the likelihoods. That of class 0 is a level line, and that of class 1 rises from the origin.
    MAP changes its decision where they cross. The Bayes error is the area under the lower of the two, and the
    removable error is the triangle between them, from the crossing to the cut.
    """,
)

# Exercise 6.5

exercise = chapter.function("crossings", warm_up=True)


@exercise.answer
def by_completed_square(means, sds, prior):
    (mean0, mean1), (sd0, sd1) = means.tolist(), sds.tolist()
    if sd0 == sd1:
        return [(mean0 + mean1) / 2 + sd0**2 / (mean1 - mean0) * math.log(prior[0] / prior[1])]
    if sd0 < sd1:
        # Theorem 6.5 wants class 0 to be the wider, and renaming the classes moves no boundary.
        mean0, mean1, sd0, sd1, prior = mean1, mean0, sd1, sd0, prior[::-1]
    v = 1 / (1 / sd1**2 - 1 / sd0**2)
    m = v * (mean1 / sd1**2 - mean0 / sd0**2)
    h = math.log(prior[1] * sd0 / (prior[0] * sd1)) + (mean1 - mean0) ** 2 / (2 * (sd0**2 - sd1**2))
    if h <= 0:
        return []
    return [m - math.sqrt(2 * v * h), m + math.sqrt(2 * v * h)]


def log_odds_polynomial(means, sds, prior):
    (m0, m1), (s0, s1) = means.tolist(), sds.tolist()
    constant = math.log(prior[0] * s1 / (prior[1] * s0)) - (m0 / s0) ** 2 / 2 + (m1 / s1) ** 2 / 2
    return (1 / s1**2 - 1 / s0**2) / 2, m0 / s0**2 - m1 / s1**2, constant


@exercise.answer
def by_coefficients(means, sds, prior):
    a, b, c = log_odds_polynomial(means, sds, prior)
    if a == 0:
        return np.array([-c / b])
    discriminant = b * b - 4 * a * c
    return np.sort((-b + np.array([-1, 1]) * math.sqrt(discriminant)) / (2 * a)) if discriminant > 0 else np.array([])


@exercise.accept
def to_four_places(means, sds, prior):
    return Close(np.array(by_completed_square(means, sds, prior)), atol=1e-4)


def two_normal_classes(rng, narrow_priors, gaps):
    """In either order, and never near tangency. The prior of the narrower class is drawn in hundredths."""
    while True:
        narrow, weight = rng.integers(2, 7) / 4, rng.integers(*narrow_priors) / 100
        means = rng.integers(-4, 5) / 2 + np.array([0, rng.choice([-1, 1]) * rng.integers(*gaps) / 4])
        sds, prior = np.array([narrow, narrow + rng.integers(2, 7) / 4]), np.array([weight, round(1 - weight, 2)])
        a, b, c = log_odds_polynomial(means, sds, prior)
        if abs(c - b * b / (4 * a)) > 0.05:
            order = rng.permutation(2)
            # Other units take the classes beyond any fixed range that an answer may search.
            origin, unit = (0, 1) if rng.random() < 0.5 else (rng.choice([-500, 2000, 50_000]), 20)
            return origin + unit * means[order], unit * sds[order], prior[order]


@exercise.family("unequal spreads", points=0.5, cases=4)
def unequal_spreads(rng):
    return two_normal_classes(rng, (45, 80), (0, 9) if rng.random() < 0.6 else (400, 800))


@exercise.family("equal spreads", points=0.25, cases=3)
def equal_spreads(rng):
    means, sds, prior = two_normal_classes(rng, (10, 90), (2, 12))
    return means, np.full(2, sds[0]), prior


@exercise.family("the narrow class is rare", points=0.25, cases=4)
def rare_and_narrow(rng):
    return two_normal_classes(rng, (5, 35), (0, 7))


@exercise.mistake("You found one of two boundaries. The wider class wins again in the other tail.")
def nearer_root(means, sds, prior):
    return sorted(by_completed_square(means, sds, prior), key=lambda x: abs(x - means.mean()))[:1]


@exercise.mistake("You miss a boundary that lies far out in a tail. No range that you could search is sure to hold it.")
def near_the_means(means, sds, prior):
    return [
        x
        for x in by_completed_square(means, sds, prior)
        if means.min() - 10 * sds.max() < x < means.max() + 10 * sds.max()
    ]


@exercise.mistake(
    "Your boundaries are those of densities without their factor 1/σ. It cancels only when the spreads are equal."
)
def heights_left_out(means, sds, prior):
    return by_completed_square(means, sds, prior * sds)


@exercise.mistake(
    "Your boundaries are those of densities with the factor 1/σ² in front. It should be 1/σ: check the term with log σ."
)
def heights_squared(means, sds, prior):
    return by_completed_square(means, sds, prior / sds)


@exercise.mistake("Your results are those for variances equal to `sds`. It holds standard deviations.")
def sds_as_variances(means, sds, prior):
    return by_completed_square(means, np.sqrt(sds), prior)


@exercise.mistake("These are the crossings of the likelihoods. The prior moves them.", family="equal spreads")
def prior_left_out(means, sds, prior):
    return by_completed_square(means, sds, [0.5, 0.5])


@exercise.mistake(
    "Where the curves never cross you return NaN, as the root of a negative number is. Return an empty list.",
    family="the narrow class is rare",
)
def root_of_a_negative(means, sds, prior):
    return by_completed_square(means, sds, prior) or [math.nan, math.nan]


@exercise.mistake("Your answer is right only when class 0 is the wider, as in Theorem 6.5. Either class may be.")
def class_0_is_wide(means, sds, prior):
    return by_completed_square(means, sds, prior) if sds[0] >= sds[1] else []


@exercise.mistake("These are the right boundaries, but sometimes in falling order. Sort them.")
def not_sorted(means, sds, prior):
    return by_completed_square(means, sds, prior)[:: -1 if sds[0] < sds[1] else 1]


@exercise.mistake(
    "These are the right boundaries, but with the one farther from 0 first, as from `np.roots`. Sort them."
)
def farthest_first(means, sds, prior):
    return sorted(by_completed_square(means, sds, prior), key=abs, reverse=True)


exercise.self_check(
    "Put each of your points into both densities, each times its prior: the two should be equal. Exchanging the "
    "classes should change nothing. With equal priors and equal `sds` you should get the midpoint."
)

chapter.worked(
    "crossings",
    minutes=25,
    idea=r"""
    The boundaries are the zeros of the log odds. With equal spreads there is one, given by Theorem 6.4, whose formula
    for $t^*$ holds whichever mean is the larger. With unequal spreads, number the classes so that class 0 is the
    wider, and use Theorem 6.5: there are two boundaries if $h > 0$, and otherwise none.
    """,
)

# Exercise 6.6

exercise = chapter.function("one_cut_error")


@exercise.answer
def least_of_three_areas(means, sds, prior):
    cuts = bdt.gaussian_boundaries(means, sds, prior, bdt.zero_one_loss(2))
    if len(cuts) == 0:
        return 0.0
    low, high = (cuts[0] - means) / sds, (cuts[1] - means) / sds  # the crossings in standard units, for each class
    left, right = prior * bdt.normal_cdf(low), prior * bdt.normal_cdf(-high)
    middle = prior - left - right
    # On each stretch one curve is the higher throughout, so the area between them is a difference of two masses.
    return min(abs(masses[0] - masses[1]) for masses in (left, middle, right))


def areas_between(means, sds, prior):
    """Left of the crossings, between them, and right of them. All are 0 if there are no crossings."""
    cuts = by_completed_square(means, sds, prior)
    if not cuts:
        return 0.0, 0.0, 0.0

    def lead(cut, side):
        tails = [prior[k] * math.erfc(side * (cut - means[k]) / (sds[k] * math.sqrt(2))) / 2 for k in (0, 1)]
        return tails[0] - tails[1]

    left, right = lead(cuts[0], -1), lead(cuts[1], 1)
    return abs(left), abs(prior[0] - prior[1] - left - right), abs(right)


@exercise.answer
def without_the_library(means, sds, prior):
    return min(areas_between(means, sds, prior))


@exercise.accept
def to_a_ten_thousandth(means, sds, prior):
    return Close(without_the_library(means, sds, prior), rtol=1e-4, atol=0)


@exercise.family("classes that overlap, and classes far apart", points=4, cases=11)
def overlapping_or_apart(rng):
    """Apart, the far crossing is 9 to 14 of the wider deviations out, and the area beyond it is lost in rounding."""
    if rng.random() < 0.35:
        means, sds, prior = two_normal_classes(rng, (20, 75), (1, 2))
        means[1] = means[0] + rng.choice([-1, 1]) * rng.integers(9, 15) * np.ptp(sds)
        return means, sds, prior
    return two_normal_classes(rng, (20, 45) if rng.random() < 0.8 else (45, 75), (0, 4))


def lost_in_rounding(means, sds, prior):
    return Close(0.0)


@exercise.mistake(
    "You are right except where the answer is tiny, and there yours is 0 or noise. "
    "No difference of two ordinary numbers can be so small: find the area itself.",
    like=lost_in_rounding,
)
def errors_subtracted(means, sds, prior):
    return round(without_the_library(means, sds, prior), 14)


@exercise.mistake(
    "A tiny area comes out right in a left tail, but is lost in a right one. Rounding destroys 1 − Φ(z).",
    like=lost_in_rounding,
)
def one_minus_phi(means, sds, prior):
    left, middle, right = areas_between(means, sds, prior)
    return min(left, middle, round(right, 14))


@exercise.mistake("This is the sorter's whole error. Only its excess over the Bayes error is removable.")
def nothing_taken_off(means, sds, prior):
    left, middle, right = areas_between(means, sds, prior)
    return prior[sds.argmin()] - middle + min(left, middle, right)


@exercise.mistake("Your results are those of never cutting at the left crossing. Either crossing may be the better.")
def right_crossing_only(means, sds, prior):
    return min(areas_between(means, sds, prior)[:2])


@exercise.mistake("Your results are those of never cutting at the right crossing. Either crossing may be the better.")
def left_crossing_only(means, sds, prior):
    return min(areas_between(means, sds, prior)[1:])


@exercise.mistake(
    "Your results are those of always cutting at the better crossing. Naming one class everywhere can beat that."
)
def crossings_only(means, sds, prior):
    return min(areas_between(means, sds, prior)[::2])


@exercise.mistake("Where the curves never cross, you return the whole error. How much of it is removable?")
def whole_error_without_crossings(means, sds, prior):
    return without_the_library(means, sds, prior) or min(prior)


@exercise.mistake("Your results are those for variances equal to `sds`. It holds standard deviations.")
def spreads_rooted(means, sds, prior):
    return without_the_library(means, np.sqrt(sds), prior)


exercise.self_check(
    "The result is 0 just when MAP itself needs at most one cut. Exchanging the classes, or negating both means, "
    "should change nothing, even in a tiny result. Where the classes overlap well, plot the error against the "
    "threshold, both ways round: does the lowest point exceed the Bayes error by your result?"
)

chapter.worked(
    "one_cut_error",
    minutes=35,
    idea=r"""
    If the curves never cross, MAP names one class always, and the sorter can do the same. Otherwise the two crossings
    part the line into three stretches, and MAP gives the middle one to the narrow class.

    If the error $e(t)$ is least at a finite $t$, then $e'(t) = 0$ there, so $t$ is a crossing. Otherwise the best
    setting names one class always. The same holds with the sides swapped. So a best setting gives each stretch wholly
    to one class, and with only one cut it must disagree with MAP on at least one. It can do so on just one, and on
    whichever we like: a cut gives up the tail beyond the other crossing, and no cut gives up the middle.

    By Theorem 6.3, giving up a stretch costs the area between the curves there. The answer is the least of the three
    areas. Compute a right tail as $\Phi(-z)$, since rounding destroys $1 - \Phi(z)$.
    """,
)

# Exercise 6.7

exercise = chapter.construction(
    "better_together",
    points=3,
    shapes={"joint": (2, 2, 2)},
    conditions={"joint": [NO_NEGATIVES, SUMS_TO_ONE, Condition("state 0", equals="prior")]},
)


@exercise.numbers
def better_together_numbers(rng):
    return {"prior": rng.integers(55, 81) / 100, "error": rng.integers(1, 11) / 100}


@exercise.answer
def equal_or_not(prior, error):
    equal, unequal = [prior / 2, error / 2], [0, (1 - prior - error) / 2]
    return {"joint": [[equal, unequal], [unequal, equal]]}


@exercise.answer
def errors_in_one_corner(prior, error):
    own = (1 - prior - error) / 2
    return {"joint": [[[0, own], [prior / 2, error]], [[prior / 2, 0], [0, own]]]}


def least_error(table):
    return table.min(axis=-1).sum()


@exercise.requires(
    "One feature lowers the error by itself. Sum over the other: class 0 must win or tie in each row that is left.",
    mistake=lambda prior, error: {"joint": [[[prior, error], [0, 0]], [[0, 0], [0, 1 - prior - error]]]},
)
def useless_alone(joint, prior):
    return all(least_error(joint.sum(axis=other)) >= 1 - prior - 1e-5 for other in (0, 1))


@exercise.requires(
    "With both features the Bayes error is not your `error`. Each pair (u, v) adds the smaller of its two entries.",
    mistake=lambda prior: {"joint": [[[prior / 4, (1 - prior) / 4]] * 2] * 2},
)
def useful_together(joint, error):
    return abs(least_error(joint) - error) <= 1e-5


@exercise.working
def better_together_working(prior, error, joint):
    (own, stray), rest, half, blind = joint[0, 0], joint[0, 1, 1], (1 - prior) / 2, 1 - prior
    return fill(
        r"""
        Give class 0 the pairs with $u = v$, at <<own>> each. Put <<stray>> of class 1 on each of those too, and
        <<rest>> on each of the other two. Either feature alone then leaves the odds at <<own>> to <<half>>, so we
        always name class 0 and the error is <<blind>>. With both, we miss only the strays, which make <<error>>.
        """,
        **locals(),
    )


chapter.worked(
    "better_together",
    minutes=20,
    idea=r"""
    For a small error with both features, each pair $(u, v)$ should belong almost wholly to one class. For a feature to
    be useless alone, class 0 must be at least as probable as class 1 at both of its values.
    """,
)

# Exercise 6.8

exercise = chapter.function("few_cuts_error")


def stretch_masses(joint):
    """The most that one class collects on rows i to j - 1, indexed [i, j]."""
    totals = np.vstack([np.zeros(joint.shape[1]), joint.cumsum(axis=0)]).T
    masses = np.maximum.reduce([total - total[:, None] for total in totals])
    return np.where(np.tri(len(masses), k=-1), -np.inf, masses)


@exercise.answer
def row_by_row(joint, cuts):
    # kept[x, k] is B(x, k), first with no cuts.
    kept = joint.cumsum(axis=0)
    for _ in range(cuts):
        with_one_fewer = kept.max(axis=1)
        kept = joint.copy()
        for x in range(1, len(joint)):
            kept[x] += np.maximum(kept[x - 1], with_one_fewer[x - 1])
    return 1 - kept[-1].max()


@exercise.answer
def stretch_by_stretch(joint, cuts):
    masses = stretch_masses(joint)
    best = masses[0]
    for _ in range(cuts):
        best = (best[:, None] + masses).max(axis=0)
    return 1 - best[-1]


@exercise.answer
def cut_by_cut(joint, cuts):
    totals = joint.cumsum(axis=0)
    best = totals
    for _ in range(cuts):
        best = totals + np.maximum.accumulate(best.max(axis=1, keepdims=True) - totals, axis=0).clip(0)
    return 1 - best[-1].max()


def patchy_joint(rng, observations, states):
    """Short runs of rows lean towards one class or another, which makes many good cuts."""
    weights = rng.uniform(0, 1, size=(observations, states))
    favoured = np.repeat(rng.integers(states, size=observations), rng.integers(1, 4, size=observations))
    weights[np.arange(observations), favoured[:observations]] += rng.uniform(1, 4, size=observations)
    # In some blocks one class leads by too little to be worth a cut, and hides where the others change places.
    hidden = np.repeat(rng.random(observations) < 0.3, 3)[:observations]
    weights[hidden, rng.integers(states)] = weights[hidden].max(axis=1) + 0.3
    # An end row is often worth a cut of its own.
    weights[[0, -1], rng.integers(states, size=2)] += 5
    return rng.multinomial(10_000, weights.ravel() / weights.sum()).reshape(weights.shape) / 10_000


@exercise.family("short and long tables, with any number of cuts", points=5, cases=9)
def short_or_long(rng):
    if rng.random() < 0.33:
        return patchy_joint(rng, 50, 3), int(rng.integers(8, 11))
    return patchy_joint(rng, rng.integers(2, 8), rng.integers(2, 4)), int(rng.choice([0, 0, 0, 1, 2, 7, 8, 10]))


@exercise.mistake("This is the Bayes error, which may need a cut after every row. Only `cuts` are allowed.")
def unlimited(joint, cuts):
    return 1 - joint.max(axis=1).sum()


@exercise.mistake("Your results are those for one cut fewer than `cuts`. With c cuts there can be c + 1 stretches.")
def one_short(joint, cuts):
    return cut_by_cut(joint, max(cuts - 1, 0))


@exercise.mistake(
    "Your results are those of adding the best cut one at a time. Two cuts that enclose a patch may each be "
    "worthless alone."
)
def greedy(joint, cuts):
    masses, places = stretch_masses(joint), np.arange(len(joint) + 1)
    edges = np.array([0, len(joint)])
    for _ in range(cuts):
        after = np.searchsorted(edges, places).clip(1)
        start, stop = edges[after - 1], edges[after]
        gains = masses[start, places] + masses[places, stop] - masses[start, stop]
        edges = np.sort(np.append(edges, gains.argmax()))
    return 1 - masses[edges[:-1], edges[1:]].sum()


@exercise.mistake("Your results are those of changing the decision exactly `cuts` times. Some cuts may be left unused.")
def every_cut_used(joint, cuts):
    totals = joint.cumsum(axis=0)
    best = totals
    for _ in range(cuts):
        other_class = np.where(np.eye(joint.shape[1]), -np.inf, best[:, None, :]).max(axis=2)
        best = np.full(joint.shape, -np.inf)
        best[1:] = totals[1:] + np.maximum.accumulate(other_class - totals, axis=0)[:-1]
    return 1 - best[-1].max()


@exercise.mistake("You are right except when `cuts` is 0, where you still make one.")
def at_least_one_cut(joint, cuts):
    return cut_by_cut(joint, max(cuts, 1))


@exercise.mistake(
    "Your results are those of cutting only where MAP changes its decision. A best cut may lie elsewhere."
)
def where_map_changes(joint, cuts):
    starts = np.flatnonzero(np.diff(joint.argmax(axis=1), prepend=-1))
    return cut_by_cut(np.add.reduceat(joint, starts), cuts)


exercise.self_check(
    "With no cuts you should get the error of the best single class, and with a cut allowed at every gap the "
    "Bayes error. Reversing the rows should change nothing. May your strategy start in any class, return to an "
    "earlier one, and leave cuts unused?"
)

chapter.worked(
    "few_cuts_error",
    minutes=30,
    idea=r"""
    As a formula, the rule of Section 6.5 is

    $$B_c(x, k) = p(x, k) + \max\Bigl\{ B_c(x - 1, k),\; \max_j B_{c-1}(x - 1, j) \Bigr\}$$

    for $c \ge 1$ and $x \ge 1$, with $B_c(0, k) = p(0, k)$. Fill in one table for each $c$, from the top down. The
    largest entry in the last row of the last table is the probability of being right. A cut need not be used, since
    continuing is always allowed. Building the best whole from the best parts like this is called dynamic programming.
    """,
)

# Exercise 6.9

chapter.written(
    "no_gain_from_processing",
    model_answer=r"""
    **(a)** Write $S(y)$ for the set of $x$ with $f(x) = y$, so that $p(y, k) = \sum_{x \in S(y)} p(x, k)$. For each
    $y$ and each $k$,
    $$\sum_{x \in S(y)} p(x, k) \le \sum_{x \in S(y)} \max_j p(x, j).$$
    The right side does not depend on $k$, so it also bounds $\max_k p(y, k)$. The sets $S(y)$ partition $X$, so
    adding over $y$ gives $\sum_y \max_k p(y, k) \le \sum_x \max_j p(x, j)$. By Theorem 6.2 this says
    $1 - R^*_Y \le 1 - R^*_X$. (Or: a strategy $r$ for $y$ gives the strategy $r(f(x))$ for $x$, with the same error.)

    **(b)** The errors are equal if and only if, for each $y$, one class $k_y$ maximizes $p(x, k)$ at every
    $x \in S(y)$. If there is such a class, the inequality of (a) is an equality at $k = k_y$, for every $y$, and so
    is the sum. Conversely, if the sums are equal then so is each pair of terms. Let $k_y$ maximize $p(y, k)$. Then
    $\sum_{x \in S(y)} [\max_j p(x, j) - p(x, k_y)] = 0$, and no bracket is negative, so each is zero.

    **(c)** The theorem compares the best strategies, for a known joint. A real classifier is chosen from a limited
    family, using limited data, so its error is the Bayes error plus a removable part. Processing can shrink that
    part by more than it raises the floor. For $N(0, 1)$ against $N(0, 2^2)$ with equal priors, the best single cut
    in $x$ has error 0.4193, while a single cut in $y = \lvert x \rvert$ reaches the Bayes error, 0.3387.
    """,
    rubric=[
        (
            1,
            "Proves that the Bayes error from y is at least that from x, by the inequality or by composing strategies.",
        ),
        (1, "States the condition (one class is most probable throughout each merged set) and shows it sufficient."),
        (1, "Shows that the condition is necessary."),
        (1, "Separates the Bayes error from the error of a limited or learned classifier, with a valid example."),
    ],
)

chapter.worked(
    "no_gain_from_processing",
    minutes=30,
    idea=r"""
    Processing merges rows of the joint table. Before the merger we keep the largest entry of each row, and after it
    only the largest entry of their sum. Compare the two, and ask when they are equal. For (c), recall that a real
    classifier's error has two parts.
    """,
)

# What the exercises lean on, when they are set without the chapter

APPLES = "Here are 1,000 apples ...", "joint = np.array([[260"
NORMALS = "Let class $k$ have prior ... Logarithms get rid ..."
PHI = r"We write $\Phi(z)$ ..."

chapter.leans_on("Chapter 6", "1: Here is the notation in brief ...", "Definition 6.1")
chapter.leans_on("Definition 6.1", "The decision is a guess at the state ...")
chapter.leans_on("Theorem 6.2", "The rule of Theorem 6.2 is ... for short.")
chapter.leans_on("Theorem 6.4", "Theorem 6.2", NORMALS, PHI)
chapter.leans_on("Theorem 6.5", "Theorem 6.2", NORMALS)
chapter.leans_on("likeliest", "Theorem 6.2")
chapter.leans_on("shortlist_error", *APPLES, "Theorem 6.2", "Proof of Theorem 6.2")
chapter.leans_on("margin_proof", "Theorem 6.2", "A task with two classes is a **dichotomy** ...")
chapter.leans_on("ramp", "Theorem 6.2", "Theorem 6.3")
chapter.leans_on("crossings", "Theorem 6.4", "Theorem 6.5")
chapter.leans_on(
    "one_cut_error", "Theorem 6.5", PHI, "Take any two continuous joint densities ... the best classifier."
)
chapter.leans_on("better_together", "Theorem 6.2", "A further measurement, or **feature** ...")
chapter.leans_on("few_cuts_error", *APPLES, "Now let the machine be the limit ... 570 apples rightly.")
chapter.leans_on("no_gain_from_processing", "A packing shed sorts apples ...", "Theorem 6.2", "Section 6.3")
