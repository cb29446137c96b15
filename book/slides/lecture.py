"""Which of a deck's slides fill one lecture. docs/syllabus.md states the estimate, and has the result."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from book.slides.deck import Slide

LENGTH, LONGEST = 90, 95
_MINUTES_A_SLIDE, _MINUTES_A_DISPLAY, _MINUTES_AN_EXPLORER, _MINUTES_A_PROBLEM = 1, 1, 4, 5
_WORDS_A_MINUTE = 130


def lecture(slides: Sequence[Slide]) -> list[Slide]:
    """The core. Then the other sections, in order, for as long as they fit, and the problem if it still does."""
    chosen = {slide for slide in slides if slide.section.core}
    optional = [slide for slide in slides if slide not in chosen and slide.layout != "problem"]
    for _, group in groupby(optional, lambda slide: slide.section.heading.place):
        # A later section may lean on this one.
        if minutes(longer := {*chosen, *group}) > LONGEST:
            break
        chosen = longer
    if minutes(longer := chosen | {slide for slide in slides if slide.layout == "problem"}) <= LONGEST:
        chosen = longer
    return [slide for slide in slides if slide in chosen]


def minutes(slides: Iterable[Slide]) -> float:
    each = {slide: _minutes(slide) for slide in slides}
    return round(sum(each.values()) + _MINUTES_A_PROBLEM * any(slide.layout == "problem" for slide in each), 6)


def _minutes(slide: Slide) -> float:
    if slide.layout == "explorer":
        return _MINUTES_AN_EXPLORER
    spoken = [piece.text for piece in {*slide.pieces, *slide.notes} if piece.kind in ("sentence", "item", "quotation")]
    displays = sum(1 if piece.kind in ("table", "picture") else piece.text.count("$$") // 2 for piece in slide.pieces)
    return _MINUTES_A_SLIDE + len(" ".join(spoken).split()) / _WORDS_A_MINUTE + displays * _MINUTES_A_DISPLAY


def syllabus_row(chapter_id: str, slides: Sequence[Slide]) -> str:
    chosen = lecture(slides)
    runs = [
        [number for number, _ in run]
        for taken, run in groupby(enumerate(slides, 1), lambda numbered: numbered[1] in chosen)
        if taken
    ]
    numbers = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    extras = dict.fromkeys(str(slide.section.heading.place) for slide in chosen if not slide.section.core)
    rounded = 5 * round(minutes(chosen) / 5)
    return f"| {int(chapter_id[:2])} | {len(slides)} | {numbers} | {', '.join(extras)} | {rounded} |"
