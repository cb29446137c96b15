"""Chapter 4: answers, cases, known mistakes, the rubric and worked solutions."""

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import AnyOptimal, Between, Close
from bdt_course.exercises.form import DISTRIBUTION, NOT_NEGATIVE
from bdt_course.exercises.generators import different_sizes, random_distribution, random_loss, random_rows
from bdt_course.exercises.worked import fill

chapter = Chapter("04_convex_cones")

# Exercise 4.1

exercise = chapter.by_hand(
    "wall",
    parts={"coefficients": 0.5, "pi_2": 1, "posterior": 1.5},
    forms={"pi_2": NOT_NEGATIVE, "posterior": DISTRIBUTION},
)

exercise.self_check(
    coefficients=(
        "An entry should be positive just where home is the dearer decision. Try the point (1, 0, 0): what are the "
        "two shares there?"
    ),
    pi_2="Work out both shares at your point. They should be equal.",
    posterior="It should sum to 1, and under it the two decisions should have equal partial risk.",
)

chapter.worked(
    "wall",
    minutes=15,
    idea=r"""
    A share is linear in the point, and the coefficient of $\pi_k$ is the prior times the loss. So the difference of two
    shares has the prior times the difference of the losses. The wall is where that difference of shares is zero. The
    coordinates are likelihoods, and need their priors again to become a posterior.
    """,
)


@exercise.numbers
def wall_numbers(rng):
    bacterial, viral = rng.integers(1, 4, size=2)
    pi_0, pi_1 = (1 + rng.choice(4, 2, replace=False)) / 20
    return {
        "prior": np.array([bacterial, viral, 10 - bacterial - viral]) / 10,
        "loss_of_home": [rng.integers(12, 21), rng.integers(5, 10), 0],
        "loss_of_treating": [rng.integers(1, 4), rng.integers(1, 4), rng.integers(4, 10)],
        "pi_0": pi_0,
        "pi_1": pi_1,
    }


def wall_results(coefficients, weights, pi_0, pi_1):
    point = np.array([pi_0, pi_1, -(coefficients[0] * pi_0 + coefficients[1] * pi_1) / coefficients[2]])
    return {"coefficients": coefficients, "pi_2": point[2], "posterior": point * weights / (point @ weights)}


@exercise.answer
def by_formula(prior, loss_of_home, loss_of_treating, pi_0, pi_1):
    return wall_results(np.subtract(loss_of_home, loss_of_treating) * prior, prior, pi_0, pi_1)


@exercise.answer
def by_library(prior, loss_of_home, loss_of_treating, pi_0, pi_1):
    row = bdt.cone_inequalities(prior, np.column_stack([loss_of_home, loss_of_treating]), 0)[0][1]
    pi_2 = row @ [pi_0, pi_1, 0] / -row[2]
    return {"coefficients": row, "pi_2": pi_2, "posterior": bdt.posterior([pi_0, pi_1, pi_2], prior)}


@exercise.working
def wall_working(prior, loss_of_home, loss_of_treating, pi_0, pi_1):
    results = by_formula(np.array(prior), loss_of_home, loss_of_treating, pi_0, pi_1)
    p_0, p_1, p_2 = prior
    home_0, home_1, home_2 = loss_of_home
    treat_0, treat_1, treat_2 = loss_of_treating
    u_0, u_1, u_2 = results["coefficients"]
    pi_2, posterior, divisor = results["pi_2"], results["posterior"], -u_2
    joint = np.array([pi_0, pi_1, pi_2]) * prior
    evidence = joint.sum()
    return fill(
        r"""
        **The coefficients.**

        $$
        \begin{aligned}
        u_0 &= <<p_0>> \cdot (<<home_0>> - <<treat_0>>) = <<u_0>>, \\
        u_1 &= <<p_1>> \cdot (<<home_1>> - <<treat_1>>) = <<u_1>>, \\
        u_2 &= <<p_2>> \cdot (<<home_2>> - <<treat_2>>) = <<u_2>>.
        \end{aligned}
        $$

        **The point on the wall.** Solve $u \cdot \pi = 0$ for the last coordinate:

        $$
        \pi_2 = \frac{<<u_0>> \cdot <<pi_0>> + <<u_1>> \cdot <<pi_1>>}{<<divisor>>} = <<pi_2>>.
        $$

        **The posterior.** Multiply each coordinate by its prior, which gives the joint probabilities

        $$
        (<<pi_0>> \cdot <<p_0>>,\ <<pi_1>> \cdot <<p_1>>,\ <<pi_2>> \cdot <<p_2>>) = <<joint>>.
        $$

        Their sum is <<evidence>>, and dividing by it gives $<<posterior>>$. As a check, the two decisions should have
        equal partial risks under this posterior.
        """,
        **locals(),
    )


