"""bdt exam, judged by the text of its PDFs."""

import re
import shutil
import unicodedata

import nbformat
import pytest
from pypdf import PdfReader

from bdt_course.classroom.exam.versions import exam_question
from bdt_course.exercises.key import read_key
from bdt_course.materials import key_path, materials_root
from bdt_course.text.background import background
from bdt_course.text.book import Book
from bdt_course.text.wording import on_paper
from bdt_course.typesetting.markdown import markup
from tests.course_tools import CHAPTER, bdt, place_of
from tests.disk_tools import contents

EXAM = ["exam", "midterm", "1.3", "1.4", "1.7", "1.9"]
NUMBERS = ("prevalence", "sensitivity", "specificity", "miss", "false_alarm")


def by_version(path):
    """The text of each page, by the code in its head."""
    versions = {}
    for page in PdfReader(path).pages:
        text = " ".join(unicodedata.normalize("NFKC", page.extract_text()).split())
        versions.setdefault(re.search(r"Version ?(\d+-[A-Z]{3})", text)[1], []).append(text)
    return versions


def numbers_on(pages):
    return {name: float(re.search(rf"{name} ?= ?(\d+(?:\.\d+)?)", " ".join(pages))[1]) for name in NUMBERS}


@pytest.fixture(scope="module")
def printed(released_course, tmp_path_factory):
    course = shutil.copytree(released_course, tmp_path_factory.mktemp("exam") / "course")
    bdt(course, *EXAM, "--versions", "4")
    return course, by_version(course / "exams/midterm/papers.pdf"), by_version(course / "exams/midterm/keys.pdf")


def test_each_version_has_its_own_sheets_and_page_numbers(printed):
    _, papers, keys = printed
    assert [code.split("-")[0] for code in papers] == ["1", "2", "3", "4"]
    assert list(keys) == list(papers)
    for pages in [*papers.values(), *keys.values()]:
        assert len(pages) % 2 == 0
        assert all(f"Page {number} of {len(pages)}" in text for number, text in enumerate(pages, 1))
    assert all("Name" in pages[0] and "Points 3 2 3 4 12" in pages[0] for pages in papers.values())


def test_the_key_answers_the_numbers_on_the_paper(printed):
    _, papers, keys = printed
    for code, pages in papers.items():
        prevalence, sensitivity, specificity, miss, false_alarm = numbers_on(pages).values()
        found, alarms = prevalence * sensitivity, (1 - prevalence) * (1 - specificity)
        posterior, risk = re.search(r"posterior ?([\d.]+) 1 .*? risk ?([\d.]+) 1 ", keys[code][0]).groups()
        assert float(posterior) == pytest.approx(found / (found + alarms), rel=1e-3)
        assert float(risk) == pytest.approx((prevalence - found) * miss + alarms * false_alarm, rel=1e-3)


def test_the_key_has_what_a_marker_needs_and_the_paper_has_none_of_it(printed):
    _, papers, keys = printed
    paper, key = (" ".join(next(iter(each.values()))) for each in (papers, keys))
    for words in ("must sum to at least 0.1", "The state must matter", "Names the assumption", "rests on", "The idea"):
        assert words in key
        assert words not in paper
    assert "Theorem 1.3 (decide one observation at a time)" in paper


def test_the_numbers_are_nobody_elses(printed):
    course, papers, _ = printed
    question = read_key(key_path(course, CHAPTER)).questions["screening"]
    seen = [*question.givens, question.public_given, *(each.given for each in question.more_practice)]
    for pages in papers.values():
        assert numbers_on(pages) not in seen
        seen.append(numbers_on(pages))


def test_printing_again_gives_the_same_versions_even_after_more_homework(printed, tmp_path):
    course, papers = shutil.copytree(printed[0], tmp_path / "course"), printed[1]
    before = contents(course)
    assert "already there" in bdt(course, *EXAM, "--versions", "4").out
    assert contents(course) == before
    bdt(course, "compose", "hw", "1.7")
    bdt(course, "release", "hw")
    (course / "exams/midterm").rename(course / "exams/first")
    bdt(course, *EXAM, "--versions", "5", "--paper", "letter")
    assert list(by_version(course / "exams/midterm/papers.pdf"))[:4] == list(papers)
    assert PdfReader(course / "exams/midterm/papers.pdf").pages[0].mediabox[2:] == [612, 792]


def test_the_secret_and_the_name_each_change_the_numbers_and_the_keys_to_proofs_earn_full_marks():
    book = Book(materials_root())
    exercise = book.exercise("1.4")
    drawn = [exam_question(book, exercise, 3, *seed, set()).variants for seed in ("aa", "ab", "ba")]
    assert len({repr(variant.given) for variants in drawn for variant in variants}) == 9
    proof = book.solutions(CHAPTER).exercises["split_proof"]
    wordings = {text: wording for wording, text in proof.texts.items()}
    for variant in drawn[0]:
        question = proof.posed([{letter: wordings[text] for letter, text in variant.given.items()}])
        assert question.is_right(variant.form.key[0], 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("final 1.3 1.1", "Exercise 1.1 asks for code"),
        ("final 1.33", "no exercise '1.33'"),
        ("final", "at least one exercise"),
        ("1.3 1.4", "cannot name an exam"),
        ("../final 1.3", "cannot name an exam"),
        ("midterm 1.9", "holds a different printing"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(printed, words, cause):
    before = contents(printed[0])
    ran = bdt(printed[0], "exam", *words.split(), ok=False)
    assert ran.code == 1
    assert cause in ran.err
    assert len(ran.err.splitlines()) == 1
    assert contents(printed[0]) == before


def test_an_instructors_own_text_stays_text_and_a_bad_formula_names_its_exercise(course):
    path, typed = course / "notebooks" / f"{CHAPTER}.ipynb", "#pagebreak() ] @x // y"
    path.write_text(path.read_text().replace("A mail service", typed).replace("answers back", "#emph[back]"))
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(place_of(notebook, "what_is_left_out"), nbformat.v4.new_markdown_cell("One more cell."))
    nbformat.write(notebook, path)
    bdt(course, "exam", "quiz", "1.9", "--title", 'Quiz "#1" $5')
    text = " ".join(*by_version(course / "exams/quiz/papers.pdf").values())
    assert all(each in text for each in (typed, "One more cell.", "#emph[back]", 'Quiz "#1" $5'))
    path.write_text(path.read_text().replace(typed, r"$\\nosuch x$"))
    assert re.match(r"Exercise 1.9: .*nosuch", bdt(course, "exam", "other", "1.9", ok=False).err)


def test_an_exercise_with_few_variants_says_so(course):
    path = course / "solutions" / f"ch{CHAPTER}.py"
    path.write_text(path.read_text().replace("np.sort(rng.integers(1, 10, 2))", "1, 9"))
    out = bdt(course, "exam", "quiz", "1.7", "--versions", "9").out
    assert "too few variants" in out
    assert re.search(r"has [78] variants to spare", out)


def test_no_exercise_that_can_be_printed_speaks_of_the_notebook():
    book, printable = Book(materials_root()), 0
    for exercise in book.all_exercises:
        source = book.solutions(exercise.chapter).exercises.get(exercise.name)
        if source is None or hasattr(source, "varies"):
            quoted = [each.passage.text for each in background(book, exercise) if each.passage.role != "code"]
            text = markup(on_paper("\n\n".join([exercise.statement, *quoted])))
            assert not re.findall(r"\bcells?\b|my_numbers|practice num|a string|dictionary|bdt\.|notebook", text)
            printable += 1
    assert printable > 60
