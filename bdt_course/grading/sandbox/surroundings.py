"""What honest code expects of a machine, supplied from inside the walls."""

import _multiprocessing
import builtins
import ctypes
import errno
import mmap
import multiprocessing.heap
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, NoReturn

from bdt_course.grading.names import importable

CORES = 2
_USES = "call getitem setitem iter len bool float int index str format enter neg abs eq lt le gt ge array mro_entries"
_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or"


class InstructorsModules:
    """Finds the assignment's own modules before installed packages of the same names, as Jupyter does."""

    def __init__(self, folder: Path, files: Sequence[str]) -> None:
        self._folder, self._names = str(folder), importable(files)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._folder]) if name in self._names else None

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        # Last, so that a student's files can be imported but displace no library. The empty entry follows %cd.
        sys.path += [self._folder, ""]


def allow_pools() -> None:
    """multiprocessing keeps its locks in /dev/shm, which all users share. Forks can inherit unnamed ones instead."""
    named: Any = _multiprocessing.SemLock
    sem_init, kept = ctypes.CDLL(None).sem_init, []

    class Unnamed:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
            kept.append(memory := mmap.mmap(-1, mmap.PAGESIZE))
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            sem_init(ctypes.c_void_p(address), 1, value)
            return named._rebuild(address, kind, most, None)

    vars(_multiprocessing)["SemLock"] = Unnamed
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # The default since Python 3.14 needs a socket. Setting it this way leaves set_start_method free to be called.
    vars(multiprocessing.context)["_default_context"]._default_context = multiprocessing.get_context("fork")
    # A pool has a process for each core, which on a large machine would pass the limit.
    vars(os).update(cpu_count=lambda: CORES, process_cpu_count=lambda: CORES)


def allow_moves() -> None:
    """Where Landlock refuses to move a file between folders, copy it and delete the original, as ``mv`` does."""
    rename = os.replace

    def move(src: Any, dst: Any, **folders: Any) -> None:
        try:
            rename(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or folders:
                raise
            source, target = Path(os.fsdecode(src)), Path(os.fsdecode(dst))
            beside = target.with_name(f".{os.getpid()}.moving")
            is_folder = source.is_dir() and not source.is_symlink()
            if is_folder:
                shutil.copytree(source, beside, symlinks=True)
            else:
                shutil.copy2(source, beside, follow_symlinks=False)
            rename(beside, target)
            (shutil.rmtree if is_folder else os.unlink)(source)

    vars(os).update(rename=move, replace=move)


def excuse_missing_packages(is_students_file: Callable[[str], bool]) -> None:
    """Let a student's import of a package that is not here succeed, so that only a use of it fails."""
    really_import = builtins.__import__

    def excusing(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        try:
            return really_import(name, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            whole_package = error.name == name.partition(".")[0] and "*" not in (fromlist or ())
            if whole_package and is_students_file(sys._getframe(1).f_code.co_filename):
                return _absent(str(error))
            raise

    builtins.__import__ = excusing


def _absent(message: str) -> Any:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise ModuleNotFoundError(message)

    def part(self: Any, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    uses = [*_USES.split(), *_OPERATORS.split(), *(f"r{name}" for name in _OPERATORS.split())]
    return type("Absent", (), {"__getattr__": part, **{f"__{name}__": refuse for name in uses}})()
