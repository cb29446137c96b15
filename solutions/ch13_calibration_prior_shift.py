"""Chapter 13: answers, cases, known mistakes, the rubric and worked solutions."""

import numpy as np
from scipy.optimize import brentq

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import Between, Close, OneOf
from bdt_course.exercises.form import PROBABILITY
from bdt_course.exercises.generators import different_sizes, random_distribution, random_joint, random_rows
from bdt_course.exercises.worked import fill

chapter = Chapter("13_calibration_prior_shift")

# Exercise 13.1

exercise = chapter.function("two_costs")


def three_risks(joint, forecast, loss, keys):
    """Of trusting the forecast, of the best use of `keys[x]`, and of the best use of x."""
    shares = joint @ loss
    trusting = shares[np.arange(len(joint)), (forecast @ loss).argmin(axis=1)].sum()
    pooled = {}
    for key, row in zip(keys, shares, strict=True):
        pooled[key] = pooled.get(key, 0) + row
    return trusting, sum(row.min() for row in pooled.values()), shares.min(axis=1).sum()


def costs_of_pooling(joint, forecast, loss, keys):
    trusting, recalibrated, least = three_risks(joint, forecast, loss, keys)
    return trusting - recalibrated, recalibrated - least


@exercise.answer
def from_the_shares(joint, forecast, loss):
    shares = joint @ loss
    decisions = (forecast @ loss).argmin(axis=1)  # Chosen by the reports, but charged under the joint.
    trusting = sum(shares[x, d] for x, d in enumerate(decisions))
    pooled = {}  # For each report, the shares of all the observations that get it, added up.
    for report, row in zip(forecast, shares, strict=True):
        pooled[tuple(report)] = pooled.get(tuple(report), 0) + row
    recalibrated = sum(row.min() for row in pooled.values())
    least = shares.min(axis=1).sum()
    return trusting - recalibrated, recalibrated - least


def by_dictionary(joint, forecast, loss):
    return costs_of_pooling(joint, forecast, loss, map(tuple, forecast))


@exercise.answer
def by_recalibrating(joint, forecast, loss):
    alike = (forecast[:, None] == forecast).all(axis=2)
    trusting, recalibrated, least = (
        np.sum(joint * loss.T[(beliefs @ loss).argmin(axis=1)]) for beliefs in (forecast, alike @ joint, joint)
    )
    return [trusting - recalibrated, recalibrated - least]


def forecasting_task(rng, reports, repeats, awkward):
    """Each state has a decision that suits it, one more is a compromise, and trusting never meets a tie."""
    states = 3 if awkward else int(rng.integers(2, 4))
    loss = rng.integers(10, 21, size=(states, states + 1)).astype(float)
    loss[np.arange(states), np.arange(states)] = rng.integers(0, 3, size=states)
    loss[:, -1] = rng.integers(5, 9, size=states)
    while True:
        rows = random_rows(rng, reports, states)
        if awkward:  # Two reports that are nearly equal, and agree in their first entry or their last.
            rows[-1] = rows[0] + np.roll([1e-7, -1e-7, 0], rng.integers(2))
            rows[-2] = rows[1][::-1]  # And two that hold the same numbers in another order.
        risks = np.sort(rows @ loss, axis=1)
        if (risks[:, 1] - risks[:, 0]).min() > 1e-3 and len(set(map(tuple, rows))) == reports:
            places = np.append(np.arange(reports), rng.integers(reports, size=repeats))
            forecast = rows[rng.permutation(places) if awkward else np.sort(places)]
            return random_joint(rng, len(forecast), states), forecast, loss


@exercise.family("equal reports are neighbours", points=1, cases=4)
def neighbouring_reports(rng):
    return forecasting_task(rng, 3, 3, awkward=False)


@exercise.family("equal reports lie anywhere, and others look alike", points=3, cases=6)
def scattered_reports(rng):
    return forecasting_task(rng, 4, 4, awkward=True)


@exercise.mistake("Your first cost uses the risk that the forecast promises. Charge its decisions under the joint.")
def promised_risk(joint, forecast, loss):
    _, recalibrated, least = three_risks(joint, forecast, loss, map(tuple, forecast))
    return joint.sum(axis=1) @ (forecast @ loss).min(axis=1) - recalibrated, recalibrated - least


@exercise.mistake("The two costs are swapped. The calibration cost comes first.")
def swapped(joint, forecast, loss):
    return by_dictionary(joint, forecast, loss)[::-1]


@exercise.mistake(
    "Your results are those of a recalibration that sees x. Observations that share a report must share a decision."
)
def never_pooled(joint, forecast, loss):
    trusting, _, least = three_risks(joint, forecast, loss, range(len(joint)))
    return trusting - least, 0.0


@exercise.mistake("Your results pool the observations that lead to the same decision. Pool by the report.")
def pooled_by_decision(joint, forecast, loss):
    return costs_of_pooling(joint, forecast, loss, (forecast @ loss).argmin(axis=1))


@exercise.mistake(
    "Your results pool reports that agree in their first entry. With three states, the rest may differ.",
    family="equal reports lie anywhere, and others look alike",
)
def pooled_by_first_entry(joint, forecast, loss):
    return costs_of_pooling(joint, forecast, loss, forecast[:, 0])


