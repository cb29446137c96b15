"""Values written out as code and Markdown, for sample answers and worked solutions."""

import ast
import pprint
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from bdt_course.exercises.plain import to_plain

FIGURES = 4


def assignment(name: str, value: Any) -> str:
    text = pprint.pformat(to_plain(value), sort_dicts=False)
    names = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
    return (f"from math import {', '.join(sorted(names))}\n\n" if names else "") + f"{name} = {text}"


def code_block(text: str) -> str:
    return f"```python\n{text}\n```"


def dictionary_block(name: str, parts: dict[str, str]) -> str:
    return code_block("\n".join([f"{name} = {{", *(f'    "{part}": {text},' for part, text in parts.items()), "}"]))


def steps_markdown(steps: dict[str, Any]) -> str:
    return "\n".join(f"- **{letter}.** {text}" for letter, text in steps.items())


def escaped(plain: str) -> str:
    """Hints and rubrics are plain text with `code`, in which q* or x_1 must not start an emphasis."""
    return re.sub(r"(`[^`]*`)|([*_<])", lambda found: found[1] or rf"\{found[2]}", plain)


def rounded(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(rounded, value))}]"
    # Rounding to twelve places first turns the 1e-17 of a cancellation into 0, and adding 0 does that to -0.
    number = round(float(value), 12) + 0
    figures = max(FIGURES, len(f"{abs(number):.0f}"))
    return np.format_float_positional(number, figures, fractional=False, trim="-")


def exact(value: Any) -> str:
    """As one would type it where rounding would spoil an equality: a short decimal, or else a fraction."""
    if isinstance(value, list):
        return f"[{', '.join(map(exact, value))}]"
    fraction = Fraction(value).limit_denominator(10_000)
    if abs(value - round(value, 6)) > 1e-12 and abs(value - fraction) < 1e-12:
        return f"{fraction.numerator} / {fraction.denominator}"
    return f"{round(value, 12) + 0:.12g}"


def tex(value: Any, number: Callable[[Any], str] = rounded) -> str:
    """A vector is written (1, 2), and a table as a matrix."""
    if not isinstance(value, list):
        return value if isinstance(value, str) else number(value)
    if value and all(isinstance(row, list) and not any(isinstance(each, list) for each in row) for row in value):
        rows = r" \\ ".join(" & ".join(tex(each, number) for each in row) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    return f"({', '.join(tex(each, number) for each in value)})"
