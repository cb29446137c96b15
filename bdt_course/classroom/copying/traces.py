"""The small pieces by which two answers are compared. Each is a hash, with the place to mark for it."""

import ast
import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate
from typing import Any

from bdt_course.classroom.copying.steps import steps_in
from bdt_course.grading.names import parse

LONGEST = 20_000

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"\d+(?:[.,/]\d+)?|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_TOKEN = re.compile(
    r"""(?P<remark>\#.*|\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?''')|(?P<literal>"[^"\n]*"|'[^'\n]*'|\d[\d.]*)"""
    r"|(?P<name>\w+)|\S"
)
_KEYWORDS = frozenset(keyword.kwlist)

Trace = tuple[int, int, int]


class Aspect(Enum):
    """Each is seen through other disguises. Only ``STEPS`` outlasts them all."""

    STEPS = "the steps of the code"
    FORM = "how the code is written"
    NAMES = "names"
    REMARKS = "comments"
    PHRASES = "phrases"
    WORDS = "the choice of words"
    NUMBERS = "numbers"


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
    # A worked example keeps its numbers when its sentences are rewritten.
    numbers = [word for word in words if word[0][0].isdigit()]
    in_turn = [(run[0], *first[1:]) for run, first in zip(_runs(numbers, 3), numbers, strict=False)]
    # Rewording changes small words, endings and order, and leaves the other words near each other.
    stems = [hash(text[:5]) for text, *_ in words if len(text) > 2 or text[0].isdigit() or text >= "\u3040"]
    near = [(hash((a + b,)), 0, 0) for gap in range(1, 5) for a, b in zip(stems, stems[gap:], strict=False)]
    return {Aspect.PHRASES: _runs(words, 3), Aspect.WORDS: near, Aspect.NUMBERS: in_turn}


def _words(text: str, start: int, end: int) -> list[tuple[str, int, int]]:
    return [(word[0].casefold(), *word.span()) for word in _WORD.finditer(text, start, end)]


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
