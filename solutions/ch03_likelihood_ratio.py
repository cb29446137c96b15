"""Chapter 3: answers, cases, known mistakes, the rubric and worked solutions."""

import math
from itertools import combinations

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import Condition
from bdt_course.exercises.expected import Close, OneOf
from bdt_course.exercises.form import PROBABILITY, Form
from bdt_course.exercises.generators import random_distribution, random_rows
from bdt_course.exercises.worked import fill

chapter = Chapter("03_likelihood_ratio")

# Exercise 3.1

exercise = chapter.function("report", warm_up=True)

exercise.self_check(
    "A row that is likelier in state 0 should give more than 1. A zero in the first column gives exactly 0, and "
    "one in the second exactly `np.inf`."
)

chapter.worked(
    "report",
    minutes=5,
    idea=r"""
    Divide the column of state 0 by the column of state 1. In numpy a positive number divided by zero is `np.inf`, which
    is just what Definition 3.1 asks for.
    """,
)


@exercise.answer
def by_division(likelihood):
    with np.errstate(divide="ignore"):  # an infinite ratio is meant, so there is no need for a warning
        return likelihood[:, 0] / likelihood[:, 1]


@exercise.answer
def by_cases(likelihood):
    return [sick / healthy if healthy > 0 else math.inf for sick, healthy in likelihood]


@exercise.family("no likelihood is zero", points=0.5, cases=3)
def positive_table(rng):
    table = random_rows(rng, 2, rng.integers(3, 6)).T
    return (np.vstack([table, 1e-20 * table[0, ::-1]]) if len(table) > 3 else table,)


@exercise.family("some observations settle the matter", points=0.5, cases=3)
def table_with_zeros(rng):
    sick, healthy = random_rows(rng, 2, rng.integers(3, 5))
    return (rng.permutation(np.column_stack([[*sick, 0], [0, *healthy]])),)


@exercise.mistake("Your ratio is upside down. State 0 goes on top.")
def upside_down(likelihood):
    return by_division(likelihood[:, ::-1])


@exercise.mistake("This is the posterior under equal priors. Divide by p(x | 1) alone, not by the sum of the row.")
def share_of_the_row(likelihood):
    return likelihood[:, 0] / likelihood.sum(axis=1)


@exercise.mistake(
    "Where p(x | 1) = 0 you report 0, which says that state 0 is impossible. There it is certain.",
    family="some observations settle the matter",
)
def zero_for_infinity(likelihood):
    return [sick / healthy if healthy > 0 else 0.0 for sick, healthy in likelihood]


@exercise.mistake("A tiny p(x | 1) gets an infinite ratio, as if it were 0. Two tiny numbers have an ordinary ratio.")
def tiny_as_zero(likelihood):
    return [sick / healthy if healthy > 1e-12 else math.inf for sick, healthy in likelihood]


# Exercise 3.2

exercise = chapter.by_hand(
    "new_clinic",
    parts={"thresholds": 0.5, "posteriors": 0.5, "prevalence_for_strong": 2},
    forms={
        "thresholds": Form(low=0, rising=True),
        "posteriors": Form(low=0, high=1, rising=True),
        "prevalence_for_strong": PROBABILITY,
    },
)

exercise.self_check(
    thresholds=(
        "At each one, two neighbouring decisions should have equal partial risk. A higher prevalence would lower both."
    ),
    posteriors=(
        "They depend on the losses alone. At each one, work out all three partial risks: the least two should be equal."
    ),
    prevalence_for_strong=(
        "Update your prevalence by `ratio`. Do you arrive at the posterior where the strong medicine takes over?"
    ),
)

chapter.worked(
    "new_clinic",
    minutes=15,
    idea=r"""
    Work on the scale of the posterior odds, where the thresholds depend on the losses alone. Two neighbouring decisions
    tie when the odds equal what the stronger one adds for the healthy, divided by what it saves for the sick.
    Everything else follows from "posterior odds = ratio × prior odds".
    """,
)


@exercise.numbers
def clinic_numbers(rng):
    return {
        "prevalence": rng.choice([0.04, 0.05, 0.1, 0.2, 0.25, 0.4]),
        "loss_if_sick": [rng.integers(12, 21), rng.integers(2, 5), 0],
        "loss_if_healthy": [0, rng.integers(2, 5), rng.integers(9, 15)],
        "ratio": rng.integers(5, 16),
    }


def crossing_odds(loss_if_sick, loss_if_healthy):
    return -np.diff(loss_if_healthy) / np.diff(loss_if_sick)


def clinic_results(odds, prior_odds, ratio):
    return {
        "thresholds": odds / prior_odds,
        "posteriors": odds / (1 + odds),
        "prevalence_for_strong": odds[1] / (odds[1] + ratio),
    }


@exercise.answer
def by_odds(prevalence, loss_if_sick, loss_if_healthy, ratio):
    return clinic_results(crossing_odds(loss_if_sick, loss_if_healthy), prevalence / (1 - prevalence), ratio)


@exercise.answer
def by_library(prevalence, loss_if_sick, loss_if_healthy, ratio):
    prior = [prevalence, 1 - prevalence]
    thresholds, _ = bdt.ratio_thresholds(prior, [loss_if_sick, loss_if_healthy])
    posteriors = bdt.posterior([[threshold, 1] for threshold in thresholds], prior)
    return {
        "thresholds": thresholds,
        "posteriors": posteriors[:, 0],
        "prevalence_for_strong": bdt.posterior([1, ratio], posteriors[1])[0],
    }


