"""Chapter 11: answers, cases, known mistakes, the rubric and worked solutions."""

from itertools import pairwise

import numpy as np
from scipy.optimize import minimize_scalar

from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import Between, Close, OneOf
from bdt_course.exercises.form import NOT_NEGATIVE, Form
from bdt_course.exercises.generators import random_distribution
from bdt_course.exercises.worked import fill

chapter = Chapter("11_minkowski_loss")


def random_target(rng, size, span=30):
    """Distinct whole values in no order, and their probabilities."""
    return rng.permutation(span)[:size].astype(float), random_distribution(rng, size)


def risks_at(places, values, probabilities, q):
    return np.abs(np.subtract.outer(places, values)) ** q @ probabilities


# Exercise 11.1

exercise = chapter.function("minkowski_risk", warm_up=True)

exercise.self_check(
    "The result is never negative, and a sure target gives its own loss. Doubling `values` and `y` should "
    "multiply the result by `2 ** q`."
)

chapter.worked(
    "minkowski_risk",
    minutes=5,
    idea=r"""
    Find the loss $|y - t|^q$ for each value, and average with the probabilities. Take the absolute value first: a
    negative number has no real fractional power.
    """,
)


@exercise.answer
def by_dot_product(values, probabilities, y, q):
    return probabilities @ np.abs(y - values) ** q


@exercise.answer
def term_by_term(values, probabilities, y, q):
    return sum(p * max(y - t, t - y) ** q for t, p in zip(values, probabilities, strict=True))


@exercise.family("whole and fractional exponents", points=1, cases=7)
def any_exponent(rng):
    values, probabilities = random_target(rng, rng.integers(2, 5))
    y = rng.choice(values) if rng.random() < 0.6 else rng.integers(50, 250) / 10
    return values - 15, probabilities, round(y - 15, 1), float(rng.choice([0.1, 0.2, 0.3, 1, 1.5, 2, 3]))


@exercise.mistake(
    "Your results are those of errors that keep their signs, which cancel or have no real power. Take the absolute "
    "value before the power."
)
def signed_errors(values, probabilities, y, q):
    return probabilities @ (y - values) ** q


@exercise.mistake("This is the plain average of the losses. Weight each by the probability of its value.")
def unweighted(values, probabilities, y, q):
    return np.mean(np.abs(y - values) ** q)


@exercise.mistake("This is the mean error to the power q. Raise each error first, then average.")
def power_outside(values, probabilities, y, q):
    return (probabilities @ np.abs(y - values)) ** q


@exercise.mistake(
    "Your results are those with the probabilities inside the power. Raise only the error to the power q, and then "
    "weight it."
)
def probability_inside(values, probabilities, y, q):
    return np.sum((probabilities * np.abs(y - values)) ** q)


@exercise.mistake("This is the q-th root of the expected loss, as in a norm. The expected loss has no root.")
def rooted(values, probabilities, y, q):
    return (probabilities @ np.abs(y - values) ** q) ** (1 / q)


# Exercise 11.2

exercise = chapter.function("weighted_median", warm_up=True)

exercise.self_check(
    "At most half of the probability should lie strictly below your result, and at most half strictly above. "
    "Shuffling both arrays in the same way should still give a median: do they stay paired when you sort?"
)

chapter.worked(
    "weighted_median",
    minutes=10,
    idea=r"""
    Sort the values, and add up their probabilities from the left. At the first value where the total reaches
    $\tfrac12$, less than half of the probability lies below and at most half above. So it is a median.
    """,
)


@exercise.answer
def first_to_reach_half(values, probabilities):
    order = np.argsort(values)
    totals = np.cumsum(probabilities[order])  # F at each value, in rising order
    return values[order][np.argmax(totals >= 0.5)]  # argmax finds the first True


@exercise.answer
def middle_of_the_best(values, probabilities):
    risks = risks_at(values, values, probabilities, 1)
    return values[risks <= risks.min() + 1e-9].mean()


@exercise.accept
def any_median(values, probabilities):
    risks = risks_at(values, values, probabilities, 1)
    best = values[risks <= risks.min() + 1e-9]
    return Between(best.min(), best.max(), slack=1e-4)


