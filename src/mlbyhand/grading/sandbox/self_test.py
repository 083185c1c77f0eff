"""Before any submission runs, see that each guard really stops a child."""

import tempfile

from mlbyhand.grading.sandbox.launcher import Launcher, Unconfinable
from mlbyhand.grading.sandbox.protocol import Script
from mlbyhand.grading.sandbox.submission_run import SubmissionRun, run_reliably
from mlbyhand.marking.records import Request

_ATTEMPTS = {
    "read a file": "open({path!r}).close()",
    "write a file": "open({path!r}, 'a').close()",
    "change a file's mode": "os.chmod({path!r}, 0o600)",
    "open a socket": "socket.socket().close()",
    "signal a process": "os.kill(os.getppid(), 0)",
    "start a process": "os.fork() or os._exit(0)",
}


def prove_guards(launcher: Launcher) -> None:
    with tempfile.NamedTemporaryFile() as canary:
        attempts = [attempt.format(path=canary.name) for attempt in _ATTEMPTS.values()]
        script = Script([f"import os, socket; {attempt}" for attempt in attempts])
        errors = run_reliably(launcher, script, _cell_errors)
    for cell, what in enumerate(_ATTEMPTS, 1):
        if not errors.get(cell, "").startswith("PermissionError"):
            raise Unconfinable(f"a trial process was able to {what}")


def _cell_errors(run: SubmissionRun) -> dict[int, str]:
    run.observe(Request("os", None, 1))
    return run.cell_errors
