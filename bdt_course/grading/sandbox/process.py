"""The judge's side of a run: starting it, and exchanging plain data with it."""

import dataclasses
import json
import os
import secrets
import select
import socket
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bdt_course.errors import CourseError
from bdt_course.grading.assignment import Assignment
from bdt_course.grading.limits import MB, Limits
from bdt_course.grading.sandbox.probe import require_fork
from bdt_course.grading.sandbox.watchdog import Stopped, Watchdog
from bdt_course.materials import PACKAGE

POLL_SECONDS = 0.02
_BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); import bdt_course.grading.sandbox.template as t; t.main()"
)
_local = threading.local()


class Template:
    """A clean interpreter, with none of this process's memory or environment, that forks one run at a time."""

    def __init__(self, settings: str, environment: dict[str, str], library: dict[str, bytes]) -> None:
        require_fork()
        self.made_for = (settings, environment, library)
        self._control, theirs = socket.socketpair()
        self._replies = self._control.makefile("rb")
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        sources = tempfile.TemporaryFile()  # noqa: SIM115
        with zipfile.ZipFile(sources, "w") as archive:
            for name, data in library.items():
                archive.writestr(name, data)
        path = [entry for entry in sys.path if Path(entry).is_absolute() and Path(entry) != Path.cwd()]
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                _BOOT,
                json.dumps([*path, str(PACKAGE.parent)]),
                str(theirs.fileno()),
                settings,
                str(sources.fileno()),
            ],
            env=_environment() | environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._log,
            pass_fds=[theirs.fileno(), sources.fileno()],
            start_new_session=True,
        )
        theirs.close()
        sources.close()

    @classmethod
    def for_assignment(cls, assignment: Assignment) -> "Template":
        """This thread's template, which is kept for as long as it suits."""
        modules = [name for name in assignment.files if name.endswith(".py")]
        settings = json.dumps(
            {
                "limits": dataclasses.asdict(assignment.limits),
                "imports": assignment.imports,
                "modules": modules,
                "checkers": [name for name in modules if name not in assignment.student_owned],
                "private": assignment.private,
                "sandboxed": assignment.sandboxed,
            }
        )
        kept: Template | None = getattr(_local, "template", None)
        wanted = (settings, assignment.environment, assignment.library)
        if kept is None or kept.made_for != wanted or kept._process.poll() is not None:
            close_template()
            kept = _local.template = cls(*wanted)
        return kept

    def fork(self, channel: socket.socket) -> tuple[int, Path, int]:
        """The run's process and folder, and the bytes of memory that it starts with."""
        try:
            socket.send_fds(self._control, [b"f"], [channel.fileno()])
            pid, folder, memory = json.loads(self._replies.readline())
        except (OSError, ValueError):
            raise self.failure() from None
        return pid, Path(folder), memory

    def end_run(self) -> None:
        try:
            self._control.sendall(b"e")
            self._replies.readline()
        except OSError:
            raise self.failure() from None

    def failure(self) -> CourseError:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines() or ["it was killed"]
        return CourseError(f"The sandbox stopped working: {lines[-1]}")

    def close(self) -> None:
        self._replies.close()
        self._control.close()
        self._process.wait()
        self._log.close()


def close_template() -> None:
    if kept := vars(_local).pop("template", None):
        kept.close()


def _environment() -> dict[str, str]:
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    # What numerical libraries need to work as they do outside, and where scratch folders go. Nothing personal.
    passed = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "TMPDIR")
    return {
        **one_thread,
        **{name: os.environ[name] for name in passed if name in os.environ},
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONNOUSERSITE": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "JOBLIB_MULTIPROCESSING": "0",
        "BDT_NO_PICTURES": "1",
        "NBGRADER_EXECUTION": "autograde",
        "BDT_SANDBOX": "1",
    }


class Run:
    """One confined process, with ``files`` in its folder."""

    def __init__(self, template: Template, files: Mapping[str, bytes], limits: Limits) -> None:
        self._template, self._limits = template, limits
        self._channel, theirs = socket.socketpair()
        with theirs:
            pid, folder, memory = template.fork(theirs)
        try:
            self._channel.setblocking(False)
            for name, data in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
                # Modes are lost on the way here, and the run cannot set them.
                if data.startswith((b"#!", b"\x7fELF")):
                    (folder / name).chmod(0o755)
            self.watchdog = Watchdog(pid, folder, limits, memory, sum(map(len, files.values())))
            # No code of the student's has run yet, so silence now is the sandbox's fault.
            self.ask(60, action="ping")
        except BaseException as error:
            self.close()
            raise template.failure() if isinstance(error, Stopped) else error from None

    def ask(self, limit: float, **request: Any) -> dict[str, Any]:
        """Send a request and wait for its reply. Raises ``Stopped`` if the run dies, stalls or babbles."""
        ticket = secrets.token_hex(8)
        outgoing = json.dumps({**request, "ticket": ticket}).encode() + b"\n"
        incoming = bytearray()
        longest = (16 + 2 * self._limits.images_mb) * MB + 12 * 1024 * self._limits.output_kb
        self.watchdog.start_step(limit)
        next_check = time.monotonic() + POLL_SECONDS
        try:
            while not incoming.endswith(b"\n"):
                readable, writable, _ = select.select(
                    [self._channel], [self._channel] * bool(outgoing), [], POLL_SECONDS
                )
                if writable:
                    outgoing = outgoing[self._channel.send(outgoing) :]
                if readable:
                    incoming += (chunk := self._channel.recv(MB))
                    if not chunk:
                        raise Stopped("ended the Python process")
                    if len(incoming) > longest:
                        raise Stopped("sent the grader far too much data")
                if time.monotonic() >= next_check:
                    self.watchdog.check_time()
                    next_check = time.monotonic() + POLL_SECONDS
        except ConnectionError:
            raise Stopped("ended the Python process") from None
        return decode_reply(bytes(incoming), ticket)

    def close(self) -> None:
        self._channel.close()
        self._template.end_run()


def decode_reply(data: bytes, ticket: str) -> dict[str, Any]:
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict) or reply.get("ticket") != ticket:
        raise Stopped("interfered with the grader")
    return reply
