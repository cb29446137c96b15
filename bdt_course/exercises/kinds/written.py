"""Write a proof or an explanation. No ``check`` judges it, so it is kept apart from the questions that one does."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from bdt_course.exercises.card import points_text
from bdt_course.exercises.paper import PaperForm
from bdt_course.exercises.storing import record
from bdt_course.exercises.weights import shared_out
from bdt_course.exercises.writing import escaped


@record("WrittenQuestion")
@dataclass(frozen=True)
class WrittenQuestion:
    """For a person to mark. The rubric is a list of (points, what earns them)."""

    name: str
    points: float
    model_answer: str
    rubric: list[tuple[float, str]]

    @classmethod
    def of(cls, name: str, model_answer: str, rubric: Sequence[tuple[float, str]]) -> Self:
        return cls(name, round(sum(worth for worth, _ in rubric), 6), inspect.cleandoc(model_answer), [*rubric])

    def set_as(self, name: str, points: float | None) -> Self:
        """A copy under this name, and with these points unless they are None."""
        worths = [worth for worth, _ in self.rubric]
        shares = worths if points is None else shared_out(points, worths)
        rubric = [(share, what) for share, (_, what) in zip(shares, self.rubric, strict=True)]
        return replace(self, name=name, points=self.points if points is None else points, rubric=rubric)

    def explain(self, given: dict[str, Any]) -> list[str]:
        return [self.model_answer, "Compare your answer with what a marker looks for:", self._marks()]

    def paper_form(self, given: dict[str, Any]) -> PaperForm:
        return PaperForm("", ["**Rubric**", self._marks(), "**A model answer**", self.model_answer], room=22)

    def _marks(self) -> str:
        return "\n".join(f"- {escaped(what)} ({points_text(worth)})" for worth, what in self.rubric)
