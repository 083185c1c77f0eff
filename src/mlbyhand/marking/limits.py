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


class _Limit:
    def __init__(self, seconds: float) -> None:
        self.running = True
        self._thread = ctypes.c_ulong(threading.get_ident())
        self._seconds, self._idleness, self._is_over = seconds, Idleness(seconds), False
        self._wall_start, self._cpu_start = time.monotonic(), os.times().user

    def enforce(self) -> None:
        # A threaded BLAS spends CPU seconds faster than the clock runs.
        used = min(time.monotonic() - self._wall_start, os.times().user - self._cpu_start)
        self._is_over |= used > self._seconds or self._idleness.is_too_long(time.process_time())
        if self._is_over and self.running:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(self._thread, ctypes.py_object(OutOfTime))


class _Watchdog:
    """One thread serves every limit, since starting one takes longer than most cases do."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock = threading.Lock()
        self._limits: list[_Limit] = []
        self._thread: threading.Thread | None = None

    def add(self, limit: _Limit) -> None:
        with self.lock:
            self._limits = [*(other for other in self._limits if other.running), limit]
            if not self._thread:
                thread = threading.Thread(target=self._watch, daemon=True)
                thread.start()
                self._thread = thread

    def _watch(self) -> None:
        pause = threading.Event().wait  # a grader disables `time.sleep`
        while not pause(POLL_SECONDS):
            with self.lock:
                if not any(limit.running for limit in self._limits):
                    self._thread = None
                    return
                for limit in self._limits:
                    limit.enforce()


_WATCHDOG = _Watchdog()
if hasattr(os, "register_at_fork"):  # a fork copies the lock, perhaps held, and not the thread
    os.register_at_fork(after_in_child=_WATCHDOG.reset)


def run_limited(action: Callable[[], Result], seconds: float) -> Result:
    """Call `action`; raise OutOfTime inside it after `seconds` of CPU time.

    The system's share, such as finding memory, depends on the machine's state and is not counted.
    Signals would need Unix and the main thread. Like them, this cannot stop a call into C.
    """
    limit = _Limit(seconds)
    try:
        _WATCHDOG.add(limit)
        return action()
    finally:
        limit.running = False  # first, because any call below could be the one that is interrupted
        with _WATCHDOG.lock:  # so that an interruption under way arrives here and not later
            time.monotonic()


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
def capture_output() -> Iterator[Printed]:
    """Collect printing, and silence warnings and stderr."""
    with (
        _ONE_AT_A_TIME,
        contextlib.redirect_stdout(Printed(sys.stdout)) as printed,
        contextlib.redirect_stderr(Printed(sys.stderr)),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield printed
