"""The cells of a chapter's text that must run before some of its code can."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bdt_course.grading.names import names_in, parse
from bdt_course.text.background import Quotation, whole
from bdt_course.text.book import Book, Spot

SET_UP = """\
import numpy as np

import bdt_course as bdt
from bdt_course import check, my_numbers

bdt.start("{name}")
np.set_printoptions(precision=4, suppress=True)"""
LOGIN = 'login = ""'
ALWAYS_THERE = names_in(f"{SET_UP}\n{LOGIN}").bound
_NAMING: dict[type, str] = {ast.Name: "id", ast.FunctionDef: "name", ast.ClassDef: "name", ast.arg: "arg"}


def providers(book: Book, spot: Spot, code: Iterable[str]) -> Iterator[Quotation]:
    """For code that stands at ``spot``: the nearest cells above it that set what it reads, and theirs in turn."""
    wanted = _read_before_set("\n".join(code))
    for index in reversed(range(spot.index)):
        for piece in reversed(_pieces(whole(book, Spot(spot.chapter, index)))) if wanted else ():
            if wanted & (bound := names_in(piece.source).bound):
                wanted = wanted - bound | _read_before_set(piece.source)
                yield piece


def clear_of(answers: set[str], code: str) -> str:
    """One chapter's text may use the name of another's exercise, and must not replace a student's answer."""
    names, tree = names_in(code), parse(code)
    if not tree or not answers & (names.defined | names.used):
        return code
    for node in ast.walk(tree):
        if field := _NAMING.get(type(node)):
            setattr(node, field, getattr(node, field) + "_" * (getattr(node, field) in answers))
    return ast.unparse(tree)


def _pieces(cell: Quotation) -> list[Quotation]:
    """A chapter's set-up cell cannot come whole, since it names the chapter. Its ``show`` is its own, too."""
    if cell.passage.role != "code":
        return []
    if ".start(" not in cell.source:
        return [cell]
    lines = enumerate(_statements(cell.source))
    return [Quotation(cell.spot, place, place + 1, replace(cell.passage, text=line)) for place, line in lines]


def _read_before_set(code: str) -> set[str]:
    wanted, bound = set[str](), set(ALWAYS_THERE)
    for names in map(names_in, _statements(code)):
        wanted |= names.used - bound
        bound |= names.bound
    return wanted


def _statements(code: str) -> list[str]:
    tree = parse(code)
    return [ast.unparse(statement) for statement in tree.body] if tree else []
