"""Imports point one way, and the light entry points stay light."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter

import pytest

from bdt_course.materials import PACKAGE

BASE = {"errors", "materials"}
MAY_IMPORT = {
    "theory": set(),
    "data": {"theory"},
    "figures": {"theory", "data"},
    "exercises": {"theory", *BASE},
    "text": {"exercises", *BASE},
    "grading": {"exercises", "theory", *BASE},
    "typesetting": {"grading", "text", *BASE},
    "classroom": {"typesetting", "grading", "text", "exercises", "figures", "theory", *BASE},
    "commands": {"classroom", "grading", "exercises", "text", *BASE},
}


# Each part of the classroom imports only those before it.
CLASSROOM = "course gradebook lms roster deadlines late_policy compose exam release collect copying results grade"
CLASSROOM_ORDER = [*CLASSROOM.split(), "marking", "creation", "new_term", "forgetting", "simulation", "stock"]


@cache
def nodes_in(path):
    """Its imports and its constants."""
    kinds = ast.Import | ast.ImportFrom | ast.Constant
    return [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, kinds)]


def modules_imported():
    """Each module of ours, with those of ours that it imports anywhere, for type hints too."""
    paths = {".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in nodes_in(path):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                module = getattr(node, "module", alias.name)
                graph[name] |= {whole if (whole := f"{module}.{alias.name}") in paths else module} & paths.keys()
    return graph


def test_no_import_circle():
    # The top level imports nothing until a name is asked of it. Its imports are there for editors alone.
    order = list(TopologicalSorter(modules_imported() | {"bdt_course": set()}).static_order())
    assert order.index("bdt_course.errors") < order.index("bdt_course.cli")


def test_the_classroom_is_in_order():
    def place(module):
        return CLASSROOM_ORDER.index(module.split(".")[2]) if module.startswith("bdt_course.classroom.") else -1

    inside = {name: used for name, used in modules_imported().items() if place(name) >= 0}
    assert [(name, other) for name, used in inside.items() for other in used if place(other) > place(name)] == []


def imports_of(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in nodes_in(path):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)


@pytest.mark.parametrize("layer", sorted({*MAY_IMPORT, *(path.parent.name for path in PACKAGE.glob("*/*.py"))}))
def test_a_layer_imports_only_those_below_it(layer):
    # The package's top level is the library.
    used = {[*parts, "theory"][1] for parts in imports_of(layer) if parts[0] == "bdt_course"}
    assert used and used <= {layer, *MAY_IMPORT[layer]}


def test_the_theory_needs_only_numpy_and_scipy():
    assert {parts[0] for parts in imports_of("theory")} - sys.stdlib_module_names == {"bdt_course", "numpy", "scipy"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import bdt_course; bdt_course.decide, bdt_course.check", {"matplotlib", "nbgrader", "sklearn"}),
        ("import bdt_course.classroom.grade.running, bdt_course.classroom.results.report", {"nbgrader"}),
        ("import bdt_course.classroom.grade.workers", {"nbgrader", "matplotlib"}),
    ],
)
def test_what_an_import_loads(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True, cwd=PACKAGE.parent).split())


def test_only_its_own_module_knows_an_lms_by_name():
    from bdt_course.classroom.lms import PLAIN, SOURCES

    for path in PACKAGE.rglob("*.py"):
        texts = {node.value for node in nodes_in(path) if isinstance(node, ast.Constant)}
        assert not texts & (SOURCES.keys() - {PLAIN.name, path.stem}), path