@exercise.family("values in any order, often with F close to one half", points=1, cases=9)
def shuffled_values(rng):
    below, above = rng.integers(1, 4, size=2)
    half = 0.5 + rng.choice([-0.2, -1e-4, -1e-4, 0, 1e-4, 1e-4, 0.2])
    probabilities = np.r_[half * random_distribution(rng, below), (1 - half) * random_distribution(rng, above)]
    order = rng.permutation(below + above)
    return np.sort(random_target(rng, below + above)[0] / 2 - 10)[order], probabilities[order].round(6)


@exercise.mistake("This is the middle of the list of values. A median halves the probability, not the list.")
def sample_median(values, probabilities):
    return np.median(values)


@exercise.mistake("This is the mean, which is best for q = 2. Look for the place where F reaches one half.")
def mean_instead(values, probabilities):
    return probabilities @ values


@exercise.mistake(
    "Your results lie where straight lines between the steps of F would reach one half. F is a staircase: it jumps "
    "past one half at a value."
)
def interpolated(values, probabilities):
    order = np.argsort(values)
    return np.interp(0.5, np.cumsum(probabilities[order]), values[order])


@exercise.mistake("Your results are those of adding up the probabilities in the order given. Sort the values first.")
def not_sorted(values, probabilities):
    return values[np.argmax(np.cumsum(probabilities) >= 0.5)]


@exercise.mistake(
    "Your results are those of sorted values whose probabilities stayed behind. Reorder both, with `np.argsort`."
)
def sorted_apart(values, probabilities):
    return np.sort(values)[np.argmax(np.cumsum(probabilities) >= 0.5)]


@exercise.mistake(
    "You stop where F is nearly one half. If it falls short at all, more than half of the probability lies above."
)
def nearly_half(values, probabilities):
    order = np.argsort(values)
    return values[order][np.argmax(np.cumsum(probabilities[order]) >= 0.499)]


@exercise.mistake("Your results have the right place in the sorted order, but are taken from the unsorted values.")
def place_in_the_unsorted(values, probabilities):
    return values[np.argmax(np.cumsum(probabilities[np.argsort(values)]) >= 0.5)]


# Exercise 11.3

proof = chapter.proof("median_proof", points=3)
proof.step(
    "A",
    r"For every $t \le m$, $|y - t| - |m - t| = y - m$.",
    "A target at or below $m$ is farther from $y$ than from $m$ by exactly $y - m$.",
)
proof.step(
    "B",
    r"For every $t > m$, $|y - t| - |m - t| \ge -(y - m)$.",
    "No target above $m$ is nearer to $y$ than to $m$ by more than $y - m$.",
)
proof.step(
    "C",
    r"$R_1(y) - R_1(m) \ge (y - m)\, [P(t \le m) - P(t > m)]$.",
    r"$R_1(m) - R_1(y) \le (y - m)\, [2 P(t > m) - 1]$.",
    needs="AB",
)
proof.step(
    "D",
    r"$P(t \le m) \ge P(t > m)$.",
    "At most half of the probability lies strictly above $m$.",
)
proof.false_step(
    "For every $t > m$, $|y - t| - |m - t| = -(y - m)$.",
    "A target above $m$ is nearer to $y$ than to $m$ by exactly $y - m$.",
    flaws=["that holds only for targets from y upwards. A target between m and y gains less, or loses."],
)
proof.false_step(
    r"$P(t < m) \ge P(t > m)$.",
    "At least half of the probability lies strictly below $m$.",
    flaws=[
        "a median may carry mass of its own. If t is 0 with probability 0.9 and otherwise 1, nothing lies below it."
    ],
)
proof.false_step(
    r"$R_1(y) - R_1(m) = \lvert y - \mathbb{E}[t] \rvert - \lvert m - \mathbb{E}[t] \rvert$.",
    r"$R_1(y) - R_1(m) \ge (y - m)\, P(t \le m)$.",
    flaws=[
        "errors on the two sides do not cancel inside an absolute value, so the mean cannot be moved inside it.",
        "this counts the targets that get farther away, and forgets those that get nearer.",
    ],
)
proof.false_step(
    r"$R_1(y) - R_1(m) = (y - m)\, [P(t \le m) - P(t > m)]$.",
    r"$R_1(m) - R_1(y) = (y - m)\, [2 P(t > m) - 1]$.",
    flaws=["this is only a bound. Targets between m and y do not gain the whole step."],
)
proof.false_step(
    r"For every $t \le y$, $|y - t| - |m - t| = y - m$.",
    "A target at or below $y$ is at least as far from $y$ as it is from $m$.",
    flaws=["try t = y, which is nearer to y than to m."],
)

