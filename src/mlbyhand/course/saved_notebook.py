"""Read a notebook as a student saved or exported it."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from mlbyhand.errors import CourseError

WRITTEN_TAG = "written-answer"
WRITTEN_PLACEHOLDER = "*Double-click here and write your answer.*"
WRITTEN_PROMPT = "In your own words."

_CELL_MARKER = re.compile(r"^# (%%(?: .*)?|In\[.*\]:)$", re.MULTILINE)
_COLAB_TIMED_CELL = re.compile(
    r"^# Commented out IPython magic.*\n# %%time\b.*\n((?:#.*\n)+)", re.MULTILINE
)
_LOOKS_LIKE_AN_ANSWER = re.compile(r"""^(def \w+\(|class \w+ *[:(]|\w+ *= *["'])""", re.MULTILINE)

Cell = dict[str, Any]


@dataclass(frozen=True)
class SavedNotebook:
    code: list[str]
    dormant: list[str]  # text cells that look like code, as after a slip of the M key
    written: list[str]
    outputs: list[dict[str, Any]]
    lesson: str | None


def decode(data: bytes) -> str:
    """Text as editors and spreadsheets save it, with plain line ends."""
    from bs4 import UnicodeDammit  # slow to import, and a notebook never needs it

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return re.sub("\r\n?", "\n", text or "")


def read_notebook(path: Path) -> SavedNotebook:
    try:
        return parse_notebook(path.read_bytes())
    except OSError as error:
        raise CourseError(f"{path.name} cannot be read: {error.strerror}") from error
    except CourseError as error:
        raise CourseError(f"{path.name} cannot be read: {error}") from error


def parse_notebook(data: bytes) -> SavedNotebook:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise CourseError(_why_not_json(data, error)) from error
    try:
        stamp = (document.get("metadata") or {}).get("mlbyhand") or {}
        return _from_cells(document["cells"], stamp.get("lesson"))
    except (KeyError, TypeError, AttributeError) as error:
        raise CourseError("it is JSON, but not a Jupyter notebook of format 4") from error


def parse_script(data: bytes) -> SavedNotebook:
    """A jupytext file, a notebook exported as a script, or plain Python."""
    pieces = _CELL_MARKER.split(
        _COLAB_TIMED_CELL.sub(lambda cell: _without_hashes(cell[1]), decode(data))
    )
    cells = []
    for marker, text in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if "[markdown]" in marker or "[raw]" in marker:
            prose = _without_hashes(text).strip()
            tags = [WRITTEN_TAG] if WRITTEN_TAG in marker else []
            cells.append({"cell_type": "markdown", "source": prose, "metadata": {"tags": tags}})
        elif text.strip():
            cells.append({"cell_type": "code", "source": text.strip("\n")})
    return _from_cells(cells, None)


def _without_hashes(text: str) -> str:
    return re.sub("(?m)^# ?", "", text)


def _why_not_json(data: bytes, error: Exception) -> str:
    start = data[:200].lstrip().lower()
    if not start:
        return "it is empty"
    if start.startswith((b"<!doctype", b"<html")):
        return "it is a web page, not a notebook"
    if b"\n<<<<<<< " in data:
        return "it holds an unresolved git merge conflict"
    return f"it is not a notebook, or is cut short ({error})"


def _from_cells(cells: list[Cell], lesson: object) -> SavedNotebook:
    prose = [_text(cell) for cell in cells if cell["cell_type"] != "code"]
    tagged = [cell for cell in cells if WRITTEN_TAG in _tags(cell)]
    # A cell that was deleted and typed again has lost its tag.
    after_prompt = [cell for before, cell in pairwise(cells) if WRITTEN_PROMPT in _text(before)]
    return SavedNotebook(
        code=[_text(cell) for cell in cells if cell["cell_type"] == "code"],
        dormant=[text for text in prose if _LOOKS_LIKE_AN_ANSWER.search(text)],
        written=[_text(cell) for cell in tagged or after_prompt],
        outputs=[output for cell in cells for output in cell.get("outputs") or []],
        lesson=lesson if isinstance(lesson, str) else None,
    )


def _text(cell: Cell) -> str:
    return "".join(cell.get("source") or "").replace("\r\n", "\n").lstrip("\ufeff")


def _tags(cell: Cell) -> list[str]:
    return list((cell.get("metadata") or {}).get("tags") or [])
