"""The ``bdt`` command: argument parsing and printing only.

Each command imports what it needs when it runs, so that ``bdt --help`` does not wait for nbgrader.
"""

import atexit
import errno
import gc
import os
import sys
from itertools import chain

import click

from bdt_course import __version__
from bdt_course.commands import (
    collecting,
    composing,
    deadlines,
    examining,
    forgetting,
    grading,
    marking,
    preparing,
    results,
    teams,
)
from bdt_course.commands.printing import warn
from bdt_course.errors import CourseError

STEPS: dict[str, list[click.Command]] = {
    "Start a term": [grading.demo, preparing.init, deadlines.timezone, deadlines.late_policy, collecting.roster],
    "Set work": [composing.compose, preparing.release, deadlines.due, deadlines.extend, teams.group, examining.exam],
    "Take it in": [collecting.collect, collecting.link, deadlines.handed_in],
    "Grade and mark": [grading.grade, grading.accept, marking.mark, marking.adjust, marking.report],
    "Give results": [results.solutions, results.export],
    "After the term": [preparing.new_term, forgetting.forget],
}


class _Bdt(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for step, commands in STEPS.items():
            with formatter.section(step):
                formatter.write_dl([(f"{each.name:{width}}", each.get_short_help_str(limit=200)) for each in commands])

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except KeyboardInterrupt:
            # As a shell reports it, so that a script can tell it from a failure.
            ctx.exit(130)


@click.group(cls=_Bdt, commands=list(chain.from_iterable(STEPS.values())))
@click.version_option(__version__, message="bdt-course %(version)s")
def app() -> None:
    """Run a course on Bayesian decision theory. Except for demo and init, run commands in the course folder."""


def main() -> None:
    # jsonschema does without this optional parser of addresses, which no notebook needs and takes a second to load.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Importing makes many objects and no garbage. At the usual threshold, looking for some is a tenth of a command.
    gc.set_threshold(250_000)
    # So is looking for some on the way out.
    atexit.register(gc.freeze)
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
