"""From an uploaded file to the code that it holds, and the lessons that this answers."""

import re

from mlbyhand.course.index import Entry
from mlbyhand.course.saved_notebook import SavedNotebook, parse_notebook, parse_script
from mlbyhand.errors import CourseError
from mlbyhand.grading.intake.uploads import MEGABYTE, Upload
from mlbyhand.grading.sandbox.protocol import Script

MAX_CELLS = 2_000
MAX_CODE_BYTES = 2 * MEGABYTE
_DEFINED = re.compile(r"^[ \t]*(?:(?:def|class) +(\w+)|(\w+) *=)|\\ndef (\w+)", re.MULTILINE)


def read_submission(upload: Upload) -> SavedNotebook:
    """Raises CourseError with the reason that the file cannot be graded."""
    if upload.problem:
        raise CourseError(upload.problem)
    data = upload.read()
    if upload.name.lower().endswith(".py") and not data.lstrip().startswith(b"{"):
        _refuse_if_long(len(data))
        notebook = parse_script(data)
    elif ".ipynb" in upload.name.lower() or b'"cell' in data[:300]:
        notebook = parse_notebook(data)
    else:
        raise CourseError("it is not a notebook, a Python file or a zip")
    if len(notebook.code) > MAX_CELLS:
        raise CourseError(f"it has over {MAX_CELLS:,} code cells")
    _refuse_if_long(sum(map(len, notebook.code + notebook.dormant)))
    return notebook


def script_of(notebook: SavedNotebook) -> Script:
    return Script(notebook.code, notebook.dormant)


def lessons_of(notebook: SavedNotebook, index: dict[str, Entry]) -> list[str]:
    """One, unless the file holds most of several. Raises CourseError if there is none."""
    found = _DEFINED.findall("\n".join(notebook.code + notebook.dormant))
    defined = {"".join(groups) for groups in found}
    counts = {name: len(defined.intersection(entry.exercises)) for name, entry in index.items()}
    best = max(counts, key=lambda lesson: (counts[lesson], lesson == notebook.lesson))
    if not counts[best] and best != notebook.lesson:
        raise CourseError("it has no exercise of any lesson")
    return [n for n, entry in index.items() if n == best or counts[n] > len(entry.exercises) / 2]


def _refuse_if_long(size: int) -> None:
    if size > MAX_CODE_BYTES:
        raise CourseError(f"it has over {MAX_CODE_BYTES // MEGABYTE} MB of code")
