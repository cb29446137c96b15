"""Chapter 7: answers, cases, known mistakes and the rubric."""

import numpy as np

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import ZERO_DIAGONAL, Condition
from bdt_course.exercises.expected import AnyOptimal, Close, Each, OneOf
from bdt_course.exercises.form import NOT_NEGATIVE, PROBABILITY
from bdt_course.exercises.generators import different_sizes, random_distribution, random_loss, random_rows
from bdt_course.exercises.worked import fill

chapter = Chapter("07_expected_loss")

# Exercise 7.1

exercise = chapter.function("deployed_risk")


@exercise.answer
def by_rates(counts, prior, loss):
    rates = counts / counts.sum(axis=1, keepdims=True)  # p(d | k)
    confusion = prior[:, None] * rates
    return np.sum(loss * confusion)


@exercise.answer
def state_by_state(counts, prior, loss):
    return sum(prior[k] * np.average(loss[k], weights=counts[k]) for k in range(len(prior)))


def study(rng, states, decisions):
    counts = 5 * rng.integers(1, 20, size=(states, decisions))
    counts[rng.integers(states), rng.integers(decisions)] = 0
    return counts, random_distribution(rng, states), random_loss(rng, states, decisions) - 4


@exercise.family("as many decisions as states", points=2, cases=4)
def square_study(rng):
    size = rng.integers(2, 4)
    return study(rng, size, size)


@exercise.family("other shapes", points=1, cases=3)
def oblong_study(rng):
    return study(rng, *different_sizes(rng, 2))


@exercise.mistake("This is the average loss in the study. Where the classifier is used, the states have other shares.")
def in_the_study(counts, prior, loss):
    return np.sum(counts * loss) / counts.sum()


@exercise.mistake(
    "Your result uses `prior`, but still depends on how many people in each state the study chose to recruit."
)
def two_priors(counts, prior, loss):
    return prior @ (counts * loss).sum(axis=1) / counts.sum()


@exercise.mistake(
    "Your result weights each state by `prior` times its share of the study. The prior should replace that share."
)
def two_priors_rescaled(counts, prior, loss):
    return prior @ (counts * loss).sum(axis=1) / (prior @ counts.sum(axis=1))


@exercise.mistake(
    "Your result treats p(k | d) as the same in the study and the clinic. It changes with the mix of patients."
)
def by_columns(counts, prior, loss):
    return prior @ (counts / counts.sum(axis=0) * loss).sum(axis=1)


@exercise.mistake("This is the risk under the transposed loss. Rows are states, in both tables.")
def transposed_loss(counts, prior, loss):
    return by_rates(counts, prior, loss.T)


exercise.self_check(
    "If every loss is 1 the result is 1, and if `prior` has the study's own shares it is the study's average loss. "
    "Imagine 1,000 people at the clinic: how many are in each state, and what happens to them?"
)

chapter.worked(
    "deployed_risk",
    minutes=15,
    idea=r"""
    The study tells us how the classifier treats people in each state: dividing each row of counts by its sum gives
    $p(d \mid k)$. That carries over to the clinic, and the study's mix of states does not. So the clinic's confusion
    matrix is $C(k, d) = p(k)\, p(d \mid k)$, and Theorem 7.2 prices it.
    """,
)

# Exercise 7.2

exercise = chapter.by_hand(
    "when_to_treat",
    parts={"threshold": 1, "partial_risk": 1, "ratio": 1},
    forms={"threshold": PROBABILITY, "ratio": NOT_NEGATIVE, "partial_risk": NOT_NEGATIVE},
)


@exercise.numbers
def treatment_numbers(rng):
    return {
        "visit": int(rng.integers(1, 4)),
        "treatment": int(rng.integers(4, 16)),
        "cure": rng.integers(6, 10) / 10,
        "illness": 10 * int(rng.integers(6, 13)),
        "prevalence": float(rng.choice([0.03, 0.04, 0.05, 0.08, 0.1])),
    }


def treatment_table(visit, treatment, cure, illness):
    """The rows are sick and healthy, and the columns treated and untreated."""
    return visit + np.array([[treatment + (1 - cure) * illness, illness], [treatment, 0]])


def miss_and_alarm(loss):
    return loss[0, 1] - loss[0, 0], loss[1, 0] - loss[1, 1]


