"""The functions that a question holds, as text that the site may publish."""

import ast
import dataclasses
from types import FunctionType
from typing import Any

import numpy as np

from bdt_course.exercises.excerpt import excerpt
from book.bdt_page.versions import Checker


def with_checkers(value: Any, given: dict[str, Any]) -> Any:
    """A question, or a part of one, with a ``Checker`` in place of each function. ``given`` is its one variant."""
    if isinstance(value, FunctionType):
        return Checker(_published(value, given), "holds")
    if isinstance(value, list):
        return [with_checkers(item, given) for item in value]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: with_checkers(getattr(value, field.name), given) for field in dataclasses.fields(value)}
        return dataclasses.replace(value, **parts)
    return value


def _published(function: FunctionType, given: dict[str, Any]) -> str:
    """Without comments and docstrings, which explain the answer.

    A helper that takes nothing but given numbers works out a part of the answer, and would do so for any student's
    numbers. It is published as its result on the public ones.
    """
    tree = ast.parse(excerpt(function, "holds"))
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            parameters = [each.arg for each in node.args.args]
            if node.name != "holds" and parameters and set(parameters) <= given.keys():
                result = np.asarray(function.__globals__[node.name](*(np.array(given[name]) for name in parameters)))
                node.body = ast.parse(f"import numpy\nreturn numpy.array({result.tolist()})").body
            elif ast.get_docstring(node):
                del node.body[0]
    return ast.unparse(tree)