@exercise.mistake(
    "Your results pool reports that have the same top probability. Different rows can share it.",
    family="equal reports lie anywhere, and others look alike",
)
def pooled_by_top_entry(joint, forecast, loss):
    return costs_of_pooling(joint, forecast, loss, forecast.max(axis=1))


@exercise.mistake(
    "Your results pool reports that are only nearly equal. Compare the rows exactly, with no rounding or tolerance.",
    family="equal reports lie anywhere, and others look alike",
)
def pooled_after_rounding(joint, forecast, loss):
    return costs_of_pooling(joint, forecast, loss, map(tuple, forecast.round(2)))


@exercise.mistake(
    "Your results pool only neighbouring rows. Equal reports may lie anywhere in the table.",
    family="equal reports lie anywhere, and others look alike",
)
def pooled_if_adjacent(joint, forecast, loss):
    return costs_of_pooling(joint, forecast, loss, np.cumsum(np.r_[0, np.diff(forecast, axis=0).any(axis=1)]))


exercise.self_check(
    "Neither cost is negative, and together they are the risk of trusting less the Bayes risk. If all the reports "
    "differ, pooling costs nothing. If each report is the true posterior given that report, miscalibration costs "
    "nothing."
)

chapter.worked(
    "two_costs",
    minutes=25,
    idea=r"""
    We need three risks, and all come from the table of shares. Trusting takes, in each row, the share of the
    decision that the report favours. The Bayes risk $R^*$ takes the least share in each row. For $R^*_f$, first add
    up the rows that have the same report, since they must get the same decision, and then take the least of each
    sum.
    """,
)

# Exercise 13.2

exercise = chapter.function("binned_gap", warm_up=True)


def bin_numbers(reports, bins):
    return np.minimum((reports * bins).astype(int), bins - 1)


@exercise.answer
def bin_by_bin(reports, outcomes, bins):
    place = np.minimum(np.floor(reports * bins), bins - 1)  # The minimum puts a report of 1 in the last bin.
    total = 0
    for j in range(bins):
        inside = place == j
        if inside.any():
            total += inside.mean() * abs(reports[inside].mean() - outcomes[inside].mean())
    return total


@exercise.answer
def by_bincount(reports, outcomes, bins):
    return np.abs(np.bincount(bin_numbers(reports, bins), reports - outcomes)).sum() / len(reports)


@exercise.family("a few bins", points=0.5, cases=3)
def few_bins(rng):
    # Halfway between hundredths, so never on the edge of a bin.
    reports = (2 * rng.integers(0, 100, size=12) + 1) / 200
    return reports, (rng.random(12) < 0.25 + reports / 2).astype(int), int(rng.choice([2, 3, 7, 15]))


@exercise.family("empty bins, and reports of 0 and 1", points=0.5, cases=3)
def certain_reports(rng):
    # The reports of 1 share their bin with others that are often too low, so that the gaps there can cancel.
    reports = rng.permutation(np.r_[0, 0.045, 1, 1, (2 * rng.integers(80, 100, size=6) + 1) / 200])
    return reports, (rng.random(10) < np.where((reports == 0) | (reports == 1), 0.5, 0.85)).astype(int), 10


@exercise.mistake("Every bin has the same weight in your mean. Weight each by its fraction of the cases.")
def bins_alike(reports, outcomes, bins):
    place = bin_numbers(reports, bins)
    counts = np.bincount(place)
    return np.mean(np.abs(np.bincount(place, reports - outcomes))[counts > 0] / counts[counts > 0])


@exercise.mistake("Gaps above and below the diagonal cancel in your sum. Take the absolute value in each bin.")
def signed(reports, outcomes, bins):
    return np.mean(reports - outcomes)


@exercise.mistake("This is the error of one bin that holds all the cases. The gaps of different bins must not cancel.")
def one_bin(reports, outcomes, bins):
    return abs(signed(reports, outcomes, bins))


@exercise.mistake("This is the mean distance from each report to its own outcome. Average both within the bin first.")
def case_by_case(reports, outcomes, bins):
    return np.abs(reports - outcomes).mean()


@exercise.mistake("You used the centre of each bin. Use the mean of the reports that fall in it.")
def bin_centres(reports, outcomes, bins):
    return by_bincount((bin_numbers(reports, bins) + 0.5) / bins, outcomes, bins)


@exercise.mistake(
    "Reports of exactly 1 add nothing to your result. They belong to the last bin.",
    family="empty bins, and reports of 0 and 1",
)
def ones_dropped(reports, outcomes, bins):
    return by_bincount(reports, np.where(reports == 1, 1, outcomes), bins)


@exercise.mistake(
    "Reports of exactly 1 got a bin of their own. They belong to the last one, with the reports just below 1.",
    family="empty bins, and reports of 0 and 1",
)
def ones_apart(reports, outcomes, bins):
    return np.abs(np.bincount((reports * bins).astype(int), reports - outcomes)).sum() / len(reports)


