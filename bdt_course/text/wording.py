"""The chapters' stock sentences about the notebook, as they must read where there is none."""

import re

HOW_TO_RUN = r"Run the cells in order, and run them all again .*? to see it worked\."
PRACTICE = r"The next cell has practice numbers, in sets 1 to (\d+),[^.]*\."
WITHOUT_CELLS = {
    r"the numbers that `my_numbers` gives you below": "the numbers below",
    r"Get your numbers from `my_numbers` below": "Take the numbers below",
    r"Run the next cell to get your (\w+) steps\.": r"There are \1 steps below.",
    rf" ?{PRACTICE}": "",
}
_ON_PAPER = {
    **WITHOUT_CELLS,
    rf" ?{HOW_TO_RUN}": "",
    r"Some exercises give each student different numbers .*? any word will do\.": "",
    r",? as a string,? such as `[^`]*`,?": "",
    r"Run the next cell to get": "Take",
    r"an expression such as `[^`]*`": "an exact expression",
    r"Expressions such as `[^`]*` are welcome": "Fractions are welcome",
    r"Experiment with `bdt\.\w+`\. ?": "",
}


def reworded(markdown: str, changes: dict[str, str]) -> str:
    for pattern, words in changes.items():
        markdown = re.sub(pattern, words, markdown)
    return markdown


def on_paper(markdown: str) -> str:
    return reworded(markdown, _ON_PAPER)
