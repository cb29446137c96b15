"""Our own records as JSON: keys, cases and marks. Nothing is ever pickled, and only an array brings in numpy."""

import dataclasses
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from bdt_course.errors import CourseError

KEY_FORMAT = 1

_Record = TypeVar("_Record", bound=type)
RECORDS: dict[str, type] = {}
_STORED_AS: dict[type, str] = {}


def record(name: str) -> Callable[[_Record], _Record]:
    """Let ``dumps`` and ``loads`` carry a dataclass. This name and its fields' names are part of the stored format."""

    def register(cls: _Record) -> _Record:
        if RECORDS.setdefault(name, cls) is not cls:
            raise ValueError(f"Two classes are stored as {name}.")
        _STORED_AS[cls] = name
        return cls

    return register


def dumps(value: Any) -> str:
    """JSON that keeps arrays, tuples and records. For our own data, never for a submission's."""
    return json.dumps(_tagged(value), separators=(",", ":"))


def loads(text: str) -> Any:
    return json.loads(text, object_hook=_untagged)


def usable_key(text: str, origin: str | Path) -> str:
    """The text, if this version knows its format. Only its first line is read."""
    with named_if_damaged(origin):
        if (found := loads(text.partition("\n")[0].rstrip(",\r") + "}")["format"]) > KEY_FORMAT:
            raise CourseError(f"{origin} has format {found}, from a newer bdt-course. Upgrade bdt-course.")
    return text


@contextmanager
def named_if_damaged(origin: str | Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{origin} is damaged ({error}). Get a fresh copy of it.") from None


def _tagged(value: Any) -> Any:
    if isinstance(value, tuple):
        return {"$": "tuple", "items": [_tagged(item) for item in value]}
    if isinstance(value, list):
        return [_tagged(item) for item in value]
    if isinstance(value, dict):
        return {key: _tagged(item) for key, item in value.items()}
    if type(value) in _STORED_AS:
        fields = {field.name: _tagged(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return {"$": _STORED_AS[type(value)], **fields}
    if not hasattr(value, "dtype"):
        return value
    # An array has a length, and one of numpy's scalars has none, unless it is text.
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return value.item()
    return {"$": "array", "dtype": value.dtype.str, "shape": value.shape, "items": value.ravel().tolist()}


def _untagged(fields: dict[str, Any]) -> Any:
    match fields.pop("$", None):
        case None:
            return fields
        case "array":
            import numpy as np

            return np.array(fields["items"], dtype=fields["dtype"]).reshape(fields["shape"])
        case "tuple":
            return tuple(fields["items"])
        case name:
            return RECORDS[name](**fields)
