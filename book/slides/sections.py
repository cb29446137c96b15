"""An executed chapter as sections, each a sequence of things to put on slides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import groupby

from nbformat import NotebookNode

from bdt_course.errors import CourseError
from bdt_course.text.passages import SKIP_MARK, Passage, passages
from book.slides.breaks import in_parts
from book.slides.choice import choose, steer
from book.slides.pieces import Piece, paragraphs, pieces
from book.wording import without_jupyter

_ANSWER = "What you should see"
_BACK_MATTER = ("Further reading", "Where I stand")


@dataclass
class Explorer:
    picture: Piece


# Pieces flow together from slide to slide. A proof, a prompt, its explorer and its answer have slides of their own.
Part = Piece | Passage | Explorer


@dataclass
class Section:
    """A subsection has the place of its section. ``core`` is false where a first reading can skip it."""

    heading: Passage
    core: bool = True
    parts: list[Part] = field(default_factory=list)


def sections(cells: Sequence[NotebookNode]) -> list[Section]:
    """From the opening to the summary."""
    found: list[Section] = []
    for place, in_cell in groupby(passages(cells), lambda passage: passage.cells.start):
        own: list[Part] = []
        for passage in in_cell:
            if passage.role == "heading":
                within = found[-1] if passage.level > 2 else Section(passage)
                found.append(Section(replace(passage, place=within.heading.place), within.core))
            # What lies between the opening and the first section sets up the notebook.
            elif found and (len(found) > 1 or place == found[0].heading.cells.start):
                found[-1].core &= not (passage.role == "prose" and passage.marked_to_skip)
                parts = list(_parts(passage, cells[place]))
                if len(found) == 1:
                    _show_the_question(parts)
                found[-1].parts += parts
                own += parts
        marks = dict(cells[place].metadata.get("slides", {}))
        if marks.pop("preview", False):
            _preview(found[-1].parts, cells[place])
        steer([part for part in own if isinstance(part, Piece) and not part.statement], marks)
    return [section for section in found if section.heading.title not in _BACK_MATTER]


def unfolded(folded: Passage) -> list[Piece]:
    """For the notes."""
    return [replace(piece, shown=False) for piece in pieces(f"**{folded.title}.** {folded.text}")]


def _parts(passage: Passage, cell: NotebookNode) -> Iterator[Part]:
    match passage.role:
        case "prose":
            prose = [piece for piece in pieces(without_jupyter(passage.text)) if not piece.text.startswith(SKIP_MARK)]
            choose(prose)
            yield from (part for piece in prose for part in in_parts(piece))
        case "statement":
            yield from (replace(piece, statement=passage) for piece in paragraphs(pieces(passage.text)))
        case "code":
            yield from _outputs(cell)
        case "exercise":
            yield Piece("sentence", f"*{passage.place} belongs here.*", shown=False)
        case "folded" if passage.title != _ANSWER:
            yield from unfolded(passage)
        case _:
            yield passage


def _outputs(cell: NotebookNode) -> Iterator[Part]:
    """What is printed has words with it. A bare value means nothing without its code."""
    if printed := "".join(output.text for output in cell.outputs if output.output_type == "stream"):
        yield Piece("output", printed.rstrip(), shown=False)
    for output in cell.outputs:
        if figure := output.get("metadata", {}).get("figure"):
            picture = Piece("picture", output.data["text/html"], inches_high=figure["height"])
            yield Explorer(picture) if figure["setting"] else picture


def _preview(parts: list[Part], cell: NotebookNode) -> None:
    """An explorer's first frame goes before a question that speaks of what is drawn in it."""
    prompts = [place for place, part in enumerate(parts) if isinstance(part, Passage) and part.role == "prompt"]
    if not (prompts and isinstance(parts[-1], Explorer)):
        raise CourseError('Only the cell of an explorer, after its prompt, can be marked "preview" for the slides.')
    figure = cell.outputs[-1].metadata["figure"]
    image = f'<div class="picture"><img class="wide" src="../{figure["file"]}" alt="{escape(figure["alt"])}"></div>'
    parts.insert(prompts[-1], Piece("picture", image, inches_high=figure["height"]))


def _show_the_question(opening: Sequence[Part]) -> None:
    """The chapter's first paragraph."""
    for place, part in enumerate(opening):
        if not isinstance(part, Piece) or (place and part.opens_paragraph):
            return
        part.shown = True
