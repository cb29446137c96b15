"""The bundle: a notebook that runs alone, and a guide for those who install their own Jupyter."""

import copy
import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.utils import compute_checksum

from bdt_course.classroom.course.library import package_files
from bdt_course.exercises.key import Key
from bdt_course.exercises.outline import outline_of
from bdt_course.grading.carrier import GUARD, carrier_source
from bdt_course.grading.names import names_in
from bdt_course.materials import PACKAGE, cases_name

STUDENT_SIDE = ("__init__.py", "errors.py", "materials.py", "exercises")
_FIXED_FILES = PACKAGE / "classroom/templates/bundle"
# Folded in Colab, and in Jupyter.
_OUT_OF_THE_WAY = {"cellView": "form", "jupyter": {"source_hidden": True}, "deletable": False, "editable": False}


def carried_files(notebook: NotebookNode, key: Key, library: Mapping[str, bytes]) -> dict[str, bytes]:
    """What the notebook unpacks: the visible cases, and its part of the package."""
    offered = {**package_files(PACKAGE, STUDENT_SIDE), **library}
    package = {f"{PACKAGE.name}/{name}": data for name, data in offered.items()}
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    cases = replace(key.for_students(), entries=outline_of(notebook.cells))
    return _needed(package, code) | {cases_name(key.chapter): cases.dumps().encode()}


def bundle_files(notebook: NotebookNode, chapter: str, carried: Mapping[str, bytes]) -> dict[str, bytes]:
    whole = copy.deepcopy(notebook)
    for place, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            carrier = new_code_cell(carrier_source(chapter, carried), id="bdt-library", metadata=_OUT_OF_THE_WAY)
            whole.cells[place : place + 1] = [carrier, _guarded(whole.cells[place])]
            break
    return {
        f"{chapter}.ipynb": nbformat.writes(whole).encode() + b"\n",
        **{path.name: path.read_bytes() for path in sorted(_FIXED_FILES.iterdir())},
    }


def _guarded(cell: NotebookNode) -> NotebookNode:
    cell.source = GUARD + cell.source
    # nbgrader's Validate would take the new line for a student's edit.
    if "checksum" in cell.metadata.get("nbgrader", {}):
        cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return cell


def _needed(package: Mapping[str, bytes], sources: list[str]) -> dict[str, bytes]:
    """The modules that this code imports, directly or not, and the data files that those name.

    All of ``theory`` is needed, since an answer may use any of it in the grader.
    """
    files = {name: data for name, data in package.items() if re.search(r"/theory/.*\.py$", name)}
    data_files = {name: re.escape(name.rpartition("/")[2]) for name in package if not name.endswith(".py")}
    unread = [*sources, *map(bytes.decode, files.values())]
    while unread:
        source = unread.pop()
        modules = [module.split(".") for module in names_in(source).modules]
        stems = {"/".join(parts[: end + 1]) for parts in modules for end in range(len(parts))}
        wanted = {name for stem in stems for name in (f"{stem}.py", f"{stem}/__init__.py")}
        wanted |= {name for name, file in data_files.items() if re.search(rf"\b{file}\b", source)}
        for name in (wanted & package.keys()) - files.keys():
            files[name] = package[name]
            unread += [files[name].decode()] if name.endswith(".py") else []
    return files


def zipped(files: Mapping[str, bytes], folder: str = "") -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(f"{folder}/{name}" if folder else name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
