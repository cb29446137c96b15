"""Whether a variable still holds what its cell says. A kernel keeps the old value when a cell fails or drops a name."""

import os
import re
import sys
import textwrap
from functools import cache
from typing import Any

MISSING: Any = object()

_DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_FAILED = "The cell that defines `{name}` stopped with {error}, so it gave no new answer. Correct it and run it again."
_DROPPED = (
    "The cell that defined `{name}` no longer does. Your answer must keep that name: change it back if you have "
    "renamed it, and run its cell again."
)


def seems_to_define(source: str) -> frozenset[str]:
    """By a pattern and not a parser, because the cell may be one that does not parse."""
    return frozenset(a or b for a, b in _DEFINITION.findall(textwrap.dedent(source)))


class Leftovers:
    """Follows the cells that a shell runs. It changes no variable."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        # For each name, the text of the cell that last set it.
        self.sources: dict[str, str] = {}
        self._defined_in: dict[str, str | None] = {}
        self._before: dict[str, Any] = {}
        self._found: dict[str, tuple[Any, str]] = {}

    def why_left_over(self, name: str, answer: Any) -> str:
        """Empty unless this answer is an earlier one than its cell shows."""
        value, reason = self._found.get(name, (None, ""))
        return reason if value is answer else ""

    def before_cell(self, cell: Any) -> None:
        defined = seems_to_define(cell.raw_cell)
        # Before IPython 8.3, and outside a browser, cells have no ids.
        here = getattr(cell, "cell_id", None)
        for name in [name for name, where in self._defined_in.items() if here and where == here]:
            del self._defined_in[name]
            self._found[name] = self._names.get(name, MISSING), _DROPPED.format(name=name)
        for name in defined:
            self._found.pop(name, None)
            self._defined_in[name] = here
        self._before = {name: self._names.get(name, MISSING) for name in defined}

    def after_cell(self, result: Any) -> None:
        before, self._before = self._before, {}
        if result:
            self.sources |= dict.fromkeys(seems_to_define(result.info.raw_cell), result.info.raw_cell)
        if result and (error := result.error_before_exec or result.error_in_exec):
            for name, value in before.items():
                self._found[name] = value, _FAILED.format(name=name, error=f"`{type(error).__name__}`")
        # Only a value that is still there is a leftover, and the others may be large.
        self._found = {name: each for name, each in self._found.items() if self._names.get(name, MISSING) is each[0]}


@cache
def watch_cells() -> Leftovers:
    """A grader judges whatever a variable holds, so it watches nothing."""
    watching = "IPython" in sys.modules and os.environ.get("NBGRADER_EXECUTION") != "autograde"
    shell = sys.modules["IPython"].get_ipython() if watching else None
    leftovers = Leftovers(shell.user_ns if shell else {})
    if shell:
        shell.events.register("pre_run_cell", leftovers.before_cell)
        shell.events.register("post_run_cell", leftovers.after_cell)
    return leftovers
