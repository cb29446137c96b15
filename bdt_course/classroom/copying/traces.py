"""The small pieces by which two answers are compared. Each is a hash, with the place to mark for it."""

import ast
import keyword
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate
from typing import Any

from bdt_course.classroom.copying.steps import steps_in
from bdt_course.grading.names import parse

LONGEST = 20_000

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"\d+(?:[.,]\d+)?|[\u3040-\u9fff]|\\?[^\W\d_\u3040-\u9fff]+|<=|>=|->|[-+/^|=<>≤≥→−]")
_SPELLINGS = {
    "<=": r"\le \leq \leqslant ≤",
    ">=": r"\ge \geq \geqslant ≥",
    "->": r"\to \rightarrow →",
    "<": r"\lt",
    ">": r"\gt",
    "|": r"\lvert \rvert \vert \mid",
    "-": "−",
    "/": r"\frac \dfrac \tfrac",
    "": r"\left \right \big \bigl \bigr \cdot \times \quad \qquad \text \mathrm \mathbb \operatorname",
}
_SPELT = {other: plain for plain, others in _SPELLINGS.items() for other in others.split()} | {
    slash + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθκλμνξπρστφχψω"
    for slash in ("", "\\", "\\var")
}
_PARTS = 8
_TOKEN = re.compile(
    r"""(?P<remark>\#.*|\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?''')|(?P<literal>"[^"\n]*"|'[^'\n]*'|\d[\d.]*)"""
    r"|(?P<name>\w+)|\S"
)
_KEYWORDS = frozenset(keyword.kwlist)

Trace = tuple[int, int, int]


class Aspect(Enum):
    """Each is seen through other disguises."""

    STEPS = "the steps of the code"
    FORM = "how the code is written"
    NAMES = "names"
    REMARKS = "comments"
    MISTAKE = "the wrong results"
    PHRASES = "phrases"
    WORDS = "the choice of words"
    ORDER = "the order of the argument"
    FORMULAS = "formulas and numbers"


@dataclass(frozen=True)
class Text:
    """Without ``literals``, numbers and strings say nothing: all who were given one variant should have the same."""

    source: str
    is_code: bool
    literals: bool = True

    @classmethod
    def of(cls, source: str, is_code: bool, literals: bool = True) -> "Text":
        return cls(re.sub(r"\r\n?", "\n", source[:LONGEST]), is_code, literals)

    def traces(self) -> dict[Aspect, list[Trace]]:
        return _code(self.source, self.literals) if self.is_code else _prose(self.source)


def _prose(source: str) -> dict[Aspect, list[Trace]]:
    words = _words(source, 0, len(source))
    # Rewording changes small words and endings. It leaves the other words near each other, and about as far along.
    stems = [(hash(text[:4]), start, end) for text, start, end in words if _is_telling(text)]
    codes = [stem[0] for stem in stems]
    near = [(hash((a + b,)), 0, 0) for gap in range(1, 11) for a, b in zip(codes, codes[gap:], strict=False)]
    # The parts are cut in two ways, so that a word beside a cut is not lost.
    along = [
        (hash((code, shift, int(_PARTS * place / len(stems) + shift))), start, end)
        for place, (code, start, end) in enumerate(stems)
        for shift in (0, 0.5)
    ]
    formulas = _formulas(words)
    return {Aspect.PHRASES: _runs(words, 3), Aspect.WORDS: near, Aspect.ORDER: along, Aspect.FORMULAS: formulas}


def _is_telling(word: str) -> bool:
    return word.isalpha() and (len(word) > 2 or word >= "\u3040")


def _formulas(words: list[tuple[str, int, int]]) -> list[Trace]:
    """The signs and numbers in turn, whatever the letters are and whatever is said between them."""
    signs = [
        ("x" if text.isalpha() else text, start, end)
        for text, start, end in words
        if not text.isalpha() or (len(text) == 1 and text != "a" and not _is_telling(text))
    ]
    return [(run[0], *middle[1:]) for run, middle in zip(_runs(signs, 8), signs[4:], strict=False)]


def _words(text: str, start: int, end: int) -> list[tuple[str, int, int]]:
    """A sign or a Greek letter is one word, in TeX or out of it."""
    found = ((word[0].casefold(), word.span()) for word in _WORD.finditer(text, start, end))
    return [(plain, *span) for word, span in found if (plain := _SPELT.get(word, word.lstrip("\\")))]


def _runs(tokens: Sequence[tuple[str, int, int]], length: int) -> list[Trace]:
    texts = [token[0] for token in tokens]
    runs = zip(*(texts[shift:] for shift in range(length)), strict=False)
    return [
        (hash(run), first[1], last[2]) for run, first, last in zip(runs, tokens, tokens[length - 1 :], strict=False)
    ]


def _code(source: str, literals: bool) -> dict[Aspect, list[Trace]]:
    form, names, remarks, before = [], [], [], ""
    for token in _TOKEN.finditer(source):
        text, kind, (start, end) = token[0], token.lastgroup, token.span()
        if kind == "remark":
            remarks += _runs(_words(source, start, end), 3)
            continue
        if kind == "name" and text not in _KEYWORDS and before != "." and source[end : end + 1] != "(":
            names.append((hash(text), start, end))
            text = "name"
        elif kind == "literal" and not literals:
            text = "literal"
        form.append((before := text, start, end))
    steps = _steps(source, literals)
    return {Aspect.STEPS: steps, Aspect.FORM: _runs(form, 5), Aspect.NAMES: names, Aspect.REMARKS: remarks}


def _steps(source: str, literals: bool) -> list[Trace]:
    tree: ast.Module | None = parse(source)
    if tree is None:
        return []
    found: list[tuple[int, Any]] = steps_in(tree, literals)
    lines = ["", *source.split("\n")]
    starts = list(accumulate((len(line) + 1 for line in lines), initial=-1))

    def place(line: int, column: int) -> int:
        # The parser counts bytes.
        if not lines[line].isascii():
            column = len(lines[line].encode()[:column].decode(errors="ignore"))
        return starts[line] + column

    return [(code, place(n.lineno, n.col_offset), place(n.end_lineno, n.end_col_offset)) for code, n in found]
