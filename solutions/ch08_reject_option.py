"""Chapter 8: answers, cases, known mistakes and the rubric."""

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, ROWS_SUM_TO_ONE, SYMMETRIC, ZERO_DIAGONAL, Condition
from bdt_course.exercises.expected import AnyOptimal, Between
from bdt_course.exercises.form import PROBABILITY, Form
from bdt_course.exercises.generators import different_sizes, random_joint, random_rows
from bdt_course.exercises.worked import fill

chapter = Chapter("08_reject_option")

# Exercise 8.1

exercise = chapter.by_hand(
    "marking_scheme",
    parts={"epsilon": 0.5, "threshold": 0.5, "expected_points": 2},
    forms={"epsilon": PROBABILITY, "threshold": PROBABILITY, "expected_points": Form(low="wrong", high="right")},
)


@exercise.numbers
def scheme_numbers(rng):
    right, wrong, blank = int(rng.integers(5, 9)), -int(rng.integers(6, 14)), int(rng.integers(1, 3))
    twentieths = 20 * (blank - wrong) / (right - wrong)
    above, below = rng.integers(np.floor(twentieths) + 1, 20), rng.integers(8, np.ceil(twentieths))
    return {"right": right, "wrong": wrong, "blank": blank, "confidence": rng.permutation([above, below]) / 20}


def scheme_results(epsilon, right, wrong, blank, confidence):
    points = [p * right + (1 - p) * wrong if p >= 1 - epsilon else blank for p in confidence]
    return {"epsilon": epsilon, "threshold": 1 - epsilon, "expected_points": points}


@exercise.answer
def by_reduction(right, wrong, blank, confidence):
    return scheme_results((right - blank) / (right - wrong), right, wrong, blank, confidence)


@exercise.answer
def by_break_even(right, wrong, blank, confidence):
    threshold = (blank - wrong) / (right - wrong)
    points = [max(blank, wrong + p * (right - wrong)) for p in confidence]
    return {"epsilon": 1 - threshold, "threshold": threshold, "expected_points": points}


@exercise.mistake("Your ε is the rescaled score of a blank. A loss counts down from a right answer, which costs 0.")
def score_for_loss(right, wrong, blank, confidence):
    return scheme_results((blank - wrong) / (right - wrong), right, wrong, blank, confidence)


@exercise.mistake(
    "Your numbers are those of a threshold for a blank that scores nothing. In this scheme a blank earns points."
)
def blank_as_zero(right, wrong, blank, confidence):
    return scheme_results(right / (right - wrong), right, wrong, blank, confidence)


@exercise.mistake(
    "Your expected points are those of answering both questions. Below the threshold the best decision is a blank, "
    "which has its score."
)
def always_answers(right, wrong, blank, confidence):
    points = scheme_results(1, right, wrong, blank, confidence)["expected_points"]
    return by_reduction(right, wrong, blank, confidence) | {"expected_points": points}


@exercise.mistake("For one question you expect 0 points. In this scheme a blank earns more than that.")
def blank_earns_nothing(right, wrong, blank, confidence):
    points = np.maximum(always_answers(right, wrong, blank, confidence)["expected_points"], 0)
    return by_reduction(right, wrong, blank, confidence) | {"expected_points": points}


@exercise.working
def scheme_working(right, wrong, blank, confidence):
    epsilon = (right - blank) / (right - wrong)
    theta = 1 - epsilon
    first, second = confidence
    first_doubt, second_doubt = 1 - first, 1 - second
    first_points, second_points = (p * right + (1 - p) * wrong for p in confidence)
    best = [max(first_points, blank), max(second_points, blank)]
    return fill(
        r"""
        The price of a blank is $\varepsilon = (<<right>> - <<blank>>) / (<<right>> - <<(wrong)>>) = <<epsilon>>$, so
        the threshold is $1 - \varepsilon = <<theta>>$.

        On average, answering the first question earns
        $<<first>> \cdot <<right>> + <<first_doubt>> \cdot <<(wrong)>> = <<first_points>>$, and answering the second
        earns $<<second>> \cdot <<right>> + <<second_doubt>> \cdot <<(wrong)>> = <<second_points>>$.

        A blank earns $<<blank>>$, which is the better choice for the question whose confidence is below the
        threshold. The expected points are $<<best>>$.
        """,
        **locals(),
    )


