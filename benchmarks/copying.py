"""Comparing answers to Chapter 1. Nearly all are taken from the solutions, and no two are the same."""

import random
import resource
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from bdt_course.classroom.copying.evidence import groups_with_evidence
from bdt_course.classroom.copying.finding import Findings
from bdt_course.classroom.copying.gathering import Gathered
from bdt_course.classroom.copying.remembering import inputs_digest
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.gradebook.reading import Record
from bdt_course.classroom.release.loading import load_assignment
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import Key
from bdt_course.exercises.storing import dumps
from bdt_course.grading.result import Answer, Mark
from benchmarks.measuring import bdt, duration, header, row
from tests.course_tools import CHAPTER


def record(key: Key, student: str, words: list[str]) -> Record:
    """As if it had been graded, which would take far longer than what is measured."""
    answers = simulated_answers(key, student)
    for name in key.written:
        answers[name] = " ".join([answers.get(name, ""), *random.Random(student).choices(words, k=60)])
    cells = [Answer(name, source, name not in key.written, False) for name, source in answers.items()]
    return Record(student, login=student, stored_marks=dumps([Mark(CHAPTER, "", "", 0, 0, cells, "")]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bdt(Path(folder), "init", "course")
        bdt(Path(folder, "course"), "release", CHAPTER)
        with open_gradebook(course := Course(Path(folder, "course")), read_only=True) as gradebook:
            loaded = load_assignment(course, gradebook, CHAPTER)
        key, words = loaded.assignment.key, " ".join(s.source for s in loaded.assignment.notebooks[0].slots).split()
        assert key is not None
        header("students", "listed", "comparing", "marking the evidence", "seeing that nothing changed", "peak memory")
        for size in (300, 3000):
            submissions = {f"s{n}": ([f"s{n}"], record(key, f"s{n}", words)) for n in range(size)}
            times = [time.process_time()]
            listed = len((findings := Findings(Gathered(course, loaded, submissions))).similar_to())
            times.append(time.process_time())
            groups_with_evidence(findings)
            times.append(time.process_time())
            inputs_digest(course, loaded, submissions)
            times.append(time.process_time())
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            row(size, listed, *(duration(end - start) for start, end in pairwise(times)), f"{peak} MB")