@exercise.working
def clinic_working(prevalence, loss_if_sick, loss_if_healthy, ratio):
    sick_none, sick_weak, sick_strong = loss_if_sick
    well_none, well_weak, well_strong = loss_if_healthy
    healthy = 1 - prevalence
    odds = crossing_odds(loss_if_sick, loss_if_healthy)
    low_odds, high_odds = odds
    low_ratio, high_ratio = odds * healthy / prevalence
    low_posterior, high_posterior = odds / (1 + odds)
    prior_odds = high_odds / ratio
    needed = prior_odds / (1 + prior_odds)
    return fill(
        r"""
        The decision changes from no medicine to weak, and from weak to strong, at the posterior odds

        $$
        \frac{<<well_weak>> - <<well_none>>}{<<sick_none>> - <<sick_weak>>} = <<low_odds>>, \qquad
        \frac{<<well_strong>> - <<well_weak>>}{<<sick_weak>> - <<sick_strong>>} = <<high_odds>>.
        $$

        **The thresholds** on the ratio are these odds times $p_1 / p_0$:

        $$
        <<low_odds>> \cdot \frac{<<healthy>>}{<<prevalence>>} = <<low_ratio>>, \qquad
        <<high_odds>> \cdot \frac{<<healthy>>}{<<prevalence>>} = <<high_ratio>>.
        $$

        **The posteriors** are the same odds, turned into probabilities:

        $$
        \frac{<<low_odds>>}{1 + <<low_odds>>} = <<low_posterior>>, \qquad
        \frac{<<high_odds>>}{1 + <<high_odds>>} = <<high_posterior>>.
        $$

        **The prevalence.** The strong medicine needs posterior odds of at least <<high_odds>>. With a ratio of
        <<ratio>>, that takes prior odds of at least $<<high_odds>> / <<ratio>> = <<prior_odds>>$, which is a
        prevalence of $<<prior_odds>> / (1 + <<prior_odds>>) = <<needed>>$.
        """,
        **locals(),
    )


@exercise.mistake("Your thresholds are on the posterior odds. Those on the ratio depend on the prevalence too.")
def prior_left_out(prevalence, loss_if_sick, loss_if_healthy, ratio):
    return clinic_results(crossing_odds(loss_if_sick, loss_if_healthy), 1, ratio)


@exercise.mistake("The prior odds are upside down. The rarer the disease, the more evidence it takes to treat.")
def prior_inverted(prevalence, loss_if_sick, loss_if_healthy, ratio):
    return by_odds(1 - prevalence, loss_if_sick, loss_if_healthy, ratio)


@exercise.mistake("The prior odds are prevalence / (1 − prevalence), not the prevalence itself.")
def prevalence_as_odds(prevalence, loss_if_sick, loss_if_healthy, ratio):
    return clinic_results(crossing_odds(loss_if_sick, loss_if_healthy), prevalence, ratio)


@exercise.mistake("Your `posteriors` are odds. Odds of o are a probability of o / (1 + o).")
def odds_as_probabilities(prevalence, loss_if_sick, loss_if_healthy, ratio):
    right = by_odds(prevalence, loss_if_sick, loss_if_healthy, ratio)
    return right | {"posteriors": crossing_odds(loss_if_sick, loss_if_healthy)}


@exercise.mistake("Your last number is the prior odds. Turn them into a prevalence, which is a probability.")
def odds_as_prevalence(prevalence, loss_if_sick, loss_if_healthy, ratio):
    right = by_odds(prevalence, loss_if_sick, loss_if_healthy, ratio)
    return right | {"prevalence_for_strong": crossing_odds(loss_if_sick, loss_if_healthy)[1] / ratio}


@exercise.mistake("Your last number is where the weak medicine takes over. The strong one has the second threshold.")
def prevalence_for_weak(prevalence, loss_if_sick, loss_if_healthy, ratio):
    odds = crossing_odds(loss_if_sick, loss_if_healthy)[0]
    return by_odds(prevalence, loss_if_sick, loss_if_healthy, ratio) | {"prevalence_for_strong": odds / (odds + ratio)}


# Exercise 3.3

exercise = chapter.function("best_between", warm_up=True)

exercise.self_check(
    "The intervals should cover 0 to infinity, and neighbours should tie at the end that they share. Reordering "
    "the decisions should only reorder the rows. Can a later rival undo the bound from an earlier one? What does "
    "a parallel rival do?"
)

chapter.worked(
    "best_between",
    minutes=25,
    idea=r"""
    Decision $d$ is no worse than a rival $e$ where $\gamma\, [c_0(d) - c_0(e)] + [c_1(d) - c_1(e)] \le 0$. If the line
    of $d$ is the steeper one, this is an upper bound on $\gamma$, and if it is the flatter one, a lower bound. If the
    two are parallel, it holds everywhere or nowhere. Start from $[0, \infty]$ and let each rival tighten one end. If
    the ends cross, $d$ is never best.
    """,
)


def solve_inequalities(slopes, offsets):
    """The least and greatest z >= 0 with slope * z + offset <= 0 for every pair. If there is none, low > high."""
    low, high = 0.0, math.inf
    for slope, offset in zip(slopes, offsets, strict=True):
        if slope > 0:
            high = min(high, -offset / slope)
        elif slope < 0:
            low = max(low, -offset / slope)
        elif offset > 0:  # a level line that is above zero everywhere
            high = -math.inf
    return low, high


def interval_or_nan(low, high):
    return (low, high) if low < high else (math.nan, math.nan)


@exercise.answer
def rival_by_rival(prior, loss):
    slopes, intercepts = prior[0] * loss[0], prior[1] * loss[1]
    table = []
    for d in range(len(slopes)):
        # The line of d minus the line of each rival must be at most 0.
        low, high = solve_inequalities(slopes[d] - slopes, intercepts[d] - intercepts)
        table.append([low, high] if low < high else [np.nan, np.nan])
    return table


@exercise.answer
def along_the_envelope(prior, loss):
    slopes, offsets = prior[:, None] * loss
    table = np.full((len(slopes), 2), np.nan)
    d, start = int(np.argmin(offsets)), 0.0
    while d is not None:
        flatter = [((offsets[e] - offsets[d]) / (slopes[d] - a), e) for e, a in enumerate(slopes) if a < slopes[d]]
        end, successor = min(flatter, default=(math.inf, None))
        table[(slopes == slopes[d]) & (offsets == offsets[d])] = start, end
        d, start = successor, end
    return table