def results_at(threshold, loss, prevalence):
    return {
        "threshold": threshold,
        "partial_risk": threshold * loss[0, 0] + (1 - threshold) * loss[1, 0],
        "ratio": threshold / (1 - threshold) * (1 - prevalence) / prevalence,
    }


@exercise.answer
def by_regrets(prevalence, **costs):
    loss = treatment_table(**costs)
    miss, alarm = miss_and_alarm(loss)
    return results_at(alarm / (miss + alarm), loss, prevalence)


@exercise.answer
def by_what_treating_buys(visit, treatment, cure, illness, prevalence):
    sick = treatment / (cure * illness)
    ratio = sick / prevalence / ((1 - sick) / (1 - prevalence))
    return {"threshold": sick, "partial_risk": visit + sick * illness, "ratio": ratio}


@exercise.mistake(
    "Your numbers are those for the regrets `illness` and `treatment`. A sick patient who is treated costs something "
    "too."
)
def costs_as_regrets(prevalence, **costs):
    threshold = costs["treatment"] / (costs["treatment"] + costs["illness"])
    return results_at(threshold, treatment_table(**costs), prevalence)


@exercise.mistake(
    "Your numbers are those for a treatment that always works. A sick patient who is treated may stay sick, and cost "
    "`illness` too."
)
def always_cured(cure, **rest):
    return by_regrets(cure=1, **rest)


@exercise.mistake(
    "Your partial risk is too small by `visit`. That does not move the threshold, but it is part of every loss."
)
def visit_left_out(visit, **rest):
    return by_regrets(visit=0, **rest)


@exercise.mistake("Right decisions have losses here too. Use what each error costs beyond the right decision.")
def diagonal_ignored(prevalence, **costs):
    loss = treatment_table(**costs)
    return results_at(loss[1, 0] / (loss[1, 0] + loss[0, 1]), loss, prevalence)


@exercise.mistake(
    "Your threshold is 1 minus the right one, as if the two errors were swapped. The dearer a miss, the lower the "
    "posterior at which we treat."
)
def errors_swapped(prevalence, **costs):
    loss = treatment_table(**costs)
    miss, alarm = miss_and_alarm(loss)
    return results_at(miss / (miss + alarm), loss, prevalence)


@exercise.mistake("Your threshold b / a is on the odds s / (1 − s). Turn it into a probability.")
def odds_for_probability(prevalence, **costs):
    loss = treatment_table(**costs)
    miss, alarm = miss_and_alarm(loss)
    return results_at(alarm / miss, loss, prevalence)


@exercise.mistake(
    "Your ratio is the one for prior odds that are upside down. The rarer the disease, the stronger the evidence "
    "must be."
)
def prior_inverted(prevalence, **costs):
    return by_regrets(1 - prevalence, **costs)


@exercise.mistake(
    "Your ratio is the threshold over the prevalence. A likelihood ratio multiplies odds, not probabilities."
)
def probabilities_for_odds(prevalence, **costs):
    right = by_regrets(prevalence, **costs)
    return right | {"ratio": right["threshold"] / prevalence}


@exercise.working
def treatment_working(visit, treatment, cure, illness, prevalence):
    (treated_sick, untreated_sick), (treated_healthy, untreated_healthy) = treatment_table(
        visit, treatment, cure, illness
    )
    fails = 1 - cure
    a, b = untreated_sick - treated_sick, treated_healthy - untreated_healthy
    t = b / (a + b)
    rest, healthy = 1 - t, 1 - prevalence
    risk = t * treated_sick + rest * treated_healthy
    ratio = b * healthy / (a * prevalence)
    return fill(
        r"""
        A healthy patient costs <<visit>> untreated, and $<<visit>> + <<treatment>> = <<treated_healthy>>$ treated. A
        sick one costs $<<visit>> + <<illness>> = <<untreated_sick>>$ untreated, and on average
        $<<visit>> + <<treatment>> + <<fails>> \cdot <<illness>> = <<treated_sick>>$ treated.

        A miss has the regret $a = <<untreated_sick>> - <<treated_sick>> = <<a>>$, and a false alarm has
        $b = <<treated_healthy>> - <<untreated_healthy>> = <<b>>$. The threshold is
        $t = <<b>> / (<<a>> + <<b>>) = <<t>>$.

        There, treating has the partial risk
        $<<t>> \cdot <<treated_sick>> + <<rest>> \cdot <<treated_healthy>> = <<risk>>$. As a check, not treating has
        $<<t>> \cdot <<untreated_sick>> + <<rest>> \cdot <<untreated_healthy>>$, which is the same.

        The likelihood ratio at the tie is

        $$\frac{b\, p(1)}{a\, p(0)} = \frac{<<b>> \cdot <<healthy>>}{<<a>> \cdot <<prevalence>>} = <<ratio>>.$$
        """,
        **locals(),
    )


