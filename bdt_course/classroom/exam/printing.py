"""Writing an exam into the course folder. One that is there is never replaced: students may have sat it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bdt_course.classroom.course.files import write_folder
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.exam.pages import Exam
from bdt_course.classroom.exam.records import ExamRecord, read_exams
from bdt_course.classroom.exam.versions import ExamQuestion, exam_question, fingerprint, refuse_unprintable
from bdt_course.errors import CourseError
from bdt_course.exercises.key import read_key
from bdt_course.materials import frozen_ids, key_path
from bdt_course.text.book import Book


@dataclass(frozen=True)
class Printed:
    files: list[Path]
    questions: Sequence[ExamQuestion]
    is_new: bool


def print_exam(course: Course, name: str, numbers: list[str], versions: int, title: str, paper: str) -> Printed:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name) or re.fullmatch(r"[\d.]*\.\d+", name):
        raise CourseError(f"{name!r} cannot name an exam. Give a word first, as in: bdt exam midterm 1.3 8.1")
    book = Book(course.root)
    exercises = book.exercises(numbers)
    for exercise in exercises:
        refuse_unprintable(book, exercise)
    released = frozen_ids(course.root)
    record = read_exams(course).get(name) or ExamRecord(released)
    keys = (read_key(key_path(course.root, each)) for each in released if each in record.homework)
    homework = {fingerprint(given) for key in keys for question in key.questions.values() for given in question.givens}
    questions = [exam_question(book, each, versions, course.secret, name, homework) for each in exercises]
    exam, folder = Exam(book, title, paper, versions, questions), course.root / "exams" / name
    files = {"papers.pdf": exam.papers(), "keys.pdf": exam.keys()}
    if is_new := not folder.exists():
        write_folder(folder, files)
        record.to_keep_secret = [each.wording for each in questions if each.has_one_answer]
        record.store(course, name)
    elif any(not (folder / file).is_file() or (folder / file).read_bytes() != data for file, data in files.items()):
        advice = "Choose another name, or move that folder away to print anew."
        raise CourseError(f"{folder} holds a different printing. {advice}")
    return Printed([folder / file for file in files], questions, is_new)
