"""Every formula of the course, as Typst understood our translation, against another program's reading of the TeX.

Typst can export MathML, and latex2mathml shares no code with math-core, from which the translation starts.
"""

import html
import re
import unicodedata
from xml.etree.ElementTree import fromstring

import pytest
import typst
from latex2mathml.converter import convert

from bdt_course.errors import CourseError
from bdt_course.exercises.worked import worked_solution
from bdt_course.grading.mathematics import without_formulas
from bdt_course.materials import materials_root
from bdt_course.text.book import Book
from bdt_course.typesetting.formulas import formula

WHOLE = """
#let displayed(clauses, ends-proof: false) = math.equation(block: true, clauses.flatten().map(side => side.body).join())
#let end-of-proof() = none
#show raw: it => it.text
"""
SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^"}
# The two programs choose different characters for the same sign.
SAME = {"∣": "|", "·": "⋅", "*": "∗", "-": "−", "\u0302": "^", "\u0304": "¯", "″": "′′", "ℎ": "h", "∥": "‖"}
SAME |= {"~": "∼", "⋯": "…"}


def course_texts():
    root = materials_root()
    book = Book(root)
    yield from (cell.source for each in book.notebooks.values() for cell in each.cells if cell.cell_type == "markdown")
    yield from (path.read_text(encoding="utf-8") for path in (root / "book").rglob("*.md") if "node_" not in str(path))
    for exercise in book.all_exercises:
        chapter = book.solutions(exercise.chapter)
        if source := chapter.exercises.get(exercise.name):
            if not hasattr(source, "varies"):
                continue
            given = chapter.public_given(exercise.name)
            form = source.paper_form(given)
            yield from [worked_solution(chapter, exercise.name, given), form.shown, *form.key]
            yield from getattr(source, "texts", {}).values()
        else:
            yield worked_solution(chapter, exercise.name)


def letters(text, variant):
    """Italic is the default for one letter, but bold, script and double-struck letters are other symbols."""
    for letter in "".join(SAME.get(each, each) for each in text if not each.isspace()):
        styles = re.findall("BOLD|SCRIPT CAPITAL|DOUBLE-STRUCK", unicodedata.name(letter))
        styles += {"bold": ["BOLD"], "script": ["SCRIPT CAPITAL"], "double-struck": ["DOUBLE-STRUCK"]}.get(variant, [])
        mapped = unicodedata.decomposition(letter).startswith("<font>")
        yield "".join(styles) + (chr(int(unicodedata.decomposition(letter)[7:], 16)) if mapped else letter)


def shape(element):
    """The symbols in order, with every script, fraction, root, row and column marked off."""
    tag, parts = element.tag.rpartition("}")[2], [shape(child) for child in element]
    if tag in SCRIPTS:
        return parts[0] + "".join(f"{side}«{part}»" for side, part in zip(SCRIPTS[tag], parts[1:], strict=True))
    if tag == "mfrac":
        return f"{'rows' if element.get('linethickness') == '0' else 'fraction'}«{parts[0]}»«{parts[1]}»"
    if tag == "mtable":
        return "rows" + "".join(f"«{part}»" for part in parts)
    if tag == "mtr":
        return "&".join(filter(None, parts))
    if tag in ("msqrt", "mroot"):
        return f"root«{'»«'.join(parts) if tag == 'mroot' else ''.join(parts)}»"
    return "".join([*letters(element.text or "", element.get("mathvariant")), *parts])


def read_by_typst(markups):
    page = typst.compile((WHOLE + "\n\n".join(markups)).encode(), format="html", ignore_system_fonts=True).decode()
    return [shape(fromstring(each)) for each in re.findall(r"<math.*?</math>", page, re.DOTALL)]


def read_by_another(tex):
    tex = re.sub(r"\\blacksquare|\\[bB]ig[lr]?\b|(?<=\\operatorname)\*", "", tex).replace("{aligned}", "{split}")
    tree = fromstring(convert(re.sub(r"\\texttt\{.*?\}", lambda name: name[0].replace(r"\_", "_"), tex)))
    for element in tree.iter():
        element.text = html.unescape(element.text or "")
    return shape(tree)


def test_every_formula_keeps_its_symbols_and_its_structure():
    found = {(each.tex.strip(), each.block) for text in course_texts() for each in without_formulas(text)[1]}
    formulas = sorted(found - {(r"\blacksquare", False)})
    assert len(formulas) > 3000
    printed = read_by_typst(formula(*each) for each in formulas)
    pairs = ((tex, ours, read_by_another(tex)) for (tex, _), ours in zip(formulas, printed, strict=True))
    assert [(tex, ours, theirs) for tex, ours, theirs in pairs if ours != theirs] == []


@pytest.mark.parametrize(
    ("tex", "slip"),
    [("a^{b c}", "a^b c"), (r"\frac{a}{b}", "a / b"), (r"\mathbb{E}", "E"), (r"\varepsilon", r"\epsilon")],
)
def test_the_comparison_would_see_a_slip(tex, slip):
    assert read_by_typst([formula(tex)]) == [read_by_another(tex)] != [read_by_another(slip)]


@pytest.mark.parametrize(
    ("tex", "cause"),
    [(r"\argmn_d R", "argmn"), (r"\frac{a}{", "frac"), (r"\begin{array}{c|c}1&2\end{array}", "lines in its array")],
)
def test_what_cannot_be_translated_is_refused(tex, cause):
    with pytest.raises(CourseError, match=f"cannot be printed.*{cause}|{cause}.*cannot be printed"):
        formula(tex)
