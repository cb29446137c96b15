"""Every exercise of every chapter, judged on the same text that a student would put in the answer cell."""

import copy
import os
import re
from functools import cache

import numpy as np
import pytest

from bdt_course.classroom.release.assembly import answer_id, student_notebook
from bdt_course.exercises.answers import filled
from bdt_course.exercises.kind import LocalAttempt
from bdt_course.exercises.kinds.by_hand import HandExercise, solve
from bdt_course.exercises.storing import dumps, loads
from bdt_course.exercises.worked import worked_solution
from tests.chapter_tools import CHAPTERS, bundle_zip, chapter, notebook, opened_bundle, squeezed, worked_prose
from tests.prose import DECIMAL, HOLE, read_number

SEEDS = int(os.environ.get("BDT_DRAWS", "40"))
LOGIN = "simulated"
EXERCISES = [(chapter_id, name) for chapter_id in CHAPTERS for name in chapter(chapter_id).exercises]
every_exercise = pytest.mark.parametrize(("chapter_id", "name"), EXERCISES)
BY_HAND = [pair for pair in EXERCISES if isinstance(chapter(pair[0]).exercises[pair[1]], HandExercise)]


def draw(chapter_id, name, seed):
    exercise = chapter(chapter_id).exercises[name]
    rng = chapter(chapter_id).rng(str(seed), name, "scored")
    # Most seeds draw the fewest cases, on which a mistake is hardest to expose. A release draws more.
    question = exercise.sketch(copy.deepcopy(rng))
    return exercise.draw(rng) if question.hidden_cases and seed % 25 == 0 else question


def drawn_at_random(question):
    return question.hidden_cases or bool(question.givens)


@cache
def value_of(source, name):
    names = {}
    exec(source, names)
    return names[name]


def judge(question, answer):
    return question.examine(LocalAttempt(answer, LOGIN), reveal=False).verdict


@every_exercise
@pytest.mark.parametrize("seeds", [range(10), pytest.param(range(10, SEEDS), marks=pytest.mark.long)])
def test_right_answers_earn_everything_and_each_mistake_gets_its_hint(chapter_id, name, seeds):
    for seed in seeds if drawn_at_random(draw(chapter_id, name, 1)) else seeds[:1]:
        question = draw(chapter_id, name, seed)
        right = chapter(chapter_id).exercises[name].right_answers(question, LOGIN)
        wrong = chapter(chapter_id).exercises[name].wrong_answers(question, LOGIN)
        assert len(right) >= 2 and len(wrong) >= 2
        assert len({hint for _, hint in wrong}) == len(wrong)
        for source in right:
            verdict = judge(question, value_of(source, name))
            assert (verdict.state, verdict.score) == ("judged", question.points), (seed, source, verdict)
        for source, hint in wrong:
            verdict = judge(question, value_of(source, name))
            assert verdict.score < question.points and verdict.hints == [hint], (seed, source, verdict)
        for answer in constant_answers(question, value_of(right[0], name), seed):
            assert judge(question, answer).score == 0, (seed, answer)


def constant_answers(question, reference, seed):
    number = (0, 1, 0.5, np.nan)[seed % 4]
    if callable(reference):
        memorized = reference(*loads(dumps(question.families[0].cases[0].arguments)))
        return [lambda *arguments: memorized if seed % 5 == 0 else number]
    if isinstance(reference, dict):
        return [{key: filled(value, n) for key, value in reference.items()} for n in (0, 1, 0.5, np.nan)]
    letters = "".join(question.given(LOGIN))
    return [letters, letters[::-1], letters[0]]


@every_exercise
def test_the_stub_is_not_started(chapter_id, name):
    cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook(chapter_id).cells}
    verdict = judge(draw(chapter_id, name, 0), value_of(cells[answer_id(name)].source, name))
    assert (verdict.state, verdict.score) == ("not started", 0)


@every_exercise
def test_cases_survive_storage_and_differ_between_draws(chapter_id, name):
    question = draw(chapter_id, name, 0)
    if not drawn_at_random(question):
        assert question == draw(chapter_id, name, 1)
        return
    stored = chapter(chapter_id).exercises[name].restored(loads(dumps(question.stored())))
    reference = value_of(chapter(chapter_id).exercises[name].right_answers(stored, LOGIN)[0], name)
    assert judge(stored, reference).score == question.points
    if question.hidden_cases:
        for seed in (25, 50):
            families = draw(chapter_id, name, seed).families
            replay = iter([each.value for family in families for each in LocalAttempt(reference).outcomes(family, ())])
            assert judge(stored, lambda *arguments, replay=replay: next(replay)).score == 0


@every_exercise
def test_the_code_of_the_worked_solution_earns_everything(chapter_id, name):
    for seed in range(5):
        question = draw(chapter_id, name, seed)
        given = question.given(LOGIN) if question.givens else None
        code = re.findall(r"```python\n(.*?)```", worked_solution(chapter(chapter_id), name, given), re.DOTALL)[-1]
        assert judge(question, value_of(code, name)).score == question.points, code
        assert "bdt_course.exercises" not in code, "The reader is shown the machinery of the checks."


@pytest.mark.parametrize(("chapter_id", "name"), BY_HAND)
def test_the_working_states_the_right_value_of_every_part(chapter_id, name):
    exercise = chapter(chapter_id).exercises[name]
    for variant in exercise.draw_pool(chapter(chapter_id).rng("", name, "working"), 200):
        text = exercise.explain(variant.given)[0]
        assert not re.search(r"<<|>>|\b(?:nan|inf|None)\b|np\.|\d{9}", text) and text.count("$") % 2 == 0, text
        # The second search finds the numbers inside a fraction.
        written = [read_number(n).value for n in re.findall(HOLE, text) + re.findall(f"-?{DECIMAL}", text)]
        answer = solve(exercise.right[0], variant.given)
        for part in exercise.parts:
            for value in np.ravel(answer[part]):
                assert np.isclose(written, value, rtol=1e-3, atol=1e-9).any(), f"{part} has {value}, not in:\n{text}"


@pytest.mark.parametrize("chapter_id", CHAPTERS)
def test_a_bundle_holds_no_worked_solution(chapter_id):
    solutions = chapter(chapter_id)
    key = solutions.freeze("a course's secret")
    released = student_notebook(notebook(chapter_id), key)
    files = list(opened_bundle(bundle_zip(released, key)).values())
    # JSON writes a line break as \n, which would leave an n in the squeezed text.
    everything = squeezed("".join(files).replace("\\n", "") + "".join([*files, *(c.source for c in released.cells)]))
    prose = [text for name in solutions.ideas for text in worked_prose(chapter_id, name)]
    assert len(prose) >= len(solutions.exercises)
    assert [text for text in prose if squeezed(text) in everything] == []
