"""What it takes to read the site's questions: checkers kept as text, and a choice among sets of numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bdt_course.errors import CourseError
from bdt_course.exercises.session import NOT_SET_UP, current_session
from bdt_course.exercises.storing import record

# The site's questions have a pool of one, so any login picks the public variant.
LOGIN = "reader"


@record("Checker")
@dataclass(frozen=True)
class Checker:
    """Stands for the function ``name`` that ``source`` defines, with that function's signature."""

    source: str
    name: str

    @cached_property
    def __wrapped__(self) -> Callable[..., Any]:
        names: dict[str, Any] = {}
        exec(self.source, names)
        return names[self.name]

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.__wrapped__(*arguments, **named)


def version_name(name: str, number: int) -> str:
    return f"{name}/{number}"


def choose_numbers(name: str, number: int) -> None:
    """From now on, show this set of numbers for the exercise ``name``, and check its answer against them."""
    if not (key := current_session().bundled):
        raise CourseError(NOT_SET_UP)
    questions = key.questions
    if version_name(name, number) not in questions:
        raise CourseError(f"{name} has no set of numbers {number!r}.")
    questions[name] = questions[version_name(name, number)]
