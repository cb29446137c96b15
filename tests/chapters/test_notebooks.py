"""nbval runs every chapter in a real kernel, blank and solved."""

import subprocess
import sys

import nbformat
import pytest

from bdt_course.classroom.release.assembly import filled_in, reference_answers
from tests.chapter_tools import CHAPTERS, chapter, notebook

# Another test can take a TCP port between its choice and the kernel's start.
ON_UNIX_SOCKETS = 'from jupyter_client import KernelManager\nKernelManager.transport.default_value = "ipc"\n'


@pytest.mark.parametrize("chapter_id", CHAPTERS)
@pytest.mark.long
def test_runs_blank_and_solved_without_a_warning(chapter_id, tmp_path):
    answers = reference_answers(chapter(chapter_id), chapter(chapter_id).outline())
    versions = {"blank": notebook(chapter_id), "solved": filled_in(notebook(chapter_id), answers)}
    for version, book in versions.items():
        book.cells.insert(0, nbformat.v4.new_code_cell("import warnings; warnings.simplefilter('error')"))
        for cell in book.cells:
            if cell.source.startswith("check("):
                points = cell.metadata.nbgrader.points if version == "solved" else 0
                cell.source = f"card = {cell.source}\nassert float(repr(card)) == {points}\ncard"
        nbformat.write(book, tmp_path / f"{version}.ipynb")
    (tmp_path / "conftest.py").write_text(ON_UNIX_SOCKETS)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--nbval-lax",
        "--nbval-current-env",
        "-q",
        "-p",
        "no:cacheprovider",
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    cells = sum(cell.cell_type == "code" for book in versions.values() for cell in book.cells)
    assert run.returncode == 0 and f"{cells} passed" in run.stdout, run.stdout[-4000:]