@exercise.mistake("The prior is missing from your coefficients. The coordinates are likelihoods, not joints.")
def prior_left_out(prior, loss_of_home, loss_of_treating, pi_0, pi_1):
    return wall_results(np.subtract(loss_of_home, loss_of_treating), prior, pi_0, pi_1)


@exercise.mistake("Your coefficients have the wrong sign. Subtract the share of treating from that of home.")
def sign_reversed(prior, loss_of_home, loss_of_treating, pi_0, pi_1):
    return by_formula(prior, loss_of_treating, loss_of_home, pi_0, pi_1)


@exercise.mistake("Scaling the point to sum to 1 does not give the posterior. Weight it by the prior first.")
def only_normalized(prior, loss_of_home, loss_of_treating, pi_0, pi_1):
    return wall_results(np.subtract(loss_of_home, loss_of_treating) * prior, np.ones(3), pi_0, pi_1)


# Exercise 4.2

exercise = chapter.function("cone_matrix", warm_up=True)

exercise.self_check(
    "Row `d` should be all zeros. At a point where `d` beats a rival, that rival's entry of `matrix @ pi` should "
    "be negative. Doubling one state's prior should double its column."
)

chapter.worked(
    "cone_matrix",
    minutes=10,
    idea=r"""
    The coefficient of $\pi_k$ in $S(\pi, d) - S(\pi, e)$ is $p(k)\, [W(k, d) - W(k, e)]$. So the row for the rival $e$
    is the difference of two *columns* of the loss, multiplied entry by entry by the prior.
    """,
)


@exercise.answer
def rival_by_rival(prior, loss, d):
    rivals = range(loss.shape[1])
    return np.array([prior * (loss[:, d] - loss[:, e]) for e in rivals])


@exercise.answer
def entry_by_entry(prior, loss, d):
    return [[p * row[d] - p * row[e] for p, row in zip(prior, loss, strict=True)] for e in range(len(loss[0]))]


@exercise.family("more decisions than states, or fewer", points=0.5, cases=3)
def oblong_loss(rng):
    states, decisions = different_sizes(rng, 2)
    return random_distribution(rng, states), random_loss(rng, states, decisions), int(rng.integers(decisions))


@exercise.family("as many decisions as states", points=0.5, cases=3)
def square_loss(rng):
    size = int(rng.integers(2, 5))
    # An array of integers, like the chapter's own table.
    return random_distribution(rng, size), random_loss(rng, size, size).astype(int), int(rng.integers(size))


@exercise.mistake("These rows describe where d is worst. Subtract the rival's share from the share of d.")
def rival_first(prior, loss, d):
    return prior * (loss.T - loss[:, d])


@exercise.mistake("These rows would suit a posterior. A point holds likelihoods, so the prior belongs in the matrix.")
def unweighted(prior, loss, d):
    return loss[:, d] - loss.T


@exercise.mistake("Your matrix is transposed. It needs a row for each decision and a column for each state.")
def states_in_rows(prior, loss, d):
    return (prior * (loss[:, d] - loss.T)).T


@exercise.mistake(
    "This is the matrix for the transposed loss. A decision is a column: `loss[:, d]`.",
    family="as many decisions as states",
)
def transposed_loss(prior, loss, d):
    return prior * (loss[d] - loss)


@exercise.mistake(
    "Your entries have lost their fractions. An array made in the likeness of `loss` may hold only integers.",
    family="as many decisions as states",
)
def stored_as_integers(prior, loss, d):
    return rival_by_rival(prior, loss, d).astype(loss.dtype)


# Exercise 4.3

