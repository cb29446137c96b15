"""The ``bdt`` command: argument parsing and printing only.

Each command imports what it needs when it runs, so that ``bdt --help`` does not wait for nbgrader.
"""

import errno
import gc
import os
import sys
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bdt_course import __version__
from bdt_course.commands import collecting, composing, deadlines, examining, grading, marking, preparing, results, teams
from bdt_course.commands.printing import say, warn
from bdt_course.errors import CourseError

STEPS: dict[str, list[Any]] = {
    "Start a term": [grading.demo, preparing.init, deadlines.timezone, deadlines.late_policy, collecting.roster],
    "Set work": [composing.compose, preparing.release, deadlines.due, deadlines.extend, teams.group, examining.exam],
    "Take it in": [collecting.collect, collecting.link, deadlines.handed_in],
    "Grade and mark": [grading.grade, grading.accept, marking.mark, marking.adjust, marking.report],
    "Give results": [results.solutions, results.export],
    "Go on to the next term": [preparing.new_term],
}


class _ByStep(TyperGroup):
    """Typer's own panels would load rich, which the help would wait for."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for step, functions in STEPS.items():
            names = [function.__name__.replace("_", "-") for function in functions]
            with formatter.section(step):
                formatter.write_dl([(n.ljust(width), self.commands[n].get_short_help_str(limit=200)) for n in names])


app = typer.Typer(
    cls=_ByStep,
    help="Run a course on Bayesian decision theory. Except for demo and init, run commands in the course folder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in chain.from_iterable(STEPS.values()):
    # Otherwise the -2 of "bdt adjust ID STUDENT -2" would be read as an option.
    app.command(context_settings={"ignore_unknown_options": command is marking.adjust})(command)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"bdt-course {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # jsonschema does without this optional parser of addresses, which no notebook needs and takes a second to load.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Importing makes many objects and no garbage. At the usual threshold, looking for some is a tenth of a command.
    gc.set_threshold(50_000)
    try:
        try:
            app(prog_name="bdt")
        finally:
            sys.stdout.flush()
    except CourseError as error:
        warn(str(error))
        sys.exit(1)
    except OSError as error:
        advice = " Free some space, and run the command again." * (error.errno in (errno.ENOSPC, errno.EDQUOT))
        place = "" if error.filename is None else f"{error.filename}: "
        warn(f"{place}{error.strerror or error}.{advice}")
        # What could not be written is still in the buffer, and Python would try again as it exits.
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
