"""Plain data: the only form in which answers are judged."""

from collections.abc import Iterable, Mapping, Set
from itertools import islice
from typing import Any

import numpy as np

from bdt_course.theory.inputs import FloatArray

MAX_ITEMS = 200_000
MAX_DEPTH = 12


class NotPlain(TypeError):
    """An answer holds something other than numbers, text, lists and dictionaries."""


def to_plain(answer: Any) -> Any:
    """An answer as None, numbers, text, lists and dictionaries. An unfilled ``...`` becomes None."""
    room = MAX_ITEMS

    def convert(value: Any, depth: int) -> Any:
        nonlocal room
        room -= value.size if isinstance(value, np.ndarray) else 1
        if room < 0 or depth > MAX_DEPTH:
            raise NotPlain("the answer is far larger than any right one")
        if value is None or value is Ellipsis:
            return None
        if type(value) in (bool, float):
            return value
        # Most of what a judge receives is rows of numbers.
        if type(value) is list and depth < MAX_DEPTH and len(value) <= room and set(map(type, value)) <= {float}:
            room -= len(value)
            return value.copy()
        if type(value) is int:
            return value if abs(value) < 2**63 else float(max(-(10**308), min(value, 10**308)))
        if isinstance(value, str):
            return _text(value)
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.kind in "biuf" and value.dtype.itemsize <= 8:
                return value.tolist()
            if value.dtype.kind in "fc" and not np.imag(value).any():
                return np.real(value).astype(float).tolist()
            return convert(value.tolist(), depth + 1)
        if isinstance(value, Mapping):
            return {_text(key): convert(item, depth + 1) for key, item in value.items()}
        if hasattr(value, "__array__"):
            return convert(np.asarray(value), depth + 1)
        if isinstance(value, Iterable):
            items = [convert(item, depth + 1) for item in islice(value, MAX_ITEMS + 1)]
            return sorted(items, key=lambda item: (str(type(item)), item)) if isinstance(value, Set) else items
        try:
            return float(value)
        except (TypeError, ValueError):
            raise NotPlain(f"a {type(value).__name__} is not a number or an array of numbers") from None

    return convert(answer, 0)


def _text(value: Any) -> str:
    return str(value)[:1000].encode(errors="replace").decode()


def is_blank(value: Any) -> bool:
    """Whether a plain answer is still its stub, with nothing in place of any ``...`` or between its quotes."""
    if isinstance(value, dict | list):
        return all(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or value == ""


def as_floats(value: Any) -> FloatArray | None:
    """Plain data as an array, or None if it is not a rectangular array of numbers."""
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def show(value: Any) -> str:
    """A value as a student would type it, cut short if it is long."""
    if isinstance(value, list | tuple | np.ndarray) and (array := as_floats(value)) is not None:
        formatter: Any = {"float_kind": lambda number: _figures(number, 6)}
        text = np.array2string(array, separator=", ", threshold=120, max_line_width=90, formatter=formatter)
    elif isinstance(value, list | tuple):
        text = "(" + ", ".join(show(item) for item in value[:20]) + (", ...)" if len(value) > 20 else ")")
    elif isinstance(value, float):
        text = _figures(value, 8)
    else:
        text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 1500 else text[:1500] + " ..."


def _figures(number: float, count: int) -> str:
    """Large numbers are written out, since they often differ only in their last figures."""
    return f"{number:z.{15 if 1e5 <= abs(number) < 1e15 else count}g}"