exercise.self_check(
    epsilon=(
        "Adding one number to all three marks, or doubling them, should not change it. A blank worth as much as a "
        "wrong answer would have loss 1."
    ),
    threshold="At your threshold, the expected points for answering should equal `blank`.",
    expected_points=(
        "These are in points, not losses, and neither can be below `blank`. Decide each question separately."
    ),
)

chapter.worked(
    "marking_scheme",
    minutes=12,
    idea=r"""
    Lemma 8.1 measures a blank by how far it falls short of a right answer, in units of the shortfall of a wrong one.
    Answering is best when the confidence is above $1 - \varepsilon$. The expected points are on the examiner's own
    scale, so go back to it for the last part.
    """,
)

# Exercise 8.2

exercise = chapter.function("answer_or_reject", warm_up=True)


@exercise.answer
def by_top_posterior(posterior, epsilon):
    confidence, likeliest = posterior.max(axis=1), posterior.argmax(axis=1)
    reject = posterior.shape[1]
    return np.where(confidence >= 1 - epsilon, likeliest, reject)


@exercise.answer
def rejecting_at_ties(posterior, epsilon):
    return [len(row) if 1 - max(row) >= epsilon else len(row) - 1 - np.argmax(row[::-1]) for row in posterior]


@exercise.accept
def any_best(posterior, epsilon):
    return AnyOptimal(bdt.optimal_decisions(posterior, bdt.with_reject(1 - np.eye(posterior.shape[1]), epsilon)))


@exercise.family("two to five states, at any price", points=1, cases=7)
def any_price(rng):
    states = rng.integers(2, 6)
    dead_heat = rng.permutation([0.5, 0.5, *[0] * (states - 2)])
    # No confidence equals ε, so that comparing the two gets its hint whether it is done with > or with >=.
    return rng.permutation([*random_rows(rng, 6, states), dead_heat]), (2 * rng.integers(5, 75) + 1) / 200


@exercise.mistake(
    "Your decisions are those for the threshold ε on the top posterior. It is the chance of being wrong that must be "
    "below ε."
)
def epsilon_for_theta(posterior, epsilon):
    return by_top_posterior(posterior, 1 - epsilon)


@exercise.mistake("Reject is the decision numbered |K|. As an index, −1 would silently read the last state.")
def minus_one(posterior, epsilon):
    return np.where(posterior.max(axis=1) >= 1 - epsilon, posterior.argmax(axis=1), -1)


@exercise.mistake("Your number for reject is the count of observations. It should be the count of states, the columns.")
def rows_counted(posterior, epsilon):
    return np.where(posterior.max(axis=1) >= 1 - epsilon, posterior.argmax(axis=1), len(posterior))


@exercise.mistake(
    "You answer only where state 0 is probable enough. A small posterior there may be a confident vote for another "
    "state."
)
def first_state_only(posterior, epsilon):
    return np.where(posterior[:, 0] >= 1 - epsilon, posterior.argmax(axis=1), posterior.shape[1])


@exercise.mistake(
    "Your decisions follow the lead over the runner-up. An answer is wrong if any other state is true, not only the "
    "second."
)
def by_lead(posterior, epsilon):
    ordered = np.sort(posterior, axis=1)
    return np.where(ordered[:, -1] - ordered[:, -2] >= 1 - 2 * epsilon, posterior.argmax(axis=1), posterior.shape[1])


@exercise.mistake(
    "You reject wherever no state is more likely than not. If rejecting is dear enough, a guess is better."
)
def majority_needed(posterior, epsilon):
    return by_top_posterior(posterior, min(epsilon, 0.499))


exercise.self_check(
    "Compare the two partial risks in one row by hand. A certain state is never rejected, and a larger `epsilon` "
    "should never reject more. Is reject numbered by the count of states?"
)

chapter.worked(
    "answer_or_reject",
    minutes=10,
    idea=r"""
    This is Theorem 8.3, row by row. The best answer is the likeliest state, and its partial risk is 1 minus the
    confidence. Give that answer when this is at most $\varepsilon$, and otherwise reject.
    """,
)

# Exercise 8.3

