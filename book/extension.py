"""What the book adds to Sphinx: explorers on written pages, plain-text docstrings, and the finishing of its pages."""

import re
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator

import bdt_course
from bdt_course.errors import CourseError
from book.finishing import finish
from book.pictures import explorer_html

# Sphinx and MyST-NB put these on every page, whatever the theme.
_NOT_OURS = re.compile(r"_static/(pygments|mystnb|documentation_options|doctools|sphinx_highlight)\b")
_CODE_OR_MARKUP = re.compile(r"(``.*?``)|([|*\\]|_\b)")


class ExplorerDirective(SphinxDirective):
    """``{explorer} module.function`` shows an explorer of ``bdt_course.figures`` on a top-level page."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        module, _, name = self.arguments[0].partition(".")
        explorer = getattr(import_module(f"bdt_course.figures.{module}"), name)()
        address = f"figures/{self.env.docname}/{name}"
        html = explorer_html(explorer, Path(self.config.book_outdir, address), address)
        return [nodes.raw("", html, format="html")]


def write_tex(writer: HTML5Translator, node: nodes.Element) -> None:
    """``built_pages.py`` typesets it."""
    tag = "span" if isinstance(node.parent, nodes.TextElement) else "div"
    kind = "tex display" if isinstance(node, nodes.math_block) else "tex"
    writer.body.append(f'<{tag} class="{kind}">{escape(node.astext())}</{tag}>')
    raise nodes.SkipNode


def wrap_tables(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """A table that is too wide scrolls in its wrapper."""
    for table in list(doctree.findall(nodes.table)):
        wrapper = nodes.container(classes=["table-wrapper"])
        table.parent.replace(table, wrapper)
        wrapper.append(table)


def escape_docstring(app: Sphinx, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """Docstrings are plain text with ``code`` and examples, so the bars of |y - t| are not markup."""
    in_example = False
    for place, line in enumerate(lines):
        in_example = line.startswith(">>>") or (in_example and bool(line))
        if not in_example:
            lines[place] = _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", line)


def add_imports(app: Sphinx, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """An example is tested among its module's names. A reader's copy of it needs them imported."""
    code = [line for line in lines if line.startswith((">>> ", "... "))]
    used = set(re.findall(r"(?<![\w.])\w+(?=[(.])", " ".join(code)))
    ours = ", ".join(sorted(used & set(dir(bdt_course))))
    imports = [">>> import numpy as np"] * ("np" in used) + [f">>> from bdt_course import {ours}"] * bool(ours)
    if code:
        start = lines.index(code[0])
        lines[start:start] = [line for line in imports if line not in code]


def skip_tuple_fields(app: Sphinx, what: str, name: str, member: Any, skip: bool, options: Any) -> bool:
    """They are in their class's signature, and Python's docstring for them says nothing."""
    return skip or str(member.__doc__).startswith("Alias for field number")


def suit_the_theme(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    for kind in ("css_files", "script_files"):
        context[kind] = [file for file in context[kind] if file.filename and not _NOT_OURS.match(str(file.filename))]


def leave_search_to_pagefind(app: Sphinx) -> None:
    setattr(app.builder, "search", False)  # noqa: B010


def finish_pages(app: Sphinx, failure: Exception | None) -> None:
    try:
        faults = [] if failure else finish(Path(app.outdir), [*app.env.found_docs, "search"])
    except CourseError as error:
        faults = [str(error)]
    for fault in faults:
        logging.getLogger(__name__).warning(fault)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("book_outdir", str(app.outdir), "")
    app.add_directive("explorer", ExplorerDirective)
    app.add_html_math_renderer("tex", (write_tex, None), (write_tex, None))
    app.connect("builder-inited", leave_search_to_pagefind)
    app.connect("doctree-resolved", wrap_tables)
    app.connect("autodoc-process-docstring", escape_docstring)
    app.connect("autodoc-process-docstring", add_imports)
    app.connect("autodoc-skip-member", skip_tuple_fields)
    app.connect("html-page-context", suit_the_theme, priority=900)
    app.connect("build-finished", finish_pages)
    return {"parallel_read_safe": True}
