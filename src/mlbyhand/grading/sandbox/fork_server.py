"""A process with the libraries loaded, which forks a child for each submission.

It is started afresh, so that no child inherits a solution, a hidden case or the secret.
"""

import contextlib
import gc
import importlib
import os
import pkgutil
import pwd
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mlbyhand.course.shell import UnattendedShell
from mlbyhand.grading.sandbox.channel import Channel
from mlbyhand.grading.sandbox.child import serve


def main(control: socket.socket) -> None:
    """For each socket sent over `control`, fork; at the next byte, end that child and reply."""
    judge = Channel(control)
    private, user = judge.receive()
    shell = _warm_up()
    try:
        locks: list[Callable[[], None]] = [partial(_become, pwd.getpwnam(user))] if user else []
        locks += [_confine(private)] if private is not None else []
    except Exception as error:
        judge.send(str(error))
        return
    judge.send("")
    gc.freeze()  # or a child's collector would copy every page that it shares
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as connection:
            child = os.fork()
            if child == 0:
                try:
                    control.close()
                    os.setpgid(0, 0)
                    serve(shell, connection, locks)
                finally:
                    os._exit(0)
        try:
            judge.send(child)
            control.recv(1)
        finally:
            os.kill(child, signal.SIGKILL)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)
            _, status = os.waitpid(child, 0)
        judge.send(os.waitstatus_to_exitcode(status))


def _become(account: pwd.struct_passwd) -> None:
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)


def _confine(private: list[str]) -> Callable[[], None]:
    from mlbyhand.grading.sandbox.confinement import Confinement  # fails without libseccomp

    return Confinement(Path.cwd(), list(map(Path, private))).lock_child


def _warm_up() -> UnattendedShell:
    for name in ("mlbyhand.classroom", "mlbyhand.widgets"):  # what the notebooks will import
        for module in pkgutil.iter_modules(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
    for name in ("numpy.ma", "numpy.random"):  # numpy loads these on first use
        importlib.import_module(name)
    return UnattendedShell.start()


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