exercise.self_check(
    threshold=(
        "Check the four losses first, above all that of treating a sick patient. At your threshold both partial risks "
        "should be equal, whatever `visit` is."
    ),
    partial_risk="Work it out for treating and for not treating. The two should agree, and both include the visit.",
    ratio="Update the prevalence by your ratio. Do you arrive at the threshold?",
)

chapter.worked(
    "when_to_treat",
    minutes=15,
    idea=r"""
    Build the table, with an expected cost where the outcome is uncertain. Right decisions have losses here too, so go
    on to the regrets $a$ and $b$. Theorem 7.3 turns them into the threshold. The partial risk needs the losses
    themselves, not the regrets. For the ratio, use that the posterior odds are the prior odds times the likelihood
    ratio.
    """,
)

# Exercise 7.3

exercise = chapter.construction(
    "impossible_class",
    points=3,
    shapes={"loss": (3, 3)},
    conditions={"loss": [ZERO_DIAGONAL, Condition("off diagonal", low=1, high=10)]},
)


@exercise.numbers
def impossible_class_numbers(rng):
    likeliest = rng.integers(55, 81)
    return {"posterior": rng.permutation([0, 100 - likeliest, likeliest]) / 100, "share": rng.integers(30, 61) / 100}


@exercise.answer
def a_compromise(posterior, share):
    impossible, rarer, likeliest = np.argsort(posterior)
    loss = 10 - 10 * np.eye(3)
    loss[[rarer, likeliest], impossible] = share * 10 * posterior[rarer]
    return {"loss": loss}


@exercise.answer
def as_cheap_as_allowed(loss):
    return {"loss": loss / loss[loss > 0].min()}


@exercise.requires(
    "Naming the impossible class is not the best decision. Its row of the loss is multiplied by 0, so look at its "
    "column.",
    mistake=lambda loss: {"loss": loss.T},
)
def impossible_class_wins(posterior, loss):
    risks = posterior @ loss
    return risks[posterior.argmin()] <= risks.min() + 1e-9


@exercise.requires(
    "Naming the impossible class is best, but its partial risk is not `share` times that of the next best decision.",
    mistake=lambda loss: {"loss": np.where(loss < 10, 1.5 * loss, loss)},
)
def wins_by_the_share(posterior, loss, share):
    best, second, _ = np.sort(posterior @ loss)
    return abs(best / second - share) <= 0.001001


@exercise.working
def impossible_class_working(posterior, share, loss):
    impossible, rarer, likeliest = np.argsort(posterior)
    chance, risks = posterior[rarer], posterior @ loss
    rival, small = risks[likeliest], risks[impossible]
    return fill(
        r"""
        Let confusing the two possible classes cost 10. The better of them is class <<likeliest>>, with the partial
        risk $10 \cdot <<chance>> = <<rival>>$. So let naming class <<impossible>> cost
        $<<share>> \cdot <<rival>> = <<small>>$ in both. The three partial risks are then $<<risks>>$.
        """,
        **locals(),
    )


chapter.worked(
    "impossible_class",
    minutes=15,
    idea=r"""
    The impossible class's row is multiplied by 0, so only its column matters. Make it a compromise, as medium is
    between small and large: naming it costs little whatever the truth, while confusing the other two costs much.
    """,
)

# Exercise 7.4

exercise = chapter.function("most_useful", warm_up=True)


@exercise.answer
def greatest_utility(posterior, utility):
    expected = posterior @ utility  # expected[x, d]
    return expected.argmax(axis=1)


@exercise.answer
def least_regret(posterior, utility):
    regret = utility.max(axis=1, keepdims=True) - utility
    return [min(reversed(range(utility.shape[1])), key=lambda d, row=row: row @ regret[:, d]) for row in posterior]


@exercise.accept
def any_best(posterior, utility):
    return AnyOptimal(bdt.optimal_decisions(posterior, -utility))


