import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_curve

import bdt_course as bdt
from bdt_course.theory import large_tables

LOSS = [[0, 1], [5, 0]]


@pytest.mark.parametrize("block_size", [8, 24, large_tables.BLOCK_SIZE])
def test_against_trying_each_threshold(block_size, monkeypatch):
    monkeypatch.setattr(large_tables, "BLOCK_SIZE", block_size)
    rng = np.random.default_rng(block_size)
    for _ in range(150):
        count, positive = rng.integers(1, 20), rng.integers(2)
        scores, states = rng.integers(-3, rng.integers(-2, 9), count), rng.integers(2, size=count)
        loss = rng.integers(-3, 6, size=(2, 2))
        thresholds = np.append(np.inf, np.unique(scores)[::-1])
        taken = scores >= thresholds[:, None]

        sweep = bdt.threshold_sweep(scores, states, positive=positive)
        assert np.array_equal(sweep.thresholds, thresholds)
        assert np.array_equal(sweep.misses, (~taken & (states == positive)).sum(axis=1))
        assert np.array_equal(sweep.false_alarms, (taken & (states != positive)).sum(axis=1))

        totals = loss[states, np.where(taken, positive, 1 - positive)].sum(axis=1)
        best = bdt.best_threshold(scores, states, loss / 10, positive=positive)
        assert best == approx((thresholds[totals.argmin()], totals.min() / count / 10))

        curve = bdt.error_reject_curve(scores, states)
        errors = (taken & (states == 0)).sum(axis=1)
        assert curve.reject_rate == approx(1 - taken.mean(axis=1))
        assert curve.error_rate == approx(errors / count)
        assert curve.error_among_answered == approx([np.nan, *errors[1:] / taken[1:].sum(axis=1)], nan_ok=True)


@pytest.mark.parametrize("decimals", [0, 3, 15])
def test_against_scikit_learn(decimals):
    rng = np.random.default_rng(decimals)
    states = rng.integers(2, size=50_000)
    scores = rng.normal(states).round(decimals)
    alarm_rate, hit_rate, thresholds = roc_curve(states, scores, drop_intermediate=False)
    sweep = bdt.threshold_sweep(scores, states)
    assert np.array_equal(sweep.thresholds, thresholds)
    assert np.allclose(sweep.misses / states.sum(), 1 - hit_rate)
    assert np.allclose(sweep.false_alarms / np.sum(states == 0), alarm_rate)


def test_equal_scores_are_never_parted():
    assert bdt.best_threshold([0.0, 0.0, -0.0, -0.0], [1, 1, 0, 0], 1 - np.eye(2)) == (np.inf, 0.5)
    # These two are one number once they are compared with a float threshold.
    assert len(bdt.threshold_sweep([2**60, 2**60 + 1], [0, 1]).thresholds) == 2


def test_a_huge_loss_does_not_hide_a_small_one():
    assert bdt.best_threshold([3, 2, 1, 0], [1, 0, 1, 0], [[0, 1], [1e20, 0]]) == (1, 0.25)


def test_array_likes_are_taken_and_left_unchanged():
    frame = pd.DataFrame({"score": np.float32([0.1, 0.7, 0.3]), "sick": [False, True, True]}, index=[5, 2, 9])
    before = frame.copy()
    threshold, average = bdt.best_threshold(frame.score, frame.sick, LOSS)
    assert (frame.score >= threshold).equals(frame.sick) and average == 0
    assert frame.equals(before)


@pytest.mark.parametrize(
    ("function", "extra"), [(bdt.threshold_sweep, ()), (bdt.error_reject_curve, ()), (bdt.best_threshold, (LOSS,))]
)
def test_memory_is_within_twice_the_input_plus_the_output(function, extra):
    rng = np.random.default_rng(0)
    scores, states = rng.random(500_000), rng.random(500_000) < 0.3
    tracemalloc.start()
    result = function(scores, states, *extra)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 2 * (scores.nbytes + states.nbytes) + sum(np.asarray(part).nbytes for part in result)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("scores", []),
        ("scores", [0, np.nan]),
        ("scores", [0, np.inf]),
        ("scores", [[0, 1], [1, 0]]),
        ("states", [0, 1, 1]),
        ("states", [-1, 1]),
        ("states", [0, np.nan]),
        ("states", ["a", "b"]),
        ("loss", np.ones((2, 3))),
        ("positive", 2),
    ],
)
def test_bad_input_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name}"):
        bdt.best_threshold(**{"scores": [0.2, 0.8], "states": [0, 1], "loss": LOSS, name: value})


def test_the_curve_names_its_own_arguments():
    with pytest.raises(ValueError, match=r"^confidence"):
        bdt.error_reject_curve([np.nan], [True])
    with pytest.raises(ValueError, match=r"^correct"):
        bdt.error_reject_curve([0.5], [7])
