"""Where the judge gets its children: from a fork server, or by starting Python anew."""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from platformdirs import user_cache_path

from mlbyhand.course.mode import GRADING_VARIABLE
from mlbyhand.errors import CourseError
from mlbyhand.grading.sandbox.channel import Channel, ChannelError
from mlbyhand.grading.sandbox.resource_monitor import LimitExceeded, ResourceMonitor
from mlbyhand.marking.records import Outcome
from mlbyhand.marking.values import Opaque

_START_SECONDS = 120


class Unconfinable(CourseError):
    def __str__(self) -> str:
        return (
            f"Submitted code cannot be confined here: {self.args[0]}. Nothing was graded.\n"
            "Grade on Linux 5.13 or later with Landlock and libseccomp, in a virtual machine if need "
            "be. Or pass --unconfined, which lets submitted code do whatever you can: use a throwaway "
            "account or machine for that."
        )


@dataclass(frozen=True)
class Child:
    channel: Channel
    monitor: ResourceMonitor


class Launcher(ABC):
    """Has one child at a time. Whatever goes wrong with the machine is an OSError."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="mlbyhand-"))
        self._connection: socket.socket | None = None

    def close(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def start_child(self) -> Child:
        """A new child in an empty folder."""
        for entry in os.scandir(self.scratch):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry)
        pid, self._connection = self._launch()
        child = Child(
            Channel(self._connection, Outcome, Opaque), ResourceMonitor(pid, self.scratch)
        )
        child.channel.while_waiting(child.monitor)
        try:
            problem = child.channel.receive()
        except (ChannelError, LimitExceeded) as error:
            raise ChildProcessError("a process ended before it was given any code") from error
        if problem:
            raise Unconfinable(f"a process could not lock itself ({problem})")
        return child

    def end_child(self) -> int:
        """Kill the child, if there is one, and return its exit code."""
        connection, self._connection = self._connection, None
        if connection is None:
            return 0
        with connection:
            return self._kill()

    @abstractmethod
    def _launch(self) -> tuple[int, socket.socket]: ...

    @abstractmethod
    def _kill(self) -> int: ...

    def _start(self, module: str, argument: int, **options: Any) -> "subprocess.Popen[bytes]":
        environment = {
            GRADING_VARIABLE: "1",
            **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "IPYTHONDIR"], str(self.scratch)),
            **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONUTF8"], "1"),
            "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory limit
            "MPLBACKEND": "agg",
            "MPLCONFIGDIR": str(user_cache_path("mlbyhand")),  # listing the fonts takes seconds
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path[1:])),
            **{n: os.environ[n] for n in ("SYSTEMROOT", "LD_LIBRARY_PATH") if n in os.environ},
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-m", f"mlbyhand.grading.sandbox.{module}", str(argument)],
            cwd=self.scratch,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl+C reaches the judge alone, which then cleans up
            **options,
        )


class ForkingLauncher(Launcher):
    def __init__(self, private: list[Path] | None, user: str | None = None) -> None:
        """Confined, with `private` kept unreadable wherever it lies, unless that is None.

        Children run as `user`, if one is given, which takes root.
        """
        super().__init__()
        if user:
            shutil.chown(self.scratch, user)
        self._terms = [None if private is None else [str(p.resolve()) for p in private], user]
        self._start_parent()

    def close(self) -> None:
        self._end_parent()
        super().close()

    def _start_parent(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            handle = theirs.fileno()
            self._parent = self._start(
                "fork_server", handle, pass_fds=[handle], stdin=subprocess.DEVNULL
            )
            self._replies, self._is_warm = Channel(self._control), False
            self._replies.send(self._terms)

    def _end_parent(self) -> None:
        self._control.close()
        if not self._is_warm:
            self._parent.kill()
        self._parent.wait()

    def _launch(self) -> tuple[int, socket.socket]:
        if self._parent.poll() is not None:
            self._end_parent()
            self._start_parent()
        if not self._is_warm and (problem := self._reply()):
            raise Unconfinable(problem)
        self._is_warm = True
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"+"], [theirs.fileno()])
        self._pid: int = self._reply()
        return self._pid, ours

    def _kill(self) -> int:
        try:
            self._control.sendall(b"-")
            return int(self._reply())
        except OSError:
            with contextlib.suppress(OSError):
                os.killpg(self._pid, signal.SIGKILL)  # which its parent did not live to do
            raise

    def _reply(self) -> Any:
        try:
            return self._replies.receive()
        except ChannelError as error:
            self._end_parent()
            raise ChildProcessError("the process that starts submissions ended") from error


class SpawningLauncher(Launcher):
    """Slower and unconfined, but needs no fork."""

    def _launch(self) -> tuple[int, socket.socket]:
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(_START_SECONDS)
            self._process = self._start("child", server.getsockname()[1], stdin=subprocess.PIPE)
            try:
                connection = self._accept(server)
                # On Windows, a virtual environment's python.exe only launches the real one.
                launched = psutil.Process(self._process.pid).children()
            except BaseException:
                self._kill()
                raise
        return launched[0].pid if launched else self._process.pid, connection

    def _accept(self, server: socket.socket) -> socket.socket:
        assert self._process.stdin is not None
        token = secrets.token_bytes(16)  # any local program could connect to the port
        with self._process.stdin:
            self._process.stdin.write(token)
        connection, _ = server.accept()
        connection.settimeout(_START_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if connection.recv(len(token)) != token:
            raise ConnectionError("another program answered in place of a submission's process")
        return connection

    def _kill(self) -> int:
        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(self._process.pid).children(recursive=True):
                descendant.kill()
        self._process.kill()
        return self._process.wait()


def refuse_if_unconfinable() -> None:
    if not _can_fork():
        raise Unconfinable("this system lacks Linux's Landlock, seccomp or fork")


def open_launcher(private: list[Path] | None, user: str | None = None) -> Launcher:
    if private is not None or user or _can_fork():
        return ForkingLauncher(private, user)
    return SpawningLauncher()


def _can_fork() -> bool:
    # macOS has fork, but its system libraries are not safe across one.
    return sys.platform == "linux" and hasattr(os, "fork")