proof = chapter.proof("pooling_proof", points=2)
proof.step(
    "A",
    r"$S^*(\pi + \pi') = S(\pi + \pi', d)$.",
    r"The least share at $\pi + \pi'$ is the share of $d$ there.",
)
proof.step(
    "B",
    r"Every decision $e$ has $S(\pi + \pi', e) = S(\pi, e) + S(\pi', e)$.",
    "The share of any one decision is a linear function of the point.",
)
proof.step(
    "C",
    r"$S^*(\pi + \pi') = S(\pi, d) + S(\pi', d)$.",
    r"The shares of $d$ at $\pi$ and at $\pi'$ add up to $S^*(\pi + \pi')$.",
    needs="AB",
)
proof.step(
    "D",
    r"$S(\pi, d) \ge S^*(\pi)$ and $S(\pi', d) \ge S^*(\pi')$.",
    r"$S^*(\pi) + S^*(\pi') \le S(\pi, d) + S(\pi', d)$.",
)
proof.false_step(
    r"$S(\pi, d) = S^*(\pi)$ or $S(\pi', d) = S^*(\pi')$.",
    r"The least share at $\pi$ or at $\pi'$ is the share of $d$ there.",
    flaws=["the best decision for the sum need not be best for either part. Patterns B and C showed that."],
)
proof.false_step(
    r"$S^*(\pi + \pi') = S^*(\pi) + S^*(\pi')$.",
    "The least share is a linear function of the point.",
    flaws=["a minimum of linear functions is not linear. The two minima may be reached by different decisions."],
)
proof.false_step(
    r"Whichever cone $\Pi(e)$ holds $\pi$ also holds $\pi + \pi'$.",
    r"$S(\pi + \pi', d) = \tfrac12 S(\pi, d) + \tfrac12 S(\pi', d)$.",
    flaws=[
        "the sum is sure to stay in a cone only if both points are in that same cone.",
        "the right side is the share at the midpoint, which is half of the share at the sum.",
    ],
)
proof.false_step(
    r"Every decision $e$ has $S(\pi, e) \ge S(\pi, d)$ and $S(\pi', e) \ge S(\pi', d)$.",
    r"$S(\pi, d) + S(\pi', d) \le S^*(\pi) + S^*(\pi')$.",
    flaws=["this makes d best at each point separately. We know only that it is best at their sum."],
)
proof.false_step(
    r"$S^*(\pi + \pi') = S^*(\pi) + S(\pi', d)$.",
    r"The larger of the shares of $d$ at $\pi$ and at $\pi'$ is $S^*(\pi + \pi')$.",
    flaws=[
        "after pooling, d must serve π too, where another decision may be better.",
        "the pooled observation pays for both of its parts, not just for the dearer one.",
    ],
)

chapter.worked(
    "pooling_proof",
    minutes=10,
    idea=r"""
    After pooling, one decision has to serve both points, and the least share of the sum is its share (<<A>>). Shares
    are linear (<<B>>), so that one splits into two (<<C>>). At each point separately this decision may not be the best
    (<<D>>), and that gives the inequality.
    """,
)

# Exercise 4.4

exercise = chapter.function("cone_owner", warm_up=True)

exercise.self_check(
    "At the origin all decisions tie, so you should get `order[0]`. Where nothing ties, `order` should make no "
    "difference: try `[2, 0, 1]`. Do you return a decision, or a place in `order`?"
)

chapter.worked(
    "cone_owner",
    minutes=15,
    idea=r"""
    Find the shares, without dividing by anything, so that ties stay exact. Now `argmin` gives a tie to the first
    column, so rearrange the columns into the order of precedence. What it returns is then a place in `order`, which has
    to be turned back into a decision. At the origin all the shares are zero, and the same rule applies.
    """,
)


@exercise.answer
def by_reordering(points, prior, loss, order):
    shares = (points * prior) @ loss  # shares[x, d]
    places = np.argmin(shares[:, order], axis=1)
    return order[places]


@exercise.answer
def first_that_is_best(points, prior, loss, order):
    return [next(d for d in order if shares[d] == shares.min()) for shares in (points * prior) @ loss]


def exact_task(rng, largest):
    prior = rng.permutation([[1, 2, 5], [1, 3, 4], [2, 2, 4]][rng.integers(3)]) / 8
    loss = rng.integers(0, largest, size=(3, 4)).astype(float)
    return rng.integers(0, 5, size=(40, 3)) / 8, prior, loss, rng.permutation(4)


def count_best(points, prior, loss):
    shares = points * prior @ loss
    return (shares == shares.min(axis=1, keepdims=True)).sum(axis=1)


@exercise.family("no ties", points=0.5, cases=3)
def untied_points(rng):
    while True:
        points, prior, loss, order = exact_task(rng, 20)
        if len(clear := points[count_best(points, prior, loss) == 1]) >= 6:
            return clear[:6], prior, loss, order