@exercise.family("tables of any shape and sign", points=1, cases=7)
def any_utility(rng):
    states, decisions = different_sizes(rng, 2) if rng.random() < 0.5 else [rng.integers(2, 4)] * 2
    utility = random_loss(rng, states, decisions) - rng.choice([8, 40])
    return random_rows(rng, 6, states), utility / rng.choice([1, 10_000])


@exercise.mistake("These are the worst decisions. A utility is to be maximized.")
def minimized(posterior, utility):
    return np.argmin(posterior @ utility, axis=1)


@exercise.mistake("This is the most probable state. The best decision depends on the utilities too.")
def likeliest_state(posterior, utility):
    return np.argmax(posterior, axis=1)


@exercise.mistake("These decisions would be best if the likeliest state were certain. The other states count too.")
def as_if_certain(posterior, utility):
    return utility.argmax(axis=1)[posterior.argmax(axis=1)]


@exercise.mistake("These decisions suit the transposed table. Rows are states and columns are decisions.")
def transposed_utility(posterior, utility):
    return np.argmax(posterior @ utility.T, axis=1)


exercise.self_check(
    "Where the state is certain, you should pick the greatest entry of its row of `utility`. Adding 100 to every "
    "utility should change no decision."
)

chapter.worked(
    "most_useful",
    minutes=8,
    idea=r"""
    The expected utility of decision $d$ is $\sum_k p(k \mid x)\, U(k, d)$, a matrix product like the partial risk.
    The only change is that we take the largest entry of each row.
    """,
)

# Exercise 7.5

proof = chapter.proof("invariance_proof", points=2)
proof.step(
    "A",
    r"$R'(x, d) = \lambda(x)\, R(x, d) + \sum_k p(k \mid x)\, c(x, k)$.",
    r"$R'(x, d) - \lambda(x)\, R(x, d)$ is the posterior mean of the fee.",
)
proof.step(
    "B",
    r"At every $x$, $\operatorname{argmin}_d R'(x, d) = \operatorname{argmin}_d R(x, d)$.",
    "The same decisions minimize both partial risks at $x$.",
    needs="A",
)
proof.step(
    "C",
    "A strategy $q$ minimizes $R'(q)$ exactly when each $q(x)$ minimizes $R'(x, d)$.",
    "The new risk is least exactly when each of its terms is least.",
)
proof.step(
    "D",
    r"The minimizers of $R'(q)$ are the $q$ with every $q(x) \in \operatorname{argmin}_d R(x, d)$.",
    "The new risk is least exactly when each decision taken has the least old partial risk.",
    needs="BC",
)
proof.false_step(
    r"A strategy $q$ minimizes $R'(q)$ exactly when each $q(x)$ minimizes $R'(x, d) - R(x, d)$.",
    "The new risk is least exactly when its largest term is least.",
    flaws=[
        "where the stakes are below 1, this difference is least for the worst decision.",
        "the risk is a sum, so a poor decision in a small term still raises it.",
    ],
)
proof.false_step(
    r"Any two strategies have $R'(q_1) \le R'(q_2)$ exactly when $R(q_1) \le R(q_2)$.",
    "The new risk and the old one rank all the strategies in the same order.",
    flaws=["of two strategies that err at different observations, the stakes there decide which is worse."],
)
proof.false_step(
    r"$R'(x, d) = \lambda(x)\, R(x, d) + \sum_k p(k)\, c(x, k)$.",
    r"$R'(x, d) = \lambda(x)\, \bigl[R(x, d) + \sum_k p(k \mid x)\, c(x, k)\bigr]$.",
    flaws=[
        "a partial risk averages under the posterior, not under the prior.",
        "the stakes multiply W alone, and not the fee.",
    ],
)
proof.false_step(
    r"The minimizers of $R'(q)$ are the $q$ with every $q(x) \in \operatorname{argmin}_d \sum_k p(k)\, W(k, d)$.",
    "The new risk is least exactly when the decision taken at the highest stakes has the least old partial risk.",
    flaws=[
        "this averages under the prior, and so takes no notice of the observation.",
        "all the stakes are positive, so the decisions at the other observations count too.",
    ],
)
proof.false_step(
    r"At every $x$, $\min_d R'(x, d) = \lambda(x) \min_d R(x, d)$.",
    "A decision has a new partial risk of 0 at $x$ exactly when its old one is 0.",
    flaws=["the fees do change the partial risks. At one x, they change them all by the same amount."],
)

