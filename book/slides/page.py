"""A deck as a page of the site. static/slides.css lays it out, and static/slides.js presents it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import nbformat
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bdt_course.errors import CourseError
from book.chapters import BuiltChapter
from book.conf import project
from book.paths import SHEETS
from book.slides import markup
from book.slides.deck import Slide, deck
from book.slides.lecture import LENGTH, lecture, minutes
from book.slides.pieces import Piece, paragraphs
from book.slides.proofs import claim


def chapter_deck(chapter: BuiltChapter) -> list[Slide]:
    sheet = SHEETS / f"{chapter.id}.md"
    cells = nbformat.read(chapter.executed, as_version=4).cells
    try:
        return deck(cells, sheet.read_text(encoding="utf-8") if sheet.is_file() else "")
    except CourseError as error:
        raise CourseError(f"{chapter.id}: {error}") from None


def write_deck(site: Path, chapter_id: str, slides: Sequence[Slide]) -> None:
    loader = FileSystemLoader(Path(__file__).parent)
    template = Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template("deck.html")
    chosen = lecture(slides)
    page = template.render(
        book=project,
        slides=slides,
        contents=list(_contents(slides)),
        length=LENGTH,
        due={slide: round(minutes(chosen[:place])) for place, slide in enumerate(chosen)},
        markup=markup,
        claim=claim,
        script=_script,
    )
    (site / "slides").mkdir(exist_ok=True)
    (site / "slides" / f"{chapter_id}.html").write_text(page, encoding="utf-8")


def _contents(slides: Sequence[Slide]) -> Iterator[tuple[int, str, bool]]:
    """The number and title of the slide that opens each section, and of each statement, which is under a section."""
    for number, (before, slide) in enumerate(zip([None, *slides], slides, strict=False), 1):
        heading = slide.section.heading
        if not before or slide.section is not before.section:
            section = heading.place.number if heading.place and heading.place.kind == "Section" else ""
            yield number, slide.title if slide.layout == "problem" else f"{section} {heading.title}", False
        if slide.layout == "text" and slide.statement and not (before and before.statement is slide.statement):
            yield number, slide.title, True


def _script(slide: Slide) -> list[Piece]:
    """The notes as running text, with the sentences that are on the slide marked."""
    return paragraphs(
        replace(piece, text=_marked(piece.text)) if piece in slide.pieces and piece.kind == "sentence" else piece
        for piece in slide.notes
    )


def _marked(sentence: str) -> str:
    return "\n\n".join(block if "$$" in block else f"<mark>{block}</mark>" for block in sentence.split("\n\n"))