chapter.worked(
    "median_proof",
    minutes=10,
    idea=r"""
    Move from a median $m$ up to $y$. Every target at or below $m$ gets farther away by the whole step (<<A>>), and no
    other target gets nearer by more than the step (<<B>>). Average these changes (<<C>>). The first kind has at least
    half of the probability (<<D>>), so the move cannot pay.
    """,
)

# Exercise 11.4

exercise = chapter.function("concave_estimate", warm_up=True)

exercise.self_check(
    "Compute the expected loss at your estimate and at each of the values: none should do better. Is the power "
    "taken of each error, before the average?"
)

chapter.worked(
    "concave_estimate",
    minutes=10,
    idea=r"""
    By Theorem 11.3, every minimizer is one of the values. Each value is also a local minimum, so walking downhill is of
    no use. Compute the risk at all of them, and take the best.
    """,
)


@exercise.answer
def best_of_the_values(values, probabilities, q):
    risks = [probabilities @ np.abs(y - values) ** q for y in values]
    return values[np.argmin(risks)]


@exercise.answer
def last_of_the_best(values, probabilities, q):
    return min(values[::-1], key=lambda y: np.sum(probabilities * abs(y - values) ** q))


@exercise.accept
def any_minimizer(values, probabilities, q):
    risks = risks_at(values, values, probabilities, q)
    return OneOf([Close(float(value)) for value in values[risks <= risks.min() * (1 + 1e-9)]])


@exercise.family("values in clusters", points=1, cases=9)
def clusters(rng):
    """No grid passes through the values. The two ends, where a grid starts and stops, are best or far from it."""
    while True:
        values, probabilities = random_target(rng, 6, span=12)
        values += 30 * (rng.permutation(6) < 3)
        if rng.random() < 0.3:
            # Four unlikely neighbours outweigh each of three likelier values.
            order = rng.permutation(7)
            values = np.array([-20.0, 20, 21, 22, 23, 60, 90])[order]
            probabilities = np.array([0.18, 0.1, 0.12, 0.11, 0.1, 0.2, 0.19])[order]
        values = (values - 25 + rng.random(len(values)) / 2).round(5)
        q = float(rng.choice([0.2, 0.3, 0.5, 0.8]))
        end = risks_at([values.min(), values.max()], values, probabilities, q).min()
        least, nearby = (risks_at(values + step, values, probabilities, q).min() for step in (0, 0.1))
        if not least + 1e-9 < end <= nearby:
            return values, probabilities, q


@exercise.mistake("This is the likeliest value. It wins as q goes to 0, but at this q its neighbours count too.")
def mode_instead(values, probabilities, q):
    return values[probabilities.argmax()]


@exercise.mistake(
    "This is the median, which is best for q = 1. At this q every value is a local minimum, and another can be lower."
)
def median_instead(values, probabilities, q):
    return values[risks_at(values, values, probabilities, 1).argmin()]


@exercise.mistake("This is the least expected loss. Return the estimate y at which it occurs.")
def risk_for_place(values, probabilities, q):
    return risks_at(values, values, probabilities, q).min()


@exercise.mistake("This is the position of the best value in the array. Return the value itself.")
def index_for_value(values, probabilities, q):
    return risks_at(values, values, probabilities, q).argmin()


@exercise.mistake("You are right except where the best value is the last in the array. Is every candidate tried?")
def last_left_out(values, probabilities, q):
    return values[risks_at(values[:-1], values, probabilities, q).argmin()]


@exercise.mistake(
    "Your estimates are the dips in which a numerical search stops. Every value is a dip, so compare them all.",
    like=lambda *case: Close(walked_downhill(*case), atol=1e-3),
)
def walked_downhill(values, probabilities, q):
    found = minimize_scalar(risks_at, bounds=(values.min(), values.max()), args=(values, probabilities, q)).x
    return values[abs(values - found).argmin()]


def between_the_values(values, probabilities, q):
    ordered = np.sort(values)
    return OneOf([Between(low, high, slack=-1e-12) for low, high in pairwise(ordered.tolist())])


