import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import pmean

import bdt_course as bdt

AVERSIONS = [-1, 0, 0.5, 1, 2, 5]


@pytest.mark.parametrize("aversion", AVERSIONS)
def test_the_aversion_is_the_relative_curvature_of_the_utility(aversion):
    below, at, above = bdt.power_utility([2.999, 3, 3.001], aversion)
    slope, bend = (above - below) / 0.002, (above - 2 * at + below) / 0.001**2
    assert slope > 0
    assert -3 * bend / slope == pytest.approx(aversion, abs=1e-5)


@pytest.mark.parametrize("aversion", AVERSIONS)
def test_the_certainty_equivalent_has_the_expected_utility(aversion):
    rng = np.random.default_rng(0)
    for _ in range(20):
        wealth, chances = rng.uniform(0.5, 5, 4), rng.dirichlet(np.ones(4))
        expected = chances @ bdt.power_utility(wealth, aversion)
        root = brentq(lambda sure, target: bdt.power_utility(sure, aversion) - target, 0.5, 5, args=(expected,))
        assert bdt.certainty_equivalent(wealth, chances, aversion) == pytest.approx(root)
        assert root == pytest.approx(pmean(wealth, 1 - aversion, weights=chances))


def test_certainty_equivalents_at_the_extremes():
    assert bdt.certainty_equivalent([10, 90], [0.5, 0.5], 1 + 1e-13) == pytest.approx(30)
    assert bdt.certainty_equivalent([1e9, 9e9], [0.5, 0.5], 1001) == pytest.approx(1e9 * 2**0.001)
    assert bdt.certainty_equivalent([1e-9, 7], [0, 1], 100) == pytest.approx(7)
    for ruin in (1e-12, 1e-20):
        assert bdt.certainty_equivalent([1, 1e6], [ruin, 1 - ruin], 5) == pytest.approx((ruin + 1e-24) ** -0.25)


def test_no_mixture_of_tables_has_a_greater_excess_and_some_table_has_as_much():
    rng = np.random.default_rng(1)
    for _ in range(50):
        belief, tables = rng.dirichlet(np.ones(3)), rng.normal(size=(5, 3, 4))
        weights = np.vstack([np.eye(5), rng.dirichlet(np.full(5, 0.3), 40)])
        risks = [bdt.partial_risks(belief, np.tensordot(row, tables, 1)) for row in weights]
        assert bdt.worst_excess(belief, tables) == pytest.approx(np.max([r - r.min() for r in risks], axis=0))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("power_utility", ([1, 0], 1), "wealth must be positive"),
        ("power_utility", ([1], np.nan), "aversion contains NaN"),
        ("certainty_equivalent", ([1, 2], [0.5, 0.4], 1), "chances must sum to 1"),
        ("certainty_equivalent", ([1, 2, 3], [0.5, 0.5], 1), "one shape"),
        ("worst_excess", ([0.5, 0.5], [[0, 1], [1, 0]]), "tables must have 3 axes"),
        ("worst_excess", ([0.5, 0.5], np.zeros((1, 3, 2))), "2 rows each"),
        ("worst_excess", ([0.5, 0.5], np.zeros((0, 2, 2))), "2 rows each"),
    ],
)
def test_bad_input_is_named(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(bdt, name)(*arguments)
