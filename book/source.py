"""Laying out what Sphinx reads: the written pages, the chapters and their sheets, and pages derived from the code."""

import shutil
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import nbformat
from nbformat.v4 import new_markdown_cell

from bdt_course import theory
from book.chapters import BuiltChapter
from book.paths import BOOK, SHEETS

_FURTHER_READING = "## Further reading"
# The hidden list of contents makes the sheet the next page, and puts it under its chapter in the sidebar.
_TO_THE_SHEET = """## Problems

[The problems for Chapter {number}](../problems/{id}.md) are for pen and paper. Each has a hint and a full solution.

```{{toctree}}
:hidden:

../problems/{id}
```"""
_TO_THE_CHAPTER = """These problems go with Chapter {number}. Try each one before you look at its hint, \
and again before you look at its solution.

<p class="offers screen-only"><button id="print-sheet">Print this sheet</button>
<label><input type="checkbox" id="with-solutions"> with hints and solutions</label></p>
"""


def write_source(source: Path, chapters: list[BuiltChapter]) -> None:
    shutil.copytree(BOOK / "pages", source)
    for folder in ("chapters", "problems", "library"):
        (source / folder).mkdir()
    for chapter in chapters:
        _write_chapter(source, chapter)
    with (source / "credits.md").open("a", encoding="utf-8") as credits:
        credits.writelines(map(_reading_list, chapters))
    modules = [f"theory.{module.name}" for module in iter_modules(theory.__path__)]
    for name in [*modules, "exercises.session", "exercises.solution", "exercises.standing"]:
        if page := _reference_page(f"bdt_course.{name}"):
            (source / "library" / f"{name.partition('.')[2]}.rst").write_text(page, encoding="utf-8")


def _write_chapter(source: Path, chapter: BuiltChapter) -> None:
    """The chapter and its sheet, each with a link to the other."""
    page, number = nbformat.read(chapter.notebook, as_version=4), int(chapter.id[:2])
    if (sheet := SHEETS / f"{chapter.id}.md").is_file():
        page.cells.append(new_markdown_cell(_TO_THE_SHEET.format(id=chapter.id, number=number)))
        title, _, problems = sheet.read_text(encoding="utf-8").partition("\n")
        text = f"{title}\n\n{_TO_THE_CHAPTER.format(number=number)}\n{problems}"
        (source / "problems" / sheet.name).write_text(text, encoding="utf-8")
    nbformat.write(page, source / "chapters" / chapter.notebook.name)


def _reading_list(chapter: BuiltChapter) -> str:
    cells = nbformat.read(chapter.notebook, as_version=4).cells
    title = next(line for line in cells[0].source.splitlines() if line.startswith("# "))
    lists = [cell.source.partition(_FURTHER_READING)[2] for cell in cells if _FURTHER_READING in cell.source]
    return "".join(f"\n##{title}{works}\n" for works in lists)


def _reference_page(name: str) -> str | None:
    """A module without ``__all__`` exports nothing, and gets no page."""
    if not hasattr(import_module(name), "__all__"):
        return None
    title = name.removeprefix("bdt_course.")
    return f"{title}\n{'=' * len(title)}\n\n.. automodule:: {name}\n   :members:\n"