chapter.worked(
    "invariance_proof",
    minutes=10,
    idea=r"""
    The proof of Theorem 7.4 fails here, because the two losses need not rank all strategies alike. So work at one $x$.
    Write the new partial risk in terms of the old (<<A>>). The added term does not depend on the decision, and the
    factor is positive, so neither changes the minimizers (<<B>>). The new risk is a sum with one choice in each term
    (<<C>>). Together these give <<D>>, and by Theorem 1.3 those are the Bayes strategies of $W$.
    """,
)

# Exercise 7.6

exercise = chapter.function("lending_profit")


def expected_gains(bad, amounts, interest, recovery, fee):
    return amounts * ((1 - bad) * interest - bad * (1 - recovery)) - fee


@exercise.answer
def positive_gains(bad, amounts, interest, recovery, fee):
    if_good = amounts * interest - fee
    if_bad = -amounts * (1 - recovery) - fee
    granting = (1 - bad) * if_good + bad * if_bad
    # Refusing earns 0, and the bank takes the better of the two.
    return np.maximum(granting, 0).sum()


@exercise.answer
def a_table_each(bad, amounts, interest, recovery, fee):
    total = 0
    for s, amount in zip(bad, amounts, strict=True):
        loss = [[0, fee + amount - recovery * amount], [0, fee - interest * amount]]
        total -= bdt.partial_risks([s, 1 - s], loss).min()
    return total


def applicants(rng):
    bad, amounts = rng.integers(0, 51, size=7) / 50, 100 * rng.choice([2, 5, 10, 20, 50], size=7)
    bad[:3] = rng.integers(0, 15, size=3) / 50
    return rng.permutation(bad), amounts, rng.integers(2, 11) / 20, rng.choice([0, 0.2, 0.4, 0.7, 0.8, 0.9])


@exercise.family("loans large and small, safe and risky", points=4, cases=8)
def with_fee(rng):
    return *applicants(rng), float(rng.choice([0, 30, 50, 80, 120]))


@exercise.mistake(
    "Your total is that of lending to everyone who will probably repay. A default and a repayment need not weigh the "
    "same."
)
def probably_good(bad, amounts, interest, recovery, fee):
    return expected_gains(bad, amounts, interest, recovery, fee)[bad < 0.5].sum()


@exercise.mistake(
    "You leave out the profitable loans that will probably default. With a high `recovery`, there are some."
)
def never_probably_bad(bad, amounts, interest, recovery, fee):
    return positive_gains(bad[bad <= 0.5], amounts[bad <= 0.5], interest, recovery, fee)


@exercise.mistake(
    "Your total is that of a bank that loses the fraction `recovery` of a bad loan. That is what it gets back."
)
def recovery_as_loss(bad, amounts, interest, recovery, fee):
    return positive_gains(bad, amounts, interest, 1 - recovery, fee)


@exercise.mistake("Your total is that of a bank that earns interest on bad loans too.")
def interest_from_all(bad, amounts, interest, recovery, fee):
    return np.maximum(amounts * (interest - bad * (1 - recovery)) - fee, 0).sum()


@exercise.mistake(
    "Your total is that of one threshold for all, which takes no notice of the fee. With a fee, a small loan has to "
    "be safer than a large one."
)
def one_threshold(bad, amounts, interest, recovery, fee):
    return expected_gains(bad, amounts, interest, recovery, fee)[bad < interest / (interest + 1 - recovery)].sum()


@exercise.mistake("Your total is short by one fee for each refusal. A refusal costs nothing.")
def fee_for_all(bad, amounts, interest, recovery, fee):
    return positive_gains(bad, amounts, interest, recovery, 0) - fee * len(bad)


exercise.self_check(
    "Do the accounts for one applicant with `bad` = 0, and one with `bad` = 1: what goes out, and what comes "
    "back? One more applicant should never lower the total, and a huge `fee` should make it 0."
)

chapter.worked(
    "lending_profit",
    minutes=20,
    idea=r"""
    Each applicant has a utility table of their own. Work out the expected profit of granting, and grant when it is
    positive.

    For an amount $m$, that is when the probability of default is below
    $(\text{interest} - \text{fee}/m) / (\text{interest} + 1 - \text{recovery})$. Without a fee the amount cancels,
    and one threshold serves for everyone. With a fee, a small loan has to be safer than a large one.
    """,
)