@exercise.mistake(
    "Reports of exactly 0 add nothing to your result. They belong to the first bin.",
    family="empty bins, and reports of 0 and 1",
)
def zeros_dropped(reports, outcomes, bins):
    return by_bincount(reports, np.where(reports == 0, 0, outcomes), bins)


@exercise.mistake("Your bins run from the least report to the greatest. They must run from 0 to 1.")
def bins_span_the_reports(reports, outcomes, bins):
    return np.abs(np.histogram(reports, bins, weights=reports - outcomes)[0]).sum() / len(reports)


exercise.self_check(
    "With one bin you should get the distance between the mean report and the frequency of the event. Is a report "
    "of 1 counted? Does a bin with twice the cases count twice as much, and can two bins cancel?"
)

chapter.worked(
    "binned_gap",
    minutes=15,
    idea=r"""
    Multiplying a report by the number of bins, and rounding down, gives its bin. In each bin that is not empty,
    average first and take the absolute difference afterwards. Weight that by the bin's fraction of the cases.
    """,
)

# Exercise 13.3

proof = chapter.proof("jensen_proof", points=2)
proof.step(
    "A",
    r"$G = -2\, \mathbb{E}[\log U]$.",
    r"$G$ is the mean of $\log (1 / U^2)$.",
)
proof.step(
    "B",
    r"$\mathbb{E}[\log U] \le \log \mathbb{E}[U]$.",
    r"The mean of $-\log U$ is at least $-\log \mathbb{E}[U]$.",
)
proof.step(
    "C",
    r"$\mathbb{E}[U] = \sum_k \sqrt{p_k v_k}$.",
    "The mean of $U$ is the sum of the geometric means of $p_k$ and $v_k$.",
)
proof.step(
    "D",
    r"$G \ge -2 \log \sum_k \sqrt{p_k v_k}$.",
    r"$\log \sum_k \sqrt{p_k v_k} \ge -G / 2$.",
    needs="ABC",
)
proof.step(
    "E",
    r"$\sum_k (\sqrt{p_k} - \sqrt{v_k})^2 = 2 - 2 \sum_k \sqrt{p_k v_k}$.",
    r"$\sum_k \sqrt{p_k v_k} + \tfrac12 \sum_k (\sqrt{p_k} - \sqrt{v_k})^2 = 1$.",
)
# Each false step has the look of a sound one, and several of them fit together.
proof.false_step(
    r"$G = -4\, \mathbb{E}[\log U]$.",
    r"$G$ is the mean of $\log (U^2)$.",
    flaws=[
        "the two scores differ by minus the logarithm of U², so this is twice too much.",
        "the log score is minus a logarithm, so the sign is wrong.",
    ],
)
proof.false_step(
    r"$\log \mathbb{E}[U] \le \mathbb{E}[\log U]$.",
    r"The mean of $\log U$ is at least $\log \mathbb{E}[U]$.",
    flaws=["this is Jensen's inequality backwards. The logarithm is concave, so its mean is the smaller."],
)
proof.false_step(
    r"$\mathbb{E}[U] = \sqrt{\sum_k p_k v_k}$.",
    "The mean of $U$ is the square root of the mean of $v_k / p_k$.",
    flaws=[
        "try p = v = (1/2, 1/2), for which U is always 1.",
        "a square root cannot be taken outside a mean. It is U² that has mean 1.",
    ],
)
proof.false_step(
    r"$G \ge -4 \log \sum_k \sqrt{p_k v_k}$.",
    r"$\log \sqrt{\sum_k p_k v_k} \ge -G / 2$.",
    flaws=[
        "let v = (1/2, 1/2), and p be nearly (1, 0). Then G is nearly log 2, and the right side nearly twice that.",
        "try p = v = (1/2, 1/2). Then G is 0, and the left side is negative.",
    ],
)
proof.false_step(
    r"$\sum_k (\sqrt{p_k} - \sqrt{v_k})^2 = 4 - 4 \sum_k \sqrt{p_k v_k}$.",
    r"$\sum_k \sqrt{p_k v_k} + \sum_k (\sqrt{p_k} - \sqrt{v_k})^2 = 1$.",
    flaws=["multiply out the squares, and use that p and v each sum to 1. This is out by a factor of 2."],
)

chapter.worked(
    "jensen_proof",
    minutes=12,
    idea=r"""
    The excess score is the mean of a logarithm (<<A>>). Jensen's inequality moves the logarithm outside (<<B>>), where
    it meets a mean that we can work out (<<C>>). That gives <<D>>, and $\log u \le u - 1$ turns the bound into $2 - 2
    \sum_k \sqrt{p_k v_k}$. This is the sum of squares, multiplied out (<<E>>).
    """,
)

# Exercise 13.4

exercise = chapter.function("best_report")


def log_odds(probability):
    with np.errstate(divide="ignore"):
        return np.log(probability) - np.log(1 - probability)


@exercise.answer
def by_calculus(belief, power, stake):
    lean = np.log(stake * belief / (1 - belief))
    if power <= 1:  # The expected score is concave, so it is least at an end.
        return np.inf if lean > 0 else -np.inf
    return lean / (power - 1)


@exercise.answer
def from_the_two_weights(belief, power, stake):
    if power <= 1:
        return log_odds(float(stake * belief > 1 - belief))
    return np.log((stake * belief) ** (1 / (power - 1))) - np.log((1 - belief) ** (1 / (power - 1)))


