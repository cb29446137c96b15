"""The numbers that Chapter 10 quotes in its prose and in its worked solutions."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad
from scipy.optimize import minimize_scalar

import bdt_course as bdt
from bdt_course.figures import squared_loss as show
from tests.chapter_tools import chapter, run_text
from tests.prose import Prose, chapter_text

ID = "10_squared_loss"
text = chapter_text(ID)


@pytest.fixture
def names():
    return run_text(ID)[0]


def test_the_bus(names):
    joint, minutes, dry = names["joint"], names["minutes"], names["conditional"][0]
    for weather, rides in zip(("dry", "rain", "snow"), 100 * joint, strict=True):
        text.says(f"| {weather} |" + " {} |" * 5, rides, rides.sum())
    text.says("the times {}, {} and {} have probabilities {}, {} and {}.", minutes[:3], dry[:3])
    for y in (20, 25, 30):
        terms = np.column_stack([dry, abs(y - minutes)])[:3]
        phrase = rf"{y}) &= " + " + ".join([r"{} \cdot {}^2"] * 3) + " = {}"
        text.says(phrase, terms, dry @ (y - minutes) ** 2)
    text.says(r"0.1 \cdot 40 = {}.", names["means"][0])
    variances, blind = (
        bdt.conditional_variances(joint, minutes),
        bdt.conditional_variances([joint.sum(axis=0)], minutes),
    )
    text.says("the heights {}, {} and {} have", variances)
    text.says(r"0.1 \cdot 101 = {}.", names["floor"])
    text.says("root mean squared error of {} minutes", names["floor"] ** 0.5)
    text.says("lowers the risk from {} to {}.", blind, names["floor"])
    text.says("variance of the ride is {}, against {} before", variances[2], blind)
    assert names["excess"] + names["floor"] == approx(names["direct"])


@pytest.mark.parametrize("noise", show.NOISES)
def test_every_noise_has_the_same_mean_and_variance(noise):
    weights, means, deviations = show.NOISES[noise]
    assert [weights @ means, weights @ (means**2 + deviations**2)] == approx([0, 1])
    x, t = show.wave_sample(200_000, 0, noise)
    assert np.mean((t - show.wave_mean(x)) ** 2) == approx(show.WAVE_FLOOR, rel=0.02)


def test_the_wave():
    text.says("standard deviation {} + {}x$. We call", show.wave_deviation(0), np.diff(show.wave_deviation([0, 1])))
    slices = [(show.wave_deviation(x) ** 2, x) for x in (0.25, 1)]
    text.says("variance of the slice: {} at $x = {}, and {} at $x = {}.", slices)
    for floor in (show.WAVE_FLOOR, quad(lambda x: show.wave_deviation(x) ** 2, 0, 1)[0]):
        text.says(r"0.4x)^2\, dx = {}.", floor)
    controls = show.bend_the_strategy().controls
    settings = list(product(controls["shift"].values, controls["tilt"].values))

    def excess(shift, tilt, bend=0):
        return show.wave_excess(lambda x: shift + tilt * (x - 0.5) + bend * show.wave_mean(x))

    best = min(settings, key=lambda setting: excess(*setting))
    text.says("has $w_0 = {} and $w_1 = {}, and it lowers the excess from {} to {}.", best, excess(0, 0), excess(*best))
    assert [setting for setting in settings if excess(*setting, bend=1) < 1e-12] == [(0, 0)]


def test_the_sliders_take_the_letters_of_the_text():
    labels = [control.label for control in show.bend_the_strategy().controls.values()]
    assert labels == ["shift a", "tilt b", "bend c"]
    assert show.bend_the_strategy(letters=("w₀", "w₁", "w₂")).controls["tilt"].label == "tilt w₁"


def test_the_simulation(names):
    x, t = names["x"], names["t"]
    excess, floor = text.numbers(r"x^2\, dx = {}, and the floor is $\int_0^1 (1 + x)^2\, dx = {}.")
    variance = sum(text.numbers("The variance of $t$ is {} + {}."))
    assert [np.mean(x**2), np.mean((x - t) ** 2), t.var()] == approx([excess, floor, variance], rel=0.005)


def test_the_polynomials():
    few, many = text.number("rising degree to {} cases"), text.number("will change with {} cases")
    _, losses, risks = zip(*show.polynomial_fits(few), strict=True)
    text.says("at degree {} it is {}, half the floor", len(losses) - 1, losses[-1])
    assert losses[-1] == approx(show.WAVE_FLOOR / 2, rel=0.05) and np.all(np.diff(losses) <= 0)
    text.says("the straight line has the least risk, {},", risks[1])
    wild = text.number("from degree {} the risk is off the chart")
    assert np.argmin(risks) == 1 and risks[wild - 1] < 1.2 < min(risks[wild:])
    risks = [risk for _, _, risk in show.polynomial_fits(many)]
    phrase = "With {} cases, degree {} has risk {}, against a floor of {}. The straight line gets only to {}:"
    text.says(phrase, many, np.argmin(risks), min(risks), show.WAVE_FLOOR, risks[1])


def test_the_three_routes_give_one_line(names):
    assert [names["w0"], names["w1"]] == approx(names["line"].coef, abs=1e-5)
    assert [names["intercept"], names["slope"]] == approx(names["line"].coef)
    t = names["new_september"]
    ratio = np.mean((names["line"](names["new_june"]) - t) ** 2) / np.mean((names["september"].mean() - t) ** 2)
    text.says("roughly halves the loss, though {} test years", len(t))
    assert ratio == approx(0.5, abs=0.05)


def test_the_sea_by_month(names):
    blind, by_month, with_anomaly = names["held_out"].values()
    text.says("held-out loss from {} to {}.", blind, by_month)
    text.says("brings the loss to {}.", with_anomaly)
    assert [names["monthly"].argmax(), names["monthly"].argmin()] == [2, 8]
    Prose(show.sea_by_month().alt).says("rise to {} degrees in March and fall to {} in", names["monthly"][[2, 8]])
    best_in_hindsight = names["temperature"][names["later"]].reshape(-1, 12).var(axis=0).mean()
    assert best_in_hindsight > 0.85 * by_month


def test_the_worked_solutions(names):
    dry, minutes, ideas = names["conditional"][0], names["minutes"], chapter(ID).ideas
    best = minimize_scalar(lambda y: dry @ (y / minutes - 1) ** 2).x
    Prose(ideas["relative_estimates"]).says("it is {} minutes, against {}.", best, dry @ minutes)
    moments = np.array([[dry @ minutes ** float(power) for power in (-2, -1, 1, 2)]])
    found = chapter(ID).exercises["relative_estimates"].right[0](moments)
    assert np.allclose(found, [[best, dry @ (best / minutes - 1) ** 2]])


def test_the_estimate_of_the_excess_is_unbiased():
    x, y = np.array([0, 0, 1, 1, 1]), np.array([1.0, 1, 2, 2, 2])
    values, estimate = np.array([[0.0, 3], [1, 8]]), chapter(ID).exercises["excess_from_repeats"].right[0]
    average = np.mean([estimate(x, values[x, tosses], y) for tosses in product((0, 1), repeat=5)])
    assert np.isclose(average, np.mean((y - values.mean(axis=1)[x]) ** 2))


def test_the_timer_against_every_setting():
    exercise = chapter(ID).exercises["timer_settings"]
    rng = np.random.default_rng(0)
    for recipe in exercise.recipes * 3:
        forecast, rain, flow, need, price = case = recipe.generate(rng)
        settings = np.linspace(0, need / flow.min(), 20_001)
        tap = settings[:, None] * flow
        costs = (tap + rain - need) ** 2 + price * tap
        best = [settings[costs[:, forecast == x].sum(axis=1).argmin()] for x in np.unique(forecast)]
        assert exercise.right[0](*case) == approx(best, abs=settings[1])
