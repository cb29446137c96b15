"""A simulated class: right, wrong in the known ways, and unfinished. Its answers are the solutions' own."""

import json
import random

import nbformat

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import answer_id, filled_in
from bdt_course.exercises.authoring import load_chapter
from bdt_course.exercises.key import Key, read_key
from bdt_course.materials import key_path


def simulate_class(course: Course, chapter: str, count: int) -> None:
    """Fill ``submitted/``. The first student has everything right, and the second has done nothing."""
    key = read_key(key_path(course.root, chapter))
    notebook = nbformat.read(course.release(chapter) / f"{chapter}.ipynb", as_version=4)
    for number in range(1, count + 1):
        student = f"simulated-{number:0{len(str(count))}d}"
        answers = {} if number == 2 else simulated_answers(key, student, skill=1.0 if number == 1 else None)
        path = course.submitted(student, chapter) / f"{chapter}.ipynb"
        write_file(path, json.dumps(filled_in(notebook, answers), indent=1).encode())


def simulated_answers(key: Key, login: str, skill: float | None = None) -> dict[str, str]:
    """One simulated student's cells. ``skill`` is their chance of getting an exercise right."""
    chapter, rng = load_chapter(key.solutions), random.Random(login)
    skill = rng.uniform(0.35, 0.95) if skill is None else skill
    answers = {"login": f'login = "{login}"'}
    for name, question in key.questions.items():
        exercise = chapter.exercises[name]
        wrong = [source for source, _ in exercise.wrong_answers(question, login)]
        choices = exercise.right_answers(question, login) if rng.random() < skill else wrong * (rng.random() < 0.8)
        if choices:
            answers[answer_id(name)] = f"# Simulated work of {login}\n{rng.choice(choices)}"
    for name, written in key.written.items():
        if rng.random() < skill:
            paragraphs = written.model_answer.split("\n\n")
            answers[name] = "\n\n".join(["*A simulated answer.*", *paragraphs[: rng.randint(1, len(paragraphs))]])
    return answers
