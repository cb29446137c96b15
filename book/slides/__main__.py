"""``python -m book.slides``: write the decks again into the built site, and print the syllabus's rows for them."""

import os
import sys

from bdt_course.errors import CourseError
from book.chapters import built_chapters
from book.paths import SITE
from book.slides.lecture import syllabus_row
from book.slides.page import chapter_deck, write_deck


def main() -> None:
    if not SITE.is_dir():
        raise CourseError("The decks use the book's fonts and figures. Build it first: python -m book")
    for chapter in built_chapters(os.cpu_count() or 1):
        slides = chapter_deck(chapter)
        write_deck(SITE, chapter.id, slides)
        print(syllabus_row(chapter.id, slides))


if __name__ == "__main__":
    try:
        main()
    except CourseError as error:
        sys.exit(str(error))
