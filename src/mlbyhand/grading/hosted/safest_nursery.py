"""Confine submitted code where the system can. A host's machine is not ours to choose."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from mlbyhand.course.layout import PACKAGE
from mlbyhand.grading.sandbox.nursery import (
    Nursery,
    Unconfinable,
    open_nursery,
    refuse_if_unconfinable,
)
from mlbyhand.grading.sandbox.self_test import prove_guards


@contextlib.contextmanager
def safest_nursery(private: list[Path], user: str | None = None) -> Iterator[Nursery]:
    # Children inherit all of the path but its first entry, which is where a zip has this package.
    if str(PACKAGE.parent) not in sys.path[1:]:
        sys.path.append(str(PACKAGE.parent))
    with contextlib.ExitStack() as stack:
        try:
            refuse_if_unconfinable()
            nursery = stack.enter_context(contextlib.closing(open_nursery(private, user)))
            prove_guards(nursery)
        except Unconfinable as error:
            stack.close()
            print(f"The submission runs without Landlock's confinement: {error.args[0]}.")
            nursery = stack.enter_context(contextlib.closing(open_nursery(None, user)))
        yield nursery
