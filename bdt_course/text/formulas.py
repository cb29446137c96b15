"""A formula as a row of MathML's elements, and where it may break across lines, on the site and in print alike."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, fromstring

Row = list[Element]

END_OF_PROOF = re.compile(r"(?:\\q?quad\s*)?\\blacksquare\s*$")
OPENING, CLOSING = set("([{⌊⌈⟨"), set(")]}⌋⌉⟩")
RELATIONS = set("=≠<>≤≥≈⪰≻⟶⟹⟺")
# In characters. A formula that is no longer stays on one line.
_SHORT = 12


def parsed(mathml: str) -> Element:
    # XML knows none of HTML's named characters.
    return fromstring(re.sub(r"&(?!lt;|gt;|amp;)\w+;", lambda name: html.unescape(name[0]), mathml))


def length(row: Iterable[Element]) -> int:
    return sum(len(text) for element in row for text in element.itertext())


def is_short(row: Iterable[Element]) -> bool:
    return length(row) <= _SHORT


def clauses(row: Row) -> list[list[Row]]:
    """A displayed line ends after a wide gap if it can, and otherwise between two sides of a clause's relations."""
    return [[*cut(clause, _before_relation)] for clause in cut(row, after_gap)]


def cut(row: Row, is_break: Callable[[Element, Element], bool], depth_allowed: int = 0) -> Iterator[Row]:
    """Between neighbours that are a break, and are inside no more brackets or bars than allowed."""
    start = depth = bars = 0
    for place, (left, right) in enumerate(pairwise(row), 1):
        depth += nesting(left)
        # A plain bar does not say whether it opens or closes.
        bars += sum(operator.text == "|" and "form" not in operator.attrib for operator in left.iter("mo"))
        if depth + bars % 2 <= depth_allowed and is_break(left, right):
            yield row[start:place]
            start = place
    yield row[start:]


def nesting(element: Element) -> int:
    """The brackets that it opens, less those that it closes. A closing bracket may carry a power."""
    return sum(
        (each.text in OPENING or each.get("form") == "prefix") - (each.text in CLOSING or each.get("form") == "postfix")
        for each in element.iter("mo")
    )


def is_infix(element: Element, symbols: set[str]) -> bool:
    """The converter takes the space away from a sign that belongs to a number."""
    return element.tag == "mo" and element.text in symbols and element.get("rspace") != "0"


def after_gap(left: Element, right: Element) -> bool:
    return left.tag == "mspace" and left.get("width") in ("1em", "2em")


def _before_relation(left: Element, right: Element) -> bool:
    return is_infix(right, RELATIONS)
