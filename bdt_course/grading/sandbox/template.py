"""The warm process that is forked for each run. It never reads a solution, a secret or a submission."""

import asyncio
import contextlib
import ctypes
import gc
import importlib
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import psutil

import bdt_course
from bdt_course.grading.limits import MB, Limits
from bdt_course.grading.sandbox.agent import Agent, seed_numpy
from bdt_course.grading.sandbox.capture import Authors, Capture
from bdt_course.grading.sandbox.kernel import Kernel
from bdt_course.grading.sandbox.probe import moves_between_folders
from bdt_course.grading.sandbox.signals import rule_on_signals
from bdt_course.grading.sandbox.surroundings import InstructorsModules, allow_moves, allow_pools
from bdt_course.materials import LIBRARY

# Libraries that start no thread when imported, and so can be forked.
_FORKABLE = {"bdt_course", "ipywidgets", "matplotlib", "numpy", "pandas", "scipy", "sklearn", "statsmodels", "sympy"}
_PARENT_DEATH_SIGNAL, _CHILD_SUBREAPER = 1, 36
_libc = ctypes.CDLL(None)


def main() -> None:
    """Fork a run for each channel that arrives. If the grader dies, end the run and leave nothing behind."""
    control = socket.socket(fileno=int(sys.argv[2]))
    settings = json.loads(sys.argv[3])
    sources = int(sys.argv[4])
    del sys.argv[1:]
    scratch, library = (Path(tempfile.mkdtemp(prefix="bdt-")).resolve() for _ in range(2))
    try:
        _use_released_library(sources, library / "bdt_course")
        _serve_forks(control, scratch, library, settings)
    except ConnectionError:
        pass
    finally:
        _remove(scratch)
        _remove(library)


def _use_released_library(sources: int, folder: Path) -> None:
    with os.fdopen(sources, "rb") as file, zipfile.ZipFile(file) as archive:
        archive.extractall(folder)
    bdt_course.__path__.insert(0, str(folder))
    for part in LIBRARY:
        vars(bdt_course).pop(part, None)
        for name in [name for name in sys.modules if name.split(".")[:2] == ["bdt_course", part]]:
            del sys.modules[name]


def _serve_forks(control: socket.socket, scratch: Path, library: Path, settings: dict[str, Any]) -> None:
    limits = Limits(**settings["limits"])
    folder = scratch / "run"
    confine = None
    if settings["sandboxed"]:
        from bdt_course.grading.sandbox.confinement import Confinement

        confine = Confinement(scratch, settings["private"], [*limits.readable, str(library)]).enter
        allow_pools()
        if not moves_between_folders(scratch):
            allow_moves()
    kernel = Kernel(scratch, Capture(limits, Authors(folder, settings["checkers"])))
    _preload(settings["imports"])
    seed_numpy()
    # What IPython loads for its first cell is then loaded once, and not in every run.
    asyncio.run(kernel.warm_up())
    os.environ.update(HOME=str(folder), TMPDIR=str(folder))
    os.environ.pop("XDG_CACHE_HOME", None)
    _prctl(_CHILD_SUBREAPER, 1)
    gc.freeze()
    # Whatever can be is worked out here. A fork pays for a copy of each page that it so much as reads an object from.
    memory = psutil.Process().memory_info()
    caps = _caps(limits, memory.data if sys.platform == "linux" else None)
    modules = InstructorsModules(folder, settings["modules"])
    while channels := socket.recv_fds(control, 1, 1)[1]:
        for leftover in scratch.iterdir():
            _remove(leftover)
        folder.mkdir()
        handover, theirs = socket.socketpair()
        if (pid := os.fork()) == 0:
            control.close()
            handover.close()
            modules.install()
            _become_run(channels[0], folder, kernel, caps, confine, theirs)
        try:
            theirs.close()
            os.close(channels[0])
            # Both sides set the group, so that it exists whichever of them runs first.
            with contextlib.suppress(OSError):
                os.setpgid(pid, pid)
            control.sendall(json.dumps([pid, str(folder), memory.rss]).encode() + b"\n")
            rule_on_signals(handover, pid, control)
            control.recv(1)
        finally:
            handover.close()
            _end_group(pid)
        control.sendall(b"\n")


def _become_run(
    channel: int,
    folder: Path,
    kernel: Kernel,
    caps: dict[int, int],
    confine: Callable[[socket.socket], None] | None,
    handover: socket.socket,
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        _prctl(_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        os.chdir(folder)
        tempfile.tempdir = str(folder)
        for kind, cap in caps.items():
            resource.setrlimit(kind, (cap, cap))
        with handover:
            if confine:
                confine(handover)
        Agent(socket.socket(fileno=channel), kernel).serve()
    except Exception as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode())
    finally:
        os._exit(1)


def _caps(limits: Limits, data_in_use: int | None) -> dict[int, int]:
    caps = {resource.RLIMIT_FSIZE: limits.disk_mb * MB, resource.RLIMIT_CORE: 0, resource.RLIMIT_NOFILE: 256}
    if data_in_use is not None:
        caps[resource.RLIMIT_DATA] = data_in_use + limits.memory_mb * MB
    ceilings = {kind: resource.getrlimit(kind)[1] for kind in caps}
    return {k: cap if ceilings[k] == resource.RLIM_INFINITY else min(cap, ceilings[k]) for k, cap in caps.items()}


def _preload(modules: list[str]) -> None:
    for name in ["numpy.random", "numpy.testing", *modules]:
        if name.partition(".")[0] in _FORKABLE:
            with contextlib.suppress(ImportError):
                # Listing a lazy package, as ours is, loads its parts.
                dir(importlib.import_module(name))


def _end_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-1, 0)


def _remove(path: Path) -> None:
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # A run can leave folders that are unreadable, or deeper than Python will follow.
        if not path.is_symlink():
            subprocess.run(["chmod", "-R", "u+rwx", path], check=False, capture_output=True)
        subprocess.run(["rm", "-rf", path], check=True)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        _libc.prctl(option, ctypes.c_ulong(value))
