"""The numbers that Chapter 8 quotes in its prose."""

import numpy as np
from pytest import approx
from scipy.optimize import linprog
from scipy.stats import norm

import bdt_course as bdt
from bdt_course.figures import reject_option as show
from tests.chapter_tools import chapter, run_text
from tests.prose import Prose, chapter_text

ID = "08_reject_option"
text = chapter_text(ID)


def chow_loss(states, epsilon):
    return bdt.with_reject(1 - np.eye(states), epsilon)


def test_the_exam():
    right, penalty = text.numbers("earns {} point, a wrong one loses {},")
    s = text.number("You are {} sure")
    points = np.array([[right, -penalty, 0], [-penalty, right, 0]])
    text.says("At $s = {}$ these are {}, {} and {}.", s, [s, 1 - s] @ points)
    low, high = bdt.reject_band(-points[:, :2], 0)
    text.says("only when $s > {}$, and no only when $s < {}$", high, low)
    text.says("| loss, in wrong answers | {} | {} | {} |", (right - points[0]) / (right + penalty))
    written = run_text(ID)[0]["points"]
    assert [np.maximum(written, 0).mean(), written.mean()] == approx([0.25, 0], abs=1e-9)


def test_three_states():
    loss = run_text(ID)[0]["loss"]
    text.says(r"Take $\varepsilon = {}$ and", loss[0, -1])
    risks = text.numbers("and the posterior $({}, {}, {})$") @ loss
    text.says(
        "= {}$, and that is its partial risk. The other answers have {} and {}. Rejecting costs {} whatever", risks
    )
    text.says("answer 1 has partial risk {} and", (text.numbers("At $({}, {}, {})$, answer 1") @ loss)[1])


def test_ties_and_dead_heats():
    sure, price = text.numbers("`{} <= 1 - {}` is true")
    text.says("`1 - {} >= {}`", sure, price)
    assert sure <= 1 - price and not 1 - sure >= price
    leader, rival = text.numbers(r"the posterior $({}, {}, \dots")
    text.says(
        "the leader is {} times as probable as its nearest rival, and is still wrong {} of", leader / rival, 9 * rival
    )
    assert bdt.decide([leader] + [rival] * 9, chow_loss(10, text.number(r"At $\varepsilon = {}$ we reject it"))) == 10
    price, *belief = text.numbers(r"at $\varepsilon = {}$ we answer at $({}, {}, {})$")
    assert bdt.decide(belief, chow_loss(3, price)) == 0


def test_the_band_between_two_normals():
    x = np.linspace(-8, 8, 160_001)
    joint = norm.pdf(x[:, None], text.numbers("with means {} and {} and standard deviation 1"))
    joint /= joint.sum()
    strategy = bdt.bayes_strategy(joint, chow_loss(2, text.number(r"At $\varepsilon = {}$, rejecting")))
    rejected, wrong = (bdt.risk(joint, loss, strategy) for loss in ([[0, 0, 1]] * 2, chow_loss(2, 0)))
    text.says("rejecting {} of the cases cuts the errors from {} to {}.", rejected, bdt.bayes_error(joint), wrong)
    last = text.number(r"It vanishes at $\varepsilon = {}$")
    assert bdt.reject_band(1 - np.eye(2), last - 1e-6) and not bdt.reject_band(1 - np.eye(2), last)


def test_the_letters():
    letters, rejected, misread = text.numbers("With {} letters, {} rejected and {} misread")
    text.says("$E = {}$ and the error among the answered is {}.", misread / letters, misread / (letters - rejected))


def test_a_threshold_that_cannot_use_its_allowance():
    share, low, high = text.numbers("Let {} of the cases have confidence {}, and the rest {}.")
    joint = np.array([[low, 1 - low], [high, 1 - high]]) * [[share], [1 - share]]
    none, surer = (bdt.risk(joint, chow_loss(2, 0), strategy) for strategy in ([0, 0], [0, 2]))
    text.says("and has $E = {}$. Rejecting the *more* confident tenth gives $E = {}$", none, surer)
    assert chapter(ID).exercises["least_error"].right[0](joint, 1 - share) < surer - 0.005


