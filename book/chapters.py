"""Building every chapter in parallel: its executed notebook, its pictures and frames, and its bundle."""

import hashlib
import secrets
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import nbformat

from bdt_course.classroom.release.assembly import read_chapter, student_notebook
from bdt_course.classroom.release.bundle import bundle_zip
from bdt_course.materials import chapter_ids, notebook_path, solutions_path
from book.execution import execute
from book.paths import BOOK, ROOT, WORK
from book.web_notebook import for_the_web

CACHE = WORK / "chapters"
_LIBRARIES = ("matplotlib", "numpy", "pillow", "scikit-learn", "scipy")
_OWN_CODE = ("chapters.py", "execution.py", "pictures.py", "web_notebook.py")


@dataclass(frozen=True)
class BuiltChapter:
    id: str
    folder: Path

    @property
    def notebook(self) -> Path:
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
        for name in pool.map(_build, [chapter for chapter in chapters if not chapter.notebook.is_file()]):
            print(f"ran {name}", flush=True)
    return chapters


def _build(built: BuiltChapter) -> str:
    shutil.rmtree(built.folder, ignore_errors=True)
    source, chapter = read_chapter(ROOT, built.id)
    # The secret is never stored, so the site's bundle says nothing about any class's hidden cases.
    key = chapter.freeze(secrets.token_hex(32))
    notebook = student_notebook(source, key)
    bundle = built.files / "bundles" / f"{built.id}.zip"
    bundle.parent.mkdir(parents=True)
    bundle.write_bytes(bundle_zip(notebook, key))
    page = execute(for_the_web(notebook, chapter), built.id, built.files)
    # Last, because it marks the folder as complete.
    nbformat.write(page, built.notebook)
    return built.id


def _fingerprint(chapter_id: str) -> str:
    sources = [notebook_path(ROOT, chapter_id), solutions_path(ROOT, chapter_id), ROOT / "pyproject.toml"]
    sources += [BOOK / name for name in _OWN_CODE] + sorted((BOOK / "drawing").glob("*.py"))
    sources += sorted(path for path in (ROOT / "bdt_course").rglob("*") if path.is_file() and path.suffix != ".pyc")
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    for path in sources:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
