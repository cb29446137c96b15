"""What several test modules need to know about the chapters."""

import ast
import base64
import contextlib
import io
import json
import re
import zipfile
import zlib
from functools import cache

import numpy as np

from bdt_course.classroom.course.library import package_files
from bdt_course.classroom.release.assembly import read_chapter
from bdt_course.classroom.release.bundle import bundle_files, carried_files, zipped
from bdt_course.materials import PACKAGE, chapter_ids, materials_root

ROOT = materials_root()
CHAPTERS = chapter_ids(ROOT)


@cache
def chapter(chapter_id):
    return read_chapter(ROOT, chapter_id)[1]


def notebook(chapter_id):
    return read_chapter(ROOT, chapter_id)[0]


@cache
def run_text(chapter_id):
    """Run a chapter's code here, checks aside. Returns its variables, and the value that each cell shows."""
    names, shown = {}, []
    with np.printoptions(), contextlib.redirect_stdout(io.StringIO()):
        for cell in notebook(chapter_id).cells:
            if cell.cell_type != "code" or cell.source.startswith(("check(", "bdt.where_i_stand(")):
                continue
            module = ast.parse(cell.source)
            last = module.body.pop() if isinstance(module.body[-1], ast.Expr) else None
            exec(compile(module, chapter_id, "exec"), names)
            if last:
                shown.append(eval(compile(ast.Expression(last.value), chapter_id, "eval"), names))
    return names, shown


def bundle_zip(notebook, key):
    carried = carried_files(notebook, key, package_files(PACKAGE))
    return zipped(bundle_files(notebook, key.chapter, carried), key.chapter)


def opened_bundle(archive):
    """The text of each file in a bundle's zip, and of each that its notebook carries, in place of the packed text."""
    with zipfile.ZipFile(io.BytesIO(archive)) as bundle:
        files = {name.partition("/")[2]: bundle.read(name).decode() for name in bundle.namelist()}
    (name,) = [name for name in files if name.endswith(".ipynb")]
    return files | carried_by(files[name], name)


def carried_by(notebook_text, name="notebook.ipynb"):
    (packed,) = re.findall(r"[A-Za-z0-9+/=]{1000,}", notebook_text)
    return {name: notebook_text.replace(packed, "")} | json.loads(zlib.decompress(base64.b64decode(packed)))


def squeezed(text):
    """Letters and digits alone, so that text is recognized after wrapping, escaping or highlighting."""
    return re.sub(r"[\W_]", "", text)


@cache
def _public_sources():
    code = [path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")]
    return squeezed("".join(code + [cell.source for name in CHAPTERS for cell in notebook(name).cells]))


def telling(texts):
    """Those whose presence would be a leak. A solution may share a few words, or a line, with the library or text."""
    return [text for text in texts if len(squeezed(text)) >= 30 and squeezed(text) not in _public_sources()]


def worked_prose(chapter_id, name):
    """An exercise's idea and working, in the pieces between formulas and numbers, which look the same everywhere."""
    solutions = chapter(chapter_id)
    text = solutions.ideas.get(name, "")
    if (given := solutions.public_given(name)) and solutions.exercises[name].public_working:
        text += "\n\n" + solutions.exercises[name].explain(given)[0]
    return telling(re.split(r"\$\$.*?\$\$|\$.*?\$|\d+|[*`|]|\n\n", text, flags=re.DOTALL))
