"""The site's notebook of a chapter. A reader downloads it, and the page runs the library that it carries.

It is a student's notebook but for its questions: each has the public variant alone, and gives a full verdict.
"""

import copy
import re
from typing import Any

from nbformat import NotebookNode

from bdt_course.classroom.course.library import package_files
from bdt_course.classroom.release.bundle import bundle_files, carried_files
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.key import Key
from bdt_course.exercises.kind import PageForm, Question
from bdt_course.exercises.outline import outline_of
from bdt_course.exercises.storing import KEY_FORMAT, dumps
from bdt_course.materials import PACKAGE, cases_name
from book.bdt_page import stored_data
from book.bdt_page.versions import LOGIN, version_name
from book.checkers import with_checkers
from book.fitted import to_store
from book.paths import BOOK
from book.wording import without_practice

Forms = dict[str, list[PageForm]]

PRACTICE = re.compile(r"""bdt\.practice\(["'](\w+)["'].*""", re.DOTALL)
_OF_EXERCISES = ("my_numbers(", "bdt.my_steps(", "bdt.practice(", "bdt.where_i_stand(")
_START = re.compile(r"\n+(?=bdt\.start\()")
_SMALL_INTEGERS = re.compile(r'"dtype":"<i8"(?!,"shape":[^]]*\],"items":[^]]*\d{5})')


def text_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """The code that is no part of an exercise. None of it loads the solutions."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and not cell.source.startswith(_OF_EXERCISES)]
    return [cell for cell in code if not (_role(cell).get("grade") or _role(cell).get("solution"))]


def page_forms(chapter: Chapter) -> Forms:
    """The same in every build, and drawn from no course's secret."""
    return {name: each.page_forms(chapter.rng("site", name, "visible")) for name, each in chapter.exercises.items()}


def first_versions(chapter: Chapter, forms: Forms) -> Key:
    questions = {name: versions[0].question for name, versions in forms.items()}
    return Key(chapter.id, questions, questions, written=dict(chapter.written_questions), solutions=chapter.source)


def choice(name: str, count: int) -> str:
    """The cell that picks a set of numbers, with ``...`` for which."""
    return f'choose_numbers("{name}", ...)  # from 1 to {count}'


def reader_notebook(students: NotebookNode, chapter: Chapter, forms: Forms) -> bytes:
    notebook = copy.deepcopy(students)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = without_practice(cell.source)
        elif practice := PRACTICE.fullmatch(cell.source):
            cell.source = choice(practice[1], len(forms[practice[1]])).replace("...", "1")
        elif cell.metadata.get("nbgrader", {}).get("grade_id") == "login":
            cell.source = f'login = "{LOGIN}"'
        else:
            cell.source = _START.sub("\nfrom bdt_page.versions import choose_numbers\n\n", cell.source)
    carried = carried_files(notebook, first_versions(chapter, forms), package_files(PACKAGE))
    carried |= package_files(BOOK, ["bdt_page"])
    carried |= package_files(PACKAGE.parent, [f"{PACKAGE.name}/grading/{name}.py" for name in ("__init__", "names")])
    if values := to_store(text_cells(students)):
        texts = {key: _for_the_page(value) for key, value in values.items()}
        carried[stored_data.FILE.relative_to(BOOK).as_posix()] = dumps(texts).encode()
    carried[cases_name(chapter.id)] = _cases(notebook, chapter.id, forms).encode()
    return bundle_files(notebook, chapter.id, carried)[f"{chapter.id}.ipynb"]


def _role(cell: NotebookNode) -> dict[str, Any]:
    return cell.metadata.get("nbgrader", {})


def _cases(notebook: NotebookNode, chapter_id: str, forms: Forms) -> str:
    questions: dict[str, Question] = {}
    for name, versions in forms.items():
        for number, form in enumerate(versions, start=1):
            question = with_checkers(form.question, form.question.public_given)
            questions.setdefault(name, question)
            if len(versions) > 1:
                questions[version_name(name, number)] = question
    key = Key(chapter_id, questions, entries=outline_of(notebook.cells))
    # Not Key.dumps, which leaves code out.
    return f'{{"format":{KEY_FORMAT},\n"key":{_for_the_page(key)}}}\n'


def _for_the_page(value: Any) -> str:
    """There numpy's own integers have 32 bits, and ``np.bincount`` refuses longer ones.

    Arrays with large numbers keep their 64, or an answer that adds or squares those would overflow.
    """
    return _SMALL_INTEGERS.sub('"dtype":"int"', dumps(value))