# Exercise 7.7

exercise = chapter.function("tuned_threshold", warm_up=True)


def averages_at(thresholds, scores, states, loss):
    return loss[states, (scores < np.asarray(thresholds)[:, None]).astype(int)].mean(axis=1)


def best_among(thresholds, scores, states, loss):
    averages = averages_at(thresholds, scores, states, loss)
    return thresholds[averages.argmin()], averages.min()


@exercise.answer
def try_each(scores, states, loss):
    best_threshold, least = np.inf, np.inf
    for threshold in [*np.unique(scores), np.inf]:
        decisions = np.where(scores >= threshold, 0, 1)
        average = loss[states, decisions].mean()
        if average < least:
            best_threshold, least = threshold, average
    return best_threshold, least


@exercise.answer
def one_pass(scores, states, loss):
    total = loss[states, 1].sum()
    best = np.inf, total
    for score in sorted(set(scores), reverse=True):
        total += sum(loss[k, 0] - loss[k, 1] for k in states[scores == score])
        if total < best[1]:
            best = score, total
    return [best[0], best[1] / len(scores)]


@exercise.accept
def any_best_threshold(scores, states, loss):
    thresholds = np.append(np.unique(scores), np.inf)
    averages = averages_at(thresholds, scores, states, loss)
    best = thresholds[averages <= averages.min() + 1e-9]
    return Each([OneOf([Close(float(t)) for t in best]), Close(float(averages.min()))])


@exercise.family("scores that help or mislead, some of them equal", points=1, cases=9)
def scored_cases(rng):
    ranks, states = rng.integers(1, 7, size=9), np.zeros(9, dtype=int)
    while not np.ptp(states):
        states = (7 * rng.random(9) > ranks).astype(int)
    scores = (rng.choice([-1, 1], p=[0.35, 0.65]) * ranks + rng.choice([-8, 0, 8])) / rng.choice([0.1, 10, 10_000])
    regrets = rng.choice(np.arange(2.0, 10), 2, replace=False) * (1 - np.eye(2))
    return scores, states, regrets + rng.integers(-6, 7, size=(2, 1))


@exercise.mistake("This suits the transposed loss. A miss is `loss[0, 1]`: state 0, decision 1.")
def transposed_costs(scores, states, loss):
    return try_each(scores, states, loss.T)


@exercise.mistake("Your results are those for a loss with zeros on its diagonal. Right decisions have losses here too.")
def diagonal_dropped(scores, states, loss):
    return try_each(scores, states, loss * (1 - np.eye(2)))


@exercise.mistake("Your results are those of deciding 1 at high scores. Here a high score speaks for state 0.")
def high_means_one(scores, states, loss):
    return try_each(scores, states, loss[:, ::-1])


@exercise.mistake(
    "Your results are those of cutting the sorted cases between two equal scores. No threshold can do that."
)
def cuts_ties(scores, states, loss):
    order = np.argsort(-scores, kind="stable")
    changes = np.cumsum([0, *(loss[states[order], 0] - loss[states[order], 1])])
    return [np.inf, *scores[order]][changes.argmin()], (loss[states, 1].sum() + changes.min()) / len(scores)


@exercise.mistake("You never return `np.inf`. It may be best to decide 1 for every case.")
def flags_something(scores, states, loss):
    return best_among(np.unique(scores), scores, states, loss)


@exercise.mistake("You never return the lowest score. It may be best to decide 0 for every case.")
def spares_something(scores, states, loss):
    return best_among([*np.unique(scores)[1:], np.inf], scores, states, loss)


exercise.self_check(
    "Apply your threshold to the cases, and see whether their average loss is the one that you return. Adding 100 "
    "to every loss should add just 100 to it. Can your search find both of the constant rules, and does it keep "
    "equal scores together?"
)

chapter.worked(
    "tuned_threshold",
    minutes=20,
    idea=r"""
    The decisions change only when the threshold passes a score, so try each distinct score, and $\infty$. Applying
    the rule itself to every candidate keeps equal scores together. For many cases, sort once and update the total
    loss as in the text.
    """,
)

# Exercise 7.8

exercise = chapter.function("implied_loss")


