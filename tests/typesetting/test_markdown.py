import io
from pathlib import Path

import pytest
from pypdf import PdfReader

from bdt_course.errors import CourseError
from bdt_course.text.places import Place
from bdt_course.typesetting.markdown import markup
from bdt_course.typesetting.pdf import COMMON, pdf


def page(markdown, linked=(), after=""):
    return PdfReader(io.BytesIO(pdf(Path(COMMON), markup(markdown, linked) + after))).pages[0]


def words(markdown):
    return "".join(page(markdown).extract_text().split())


def test_what_is_markup_to_typst_stays_text():
    text = r"#pagebreak() #emph[x] ] [ @fig <3 // \ = ~ -- \u{41} £5"
    places = ["{}", "- {}", "| a |\n|--|\n| {} |", "`{}`", "```\n{}\n```", "**{}** then", "## {}", "> {} or $6"]
    assert words("\n\n".join(place.format(text) for place in places)).count("".join(text.split())) == len(places)


def test_text_in_a_formula_stays_text():
    assert words(r"$\text{\#emph[a] @b}$") == "#emph[a]@b"


def test_a_comment_is_not_printed():
    assert words("Find it. <!-- it is 42 -->\n\n<!--\nand 43\n-->\n\nGo.") == "Findit.Go."


def test_a_list_keeps_its_numbers_and_a_table_its_bars():
    assert words("3. three\n4. four\n\n| a | b |\n|--|--|\n| $|2|$ | 5 |") == "3.three4.fourab|2|5"


def test_only_a_place_that_is_in_the_document_is_linked():
    linked = page("By Theorem\n1.3 and Theorem 9.9.", {Place("Theorem", "1.3")}, "\n\n#metadata(none)<theorem-1-3>")
    assert len(linked["/Annots"]) == 1
    assert " ".join(linked.extract_text().split()) == "By Theorem 1.3 and Theorem 9.9."


@pytest.mark.parametrize(
    ("markdown", "cause"),
    [("![a tree](tree.png)", "tree.png"), ("x<sup>2</sup>", "<sup>"), ("\U0010fffd", "could not be displayed")],
)
def test_what_would_be_lost_is_refused(markdown, cause):
    with pytest.raises(CourseError, match=cause):
        page(markdown)