@exercise.accept
def to_a_thousandth(belief, power, stake):
    return Close(by_calculus(belief, power, stake), atol=1e-3)


def some_entry(rng, powers):
    """Half have a power just above 1, and a best report too near certainty for any search to find."""
    least, most = 0.01, rng.choice([0.3, 3])  # How far the belief and the stake lean from a tie.
    if rng.random() < 0.5:
        powers, least, most = [1.02, 1.03, 1.04], 1.5, 6
    while True:
        belief, stake = float(rng.integers(5, rng.choice([30, 96]))) / 100, float(rng.integers(2, 10))
        if least < abs(log_odds(belief) + np.log(stake)) < most:
            return belief, float(rng.choice(powers)), stake


@exercise.family("powers above 1", points=1, cases=5)
def convex_scores(rng):
    return some_entry(rng, [1.5, 2, 2.5, 3, 5])


@exercise.family("powers on both sides of 1", points=2, cases=8)
def either_shape(rng):
    return some_entry(rng, [0.25, 0.5, 0.9, 1, 1])


@exercise.mistake("You report the belief itself. That is best only if the score is proper, and these are not.")
def always_honest(belief, power, stake):
    return log_odds(belief)


@exercise.mistake("This is best when both outcomes are charged alike. The stake weighs on one of them.")
def stake_ignored(belief, power, stake):
    return by_calculus(belief, power, 1)


@exercise.mistake("This is best if the stake is charged when the event does not happen. It is charged when it does.")
def stake_misplaced(belief, power, stake):
    return by_calculus(belief, power, 1 / stake)


@exercise.mistake("Your stake moves the log odds by the same amount at every power. Solve again, with the stake in.")
def stake_outside_the_root(belief, power, stake):
    return by_calculus(belief, power, 1) + np.log(stake) if power > 1 else by_calculus(belief, power, stake)


@exercise.mistake(
    "Where certainty is best, your choice is the one for a stake of 1. Compare the two expected scores.",
    family="powers on both sides of 1",
)
def stake_ignored_at_the_ends(belief, power, stake):
    return by_calculus(belief, power, stake if power > 1 else 1)


@exercise.mistake(
    "Where certainty is best, you always claim that the event will happen. It may be cheaper to deny it.",
    family="powers on both sides of 1",
)
def always_yes(belief, power, stake):
    return by_calculus(belief, power, stake) if power > 1 else np.inf


@exercise.mistake(
    "Where certainty is best, you deny the event in some close cases in which it is cheaper to claim it. A wrong "
    "claim is paid for only if the event does not happen.",
    family="powers on both sides of 1",
)
def claim_always_charged(belief, power, stake):
    return by_calculus(belief, power, stake if power > 1 else stake * (1 - belief) - 1e-9)


@exercise.mistake("This is the best report itself. Return its log odds.")
def report_itself(belief, power, stake):
    return (1 + np.tanh(by_calculus(belief, power, stake) / 2)) / 2


def fairly_sure(belief, power, stake):
    best = by_calculus(belief, power, stake)
    # A report that is not rounded to 1 has log odds below 37.
    return OneOf([Between(*sorted(np.sign(best) * np.array([6, 37]))), Close(np.sign(best) * np.inf)])


@exercise.mistake(
    "For powers just above 1 your reports lean the right way, but their log odds are off. The best report is not "
    "quite certain, yet too near it for a search, or for s in floating point. Find a formula for the log odds.",
    like=fairly_sure,
)
def searched_for(belief, power, stake):
    return log_odds(report_itself(belief, power, stake).round(5))


@exercise.mistake("Your reports would be best if the power were greater by 1. Check your derivative.")
def power_not_lowered(belief, power, stake):
    return by_calculus(belief, power + 1 if power > 1 else power, stake)


@exercise.mistake("Your log odds have the wrong sign. They are those of the event not happening.")
def outcomes_swapped(belief, power, stake):
    return -by_calculus(belief, power, stake)


@exercise.mistake(
    "For a power below 1 your report has the greatest expected score. A zero of the derivative need not be a minimum.",
    family="powers on both sides of 1",
)
def stationary_point(belief, power, stake):
    return (log_odds(belief) + np.log(stake)) / (power - 1) if power != 1 else by_calculus(belief, power, stake)


exercise.self_check(
    "With `power` = 2 and `stake` = 1, honesty is best. A higher stake should never lower the report. Plot the "
    "expected score against s, for a power above 1 and one below, and see whether your report is its lowest "
    "point."
)

chapter.worked(
    "best_report",
    minutes=20,
    idea=r"""
    With the belief $p$, the expected score is $c\,p\,(1 - s)^r + (1 - p)\,s^r$. For $r > 1$ it is convex, and its
    derivative is zero where $\bigl(s/(1 - s)\bigr)^{r - 1} = c\,p/(1 - p)$. So the best report has the log odds of the
    belief, plus $\log c$, all divided by $r - 1$. The stake shifts the report, and the power stretches it: entrants
    exaggerate for $r < 2$, and are timid for $r > 2$. Everyone is honest only if $c = 1$ and $r = 2$.

    For $r \le 1$ the expected score is concave, so its least value is at an end. It is $c\,p$ at $s = 0$ and $1 - p$
    at $s = 1$, and the entrant claims whichever certainty is cheaper.
    """,
)

