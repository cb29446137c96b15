"""Building every chapter in parallel: its executed notebook, its pictures and frames, and its download."""

import hashlib
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bdt_course.classroom.release.assembly import read_chapter, student_notebook
from bdt_course.materials import chapter_ids, notebook_path, solutions_path
from book.controls import described
from book.execution import execute
from book.paths import BOOK, ROOT, WORK
from book.reader_notebook import first_versions, page_forms, reader_notebook, text_cells
from book.trial import libraries_needed
from book.web_notebook import NOT_RUN, for_the_web

CACHE = WORK / "chapters"
_LIBRARIES = ("matplotlib", "numpy", "pillow", "scikit-learn", "scipy")
_OWN_CODE = "bdt_page/* chapters checkers controls drawing/* execution fitted pictures reader_notebook trial wording"


@dataclass(frozen=True)
class BuiltChapter:
    id: str
    folder: Path

    @property
    def executed(self) -> Path:
        """The students' notebook, with the outputs of the text's cells."""
        return self.folder / "executed.ipynb"

    @property
    def notebook(self) -> Path:
        """The chapter as a page of the site."""
        return self.folder / f"{self.id}.ipynb"

    @property
    def files(self) -> Path:
        """What goes into the site as it is, laid out from the site's root."""
        return self.folder / "files"


def built_chapters(jobs: int) -> list[BuiltChapter]:
    """All the chapters, in order. Those whose sources have not changed since the last build are reused."""
    chapters = [BuiltChapter(name, CACHE / f"{name}-{_fingerprint(name)}") for name in chapter_ids(ROOT)]
    for stale in set(CACHE.glob("*")) - {chapter.folder for chapter in chapters}:
        shutil.rmtree(stale)
    with ProcessPoolExecutor(jobs) as pool:
        for name in pool.map(_build, [chapter for chapter in chapters if not chapter.executed.is_file()]):
            print(f"ran {name}", flush=True)
    for chapter in chapters:
        nbformat.write(for_the_web(nbformat.read(chapter.executed, as_version=4), chapter.id), chapter.notebook)
    return chapters


def _build(built: BuiltChapter) -> str:
    shutil.rmtree(built.folder, ignore_errors=True)
    notebook = execute(_prepared(built), built.id, built.files)
    # Last, because it marks the folder as complete.
    nbformat.write(notebook, built.executed)
    return built.id


def _prepared(built: BuiltChapter) -> NotebookNode:
    """Write the download. Returns the students' notebook, with what ``for_the_web`` needs in its metadata."""
    source, chapter = read_chapter(ROOT, built.id)
    forms = page_forms(chapter)
    notebook = student_notebook(source, first_versions(chapter, forms))
    download = built.files / "downloads" / f"{built.id}.ipynb"
    download.parent.mkdir(parents=True, exist_ok=True)
    download.write_bytes(content := reader_notebook(notebook, chapter, forms))
    text = text_cells(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell not in text:
            cell.metadata["tags"] = [NOT_RUN]
    notebook.metadata.update(
        address=f"downloads/{download.name}?v={hashlib.sha256(content).hexdigest()[:8]}",
        versions={name: [described(chapter, name, form) for form in each] for name, each in forms.items()},
        needs=libraries_needed(download, [cell.id for cell in text if "bdt.start(" not in cell.source]),
    )
    return notebook


def _fingerprint(chapter_id: str) -> str:
    sources = [notebook_path(ROOT, chapter_id), solutions_path(ROOT, chapter_id), ROOT / "pyproject.toml"]
    sources += sorted(path for name in _OWN_CODE.split() for path in BOOK.glob(f"{name}.py"))
    sources += sorted(path for path in (ROOT / "bdt_course").rglob("*") if path.is_file() and path.suffix != ".pyc")
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    for path in sources:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
