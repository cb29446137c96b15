"""Each exercise of the book can be set alone: it says what it leans on, and that is found."""

import re
import shutil

import pytest

from bdt_course.errors import CourseError
from bdt_course.text.background import background, is_declared
from bdt_course.text.book import Book
from bdt_course.text.places import STATEMENTS, mentions
from tests.chapter_tools import CHAPTERS, ROOT, chapter

BOOK = Book(ROOT)


def quoted(book, number):
    return "\n\n".join(each.source for each in background(book, book.exercise(number)))


def test_every_exercise_is_found_and_says_what_it_leans_on():
    for chapter_id in CHAPTERS:
        solutions, found = chapter(chapter_id), [each for each in BOOK.all_exercises if each.chapter == chapter_id]
        names = {*solutions.exercises, *solutions.written_questions}
        assert {each.name for each in found} == names
        assert [each.number for each in found if not is_declared(BOOK, each)] == []
        assert solutions.pointers.keys() <= names | set(map(str, BOOK.places))


def test_what_a_statement_or_a_hint_mentions_is_quoted_and_no_other_exercise_is_needed():
    for each in BOOK.all_exercises:
        exercise, text = chapter(each.chapter).exercises.get(each.name), quoted(BOOK, each.number)
        hints = [*getattr(exercise, "hints", {}).values(), *getattr(exercise, "texts", {}).values()]
        hints += [requirement.hint for requirement in getattr(exercise, "requirements", [])]
        checks = getattr(exercise, "self_checks", [])
        hints += checks.values() if isinstance(checks, dict) else checks
        places = {mention.place for words in (each.statement, *hints) for mention in mentions(words)}
        assert all(f"**{place}" in text for place in places if place.kind in STATEMENTS), each.number
        assert not any(place.kind == "Exercise" for place in places), each.number
        assert not re.search(r"(last|previous|next) exercise|first reading", each.statement), each.number
        assert text.count("**") % 2 == text.count("$") % 2 == text.count("`") % 2 == 0, each.number


def test_a_quotation_has_just_the_words_pointed_at():
    text = quoted(BOOK, "8.7")
    assert "| cancer | 0 | 1,000 | 1/4 |" in text
    assert text.endswith("so no threshold on the confidence can give the Bayes strategy.")
    assert "Both can fail." not in text
    # Theorem 2.3 is mentioned, and has "the hypotheses of Theorem 2.2", which is about randomized strategies.
    assert re.findall(r"\*\*\w+ (2\.\d)", quoted(BOOK, "8.5")) == ["2.1", "2.2", "2.3"]


@pytest.fixture
def edit(tmp_path):
    for folder in ("notebooks", "solutions"):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def edited(pattern, old, new):
        (path,) = tmp_path.glob(pattern)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return Book(tmp_path)

    return edited


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("Suppose that missing a cancer", "Say that missing a cancer", "0 times, and not once"),
        ("Both can fail.", "Suppose that missing a cancer costs nothing.", "2 times, and not once"),
        ("can give the Bayes strategy.", "will do.", "does not follow"),
        ("**Definition 8.2", "**Definition 8.20", "this course has no Definition 8.2"),
    ],
)
def test_text_that_has_moved_is_an_error_that_names_the_pointer(edit, old, new, fault):
    with pytest.raises(CourseError, match=rf"solutions/ch08_reject_option.py, confident_reject leans on .*{fault}"):
        quoted(edit("notebooks/08*", old, new), "8.7")


def test_an_exercise_that_says_nothing_brings_its_section(edit):
    text = quoted(edit("solutions/ch08*", 'chapter.leans_on("with_a_reader"', 'chapter.leans_on("other"'), "8.6")
    assert "The proof of Chow's rule used two facts" in text
    assert "**Theorem 8.6" in text
    assert "Handwritten digits" not in text