# Exercise 13.5

exercise = chapter.construction(
    "better_score_worse_choice",
    points=3,
    shapes={"first": ("m", 2), "second": ("n", 2)},
    conditions={
        "first": [NO_NEGATIVES, SUMS_TO_ONE],
        "second": [NO_NEGATIVES, SUMS_TO_ONE, Condition("state 0", equals="first")],
    },
)


@exercise.numbers
def better_score_worse_choice_numbers(rng):
    lower = rng.integers(8, 39)
    return {"errors": [(lower + rng.integers(2, 11)) / 100, lower / 100]}


def steady(error):
    return np.array([[1 - error, error], [error, 1 - error]]) / 2


@exercise.answer
def sure_or_lost(errors):
    higher, lower = errors
    return {"first": [[0.5 - higher, 0], [higher, higher], [0, 0.5 - higher]], "second": steady(lower)}


@exercise.answer
def with_an_empty_group(first, second):
    return {"first": [*first[::-1], [0, 0]], "second": [*second / 2, *second / 2]}


def expected_brier(table):
    table = table[table.sum(axis=1) > 0]
    return np.sum(table.prod(axis=1) / table.sum(axis=1))


@exercise.requires(
    "The two probabilities of error must be your `errors`, in order. A row (u, w) adds min(u, w) to the error.",
    mistake=lambda first, second: {"first": second, "second": first},
)
def has_the_errors(first, second, errors):
    return abs([first.min(axis=1).sum(), second.min(axis=1).sum()] - errors).max() <= 1e-5


@exercise.requires(
    "The first forecaster's Brier score must be lower by at least 0.01. A row (u, w) adds uw / (u + w) to it. "
    "Which reports add much to the error and, by comparison, little to the score?",
    mistake=lambda errors: {"first": steady(errors[0])},
)
def scores_better(first, second):
    return expected_brier(first) <= expected_brier(second) - 0.01 + 1e-9


@exercise.working
def better_score_worse_choice_working(errors):
    higher, lower = errors
    lost, report, sharp, blunt = 2 * higher, 1 - lower, higher / 2, lower * (1 - lower)
    return fill(
        r"""
        Below, she knows nothing of a fraction <<lost>> of the patients and is certain of the rest, for an error of
        <<higher>> and a score of <<sharp>>. The second always says <<report>> or <<lower>>, for an error of <<lower>>
        and a score of $<<report>> \cdot <<lower>> = <<blunt>>$.
        """,
        **locals(),
    )


chapter.worked(
    "better_score_worse_choice",
    minutes=20,
    idea=r"""
    A calibrated report $s$ adds $s(1 - s)$ to the Brier score, and $\min(s, 1 - s)$ to the error. The error is
    twice the score at $s = 1/2$, and hardly more than the score near the ends. So let the first forecaster make all
    her errors at $1/2$.
    """,
)

# Exercise 13.6

exercise = chapter.function("under_new_prior", warm_up=True)


def normalized(weights):
    return weights / weights.sum(axis=1, keepdims=True)


@exercise.answer
def by_reweighting(forecast, old_prior, new_prior):
    weights = forecast * new_prior / old_prior  # Each column is rescaled by its own state's ratio.
    return weights / weights.sum(axis=1, keepdims=True)


@exercise.answer
def by_bayes_theorem(forecast, old_prior, new_prior):
    likelihood = forecast / old_prior
    return likelihood * new_prior / (likelihood @ new_prior)[:, None]


@exercise.family("any two priors", points=0.5, cases=3)
def any_priors(rng):
    cases, states = different_sizes(rng, 2)
    return random_rows(rng, cases, states), *random_rows(rng, 2, states)


@exercise.family("balanced training data", points=0.5, cases=3)
def balanced(rng):
    states = int(rng.choice([2, 4, 5]))
    return random_rows(rng, 3, states), np.full(states, 1 / states), random_distribution(rng, states)


@exercise.mistake("The old prior is still in your result. Divide it out: if the priors are equal, nothing may change.")
def old_prior_kept(forecast, old_prior, new_prior):
    return normalized(forecast * new_prior)


@exercise.mistake("The ratio of the priors is upside down. A state that has become commoner must gain.")
def ratio_inverted(forecast, old_prior, new_prior):
    return normalized(forecast * old_prior / new_prior)


@exercise.mistake("Your rows do not sum to 1. The evidence p(x) changes with the prior, so normalize again.")
def not_normalized(forecast, old_prior, new_prior):
    return forecast * new_prior / old_prior


exercise.self_check(
    "Each row should sum to 1. Equal priors should change nothing, and a row equal to `old_prior` should become "
    "`new_prior`."
)

chapter.worked(
    "under_new_prior",
    minutes=5,
    idea=r"""
    This is Theorem 13.7. Divide out the old prior, multiply in the new one, and make each row sum to 1 again.
    """,
)

# Exercise 13.7

