"""The notebooks' sentences about Jupyter's cells, as they must read on the site."""

import re

from bdt_course.text.wording import HOW_TO_RUN, PRACTICE, WITHOUT_CELLS, reworded

_ON_THE_PAGE = {
    **WITHOUT_CELLS,
    HOW_TO_RUN: "You can edit and run the code on this page, and check your answers to the exercises as you go.",
    r"Give the letters of the (\w+) as a string, such as `[^`]*`, in": r"Put the \1 in",
}


def without_jupyter(markdown: str) -> str:
    return reworded(markdown, _ON_THE_PAGE)


def without_practice(markdown: str) -> str:
    """In the site's notebook the practice numbers are the reader's own."""
    return re.sub(PRACTICE, r"The next cell chooses among \1 sets of numbers.", markdown)