@exercise.mistake(
    "Your estimates lie between the values, as those of a grid or a numerical search do. "
    "Theorem 11.3 gives a short list of exact candidates.",
    like=between_the_values,
)
def on_a_grid(values, probabilities, q):
    grid = np.linspace(values.min(), values.max(), 1000)
    return grid[risks_at(grid, values, probabilities, q).argmin()]


# Exercise 11.5

exercise = chapter.construction(
    "misleading_peak",
    points=4,
    shapes={"edges": (4,), "masses": (3,)},
    conditions={
        "edges": [Condition("entries", low=0, high=100), Condition("steps", low=0.1)],
        "masses": [NO_NEGATIVES, SUMS_TO_ONE],
    },
)


@exercise.numbers
def misleading_peak_numbers(rng):
    return {"mass": rng.integers(35, 45) / 100, "ratio": rng.integers(20, 50) / 10}


@exercise.answer
def far_apart(mass, ratio):
    return {"edges": [0, mass, 90, 90 + ratio * (1 - mass)], "masses": [mass, 0, 1 - mass]}


@exercise.answer
def peak_on_the_right(edges, masses):
    return {"edges": 100 - edges[::-1], "masses": masses[::-1]}


def expected_log_error(places, edges, masses):
    errors = edges - places[:, None]
    primitive = errors * (np.log(np.maximum(np.abs(errors), 1e-300)) - 1)
    return np.diff(primitive) @ (masses / np.diff(edges))


@exercise.requires(
    "The highest bar must hold your `mass`. A bar's height is its mass over its width.",
    mistake={"masses": [0.5, 0, 0.5]},
)
def peak_is_heavy(edges, masses, mass):
    return abs(masses[np.argmax(masses / np.diff(edges))] - mass) <= 0.001001


@exercise.requires(
    "The highest bar must be `ratio` times as high as the next highest. A bar's height is its mass over its width.",
    mistake=lambda edges: {"edges": np.add(edges, [0, 0, 0, 1])},
)
def has_a_peak(edges, masses, ratio):
    heights = np.sort(masses / np.diff(edges))
    return abs(heights[2] / heights[1] - ratio) <= 0.010001


@exercise.requires(
    "No point beats the highest bar by 0.05. Each point pays the logarithm of its distance to the mass in the other "
    "bars: which bar suffers more when you move them apart?",
    mistake=lambda mass, ratio: {
        "edges": np.cumsum([0, ratio * (1 - mass) / 2, mass, ratio * (1 - mass) / 2]),
        "masses": [(1 - mass) / 2, mass, (1 - mass) / 2],
    },
)
def limit_is_elsewhere(edges, masses):
    # Crowded towards the ends of each bar, where a taller neighbour bends the function most.
    fractions = (1 - np.cos(np.linspace(0, np.pi, 1001))) / 2
    least = [expected_log_error(edges[j] + np.diff(edges)[j] * fractions, edges, masses).min() for j in range(3)]
    return min(least) <= least[np.argmax(masses / np.diff(edges))] - 0.05 + 1e-4


@exercise.working
def misleading_peak_working(mass, ratio, edges):
    rest, width = 1 - mass, edges[3] - edges[2]
    distance = edges[2] + width / 2 - mass / 2
    peak = mass * (np.log(mass / 2) - 1) + rest * np.log(distance)
    far = rest * (np.log(width / 2) - 1) + mass * np.log(distance)
    return fill(
        r"""
        Give the peak the width <<mass>>, so that its height is 1. The far bar then needs the width
        $<<ratio>> \cdot <<rest>> = <<width>>$. Below, their centres are <<distance>> apart. At the centre of the
        peak and at that of the far bar, $\Lambda$ is about

        $$
        <<mass>>\, (\log(<<mass>> / 2) - 1) + <<rest>> \log <<distance>> = <<peak>>
        \quad \text{and} \quad
        <<rest>>\, (\log(<<width>> / 2) - 1) + <<mass>> \log <<distance>> = <<far>>.
        $$

        Moving within the peak gains almost nothing, so the margin is above 0.05.
        """,
        **locals(),
    )


chapter.worked(
    "misleading_peak",
    minutes=25,
    idea=r"""
    Let the peak have the mass $m < 1/2$. Leave the middle bar empty, and put the rest in a wider bar at a distance $D$.
    An estimate on the peak pays about $(1 - m) \log D$ for the far bar. An estimate on the far bar pays only
    $m \log D$ for the peak. The difference grows with $D$, while the reward for being narrow stays the same.
    """,
)

