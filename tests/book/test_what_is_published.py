"""The site judges in full, and yet holds no reference code, no model answer and nothing of a student's variant."""

import ast
import re
from functools import cache

import numpy as np
import pytest
from bs4 import BeautifulSoup

from bdt_course.exercises.excerpt import excerpt
from bdt_course.exercises.key import parse_key
from bdt_course.exercises.kinds.by_hand import HandExercise, solve
from bdt_course.exercises.kinds.construction import ConstructionExercise
from bdt_course.exercises.kinds.function import FunctionExercise
from bdt_course.exercises.kinds.proof import ProofExercise
from bdt_course.materials import cases_name
from book.paths import SITE
from book.printed.volume import FILE
from tests.book.published_text import carried, letters, said_in
from tests.chapter_tools import CHAPTERS, chapter, squeezed, telling, worked_prose

every_chapter = pytest.mark.parametrize("chapter_id", CHAPTERS)
pytestmark = pytest.mark.usefixtures("site")


def download(chapter_id):
    return carried(SITE / "downloads" / f"{chapter_id}.ipynb")


@cache
def page(chapter_id):
    return BeautifulSoup((SITE / "chapters" / f"{chapter_id}.html").read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def published(site):
    """All the text that the site serves, with what its notebooks carry. Python itself is left out."""
    files = [path for path in site.rglob("*") if path.is_file() and path.suffix != ".woff2"]
    return "".join(said_in(path) for path in files if path.relative_to(site).parts[0] not in ("figures", "python"))


def between_formulas(text):
    """TeX is typeset, so on a page or on paper only the words around it can be recognized."""
    return re.split(r"\$+", text)[::2]


def functions_in(source):
    return [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]


def private_texts(chapter_id):
    solutions, texts, checkers = chapter(chapter_id), [], set()
    for exercise in solutions.exercises.values():
        if isinstance(exercise, ProofExercise):
            shown = {exercise.wrong.get(key) for key, _ in exercise.public.values()}
            texts += [flaw for flaw in exercise.wrong.values() if flaw not in shown]
            # Two wordings may differ only in their signs, which the search does not see.
            steps = {squeezed(exercise.texts[wording]) for wording in exercise.public.values()}
            texts += [text for text in exercise.texts.values() if squeezed(text) not in steps]
            known = squeezed("".join([*steps, *filter(None, shown)]))
            pieces = [words for text in exercise.texts.values() for words in between_formulas(text)]
            texts += [words for words in pieces if squeezed(words) not in known]
        elif isinstance(exercise, ConstructionExercise):
            sources = [excerpt(need.holds, need.holds.__name__) for need in exercise.requirements]
            checkers |= {function.name for source in sources for function in functions_in(source)}
    lines = solutions.source.splitlines()
    for function in functions_in(solutions.source):
        texts.append(ast.get_docstring(function) or "")
        if function.name not in checkers:
            code = function.body[bool(ast.get_docstring(function)) :]
            texts += ["".join(lines[code[0].lineno - 1 : function.end_lineno]), "".join(map(ast.unparse, code))]
    for question in solutions.written_questions.values():
        rubric = [item for _, item in question.rubric]
        texts += [*re.split(r"\$+", question.model_answer), *rubric]
        texts += [words for item in rubric for words in between_formulas(item)]
    for name in solutions.ideas:
        if not isinstance(solutions.exercises.get(name), HandExercise):
            texts += worked_prose(chapter_id, name)
    return telling(texts)


@every_chapter
def test_no_reference_mistake_model_answer_rubric_idea_or_other_wording_is_published(published, chapter_id):
    private = private_texts(chapter_id)
    assert len(private) > 20
    assert [text for text in private if letters(text) in published] == []


@every_chapter
def test_no_checker_holds_the_code_of_an_answer_to_a_function_exercise(chapter_id):
    questions = parse_key(download(chapter_id)[cases_name(chapter_id)]).questions.values()
    checkers = [need.holds.source for question in questions for need in getattr(question, "requirements", ())]
    exercises = [each for each in chapter(chapter_id).exercises.values() if isinstance(each, FunctionExercise)]
    answers = {function.__name__ for exercise in exercises for function in exercise.right}
    assert not answers & {function.name for source in checkers for function in functions_in(source)}


def test_the_search_for_leaks_reads_pages_libraries_and_checkers(published):
    assert squeezed("winner = min(strategies, key=lambda strategy: bdt.risk(joint, loss, strategy))") in published
    assert squeezed("def partial_risks(posterior: ArrayLike, loss: ArrayLike)") in published
    assert squeezed("advantage = loss[:, 0] - loss[:, 1]\n return advantage.max()") in published


@pytest.mark.parametrize("name", ["chapters/03_likelihood_ratio.html", "slides/03_likelihood_ratio.html", FILE])
def test_the_search_for_leaks_reads_through_links_emphasis_and_symbols(site, published, name):
    said = said_in(site / name)
    assert letters("The strategy takes a best decision at each ratio, so it is a Bayes strategy by Theorem 3.2") in said
    assert letters("The **likelihood ratio** of an observation $x$ is") in said
    assert said in published


def test_a_checker_does_not_tell_how_to_work_out_an_answer_from_other_numbers(published):
    assert "def takings(" in chapter("16_choosing_the_loss").source and squeezed("def takings(") in published
    assert squeezed("[[offer, usual, usual], [offer, glut, glut]") not in published


@every_chapter
def test_a_download_has_no_variant_but_the_public_ones(chapter_id):
    files = download(chapter_id)
    key = parse_key(files[cases_name(chapter_id)])
    assert not [name for name in files if re.search(r"solutions|key\.json|secret|\.bdt/", name)]
    assert not (key.solutions or key.visible or key.quotable or key.written)
    for name, question in key.questions.items():
        exercise = chapter(chapter_id).exercises[question.name]
        if isinstance(exercise, HandExercise):
            assert question.givens in [[variant.given] for variant, _ in exercise.practice_sets]
        else:
            assert question.givens == [given for given in [chapter(chapter_id).public_given(name)] if given]
        assert not any(need.mistake for need in getattr(question, "requirements", ()))


@every_chapter
def test_each_set_of_numbers_has_its_own_working_hidden(published, chapter_id):
    by_hand = {name: each for name, each in chapter(chapter_id).exercises.items() if isinstance(each, HandExercise)}
    assert len(page(chapter_id).select("details.working[hidden]:not([open])")) == 4 * len(by_hand)
    for name, exercise in by_hand.items():
        box = page(chapter_id).select_one(f".answer[data-name={name}]")
        for numbers, fold in zip(box.select(".numbers"), box.select(".working"), strict=True):
            given = {row.dt.get_text(): ast.literal_eval(row.dd.get_text()) for row in numbers.select("dl > div")}
            exec(fold.select("pre")[-1].get_text(), answers := {})
            for part, value in solve(exercise.right[0], given).items():
                assert answers[name][part] == pytest.approx(np.array(value), rel=1e-3)
        # This also shows that the search for leaks would find a worked solution.
        prose = [squeezed(text) for text in worked_prose(chapter_id, name)]
        assert prose and all(text in squeezed(box.get_text()) and text in published for text in prose)


@every_chapter
def test_a_page_sends_the_reader_to_no_cell_that_it_lacks(chapter_id):
    words = page(chapter_id).article.get_text()
    assert (
        re.findall(r".{0,40}(?:next cell|[Rr]un the cell|login|my_numbers\(|my_numbers gives|as a string)", words) == []
    )


def test_most_cells_that_draw_nothing_can_be_run():
    cells = [cell for name in CHAPTERS for cell in page(name).select(".cell:not(:has(.picture, .explorer))")]
    runnable = [cell for cell in cells if any(name.startswith("tag_cell-") for name in cell["class"])]
    text = [cell for cell in cells if "bdt.start(" not in cell.get_text()]
    assert len(runnable) >= 0.85 * len(text)
    assert all(any(name.startswith("tag_needs-") for name in cell["class"]) for cell in text if cell not in runnable)
