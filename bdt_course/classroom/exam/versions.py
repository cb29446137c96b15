"""Each version's numbers and steps. They follow from the course's secret, so a paper can be printed again."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from bdt_course.classroom.exam.records import Wording
from bdt_course.errors import CourseError
from bdt_course.exercises.paper import PaperForm
from bdt_course.exercises.plain import to_plain
from bdt_course.exercises.worked import idea
from bdt_course.text.book import Book, BookExercise

Given = dict[str, Any]

# After so many draws in a row with nothing new, there is taken to be nothing left.
_PATIENCE = 200
# With fewer variants than this, students who sit near each other would share one.
_ENOUGH = 10


@dataclass(frozen=True)
class Variant:
    given: Given
    form: PaperForm
    idea: str


@dataclass(frozen=True)
class ExamQuestion:
    """The ``variants`` are all different. If they are fewer than the versions, they are used in turn.

    A written question or a proof ``has_one_answer``: whoever has read a solution of it can answer any version.
    """

    exercise: BookExercise
    points: float
    variants: list[Variant]
    repeats_homework: bool = False
    has_one_answer: bool = False

    @property
    def wording(self) -> Wording:
        return self.exercise.name, self.exercise.title, self.exercise.statement

    def variant(self, version: int) -> Variant:
        return self.variants[(version - 1) % len(self.variants)]


def fingerprint(given: Given) -> str:
    return json.dumps(to_plain(given), sort_keys=True)


def refuse_unprintable(book: Book, exercise: BookExercise) -> None:
    chapter = book.solutions(exercise.chapter)
    if exercise.name in chapter.written_questions:
        return
    if not (source := chapter.exercises.get(exercise.name)):
        raise CourseError(f"Exercise {exercise.number} is not in solutions/ch{exercise.chapter}.py.")
    if not source.paper_form(chapter.public_given(exercise.name)):
        raise CourseError(f"Exercise {exercise.number} asks for code, which a paper cannot run. Choose another.")


def exam_question(
    book: Book, exercise: BookExercise, versions: int, secret: str, exam: str, homework: set[str]
) -> ExamQuestion:
    """No variant is a public or a practice one. ``homework`` has the fingerprints of others that students have seen."""
    chapter, name = book.solutions(exercise.chapter), exercise.name
    if written := chapter.written_questions.get(name):
        only = Variant({}, written.paper_form({}), idea(chapter, name, {}))
        return ExamQuestion(exercise, written.points, [only], has_one_answer=True)
    source, streams = chapter.exercises[name], partial(chapter.rng, secret, name)

    def new_givens(seen: set[str]) -> Iterator[Given]:
        rng, misses = streams(f"exam/{exam}"), 0
        while misses < _PATIENCE:
            given: Given = next(iter(source.sketch(rng).givens), {})
            misses += 1
            if (mark := fingerprint(given)) not in seen:
                seen.add(mark)
                misses = 0
                yield given

    def variant(given: Given) -> Variant:
        form = source.paper_form(given)
        assert form
        return Variant(given, form, idea(chapter, name, given))

    # The chapter's own pool counts as homework even if it is released later.
    scored = source.freeze(streams, None)
    taken = homework | set(map(fingerprint, scored.givens))
    givens = [*islice(new_givens(set(taken)), max(versions, _ENOUGH))]
    if len(givens) < _ENOUGH:
        givens += islice(new_givens(set(map(fingerprint, givens))), versions)
    used = givens[:versions]
    repeats = not taken.isdisjoint(map(fingerprint, used))
    return ExamQuestion(exercise, scored.points, [*map(variant, used)], repeats, source.variants_share_a_solution)