proof = chapter.proof("dearer_proof", points=2)
proof.step(
    "A",
    r"$E_1 + \varepsilon_1 \rho_1 \le E_2 + \varepsilon_1 \rho_2$.",
    r"$E_2 - E_1 \ge \varepsilon_1 (\rho_1 - \rho_2)$.",
)
proof.step(
    "B",
    r"$E_2 + \varepsilon_2 \rho_2 \le E_1 + \varepsilon_2 \rho_1$.",
    r"$E_1 - E_2 \ge \varepsilon_2 (\rho_2 - \rho_1)$.",
)
proof.step(
    "C",
    r"$(\varepsilon_2 - \varepsilon_1)(\rho_1 - \rho_2) \ge 0$.",
    r"$\varepsilon_1 \rho_1 + \varepsilon_2 \rho_2 \le \varepsilon_1 \rho_2 + \varepsilon_2 \rho_1$.",
    needs="AB",
)
proof.step(
    "D",
    r"$\varepsilon_1 (\rho_1 - \rho_2) \ge 0$ and $\rho_2 \le \rho_1$.",
    r"$\rho_1 \ge \rho_2$ and $\varepsilon_1 \rho_1 \ge \varepsilon_1 \rho_2$.",
    needs="C",
)
proof.false_step(
    r"$E_2 + \varepsilon_2 \rho_2 \le E_1 + \varepsilon_1 \rho_1$.",
    r"$E_1 - E_2 \ge \varepsilon_2 \rho_2 - \varepsilon_1 \rho_1$.",
    flaws=["this compares risks at different prices. A dearer rejection can raise the Bayes risk."],
)
proof.false_step(
    r"$E_1 + \varepsilon_2 \rho_1 \le E_2 + \varepsilon_2 \rho_2$.",
    r"$E_1 - E_2 \ge \varepsilon_1 (\rho_2 - \rho_1)$.",
    flaws=[
        "this has the first strategy winning at the second price, for which it need not be best.",
        "this has the second strategy winning at the first price, for which it need not be best.",
    ],
)
proof.false_step(
    r"$E_1 + \rho_1 \le E_2 + \rho_2$.",
    r"$E_2 - E_1 \ge \rho_1 - \rho_2$.",
    flaws=["this would make every case that is no longer rejected an error. Some are decided rightly."],
)
proof.false_step(
    r"$(\varepsilon_2 - \varepsilon_1)(E_1 - E_2) \ge 0$.",
    r"$\varepsilon_1 \rho_2 + \varepsilon_2 \rho_1 \le \varepsilon_1 \rho_1 + \varepsilon_2 \rho_2$.",
    flaws=[
        "this has the errors falling as the price rises. At the price 0 we may reject all, and make none.",
        "this has the rejections rising with their price. At 0 we may reject all, and at 1 none.",
    ],
)
proof.false_step(
    r"$\varepsilon_2 (\rho_1 - \rho_2) > 0$ and $\rho_2 < \rho_1$.",
    r"$\rho_1 \ge \rho_2$ and $\varepsilon_1 \rho_1 \ge \varepsilon_2 \rho_2$.",
    flaws=[
        "one strategy can be best at both prices, and then the two rates are equal.",
        "one strategy can be best at both prices, and then it pays more for its rejections at the dearer.",
    ],
)

chapter.worked(
    "dearer_proof",
    minutes=10,
    idea=r"""
    Each strategy is at least as good as the other at its own price (<<A>> and <<B>>). Add these inequalities. The error
    rates cancel (<<C>>), and dividing by $\varepsilon_2 - \varepsilon_1$ compares the reject rates (<<D>>). Put this
    back into <<A>> to get $E_2 \ge E_1$.
    """,
)

# Exercise 8.4

exercise = chapter.function("measured_rates", warm_up=True)


@exercise.answer
def by_masks(confidence, correct, thresholds):
    rates = []
    for theta in thresholds:
        answered = confidence >= theta
        error = 1 - correct[answered].mean() if answered.any() else np.nan
        rates.append([1 - answered.mean(), error])
    return np.array(rates)


@exercise.answer
def by_counting(confidence, correct, thresholds):
    answered = confidence >= thresholds[:, None]
    counts = answered.sum(axis=1)
    errors = (answered & ~correct).sum(axis=1)
    return np.column_stack([1 - counts / len(correct), errors / np.where(counts, counts, np.nan)])


@exercise.family("thresholds in any order, at and between the confidences", points=1, cases=6)
def any_thresholds(rng):
    confidence = rng.choice([0.3, 0.6, 0.7, 0.9, 0.999999, 1.0][: rng.integers(5, 7)], size=8)
    thresholds = [0, *rng.choice(confidence, 2), confidence.max(), rng.integers(31, 90) / 100, 1]
    return confidence, rng.random(8) < 0.9 * confidence, rng.permutation(thresholds)


