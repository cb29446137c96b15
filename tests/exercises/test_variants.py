"""Proofs and by-hand exercises, as each student gets their own."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations

import numpy as np
import pytest

from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import load_chapter
from bdt_course.exercises.kinds.by_hand import HandExercise, solve
from bdt_course.exercises.kinds.by_hand_question import FITS_PRACTICE
from bdt_course.exercises.kinds.proof import ProofExercise
from bdt_course.exercises.storing import dumps, loads
from bdt_course.exercises.variants import FITS_ANOTHER, FITS_PUBLIC
from bdt_course.exercises.worked import worked_solution
from tests.chapter_tools import CHAPTERS, chapter

FIRST = CHAPTERS[0]


def every(kind):
    pairs = [(each, name) for each in CHAPTERS for name, e in chapter(each).exercises.items() if isinstance(e, kind)]
    return pytest.mark.parametrize(("chapter_id", "name"), pairs)


@cache
def drawn(chapter_id, name, secret="secret"):
    return chapter(chapter_id).exercises[name].draw(chapter(chapter_id).rng(secret, name, "scored"))


def right(chapter_id, name, question, login):
    names = {}
    exec(chapter(chapter_id).exercises[name].right_answers(question, login)[0], names)
    return names[name]


@every(ProofExercise)
def test_a_proof_from_elsewhere_earns_nothing_and_is_told_why(chapter_id, name):
    question, exercise = drawn(chapter_id, name), chapter(chapter_id).exercises[name]
    public = question.for_students()
    assert "its own letters" in public.judge("".join(exercise.order()), "ada").message
    for source in (question, drawn(chapter_id, name, "another course")):
        pasted = [right(chapter_id, name, source, f"friend {number}") for number in range(100)]
        # One friend in 300 has the same hand, and one answer in 80 happens to use only this student's letters.
        assert sum(question.verdict_on(answer, question.place("ada")).score for answer in pasted) <= 2 * question.points
        assert (
            sum("its own letters" in public.verdict_on(answer, question.place("ada")).message for answer in pasted) > 90
        )
    assert question.judge(right(chapter_id, name, question, "friend"), "ada").hints[0] == FITS_ANOTHER


@every(ProofExercise)
def test_a_guess_at_a_proof_earns_next_to_nothing(chapter_id, name):
    question = drawn(chapter_id, name)
    place, length = question.place("ada"), question.length
    sets = list(combinations(question.givens[place], length))
    (sound,) = [steps for steps in sets if question.judge_variant(list(steps), place).score]
    scores = [question.judge_variant(list(order), place).score for order in permutations(sound)]
    assert set(scores) == {question.points / 2, question.points}
    assert np.mean(scores) / len(sets) < 0.01 * question.points


@every(ProofExercise)
def test_nothing_but_its_mathematics_tells_a_sound_step(chapter_id, name):
    question = drawn(chapter_id, name)
    public = loads(dumps(question.for_students()))
    assert not (public.needs or public.wrong or public.wordings) and public.stock == sorted(public.stock)
    counts = Counter(text for given in public.givens for text in given.values())
    assert set(counts) == set(public.stock) and all(105 < count < 195 for count in counts.values())
    assert public.public_given not in public.givens
    cues = r"\b(so|hence|let|thus|therefore|since|now|these|this|adding them)\b"
    assert [text for text in public.stock if re.search(cues, text, re.IGNORECASE)] == []
    lengths = {True: [], False: []}
    for text, (key, _) in zip(question.stock, question.wordings, strict=True):
        lengths[key in question.needs].append(len(text))
    assert 0.75 < np.mean(lengths[True]) / np.mean(lengths[False]) < 1 / 0.75


@every(ProofExercise)
def test_the_worked_proof_is_in_the_readers_letters(chapter_id, name):
    given = drawn(chapter_id, name).given("ada")
    text = worked_solution(chapter(chapter_id), name, given)
    assert "<<" not in text
    assert set(re.findall(r"\(([A-Z])\)|\*\*([A-Z]):", re.sub(r"\$.*?\$", "", text, flags=re.DOTALL))) <= {
        pair for letter in given for pair in ((letter, ""), ("", letter))
    }


def test_the_form_of_a_proof():
    question = drawn(FIRST, "split_proof").for_students()
    letters = "".join(question.given("ada"))
    for answer, words in [
        (letters[0], "you gave 1"),
        (letters, "you gave 9"),
        (letters[0] * 4, "twice"),
        (3, "quotes"),
    ]:
        verdict = question.judge(answer, "ada")
        assert verdict.state == "refused" and words in verdict.message
    assert question.judge(", ".join(letters[:4].lower()), "ada").state == "well formed"


def test_the_public_proof_is_recognized():
    question, exercise = drawn(FIRST, "split_proof"), chapter(FIRST).exercises["split_proof"]
    answer = re.search(r'"(\w+)"', exercise.explain(question.public_given)[0])[1]
    verdict = question.judge(answer, "ada")
    assert (verdict.score, verdict.hints) == (0, [FITS_PUBLIC])


def test_a_new_release_keeps_the_hands_through_a_corrected_misprint():
    source, earlier = chapter(FIRST).source, loads(dumps(drawn(FIRST, "split_proof")))

    def released(old, new, earlier=earlier):
        assert old in source
        exercise = load_chapter(source.replace(old, new)).exercises["split_proof"]
        return exercise.freeze(lambda purpose: np.random.default_rng(0), earlier)

    later = released("Every strategy $q$ has", "A strategy $q$ always has")
    assert later.stock != earlier.stock
    for login in map(str, range(20)):
        assert later.judge(right(FIRST, "split_proof", earlier, login), login).score == later.points
    with pytest.raises(CourseError, match="steps have been added or removed"):
        released('proof.step(\n    "D"', 'proof.step(\n    "E"')
    with pytest.raises(CourseError, match="only one of the two"):
        released("", "", replace(earlier, hands=[], letters="ABCD"))


def test_steps_with_unequal_numbers_of_wordings_are_refused():
    exercise = ProofExercise("proof", 1)
    exercise.step("A", "One.", "Another.")
    with pytest.raises(CourseError, match="equally many"):
        exercise.false_step("False.", flaws=["it is."])


@every(HandExercise)
def test_practice_is_marked_in_a_bundle_and_answers_nobodys_numbers(chapter_id, name):
    question, exercise = drawn(chapter_id, name), chapter(chapter_id).exercises[name]
    public = loads(dumps(question.for_students()))
    sets = [verdict.given for verdict in public.practise(None)]
    assert len({repr(given) for given in sets}) == 4
    for place, given in enumerate(sets):
        answer = solve(exercise.right[0], given)
        assert public.practise(answer)[place].score == question.points
        assert all(sum(question.parts[part] for part in each.passed(answer)) <= 1.5 for each in question.pool)
        assert public.judge(answer, "ada").hints == [FITS_PRACTICE]
        for mistake in exercise.mistakes.values():
            verdict = public.practise(solve(mistake.function, given))[place]
            assert verdict.hints == [mistake.hint] and not any(part.illustration for part in verdict.parts)
    for place, given in enumerate(public.givens[:50]):
        typed = {
            part: np.vectorize(lambda x: float(f"{x:.3g}"))(value).tolist()
            for part, value in solve(exercise.right[0], given).items()
        }
        assert public.judge_variant(typed, place).state == "well formed"


def test_a_friends_numbers_are_recognized_and_a_plain_mistake_is_not_taken_for_them():
    question, exercise = drawn(FIRST, "screening"), chapter(FIRST).exercises["screening"]
    assert question.judge(right(FIRST, "screening", question, "friend"), "ada").hints[0] == FITS_ANOTHER
    for login in map(str, range(50)):
        for mistake in exercise.mistakes.values():
            assert question.judge(solve(mistake.function, question.given(login)), login).hints == [mistake.hint]


def test_a_wrong_number_gets_a_mistakes_hint_only_if_it_is_that_mistakes_and_no_others():
    exercise = HandExercise("pair", {"a": 1, "b": 1})
    exercise.answer(lambda x: {"a": x, "b": 2 * x})
    exercise.mistake("Thrice.")(lambda x: {"a": 3 * x, "b": 6 * x})
    exercise.mistake("Thrice, and then five times.")(lambda x: {"a": 3 * x, "b": 15 * x})
    exercise.mistake("Negated.")(lambda x: {"a": x, "b": -2 * x})
    exercise.numbers(lambda rng: {"x": 1 / 7})
    question = exercise.sketch(np.random.default_rng(0))
    for a, b, hints in [
        (0.143, -0.286, ["Negated."]),
        (0.143, -0.2857, ["Negated."]),
        (0.143, -0.284, []),
        (0.429, 0.86, ["Thrice."]),
        (0.429, 9, []),
    ]:
        assert question.verdict_on({"a": a, "b": b}, 0).hints == hints


@pytest.mark.parametrize(
    ("chapter_id", "name", "part", "value", "words"),
    [
        (FIRST, "screening", "posterior", "0,75", "no quotes: `0.75`"),
        (FIRST, "screening", "posterior", "7.5 %", "no quotes: `0.075`"),
        (FIRST, "screening", "posterior", "3/4", "no quotes"),
        (FIRST, "screening", "posterior", [0, 75], "write `0.75`"),
        (FIRST, "screening", "posterior", 75, "between 0 and 1. If that is a percentage, write 75% as"),
        (FIRST, "screening", "posterior", None, "not filled in. The rest has the right form"),
        (FIRST, "screening", "partial_risks", [1.5, 2, 25], "write `2.25`"),
        (FIRST, "screening", "partial_risks", [1.5, None], "still has a `...`"),
        (FIRST, "screening", "partial_risks", 1.5, "a list of 2 numbers"),
        (FIRST, "screening", "risk", -0.1, "cannot be negative"),
        (FIRST, "screening", "risk", float("nan"), "finite"),
        (CHAPTERS[2], "new_clinic", "thresholds", [3, 2], "smaller number first"),
        (CHAPTERS[3], "wall", "posterior", [0.5, 0.4, 0.3], "sum to 1, not 1.2"),
        (CHAPTERS[5], "ramp", "boundary", 1000, "between 0 and"),
        (CHAPTERS[14], "parting", "plug_in", 20.5, "whole number"),
        (CHAPTERS[15], "own_threshold", "utilities", [0.2, 0.8], "larger number first"),
    ],
)
def test_a_slip_gets_words_that_say_what_to_do(chapter_id, name, part, value, words):
    question = drawn(chapter_id, name)
    answer = right(chapter_id, name, question, "ada") | {part: value}
    verdict = question.for_students().judge(answer, "ada")
    assert verdict.state == "not checked" and words in verdict.message
    graded = question.judge(answer, "ada")
    assert graded.score == question.points - question.parts[part]
