"""A digest of all that surrounds a submission and could change its marks, the keys aside."""

import hashlib
import os
import platform
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from mlbyhand.course.layout import COURSE, PACKAGE

_MODULE_SUFFIXES = (".py", ".so", ".pyd", ".pth")


def environment_digest() -> str:
    """It holds no absolute path or time, so that moving or reinstalling changes nothing."""
    digest = hashlib.sha256(f"{sys.version} {platform.machine()}".encode())
    for fact in _facts():
        digest.update(b"%d " % len(fact) + fact)
    return digest.hexdigest()


def _facts() -> Iterator[bytes]:
    package = (path for path in PACKAGE.rglob("*") if not path.is_relative_to(PACKAGE / "material"))
    data = (path for path in COURSE.data.rglob("*") if not path.is_relative_to(COURSE.recipes))
    yield from _contents(PACKAGE, package)
    yield from _contents(COURSE.data, data)
    standard_library = Path(sysconfig.get_path("stdlib")).resolve()
    # A child is given these. The first entry is only where the command was started.
    for folder in dict.fromkeys(Path(name).resolve() for name in sys.path[1:]):
        if folder.name.endswith("-packages") and folder.is_dir():
            # The name of a distribution's record has its version.
            yield from map(os.fsencode, sorted({*os.listdir(folder)} - {"__pycache__"}))
            yield from _contents(folder, folder.glob("*.py"))
        elif not folder.is_relative_to(standard_library):
            yield from _contents(folder.parent, iter([folder]))  # a zip of modules
            yield from _contents(folder, _modules_in(folder))


def _modules_in(folder: Path) -> Iterator[Path]:
    for path in folder.glob("*"):
        if path != PACKAGE and path.name.isidentifier() and any(path.glob("*.py")):
            yield from (inner for inner in path.rglob("*") if inner.suffix in _MODULE_SUFFIXES)
        elif path.suffix in _MODULE_SUFFIXES:
            yield path


def _contents(top: Path, paths: Iterator[Path]) -> Iterator[bytes]:
    for path in sorted(paths):
        if "__pycache__" not in path.parts and os.path.isfile(path) and os.access(path, os.R_OK):
            yield os.fsencode(path.relative_to(top))
            yield path.read_bytes()