exercise = chapter.by_hand(
    "new_clinic",
    parts={"threshold": 1.5, "rates": 1, "prevalence": 0.5},
    forms={"threshold": PROBABILITY, "rates": PROBABILITY, "prevalence": PROBABILITY},
)


@exercise.numbers
def clinic_numbers(rng):
    old_prior = rng.choice([0.25, 0.3, 0.4, 0.6])
    reports = [rng.integers(1, 5) / 20, rng.integers(14, 19) / 20]
    prevalence = rng.uniform(0.15, 0.5)
    return {
        "old_prior": old_prior,
        "new_prior": rng.choice([0.05, 0.08, 0.1, 0.12, 0.15]),
        "miss": rng.integers(3, 10),
        "reports": reports,
        "flagged": round(np.dot(rates_of_the_higher(old_prior, reports), [prevalence, 1 - prevalence]), 2),
    }


def odds(probability):
    return probability / (1 - probability)


def chance(ratio):
    return ratio / (1 + ratio)


def rates_of_the_higher(old_prior, reports):
    low, high = reports
    often = (old_prior - low) / (high - low)
    return [often * high / old_prior, often * (1 - high) / (1 - old_prior)]


def with_prevalence(rates, flagged):
    return {"rates": rates, "prevalence": (flagged - rates[1]) / (rates[0] - rates[1])}


@exercise.answer
def by_odds(old_prior, new_prior, miss, reports, flagged):
    threshold = chance(odds(old_prior) / odds(new_prior) / miss)
    return {"threshold": threshold} | with_prevalence(rates_of_the_higher(old_prior, reports), flagged)


@exercise.answer
def by_library(old_prior, new_prior, miss, reports, flagged):
    old, new = [old_prior, 1 - old_prior], [new_prior, 1 - new_prior]
    forecast = np.column_stack([reports, np.subtract(1, reports)])
    likelihood = forecast * np.linalg.solve(forecast.T, old)[:, None] / old
    return {
        "threshold": bdt.shift_prior([1 / (1 + miss), miss / (1 + miss)], new, old)[0],
        "rates": likelihood[1],
        "prevalence": np.linalg.solve(likelihood, [1 - flagged, flagged])[0],
    }


@exercise.mistake("Your threshold would be right for a program trained on equal priors. This one was not.")
def both_priors(**numbers):
    return by_odds(**numbers) | {"threshold": chance(1 / odds(numbers["new_prior"]) / numbers["miss"])}


@exercise.mistake("Your threshold is what scaling the odds by the ratio of the priors gives. Use the prior odds.")
def ratio_of_priors(**numbers):
    return by_odds(**numbers) | {"threshold": chance(numbers["old_prior"] / numbers["new_prior"] / numbers["miss"])}


@exercise.mistake("Your threshold is what taking `new_prior` for its own odds gives. It is not so small as that.")
def small_prior_as_odds(**numbers):
    return by_odds(**numbers | {"new_prior": chance(numbers["new_prior"])})


@exercise.mistake("Your threshold is the true one, times the ratio of the priors. A new prior scales the odds instead.")
def probability_scaled(**numbers):
    return by_odds(**numbers) | {"threshold": numbers["old_prior"] / numbers["new_prior"] / (1 + numbers["miss"])}


@exercise.mistake("Your threshold is the one for the true posterior. Find the report that is corrected to it.")
def threshold_unmoved(**numbers):
    return by_odds(**numbers) | {"threshold": 1 / (1 + numbers["miss"])}


@exercise.mistake(
    "Your threshold is the true one, corrected as if it were a report. Go the other way: which report is corrected "
    "to it?"
)
def threshold_corrected(**numbers):
    factor = odds(numbers["new_prior"]) / odds(numbers["old_prior"])
    return by_odds(**numbers) | {"threshold": chance(factor / numbers["miss"])}


@exercise.mistake(
    "Your rates are the probabilities of the states, given the report. You need them the other way round."
)
def posteriors_for_rates(**numbers):
    high = numbers["reports"][1]
    return by_odds(**numbers) | with_prevalence([high, 1 - high], numbers["flagged"])


@exercise.mistake("Your rates are the two reports, which are posteriors. You are asked for likelihoods.")
def reports_for_rates(**numbers):
    return by_odds(**numbers) | {"rates": numbers["reports"][::-1]}


@exercise.mistake("Your prevalence is what taking the two reports for the rates gives. Use the likelihoods.")
def prevalence_from_the_reports(**numbers):
    wrong = with_prevalence(numbers["reports"][::-1], numbers["flagged"])
    return by_odds(**numbers) | {"prevalence": wrong["prevalence"]}


@exercise.mistake("Your prevalence is the fraction flagged, which includes false alarms and leaves out misses.")
def flags_counted(**numbers):
    return by_odds(**numbers) | {"prevalence": numbers["flagged"]}


@exercise.mistake("Your prevalence is the mean report. The program is not calibrated at its new clinic.")
def reports_believed(**numbers):
    return by_odds(**numbers) | {"prevalence": np.interp(numbers["flagged"], [0, 1], numbers["reports"])}