@exercise.family("points on the walls", points=0.5)
def tied_points(rng):
    # Most cases have a tie that a division would spoil, so that such code fails on every draw and not just on some.
    spoiler = rng.choice([through_the_posterior, through_the_simplex, by_reordering], p=[0.35, 0.35, 0.3])
    while True:
        points, *task = exact_task(rng, 4)
        spoiled = spoiler(points, *task) != by_reordering(points, *task)
        if spoiled.any() or spoiler is by_reordering:
            most_tied_first = np.lexsort([-count_best(points, *task[:2]), ~spoiled])
            return points[most_tied_first[[0, 1, 2, 3, -2, -1]]], *task


def scaled_to_one(rows):
    sums = rows.sum(axis=1, keepdims=True)
    return rows / np.where(sums > 0, sums, 1)


def through_the_simplex(points, prior, loss, order):
    return by_reordering(scaled_to_one(points), prior, loss, order)


@exercise.mistake("The prior plays no part in your result. The points are likelihoods, and need their weights.")
def points_as_joint(points, prior, loss, order):
    return order[np.argmin(points @ loss[:, order], axis=1)]


@exercise.mistake("These are places in `order`. Look up which decisions stand in those places.")
def places_in_order(points, prior, loss, order):
    return np.argmin(points * prior @ loss[:, order], axis=1)


@exercise.mistake(
    "Your ties go to the lowest-numbered decision, as with a plain `argmin`. Follow `order`.",
    family="points on the walls",
)
def order_ignored(points, prior, loss, order):
    return np.argmin(points * prior @ loss, axis=1)


@exercise.mistake(
    "Your ties go to the decision listed last. A later decision should take over only if it is strictly better.",
    family="points on the walls",
)
def last_listed(points, prior, loss, order):
    return by_reordering(points, prior, loss, order[::-1])


@exercise.mistake(
    "At the origin you return decision 0. Every share is 0 there, so all the decisions tie, and `order` settles it.",
    family="points on the walls",
)
def origin_set_apart(points, prior, loss, order):
    return np.where(points.any(axis=1), by_reordering(points, prior, loss, order), 0)


# Which ties it spoils depends on the processor, so it is recognized only on one that rounds like that of the release.
@exercise.mistake(
    "Your decisions are best ones, but some ties go astray. A division, for one, can spoil a tie by rounding.",
    family="points on the walls",
    like=lambda points, prior, loss, order: AnyOptimal(bdt.optimal_decisions(points * prior, loss)),
)
def through_the_posterior(points, prior, loss, order):
    return by_reordering(scaled_to_one(points * prior), 1, loss, order)


# Exercise 4.5

exercise = chapter.construction(
    "bad_ties", points=3, shapes={"loss": (3, 2)}, conditions={"loss": [Condition("entries", low=0, high=100)]}
)


@exercise.numbers
def bad_ties_numbers(rng):
    while True:
        first, second = (np.diff([0, *np.sort(rng.choice(9, 2, replace=False)) + 1, 10]) for _ in range(2))
        # Segments that run parallel to a side or a median, or towards a corner, would share their walls with many.
        if len({0, *(first - second)}) == 4 and np.cross(first, second).all():
            return {"first": first / 10, "second": second / 10}


@exercise.answer
def wall_through_both(first, second):
    difference = np.rint(100 * np.cross(first, second)).astype(int)
    difference //= np.gcd.reduce(difference)
    return {"loss": np.maximum(np.column_stack([difference, -difference]), 0)}


@exercise.answer
def swapped_and_shifted(loss):
    return {"loss": loss[:, ::-1] + [[5], [0], [2.5]]}


@exercise.requires(
    "The two decisions must differ by at least 1 in some state.", mistake={"loss": [[1, 1], [2, 2], [3, 3]]}
)
def decisions_differ(loss):
    return np.abs(loss[:, 0] - loss[:, 1]).max() >= 1 - 1e-9


@exercise.requires(
    "Decision 0 must be a best decision at both `first` and `second`.",
    mistake=lambda loss: {"loss": np.add(loss, [3, 0])},
)
def best_at_the_ends(first, second, loss):
    return (np.array([first, second]) @ (loss[:, 0] - loss[:, 1])).max() <= 1e-6


@exercise.requires(
    "Decision 1 is not best at the midpoint. The difference of two partial risks is linear along the segment: "
    "if it is at most 0 at both ends and at least 0 in the middle, what can it be?",
    mistake=lambda loss: {"loss": np.add(loss, [0, 3])},
)
def rival_best_between(first, second, loss):
    return (first + second) / 2 @ (loss[:, 0] - loss[:, 1]) >= -1e-6


