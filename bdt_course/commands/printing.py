"""Printing. Students' text reaches the terminal, so control characters are taken out."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def say(text: str = "") -> None:
    print(_CONTROL.sub(" ", text))


def warn(text: str) -> None:
    print(_CONTROL.sub(" ", text), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """It appears with the first word of progress, so a run that has nothing to do does not load rich."""
    with ExitStack() as stack:

        @cache
        def bar() -> Callable[..., None]:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            console, columns = Console(stderr=True), (*Progress.get_default_columns(), MofNCompleteColumn())
            shown = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
            return partial(stack.enter_context(shown).update, shown.add_task(label, total=None))

        yield lambda done, total: bar()(completed=done, total=total)
