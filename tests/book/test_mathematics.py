"""Formulas cut into pieces that can go on separate lines."""

import pytest
from bs4 import BeautifulSoup
from math_core import LatexToMathML

from bdt_course.errors import CourseError
from bdt_course.grading.mathematics import without_formulas
from book.mathematics import markdown_html, typeset
from book.paths import SHEETS


def soup(markup):
    return BeautifulSoup(markup, "html.parser")


def pieces(tex, display=False):
    return [piece.get_text() for piece in soup(typeset(tex, display)).select("math")]


def symbols(formula):
    """Each with the fractions, scripts and roots that it is in. An underbrace is drawn by the stylesheet."""
    return [
        (text, [parent.name for parent in text.parents if parent.name.startswith(("mfrac", "ms", "mt"))])
        for text in formula.find_all(string=True)
        if text != "⏟"
    ]


def test_a_line_ends_after_a_relation_in_the_text_and_before_one_in_a_display():
    tex = r"R(q) - R(r) = p(x \mid k = 0) \le 1"
    assert pieces(tex) == ["R(q)−R(r)=", "p(x∣k=0)≤", "1"]
    assert pieces(tex, display=True) == ["R(q)−R(r)", "=p(x∣k=0)", "≤1"]


@pytest.mark.parametrize(
    "tex", ["p(k) = 0.5", r"|y - t| \cdot |y - t| \cdot c", r"\exp\Bigl(-a (x - \mu) (x - \mu)\Bigr)"]
)
def test_a_short_formula_is_not_cut_nor_what_is_in_bars_or_brackets(tex):
    assert len(pieces(tex)) == 1


def test_a_long_list_is_cut_between_its_pairs():
    assert pieces("(1, 1), (1, 2), (1, n), (2, 2), (2, 3)") == ["(1,1),", "(1,2),", "(1,n),", "(2,2),", "(2,3)"]


def test_cutting_loses_and_moves_nothing():
    sheets = "\n\n".join(path.read_text(encoding="utf-8") for path in SHEETS.glob("*.md"))
    formulas = [each for each in without_formulas(sheets)[1] if len(each.tex) > 40 and "blacksquare" not in each.tex]
    assert len(formulas) > 100
    for formula in formulas:
        whole = soup(LatexToMathML().convert_with_local_state(formula.tex, displaystyle=formula.block))
        cut = soup(typeset(formula.tex, formula.block))
        assert symbols(cut) == symbols(whole)


def test_punctuation_is_held_to_its_formula():
    page = soup(markdown_html(r"So ($a_0 + b_0 + c_0 = d_0 + e_0$), and $x$ is the $k$-th & $y$&."))
    assert [held.get_text() for held in page.select(".held")] == ["(a0+b0+c0=", "d0+e0),", "k-th", "y&."]


def test_a_formula_that_cannot_be_set_is_named():
    with pytest.raises(CourseError, match=r"x \+ \\nosuch"):
        typeset(r"x + \nosuch")
