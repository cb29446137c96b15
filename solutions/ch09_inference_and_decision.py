"""Chapter 9: answers, cases, known mistakes, the rubric and worked solutions."""

import numpy as np
from scipy.special import expit, log_softmax, logsumexp, softmax

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.form import NOT_NEGATIVE, PROBABILITY
from bdt_course.exercises.generators import different_sizes, random_distribution, random_joint, random_loss
from bdt_course.exercises.worked import fill

chapter = Chapter("09_inference_and_decision")

# Exercise 9.1

exercise = chapter.by_hand(
    "small_fit",
    parts={"variance": 1, "boundary": 1, "posterior": 1},
    forms={"variance": NOT_NEGATIVE, "posterior": PROBABILITY},
)

exercise.self_check(
    variance="It should lie between the two `variances`, and nearer that of the larger group.",
    boundary=(
        "With a prevalence of 1/2 it would be midway between the means. It moves from there to the side of the state "
        "that is rarer at your clinic."
    ),
    posterior="Your method should give 1/2 at the boundary. Does it use the shared variance, and the clinic's prior?",
)

chapter.worked(
    "small_fit",
    minutes=15,
    idea=r"""
    The shared variance is an average over patients, so it weights each state's variance by its number of patients. The
    study tells us the likelihoods, but the prior must be the clinic's. With one variance, the terms in $x^2$ cancel
    from the log odds, which leaves a straight line. The boundary is its zero, and the logistic function turns its
    height into a posterior.
    """,
)


@exercise.numbers
def marker_numbers(rng):
    while True:
        low, gap = rng.integers(5, 10), rng.integers(3, 6)
        numbers = {
            "counts": [2 * rng.integers(4, 8), 2 * rng.integers(1, 3)],
            "means": [low + gap, low],
            "variances": [rng.integers(8, 12), rng.integers(2, 4)],
            "prevalence": rng.integers(2, 7) / 20,
            "level": low + gap + rng.integers(0, 3),
        }
        right = by_formula(**numbers)
        # Near the boundary a wrong slope would pass, and near the sick mean so would a weighted mean for the boundary.
        if abs(right["posterior"] - 0.5) > 0.05 and right["boundary"] > low + gap:
            return numbers


def fitted_results(means, level, variance, prior):
    weight = (means[0] - means[1]) / variance
    boundary = np.mean(means) - np.log(prior / (1 - prior)) / weight
    return {"variance": variance, "boundary": boundary, "posterior": expit(weight * (level - boundary))}


@exercise.answer
def by_formula(counts, means, variances, prevalence, level):
    return fitted_results(means, level, np.average(variances, weights=counts), prevalence)


@exercise.answer
def from_records_that_fit(counts, means, variances, prevalence, level):
    levels = [means[k] + np.sqrt(variances[k]) * (-1) ** j for k in (0, 1) for j in range(counts[k])]
    study = bdt.fit_normal_model(np.c_[levels], np.repeat([0, 1], counts), "shared")
    model = bdt.NormalModel([prevalence, 1 - prevalence], study.means, study.covariances)
    weights, offsets = bdt.linear_discriminants(model.means, model.covariances[0], model.prior)
    return {
        "variance": model.covariances[0, 0, 0],
        "boundary": (offsets[1] - offsets[0]) / (weights[0, 0] - weights[1, 0]),
        "posterior": model.posterior([[level]])[0, 0],
    }


@exercise.working
def small_fit_working(counts, means, variances, prevalence, level):
    (m0, m1), (mean0, mean1), (v0, v1) = counts, means, variances
    m, healthy = m0 + m1, 1 - prevalence
    variance = (m0 * v0 + m1 * v1) / m
    slope, middle, prior_term = (mean0 - mean1) / variance, (mean0 + mean1) / 2, np.log(healthy / prevalence)
    boundary = middle + prior_term / slope
    log_odds = slope * (level - middle) - prior_term
    posterior = expit(log_odds)
    return fill(
        r"""
        **The variance.** A state's variance times its number of patients is the sum of their squared distances from
        their own mean. Add the two sums, and average over all <<m>> patients:
        $$
        \frac{<<m0>> \cdot <<v0>> + <<m1>> \cdot <<v1>>}{<<m>>} = <<variance>>.
        $$

        **The boundary.** At the clinic the prior odds of sickness are <<prevalence>> to <<healthy>>, so the log odds
        are
        $$
        \frac{(x - <<mean1>>)^2 - (x - <<mean0>>)^2}{2 \cdot <<variance>>} + \log \frac{<<prevalence>>}{<<healthy>>}
        = <<slope>>\, (x - <<middle>>) - <<prior_term>>.
        $$
        They are zero at $x = <<middle>> + <<prior_term>> / <<slope>> = <<boundary>>$.

        **The posterior.** At $x = <<level>>$ the log odds are $\lambda = <<log_odds>>$, and the probability of sickness
        is $1 / (1 + e^{-\lambda}) = <<posterior>>$.
        """,
        **locals(),
    )


@exercise.mistake(
    "Your numbers are those for the plain mean of the two variances. The shared one is an average over all the "
    "patients."
)
def states_weighted_equally(counts, means, variances, prevalence, level):
    return fitted_results(means, level, np.mean(variances), prevalence)


@exercise.mistake(
    "Your numbers are those for variances weighted by the clinic's prior. They were measured on the study's patients."
)
def weighted_by_prevalence(counts, means, variances, prevalence, level):
    return fitted_results(means, level, np.dot([prevalence, 1 - prevalence], variances), prevalence)


