"""The notebooks' sentences about Jupyter's cells, as they must read where there are none."""

import re

_PRACTICE = re.compile(r"The next cell has practice numbers, in sets 1 to (\d+),[^.]*\.")
_REWORDED = {
    r"Run the cells in order, and run them all again .*? to see it worked\.": (
        "You can edit and run the code on this page, and check your answers to the exercises as you go."
    ),
    r"the numbers that `my_numbers` gives you below": "the numbers below",
    r"Get your numbers from `my_numbers` below": "Take the numbers below",
    r"Run the next cell to get your (\w+) steps\.": r"There are \1 steps below.",
    r"Give the letters of the (\w+) as a string, such as `[^`]*`, in": r"Put the \1 in",
    rf" ?{_PRACTICE.pattern}": "",
}


def without_jupyter(markdown: str) -> str:
    for pattern, words in _REWORDED.items():
        markdown = re.sub(pattern, words, markdown)
    return markdown


def without_practice(markdown: str) -> str:
    """In the site's notebook the practice numbers are the reader's own."""
    return _PRACTICE.sub(r"The next cell chooses among \1 sets of numbers.", markdown)
