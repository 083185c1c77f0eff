"""The judge: it holds the answer keys, runs no submitted code, and alone decides."""

import functools
import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlbyhand.course.index import read_index
from mlbyhand.course.layout import COURSE, PACKAGE
from mlbyhand.course.saved_notebook import (
    WRITTEN_PLACEHOLDER,
    SavedNotebook,
)
from mlbyhand.errors import CourseError
from mlbyhand.grading.intake.uploads import Upload
from mlbyhand.grading.marked import MarkedWork, Store
from mlbyhand.grading.results import marked_work
from mlbyhand.grading.sandbox.mark_script import mark_script
from mlbyhand.grading.sandbox.nursery import open_nursery
from mlbyhand.grading.sandbox.protocol import Script
from mlbyhand.grading.sandbox.self_test import prove_guards
from mlbyhand.grading.sandbox.submission_run import Ungradable
from mlbyhand.grading.submission import lessons_of, read_submission, script_of
from mlbyhand.marking.records import Key, Status
from mlbyhand.marking.values import to_json

_MAX_WRITTEN = 5_000


@dataclass(frozen=True)
class Settings:
    make_keys: Callable[[str], list[Key]]
    store: Store
    private: list[Path] | None  # what confined code must not read; None for no confinement
    lessons: list[str]


@dataclass(frozen=True, slots=True)
class Finding:
    """What became of one upload. The marks themselves are in the store."""

    lesson: str = ""
    problem: str = ""
    digest: str = ""
    score: float = 0
    possible: float = 0
    attempted: bool = False
    written: str = ""
    is_new: bool = False


class Judge:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._index = settings, read_index(COURSE)
        self._nursery = open_nursery(settings.private)  # warms up while the keys are made
        self.scratch = self._nursery.scratch
        self._guards_unproven = settings.private is not None
        self._keys: dict[str, tuple[list[Key], str]] = {}

    def close(self) -> None:
        self._nursery.close()

    def examine(self, upload: Upload) -> list[Finding]:
        """One finding, unless the file holds several lessons."""
        try:
            notebook = read_submission(upload)
            lessons = lessons_of(notebook, self._index)
        except CourseError as error:
            path = "/".join([*upload.parts, upload.name])
            named = [lesson for lesson in self._index if lesson in path]
            return [Finding(named[0] if len(named) == 1 else "", str(error))]
        return [self._grade(notebook, lesson) for lesson in lessons]

    def _grade(self, notebook: SavedNotebook, lesson: str) -> Finding:
        if lesson not in self._settings.lessons:
            return Finding(lesson, "that lesson was not asked for")

        keys, fingerprint = self._keys_of(lesson)
        script = script_of(notebook)
        digest = _digest(fingerprint, to_json(script))
        stored = self._settings.store.get(digest)
        try:
            work = stored or self._run(script, keys)
        except Ungradable as error:
            return Finding(lesson, str(error))
        if not stored:
            self._settings.store.put(digest, work)
        written = "\n\n".join(notebook.written).replace(WRITTEN_PLACEHOLDER, "").strip()
        attempted = any(mark.verdict.status != Status.NOT_ATTEMPTED for mark in work.marks)
        return Finding(
            lesson,
            "",
            digest,
            work.score,
            work.possible,
            attempted,
            written[:_MAX_WRITTEN],
            not stored,
        )

    def _run(self, script: Script, keys: list[Key]) -> MarkedWork:
        if self._guards_unproven:
            prove_guards(self._nursery)
            self._guards_unproven = False
        return marked_work(keys, mark_script(self._nursery, script, keys))

    def _keys_of(self, lesson: str) -> tuple[list[Key], str]:
        if lesson not in self._keys:
            keys = self._settings.make_keys(lesson)
            confined = self._settings.private is not None
            self._keys[lesson] = keys, _digest(to_json([keys, confined]), _engine_version())
        return self._keys[lesson]


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:32]


@functools.cache
def _engine_version() -> str:
    """Changes whenever an upgrade might change a grade."""
    files = [
        f
        for part in ("marking", "course", "grading")
        for f in sorted((PACKAGE / part).rglob("*.py"))
    ]
    return _digest(sys.version, np.__version__, *(file.read_text("utf-8") for file in files))