@exercise.mistake(
    "Your numbers are those for variances weighted by one less than each count. Here each is a plain mean of squares."
)
def weighted_by_one_fewer(counts, means, variances, prevalence, level):
    return fitted_results(means, level, np.average(variances, weights=np.subtract(counts, 1)), prevalence)


@exercise.mistake(
    "Your numbers are those for the study's share of sick patients, which its organizers chose. The prior is the "
    "clinic's."
)
def prior_of_the_study(counts, means, variances, prevalence, level):
    return by_formula(counts, means, variances, counts[0] / sum(counts), level)


@exercise.mistake("Your numbers are those for equally likely states. The log odds have a term for the prior too.")
def prior_term_dropped(counts, means, variances, prevalence, level):
    return by_formula(counts, means, variances, 0.5, level)


@exercise.mistake(
    "Your numbers are those for prior odds that are upside down. The rarer state needs more evidence, so the "
    "boundary moves its way."
)
def odds_upside_down(counts, means, variances, prevalence, level):
    return by_formula(counts, means, variances, 1 - prevalence, level)


# Exercise 9.2

exercise = chapter.function("stable_posterior", warm_up=True)

exercise.self_check(
    "Each row should sum to 1, and a row of equal entries should give the prior. Subtracting 5000 from one row "
    "alone should change nothing in any row."
)

chapter.worked(
    "stable_posterior",
    minutes=10,
    idea=r"""
    Add the log prior to get the log joint. Multiplying a row of the joint by a constant does not change its posterior,
    so subtract each row's largest logarithm before exponentiating. Every row then contains a 1, and its sum cannot
    vanish.
    """,
)


@exercise.answer
def by_shifting(log_likelihood, prior):
    log_joint = log_likelihood + np.log(prior)
    scaled = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))  # each row has its own shift
    return scaled / scaled.sum(axis=1, keepdims=True)


@exercise.answer
def by_differences(log_likelihood, prior):
    return prior / (np.exp(log_likelihood[:, None, :] - log_likelihood[:, :, None]) @ prior)


@exercise.family("likelihoods far too small for floating point", points=1)
def deep_logs(rng):
    observations, states = different_sizes(rng, 2)
    logs = rng.integers(-8, 1, size=(observations, states)) / 2 - 1000 * (1 + rng.permutation(observations))[:, None]
    logs[logs[:, 0].argmin(), rng.integers(states)] -= 5000
    prior = random_distribution(rng, states)
    if rng.random() < 0.4:
        # A state that is all but ruled out beforehand, and that the observations bring back.
        prior[0], logs[:, 0] = 1e-20, logs[:, 0] + 45
    return logs, prior / prior.sum()


@exercise.mistake(
    "Every entry of your result is NaN. Likelihoods that underflow to 0 do that, by leaving 0/0, and so does the "
    "logarithm of a logarithm that is negative."
)
def underflows(log_likelihood, prior):
    joint = np.exp(log_likelihood) * prior
    return joint / joint.sum(axis=1, keepdims=True)


@exercise.mistake(
    "Only the row with the largest likelihoods comes out right, as when the whole table is shifted by one number. "
    "Each row needs its own."
)
def one_shift(log_likelihood, prior):
    return underflows(log_likelihood - log_likelihood.max(), prior)


@exercise.mistake("You get NaN in a row whose entries lie far apart. After your shift, can an exponent still be large?")
def shifted_by_the_least(log_likelihood, prior):
    return underflows(log_likelihood - log_likelihood.min(axis=1, keepdims=True), prior)


@exercise.mistake("Your results are those of adding the prior itself to the log likelihood. Add its logarithm.")
def prior_not_logged(log_likelihood, prior):
    return by_shifting(log_likelihood, np.exp(prior))


@exercise.mistake("The prior plays no part in your result.")
def prior_left_out(log_likelihood, prior):
    return by_shifting(log_likelihood, np.ones_like(prior))


@exercise.mistake(
    "Your results are those of shifting each column by its own number, which changes the odds of the states. Shift "
    "each row."
)
def shifted_by_column(log_likelihood, prior):
    log_joint = log_likelihood + np.log(prior)
    return underflows(log_joint - log_joint.max(axis=0), 1)


# Exercise 9.3

exercise = chapter.function("bit_posterior")

exercise.self_check(
    "`np.exp` of each row should sum to 1, and a new patient who is all blanks should get the log prior. Add a "
    "question that every training patient left blank: nothing should change. Do you count `a` for each question "
    "and each state separately?"
)

chapter.worked(
    "bit_posterior",
    minutes=30,
    idea=r"""
    Let $r_{ki}$ be the estimated probability of a 1 on question $i$ in state $k$. Independence makes the likelihood a
    product, so the log joint is a sum:

    $$
    \log \hat p(x, k) = \log \frac{m_k}{m} + \sum_{i:\, x_i = 1} \log r_{ki} + \sum_{i:\, x_i = 0} \log (1 - r_{ki}).
    $$
    A blank is in neither sum. The answer that we did not see was 1 or 0, so its factor is $r_{ki} + (1 - r_{ki}) = 1$.

    The log posterior is this minus $\log \hat p(x)$, which log-sum-exp gives. Subtract the logarithms: a posterior that
    has once been rounded to 0 cannot be recovered.
    """,
)


def fitted_bits(bits, states):
    ones, zeros = (np.array([(bits[states == k] == bit).sum(axis=0) for k in np.unique(states)]) for bit in (1, 0))
    return (ones + 1) / (ones + zeros + 2), np.bincount(states) / len(states)


