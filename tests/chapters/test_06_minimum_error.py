"""The numbers that Chapter 6 quotes in its prose, and its hardest answers against brute force."""

from itertools import product

import numpy as np
from pytest import approx
from scipy.stats import norm

import bdt_course as bdt
from bdt_course.figures import minimum_error as show
from tests.chapter_tools import chapter, run_text
from tests.prose import chapter_text

ID = "06_minimum_error"
LOSS = bdt.zero_one_loss(2)
text = chapter_text(ID)


def test_the_apple_table():
    names, _ = run_text(ID)
    joint, exercises = names["joint"], chapter(ID).exercises
    counts, error = 1000 * joint, bdt.bayes_error(joint)
    for colour, row in zip(("green", "yellow", "striped", "red"), counts, strict=True):
        cells = " | ".join("**{}**" if count == row.max() else "{}" for count in row)
        text.says(f"| {colour} | {cells} | {{}} |", row, row.sum())
    text.says("= {}$ apples rightly and {} wrongly", 1000 * (1 - error), 1000 * error)
    text.says("errs on less than {} of apples", error)
    text.says("a cider apple with probability {},", joint[2, 0] / joint[2].sum())
    text.says("{} of them are striped, against {} of cider", (joint / joint.sum(axis=0))[2, [2, 0]])
    text.says("lowers the floor from {} to {},", error, bdt.bayes_error(np.vstack([names["firm"], names["soft"]])))
    text.says("lists of two fail with probability {}.", exercises["shortlist_error"].right[0](joint, 2))


def test_the_record_of_a_machine_with_few_cuts():
    counts = 1000 * run_text(ID)[0]["joint"]

    def most_kept(cuts, x, k):
        strategies = (q for q in product(range(3), repeat=x + 1) if q[-1] == k and np.count_nonzero(np.diff(q)) <= cuts)
        return max(counts[np.arange(x + 1), q].sum() for q in strategies)

    kept = np.array([[[most_kept(cuts, x, k) for k in range(3)] for x in range(4)] for cuts in range(4)])
    for x, colour in enumerate(("green", "yellow", "striped")):
        text.says(f"| {colour} " + "| {}, {}, {} | {}, {}, {} |", kept[:2, x])
    text.says("| red | {}, {}, {} | {}, {}, **{}** |", kept[:2, 3])
    text.says("continuing brings {} and cutting brings {},", kept[1, 2, 2], kept[0, 2].max())
    text.says("add {}, so one cut can sort {} apples", counts[3, 2], kept[1, 3].max())
    text.says("gives {}, {}, {} and {} for 0, 1, 2 and 3 cuts", 1 - kept[:, 3].max(axis=1) / 1000)


def test_a_rare_class_loses_its_own_centre():
    assert 0.475 * np.exp(-(1 + 1.3**2) / 2) > 0.05


def test_the_scales():
    means, sds, prior = show.APPLES
    text.says("normal with mean {} g. The rest are dessert apples ($k = 1$), with mean {} g", means)
    text.says("a standard deviation of {} g", sds[0])
    (cut,) = bdt.gaussian_boundaries(means, sds, prior, LOSS)
    assert run_text(ID)[0]["cut"] == approx(cut)
    text.says("shrinks to nothing at {} g", cut)
    text.says(r"t^* = {} + ({}/{}) \log {} = {}", np.mean(means), sds[0] ** 2, np.ptp(means), np.divide(*prior), cut)
    text.says("Their sum is always {},", bdt.gaussian_bayes_error(means, sds, prior))
    halfway = text.number("Cutting at {} g")
    text.says("gives an error of {}.", bdt.gaussian_risk(means, sds, prior, LOSS, [halfway], [0, 1]))
    mistaken = norm.sf(cut, means[0], sds[0]), norm.cdf(cut, means[1], sds[1])
    text.says("{} of the cider apples are mistaken, and {} of the rarer", mistaken)
    errors = [bdt.gaussian_bayes_error([0, distance], [1, 1], [0.5, 0.5]) for distance in (1, 2, 4, 6)]
    text.says(r"{} at $\Delta = 1$, {} at 2, {} at 4 and {} at 6", errors)