# Exercise 11.6

exercise = chapter.function("window_risk")

exercise.self_check(
    "For one bar of width 10 and `delta` = 1 you should get 0.8. Mirroring the density should change nothing, and "
    "nor should splitting a bar into two of the same height. Does a bar that is partly covered count in part?"
)

chapter.worked(
    "window_risk",
    minutes=20,
    idea=r"""
    The probability of a hit is $F(y + \delta) - F(y - \delta)$, and $F$ is linear between the edges. So as the window
    slides, that probability changes at a steady rate until one of the window's ends meets an edge. A function made of
    straight pieces has its greatest value at the end of a piece. We need only try the windows that start at an edge and
    those that stop at one. The risk is the probability that the best of them leaves out.
    """,
)


@exercise.answer
def with_an_end_at_an_edge(edges, probabilities, delta):
    totals = np.append(0, np.cumsum(probabilities))  # F at the edges. Between them, np.interp draws straight lines.
    centres = np.append(edges + delta, edges - delta)
    hits = np.interp(centres + delta, edges, totals) - np.interp(centres - delta, edges, totals)
    return 1 - hits.max()


def least_miss(centres, edges, probabilities, delta):
    overlaps = np.diff(np.clip(edges, centres[:, None] - delta, centres[:, None] + delta), axis=1)
    return 1 - np.max(overlaps / np.diff(edges) @ probabilities)


@exercise.answer
def by_overlaps(edges, probabilities, delta):
    return min(least_miss(edges + shift, edges, probabilities, delta) for shift in (-delta, delta))


@exercise.family("a few bars or forty, of any width", points=3, cases=9)
def any_bars(rng):
    count = 40 if rng.random() < 0.25 else rng.integers(4, 7)
    edges, probabilities = np.cumsum(rng.integers(1, 7, size=count + 1)) - 10, random_distribution(rng, count)
    if rng.random() < 0.5:
        edges[rng.integers(1, len(edges)) :] += 10**9
    return edges, probabilities, 20.0 if rng.random() < 0.25 else rng.integers(8, 64) / 16


@exercise.mistake(
    "Your results are those of the best window centred on an edge, or halfway between two edges. The best centre may "
    "be neither."
)
def all_midpoints(edges, probabilities, delta):
    return least_miss(np.unique(edges + edges[:, None]) / 2, edges, probabilities, delta)


@exercise.mistake(
    "Your results are those of the best window centred on an edge. As a window slides, when does its gain change pace?"
)
def centred_on_edges(edges, probabilities, delta):
    return least_miss(edges, edges, probabilities, delta)


@exercise.mistake(
    "Your results are those of the best window centred on a bar. If one neighbour is higher, it pays to lean towards "
    "it."
)
def centred_on_bars(edges, probabilities, delta):
    return least_miss((edges[:-1] + edges[1:]) / 2, edges, probabilities, delta)


@exercise.mistake(
    "Your results are those of the best window that starts at an edge. The best of all may start inside a bar."
)
def left_ends_only(edges, probabilities, delta):
    return least_miss(edges + delta, edges, probabilities, delta)


@exercise.mistake(
    "Your results are those of the best window that stops at an edge. The best of all may stop inside a bar."
)
def right_ends_only(edges, probabilities, delta):
    return least_miss(edges - delta, edges, probabilities, delta)


@exercise.mistake("Your results are those for a window that is `delta` wide. It reaches `delta` to each side of y.")
def half_as_wide(edges, probabilities, delta):
    return by_overlaps(edges, probabilities, delta / 2)


@exercise.mistake("Where the window is wider than all the bars together, you report a sure miss. It may stick out.")
def never_sticks_out(edges, probabilities, delta):
    return 1.0 if 2 * delta > np.ptp(edges) else with_an_end_at_an_edge(edges, probabilities, delta)


@exercise.mistake("This is the probability of a hit. The loss is paid on a miss.")
def hits_for_misses(edges, probabilities, delta):
    return 1 - by_overlaps(edges, probabilities, delta)


# Exercise 11.7

exercise = chapter.by_hand(
    "canteen",
    parts={"meals": 0.5, "risk": 1, "switch": 1.5},
    forms={"meals": Form(low=0, whole=True), "risk": NOT_NEGATIVE, "switch": Form(low="short")},
)

