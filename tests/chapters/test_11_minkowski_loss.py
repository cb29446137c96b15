"""The numbers that Chapter 11 quotes in its prose and in its worked solutions."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import bdt_course as bdt
from bdt_course.figures import minkowski_loss as show
from tests.chapter_tools import chapter, run_text
from tests.prose import chapter_text

ID = "11_minkowski_loss"
text = chapter_text(ID)


@pytest.fixture
def names():
    return run_text(ID)[0]


def explored(target, q):
    return show.lowest_point(*show.typical_errors(target, q))


def test_the_arm():
    angle = np.degrees(2 * np.arccos(text.number("For a cup {} metre away") / 2))
    text.says(r"two answers, $t = {}^\circ$ and $t = {}^\circ$", angle, -angle)


def test_the_ships_log(names):
    months = names["month"][np.abs(names["temperature"] - text.number("the temperature, {} °C")) <= 0.5]
    january, _, _, april, may = np.bincount(months)[:5]
    text.says(
        "Of the {} readings within half a degree, {} are from January and {} from May.", len(months), january, may
    )
    text.says("nearest to April, which has only {}.", april)
    assert round(months.mean()) == 3
    squared, absolute, hits = np.transpose(list(names["scores"].values()))
    text.says("On these {} held-out readings", len(names["neighbours"]))
    text.says("we find the {} from before", names["neighbours"].shape[1])
    assert squared.argmin() == 0 and hits.argmax() == 2 and absolute[0] == approx(absolute[1], abs=0.03)


def test_the_train(names):
    delays, chances = names["delays"], names["chances"]
    phrase = (
        "on time with probability {}, {} minutes late with probability {}, and {} minutes late with probability {}."
    )
    text.says(phrase, np.column_stack([delays, chances]).ravel()[1:])
    text.says("The mean delay is {}.", chances @ delays)
    tried = text.numbers("| risk |" + " $y = {} |" * 4)
    for q, row in {
        2: "| $q = 2$ | {} | {} | **{}** | {} |",
        1: "| $q = 1$ | {} | **{}** | {} | {} |",
        0.5: "| $q = 1/2$ | **{}** | {} | {} | {} |",
    }.items():
        text.says(row, bdt.expected_minkowski_loss(delays, tried, q, chances))
    text.says(r"\sqrt{16} = {}.", bdt.expected_minkowski_loss(delays, 9, 0.5, chances))
    step = np.diff(bdt.expected_minkowski_loss(delays, text.number("Stand at $y = {} in") + np.arange(2), 1, chances))
    text.says("changes by $0.4 - 0.6 = {}.", step)
    worse = [*delays[:2], text.number("grows from 25 minutes to {},")]
    moved = [bdt.minkowski_estimate(worse, q, chances) for q in (2, 1)]
    text.says("mean goes from {} to almost {}, and the median stays at {}.", chances @ delays, moved)


def test_the_estimate_slides_sticks_and_jumps(names):
    exponents = [q for q in reversed(show.shape_of_the_risk().controls["q"].values) if q <= 2]
    estimates = [bdt.minkowski_estimate(names["delays"], q, names["chances"]) for q in exponents]
    jump = np.diff(estimates).argmin()
    phrase = "slides from {} to {}, sticks there, and jumps to {} between $q = {} and $q = {}."
    text.says(phrase, estimates[0], estimates[jump : jump + 2], exponents[jump : jump + 2])
    # To one decimal, as the explorer shows it: at q = 1.2 the minimizer is 2e-7 below 9.
    assert np.all(np.diff(np.round(estimates, 1)) <= 0) and estimates[-1] == 0


def test_small_examples():
    phrase = "costs {} times as much at $q = {}, {} times as much at $q = {}, and only {} as much at $q = {}."
    text.says(phrase, [(10**q, q) for q in (2, 1, 0.3)])
    for y in text.numbers("flat there: $y = {}, $y = {} and $y = {} all"):
        text.says("all cost {}.", bdt.expected_minkowski_loss([0, 1], y, 1))
    *values, q = text.numbers("Let $t$ be {} or {} with equal probability, and take $q = {}.")
    text.says(r"costs $\sqrt2 \approx {}.", bdt.expected_minkowski_loss(values, 0, q))
    text.says(r"\sqrt4 = {}.", bdt.expected_minkowski_loss(values, values[0], q))


def test_the_explorer_of_densities(names):
    text.says("starts at the mean, {}, in the valley", explored("two humps", 2))
    before, after = text.numbers("and between $q = {} and $q = {} it jumps")
    assert explored("two humps", before) > 3 and explored("two humps", after) < 0.2
    assert explored("two humps", 0.01) < 0.05
    for q in (0.01, 0.5, 3):
        assert explored("exponential", q) == approx(bdt.minkowski_estimate(stats.expon(), q), abs=2e-4)
    q = text.number("Where is it at $q = {} for the exponential")
    text.says("at $q = {} it is still {},", q, explored("exponential", q))
    assert np.all(np.diff([explored("spike and hump", q) for q in show.move_the_estimate().controls["q"].values]) < 0)
    assert names["spiked"].pdf(0) > text.number("spike is more than {} as high") * names["spiked"].pdf(3)


def test_limits_grids_and_windows(names):
    limits = [bdt.minkowski_estimate(density, 1e-9) for density in names["densities"].values()]
    text.says("The limits are {}, {} and {}.", limits)
    assert bdt.minkowski_estimate(names["grid"], 0.01, np.exp(-names["grid"])) == 0
    spike, hump = text.numbers("on the spike at {} and the hump at {}.")
    for peak in (spike, hump):
        assert np.argmax(names["spiked"].pdf(peak + np.array([-0.01, 0, 0.01]))) == 1
    assert names["centres"][names["hits"].argmax()] == approx(0)
    assert 0.09 < names["hits"].max() < 1 / text.number("hits less than one time in {}.")


def test_the_journey():
    journey = stats.gamma(2, loc=20, scale=10)
    text.says("takes at least {} minutes, and {} on average", journey.support()[0], journey.mean())
    text.says("the median, {} minutes", bdt.quantile_estimate(journey, 0.5))
    ratio = text.number("a minute late costs {} times")
    allowed = bdt.quantile_estimate(journey, ratio / (ratio + 1))
    text.says("ratio of {} you allow {} minutes, and are late one time in {}.", ratio, allowed, 1 / journey.sf(allowed))
    late = 1 / text.number("plan well and are late one time in {},")
    text.says("acting on a ratio of {}.", (1 - late) / late)


def test_the_circle_against_a_fine_grid():
    exercise = chapter(ID).exercises["circular_risk"]
    text.says("with equal probability give {}.", exercise.right[0](np.array([11, 0]), np.array([0.5, 0.5]), 12))
    rng = np.random.default_rng(0)
    for _ in range(10):
        values, probabilities, period = exercise.recipes[0].generate(rng)
        near = values[0] + np.linspace(-1, 1, 40_001) * min(period / 2, 180)
        gaps = np.abs(near[:, None] % period - values)
        least = (np.minimum(gaps, period - gaps) ** 2 @ probabilities).min()
        assert exercise.right[0](values, probabilities, period) == approx(least)


def test_the_best_window_agrees_with_sliding_it_over_a_grid():
    exercise, rng = chapter(ID).exercises["window_risk"], np.random.default_rng(0)
    for _ in range(30):
        edges, probabilities, delta = exercise.recipes[0].generate(rng)
        # The middle of a very wide bar holds no best window.
        cells = 8 * np.diff(edges)
        hits = np.convolve(np.repeat(probabilities / cells, cells.clip(max=500)), np.ones(round(16 * delta)))
        assert exercise.right[0](edges, probabilities, delta) == approx(1 - hits.max())
