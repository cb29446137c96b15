"""How long a chapter takes, by estimate. ``python -m book.load 08`` prints the figures of Chapter 8."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from nbformat import NotebookNode

from bdt_course.classroom.release.assembly import read_chapter
from bdt_course.exercises.authoring import Chapter
from bdt_course.materials import chapter_ids, materials_root
from bdt_course.text.passages import EXPLORER_PROMPT, Passage, graded_name, passages

WORDS_A_MINUTE = 60
MINUTES_AN_EXPLORER = 5
_BOX_TAG = re.compile(r"</?(?:div|details|summary)[^>]*>")


@dataclass
class Load:
    words: int = 0
    explorers: int = 0
    exercise_minutes: int = 0

    @property
    def minutes(self) -> float:
        return self.words / WORDS_A_MINUTE + self.explorers * MINUTES_AN_EXPLORER + self.exercise_minutes

    @property
    def hours(self) -> float:
        """To the nearest half hour."""
        return int(self.minutes / 30 + 0.5) / 2

    def __str__(self) -> str:
        parts = f"{self.words} words, {self.explorers} explorers, {self.exercise_minutes} minutes of exercises"
        return f"{self.minutes:.0f} minutes, or {self.hours:g} hours ({parts})"


def chapter_load(notebook: NotebookNode, chapter: Chapter) -> tuple[Load, Load]:
    """The load of the core, and that of the whole chapter."""
    core, full = Load(), Load()
    for passage, skipped in _with_skipping(passages(notebook.cells)):
        for load in [full] if skipped else [core, full]:
            if passage.role == "exercise":
                # Its minutes cover the reading of its statement.
                load.exercise_minutes += chapter.minutes.get(graded_name(notebook.cells[passage.cells[-1]]), 0)
            elif passage.role != "code":
                load.words += len(_BOX_TAG.sub(" ", passage.source or passage.text).split())
                load.explorers += passage.text.count(EXPLORER_PROMPT)
    return core, full


def _with_skipping(text: list[Passage]) -> Iterator[tuple[Passage, bool]]:
    """Whether a first reading skips each. A section that is skipped takes its subsections with it."""
    skipped_level = 0
    for passage, following in zip_longest(text, text[1:]):
        if passage.role == "heading" and (not skipped_level or passage.level <= skipped_level):
            skipped_level = passage.level if following and following.role == "prose" and following.marked_to_skip else 0
        yield passage, bool(skipped_level) or (passage.role == "exercise" and passage.marked_to_skip)


def main(prefixes: list[str]) -> None:
    root = materials_root()
    for chapter_id in chapter_ids(root):
        if chapter_id.startswith(tuple(prefixes) or ""):
            notebook, chapter = read_chapter(root, chapter_id)
            core, full = chapter_load(notebook, chapter)
            written = sum(question.points for question in chapter.written_questions.values())
            points = written + sum(question.points for question in chapter.outline().questions.values())
            print(f"{chapter_id}: {points:g} points, {written:g} written\n  core: {core}\n  full: {full}")


if __name__ == "__main__":
    main(sys.argv[1:])