exercise.self_check(
    meals=(
        "Work out the expected loss of your number and of the demands on either side of it. Yours should be the least."
    ),
    risk="Go through all five demands. Each costs `short` or `wasted` for every meal of the difference, and not both.",
    switch=(
        "With your value for `short`, the two numbers of meals should have equal expected loss. On which days do the "
        "extra meals help?"
    ),
)

chapter.worked(
    "canteen",
    minutes=15,
    idea=r"""
    A meal too few costs $a$, which is `short`, and a meal too many costs $b$, which is `wasted`. By Theorem 11.8, cook
    up to the first demand at which $F$ reaches $a / (a + b)$. Ten more meals are exactly as good when the risk is flat
    between the two orders, which is when that level equals $F$.
    """,
)


@exercise.numbers
def canteen_numbers(rng):
    while True:
        twentieths = 1 + rng.multinomial(15, [0.2, 0.25, 0.2, 0.15, 0.2])
        short, wasted = rng.permutation([rng.integers(4, 10), rng.integers(1, 4)])
        slopes = (short + wasted) * np.cumsum(twentieths) - 20 * short
        best, mirrored, median = (
            place_of_quantile(twentieths / 20, a / (short + wasted)) for a in (short, wasted, (short + wasted) / 2)
        )
        # No tie, an order on each side to switch to, and no luck for the median or the mode.
        if slopes.all() and 0 < best < 4 and median not in (best, mirrored) and twentieths[best] < twentieths.max():
            demand = 10 * (rng.integers(2, 9) + np.arange(5))
            return {"demand": demand, "probabilities": twentieths / 20, "short": short, "wasted": wasted}


def canteen_results(place, demand, probabilities, short, wasted):
    errors = np.array(demand) - demand[place]
    enough = np.sum(probabilities[: place + 1])
    return {
        "meals": demand[place],
        "risk": np.maximum(short * errors, -wasted * errors) @ probabilities,
        "switch": wasted * enough / max(1 - enough, 1e-9),
    }


def place_of_quantile(probabilities, level):
    return np.argmax(np.cumsum(probabilities) >= level - 1e-9)


@exercise.answer
def by_the_quantile(demand, probabilities, short, wasted):
    place = place_of_quantile(probabilities, short / (short + wasted))
    return canteen_results(place, demand, probabilities, short, wasted)


@exercise.answer
def by_comparing_orders(demand, probabilities, short, wasted):
    errors = np.subtract.outer(demand, demand)
    lacking, spare = probabilities @ np.maximum(errors, 0), probabilities @ np.maximum(-errors, 0)
    risks = short * lacking + wasted * spare
    best = risks.argmin()
    switch = wasted * (spare[best + 1] - spare[best]) / (lacking[best] - lacking[best + 1])
    return {"meals": demand[best], "risk": risks[best], "switch": switch}


@exercise.working
def canteen_working(demand, probabilities, short, wasted):
    level, totals = short / (short + wasted), np.cumsum(probabilities)
    place = place_of_quantile(probabilities, level)
    meals, enough, lacking = demand[place], totals[place], 1 - totals[place]
    losses = [short * max(t - meals, 0) + wasted * max(meals - t, 0) for t in demand]
    terms = " + ".join(rf"{p:g} \cdot {loss:g}" for p, loss in zip(probabilities, losses, strict=True))
    risk, switch = np.dot(probabilities, losses), wasted * enough / lacking
    return fill(
        r"""
        **The meals.** The level is $<<short>> / (<<short>> + <<wasted>>) = <<level>>$. At the demands $<<demand>>$, the
        distribution function is $<<totals>>$. It first reaches the level at <<meals>> meals.

        **The risk.** Charge <<wasted>> for each meal too many and <<short>> for each meal too few. The five demands
        then cost $<<losses>>$, and the expected loss is

        $$
        <<terms>> = <<risk>>.
        $$

        **The switch.** Each of ten more meals is wasted with probability $F(<<meals>>) = <<enough>>$, and needed with
        probability <<lacking>>. The two balance when $<<lacking>>\, a = <<enough>> \cdot <<wasted>>$, that is, at
        $a = <<switch>>$.
        """,
        **locals(),
    )


@exercise.mistake(
    "Your order is on the wrong side of the median, as from a level that is upside down. The level is above one half "
    "just when running short is the dearer error."
)
def level_reversed(demand, probabilities, short, wasted):
    place = place_of_quantile(probabilities, wasted / (short + wasted))
    return canteen_results(place, demand, probabilities, short, wasted)


