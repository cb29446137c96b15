"""The pages' own script, with what it takes from npm, and the Python that it starts. Nothing of these is committed."""

import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from bdt_course.errors import CourseError
from book.paths import BOOK, WORK

_PINS = [BOOK / name for name in ("package.json", "package-lock.json", "numpy-wheel.txt", "page/precompile.mjs")]
_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_ZIPS = ("numpy.zip", "python_stdlib.zip")
_WHEEL_FOR = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--only-binary", ":all:"]
_NO_NPM = (
    "The book needs npm, to fetch Pyodide and the editor, and there is none on PATH. "
    "Install Node.js 18 or newer, which comes with it, and try again. The rest of the course does not need it."
)


def fetch_packages() -> Path:
    """A folder with all that is pinned. It is kept until a pin changes."""
    if not (npm := shutil.which("npm")):
        raise CourseError(_NO_NPM)
    version = hashlib.sha256(b"".join(path.read_bytes() for path in _PINS)).hexdigest()[:8]
    folder = WORK / "packages" / version
    if not (folder / "complete").is_file():
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.mkdir(parents=True)
        for path in _PINS:
            shutil.copy(path, folder)
        _run([npm, "ci", "--ignore-scripts"], folder, "fetch the book's packages from npm")
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--require-hashes", "-r", "numpy-wheel.txt"]
        _run([*pip, *_WHEEL_FOR], folder, "fetch numpy for Pyodide")
        _without_tests(next(folder.glob("numpy-*.whl")), folder / "numpy.zip")
        shutil.copy(folder / "node_modules" / "pyodide" / "python_stdlib.zip", folder)
        _run(["node", "precompile.mjs", *_ZIPS], folder, "compile Python's libraries for the page")
        (folder / "complete").touch()
    return folder


def write_scripts(packages: Path, site: Path) -> None:
    """Python's folder is named for its version, so that no browser mixes the files of two."""
    modules, python = packages / "node_modules", site / "python" / packages.name
    python.mkdir(parents=True)
    for path in [*(packages / name for name in _ZIPS), *(modules / "pyodide" / name for name in _PYODIDE)]:
        shutil.copy(path, python)
    target = site / "_static" / "page"
    options = ["--bundle", "--splitting", "--minify", "--format=esm", "--target=es2022", "--loader:.py=text"]
    options += [f"--outdir={target}", f'--define:PYTHON_FOLDER="../../python/{python.name}/"', "--log-level=warning"]
    esbuild = shutil.which("esbuild", path=modules / ".bin") or "esbuild"
    _run([esbuild, "main.js", "worker.js", *options], BOOK / "page", "bundle book/page", NODE_PATH=str(modules))
    licences = sorted([*modules.glob("*/LICENSE*"), *modules.glob("@*/*/LICENSE*")])
    notices = (f"{path.parent.relative_to(modules)}\n\n{path.read_text(encoding='utf-8')}" for path in licences)
    (target / "licences.txt").write_text("\n\n".join(notices), encoding="utf-8")


def _without_tests(wheel: Path, target: Path) -> None:
    """Nearly half of the wheel is of no use to a reader who waits for it."""
    with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(target, "w") as kept:
        for name in whole.namelist():
            if not {"tests", "f2py", "include"} & set(name.split("/")) and not name.endswith((".pyi", ".a")):
                kept.writestr(name, whole.read(name))


def _run(command: list[str], folder: Path, purpose: str, **variables: str) -> None:
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise CourseError(f"Could not {purpose}.\n{done.stderr.strip()}")