@exercise.mistake("Your errors are fractions of all cases. The second column is among the answered ones.")
def among_all(confidence, correct, thresholds):
    return [[np.mean(confidence < t), np.mean((confidence >= t) & ~correct)] for t in thresholds]


@exercise.mistake("Your second column is the share of right answers. It should be the share of wrong ones.")
def accuracy(confidence, correct, thresholds):
    return by_masks(confidence, ~correct, thresholds)


@exercise.mistake(
    "Your results are those of sorted confidences with `correct` left as it was, so that the cases no longer match."
)
def sorted_apart(confidence, correct, thresholds):
    return by_masks(np.sort(confidence), correct, thresholds)


@exercise.mistake("You reject a case whose confidence equals the threshold. It should be answered.")
def strictly_above(confidence, correct, thresholds):
    return by_masks(confidence, correct, thresholds + 1e-9)


@exercise.mistake("Where nothing is answered, the error among the answered is `np.nan`, not 0.")
def zero_for_nan(confidence, correct, thresholds):
    return np.nan_to_num(by_masks(confidence, correct, thresholds))


@exercise.mistake("You give `np.nan` where all the answers are right. The error among the answered is then 0.")
def nan_for_zero(confidence, correct, thresholds):
    return [[rejected, error or np.nan] for rejected, error in by_counting(confidence, correct, thresholds)]


exercise.self_check(
    "A threshold equal to the least confidence should give a reject rate of 0 and the overall error. One above "
    "the greatest gives 1 and `np.nan`. Which cases does each of your two fractions divide by?"
)

chapter.worked(
    "measured_rates",
    minutes=15,
    idea=r"""
    For each threshold, mark the answered cases. The mean of an array of booleans is the fraction that are true. The
    reject rate is a fraction of all the cases, and the error here is a fraction of the answered ones, of which there
    may be none.
    """,
)

# Exercise 8.5

exercise = chapter.function("least_error")


def masses_and_errors(joint):
    joint = joint[joint.sum(axis=1) > 0]
    return joint.sum(axis=1), joint.sum(axis=1) - joint.max(axis=1)


def error_after_rejecting(mass, errors, order, budget):
    mass, errors = mass[order], errors[order]
    rejected = np.clip((budget - (np.cumsum(mass) - mass)) / mass, 0, 1)
    return errors @ (1 - rejected)


@exercise.answer
def most_doubtful_first(joint, budget):
    joint = joint[joint.sum(axis=1) > 0]
    mass = joint.sum(axis=1)
    doubt = 1 - joint.max(axis=1) / mass  # the chance that the best answer is wrong
    error = 0.0
    for x in np.argsort(-doubt):
        rejected = min(mass[x], budget)
        budget -= rejected
        error += (mass[x] - rejected) * doubt[x]
    return error


@exercise.answer
def by_best_price(joint, budget):
    mass, errors = masses_and_errors(joint)
    return max(np.minimum(errors, price * mass).sum() - price * budget for price in [0, *(errors / mass)])


@exercise.family("a few observations, and any budget", points=3, cases=7)
def any_budget(rng):
    halves = np.repeat(random_joint(rng, 3, rng.integers(2, 5)) / 2, 2, axis=0)
    return rng.permutation(halves), rng.choice([0, 20, *rng.integers(1, 20, size=3)]) / 20


@exercise.family("thirty observations, some of them impossible", points=2, cases=3)
def many_observations(rng):
    return rng.permutation(np.vstack([random_joint(rng, 27, 3), np.zeros((3, 3))])), rng.integers(1, 16) / 20


def ranked_by(key):
    """The errors left by rejecting in rising order of ``key(mass, errors)``, however its ties are broken."""

    def rule(joint, budget):
        mass, errors = masses_and_errors(joint)
        orders = (np.lexsort((sign * errors / mass, key(mass, errors).round(9))) for sign in (-1, 1))
        return Between(*(error_after_rejecting(mass, errors, order, budget) for order in orders))

    return rule


@exercise.mistake(
    "Your results are those of rejecting first where the most errors are. A common observation also uses more of the "
    "budget.",
    like=ranked_by(lambda mass, errors: -errors),
)
def by_error_mass(joint, budget):
    mass, errors = masses_and_errors(joint)
    return error_after_rejecting(mass, errors, np.argsort(-errors), budget)


@exercise.mistake(
    "Your results are those of ranking by the largest joint probability, which is small for any rare observation, "
    "however clear.",
    like=ranked_by(lambda mass, errors: mass - errors),
)
def by_top_joint(joint, budget):
    mass, errors = masses_and_errors(joint)
    return error_after_rejecting(mass, errors, np.argsort(mass - errors), budget)


