"""Two steps for `nbgrader autograde`, so that copied, pasted and moved cells cost nothing."""

import contextlib
import uuid
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor

from mlbyhand.course.mode import NBGRADER_KEYS
from mlbyhand.course.saved_notebook import parse_notebook
from mlbyhand.grading.hosted.safest_launcher import safest_launcher
from mlbyhand.grading.sandbox.mark_script import mark_script
from mlbyhand.grading.sandbox.submission_run import Ungradable
from mlbyhand.grading.submission import script_of
from mlbyhand.marking.otter_file import is_generated, read_keys
from mlbyhand.marking.records import Verdict
from mlbyhand.marking.render import verdict_text

Resources = dict[str, Any]


class OneCellForEachRole(NbGraderPreprocessor):  # type: ignore[misc]
    """A copy of a cell carries its nbgrader role, and a cell typed afresh has none. nbgrader
    stops at a role that is repeated, is another notebook's, or is lacking before a lost check."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        about = resources["nbgrader"]
        with Gradebook(about["db_url"]) as book:
            released = book.find_notebook(about["notebook"], about["assignment"])
            originals = {cell.name: (cell.source, cell.locked) for cell in released.source_cells}
            graded = {cell.name for cell in released.grade_cells}
            ungraded = [cell.name for cell in released.solution_cells if cell.name not in graded]

        holders: dict[str, NotebookNode] = {}
        for cell in nb.cells:
            if (name := _role(cell)) in originals:
                source, locked = originals[name]
                # The last copy; but of answers, the last that has been written in.
                if locked or name not in holders or cell.source.strip() not in ("", source.strip()):
                    holders[name] = cell

        cells = []
        for cell in nb.cells:
            name = _role(cell)
            if name not in holders or holders[name] is not cell:
                cell.metadata.pop("nbgrader", None)
            elif originals[name][1] and cell.source != originals[name][0]:
                cells.append(_plain_copy(cell))  # nbgrader is about to overwrite it
            cells.append(cell)
        nb.cells = cells + [_empty_answer(name) for name in ungraded if name not in holders]
        return nb, resources


class MarkFailedChecksAgain(NbGraderPreprocessor):  # type: ignore[misc]
    """A check sees only the cells above it, as a kernel left them. This marks the whole notebook
    as `mlbyhand grade` does, and gives that verdict to each check that failed."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        tests = Path(CourseDirectory(config=self.config).root, NBGRADER_KEYS)
        files = {path.stem: path for path in tests.glob("*.py") if is_generated(path)}
        checks = {_role(cell): cell for cell in nb.cells if _role(cell) in files}
        failed = [name for name, cell in checks.items() if _raised(cell)]
        if failed:
            keys = {key.name: key for name in failed for key in read_keys(files[name])}
            script = script_of(parse_notebook(nbformat.writes(nb).encode()))
            with safest_launcher([tests.parent]) as launcher, contextlib.suppress(Ungradable):
                verdicts = mark_script(launcher, script, list(keys.values())).verdicts
                for name in failed:
                    checks[name].outputs = [_output(verdicts[name])]
        return nb, resources


def _role(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def _raised(cell: NotebookNode) -> bool:
    return any(output.output_type == "error" for output in cell.get("outputs", []))


def _plain_copy(cell: NotebookNode) -> NotebookNode:
    return NotebookNode(cell, id=uuid.uuid4().hex, metadata=NotebookNode())


def _empty_answer(name: str) -> NotebookNode:
    role = {"grade_id": name, "grade": False, "locked": False, "solution": True}
    cell: NotebookNode = nbformat.v4.new_code_cell(
        metadata={"nbgrader": role | {"schema_version": 3}}
    )
    return cell


def _output(verdict: Verdict) -> Any:
    text = verdict_text(verdict)
    if verdict.passed:
        return nbformat.v4.new_output("stream", name="stdout", text=text)
    return nbformat.v4.new_output(
        "error", ename="NotPassed", evalue=text, traceback=text.splitlines()
    )
