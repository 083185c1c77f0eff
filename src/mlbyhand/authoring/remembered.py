"""Keep what is slow to make from a lesson, until anything that went into it changes."""

import contextlib
import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from mlbyhand.course.environment import environment_digest
from mlbyhand.course.layout import Course

CACHE_VARIABLE = "MLBYHAND_CACHE"

_environment = functools.cache(environment_digest)


def remembered(course: Course, lesson: str, purpose: bytes, make: Callable[[], str]) -> str:
    """What `make` returns. It may hold answers, so it is kept outside the checkout, and private."""
    sources = [
        path.read_bytes() for path in (course.source(lesson), course.bank(lesson)) if path.exists()
    ]
    stamp = _digest(_environment().encode(), *sources)
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("mlbyhand") / "keys")
    path = folder / f"{lesson}-{_digest(os.fsencode(course.root.resolve()), purpose)[:16]}"
    with contextlib.suppress(OSError, ValueError):
        heading, _, text = path.read_bytes().partition(b"\n")
        if heading.decode() == _digest(stamp.encode(), text):  # so a damaged file is made again
            return text.decode()
    made = make()
    with contextlib.suppress(OSError):  # without a cache, it is only slower
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(f"{_digest(stamp.encode(), made.encode())}\n{made}".encode())
        os.replace(file.name, path)
    return made


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