def log_joint_of_bits(new_bits, rates, prior):
    return (new_bits == 1) @ np.log(rates).T + (new_bits == 0) @ np.log(1 - rates).T + np.log(prior)


def normalized(logs):
    return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)


@exercise.answer
def in_logs(bits, states, new_bits):
    log_joint = np.zeros((len(new_bits), states.max() + 1))
    for k in range(states.max() + 1):
        own = bits[states == k]
        rates = ((own == 1).sum(axis=0) + 1) / ((own != -1).sum(axis=0) + 2)
        log_likelihood = (new_bits == 1) @ np.log(rates) + (new_bits == 0) @ np.log(1 - rates)
        log_joint[:, k] = np.log(len(own) / len(bits)) + log_likelihood
    shifted = log_joint - log_joint.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@exercise.answer
def one_patient_at_a_time(bits, states, new_bits):
    rates, prior = fitted_bits(bits, states)
    factors = [np.where(row == 1, rates, 1 - rates)[:, row >= 0] for row in new_bits]
    return log_softmax([np.log(each).sum(axis=1) + np.log(prior) for each in factors], axis=1)


def with_blanks(rng, bits, rate):
    return np.where(rng.random(bits.shape) < rate, -1, bits)


def random_bits(rng, kinds, width, new):
    counts = 1 + rng.permutation(3)[:kinds]
    states = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    return rng.integers(2, size=(len(states), width)), states, rng.integers(2, size=(new, width))


@exercise.family("a few bits", points=2, cases=3)
def few_bits(rng):
    bits, states, new_bits = random_bits(rng, rng.integers(2, 4), rng.integers(2, 6), 4)
    return with_blanks(rng, bits, 0.25), states, with_blanks(rng, new_bits, 0.25)


@exercise.family("1,200 bits", points=2, cases=2)
def many_bits(rng):
    bits, states, new_bits = random_bits(rng, 2, 1200, 2)
    if rng.random() < 0.5:
        # Patients who answer as is typical of their state make the other states less probable than e^-745.
        typical = rng.integers(2, size=1200) ^ np.arange(2)[:, None]
        bits = typical[states] ^ (rng.random(bits.shape) < 0.02)
        new_bits[0] = typical[rng.integers(2)]
    return with_blanks(rng, bits, 0.01), states, with_blanks(rng, new_bits, 0.01)


@exercise.mistake(
    "Your results are those of reading every blank as a 0, as `BernoulliNB` does. A blank is evidence for no state."
)
def blanks_as_zeros(bits, states, new_bits):
    return in_logs(bits.clip(0), states, new_bits.clip(0))


@exercise.mistake("Your results are those of reading a new patient's blanks as 0. The answer could have been either.")
def new_blanks_as_zeros(bits, states, new_bits):
    return in_logs(bits, states, new_bits.clip(0))


@exercise.mistake(
    "Your results are those of counting a training patient's blank in `a`, as if it were a 0. Count only the "
    "patients who answered."
)
def training_blanks_as_zeros(bits, states, new_bits):
    return in_logs(bits.clip(0), states, new_bits)


@exercise.mistake(
    "Your results are those of taking a blank for a third answer, as `CategoricalNB` does. It says nothing about the "
    "state."
)
def blank_as_an_answer(bits, states, new_bits):
    counts = np.bincount(states)
    matches = np.array([(bits[states == k] == new_bits[:, None]).sum(axis=1) for k in range(len(counts))])
    return normalized(np.log((matches + 1) / (counts[:, None, None] + 3)).sum(axis=2).T + np.log(counts))


@exercise.mistake("This is the log joint. Subtract log p(x) from each row.")
def log_joint_returned(bits, states, new_bits):
    return log_joint_of_bits(new_bits, *fitted_bits(bits, states))


@exercise.mistake("Your results are those of using only the answers that are 1. An answer of 0 is evidence too.")
def zeros_ignored(bits, states, new_bits):
    rates, prior = fitted_bits(bits, states)
    return normalized((new_bits == 1) @ np.log(rates).T + np.log(prior))


@exercise.mistake("Your results are those for equally likely states. Estimate the prior from how often each occurs.")
def equal_priors(bits, states, new_bits):
    return normalized(log_joint_of_bits(new_bits, fitted_bits(bits, states)[0], 1))


@exercise.mistake(
    "Your results are those for a prior with imaginary patients too. It is the plain fraction of patients in each "
    "state."
)
def prior_smoothed(bits, states, new_bits):
    return normalized(log_joint_of_bits(new_bits, fitted_bits(bits, states)[0], np.bincount(states) + 1))


@exercise.mistake("These are the posteriors themselves. Return their natural logarithms.")
def not_in_logs(bits, states, new_bits):
    return np.exp(in_logs(bits, states, new_bits))


@exercise.mistake(
    "On long checklists your results are those of joints that have underflowed to 0. Find them in logarithms, and "
    "normalize without leaving those.",
    family="1,200 bits",
)
def multiplied_out(bits, states, new_bits):
    joint = np.exp(log_joint_returned(bits, states, new_bits))
    return np.log(joint / joint.sum(axis=1, keepdims=True))


@exercise.mistake(
    "You return `-inf` where a posterior is too small for floating point. Its logarithm is not: stay in logarithms "
    "to the end.",
    family="1,200 bits",
)
def logged_afterwards(bits, states, new_bits):
    return np.log(not_in_logs(bits, states, new_bits))


