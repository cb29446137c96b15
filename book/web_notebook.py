"""The students' notebook as a web page shows it: an exercise's cells become one place to answer it."""

import copy
import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from bdt_course.classroom.release.assembly import STANDING_IDS
from book.controls import answer_box, written_box
from book.reader_notebook import PRACTICE, choice, text_cells
from book.wording import without_jupyter

NOT_RUN = "not-run"
# Points and minutes go below a heading, where they do not crowd the page's list of contents.
_SIZE = re.compile(r"\A(### Exercise .*) \((\d.*)\)$", re.MULTILINE)


def for_the_web(executed: NotebookNode, chapter_id: str) -> NotebookNode:
    """``executed`` has in its metadata the exercises' ``versions``, and the library that each cell ``needs``."""
    page = copy.deepcopy(executed)
    versions, needs, address = (page.metadata.pop(key) for key in ("versions", "needs", "address"))
    text = {cell.id for cell in text_cells(page)}
    choosers = {found[1]: cell.id for cell in page.cells if (found := PRACTICE.fullmatch(cell.source))}
    cells: list[NotebookNode] = []
    for place, cell in enumerate(page.cells):
        role = cell.metadata.pop("nbgrader", {})
        name = role.get("grade_id")
        if name == "login":
            # With the paragraph that asks for it.
            cells.pop()
        elif role.get("grade") and name in versions:
            answer, data = page.cells[place - 1], {"points": f"{role['points']:g}"}
            if name in choosers:
                data |= {"chooser": choosers[name], "choice": choice(name, len(versions[name]))}
            cells.append(_markdown(answer_box(name, answer.source, versions[name], cell=answer.id, **data), cell))
        elif role.get("grade"):
            cells.append(_markdown(written_box(name, cell=cell.id), cell))
        elif cell.id == STANDING_IDS[1]:
            cells.append(_markdown(_standing(chapter_id, address, "full"), cell))
        elif cell.cell_type == "markdown":
            cells.append(
                _markdown(_SIZE.sub(r'\1\n\n<p class="exercise-size">\2</p>\n', without_jupyter(cell.source)), cell)
            )
        elif cell.id in text:
            # MyST-NB makes a class of each tag. The set-up cell is only ever run for the others' sake.
            library = needs.get(cell.id)
            own = "set-up" if cell.id not in needs else f"needs-{library}" if library else f"cell-{cell.id}"
            cell.metadata["tags"] = [*cell.metadata.get("tags", ()), own]
            cells.append(cell)
    title, _, opening = cells[0].source.partition("\n")
    cells[0].source = f"{title}\n\n{_standing(chapter_id, address, 'brief')}\n{opening}"
    page.cells = cells
    return page


def _markdown(source: str, replaced: NotebookNode) -> NotebookNode:
    return new_markdown_cell(source, id=replaced.id)


def _standing(chapter_id: str, address: str, length: str) -> str:
    """page/progress.js adds the exercises and their marks."""
    return (
        f'<div class="standing {length} screen-only" data-chapter="{chapter_id}" data-pagefind-ignore>'
        f'<p class="offers"><a class="notebook" href="../{address}" download="{chapter_id}.ipynb">'
        "Download as a notebook, with your work</a> "
        f'<a href="../slides/{chapter_id}.html">Slides</a> <a href="../using.html">How to use this page</a></p></div>'
    )