@exercise.mistake("This is the error among the answered cases. E(q) is a fraction of all cases.")
def among_answered(joint, budget):
    return most_doubtful_first(joint, budget) / (1 - budget) if budget < 1 else 0.0


@exercise.mistake(
    "Your results are those of rejecting whole observations only, which leaves some of the budget unused."
)
def never_splits(joint, budget):
    mass, errors = masses_and_errors(joint)
    order = np.argsort(-errors / mass)
    return errors[order][np.cumsum(mass[order]) > budget + 1e-9].sum()


exercise.self_check(
    "A budget of 0 should give the Bayes error, and a budget of 1 should give 0. In between, the error falls "
    "without jumps, and ever more slowly. The budget is probability, not a count of rows: splitting a row of "
    "`joint` into two halves should change nothing."
)

chapter.worked(
    "least_error",
    minutes=40,
    idea=r"""
    Rejecting an amount of probability at $x$ prevents that amount times $1 - p_{\max}(x)$ in errors. So spend the
    budget on the most doubtful observations first, and reject the last of them only as often as the budget allows.

    To see that nothing is better, let $\varepsilon$ be $1 - p_{\max}(x)$ at that last observation. Our strategy
    rejects where the confidence is below $1 - \varepsilon$, answers where it is above, and tosses a coin only at a
    tie. So it is a Bayes strategy for this price. It uses the whole budget, and Theorem 8.5 says that no strategy
    within the budget makes fewer errors.
    """,
)

# Exercise 8.6

exercise = chapter.function("with_a_reader")


@exercise.answer
def by_extra_columns(posterior, loss, reader, fee):
    if_decided = (reader[:, :-1] * loss).sum(axis=1, keepdims=True)  # one term for each state
    plans = fee + if_decided + reader[:, -1:] * loss  # plans[k, d]: refer, and take d if the case comes back
    return (posterior @ np.hstack([loss, plans])).min(axis=1)


@exercise.answer
def by_updating(posterior, loss, reader, fee):
    least = []
    for row in posterior:
        back = row @ reader[:, -1]
        afterwards = min(row * reader[:, -1] / back @ loss)
        least.append(min(*(row @ loss), fee + np.sum(row[:, None] * reader[:, :-1] * loss) + back * afterwards))
    return least


def referral_task(rng, states, decisions):
    """Each state has a decision that suits it. The reader usually finds that, but hands one state back most often."""
    loss = rng.integers(6, 30, size=(states, decisions)).astype(float)
    reader = rng.integers(0, 2, size=(states, decisions + 1)) / 20
    reader[:, -1] = rng.permutation([rng.integers(8, 14), *rng.integers(1, 4, size=states - 1)]) / 20
    suits = np.arange(states), np.arange(states) % decisions
    loss[suits], reader[suits] = rng.integers(0, 3, size=states), 0
    reader[suits] = 1 - reader.sum(axis=1)
    posterior = np.vstack([random_rows(rng, 5, states), np.eye(states)[rng.integers(states)]])
    return rng.permutation(posterior), loss, reader.round(2), rng.integers(1, 5) / 2


@exercise.family("as many decisions as states", points=2, cases=4)
def square_referral(rng):
    size = rng.integers(2, 4)
    return referral_task(rng, size, size)


@exercise.family("other shapes", points=2, cases=3)
def oblong_referral(rng):
    return referral_task(rng, *different_sizes(rng, 2, largest=4))


def referring(posterior, loss, reader):
    """What the reader's own decisions add to the partial risk, and what each of ours adds if the case comes back."""
    return posterior @ (reader[:, :-1] * loss).sum(axis=1), posterior * reader[:, -1] @ loss


def or_at_once(risks, posterior, loss):
    return np.minimum(risks, (posterior @ loss).min(axis=1))


@exercise.mistake("Your results are those of a referral that costs only the fee. What follows it has a loss too.")
def fee_alone(posterior, loss, reader, fee):
    return or_at_once(fee, posterior, loss)


@exercise.mistake("Your results are those for a fee of 0. It is paid on every referral, whatever the reader does.")
def fee_forgotten(posterior, loss, reader, fee):
    return by_extra_columns(posterior, loss, reader, 0)


@exercise.mistake("In your results, a case that comes back costs nothing more. We still have to decide it.")
def back_for_nothing(posterior, loss, reader, fee):
    return or_at_once(fee + referring(posterior, loss, reader)[0], posterior, loss)


