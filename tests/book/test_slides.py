"""What the decks hold, and what the syllabus says of them."""

import re

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from bdt_course.errors import CourseError
from bdt_course.text.passages import passages
from book.chapters import CACHE, BuiltChapter
from book.mathematics import markdown_html
from book.slides.deck import deck
from book.slides.lecture import lecture, minutes, syllabus_row
from book.slides.page import chapter_deck, write_deck
from book.slides.pieces import pieces
from book.wording import without_jupyter
from tests.chapter_tools import CHAPTERS, ROOT, notebook

every_chapter = pytest.mark.parametrize("chapter_id", CHAPTERS)
OPENING = "# 1 · Title\n\nWhy?\n\nNobody knows.\n\nYou will be able to\n\n- say why."
THEOREM = '<div class="alert alert-info">\n\n**Theorem 1.1 (small).** All is well.\n\n</div>'


def small_deck(body, *more, **marks):
    cell = new_markdown_cell(f"## 1.1 First\n\n{body}", metadata={"slides": marks})
    return deck([new_markdown_cell(OPENING), cell, *more, new_markdown_cell("## Summary\n\n- It is so.")])


def small_proof(text):
    return small_deck(f"{THEOREM}\n\n**Proof.** {text}. $\\blacksquare$")[4:-1]


def shown(slides):
    return [piece.text for slide in slides[3:-1] for piece in slide.pieces]


def letters(markup):
    return re.sub(r"\W", "", BeautifulSoup(str(markup), "html.parser").get_text())


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is $0.5$.", "$q^*$ is $a. B$ too.", "Is `x. Y` code?", "(b) No!"],
        ["*Step 1: all. Of it.* Fix $x$.", 'She said "go."', "So it is. $\\blacksquare$"],
        ["Call\n\n$$\na = b\n$$\n\nthe share (see it. Twice).", "Then\n\n$$\nc.\n$$"],
    ],
)
def test_text_is_cut_only_between_sentences(sentences):
    assert [piece.text for piece in pieces(" ".join(sentences))] == sentences


def test_terms_formulas_and_what_they_lean_on_are_shown_and_the_rest_is_said():
    slides = small_deck(
        "Chat. Add up. This is the **sum**.\n\nLet $a$ be small. More chat. So\n\n$$a = 0.$$\n\nEnough."
    )
    assert shown(slides) == ["Add up.", "This is the **sum**.", "Let $a$ be small.", "So\n\n$$a = 0.$$"]
    assert [piece.text for piece in slides[3].notes if not piece.shown] == ["Chat.", "More chat.", "Enough."]


def test_marks_overrule_the_choice():
    printing = new_code_cell(
        outputs=[new_output("stream", text="41 wrong\n")], metadata={"slides": {"show": ["output"]}}
    )
    slides = small_deck("One. Two. Three. Four. A **term**.", printing, show=["Tw ... Fo"], hide=["A term", "Three"])
    assert shown(slides) == ["Two.", "Four.", "41 wrong"]


def test_a_run_that_is_set_apart_shares_no_slide():
    body = f"**One** a. **Two** b. Chat. **Three** c.\n\n{THEOREM}"
    assert len(small_deck(body)[3:-1]) == 1
    slides = small_deck(body, apart=["Two ... Three"])[3:-1]
    assert [(slide.title, [piece.text for piece in slide.pieces]) for slide in slides] == [
        ("First", ["**One** a."]),
        ("First", ["**Two** b.", "**Three** c."]),
        ("Theorem 1.1 · Small", ["All is well."]),
    ]


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ({"show": ["Four"]}, '"Four" for the slides, and 0 of'),
        ({"show": ["T"]}, '"T" for the slides, and 2 of'),
        ({"show": ["Three ... One"]}, '"One" for the slides, and 0 of'),
        ({"show": "One"}, "cannot use show: One"),
        ({"shown": ["One"]}, "cannot use shown"),
        ({"preview": True}, "Only the cell of an explorer"),
    ],
)
def test_a_mark_that_does_not_fit_is_named(marks, message):
    with pytest.raises(CourseError, match=message):
        small_deck("One. Two. Three.", **marks)


def test_a_long_table_is_divided_and_each_part_has_the_heading():
    rows = [f"| {number} |" for number in range(40)]
    parts = [text.splitlines() for text in shown(small_deck("\n".join(["| n |", "|--|", *rows])))]
    assert len(parts) > 2 and all(part[0] == "| n |" for part in parts)
    assert [row for part in parts for row in part[2:]] == rows


