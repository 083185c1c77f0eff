"""After a check that could not name the mistake, point to the line at fault."""

import contextlib
import html
import json
import subprocess
import tempfile
import time
from pathlib import Path

from mlbyhand.marking import near_miss
from mlbyhand.marking.near_miss import NearMiss
from mlbyhand.marking.records import Key
from mlbyhand.marking.render import panel, prose
from mlbyhand.marking.student_code import Namespace, code_objects, functions_used
from mlbyhand.runtime.output import ADVICE, show
from mlbyhand.runtime.subprocesses import start_module

MOST_BYTES = 400e6
MOST_SECONDS = 6


def show_line_at_fault(key: Key, namespace: Namespace) -> None:
    if found := line_at_fault(key, namespace):
        code = (
            f'<pre style="margin:.3em 0 0;white-space:pre-wrap">{html.escape(found.places)}</pre>'
        )
        show(f"{found.lead}\n{found.places}", panel(prose(found.lead) + code, ADVICE))


def line_at_fault(key: Key, namespace: Namespace) -> NearMiss | None:
    """Searched for in another process, so that no altered code can harm this one."""
    import cloudpickle

    functions = list(functions_used(key.name, namespace).values())
    if not functions:
        return None
    cell = near_miss.defining_cell(key.name, namespace)
    mentioned = {n for f in functions for code in code_objects(f.__code__) for n in code.co_names}
    needed = {name: namespace[name] for name in {"np", *mentioned} if name in namespace}
    with tempfile.TemporaryDirectory() as scratch:
        job, report = Path(scratch, "job"), Path(scratch, "report")
        try:
            job.write_bytes(cloudpickle.dumps((key, cell, needed)))
        except Exception:  # the code uses something that cannot be copied, such as an open file
            return None
        with start_module(near_miss.__name__, scratch, job, report) as search:
            _watch(search)
        found = json.loads(report.read_text()) if search.returncode == 0 else None
    return NearMiss(*found) if found else None


def _watch(search: "subprocess.Popen[bytes]") -> None:
    """Return when it ends, or takes too much time or memory."""
    import psutil

    deadline = time.monotonic() + MOST_SECONDS
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(search.pid)
        while search.poll() is None and time.monotonic() < deadline:
            if process.memory_info().rss > MOST_BYTES:
                return
            time.sleep(0.01)