@exercise.mistake(
    "Your risk is the one with the two costs swapped. `short` is paid when the demand exceeds the meals cooked."
)
def costs_swapped(demand, probabilities, short, wasted):
    place = place_of_quantile(probabilities, short / (short + wasted))
    swapped = canteen_results(place, demand, probabilities, wasted, short)
    return by_the_quantile(demand, probabilities, short, wasted) | {"risk": swapped["risk"]}


@exercise.mistake("At your `switch` the order ties with the next smaller one. Use P(t ≤ y), which includes y itself.")
def switch_downwards(demand, probabilities, short, wasted):
    place = place_of_quantile(probabilities, short / (short + wasted))
    lower = canteen_results(place - 1, demand, probabilities, short, wasted)
    return by_the_quantile(demand, probabilities, short, wasted) | {"switch": lower["switch"]}


# Exercise 11.8

exercise = chapter.function("circular_risk")

exercise.self_check(
    "Turning all the values round the circle by one amount should change nothing. Values that lie close together "
    "should give their ordinary variance, even across the point 0. No estimate should have a lower risk than "
    "your result: try a few."
)

chapter.worked(
    "circular_risk",
    minutes=35,
    idea=r"""
    Cut the circle opposite to the best $y$, and unroll it. Every shorter arc from $y$ is now a distance on a line. So
    the least risk is a mean squared distance to the unrolled values, and is at least their variance.

    Conversely, cut anywhere, and take the mean of the unrolled values as the estimate. A shorter arc is never longer
    than the distance on the line, so this estimate's risk is at most the variance.

    The answer is therefore the least variance over all cuts. Cuts in the same gap between neighbouring values give the
    same variance, so it is enough to cut just before each value.
    """,
)


def risks_on_circle(places, values, probabilities, period):
    ahead = np.subtract.outer(places, values) % period
    return np.minimum(ahead, period - ahead) ** 2 @ probabilities


def least_variance(cuts, values, probabilities, period):
    unrolled = (values - cuts[:, None]) % period
    return ((unrolled - (unrolled @ probabilities)[:, None]) ** 2 @ probabilities).min()


@exercise.answer
def by_cutting_the_circle(values, probabilities, period):
    variances = []
    for first in values:
        unrolled = (values - first) % period
        mean = probabilities @ unrolled
        variances.append(probabilities @ (unrolled - mean) ** 2)
    return min(variances)


@exercise.answer
def by_shifting_the_mean(values, probabilities, period):
    moved = np.cumsum(probabilities[np.argsort(values)])
    return risks_on_circle(probabilities @ values + period * moved, values, probabilities, period).min()


@exercise.family("values all round the circle, or crowded together", points=5, cases=10)
def spread_or_crowded(rng):
    if rng.random() < 0.3:
        seconds, probabilities = random_target(rng, rng.integers(4, 7), span=50)
        return (seconds + rng.choice([-25, rng.integers(86_400)])) % 86_400, probabilities, 86_400.0
    if rng.random() < 0.3:
        # Rare values nearly opposite a common one give many local minima, close together.
        rare, probabilities = random_target(rng, 8, span=60)
        degrees = np.append(0, 177 + rare / 10) + rng.integers(360)
        unit = rng.choice([1, 100])
        return (degrees % 360).round(1) / unit, np.append(0.99, probabilities / 100), 360 / unit
    steps, period = [(12, 12.0), (48, 24.0), (360, 360.0), (100, 1.0)][rng.integers(4)]
    values, probabilities = random_target(rng, rng.integers(3, 13), span=steps)
    return values / (steps / period), probabilities, period


@exercise.mistake("This is the variance on a line. On the circle, the values just below `period` are next to 0.")
def on_a_line(values, probabilities, period):
    return probabilities @ (values - probabilities @ values) ** 2


@exercise.mistake(
    "This is the least risk among the values themselves. As on the line, the best estimate usually lies between them."
)
def values_only(values, probabilities, period):
    return risks_on_circle(values, values, probabilities, period).min()


@exercise.mistake(
    "This is the risk at the direction of the mean unit vector, which is best for the squared chord. Our loss is the "
    "squared arc."
)
def mean_direction(values, probabilities, period):
    angle = np.angle(probabilities @ np.exp(2j * np.pi * values / period))
    return risks_on_circle(angle * period / (2 * np.pi), values, probabilities, period)


