"""What a student is told to verify when no known mistake fits."""

from dataclasses import replace

import numpy as np
import pytest

from bdt_course.errors import CourseError
from bdt_course.exercises.card import verdict_html
from bdt_course.exercises.kind import LocalAttempt
from bdt_course.exercises.kinds.by_hand import HandExercise, solve
from bdt_course.exercises.kinds.function import FunctionExercise
from bdt_course.exercises.own import Practice
from bdt_course.exercises.storing import dumps, loads
from tests.chapter_tools import CHAPTERS, chapter
from tests.exercises.test_diagnosis import exercise


def test_every_function_and_every_part_by_hand_has_one():
    for chapter_id in CHAPTERS:
        for name, each in chapter(chapter_id).exercises.items():
            if isinstance(each, FunctionExercise):
                assert each.self_checks, name
            elif isinstance(each, HandExercise):
                assert each.self_checks.keys() == each.parts.keys(), name


@pytest.mark.parametrize("reveal", [True, False])
def test_a_function_gets_it_only_for_wrong_results_that_no_mistake_explains(reveal):
    cupboard = exercise("small_cupboard")
    question = loads(dumps(cupboard.sketch(np.random.default_rng(0)).for_students()))

    def card(answer):
        return verdict_html(question.examine(LocalAttempt(answer), reveal).verdict)

    assert "What to check.</strong> With a shelf for every" in card(lambda joint, loss, shelves: loss.max() + shelves)
    for answer in (cupboard.right[0], cupboard.mistakes["0"].function, lambda *_: None, lambda *_: 1 / 0):
        assert "What to check" not in card(answer)


def test_by_hand_it_is_given_for_just_the_wrong_parts_that_no_mistake_explains():
    ferry = exercise("ferry")
    question = ferry.posed([ferry.draw_variant(np.random.default_rng(0))])
    bundled = loads(dumps(question.for_students()))
    right = solve(ferry.right[0], question.public_given)
    verdict = bundled.practise(right | {"noise_floor": right["noise_floor"] - right["saving"], "excess": 1e4})[0]
    assert len(verdict.hints) == 1 and verdict.self_checks == [f"`excess`: {ferry.self_checks['excess']}"]
    assert verdict.self_checks[0] in repr(Practice("Set 1", verdict))
    assert bundled.practise(right)[0].self_checks == []
    # On a student's own numbers it would tell which parts are wrong before the mark is in.
    wrong = dict.fromkeys(right, 1e4)
    assert bundled.judge(wrong, "ada").self_checks == [] and len(question.judge(wrong, "ada").self_checks) == 3


def test_one_for_a_part_that_is_not_there_is_refused():
    with pytest.raises(CourseError, match="rsik, which is not one of its parts"):
        replace(exercise("ferry")).self_check(rsik="Is it positive?")


def bayes(joint, loss):
    return (joint @ loss).min(axis=1).sum()


def halved(joint):
    return np.vstack([joint[:1] / 2, joint[:1] / 2, joint[1:]])


# Words of a self-check, and two things that it says are equal, from the reference and a case's arguments.
CLAIMS = [
    ("small_cupboard", "every decision", lambda f, j, w, _: (f(j, w, w.shape[1]), bayes(j, w))),
    ("small_cupboard", "one shelf", lambda f, j, w, _: (f(j, w, 1), min(j.sum(axis=0) @ w))),
    ("rationed_risk", "supply of 0", lambda f, j, w, _: (f(j, w, 0), bayes(j, w[:, :-1]))),
    ("rationed_risk", "two halves", lambda f, j, w, s: (f(halved(j), w, s), f(j, w, s))),
    ("panel_log_ratio", "opposite record", lambda f, p, r, _: (f(p / 2 + 0.1, r, 1), f(p / 2 + 0.1, 1 - r, 0))),
    ("few_cuts_error", "Reversing the rows", lambda f, j, c: (f(j[::-1], c), f(j, c))),
    ("least_error", "two halves", lambda f, j, b: (f(halved(j), b), f(j, b))),
    # Only a negative fee makes referring the best decision here, and so shows its cost.
    ("with_a_reader", "exactly 1 + `fee`", lambda f, p, w, r, fee: (f(p, np.ones_like(w), r, -fee), 1 - fee)),
    ("risk_from_labels", "equal losses", lambda f, j, w, _: (f(j, w, w), bayes(j, w))),
    ("relative_estimates", "[1/4, 1/2, 2, 4]", lambda f, _: (f(np.array([[1 / 4, 1 / 2, 2, 4]])), [2, 0])),
    ("circular_risk", "Turning all", lambda f, v, p, t: (f((v + 1.3) % t, p, t), f(v, p, t))),
    ("guarded_risk", "are the same", lambda f, x, w, p: (f(x, w, p[[0, 0]]), 0)),
    ("best_power", "Rewiring", lambda f, s, p, a: (f(1 - s, 1 - p, a), f(s, p, a))),
    ("second_opinion", "huge `price`", lambda f, j, w, _: (f(j, w, 1e9), bayes(j.sum(axis=1), w))),
    ("score_card", "0.5 and 4 tests", lambda f, *_: (f(0.5, 1, 1, -2, 2), [0.5, 4])),
]


@pytest.mark.parametrize(("name", "words", "claim"), CLAIMS)
def test_what_it_says_holds_for_the_reference(name, words, claim):
    assert words in exercise(name).self_checks[0]
    rng = np.random.default_rng(0)
    for recipe in exercise(name).recipes:
        assert np.allclose(*claim(exercise(name).right[0], *recipe.generate(rng)))
