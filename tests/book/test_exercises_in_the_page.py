"""Every exercise and every runnable cell of every chapter, in Pyodide in Chromium."""

import re

import pytest

from tests.book.reader import full_marks, samples
from tests.chapter_tools import CHAPTERS, chapter, squeezed

NOT_IN_THE_PAGE = re.compile("scipy|sklearn")


def without_spacing(text):
    """IPython breaks a long result into lines, and two processors may differ in the sign of a rounded zero."""
    return re.sub(r"\s|-(?=0\.0*(?![\d.]))", "", text)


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
        if without_spacing(fresh := cell.locator(".fresh").text_content()) != without_spacing(stored):
            faults.append(f"{fresh}\nin place of\n{stored}")
        assert cell.locator(".status").inner_text().startswith("Done"), fresh
    assert not faults, "\n\n".join(faults)
    assert (
        f"{len(exercises)} of {len(exercises)} exercises passed" in reader.page.locator(".standing.brief").inner_text()
    )
    assert reader.problems == []
