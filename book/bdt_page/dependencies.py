"""Which statements of the cells above a cell must run before it.

Statements and not cells, so that a cell which draws, or which imports scipy, can still give the rest of its names.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from bdt_course.grading.names import names_in, parse

_SETTING = re.compile(r"\w+(\.\w+)*\.(set|seed)\w*")
_LEAVE_ALONE = ("print(", "bdt.", "show.")


@dataclass(frozen=True)
class Statement:
    """``node`` is None for a whole cell that is not Python. ``passed`` are the names that its bare calls are given."""

    cell: str
    node: ast.stmt | None
    binds: frozenset[str]
    uses: frozenset[str]
    alters: frozenset[str] = frozenset()
    passed: frozenset[str] = frozenset()
    makes_generator: bool = False

    @property
    def place(self) -> str:
        return f"{self.cell}:{self.node.lineno if self.node else 1}"


@lru_cache(maxsize=256)
def statements(cell: str, source: str, is_answer: bool) -> list[Statement]:
    """A bare call in an answer is the reader trying it out, and no other cell should wait for that."""
    if (tree := parse(source)) is None:
        return [Statement(cell, None, names_in(source).bound, frozenset())]
    found = []
    for node in tree.body:
        names = names_in(text := ast.unparse(node))
        passed = frozenset(() if is_answer else _passed(node))
        alters = frozenset(_altered(node))
        found.append(Statement(cell, node, names.bound, names.used, alters, passed, "default_rng" in text))
    return found


def needed(above: list[Statement], names: Iterable[str]) -> list[Statement]:
    """All that may bear on these names, in order. To run one too many does no harm."""
    modules = {name for each in above if isinstance(each.node, ast.Import | ast.ImportFrom) for name in each.binds}
    generators = {name for each in above if each.makes_generator for name in each.binds}
    effects = [each.binds | each.alters | (each.passed - modules) | (each.uses & generators) for each in above]
    wanted, chosen = set(names), set[int]()
    while more := {place for place, effect in enumerate(effects) if effect & wanted} - chosen:
        chosen |= more
        wanted.update(*(above[place].uses for place in more))
    return [above[place] for place in sorted(chosen)]


def signature(above: list[Statement], statement: Statement) -> str:
    """It changes with anything that the statement's result may depend on, and with the version of Python."""
    chosen = [*needed(above, statement.uses), statement]
    return "\n".join(ast.unparse(each.node) if each.node else "" for each in chosen)


def _altered(statement: ast.stmt) -> Iterator[str]:
    """As by ``table[0] = 1`` or ``np.set_printoptions(...)``."""
    for node in _run_at_once(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield from _names(node.value)
        elif isinstance(node, ast.Call) and _SETTING.fullmatch(ast.unparse(node.func)):
            yield from _names(node.func)


def _passed(statement: ast.stmt) -> Iterator[str]:
    """A call whose result is dropped, such as ``rows.append(row)``, is there for its effect."""
    for node in _run_at_once(statement):
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if is_call and not ast.unparse(node).startswith(_LEAVE_ALONE):
            yield from _names(node)


def _run_at_once(statement: ast.stmt) -> Iterable[ast.AST]:
    return () if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ast.walk(statement)


def _names(tree: ast.AST) -> Iterator[str]:
    return (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