@exercise.working
def bad_ties_working(first, second, loss):
    difference, at_first, at_second = loss[:, 0] - loss[:, 1], first @ loss[:, 0], second @ loss[:, 0]
    return fill(
        r"""
        Write $v_k = W(k, 0) - W(k, 1)$. The equations are $<<first>> \cdot v = 0$ and $<<second>> \cdot v = 0$. Fix
        one entry of $v$, solve for the other two and clear the fractions, to get $v = <<difference>>$. In each state
        give the better decision the loss 0. Both decisions then have the partial risk <<at_first>> at `first`, and
        <<at_second>> at `second`.
        """,
        **locals(),
    )


chapter.worked(
    "bad_ties",
    minutes=20,
    idea=r"""
    The partial risk of decision 0 minus that of decision 1 is linear along the segment. It must be at most 0 at both
    ends, and at least 0 in the middle, where it is the average of its values at the ends. So it is 0 all along: the
    whole segment lies in the wall. With three states a wall is a line across the triangle, and has room for that.
    A tie at each end is one linear equation in the three differences between the columns of the loss.
    """,
)

# Exercise 4.6

exercise = chapter.function("holds_until")

exercise.self_check(
    "If the same decision is best at both ends, you should get 1. Otherwise it should tie with a rival at your t, "
    "and no decision should beat it there. The first rival to catch up need not be the runner-up at `start`, or "
    "the winner at `end`."
)

chapter.worked(
    "holds_until",
    minutes=25,
    idea=r"""
    Let $d$ be best at `start`, and call a rival's partial risk minus that of $d$ the *lead* of $d$ over it. Each lead
    is linear in $t$ and starts positive. If it is not negative at the end, that rival never overtakes. Otherwise it
    falls from $\ell_0 > 0$ to $\ell_1 < 0$, and is zero at $t = \ell_0 / (\ell_0 - \ell_1)$. The decision holds until
    the first such time. The rival that gets there first need not be the one that is best at `end`.
    """,
)


def excesses(start, end, loss):
    """How far each decision's partial risk lies above that of the one which is best at the start, at both ends."""
    before, after = start @ loss, end @ loss
    return before - before.min(), after - after[before.argmin()]


@exercise.answer
def nearest_wall(start, end, loss):
    at_start, at_end = start @ loss, end @ loss  # the partial risks
    d = np.argmin(at_start)
    t = 1.0
    for e in range(loss.shape[1]):
        first_lead, last_lead = at_start[e] - at_start[d], at_end[e] - at_end[d]
        if last_lead < 0:
            t = min(t, first_lead / (first_lead - last_lead))
    return t


@exercise.answer
def by_bisection(start, end, loss):
    before, after = (list(values) for values in (start @ loss, end @ loss))
    low, high, d = 0.0, 1.0, before.index(min(before))
    for _ in range(30):
        t = (low + high) / 2
        risks = [(1 - t) * a + t * b for a, b in zip(before, after, strict=True)]
        low, high = (t, high) if risks[d] <= min(risks) else (low, t)
    return low


@exercise.accept
def to_eight_places(start, end, loss):
    return Close(float(nearest_wall(start, end, loss)), rtol=0, atol=1e-8)


def journey(rng, rivals_ahead, decisions=5):
    """Two posteriors and a loss, with the first decision behind this many rivals by the end."""
    while True:
        states = int(rng.integers(3, 5))
        loss, beliefs = random_loss(rng, states, decisions), random_rows(rng, 4, states)
        for start, end in zip(beliefs, np.roll(beliefs, 1, axis=0), strict=True):
            before, after = excesses(start, end, loss)
            if np.sort(before)[1] > 0.05 and np.sum(after < -1e-9) in rivals_ahead:
                return start, end, loss


@exercise.family("at most one rival overtakes", points=2, cases=4)
def short_journey(rng):
    start, end, loss = journey(rng, [int(rng.random() < 0.7)])
    return start, start.copy() if rng.random() < 0.3 else end, loss


@exercise.family("several rivals overtake", points=2, cases=4)
def long_journey(rng):
    return journey(rng, range(5, 8), decisions=8)


@exercise.mistake(
    "Your t is close, but not close enough, as from a grid or from rounding. How does each partial risk depend on t?",
    like=lambda *case: Close(float(nearest_wall(*case)), atol=0.002),
)
def weights_on_a_grid(start, end, loss):
    return round(nearest_wall(start, end, loss), 5)


