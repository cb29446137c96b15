"""A chapter's data and results from scikit-learn, so that in the page the cells which only use them can run."""

import ast
import copy
import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from nbformat import NotebookNode

from bdt_course.data import held_out
from book.bdt_page.dependencies import statements
from book.bdt_page.stored_data import DATA_SETS


def to_store(text: list[NotebookNode]) -> dict[str, Any]:
    """``text`` has the code cells that are no part of an exercise."""
    used = [name for name in DATA_SETS if any(f"{name}()" in cell.source for cell in text)]
    return {name: getattr(held_out, name)() for name in used} | _fitted_values(text)


def _fitted_values(text: list[NotebookNode]) -> dict[str, dict[str, Any]]:
    """By the place of each statement that makes arrays from a model, those arrays by name."""
    if not any("sklearn" in cell.source for cell in text):
        return {}
    program = [each for cell in text for each in statements(cell.id, cell.source, False)]
    names: dict[str, Any] = {}
    models, values = set[str](), {}
    with np.printoptions(), redirect_stdout(io.StringIO()):
        for statement in program:
            if statement.node is None or "show" in statement.binds | statement.uses:
                continue
            exec(code := ast.unparse(statement.node), names)
            made = {name: names.get(name) for name in statement.binds | statement.alters}
            if code.startswith("from sklearn") or statement.uses & models:
                if made and all(map(_is_data, made.values())):
                    values[statement.place] = copy.deepcopy(made)
                else:
                    models |= made.keys()
    return values


def _is_data(value: Any) -> bool:
    return all(map(_is_data, value.values())) if isinstance(value, dict) else isinstance(value, np.ndarray)