def test_a_proof_is_under_the_claim_that_it_names():
    other = THEOREM.replace("1.1", "1.2")
    slides = small_deck(f"{THEOREM}\n\n{other}\n\n**Proof of Theorem 1.1.** Look. $\\blacksquare$")
    assert (slides[-2].title, str(slides[-2].statement.place)) == ("Proof of Theorem 1.1", "Theorem 1.1")
    with pytest.raises(CourseError, match="cannot tell what this proves"):
        small_deck(f"{THEOREM}\n\n**Proof of Theorem 1.7.** Look. $\\blacksquare$")


@pytest.mark.parametrize(("opening", "carried"), [("*Step 2.* So", ["$$a = b$$"]), ("*Ties.* So", []), ("Finally", [])])
def test_a_formula_is_carried_over_unless_the_proof_changes_its_subject(opening, carried):
    filler = "word " * 120
    first, second = small_proof(f"So {filler}\n\n$$a = b$$\n\n{opening} {filler}")
    assert (first.layout, first.carried) == ("proof", [])
    assert [piece.text for piece in second.carried] == carried


def test_a_short_proof_has_larger_type_than_a_long_one():
    sizes = [slide.type_size for count in (5, 220) for slide in small_proof("Word " * count)]
    assert sizes == [36, 28]


def test_the_estimate_is_the_one_that_the_syllabus_states():
    (slide,) = small_deck(f"{'Word ' * 257}so\n\n$$a$$\n\nthere.")[3:-1]
    assert minutes([slide]) == 1 + 1 + 260 / 130


def test_printed_text_stays_text(tmp_path):
    printing = new_code_cell(outputs=[new_output("stream", text="<b>*1*")], metadata={"slides": {"show": ["output"]}})
    write_deck(tmp_path, "01_small", small_deck("Chat.", printing))
    page = BeautifulSoup((tmp_path / "slides/01_small.html").read_text(encoding="utf-8"), "html.parser")
    assert [printed.get_text() for printed in page("pre")] == ["<b>*1*", "<b>*1*"]


@every_chapter
def test_a_deck_has_all_of_its_chapter(site, chapter_id):
    """Statements, proofs, questions and answers are on the slides, whole. Any other prose is there or in the notes."""
    page = BeautifulSoup((site / "slides" / f"{chapter_id}.html").read_text(encoding="utf-8"), "html.parser")
    said = "".join(map(letters, page.select(".notes")))
    for extra in page.select(".notes, .carried, .proof-slide .statement, .picture, .controls"):
        extra.extract()
    seen = "".join(map(letters, page.select(".content")))
    found = passages(notebook(chapter_id).cells)
    headings = [place for place, passage in enumerate(found) if passage.role == "heading"]
    end = next(place for place in headings if found[place].title == "Further reading")
    missing = []
    for passage in found[headings[1] : end]:
        if passage.role in ("statement", "proof", "prompt") or passage.title == "What you should see":
            text = re.sub(r"^\*\*(Predict|\w* ?[Pp]roof).*?\*\*", "", passage.text)
            missing += [text] * (letters(markdown_html(text)) not in seen)
        elif passage.role == "prose" and not passage.text.startswith("*A first reading"):
            texts = [letters(markdown_html(part)) for part in without_jupyter(passage.text).split("\n\n")]
            missing += [text for text in texts if text not in said and text not in seen]
    assert missing == []
    assert len(page.select(".explorer")) == sum(passage.role == "prompt" for passage in found)
    assert f'href="../slides/{chapter_id}.html"' in (site / "chapters" / f"{chapter_id}.html").read_text(
        encoding="utf-8"
    )


@every_chapter
def test_the_syllabus_has_a_lecture_that_covers_the_core(site, chapter_id):
    (folder,) = CACHE.glob(f"{chapter_id}-*")
    slides = chapter_deck(BuiltChapter(chapter_id, folder))
    chosen = lecture(slides)
    assert 80 <= minutes(chosen) <= 95
    assert all(slide in chosen for slide in slides if slide.section.core)
    assert (chosen[0].layout, chosen[-1].title) == ("title", "Summary")
    lines = (ROOT / "docs/syllabus.md").read_text(encoding="utf-8").splitlines()
    assert syllabus_row(chapter_id, slides) in lines, "python -m book.slides prints the rows"