@exercise.working
def clinic_working(old_prior, new_prior, miss, reports, flagged):
    old_odds, new_odds = odds(old_prior), odds(new_prior)
    factor = new_odds / old_odds
    threshold_odds = 1 / (miss * factor)
    threshold, (found, alarmed), prevalence = by_odds(old_prior, new_prior, miss, reports, flagged).values()
    low, high = reports
    often = (old_prior - low) / (high - low)
    return fill(
        r"""
        **The threshold.** The prior odds have gone from <<old_odds>> to <<new_odds>>, so the odds of every report must
        be multiplied by $<<new_odds>> / <<old_odds>> = <<factor>>$. At the posterior $s$, treating has partial risk
        $1 - s$ and not treating has $<<miss>>\,s$. So we treat when the true odds are above $1/<<miss>>$. The
        uncorrected odds must then be above $\frac{1}{<<miss>> \cdot <<factor>>} = <<threshold_odds>>$, which is a
        report of $\frac{<<threshold_odds>>}{1 + <<threshold_odds>>} = <<threshold>>$.

        **The rates.** In the old population the two reports average to the prior. So the higher one is given to a
        fraction $\frac{<<old_prior>> - <<low>>}{<<high>> - <<low>>} = <<often>>$ of the patients. By Bayes' theorem
        it goes to $\frac{<<often>> \cdot <<high>>}{<<old_prior>>} = <<found>>$ of the sick, and to
        $\frac{<<often>>\,(1 - <<high>>)}{1 - <<old_prior>>} = <<alarmed>>$ of the healthy.

        **The prevalence.** These rates carry over, so $<<flagged>> = <<found>>\,\pi' + <<alarmed>>\,(1 - \pi')$, and
        $\pi' = \frac{<<flagged>> - <<alarmed>>}{<<found>> - <<alarmed>>} = <<prevalence>>$.
        """,
        **locals(),
    )


exercise.self_check(
    threshold=(
        "Correct your threshold as you would a report. At the posterior that results, treating and not treating "
        "should tie."
    ),
    rates="With your rates and `old_prior`, Bayes' theorem should give back both of the `reports`.",
    prevalence=(
        "At your prevalence, add up the sick who are flagged and the healthy who are flagged. Do you get `flagged`?"
    ),
)

chapter.worked(
    "new_clinic",
    minutes=20,
    idea=r"""
    For the threshold, work in odds, where a new prior multiplies every report by one factor. Find the true odds at
    which treating starts to pay, and divide by the factor. The second program's reports are posteriors, which do not
    carry over to a new clinic. Its likelihoods do, so recover them in the old population, where it is calibrated.
    The prevalence then comes from the formula of Section 13.6.
    """,
)

# Exercise 13.8

exercise = chapter.function("training_prior")


def odds_factor(reports, evidence, prevalence):
    """The factor on the odds that brings the mean report to the prevalence."""
    against = 1 / odds(reports)
    return np.exp(
        brentq(lambda shift: evidence @ (1 / (1 + against * np.exp(-shift))) - prevalence, -12, 12, xtol=1e-8)
    )


@exercise.answer
def by_correcting_the_reports(reports, evidence, prevalence):
    def excess(guess):
        """The mean corrected report minus the prevalence, if the training prior was `guess`."""
        sick = reports * prevalence / guess
        healthy = (1 - reports) * (1 - prevalence) / (1 - guess)
        return evidence @ (sick / (sick + healthy)) - prevalence

    low, high = 0, 1
    while high - low > 1e-5:
        guess = (low + high) / 2
        low, high = (guess, high) if excess(guess) > 0 else (low, guess)
    return (low + high) / 2


@exercise.answer
def by_root(reports, evidence, prevalence):
    return chance(odds(prevalence) / odds_factor(reports, evidence, prevalence))


@exercise.accept
def to_three_places(reports, evidence, prevalence):
    return Close(by_root(reports, evidence, prevalence), atol=1e-3)


def deployed_program(rng, observations):
    likelihood, order = np.sort(random_rows(rng, 2, observations), axis=1), rng.permutation(observations)
    sick, healthy = likelihood[0, order], likelihood[1, ::-1][order]
    old = float(rng.choice([0.004, 0.996]) if rng.random() < 0.3 else rng.integers(5, 96) / 100)
    new = float(rng.integers(2, 91)) / 100
    return chance(odds(old) * sick / healthy), new * sick + (1 - new) * healthy, new


@exercise.family("two different reports", points=2, cases=4)
def two_reports(rng):
    return deployed_program(rng, 2)


@exercise.family("many different reports", points=3, cases=4)
def many_reports(rng):
    return deployed_program(rng, rng.integers(4, 9))


@exercise.mistake(
    "Your result is the mean report, which is the training prior only on the training population. "
    "If you did correct the reports, see that each is normalized."
)
def mean_report(reports, evidence, prevalence):
    return evidence @ reports


@exercise.mistake("Your results give every report the same weight. Weight each by how often it is made.")
def unweighted(reports, evidence, prevalence):
    return by_root(reports, np.full(len(reports), 1 / len(reports)), prevalence)


@exercise.mistake("Your results shift the prior the wrong way. The reports go from the training prior to yours.")
def factor_inverted(reports, evidence, prevalence):
    return chance(odds(prevalence) * odds_factor(reports, evidence, prevalence))