@exercise.mistake(
    "In your results, a case that comes back has the partial risk that it had before it went. "
    "Is it as likely to come back in one state as in another?"
)
def nothing_learned(posterior, loss, reader, fee):
    back = posterior @ reader[:, -1] * (posterior @ loss).min(axis=1)
    return or_at_once(fee + referring(posterior, loss, reader)[0] + back, posterior, loss)


@exercise.mistake(
    "In your results, a case that comes back gets the decision that was best before it went. Is it still?"
)
def mind_unchanged(posterior, loss, reader, fee):
    decided, back = referring(posterior, loss, reader)
    return or_at_once(fee + decided + back[np.arange(len(back)), (posterior @ loss).argmin(axis=1)], posterior, loss)


@exercise.mistake("These are the partial risks of referring every case. Deciding at once is sometimes better.")
def always_refers(posterior, loss, reader, fee):
    decided, back = referring(posterior, loss, reader)
    return fee + decided + back.min(axis=1)


@exercise.mistake(
    "In your results, a case that comes back is decided as if its state were known. It is still in doubt."
)
def state_revealed(posterior, loss, reader, fee):
    back = posterior @ (reader[:, -1] * loss.min(axis=1))
    return or_at_once(fee + referring(posterior, loss, reader)[0] + back, posterior, loss)


@exercise.mistake(
    "In your results, every referral pays in full for a case that comes back. Only some cases do come back."
)
def return_unweighted(posterior, loss, reader, fee):
    decided, back = referring(posterior, loss, reader)
    return or_at_once(fee + decided + back.min(axis=1) / (posterior @ reader[:, -1]), posterior, loss)


exercise.self_check(
    "With a huge `fee` you should get the least partial risk without the reader. If every loss is 1, referring "
    "should cost exactly 1 + `fee`. Take two states, and a reader who nearly always hands back the first and decides "
    "the second rightly: how much doubt does a referral leave?"
)

chapter.worked(
    "with_a_reader",
    minutes=30,
    idea=r"""
    The reader hands back some states more often than others, so a case that comes back brings news, and our first
    choice may no longer be the best. To refer is therefore not one decision but $|D|$ of them: refer, and take $d$ if
    the case comes back.

    Each such plan is one more column of the loss table. In state $k$ it costs the fee, the losses of the reader's
    decisions weighted by their probabilities, and $W(k, d)$ weighted by the probability of coming back. These prices
    depend on the state, so Chow's rule does not apply, but Theorem 1.3 does. Take the least partial risk in the longer
    table. Updating the posterior on the news, by Bayes' theorem, gives the same result.
    """,
)

# Exercise 8.7

exercise = chapter.construction(
    "confident_reject",
    points=3,
    shapes={"loss": (3, 3), "posterior": (2, 3), "cost": ()},
    conditions={
        "loss": [ZERO_DIAGONAL, Condition("off diagonal", low=1, high=10), SYMMETRIC],
        "posterior": [NO_NEGATIVES, ROWS_SUM_TO_ONE, Condition("first column", equals="confidences")],
    },
)


@exercise.numbers
def confident_reject_numbers(rng):
    return {"confidences": rng.integers([78, 52], [93, 71]) / 100}


@exercise.answer
def dear_and_cheap_doubts(confidences):
    sure, unsure = confidences
    return {
        "loss": [[0, 1, 10], [1, 0, 10], [10, 10, 0]],
        "posterior": [[sure, 0, 1 - sure], [unsure, 1 - unsure, 0]],
        "cost": (10 * (1 - sure) + (1 - unsure)) / 2,
    }


@exercise.answer
def lowest_price(confidences, posterior):
    loss = [[0, 9, 1], [9, 0, 9], [1, 9, 0]]
    return {"loss": loss, "posterior": posterior[:, [0, 2, 1]], "cost": 1.1 - confidences[1]}


@exercise.requires(
    "In row 0, rejecting must beat every answer by at least 0.1. Let the little doubt that is left there "
    "be about a costly confusion.",
    mistake=lambda confidences: {"posterior": [[s, 1 - s, 0] for s in confidences]},
)
def first_is_rejected(loss, posterior, cost):
    return (posterior[0] @ loss).min() - cost >= 0.1 - 1e-9


@exercise.requires(
    "In row 1, some answer must beat rejecting by at least 0.1. Let the doubt there be about a cheap confusion.",
    mistake=lambda confidences: {"posterior": [[s, 0, 1 - s] for s in confidences]},
)
def second_is_answered(loss, posterior, cost):
    return cost - (posterior[1] @ loss).min() >= 0.1 - 1e-9


