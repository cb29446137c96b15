"""Bayesian decision theory: the course's library, and the functions that its exercises call."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    # For editors and type checkers, which cannot follow the loading below.
    from bdt_course.exercises.session import *  # noqa: F403
    from bdt_course.exercises.solution import *  # noqa: F403
    from bdt_course.exercises.standing import *  # noqa: F403
    from bdt_course.theory.bayes import *  # noqa: F403
    from bdt_course.theory.calibration import *  # noqa: F403
    from bdt_course.theory.classification import *  # noqa: F403
    from bdt_course.theory.cones import *  # noqa: F403
    from bdt_course.theory.discriminants import *  # noqa: F403
    from bdt_course.theory.generative import *  # noqa: F403
    from bdt_course.theory.information import *  # noqa: F403
    from bdt_course.theory.likelihood_ratio import *  # noqa: F403
    from bdt_course.theory.linear_programs import *  # noqa: F403
    from bdt_course.theory.minimax import *  # noqa: F403
    from bdt_course.theory.minkowski import *  # noqa: F403
    from bdt_course.theory.normal import *  # noqa: F403
    from bdt_course.theory.predictive import *  # noqa: F403
    from bdt_course.theory.regression import *  # noqa: F403
    from bdt_course.theory.reject import *  # noqa: F403
    from bdt_course.theory.separability import *  # noqa: F403
    from bdt_course.theory.sequential import *  # noqa: F403
    from bdt_course.theory.sweeps import *  # noqa: F403
    from bdt_course.theory.utility import *  # noqa: F403


def _modules() -> Iterator[ModuleType]:
    yield import_module("bdt_course.exercises.session")
    yield import_module("bdt_course.exercises.solution")
    yield import_module("bdt_course.exercises.standing")
    for module in iter_modules(import_module("bdt_course.theory").__path__):
        yield import_module(f"bdt_course.theory.{module.name}")


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without numpy, and most chapters without scipy.
    for module in () if name.startswith("_") else _modules():
        if name in getattr(module, "__all__", ()):
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'bdt_course' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for module in _modules() for name in getattr(module, "__all__", ()))
