"""What every command in a course folder starts with."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from bdt_course.commands.printing import warn

if TYPE_CHECKING:
    from bdt_course.classroom.course.folder import Course
    from bdt_course.classroom.gradebook.transactions import Gradebook


@contextmanager
def opened(
    assignment: str | None = None, *, read_only: bool = False, in_steps: bool = False
) -> Iterator[tuple["Course", "Gradebook"]]:
    """The course and its gradebook, with no other command at work in it.

    The command is one transaction, of files and rows alike. A long one goes ``in_steps``, which it begins itself.
    """
    from bdt_course.classroom.course.folder import Course
    from bdt_course.classroom.gradebook.opening import open_gradebook

    course = Course(Path())
    if assignment is not None:
        course.require(assignment)
    with (
        nullcontext() if read_only and not course.private.is_dir() else course.locked(warn),
        open_gradebook(course, read_only=read_only) as gradebook,
        nullcontext() if read_only or in_steps else gradebook.begin(),
    ):
        yield course, gradebook
