"""Hints for wrong functions that nobody has listed."""

import re
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.calling import call_on_family
from bdt_course.exercises.diagnosis.circumstances import circumstance
from bdt_course.exercises.diagnosis.errors import meaning_of
from bdt_course.exercises.kind import LocalAttempt
from tests.chapter_tools import CHAPTERS, chapter


@cache
def exercise(name):
    return next(chapter(each).exercises[name] for each in CHAPTERS if name in chapter(each).exercises)


@cache
def question(name, seed=0):
    return replace(exercise(name).draw(np.random.default_rng(seed)), hints={})


def wrong(name, source):
    """``source`` is an expression in the exercise's parameters, its reference ``f`` and the right result ``r``."""
    parameters = ", ".join(question(name).parameters)
    source = re.sub(r"\br\b", f"f({parameters})", source)
    return eval(f"lambda {parameters}: {source}", {"np": np, "f": exercise(name).right[0]})


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("posterior_table", "r.T", "the transpose"),
        ("posterior_table", "likelihood * prior", "not normalized"),
        ("posterior_table", "r.ravel()", "one flat list"),
        ("posterior_table", "r[0]", "only the first part"),
        ("posterior_table", "r[:-1]", "one row too few"),
        ("posterior_table", "np.log(r)", "the logarithm"),
        ("posterior_table", "100 * r", "100 times"),
        ("posterior_table", "r.round(3)", "rounded to 3"),
        ("posterior_table", "np.vstack([r[:-1], 0 * r[-1]])", "only the last row of your result is wrong"),
        ("posterior_table", "posterior", "not defined"),
        ("strategy_risk", "r / len(joint)", "divided by the number of rows of `joint`"),
        ("strategy_risk", "joint * loss[:, strategy].T", "`np.sum(result)` would be right"),
        ("strategy_risk", "f'{r}'", "is text"),
        ("strategy_risk", "r if len(joint) % 2 else None", "is `None`"),
        ("best_strategy", "r + 1", "a right one plus 1"),
        ("best_strategy", "joint @ loss", "`np.argmin(result, axis=1)`"),
        ("best_strategy", "(joint @ loss).argmin(0)", "needs one for each row of `joint`"),
        ("best_strategy", "(joint @ loss).argmax(1)", "given `-loss`"),
        ("best_strategy", "min(joint @ loss)", "one truth value"),
        ("report", "1 / r", "reciprocal"),
        ("report", "likelihood[:, 0] / np.where(likelihood[:, 1], likelihood[:, 1], 1)", "`likelihood` holds a zero"),
        ("cone_matrix", "-r", "the negative"),
        ("likeliest", "r[::-1]", "reverse order"),
        ("likeliest", "(r[0], 1 - r[1])", "only the second result goes wrong"),
        ("one_cut_error", "f(means, np.sqrt(sds), prior)", "given `sds**2`"),
        ("deployed_risk", "f(counts, prior, loss.T)", "given `loss.T`"),
        ("under_new_prior", "f(forecast, new_prior, old_prior)", "changed places"),
        ("trial_strategy", "f(joint, loss, 0.98 * imbalance)", "its risk is not the least"),
        ("window_risk", "r + 0.1 * probabilities[0]", "all too large"),
        ("best_report", "r * (1 + 0.0009 * belief)", "within 0.1%"),
    ],
)
def test_a_slip_is_named(name, source, words):
    for seed in range(2):
        [hint] = question(name, seed).judge(wrong(name, source)).hints
        assert words in hint and "?" not in hint


def toy(reference, *mistakes):
    """On 15 numbers from 0 to 1, and 15 from 1 to 2."""
    exercise = Chapter("test").function("toy")
    exercise.answer(reference)
    for number, mistake in enumerate(mistakes):
        exercise.mistake(f"Mistake {number}.", "large")(mistake)
    exercise.family("small", points=1)(lambda rng: (rng.random(),))
    exercise.family("large", points=1)(lambda rng: (1 + rng.random(),))
    return exercise.draw(np.random.default_rng(0))


def test_a_listed_mistake_is_named_only_if_the_answer_is_right_wherever_it_is():
    question = toy(lambda x: x, lambda x: min(x, 1))
    assert question.judge(lambda x: min(x, 1)).hints == question.judge(lambda x: round(min(x, 1), 3)).hints
    assert question.judge(lambda x: min(x, 1)).hints == ["Mistake 0."]
    assert "Mistake 0." not in question.judge(lambda x: 1).hints


