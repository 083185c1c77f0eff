"""Stop runaway code and keep its printing in bounds, in any thread and on any platform."""

import contextlib
import ctypes
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TextIO, TypeVar

import numpy as np

Result = TypeVar("Result")

IDLE_FACTOR = 5  # code may do nothing for this many times its limit
MAX_PRINTED = 1500
POLL_SECONDS = 0.05
_IDLE_SHARE_OF_A_CORE = 0.01
# Widgets call back on another thread, and swapping sys.stdout from two at once would lose it.
_ONE_AT_A_TIME = threading.RLock()


class OutOfTime(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class Idleness:
    """Notices code that waits for something that never comes, and so uses up no CPU time.

    It counts polls and never reads the clock, which runs on while a machine is busy or suspended.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds * IDLE_FACTOR
        self._polls, self._cpu_when_busy = 0, 0.0

    def is_too_long(self, cpu: float, asleep: bool = True) -> bool:
        """Call at each poll, with the CPU time used so far."""
        self._polls += 1
        if not asleep or cpu - self._cpu_when_busy > self._seconds * _IDLE_SHARE_OF_A_CORE:
            self._polls, self._cpu_when_busy = 0, cpu
        return self._polls * POLL_SECONDS > self._seconds


def run_limited(action: Callable[[], Result], seconds: float) -> Result:
    """Call `action`; raise OutOfTime inside it after `seconds` of CPU time.

    The system's share, such as finding memory, depends on the machine's state and is not counted.
    Signals would need Unix and the main thread. Like them, this cannot stop a call into C.
    """
    thread = ctypes.c_ulong(threading.get_ident())
    wall_start, cpu_start = time.monotonic(), os.times().user
    finished, idleness = threading.Event(), Idleness(seconds)
    running = True

    def watch() -> None:
        is_over = False
        while not finished.wait(POLL_SECONDS) and running:
            # A threaded BLAS spends CPU seconds faster than the clock runs.
            used = min(time.monotonic() - wall_start, os.times().user - cpu_start)
            if is_over := is_over or used > seconds or idleness.is_too_long(time.process_time()):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        return action()
    finally:
        running = False  # first, because any call below could be the one that is interrupted
        finished.set()
        watcher.join()


class Printed:
    """The start of what this thread prints. Other threads print as usual."""

    def __init__(self, elsewhere: TextIO) -> None:
        self.text = ""
        self._thread = threading.get_ident()
        self._elsewhere = elsewhere

    def write(self, text: str) -> int:
        if threading.get_ident() != self._thread:
            return self._elsewhere.write(text)
        if len(self.text) < MAX_PRINTED:
            self.text += text[: MAX_PRINTED - len(self.text)]
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._elsewhere, name)


@contextlib.contextmanager
def hushed() -> Iterator[Printed]:
    """Collect printing, and silence warnings and stderr."""
    with (
        _ONE_AT_A_TIME,
        contextlib.redirect_stdout(Printed(sys.stdout)) as printed,
        contextlib.redirect_stderr(Printed(sys.stderr)),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield printed
