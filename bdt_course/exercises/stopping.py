"""The two things that end a call early: the time limit, and the Stop button."""

import _thread
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import FrameType
from typing import Any

# Processor time for one family of cases. The reference answers need a few milliseconds.
FAMILY_SECONDS = 10.0
# An answer's bare `except:` may swallow one alarm, so it rings again this often.
_AGAIN = 0.1


class TooSlow(BaseException):
    """Not an Exception, so that an answer's own ``except Exception`` lets it through."""


class CheckStopped(KeyboardInterrupt):
    """Still an interrupt, so that Run All stops too. A notebook shows its message in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def time_limit(seconds: float | None) -> AbstractContextManager[None]:
    """Raise ``TooSlow`` in the block once it has used this much processor time."""
    if not seconds or not _in_main_thread():
        return nullcontext()
    return _by_timer(seconds) if hasattr(signal, "setitimer") else _by_thread(seconds)


@contextmanager
def stop_presses() -> Iterator[list[int]]:
    """Yields a list that grows at each interrupt, even one that the block swallows. Interrupts act as they did."""
    presses: list[int] = []
    usual = signal.getsignal(signal.SIGINT)

    def note(number: int, frame: FrameType | None) -> None:
        presses.append(number)
        if callable(usual):
            usual(number, frame)

    with _handling(signal.SIGINT, note) if callable(usual) and _in_main_thread() else nullcontext():
        yield presses


@contextmanager
def _by_timer(seconds: float) -> Iterator[None]:
    outer_limit = signal.setitimer(signal.ITIMER_PROF, 0)
    try:
        with _handling(signal.SIGPROF, _too_slow):
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds, _AGAIN)
                yield
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer_limit)


@contextmanager
def _by_thread(seconds: float) -> Iterator[None]:
    """For Windows, which has no timer signal, and never sends the signal that is borrowed here."""
    deadline, ended, running = time.process_time() + seconds, threading.Event(), True

    def ring() -> None:
        while not ended.wait(_AGAIN) and running:
            if time.process_time() > deadline:
                _thread.interrupt_main(signal.SIGTERM)

    with _handling(signal.SIGTERM, lambda *_: running and _too_slow()):
        alarm = threading.Thread(target=ring, daemon=True)
        try:
            alarm.start()
        except RuntimeError:
            # Python in a web page has no threads either. There it is for the page to end the run.
            running = False
        try:
            yield
        finally:
            started, running = running, False
            ended.set()
            if started:
                alarm.join()


@contextmanager
def _handling(number: int, handler: Callable[[int, FrameType | None], Any]) -> Iterator[None]:
    previous = signal.getsignal(number)
    try:
        signal.signal(number, handler)
        yield
    finally:
        signal.signal(number, previous)


def _too_slow(*_: Any) -> bool:
    raise TooSlow


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
