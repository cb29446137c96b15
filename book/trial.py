"""Finding the cells that cannot run in the page, by running each as the page does, with numpy alone."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bdt_course.errors import CourseError
from book.bdt_page.running import ABSENT
from book.paths import BOOK

OPENING = BOOK / "page" / "opening.py"
_TRIAL = """
import json, runpy, sys
opening, notebook, chapter, cells, absent = json.load(sys.stdin)
sys.modules.update(dict.fromkeys(absent))
page = runpy.run_path(opening)["open_page"](chapter, notebook)
runs = {cell: page.cells.run(cell, {}) for cell in cells}
print(json.dumps({cell: [run.needs, run.error] for cell, run in runs.items()}))
"""


def libraries_needed(notebook: Path, cells: list[str]) -> dict[str, str]:
    """For each of these cells, the library that it would miss, or nothing."""
    request = json.dumps([str(OPENING), notebook.read_text(encoding="utf-8"), notebook.stem, cells, list(ABSENT)])
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-c", _TRIAL]
        trial = subprocess.run(command, input=request, cwd=folder, env=environment, capture_output=True, text=True)
    if trial.returncode:
        raise CourseError(f"{notebook.stem} does not start with numpy alone.\n{trial.stderr}")
    found = json.loads(trial.stdout)
    for cell, (needs, error) in found.items():
        if error and not needs:
            raise CourseError(f"In the page, the cell {cell} of {notebook.stem} would fail.\n{error}")
    return {cell: needs for cell, (needs, _) in found.items()}
