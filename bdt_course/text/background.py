"""What an exercise leans on, quoted from the chapters. docs/authoring.md says how ``chapter.leans_on`` points at it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from bdt_course.errors import CourseError
from bdt_course.text.book import Book, BookExercise, Spot, without_skip_note
from bdt_course.text.passages import Passage
from bdt_course.text.places import STATEMENTS, Place, mentions

_NUMBERED = re.compile(rf"(Proof of )?({'|'.join(STATEMENTS)}|Section) (\d+\.\d+)")
_ELSEWHERE = re.compile(r"(\d+): (.*)", re.DOTALL)
# A display, a table, a list or the rest of a sentence belongs to the paragraph before it.
_END_OF_PARAGRAPH = re.compile(r"\n\n(?!\$\$|\||- |\d\. |[a-z])|\Z")


@dataclass(frozen=True, order=True)
class Quotation:
    """``passage`` is cut to the words quoted, which begin at ``start`` in its text."""

    spot: Spot
    start: int
    end: int
    passage: Passage = field(compare=False)

    @property
    def source(self) -> str:
        """Markdown or code, as a notebook would have it."""
        return self.passage.source or self.passage.text

    def holds(self, other: "Quotation") -> bool:
        return self.spot == other.spot and self.start <= other.start and other.end <= self.end


def background(book: Book, exercise: BookExercise) -> list[Quotation]:
    """In the order of the book. A heading among them stands for a section that is only to be read."""
    found = [*_mentioned(book, exercise.statement, exercise.chapter)]
    if top := book.heading_over(exercise.spot, "Chapter"):
        found += _declared(book, exercise.chapter, str(book[top].place))
    if is_declared(book, exercise):
        found += _declared(book, exercise.chapter, exercise.name)
    else:
        found += _section_so_far(book, exercise.spot)
    return [each for each in _completed(book, found) if each.spot != exercise.spot]


def background_of_text(book: Book, statement: str, pointers: tuple[str, ...], owner: str) -> list[Quotation]:
    """For an exercise that is in no chapter. ``owner`` names it in an error."""
    pointed = [_pointed_at(book, "", pointer, owner) for pointer in pointers]
    return _completed(book, [*_mentioned(book, statement, ""), *pointed])


def is_declared(book: Book, exercise: BookExercise) -> bool:
    return exercise.name in book.solutions(exercise.chapter).pointers


def whole(book: Book, spot: Spot) -> Quotation:
    return Quotation(spot, 0, len(book[spot].text), book[spot])


def _completed(book: Book, quotations: list[Quotation]) -> list[Quotation]:
    """With what the numbered statements among them lean on in turn."""
    found: set[Quotation] = set()
    while quotations:
        each = quotations.pop()
        if each not in found and each.passage.role == "statement":
            quotations += _mentioned(book, each.passage.text, each.spot.chapter)
            quotations += _declared(book, each.spot.chapter, str(each.passage.place))
        found.add(each)
    return sorted(each for each in found if not any(other != each and other.holds(each) for other in found))


def _mentioned(book: Book, text: str, chapter: str) -> Iterator[Quotation]:
    for mention in mentions(text):
        if mention.place.kind != "Chapter" and (spot := book.find(mention.place, chapter)):
            yield whole(book, spot)


def _section_so_far(book: Book, spot: Spot) -> Iterator[Quotation]:
    """The safe guess, for an exercise whose author has not said what it needs."""
    heading = book.heading_over(spot, "Section")
    for index in range(heading.index + 1, spot.index) if heading else ():
        each = whole(book, Spot(spot.chapter, index))
        if each.passage.role not in ("exercise", "heading") and (text := without_skip_note(each.passage.text)):
            yield replace(each, passage=replace(each.passage, text=text))


def _declared(book: Book, chapter: str, name: str) -> list[Quotation]:
    owner = f"In solutions/ch{chapter}.py, {name}"
    return [_pointed_at(book, chapter, each, owner) for each in book.solutions(chapter).pointers.get(name, ())]


def _pointed_at(book: Book, chapter: str, pointer: str, owner: str) -> Quotation:
    try:
        if numbered := _NUMBERED.fullmatch(pointer):
            spot = _found(book, Place(numbered[2], numbered[3]), chapter)
            return whole(book, _proof_after(book, spot) if numbered[1] else spot)
        if elsewhere := _ELSEWHERE.fullmatch(pointer):
            return _words(book, _found(book, Place("Chapter", elsewhere[1]), chapter).chapter, elsewhere[2])
        if not chapter:
            raise CourseError('it names no chapter, as "3: The first words ..." does')
        return _words(book, chapter, pointer)
    except CourseError as fault:
        raise CourseError(f'{owner} leans on "{pointer}", but {fault}. Correct that call of leans_on.') from None


def _found(book: Book, place: Place, chapter: str) -> Spot:
    if not (spot := book.find(place, chapter)):
        raise CourseError(f"this course has no {place}")
    return spot


def _proof_after(book: Book, spot: Spot) -> Spot:
    for index, passage in enumerate(book.passages[spot.chapter][spot.index + 1 :], spot.index + 1):
        if passage.role == "proof":
            return Spot(spot.chapter, index)
        if passage.role in ("statement", "heading"):
            break
    raise CourseError("no proof follows that")


def _words(book: Book, chapter: str, pointer: str) -> Quotation:
    """From the first words to the last, or after a closing "..." to the end of their paragraph. Code comes whole."""
    first, *later = (words.strip() for words in pointer.split("..."))
    starts = [
        (Spot(chapter, index), found.start())
        for index, passage in enumerate(book.passages[chapter])
        if passage.role in ("prose", "proof", "code")
        for found in re.finditer(re.escape(first), passage.text)
    ]
    if len(starts) != 1:
        raise CourseError(f'the text of notebooks/{chapter}.ipynb has "{first}" {len(starts)} times, and not once')
    ((spot, start),) = starts
    passage, end = book[spot], start + len(first)
    if passage.role == "code":
        return whole(book, spot)
    for words in later:
        found = (re.compile(re.escape(words)) if words else _END_OF_PARAGRAPH).search(passage.text, end)
        if not found:
            raise CourseError(f'in notebooks/{chapter}.ipynb "{words}" does not follow in the same stretch of text')
        end = found.end() if words else found.start()
    return Quotation(spot, start, end, replace(passage, text=passage.text[start:end], source=""))
