"""Pieces of a chapter as HTML, with a link wherever they mention a place in the book."""

import html
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from bdt_course.materials import chapter_ids
from bdt_course.text.places import Place, mentions
from book.mathematics import markdown_html
from book.paths import ROOT
from book.slides.pieces import Piece


def address(place: Place) -> str:
    folder = "problems" if place.kind == "Problem" else "chapters"
    return f"../{folder}/{_chapter_ids()[place.chapter]}.html#{place.anchor}"


def inline(markdown: str) -> str:
    return markdown_html(markdown).strip().removeprefix("<p>").removesuffix("</p>")


def blocks(pieces: Iterable[Piece]) -> str:
    """A statement's pieces share a box, and neighbouring items a list."""
    markup = ""
    for statement, own in groupby(pieces, lambda piece: piece.statement):
        inside = ""
        for is_list, group in groupby(own, lambda piece: piece.kind == "item"):
            run = list(group)
            inside += _list(run) if is_list else "".join(map(_block, run))
        kind = statement.place.kind.lower() if statement and statement.place else ""
        markup += f'<div class="statement {kind}">{inside}</div>' if statement else inside
    return markup


def _list(items: Iterable[Piece]) -> str:
    return _linked("\n".join(item.text for item in items))


def _block(piece: Piece) -> str:
    match piece.kind:
        case "picture":
            return piece.text
        case "output":
            return f"<pre>{html.escape(piece.text)}</pre>"
        case "quotation":
            return f"<blockquote>{_linked(piece.text)}</blockquote>"
        case _:
            return f'<div class="{"asks" if piece.text.endswith("?") else piece.kind}">{_linked(piece.text)}</div>'


def _linked(markdown: str) -> str:
    """The book opens in a tab of its own, so that the lecture keeps its place."""
    for mention in reversed(list(mentions(markdown))):
        link = f'<a href="{address(mention.place)}" target="book">{markdown[mention.start : mention.end]}</a>'
        markdown = markdown[: mention.start] + link + markdown[mention.end :]
    return markdown_html(markdown)


@cache
def _chapter_ids() -> dict[int, str]:
    return {int(chapter_id[:2]): chapter_id for chapter_id in chapter_ids(ROOT)}