@exercise.mistake(
    "Your results are those of dropping every training patient who left a blank. The answers that they did give "
    "still count."
)
def complete_patients_only(bits, states, new_bits):
    return in_logs(np.where((bits == -1).any(axis=1, keepdims=True), -1, bits), states, new_bits)


# Exercise 9.4

proof = chapter.proof("plug_in_proof", points=2)
proof.step(
    "A",
    "Where the strategies agree, $e(x) = 0$.",
    r"If $\hat q(x) = q^*(x)$, the two partial risks at $x$ are equal.",
)
proof.step(
    "B",
    r"Where the strategies differ, $e(x) = 2 \lvert s - \tfrac12 \rvert$.",
    r"If $\hat q(x) \ne q^*(x)$, then $e(x) = \lvert s - (1 - s) \rvert$.",
)
proof.step(
    "C",
    r"Where the strategies differ, $\tfrac12$ lies between $s$ and $\hat s$, ends included.",
    r"If $\hat q(x) \ne q^*(x)$, then $(s - \tfrac12)(\hat s - \tfrac12) \le 0$.",
)
proof.step(
    "D",
    r"Where the strategies differ, $\lvert s - \tfrac12 \rvert \le \lvert \hat s - s \rvert$.",
    r"If $\hat q(x) \ne q^*(x)$, then $s$ is at least as far from $\hat s$ as from $\tfrac12$.",
    needs="C",
)
proof.step(
    "E",
    r"At every $x$, $e(x) \le 2 \lvert \hat s - s \rvert$.",
    r"$\sum_x p(x)\, e(x) \le \sum_x 2 p(x)\, \lvert s - \hat s \rvert$.",
    needs="ABD",
)
proof.false_step(
    r"Where the strategies differ, $e(x) = 2 \lvert \hat s - \tfrac12 \rvert$.",
    r"If $\hat q(x) \ne q^*(x)$, then $e(x) = \max(s, 1 - s)$.",
    flaws=[
        "the estimate picks the decision, but the true posterior sets what it costs.",
        "that is the plug-in decision's whole partial risk. The best decision's must be subtracted.",
    ],
)
proof.false_step(
    r"Where the strategies agree, $\hat s = s$.",
    r"If $\hat q(x) = q^*(x)$, the estimate of the posterior at $x$ has no error.",
    flaws=["an error in the estimate changes the decision only if it reaches or crosses 1/2."],
)
proof.false_step(
    r"At every $x$, $e(x) \le \lvert \hat s - s \rvert$.",
    r"$\sum_x e(x) \le \sum_x 2 p(x)\, \lvert s - \hat s \rvert$.",
    flaws=[
        "a posterior of 0.6 that is estimated as 0.49 has an error of 0.11, and costs 0.2.",
        "the left side lacks the weights p(x). At a rare observation e(x) can be large.",
    ],
)
proof.false_step(
    r"Where the strategies differ, $\lvert \hat s - \tfrac12 \rvert \le \lvert s - \tfrac12 \rvert$.",
    r"If $\hat q(x) \ne q^*(x)$, then $s$ is at least as far from $\tfrac12$ as $\hat s$ is.",
    flaws=["the estimate can overshoot 1/2 by any amount: 0.51 may be estimated as 0."],
)

chapter.worked(
    "plug_in_proof",
    minutes=10,
    idea=r"""
    Bound the extra partial risk at one $x$, and then average. Where the strategies agree there is none (<<A>>). Where
    they differ it is twice the distance from $s$ to $\tfrac12$ (<<B>>). They can differ only if the estimate has
    reached or crossed $\tfrac12$ (<<C>>), so its error is at least that distance (<<D>>). Join the two cases (<<E>>).
    The excess risk is $\sum_x p(x)\, e(x)$.
    """,
)

# Exercise 9.5

exercise = chapter.function("draw_cases")

exercise.self_check(
    "Every point's first feature should equal `first`. If that feature has the same mean and variance in all "
    "states, the states should follow the prior, and otherwise they need not. Check the states before the points, "
    "since a wrong state spoils its point."
)

chapter.worked(
    "draw_cases",
    minutes=15,
    idea=r"""
    The first feature is evidence about the state. So the state is drawn from the posterior given that feature, which
    Bayes' theorem finds from one normal density for each state. Lay these probabilities end to end along $[0, 1)$, and
    see where the uniform number falls.

    Since $L$ is lower triangular, the first feature depends on the first entry of $z$ alone. To fix the one is to fix
    the other, at the feature's distance from its mean, in standard deviations. The other entries of $z$ are independent
    of it, and stay standard normal. The first column of $L$ then passes the news on to the correlated features.
    """,
)


def given_the_first(prior, means, covariances, first):
    """The posterior, and the first entry of z in each state."""
    sds = np.sqrt(covariances[:, 0, 0])
    leading = (first - means[:, 0]) / sds
    return softmax(np.log(prior / sds) - leading**2 / 2), leading


def stretched(belief, leading, means, factors, uniforms, normals):
    states = np.searchsorted(np.cumsum(belief), uniforms)
    noise = np.column_stack([leading[states], normals])
    return means[states] + np.einsum("jab,jb->ja", factors[states], noise), states


