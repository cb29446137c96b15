import math
from decimal import Decimal, localcontext

import numpy as np
import pytest
from pytest import approx
from scipy.special import ndtr, softmax

import bdt_course as bdt

ZERO_ONE = [[0, 1], [1, 0]]
DOCTOR = [[10, 2, 0], [0, 5, 10]]
EVEN = [0.5, 0.5]


def log_joints(x, means, sds, prior):
    return np.log(np.divide(prior, sds) / math.sqrt(2 * math.pi)) - ((x[:, None] - means) / sds) ** 2 / 2


def test_random_models_against_deciding_on_a_grid():
    rng = np.random.default_rng(0)
    x = np.linspace(-20, 20, 8001)
    most = 0
    for trial in range(300):
        means, sds, prior = rng.uniform(-2, 2, 2), rng.uniform(0.7, 2.5, 2), rng.dirichlet([3, 3])
        if trial % 3 == 0:
            sds[1] = sds[0]
        loss = rng.integers(-3, 7, size=(2, rng.integers(1, 7)))
        if trial % 2:
            loss = np.sort(loss, axis=1) * [[1], [-1]]
        boundaries, decisions = bdt.gaussian_regions(means, sds, prior, loss)
        assert (np.diff(boundaries) > 0).all() and np.diff(decisions).all()
        logs = log_joints(x, means, sds, prior)
        assert np.array_equal(decisions[np.searchsorted(boundaries, x)], bdt.decide(softmax(logs, axis=1), loss))
        by_quadrature = np.trapezoid((np.exp(logs) @ loss).min(axis=1), x)
        assert bdt.gaussian_bayes_risk(means, sds, prior, loss) == approx(by_quadrature, abs=5e-5)
        most = max(most, len(boundaries))
    assert most >= 6


@pytest.mark.parametrize("excess", [2e-16, 1e-12, 1e-8, 1e-4, 1, 1e9])
@pytest.mark.parametrize(("gap", "prior"), [(2, 0.9), (-3, 0.25), (0, 0.5)])
def test_roots_against_eighty_digit_arithmetic(excess, gap, prior):
    with localcontext(prec=80):
        sd, weight = Decimal(1 + excess), Decimal(prior) / Decimal(1 - prior)
        a, b, c = (1 / sd**2 - 1) / 2, -gap / sd**2, (weight * sd).ln() + gap**2 / sd**2 / 2
        roots = sorted(float((-b + sign * (b * b - 4 * a * c).sqrt()) / (2 * a)) for sign in (-1, 1))
    assert bdt.gaussian_boundaries([0, gap], [1, 1 + excess], [prior, 1 - prior], ZERO_ONE) == approx(roots, rel=1e-12)


def test_equal_spreads():
    assert bdt.gaussian_boundaries([0, 2], [1, 1], [0.9, 0.1], ZERO_ONE) == approx([1 + math.log(9) / 2])
    expected = [1 + math.log(ratio) / 2 for ratio in (5.625, 22.5)]
    assert bdt.gaussian_boundaries([2, 0], [1, 1], [0.1, 0.9], DOCTOR) == approx(expected)


@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (0, 1e-200), (0, 1e200)])
def test_units_do_not_matter(shift, scale):
    plain = bdt.gaussian_boundaries([2, 0], [2, 1], [0.2, 0.8], DOCTOR)
    moved = bdt.gaussian_boundaries([shift + 2 * scale, shift], [2 * scale, scale], [0.2, 0.8], DOCTOR)
    assert (moved - shift) / scale == approx(plain, abs=1e-6)


@pytest.mark.parametrize(
    ("means", "sds", "prior", "loss", "decision"),
    [
        ([0, 0], [1, 2], [0.3, 0.7], ZERO_ONE, 1),
        ([0, 0], [1, 2], [1 / 3, 2 / 3], ZERO_ONE, 1),
        ([0, 0], [3, 1], [0.75, 0.25], ZERO_ONE, 0),
        ([0, 1], [1, 2], [0, 1], DOCTOR, 0),
        ([0, 1], [1, 2], [1, 0], DOCTOR, 2),
        ([1, 1], [2, 2], EVEN, ZERO_ONE, 0),
        ([1, 1], [2, 2], EVEN, DOCTOR, 1),
        ([0, 1], [1, 2], EVEN, [[0, 1], [1, 2]], 0),
        ([0, 1], [1, 1], EVEN, [[1, 0], [3, 3]], 1),
    ],
)
def test_no_boundary(means, sds, prior, loss, decision):
    boundaries, decisions = bdt.gaussian_regions(means, sds, prior, loss)
    assert boundaries.shape == (0,) and decisions.tolist() == [decision]


