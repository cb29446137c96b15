"""What the page has in place of scikit-learn: the data sets that ship with it, and what the text's models gave."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from bdt_course.exercises.storing import loads

from .dependencies import Statement, signature

FILE = Path(__file__).with_name("stored.json")
DATA_SETS = ("breast_cancer", "digits")


def stored(key: str) -> Any:
    """A fresh copy, or None. A key is a data set's name or a statement's place."""
    return loads(_texts().get(key, "null"))


def stored_results(program: list[Statement]) -> dict[str, str]:
    """For each of the book's own statements whose results are stored, their key by its signature."""
    return {signature(program[:n], each): each.place for n, each in enumerate(program) if each.place in _texts()}


def use_stored_data_sets() -> None:
    if FILE.is_file():
        from bdt_course.data import held_out

        for name in DATA_SETS:
            setattr(held_out, name, partial(_data_set, name, getattr(held_out, name)))


@cache
def _texts() -> dict[str, str]:
    return loads(FILE.read_text(encoding="utf-8")) if FILE.is_file() else {}


@cache
def _data_set(name: str, original: Any) -> Any:
    from bdt_course.data.held_out import Cases, Split

    if (halves := stored(name)) is None:
        return original()
    for array in (*halves[0], *halves[1]):
        array.setflags(write=False)
    return Split(*(Cases(*half) for half in halves))
