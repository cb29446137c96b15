"""The rules for right answers, and what a card says."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import bdt_course as bdt
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.card import Card
from bdt_course.exercises.expected import AnyOptimal, Between, Close, Each, Exactly, Feasible, OneOf, Proportional
from bdt_course.exercises.kinds.proof import ProofQuestion
from bdt_course.exercises.plain import show, to_plain
from bdt_course.exercises.storing import dumps, loads
from tests.chapter_tools import ROOT, chapter

HALF_PLANE = Feasible(np.array([1.0, 0]), np.array([[-1.0, 1]]), np.zeros(1), strict=True)


@pytest.mark.parametrize(
    ("rule", "right", "wrong"),
    [
        (Close(0.25), [Fraction(1, 4), np.float32(0.25), [0.25], np.array(0.25)], [0.2501, "0.25", None, np.nan, []]),
        (
            Close(np.array([1, np.inf])),
            [(1, np.inf), pd.Series([1, np.inf])],
            [[1, 1e300], [1, -np.inf], [[1], [np.inf]]],
        ),
        (
            AnyOptimal(np.array([[1, 1, 0], [0, 0, 1]], bool)),
            [[0, 2], (1.0, 2), iter([0, 2])],
            [[2, 2], [0, -1], [0.5, 2]],
        ),
        (Between(1, 3), [1, 2.5, 3], [0.99, np.nan, [1, 2]]),
        (Proportional(np.array([1.0, -2])), [[3e-12, -6e-12]], [[-1, 2], [0, 0], [np.inf, -np.inf]]),
        (HALF_PLANE, [[5, 4]], [[0, 0], [np.inf, 0]]),
        (Each([Exactly("yes"), Exactly(None)]), [(" Yes", None)], [("yes", 0), ["yes"], "yes"]),
        (OneOf([Close(1), Exactly(None)]), [1, None], [2]),
    ],
)
def test_a_rule_takes_every_right_answer_and_no_other(rule, right, wrong):
    rule = loads(dumps(rule))
    assert [rule.fault(to_plain(answer)) for answer in right] == [None] * len(right)
    assert all(rule.fault(to_plain(answer)) for answer in wrong)


def test_any_valid_order_of_a_proof_passes():
    question = ProofQuestion("proof", 2, "ABCD", {"A": "", "B": "", "C": "AB"}, {"D": "false"})
    answers = ["ABC", "b, a -> c", ["A", "B", "C"], "ACB", "AB", "ABCD", "AABC"]
    assert [question.judge(answer).score for answer in answers] == [2, 2, 2, 1, 0, 0, 0]


def test_a_card_keeps_a_students_text_as_text_and_prints_in_words():
    exercise = Chapter("test").function("twice")
    exercise.answer(lambda x: 2 * x)
    exercise.family("numbers", points=1)(lambda rng: (rng.random(),))
    card = Card("twice", exercise.draw(np.random.default_rng(0)).judge(lambda x: "<img src=x>"))
    assert repr(card) == "0.0" and "<img" not in card._repr_html_()
    assert str(card).startswith("twice: 0 of 1 point\n") and "\n✗ numbers" in str(card)
    assert "your result '<img src=x>'" in str(card)
    assert "form checked" in str(Card("proof", ProofQuestion("proof", 2, "AB", {}, {}).judge("BA")))


def test_a_wrong_by_hand_answer_is_shown_other_numbers_but_not_its_own_answer():
    question = chapter("01_bayes_risk").freeze("secret").questions["screening"]
    answer = {"posterior": 0.999, "partial_risks": [9, 9], "risk": "9/28"}
    posterior, _, risk = question.judge(answer, "me").parts
    assert question.practice.given not in [variant.given for variant in question.pool]
    assert posterior.illustration.expected == question.practice.expected["posterior"].describe()
    assert "quotes" in risk.remark and "no login" in question.judge(answer, "").message


def test_a_family_that_a_constant_passes_is_refused():
    exercise = Chapter("test").function("sign")
    exercise.answer(lambda x: np.sign(x))
    exercise.family("positive numbers", points=1)(lambda rng: (rng.random(),))
    with pytest.raises(CourseError, match="passed by a constant"):
        exercise.draw(np.random.default_rng(0))


def test_the_code_on_a_card_loads_the_failing_case_exactly(monkeypatch):
    monkeypatch.chdir(ROOT / "notebooks")
    bdt.start("11_minkowski_loss")
    tried = []

    def window_risk(values, probabilities, delta):
        tried.append(dumps((values, probabilities, delta)))
        values[:] = 0
        return len(tried)

    card = bdt.check("window_risk", window_risk)
    checked = list(tried)
    assert "bdt.visible_case(" in str(card) and "e+0" not in str(card)
    for part in card.verdict.parts * 2:
        exec(part.illustration.code, {"bdt": bdt, "window_risk": window_risk})
        assert checked.index(tried[-1]) + 1 == int(part.illustration.actual)
    with pytest.raises(CourseError, match="numbered from 1"):
        bdt.visible_case("window_risk", 0)


def test_a_pair_in_place_of_one_vector_is_named():
    fault = Proportional(np.ones(3)).fault(to_plain((np.ones(2), 1.0)))
    assert fault == "expected one array of shape (3,), not 2 separate results"


def test_zero_is_shown_without_a_sign():
    assert (show(-np.array([0.0, 1])), show(-0.0)) == ("[0, -1]", "0")
