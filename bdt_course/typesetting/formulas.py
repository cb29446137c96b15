"""TeX as Typst's mathematics, by way of the MathML that pages show. What has no translation is an error.

Every symbol is escaped and every structure is a call, so nothing depends on how Typst would read a bare formula.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from xml.etree.ElementTree import Element

from math_core import LatexError

from bdt_course.errors import CourseError
from bdt_course.grading.mathematics import mathml
from bdt_course.text.formulas import CLOSING, END_OF_PROOF, OPENING, clauses, is_short, nesting, parsed
from bdt_course.typesetting.literals import array, string

_DOTS = re.compile(r"<mo[^>]*>([.⋅·])</mo>(?:<mo[^>]*>\1</mo>){2}")
_INVISIBLE = dict.fromkeys([*range(0x2061, 0x2065), 0xFE00])
_LARGE = set("∑∏∐∫∬∭∮⋃⋂⋁⋀⨁⨂")
_CLASSES = {"prefix": "opening", "postfix": "closing"}
_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}
_SPANNING = {"⏟": "brace", "⏞": "brace", "\u0332": "line"}
_WRAPPERS = {"msqrt": "sqrt", "mphantom": "std.hide"}
_TEXT_STYLES = {"b": "bold", "i": "italic"}


class _Untranslatable(Exception):
    pass


@cache
def formula(tex: str, display: bool = False) -> str:
    """Markup, which needs ``common.typ``."""
    tex, ends_proof = END_OF_PROOF.subn("", tex.strip())
    try:
        row = parsed(_DOTS.sub(_ellipsis, mathml(tex, display)))
        if display:
            written = (array(f"${_row(side)}$" for side in clause) for clause in clauses([*row]))
            return f"#displayed({array(written)}{', ends-proof: true' * ends_proof})"
        return (_in_a_line(row) if len(row) else "") + "#end-of-proof()" * ends_proof
    except (LatexError, _Untranslatable) as error:
        raise CourseError(f"The formula ${' '.join(tex.split())}$ cannot be printed: {error}") from None


def _ellipsis(dots: re.Match[str]) -> str:
    return f"<mi>{'…' if dots[1] == '.' else '⋯'}</mi>"


def _in_a_line(row: Element) -> str:
    """Typst would end a line at any sign, even in p(k | x), unless the brackets and their contents are one symbol."""
    if is_short(row):
        return f"#box(${_row(row)}$)"
    held: list[Element] = []
    starts = []
    for element in row:
        held.append(element)
        if nesting(element) > 0:
            starts.append(len(held) - 1)
        elif nesting(element) < 0 and starts and is_short(held[(start := starts.pop()) :]):
            group = Element("held")
            group.extend(held[start:])
            held[start:] = [group]
    return f"${_row(held)}$"


def _row(elements: Element | Sequence[Element]) -> str:
    """Typst would print a space that stands next to text, so there is one only where two names would run together."""
    row = ""
    for part in map(_element, elements):
        row += " " * (row[-1:].isalnum() and part[:1].isalnum()) + part
    return row or '""'


def _element(element: Element) -> str:
    plain = _unstyled(element)
    style = {"true": "display", "false": "inline"}.get(element.get("displaystyle", ""))
    return f"{style}({plain})" if style and element.tag != "mtable" else plain


def _unstyled(element: Element) -> str:
    match element.tag:
        case "mi" | "mn":
            return _name(element)
        case "mo":
            return _operator(element)
        case "mtext":
            text = string("".join(element.itertext()))
            if element.find("code") is not None:
                return f"#raw({text})"
            return f"{_TEXT_STYLES.get(element[0].tag, 'upright')}({text})" if len(element) else text
        case "mspace":
            width = re.search(r"-?[\d.]+(em|pt)", element.get("width") or element.get("style", ""))
            return f"#h({width[0]})" if width else ""
        case "mrow" | "mstyle" | "mpadded":
            if len(element) > 1 and _grows(element[0]) and _grows(element[-1]):
                return f"{_space(element[0], 'lspace')}lr({_row(element)}){_space(element[-1], 'rspace')}"
            return _row(element)
        case "held":
            return f'class("normal", {_row(element)})'
        case "mfrac" if element.get("linethickness") == "0":
            return f"vec(delim: #none, {_arguments(element)})"
        case "mfrac":
            return f"frac({_arguments(element)})"
        case "mroot":
            return f"root({_arguments(element[::-1])})"
        case "mtable":
            return _table(element)
        case "menclose" if element.get("notation") == "box":
            return f"boxed({_row(element)})"
        case tag if tag in _SCRIPTS:
            return _scripted(element)
        case tag if tag in _WRAPPERS:
            return f"{_WRAPPERS[tag]}({_row(element)})"
    raise _Untranslatable(f"there is no translation of its {element.get('notation', element.tag)}.")


def _arguments(elements: Element | Sequence[Element]) -> str:
    return ", ".join(_row([element]) for element in elements)


def _symbols(element: Element) -> str:
    return (element.text or "").translate(_INVISIBLE)


def _escaped(symbols: str) -> str:
    if len(symbols) > 1:
        return f"op({string(symbols)})" if symbols.isalpha() else f'class("relation", {string(symbols)})'
    return symbols if symbols.isalnum() else rf"\{symbols}"


def _name(element: Element) -> str:
    name = _symbols(element)
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", name):
        return name
    if len(name) != 1:
        return string(name)
    if not name.isalnum():
        return f'class("{"punctuation" if name == ":" else "normal"}", {_escaped(name)})'
    return f"upright({name})" if element.get("mathvariant") == "normal" else name


def _grows(element: Element) -> bool:
    """A delimiter of \\left or \\right, which may be an invisible one."""
    is_delimiter = element.text in OPENING | CLOSING | set("|‖\u2063")
    return element.tag == "mo" and is_delimiter and element.get("stretchy") != "false" and not element.get("minsize")


def _space(element: Element, side: str) -> str:
    return f"#h({width})" if (width := element.get(side, "0")) != "0" else ""


def _operator(element: Element) -> str:
    if not (sign := _symbols(element)):
        return _space(element, "lspace")
    written = f"lr({_escaped(sign)}, size: #{size})" if (size := element.get("minsize")) else _escaped(sign)
    if sign in _LARGE | OPENING | CLOSING:
        return written
    if kind := _CLASSES.get(element.get("form", "")):
        return f'class("{kind}", {written})'
    is_tight = element.get("rspace") == "0" and (sign == "," or element.get("lspace") == "0")
    return f'class("normal", {written})' if is_tight or sign == "/" else written


def _scripted(element: Element) -> str:
    base, sides = _row(element[:1]), _SCRIPTS[element.tag]
    stacked = element.tag.startswith(("munder", "mover"))
    if stacked and element[1].text in _SPANNING:
        return f"{'under' if sides == 'b' else 'over'}{_SPANNING[element[1].text]}({base})"
    if element.get("accent") == "true":
        return f"accent({base}, {_escaped(_symbols(element[1]))})"
    # The limits of a sum go beside it in a line of text, and Typst sees to that.
    movable = stacked and element[0].text in _LARGE and element[0].get("movablelimits") != "false"
    if not movable and (stacked or element[0].tag == "mo"):
        base = f"{'limits' if stacked else 'scripts'}({base})"
    scripts = (f"{side}: {_row([script])}" for side, script in zip(sides, element[1:], strict=True))
    return f"attach({base}, {', '.join(scripts)})"


def _table(table: Element) -> str:
    styles = [cell.get("style", "") for cell in table.iter() if cell.tag in ("mtr", "mtd")]
    if any("border" in style for style in styles):
        raise _Untranslatable("there is no translation of the lines in its array.")
    if not any("text-align" in style for style in styles):
        return f"mat(delim: #none, column-gap: #0.9em, {'; '.join(', '.join(map(_row, row)) for row in table)})"
    size = "display" if table.get("displaystyle") == "true" else "inline"
    rows = ("".join(_aligned(row, size)) for row in table)
    return f"mat(delim: #none, row-gap: #0.55em, {'; '.join(rows)})"


def _aligned(row: Element, size: str) -> Iterator[str]:
    """Typst's columns are flush right and flush left by turns, so each cell takes a pair and leaves one empty."""
    for place, cell in enumerate(row):
        style = cell.get("style", "")
        gap = "#h(1em)" if place and "padding-left: 0;" not in style else ""
        content = f"{size}({_row(cell)})" if len(cell) else ""
        yield f"{gap}{content}& &" if "text-align: right" in style else f"{gap}&{content}&"
