"""The numbers that Chapter 4 quotes, read from its prose."""

from itertools import product

import numpy as np
from pytest import approx
from scipy.optimize import brentq, linprog
from scipy.stats import norm

import bdt_course as bdt
from bdt_course.data import clinic
from bdt_course.figures import convex_cones as ward
from tests.chapter_tools import chapter, run_text
from tests.prose import chapter_text

ID = "04_convex_cones"
text = chapter_text(ID)


def test_the_tables_the_code_and_the_pictures_use_one_ward():
    names, _ = run_text(ID)
    for name in ("likelihood", "prior", "loss"):
        assert names[name] == approx(getattr(ward, name.upper()))
    text.says("with priors {}, {} and {}", ward.PRIOR)
    for pattern, row in zip("ABCDE", ward.LIKELIHOOD, strict=True):
        text.says("| pattern " + pattern + " | {} | {} | {} |", row)
    for state, row in zip(ward.STATES, ward.LOSS, strict=True):
        text.says("| " + state + " | {} | {} | {} | {} |", row)
    assert bdt.bayes_strategy(ward.LIKELIHOOD * ward.PRIOR, ward.LOSS).tolist() == [0, 2, 1, 3, 0]
    assert bdt.which_cone(names["pooled"], ward.PRIOR, ward.LOSS).tolist() == [0, 3]


def test_the_wedges_of_the_x_ray_clinic():
    prior = text.number("at a prior of {} it is")
    text.says("no medicine below {}, the weak one up to {}", bdt.ratio_thresholds([prior, 1 - prior], clinic.LOSS)[0])


def test_the_cone_of_home():
    factors = np.column_stack([ward.LIKELIHOOD[4], ward.PRIOR, ward.LOSS[:, 0]])
    text.says(" + ".join([r"{} \cdot {} \cdot {}"] * 3) + " = {}", factors, factors.prod(axis=1).sum())
    walls = ward.PRIOR * (ward.LOSS[:, 0] - ward.LOSS[:, 1:].T)
    text.says(r"{}\,\pi_0 - {}\,\pi_1 - {}\,\pi_2 &\le 0", walls[0] * [1, -1, -1])
    for rival, wall in zip(("the antiviral", "admitting"), walls[1:], strict=True):
        text.says(r"{}\,\pi_0 + {}\,\pi_1 - {}\,\pi_2 &\le 0 && \text{(against " + rival, wall * [1, 1, -1])
    text.says("the left sides are {}, {} and {}", walls @ ward.LIKELIHOOD[4])
    names, shown = run_text(ID)
    assert names["matrix"][1:] == approx(walls)
    (corners,) = [value for value in shown if np.shape(value) == names["corners"].shape]
    bacterial = text.number("is bacterial with probability {}")
    assert corners[-1] == approx([bacterial, 0, 1 - bacterial])
    costs = bacterial, ward.LOSS[0, 0], 1 - bacterial, ward.LOSS[2, 1]
    text.says(r"then costs {} \cdot {}, and the antibiotic costs {} \cdot {}", costs)


def test_ties():
    names, _ = run_text(ID)
    text.says("with the points $({}, {})$, $({}, {})$ and $({}, {})$", names["points"])
    text.says("identical losses: {} in state 0, and {} in state 1", np.array(names["identical"])[:, 0])
    for strategy in product(range(2), repeat=3):
        text.says("Every strategy then has risk {}", bdt.risk(names["points"] / 2, names["identical"], strategy))
    text.says("whose likelihood ratios are {}, {} and {}", bdt.likelihood_ratio(names["points"]))
    shares = text.numbers("For shares of $({}, {}, {})$")
    owners = [bdt.which_cone([1], [1], [shares], order) for order in ([0, 1, 2], [2, 1, 0])]
    text.says("we take decision {} and they take decision {}", owners)


def test_the_last_stand_of_admitting():
    others = ward.LOSS[:, :3]
    # The posterior at which the least of the other three partial risks is highest.
    *hardest, cost = linprog([0, 0, 0, -1], np.column_stack([-others.T, [1, 1, 1]]), [0, 0, 0], [[1, 1, 1, 0]], [1]).x
    text.says("At a cost of {} only the point $({}, {}, {})$", cost, hardest)
    for drug in (1, 2):
        text.says("both drugs have a partial risk of {}", hardest @ others[:, drug])
    written = text.number("At a cost of {} only")
    assert bdt.simplex_regions(np.column_stack([others, np.full(3, written)]))[3] == approx(np.array([hardest]))
    assert others.mean(axis=0).argmin() == 1
    text.says("At the centre the antibiotic costs only {}", others[:, 1].mean())


def test_home_retreats_and_keeps_its_stretch_of_the_opposite_edge():
    reaches = []
    for miss in ward.regions_on_the_simplex().controls["miss"].values:
        loss = ward.LOSS.copy()
        loss[0, 0] = miss
        corners = bdt.simplex_regions(loss)[0]
        assert sorted(corners[corners[:, 0] < 1e-9, 1]) == approx([0, 0.4])
        reaches.append(corners[:, 0].max())
    assert np.all(np.diff(reaches) < 0)


def test_the_wide_state_owns_both_tails():
    wide, narrow = text.numbers("standard deviation is {} in state 0 and {} in state 1")
    text.says(r"which is $|x| \ge {}", brentq(lambda x: norm.pdf(x, 0, wide) - norm.pdf(x, 0, narrow), 0, 3))
    names, _ = run_text(ID)
    assert bdt.which_cone(names["densities"], [0.5, 0.5], [[0, 1], [1, 0]]).tolist() == [0, 1, 0]


def test_the_worst_excess_agrees_with_a_search_of_the_corners():
    exercise, rng = chapter(ID).exercises["worst_excess"], np.random.default_rng(0)
    for _ in range(20):
        low, high, prior, loss = exercise.recipes[0].generate(rng)
        shares = np.array(list(product(*zip(low, high, strict=True)))) * prior @ loss
        searched = (shares - shares.min(axis=1, keepdims=True)).max(axis=0)
        assert exercise.right[0](low, high, prior, loss) == approx(searched)


def test_halving_with_the_library_is_exact_enough_for_the_second_opinion():
    exercise, rng = chapter(ID).exercises["holds_until"], np.random.default_rng(0)
    for recipe in exercise.recipes * 20:
        start, end, loss = recipe.generate(rng)
        low, high = 0, 1
        for _ in range(40):
            t = (low + high) / 2
            same = bdt.decide((1 - t) * start + t * end, loss) == bdt.decide(start, loss)
            low, high = (t, high) if same else (low, t)
        assert exercise.rule(start, end, loss).fault(low) is None