@exercise.mistake("Your results scale the odds by the ratio of the priors. It takes the ratio of the prior odds.")
def only_the_sick_reweighted(reports, evidence, prevalence):
    return prevalence / odds_factor(reports, evidence, prevalence)


@exercise.mistake("Your result is never below `prevalence`. The training population may be healthier than yours.")
def assumed_sicker(reports, evidence, prevalence):
    return max(prevalence, by_root(reports, evidence, prevalence))


@exercise.mistake("Where the training prior is below 0.01, you return 0.01. Search the whole interval.")
def low_end_left_out(reports, evidence, prevalence):
    return max(0.01, by_root(reports, evidence, prevalence))


@exercise.mistake(
    "Where the training prior is above 0.99, you return 0.99. Search the whole interval.",
    family="many different reports",
)
def high_end_left_out(reports, evidence, prevalence):
    return min(0.99, by_root(reports, evidence, prevalence))


exercise.self_check(
    "A program with only one report can say nothing but its training prior. To test your function, choose likelihoods "
    "and two priors, work out `reports` and `evidence` from them, and see whether the training prior comes back."
)

chapter.worked(
    "training_prior",
    minutes=30,
    idea=r"""
    Guess the training prior, and correct the reports from it to your own prevalence by Theorem 13.7. If the guess
    is right, the results are the true posteriors at your clinic, and these average to the prevalence. That is the
    equation.

    As the guess rises from 0 to 1, every corrected report falls steadily from 1 to 0. So does their mean, which
    therefore passes the prevalence exactly once. Halving the interval locates the place.
    """,
)

# Exercise 13.9

chapter.written(
    "scores_from_decisions",
    model_answer=r"""
    **(a)** Under the belief $p$, the report $v$ has expected score $\sum_k p_k W(k, d(v))$, which is the partial risk
    of the decision $d(v)$. The decision $d(p)$ has the least partial risk under $p$ of all decisions, so no report
    beats $p$. The score is not strictly proper if there are two or more states: there are infinitely many reports
    and finitely many decisions, so two different reports $p$ and $v$ lead to the same decision. For someone who
    believes $p$, reporting $v$ scores just as well as honesty.

    **(b)** On the report $s$, treating has partial risk $(1 - s)\,t$ and not treating $s\,(1 - t)$. The second minus
    the first is $s - t$, so the user treats if $t < s$ and does not if $t > s$. The single point $t = s$ does not
    affect an integral. A sick patient costs $1 - t$ when $t > s$, and a healthy one costs $t$ when $t < s$:
    $$\int_s^1 (1 - t)\, dt = \tfrac12 (1 - s)^2, \qquad \int_0^s t\, dt = \tfrac12 s^2.$$
    Both are $\tfrac12 (s - y)^2$, with $y = 1$ for the sick and $y = 0$ for the healthy: half the Brier score.

    **(c)** The Brier score is twice the risk averaged over all $t$. One forecaster can have the lower average and
    still have the higher risk at a particular $t$. Counting errors is the case $t = 1/2$, up to a factor of 2.
    """,
    rubric=[
        (1, "Shows that the score is proper, because d(p) minimizes the partial risk under p."),
        (1, "Shows that it is not strictly proper, because different reports lead to the same decision."),
        (1, "Derives the rule 'treat if s exceeds t' and integrates rightly for both states."),
        (1, "Explains that a better average over t allows a worse risk at one t, here t = 1/2."),
    ],
)

chapter.worked(
    "scores_from_decisions",
    minutes=35,
    idea=r"""
    In (a), the expected score of a report is the partial risk of the decision that it leads to, and we know which
    decision has the least. In (b), fix the report and the state, and ask which users $t$ make a mistake.
    """,
)

# What the exercises lean on, when they are set without the chapter

SCORING_RULE = "We want a number that punishes pooling ..."
TWO_RULES = "Two rules are in daily use ... Logarithms are natural."

chapter.leans_on("Chapter 13", "1: Here is the notation in brief ...")
chapter.leans_on("Definition 13.1", "A **forecast** is a function ...")
chapter.leans_on("Definition 13.4", SCORING_RULE)
chapter.leans_on("two_costs", "Definition 13.1", "So a forecast can fall short ... can touch it.")
chapter.leans_on("binned_gap", "And we pool similar reports ... or ECE.")
chapter.leans_on("jensen_proof", SCORING_RULE, TWO_RULES)
chapter.leans_on("best_report", "Definition 13.4")
chapter.leans_on("better_score_worse_choice", "Definition 13.1", SCORING_RULE, TWO_RULES)
chapter.leans_on("under_new_prior", "Theorem 13.7")
chapter.leans_on(
    "new_clinic",
    "Definition 13.1",
    "Theorem 13.7",
    "For two states the theorem is easiest ...",
    "Take any fixed rule that flags ... at different rates.",
)
chapter.leans_on("training_prior", "Here are the clinic's 1,000 made-up patients ...", "Theorem 13.7")
chapter.leans_on("scores_from_decisions", "Definition 13.1", "Definition 13.4", TWO_RULES)
