"""A chapter's Markdown, cut into the pieces that a slide holds whole: sentences, items of lists, and tables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from bdt_course.text.passages import Passage

Kind = Literal["sentence", "item", "table", "quotation", "output", "picture"]

DISPLAY = re.compile(r"\$\$(.*?)\$\$", re.DOTALL)
# Such as "*Step 1.*", which means nothing without what follows it.
LABEL = re.compile(r"(\*+)[^*]{,70}[.?]\1")
POINTS_BACK = re.compile(r"(?:This|That|These|It|Its|They|Their|Such|Then|Hence|Each of these)\b")
_ITEM = re.compile(r"^(?=(?:-|\d+\.) )", re.MULTILINE)
_VERBATIM = re.compile(r"\$\$.*?\$\$|\$.*?\$|`.*?`", re.DOTALL)
_ENCLOSED = re.compile(r"\*\*.*?\*\*|\*.*?\*|\(.*?\)|\".*?\"", re.DOTALL)
_FULL_STOP = re.compile(r"[.?!][)\"*]*(\s+)(?![a-z])")
_AFTERTHOUGHT = re.compile(r"\$\\blacksquare\$|\(.{,40}\.\)")


@dataclass(eq=False)
class Piece:
    """``text`` is Markdown, but a picture's is HTML. What is not ``shown`` is for the speaker's notes alone.

    ``apart`` is the first piece of its run, if that run is to share a slide with nothing else.
    """

    kind: Kind
    text: str
    opens_paragraph: bool = True
    shown: bool = True
    statement: Passage | None = None
    inches_high: float = 0
    apart: "Piece | None" = None


def pieces(markdown: str) -> list[Piece]:
    """A displayed formula stays in the sentence that it is part of."""
    found: list[Piece] = []
    for block in re.split(r"\n\s*\n", markdown.strip()):
        if block.startswith("|"):
            found.append(Piece("table", block))
        elif block.startswith(">"):
            paragraphs = re.sub(r"(?m)^> ?", "", block).split("\n\n")
            found += [Piece("quotation", paragraph) for paragraph in paragraphs]
        elif _ITEM.match(block):
            found += [Piece("item", item.strip()) for item in _ITEM.split(block)[1:]]
        else:
            first, *rest = [block] if block.startswith("$$") else _sentences(block)
            if found and found[-1].kind == "sentence" and _continues(found[-1].text, first):
                found[-1].text += f"\n\n{first}"
            elif first:
                found.append(Piece("sentence", first))
            found += [Piece("sentence", sentence, opens_paragraph=False) for sentence in rest]
    return found


def paragraphs(run: Iterable[Piece]) -> list[Piece]:
    """With each paragraph's sentences put together again."""
    joined: list[Piece] = []
    for piece in run:
        if joined and not piece.opens_paragraph:
            joined[-1].text += f" {piece.text}"
        else:
            joined.append(Piece(piece.kind, piece.text))
    return joined


def _continues(sentence: str, block: str) -> bool:
    return block.startswith("$$") or (sentence.endswith("$$") and block[:1].islower())


def _sentences(paragraph: str) -> list[str]:
    found: list[str] = []
    for sentence in _cut_at_full_stops(paragraph):
        if found and (LABEL.fullmatch(found[-1]) or _AFTERTHOUGHT.fullmatch(sentence)):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def _cut_at_full_stops(paragraph: str) -> Iterator[str]:
    plain = _VERBATIM.sub(lambda found: "X" * len(found[0]), paragraph)
    enclosed = [range(*found.span()) for found in _ENCLOSED.finditer(plain)]
    start = 0
    for stop in _FULL_STOP.finditer(plain):
        if not any(stop.start(1) in span for span in enclosed):
            yield paragraph[start : stop.start(1)]
            start = stop.end()
    yield paragraph[start:]
