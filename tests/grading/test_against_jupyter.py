"""A chapter earns what its full checks give in a real kernel. It earns more only by a repair, which is noted.

Set NOTEBOOKS to try that many over all the chapters, in place of the quick sample.
"""

import json
import math
import os
import random
from collections import Counter

import pytest

from bdt_course.classroom.creation import create_course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.release.loading import load_assignment
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.grading.pipeline import grade_submission
from bdt_course.grading.sandbox.process import close_template
from bdt_course.grading.submission import Submission
from tests.chapter_tools import CHAPTERS, chapter
from tests.course_tools import bdt, released
from tests.grading.honest_edits import edited
from tests.grading.real_kernel import scores_in_jupyter

ASKED = int(os.environ.get("NOTEBOOKS", "0"))
EACH = math.ceil(ASKED / len(CHAPTERS)) or 12


@pytest.mark.parametrize("chapter_id", CHAPTERS if ASKED else CHAPTERS[:4:3])
@pytest.mark.long
def test_honest_notebooks(chapter_id, tmp_path, request):
    request.addfinalizer(close_template)
    course = create_course(tmp_path / "course", [chapter_id])
    bdt(course.root, "release", chapter_id)
    with open_gradebook(course) as gradebook:
        assignment = load_assignment(course, gradebook, chapter_id).assignment
    key, blank, source = assignment.key, released(course.root, chapter_id), chapter(chapter_id)
    faults, tally = [], Counter()
    for number in range(EACH):
        login = f"simulated-{chapter_id[:2]}-{number}"
        tries = {
            name: source.exercises[name].right_answers(q, login)
            + [text for text, _ in source.exercises[name].wrong_answers(q, login)[:2]]
            for name, q in key.questions.items()
        }
        book, edits = edited(filled_in(blank, simulated_answers(key, login, 0.85)), random.Random(login), tries)
        expected = scores_in_jupyter(course.root, chapter_id, key.questions, book)
        result = grade_submission(assignment, Submission(login, {f"{chapter_id}.ipynb": json.dumps(book).encode()}))
        notes = " ".join(note for note in result.notes if note.startswith("Repaired") or "judged on the" in note)
        automatic = [mark for mark in result.marks if mark.name in expected]
        wrong = [
            (mark.name, mark.score, expected[mark.name])
            for mark in automatic
            if mark.score < expected[mark.name] or (mark.score > expected[mark.name] and mark.title not in notes)
        ]
        if wrong or result.problem or result.holds:
            faults.append((login, edits, wrong, result.problem, result.holds))
            (tmp_path / f"{login}.ipynb").write_text(json.dumps(book))
        tally.update("repaired" if mark.score > expected[mark.name] else "equal" for mark in automatic)
        tally.update(earned=sum(bool(expected[mark.name]) for mark in automatic))
    print(chapter_id, EACH, "notebooks", dict(tally))
    assert faults == []
    assert tally["earned"] > tally["equal"] / 2
