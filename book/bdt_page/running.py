"""Running one cell from nothing, after what it depends on. No state outlives a run, so stopping one loses none."""

import ast
import linecache
import traceback
from collections.abc import Collection, Iterable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

from bdt_course.exercises.calling import FirstLines
from bdt_course.grading.names import names_in

from .dependencies import Statement, needed, signature, statements
from .stored_data import stored, stored_results

# By the names under which they are imported and known.
ABSENT = {"matplotlib": "matplotlib", "scipy": "scipy", "sklearn": "scikit-learn", "ipywidgets": "matplotlib"}
LACKING = "This needs {}, which the page lacks. It has numpy and bdt. The downloaded notebook has the rest."
_OWN_FILE = "your code"
_MOST_PRINTED = 20_000


@dataclass
class Run:
    """``error`` is for the reader, and ``needs`` names the library for want of which it arose."""

    names: dict[str, Any] = field(default_factory=lambda: {"__name__": "__main__"})
    output: str = ""
    error: str = ""
    needs: str = ""


class Cells:
    """A chapter's code cells in order, by id. Those in ``answers`` are answers to exercises."""

    def __init__(self, sources: dict[str, str], answers: Collection[str]) -> None:
        self._sources, self._answers = sources, answers

    def run(self, cell: str, edits: dict[str, str]) -> Run:
        sources, run, printed = self._sources | edits, Run(), FirstLines(_MOST_PRINTED)
        above = self._program(sources, takewhile(cell.__ne__, sources))
        with redirect_stdout(FirstLines(0)) as unseen, redirect_stderr(unseen):
            # Any array that is shown depends on numpy's print options.
            lost = self._prepare(above, {"np", *names_in(sources[cell]).used}, sources, run.names)
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                _show(sources[cell], run.names)
        except BaseException as error:
            cause = _cause(error, lost)
            run.needs = _library(cause)
            run.error = _explained(error, cause, run.needs)
        run.output = printed.getvalue()
        return run

    def _program(self, sources: dict[str, str], cells: Iterable[str]) -> list[Statement]:
        return [each for cell in cells for each in statements(cell, sources[cell], cell in self._answers)]

    @cached_property
    def _results(self) -> dict[str, str]:
        return stored_results(self._program(self._sources, self._sources))

    def _prepare(
        self, above: list[Statement], wanted: set[str], sources: dict[str, str], names: dict[str, Any]
    ) -> dict[str, BaseException]:
        """A statement that fails takes its names with it, so that no older value stands in. Returns their causes."""
        lost: dict[str, BaseException] = {}
        for statement in needed(above, wanted):
            source = sources[statement.cell]
            file = _remember(f"an earlier cell ({statement.cell})", source)
            try:
                code = ast.Module([statement.node], []) if statement.node else source
                exec(compile(code, file, "exec"), names)
            except BaseException as error:
                cause = _cause(error, lost)
                before = above[: above.index(statement)]
                if _library(cause) and (key := self._results.get(signature(before, statement))):
                    names.update(stored(key))
                    continue
                for name in statement.binds | statement.alters:
                    names.pop(name, None)
                    lost[name] = cause
        return lost


def _show(source: str, names: dict[str, Any]) -> None:
    """As in a notebook, the value of a last expression is shown, unless a semicolon ends it."""
    tree = ast.parse(source, _remember(_OWN_FILE, source))
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, _OWN_FILE, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), _OWN_FILE, "eval"), names)
        if value is not None and not source.rstrip().endswith(";"):
            print(repr(value))


def _remember(file: str, source: str) -> str:
    """So that a traceback or a card can quote a line."""
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    return file


def _cause(error: BaseException, lost: Mapping[str, BaseException]) -> BaseException:
    return lost.get(error.name or "", error) if isinstance(error, NameError) else error


def _library(cause: BaseException) -> str:
    return ABSENT.get(str(cause.name).partition(".")[0], "") if isinstance(cause, ImportError) else ""


def _explained(error: BaseException, cause: BaseException, needs: str) -> str:
    if needs:
        return LACKING.format(needs)
    frames = traceback.extract_tb(cause.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith((_OWN_FILE, "an earlier cell"))]
    # A runaway recursion has a thousand.
    lines = [f"Line {frame.lineno}: {frame.line}\n" for frame in own[-4:]]
    if cause is not error:
        lines.insert(0, f"This needs {getattr(error, 'name', '')}, from an earlier cell, which fails.\n")
    return "".join([*lines, *_last_lines(cause)]).rstrip()[:_MOST_PRINTED]


def _last_lines(error: BaseException) -> list[str]:
    """Python points at a slip with a caret on the next line, which points elsewhere once a phone has wrapped both."""
    if not isinstance(error, SyntaxError) or not error.text:
        return traceback.format_exception_only(error)
    start = (error.offset or 1) - 1
    piece = error.text[start : max((error.end_offset or 0) - 1, start)].strip()
    place = f"\nPython stopped at: {piece}" * bool(piece)
    return [f"Line {error.lineno}: {error.text.strip()}\n{type(error).__name__}: {error.msg}{place}"]