@exercise.answer
def one_at_a_time(prior, means, covariances, first, uniforms, normals):
    sds = np.sqrt(covariances[:, 0, 0])
    leading = (first - means[:, 0]) / sds  # the first entry of z, in each state
    joint = prior * np.exp(-(leading**2) / 2) / sds
    points, states = [], []
    for u, rest in zip(uniforms, normals, strict=True):
        k = np.argmax(np.cumsum(joint / joint.sum()) > u)  # the place of the first True
        points.append(means[k] + np.linalg.cholesky(covariances[k]) @ [leading[k], *rest])
        states.append(k)
    return np.array(points), np.array(states)


@exercise.answer
def all_at_once(prior, means, covariances, first, uniforms, normals):
    belief, leading = given_the_first(prior, means, covariances, first)
    return stretched(belief, leading, means, np.linalg.cholesky(covariances), uniforms, normals)


def random_model(rng, states, features):
    factors = np.tril(rng.integers(-2, 3, size=(states, features, features)), -1) / 2
    factors += np.eye(features) * rng.integers(2, 5, size=(states, 1, features)) / 2
    means = rng.integers(-2, 3, size=(states, features)).astype(float)
    return random_distribution(rng, states), means, factors @ factors.mT


def with_noise(rng, prior, means, covariances):
    """No uniform number falls on a boundary between two states."""
    first, count = rng.integers(-4, 5) / 2, rng.integers(5, 7)
    ends = np.cumsum(given_the_first(prior, means, covariances, first)[0])
    choices = (np.arange(100) + 0.5) / 100
    uniforms = rng.choice(choices[abs(choices[:, None] - ends).min(axis=1) > 1e-4], count)
    return prior, means, covariances, first, uniforms, rng.normal(size=(count, means.shape[1] - 1)).round(1)


@exercise.family("any normal model", points=2.5, cases=4)
def any_model(rng):
    return with_noise(rng, *random_model(rng, *different_sizes(rng, 2, largest=4)))


@exercise.family("the first feature is alike in all states", points=0.5, cases=3)
def first_feature_alike(rng):
    prior, means, covariances = random_model(rng, *different_sizes(rng, 2, largest=4))
    means[:, 0], covariances[:, 0, 0] = means[0, 0], covariances[:, 0, 0].max()
    return with_noise(rng, prior, means, covariances)


@exercise.mistake(
    "Your states are those that the prior would give. The first feature is known, and is evidence about the state."
)
def states_from_the_prior(prior, means, covariances, first, uniforms, normals):
    _, leading = given_the_first(prior, means, covariances, first)
    return stretched(prior, leading, means, np.linalg.cholesky(covariances), uniforms, normals)


def overwritten(belief, means, covariances, first, uniforms, normals):
    factors = np.linalg.cholesky(covariances)
    points, states = stretched(belief, np.zeros(len(belief)), means, factors, uniforms, normals)
    points[:, 0] = first
    return points, states


@exercise.mistake(
    "Your results are those of writing `first` into a case that was drawn without it. Knowing it changes both the "
    "probabilities of the states and the features that are correlated with it."
)
def first_written_in(prior, means, covariances, first, uniforms, normals):
    return overwritten(prior, means, covariances, first, uniforms, normals)


@exercise.mistake(
    "Your states are right, but the other features take no notice of the first. Which z makes it equal `first`?",
    family="the first feature is alike in all states",
)
def others_unmoved(prior, means, covariances, first, uniforms, normals):
    belief, _ = given_the_first(prior, means, covariances, first)
    return overwritten(belief, means, covariances, first, uniforms, normals)


@exercise.mistake("The first entry of z is not the feature itself. Choose it so that the feature comes out as `first`.")
def feature_as_noise(prior, means, covariances, first, uniforms, normals):
    belief, _ = given_the_first(prior, means, covariances, first)
    return stretched(belief, np.full(len(prior), first), means, np.linalg.cholesky(covariances), uniforms, normals)


@exercise.mistake(
    "Your states are those for densities without the factor 1/σ, which differs from state to state.",
    family="any normal model",
)
def heights_ignored(prior, means, covariances, first, uniforms, normals):
    return all_at_once(prior * np.sqrt(covariances[:, 0, 0]), means, covariances, first, uniforms, normals)


@exercise.mistake("The prior plays no part in your states. Weight each state's density by it.")
def densities_alone(prior, means, covariances, first, uniforms, normals):
    return all_at_once(np.ones(len(prior)), means, covariances, first, uniforms, normals)


@exercise.mistake(
    "Your points are those for the transpose of L, as from `z @ L` or from scipy's upper Cholesky factor."
)
def factor_transposed(prior, means, covariances, first, uniforms, normals):
    belief, leading = given_the_first(prior, means, covariances, first)
    return stretched(belief, leading, means, np.linalg.cholesky(covariances).mT, uniforms, normals)


@exercise.mistake("Your points are those for features that are independent in each state. The correlations are lost.")
def independent_features(prior, means, covariances, first, uniforms, normals):
    return all_at_once(prior, means, covariances * np.eye(means.shape[1]), first, uniforms, normals)


# Exercise 9.6

exercise = chapter.function("flag_novelties", warm_up=True)

exercise.self_check(
    "Adding one number to both tables should change nothing, even -5000. Score a new case just below the j-th "
    "lowest reference score, and one just above it: only the first is flagged. Does your score use every state?"
)

chapter.worked(
    "flag_novelties",
    minutes=15,
    idea=r"""
    The evidence is the sum of a row of the joint, so the score is the log-sum-exp of a row of logarithms. The threshold
    is the $j$th smallest reference score, at index $j - 1$. Treat $j = 0$ by itself, because the index $-1$ would pick
    the largest score.
    """,
)


