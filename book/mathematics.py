"""TeX as MathML, set when the book is built. static/mathematics.css lays it out.

No browser breaks a ``<math>`` element across lines, so a formula is cut into several, where TeX would break it.
"""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from xml.etree.ElementTree import Element, fromstring, tostring

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bdt_course.errors import CourseError
from bdt_course.text.tex import CLOSING, END_OF_PROOF, OPENING

Row = list[Element]

# The converter leaves no space after its own \colon.
_CONVERTER = LatexToMathML(macros={"colon": r"{:}\;"}, fancy_error=False)
_RELATIONS = set("=≠<>≤≥≈⪰≻⟶⟺")
_SIGNS = set("+−±")
# In characters. A shorter formula stays on one line, and a longer piece would not fit a phone.
_SHORT, _LONG = 12, 26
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
        sides = [row] if _length(row) <= _SHORT else _cut(row, _after_relation)
        pieces = [term for side in sides for term in _fit(side)]
        return f'<span class="formula">{"".join(map(_math, pieces))}</span>' * bool(row) + tombstone
    # Boxes in boxes: a line ends between clauses if it can, then at a relation, and only then at a sign.
    clauses = [
        "".join(
            f"<span>{''.join(_math(term, display) for term in _fit(side, display))}</span>"
            for side in _cut(clause, _before_relation)
        )
        for clause in _cut(row, _after_gap)
    ]
    lines = "".join(f"<span>{clause}</span>" for clause in clauses)
    return f'<span class="displayed"><span class="formula">{lines}</span>{tombstone}</span>'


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
    # XML knows none of HTML's named characters.
    mathml = re.sub(r"&[A-Z]\w+;", lambda name: html.unescape(name[0]), mathml)
    formula = fromstring(_BIG_BASE.sub(r"\1<mrow><mn/>\2</mrow>", mathml))
    for braced in formula.findall(".//munder[mo='⏟']"):
        braced.tag, braced.attrib = "mrow", {"class": "braced"}
        del braced[-1]
    return list(formula)


def _cut(row: Row, is_break: Callable[[Element, Element], bool], depth_allowed: int = 0) -> Iterator[Row]:
    start = depth = bars = 0
    for place, (left, right) in enumerate(pairwise(row), 1):
        operators = list(left.iter("mo"))
        depth += sum(map(_nesting, operators))
        # A plain bar does not say whether it opens or closes.
        bars += sum(operator.text == "|" and "form" not in operator.attrib for operator in operators)
        if depth + bars % 2 <= depth_allowed and is_break(left, right):
            yield row[start:place]
            start = place
    yield row[start:]


def _fit(row: Row, display: bool = False) -> Iterator[Row]:
    """At signs outside brackets. What is still too long is cut inside them too, and at commas and products."""
    at_sign = _before_sign if display else _after_sign
    for term in [row] if _length(row) <= _SHORT else _cut(row, at_sign):
        if _length(term) <= _LONG:
            yield term
        else:
            yield from _cut(term, lambda *pair: at_sign(*pair) or _after_pause(*pair), depth_allowed=1)


def _nesting(operator: Element) -> int:
    opens = operator.text in OPENING or operator.get("form") == "prefix"
    return opens - (operator.text in CLOSING or operator.get("form") == "postfix")


def _is_infix(element: Element, symbols: set[str]) -> bool:
    """The converter takes the space away from a sign that belongs to a number."""
    return element.tag == "mo" and element.text in symbols and element.get("rspace") != "0"


def _after_gap(left: Element, right: Element) -> bool:
    return left.tag == "mspace" and left.get("width") in ("1em", "2em")


def _after_relation(left: Element, right: Element) -> bool:
    return _is_infix(left, _RELATIONS) or _after_gap(left, right)


def _before_relation(left: Element, right: Element) -> bool:
    return _is_infix(right, _RELATIONS)


def _after_sign(left: Element, right: Element) -> bool:
    return _is_infix(left, _SIGNS)


def _before_sign(left: Element, right: Element) -> bool:
    return _is_infix(right, _SIGNS)


def _after_pause(left: Element, right: Element) -> bool:
    return right.tag != "mspace" and (_is_infix(left, set(",·⋅")) or left.tag == "mspace")


def _length(row: Row) -> int:
    return sum(len(text) for element in row for text in element.itertext())


def _math(row: Row, display: bool = False) -> str:
    # At the end of a piece, an operator would be taken for a prefix or a postfix, and lose its spaces.
    for end in row[:1] + row[-1:]:
        if _is_infix(end, _RELATIONS | _SIGNS | set(",·⋅")):
            end.set("form", "infix")
    inside = "".join(tostring(element, encoding="unicode", short_empty_elements=False) for element in row)
    return f'<math displaystyle="true">{inside}</math>' if display else f"<math>{inside}</math>"