def useful_losses(rng, decisions):
    """Each step trades loss in state 0 for loss in state 1 at a worse rate, so every decision has an interval."""
    saved, added = np.sort(rng.integers(1, 5, size=(2, decisions - 1)), axis=1) + np.arange(decisions - 1)
    top, bottom = np.cumsum([0, *saved])[::-1], np.cumsum([0, *added])
    return 2.0 * np.array([top, bottom]) + rng.integers(0, 3, size=(2, 1))


def above_a_mixture(loss):
    """A decision that is never best, although neither of the first two beats it in both states."""
    return loss[:, :2].mean(axis=1) + 0.5


@exercise.family("every decision has its interval", points=0.5, cases=3)
def all_useful(rng):
    loss = useful_losses(rng, int(rng.integers(3, 5)))
    if rng.random() < 0.5:
        loss = np.column_stack([loss, loss[:, rng.integers(3)]])
    return random_distribution(rng, 2), rng.permutation(loss, axis=1)


@exercise.family("some decision is never best", points=0.5, cases=3)
def one_useless(rng):
    loss = useful_losses(rng, int(rng.integers(2, 4)))
    parallel, dearer_in_both = loss[:, rng.integers(2)] + [0, 1], loss[:, 0] + [2, 1]
    extra = rng.permutation([above_a_mixture(loss), parallel, dearer_in_both])[:2]
    return random_distribution(rng, 2), rng.permutation(np.column_stack([loss, *extra]), axis=1)


@exercise.mistake("These are intervals of the posterior odds. The slopes and the intercepts include the priors.")
def without_priors(prior, loss):
    return rival_by_rival([1, 1], loss)


@exercise.mistake("The priors are swapped. The slope of a line belongs to state 0, and its intercept to state 1.")
def priors_swapped(prior, loss):
    return rival_by_rival(prior[::-1], loss)


@exercise.mistake("These intervals are for p(x | 1) / p(x | 0). State 0 goes on top, so row 0 gives the slopes.")
def states_swapped(prior, loss):
    return rival_by_rival(prior[::-1], loss[::-1])


@exercise.mistake(
    "A decision that is never best got an interval. Look at its bounds: can any ratio satisfy both?",
    family="some decision is never best",
)
def never_empty(prior, loss):
    slopes, offsets = prior[:, None] * loss
    return [
        solve_inequalities((a - slopes)[slopes != a], (b - offsets)[slopes != a])
        for a, b in zip(slopes, offsets, strict=True)
    ]


@exercise.mistake(
    "A decision got an interval although a rival has the same slope and a lower line. It is beaten everywhere.",
    family="some decision is never best",
)
def parallels_skipped(prior, loss):
    return [interval_or_nan(*bounds) for bounds in never_empty(prior, loss)]


@exercise.mistake(
    "A decision that is dearer than another in both states got an interval. Their lines cross at a negative ratio, so "
    "it loses at every ratio from 0 up.",
    family="some decision is never best",
)
def negative_crossings_skipped(prior, loss):
    lines = (prior[:, None] * loss).T
    kept = [(line - lines)[(line <= lines).any(axis=1)] for line in lines]
    return [interval_or_nan(*solve_inequalities(*differences.T)) for differences in kept]


@exercise.mistake("Two decisions with the same losses got no interval. Ties count as best, so both have the same one.")
def twins_beat_each_other(prior, loss):
    twinned = (loss[:, :, None] == loss[:, None]).all(axis=0).sum(axis=0) > 1
    return np.where(twinned[:, None], np.nan, rival_by_rival(prior, loss))


# Exercise 3.4

proof = chapter.proof("order_proof", points=2)
proof.step(
    "A",
    r"$\gamma\, c_0(d) + c_1(d) \le \gamma\, c_0(e) + c_1(e)$.",
    r"$c_1(d) - c_1(e) \le \gamma\, [c_0(e) - c_0(d)]$.",
)
proof.step(
    "B",
    r"$\gamma'\, c_0(e) + c_1(e) \le \gamma'\, c_0(d) + c_1(d)$.",
    r"$c_1(e) - c_1(d) \le \gamma'\, [c_0(d) - c_0(e)]$.",
)
proof.step(
    "C",
    r"$(\gamma' - \gamma)\, [c_0(e) - c_0(d)] \le 0$.",
    r"$\gamma\, c_0(d) + \gamma'\, c_0(e) \le \gamma\, c_0(e) + \gamma'\, c_0(d)$.",
    needs="AB",
)
proof.step(
    "D",
    r"$c_0(e) \le c_0(d)$.",
    "The line of $d$ has at least the slope of the line of $e$.",
    needs="C",
)
proof.false_step(
    r"$\gamma'\, c_0(e) + c_1(e) \le \gamma\, c_0(d) + c_1(d)$.",
    r"$c_1(e) - c_1(d) \le \gamma\, c_0(d) - \gamma'\, c_0(e)$.",
    flaws=["this compares heights at different ratios, and the envelope can rise. The doctor's does."],
)
proof.false_step(
    "No line has a smaller slope than the line of $e$.",
    "No line has a smaller intercept than the line of $d$.",
    flaws=[
        "a best decision has the lowest line at that ratio, which need not be the line of least slope.",
        "the least intercept wins at a ratio of 0. At a ratio of 4 the weak medicine is best without it.",
    ],
)
proof.false_step(
    r"$c_1(e) \le c_1(d)$.",
    r"$(\gamma' - \gamma)\, [c_1(e) - c_1(d)] \le 0$.",
    flaws=["the intercepts go the other way: a decision that suits the sick better suits the healthy worse."],
)
proof.false_step(
    r"$\gamma'\, c_0(d) + c_1(d) \le \gamma'\, c_0(e) + c_1(e)$.",
    r"$c_1(e) - c_1(d) \le \gamma\, [c_0(d) - c_0(e)]$.",
    flaws=[
        "this says that d is as good as e at γ′, where it is e that is best.",
        "this says that e is as good as d at γ, where it is d that is best.",
    ],
)
proof.false_step(
    r"$(\gamma' - \gamma)\, [c_0(d) - c_0(e)] \le 0$.",
    r"$\gamma\, c_0(e) + \gamma'\, c_0(d) \le \gamma\, c_0(d) + \gamma'\, c_0(e)$.",
    flaws=["this would make the slope rise with the ratio. Along a lower envelope it falls."],
)

