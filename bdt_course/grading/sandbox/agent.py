"""The judge's hands inside a run. It knows no expected value, so subverting it gains nothing.

Each request gets one reply, a line of JSON. A cell that calls ``check`` replies early, with what the check was given.
The judge may then have that called, and at last tells the cell to resume.
"""

import asyncio
import json
import os
import random
import signal
import socket
import sys
import threading
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from json import dumps as _dumps
from numbers import Real
from typing import Any

import numpy as np

import bdt_course
from bdt_course.exercises import session
from bdt_course.exercises.calling import call_on_family
from bdt_course.exercises.card import Card
from bdt_course.exercises.leftovers import MISSING
from bdt_course.exercises.logins import normal_login
from bdt_course.exercises.plain import to_plain
from bdt_course.exercises.stopping import TooSlow, time_limit
from bdt_course.exercises.storing import loads
from bdt_course.grading.sandbox.kernel import Kernel
from bdt_course.grading.sandbox.surroundings import excuse_missing_packages

_check_here = session.check_among
_decode = json.JSONDecoder().decode


class Agent:
    def __init__(self, channel: socket.socket, kernel: Kernel) -> None:
        self._channel, self._requests, self._ticket = channel, channel.makefile("rb"), ""
        self._kernel, self._capture, self._pid = kernel, kernel.capture, os.getpid()
        self._checked: dict[str, Any] = {}

    def serve(self) -> None:
        """Answer requests until the judge hangs up."""
        # The template has seeded numpy, but Python seeds this afresh in each fork.
        random.seed(0)
        # The watchdog's interrupt may come just after its step has ended.
        signal.signal(signal.SIGPROF, lambda *_: None)
        self._capture.take_over_streams()
        vars(bdt_course)["check"] = vars(session)["check"] = self.check
        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        loop.run_until_complete(self._serve())

    async def _serve(self) -> None:
        # One task runs every cell, so that what numpy and decimal keep in its context lasts.
        while True:
            request = self._receive()
            self._capture.start_cell()
            reply: dict[str, Any] = {}
            try:
                with time_limit(request.get("seconds")):
                    reply = await self._carry_out(request)
                    # Tasks that the cell has started get their turn, as they do while a kernel is idle.
                    for _ in range(3):
                        await asyncio.sleep(0)
            except TooSlow as error:
                self._capture.error(error)
            self._send({**reply, "outputs": self._capture.end_cell()})

    async def _carry_out(self, request: dict[str, Any]) -> dict[str, Any]:
        names = self._kernel.shell.user_ns
        match request["action"]:
            case "run":
                await self._kernel.run(request["source"], request["released"])
            case "test":
                return self._ending(await self._kernel.test(request["source"]))
            case "check" if request["name"] in names:
                with self._kernel.shell.builtin_trap:
                    self._show_the_judge(request["name"], names[request["name"]], names.get("login"))
            case "excuse":
                excuse_missing_packages(self._capture.authors.wrote_file)
        return {}

    def _ending(self, shown: list[Any]) -> dict[str, Any]:
        if not shown:
            return {}
        self._capture.end_cell()
        number = _as_number(shown[0])
        # pytest.main and ipytest.run report a failure in no other way.
        suite_failed = self._capture.suite_failed or (type(shown[0]).__name__ == "ExitCode" and shown[0] != 0)
        # A test that ends with a number has itself weighed what failed in its suite.
        failed = self._capture.complained or (suite_failed and number is None)
        return {"finished": not failed, "number": number}

    def check(self, name: str, answer: Any = MISSING, login: Any = MISSING) -> Any:
        """Judge an answer to the exercise ``name``."""
        names = sys._getframe(1).f_globals
        answer, login = session.answer_and_login(names, name, answer, login)
        may_speak = os.getpid() == self._pid and threading.current_thread() is threading.main_thread()
        if may_speak and session._sessions and answer is not MISSING and self._show_the_judge(name, answer, login):
            return _UnseenCard(lambda: _check_here(names, name, answer, login))
        return _check_here(names, name, answer, login)

    def _show_the_judge(self, name: str, answer: Any, login: Any) -> bool:
        """Returns whether there is such an exercise."""
        given = {"check": name, "login": normal_login(login), "callable": callable(answer)}
        given["again"] = name in self._checked and self._checked[name] is answer
        self._checked[name] = answer
        self._send(given)
        while (request := self._receive())["action"] != "resume":
            if request["action"] == "call":
                outcomes = call_on_family(answer, loads(request["cases"]), request["twins"], request["seconds"])
                self._send({"outcomes": [[outcome.value, outcome.error, outcome.message] for outcome in outcomes]})
            else:
                self._send(_as_plain(answer))
        return bool(request["known"])

    def _receive(self) -> dict[str, Any]:
        if not (line := self._requests.readline()):
            os._exit(0)
        request: dict[str, Any] = _decode(line.decode())
        self._ticket = request["ticket"]
        return request

    def _send(self, reply: dict[str, Any]) -> None:
        if os.getpid() != self._pid:
            os._exit(0)
        self._channel.sendall(_dumps({**reply, "ticket": self._ticket}).encode() + b"\n")


class _UnseenCard:
    """What ``check`` returns during grading. The visible cases are tried only if the student's code looks at it."""

    def __init__(self, check: Callable[[], Card]) -> None:
        self._check = check

    @cached_property
    def _card(self) -> Card:
        return self._check()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._card, name)

    def __repr__(self) -> str:
        return repr(self._card)

    def __str__(self) -> str:
        return str(self._card)

    def _ipython_display_(self) -> None:
        """The judge's own card takes its place."""


def _as_plain(answer: Any) -> dict[str, Any]:
    try:
        return {"value": to_plain(answer)}
    except Exception:
        return {}


def seed_numpy() -> None:
    """An answer that draws random numbers must get the same mark on every run."""
    np.random.seed(0)
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits


def _as_number(value: Any) -> float | None:
    """nbgrader reads a number at the end of a test as partial credit. numpy's numbers count too."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool | np.bool_ | Enum):
        return None
    try:
        return float(value if isinstance(value, Real) else repr(value))
    except OverflowError:
        return float("inf")
    except Exception:
        return None
