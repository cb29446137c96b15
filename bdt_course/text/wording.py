"""The chapters' stock sentences about the notebook, as they read on paper. docs/authoring.md lists them."""

import re

_ON_PAPER = {
    r"the numbers that `my_numbers` gives you below": "the numbers below",
    r"Get your numbers from `my_numbers` below, sketch": "For the numbers below, sketch",
    r"Run the next cell to get your (\w+) steps\.": r"There are \1 steps below.",
    r' as a string, such as `"\w+"`,': "",
    r"an expression such as `[^`]*`": "an exact expression",
    r"Expressions such as `[^`]*` are welcome": "Fractions are welcome",
    r" ?The next cell has practice numbers[^.]*\.": "",
    r"Experiment with `bdt\.\w+`\. ?": "",
    r" ?Run the cells in order, .*? to see it worked\.": "",
    r"Some exercises give each student different numbers .*? any word will do\.": "",
}


def on_paper(markdown: str) -> str:
    for sentence, printed in _ON_PAPER.items():
        markdown = re.sub(sentence, printed, markdown)
    return markdown
