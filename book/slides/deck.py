"""A chapter's slides: what each holds, and what the speaker says over it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, groupby, pairwise, takewhile
from typing import Literal

from nbformat import NotebookNode

from bdt_course.errors import CourseError
from bdt_course.text.passages import EXPLORER_PROMPT, Passage, markdown_passages
from book.slides.breaks import if_it_fits, slidefuls, type_size
from book.slides.heights import CAPTION, CLAIM, ROOM, ROOM_ABOVE_CONTROLS, STEP, TEXT, height
from book.slides.pieces import Piece, paragraphs, pieces
from book.slides.proofs import boards, claim, proved
from book.slides.sections import Explorer, Section, sections, unfolded

Layout = Literal["title", "text", "proof", "question", "explorer", "answer", "problem"]

_PREDICT = EXPLORER_PROMPT.strip("*.")


@dataclass(eq=False)
class Slide:
    """``statement`` is the one that it states or proves. What is ``carried`` is a reminder from an earlier slide."""

    layout: Layout
    title: str
    section: Section
    pieces: list[Piece] = field(default_factory=list)
    notes: list[Piece] = field(default_factory=list)
    statement: Passage | None = None
    carried: list[Piece] = field(default_factory=list)

    @property
    def type_size(self) -> int:
        """In pixels."""
        if self.layout == "explorer":
            return CLAIM
        least = {"proof": STEP, "problem": CAPTION}.get(self.layout, TEXT)
        above = claim(self.statement) if self.layout == "proof" and self.statement else []
        return type_size(self.pieces, least, ROOM - height(above + self.carried, CLAIM))


def deck(cells: Sequence[NotebookNode], sheet: str = "") -> list[Slide]:
    """Of an executed chapter. The first problem of its sheet comes before the summary."""
    opening, *body, summary = sections(cells)
    slides = [Slide("title", opening.heading.title, opening), *_opening(opening)]
    for section in body:
        slides += _section(section, slides)
    return [*slides, *_problem(sheet), *_section(summary, slides)]


def _opening(opening: Section) -> Iterator[Slide]:
    """The aims are the opening's list, and the line above them is their title."""
    prose = [part for part in opening.parts if isinstance(part, Piece)]
    aims = next((place for place, piece in enumerate(prose) if piece.kind == "item"), None)
    if not aims:
        raise CourseError("The slides need the chapter's aims: a line and then a list, in its first cell.")
    for slide in _flow(prose[: aims - 1], "The question", opening)[1]:
        yield replace(slide, layout="question")
    yield from _flow(prose[aims:], prose[aims - 1].text, opening)[1]


def _section(section: Section, earlier: list[Slide]) -> list[Slide]:
    slides: list[Slide] = []
    first_words: list[Piece] = []
    asked: list[Piece] = []
    for flows, parts in groupby(section.parts, lambda part: isinstance(part, Piece)):
        run = list(parts)
        if flows:
            before, more = _flow([part for part in run if isinstance(part, Piece)], section.heading.title, section)
            (slides[-1].notes if slides else first_words).extend(before)
            slides += more
            continue
        for part in run:
            match part:
                case Explorer():
                    slides.append(_exploration(part.picture, asked, section))
                case Passage(role="proof"):
                    slides += _proof(part, section, earlier + slides)
                case Passage(role="prompt"):
                    asked = pieces(part.text.removeprefix(EXPLORER_PROMPT))
                    slides += (Slide("question", _PREDICT, section, shown) for shown in slidefuls(asked))
                case Passage():
                    # The speaker needs the answer while the explorer is still on the screen.
                    slides[-1].notes += unfolded(part)
                    slides += _answer(part, asked, section)
    if slides:
        slides[0].notes[:0] = first_words
    else:
        earlier[-1].notes += first_words
    return slides


def _flow(run: list[Piece], title: str, section: Section) -> tuple[list[Piece], list[Slide]]:
    """What is said before the first slide, and the slides. Each one's notes run on until the next appears."""
    held = slidefuls(run)
    starts = [*(_start_of_notes(run, run.index(shown[0])) for shown in held), len(run)]
    slides = []
    for shown, (start, end) in zip(held, pairwise(starts), strict=True):
        statement = next((piece.statement for piece in shown if piece.statement), None)
        notes = [piece for piece in run[start:end] if not piece.statement and piece.kind != "picture"]
        slides.append(Slide("text", _label(statement) if statement else title, section, shown, notes, statement))
    return run[: starts[0]], slides


def _start_of_notes(run: list[Piece], place: int) -> int:
    while place and not run[place].opens_paragraph and not run[place - 1].shown:
        place -= 1
    return place


def _label(passage: Passage) -> str:
    return " · ".join(filter(None, [str(passage.place), passage.title[:1].upper() + passage.title[1:]]))


def _proof(proof: Passage, section: Section, earlier: list[Slide]) -> Iterator[Slide]:
    statement, title = proved(proof, [slide.statement for slide in earlier if slide.statement])
    for carried, steps in boards(proof, statement):
        yield Slide("proof", title, section, steps, statement=statement, carried=carried)


def _exploration(explorer: Piece, asked: list[Piece], section: Section) -> Slide:
    reminder = if_it_fits(_questions(asked), ROOM_ABOVE_CONTROLS - height([explorer], 0))
    return Slide("explorer", "Explore", section, [explorer], list(asked), carried=reminder)


def _answer(answer: Passage, asked: list[Piece], section: Section) -> Iterator[Slide]:
    for shown in slidefuls(pieces(answer.text)):
        reminder = if_it_fits(_questions(asked), ROOM - height(shown, TEXT))
        yield Slide("answer", answer.title, section, shown, carried=reminder)


def _questions(asked: list[Piece]) -> list[Piece]:
    questions = " ".join(piece.text for piece in asked if piece.text.endswith("?"))
    return [Piece("sentence", questions)] * bool(questions)


def _problem(sheet: str) -> Iterator[Slide]:
    """In small type and whole paragraphs, because the room needs all of it in sight. The solution is in the notes."""
    found = dropwhile(lambda passage: passage.level != 2, markdown_passages(sheet))
    if heading := next(found, None):
        own = list(takewhile(lambda passage: passage.role != "heading", found))
        asked = [piece for passage in own if passage.role == "prose" for piece in paragraphs(pieces(passage.text))]
        notes = [piece for passage in own if passage.role == "folded" for piece in unfolded(passage)]
        section = Section(heading, core=False)
        held = slidefuls(asked, CAPTION)
        for shown in held:
            yield Slide("problem", _label(heading), section, shown, notes * (shown is held[-1]))