def break_even_values(posterior, decisions, loss, k, d):
    """For each case, the entry at which d ties with its best rival, and whether d was taken."""
    risks = posterior @ np.nan_to_num(loss)
    rival = np.delete(risks, d, axis=1).min(axis=1)
    return (rival - risks[:, d]) / posterior[:, k], decisions == d


@exercise.answer
def case_by_case(posterior, decisions, loss, k, d):
    known = np.nan_to_num(loss)  # with 0 for the unknown entry
    low, high = -np.inf, np.inf
    for belief, taken in zip(posterior, decisions, strict=True):
        risks = belief @ known
        best_rival = np.delete(risks, d).min()
        tie = (best_rival - risks[d]) / belief[k]
        if taken == d:
            high = min(high, tie)
        else:
            low = max(low, tie)
    return [low, high]


@exercise.answer
def by_best_rival(posterior, decisions, loss, k, d):
    values, taken = break_even_values(posterior, decisions, loss, k, d)
    return [values[~taken].max(initial=-np.inf), values[taken].min(initial=np.inf)]


@exercise.answer
def by_every_inequality(posterior, decisions, loss, k, d):
    low, high = -np.inf, np.inf
    loss[k, d] = 0
    for row, chosen in zip(posterior, decisions, strict=True):
        risks = row @ loss
        if chosen == d:
            high = min(high, *((risks[e] - risks[d]) / row[k] for e in range(len(risks)) if e != d))
        else:
            low = max(low, (risks[chosen] - risks[d]) / row[k])
    return low, high


def expert(rng, states, decisions, cases):
    """Beliefs, an expert's decisions on them, and the loss with an entry hidden in a column that was used."""
    posterior, loss = random_rows(rng, cases, states), random_loss(rng, states, decisions)
    loss[np.arange(states), rng.permutation(states) % decisions] -= 12
    loss *= rng.choice([1, 100])
    chosen = np.argmin(posterior @ loss, axis=1)
    k, d = int(rng.integers(states)), int(rng.choice(chosen))
    loss[k, d] = np.nan
    return posterior, chosen, loss, k, d


@exercise.family("two states and two decisions", points=2, cases=4)
def small_expert(rng):
    return expert(rng, 2, 2, 6)


@exercise.family("larger tables", points=2, cases=4)
def large_expert(rng):
    return expert(rng, *rng.permutation([3, 4]), 8)


@exercise.family("a decision that is always or never taken", points=1, cases=4)
def one_sided_expert(rng):
    posterior, chosen, loss, k, d = expert(rng, 2, 3, 6)
    kept = chosen == d if rng.random() < 0.5 or (chosen == d).all() else chosen != d
    return posterior[kept], chosen[kept], loss, k, d


@exercise.mistake("Your ends are the loosest of the cases' bounds. The entry has to explain every decision at once.")
def loosest(posterior, decisions, loss, k, d):
    values, taken = break_even_values(posterior, decisions, loss, k, d)
    return [min(values[~taken], default=-np.inf), max(values[taken], default=np.inf)]


@exercise.mistake(
    "Your ends are gaps between partial risks. How far does a partial risk move when the unknown entry rises by 1?"
)
def not_divided(posterior, decisions, loss, k, d):
    values, taken = break_even_values(posterior, decisions, loss, k, d)
    gaps = values * posterior[:, k]
    return [gaps[~taken].max(initial=-np.inf), gaps[taken].min(initial=np.inf)]


@exercise.mistake(
    "Your ends are those for a column d that is 0 apart from the unknown entry. Its known entries count too."
)
def column_dropped(posterior, decisions, loss, k, d):
    loss[:, d] = 0
    return by_best_rival(posterior, decisions, loss, k, d)


@exercise.mistake(
    "Where she took d, your high end is never above 0. That happens if d, with 0 for the unknown entry, is among its "
    "own rivals."
)
def its_own_rival(posterior, decisions, loss, k, d):
    low, high = by_best_rival(posterior, decisions, loss, k, d)
    return [low, min(high, 0) if d in decisions else high]


@exercise.mistake("Your low end is never below 0. It may be negative, or even `-np.inf`.")
def never_negative(posterior, decisions, loss, k, d):
    low, high = by_best_rival(posterior, decisions, loss, k, d)
    return [max(low, 0), high]


