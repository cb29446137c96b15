"""Which global names a code cell defines and uses, found without running it."""

import ast
import re
import symtable
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from bdt_course.exercises.excerpt import globals_used
from bdt_course.exercises.leftovers import seems_to_define

_LONGEST_PARSED = 200_000
_MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
_LOADING = re.compile(r"^[ \t]*%(run|store|pylab)\b", re.MULTILINE)
_ARITHMETIC = ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop
_LITERAL = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Load | ast.arguments | ast.arg | _ARITHMETIC
_REFLECTION = {"eval", "exec", "globals", "locals", "vars", "dir", "get_ipython"}
_HISTORY = re.compile(r"In|Out|_{1,3}|_i{1,3}|_[io]h|_i?\d+")
_REFLECTIVE_MODULES = {"__main__", "sys", "inspect", "IPython", "gc"}


@dataclass(frozen=True)
class Names:
    """``bound`` is ``defined`` and the imported names. An ``opaque`` cell may use names that it does not spell.

    A ``broken`` one is not Python, so its names are guessed. One that ``binds_more`` may define any name.
    One that ``only_defines`` has plain functions and values, and runs no other code.
    ``scratch`` are the names that it sets before it reads them, and never reads later, as a function would.
    """

    defined: frozenset[str]
    bound: frozenset[str]
    used: frozenset[str]
    modules: frozenset[str]
    opaque: bool
    broken: bool = False
    binds_more: bool = False
    only_defines: bool = False
    scratch: frozenset[str] = frozenset()


def parse(source: str) -> ast.Module | None:
    """A cell's syntax tree with IPython's own lines passed over, or None if it is not Python."""
    if len(source) > _LONGEST_PARSED:
        return None
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


@lru_cache(maxsize=4096)
def names_in(source: str) -> Names:
    # IPython takes away the indentation of a whole cell.
    tree = parse(source := textwrap.dedent(source))
    try:
        with warnings.catch_warnings(action="ignore"):
            plain = ast.unparse(tree) if tree and _MAGIC.search(source) else source
            table = symtable.symtable(plain, "cell", "exec") if tree else None
            if "return" in source:
                compile(plain, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        table = None
    if tree is None or table is None:
        guessed = seems_to_define(source)
        return Names(guessed, guessed, frozenset(), frozenset(), opaque=True, broken=True)
    defined = frozenset(symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned())
    imported = frozenset(symbol.get_name() for symbol in table.get_symbols() if symbol.is_imported())
    used, modules, declared = globals_used(table), set(), set()
    for node, in_function in _statements(tree):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.AugAssign | ast.Delete) and not in_function:
            used |= {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        elif isinstance(node, ast.Global):
            declared |= set(node.names)
    checked = _read_by_checks(tree) if "check" in source else set()
    used |= declared | (checked - {""})
    history = any(_HISTORY.fullmatch(name) for name in used)
    star = any(module.endswith("*") for module in modules)
    reflects = bool(used & _REFLECTION or modules & _REFLECTIVE_MODULES or "" in checked)
    opaque = bool(_MAGIC.search(source)) or reflects or history or star
    binds_more = star or "exec" in used or bool(_LOADING.search(source))
    only_defines = not opaque and all(map(_only_defines, tree.body))
    read_later = checked.union(declared, *map(globals_used, table.get_children()))
    scratch = frozenset(_set_first(tree) - read_later if defined & used else ())
    bound = defined | imported
    return Names(defined, bound, frozenset(used), frozenset(modules), opaque, False, binds_more, only_defines, scratch)


def _set_first(tree: ast.Module) -> set[str]:
    """The names that a plain assignment sets before anything else mentions them. If it fails, the cell ends there."""
    first, mentioned = set(), set()
    for statement in tree.body:
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        mentioned |= {name.id for name in names if not isinstance(name.ctx, ast.Store)}
        if isinstance(statement, ast.Assign):
            targets = [each for target in statement.targets for each in getattr(target, "elts", [target])]
            first |= {target.id for target in targets if isinstance(target, ast.Name)} - mentioned
        mentioned |= {name.id for name in names}
    return first


def _statements(block: ast.AST, in_function: bool = False) -> Iterator[tuple[ast.AST, bool]]:
    """Each statement, however deep, and whether the names that it assigns are a function's own."""
    for part in ("body", "orelse", "finalbody", "handlers", "cases"):
        for node in getattr(block, part, ()):
            yield node, in_function
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            yield from _statements(node, is_function or (in_function and not isinstance(node, ast.ClassDef)))


def _read_by_checks(tree: ast.Module) -> set[str]:
    """Given no answer, ``check`` reads the variable that it is given the name of. That is "" if it is not spelt out."""
    read = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) == "check":
            given = dict(zip(("name", "answer"), node.args, strict=False)) | {k.arg: k.value for k in node.keywords}
            if "name" in given and "answer" not in given:
                read.add(str(name.value) if isinstance(name := given["name"], ast.Constant) else "")
    return read


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list and not statement.returns:
        evaluated: ast.AST = statement.args
    elif isinstance(statement, ast.Assign) and all(isinstance(target, ast.Name) for target in statement.targets):
        evaluated = statement.value
    else:
        return False
    return all(isinstance(node, _LITERAL) for node in ast.walk(evaluated))


def importable(files: Iterable[str]) -> set[str]:
    """The modules and packages among a notebook's files. In Jupyter, too, the standard library's come first."""
    found = (re.fullmatch(r"(\w+)(?:/__init__)?\.py", file) for file in files)
    return {match[1] for match in found if match} - sys.stdlib_module_names
