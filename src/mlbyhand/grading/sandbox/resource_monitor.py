"""Limits that the judge enforces from outside, where submitted code cannot lift them."""

import contextlib
import os
import time
from pathlib import Path

import psutil

from mlbyhand.marking.limits import POLL_SECONDS, Idleness
from mlbyhand.marking.records import Event

MEMORY_BYTES = 2**30
EXERCISE_BYTES = 2**29  # more, which the cells cannot use up
SCRATCH_BYTES = 100 * 2**20
SCRATCH_FILES = 500
THREADS = 64
_LIBRARIES_BYTES = 300 * 2**20
_SUSPENDED_SECONDS = 120


class LimitExceeded(Exception):
    def __init__(self, event: Event, what: str) -> None:
        self.event, self.what = event, what


class ResourceMonitor:
    """Counts only what the child itself uses, so that a busy machine changes no verdict."""

    def __init__(self, pid: int, scratch: Path) -> None:
        self.pid, self._scratch = pid, scratch
        self._next_round = time.monotonic() + POLL_SECONDS
        self._cpu = self._rounds_asleep = self._rounds_suspended = 0.0
        self.allow(float("inf"))

    @property
    def seconds_used(self) -> float:
        """In all, computing or waiting."""
        return self._cpu + self._rounds_asleep * POLL_SECONDS

    def allow(self, seconds: float, memory: int = MEMORY_BYTES) -> None:
        """Start a new allowance of CPU time."""
        self._seconds, self._memory, self._idleness = seconds, memory, Idleness(seconds)
        self._cpu_before: float | None = None  # read at the first round; most steps end sooner
        self._was_over = False

    def __call__(self) -> None:
        now = time.monotonic()
        if now < self._next_round:
            return
        self._next_round = now + POLL_SECONDS
        try:
            process = psutil.Process(self.pid)
            with process.oneshot():
                self._inspect_time(process)
                self._inspect_space(process)
        except (psutil.Error, FileNotFoundError):
            return  # it has just died, which the channel will report, or removed a file

    def await_death(self) -> None:
        """For a child that has hung up, so that its exit code is its own."""
        with contextlib.suppress(psutil.Error):
            while psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE:
                self()
                time.sleep(0.001)

    def _inspect_time(self, process: psutil.Process) -> None:
        status, (own, system) = process.status(), process.cpu_times()[:2]
        cpu = own + system
        # A judge that was held up has messages to read, which may show that the child moved on.
        if self._was_over:
            raise LimitExceeded(
                Event.TIMED_OUT, f"was still running after {self._seconds:g} seconds"
            )
        self._cpu_before = own if self._cpu_before is None else self._cpu_before
        self._was_over = own - self._cpu_before > self._seconds

        asleep = status == psutil.STATUS_SLEEPING
        self._rounds_asleep += asleep and cpu == self._cpu
        self._rounds_suspended = 0 if asleep or cpu > self._cpu else self._rounds_suspended + 1
        self._cpu = cpu
        if self._idleness.is_too_long(cpu, asleep):
            raise LimitExceeded(Event.TIMED_OUT, "never finished")
        if self._rounds_suspended * POLL_SECONDS > _SUSPENDED_SECONDS:
            raise ChildProcessError("the process that ran it was suspended")

    def _inspect_space(self, process: psutil.Process) -> None:
        if process.memory_info().rss > self._memory + _LIBRARIES_BYTES:
            raise LimitExceeded(Event.OUT_OF_MEMORY, "ran out of memory")
        if process.num_threads() > THREADS:
            raise LimitExceeded(Event.CRASHED, f"started more than {THREADS} threads")
        files = list(os.scandir(self._scratch))
        if len(files) > SCRATCH_FILES or sum(f.stat().st_size for f in files) > SCRATCH_BYTES:
            raise LimitExceeded(Event.CRASHED, "wrote too much to disk")
