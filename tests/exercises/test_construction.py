"""The kind itself, on a small exercise of an instructor's own."""

import pytest

from bdt_course.errors import CourseError
from bdt_course.exercises import conditions as c
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.kind import LocalAttempt
from bdt_course.exercises.storing import dumps, loads
from bdt_course.exercises.worked import worked_solution

RIGHT = {"posterior": [0.2, 0.3, 0.5], "loss": [[0, 2], [2, 0]]}


def fixed():
    chapter = Chapter("own")
    conditions = {
        "posterior": [c.NO_NEGATIVES, c.SUMS_TO_ONE],
        "loss": [c.ZERO_DIAGONAL, c.Condition("off diagonal", low=1, high=10), c.SYMMETRIC, c.WHOLE],
    }
    exercise = chapter.construction("task", 2, {"posterior": (3,), "loss": (2, 2)}, [RIGHT], conditions)
    exercise.requires("State 2 must be likeliest.")(lambda posterior, loss: posterior.argmax() == 2)
    return chapter.freeze("secret").questions["task"]


def varied(shift=0, most=1000):
    chapter = Chapter("own")
    exercise = chapter.construction(
        "task", 2, {"pair": (2,)}, conditions={"pair": [c.Condition("sum", equals="total")]}
    )
    exercise.numbers(lambda rng: {"total": rng.integers(1, most)})
    exercise.answer(lambda total: {"pair": [total / 3 + shift, 2 * total / 3]})
    exercise.requires("The second must be twice the first.")(lambda pair: abs(pair @ [2, -1]) < 1e-6)
    return chapter


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"posterior": [5, 5, 5]}, "The entries of `posterior` together must sum to 1, not 15."),
        ({"posterior": [-0.1, 0.5, 0.6]}, "Each entry of `posterior` must be at least 0, not -0.1."),
        ({"loss": [[1, 2], [2, 0]]}, "Each entry on the diagonal of `loss` must be 0, not 1."),
        ({"loss": [[0, 11], [11, 0]]}, "Each entry off the diagonal of `loss` must be from 1 to 10, not 11."),
        ({"loss": [[0, 2], [3, 0]]}, "`loss` must be symmetric."),
        ({"loss": [[0, 2.5], [2.5, 0]]}, "Each entry of `loss` must be a whole number."),
        ({"loss": ...}, "`loss` is not filled in."),
        ({"posterior": [0.2, ..., 0.5]}, "`posterior` still has a `...` to replace."),
        ({"posterior": [0, "0,25", 0.75]}, "`0.25`"),
        ({"posterior": [0, 0.25, "75%"]}, "`0.75`"),
        ({"posterior": [0, 2, 0, 3, 0, 5]}, "write `0.2`"),
        ({"posterior": [0.5, 0.5]}, "`posterior` must have shape (3,), not (2,)."),
        ({"loss": [[0, 2], [2]]}, "in rows of equal length"),
        ({"posterior": [0, 0, float("nan")]}, "must hold finite numbers"),
    ],
)
def test_the_bundle_and_the_grader_refuse_alike_and_name_the_condition(change, message):
    for question in (fixed(), loads(dumps(fixed().for_students()))):
        verdict = question.examine(LocalAttempt(RIGHT | change), reveal=True).verdict
        assert (verdict.state, verdict.score) == ("refused", 0) and message in verdict.message


def test_the_point_of_the_exercise_is_judged_only_at_grading():
    wrong = RIGHT | {"posterior": [0.333333, 0.333333, 0.333333]}
    assert fixed().for_students().judge(wrong).state == "well formed"
    assert (fixed().judge(wrong).score, fixed().judge(wrong).hints) == (0, ["State 2 must be likeliest."])
    assert fixed().judge(RIGHT).score == 2


def test_the_numbers_follow_from_the_secret_and_a_second_release_keeps_them():
    first = varied().freeze("secret")
    pool = first.questions["task"].givens
    assert (
        pool == varied().freeze("secret").questions["task"].givens != varied().freeze("other").questions["task"].givens
    )
    assert varied(most=50).freeze("secret", first).questions["task"].givens == pool
    with pytest.raises(CourseError, match="on none of the numbers drawn"):
        varied(shift=1).freeze("secret")
    edited = varied()
    edited.exercises["task"].requires("It must be small.")(lambda total: total < 500)
    with pytest.raises(CourseError, match="no longer fits what was released"):
        edited.freeze("secret", first)


def test_the_worked_example_is_written_with_exact_fractions():
    assert '"pair": [10 / 3, 20 / 3],' in worked_solution(varied(), "task", {"total": 10})
