"""Every exercise and every runnable cell of every chapter, in Pyodide in Chromium."""

import re

import pytest

from tests.book.reader import full_marks, samples
from tests.chapter_tools import CHAPTERS, chapter, squeezed

NOT_IN_THE_PAGE = re.compile("scipy|sklearn")
NUMBER = re.compile(r"-?\d+\.\d*")


def agree(one, other):
    """IPython breaks a long result into lines, and two processors may round a tie in the last figure apart."""
    if "".join(NUMBER.sub("#", one).split()) != "".join(NUMBER.sub("#", other).split()):
        return False
    pairs = zip(NUMBER.findall(one), NUMBER.findall(other), strict=True)
    return all(abs(float(a) - float(b)) < 1.5 * 10 ** -max(3, len(a.partition(".")[2])) for a, b in pairs)


@pytest.mark.parametrize("chapter_id", CHAPTERS)
def test_chapter(read, chapter_id):
    """One test for a chapter, because Python takes seconds to start."""
    reader, faults = read(chapter_id), []
    exercises = chapter(chapter_id).exercises
    for name in exercises:
        right, wrong = samples(chapter_id, name)
        mistake, hint = next(each for each in wrong if not NOT_IN_THE_PAGE.search(each[0]))
        if full_marks(card := reader.card(name, mistake)) or squeezed(hint) not in squeezed(card):
            faults.append(f"the mistake in {name}: {card}")
        if not full_marks(card := reader.card(name, right[0])):
            faults.append(f"the reference of {name}: {card}")
    for cell in reader.page.locator(".cell.live").all():
        stored = "".join(cell.locator(".cell_output").all_text_contents())
        reader.run(cell)
        if not agree(fresh := cell.locator(".fresh").text_content(), stored):
            faults.append(f"{fresh}\nin place of\n{stored}")
        assert cell.locator(".status").inner_text().startswith("Done"), fresh
    assert not faults, "\n\n".join(faults)
    assert (
        f"{len(exercises)} of {len(exercises)} exercises passed" in reader.page.locator(".standing.brief").inner_text()
    )
    assert reader.problems == []