chapter.worked(
    "order_proof",
    minutes=10,
    idea=r"""
    Each decision wins at its own ratio, which gives two inequalities (<<A>> and <<B>>). We want to compare the slopes,
    so add the inequalities to get rid of the intercepts (<<C>>). Then remove two positive factors: the difference of
    the ratios (<<D>>), and lastly the prior.
    """,
)

# Exercise 3.5

exercise = chapter.construction(
    "new_medicine",
    points=3,
    shapes={"sick": (), "healthy": ()},
    conditions={"sick": [Condition("number", low=0, high=10)], "healthy": [Condition("number", low=0, high=10)]},
)


@exercise.numbers
def new_medicine_numbers(rng):
    while True:
        weak = rng.integers([3, 6], [9, 12]) / 2
        numbers = {"weak": weak, "extra": rng.integers(3, 16) / 10, "margin": rng.integers(1, 6) / 10}
        if through_the_handover(**numbers)["healthy"] >= 0.25:  # or a guess of 0 would pass
            return numbers


@exercise.answer
def through_the_handover(weak, extra, margin):
    # From this posterior on, the strong medicine beats the weak one by the margin or more.
    s = (10 - weak[1] + margin) / (10 + weak[0] - weak[1])
    sick = weak[0] + extra
    return {"sick": sick, "healthy": 10 - sick * s / (1 - s)}


@exercise.answer
def to_two_places(healthy):
    return {"healthy": round(healthy, 2)}


def least_lead(weak, sick, healthy):
    rivals = np.array([[10, 0], [0, 10], [sick, healthy]])
    # The gap is convex and piecewise linear in the posterior, so it is least at an end or where two rivals cross.
    gaps = [a - b for a, b in combinations(rivals, 2)]
    places = np.clip([0, 1, *(gap[1] / (gap[1] - gap[0]) for gap in gaps if gap[0] != gap[1])], 0, 1)
    beliefs = np.array([places, 1 - places])
    return (weak @ beliefs - (rivals @ beliefs).min(axis=0)).min()


@exercise.requires(
    "In one of the states, the new medicine must cost exactly `extra` more than the weak one.",
    mistake=lambda weak: {"sick": weak[0] - 1, "healthy": weak[1] - 1},
)
def worse_somewhere(sick, healthy, weak, extra):
    return abs([sick, healthy] - weak - extra).min() <= 0.010001


@exercise.requires(
    "At some posterior the weak medicine is still best, or within your `margin` of the best. Where the new medicine "
    "is worse than the weak one, another decision has to have taken over already.",
    mistake=lambda weak: {"healthy": weak[1]},
)
def weak_is_useless(sick, healthy, weak, margin):
    return least_lead(weak, sick, healthy) >= margin - 0.010001


@exercise.requires(
    "The weak medicine is never best, but it never comes within your `margin` of the best either. "
    "It comes closest at a kink of the lower envelope."
)
def weak_comes_close(sick, healthy, weak, margin):
    return least_lead(weak, sick, healthy) <= margin + 0.010001


@exercise.working
def new_medicine_working(weak, margin, sick, healthy):
    a, b = weak
    slope, start = 10 + a - b, 10 - b
    s = (start + margin) / slope
    strong = 10 * (1 - s)
    return fill(
        r"""
        Let the new medicine cost <<sick>> for the sick, and let $s$ be the posterior of sickness. The weak medicine
        has the partial risk $<<a>> s + <<b>> (1 - s)$, and the strong one $10 (1 - s)$. So the strong one leads by
        $<<slope>> s - <<start>>$, which reaches <<margin>> at $s = <<s>>$. Its partial risk there is <<strong>>.

        The new medicine must have the same there: $<<sick>> s + h (1 - s) = <<strong>>$ gives $h = <<healthy>>$ for
        the healthy. To the left of that kink the new medicine's lead only grows, and to the right the strong one's.
        """,
        **locals(),
    )


chapter.worked(
    "new_medicine",
    minutes=15,
    idea=r"""
    The weak medicine need not lose to the same rival everywhere. The strong one already beats it at high posteriors, so
    the new one may be worse for the sick, if it is much better for the healthy. The weak medicine then comes closest
    to the lower envelope at the kink where the strong one takes over from the new one.
    """,
)

# Exercise 3.6

exercise = chapter.function("when_to_act")

exercise.self_check(
    "Compare the two partial risks at a time inside your interval, and at one outside. They should tie at a "
    "finite end above 0. Adding a constant to a row of `loss` should change nothing. Can your code return early "
    "times, late times, all times and none?"
)

chapter.worked(
    "when_to_act",
    minutes=30,
    idea=r"""
    With $a$ and $b$ as in Section 3.4, decision 0 is strictly better where $p_0\, a\, \gamma(x) > p_1\, b$. If $a$ and
    $b$ do not have the same sign, this holds always or never. Otherwise there is a threshold $\theta$, and decision 0
    wants ratios above it if $a > 0$, and below it if $a < 0$.

    Now go back to the clock. The ratio is $\gamma(x) = (\lambda_0 / \lambda_1)\, e^{-(\lambda_0 - \lambda_1) x}$, so it
    passes $\theta$ just once, at a time that a logarithm gives. It falls if $\lambda_0 > \lambda_1$, and otherwise
    rises. The two directions together say whether decision 0 gets the early times or the late ones. Finally, the
    crossing may lie before time 0.
    """,
)


def nonnegative_part(low, high):
    return interval_or_nan(max(low, 0.0), high)