@exercise.mistake("Your result is 1 − t. The posterior is `start` at t = 0 and `end` at t = 1.")
def from_the_end(start, end, loss):
    return 1 - nearest_wall(start, end, loss)


@exercise.mistake("Where the two posteriors are the same, you return 0. The decision then holds for every weight.")
def no_way_to_go(start, end, loss):
    return nearest_wall(start, end, loss) * (start != end).any()


@exercise.mistake("Your t can exceed 1. The segment stops at `end`, even if the nearest wall lies beyond it.")
def past_the_end(start, end, loss):
    before, after = excesses(start, end, loss)
    closing = after < before
    return (before[closing] / (before - after)[closing]).min() if closing.any() else 1.0


@exercise.mistake(
    "This is the tie with the decision that is best at `end`. The segment may cross a third region on the way.",
    family="several rivals overtake",
)
def only_the_last_winner(start, end, loss):
    before, after = excesses(start, end, loss)
    e = after.argmin()
    return before[e] / (before[e] - after[e]) if after[e] < 0 else 1.0


@exercise.mistake(
    "Your t is sometimes too large. The first rival to catch up need not be second at `start`, nor best at `end`.",
    family="several rivals overtake",
)
def runner_up_or_last_winner(start, end, loss):
    before, after = excesses(start, end, loss)
    return nearest_wall(start, end, loss[:, [*before.argsort()[:2], after.argmin()]])


@exercise.mistake(
    "This is the last wall that the segment crosses. The decision stops being best at the first.",
    family="several rivals overtake",
)
def farthest_wall(start, end, loss):
    before, after = excesses(start, end, loss)
    return max(before[after < 0] / (before - after)[after < 0], default=1.0)


@exercise.mistake(
    "Your t is sometimes 0 or negative, though the decision leads at `start`. Neither the decision itself nor a rival "
    "that is falling further behind can overtake it.",
    like=lambda *case: Between(walls_behind(*case), max(walls_behind(*case), 0), slack=1e-5),
)
def walls_behind(start, end, loss):
    before, after = excesses(start, end, loss)
    moving = abs(before - after) > 1e-9
    return (before[moving] / (before - after)[moving]).min(initial=1.0)


# Exercise 4.7

HUMP = [SUMS_TO_ONE, Condition("entries", low=0.01), Condition("hump", low=0.01)]

exercise = chapter.construction(
    "striped",
    points=3,
    shapes={"sick": (5,), "healthy": (5,)},
    conditions={
        "sick": [*HUMP, Condition("largest", equals="sick_peak")],
        "healthy": [*HUMP, Condition("largest", equals="healthy_peak")],
    },
)


@exercise.numbers
def striped_numbers(rng):
    healthy = rng.integers(28, 41)
    return {"sick_peak": rng.integers(50, min(2.25 * healthy, 73)) / 100, "healthy_peak": healthy / 100}


def hump(peak, shoulder):
    tail = (1 - peak) / 2 - shoulder
    return np.array([tail, shoulder, peak, shoulder, tail])


@exercise.answer
def spike_and_shoulders(sick_peak, healthy_peak):
    sick = hump(sick_peak, (1 - sick_peak) / 4 + 0.005)
    return {"sick": sick, "healthy": hump(healthy_peak, min(healthy_peak - 0.01, (1 - healthy_peak) / 2 - sick[0]))}


@exercise.answer
def a_little_lopsided(healthy):
    return {"healthy": np.add(healthy, [-1e-5, 0, 0, 0, 1e-5])}


def leads(sick, healthy, decision):
    """Where the decision beats both of the others by 0.1."""
    risks = np.column_stack([sick, healthy]) / (sick + healthy)[:, None] @ [[10, 2, 0], [0, 5, 10]]
    return np.delete(risks, decision, axis=1).min(axis=1) - risks[:, decision] >= 0.1 - 1e-9


def one_broad_shoulder(sick_peak, healthy_peak):
    healthy = hump(healthy_peak, min(healthy_peak - 0.01, (1 - healthy_peak) / 2 - 0.02))
    tail = 0.66 * healthy[0]
    return {"sick": [tail, 0.99 - sick_peak - 3 * tail, sick_peak, tail + 0.01, tail], "healthy": healthy}


@exercise.requires(
    "At x = 0, 2 and 4, the weak medicine must be best, by at least 0.1 in partial risk. "
    "The ratio of the two lists has to lie between the walls there, and not too near either.",
    mistake=lambda sick_peak: {"sick": hump(sick_peak, (1 - sick_peak) / 2 - 0.01)},
)
def weak_at_the_peak_and_tails(sick, healthy):
    return leads(sick, healthy, 1)[::2].all()


