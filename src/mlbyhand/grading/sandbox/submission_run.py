"""One submission, as the judge drives it. Survives the death of the process that runs it."""

import contextlib
import time
from dataclasses import replace
from typing import Self

from mlbyhand.course.replay import STATEMENT_SECONDS
from mlbyhand.grading.sandbox.channel import ChannelError
from mlbyhand.grading.sandbox.nursery import Child, Nursery
from mlbyhand.grading.sandbox.protocol import OUT_OF_MEMORY, Script
from mlbyhand.grading.sandbox.watchman import Breach
from mlbyhand.marking.records import Event, Outcome, Request

SUBMISSION_SECONDS = 300
MAX_FATAL_STATEMENTS = 30
_FULL_ALLOWANCES = 2  # a looping function is often called from many scratch cells
_SHORT_ALLOWANCE_SECONDS = 2.0  # still enough to import a large library
_GRACE_SECONDS = 1.0  # for the child to stop itself first, which finds the student's line
_SPOILS_THE_PROCESS = (Event.TIMED_OUT, Event.OUT_OF_MEMORY, Event.CRASHED)


class Ungradable(Exception):
    """The submission gets this message and no score."""


class MachineTrouble(Exception):
    """The machine, and not the submission, kept it from being marked. Never to be remembered."""


class SubmissionRun:
    def __init__(self, nursery: Nursery, script: Script) -> None:
        self._nursery, self._script = nursery, script
        self._alive = contextlib.ExitStack()
        self._child: Child | None = None
        self._deadline = time.monotonic() + SUBMISSION_SECONDS
        self.cell_errors: dict[int, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_child()

    def observe(self, request: Request) -> list[Outcome]:
        while self._child is None:
            self._replay()
        try:
            self._allow(self._child, request.seconds + _GRACE_SECONDS)
            self._child.channel.send(request)
            outcomes = self._child.channel.receive()
            if not isinstance(outcomes, list) or {*map(type, outcomes)} != {Outcome}:
                raise ChannelError
        except Breach as breach:
            outcomes = [Outcome(breach.event, error=f"It {breach.what}.")]
        except ChannelError:
            outcomes = [Outcome(Event.CRASHED)]
        if outcomes[-1].event in _SPOILS_THE_PROCESS:
            self._end_child()
        return outcomes

    def _replay(self) -> None:
        """Run the cells in a new child. A statement that takes it down is left out for good."""
        child = self._child = self._alive.enter_context(self._nursery.child())
        skipped = self._script.skipped
        seconds = STATEMENT_SECONDS if len(skipped) < _FULL_ALLOWANCES else _SHORT_ALLOWANCE_SECONDS
        number, cell = -1, 0
        try:
            self._allow(child, STATEMENT_SECONDS)
            child.channel.send(self._script)
            while isinstance(message := child.channel.receive(), list):
                number, cell = map(int, message)
                self._allow(child, seconds)
            if message == OUT_OF_MEMORY:
                raise Breach(Event.OUT_OF_MEMORY, "ran out of memory")
            errors = {int(cell): str(text)[:500] for cell, text in message.items()}
            self.cell_errors = errors | self.cell_errors
            return
        except Breach as breach:
            what = breach.what
        except (ChannelError, ValueError, TypeError, AttributeError, OverflowError):
            what = "crashed Python"
        self._end_child()
        if number < 0 or number in skipped:
            raise Ungradable(f"its code {what} while it was being read")
        if len(skipped) >= MAX_FATAL_STATEMENTS:
            raise Ungradable(f"over {MAX_FATAL_STATEMENTS} of its statements hang or crash")
        self.cell_errors[cell] = f"A statement {what}, and was left out."
        self._script = replace(self._script, skipped=[*skipped, number])

    def _allow(self, child: Child, seconds: float) -> None:
        if time.monotonic() > self._deadline:
            raise Ungradable(f"it ran for over {SUBMISSION_SECONDS // 60} minutes")
        child.watchman.allow(seconds)

    def _end_child(self) -> None:
        self._child = None
        self._alive.close()
