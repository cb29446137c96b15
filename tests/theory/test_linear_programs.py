from collections import Counter

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

import bdt_course as bdt


def test_against_scipy_on_programs_full_of_ties():
    rng, endings = np.random.default_rng(0), Counter()
    for _ in range(400):
        unknowns, at_most, equal = rng.integers(1, 7), rng.integers(1, 6), rng.integers(1, 3)
        c, table = rng.integers(-3, 4, unknowns), rng.integers(-2, 3, (at_most + equal, unknowns))
        sides = table @ rng.integers(0, 3, unknowns) + rng.choice([0, 0, 0, 1, -1], len(table))
        bounds = [[(0, None), (None, None), (-1, 2), (None, 3)][kind] for kind in rng.integers(4, size=unknowns)]
        arguments = c, table[:at_most], sides[:at_most], table[at_most:], sides[at_most:], bounds
        expected = linprog(*arguments, options={"presolve": False})
        endings[expected.status] += 1
        if expected.status:
            with pytest.raises(ValueError, match={2: "no unknowns meet", 3: "no least value"}[expected.status]):
                bdt.linear_program(*arguments)
            continue
        x, least, marginals = bdt.linear_program(*arguments)
        assert least == approx(expected.fun, abs=1e-9)
        assert (table[:at_most] @ x <= sides[:at_most] + 1e-9).all() and table[at_most:] @ x == approx(sides[at_most:])
        # At the right prices the inequalities can be dropped.
        relaxed = linprog(c - marginals @ table[:at_most], None, None, *arguments[3:])
        assert (marginals <= 1e-9).all() and relaxed.fun + marginals @ sides[:at_most] == approx(least, abs=1e-7)
    assert min(endings[status] for status in (0, 2, 3)) > 20


def test_no_bounds_given_means_what_it_means_to_scipy():
    arguments = {"c": [1, 2], "A_ub": -np.eye(2), "b_ub": [3, 3], "bounds": None}
    assert bdt.linear_program(**arguments).x == approx(linprog(**arguments).x)


def test_beales_program_does_not_cycle():
    table = [[0.25, -60, -0.04, 9], [0.5, -90, -0.02, 3], [0, 0, 1, 0]]
    assert bdt.linear_program([-0.75, 150, -0.02, 6], table, [0, 0, 1]).fun == approx(-0.05)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"A_ub": [[1, 1]]}, "given together"),
        ({"A_eq": [[1, 1, 1]], "b_eq": [1]}, "A_eq has shape"),
        ({"bounds": [(0, 1)] * 3}, "bounds must be"),
        ({"bounds": 1}, "bounds must be"),
        ({"bounds": [[0], [1]]}, "bounds must be"),
        ({"c": np.ones(101)}, "1 to 100 entries"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        bdt.linear_program(**{"c": [1, 1]} | arguments)
