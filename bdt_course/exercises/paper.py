"""An exercise as it is set on paper, where no card shows the numbers and a person does the marking."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bdt_course.exercises.writing import tex


@dataclass(frozen=True)
class PaperForm:
    """All in Markdown. ``shown`` has the variant's numbers or steps, and ``key`` the answer and how it is marked.

    ``blanks`` gives the shape of the boxes for each final answer, by its label. ``room`` is for the work, in lines.
    """

    shown: str
    key: list[str]
    blanks: dict[str, tuple[int, ...]] = field(default_factory=dict)
    room: int = 8
    marked_against_statement: bool = False


def numbers_markdown(given: dict[str, Any]) -> str:
    """In full, since the answer is worked from them. What is not a number or a table of them is shown as code."""
    numeric = {name: value for name, value in given.items() if _is_numeric(value)}
    others = [f"`{name} = {value!r}`" for name, value in given.items() if name not in numeric]
    equations = r", \qquad ".join(equation(name, tex(value, _in_full)) for name, value in numeric.items())
    return "\n\n".join(["#### Your numbers"] * bool(given) + [f"$${equations}$$"] * bool(numeric) + others)


def equation(name: str, value: str) -> str:
    escaped = "".join(rf"\{letter}" if letter in "_{}$%&#" else letter for letter in name)
    return rf"\texttt{{{escaped}}} = " + value.replace(", ", r",\ ")


def _is_numeric(value: Any) -> bool:
    return all(map(_is_numeric, value)) if isinstance(value, list) else type(value) in (int, float)


def _in_full(number: float) -> str:
    return np.format_float_positional(number, 12, fractional=False, trim="-")
