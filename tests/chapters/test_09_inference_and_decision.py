"""The numbers that Chapter 9 quotes in its prose, and its theorems."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.optimize import brentq
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

import bdt_course as bdt
from bdt_course.exercises.generators import different_sizes, random_joint, random_loss, random_rows
from bdt_course.figures import inference_and_decision as show
from tests.chapter_tools import chapter, run_text
from tests.prose import Prose, chapter_text

ID = "09_inference_and_decision"
text = chapter_text(ID)


@pytest.fixture
def names():
    return run_text(ID)[0]


def test_the_eight_patients():
    levels, states = show.MARKER_LEVELS, show.MARKER_STATES
    text.says("had the levels {}, {} and {}. The five who were healthy (state 1) had {}, {}, {}, {} and {}.", levels)
    model = bdt.fit_normal_model(levels, states, "shared")
    text.says(r"\hat p(0) = {}.", model.prior[0])
    text.says("The two means are {} and {}.", model.means)
    squares = [np.sum((levels[states == k] - model.means[k]) ** 2) for k in range(2)]
    text.says("add up to {} + {} = {}, so", squares, sum(squares))
    text.says("variance as $24 / 8 = {}.", model.covariances[0])

    def level_at(s):
        return brentq(lambda x: model.posterior([[x]])[0, 0] - s, 0, 10)

    text.says("positive above $x = {}.", level_at(0.5))
    new = [[text.number("A patient at level {} has")]]
    phrase = r"has $\lambda = {}, and is sick with probability {}."
    text.says(phrase, model.log_joint(new) @ [1, -1], model.posterior(new)[0, 0])
    answer = Prose(chapter(ID).written_questions["what_the_posterior_forgets"].model_answer)
    sure = text.number("larger posterior is below {}.")
    answer.says("the range from {} to {}:", level_at(1 - sure), level_at(sure))
    theirs = LogisticRegression(C=1e9, tol=1e-8).fit(levels, states == 0)
    text.says("finds $w = {} and $w_0 = {}.", theirs.coef_, theirs.intercept_)
    text.says("finds $w = {} and $w_0 = {}.", show.fit_logistic(levels, states, 0))
    mistakes = [
        np.sum((levels.ravel() > cut) != (states == 0)) for cut in (text.number("say {}, makes"), *range(-1, 8))
    ]
    assert mistakes[0] == min(mistakes) == 1


def test_the_steps_of_the_proof_for_covariances():
    rng = np.random.default_rng(0)
    for _ in range(50):
        covariance, scatter = (np.cov(rng.normal(size=(4, 8))) for _ in range(2))
        b = np.linalg.solve(np.linalg.cholesky(covariance), np.linalg.cholesky(scatter))
        trace = np.trace(np.linalg.solve(covariance, scatter))
        assert np.prod(b.diagonal() ** 2) == approx(np.linalg.det(scatter) / np.linalg.det(covariance))
        assert np.sum(b**2) == approx(trace)
        assert np.linalg.slogdet(covariance)[1] + trace >= np.linalg.slogdet(scatter)[1] + 4


def test_the_digits(names):
    train, test = names["train"], names["test"]

    def errors(model):
        return np.sum(model.posterior(test.features).argmax(axis=1) != test.states)

    text.says("We fit to {} of them, and judge on {} others", len(train.states), len(test.states))
    models = names["digit_models"]
    text.says(
        "with {} errors against {} and {}.", [errors(models[kind]) for kind in ("separate", "shared", "diagonal")]
    )
    entries = len(np.triu_indices(train.features.shape[1])[0])
    text.says("estimates {} variances and covariances from about {} images", entries, np.bincount(train.states).mean())
    ridge = text.number("With a ridge of {} it")
    refitted = [bdt.fit_normal_model(*train, kind, ridge) for kind in ("separate", "shared")]
    text.says("it makes {} errors, and the shared model {}.", [errors(model) for model in refitted])
    text.says("below about $e^{{}}$ to zero", np.log(np.nextafter(0, 1)) - np.log(2))
    assert not np.exp(names["logs"]).any()
    assert all(model.sample(10, 1)[0].min() < 0 for model in models.values())


def test_the_plug_in_bound():
    s, wrong = text.number("true posterior of sickness is {}."), text.number("An estimate of {} leads")
    text.says("with partial risk {} in place of {}. The extra {} is", s, 1 - s, 2 * s - 1)
    text.says("twice the error of {} in", s - wrong)
    rng = np.random.default_rng(0)
    for _ in range(200):
        observations, states, decisions = different_sizes(rng)
        joint, loss = random_joint(rng, observations, states), random_loss(rng, states, decisions)
        estimate = random_rows(rng, observations, states)
        excess = bdt.risk(joint, loss, bdt.decide(estimate, loss)) - bdt.bayes_risk(joint, loss)
        assert excess <= np.ptp(loss, axis=1).max() * abs(estimate * joint.sum(axis=1)[:, None] - joint).sum()


def odds(level, patients, place):
    return np.divide(*show.hormone_counts(level, patients, place))


def test_the_left_mode_and_the_boundary():
    def boundary(patients, place):
        return brentq(lambda x: odds(x, patients, place) - 1, 4, 7)

    explorer = show.the_left_mode()
    for patients in explorer.controls["patients"].values:
        place = explorer.initial["place"]
        text.says("With the mode at {}, the boundary stays at {} whether", place, boundary(patients, place))
    text.says("push it to {}.", boundary(*text.numbers("near it: {} patients at {} push")))
    fitted = show.one_normal_each(**explorer.initial)
    text.says("puts the boundary at {}.", brentq(lambda x: fitted.posterior([[x]])[0, 0] - 0.5, 4, 7))


def test_a_mode_hardly_matters_only_where_its_state_dominates_without_it():
    before, after = odds(2, 0, 2), odds(2, 50, 2)
    text.says("the healthy by {} to 1, so the posterior is {} and", before, before / (1 + before))
    text.says("about {}-fold, to {}.", round(after / before, -1), round(after, -4))
    assert before < text.number("a false alarm cost {} times") < after
    mild = 50 * stats.norm.pdf(2, 5, text.number("a standard deviation of {} in place of 1"))
    severe, healthy = 50 * stats.norm.pdf(2, 2, 0.5), 100 * stats.norm.pdf(2, 7, 1)
    text.says("that posterior from {} to {}.", [sick / (sick + healthy) for sick in (mild + severe, mild)])


def test_the_counts_of_parameters():
    n = text.number("| for $n = {} |")
    matrix = len(np.triu_indices(n)[0])
    text.says("3n + 1$ | {} |", 1 + 2 * (n + matrix))
    text.says("2n + 1$ | {} |", 1 + 2 * n + matrix)
    text.says("$4n + 1$ | {} |", 1 + 2 * (n + n))
    text.says("$n + 1$ | {} |", n + 1)
    text.says("estimates {} numbers only to boil them down to {}.", 1 + 2 * n + matrix, n + 1)


def test_the_learning_curves():
    text.says("Bayes error is always {}.", show.BAYES_ERROR)
    start = show.learning_curves().initial
    text.says("At the start the {} features", int(start["features"]))
    independent = show.learning_errors(int(start["features"]), start["correlation"])
    naive, separate, logistic = independent[show.SIZES.index(text.number("slowest: {} cases"))]
    for other in (naive, logistic):
        text.says("an error of {}, where the other two learners have {}.", separate, other)
    assert independent[1, 1] > independent[0, 1] and np.all(independent.argmax(axis=1) == 1)
    features, correlation, stall = text.numbers(
        "With {} features and a correlation of {}, naive Bayes stalls above {}."
    )
    correlated = show.learning_errors(features, correlation)
    assert stall < correlated[:, 0].min() < stall + 0.1 and correlated[-1, 1:].max() < 0.12


def test_losses_on_breast_masses(names):
    states = names["future"].states
    text.says("Each of {} samples", len(names["known"]) + len(states))
    text.says("We train on {} and hold out {},", len(names["known"]), len(states))

    def totals(miss):
        loss = np.array([[0, miss], [1, 0]])
        decisions = [bdt.decide(posterior, loss) for posterior in names["posteriors"].values()] + [names["labels"]]
        return [loss[states, chosen].sum() for chosen in decisions]

    *generative, logistic, machine = totals(text.number("each mistake costs {}."))
    text.says("make {} mistakes each, and the generative models {} or {}.", logistic, sorted(set(generative)))
    assert machine == logistic
    miss = text.number("missed cancer is now {} times")
    text.says("a probability above {}.", 1 / (1 + miss))
    *generative, logistic, machine = totals(miss)
    text.says("now loses {} against its {}.", logistic, machine)
    text.says("{} of the generative models do worst of all, at {}.", generative.count(max(generative)), max(generative))
    assert max(generative) > machine


def flagged(names, score, rate, reference=None):
    """The shares of the familiar digits and of the nines that Theorem 9.4 flags."""
    reference = names["images"][names["aside"]] if reference is None else reference
    return [np.mean(score(names[kind]) < bdt.novelty_threshold(score(reference), rate)) for kind in ("others", "nines")]


def test_novelties_by_the_evidence(names):
    evidence = names["no_nines"].log_evidence
    text.says("The reference cases are {} images", len(names["reference"]))
    rate = text.number("If we allow {} of false alarms")
    text.says(
        "At {} the threshold flags {} of the familiar test digits and {} of", rate, flagged(names, evidence, rate)
    )
    text.says("it catches only {} of the nines", flagged(names, evidence, text.number("At {} it catches only"))[1])
    fitted = names["images"][~names["aside"]]
    text.says("for {} taken from them flags {} of", rate, flagged(names, evidence, rate, fitted)[0])


def test_the_reject_option_at_equal_false_alarms(names):
    model = names["no_nines"]

    def confidence(images):
        # The log odds of the likeliest state, which keep their order where the posterior rounds to 1.
        logs = np.sort(model.log_joint(images), axis=1)
        return logs[:, -1] - logsumexp(logs[:, :-1], axis=1)

    threshold = text.number("Rejecting below {} flags")
    rejected = [np.mean(model.posterior(names[kind]).max(axis=1) < threshold) for kind in ("others", "nines")]
    phrase = "flags {} of the familiar digits and {} of the nines, much as $p(x)$ does at {} and {}."
    text.says(phrase, rejected, flagged(names, model.log_evidence, 0.01))
    by_confidence, by_evidence = flagged(names, confidence, 0.05), flagged(names, model.log_evidence, 0.05)
    assert by_confidence[0] == by_evidence[0]
    phrase = "With {} of the familiar digits flagged, it catches {} of the nines, against {} for"
    text.says(phrase, by_confidence, by_evidence[1])


def test_the_stray_reading_against_simulated_trays():
    rng, prior, means = np.random.default_rng(0), np.array([0.3, 0.7]), np.array([[0.0, 0, 3], [1, 2, 0]])
    covariances = np.array([[[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1]], [[1, 0, -0.5], [0, 2, 0], [-0.5, 0, 1]]])
    kept = []
    for mean, covariance, count in zip(means, covariances, (120_000, 280_000), strict=True):
        features = rng.multivariate_normal(mean, covariance, count)
        stray = features[np.arange(count), rng.integers(1, 3, count)]
        kept.append(np.sum((abs(features[:, 0] - 0.5) < 0.15) & (abs(stray - 2.5) < 0.15)))
    found = chapter(ID).exercises["posterior_with_gaps"].right[0]
    assert found(prior, means, covariances, np.array([0.5, np.nan, np.nan]), 2.5) == approx(
        kept / np.sum(kept), abs=0.03
    )


def test_cases_drawn_given_the_first_feature_are_like_those_that_happen_to_have_it():
    exercise, rng = chapter(ID).exercises["draw_cases"], np.random.default_rng(0)
    for recipe in exercise.recipes * 2:
        prior, means, covariances, first, _, normals = recipe.generate(rng)
        noise = rng.random(4000), rng.normal(size=(4000, normals.shape[1]))
        points, states = exercise.right[0](prior, means, covariances, first, *noise)
        counts = rng.multinomial(400_000, prior)
        free = np.vstack([rng.multivariate_normal(*each) for each in zip(means, covariances, counts, strict=True)])
        near = abs(free[:, 0] - first) < 0.05
        kept = np.repeat(np.arange(len(prior)), counts)[near]
        assert points[:, 0] == approx(first)
        assert np.eye(len(prior))[states].mean(axis=0) == approx(np.eye(len(prior))[kept].mean(axis=0), abs=0.04)
        assert points.mean(axis=0) == approx(free[near].mean(axis=0), abs=0.15)
        assert points.std(axis=0) == approx(free[near].std(axis=0), abs=0.15)
