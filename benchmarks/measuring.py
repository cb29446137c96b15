"""Timing commands and calls, and printing the results as Markdown."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float


def command(folder: Path, program: str, *arguments: object, memory: bool = False) -> Cost:
    """Wall time and, if asked, the peak memory of all its processes, with shared pages counted once."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    line = [*program.split(), *map(str, arguments)]
    peak, start, spent = 0, time.perf_counter(), _childrens_cpu()
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(line, cwd=folder, env=environment, stdout=log, stderr=subprocess.STDOUT)
        while memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)]))
            time.sleep(0.1)
        if process.wait():
            log.seek(0)
            raise SystemExit(f"{' '.join(line)} failed:\n{log.read()[-2000:]}")
    return Cost(time.perf_counter() - start, peak / 1e6, _childrens_cpu() - spent)


def _childrens_cpu() -> float:
    return os.times().children_user + os.times().children_system


def bdt(folder: Path, *arguments: object, memory: bool = False) -> Cost:
    return command(folder, "bdt", *arguments, memory=memory)


def call(function: Callable[[], object]) -> float:
    """The best of five batches, in seconds a call. A slow call is made just twice."""
    once = timeit.timeit(function, number=1)
    number = max(1, min(5000, int(0.05 / once)))
    return min(timeit.repeat(function, number=number, repeat=5 if once < 0.5 else 1)) / number


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def header(*titles: str) -> None:
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