@pytest.mark.parametrize(
    ("reference", "answer", "words"),
    [
        (lambda x: x / 10, lambda x: 0, "rounded"),
        (lambda x: x if x % 1 < 0.5 else np.nan, lambda x: x * x if x % 1 < 0.5 else -x, "square"),
        (lambda x: [x, 2 * x][: 2 * (x % 1 < 0.5)], lambda x: [x, 2 * x] if x % 1 < 0.5 else x, "part"),
        (lambda x: [x, 2 * x], lambda x: [x, 2 * x * (1 + 5e-6)], "absolute"),
        (lambda x: [x, np.nan], lambda x: [x + x * x, np.nan], "NaN"),
    ],
)
def test_a_relation_is_not_claimed_on_values_that_fit_any(reference, answer, words):
    verdict = toy(reference).judge(answer)
    assert not verdict.full and words not in " ".join([*verdict.hints, *(part.remark for part in verdict.parts)])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("np.ones(2).shape()", "no function"),
        ("np.array[1, 2]", "square brackets"),
        ("np.sum[1, 2]", "square brackets"),
        ("[[1]][0, 0]", "only an array allows"),
        ("[1][0.0]", "other than an integer"),
        ("[1].sort()[0]", "`None`"),
        ("np.float64(1)[0]", "an axis"),
        ("np.array([1, [2]])", "differ in shape"),
        ("[1] * 0.5", "on a list"),
        ("int(np.inf)", "an infinity"),
        ("min([])", "of nothing"),
        ("len(np.float64(1))", "as if it were a sequence"),
        ("0.69 ^ 2", "no power"),
        ("np.ones(2) ^ 2", "no power"),
        ("np.concatenate(np.ones(2), np.ones(2))", None),
        ("np.linalg.cholesky([[-1]])", None),
    ],
)
def test_an_error_is_put_in_words_that_are_true_of_it(source, words):
    [outcome] = call_on_family(lambda: eval(source), [()], (), None)
    meaning = meaning_of(f"{outcome.error}: {outcome.message}")
    assert outcome.error and (words in meaning if words else not meaning)


def test_no_probe_gives_an_answer_an_infinity_of_its_own_making():
    given = []

    def answer(points):
        given.append(points)
        return np.ones(len(points))

    question("impossible_signs").judge(answer)
    assert any((points == 0).any() for points in given) and any((points % 1 > 0).any() for points in given)
    assert all(np.isfinite(points).all() for points in given)


@pytest.mark.parametrize("name", ["posterior_table", "strategy_risk", "best_strategy", "likeliest"])
def test_noise_is_not_given_a_cause(name):
    rng = np.random.default_rng(0)

    def noise(value):
        if isinstance(value, tuple):
            return tuple(map(noise, value))
        return value + rng.normal(size=np.shape(value)) if np.asarray(value).dtype.kind == "f" else rng.permuted(value)

    for _ in range(10):
        hints = question(name).judge(lambda *given: noise(exercise(name).right[0](*given))).hints
        assert not [hint for hint in hints if "result is" in hint or "would be right" in hint or "every case" in hint]


def test_a_relation_that_one_case_breaks_is_not_claimed_of_all():
    odd_one = question("cone_matrix").families[0].cases[0].arguments[1]
    answer = wrong("cone_matrix", "-r")
    verdict = question("cone_matrix").judge(lambda p, loss, d: answer(p, loss, d) + np.array_equal(loss, odd_one))
    first = question("cone_matrix").families[0].title
    assert not [hint for hint in verdict.hints if "negative" in hint and ("cases tried" in hint or first in hint)]


def test_an_unused_argument_is_named_but_not_one_used_in_an_inner_function():
    assert "never uses `prior`" in question("posterior_table").judge(lambda likelihood, prior: likelihood).hints[0]
    inner = question("posterior_table").judge(lambda likelihood, prior: [row * prior for row in likelihood])
    assert "never uses" not in inner.hints[0]


def test_feedback_draws_its_hint_from_other_cases_than_the_hidden_ones():
    hidden, quotable = question("strategy_risk"), question("strategy_risk", 1)
    found = hidden.examine(LocalAttempt(wrong("strategy_risk", "7 * r")), reveal=False)
    assert found.verdict.hints == []
    shown = hidden.illustrated(found.verdict, 0, LocalAttempt(wrong("strategy_risk", "3 * r")), [quotable])
    assert "3 times the right one" in shown.hints[0] and not shown.parts[0].illustration.code


@pytest.mark.parametrize("name", ["posterior_table", "strategy_risk", "likeliest", "crossings", "impossible_signs"])
def test_odd_results_break_nothing(name):
    for odd in ([], [[]], [[], []], np.nan, [np.inf], "a", {"a": 1}, [1, [2]], (None, None), np.ones((2, 2, 2)), True):
        assert question(name).judge(lambda *_, odd=odd: odd).score == 0


@pytest.mark.parametrize(("fails", "told"), [(lambda a: len(a) > 2, False), (lambda a: a[0] > a[1], True)])
def test_disorder_is_blamed_only_where_long_lists_in_order_pass(fails, told):
    rng, short = np.random.default_rng(0), [np.array([1.5, 2.5])] * 8
    lists = [*short, *(np.sort(rng.random(5))[::-1] for _ in range(8)), *[np.sort(rng.random(5))] * 8 * told]
    trials = [SimpleNamespace(arrays={"a": each}, failed=fails(each), has_one_right_result=False) for each in lists]
    assert ("rising order" in circumstance([trials])) == told