@exercise.requires(
    "At x = 1 and x = 3, no medicine must be best, by at least 0.1 in partial risk. "
    "Only the ratio of the two lists matters, and it can zigzag if they take their big steps in different places.",
    mistake=one_broad_shoulder,
)
def none_on_the_shoulders(sick, healthy):
    return leads(sick, healthy, 0)[1::2].all()


@exercise.working
def striped_working(sick, healthy):
    ratios, posteriors = sick / healthy, sick / (sick + healthy)
    return fill(
        r"""
        For the sick, share what the peak leaves as evenly as the steps allow. For the healthy, keep the tails low and
        put the rest on the shoulders. The lists below have the ratios $<<ratios>>$, so the posteriors of sickness are
        $<<posteriors>>$. The partial risks are $10s$, $5 - 3s$ and $10 - 10s$, so a lead of 0.1 needs $s \le 4.9/13$
        for no medicine, and $5.1/13 \le s \le 0.7$ for the weak one.
        """,
        **locals(),
    )


chapter.worked(
    "striped",
    minutes=25,
    idea=r"""
    With equal priors the walls are at the ratios $5/8$ and $5/2$. So the ratio of `sick` to `healthy` must lie between
    them at $x = 0, 2, 4$, and below $5/8$ at $x = 1, 3$. Two humps can have a ratio that zigzags, if they take their
    big steps in different places. Give the healthy broad shoulders, and the sick a narrow spike.
    """,
)

# Exercise 4.8

exercise = chapter.function("worst_excess")

exercise.self_check(
    "If `low` equals `high`, you should get the excesses at that one point, of which the least is 0. With two or "
    "three states, compare with a search of all the corners. Does each of your numbers come from one point and "
    "one rival?"
)

chapter.worked(
    "worst_excess",
    minutes=30,
    idea=r"""
    The excess of $d$ at a point is the largest of the differences $S(\pi, d) - S(\pi, e)$, over all decisions $e$. So
    we want a maximum over points of a maximum over rivals, and two maxima can be taken in either order.

    Fix the rival first. The difference is then $u \cdot \pi$, a sum with one term for each state, and in a box each
    coordinate can be chosen by itself: high where $u_k$ is positive, and low elsewhere. So each rival needs just one
    corner.
    """,
)


def walls(prior, loss):
    """Indexed [d, e, k]."""
    return prior * (loss.T[:, None] - loss.T)


@exercise.answer
def wall_by_wall(low, high, prior, loss):
    decisions = range(loss.shape[1])
    worst = np.zeros(len(decisions))  # against itself, a decision has an excess of 0
    for d in decisions:
        for e in decisions:
            u = prior * (loss[:, d] - loss[:, e])
            corner = np.where(u > 0, high, low)
            worst[d] = max(worst[d], u @ corner)
    return worst


@exercise.answer
def from_the_centre(low, high, prior, loss):
    centre, radius = prior * (high + low) / 2, prior * (high - low) / 2
    return [max(centre @ (own - rival) + radius @ abs(own - rival) for rival in loss.T) for own in loss.T]


def box_task(rng, states, decisions):
    low = rng.integers(1, 50, size=states)
    high = low + rng.integers(1, 25, size=states)
    return low / 100, high / 100, random_distribution(rng, states), random_loss(rng, states, decisions)


@exercise.family("up to five states", points=0.5, cases=4)
def small_box(rng):
    return box_task(rng, *different_sizes(rng, 2))


@exercise.family("forty states", points=4.5, cases=2)
def large_box(rng):
    low, high, prior, loss = box_task(rng, 40, 4)
    return low, (3 * high - 2 * low).round(2), prior, loss - 100


@exercise.mistake(
    "These are the worst excesses at `low` and `high` alone. The worst corner is low in some states, high in others."
)
def two_corners(low, high, prior, loss):
    shares = np.array([low, high]) * prior @ loss
    return (shares - shares.min(axis=1, keepdims=True)).max(axis=0)


@exercise.mistake(
    "These compare the share of d at one point with the least share at another. Both must be at the same point."
)
def two_different_points(low, high, prior, loss):
    return high * prior @ loss - (low * prior @ loss).min()


