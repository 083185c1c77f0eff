"""Under nbgrader a check cell is the test: it earns its points unless it raises."""

import os
from pathlib import Path

from mlbyhand.course.layout import COURSE
from mlbyhand.course.mode import NBGRADER_KEYS, NBGRADER_VARIABLE
from mlbyhand.errors import CourseError
from mlbyhand.marking.mark import verdict_on
from mlbyhand.marking.otter_file import read_keys
from mlbyhand.marking.render import verdict_text
from mlbyhand.marking.student_code import Namespace

_STARTED_IN = Path.cwd()  # before the notebook can change folder


class NotPassed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the grader's frames."""
        return str(self).splitlines()


def score_cell(name: str, namespace: Namespace) -> None:
    folder = _hidden_tests() if os.environ[NBGRADER_VARIABLE] == "autograde" else COURSE.tests
    verdict = verdict_on(read_keys(folder / f"{name}.py"), namespace)
    if not verdict.passed:
        raise NotPassed(verdict_text(verdict))
    print(verdict_text(verdict))


def _hidden_tests() -> Path:
    for folder in _STARTED_IN.parents:
        if (folder / NBGRADER_KEYS).is_dir():
            return folder / NBGRADER_KEYS
    raise CourseError(f"No {NBGRADER_KEYS}/ in this nbgrader course. `mlbyhand release` writes it.")
