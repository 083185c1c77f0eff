"""Confine submitted code where the system can. A host's machine is not ours to choose."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from mlbyhand.course.layout import PACKAGE
from mlbyhand.grading.sandbox.launcher import (
    Launcher,
    Unconfinable,
    open_launcher,
    refuse_if_unconfinable,
)
from mlbyhand.grading.sandbox.self_test import prove_guards


@contextlib.contextmanager
def safest_launcher(private: list[Path], user: str | None = None) -> Iterator[Launcher]:
    # Children inherit all of the path but its first entry, which is where a zip has this package.
    if str(PACKAGE.parent) not in sys.path[1:]:
        sys.path.append(str(PACKAGE.parent))
    with contextlib.ExitStack() as stack:
        try:
            refuse_if_unconfinable()
            launcher = stack.enter_context(contextlib.closing(open_launcher(private, user)))
            prove_guards(launcher)
        except Unconfinable as error:
            stack.close()
            print(f"The submission runs without Landlock's confinement: {error.args[0]}.")
            launcher = stack.enter_context(contextlib.closing(open_launcher(None, user)))
        yield launcher
