"""Where one slide ends and the next begins. Nothing is made smaller to fit."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from book.slides.heights import CAPTION, CLAIM, LARGEST, ROOM, TEXT, height, keeps_its_lines
from book.slides.pieces import LABEL, POINTS_BACK, Piece

_COMFORTABLY_FULL, _MOST_PIECES = 0.92, 6


def slidefuls(
    run: Sequence[Piece], size: int = TEXT, room: Callable[[int], float] = lambda start: ROOM
) -> list[list[Piece]]:
    """The pieces that are shown, shared out at the least cost. ``room`` is told where in them a slide starts."""
    places = [place for place, piece in enumerate(run) if piece.shown]
    shown = [run[place] for place in places]
    harms = [0, *(_harm(run[before : after + 1]) for before, after in pairwise(places))]
    best: list[tuple[float, list[list[Piece]]]] = [(0, [])]
    for end in range(1, len(shown) + 1):
        options = [
            (cost + harms[start] + _cost(shown[start:end], size, room(start)), [*slides, shown[start:end]])
            for start, (cost, slides) in enumerate(best)
        ]
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _cost(held: Sequence[Piece], size: int, room: float) -> float:
    """A slide counts 1, and more if it is bare, or a wall of sentences, or has much beside its statement."""
    filled = height(held, CAPTION if _has_picture(held) else size) / max(1, room)
    mixed = len({piece.statement for piece in held} - {None}) > 1 or len({piece.apart for piece in held}) > 1
    if mixed or (len(held) > 1 and filled > 1):
        return math.inf
    prose = [piece for piece in held if not piece.statement]
    beside_statement = height(prose, TEXT) / ROOM if len(prose) < len(held) else 0
    return 1 + 1.5 * (1 - min(1, filled)) ** 2 + 0.7 * max(0, len(prose) - _MOST_PIECES) + 3 * beside_statement


def _harm(stretch: Sequence[Piece]) -> float:
    """Of a break between its first piece and its last. Any between them are only spoken."""
    before, after = stretch[0], stretch[-1]
    if after.statement:
        return 5 if after.statement is before.statement else -0.5
    if after.kind == "picture":
        return 0
    if after.kind != "sentence":
        return 2 if before.kind == "sentence" or before.kind == after.kind != "item" else 0.1
    if LABEL.match(after.text):
        return -0.7
    if not any(piece.opens_paragraph for piece in stretch[1:]):
        return 2 if POINTS_BACK.match(after.text) else 1.2
    comments_on_it = len(stretch) == 2 and (before.kind != "sentence" or before.text.endswith("$$"))
    return 0.4 if comments_on_it else -0.2


def type_size(held: Sequence[Piece], least: int, room: float) -> int:
    """A slide with room to spare has larger type. Beside a picture, that room is the picture's."""
    if _has_picture(held):
        return CAPTION
    for size in range(LARGEST, least, -2):
        if height(held, size) <= _COMFORTABLY_FULL * room and all(keeps_its_lines(piece, size) for piece in held):
            return size
    return least


def if_it_fits(reminder: list[Piece], room: float) -> list[Piece]:
    return reminder if height(reminder, CLAIM) <= room else []


def in_parts(piece: Piece) -> Iterator[Piece]:
    """A table that is too long for a slide is halved, and both halves have its heading."""
    if piece.kind != "table" or height([piece], TEXT) <= ROOM or piece.text.count("\n") < 3:
        yield piece
        return
    header, rule, *rows = piece.text.splitlines()
    for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
        yield from in_parts(replace(piece, text="\n".join([header, rule, *half])))


def _has_picture(held: Sequence[Piece]) -> bool:
    return any(piece.kind == "picture" for piece in held)