def test_the_digits():
    names, _ = run_text(ID)
    confidence, wrong = names["confidence"], ~names["correct"]
    text.says("to {} of the images", len(names["train"].states))
    text.says("on the other {},", len(wrong))
    text.says("a tenth of the {} errors", wrong.sum())
    theta = text.number(r"At $\theta = {}$ the rule rejects")
    left = wrong[confidence >= theta].sum()
    text.says("rejects {} digits, about a tenth, and only {} errors are left", np.sum(confidence < theta), left)
    text.says("prevented {} in five", 5 * (1 - left / wrong.sum()))
    settings = show.rejected_digits(names["test"].features, confidence, ~wrong).controls["theta"].values
    enough = min(theta for theta in settings if not wrong[confidence >= theta].any())
    text.says(r"gone at $\theta = {}$, by which time {} digits", enough, np.sum(confidence < enough))
    assert theta in settings and np.mean(confidence < enough) == approx(1 / 3, abs=0.015)
    loss = names["digit_loss"]
    average = bdt.average_loss(names["test"].states, bdt.decide(names["posterior"], loss), loss)
    text.says("The average loss falls from {} to {}.", wrong.mean(), average)


def test_naive_bayes():
    names, _ = run_text(ID)
    confidence, wrong = names["naive_confidence"], ~names["naive_correct"]
    certain = confidence == 1
    # Which posteriors round to exactly 1 depends on the processor and on scikit-learn's version.
    text.says("lets more than half of the {} digits through, and {} of those", len(wrong), wrong[certain].mean())
    assert certain.mean() > 0.5
    theta = text.number(r"on the digits at $\theta = {}$")
    answered = confidence >= theta
    answer = Prose(chapter(ID).written_questions["trusting_the_answers"].model_answer)
    answer.says(
        "about {} errors among {} answers, and there are {}.",
        (1 - theta) * answered.sum(),
        answered.sum(),
        wrong[answered].sum(),
    )
    train = names["train"]
    assert all((train.features[train.states == digit].max(axis=0) == 0).any() for digit in range(10))


def test_the_cancer_matrix():
    loss = run_text(ID)[0]["cancer_loss"]
    text.says("| cancer | {} | {} | {} | | normal | {} | {} | {} |", loss)
    normal, cancer = text.number("is {} sure to be normal"), text.number("is {} sure to have cancer")
    text.says("has partial risks {}, {} and {}, and is rejected", [1 - normal, normal] @ loss)
    text.says("has {}, {} and {}, and gets an answer", [cancer, 1 - cancer] @ loss)
    errors, price = loss[:, :2], loss[0, 2]
    before, after = bdt.reject_band(1 - np.eye(2), price), bdt.reject_band(errors, price)
    text.says("left end moves, from {} to {}.", before[0], after[0])
    assert before[1] == after[1]
    last = text.number("lasts until the price is {},")
    assert bdt.reject_band(errors, last - 1e-9) and not bdt.reject_band(errors, last + 1e-9)


def test_the_reader_against_every_plan():
    exercise, rng = chapter(ID).exercises["with_a_reader"], np.random.default_rng(0)
    for recipe in exercise.recipes * 5:
        posterior, loss, reader, fee = case = recipe.generate(rng)
        own = range(loss.shape[1])
        referred = [fee + min(bdt.risk(row * reader.T, loss, [*own, d]) for d in own) for row in posterior]
        assert exercise.right[0](*case) == approx(np.minimum(referred, bdt.partial_risks(posterior, loss).min(axis=1)))


def test_the_budget_exercise_against_a_linear_program():
    exercise, rng = chapter(ID).exercises["least_error"], np.random.default_rng(0)
    for recipe in exercise.recipes * 5:
        joint, budget = recipe.generate(rng)
        count, states = joint.shape
        errors = joint @ bdt.with_reject(1 - np.eye(states), 0)
        rejections = joint @ bdt.with_reject(np.zeros((states, states)), 1)
        rows = np.kron(np.eye(count), np.ones(states + 1))
        best = linprog(errors.ravel(), [rejections.ravel()], [budget], rows, np.ones(count))
        assert exercise.right[0](joint, budget) == approx(best.fun, abs=1e-9)
