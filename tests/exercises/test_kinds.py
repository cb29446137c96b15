"""What holds of the kinds as a whole: a sixth needs no other change, and stored names do not move."""

import dataclasses
import os
import re
import shutil
import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bdt_course.classroom.release.assembly import filled_in
from bdt_course.exercises.kind import KINDS
from bdt_course.exercises.storing import RECORDS
from bdt_course.materials import PACKAGE
from tests.course_tools import CHAPTER, hand_in, released

CHOICE = """
from dataclasses import dataclass, replace

from bdt_course.exercises.kind import Exercise, Question, kind
from bdt_course.exercises.storing import record
from bdt_course.exercises.verdict import FORM_ONLY, Part, Verdict
from bdt_course.exercises.writing import assignment


@record("Choice")
@dataclass(frozen=True)
class ChoiceQuestion(Question):
    name: str
    points: float
    right: str
    flaws: dict

    def for_students(self):
        return replace(self, right="", flaws={})

    def judge(self, answer, login=None):
        if not isinstance(answer, str):
            return Verdict(self.points, "not started")
        if not self.right:
            return Verdict(self.points, "well formed", FORM_ONLY)
        hints = [self.flaws[answer]] if answer in self.flaws else []
        return Verdict(self.points, "judged", parts=[Part("choice", self.points, answer == self.right)], hints=hints)


@kind("choice")
@dataclass
class ChoiceExercise(Exercise):
    name: str
    points: float
    right: str
    flaws: dict

    def draw(self, rng):
        return ChoiceQuestion(self.name, self.points, self.right, self.flaws)

    def right_answers(self, question, login):
        return [assignment(self.name, self.right)]

    def wrong_answers(self, question, login):
        return [(assignment(self.name, option), flaw) for option, flaw in self.flaws.items()]

    def explain(self, given):
        return [f"It is the {self.right}."]
"""
SOLUTIONS = """
from bdt_course.exercises.authoring import Chapter

chapter = Chapter("quiz")
chapter.choice("best", 2, "middlemost", {"mean": "That minimizes the squared loss."})
"""


def python(folder, *arguments, path):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    run = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def at_home(course, chapter, folder, code):
    """Run code in an empty folder, after the cell of the released notebook that unpacks the library."""
    folder.mkdir()
    carrier = next(cell.source for cell in released(course, chapter).cells if cell.cell_type == "code")
    (folder / "cells.py").write_text(f"import sys\nat_first = set(sys.modules)\n{carrier}\n{code}")
    return python(folder, "cells.py", path="")


def test_a_sixth_kind_is_one_file_and_one_line(course, tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "installed/bdt_course")
    (package / "exercises/kinds/choice.py").write_text(CHOICE)
    with (package / "exercises/kinds/__init__.py").open("a") as listed:
        listed.write("from bdt_course.exercises.kinds import choice as choice\n")
    (course / "solutions/chquiz.py").write_text(SOLUTIONS)
    opening = new_code_cell('import bdt_course as bdt\nfrom bdt_course import check\nbdt.start("quiz")')
    cells = [
        new_markdown_cell("### Exercise 1 · Pick"),
        new_code_cell("best = ..."),
        new_code_cell('check("best", best)'),
    ]
    nbformat.write(new_notebook(cells=[opening, *cells]), course / "notebooks/quiz.ipynb")

    def bdt(*arguments):
        return python(course, "-m", "bdt_course", *arguments, path=package.parent)

    bdt("release", "quiz")
    card = at_home(course, "quiz", tmp_path / "home", f"{opening.source}\nprint(bdt.__file__, check('best', 'mean'))")
    assert str(tmp_path / "home") in card and "form checked" in card
    unpacked = b"".join(path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file())
    assert b'"$":"Choice"' in unpacked and b"middlemost" not in unpacked

    for student in ("middlemost", "mean"):
        hand_in(course, student, "quiz", filled_in(released(course, "quiz"), {"best-answer": f"best = {student!r}"}))
    bdt("grade", "quiz")
    pages = {each: (course / f"feedback/{each}/quiz/quiz.html").read_text() for each in ("middlemost", "mean")}
    assert "2 of 2 points" in pages["middlemost"]
    assert "0 of 2 points" in pages["mean"] and "That minimizes the squared loss." in pages["mean"]


def test_nothing_outside_a_kinds_module_names_its_classes():
    modules = {exercise.__module__ for exercise in KINDS.values()}
    mention = re.compile("|".join(rf"{module}\b|kinds import {module.rpartition('.')[2]}" for module in modules))
    sources = [*PACKAGE.rglob("*.py"), *(PACKAGE.parent / "book").glob("*.py")]
    assert [path for path in sources if mention.search(path.read_text())] == [PACKAGE / "exercises/kinds/__init__.py"]


def test_checking_an_answer_needs_numpy_alone(released_course, tmp_path):
    code = (
        f"import bdt_course as bdt; bdt.start({CHAPTER!r}); "
        "bdt.check('bakery_loss', max), bdt.check('screening', {}, 'me'); print(*set(sys.modules) - at_first)"
    )
    printed = at_home(released_course, CHAPTER, tmp_path / "home", code)
    loaded = {name.partition(".")[0] for name in printed.splitlines()[-1].split()}
    others = {name for name in loaded - sys.stdlib_module_names if not re.match("_|cython", name)}
    assert others == {"bdt_course", "numpy"}


FORMAT_1 = {
    "Illustration": "inputs expected actual",
    "Part": "title points passed remark illustration",
    "Verdict": "points state message parts hints traceback",
    "ConstructionQuestion": "name points shapes requirements",
    "Close": "value rtol atol",
    "AnyOptimal": "allowed",
    "Between": "low high slack",
    "Proportional": "value",
    "Feasible": "example matrix bound strict",
    "Exactly": "value",
    "Each": "parts",
    "OneOf": "options",
    "Case": "arguments expected mistaken",
    "Family": "title points cases",
    "FunctionQuestion": "name points parameters twins families hints",
    "Variant": "given expected mistaken",
    "HandQuestion": "name points parts shapes pool hints practice",
    "ProofQuestion": "name points letters needs wrong",
    "WrittenQuestion": "name points model_answer rubric",
    "Key": "chapter questions visible quotable written solutions",
}


def test_what_format_1_stored_keeps_its_names_and_later_fields_have_defaults():
    for name, stored in FORMAT_1.items():
        fields = dataclasses.fields(RECORDS[name])
        required = {f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING}
        assert required <= set(stored.split()) <= {f.name for f in fields}, name