def acting_times(rates, gain, cost, keep=nonnegative_part):
    """Where gain * ratio(x) > cost."""
    if gain * cost <= 0:
        return keep(0.0, math.inf if gain > cost else 0.0)
    x = math.log(gain * rates[0] / (cost * rates[1])) / (rates[0] - rates[1])
    return keep(0.0, x) if (gain > 0) == (rates[0] > rates[1]) else keep(x, math.inf)


def stakes(prior, loss):
    return prior[0] * (loss[0, 1] - loss[0, 0]), prior[1] * (loss[1, 0] - loss[1, 1])


@exercise.answer
def by_threshold(rates, prior, loss):
    a, b = loss[0, 1] - loss[0, 0], loss[1, 0] - loss[1, 1]
    if a * b < 0:  # one decision is the better in both states
        return [0.0, np.inf] if a > 0 else [np.nan, np.nan]
    theta = prior[1] * b / (prior[0] * a)
    crossing = np.log(rates[0] / (rates[1] * theta)) / (rates[0] - rates[1])
    wants_large_ratios, ratio_falls = a > 0, rates[0] > rates[1]
    if wants_large_ratios == ratio_falls:  # decision 0 gets the early times, if there are any
        return [0.0, crossing] if crossing > 0 else [np.nan, np.nan]
    return [max(crossing, 0.0), np.inf]


@exercise.answer
def by_signs_at_the_ends(rates, prior, loss):
    terms = prior * rates * (loss[:, 1] - loss[:, 0])
    at_first, at_last = terms.sum() > 0, terms[np.argmin(rates)] > 0
    if at_first == at_last:
        return [0, np.inf] if at_first else [np.nan, np.nan]
    root = np.log(-terms[0] / terms[1]) / (rates[0] - rates[1])
    return [0, root] if at_first else [root, np.inf]


@exercise.accept
def to_eight_places(rates, prior, loss):
    return Close(np.array(by_threshold(rates, prior, loss)), rtol=0, atol=1e-8)


def lifetime_task(rng, signs, faster):
    """``signs`` says in which states decision 0 is the dearer one, and ``faster`` which state fails sooner."""
    while True:
        slow = rng.integers(1, 5) / 4
        rates = np.roll([slow + rng.integers(2, 9) / 4, slow], faster)
        first, prior = rng.integers(10, 16, size=2), np.array([0, 1]) + rng.integers(2, 9) / 10 * np.array([1, -1])
        loss = np.column_stack([first + signs * rng.integers(1, 10, size=2), first]).astype(float)
        terms = prior * rates * (loss[:, 1] - loss[:, 0])
        if abs(terms.sum()) > 0.05:
            return rates, prior.round(1), loss


@exercise.family("decision 0 suits state 0, which fails sooner", points=2)
def usual_lifetimes(rng):
    return lifetime_task(rng, np.array([-1, 1]), 0)


@exercise.family("any rates and any losses", points=2, cases=10)
def any_lifetimes(rng):
    signs = np.array([[-1, 1], [1, -1], [1, -1], [1, 1], [-1, -1]])[rng.integers(5)]
    rates, prior, loss = lifetime_task(rng, signs, rng.integers(2))
    return rates / rng.choice([1, 100_000]), prior, loss - 12


def early_only(low, high, horizon=1000):
    """The interval as it looks to a search that ends at the horizon."""
    return (math.nan, math.nan) if low > horizon else (low, math.inf if high > horizon else high)


@exercise.mistake(
    "Your ends are close, but not close enough, as from a grid or from rounding. At which time does the ratio equal "
    "the threshold?",
    like=lambda *case: OneOf([Close(np.array(ends(*case)), atol=0.002) for ends in (by_threshold, late_times_missed)]),
)
def times_on_a_grid(rates, prior, loss):
    return np.round(by_threshold(rates, prior, loss), 4)


@exercise.mistake(
    "Your results miss the crossings that come late. A lamp can last a very long time, so solve for the crossing.",
    family="any rates and any losses",
)
def late_times_missed(rates, prior, loss):
    return early_only(*by_threshold(rates, prior, loss))


@exercise.mistake(
    "Your ends are those for a ratio without the factor rates[0] / rates[1]. The densities differ at x = 0 too."
)
def constant_dropped(rates, prior, loss):
    return acting_times(rates, *np.divide(stakes(prior, loss), rates))


@exercise.mistake("The priors play no part in your threshold.")
def equal_priors(rates, prior, loss):
    return acting_times(rates, *stakes([1, 1], loss))


@exercise.mistake("The threshold is sometimes crossed only at a negative x. Keep the part of the interval with x >= 0.")
def negative_times(rates, prior, loss):
    return acting_times(rates, *stakes(prior, loss), keep=lambda low, high: (low, high))


@exercise.mistake(
    "Where decision 0 is better at all times, your interval starts before time 0.", family="any rates and any losses"
)
def negative_start(rates, prior, loss):
    return acting_times(rates, *stakes(prior, loss), keep=interval_or_nan)


@exercise.mistake(
    "Where the crossing comes before time 0 and decision 0 is never better, you still return an interval.",
    family="any rates and any losses",
)
def negative_end(rates, prior, loss):
    return acting_times(
        rates, *stakes(prior, loss), keep=lambda low, high: (low, high) if high < 0 else nonnegative_part(low, high)
    )


@exercise.mistake(
    "In your results, decision 0 always goes with large ratios. The losses set the direction: mind the sign when you "
    "divide.",
    family="any rates and any losses",
)
def direction_assumed(rates, prior, loss):
    gain, cost = stakes(prior, loss)
    return acting_times(rates, abs(gain), cost * np.sign(gain))


@exercise.mistake(
    "Your results have a threshold even where one decision is the better in both states. Look at the signs of the two "
    "differences.",
    family="any rates and any losses",
)
def threshold_assumed(rates, prior, loss):
    gain, cost = stakes(prior, loss)
    return acting_times(rates, gain, math.copysign(cost, gain))


@exercise.mistake(
    "Your results are on the wrong side of the crossing when state 0 has the smaller rate. The ratio then rises with "
    "time.",
    family="any rates and any losses",
)
def falling_ratio_assumed(rates, prior, loss):
    gain, cost = stakes(prior, loss)
    if gain * cost > 0 and rates[0] < rates[1]:
        gain, cost = -gain, -cost
    return acting_times(rates, gain, cost)