@exercise.working
def confident_reject_working(loss, posterior, cost):
    (sure, unsure), (dear, cheap) = posterior, (posterior @ loss).min(axis=1)
    return fill(
        r"""
        At $<<sure>>$ the little doubt is of the dear kind, and the best answer has the partial risk <<dear>>. At
        $<<unsure>>$ the greater doubt is of the cheap kind, and the best answer has <<cheap>>. A price of <<cost>>
        lies halfway between them.
        """,
        **locals(),
    )


chapter.worked(
    "confident_reject",
    minutes=20,
    idea=r"""
    The confidence says how much doubt there is, and not what the doubt is about. Let states 0 and 1 be cheap to
    confuse, at 1, and let any confusion with state 2 cost 10.
    """,
)

# Exercise 8.8

exercise = chapter.function("shortlist")


@exercise.answer
def by_best_length(belief, fees):
    order = np.argsort(-belief)
    risks = 1 - np.cumsum(belief[order]) + fees  # of the best list of each length
    listed = np.zeros(len(belief), dtype=bool)
    listed[order[: np.argmin(risks) + 1]] = True
    return listed


@exercise.answer
def by_best_threshold(belief, fees):
    lists = [belief >= least for least in belief]
    return min(lists, key=lambda listed: belief[~listed].sum() + fees[listed.sum() - 1]).astype(int)


def without_ties(rng, states):
    """A posterior whose entries all differ, so that every way of sorting it gives one order."""
    total, steps = 100 if states < 10 else 10_000, np.arange(states)
    spare = total - steps.sum()
    cuts = np.sort(rng.choice(spare - 1, states - 1, replace=False)) + 1
    return rng.permutation(np.sort(np.diff(cuts, prepend=0, append=spare)) + steps) / total


def list_problem(rng, states, steps):
    """Drawn until one length is clearly best."""
    while True:
        belief, fees = without_ties(rng, states), np.cumsum([0, *steps(states - 1)]).round(4)
        best, second = np.sort(fees - np.cumsum(np.sort(belief)[::-1]))[:2]
        if second > best + 1e-6:
            return belief, fees


def in_jumps(rng, most):
    return lambda count: rng.uniform(0, most, count) * rng.choice([1, 0.1], count, p=[0.4, 0.6])


def few_or_forty(rng):
    return 40 if rng.random() < 0.4 else rng.integers(3, 8)


@exercise.family("fees that rise evenly", points=1, cases=4)
def even_fees(rng):
    states = few_or_forty(rng)
    return list_problem(rng, states, lambda count: np.full(count, rng.integers(5, 200) / 100 / states))


@exercise.family("fees that jump", points=3, cases=7)
def jumping_fees(rng):
    states = few_or_forty(rng)
    return list_problem(rng, states, in_jumps(rng, 4 / states))


def likeliest(belief, count):
    return np.isin(np.arange(len(belief)), np.argsort(-belief, kind="stable")[:count])


@exercise.mistake(
    "Your list is always the likeliest state alone. Compare, by hand, its partial risk with that of a longer list."
)
def leader_only(belief, fees):
    return likeliest(belief, 1)


@exercise.mistake(
    "Your lists stop before the first state that does not pay for itself. After a jump in the fees, later ones may "
    "repay it.",
    family="fees that jump",
)
def stops_early(belief, fees):
    pays = np.sort(belief)[::-1][1:] > np.diff(fees)
    return likeliest(belief, 1 + np.argmin([*pays, False]))


@exercise.mistake("You list either one state or all of them. A list of some length in between may be better.")
def one_or_all(belief, fees):
    return likeliest(belief, len(belief) if fees[-1] < 1 - belief.max() else 1)


@exercise.mistake(
    "You never list all the states. That is a decision too, and sometimes the best.", family="fees that jump"
)
def never_all(belief, fees):
    return by_best_length(belief, np.append(fees[:-1], np.inf))


@exercise.mistake(
    "Your lists are those for fees that add up. Each is already the fee for a whole list.", family="fees that jump"
)
def fees_summed(belief, fees):
    return by_best_length(belief, np.cumsum(fees))


exercise.self_check(
    "With five states, work out the partial risk of all 31 lists, and compare the best with yours. Each list pays "
    "one fee, in every state. Shuffling `belief` should shuffle your result in the same way. Can a longer list "
    "win after a shorter one has lost?"
)

