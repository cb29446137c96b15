"""Which of the prose between a chapter's statements goes on the slides. The rest is left to the speaker."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from bdt_course.errors import CourseError
from book.slides.pieces import POINTS_BACK, Piece

_DISPLAY_OR_TERM = re.compile(r"\$\$|\*\*")
_SETS_UP = re.compile(r"(?:Now )?(?:Let(?! us)|Suppose|Take|Write|We write|Recall)\b", re.IGNORECASE)
_RUN = " ... "


def choose(prose: Sequence[Piece]) -> None:
    """All but plain sentences. Of those, the ones that define a term or hold a formula, and what they lean on."""
    for piece in prose:
        piece.shown = piece.kind != "sentence" or bool(_DISPLAY_OR_TERM.search(piece.text))
    needed = False
    for later, piece in pairwise(reversed(prose)):
        if later.kind != "sentence":
            piece.shown = needed = True
        elif later.opens_paragraph:
            needed = False
        else:
            needed |= "$$" in later.text
            is_pointed_at = later.shown and POINTS_BACK.match(later.text)
            piece.shown |= bool(is_pointed_at or (needed and _SETS_UP.match(piece.text)))


def steer(own: Sequence[Piece], marks: Mapping[str, Sequence[str]]) -> None:
    """A cell's marks name its pieces by their first words. "First words ... Other words" names a run of them."""
    for verb, names in marks.items():
        if verb not in ("show", "hide", "apart") or isinstance(names, str):
            raise CourseError(
                f'The slides cannot use {verb}: {names}. Give "preview", or a list to "show", "hide" or set "apart".'
            )
        for name in names:
            first, _, last = name.partition(_RUN)
            start = _place(own, first)
            for piece in own[start : start + 1 + (_place(own[start:], last) if last else 0)]:
                if verb == "apart":
                    piece.apart = own[start]
                else:
                    piece.shown = verb == "show"


def _place(own: Sequence[Piece], words: str) -> int:
    places = [place for place, piece in enumerate(own) if _name(piece).startswith(words)]
    if len(places) != 1:
        raise CourseError(
            f'A cell\'s metadata marks "{words}" for the slides, and {len(places)} of its sentences start so. '
            "Give the first words of exactly one."
        )
    return places[0]


def _name(piece: Piece) -> str:
    """What a cell prints may differ in its digits from one machine to another."""
    return "output" if piece.kind == "output" else piece.text.replace("*", "")
