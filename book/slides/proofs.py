"""A proof in steps, under its claim."""

import re
from collections.abc import Iterator, Sequence

from bdt_course.errors import CourseError
from bdt_course.text.passages import Passage
from bdt_course.text.places import mentions
from book.slides.breaks import if_it_fits, slidefuls
from book.slides.heights import CLAIM, ROOM, STEP, height
from book.slides.pieces import DISPLAY, LABEL, Piece, pieces

_OPENING = re.compile(r"\*\*(?P<name>(?:\w+ )?[Pp]roof)(?P<of>.*?)(?: \((?P<idea>.*?)\))?\.\*\*\s*")
# In characters. "Fix $x$." is not worth a click.
_SHORTEST_STEP = 45
# A formula is still being talked about for this many steps, unless one opens a new part of the proof.
_STEPS_IN_MIND = 4
_TURNS_TO = re.compile(rf"(?:For the|Finally|It remains)\b|(?!\*+Step){LABEL.pattern}")


def proved(proof: Passage, stated: Sequence[Passage]) -> tuple[Passage, str]:
    """The statement that its label names, or else the last one, and a title for its slides."""
    label = _OPENING.match(proof.text)
    named = [mention.place for mention in mentions(label["of"])] if label else []
    claims = [statement for statement in stated if not named or statement.place in named]
    if not (label and claims):
        raise CourseError(f"The slides cannot tell what this proves: {proof.text[:80]}")
    return claims[-1], " · ".join(filter(None, [f"{label['name']} of {claims[-1].place}", label["idea"]]))


def claim(statement: Passage) -> list[Piece]:
    """As one paragraph, with its formulas and lists run in, to leave room for the proof."""
    text = DISPLAY.sub(lambda found: f"${found[1].strip()}$".replace(r"\frac", r"\dfrac"), statement.text)
    text = re.sub(r"(?m)^(\d+)\. ", r"**(\1)** ", re.sub(r"(?m)^- ", "", text))
    text = " ".join(text.replace(r"\qquad", r"\quad").split())
    # A part's letter must not end a line.
    return [Piece("sentence", text.replace(")** ", ")**\N{NO-BREAK SPACE}"), statement=statement)]


def boards(proof: Passage, statement: Passage) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """For each slide, the formula that it carries over from the one before, if any, and its steps."""
    steps, room = _steps(_OPENING.sub("", proof.text, count=1)), ROOM - height(claim(statement), CLAIM)

    def carried(start: int) -> list[Piece]:
        if _changes_subject(steps[start]):
            return []
        formulas: list[str] = []
        for step in steps[:start][-_STEPS_IN_MIND:]:
            opens_a_part = LABEL.match(step.text) or _changes_subject(step)
            formulas = ([] if opens_a_part else formulas) + DISPLAY.findall(step.text)
        last = [Piece("sentence", f"$${tex}$$") for tex in formulas[-1:]]
        return last * (height(last, CLAIM) <= room / 2)

    for held in slidefuls(steps, STEP, lambda start: room - height(carried(start), CLAIM)):
        yield if_it_fits(carried(steps.index(held[0])), room - height(held, STEP)), held


def _changes_subject(step: Piece) -> bool:
    """A label such as "Step 2" does not, since it usually starts from the formula that Step 1 reached."""
    return step.opens_paragraph and bool(_TURNS_TO.match(step.text))


def _steps(markdown: str) -> list[Piece]:
    steps: list[Piece] = []
    for piece in pieces(markdown):
        if steps and not piece.opens_paragraph and len(steps[-1].text) < _SHORTEST_STEP:
            steps[-1].text += f" {piece.text}"
        else:
            steps.append(piece)
    return steps
