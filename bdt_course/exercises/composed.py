"""A chapter made of other chapters' exercises. Its source holds theirs, so that a release of it is closed too."""

from collections.abc import Sequence

from bdt_course.exercises.authoring import Chapter, load_chapter

# The source of an exercise's solutions, its name there, its name here, and its points if they are to change.
Pick = tuple[str, str, str, float | None]


def composed_source(chapter_id: str, picks: Sequence[Pick]) -> str:
    sources = list(dict.fromkeys(pick[0] for pick in picks))
    rows = "".join(f"    (sources[{sources.index(source)}], *{rest!r}),\n" for source, *rest in picks)
    return f"from {__name__} import composed\n\nsources = {sources!r}\nchapter = composed({chapter_id!r}, [\n{rows}])\n"


def composed(chapter_id: str, picks: Sequence[Pick]) -> Chapter:
    """Releases store a call of this."""
    chapter = Chapter(chapter_id)
    for source, old, new, points in picks:
        home = load_chapter(source)
        if old in home.exercises:
            chapter.exercises[new] = home.exercises[old].set_as(new, points)
        else:
            chapter.written_questions[new] = home.written_questions[old].set_as(new, points)
        if old in home.minutes:
            chapter.minutes[new], chapter.ideas[new] = home.minutes[old], home.ideas[old]
    return chapter