def log_sums(table):
    return np.logaddexp.reduce(table, axis=1)  # the log-sum-exp of each row


def below_rank(reference_scores, new_scores, rate, shift=0):
    rank = int(rate * (len(reference_scores) + 1))
    return new_scores < np.append(-np.inf, np.sort(reference_scores))[rank and rank + shift]


@exercise.answer
def by_sorting(reference, new, rate):
    j = int(rate * (len(reference) + 1))
    if j == 0:
        return np.zeros(len(new), dtype=bool)
    threshold = np.sort(log_sums(reference))[j - 1]
    return log_sums(new) < threshold


@exercise.answer
def by_counting(reference, new, rate):
    no_higher = (logsumexp(reference, axis=1) <= logsumexp(new, axis=1)[:, None]).sum(axis=1)
    return [int((count + 1) / (len(reference) + 1) <= rate) for count in no_higher]


@exercise.family("any rate, and densities large or tiny", points=1, cases=8)
def scored_cases(rng):
    count, rate = [(7, 0.1), (7, 0.1), (7, 0.25), (7, 0.4), (7, 0.9), (11, 0.35), (11, 0.95)][rng.integers(7)]
    while True:
        table = rng.normal(-6, 1, size=(count + 12, 3))
        table[count:] -= 0.5 if rate < 0.5 else -0.5
        # One case of each table stays high, so that no single shift rescues the others.
        table[1:-1] -= rng.choice([0, 1000])
        table = table.round(2)
        if np.diff(np.sort(log_sums(table))).min() > 1e-5:
            return rng.permutation(table[:count]), rng.permutation(table[count:]), rate


@exercise.mistake(
    "Your flags are those of scoring each case by its likeliest state alone. The evidence p(x) is a sum over all "
    "states."
)
def best_state_only(reference, new, rate):
    return below_rank(reference.max(axis=1), new.max(axis=1), rate)


@exercise.mistake(
    "Your flags are those of adding or averaging the logarithms, which multiplies the joints. The evidence is their "
    "sum."
)
def logs_added(reference, new, rate):
    return below_rank(reference.sum(axis=1), new.sum(axis=1), rate)


@exercise.mistake(
    "Your threshold is one place too high. Is j rounded down, and is the jth smallest score at index j − 1?"
)
def one_place_too_high(reference, new, rate):
    return below_rank(log_sums(reference), log_sums(new), rate, shift=1)


@exercise.mistake("Your flags are those for a j taken from rate · m. The new case counts too, which makes m + 1.")
def new_case_not_counted(reference, new, rate):
    return log_sums(new) < np.append(-np.inf, np.sort(log_sums(reference)))[int(rate * len(reference))]


@exercise.mistake(
    "Your flags are those for the threshold of `np.quantile`, which interpolates between two scores. Theorem 9.4 "
    "needs the jth smallest itself."
)
def interpolated_threshold(reference, new, rate):
    return log_sums(new) < np.quantile(log_sums(reference), rate)


@exercise.mistake(
    "When j is 0 your threshold is the largest score, which the index −1 picks. With so few reference cases, flag "
    "nothing."
)
def wraps_round(reference, new, rate):
    return log_sums(new) < np.sort(log_sums(reference))[int(rate * (len(reference) + 1)) - 1]


@exercise.mistake(
    "Your flags are those of densities that have underflowed to 0. Sum each row without leaving logarithms."
)
def densities_underflow(reference, new, rate):
    return below_rank(np.exp(reference).sum(axis=1), np.exp(new).sum(axis=1), rate)


# Exercise 9.7

exercise = chapter.function("posterior_with_gaps")

exercise.self_check(
    "If only one tube fell, you should get the usual posterior, with `stray` in its place. Reordering the features "
    "should change nothing. If one fallen feature is far from `stray` in every state, the reading is surely not its: "
    "does it then drop out of your result, determinants and all?"
)

chapter.worked(
    "posterior_with_gaps",
    minutes=35,
    idea=r"""
    Suppose that we knew the stray reading to be feature $i$. Leaving the broken tubes out changes neither the means
    of the other features nor their covariances. So what was measured is normal, with the matching entries of $\mu_k$
    and the matching rows and columns of $\Sigma_k$. Cut the matrix down first, and only then invert it.

    We do not know $i$, so we sum it out as well. The likelihood of the report is the average of these densities over
    the tubes that fell, and Bayes' theorem is applied once, to that. To average the posteriors would be wrong: the
    tubes were equally likely before the reading, but the reading suits some of them better than others.
    """,
)


@exercise.answer
def by_marginals(prior, means, covariances, x, stray):
    likelihood = np.zeros(len(prior))
    for i in np.flatnonzero(np.isnan(x)):
        guess = x.copy()
        guess[i] = stray
        seen = ~np.isnan(guess)
        for k in range(len(prior)):
            gap, covariance = (guess - means[k])[seen], covariances[k][seen][:, seen]
            # The density, without the power of 2 pi, which all the terms share.
            likelihood[k] += np.exp(-gap @ np.linalg.solve(covariance, gap) / 2) / np.sqrt(np.linalg.det(covariance))
    return prior * likelihood / (prior @ likelihood)


def guesses(x, stray):
    """A row for each tube that the stray one could be."""
    return np.where(np.eye(len(x))[np.isnan(x)], stray, x)