@exercise.mistake(
    "Your results always run from 0 to the crossing. Decision 0 may get the late times instead, or all, or none.",
    family="any rates and any losses",
)
def early_times_assumed(rates, prior, loss):
    gain, cost = stakes(prior, loss)
    with np.errstate(invalid="ignore"):
        return 0.0, np.log(gain * rates[0] / (cost * rates[1])) / (rates[0] - rates[1])


@exercise.mistake(
    "Where decision 0 is the better in both states, your result is that it is never better. There it always is.",
    family="any rates and any losses",
)
def no_threshold_means_never(rates, prior, loss):
    gain, cost = stakes(prior, loss)
    return acting_times(rates, gain, cost) if gain * cost > 0 else (math.nan, math.nan)


@exercise.mistake(
    "Where decision 0 is the worse in both states, your result is that it is always better. There it never is.",
    family="any rates and any losses",
)
def no_threshold_means_always(rates, prior, loss):
    gain, cost = stakes(prior, loss)
    return acting_times(rates, gain, cost) if gain * cost > 0 else (0.0, math.inf)


# Exercise 3.7

exercise = chapter.function("panel_log_ratio")

exercise.self_check(
    "Try one test by hand: in each state, in which two ways can the clerk come to write a 1? With `slip` = 0.5 "
    "the result should be 0, and with `slip` = 1 it should be as for the opposite record with no slips. Writing "
    "the panel out twice should double it."
)

chapter.worked(
    "panel_log_ratio",
    minutes=20,
    idea=r"""
    The observation is the record, so we need the record's likelihood. It says "positive" if the test was positive and
    was copied rightly, or was negative and was copied wrongly. For each test, select the probability of what was
    recorded, in each state. The records are independent given the state, so the logarithms of these probabilities add
    up to the log likelihood. Adding logarithms cannot underflow as the product would.

    Select first and take logarithms afterwards, so that the result that did *not* occur can never contribute
    $0 \cdot \log 0$. An impossible result makes one of the two sums $-\infty$. They are never both infinite, so their
    difference is right as it stands.
    """,
)


def observed_likelihoods(positive, results, slip):
    """The probability of what was recorded for test i, in state k, indexed [i, k]."""
    recorded_positive = positive * (1 - slip) + (1 - positive) * slip
    return np.where(results[:, None] == 1, recorded_positive, 1 - recorded_positive)


@exercise.answer
def by_adding_logs(positive, results, slip):
    with np.errstate(divide="ignore"):  # log 0 is -inf, as it should be
        logs = np.log(observed_likelihoods(positive, results, slip))
    return logs[:, 0].sum() - logs[:, 1].sum()


@exercise.answer
def one_test_at_a_time(positive, results, slip):
    total = 0.0
    for top, bottom in observed_likelihoods(positive, results, slip).tolist():
        if top == 0 or bottom == 0:
            return math.inf if top else -math.inf
        total += math.log(top / bottom)
    return total


def run_panel(rng, positive, slip):
    results = rng.random(len(positive)) < positive[:, rng.integers(2)]
    return positive, (results ^ (rng.random(len(positive)) < slip)).astype(int), float(slip)


@exercise.family("a few tests", points=1, cases=3)
def small_panel(rng):
    slip = (rng.integers(1, 20) + rng.choice([0, 70])) / 100
    return run_panel(rng, rng.integers(1, 20, size=(rng.integers(3, 6), 2)) / 20, slip)


@exercise.family("hundreds of tests", points=1, cases=2)
def large_panel(rng):
    positive = rng.permuted(rng.integers(1, 6, size=(400, 2)) + np.array([0, 994]), axis=1) / 1000
    return run_panel(rng, positive, rng.integers(1, 6) / 1000)


@exercise.family("some probabilities are 0 or 1", points=2, cases=6)
def conclusive_panel(rng):
    positive = rng.integers(1, 20, size=(4, 2)) / 20
    results, test, certain = rng.integers(2, size=4), rng.integers(4), rng.integers(2)
    positive[test, rng.integers(2)] = certain
    results[test] = certain if rng.random() < 0.25 else 1 - certain
    return positive, results, rng.choice([0, 0, 0.05])


@exercise.mistake("This is the ratio of the tests' own results. You see only the record, and the clerk may have erred.")
def clerk_trusted(positive, results, slip):
    return by_adding_logs(positive, results, 0)


@exercise.mistake("The clerk errs both ways. A test that was negative may also be recorded as positive.")
def only_positives_miscopied(positive, results, slip):
    return by_adding_logs(positive * (1 - slip), results, 0)


@exercise.mistake(
    "You apply the slips to the log ratio. They change the probability of each record, before any logarithm."
)
def log_ratio_shrunk(positive, results, slip):
    return (1 - 2 * slip) * by_adding_logs(positive, results, 0)


@exercise.mistake("This is the log ratio of the positive results alone. A negative result has a likelihood ratio too.")
def negatives_ignored(positive, results, slip):
    return by_adding_logs(positive[results == 1], results[results == 1], slip)


@exercise.mistake("The sign is wrong. State 0 goes on top.")
def sign_reversed(positive, results, slip):
    return -by_adding_logs(positive, results, slip)


@exercise.mistake("This logarithm is to base 10. Use the natural one, `np.log`.")
def base_ten(positive, results, slip):
    return by_adding_logs(positive, results, slip) / math.log(10)


@exercise.mistake(
    "Your result is not finite on a long panel, as when a product of many factors leaves the range of floating point. "
    "Take the logarithms first, and add them.",
    family="hundreds of tests",
)
def multiplied_first(positive, results, slip):
    top, bottom = observed_likelihoods(positive, results, slip).prod(axis=0)
    with np.errstate(all="ignore"):
        return np.log(top / bottom)