@exercise.mistake(
    "If she always took decision d, no case bounds the entry from below. The low end is then `-np.inf`.",
    family="a decision that is always or never taken",
)
def closed_below(posterior, decisions, loss, k, d):
    values, taken = break_even_values(posterior, decisions, loss, k, d)
    return [max(values[~taken], default=values.min()), values[taken].min(initial=np.inf)]


@exercise.mistake(
    "If she never took decision d, no case bounds the entry from above. The high end is then `np.inf`.",
    family="a decision that is always or never taken",
)
def closed_above(posterior, decisions, loss, k, d):
    values, taken = break_even_values(posterior, decisions, loss, k, d)
    return [values[~taken].max(initial=-np.inf), min(values[taken], default=values.max())]


exercise.self_check(
    "Put a finite end of your interval into `loss`: all her decisions should be optimal, and one should tie with "
    "a rival. If she never took `d` there is no upper bound, and if she always did there is no lower one. More "
    "cases can only narrow the interval."
)

chapter.worked(
    "implied_loss",
    minutes=40,
    idea=r"""
    Call the unknown entry $z$. It enters only the partial risk of $d$, which is a known part plus $p(k \mid x)\, z$,
    and so rises with $z$. For each case, find the $z$ at which $d$ ties with the best of the other decisions. If she
    took $d$, then $z$ is at most that value. If she did not, it is at least that value. All the bounds must hold at
    once, so keep the tightest on each side.
    """,
)

# Exercise 7.9

chapter.written(
    "the_converse",
    model_answer=r"""
    **(a)** Let the regrets of a miss and a false alarm be $a, b$ for $W$ and $a', b'$ for $W'$. Equal thresholds
    mean $b / (a + b) = b' / (a' + b')$, so $b a' = b' a$. Put $\lambda = a'/a = b'/b$, which is positive. Then
    the regret tables satisfy $W'(k, d) - W'(k, k) = \lambda\, [W(k, d) - W(k, k)]$ for all $k$ and $d$: both sides are
    0 on the diagonal, and off it these are $a' = \lambda a$ and $b' = \lambda b$. So
    $W'(k, d) = \lambda W(k, d) + c(k)$, with $c(k) = W'(k, k) - \lambda W(k, k)$.

    **(b)** Take

    $$
    W = \begin{pmatrix} 0 & 1 & 2 \\ 1 & 0 & 2 \end{pmatrix}, \qquad
    W' = \begin{pmatrix} 0 & 1 & 3 \\ 1 & 0 & 3 \end{pmatrix}.
    $$

    In both, the first two decisions have partial risks $1 - s$ and $s$, and the third is never optimal, so the
    optimal decisions agree at every posterior. If $W' = \lambda W + c(k)$, the first row gives $c(0) = 0$ from its
    first entry and $\lambda = 1$ from its second, and then its third would need $3 = 2$.
    """,
    rubric=[
        (1, "(a) Deduces from the equal thresholds that the two pairs of regrets have one positive ratio."),
        (1, "(a) Gives the constants c(k), and checks the equation for all four entries."),
        (1, "(b) Gives two tables, and shows that their optimal decisions agree at every posterior."),
        (1, "(b) Shows that no factor and constants turn one table into the other."),
    ],
)

chapter.worked(
    "the_converse",
    minutes=25,
    idea=r"""
    For (a), pass to the regrets, which removes the constants $c(k)$. The threshold fixes the ratio of the two
    regrets, and only their scale is left. For (b), ask which entries of a table could change without any decision
    revealing it.
    """,
)

# What the exercises lean on, when they are set without the chapter

chapter.leans_on("Chapter 7", "1: Here is the notation in brief ...")
chapter.leans_on("Theorem 7.2", "Definition 7.1")
chapter.leans_on("deployed_risk", "Theorem 7.2")
chapter.leans_on("when_to_treat", "Theorem 7.3", "The rule can also be put in terms ...")
chapter.leans_on("impossible_class")
chapter.leans_on("most_useful", "Economists prefer a **utility** ... $W = -U$.")
chapter.leans_on("invariance_proof", "Theorem 7.4")
chapter.leans_on("lending_profit", "Theorem 7.3")
chapter.leans_on("tuned_threshold", "Often we have only a **score** ...", "There are infinitely many thresholds ...")
chapter.leans_on("implied_loss")
chapter.leans_on("the_converse")