def test_two_crossings():
    names, _ = run_text(ID)
    sds = text.numbers("class 0 is $N(0, {}^2)$ and class 1 is $N(0, {})$")
    assert (
        sds
        == names["sds"]
        == chapter_text("05_linear_classifiers").numbers("0 is $N(0, {}^2)$ and state 1 is $N(0, {})$")
    )
    model = [0, 0], sds, [0.5, 0.5]
    boundaries = bdt.gaussian_boundaries(*model, LOSS)
    text.says(r"\pm\sqrt{({}) \log 2} = \pm {}$", boundaries[1] ** 2 / np.log(2), boundaries[1])
    left, right = (bdt.gaussian_risk(*model, LOSS, [cut], [0, 1]) for cut in boundaries)
    text.says("left-hand crossing is the best place for this cut, with error {}.", left)
    text.says("right-hand one is the *worst*, with error {}.", right)
    text.says("gets both tails, and the error is {}.", bdt.gaussian_bayes_error(*model))
    doctor_boundaries, decisions = bdt.gaussian_regions([2, 0], [2, 1], [0.2, 0.8], names["doctor"])
    text.says("can have {} boundaries", len(doctor_boundaries))
    assert decisions.tolist() == [2, 1, 0, 1, 2]


def test_the_pictures_have_the_sign_and_the_classes_of_the_text():
    shown = {picture.alt: picture for picture in run_text(ID)[1] if hasattr(picture, "alt")}
    (g,) = (line for line in shown[show.discriminant().alt].figure().axes[1].lines if line.get_label() == "g(x)")
    assert g.get_ydata()[0] > 0 > g.get_ydata()[-1]
    errors = shown[show.one_cut_is_not_enough().alt].figure().axes[1].lines[0]
    assert errors.get_xdata()[errors.get_ydata().argmin()] < 0


def test_the_second_boundary_comes_from_afar():
    explorer = show.two_normals()
    mean, prior = explorer.initial["mean"], explorer.initial["prior"]
    phrase = "It is at {}, off the picture, when the standard deviation is {}, and at {} for {}."
    sds = text.numbers(phrase)[1::2]
    assert set(sds) <= set(explorer.controls["sd"].values)
    text.says("narrow class 1 to standard deviation {},", sds[0])
    regions = [bdt.gaussian_regions([0, mean], [1, sd], [prior, 1 - prior], LOSS) for sd in sds]
    assert all(decisions.tolist() == [0, 1, 0] for _, decisions in regions)
    text.says(phrase, regions[0][0][1], sds[0], regions[1][0][1], sds[1])


def test_the_narrow_class_loses_its_region():
    mean, sd = text.numbers("Give class 1 mean {} and standard deviation {},")
    text.says("is zero at $p(0) = {}$", norm.pdf(0, mean, sd) / (norm.pdf(0) + norm.pdf(0, mean, sd)))
    phrase = r"from $\pm {}$ at {} to $\pm {}$ at {}, and at {} there is none"
    _, *priors = np.delete(text.numbers(phrase), 2)
    assert set(priors) <= set(show.two_normals().controls["prior"].values)
    models = [([0, mean], [1, sd], [prior, 1 - prior]) for prior in priors]
    wide, narrow, none = (bdt.gaussian_boundaries(*model, LOSS) for model in models)
    text.says(phrase, wide[1], priors[0], narrow[1], priors[1:])
    assert none.size == 0
    text.says("the prior of class 1, {}.", bdt.gaussian_bayes_error(*models[2]))


def test_the_formulas_of_theorems_6_4_and_6_5_agree_with_the_library():
    exercise, rng = chapter(ID).exercises["crossings"], np.random.default_rng(0)
    for recipe in exercise.recipes * 30:
        model = recipe.generate(rng)
        assert bdt.gaussian_boundaries(*model, LOSS) == approx(exercise.right[0](*model))


def test_the_best_single_cut_against_every_setting():
    exercise, rng = chapter(ID).exercises["one_cut_error"], np.random.default_rng(0)
    for recipe in exercise.recipes * 10:
        means, sds, prior = model = recipe.generate(rng)
        x = means.mean() + sds.max() * np.linspace(-25, 25, 50_001)
        lead = norm.pdf(x[:, None], means, sds) * prior @ [1, -1] * (x[1] - x[0])
        wrong_as = np.maximum(-lead, 0), np.maximum(lead, 0)
        best = min((a.cumsum()[:-1] + b[::-1].cumsum()[-2::-1]).min() for a, b in (wrong_as, wrong_as[::-1]))
        assert exercise.right[0](*model) == approx(best, rel=1e-3, abs=1e-100)


def test_few_cuts_against_every_strategy():
    exercise, rng = chapter(ID).exercises["few_cuts_error"], np.random.default_rng(0)
    for _ in range(20):
        joint, cuts = exercise.recipes[0].generate(rng)
        joint, cuts = joint[:7] / joint[:7].sum(), cuts % 5
        strategies = np.array(list(product(range(joint.shape[1]), repeat=len(joint))))
        allowed = strategies[np.count_nonzero(np.diff(strategies), axis=1) <= cuts]
        assert exercise.right[0](joint, cuts) == approx(1 - joint[np.arange(len(joint)), allowed].sum(axis=1).max())
