"""Mark one submission's code, in processes of its own."""

from dataclasses import dataclass

from mlbyhand.grading.sandbox.nursery import Nursery
from mlbyhand.grading.sandbox.protocol import Script
from mlbyhand.grading.sandbox.submission_run import SubmissionRun
from mlbyhand.marking.mark import mark
from mlbyhand.marking.records import Key, Verdict

_MOST_CELL_ERRORS = 50


@dataclass(frozen=True)
class Result:
    verdicts: dict[str, Verdict]
    cell_errors: list[tuple[int, str]]


def mark_script(nursery: Nursery, script: Script, keys: list[Key]) -> Result:
    """Raises Ungradable for a fault of the submission, and MachineTrouble for any other."""
    with SubmissionRun(nursery, script) as run:
        verdicts = mark(keys, run.observe)
    return Result(verdicts, sorted(run.cell_errors.items())[:_MOST_CELL_ERRORS])