@exercise.mistake("The prior plays no part in your result. The box holds likelihoods, which need their weights.")
def box_as_joint(low, high, prior, loss):
    return wall_by_wall(low, high, 1, loss)


@exercise.mistake("An excess is never negative: S* is the least share of all the decisions, d itself included.")
def itself_left_out(low, high, prior, loss):
    normals = walls(prior, loss)
    worst = np.maximum(normals * low, normals * high).sum(axis=2)
    np.fill_diagonal(worst, -np.inf)
    return worst.max(axis=1)


@exercise.mistake(
    "Some of your excesses are too small. They are the worst against one rival, but another does more harm elsewhere.",
    family="forty states",
)
def climbed_from_the_centre(low, high, prior, loss):
    worst = []
    for d, normals in enumerate(walls(prior, loss)):
        rivals, point = np.delete(normals, d, axis=0), (low + high) / 2
        for _ in range(4):
            point = np.where(rivals[np.argmax(rivals @ point)] > 0, high, low)
        worst.append(max(normals @ point))
    return worst


@exercise.mistake(
    "Your excesses let each state have its own best decision. The least share takes one decision for all the states."
)
def a_rival_for_each_state(low, high, prior, loss):
    return high * prior @ (loss - loss.min(axis=1, keepdims=True))


# Exercise 4.9

chapter.written(
    "impossible_guideline",
    model_answer=r"""
    **(a)** The guideline refers at $(1, 0, 0)$ and at $(0, 1, 0)$, but sends home at their midpoint
    $(\tfrac12, \tfrac12, 0)$. So its region for referring is not convex.

    **(b)** Put $u_k = W(k, \text{refer}) - W(k, \text{home})$, so that the partial risk of referring exceeds that
    of sending home by $f(s) = \sum_k u_k s_k$. If the guideline is optimal, $f \le 0$ wherever it refers and
    $f \ge 0$ wherever it sends home. The three points of (a) give $u_0 \le 0$, $u_1 \le 0$ and
    $u_0 + u_1 \ge 0$, so $u_0 = u_1 = 0$. It sends home at $(0, 0, 1)$, so $u_2 \ge 0$. It refers at
    $(0.7, 0, 0.3)$, so $0.3\, u_2 \le 0$. Hence $u_2 = 0$ too, and the two columns of the loss are equal.

    **(c)** The corollary is about one Bayes strategy, which breaks ties in a fixed order. Others need not have
    convex regions, and so (a) alone leaves open that the guideline is optimal thanks to ties. With equal columns,
    indeed, it is. Part (b) shows that this is the only way.
    """,
    rubric=[
        (1, "(a) Gives two posteriors that are referred, and one on the segment between them that is not."),
        (1, "(b) Uses the linearity of the difference of partial risks to show that it vanishes for both diseases."),
        (1, "(b) Shows that it vanishes for the healthy state too, or argues for all three states at once."),
        (1, "(c) Says that the corollary assumes a fixed tie rule, and that other optimal rules need not be convex."),
    ],
)

chapter.worked(
    "impossible_guideline",
    minutes=30,
    idea=r"""
    Draw the triangle: the guideline refers in two of its corners, and not between them. With two decisions, all that
    matters is the difference of their partial risks, a linear function with three coefficients. Each posterior at which
    you know the decision gives one inequality for them. Choose simple posteriors, until the inequalities leave no room.
    """,
)

# What the exercises lean on, when they are set without the chapter

WALL = "Two decisions have equal shares where ..."

chapter.leans_on("Chapter 4", "1: Here is the notation in brief ...")
chapter.leans_on("Definition 4.2", "Definition 4.1")
chapter.leans_on("Theorem 4.4", "Definition 4.2")
chapter.leans_on("Corollary 4.5", "Definition 4.2")
chapter.leans_on("wall", "Definition 4.1", WALL)
chapter.leans_on("cone_matrix", "Definition 4.1")
chapter.leans_on("pooling_proof", "Definition 4.1", "To pool two observations is to add their points.")
chapter.leans_on("cone_owner", "Definition 4.1")
chapter.leans_on("bad_ties", "Theorem 4.4", "The theorem says that *some* ... cannot form a convex set.")
chapter.leans_on("holds_until", "Corollary 4.5")
chapter.leans_on("striped", WALL, "Theorem 4.4", "As in Chapter 3, the **decision region** ... the shape of $X(d)$.")
chapter.leans_on("worst_excess", "Definition 4.1")
chapter.leans_on("impossible_guideline", "We are now on a ward ... 0.3 and 0.5.")
