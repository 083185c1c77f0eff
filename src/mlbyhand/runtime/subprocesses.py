"""Start one of this package's modules in a process of its own, where it can do no harm."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from mlbyhand.course.layout import PACKAGE
from mlbyhand.course.mode import GRADING_VARIABLE


@contextlib.contextmanager
def start_module(
    module: str, scratch: str, *arguments: str | Path
) -> Iterator["subprocess.Popen[bytes]"]:
    """It works in the empty folder `scratch`, so that it overwrites none of the student's files."""
    # On a hub, the package is imported from the student's clone and is not installed.
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    with subprocess.Popen(
        [sys.executable, "-m", module, *arguments],
        cwd=scratch,
        env=os.environ | {GRADING_VARIABLE: "1", "MPLBACKEND": "agg", "PYTHONPATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            yield process
        finally:
            process.kill()
