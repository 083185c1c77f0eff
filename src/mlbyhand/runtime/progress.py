"""How far a student has come in each lesson, going by the checks saved in the notebooks."""

from pathlib import Path

from mlbyhand.course.saved_notebook import read_notebook
from mlbyhand.errors import CourseError
from mlbyhand.runtime.output import PROGRESS_FIELD


def saved_passes(notebook: Path) -> set[str]:
    try:
        outputs = read_notebook(notebook).outputs
    except CourseError:
        return set()
    shown = [output.get("metadata", {}).get(PROGRESS_FIELD, {}) for output in outputs]
    # A summary at the foot of the notebook may be older than the checks above it.
    return {name for verdicts in shown for name, passed in verdicts.items() if passed}