@exercise.mistake(
    "Your results are those of cutting the circle at its widest gap. The best cut depends on the probabilities too."
)
def widest_gap(values, probabilities, period):
    rising = np.sort(values)
    start = rising[np.diff(rising, prepend=rising[-1] - period).argmax()]
    return on_a_line((values - start) % period, probabilities, period)


@exercise.mistake(
    "Your results are those of leaving out one of the cuts. On a circle there are as many gaps as values."
)
def one_cut_short(values, probabilities, period):
    return least_variance(np.sort(values)[:-1], values, probabilities, period)


@exercise.mistake(
    "Your results are those of cutting only opposite the values. The best y need not be a value, so those cuts can "
    "miss the gap opposite to it."
)
def opposite_the_values(values, probabilities, period):
    return least_variance(values + period / 2, values, probabilities, period)


@exercise.mistake("Your results are the local minima in which a numerical search stops. Some other dip can be lower.")
def one_dip(values, probabilities, period):
    return minimize_scalar(risks_on_circle, bounds=(0, period), args=(values, probabilities, period)).fun


# Exercise 11.9

chapter.written(
    "large_exponents",
    model_answer=r"""
    **(a)** The value farthest from $y$ is $t_{\min}$ or $t_{\max}$, at distance $h + |y - c|$. Every term of $R_q(y)$
    has an error of at most that, and the probabilities sum to 1, which gives the upper bound. For the lower bound,
    keep only the term of the farthest value, whose probability is at least $\rho$. So
    $$\rho\, (h + |y - c|)^q \le R_q(y) \le (h + |y - c|)^q.$$

    **(b)** Use the lower bound at $y_q$, the fact that $y_q$ is a minimizer, and the upper bound at $c$:
    $$\rho\, (h + |y_q - c|)^q \le R_q(y_q) \le R_q(c) \le h^q.$$
    Taking $q$-th roots gives $|y_q - c| \le h\, (\rho^{-1/q} - 1)$. Since $\rho > 0$, we have $\rho^{-1/q} \to 1$,
    and so $y_q \to c$.

    **(c)** The limit depends only on the two extreme values, and not at all on their probabilities. One faulty reading,
    however rare, moves it by half of the amount by which that reading extends the range.
    """,
    rubric=[
        (1, "Shows that the largest error is h + |y − c|, and derives both bounds from it."),
        (1, "Compares the minimizer with the midpoint c, using each bound in the right direction."),
        (1, "Takes roots, and concludes the convergence from an explicit bound or an equivalent argument."),
        (1, "Notes that the limit ignores the probabilities, so that a single rare outlier decides it."),
    ],
)

chapter.worked(
    "large_exponents",
    minutes=25,
    idea=r"""
    For a large $q$, the term with the largest error swamps the others. Part (a) makes this exact up to the factor
    $\rho$, and taking $q$-th roots in (b) makes that factor harmless.
    """,
)

# What the exercises lean on, when they are set without the chapter

chapter.leans_on("Chapter 11", "1: Here is the notation in brief ...", "10: Estimating a real number from ...")
chapter.leans_on("Definition 11.1", "By Theorem 1.3, in its form for densities ... so a minimizer exists.")
chapter.leans_on(
    "Theorem 11.2", "Definition 11.1", "A **median** is a number ... In terms of the distribution function ..."
)
chapter.leans_on("Theorem 11.3", "Definition 11.1")
chapter.leans_on("Theorem 11.5", "Definition 11.1", r"For $y \ne t$ and a small $q$ ...")
chapter.leans_on("Theorem 11.8", "Let each unit too low cost ...", r"For a level $\tau$ ... P(t \le y)$.")
chapter.leans_on("minkowski_risk", "Definition 11.1")
chapter.leans_on("weighted_median", "Theorem 11.2")
chapter.leans_on("median_proof", "Theorem 11.2")
chapter.leans_on("concave_estimate", "Theorem 11.3")
chapter.leans_on("misleading_peak")
chapter.leans_on("window_risk", "If all that matters is to come within ...")
chapter.leans_on("canteen", "Theorem 11.8")
chapter.leans_on("circular_risk", "Definition 11.1")
chapter.leans_on("large_exponents", "Definition 11.1")
