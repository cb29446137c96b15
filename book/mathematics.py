"""TeX as MathML, set when the book is built. static/mathematics.css lays it out.

No browser breaks a ``<math>`` element across lines, so a formula is cut into several, where TeX would break it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from xml.etree.ElementTree import Element, tostring

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bdt_course.errors import CourseError
from bdt_course.text.formulas import (
    END_OF_PROOF,
    RELATIONS,
    Row,
    after_gap,
    clauses,
    cut,
    is_infix,
    is_short,
    length,
    parsed,
)

# The converter leaves no space after its own \colon.
_CONVERTER = LatexToMathML(macros={"colon": r"{:}\;"}, fancy_error=False)
_SIGNS = set("+−±")
# In characters. A longer piece would not fit a phone.
_LONG = 26
# Chromium draws the bracket of \bigr)^2 small and low, unless it is in a row with something else.
_BIG_BASE = re.compile(r"(<msu[bp]>|<msubsup>)(<mo [^>]*minsize[^>]*>[^<]*</mo>)")
_TOMBSTONE = '<span class="end-of-proof" role="img" aria-label="End of proof"></span>'
_PIECE = r"<math>(?:(?!</math>).)*</math>"
_TOUCHING = re.compile(
    rf'(?P<before>[^\s<>]*)<span class="formula">(?P<pieces>(?:{_PIECE})+)</span>(?P<after>[^\s<>]*)'
)


@cache
def typeset(tex: str, display: bool = False) -> str:
    tex, ends_proof = END_OF_PROOF.subn("", tex.strip())
    row, tombstone = _row(tex, display), _TOMBSTONE * ends_proof
    if not display:
        sides = [row] if is_short(row) else cut(row, _after_relation)
        pieces = [term for side in sides for term in _fit(side)]
        return f'<span class="formula">{"".join(map(_math, pieces))}</span>' * bool(row) + tombstone
    # Boxes in boxes: a line ends between clauses if it can, then at a relation, and only then at a sign.
    lines = _boxes(
        _boxes("".join(_math(term, display) for term in _fit(side, display)) for side in clause)
        for clause in clauses(row)
    )
    return f'<span class="displayed"><span class="formula">{lines}</span>{tombstone}</span>'


def _boxes(contents: Iterable[str]) -> str:
    return "".join(f"<span>{content}</span>" for content in contents)


def with_punctuation_held(page: str) -> str:
    """A browser may end a line on either side of a formula, even before a full stop or after a bracket."""

    def held(found: re.Match[str]) -> str:
        pieces = re.findall(_PIECE, found["pieces"])
        pieces[0] = found["before"] + pieces[0]
        pieces[-1] += found["after"]
        spans = (piece if re.fullmatch(_PIECE, piece) else f'<span class="held">{piece}</span>' for piece in pieces)
        return f'<span class="formula">{"".join(spans)}</span>'

    return _TOUCHING.sub(held, page)


def markdown_html(markdown: str) -> str:
    """For text that does not pass through Sphinx."""
    return with_punctuation_held(_markdown().render(markdown))


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"typographer": True}).enable(["table", "smartquotes"])
    parser.use(dollarmath_plugin, double_inline=True)
    for rule, display in {"math_inline": False, "math_inline_double": True, "math_block": True}.items():
        parser.add_render_rule(rule, lambda _, tokens, at, *rest, display=display: typeset(tokens[at].content, display))
    return parser


def _row(tex: str, display: bool) -> Row:
    try:
        mathml = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise CourseError(f"This formula cannot be typeset: {tex}\n{error}") from None
    formula = parsed(_BIG_BASE.sub(r"\1<mrow><mn/>\2</mrow>", mathml))
    for braced in formula.findall(".//munder[mo='⏟']"):
        braced.tag, braced.attrib = "mrow", {"class": "braced"}
        del braced[-1]
    return list(formula)


def _fit(row: Row, display: bool = False) -> Iterator[Row]:
    """At signs outside brackets. What is still too long is cut at commas and products, and last inside brackets."""
    at_sign = _before_sign if display else _after_sign
    for term in [row] if is_short(row) else cut(row, at_sign):
        for item in [term] if length(term) <= _LONG else cut(term, _after_pause):
            if length(item) <= _LONG:
                yield item
            else:
                yield from cut(item, lambda *pair: at_sign(*pair) or _after_pause(*pair), depth_allowed=1)


def _after_relation(left: Element, right: Element) -> bool:
    return is_infix(left, RELATIONS) or after_gap(left, right)


def _after_sign(left: Element, right: Element) -> bool:
    return is_infix(left, _SIGNS)


def _before_sign(left: Element, right: Element) -> bool:
    return is_infix(right, _SIGNS)


def _after_pause(left: Element, right: Element) -> bool:
    return right.tag != "mspace" and (is_infix(left, set(",·⋅")) or left.tag == "mspace")


def _math(row: Row, display: bool = False) -> str:
    # At the end of a piece, an operator would be taken for a prefix or a postfix, and lose its spaces.
    for end in row[:1] + row[-1:]:
        if is_infix(end, RELATIONS | _SIGNS | set(",·⋅")):
            end.set("form", "infix")
    inside = "".join(tostring(element, encoding="unicode", short_empty_elements=False) for element in row)
    return f'<math displaystyle="true">{inside}</math>' if display else f"<math>{inside}</math>"