@exercise.mistake(
    "Your result is NaN where a probability is 0 or 1. In floating point, 0 times log 0 is NaN, so select the "
    "probability of what was recorded before you take its log.",
    family="some probabilities are 0 or 1",
)
def zero_times_infinity(positive, results, slip):
    positive = positive * (1 - slip) + (1 - positive) * slip
    with np.errstate(all="ignore"):
        top, bottom = (results[:, None] * np.log(positive) + (1 - results[:, None]) * np.log(1 - positive)).sum(axis=0)
        return top - bottom


@exercise.mistake(
    "A result that is impossible in state 0 makes the ratio 0, and its logarithm `-np.inf`.",
    family="some probabilities are 0 or 1",
)
def every_zero_favours_state_0(positive, results, slip):
    total = by_adding_logs(positive, results, slip)
    return math.inf if math.isinf(total) else total


@exercise.mistake(
    "A result that is impossible in state 1 makes the ratio infinite, and its logarithm `np.inf`.",
    family="some probabilities are 0 or 1",
)
def every_zero_favours_state_1(positive, results, slip):
    total = by_adding_logs(positive, results, slip)
    return -math.inf if math.isinf(total) else total


@exercise.mistake(
    "Your result is infinite although the clerk can slip. Then every record is possible in both states.",
    family="some probabilities are 0 or 1",
)
def zeros_outweigh_the_clerk(positive, results, slip):
    trusting = by_adding_logs(positive, results, 0)
    return trusting if math.isinf(trusting) else by_adding_logs(positive, results, slip)


# Exercise 3.8

exercise = chapter.function("implied_prior")

exercise.self_check(
    "At a prior inside your range, every one of the doctor's decisions should be best, and just outside it one "
    "should not. More observations can only narrow the range. Is every decision tried as a rival, even one that "
    "she never takes?"
)

chapter.worked(
    "implied_prior",
    minutes=30,
    idea=r"""
    Let $z = p_0 / p_1$ be the prior odds. Dividing the shares by $p_1$ shows that the doctor's decision $d = q(x)$ is
    no worse than a rival $e$ when

    $$
    z\, p(x \mid 0)\, [W(0, d) - W(0, e)] + p(x \mid 1)\, [W(1, d) - W(1, e)] \le 0.
    $$

    That is one linear inequality in $z$ for each observation and each rival, and a single prior has to satisfy them
    all. Solve them as in Exercise 3.3, and turn the two bounds into probabilities. Infinite odds are a probability of
    1.
    """,
)


def prior_odds_bounds(likelihood, loss, strategy):
    slopes, offsets = likelihood.T[:, :, None] * (loss[:, strategy, None] - loss[:, None, :])
    return solve_inequalities(slopes.ravel().tolist(), offsets.ravel().tolist())


def as_probabilities(odds):
    return [1 - 1 / (1 + value) for value in odds]


@exercise.answer
def by_inequalities(likelihood, loss, strategy):
    slopes, offsets = [], []
    for x, d in enumerate(strategy):
        for e in range(loss.shape[1]):
            slopes.append(likelihood[x, 0] * (loss[0, d] - loss[0, e]))
            offsets.append(likelihood[x, 1] * (loss[1, d] - loss[1, e]))
    low, high = solve_inequalities(slopes, offsets)
    if low >= high:
        return [np.nan, np.nan]
    return [1 - 1 / (1 + low), 1 - 1 / (1 + high)]  # z / (1 + z), in a form that also works for an infinite z


@exercise.answer
def by_intervals(likelihood, loss, strategy):
    odds = bdt.ratio_intervals([0.5, 0.5], loss)[strategy] / bdt.likelihood_ratio(likelihood)[:, None]
    return as_probabilities(interval_or_nan(odds[:, 0].max(), odds[:, 1].min()))


@exercise.accept
def priors_to_eight_places(likelihood, loss, strategy):
    return Close(np.array(by_inequalities(likelihood, loss, strategy)), rtol=0, atol=1e-8)


def observed_doctor(rng, slip):
    while True:
        likelihood, loss = random_rows(rng, 2, 4).T, useful_losses(rng, 3)
        loss = rng.permutation(np.column_stack([loss, above_a_mixture(loss)]) if rng.random() < 0.5 else loss, axis=1)
        odds = rng.choice([rng.uniform(0.2, 3), 0.02, 50], p=[0.65, 0.1, 0.25])
        strategy = np.argmin(likelihood * [odds, 1] @ loss, axis=1)
        if slip:
            strategy[rng.integers(4)] = rng.integers(3)
        low, high = prior_odds_bounds(likelihood, loss, strategy)
        if abs(np.diff(as_probabilities([low, high]))[0]) > 0.01:
            return likelihood, loss, strategy


@exercise.family("some prior explains the strategy", points=2, cases=4)
def consistent_doctor(rng):
    return observed_doctor(rng, slip=False)


@exercise.family("perhaps none does", points=2, cases=4)
def erratic_doctor(rng):
    return observed_doctor(rng, slip=True) if rng.random() < 0.6 else wasteful_doctor(rng)


def wasteful_doctor(rng):
    """At an observation that says nothing, she takes a decision that is dearer than another, and nowhere cheaper."""
    low, high = 0, 1
    while low == 0 or high == 1:  # At such a prior, a waste in the other state would not count.
        likelihood, loss, strategy = observed_doctor(rng, slip=False)
        low, high = by_inequalities(likelihood, loss, strategy)
    prior = (low + high) / 2
    dearer = loss[:, np.argmin([prior, 1 - prior] @ loss)] + rng.permutation([[0, 0.25], [0, 0.25], [0.25, 0.25]])[0]
    wasteful = np.append(strategy, loss.shape[1])
    return np.vstack([likelihood / 2, [0.5, 0.5]]), np.column_stack([loss, dearer]), wasteful


@exercise.mistake(
    "Your ends are close, but not close enough, as from a grid or from rounding. What does each of the doctor's "
    "decisions say about her prior odds?",
    like=lambda *case: Close(np.array(by_inequalities(*case)), atol=0.002),
)
def priors_on_a_grid(likelihood, loss, strategy):
    return np.round(by_inequalities(likelihood, loss, strategy), 5)


