"""Answers that were worked on somebody else's variant, or on the public one."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from bdt_course.classroom.copying.works import Clue, Work
from bdt_course.exercises.key import Key
from bdt_course.exercises.kind import Question
from bdt_course.exercises.logins import normal_login
from bdt_course.exercises.plain import to_plain
from bdt_course.exercises.verdict import Verdict
from bdt_course.grading.assignment import answer_id
from bdt_course.grading.names import parse
from bdt_course.grading.result import Mark

PUBLIC = "the public variant"
# In nats: the most that one answer can say, and what a digit says. A free digit would say 2.3, but an answer's digits
# depend on each other.
_MOST, _DIGIT = 12.0, 1.5


def add_clues(work: Work, login: str, marks: Iterable[Mark], key: Key) -> None:
    """With no login a notebook shows the public variant, so its answers say nothing."""
    for mark in marks if normal_login(login) else ():
        question, cell = key.questions.get(mark.name), answer_id(mark.name)
        if question and question.givens and mark.verdict and cell in work.answers:
            value = _typed_value(work.answers[cell][0].source, mark.name)
            figures = list(_figures(value))
            if mark.verdict.full:
                work.holds.add(f"{cell} = {figures}")
            else:
                work.holds.add(f"{cell} ≠ {figures}")
            # An earlier term had other variants.
            if work.origin == "class":
                work.holds.add(f"{cell} on {question.place(login)}")
                _add_variant_seen(work, cell, question, mark.verdict, normal_login(login))
                if figures and not mark.verdict.full:
                    _add_wrong_value(work, cell, question, value, figures)


def _add_variant_seen(work: Work, cell: str, question: Question, verdict: Verdict, login: str) -> None:
    """The grader judges an answer on the variant that the notebook's saved output shows."""
    judged = to_plain(verdict.given)
    if judged and not any(judged == question.given(each) for each in (login, login.partition("@")[0], *work.authors)):
        place = next((place for place, each in enumerate(question.givens) if judged == to_plain(each)), None)
        work.clues[f"{cell} on {place}"] = Clue(_MOST, "was worked on the version that the other's login gives", cell)


def _add_wrong_value(work: Work, cell: str, question: Question, value: Any, figures: list[str]) -> None:
    """The more figures or letters it has, the less likely it is that a slip made it right for another variant."""
    weight = min(_DIGIT * sum(len(each.replace(".", "").strip("0")) for each in set(figures)), _MOST)
    wrong = "is wrong on its own version, and"
    work.clues[f"{cell} = {figures}"] = Clue(weight, f"{wrong} is the other's right answer", cell)
    # Two who were given one variant may make one slip, so this is not enough by itself.
    work.clues[f"{cell} ≠ {figures}"] = Clue(weight / 2, "has the same wrong values as the other", cell)
    if question.public_given and question.judge_variant(value, None).full:
        work.clues[f"{cell} on {PUBLIC}"] = Clue(weight, f"{wrong} right on the public one", cell)


class _Fractions(ast.NodeTransformer):
    """The exercises invite answers such as ``9 / 28``."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if isinstance(node.op, ast.Div):
            return ast.Constant(ast.literal_eval(node.left) / ast.literal_eval(node.right))
        return node


def _typed_value(source: str, name: str) -> Any:
    """None if it is computed."""
    value, tree = None, parse(source)
    for statement in tree.body if tree else ():
        if isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", "") == name:
            with suppress(ValueError, TypeError, RecursionError, ArithmeticError):
                value = to_plain(ast.literal_eval(_Fractions().visit(statement.value)))
    return value


def _figures(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in [value[name] for name in sorted(value)] if isinstance(value, dict) else value:
            yield from _figures(each)
    elif isinstance(value, str):
        yield from filter(str.isalnum, value.upper())
    elif value is not None:
        yield f"{value:.3g}"
