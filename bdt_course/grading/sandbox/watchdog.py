"""Watching a run from outside: its time, memory, processes and disk."""

import contextlib
import os
import signal
import stat
import time
from pathlib import Path

import psutil

from bdt_course.grading.limits import MB, Limits, TryAgain

# In seconds. A run is asleep if it uses no more than one tick of the kernel's clock in a window.
_WINDOW, _TICK = 0.5, 0.011
_GRACE = 1.5
_MOST_FILES = 20_000


class Stopped(Exception):
    """A run cannot go on. The message completes a sentence that starts with "It"."""


class OutOfTime(Stopped):
    pass


class Watchdog:
    def __init__(self, pid: int, folder: Path, limits: Limits, memory: int, disk: int) -> None:
        """``memory`` and ``disk`` are what the run starts with, which does not count against it."""
        self._pid, self._folder, self._limits = pid, folder, limits
        self._disk_cap = limits.disk_mb * MB + disk
        self._memory_cap = limits.memory_mb * MB + memory

    def start_step(self, seconds: float) -> None:
        self._seconds = seconds
        self._started = self._window_start = time.monotonic()
        self._cpu: float | None = None
        self._window_cpu = 0.0
        self.used = 0.0

    def check_time(self) -> None:
        """Charge processor time and sleep. Waiting for a turn on a busy machine is free."""
        cpu, busy = self.check_resources()
        spent, self._cpu = max(0.0, cpu - self._cpu) if self._cpu is not None else 0.0, cpu
        self.used += spent
        self._window_cpu += spent
        now = time.monotonic()
        if now - self._window_start >= _WINDOW:
            if not busy and self._window_cpu <= _TICK:
                self.used += min(now - self._window_start, 2 * _WINDOW)
                if self.used > self._seconds:
                    # The run's own timer counts only processor time.
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(self._pid, signal.SIGPROF)
            self._window_start, self._window_cpu = now, 0.0
        # The run gets a moment to stop itself first, which spares what it has defined so far.
        if self.used > self._seconds + _GRACE:
            raise OutOfTime("ran out of time")
        if now - self._started > 120 + 30 * self._seconds:
            raise TryAgain("The machine was too busy to run this submission. Grade again.")

    def check_resources(self) -> tuple[float, bool]:
        """Raise if a cap is passed. Returns the processor time so far, and whether the run wants more."""
        cpu, busy, memory, tasks, alive = 0.0, False, 0, 0, False
        members = self._members()
        for process in members[: self._limits.processes + 1]:
            with contextlib.suppress(psutil.Error), process.oneshot():
                status = process.status()
                alive |= process.pid == self._pid and status != psutil.STATUS_ZOMBIE
                # Elsewhere psutil may call a sleeping process running, and it would never be charged.
                busy |= psutil.LINUX and status in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                cpu += sum(process.cpu_times()[:4])
                tasks += process.num_threads()
                # Forks share most of their pages, and only the slower measure knows it.
                shared = len(members) > 1 and psutil.LINUX
                memory += process.memory_full_info().pss if shared else process.memory_info().rss
        if max(tasks, len(members)) > self._limits.processes:
            raise Stopped(f"started more than {self._limits.processes} processes or threads")
        if not alive:
            raise Stopped("ended the Python process")
        if memory > self._memory_cap:
            raise Stopped(f"used more than {self._limits.memory_mb} MB of memory")
        if self._disk_used(members) >= self._disk_cap:
            raise Stopped(f"wrote more than {self._limits.disk_mb} MB of files")
        return cpu, busy

    def _members(self) -> list[psutil.Process]:
        members = []
        for pid in psutil.pids():
            try:
                if os.getpgid(pid) == self._pid:
                    members.append(psutil.Process(pid))
            except (OSError, psutil.Error):
                continue
        return members

    def _disk_used(self, members: list[psutil.Process]) -> float:
        sizes: dict[int, int] = {}
        pending = [str(self._folder.parent)]
        while pending:
            try:
                for entry in os.scandir(pending.pop()):
                    status = entry.stat(follow_symlinks=False)
                    sizes[status.st_ino] = status.st_size
                    pending += [entry.path] * stat.S_ISDIR(status.st_mode)
                    if len(sizes) > _MOST_FILES:
                        return self._disk_cap
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                # What cannot be measured may be any size.
                return self._disk_cap
        # A file that is deleted but still open takes up disk too.
        for process in members:
            with contextlib.suppress(OSError):
                for entry in os.scandir(f"/proc/{process.pid}/fd"):
                    if (status := entry.stat()).st_nlink == 0 and stat.S_ISREG(status.st_mode):
                        sizes[status.st_ino] = status.st_size
        return sum(sizes.values())
