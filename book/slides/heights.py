"""How much of a slide a piece takes, in pixels of static/slides.css.

These are estimates, so that a slide has one number in every browser. A test in a browser holds them to the truth.
"""

import math
import re
from collections.abc import Sequence
from functools import cache

from book.slides.pieces import DISPLAY, Piece

WIDTH, ROOM, ROOM_ABOVE_CONTROLS = 1168, 588, 610
LARGEST, TEXT, STEP, CAPTION, CLAIM = 36, 30, 28, 26, 24
_BOX_PADDING, _TABLE, _OUTPUT = 28, 0.9, 0.8
# At this many pixels to the inch, a label of 9 points is 17.5 pixels high.
_INCH = 140
_LINE, _GAP, _ROW = 1.3, 0.5, 1.6
_LETTER, _SYMBOL, _MONOSPACE, _AROUND_OPERATOR, _INDENT = 0.435, 0.51, 0.6, 0.75, 1.6

_WORD = re.compile(r"(?:\$.*?\$|[^\s$])+", re.DOTALL)
_ARGUMENT = r"(\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\\[A-Za-z]+|\w)"
_OPERATOR = re.compile(r"[=<>+-]|\\(?:le|ge|ne|in|to|mid|approx|cdot|sim|succeq|succ|times|pm|sum|int|prod)(?![a-z])")
_INVISIBLE = re.compile(r"\\(?:[bB]ig+[lr]?|left|right|text|operatorname|math[a-z]+|hat|bar|underbrace)|\\\w+\{\w+ed\}")
# What a formula that holds one of these adds to a line of text.
_STRETCH = {"": 0.1, r"\tfrac": 0.25, r"\dfrac": 1.1}
# The height of a displayed line that holds one of these, tallest first.
_TALL = {
    r"\\underbrace.*\\int": 4.6,
    r"\\frac.*\\sqrt|\\sqrt\{\\frac": 3.9,
    r"\\frac.*\\sum_|\\sum_.*\\frac|\\sum_\S*\^|\\left": 3.4,
    r"\\underbrace": 3.1,
    r"\\(?:sum|prod|frac|i+nt|Big|begin\{pmatrix)": 2.9,
    r"\\(?:min|max)_|argm|tfrac": 2.2,
    "": 1.6,
}


def height(held: Sequence[Piece], size: int) -> float:
    return sum(_height(piece, size) for piece in held) + _BOX_PADDING * any(piece.statement for piece in held)


def keeps_its_lines(piece: Piece, size: int) -> bool:
    """Whether its displayed formulas, table or output are narrow enough not to wrap."""
    ems = WIDTH / size - _INDENT
    if piece.kind == "table":
        return sum(_columns(piece.text)) < ems / _TABLE
    if piece.kind == "output":
        return max(map(len, piece.text.splitlines())) * _MONOSPACE < ems / _OUTPUT
    rows = [row for tex in DISPLAY.findall(piece.text) for row in _rows(tex)]
    return all(_formula_width(row) < ems - _INDENT for row in rows)


@cache
def _height(piece: Piece, size: int) -> float:
    """With the gap that follows it."""
    if piece.kind == "picture":
        return min(ROOM, piece.inches_high * _INCH + _GAP * size)
    if piece.kind == "output":
        return (len(piece.text.splitlines()) * _LINE + 1) * max(CLAIM, _OUTPUT * size) + _GAP * size
    if piece.kind == "table":
        return _table(piece.text, WIDTH / max(CLAIM, _TABLE * size)) * max(CLAIM, _TABLE * size) + _GAP * size
    indent = _INDENT * (piece.kind != "sentence") + _INDENT * bool(piece.statement)
    ems = WIDTH / size - indent
    parts = DISPLAY.split(piece.text)
    return size * (sum(_text(part, ems) for part in parts[::2]) + sum(_display(tex, ems) for tex in parts[1::2]) + _GAP)


def _text(markdown: str, ems: float) -> float:
    lines, used = 0, math.inf
    for width in map(_width, _WORD.findall(markdown)):
        lines, used = (lines + 1, width) if used + width > ems else (lines, used + width)
    formulas = markdown.split("$")[1::2]
    stretched = {more: sum(cause in tex for tex in formulas) for cause, more in _STRETCH.items()}
    return lines * _LINE + sum(more * min(lines, count) for more, count in stretched.items())


def _width(markdown: str) -> float:
    """With the space that follows it."""
    parts = markdown.split("$")
    return (len("".join(parts[::2]).replace("*", "")) + 0.7) * _LETTER + sum(map(_formula_width, parts[1::2]))


def _formula_width(tex: str) -> float:
    tex = re.sub(rf"\\[td]?frac{_ARGUMENT}{_ARGUMENT}", lambda found: max(found.groups(), key=_formula_width), tex)
    scripts = sum(len(_symbols(script)) for script in re.findall(rf"[_^]{_ARGUMENT}", tex))
    tex = re.sub(rf"[_^]{_ARGUMENT}", "", tex)
    spaces = len(_OPERATOR.findall(tex)) * _AROUND_OPERATOR + tex.count("quad") + tex.count("qquad")
    return (len(_symbols(tex)) + 0.6 * scripts) * _SYMBOL + spaces


def _symbols(tex: str) -> str:
    named = re.sub(r"\\(log|min|max|exp|det|sin)", r"\1", _INVISIBLE.sub("", tex))
    return re.sub(r"\\\W|[\s{}&*]", "", re.sub(r"\\[A-Za-z]+", "x", named))


def _display(tex: str, ems: float) -> float:
    if len(rows := _rows(tex)) > 1:
        return sum(_line_height(row) + 0.2 for row in rows) + _GAP
    return math.ceil(_formula_width(tex) / ems) * _line_height(tex) + _GAP


def _rows(tex: str) -> list[str]:
    return tex.split(r"\\") if "{cases}" in tex or "{aligned}" in tex else [tex]


def _line_height(tex: str) -> float:
    return next(ems for pattern, ems in _TALL.items() if re.search(pattern, tex, re.DOTALL))


def _table(markdown: str, ems: float) -> float:
    """Columns that are too wide share the slide in proportion, as a browser's do, and their cells wrap."""
    columns, rows = _columns(markdown), _cells(markdown)
    if (share := ems / sum(columns)) >= 1:
        return len(rows) * _ROW
    wrapped = [[_text(cell, share * column - 1) for cell, column in zip(row, columns, strict=True)] for row in rows]
    return sum(_ROW - _LINE + max(row) for row in wrapped)


def _columns(table: str) -> list[float]:
    return [1 + max(map(_width, column)) for column in zip(*_cells(table), strict=True)]


def _cells(table: str) -> list[list[str]]:
    header, _, *body = table.splitlines()
    return [[cell.strip() for cell in line.strip()[1:-1].split("|")] for line in (header, *body)]
