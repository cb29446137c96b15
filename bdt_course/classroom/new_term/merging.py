"""Merging an instructor's edits with the package's, line by line. A notebook is merged as the text of its cells.

nbdime's own merge of notebooks leaves some conflicts unmarked, and can give a cell two ids.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

import nbformat
from nbdime.prettyprint import merge_render
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from bdt_course.text.conflicts import conflict

_CONFLICT = re.compile(r"^<{7} local\n(.*?)(?:^\|{7} base\n.*?)?^={7}\n(.*?)^>{7} remote$\n?", re.DOTALL | re.MULTILINE)
# A cell's own lines each bear its id, so that no two are alike, and keep edits to two cells from touching.
_OWN_LINE = re.compile(r"␞ (?P<id>\S+) (?:is (?P<kind>\w+)|has (?P<extras>\{.*)|starts|(?P<end>ends))")
_NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}
# What running or merely saving a notebook adds.
_PASSING = {"collapsed", "scrolled", "execution", "ExecuteTime", "trusted", "id", "colab", "outputId", "vscode"}
_DEFAULTS = {"tags": [], "editable": True, "deletable": True, "slideshow": {"slide_type": ""}}


def merged_text(base: str, yours: str, theirs: str) -> str:
    text, _ = merge_render(base, yours, theirs)
    return _CONFLICT.sub(lambda found: conflict(found[1], found[2]), text)


def plain_text(data: bytes) -> str:
    return data.decode("utf-8-sig").replace("\r\n", "\n").rstrip() + "\n"


def cells_text(notebook: Mapping[str, Any], base: Mapping[str, Any] | None = None) -> str:
    """Without outputs. Some editors drop ids or make new ones, so a cell that is as in ``base`` takes its id there."""
    known = {cell.get("id"): _source(cell) for cell in base["cells"]} if base else {}
    present = {cell.get("id") for cell in notebook["cells"]}
    lost, lines = {name: source for name, source in known.items() if name not in present}, []
    for number, cell in enumerate(notebook["cells"]):
        name, source = cell.get("id"), _source(cell)
        if name not in known:
            name = next((each for each in lost if lost[each] == source), name) or f"cell-{number}"
            lost.pop(name, None)
        kept = {k: v for k, v in cell["metadata"].items() if k not in _PASSING and v != _DEFAULTS.get(k)}
        extras = {"metadata": kept} | ({"attachments": cell["attachments"]} if cell.get("attachments") else {})
        if source or kept:
            opening = (f"is {cell['cell_type']}", f"has {json.dumps(extras, sort_keys=True)}", "starts")
            lines += [*(f"␞ {name} {each}" for each in opening), source, f"␞ {name} ends"]
    return "\n".join(lines) + "\n"


def notebook_of(text: str, metadata: Mapping[str, Any]) -> bytes:
    """The marks of a conflict that lie between cells become cells."""
    cells: list[dict[str, Any]] = []
    inside = False
    for line in text.removesuffix("\n").split("\n"):
        own = _OWN_LINE.fullmatch(line)
        if own and own["kind"]:
            cells.append({"kind": own["kind"], "id": own["id"], "lines": [], "extras": {}})
            inside = True
        elif own and own["extras"] and inside and not cells[-1]["lines"]:
            cells[-1]["extras"] = json.loads(own["extras"])
        elif own and not own["extras"]:
            inside = inside and not own["end"]
        elif inside:
            cells[-1]["lines"].append(line)
        else:
            cells.append({"kind": "raw", "id": "conflict", "lines": [line], "extras": {}})
            inside = True
    notebook, taken = new_notebook(metadata=nbformat.from_dict(metadata)), set()
    for number, cell in enumerate(cells):
        name = f"{cell['id'][:50]}-{number}" if cell["id"] in taken else cell["id"]
        taken.add(name)
        notebook.cells.append(_NEW_CELL[cell["kind"]]("\n".join(cell["lines"]), id=name))
        notebook.cells[-1].update(nbformat.from_dict(cell["extras"]))
    return nbformat.writes(notebook).encode() + b"\n"


def _source(cell: Mapping[str, Any]) -> str:
    return "".join(cell["source"]).replace("\r\n", "\n").rstrip()