@pytest.mark.parametrize("gap", [0.3, 1, 2.5])
def test_touching_is_not_crossing(gap):
    odds = math.exp(-(gap**2) / 6) / 2
    for factor, count in ((1, 0), (1 + 1e-9, 2), (1 - 1e-9, 0)):
        prior = np.array([odds * factor, 1]) / (1 + odds * factor)
        assert len(bdt.gaussian_boundaries([0, gap], [1, 2], prior, ZERO_ONE)) == count


@pytest.mark.parametrize("loss", [[[10, 6, 0], [0, 6, 10]], [[1, 0.3, 0], [0, 0.7, 1]], [[1, 1, 0, 0], [0, 0, 1, 1]]])
def test_a_decision_that_is_never_alone_the_best_adds_no_boundary(loss):
    boundaries, decisions = bdt.gaussian_regions([0, 2], [1, 1], EVEN, loss)
    assert boundaries == approx([1]) and decisions.tolist() == [2, 0]


@pytest.mark.parametrize("distance", [1, 18, 70])
def test_errors_far_in_the_tails(distance):
    expected = math.erfc(distance / math.sqrt(8)) / 2
    assert bdt.gaussian_bayes_error([0, distance], [1, 1], EVEN) == approx(expected, rel=1e-11, abs=0)


def test_masses_of_slivers_and_of_empty_intervals():
    masses = bdt.gaussian_interval_masses([0, 3], [1, 1], [0, 0, 1e-20, 2e-4])
    assert masses[2] == approx(1e-20 * np.exp([0, -4.5]) / math.sqrt(2 * math.pi), rel=1e-12, abs=0)
    assert masses[3, 1] == approx(ndtr(-3 + 2e-4) - ndtr(-3), rel=1e-10, abs=0)
    assert not masses[1].any() and masses.sum(axis=0) == approx(1)


def test_the_risk_of_any_strategy_against_simulation():
    rng = np.random.default_rng(1)
    means, sds, prior = np.array([0, 1, 3]), np.array([1, 2, 0.5]), [0.5, 0.3, 0.2]
    loss, boundaries, decisions = [[0, 3], [2, 1], [5, 0]], [-1, 2], np.array([1, 0, 1])
    states = rng.choice(3, 200_000, p=prior)
    taken = decisions[np.searchsorted(boundaries, rng.normal(means[states], sds[states]))]
    exact = bdt.gaussian_risk(means, sds, prior, loss, boundaries, decisions)
    assert exact == approx(bdt.average_loss(states, taken, loss), abs=0.01)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("means", [0, np.nan]),
        ("means", [0, 1e200]),
        ("sds", [1, 0]),
        ("sds", [1]),
        ("prior", [0.5, 0.6]),
        ("loss", [[0, 1]]),
    ],
)
def test_bad_models_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        bdt.gaussian_boundaries(**{"means": [0, 1], "sds": [1, 2], "prior": EVEN, "loss": ZERO_ONE, name: value})


@pytest.mark.parametrize(
    ("boundaries", "decisions", "name"), [([1, 0], [0, 1, 0], "boundaries"), ([0], [0], "decisions")]
)
def test_bad_strategies_are_named(boundaries, decisions, name):
    with pytest.raises(ValueError, match=name):
        bdt.gaussian_risk([0, 1], [1, 2], EVEN, ZERO_ONE, boundaries, decisions)


def test_the_distribution_function_against_scipy():
    z = np.append(np.linspace(-37, 9, 461), [-np.inf, np.inf])
    assert np.allclose(bdt.normal_cdf(z), ndtr(z), rtol=1e-12, atol=0)
    assert isinstance(bdt.normal_cdf(1), float)