@exercise.answer
def by_smaller_models(prior, means, covariances, x, stray):
    logs = []
    for guess in guesses(x, stray):
        seen = np.isfinite(guess)
        logs.append(bdt.NormalModel(prior, means[:, seen], covariances[:, seen][:, :, seen]).log_joint([guess[seen]]))
    return softmax(logsumexp(logs, axis=0)[0])


def joints_of(rows, prior, means, covariances, volumes=True):
    """Indexed [row, k]. A missing feature is given no gap, and a variance of 1 that is unrelated to the others."""
    seen = ~np.isnan(rows)[:, None]
    cut = np.where(seen[..., None] & seen[:, :, None], covariances, np.eye(rows.shape[1]))
    gaps = np.nan_to_num(rows[:, None] - means)
    distances = np.einsum("rka,rkab,rkb->rk", gaps, np.linalg.inv(cut), gaps)
    return prior * np.exp(-distances / 2) / np.linalg.det(cut) ** (volumes / 2)


def pooled(joints):
    return joints.sum(axis=0) / joints.sum()


def dropped_tray(rng, features, fallen):
    x = rng.integers(-4, 5, size=features) / 2
    x[rng.permutation(features)[:fallen]] = np.nan
    return *random_model(rng, rng.integers(2, 4), features), x, rng.integers(-4, 5) / 2


@exercise.family("two tubes fell", points=2, cases=3)
def two_fell(rng):
    return dropped_tray(rng, rng.integers(3, 5), 2)


@exercise.family("any number fell, from one to all", points=2, cases=5)
def any_fell(rng):
    return dropped_tray(rng, 4, rng.choice([1, 3, 4]))


@exercise.mistake("This is the posterior without the stray reading. Even with no label, it is evidence.")
def stray_ignored(prior, means, covariances, x, stray):
    return pooled(joints_of(x[None], prior, means, covariances))


@exercise.mistake(
    "This is the plain average of the posteriors for each tube that it could be. "
    "Once the reading is known, are those tubes still equally likely?"
)
def posteriors_averaged(prior, means, covariances, x, stray):
    joints = joints_of(guesses(x, stray), prior, means, covariances)
    return pooled(joints / joints.sum(axis=1, keepdims=True))


@exercise.mistake("This is the posterior if the stray tube is surely the one that fits best. It may be another.")
def likeliest_tube(prior, means, covariances, x, stray):
    joints = joints_of(guesses(x, stray), prior, means, covariances)
    return pooled(joints[[joints.sum(axis=1).argmax()]])


@exercise.mistake("This is the posterior if every fallen tube had read `stray`. Only one of them did.")
def stray_in_every_gap(prior, means, covariances, x, stray):
    return pooled(joints_of(np.nan_to_num(x, nan=stray)[None], prior, means, covariances))


@exercise.mistake("Your results are those for broken tubes that read 0. No value will do: integrate them out.")
def zero_filled_in(prior, means, covariances, x, stray):
    return pooled(joints_of(np.nan_to_num(guesses(x, stray)), prior, means, covariances))


@exercise.mistake(
    "Your results are those for independent features. Their covariances count too. "
    "Beware that `matrix[seen, seen]` picks out a diagonal, not a block."
)
def only_the_diagonal(prior, means, covariances, x, stray):
    return pooled(joints_of(guesses(x, stray), prior, means, covariances * np.eye(len(x))))


@exercise.mistake("Your results are those for densities without their determinants, which differ from term to term.")
def determinants_dropped(prior, means, covariances, x, stray):
    return pooled(joints_of(guesses(x, stray), prior, means, covariances, volumes=False))


# Exercise 9.8

exercise = chapter.function("risk_from_labels")

exercise.self_check(
    "With equal losses you should get the Bayes risk. The result lies between the new Bayes risk and the risk of "
    "the best constant decision. Reordering the columns of `old_loss` should change nothing, and nor should adding "
    "one that is never best."
)

chapter.worked(
    "risk_from_labels",
    minutes=20,
    idea=r"""
    The clinic faces an ordinary Bayesian task, in which the observation is what the box shows. The joint probability of
    a label and a state is the sum of the rows of `joint` that get this label. Apply Theorem 1.3 to that smaller table,
    with the new loss.

    The result is never below the new Bayes risk, since a response to the label is one particular strategy on $x$. If
    the two losses are equal, obeying the box reaches that bound.
    """,
)


def merged(joint, labels):
    return np.array([joint[labels == label].sum(axis=0) for label in np.unique(labels)])


@exercise.answer
def labels_as_observations(joint, old_loss, new_loss):
    labels = (joint @ old_loss).argmin(axis=1)  # what the box shows at each x
    risk = 0
    for label in np.unique(labels):
        row = joint[labels == label].sum(axis=0)  # row[k] is p(label, k)
        risk += (row @ new_loss).min()
    return risk


@exercise.answer
def by_adding_shares(joint, old_loss, new_loss):
    shares = np.zeros((old_loss.shape[1], new_loss.shape[1]))
    np.add.at(shares, bdt.bayes_strategy(joint, old_loss), joint @ new_loss)
    return sum(min(row) for row in shares)


def box_and_new_loss(rng, states, old, new):
    while True:
        joint, old_loss = random_joint(rng, rng.integers(6, 9), states), random_loss(rng, states, old)
        shares = joint @ old_loss
        least, runner_up = np.sort(shares, axis=1).T[:2]
        if (runner_up - least).min() > 1e-6 and np.ptp(shares.argmin(axis=1)) > 0:
            # Each state has a decision that suits it, so that information is worth having.
            new_loss = rng.integers(5, 20, size=(states, new)).astype(float)
            new_loss[np.arange(states), rng.permutation(max(states, new))[:states] % new] = 0
            return joint, old_loss, new_loss