chapter.worked(
    "shortlist",
    minutes=25,
    idea=r"""
    A list $L$ has the partial risk $1 - \sum_{k \in L} p(k \mid x)$, plus a fee that depends only on its length. So
    among the lists of one length, the best holds the likeliest states. That leaves $|K|$ decisions to compare, one of
    each length. We must compare them all, because a state that does not pay for a jump in the fees may open the way
    to others that are nearly free.

    If each further state costs the same price, the rule is simpler: list the likeliest state, and every other whose
    posterior is above the price.
    """,
)


# Exercise 8.9

chapter.written(
    "trusting_the_answers",
    model_answer=r"""
    Write $A_\theta = \{x : p(x) > 0,\ p_{\max}(x) \ge \theta\}$ for the answered observations, and
    $P(A) = \sum_{x \in A} p(x)$. The answer at $x$ is wrong with probability $1 - p_{\max}(x)$, so

    $$
    e(\theta) = \frac{1}{P(A_\theta)} \sum_{x \in A_\theta} p(x)\, \bigl(1 - p_{\max}(x)\bigr).
    $$

    **(a)** This is a weighted average of the numbers $1 - p_{\max}(x)$, each at most $1 - \theta$. So
    $e(\theta) \le 1 - \theta$.

    **(b)** Let $\theta < \theta'$, and let $B$ hold the observations with $\theta \le p_{\max}(x) < \theta'$,
    so that $A_\theta$ is the disjoint union of $A_{\theta'}$ and $B$. If $P(B) = 0$, then $e(\theta) = e(\theta')$.
    Otherwise let $u$ be the weighted average of $1 - p_{\max}(x)$ over $B$. Each term exceeds $1 - \theta'$, so by (a)
    $u > 1 - \theta' \ge e(\theta')$. Then

    $$
    e(\theta) = \frac{P(A_{\theta'})\, e(\theta') + P(B)\, u}{P(A_{\theta'}) + P(B)} \ge e(\theta').
    $$

    **(c)** Both proofs use that an answer given with confidence $p_{\max}(x)$ is wrong with probability
    $1 - p_{\max}(x)$. That holds for the true posterior. Naive Bayes reports the posterior of a false model, in which
    the pixels are normal and independent given the digit. Chance cannot explain the gap: by the bound we expect at most
    about 8 errors among 845 answers, and there are 167.
    """,
    rubric=[
        (1, "(a) Writes e(θ) as a weighted average of 1 − confidence over the answered cases, and bounds it."),
        (1, "(b) Splits the observations answered at θ into those still answered at θ' and the rest."),
        (1, "(b) Shows that the rest have an error probability of at least e(θ'), and concludes by averaging."),
        (1, "(c) Says that the proofs need the confidence to be a true posterior, and that the model's is not."),
    ],
)

chapter.worked(
    "trusting_the_answers",
    minutes=30,
    idea=r"""
    Write $e(\theta)$ as a weighted average of the chances of error at the answered observations. An average is at
    most its largest term, which gives (a). Raising the threshold removes the largest terms, which gives (b). For (c),
    find the step that takes the confidence for a true probability.
    """,
)

# What the exercises lean on, when they are set without the chapter

RATES = "Often nobody can name ..."
AMONG_THE_ANSWERED = "Both rates are fractions ..."

chapter.leans_on("Chapter 8", "1: Here is the notation in brief ...")
chapter.leans_on("Theorem 8.5", "Definition 8.2", RATES)
chapter.leans_on("marking_scheme", "Lemma 8.1")
chapter.leans_on("answer_or_reject", "Theorem 8.3")
chapter.leans_on("dearer_proof", "Definition 8.2", RATES)
chapter.leans_on("measured_rates", "Definition 8.2", RATES, AMONG_THE_ANSWERED)
chapter.leans_on("least_error")
chapter.leans_on("with_a_reader", "Definition 8.2")
chapter.leans_on(
    "confident_reject", "Definition 8.2", "Suppose that missing a cancer costs ... can give the Bayes strategy."
)
chapter.leans_on("shortlist")
chapter.leans_on(
    "trusting_the_answers",
    "Theorem 8.3",
    r"Like `np.argmin` we take ... \ge \theta$.",
    RATES,
    AMONG_THE_ANSWERED,
    "Let us try the rule on 1,797 ...",
    "The theorems assume that the posteriors are true ...",
    "naive = GaussianNB()",
)
