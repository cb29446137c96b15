"""How a notebook shows a student's own numbers or steps, and a set of practice numbers with its marks."""

from dataclasses import dataclass
from html import escape
from typing import Any

from bdt_course.exercises.card import AMBER, GREY, box_html, prose_html, values_html, verdict_html
from bdt_course.exercises.logins import NO_LOGIN, PUBLIC_VERSION
from bdt_course.exercises.plain import show
from bdt_course.exercises.verdict import Verdict
from bdt_course.exercises.writing import steps_markdown


class _Given(dict[str, Any]):
    """The grader reads its plain text, to know which variant was seen."""

    def __init__(self, given: dict[str, Any], login: str = "") -> None:
        super().__init__(given)
        self.login = login


class Numbers(_Given):
    """A student's numbers for an exercise, by name."""

    def _repr_html_(self) -> str:
        heading = f"<strong>Your numbers</strong>, for the login <code>{escape(self.login)}</code>"
        if not self.login:
            heading = f"<strong>{prose_html(PUBLIC_VERSION if self else NO_LOGIN)}</strong>"
        return box_html(heading + _numbers_html(self), GREY if self.login else AMBER)


class Steps(_Given):
    """A student's steps for a proof, by letter."""

    def _repr_markdown_(self) -> str:
        login = " ".join(self.login.replace("`", "").split())
        heading = f"**Your steps**, for the login `{login}`" if self.login else f"**{PUBLIC_VERSION}**"
        return f"{heading}\n\n{steps_markdown(self)}"


@dataclass(frozen=True, repr=False)
class Practice:
    title: str
    verdict: Verdict

    def __repr__(self) -> str:
        numbers = [f"{name} = {show(value)}" for name, value in self.verdict.given.items()]
        parts = [f"{part.title}: {'right' if part.passed else part.remark}" for part in self.verdict.parts]
        advice = [*self.verdict.hints, *self.verdict.self_checks]
        return "\n".join(filter(None, [self.title, *numbers, self.verdict.message, *parts, *advice]))

    def _repr_html_(self) -> str:
        numbers = box_html(f"<strong>{self.title}</strong>{_numbers_html(self.verdict.given)}")
        return numbers if self.verdict.state == "not started" else numbers + verdict_html(self.verdict, "Practice: ")


def _numbers_html(given: dict[str, Any]) -> str:
    return values_html({name: show(value) for name, value in given.items()})