@exercise.family("new prices, and new decisions", points=4, cases=10)
def new_prices_or_decisions(rng):
    return box_and_new_loss(rng, *((2, 3, 3) if rng.random() < 0.3 else different_sizes(rng, largest=4)))


@exercise.mistake("This is the Bayes risk of someone who sees x. You see only the box's output.")
def sees_everything(joint, old_loss, new_loss):
    return (joint @ new_loss).min(axis=1).sum()


@exercise.mistake(
    "This is the risk of obeying the box. You are free to answer each of its outputs with any of the new decisions."
)
def obeys_the_box(joint, old_loss, new_loss):
    return (joint @ new_loss)[np.arange(len(joint)), (joint @ old_loss).argmin(axis=1)].sum()


@exercise.mistake("This is the best single decision. The box's output still says something about the state.")
def ignores_the_box(joint, old_loss, new_loss):
    return (joint.sum(axis=0) @ new_loss).min()


@exercise.mistake(
    "This is the risk with a box that shows the likeliest state. The real one shows the Bayes decision for `old_loss`."
)
def box_reports_the_state(joint, old_loss, new_loss):
    return (merged(joint, joint.argmax(axis=1)) @ new_loss).min(axis=1).sum()


@exercise.mistake(
    "This is the plain sum of the least partial risks at the box's outputs. Some outputs are commoner than others."
)
def outputs_unweighted(joint, old_loss, new_loss):
    rows = merged(joint, (joint @ old_loss).argmin(axis=1))
    return np.sum((rows @ new_loss).min(axis=1) / rows.sum(axis=1))


@exercise.mistake(
    "Your responses would be best if all the observations behind one output were equally common. "
    "Some are commoner than others."
)
def posteriors_alike(joint, old_loss, new_loss):
    labels = (joint @ old_loss).argmin(axis=1)
    responses = (merged(joint / joint.sum(axis=1, keepdims=True), labels) @ new_loss).argmin(axis=1)
    return np.sum(merged(joint, labels) * new_loss.T[responses])


# Exercise 9.9

chapter.written(
    "what_the_posterior_forgets",
    model_answer=r"""
    **(a)** If $p'(x, k) = h(x)\, p(x, k)$, then summing over $k$ gives $p'(x) = h(x)\, p(x)$, and $h(x)$ cancels
    from $p'(k \mid x) = p'(x, k) / p'(x)$. Conversely, if the posteriors agree, then
    $p'(x, k) = p'(x)\, p(k \mid x) = \frac{p'(x)}{p(x)}\, p(x, k)$, so $h(x) = p'(x) / p(x) > 0$ serves for every $k$.

    **(b)** Let $p'$ be *any* positive distribution on $X$, and put $p'(x, k) = p'(x)\, p(k \mid x)$. This is a joint
    with the same posterior and the evidence $p'(x)$. So, if $X$ has at least two elements, one posterior is compatible
    both with a given $x$ having probability 0.999 and with its having probability 0.001. Nothing computed from the
    posterior alone can tell which.

    **(c)** The log odds are $x - 3.5 + \log(3/5)$, which tend to $\pm\infty$ as $x \to \pm\infty$. So the larger
    posterior tends to 1, while $p(x)$, a mixture of two normal densities, tends to 0. A level of 100 is not flagged.
    The rule flags $|x - 4.01| < \log 9$, which is the range from 1.81 to 6.21: these patients are ambiguous, but
    entirely ordinary. So the proposal is a bad one: it flags common cases and passes the strangest.
    """,
    rubric=[
        (1, "Proves both directions of (a), with h(x) = p'(x) / p(x) shown not to depend on k."),
        (1, "Shows that one posterior is compatible with any evidence, or gives two joints that make the point."),
        (1, "Shows that the larger posterior tends to 1 in both tails, where p(x) tends to 0."),
        (1, "Finds that the rule flags an interval around the boundary, and says that these cases are not novel."),
    ],
)

chapter.worked(
    "what_the_posterior_forgets",
    minutes=25,
    idea=r"""
    Write the joint as $p(x)\, p(k \mid x)$. The two factors can be chosen independently, and the posterior is only the
    second. For (c), the larger posterior is below 0.9 exactly when the odds lie between $1/9$ and 9.
    """,
)

# What the exercises lean on, when they are set without the chapter

MARKER = "Here is a very small **training set** ... with probability 0.88."
LOGARITHMS = "A density in many dimensions ... to zero.", "But the posterior does not change when ... **log-sum-exp**."

chapter.leans_on("Chapter 9", "1: Here is the notation in brief ...")
chapter.leans_on("Theorem 9.3", "Definition 9.1")
chapter.leans_on("small_fit", MARKER)
chapter.leans_on("stable_posterior", *LOGARITHMS)
chapter.leans_on("bit_posterior", *LOGARITHMS)
chapter.leans_on("plug_in_proof")
chapter.leans_on("draw_cases", "Our densities will be normal ...", "To draw a case from ...")
chapter.leans_on("flag_novelties", *LOGARITHMS, "But a generative model also has the evidence ...")
chapter.leans_on("posterior_with_gaps", "Our densities will be normal ...", "Suppose that a test tube is dropped ...")
chapter.leans_on("risk_from_labels")
chapter.leans_on("what_the_posterior_forgets", MARKER)