@exercise.mistake("These are bounds on the prior odds. Turn them into probabilities.")
def left_as_odds(likelihood, loss, strategy):
    return interval_or_nan(*prior_odds_bounds(likelihood, loss, strategy))


@exercise.mistake(
    "Your upper end is NaN where the odds have no upper limit, as from `inf / (1 + inf)`. Which probability is that?"
)
def infinite_odds_divided(likelihood, loss, strategy):
    return [odds / (1 + odds) for odds in left_as_odds(likelihood, loss, strategy)]


@exercise.mistake("This is the range of p(k = 1). The prior of state 0 was asked for.")
def other_state(likelihood, loss, strategy):
    return by_inequalities(likelihood[:, ::-1], loss[::-1], strategy)


@exercise.mistake("Your range holds the priors that explain some decision. One prior has to explain them all.")
def union_of_ranges(likelihood, loss, strategy):
    bounds = np.array([prior_odds_bounds(likelihood[[x]], loss, strategy[[x]]) for x in range(len(strategy))])
    return as_probabilities([bounds[:, 0].min(), bounds[:, 1].max()])


@exercise.mistake(
    "Your lower bound can exceed your upper bound. Then no prior explains the strategy.",
    family="perhaps none does",
)
def crossed_bounds(likelihood, loss, strategy):
    return as_probabilities(prior_odds_bounds(likelihood, loss, strategy))


def against(is_rival, likelihood, loss, strategy):
    differences = [row * (loss[:, d] - loss.T)[is_rival(d)] for row, d in zip(likelihood, strategy, strict=True)]
    return as_probabilities(interval_or_nan(*solve_inequalities(*np.vstack(differences).T)))


@exercise.mistake("Your range is too wide, as when each decision meets only its neighbours. Try every rival.")
def neighbours_only(likelihood, loss, strategy):
    places = loss[0].argsort(kind="stable").argsort()
    return against(lambda d: abs(places - places[d]) == 1, likelihood, loss, strategy)


@exercise.mistake(
    "Your results excuse a decision that ties with a rival in state 0 and loses to it in state 1. The lines are "
    "parallel, so they never cross.",
    family="perhaps none does",
)
def parallel_rivals_skipped(likelihood, loss, strategy):
    return against(lambda d: loss[0] != loss[0, d], likelihood, loss, strategy)


# Exercise 3.9

chapter.written(
    "nothing_less",
    model_answer=r"""
    **(a)** Let $\gamma$ be the common ratio. By Theorem 3.2, a decision $d$ that is best at $\gamma$ is a best
    decision for both $x$ and $x'$, so there is a Bayes strategy with $q(x) = q(x') = d$. That strategy never
    needs to tell $x$ from $x'$, so it can be carried out from the merged report, and has risk $R^*$.
    Nothing does better, since each strategy on the merged report is also a strategy on $X$.

    **(b)** Say $\gamma(x) < \gamma(x')$, and choose a finite $\theta$ strictly between them, so $\theta > 0$.
    Take equal priors and two decisions, with $W(0, 1) = 1$, $W(1, 0) = \theta$ and $W(0, 0) = W(1, 1) = 0$.
    By Corollary 3.4 the threshold is $\theta$: decision 1 is the only best one at $x$, and decision 0 is the
    only best one at $x'$, also if $\gamma(x') = \infty$. Both observations have positive probability, since both
    priors are positive. A strategy on the merged report takes the same decision at $x$ and $x'$, so at one of
    them its decision is not best. By the "only if" of Theorem 3.2 it is not a Bayes strategy, and its risk
    exceeds $R^*$. There are finitely many such strategies, so the least of their risks exceeds $R^*$ too.
    """,
    rubric=[
        (1, "(a) Shows that some Bayes strategy takes one decision at both observations, whatever the prior and loss."),
        (1, "(b) Gives a prior and a loss whose threshold lies strictly between the two ratios, for any two ratios."),
        (1, "(b) Shows that the best decisions at the two observations are unique and differ."),
        (1, "(b) Concludes that the risk is strictly higher, using that both observations have positive probability."),
    ],
)

chapter.worked(
    "nothing_less",
    minutes=25,
    idea=r"""
    Merging two observations leaves just the strategies that treat them alike. So the question is whether some Bayes
    strategy does. For (a), Theorem 3.2 supplies one. For (b) you may design the clinic, so use Corollary 3.4 to put its
    threshold between the two ratios.
    """,
)

# What the exercises lean on, when they are set without the chapter

DOCTOR = "Now stand in a clinic ..."
LINES = "In general, collect what the clinic knows ... has a smaller slope."
ODDS = "To see what a clinic does with this number ... times the prior odds*."

chapter.leans_on("Chapter 3", "1: Here is the notation in brief ...", "Definition 3.1")
chapter.leans_on("Definition 3.1", "Throughout this chapter there are two states ... nothing to find out.")
chapter.leans_on("Theorem 3.2", "Definition 3.1", LINES)
chapter.leans_on("Theorem 3.3", "Theorem 3.2")
chapter.leans_on("Corollary 3.4", "Theorem 3.2", "The best-known case has ... we allow any table.")
chapter.leans_on("report")
chapter.leans_on("new_clinic", ODDS, "Theorem 3.3", "The lowest height at each ratio traces ...")
chapter.leans_on("best_between", "Proof of Theorem 3.3")
chapter.leans_on("order_proof", DOCTOR, LINES)
chapter.leans_on("new_medicine", DOCTOR, "Theorem 3.3")
chapter.leans_on("when_to_act", "Corollary 3.4")
chapter.leans_on(
    "panel_log_ratio", "Now let $x = (x_0 ...", "Independent tests multiply their likelihoods ... decide from the sum."
)
chapter.leans_on("implied_prior", ODDS, "Theorem 3.2")
chapter.leans_on("nothing_less", "A laboratory reads X-rays ...", "Theorem 3.2")
